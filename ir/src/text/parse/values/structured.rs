//! The types and attributes that have a definition.

use std::sync::atomic::Ordering;

use super::definitions::Value;
use super::{ParseResult, Parser, Pos};
use crate::definition::structured::format::{Element, Field, Step};
use crate::definition::structured::{Meaning, Spelling};
use crate::definition::{AttrSyntax, EnumDef, ParamDef, ParamKind, StructuredInfo};
use crate::{Attr, Ident, Param, Type};

/// A type or an attribute that is being parsed, with its name if it is a named type.
pub(super) struct OpenDefinition<'s> {
    def: &'s StructuredInfo,
    name: Option<Ident>,
}

impl<'s> Parser<'s> {
    /// Parses a type, which may lack its `!dialect.` if it is of this dialect.
    pub fn unprefixed_type(&mut self, dialect: &str) -> ParseResult<Type> {
        let (start, mnemonic) = (self.pos(), self.peek_word());
        if mnemonic.is_empty() || self.at_type() {
            return self.ty();
        }
        let def = self.find_definition(dialect.as_bytes(), mnemonic, true).ok_or_else(|| {
            self.error(format_args!("the dialect '{dialect}' has no type '{}'", mnemonic.escape_ascii()))
        })?;
        self.eat_word();
        self.structured_type(def, start)
    }

    pub(super) fn find_definition(
        &self,
        dialect: &[u8],
        mnemonic: &[u8],
        is_type: bool,
    ) -> Option<&'s StructuredInfo> {
        let mut name = smallvec::SmallVec::<[u8; 64]>::from_slice(dialect);
        name.push(b'.');
        name.extend_from_slice(mnemonic);
        self.ctx.find_structured(&name, is_type)
    }

    /// Parses what follows the name of a type that started at `start`.
    pub(super) fn structured_type(&mut self, def: &'s StructuredInfo, start: Pos) -> ParseResult<Type> {
        let params = self.nested_value(|p| p.params(def))?;
        self.make_type(def, params, start)
    }

    /// Parses what follows the name of an attribute, without any `: type`.
    pub(super) fn structured_attr(&mut self, def: &'s StructuredInfo, start: Pos) -> ParseResult<Attr> {
        let params = self.nested_value(|p| p.params(def))?;
        self.make_attr(def, params, None, start)
    }

    pub(super) fn make_value(
        &mut self,
        def: &StructuredInfo,
        params: Vec<Param>,
        start: Pos,
    ) -> ParseResult<Value> {
        match def.record.is_type {
            true => self.make_type(def, params, start).map(Value::Type),
            false => self.make_attr(def, params, None, start).map(Value::Attr),
        }
    }

    fn make_type(&mut self, def: &StructuredInfo, params: Vec<Param>, start: Pos) -> ParseResult<Type> {
        if let Some(name) = def.type_name(&params)
            && def.is_blank(self.ctx, &params)
            && !self.is_inside(def, name)
        {
            let (name, owner) = (self.ctx.text(name), def.name());
            let message = format!("the !{owner} named \"{name}\" may lack its body only inside that body");
            return Err(self.error_at(start, message));
        }
        let is_named = def.type_name(&params).is_some();
        self.ctx.scoped_type(def, params, self.definitions.name_scope).map_err(|message| {
            self.definitions.refused_named_type.fetch_or(is_named, Ordering::Relaxed);
            self.error_at(start, message)
        })
    }

    pub(super) fn make_attr(
        &mut self,
        def: &StructuredInfo,
        mut params: Vec<Param>,
        own_type: Option<Type>,
        start: Pos,
    ) -> ParseResult<Attr> {
        if let Some(position) = def.own_type_param.filter(|&position| position < params.len()) {
            match own_type {
                Some(ty) => params[position] = Param::Type(ty),
                None if params[position] == Param::Absent && !def.params()[position].is_optional() => {
                    params[position] = Param::Type(Type::NONE);
                }
                None => {}
            }
        }
        self.ctx.structured_attr(def, params).map_err(|message| self.error_at(start, message))
    }

    pub(super) fn enter_named_type(&mut self, name: Ident) -> bool {
        let Some(OpenDefinition { def, .. }) = self.open_definitions.pop() else { return false };
        let is_inside = self.is_inside(def, name);
        self.open_definitions.push(OpenDefinition { def, name: Some(name) });
        is_inside
    }

    fn is_inside(&self, def: &StructuredInfo, name: Ident) -> bool {
        self.open_definitions.iter().any(|open| open.name == Some(name) && std::ptr::eq(open.def, def))
    }

    /// Whether this is in the body of a named type, where a text may be valid that is not elsewhere.
    pub(super) fn is_inside_named_type(&self) -> bool {
        self.open_definitions.iter().any(|open| open.name.is_some())
    }

    /// Parses the parameters that follow a name. Those that are left out are absent.
    pub(super) fn params(&mut self, def: &'s StructuredInfo) -> ParseResult<Vec<Param>> {
        self.open_definitions.push(OpenDefinition { def, name: None });
        let params = match &def.record.syntax {
            Some((parse, _)) => parse(self),
            None => self.declared_params(def),
        };
        self.open_definitions.pop();
        params
    }

    fn declared_params(&mut self, def: &StructuredInfo) -> ParseResult<Vec<Param>> {
        let format = def.format().map_err(|problem| {
            self.error(format_args!("the format of {}{} {problem}", def.sigil(), def.name()))
        })?;
        let mut params = vec![Param::Absent; def.params().len()];
        self.param_steps(def, &format.steps, &mut params).map(|()| params)
    }

    fn param_steps(&mut self, def: &StructuredInfo, steps: &[Step], params: &mut [Param]) -> ParseResult<()> {
        for step in steps {
            match &step.element {
                Element::Space => {}
                Element::Punctuation(token) if self.eat_punctuation(token) => {}
                Element::Keyword(token) if self.eat_keyword(token) => {}
                Element::Punctuation(token) | Element::Keyword(token) => {
                    return Err(self.expected(format_args!("'{token}'")));
                }
                Element::Field(field) if self.is_left_out(def, field) => {}
                Element::Field(field) => self.field(def, field, params)?,
                Element::Fields { fields, keyed: true } => self.keyed_fields(def, fields, params)?,
                Element::Fields { fields, keyed: false } => self.listed_fields(def, fields, params)?,
                Element::Optional { then, otherwise, .. } => {
                    let rest = self.start_of_group(def, then, params)?.unwrap_or(otherwise);
                    self.param_steps(def, rest, params)?;
                }
            }
        }
        Ok(())
    }

    /// Parses the first element of an optional group, if it is there, and gives the others.
    fn start_of_group<'f>(
        &mut self,
        def: &StructuredInfo,
        group: &'f [Step],
        params: &mut [Param],
    ) -> ParseResult<Option<&'f [Step]>> {
        let Some(first) = group.iter().position(|step| !matches!(step.element, Element::Space)) else {
            return Ok(None);
        };
        let before = self.pos();
        match &group[first].element {
            Element::Punctuation(token) => _ = self.eat_punctuation(token),
            Element::Keyword(token) => _ = self.eat_keyword(token),
            _ => self.param_steps(def, &group[first..=first], params)?,
        }
        Ok((self.pos() != before).then(|| &group[first + 1..]))
    }

    fn listed_fields(
        &mut self,
        def: &StructuredInfo,
        fields: &[Field],
        params: &mut [Param],
    ) -> ParseResult<()> {
        let is_required = |field: &Field| field.bound().any(|position| !def.params()[position].is_optional());
        let mut follows_value = false;
        for (index, field) in fields.iter().enumerate() {
            if std::mem::take(&mut follows_value) && !self.eat(b',') {
                let is_complete = !fields[index..].iter().any(is_required);
                return if is_complete { Ok(()) } else { Err(self.expected("','")) };
            }
            if !self.is_left_out(def, field) {
                self.field(def, field, params)?;
                follows_value = true;
            }
        }
        Ok(())
    }

    /// Parses `key = value, ...`, in any order.
    fn keyed_fields(
        &mut self,
        def: &StructuredInfo,
        fields: &[Field],
        params: &mut [Param],
    ) -> ParseResult<()> {
        let position_of = |field: &Field| field.bound().next().unwrap_or_default();
        let (mut given, mut likely) = (0, 0);
        while given < fields.len() && if given == 0 { !self.peek_word().is_empty() } else { self.eat(b',') } {
            let (start, key) =
                (self.pos(), self.eat_word().ok_or_else(|| self.expected("a parameter's name"))?);
            // The keys mostly come in order.
            let mut candidates = (likely..fields.len()).chain(0..likely);
            let index =
                candidates.find(|&index| def.params()[position_of(&fields[index])].name.as_bytes() == key);
            let Some(index) = index.filter(|&index| params[position_of(&fields[index])] == Param::Absent)
            else {
                let (sigil, owner, key) = (def.sigil(), def.name(), key.escape_ascii());
                return Err(match index {
                    Some(_) => self.error_at(start, format_args!("the parameter '{key}' is given twice")),
                    None => self.error_at(start, format_args!("{sigil}{owner} has no parameter '{key}'")),
                });
            };
            self.expect(b'=')?;
            self.field(def, &fields[index], params)?;
            (given, likely) = (given + 1, index + 1);
        }
        Ok(())
    }

    fn field(&mut self, def: &StructuredInfo, field: &Field, params: &mut [Param]) -> ParseResult<()> {
        match field {
            &Field::Param { position, qualified } => {
                params[position] = self.param(def, &def.params()[position], qualified)?;
            }
            Field::Custom { directive, arguments } => {
                let defaults = def.defaults(self.ctx);
                let so_far = |position: usize| match &params[position] {
                    Param::Absent => defaults[position].clone(),
                    value => value.clone(),
                };
                let mut values: Vec<Param> = arguments.iter().map(|it| so_far(it.position)).collect();
                (def.record.directives[*directive].parse)(self, &mut values)?;
                for (argument, value) in arguments.iter().zip(values).filter(|(it, _)| !it.is_reference) {
                    params[argument.position] = value;
                }
            }
        }
        for position in field.bound().filter(|&position| def.params()[position].meaning == Meaning::TypeName)
        {
            params[position].strings().iter().for_each(|&name| _ = self.enter_named_type(name));
        }
        Ok(())
    }

    /// Whether the field is an optional parameter that cannot start at the next token.
    fn is_left_out(&self, def: &StructuredInfo, field: &Field) -> bool {
        let &Field::Param { position, qualified } = field else { return false };
        let param = &def.params()[position];
        param.is_optional() && !self.at_param(param, qualified)
    }

    fn at_param(&self, param: &ParamDef, qualified: bool) -> bool {
        let (next, word) = (self.peek(), self.peek_word());
        if let Some([open, _]) = param.brackets {
            return next == open;
        }
        match (&param.spelling, &param.kind) {
            (Spelling::Hooks(..), _) => !self.at_end_of_list() && next != b',',
            (Spelling::Unprefixed, _) => self.at_type() || !word.is_empty(),
            (_, ParamKind::Bool) => matches!(word, b"true" | b"false"),
            (_, ParamKind::Int(_)) => next.is_ascii_digit() || next == b'-',
            (_, ParamKind::Enum(cases)) => next == b'"' || cases.value_of(word).is_some(),
            (_, ParamKind::String) => next == b'"',
            (_, ParamKind::Type(set)) => match &set.stripped {
                Some(name) if !qualified => next == b'!' || self.at_stripped(self.ctx.find_type_def(&**name)),
                _ => self.at_type(),
            },
            (_, ParamKind::Attr(set)) => match set.syntax() {
                AttrSyntax::Stripped(name) if !qualified => {
                    next == b'#' || self.at_stripped(self.ctx.find_attr_def(&**name))
                }
                AttrSyntax::Enum(name) if !qualified => {
                    let cases = self.ctx.enum_id(&**name).map(|id| self.ctx.enum_def(id));
                    matches!(next, b'#' | b'<') || cases.is_some_and(|cases| cases.value_of(word).is_some())
                }
                _ => self.at_attr(),
            },
        }
    }

    /// Whether the next token can start what follows the name of a type or an attribute.
    pub(super) fn at_stripped(&self, def: Option<&StructuredInfo>) -> bool {
        let format = def.filter(|def| def.record.syntax.is_none()).and_then(|def| def.format().ok());
        match format.and_then(|format| format.steps.first()).map(|step| &step.element) {
            Some(Element::Punctuation(token)) => token.as_bytes().first() == Some(&self.peek()),
            Some(Element::Keyword(keyword)) => self.at_keyword(keyword),
            Some(Element::Optional { then, otherwise, .. })
                if otherwise.is_empty()
                    && let Some(Element::Punctuation(token)) = then.first().map(|step| &step.element) =>
            {
                token.as_bytes().first() == Some(&self.peek())
            }
            Some(_) => !self.at_end_of_list() && self.peek() != b',',
            None => self.peek() == b'<',
        }
    }

    fn at_end_of_list(&self) -> bool {
        matches!(self.peek(), b'>' | b')' | b']' | b'}' | 0)
    }

    fn param(&mut self, def: &StructuredInfo, param: &ParamDef, qualified: bool) -> ParseResult<Param> {
        if !param.is_list {
            return self.element(def, param, qualified);
        }
        let mut elements = smallvec::SmallVec::<[Param; 8]>::new();
        let mut element = |p: &mut Self| p.element(def, param, qualified).map(|it| elements.push(it));
        match param.brackets {
            Some([open, close]) => self.delimited(open, close, element)?,
            None if self.at_end_of_list() => {}
            None => {
                element(self)?;
                while !self.at_next_key() && self.eat(b',') {
                    element(self)?;
                }
            }
        }
        Ok(param.kind.list_of(&elements))
    }

    /// Whether `, key =` is next, which ends a list inside `struct(...)`.
    fn at_next_key(&mut self) -> bool {
        let before = self.cursor;
        let found = self.eat(b',') && self.eat_word().is_some() && self.peek() == b'=';
        self.cursor = before;
        found
    }

    /// Parses a parameter, or one element if it is a list.
    fn element(&mut self, def: &StructuredInfo, param: &ParamDef, qualified: bool) -> ParseResult<Param> {
        Ok(match (&param.spelling, &param.kind) {
            (Spelling::Hooks(parse, _), _) => parse(self)?,
            (Spelling::Unprefixed, _) => self.unprefixed_type(def.dialect_name())?.into(),
            (_, ParamKind::Bool) => self.boolean()?.into(),
            (_, ParamKind::Int(range)) if *range.start() < 0 => self.integer()?.into(),
            (_, ParamKind::Int(_)) => self.natural::<u64>("an integer that is not negative")?.into(),
            (_, ParamKind::Enum(cases)) => self.enum_value(cases)?.into(),
            (_, ParamKind::String) => self.ctx.ident(self.string()?).into(),
            (_, ParamKind::Type(set)) => match &set.stripped {
                Some(name) if !qualified => self.stripped_type(name)?.into(),
                _ => self.ty()?.into(),
            },
            (_, ParamKind::Attr(_)) if qualified => self.attr()?.into(),
            (_, ParamKind::Attr(set)) => self.attr_param(set.syntax())?.into(),
        })
    }

    fn attr_param(&mut self, syntax: &AttrSyntax) -> ParseResult<Attr> {
        match syntax {
            AttrSyntax::Stripped(name) => self.stripped_attr(name),
            AttrSyntax::Enum(name) if let Some(id) = self.ctx.enum_id(&**name) => self.enum_attr(id),
            &AttrSyntax::Array(element) if self.peek() == b'[' => self.bare_array(element),
            _ => self.attr(),
        }
    }

    fn boolean(&mut self) -> ParseResult<bool> {
        for (keyword, value) in [("true", true), ("false", false)] {
            if self.eat_keyword(keyword) {
                return Ok(value);
            }
        }
        // mlir-opt reads a boolean as an integer of one bit.
        match self.peek() {
            b'0' | b'1' if !self.byte_at(self.cursor.offset + 1).is_ascii_digit() => Ok(self.integer()? != 0),
            _ => Err(self.expected("'true' or 'false'")),
        }
    }

    pub(super) fn enum_value(&mut self, cases: &EnumDef) -> ParseResult<u64> {
        if cases.bare { self.enum_cases(cases) } else { self.keyword_value(cases) }
    }
}

//! The types and attributes that have a definition.

use smallvec::SmallVec;

use super::Writer;
use super::mentions::Item;
use crate::definition::structured::Spelling;
use crate::definition::structured::format::{Element, Field, Format, Step};
use crate::definition::{AttrSyntax, EnumDef, ParamDef, ParamKind, StructuredInfo};
use crate::limits::with_stack;
use crate::{Attr, Param, Structured, Type};

#[derive(Clone, Copy)]
struct Subject<'a> {
    def: &'a StructuredInfo,
    params: &'a [Param],
    defaults: &'a [Param],
}

impl Subject<'_> {
    /// Whether a parameter has a value that the text must show.
    fn shows(&self, position: usize) -> bool {
        self.params[position] != self.defaults[position]
    }

    fn shows_field(&self, field: &Field) -> bool {
        field.bound().any(|position| self.shows(position))
    }
}

impl<'a> Writer<'a> {
    /// Writes a type, without `!dialect.` if it is of this dialect.
    pub fn unprefixed_type(&mut self, ty: Type, dialect: &str) {
        let value = self.ctx.as_structured_type(ty);
        match value.map(|value| (value, self.ctx.definition_of(value))) {
            Some((value, def)) if def.dialect_name() == dialect => self.shortened(Item::Type(ty), |writer| {
                writer.text(def.mnemonic());
                writer.params(value);
            }),
            _ => self.ty(ty),
        }
    }

    /// Writes only what follows the name of a type or an attribute, or all of it if nothing does.
    pub(super) fn stripped(&mut self, item: Item, value: &'a Structured) {
        self.shortened(item, |writer| {
            let start = writer.out.len();
            if value.own_type.is_none_or(|ty| ty == Type::NONE) {
                writer.params(value);
            }
            if writer.out.len() == start {
                writer.definition(item);
            }
        });
    }

    /// Notes a value, or writes its alias, or else has `write` write it.
    fn shortened(&mut self, item: Item, write: impl FnOnce(&mut Self)) {
        let is_done =
            if item.is_contextual() { self.note_or_write_alias(item) } else { self.mentions.is_some() };
        if !is_done {
            with_stack(|| write(self));
        }
    }

    /// Writes `!dialect.name<...>`, or `!dialect<name ...>` if the parameters are not in brackets.
    pub(super) fn structured(&mut self, value: &'a Structured) {
        let def = self.ctx.definition_of(value);
        self.out.push(def.sigil() as u8);
        let dot = self.out.len() + def.dialect_name().len();
        self.text(def.name());
        let start = self.out.len();
        self.params(value);
        if !matches!(self.out[start..], [] | [b'<', .., b'>']) {
            self.out[dot] = b'<';
            self.out.push(b'>');
        }
    }

    /// Writes what follows the name. Inside its own body, a named type has only its name.
    fn params(&mut self, value: &'a Structured) {
        let def = self.ctx.definition_of(value);
        let is_open = value.is_named() && self.open_named.iter().any(|&open| std::ptr::eq(open, value));
        if is_open || !value.is_named() {
            return self.params_of(def, &value.identity);
        }
        self.open_named.push(value);
        self.params_of(def, value.params());
        self.open_named.pop();
    }

    fn params_of(&mut self, def: &'a StructuredInfo, params: &'a [Param]) {
        if let Some((_, print)) = &def.record.syntax {
            return print(self, params);
        }
        let subject = Subject { def, params, defaults: def.defaults(self.ctx) };
        match def.format() {
            Ok(format) => self.param_steps(&format.steps, &subject),
            Err(_) => self.param_steps(&Format::plain(&def.record).steps, &subject),
        }
    }

    fn param_steps(&mut self, steps: &[Step], subject: &Subject<'_>) {
        for step in steps {
            let is_silent = match &step.element {
                Element::Field(field @ Field::Param { .. }) => !subject.shows_field(field),
                Element::Fields { fields, .. } => !fields.iter().any(|field| subject.shows_field(field)),
                _ => false,
            };
            if is_silent {
                continue;
            }
            if step.space {
                self.out.push(b' ');
            }
            match &step.element {
                Element::Space => self.out.push(b' '),
                Element::Punctuation(text) | Element::Keyword(text) => self.text(text),
                Element::Field(field) => self.field(field, subject),
                Element::Fields { fields, keyed } => self.fields(fields, *keyed, subject),
                Element::Optional { then, otherwise, anchors, anchored_otherwise } => {
                    let is_anchored = anchors.iter().any(|&position| subject.shows(position));
                    self.param_steps(
                        if is_anchored != *anchored_otherwise { then } else { otherwise },
                        subject,
                    );
                }
            }
        }
    }

    fn fields(&mut self, fields: &[Field], keyed: bool, subject: &Subject<'_>) {
        // Without keys, a default must be written to keep the place of a later value.
        let last_shown = fields.iter().rposition(|field| subject.shows_field(field)).unwrap_or(0);
        let has_value =
            |field: &Field| field.bound().any(|position| subject.params[position] != Param::Absent);
        let written = fields[..=last_shown]
            .iter()
            .filter(|field| if keyed { subject.shows_field(field) } else { has_value(field) });
        self.commas(written, |writer, field| {
            if let Some(position) = field.bound().next().filter(|_| keyed) {
                writer.text(subject.def.params()[position].name());
                writer.text(" = ");
            }
            writer.field(field, subject);
        });
    }

    fn field(&mut self, field: &Field, subject: &Subject<'_>) {
        match field {
            &Field::Param { position, qualified } => {
                let (param, value) = (&subject.def.params()[position], &subject.params[position]);
                if !param.is_list {
                    return self.element(subject.def, param, value, qualified);
                }
                self.out.extend(param.brackets.map(|[open, _]| open));
                self.commas(param.kind.elements(value), |writer, element| {
                    writer.element(subject.def, param, &element, qualified);
                });
                self.out.extend(param.brackets.map(|[_, close]| close));
            }
            Field::Custom { directive, arguments } => {
                let values: SmallVec<[&Param; 4]> =
                    arguments.iter().map(|argument| &subject.params[argument.position]).collect();
                (subject.def.record.directives[*directive].print)(self, &values);
            }
        }
    }

    /// Writes a parameter, or one element if it is a list.
    fn element(&mut self, def: &StructuredInfo, param: &ParamDef, value: &Param, qualified: bool) {
        match (&param.spelling, &param.kind, value) {
            (Spelling::Hooks(_, print), ..) => print(self, value),
            (Spelling::Unprefixed, _, &Param::Type(ty)) => self.unprefixed_type(ty, def.dialect_name()),
            (_, ParamKind::Type(set), &Param::Type(ty)) => match &set.stripped {
                Some(name) if !qualified => self.stripped_type(ty, name),
                _ => self.ty(ty),
            },
            (_, _, &Param::Attr(attr)) if qualified => self.attr(attr),
            (_, ParamKind::Attr(set), &Param::Attr(attr)) => self.attr_param(attr, set.syntax()),
            (_, ParamKind::Enum(cases), &Param::Int(bits)) => self.enum_value(cases, bits.cast_unsigned()),
            (_, kind, &Param::Int(bits)) if kind.number(bits) < 0 => self.integer(bits),
            (_, _, &Param::Int(bits)) => self.unsigned(bits.cast_unsigned()),
            (_, _, &Param::Bool(value)) => self.text(if value { "true" } else { "false" }),
            (_, _, &Param::String(contents)) => self.string(self.ctx.bytes(contents)),
            _ => {}
        }
    }

    fn attr_param(&mut self, attr: Attr, syntax: &AttrSyntax) {
        match syntax {
            AttrSyntax::Stripped(name) => self.stripped_attr(attr, name),
            AttrSyntax::Enum(_) => self.enum_attr(attr),
            AttrSyntax::Array(_) => {
                let narrow = self.ctx.as_i32_array(attr).into_iter().flatten().map(i64::from);
                let wide = self.ctx.as_i64_array(attr).into_iter().flatten();
                self.text("[");
                self.commas(narrow.chain(wide), Self::integer);
                self.text("]");
            }
            _ => self.attr(attr),
        }
    }

    /// Writes a case, or some flags. Several are one string, unless the cases are bare.
    pub(super) fn enum_value(&mut self, cases: &EnumDef, value: u64) {
        let quote = if cases.bare || cases.case_of(value).is_some() { "" } else { "\"" };
        self.text(quote);
        self.enum_cases(cases, value);
        self.text(quote);
    }
}

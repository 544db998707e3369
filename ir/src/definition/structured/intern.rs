//! Making structured types and attributes. Each is checked once, when it is new.
//!
//! A handle says whether its value holds a symbol or prints through an alias, and cannot change. A named type
//! that comes with its body takes those marks from the body. One that is declared first, as a type that holds
//! itself must be, gets them all. So every type on a cycle has them all, and none of those has its text cached.

use std::sync::OnceLock;

use super::StructuredInfo;
use crate::builtin::NameScope;
use crate::intern::Marks;
use crate::{Attr, AttrKind, Context, Ident, Param, Structured, Type, TypeKind, TypeOrAttr};

/// Making structured types and attributes.
impl Context {
    /// The type with these parameters, or what is wrong with them. An absent one takes its default.
    ///
    /// A named type whose other parameters are all blank (absent, `false` or their defaults) is only declared.
    /// Otherwise it gets them as its body, which must be the same each time.
    pub fn structured_type(&self, def: &StructuredInfo, params: Vec<Param>) -> Result<Type, String> {
        self.scoped_type(def, params, NameScope::CONTEXT)
    }

    pub(crate) fn scoped_type(
        &self,
        def: &StructuredInfo,
        mut params: Vec<Param>,
        scope: NameScope,
    ) -> Result<Type, String> {
        def.complete(self, true, &mut params)?;
        if let Some(name) = def.type_name(&params) {
            return self.named_type(def, name, params, scope);
        }
        let mut kind = TypeKind::Structured(def.unchecked(params));
        if let Some(known) = self.find_type(&kind) {
            return Ok(known);
        }
        if let TypeKind::Structured(value) = &mut kind {
            def.admit(self, value)?;
        }
        Ok(self.intern_type(kind))
    }

    /// The attribute with these parameters, or what is wrong with them. An absent one takes its default.
    pub fn structured_attr(&self, def: &StructuredInfo, mut params: Vec<Param>) -> Result<Attr, String> {
        def.complete(self, false, &mut params)?;
        let mut kind = AttrKind::Structured(def.unchecked(params));
        if let Some(known) = self.find_attr(&kind) {
            return Ok(known);
        }
        if let AttrKind::Structured(value) = &mut kind {
            def.admit(self, value)?;
        }
        Ok(self.intern_attr(kind))
    }

    fn named_type(
        &self,
        def: &StructuredInfo,
        name: Ident,
        params: Vec<Param>,
        scope: NameScope,
    ) -> Result<Type, String> {
        let mut blank = def.defaults(self).to_vec();
        if let Some(position) = def.name_param {
            blank[position] = Param::String(name);
        }
        let mut declared = def.unchecked(blank);
        declared.body = Some(Box::default());
        declared.scope = scope;
        declared.alias = def.alias(self, &declared.identity);
        if def.is_blank(self, &params) {
            declared.marks = Marks::all();
            return Ok(self.intern_type(TypeKind::Structured(declared)));
        }
        let known = self.find_type(&TypeKind::Structured(declared.clone()));
        if let Some(ty) = known.filter(|&ty| self.body_of(ty).get().is_some_and(|body| **body == *params)) {
            return Ok(ty);
        }
        def.check(self, &params)?;
        declared.marks = marks_of(&params, declared.alias);
        declared.body = Some(Box::new(OnceLock::from(Box::from(&params[..]))));
        let ty = self.intern_type(TypeKind::Structured(declared));
        if **self.body_of(ty).get_or_init(|| params[..].into()) != *params {
            return Err(format!(
                "the !{} named \"{}\" already has another body",
                def.name(),
                self.text(name)
            ));
        }
        Ok(ty)
    }

    fn body_of(&self, named: Type) -> &OnceLock<Box<[Param]>> {
        self.as_structured_type(named).and_then(|value| value.body.as_deref()).expect("the type is named")
    }
}

impl StructuredInfo {
    /// The name among a type's parameters, if it is a named type.
    pub(crate) fn type_name(&self, params: &[Param]) -> Option<Ident> {
        params.get(self.name_param?)?.strings().first().copied()
    }

    /// Whether the parameters of a named type give no body.
    pub(crate) fn is_blank(&self, ctx: &Context, params: &[Param]) -> bool {
        params.iter().zip(self.defaults(ctx)).enumerate().all(|(position, (value, default))| {
            Some(position) == self.name_param
                || value == default
                || matches!((value, default), (Param::Absent, _) | (Param::Bool(false), Param::Absent))
        })
    }

    /// Puts the defaults in, so that two spellings are one value.
    fn complete(&self, ctx: &Context, is_type: bool, params: &mut [Param]) -> Result<(), String> {
        if is_type != self.record.is_type {
            return Err(format!(
                "{}{} is not {}",
                self.sigil(),
                self.name(),
                if is_type { "a type" } else { "an attribute" }
            ));
        }
        if params.len() != self.params().len() {
            let (wanted, given) = (self.params().len(), params.len());
            return Err(format!("{}{} has {wanted} parameters, not {given}", self.sigil(), self.name()));
        }
        for (value, default) in params.iter_mut().zip(self.defaults(ctx)) {
            if matches!(value, Param::Absent) {
                value.clone_from(default);
            }
        }
        Ok(())
    }

    fn unchecked(&self, params: Vec<Param>) -> Structured {
        Structured {
            key: self.key,
            definition: self.index,
            identity: params.into(),
            body: None,
            scope: NameScope::CONTEXT,
            marks: Marks::empty(),
            alias: None,
            own_type: None,
        }
    }

    /// Checks a new value, and notes what follows from its parameters.
    fn admit(&self, ctx: &Context, value: &mut Structured) -> Result<(), String> {
        self.check(ctx, &value.identity)?;
        value.alias = self.alias(ctx, &value.identity);
        value.marks = marks_of(&value.identity, value.alias);
        value.own_type = (self.own_type_param)
            .map(|position| value.identity[position].types().first().copied().unwrap_or(Type::NONE));
        Ok(())
    }

    fn check(&self, ctx: &Context, params: &[Param]) -> Result<(), String> {
        for ((param, value), default) in self.params().iter().zip(params).zip(self.defaults(ctx)) {
            if (param.is_optional() && value == default) || param.accepts(ctx, value) {
                continue;
            }
            let (sigil, owner, name) = (self.sigil(), self.name(), param.name());
            return Err(match value {
                Param::Absent => format!("{sigil}{owner} lacks the parameter '{name}'"),
                _ if param.is_list => {
                    format!("each of '{name}' in {sigil}{owner} must be {}", param.kind.describe())
                }
                _ => format!("'{name}' in {sigil}{owner} must be {}", param.kind.describe()),
            });
        }
        self.record.verify.as_ref().map_or(Ok(()), |verify| verify(ctx, params))
    }

    /// The stem of a value's alias, with `_` for whatever an alias cannot hold.
    fn alias(&self, ctx: &Context, params: &[Param]) -> Option<Ident> {
        let stem = self.record.alias.as_ref()?(ctx, params).filter(|stem| !stem.is_empty())?;
        let fits = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$' | '-');
        let starts_with_digit = stem.starts_with(|letter: char| letter.is_ascii_digit());
        if !starts_with_digit && stem.chars().all(fits) {
            return Some(ctx.ident(&*stem));
        }
        let mended = stem.chars().map(|letter| if fits(letter) { letter } else { '_' });
        Some(ctx.ident(starts_with_digit.then_some('_').into_iter().chain(mended).collect::<String>()))
    }
}

fn marks_of(params: &[Param], alias: Option<Ident>) -> Marks {
    let own = if alias.is_some() { Marks::CONTEXTUAL } else { Marks::empty() };
    own | params.iter().flat_map(Param::parts).map(TypeOrAttr::marks).collect()
}

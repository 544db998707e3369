//! Replacing the parts of types and attributes.

use hashbrown::HashMap;

use crate::builtin::Reference;
use crate::{Attr, AttrKind, Context, Loc, LocKind, Opaque, Param, Type, TypeKind, TypeOrAttr};

type Rule<'a, T> = Box<dyn FnMut(T) -> Option<T> + 'a>;

/// Replaces types and attributes wherever they lie inside others.
///
/// A rule is asked about a whole before its parts, and once for each value. What it gives is final. If it gives
/// `None`, the value is made again from its replaced parts and checked; the error says why that failed.
/// A named type keeps its body, and numbers and elements keep their types, unless a rule replaces them whole.
///
/// ```
/// use isopass_ir::{Context, Type, def::Replacer};
///
/// let ctx = Context::new();
/// let mut replacer = Replacer::new(&ctx).types(|ty| (ty == Type::INDEX).then_some(Type::I64));
/// let replaced = replacer.attr(ctx.parse_attr("{f = (tensor<2xindex>) -> index}").unwrap()).unwrap();
/// assert_eq!(ctx.attr_to_string(replaced), "{f = (tensor<2xi64>) -> i64}");
/// ```
pub struct Replacer<'a> {
    ctx: &'a Context,
    type_rule: Rule<'a, Type>,
    attr_rule: Rule<'a, Attr>,
    types: HashMap<Type, Type>,
    attrs: HashMap<Attr, Attr>,
}

enum Task {
    Ask(TypeOrAttr),
    /// Its parts are done.
    Rebuild(TypeOrAttr),
}

impl<'a> Replacer<'a> {
    /// A replacer that changes nothing.
    pub fn new(ctx: &'a Context) -> Self {
        let (types, attrs) = (HashMap::new(), HashMap::new());
        Self { ctx, type_rule: Box::new(|_| None), attr_rule: Box::new(|_| None), types, attrs }
    }

    /// Sets the rule for types.
    #[must_use]
    pub fn types(mut self, rule: impl FnMut(Type) -> Option<Type> + 'a) -> Self {
        self.type_rule = Box::new(rule);
        self
    }

    /// Sets the rule for attributes, and so for locations.
    #[must_use]
    pub fn attrs(mut self, rule: impl FnMut(Attr) -> Option<Attr> + 'a) -> Self {
        self.attr_rule = Box::new(rule);
        self
    }

    /// What a type becomes.
    pub fn ty(&mut self, ty: Type) -> Result<Type, String> {
        self.settle(ty.into()).map(|()| self.types[&ty])
    }

    /// What an attribute becomes.
    pub fn attr(&mut self, attr: Attr) -> Result<Attr, String> {
        self.settle(attr.into()).map(|()| self.attrs[&attr])
    }

    /// What a location becomes.
    pub fn loc(&mut self, loc: Loc) -> Result<Loc, String> {
        self.settle(self.ctx.loc_attr(loc).into())?;
        self.settled_loc(loc)
    }

    fn settle(&mut self, root: TypeOrAttr) -> Result<(), String> {
        if self.is_settled(root) {
            return Ok(());
        }
        let mut tasks = vec![Task::Ask(root)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Ask(value) if self.is_settled(value) || self.settle_whole(value) => {}
                Task::Ask(value) => {
                    tasks.push(Task::Rebuild(value));
                    let first_part = tasks.len();
                    self.ctx.for_each_part(value, |part| tasks.push(Task::Ask(part)));
                    tasks[first_part..].reverse();
                }
                Task::Rebuild(TypeOrAttr::Type(ty)) => {
                    let rebuilt = if self.has_new_part(ty.into()) { self.rebuild_type(ty)? } else { ty };
                    self.types.insert(ty, rebuilt);
                }
                Task::Rebuild(TypeOrAttr::Attr(attr)) => {
                    let rebuilt =
                        if self.has_new_part(attr.into()) { self.rebuild_attr(attr)? } else { attr };
                    self.attrs.insert(attr, rebuilt);
                }
            }
        }
        Ok(())
    }

    fn is_settled(&self, value: TypeOrAttr) -> bool {
        match value {
            TypeOrAttr::Type(ty) => self.types.contains_key(&ty),
            TypeOrAttr::Attr(attr) => self.attrs.contains_key(&attr),
        }
    }

    /// Settles a value without a look at its parts, if that can be done. Every cycle has a named type on it.
    fn settle_whole(&mut self, value: TypeOrAttr) -> bool {
        match value {
            TypeOrAttr::Type(ty) => {
                let is_named = self.ctx.as_structured_type(ty).is_some_and(|value| value.is_named());
                let new = (self.type_rule)(ty).or(is_named.then_some(ty));
                new.map(|new| self.types.insert(ty, new)).is_some()
            }
            TypeOrAttr::Attr(attr) => {
                (self.attr_rule)(attr).map(|new| self.attrs.insert(attr, new)).is_some()
            }
        }
    }

    fn has_new_part(&self, whole: TypeOrAttr) -> bool {
        let mut found = false;
        self.ctx.for_each_part(whole, |part| {
            found |= match part {
                TypeOrAttr::Type(ty) => self.types[&ty] != ty,
                TypeOrAttr::Attr(attr) => self.attrs[&attr] != attr,
            }
        });
        found
    }

    fn rebuild_type(&self, ty: Type) -> Result<Type, String> {
        let mut kind = self.ctx.type_kind(ty).clone();
        match &mut kind {
            TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::None => {}
            TypeKind::Complex(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::UnrankedTensor { element } => self.update_types([element]),
            TypeKind::Tuple(types) => self.update_types(types),
            TypeKind::Function { inputs, results } => self.update_types(inputs.iter_mut().chain(results)),
            TypeKind::Tensor { element, encoding: attr, .. }
            | TypeKind::UnrankedMemRef { element, memory_space: attr } => {
                self.update_types([element]);
                self.update_attrs(attr);
            }
            TypeKind::MemRef { element, layout, memory_space, .. } => {
                self.update_types([element]);
                self.update_attrs(layout.iter_mut().chain(memory_space));
            }
            TypeKind::Structured(value) => {
                return self
                    .ctx
                    .structured_type(self.ctx.definition_of(value), self.new_params(value.params()));
            }
            TypeKind::Opaque(opaque) => self.update_references(opaque),
        }
        kind.check(self.ctx).map(|()| self.ctx.intern_type(kind))
    }

    fn rebuild_attr(&self, attr: Attr) -> Result<Attr, String> {
        let ctx = self.ctx;
        let mut kind = ctx.attr_kind(attr).clone();
        match &mut kind {
            AttrKind::Type(ty) => self.update_types([ty]),
            AttrKind::String { ty, .. } => self.update_types(ty),
            AttrKind::Array(elements) => self.update_attrs(elements),
            AttrKind::Dictionary(entries) => self.update_attrs(entries.iter_mut().map(|(_, value)| value)),
            AttrKind::Distinct { referenced, .. } => return Ok(ctx.distinct_attr(self.attrs[referenced])),
            AttrKind::Location(kind) => return self.rebuild_loc(kind).map(|loc| ctx.loc_attr(loc)),
            AttrKind::Structured(value) => {
                return ctx.structured_attr(ctx.definition_of(value), self.new_params(value.params()));
            }
            AttrKind::Opaque { opaque, ty } => {
                self.update_references(opaque);
                self.update_types(ty);
            }
            _ => return Ok(attr),
        }
        Ok(ctx.intern_attr(kind))
    }

    fn rebuild_loc(&self, kind: &LocKind) -> Result<Loc, String> {
        let children = kind.children().map(|child| self.settled_loc(child)).collect::<Result<Vec<_>, _>>()?;
        Ok(match (kind, &children[..]) {
            (&LocKind::Name { name, .. }, &[child]) => self.ctx.intern_loc(LocKind::Name { name, child }),
            (LocKind::CallSite { .. }, &[callee, caller]) => {
                self.ctx.intern_loc(LocKind::CallSite { callee, caller })
            }
            (LocKind::Fused { metadata, .. }, parts) => {
                self.ctx.fused_loc(parts, metadata.map(|metadata| self.attrs[&metadata]))
            }
            _ => self.ctx.intern_loc(kind.clone()),
        })
    }

    fn settled_loc(&self, loc: Loc) -> Result<Loc, String> {
        let new = self.attrs[&self.ctx.loc_attr(loc)];
        self.ctx.as_loc(new).ok_or_else(|| format!("{} is not a location", self.ctx.attr_to_string(new)))
    }

    fn new_params(&self, params: &[Param]) -> Vec<Param> {
        let mut params = params.to_vec();
        for param in &mut params {
            match param {
                Param::Type(ty) => self.update_types([ty]),
                Param::Types(types) => self.update_types(types),
                Param::Attr(attr) => self.update_attrs([attr]),
                Param::Attrs(attrs) => self.update_attrs(attrs),
                _ => {}
            }
        }
        params
    }

    fn update_references(&self, opaque: &mut Opaque) {
        for (_, reference) in &mut opaque.references {
            match reference {
                Reference::Type(ty) => self.update_types([ty]),
                Reference::Attr(attr) => self.update_attrs([attr]),
                Reference::Resource(_) => {}
            }
        }
    }

    fn update_types<'t>(&self, types: impl IntoIterator<Item = &'t mut Type>) {
        types.into_iter().for_each(|ty| *ty = self.types[&*ty]);
    }

    fn update_attrs<'t>(&self, attrs: impl IntoIterator<Item = &'t mut Attr>) {
        attrs.into_iter().for_each(|attr| *attr = self.attrs[&*attr]);
    }
}

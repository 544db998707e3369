//! Looking inside any type or attribute.

use hashbrown::HashSet;
use smallvec::{SmallVec, smallvec};

use super::{Attr, AttrKind, LocKind, Opaque, Param, Reference, Type, TypeKind};
use crate::Context;
use crate::intern::Marks;

/// A type or an attribute. Each may hold the other, and a location is an attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeOrAttr {
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
}

impl TypeOrAttr {
    #[inline]
    pub(crate) fn marks(self) -> Marks {
        match self {
            Self::Type(ty) => ty.0.marks(),
            Self::Attr(attr) => attr.0.marks(),
        }
    }
}

impl From<Type> for TypeOrAttr {
    fn from(ty: Type) -> Self {
        Self::Type(ty)
    }
}

impl From<Attr> for TypeOrAttr {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

/// How [`Context::walk_parts`] goes on from a type or an attribute.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Descend {
    /// To its parts.
    Into,
    /// Past its parts.
    Past,
    /// Not at all.
    Stop,
}

/// The parts of types and attributes.
impl Context {
    /// Visits a type or an attribute and all that it holds, a whole before its parts. Each is visited once, so
    /// the walk ends on recursive types and is linear on shared parts. Says whether `visit` stopped it.
    pub fn walk_parts(
        &self,
        root: impl Into<TypeOrAttr>,
        mut visit: impl FnMut(TypeOrAttr) -> Descend,
    ) -> bool {
        let mut pending: SmallVec<[TypeOrAttr; 16]> = smallvec![root.into()];
        let mut visited = Visited::default();
        while let Some(whole) = pending.pop() {
            if !visited.insert(whole) {
                continue;
            }
            match visit(whole) {
                Descend::Stop => return true,
                Descend::Past => {}
                Descend::Into => {
                    let first_part = pending.len();
                    self.for_each_part(whole, |part| pending.push(part));
                    pending[first_part..].reverse();
                }
            }
        }
        false
    }

    /// Gives the types and attributes that one holds directly.
    pub fn for_each_part(&self, whole: impl Into<TypeOrAttr>, mut part: impl FnMut(TypeOrAttr)) {
        match whole.into() {
            TypeOrAttr::Type(ty) => self.parts_of_type(ty, &mut part),
            TypeOrAttr::Attr(attr) => self.parts_of_attr(attr, &mut part),
        }
    }

    fn parts_of_type(&self, ty: Type, part: &mut dyn FnMut(TypeOrAttr)) {
        match self.type_kind(ty) {
            TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::None => {}
            TypeKind::Complex(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::UnrankedTensor { element } => give([element], part),
            TypeKind::Tuple(types) => give(types, part),
            TypeKind::Function { inputs, results } => give(inputs.iter().chain(results), part),
            TypeKind::Tensor { element, encoding: attr, .. }
            | TypeKind::UnrankedMemRef { element, memory_space: attr } => {
                give([element], part);
                give(attr, part);
            }
            TypeKind::MemRef { element, layout, memory_space, .. } => {
                give([element], part);
                give(layout.iter().chain(memory_space), part);
            }
            TypeKind::Structured(structured) => {
                structured.params().iter().flat_map(Param::parts).for_each(part)
            }
            TypeKind::Opaque(opaque) => give_references(opaque, part),
        }
    }

    fn parts_of_attr(&self, attr: Attr, part: &mut dyn FnMut(TypeOrAttr)) {
        match self.attr_kind(attr) {
            AttrKind::Unit
            | AttrKind::SymbolRef { .. }
            | AttrKind::DenseArray(_)
            | AttrKind::AffineMap(_)
            | AttrKind::IntegerSet(_)
            | AttrKind::Strided { .. }
            | AttrKind::Enum { .. } => {}
            AttrKind::Int { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Type(ty)
            | AttrKind::Sparse { ty, .. }
            | AttrKind::DenseResource { ty, .. } => give([ty], part),
            AttrKind::Dense(elements) => part(elements.ty().into()),
            AttrKind::String { ty, .. } => give(ty, part),
            AttrKind::Array(elements) => give(elements, part),
            AttrKind::Dictionary(entries) => give(entries.iter().map(|(_, value)| value), part),
            AttrKind::Distinct { referenced, .. } => give([referenced], part),
            AttrKind::Location(kind) => self.parts_of_loc(kind, part),
            AttrKind::Structured(structured) => {
                structured.params().iter().flat_map(Param::parts).for_each(part)
            }
            AttrKind::Opaque { opaque, ty } => {
                give_references(opaque, part);
                give(ty, part);
            }
        }
    }

    fn parts_of_loc(&self, kind: &LocKind, part: &mut dyn FnMut(TypeOrAttr)) {
        if let LocKind::Fused { metadata, .. } = kind {
            give(metadata, part);
        }
        kind.children().for_each(|child| part(self.loc_attr(child).into()));
    }
}

fn give<'a, T: Copy + Into<TypeOrAttr> + 'a>(
    parts: impl IntoIterator<Item = &'a T>,
    part: &mut dyn FnMut(TypeOrAttr),
) {
    parts.into_iter().for_each(|&each| part(each.into()));
}

fn give_references(opaque: &Opaque, part: &mut dyn FnMut(TypeOrAttr)) {
    for (_, reference) in &opaque.references {
        match *reference {
            Reference::Type(ty) => part(ty.into()),
            Reference::Attr(attr) => part(attr.into()),
            Reference::Resource(_) => {}
        }
    }
}

/// A set that allocates nothing for the few parts that most values have.
#[derive(Default)]
struct Visited {
    first: SmallVec<[TypeOrAttr; 16]>,
    rest: HashSet<TypeOrAttr>,
}

impl Visited {
    fn insert(&mut self, value: TypeOrAttr) -> bool {
        if self.first.contains(&value) {
            return false;
        }
        if self.first.len() == self.first.inline_size() {
            return self.rest.insert(value);
        }
        self.first.push(value);
        true
    }
}

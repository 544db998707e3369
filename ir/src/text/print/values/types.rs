//! Types.

use super::Writer;
use super::mentions::Item;
use crate::{Attr, DYNAMIC, Signedness, Type, TypeKind};

impl Writer<'_> {
    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::INDEX => self.text("index"),
            Type::F32 => self.text("f32"),
            _ => self.uncommon_type(ty),
        }
    }

    /// Writes types between commas.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.commas(types, Self::ty);
    }

    /// Writes what follows `->`: one type bare unless it is a function, and any other number in parentheses.
    #[inline]
    pub fn result_types(&mut self, types: impl ExactSizeIterator<Item = Type>) {
        let mut types = types.peekable();
        let bare = types.len() == 1
            && types.peek().is_some_and(|&ty| ty.is_common_int() || self.ctx.signature(ty).is_none());
        if bare {
            return self.types(types);
        }
        self.text("(");
        self.types(types);
        self.text(")");
    }

    fn uncommon_type(&mut self, ty: Type) {
        if ty.0.is_contextual() {
            return self.contextual(Item::Type(ty));
        }
        let cache = self.ctx.type_text(ty);
        match cache.get() {
            Some(text) => self.out.extend_from_slice(text),
            None => self.caching(cache, Item::Type(ty)),
        }
    }

    pub(super) fn type_in_full(&mut self, ty: Type) {
        match self.ctx.type_kind(ty) {
            TypeKind::Integer { width, signedness } => {
                self.text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer((*width).into());
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Complex(element) => self.container("complex<", &[], *element, None, None),
            TypeKind::Tuple(types) => {
                self.text("tuple<");
                self.types(types.iter().copied());
                self.text(">");
            }
            TypeKind::Function { inputs, results } => {
                self.text("(");
                self.types(inputs.iter().copied());
                self.text(") -> ");
                self.result_types(results.iter().copied());
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (&size, &scalable) in shape.iter().zip(scalable) {
                    self.text(if scalable { "[" } else { "" });
                    self.integer(size);
                    self.text(if scalable { "]x" } else { "x" });
                }
                self.ty(*element);
                self.text(">");
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.container("tensor<", shape, *element, *encoding, None)
            }
            TypeKind::UnrankedTensor { element } => self.container("tensor<*x", &[], *element, None, None),
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.container("memref<", shape, *element, *layout, *memory_space);
            }
            TypeKind::UnrankedMemRef { element, memory_space } => {
                self.container("memref<*x", &[], *element, None, *memory_space);
            }
            TypeKind::Structured(value) => self.structured(value),
            TypeKind::Opaque(opaque) => self.opaque(b'!', opaque),
        }
    }

    fn container(
        &mut self,
        start: &str,
        shape: &[i64],
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    ) {
        self.text(start);
        self.dimensions(shape);
        self.ty(element);
        if let Some(layout) = layout {
            self.text(", ");
            self.attr(layout);
        }
        if let Some(space) = space {
            self.text(", ");
            self.attr_without_default_type(space);
        }
        self.text(">");
    }

    /// Writes sizes that each end in `x`, such as `2x?x`.
    pub fn dimensions(&mut self, shape: &[i64]) {
        for &size in shape {
            self.size(size);
            self.text("x");
        }
    }

    /// Writes a size, stride or offset.
    pub(crate) fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.text("?") } else { self.integer(size) }
    }
}

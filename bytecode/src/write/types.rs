//! The builtin types.

use isopass_ir::{AffineMap, Attr, Type, TypeKind};

use super::bytes::Put;
use super::tables::{BUILTIN, Encoder, Written};
use crate::format::{FLOAT_CODES, SIGNEDNESS, type_code as code};

impl Encoder<'_, '_> {
    /// Writes nothing if the type has no encoding.
    pub(super) fn type_entry(&mut self, ty: Type) -> Option<Written> {
        match self.ctx.type_kind(ty) {
            TypeKind::Integer { width, signedness } => {
                let signedness = SIGNEDNESS.iter().position(|known| known == signedness)?;
                self.out.number(code::INTEGER);
                self.out.number(u64::from(*width) << 2 | signedness as u64);
            }
            TypeKind::Index => self.out.number(code::INDEX),
            TypeKind::None => self.out.number(code::NONE),
            TypeKind::Float(format) => {
                self.out.number(FLOAT_CODES.iter().find(|known| known.1 == *format)?.0)
            }
            TypeKind::Function { inputs, results } => {
                self.out.number(code::FUNCTION);
                self.list(inputs, Self::ty);
                self.list(results, Self::ty);
            }
            TypeKind::Complex(element) => {
                self.out.number(code::COMPLEX);
                self.ty(*element);
            }
            TypeKind::Tuple(types) => {
                self.out.number(code::TUPLE);
                self.list(types, Self::ty);
            }
            TypeKind::MemRef { shape, element, layout, memory_space } => {
                self.code_and_attr(code::MEMREF, code::MEMREF_IN_SPACE, *memory_space);
                self.shaped(shape, *element);
                self.attr(
                    layout
                        .unwrap_or_else(|| self.ctx.affine_map_attr(AffineMap::identity(shape.len() as u32))),
                );
            }
            TypeKind::UnrankedMemRef { element, memory_space } => {
                self.code_and_attr(code::UNRANKED_MEMREF, code::UNRANKED_MEMREF_IN_SPACE, *memory_space);
                self.ty(*element);
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.code_and_attr(code::TENSOR, code::ENCODED_TENSOR, *encoding);
                self.shaped(shape, *element);
            }
            TypeKind::UnrankedTensor { element } => {
                self.out.number(code::UNRANKED_TENSOR);
                self.ty(*element);
            }
            TypeKind::Vector { shape, scalable, element } => {
                if scalable.contains(&true) {
                    self.out.number(code::SCALABLE_VECTOR);
                    self.list(scalable, |this, is_scalable| this.out.push(is_scalable.into()));
                } else {
                    self.out.number(code::VECTOR);
                }
                self.shaped(shape, *element);
            }
            _ => return None,
        }
        Some(Written::Encoded(BUILTIN))
    }

    fn code_and_attr(&mut self, without: u64, with: u64, attr: Option<Attr>) {
        self.out.number(if attr.is_some() { with } else { without });
        attr.into_iter().for_each(|attr| self.attr(attr));
    }

    fn shaped(&mut self, shape: &[i64], element: Type) {
        self.list(shape, |this, size| this.out.signed(size));
        self.ty(element);
    }
}

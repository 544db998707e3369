//! The builtin types.

use isopass_ir::{Shape, Type, TypeKind};

use super::cursor::Outcome;
use super::values::Decoder;
use crate::format::{FLOAT_CODES, SIGNEDNESS, type_code as code};

impl Decoder<'_, '_> {
    pub(super) fn builtin_type(&mut self) -> Outcome<Type> {
        let start = self.cursor;
        let kind = self.type_kind()?;
        kind.check(self.ctx).map_err(|message| start.fault(message))?;
        Ok(self.ctx.intern_type(kind))
    }

    fn type_kind(&mut self) -> Outcome<TypeKind> {
        let code = self.cursor.number()?;
        let has_attr =
            matches!(code, code::MEMREF_IN_SPACE | code::UNRANKED_MEMREF_IN_SPACE | code::ENCODED_TENSOR);
        let attr = if has_attr { Some(self.attr()?) } else { None };
        Ok(match code {
            code::INTEGER => {
                let bits = self.cursor.number()?;
                let parts = u32::try_from(bits >> 2).ok().zip(SIGNEDNESS.get(bits as usize & 3));
                let (width, &signedness) = parts.ok_or_else(|| self.fault("this is not an integer type"))?;
                TypeKind::Integer { width, signedness }
            }
            code::INDEX => TypeKind::Index,
            code::NONE => TypeKind::None,
            code::FUNCTION => {
                TypeKind::Function { inputs: self.list(Self::ty)?, results: self.list(Self::ty)? }
            }
            code::COMPLEX => TypeKind::Complex(self.ty()?),
            code::TUPLE => TypeKind::Tuple(self.list(Self::ty)?),
            code::MEMREF | code::MEMREF_IN_SPACE => TypeKind::MemRef {
                shape: self.shape()?,
                element: self.ty()?,
                layout: Some(self.attr()?),
                memory_space: attr,
            },
            code::UNRANKED_MEMREF | code::UNRANKED_MEMREF_IN_SPACE => {
                TypeKind::UnrankedMemRef { element: self.ty()?, memory_space: attr }
            }
            code::TENSOR | code::ENCODED_TENSOR => {
                TypeKind::Tensor { shape: self.shape()?, element: self.ty()?, encoding: attr }
            }
            code::UNRANKED_TENSOR => TypeKind::UnrankedTensor { element: self.ty()? },
            code::VECTOR => {
                let shape = self.shape()?;
                TypeKind::Vector {
                    scalable: shape.iter().map(|_| false).collect(),
                    shape,
                    element: self.ty()?,
                }
            }
            code::SCALABLE_VECTOR => {
                let scalable = self.list(|this| this.cursor.boolean())?;
                TypeKind::Vector { scalable, shape: self.shape()?, element: self.ty()? }
            }
            _ => match FLOAT_CODES.iter().find(|(known, _)| *known == code) {
                Some(&(_, format)) => TypeKind::Float(format),
                None => return Err(self.fault(format_args!("{code} is not the code of a builtin type"))),
            },
        })
    }

    fn shape(&mut self) -> Outcome<Shape> {
        self.list(|this| this.cursor.signed())
    }
}

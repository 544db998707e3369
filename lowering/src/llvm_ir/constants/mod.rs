//! Constants. LLVM has no instruction for one, so each is written wherever it is used.

mod elements;
mod folding;
mod numbers;

use std::sync::Arc;

use isopass_dialects::llvm::{
    ArrayType, PointerType, PoisonAttr, StructType, TokenType, UndefAttr, VectorShape, ZeroAttr, integer_of,
};
use isopass_ir::limits::with_stack;
use isopass_ir::num::{Float, Int};
use isopass_ir::{Attr, AttrKind, Context, Ident, Type};

use self::elements::Elements;
pub(super) use self::folding::Place;
use super::writer::{Writer, symbol};

/// The longest text of one function or global. A short splat, or aggregates that share their members, could ask
/// for any length.
const MOST_BYTES: usize = 1 << 30;

/// A constant, without its type.
#[derive(Clone)]
pub(super) enum Constant<'a> {
    /// Of a type that is no number.
    Zero,
    Undef,
    Poison,
    Int(Int),
    Float(Float),
    Address(Ident),
    /// What LLVM computes when it reads or links the module, such as `ptrtoint (ptr @a to i64)`.
    Expression(Arc<[u8]>),
    Members(Arc<Vec<Constant<'a>>>),
    /// An attribute for each member.
    List(&'a [Attr]),
    /// A flat list of numbers, from this one on.
    Elements(Arc<Elements<'a>>, usize),
}

impl Constant<'_> {
    pub(super) fn zero(ctx: &Context, ty: Type) -> Self {
        match (ctx.int_width(ty), ctx.float_format(ty)) {
            (Some(width), _) => Self::Int(Int::zero(width)),
            (_, Some(format)) => Self::Float(Float::zero(format)),
            _ => Self::Zero,
        }
    }
}

/// A type that has a fixed number of members.
#[derive(Clone, Copy)]
enum Aggregate<'a> {
    Array(u64, Type),
    Vector(u64, Type),
    Struct(StructType<'a>),
}

impl<'a> Aggregate<'a> {
    fn of(ctx: &'a Context, ty: Type) -> Option<Self> {
        if let Some(array) = ArrayType::of(ctx, ty) {
            Some(Self::Array(array.len(), array.element()))
        } else if let Some(vector) = VectorShape::of(ctx, ty) {
            (!vector.is_scalable).then_some(Self::Vector(vector.len.cast_unsigned(), vector.element))
        } else {
            StructType::of(ctx, ty).map(Self::Struct)
        }
    }

    fn len(self) -> usize {
        match self {
            Self::Array(len, _) | Self::Vector(len, _) => usize::try_from(len).unwrap_or(usize::MAX),
            Self::Struct(record) => record.fields().len(),
        }
    }

    fn member_type(self, index: usize) -> Type {
        match self {
            Self::Array(_, element) | Self::Vector(_, element) => element,
            Self::Struct(record) => record.fields()[index],
        }
    }

    fn brackets(self) -> (&'static str, &'static str) {
        match self {
            Self::Array(..) => ("[", "]"),
            Self::Vector(..) => ("<", ">"),
            Self::Struct(record) if record.packed() => ("<{ ", " }>"),
            Self::Struct(_) => ("{ ", " }"),
        }
    }
}

impl<'a> Writer<'a> {
    /// The constant of type `ty` that an attribute stands for.
    pub(super) fn constant_of(&mut self, attr: Attr, ty: Type) -> Constant<'a> {
        let ctx = self.ctx;
        let constant = match ctx.attr_kind(attr) {
            AttrKind::Int { .. } => integer_of(ctx, attr, ty).map(Constant::Int),
            AttrKind::Float { value, .. } => self.float_as(*value, ty),
            AttrKind::Array(list) => {
                Aggregate::of(ctx, ty).filter(|it| it.len() == list.len()).map(|_| Constant::List(&list[..]))
            }
            AttrKind::SymbolRef { .. } if PointerType::is(ctx, ty) => {
                ctx.as_flat_symbol(attr).map(Constant::Address)
            }
            _ if ZeroAttr::is(ctx, attr) => Some(Constant::zero(ctx, ty)),
            _ if UndefAttr::is(ctx, attr) => Some(Constant::Undef),
            _ if PoisonAttr::is(ctx, attr) => Some(Constant::Poison),
            _ => self.elements_of(attr, ty),
        };
        constant.unwrap_or_else(|| self.misfit(ty))
    }

    fn misfit(&mut self, ty: Type) -> Constant<'a> {
        let ty = self.ctx.type_to_string(ty);
        self.fail(format_args!("its value is no constant of type '{ty}'"));
        Constant::Poison
    }

    /// One member of a constant, unless only LLVM can tell.
    fn member(&mut self, whole: &Constant<'a>, shape: Aggregate<'a>, index: usize) -> Option<Constant<'a>> {
        let ty = shape.member_type(index);
        match whole {
            Constant::Zero => Some(Constant::zero(self.ctx, ty)),
            Constant::Undef | Constant::Poison => Some(whole.clone()),
            Constant::Members(members) => members.get(index).cloned(),
            Constant::List(list) => Some(self.constant_of(list[index], ty)),
            Constant::Elements(elements, first) => Some(self.member_of_elements(elements, *first, index, ty)),
            _ => None,
        }
    }

    pub(super) fn constant(&mut self, constant: &Constant<'a>, ty: Type) {
        match constant {
            Constant::Int(value) => self.put(value),
            Constant::Float(value) => self.put(*value),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            Constant::Zero if PointerType::is(self.ctx, ty) => self.put("null"),
            Constant::Zero if TokenType::is(self.ctx, ty) => self.put("none"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Address(name) => self.put(symbol(*name)),
            Constant::Expression(text) => self.put(&text[..]),
            Constant::Elements(elements, first) if self.short_elements(elements, *first, ty) => {}
            _ => with_stack(|| self.members(constant, ty)),
        }
    }

    fn members(&mut self, whole: &Constant<'a>, ty: Type) {
        let Some(shape) = Aggregate::of(self.ctx, ty) else {
            self.misfit(ty);
            return;
        };
        let (open, close) = shape.brackets();
        self.put(open);
        for index in 0..shape.len() {
            let least_still_to_come = (shape.len() - index).saturating_mul("i8 0, ".len());
            if self.piece.text.len().saturating_add(least_still_to_come) > MOST_BYTES {
                self.fail("its text would take more than 1 GiB");
            }
            if self.has_failed() {
                return;
            }
            let member = self.member(whole, shape, index).unwrap_or(Constant::Poison);
            self.put(((index > 0).then_some(", "), shape.member_type(index), " "));
            self.constant(&member, shape.member_type(index));
        }
        self.put(close);
    }
}

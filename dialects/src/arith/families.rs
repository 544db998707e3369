//! What the definitions of many `arith` and `math` ops share.

use isopass_ir::def::{Effects, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::{Context, Type, TypeKind, Value, ops};

use super::flags::{NO_FASTMATH, NO_OVERFLOW_FLAGS, fastmath_attr, overflow_attr};

pub(crate) const INT_LIKE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector or tensor of those", |ctx, ty| {
        is_int_or_index(ctx, ctx.scalar_type(ty))
    });
pub(super) const FIXED_INT_LIKE: TypeConstraint =
    TypeConstraint::new("a signless integer, or a vector or tensor of those", |ctx, ty| {
        ctx.is_signless_int(ctx.scalar_type(ty))
    });
pub(crate) const FLOAT_LIKE: TypeConstraint =
    TypeConstraint::new("a float, or a vector or tensor of floats", |ctx, ty| {
        ty == Type::F32 || ty == Type::F64 || ctx.float_format(ctx.scalar_type(ty)).is_some()
    });
pub(crate) const BOOL_LIKE: TypeConstraint =
    TypeConstraint::new("i1, or a vector or tensor of i1", |ctx, ty| ctx.scalar_type(ty) == Type::I1);

#[inline]
pub(super) fn is_int_or_index(ctx: &Context, ty: Type) -> bool {
    ty == Type::INDEX || ctx.is_signless_int(ty)
}

ops! {
    /// An op of `arith` or `math` that maps each element of one operand to one of the same type.
    pub family Unary {
        operand operand: TypeConstraint::ANY;
        result result: TypeConstraint::ANY;
        .with(elementwise)
        .same_types(["operand", "result"])
    }

    /// Such an op on floats.
    pub family FloatUnary: Unary {
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        .constrain(&["operand", "result"], FLOAT_LIKE)
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// An op of `arith` or `math` that combines each pair of elements into one.
    pub family Binary {
        operand lhs: TypeConstraint::ANY;
        operand rhs: TypeConstraint::ANY;
        result result: TypeConstraint::ANY;
        .effects(Effects::empty())
        .traits(Traits::ELEMENTWISE)
    }

    /// Such an op on integers of one type. Each member says whether it is speculatable.
    pub family IntBinary: Binary {
        .constrain(&["lhs", "rhs", "result"], INT_LIKE)
        .same_types(["lhs", "rhs", "result"])
        .traits(Traits::COMPATIBLE_OPERANDS)
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
    }

    /// An op on integers that may promise not to wrap.
    pub family Overflowing: IntBinary {
        prop overflowFlags as u64: overflow_attr() = NO_OVERFLOW_FLAGS;
        .pure()
        .format("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)")
    }

    /// A division or a shift that may promise to drop no set bit.
    pub family Exact: IntBinary {
        flag isExact;
        .format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)")
    }

    /// An op on two floats of one type.
    pub family FloatBinary: Binary {
        prop fastmath as u64: fastmath_attr() = NO_FASTMATH;
        .constrain(&["lhs", "rhs", "result"], FLOAT_LIKE)
        .same_types(["lhs", "rhs", "result"])
        .pure()
        .traits(Traits::COMPATIBLE_OPERANDS)
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
    }

    /// An op that gives each element another type.
    pub family Cast {
        operand r#in: TypeConstraint::ANY;
        result out: TypeConstraint::ANY;
        .with(elementwise)
        .format("$in attr-dict `:` type($in) `to` type($out)")
    }
}

impl Binary<'_> {
    /// The left and the right operand.
    #[inline(always)]
    pub fn pair(self) -> [Value; 2] {
        [self.lhs(), self.rhs()]
    }

    /// The type of its result.
    #[inline(always)]
    pub fn result_type(self) -> Type {
        self.type_of(self.result())
    }
}

impl Cast<'_> {
    /// The type of its result.
    #[inline(always)]
    pub fn result_type(self) -> Type {
        self.type_of(self.out())
    }
}

/// Says that an op is pure, and works on each element of its operands.
pub(crate) fn elementwise(def: OpDef) -> OpDef {
    def.pure().traits(Traits::ELEMENTWISE)
}

pub(super) fn commutative(def: OpDef) -> OpDef {
    def.pure().traits(Traits::COMMUTATIVE)
}

/// The type of `i1` elements in the shape of another type.
pub(crate) fn bools_like(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ctx.with_element_type(ty, Type::I1))
}

/// Makes a [`Binary`] op a comparison of two such operands.
pub(super) fn comparing(operands: TypeConstraint) -> impl FnOnce(OpDef) -> OpDef {
    |def| {
        let def = def.pure().constrain(&["lhs", "rhs"], operands).same_types(["lhs", "rhs"]);
        def.constrain(&["result"], BOOL_LIKE).derived_type("result", "lhs", bools_like)
    }
}

/// Says between which types a [`Cast`] goes.
pub(super) fn casting(
    from: TypeConstraint,
    to: TypeConstraint,
    rule: CastRule,
) -> impl FnOnce(OpDef) -> OpDef {
    move |def| {
        let def = def.traits(Traits::SAME_SHAPE).constrain(&["in"], from).constrain(&["out"], to);
        def.verify(move |body, op| verify_cast(&Cast::new(body, op), rule))
    }
}

/// How a cast's element types must relate.
#[derive(Clone, Copy)]
pub(super) enum CastRule {
    Any,
    Widens,
    Narrows,
    KeepsWidth,
    ToOrFromIndex,
}

pub(super) fn verify_cast(cast: &Cast<'_>, rule: CastRule) -> Verdict {
    let (ctx, from, to) = (cast.ctx(), cast.type_of(cast.r#in()), cast.result_type());
    let widths = || element_width(ctx, to).cmp(&element_width(ctx, from));
    let is_index = |ty| element_or_self(ctx, ty) == Type::INDEX;
    let dimensions = |ty| match ctx.type_kind(ty) {
        TypeKind::Tensor { shape, encoding, .. } => (&shape[..], *encoding),
        _ => (&[][..], None),
    };
    let problem = match rule {
        CastRule::Widens if widths().is_le() => "the result must be wider than the operand",
        CastRule::Narrows if widths().is_ge() => "the result must be narrower than the operand",
        CastRule::KeepsWidth if widths().is_ne() => "the result must be as wide as the operand",
        CastRule::ToOrFromIndex if is_index(from) == is_index(to) => "exactly one side must be of type index",
        _ if ctx.element_type(from).is_some() && dimensions(from) != dimensions(to) => {
            "the tensors must have the same dimensions and encoding"
        }
        _ => return Ok(()),
    };
    let (from, to) = (ctx.type_to_string(from), ctx.type_to_string(to));
    Err(cast.error(format_args!("cannot cast '{from}' to '{to}': {problem}")))
}

#[inline]
pub(super) fn element_or_self(ctx: &Context, ty: Type) -> Type {
    ctx.element_type(ty).unwrap_or(ty)
}

/// The bits in a number, or in each element of a shaped type of numbers. `index` counts as 64.
#[inline]
pub(super) fn element_width(ctx: &Context, ty: Type) -> u32 {
    let element = element_or_self(ctx, ty);
    ctx.storage_width(element).or_else(|| Some(ctx.float_format(element)?.width())).unwrap_or(0)
}

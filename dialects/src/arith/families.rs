//! What the definitions of many `arith` and `math` ops share.

use isopass_ir::def::{AttrConstraint, Effects, OpDef, OpKey, Prop, Text, Traits, TypeConstraint, Verdict};
use isopass_ir::{Body, Context, Op, Type, TypeKind};

use super::flags;
use super::matching::result_type;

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

/// An op without effects that works on each element of its operands.
pub(crate) fn elementwise(name: impl Into<Text>, summary: &'static str) -> OpDef {
    OpDef::new(name).summary(summary).effects(Effects::empty()).traits(Traits::ELEMENTWISE)
}

/// Gives an op operands and a result, which all have one type, or tensor types of compatible shapes.
pub(crate) fn uniform(def: OpDef, operands: &[&'static str], ty: &TypeConstraint) -> OpDef {
    let def = operands.iter().fold(def, |def, &name| def.operand(name, ty.clone()));
    let def = def.result("result", ty.clone()).same_types(operands.iter().copied().chain(["result"]));
    if operands.len() > 1 { def.traits(Traits::COMPATIBLE_OPERANDS) } else { def }
}

/// An op on two integers. It is not yet speculatable.
pub(crate) fn int_binary(name: impl Into<Text>, summary: &'static str) -> OpDef {
    uniform(elementwise(name, summary), &["lhs", "rhs"], &INT_LIKE)
        .format("$lhs `,` $rhs attr-dict `:` type($result)")
}

pub(super) fn commutative_int_binary(key: OpKey, summary: &'static str) -> OpDef {
    int_binary(key, summary).pure().traits(Traits::COMMUTATIVE)
}

pub(super) fn with_overflow_flags(def: OpDef) -> OpDef {
    def.prop(flags::overflow())
        .format("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)")
}

pub(super) fn with_exact_flag(def: OpDef) -> OpDef {
    def.prop(Prop::new("isExact", AttrConstraint::UNIT))
        .format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)")
}

pub(crate) fn float_op(name: impl Into<Text>, summary: &'static str, operands: &[&'static str]) -> OpDef {
    uniform(elementwise(name, summary), operands, &FLOAT_LIKE).pure().prop(flags::fastmath())
}

pub(crate) fn float_unary(name: impl Into<Text>, summary: &'static str) -> OpDef {
    float_op(name, summary, &["operand"])
        .format("$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
}

pub(crate) fn float_binary(name: impl Into<Text>, summary: &'static str) -> OpDef {
    float_op(name, summary, &["lhs", "rhs"])
        .format("$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)")
}

/// Gives an op a result of `i1` in the shape of one of its operands.
pub(crate) fn with_bool_result(def: OpDef, shaped_like: &'static str) -> OpDef {
    def.result("result", BOOL_LIKE)
        .derived_type("result", shaped_like, |ctx, ty| Some(ctx.with_element_type(ty, Type::I1)))
}

/// A comparison of two operands. Its first property is the predicate.
pub(super) fn comparison(
    key: OpKey,
    summary: &'static str,
    ty: TypeConstraint,
    predicate: AttrConstraint,
) -> OpDef {
    let def = elementwise(key, summary).pure().prop(Prop::new("predicate", predicate));
    with_bool_result(def.operand("lhs", ty.clone()).operand("rhs", ty).same_types(["lhs", "rhs"]), "lhs")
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

pub(super) fn cast(
    key: OpKey,
    summary: &'static str,
    [from, to]: [TypeConstraint; 2],
    rule: CastRule,
) -> OpDef {
    elementwise(key, summary)
        .pure()
        .traits(Traits::SAME_SHAPE)
        .operand("in", from)
        .result("out", to)
        .format("$in attr-dict `:` type($in) `to` type($out)")
        .verify(move |body, op| verify_cast(body, op, rule))
}

pub(super) fn verify_cast(body: &Body, op: Op, rule: CastRule) -> Verdict {
    let (ctx, from, to) = (body.ctx(), body.ty(body.operand(op, 0)), result_type(body, op));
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
    Err(body.op_error(op, format_args!("cannot cast '{from}' to '{to}': {problem}")))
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

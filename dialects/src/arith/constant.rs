//! `arith.constant`.

use isopass_ir::def::{AttrConstraint, OpKey, Traits, TypeConstraint};
use isopass_ir::num::Int;
use isopass_ir::{Attr, AttrKind, Body, Context, Loc, Op, OpSpec, Type, TypeKind, ops};

use super::CONSTANT;

ops! {
    /// An integer, a float, or a vector or tensor of elements.
    pub op Constant = "arith.constant" {
        prop value: AttrConstraint::TYPED;
        result result: TypeConstraint::ANY;
        .same_types(["value", "result"])
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict $value")
        .verify(|this| problem(this.ctx(), this.value()).map_or(Ok(()), |problem| Err(this.error(problem))))
        .result_names(name)
    }
}

/// The `arith.constant` or `ub.poison` that stands for a fold's result. Any dialect may give this to
/// [`Dialect::constants`](isopass_ir::def::Dialect::constants).
pub fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    if ctx.attr_type(value) == Some(ty) && problem(ctx, value).is_none() {
        Some(constant_spec(ctx, CONSTANT, value, ty, loc))
    } else {
        crate::ub::materialize(ctx, value, ty, loc)
    }
}

/// An op that is laid out as `arith.constant` is.
#[inline]
pub(crate) fn constant_spec(ctx: &Context, op: OpKey, value: Attr, ty: Type, loc: Loc) -> OpSpec {
    let mut spec = OpSpec::new(ctx.op_of(op), loc);
    spec.set_prop(Constant::VALUE, value);
    spec.results.push(ty);
    spec
}

#[inline]
fn problem(ctx: &Context, value: Attr) -> Option<&'static str> {
    let is_scalable =
        |ty| matches!(ctx.type_kind(ty), TypeKind::Vector { scalable, .. } if scalable.contains(&true));
    let listed =
        |ty| is_scalable(ty).then_some("needs a splat for a scalable vector, whose size is not known");
    match *ctx.attr_kind(value) {
        AttrKind::Int { ty, .. } if ty == Type::INDEX || ctx.is_signless_int(ty) => None,
        AttrKind::Int { .. } => Some("needs a signless integer type, not a signed or unsigned one"),
        AttrKind::Float { .. } => None,
        AttrKind::Dense(ref dense) => listed(dense.ty()).filter(|_| !dense.is_splat()),
        AttrKind::Sparse { ty, .. } | AttrKind::DenseResource { ty, .. } => listed(ty),
        _ => Some("needs an integer, a float or an elements attribute as its value"),
    }
}

/// `true`, `c4` for an index, `c-1_i32`, or `cst`.
fn name(body: &Body, op: Op, _: usize, out: &mut Vec<u8>) {
    let ctx = body.ctx();
    match body.prop(op, Constant::VALUE).map(|value| ctx.attr_kind(value)) {
        Some(AttrKind::Int { ty: Type::I1, value }) => {
            out.extend_from_slice(if value.is_zero() { b"false" } else { b"true" });
        }
        Some(AttrKind::Int { ty, value }) => {
            out.push(b'c');
            value.write_decimal(true, out);
            if *ty != Type::INDEX {
                out.extend_from_slice(b"_i");
                Int::from_u64(32, value.width().into()).write_decimal(false, out);
            }
        }
        _ => out.extend_from_slice(b"cst"),
    }
}

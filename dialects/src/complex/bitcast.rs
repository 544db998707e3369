//! `bitcast`.

use isopass_ir::def::{Traits, TypeConstraint};
use isopass_ir::{Context, MatchResult, Op, Pattern, Rewriter, Type, ensure, ops};

use super::part_type;
use crate::arith;
use crate::tensor::replace_by;

ops! {
    /// Reads the bits of a complex number as an integer or a float, or the other way round.
    pub op Bitcast = "complex.bitcast" {
        operand operand: TypeConstraint::ANY;
        result result: TypeConstraint::ANY;
        .pure()
        .traits(Traits::CAST)
        .format("$operand attr-dict `:` type($operand) `to` type($result)")
        .verify(|cast| {
            let problem = obstacle(cast.ctx(), cast.type_of(cast.operand()), cast.type_of(cast.result()));
            problem.map_or(Ok(()), |problem| Err(cast.error(problem)))
        })
        .pattern(Pattern::new("MergeComplexBitcast", join))
    }
}

/// The pattern of `arith.bitcast` that joins it with a `complex.bitcast` before it.
pub(crate) fn arith_bitcast_pattern() -> Pattern {
    Pattern::new("MergeArithBitcast", join).fed_by(Bitcast::OPERAND, Bitcast::KEY)
}

fn width(ctx: &Context, ty: Type) -> Option<u64> {
    match part_type(ctx, ty) {
        Some(part) => Some(2 * width(ctx, part)?),
        None => {
            ctx.int_width(ty).or_else(|| ctx.float_format(ty).map(|format| format.width())).map(u64::from)
        }
    }
}

fn obstacle(ctx: &Context, from: Type, to: Type) -> Option<&'static str> {
    match (width(ctx, from), width(ctx, to)) {
        _ if from == to => None,
        (None, _) | (_, None) => Some("takes and gives only integers, floats and complex numbers"),
        _ if part_type(ctx, from).is_some() == part_type(ctx, to).is_some() => {
            Some("needs a complex type on just one side")
        }
        (from, to) => (from != to).then_some("cannot change the number of bits"),
    }
}

/// Makes one bitcast of two in a row, of either dialect.
fn join(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let is_bitcast =
        |&inner: &Op| inner != op && (rewriter.is(inner, Bitcast::KEY) || rewriter.is(inner, arith::BITCAST));
    let inner = rewriter.defining_op(rewriter.operand(op, Bitcast::OPERAND)).filter(is_bitcast);
    let source = rewriter.operand(inner.ok_or("the operand is no bitcast")?, Bitcast::OPERAND);
    let (ctx, from, to) =
        (rewriter.ctx(), rewriter.ty(source), rewriter.ty(Bitcast::new(rewriter, op).result()));
    if from == to {
        return replace_by(rewriter, op, source);
    }
    let suits_arith = |ty| ctx.is_signless_int(ty) || ctx.float_format(ty).is_some();
    let key = if suits_arith(from) && suits_arith(to) { arith::BITCAST } else { Bitcast::KEY };
    ensure(
        (suits_arith(from) && suits_arith(to)) || obstacle(ctx, from, to).is_none(),
        "no one op casts these types",
    )?;
    rewriter.build(key).operand(source).result(to).replace(op);
    Ok(())
}

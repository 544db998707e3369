//! Doing away with `vector.mask`.

use isopass_dialects::arith;
use isopass_dialects::vector::{CombiningKind, Gather, Mask, Reduction, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::num::{Float, Int};
use isopass_ir::{InsertPoint, MatchResult, NoMatch, Op, Pattern, Rewriter, Value, ensure};

use super::access::Access;
use super::build::replace;
use super::{lowering, nest};

/// A pattern for a `vector.mask` around one kind of op. `apply` gets that op and the mask, and builds the result.
pub(super) fn around(
    name: &'static str,
    masked: OpKey,
    apply: impl Fn(&mut Rewriter<'_>, Op, Value) -> Result<Value, NoMatch> + Send + Sync + 'static,
) -> Pattern {
    lowering(name, Mask::KEY, move |rewriter, op| {
        let this = Mask::new(rewriter, op);
        let inner =
            this.masked_op().filter(|&inner| rewriter.is(inner, masked)).ok_or("it holds another op")?;
        let mask = this.mask();
        let value = apply(rewriter, inner, mask)?;
        replace(rewriter, op, value)
    })
}

pub(crate) fn reduction_pattern() -> Pattern {
    around("MaskedReductionOpLowering", Reduction::KEY, |rewriter, op, mask| {
        let this = Reduction::new(rewriter, op);
        let (kind, row, mut spec) = (this.kind(), this.vector(), rewriter.spec_of(op));
        nest::combiner(rewriter.ctx(), kind, Vector::of(rewriter, row).element)?;
        ensure(
            Vector::of(rewriter, row).dims == Vector::of(rewriter, mask).dims,
            "its mask has another shape",
        )?;
        spec.operands[Reduction::VECTOR] = neutralize(rewriter, kind, row, mask);
        let unmasked = rewriter.add(&spec);
        Ok(rewriter.result(unmasked, 0))
    })
}

/// The vector in which each element that the mask leaves out changes no reduction.
pub(super) fn neutralize(rewriter: &mut Rewriter<'_>, kind: CombiningKind, row: Value, mask: Value) -> Value {
    use CombiningKind as Kind;
    let (ctx, ty) = (rewriter.ctx(), rewriter.ty(row));
    let element = ctx.scalar_type(ty);
    let neutral = if let Some(format) = ctx.float_format(element) {
        let number = match kind {
            Kind::Mul => Float::one(format),
            Kind::MinNumF | Kind::MaxNumF => Float::nan(format),
            Kind::MinimumF | Kind::MaximumF => Float::inf(format, kind == Kind::MaximumF),
            _ => Float::zero(format).neg(),
        };
        ctx.dense_floats_attr(ty, &[number])
    } else {
        let width = ctx.storage_width(element).expect("the kind suits the element");
        let number = match kind {
            Kind::Mul => Int::one(width),
            Kind::And | Kind::MinUI => Int::all_ones(width),
            Kind::MinSI => Int::signed_max(width),
            Kind::MaxSI => Int::signed_min(width),
            _ => Int::zero(width),
        };
        ctx.dense_ints_attr(ty, &[number])
    };
    let neutral = arith::constant(rewriter, neutral);
    arith::select(rewriter, mask, row, neutral)
}

/// For a mask around a transfer or a gather, which have an operand for one.
pub(super) fn access_pattern() -> Pattern {
    lowering("MaskedAccessOpPattern", Mask::KEY, unmask_access)
}

fn unmask_access(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Mask::new(rewriter, op);
    let (mask, passthru, inner) = (this.mask(), this.passthru(), this.masked_op().ok_or("it holds no op")?);
    let unmasked = if let Some(own) = Gather::of(rewriter, inner).map(Gather::mask) {
        let both = arith::binary(rewriter, arith::ANDI, mask, own);
        let number = rewriter.operand_range(inner, Gather::MASK).start;
        rewriter.set_operand(inner, number, both);
        rewriter.move_to(inner, InsertPoint::Before(op));
        inner
    } else {
        let mut access = Access::of(rewriter, inner)?;
        let fits_passthru = access.is_in_order() && access.vector.rank() > 0;
        ensure(passthru.is_none() || fits_passthru, "its mask does not have the shape of its passthru")?;
        access.mask = Some(access.mask.map_or(mask, |own| arith::binary(rewriter, arith::ANDI, mask, own)));
        access.build(rewriter)
    };
    let mut results = rewriter.results(unmasked).to_vec();
    if let Some(passthru) = passthru {
        results[0] = arith::select(rewriter, mask, results[0], passthru);
    }
    rewriter.replace_op(op, &results);
    Ok(())
}

//! `for`, `if` and `parallel`, whose blocks move to their counterparts in `scf`.

use isopass_dialects::affine::{self, Application};
use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::memref::AtomicKind;
use isopass_dialects::scf;
use isopass_ir::def::OpKey;
use isopass_ir::num::{Float, FloatFormat};
use isopass_ir::{
    AffineConstraint, Attr, Context, InsertPoint, MatchResult, Op, OpSpec, Pattern, Rewriter, Type, TypeList,
    Value, ensure,
};

use super::check_divisors;

pub(super) fn patterns() -> [Pattern; 3] {
    [
        Pattern::new("AffineForLowering", lower_for).root(affine::For::KEY),
        Pattern::new("AffineIfLowering", lower_if).root(affine::If::KEY),
        Pattern::new("AffineParallelLowering", lower_parallel).root(affine::Parallel::KEY),
    ]
}

fn bound(rewriter: &mut Rewriter<'_>, combine: OpKey, bounds: &Application) -> Value {
    affine::expand_extreme(rewriter, combine, &bounds.map, &bounds.operands)
}

/// Replaces an op with one that takes over its regions and its attributes, such as hints for LLVM.
fn hand_over(rewriter: &mut Rewriter<'_>, op: Op, new: Op) {
    for number in 0..rewriter.regions(op).len() {
        let (from, into) = (rewriter.region(op, number), rewriter.region(new, number));
        let last = rewriter.entry_block(from).and_then(|block| rewriter.last_op(block));
        if let Some(last) = last.filter(|&last| rewriter.is(last, affine::Yield::KEY)) {
            let spec = OpSpec::new(rewriter.ctx().op_of(scf::Yield::KEY), rewriter.loc(last));
            rewriter.redefine(last, &spec);
        }
        rewriter.take_blocks(from, into);
    }
    let attrs = rewriter.discardable_attrs(op).to_vec();
    rewriter.set_discardable_attrs(new, &attrs);
    rewriter.replace_with(op, new);
}

fn lower_for(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = affine::For::new(rewriter, op);
    let (lower, upper, step, inits) =
        (this.lower_bound(), this.upper_bound(), this.step(), this.inits().to_vec());
    check_divisors(&lower.map).and_then(|()| check_divisors(&upper.map))?;
    let types: TypeList = rewriter.result_types(op).collect();
    let (lower, upper) = (bound(rewriter, arith::MAXSI, &lower), bound(rewriter, arith::MINSI, &upper));
    let step = arith::index_constant(rewriter, step);
    let new = scf::For::build(rewriter, lower, upper, step, &inits).results(types).finish();
    hand_over(rewriter, op, new);
    Ok(())
}

fn lower_if(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = affine::If::new(rewriter, op);
    let (tested, constraints) = (this.tested(), this.condition().constraints().to_vec());
    check_divisors(&tested.map)?;
    let zero = arith::index_constant(rewriter, 0);
    let mut all_hold = None;
    for (value, constraint) in
        affine::expand(rewriter, &tested.map, &tested.operands).into_iter().zip(constraints)
    {
        let is_equation = matches!(constraint, AffineConstraint::Zero(_));
        let holds = arith::cmpi(
            rewriter,
            if is_equation { IntPredicate::Eq } else { IntPredicate::Sge },
            value,
            zero,
        );
        all_hold = Some(all_hold.map_or(holds, |so_far| arith::binary(rewriter, arith::ANDI, so_far, holds)));
    }
    let types: TypeList = rewriter.result_types(op).collect();
    let new = scf::If::build(rewriter, all_hold.expect("a set has a constraint")).results(types).finish();
    hand_over(rewriter, op, new);
    Ok(())
}

fn lower_parallel(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = affine::Parallel::new(rewriter, op);
    let ([lower, upper], steps, block, last) = (this.bounds(), this.steps(), this.block(), this.terminator());
    check_divisors(this.lower_bounds_map()).and_then(|()| check_divisors(this.upper_bounds_map()))?;
    ensure(steps.iter().all(|&step| step > 0), "a step is not positive")?;
    let types: TypeList = rewriter.result_types(op).collect();
    let reductions = this.kinds().zip(&types).map(|(kind, &ty)| reduction(rewriter.ctx(), kind, ty));
    let reductions: Vec<_> =
        reductions.collect::<Option<_>>().ok_or("no arith op does one of its reductions")?;

    let mut lower: Vec<Value> = lower.iter().map(|bounds| bound(rewriter, arith::MAXSI, bounds)).collect();
    let mut upper: Vec<Value> = upper.iter().map(|bounds| bound(rewriter, arith::MINSI, bounds)).collect();
    let mut steps: Vec<Value> = steps.iter().map(|&step| arith::index_constant(rewriter, step)).collect();
    if steps.is_empty() {
        // `scf.parallel` needs a dimension. One with a single iteration does no harm.
        let (one, loc) = (arith::index_constant(rewriter, 1), rewriter.default_loc());
        (lower, upper, steps) = (vec![arith::index_constant(rewriter, 0)], vec![one], vec![one]);
        rewriter.add_arg(block, Type::INDEX, loc);
    }
    let inits: Vec<Value> =
        reductions.iter().map(|&(_, neutral)| arith::constant(rewriter, neutral)).collect();
    let new = scf::Parallel::build(rewriter, &lower, &upper, &steps, &inits)
        .results(types.iter().copied())
        .finish();

    let (yielded, at_end) = (rewriter.operands(last).to_vec(), &mut rewriter.at(InsertPoint::Before(last)));
    let reduce = scf::Reduce::build(at_end, &yielded).regions(yielded.len()).finish();
    for (number, (&(combine, _), &ty)) in reductions.iter().zip(&types).enumerate() {
        let combiner = at_end.add_block_with(at_end.region(reduce, number), &[ty, ty]);
        let (total, next) = (at_end.args(combiner)[0], at_end.args(combiner)[1]);
        let inside = &mut at_end.at(InsertPoint::End(combiner));
        let combined = arith::binary(inside, combine, total, next);
        scf::ReduceReturn::build(inside, combined).finish();
    }
    rewriter.erase_op(last);
    hand_over(rewriter, op, new);
    Ok(())
}

/// The op that combines two values, and the value that it starts from.
fn reduction(ctx: &Context, kind: AtomicKind, ty: Type) -> Option<(OpKey, Attr)> {
    let int = |number| ctx.is_signless_int(ty).then(|| ctx.i64_attr(ty, number));
    let float =
        |make: fn(FloatFormat) -> Float| ctx.float_format(ty).map(|format| ctx.float_attr(make(format)));
    Some(match kind {
        AtomicKind::AddI => (arith::ADDI, int(0)?),
        AtomicKind::MulI => (arith::MULI, int(1)?),
        AtomicKind::AndI => (arith::ANDI, int(-1)?),
        AtomicKind::OrI => (arith::ORI, int(0)?),
        AtomicKind::AddF => (arith::ADDF, float(Float::zero)?),
        AtomicKind::MulF => (arith::MULF, float(Float::one)?),
        AtomicKind::MaximumF => (arith::MAXIMUMF, float(|format| farthest(format, true))?),
        AtomicKind::MinimumF => (arith::MINIMUMF, float(|format| farthest(format, false))?),
        _ => return None,
    })
}

/// Infinity, or the largest number of a format that has none.
fn farthest(format: FloatFormat, is_negative: bool) -> Float {
    let infinity = Float::inf(format, is_negative);
    if infinity.is_infinite() { infinity } else { Float::largest(format, is_negative) }
}

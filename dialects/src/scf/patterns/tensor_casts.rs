//! Patterns that have a loop carry the tensor behind a `tensor.cast`, whose type says more.

use isopass_ir::{Body, InsertPoint, MatchResult, Op, Pattern, Rewriter, Type, Value, ValueDef, ensure};

use crate::scf::{For, Forall};
use crate::tensor::{self, DestinationStyle, Ranked, SliceInsertion, more_static, only_forgets};

/// How many values are looked at, to see that a loop keeps the sizes of a tensor.
const MAX_SEARCHED: usize = 256;

pub(in crate::scf) fn of_for() -> Pattern {
    Pattern::new("ForOpTensorCastFolder", refine_carried)
}

pub(in crate::scf) fn of_forall() -> Pattern {
    Pattern::new("FoldTensorCastOfOutputIntoForallOp", refine_outputs)
}

fn refine_carried(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = For::new(rewriter, op);
    let refinable = |(lane, init): (usize, Value)| {
        let source =
            more_static(rewriter, init).filter(|&source| rewriter.ty(source) != rewriter.ty(init))?;
        let is_wanted = rewriter.has_one_use(rewriter.result(op, lane));
        (is_wanted && keeps_sizes(this, lane, rewriter.ty(source), &mut { MAX_SEARCHED }))
            .then_some((lane, source))
    };
    let (lane, source) =
        this.init_args().enumerate().find_map(refinable).ok_or("no init is a cast to bypass")?;
    let (argument, block, end, ty) =
        (this.iter_args()[lane], this.block(), this.terminator(), rewriter.ty(source));

    rewriter.set_operand(op, For::INIT_ARGS + lane, source);
    retype(rewriter, argument, ty, InsertPoint::Start(block));
    let yielded = rewriter.operand(end, lane);
    let yielded = tensor::cast(&mut rewriter.at(InsertPoint::Before(end)), yielded, ty);
    rewriter.set_operand(end, lane, yielded);
    retype(rewriter, rewriter.result(op, lane), ty, InsertPoint::After(op));
    Ok(())
}

/// Whether a loop that gets a tensor with the static sizes of `ty` is sure to yield one. Its type alone would let it
/// yield a tensor of other sizes in each iteration.
fn keeps_sizes(this: For<'_>, lane: usize, ty: Type, budget: &mut usize) -> bool {
    let body: &Body = this.body;
    let mut value = body.operand(this.terminator(), lane);
    while let Some(left) = budget.checked_sub(1) {
        *budget = left;
        if value == this.iter_args()[lane] || only_forgets(body.ctx(), body.ty(value), ty) {
            return true;
        }
        let of_inner_loop = || {
            let ValueDef::Result(op, lane) = body.value_def(value) else { return None };
            let inner = For::of(body, op)?;
            keeps_sizes(inner, lane, ty, budget).then(|| inner.init_args().get(lane))?
        };
        let of_same_sizes = tensor::Cast::defining(body, value)
            .map(tensor::Cast::source)
            .or_else(|| DestinationStyle::tied_init(body, value))
            .or_else(of_inner_loop);
        let Some(earlier) = of_same_sizes else { return false };
        value = earlier;
    }
    false
}

fn refine_outputs(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let forall = Forall::new(rewriter, op);
    let source_of = |(lane, output)| Some((lane, more_static(rewriter, output)?));
    let refined: Vec<(usize, Value)> = forall.outputs().enumerate().filter_map(source_of).collect();
    ensure(!refined.is_empty(), "no output is a cast that forgets sizes")?;
    let (block, shared, first) =
        (forall.block(), forall.shared_outputs().to_vec(), rewriter.operand_range(op, Forall::OUTPUTS).start);
    let updates_block = forall.terminator().block();
    let updates_of = |body: &Body, argument: Value| -> Vec<Op> {
        let is_update = |&user: &Op| {
            body.block_of(user) == Some(updates_block)
                && SliceInsertion::of(body, user).is_some_and(|update| update.dest() == argument)
        };
        body.users(argument).filter(is_update).collect()
    };
    for &(lane, source) in &refined {
        let shape = Ranked::of(rewriter, source).shape;
        let fits = |update| SliceInsertion::new(rewriter, update).slice().overrun(shape).is_none();
        ensure(updates_of(rewriter, shared[lane]).into_iter().all(fits), "an update is out of bounds")?;
    }
    for (lane, source) in refined.into_iter().rev() {
        let (ty, updates) = (rewriter.ty(source), updates_of(rewriter, shared[lane]));
        rewriter.set_operand(op, first + lane, source);
        retype(rewriter, shared[lane], ty, InsertPoint::Start(block));
        updates
            .into_iter()
            .for_each(|update| rewriter.set_operand(update, SliceInsertion::DEST, shared[lane]));
        retype(rewriter, rewriter.result(op, lane), ty, InsertPoint::After(op));
    }
    Ok(())
}

/// Gives a tensor another type, and its uses to a cast back to the old one.
fn retype(rewriter: &mut Rewriter<'_>, value: Value, ty: Type, place: InsertPoint) {
    let old_type = rewriter.ty(value);
    rewriter.set_type(value, ty);
    let cast = tensor::Cast::build(&mut rewriter.at(place), value).result(old_type).finish();
    let as_before = tensor::Cast::new(rewriter, cast).dest();
    rewriter.replace_uses(value, as_before);
    rewriter.set_operand(cast, tensor::Cast::SOURCE, value);
}

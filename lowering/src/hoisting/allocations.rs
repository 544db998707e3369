//! Where `buffer-hoisting` and `buffer-loop-hoisting` put an allocation.

use isopass_dialects::memref::{self, Allocation};
use isopass_dialects::{affine, arith, scf, tensor};
use isopass_ir::{Block, Body, InsertPoint, Op, Repetitions, StackBytes, Value};

use crate::buffer_flow::{self, BufferFlow, Family};

/// An allocation rises while an edge takes its buffer out of the blocks that it dominates. It passes no loop.
pub(super) fn to_dominators(body: &Body, function: Op, flow: &BufferFlow) -> Vec<(Op, InsertPoint)> {
    let mut repetitions = Repetitions::default();
    let plan = |(allocation, family): (Op, &Family)| {
        let (first, last) = family.arrivals.filter(|_| body.is(allocation, memref::ALLOC))?;
        let step = |place: Op| {
            let block = body.block_of(place)?;
            let scope = flow.scope(block).filter(|scope| first < scope.start || last > scope.end)?;
            let above = match scope.dominator {
                Some(dominator) => body.last_op(dominator)?,
                None => body.block_op(block).filter(|&parent| runs_at_most_once(body, parent))?,
            };
            let repeats = [place, above].into_iter().any(|op| repetitions.is_on_cycle(body, op));
            (!repeats && sizes_are_known_above(body, allocation, block) && has_safe_sizes(body, allocation))
                .then_some(above)
        };
        highest(allocation, step)
    };
    movable(body, function, flow).filter_map(plan).collect()
}

/// An allocation leaves a loop if no iteration passes its buffer on, so that all can share one.
pub(super) fn out_of_loops(body: &Body, function: Op, flow: &BufferFlow) -> Vec<(Op, InsertPoint)> {
    let plan = |(allocation, family): (Op, &Family)| {
        let is_harmless = match body.is(allocation, memref::ALLOCA) {
            true => body.stack_taken_by(allocation) <= StackBytes::HARMLESS,
            false => has_safe_sizes(body, allocation),
        };
        let step = |place: Op| {
            let block = body.block_of(place)?;
            let (scope, around) =
                (flow.scope(block)?, body.block_op(block).filter(|&op| is_sequential_loop(body, op))?);
            let stays_inside =
                family.arrivals.is_none_or(|(first, last)| first > scope.start && last <= scope.end);
            let may_be_early = is_harmless || (body.runs_at_least_once(around) && is_at_start(body, place));
            (stays_inside && may_be_early && sizes_are_known_above(body, allocation, block)).then_some(around)
        };
        highest(allocation, step)
    };
    movable(body, function, flow).filter_map(plan).collect()
}

/// The allocations whose uses can all be seen, and that nothing frees: their `dealloc` would have to move too.
fn movable<'a>(body: &'a Body, function: Op, flow: &'a BufferFlow) -> impl Iterator<Item = (Op, &'a Family)> {
    let allocations = buffer_flow::ops_of(body, function).filter_map(|op| Allocation::of(body, op));
    let reachable = allocations.filter(|allocation| flow.reaches(body, allocation.op));
    let with_families = reachable.map(|allocation| (allocation.op, flow.family(allocation.memref())));
    with_families.filter(|(_, family)| !family.escapes && !family.is_freed)
}

/// The allocation and its place in front of the last op that `step` leads it to, if it moves at all.
fn highest(allocation: Op, mut step: impl FnMut(Op) -> Option<Op>) -> Option<(Op, InsertPoint)> {
    let mut place = step(allocation)?;
    while let Some(above) = step(place) {
        place = above;
    }
    Some((allocation, InsertPoint::Before(place)))
}

fn is_sequential_loop(body: &Body, op: Op) -> bool {
    [scf::FOR, scf::WHILE, affine::For::KEY].into_iter().any(|key| body.is(op, key))
}

fn runs_at_most_once(body: &Body, op: Op) -> bool {
    let choices = [scf::IF, scf::INDEX_SWITCH, scf::EXECUTE_REGION, affine::If::KEY, memref::ALLOCA_SCOPE];
    choices.into_iter().any(|key| body.is(op, key))
}

/// The caller has made sure that no size is defined in the blocks that the allocation has left already.
fn sizes_are_known_above(body: &Body, allocation: Op, block: Block) -> bool {
    body.operands(allocation).all(|size| body.value_block(size) != Some(block))
}

/// Whether the sizes are valid also where the program would not have allocated: a guard may exclude a negative one.
fn has_safe_sizes(body: &Body, allocation: Op) -> bool {
    let is_safe = |size: Value| {
        arith::constant_i64(body, size).is_some_and(|size| size >= 0)
            || [memref::DIM, tensor::Dim::KEY].into_iter().any(|key| body.defined_by(size, key).is_some())
    };
    body.operands(allocation).all(is_safe)
}

/// Whether nothing in front of the op in its block can end the program.
fn is_at_start(body: &Body, op: Op) -> bool {
    const MAX_SEARCHED_OPS: usize = 256;
    let mut earlier = std::iter::successors(body.prev_op(op), |&op| body.prev_op(op));
    earlier.by_ref().take(MAX_SEARCHED_OPS).all(|op| !body.may_abort(op)) && earlier.next().is_none()
}

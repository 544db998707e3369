//! `eliminate-empty-tensors` and `empty-tensor-to-alloc-tensor`.

use isopass_dialects::bufferization::{AllocTensor, MaterializeInDestination, ToTensor};
use isopass_dialects::tensor::{
    self, DestinationStyle, Empty, ExtractSlice, InsertSlice, ParallelInsertSlice, SliceInsertion,
};
use isopass_dialects::{memref, scf, vector};
use isopass_ir::{
    Body, Dominance, InsertPoint, MatchResult, Op, Rewriter, Use, Value, ValueDef, WalkOrder, ensure,
};
use isopass_runtime::{Failure, PassDef, Rewrite, Tag, Task};

use super::types::is_tensor;

static ELIMINATE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "EliminateEmptyTensor");
static TO_ALLOCATION: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "EmptyTensorLoweringPattern");

/// How many ops are moved up, so that the destination of an insertion is known in time.
const MAX_MOVED_OPS: usize = 16;

pub(super) fn passes() -> [PassDef; 2] {
    let pass = |name, summary, run: fn(&mut Task<'_>, &mut Body, Op) -> Result<(), Failure>| {
        let pass = PassDef::from_fn(name, summary, move |cx| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            run(task, body, anchor)
        });
        pass.with_tags([Tag::APPLY_PATTERN]).body_local()
    };
    let eliminate =
        "Computes a tensor that is inserted into another right there, instead of in a tensor.empty";
    let allocate = "Replaces each tensor.empty by a bufferization.alloc_tensor";
    [
        pass("eliminate-empty-tensors", eliminate, eliminate_empty_tensors)
            .with_class_name("EmptyTensorEliminationPass"),
        pass("empty-tensor-to-alloc-tensor", allocate, empty_tensors_to_allocations)
            .with_class_name("EmptyTensorToAllocTensorPass"),
    ]
}

/// Replaces each `tensor.empty` under `root` by a `bufferization.alloc_tensor`. It does not enter nested bodies.
///
/// # Errors
/// If the run is cancelled.
pub fn empty_tensors_to_allocations(task: &mut Task<'_>, body: &mut Body, root: Op) -> Result<(), Failure> {
    for op in body.walk(root, WalkOrder::Pre).filter(|&op| body.is(op, Empty::KEY)).collect::<Vec<_>>() {
        task.rewrite(&TO_ALLOCATION, body, op, |body| {
            let empty = Empty::new(body, op);
            let (sizes, ty) = (empty.dynamic_sizes().to_vec(), body.ty(empty.result()));
            AllocTensor::build(&mut Rewriter::before(body, op), &sizes, None, None).result(ty).replace(op);
        });
    }
    task.check_cancelled()
}

/// Where a chain of updates starts at a `tensor.empty` and ends in an insertion, has it start at the part of the
/// destination that the insertion fills. That saves a buffer and a copy. It does not enter nested bodies.
///
/// # Errors
/// If the run is cancelled.
pub fn eliminate_empty_tensors(task: &mut Task<'_>, body: &mut Body, root: Op) -> Result<(), Failure> {
    let keys = [InsertSlice::KEY, ParallelInsertSlice::KEY, MaterializeInDestination::KEY];
    let is_insertion = |&op: &Op| keys.iter().any(|&key| body.is(op, key));
    let insertions: Vec<Op> = body.walk(root, WalkOrder::Pre).filter(is_insertion).collect();
    let (dominance, mut is_followed) = (Dominance::new(), vec![false; body.value_slots()]);
    for op in insertions {
        if let Some(start) = start_of_chain(body, op, &mut is_followed) {
            task.rewrite(&ELIMINATE, body, op, |body| start_in_destination(body, op, start, &dominance));
        }
    }
    task.check_cancelled()
}

/// The use of a `tensor.empty` from which the source of an insertion stems. No value is followed twice.
fn start_of_chain(body: &Body, insertion: Op, is_followed: &mut [bool]) -> Option<Use> {
    let (mut op, mut index) = (insertion, SliceInsertion::SOURCE);
    loop {
        let value = body.operand(op, index);
        let ValueDef::Result(producer, number) = body.value_def(value) else { return None };
        if body.is(producer, Empty::KEY) {
            return (op != insertion).then_some(Use { op, index });
        }
        if std::mem::replace(is_followed.get_mut(value.index())?, true) {
            return None;
        }
        op = producer;
        index = match DestinationStyle::inits(body, producer) {
            Some(mut inits) => inits.nth(number)?,
            None if body.is(producer, tensor::Cast::KEY) => tensor::Cast::SOURCE,
            None if body.is(producer, scf::FOR) => scf::For::INIT_ARGS + number,
            None => return None,
        };
    }
}

fn start_in_destination(body: &mut Body, insertion: Op, start: Use, dominance: &Dominance) -> MatchResult {
    let (empty, source) =
        (body.operand(start.op, start.index), body.operand(insertion, SliceInsertion::SOURCE));
    let mut late = Vec::new();
    for value in body.operands(insertion).skip(1) {
        ensure(
            find_late_ops(body, value, start.op, dominance, &mut late, 0),
            "the destination is not known yet",
        )?;
    }
    let (empty_type, source_type) = (body.ty(empty), body.ty(source));
    ensure(tensor::have_compatible_shapes(body.ctx(), empty_type, source_type), "the shapes differ")?;
    ensure(body.parent_op(start.op).is_none_or(|it| !body.is(it, vector::Mask::KEY)), "it is masked")?;

    let materialize = body
        .is(insertion, MaterializeInDestination::KEY)
        .then(|| MaterializeInDestination::new(body, insertion));
    if let Some(materialize) = materialize.filter(|it| it.result().is_none()) {
        ensure(materialize.restrict(), "other tensors may lie in the destination")?;
        ensure(body.ctx().shape(body.ty(materialize.dest())).is_some(), "the destination is unranked")?;
    }

    let mut rewriter = Rewriter::before(body, start.op);
    late.into_iter().for_each(|op| rewriter.move_to(op, InsertPoint::Before(start.op)));
    let part = if rewriter.is(insertion, MaterializeInDestination::KEY) {
        let materialize = MaterializeInDestination::new(&rewriter, insertion);
        let dest = materialize.dest();
        if is_tensor(&rewriter, dest) {
            dest
        } else {
            let shape = memref::Ranked::of(&rewriter, dest).shape;
            let ty = tensor::tensor_type(rewriter.ctx(), shape, tensor::Ranked::of(&rewriter, empty).element);
            // Only one op may say of a buffer that no other tensor lies in it.
            rewriter.set(insertion, MaterializeInDestination::RESTRICT, false);
            ToTensor::build(&mut rewriter, dest)
                .set(ToTensor::RESTRICT, true)
                .set(ToTensor::WRITABLE, true)
                .result(ty)
                .value()
        }
    } else {
        let view = SliceInsertion::new(&rewriter, insertion);
        let (dest, slice) = (view.dest(), view.slice());
        ExtractSlice::build(&mut rewriter, dest, &slice.offsets, &slice.sizes, &slice.strides)
            .result(source_type)
            .value()
    };
    let part = tensor::cast(&mut rewriter, part, empty_type);
    rewriter.set_operand(start.op, start.index, part);
    Ok(())
}

/// Lists the ops that must move in front of `user` for it to see a value, in order. It fails if one cannot.
fn find_late_ops(
    body: &Body,
    value: Value,
    user: Op,
    dominance: &Dominance,
    late: &mut Vec<Op>,
    depth: usize,
) -> bool {
    let definition = body.defining_op(value);
    if dominance.value_dominates(body, value, user) || definition.is_some_and(|op| late.contains(&op)) {
        return true;
    }
    let Some(op) = definition.filter(|&op| op != user && late.len() + depth < MAX_MOVED_OPS) else {
        return false;
    };
    let can_move = body.block_of(op) == body.block_of(user)
        && body.regions(op).is_empty()
        && body.is_effect_free(op)
        && body.is_speculatable(op)
        && body.operands(op).all(|operand| find_late_ops(body, operand, user, dominance, late, depth + 1));
    late.extend(can_move.then_some(op));
    can_move
}

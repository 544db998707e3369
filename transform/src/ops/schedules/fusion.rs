//! `fuse` and `fuse_into_containing_op`.

use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::{DYNAMIC, Op, Shape, ops};
use isopass_lowering::tiling::{Container, LoopStyle, Schedule, fuse_producers};

use super::sizes::{SIZE_HANDLE, Sizes, check_list, check_loop_count, count_tiled};
use super::tiling::{set_results, tile_target};
use super::{refusal, set_ops};
use crate::dialect::Consumes;
use crate::{Item, OP_HANDLE, Outcome, PayloadOp, Semantics, TransformCx};

ops! {
    /// Tiles each op, and computes the slices that it uses inside the loops; it consumes the handle.
    pub op Fuse = "transform.structured.fuse" {
        operand target: OP_HANDLE;
        variadic_operand tile_sizes: SIZE_HANDLE;
        variadic_operand tile_interchange: SIZE_HANDLE;
        optional_prop static_tile_sizes as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        optional_prop static_tile_interchange as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        flag apply_cleanup;
        flag use_forall;
        result transformed: OP_HANDLE;
        variadic_result loops: OP_HANDLE;
        .named_results(&["transformed", "loops"])
        .format(
            "$target oilist(`tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes) | \
             `interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange)) \
             attr-dict `:` functional-type(operands, results)",
        )
        .verify(verify_fuse)
        .extension(Semantics::consuming(run_fuse))
    }

    /// Computes the results of some ops where another, such as a loop, uses them; it consumes the first handle.
    pub op FuseIntoContaining = "transform.structured.fuse_into_containing_op" {
        operand producer_op: OP_HANDLE;
        operand containing_op: OP_HANDLE;
        result fused_op: OP_HANDLE;
        result new_containing_op: OP_HANDLE;
        .named_results(&["fused_op", "new_containing_op"])
        .format("$producer_op `into` $containing_op attr-dict `:` functional-type(operands, results)")
        .extension(Semantics::editing(run_fuse_into).consumes(Consumes::FirstOperand).allowing_repeats())
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Fuse::definition(), FuseIntoContaining::definition()]
}

fn verify_fuse(this: Fuse<'_>) -> Verdict {
    let (sizes, order) = (this.static_tile_sizes(), this.static_tile_interchange());
    check_list(&this, &sizes, Fuse::TILE_SIZES)?;
    check_list(&this, &order, Fuse::TILE_INTERCHANGE)?;
    let mut known: Shape = order.into_iter().filter(|&it| it != DYNAMIC).collect();
    known.sort_unstable();
    let are_loops = known.iter().all(|it| (0..sizes.len() as i64).contains(it));
    this.require(
        are_loops && known.is_sorted_by(|a, b| a < b),
        "needs an interchange of distinct loops that have sizes",
    )?;
    check_loop_count(&this, if this.use_forall() { 1 } else { count_tiled(&sizes) })
}

fn run_fuse(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(Fuse::new), cx.ops(Fuse::TARGET));
    let sizes = Sizes::read(cx, &this.static_tile_sizes(), Fuse::TILE_SIZES, 1)?;
    let order = Sizes::read(cx, &this.static_tile_interchange(), Fuse::TILE_INTERCHANGE, 1)?;
    let style = if this.use_forall() { LoopStyle::Forall } else { LoopStyle::For };
    let nests = cx.map_targets(&targets, |task, body, number| {
        let op = targets[number].op;
        let [sizes, order] = [&sizes, &order].map(|list| {
            list.at(body, op, number).map_err(|reason| refusal(&this, "tile", body.loc(op), reason))
        });
        let schedule = Schedule { sizes: sizes?, order: order?.numbers().to_vec(), style, mapping: None };
        let (id, nest) = tile_target(&this, body, op, &schedule)?;
        fuse_producers(task, body, &nest, this.apply_cleanup())?;
        Ok((id, nest))
    })?;
    set_results(cx, &nests, style);
    Ok(())
}

fn run_fuse_into(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, producers) = (cx.view(FuseIntoContaining::new), cx.ops(FuseIntoContaining::PRODUCER_OP));
    let old = cx.single_op(FuseIntoContaining::CONTAINING_OP)?;
    if let Some(&stranger) = producers.iter().find(|producer| producer.body != old.body) {
        return Err(refusal(
            &this,
            "fuse",
            cx.payload.loc(Item::Op(stranger)),
            "the containing op does not use it",
        ));
    }
    let mut container =
        Container { op: old.op, partitions_outputs: cx.run.partitioning_loops.contains(&old) };
    let (body, _) = cx.payload.op_mut(old);
    let fused = container.fuse(body, &producers.iter().map(|producer| producer.op).collect::<Vec<Op>>());
    let fused =
        fused.map_err(|(producer, refused)| refusal(&this, "fuse", body.loc(producer), refused.reason()));

    let new = PayloadOp { op: container.op, ..old };
    if new != old {
        cx.redirect(Item::Op(old), Some(Item::Op(new)));
        cx.run.partitioning_loops.extend(container.partitions_outputs.then_some(new));
    }
    set_ops(cx, FuseIntoContaining::FUSED_OP, fused?.into_iter().map(|op| PayloadOp { op, ..old }));
    set_ops(cx, FuseIntoContaining::NEW_CONTAINING_OP, [new]);
    Ok(())
}

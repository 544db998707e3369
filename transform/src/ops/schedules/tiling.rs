//! `tile_using_for` and `tile_using_forall`.

use isopass_dialects::shaped::index_value;
use isopass_dialects::{arith, vector};
use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::{Attr, AttrKind, Body, BodyId, Context, Op, OpRef, Rewriter, Shape, Type, ops};
use isopass_lowering::tiling::{LoopStyle, Nest, Schedule, tile};

use super::sizes::{SIZE_HANDLE, Sizes, check_list, check_loop_count, count_tiled};
use super::{refusal, set_ops};
use crate::{OP_HANDLE, Outcome, PayloadOp, Semantics, TransformCx};

const FLAGS: AttrConstraint = AttrConstraint::new("an array<i1>", |ctx, attr| flags(ctx, attr).is_some());

ops! {
    /// Tiles each op with a nest of `scf.for`, and gives the tiled ops and each level of loops; it consumes the handle.
    pub op TileUsingFor = "transform.structured.tile_using_for" {
        operand target: OP_HANDLE;
        variadic_operand dynamic_sizes: SIZE_HANDLE;
        optional_prop static_sizes as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        optional_prop interchange as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        optional_prop scalable_sizes: FLAGS;
        result tiled_linalg_op: OP_HANDLE;
        variadic_result loops: OP_HANDLE;
        .named_results(&["tiled_linalg_op", "loops"])
        .format(
            "$target `tile_sizes` custom<DynamicIndexList>($dynamic_sizes, $static_sizes, $scalable_sizes) \
             (`interchange` `=` $interchange^)? attr-dict `:` functional-type(operands, results)",
        )
        .verify(verify_for)
        .extension(Semantics::consuming(run_for))
    }

    /// Tiles each op with an `scf.forall`, and gives the tiled ops and the loops; it consumes the handle.
    pub op TileUsingForall = "transform.structured.tile_using_forall" {
        operand target: OP_HANDLE;
        variadic_operand num_threads: SIZE_HANDLE;
        variadic_operand tile_sizes: SIZE_HANDLE;
        optional_operand packed_num_threads: SIZE_HANDLE;
        optional_operand packed_tile_sizes: SIZE_HANDLE;
        optional_prop static_num_threads as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        optional_prop static_tile_sizes as Shape: AttrConstraint::I64_ARRAY = "array<i64>";
        optional_prop mapping: AttrConstraint::ARRAY;
        result tiled_op: OP_HANDLE;
        result forall_op: OP_HANDLE;
        .named_results(&["tiled_op", "forall_op"])
        .format(
            "$target oilist(\
             `num_threads` custom<PackedOrDynamicIndexList>($packed_num_threads, $num_threads, $static_num_threads) | \
             `tile_sizes` custom<PackedOrDynamicIndexList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)) \
             (`(` `mapping` `=` $mapping^ `)`)? attr-dict `:` functional-type(operands, results)",
        )
        .verify(verify_forall)
        .extension(Semantics::consuming(run_forall))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![TileUsingFor::definition(), TileUsingForall::definition()]
}

fn flags(ctx: &Context, attr: Attr) -> Option<&[u8]> {
    match ctx.attr_kind(attr) {
        AttrKind::DenseArray(array) if array.element_type() == Type::I1 => Some(array.bytes()),
        _ => None,
    }
}

impl<'b> TileUsingFor<'b> {
    /// For each size, whether it is multiplied by `vector.vscale`.
    fn scalable_flags(self) -> &'b [u8] {
        self.scalable_sizes().and_then(|attr| flags(self.body.ctx(), attr)).unwrap_or_default()
    }
}

fn verify_for(this: TileUsingFor<'_>) -> Verdict {
    let sizes = this.static_sizes();
    check_list(&this, &sizes, TileUsingFor::DYNAMIC_SIZES)?;
    this.require(sizes.len() == this.scalable_flags().len(), "needs a scalable flag for each size")?;
    check_loop_count(&this, count_tiled(&sizes))
}

fn verify_forall(this: TileUsingForall<'_>) -> Verdict {
    let (threads, sizes) = (this.static_num_threads(), this.static_tile_sizes());
    check_list(&this, &threads, TileUsingForall::NUM_THREADS)?;
    check_list(&this, &sizes, TileUsingForall::TILE_SIZES)?;
    let forms =
        |list: &Shape, packed: Option<_>| usize::from(!list.is_empty()) + usize::from(packed.is_some());
    let forms = [forms(&threads, this.packed_num_threads()), forms(&sizes, this.packed_tile_sizes())];
    this.require(!forms.contains(&2), "has a list both packed and entry by entry")?;
    this.require(forms.contains(&1), "needs num_threads or tile_sizes")
}

fn run_for(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, targets) = (cx.view(TileUsingFor::new), cx.ops(TileUsingFor::TARGET));
    let sizes = Sizes::read(cx, &this.static_sizes(), TileUsingFor::DYNAMIC_SIZES, targets.len())?;
    let nests = cx.map_targets(&targets, |_, body, number| {
        let op = targets[number].op;
        let mut sizes =
            sizes.at(body, op, number).map_err(|reason| refusal(&this, "tile", body.loc(op), reason))?;
        let scalable = sizes.iter_mut().zip(this.scalable_flags()).filter(|(_, flag)| **flag != 0);
        for (size, _) in
            scalable.filter(|(size, _)| size.number() > 0 && op != body.root()).collect::<Vec<_>>()
        {
            let rewriter = &mut Rewriter::before(body, op);
            let (least, scale) =
                (index_value(rewriter, *size), vector::VScale::build(rewriter).result(Type::INDEX).value());
            *size = arith::binary(rewriter, arith::MULI, least, scale).into();
        }
        let schedule =
            Schedule { sizes, order: this.interchange().to_vec(), style: LoopStyle::For, mapping: None };
        tile_target(&this, body, op, &schedule)
    })?;
    set_results(cx, &nests, LoopStyle::For);
    Ok(())
}

fn run_forall(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    type Slot<'b> = TileUsingForall<'b>;
    let (this, targets) = (cx.view(TileUsingForall::new), cx.ops(Slot::TARGET));
    let counts_threads = this.packed_num_threads().is_some() || !this.static_num_threads().is_empty();
    let (style, numbers, group, packed) = match counts_threads {
        true => (LoopStyle::Threads, this.static_num_threads(), Slot::NUM_THREADS, Slot::PACKED_NUM_THREADS),
        false => {
            (LoopStyle::NumberedTiles, this.static_tile_sizes(), Slot::TILE_SIZES, Slot::PACKED_TILE_SIZES)
        }
    };
    let sizes = Sizes::read_packed(cx, packed)?.map_or_else(|| Sizes::read(cx, &numbers, group, 1), Ok)?;
    let nests = cx.map_targets(&targets, |_, body, number| {
        let op = targets[number].op;
        let sizes =
            sizes.at(body, op, number).map_err(|reason| refusal(&this, "tile", body.loc(op), reason))?;
        tile_target(&this, body, op, &Schedule { sizes, order: Vec::new(), style, mapping: this.mapping() })
    })?;
    set_results(cx, &nests, style);
    Ok(())
}

/// A nest, and the body that it lies in.
pub(super) type Tiled = (BodyId, Nest);

pub(super) fn tile_target(this: &OpRef<'_>, body: &mut Body, op: Op, schedule: &Schedule) -> Outcome<Tiled> {
    let loc = body.loc(op);
    let nest = tile(&mut Rewriter::before(body, op), op, schedule);
    Ok((body.id(), nest.map_err(|refused| refusal(this, "tile", loc, refused.reason()))?))
}

/// The first result lists the tiled ops, and each further one a level of their loops.
pub(super) fn set_results(cx: &mut TransformCx<'_, '_, '_>, nests: &[Tiled], style: LoopStyle) {
    set_ops(cx, 0, nests.iter().map(|(body, nest)| PayloadOp { body: *body, op: nest.op }));
    let at_level =
        |level, (body, nest): &Tiled| nest.loops.get(level).map(|&op| PayloadOp { body: *body, op });
    for result in 1..cx.results.len() {
        set_ops(cx, result, nests.iter().filter_map(|tiled| at_level(result - 1, tiled)));
    }
    let partitions = |(_, nest): &&Tiled| style != LoopStyle::For && !nest.is_partitioned.contains(&false);
    cx.run.partitioning_loops.extend(nests.iter().filter(partitions).filter_map(|tiled| at_level(0, tiled)));
}

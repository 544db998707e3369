//! The patterns for `linalg.generic`.

use isopass_dialects::linalg::{self, Generic, Index, IteratorTypes, Structured};
use isopass_dialects::{arith, tensor};
use isopass_ir::{
    AffineExpr, AffineMap, DYNAMIC, InsertPoint, MatchResult, NoMatch, Op, Pattern, Rewriter, Shape, ensure,
};

use super::squeeze::{Means, Squeeze};
use crate::linalg::slots::{Signature, Slot, counters, retype_result};

pub(super) fn drop_unit_loops(means: Means) -> Pattern {
    Pattern::new("DropUnitDims", move |rewriter, op| drop_loops(rewriter, op, means))
        .root(Generic::KEY.name())
}

/// What becomes of one operand.
struct Operand {
    squeeze: Squeeze,
    map: AffineMap,
    shape: Shape,
}

fn drop_loops(rewriter: &mut Rewriter<'_>, op: Op, means: Means) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let trips = this.static_loop_sizes();
    let loops = Squeeze::new(trips.len(), |position| trips[position] == 1);
    // Each old counter in terms of the new ones.
    let mut point = vec![AffineExpr::constant(0); trips.len()];
    loops.kept.iter().zip(0..).for_each(|(&old, new)| point[old] = AffineExpr::dim(new));

    let planned = |(number, map)| plan_operand(this, (number, map), &point, loops.kept.len());
    let operands: Vec<Operand> =
        this.indexing_maps().into_iter().enumerate().map(planned).collect::<Result<_, _>>()?;
    let changes = loops.drops_any() || operands.iter().any(|operand| operand.squeeze.drops_any());
    ensure(changes, "no loop runs just once")?;
    let (maps, shapes): (Vec<_>, Vec<_>) =
        operands.iter().map(|operand| (&operand.map, &*operand.shape)).unzip();
    ensure(linalg::sizes_fit(&maps, loops.kept.len(), &shapes), "the sizes would not suit the loops")?;

    let (old_values, inits) = (this.operands().to_vec(), this.init_numbers());
    let types: IteratorTypes = loops.select(&this.iterator_types()).collect();
    let squeezed = old_values
        .iter()
        .zip(&operands)
        .map(|(&value, operand)| operand.squeeze.apply(rewriter, value, means));
    let values: Vec<_> = squeezed.collect();
    for (index, position) in counters(rewriter, op) {
        if let Some(position) = point[position].as_dim() {
            rewriter.set(index, Index::DIM, i64::from(position));
        } else {
            let zero = arith::index_constant(rewriter, 0);
            rewriter.replace_op(index, &[zero]);
        }
    }
    let maps = linalg::maps_attr(rewriter.ctx(), operands.iter().map(|operand| operand.map.clone()));
    let types = linalg::iterator_types_attr(rewriter.ctx(), &types);
    rewriter.set_operands(op, &values);
    rewriter.set_prop(op, Generic::INDEXING_MAPS, Some(maps));
    rewriter.set_prop(op, Generic::ITERATOR_TYPES, Some(types));
    rewriter.set_prop(op, Generic::LIBRARY_CALL, None);
    rewriter.set_point(InsertPoint::After(op));
    for (result, init) in rewriter.results(op).zip(inits) {
        let ty = rewriter.ty(values[init]);
        retype_result(rewriter, result, ty, |rewriter| {
            operands[init].squeeze.undo(rewriter, result, old_values[init], means)
        });
    }
    Ok(())
}

fn plan_operand(
    this: Structured<'_>,
    (number, old_map): (usize, &AffineMap),
    point: &[AffineExpr],
    loops: usize,
) -> Result<Operand, NoMatch> {
    let (old_indices, shape) = (old_map.results(), this.shape(number));
    let indices: Vec<AffineExpr> = old_indices.iter().map(|index| index.substitute(point, &[])).collect();
    for ((old, new), &size) in old_indices.iter().zip(&indices).zip(shape) {
        // If `d0 + d1` becomes `d0`, the loop is taken to run over the whole dimension, which may be longer.
        if let Some(position) = new.as_dim().filter(|_| old.as_dim().is_none()) {
            let old_position = point.iter().position(|counter| counter.as_dim() == Some(position));
            let trips = old_position.map(|position| this.static_loop_sizes()[position]);
            ensure(
                size != DYNAMIC && trips == Some(size),
                "an operand would bound a loop that it may exceed",
            )?;
        }
    }
    let may_drop = Squeeze::suits(this.body, this.body.operand(this.op, number));
    let is_dropped =
        |dimension: usize| may_drop && shape[dimension] == 1 && indices[dimension].as_constant() == Some(0);
    let squeeze = Squeeze::new(shape.len(), is_dropped);
    let map =
        AffineMap::new(loops as u32, 0, squeeze.kept.iter().map(|&kept| indices[kept].clone()).collect());
    Ok(Operand { map, shape: squeeze.select(shape).collect(), squeeze })
}

/// Where a reduction has gone with its one trip, what it started from is just another input.
pub(super) fn read_inits_as_inputs() -> Pattern {
    Pattern::new("MoveInitOperandsToInput", |rewriter, op| {
        let this = Structured::new(rewriter, op);
        ensure(this.is_on_tensors() && this.is_parallel(), "the op has memrefs or a reduction")?;
        let mut signature = Signature::of(rewriter, op);
        let is_moved = |&number: &usize| {
            let init = signature.inits[number];
            rewriter.is_used(init.element)
                && init.map(rewriter.ctx()).permutation().is_some()
                && Squeeze::suits(rewriter, init.operand)
        };
        let (payload, moved) =
            (this.payload(), (0..signature.inits.len()).filter(is_moved).collect::<Vec<_>>());
        ensure(!moved.is_empty(), "no init is read")?;
        for number in moved {
            let init = signature.inits[number];
            let (sizes, ty, loc) = (
                tensor::sizes(rewriter, init.operand),
                rewriter.ty(init.element),
                rewriter.value_loc(init.element),
            );
            let (operand, element) =
                (tensor::empty(rewriter, &sizes, ty), rewriter.add_arg(payload, ty, loc));
            signature.inputs.push(init);
            signature.inits[number] = Slot { operand, element, ..init };
        }
        signature.install(rewriter, op);
        Ok(())
    })
}

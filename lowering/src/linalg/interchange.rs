//! Reorders the loops of a `linalg.generic`.

use isopass_dialects::linalg::{Generic, Index, Structured};
use isopass_ir::{AffineExpr, Attr, Body, MatchResult, Op, Type};

/// Makes the loop `order[n]` of a `linalg.generic` its loop `n`.
///
/// # Errors
/// If the op is no `generic`, or the order is no permutation of its loops.
pub fn interchange(body: &mut Body, op: Op, order: &[i64]) -> MatchResult {
    let (generic, ctx) = (Generic::of(body, op).ok_or("it is no 'linalg.generic'")?, body.ctx());
    let (this, types) = (Structured::new(body, op), generic.iterator_types());
    let new_place = |old: usize| order.iter().position(|&it| it == old as i64);
    let places: Vec<usize> = (0..types.len()).filter_map(new_place).collect();
    if places.len() != types.len() || order.len() != types.len() {
        return Err(format!("the order is no permutation of its {} loops", types.len()).into());
    }

    let loops: Vec<AffineExpr> = places.iter().map(|&place| AffineExpr::dim(place as u32)).collect();
    let maps = this.indexing_maps().into_iter().map(|map| {
        ctx.affine_map_attr(map.with_results(map.results().iter().map(|index| index.substitute(&loops, &[]))))
    });
    let maps = ctx.array_attr(&maps.collect::<Vec<Attr>>());
    let types = ctx.array_attr(&order.iter().map(|&old| types[old as usize]).collect::<Vec<Attr>>());
    let counters = body.ops(this.payload()).filter_map(|inner| Index::of(body, inner));
    let counters: Vec<(Op, Attr)> =
        counters.map(|it| (it.op, ctx.i64_attr(Type::I64, places[it.dim() as usize] as i64))).collect();

    body.set_prop(op, Generic::INDEXING_MAPS, Some(maps));
    body.set_prop(op, Generic::ITERATOR_TYPES, Some(types));
    counters.into_iter().for_each(|(index, place)| body.set_prop(index, Index::DIM, Some(place)));
    Ok(())
}

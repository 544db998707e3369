//! The checks that hold for all structured ops, and for all ops in destination style.

use std::ops::Range;

use isopass_ir::def::{OpDef, Verdict};
use isopass_ir::{AffineMap, DYNAMIC, OpRef, TypeKind};
use smallvec::SmallVec;

use super::structured::{is_memref, loop_sources};
use super::{Broadcast, Map, Reduce, Structured, Transpose, element_type};
use crate::tensor::is_tensor;

pub(super) fn structure(this: Structured<'_>) -> Verdict {
    let (body, ctx, op) = (this.body, this.ctx(), this.op);
    destinations(&this, this.init_numbers())?;
    let is_ranked =
        |ty| !matches!(ctx.type_kind(ty), TypeKind::UnrankedTensor { .. } | TypeKind::UnrankedMemRef { .. });
    this.require(body.operand_types(op).all(is_ranked), "needs operands of known rank")?;
    let count = this.operands().len();
    this.require(
        count == 0 || this.is_on_tensors() || this.is_on_memrefs(),
        "must work either on tensors or on memrefs",
    )?;

    let (maps, loops) = (this.indexing_maps(), this.loop_count());
    this.require(maps.len() == count, format_args!("has {} indexing maps for {count} operands", maps.len()))?;
    let shapes: SmallVec<[&[i64]; 4]> = (0..count).map(|operand| this.shape(operand)).collect();
    for (operand, (map, shape)) in maps.iter().zip(&shapes).enumerate() {
        this.require(
            map.symbols() == 0 && map.dims() as usize == loops,
            format_args!("needs {loops} dimensions and no symbol in the indexing map of operand {operand}"),
        )?;
        this.require(
            map.results().len() == shape.len(),
            format_args!(
                "has {} indices for operand {operand}, of rank {}",
                map.results().len(),
                shape.len()
            ),
        )?;
    }
    if let Some(problem) = sizes_misfit(&maps, loops, &shapes) {
        return Err(this.error(problem));
    }

    let payload =
        body.only_block(body.region(op, 0)).ok_or_else(|| this.error("needs a region of one block"))?;
    this.require(
        body.arg_types(payload).eq(body.operand_types(op).map(|ty| element_type(ctx, ty))),
        "needs a region argument for each operand, of the type of its elements",
    )
}

/// Checks that the inits are tensors or memrefs, and that there is just a result for each tensor.
pub(super) fn destinations(this: &OpRef<'_>, inits: Range<usize>) -> Verdict {
    let (body, ctx) = (this.body, this.ctx());
    let types = || body.operands(this.op).slice(inits.clone()).map(|init| body.ty(init));
    this.require(
        types().all(|ty| is_tensor(ctx, ty) || is_memref(ctx, ty)),
        "writes only into tensors and memrefs",
    )?;
    this.require(
        types().filter(|&ty| is_tensor(ctx, ty)).eq(body.result_types(this.op)),
        "needs one result for each output that is a tensor, of the same type",
    )
}

/// Whether a `generic` with these maps and this many loops would verify with operands of these shapes. Each map must
/// have a result for each dimension of its operand.
pub fn sizes_fit(maps: &[&AffineMap], loops: usize, shapes: &[&[i64]]) -> bool {
    sizes_misfit(maps, loops, shapes).is_none()
}

/// Why operands of these shapes do not suit the loops. The ranks are known to be right.
///
/// As in mlir-opt, sizes are compared only if all trip counts are static, and only at the first and the last point.
pub(super) fn sizes_misfit(maps: &[&AffineMap], loops: usize, shapes: &[&[i64]]) -> Option<String> {
    let Some(sources) = loop_sources(maps, loops) else {
        return Some("has a loop that alone indexes no dimension, and so has no trip count".into());
    };
    let mut last_point = SmallVec::<[i64; 8]>::new();
    for (operand, dimension) in sources {
        match shapes[operand][dimension] {
            DYNAMIC => return None,
            trips => last_point.push(trips - 1),
        }
    }
    let first_point = SmallVec::<[i64; 8]>::from_elem(0, loops);
    for (operand, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        for (dimension, (index, &size)) in map.results().iter().zip(*shape).enumerate() {
            let fits = match index.as_dim() {
                _ if size == DYNAMIC || size == 0 => true,
                Some(position) => last_point[position as usize] == size - 1,
                None => [&first_point, &last_point]
                    .iter()
                    .all(|point| index.evaluate(point, &[]).is_some_and(|index| (0..size).contains(&index))),
            };
            if !fits {
                return Some(format!(
                    "has loops that do not fit the size {size} of dimension {dimension} of operand {operand}"
                ));
            }
        }
    }
    None
}

/// Four ops want the same size wherever a loop runs, and so take no dynamic one for a static one.
pub(super) fn exact_sizes_fit(this: Structured<'_>, shapes: &[&[i64]]) -> bool {
    if ![Map::KEY, Reduce::KEY, Transpose::KEY, Broadcast::KEY].iter().any(|&key| this.body.is(this.op, key))
    {
        return true;
    }
    let mut sizes = SmallVec::<[_; 8]>::from_elem(None, this.loop_count());
    let maps = this.indexing_maps();
    let mut dimensions = maps.iter().zip(shapes).flat_map(|(map, shape)| map.results().iter().zip(*shape));
    dimensions.all(|(index, &size)| {
        index
            .as_dim()
            .and_then(|position| sizes.get_mut(position as usize))
            .is_some_and(|known| *known.get_or_insert(size) == size)
    })
}

/// Adds [`exact_sizes_fit`] to the checks of a structured op.
pub(super) fn exact_sizes(def: OpDef) -> OpDef {
    def.also_verify(|body, op| {
        let this = Structured::new(body, op);
        let shapes: SmallVec<[&[i64]; 4]> =
            (0..this.operands().len()).map(|operand| this.shape(operand)).collect();
        this.require(exact_sizes_fit(this, &shapes), "needs the same size in all dimensions that correspond")
    })
}

/// Whether the numbers are distinct dimensions of a shape of this rank.
pub(super) fn are_distinct_dimensions(numbers: &[i64], rank: usize) -> bool {
    let mut is_taken = SmallVec::<[bool; 8]>::from_elem(false, rank);
    numbers.iter().all(|&number| {
        let place = usize::try_from(number).ok().and_then(|number| is_taken.get_mut(number));
        place.is_some_and(|is_taken| !std::mem::replace(is_taken, true))
    })
}

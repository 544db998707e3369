//! What simplifies any structured op.

use isopass_ir::{
    Body, DYNAMIC, Fold, MatchResult, Op, OpRef, Pattern, Rewriter, Shape, Type, Value, ValueDef, ensure,
};
use smallvec::SmallVec;

use super::{replace_by, set_operands_and_cast_back};
use crate::linalg::Structured;
use crate::memref;
use crate::tensor::{self, Ranked};

type Values = SmallVec<[Value; 4]>;

pub(in crate::linalg) fn all() -> [Pattern; 3] {
    [
        Pattern::new("EraseDeadLinalgOp", erase_if_empty),
        Pattern::new("InferStaticShapeOfOperands", spread_static_sizes),
        Pattern::new("FoldTensorCastProducerOp", absorb_casts),
    ]
}

/// The pattern of `tensor.cast` that gives the sizes which it adds to the structured op before it.
pub(crate) fn of_tensor_cast() -> Pattern {
    Pattern::new("FoldTensorCastConsumerOp", cast_init_instead)
}

/// The pattern for an op that only yields the elements of its operands, where they were.
pub(in crate::linalg) fn erase_identity() -> Pattern {
    Pattern::new("EraseIdentityLinalgOp", forward_operands)
}

/// The fold that has a structured op use the memrefs behind casts.
pub(in crate::linalg) fn bypass_memref_casts(op: &OpRef<'_>) -> Fold {
    bypass_memref_casts_if(op, |operands| Structured::new(op.body, op.op).fits(operands))
}

/// [`bypass_memref_casts`] for any op. `fits` is asked whether it would verify with the new operands.
pub(in crate::linalg) fn bypass_memref_casts_if(op: &OpRef<'_>, fits: impl FnOnce(&[Value]) -> bool) -> Fold {
    let body = op.body;
    let uncast = |operand: Value| {
        let source = memref::Cast::defining(body, operand)?.source();
        let is_ranked = |value| memref::Ranked::new(body.ctx(), body.ty(value)).is_some();
        (source != operand && is_ranked(source) && is_ranked(operand)).then_some(source)
    };
    match bypassing(body, op.op, uncast).filter(|operands| fits(operands)) {
        Some(operands) => Fold::update(move |body, op| body.set_operands(op, &operands)),
        None => Fold::Unchanged,
    }
}

/// The op's operands, with others where `source` gives one, provided that it gives any.
#[inline]
pub(super) fn bypassing(body: &Body, op: Op, source: impl Fn(Value) -> Option<Value>) -> Option<Values> {
    let changes = body.operands(op).any(|operand| source(operand).is_some());
    changes.then(|| body.operands(op).map(|operand| source(operand).unwrap_or(operand)).collect())
}

fn erase_if_empty(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    ensure(rewriter.results(op).is_empty(), "the op works on tensors")?;
    let this = Structured::new(rewriter, op);
    let has_empty_memref = (0..this.operands().len()).any(|operand| this.shape(operand).contains(&0));
    ensure(has_empty_memref && this.is_on_memrefs(), "no memref is empty")?;
    rewriter.erase_op(op);
    Ok(())
}

fn absorb_casts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let operands = bypassing(rewriter, op, |operand| tensor::more_static(rewriter, operand));
    let operands = operands.ok_or("no operand is a cast that forgets sizes")?;
    ensure(Structured::new(rewriter, op).fits(&operands), "the sizes behind the casts do not suit the op")?;
    set_operands_and_cast_back(rewriter, op, &operands);
    Ok(())
}

/// Casts each operand to the sizes that another one has for the same loops.
fn spread_static_sizes(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let shapes = || (0..this.operands().len()).map(|operand| this.shape(operand));
    ensure(shapes().any(|shape| shape.contains(&DYNAMIC)), "all sizes are static")?;
    ensure(this.is_on_tensors(), "the op does not work on tensors")?;
    let types = refined_types(this, this.operands().map(|operand| this.type_of(operand)).collect())?;
    ensure(!rewriter.operand_types(op).eq(types.iter().copied()), "no size follows from another")?;
    cast_operands(rewriter, op, &types);
    Ok(())
}

/// The types of the operands, with each static size given to all dimensions that share its loop.
fn refined_types(
    this: Structured<'_>,
    mut types: SmallVec<[Type; 4]>,
) -> Result<SmallVec<[Type; 4]>, &'static str> {
    let (ctx, maps) = (this.ctx(), this.indexing_maps());
    if !maps.iter().all(|map| map.is_projected_permutation()) {
        return Err("an indexing map does more than choose loops");
    }
    let loops_of =
        |operand: usize| maps[operand].results().iter().filter_map(|index| Some(index.as_dim()? as usize));
    let mut trips = Shape::from_elem(DYNAMIC, this.loop_count());
    for (operand, &ty) in types.iter().enumerate() {
        for (position, &size) in loops_of(operand).zip(crate::linalg::operand_shape(ctx, ty)) {
            match trips[position] {
                DYNAMIC => trips[position] = size,
                known if size != DYNAMIC && size != known => {
                    return Err("the static sizes contradict each other");
                }
                _ => {}
            }
        }
    }
    for (operand, ty) in types.iter_mut().enumerate() {
        if let Some(tensor) = Ranked::new(ctx, *ty) {
            *ty =
                tensor.with_shape(ctx, &loops_of(operand).map(|position| trips[position]).collect::<Shape>());
        }
    }
    Ok(types)
}

fn cast_operands(rewriter: &mut Rewriter<'_>, op: Op, types: &[Type]) {
    let mut operands = rewriter.operands(op).to_vec();
    for (operand, &ty) in operands.iter_mut().zip(types) {
        *operand = tensor::cast(rewriter, *operand, ty);
    }
    set_operands_and_cast_back(rewriter, op, &operands);
}

fn cast_init_instead(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = tensor::Cast::new(rewriter, op);
    let (result, precise) = (cast.source(), rewriter.ty(cast.dest()));
    let ValueDef::Result(producer, number) = rewriter.value_def(result) else {
        return Err("the source is an argument".into());
    };
    let this = Structured::of(rewriter, producer).ok_or("the source is of no structured op")?;
    let ctx = this.ctx();
    let adds_sizes =
        precise != this.type_of(result) && tensor::only_forgets(ctx, precise, this.type_of(result));
    ensure(adds_sizes, "the cast does not only add sizes")?;
    ensure(rewriter.block_of(op) == rewriter.block_of(producer), "the cast may not be reached")?;

    let mut types: SmallVec<[Type; 4]> = rewriter.operand_types(producer).collect();
    types[this.init_numbers().start + number] = precise;
    if !this.fits_types(&types) {
        // A `transpose` or the like stays valid only if its input gets the sizes too.
        types = refined_types(this, types)?;
        ensure(this.fits_types(&types), "the sizes do not suit the op")?;
    }
    cast_operands(&mut Rewriter::before(rewriter, producer), producer, &types);
    let value = tensor::cast(rewriter, result, precise);
    rewriter.replace_op(op, &[value]);
    Ok(())
}

fn forward_operands(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Structured::new(rewriter, op);
    let (payload, end) = (this.payload(), this.terminator());
    ensure(rewriter.first_op(payload) == Some(end), "the payload computes something")?;
    let maps = this.indexing_maps();
    let keeps_places = maps
        .first()
        .is_some_and(|first| maps.iter().all(|map| map == first) && first.permutation().is_some());
    drop(maps);
    ensure(keeps_places, "the op moves elements")?;
    let source_of = |element| match rewriter.value_def(element) {
        ValueDef::Argument(block, number) if block == payload => Some(rewriter.operand(op, number)),
        _ => None,
    };
    let mut sources: Values =
        rewriter.operands(end).map(source_of).collect::<Option<_>>().ok_or("the op yields an outer value")?;

    if this.is_on_memrefs() {
        let operands = this.operands().to_vec();
        ensure(
            this.inits().len() == 1 && matches!(operands[..], [input, init] if input == init),
            "the op copies",
        )?;
        rewriter.erase_op(op);
        return Ok(());
    }
    let types: SmallVec<[Type; 4]> = rewriter.result_types(op).collect();
    let ctx = this.ctx();
    let is_castable = |(&source, &ty): (&Value, &Type)| {
        let pair = Ranked::new(ctx, this.type_of(source)).zip(Ranked::new(ctx, ty));
        pair.is_some_and(|(from, to)| {
            from.encoding == to.encoding && crate::shaped::all_compatible(from.shape, to.shape)
        })
    };
    ensure(sources.iter().zip(&types).all(is_castable), "an operand cannot be cast to the result's type")?;
    ensure(sources.iter().all(|&source| rewriter.defining_op(source) != Some(op)), "the op uses itself")?;
    for (source, ty) in sources.iter_mut().zip(types) {
        *source = tensor::cast(rewriter, *source, ty);
    }
    replace_by(rewriter, op, &sources)
}

//! Arithmetic on offsets and sizes, and what can be known of them. It folds numbers, and builds affine ops for the
//! rest. A factor or a divisor is a symbol of their maps.

use isopass_dialects::affine::{Application, Apply, Max, Min, OfMap};
use isopass_dialects::{memref, scf, tensor};
use isopass_ir::def::OpKey;
use isopass_ir::{AffineExpr, AffineMap, AffineOp, Body, Mixed, Rewriter, Value, ValueDef};

/// How many ops back [`is_multiple`] looks.
const MAX_DEPTH: usize = 4;

pub(super) fn dim(position: u32) -> AffineExpr {
    AffineExpr::dim(position)
}

pub(super) fn symbol(position: u32) -> AffineExpr {
    AffineExpr::symbol(position)
}

pub(super) fn application(exprs: &[AffineExpr], dims: &[Mixed], symbols: &[Mixed]) -> Application {
    let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, exprs.to_vec());
    Application::of_mixed(&map, &[dims, symbols].concat())
}

pub(super) fn apply(
    rewriter: &mut Rewriter<'_>,
    expr: AffineExpr,
    dims: &[Mixed],
    symbols: &[Mixed],
) -> Mixed {
    application(&[expr], dims, symbols).build_apply(rewriter)
}

pub(super) fn add(rewriter: &mut Rewriter<'_>, a: Mixed, b: Mixed) -> Mixed {
    apply(rewriter, &dim(0) + &dim(1), &[a, b], &[])
}

pub(super) fn sub(rewriter: &mut Rewriter<'_>, a: Mixed, b: Mixed) -> Mixed {
    apply(rewriter, &dim(0) - &dim(1), &[a, b], &[])
}

/// A product, a quotient or a remainder.
pub(super) fn scale(rewriter: &mut Rewriter<'_>, a: Mixed, op: AffineOp, by: Mixed) -> Mixed {
    apply(rewriter, AffineExpr::binary(op, &dim(0), &symbol(0)), &[a], &[by])
}

pub(super) fn min(rewriter: &mut Rewriter<'_>, a: Mixed, b: Mixed) -> Mixed {
    application(&[dim(0), dim(1)], &[a, b], &[]).build_min(rewriter)
}

pub(super) fn max(rewriter: &mut Rewriter<'_>, a: Mixed, b: Mixed) -> Mixed {
    application(&[dim(0), dim(1)], &[a, b], &[]).build_max(rewriter)
}

/// The map and the operands of the `affine.apply`, `min` or `max` that gives an entry.
pub(super) fn computed_by(body: &Body, entry: Mixed, key: OpKey) -> Option<Application> {
    let op = body.defined_by(entry.value()?, key)?;
    Some(Application::new(OfMap::new(body, op).map(), body.operands(op)))
}

/// A number that an entry does not exceed.
pub(super) fn upper_bound(body: &Body, entry: Mixed) -> Option<i64> {
    entry.constant(body).or_else(|| {
        computed_by(body, entry, Min::KEY)?.map.results().iter().filter_map(AffineExpr::as_constant).min()
    })
}

/// Whether a size is that of a tile which may be empty, and lie outside its tensor. Just those sizes are clamped.
pub(super) fn may_be_empty(body: &Body, size: Mixed) -> bool {
    size.is(body, 0) || computed_by(body, size, Max::KEY).is_some()
}

/// Whether an entry is sure to be a multiple of a positive number.
pub(super) fn is_multiple(body: &Body, entry: Mixed, factor: i64) -> bool {
    is_multiple_within(body, entry, factor, MAX_DEPTH)
}

fn is_multiple_within(body: &Body, entry: Mixed, factor: i64, depth: usize) -> bool {
    if let Some(number) = entry.constant(body) {
        return number % factor == 0;
    }
    let (Some(value), Some(depth)) = (entry.value(), depth.checked_sub(1)) else { return factor == 1 };
    if let Some(range) = counted_range(body, value) {
        return [range.lower, range.step].iter().all(|&it| is_multiple_within(body, it, factor, depth));
    }
    let Some(sum) = computed_by(body, entry, Apply::KEY) else { return factor == 1 };
    let Some(factors) = sum.map.results()[0].linear_factors(sum.map.dims(), sum.map.symbols()) else {
        return factor == 1;
    };
    let terms = sum.operands.iter().map(|&operand| Mixed::Dynamic(operand)).chain([Mixed::Static(1)]);
    terms
        .zip(factors)
        .all(|(term, times)| times % factor == 0 || is_multiple_within(body, term, factor, depth))
}

/// What a value runs through, if it is the counter of an `scf.for` or an `scf.forall`.
fn counted_range(body: &Body, value: Value) -> Option<scf::LoopRange> {
    let ValueDef::Argument(block, number) = body.value_def(value) else { return None };
    let owner = body.block_op(block)?;
    if let Some(forall) = scf::Forall::of(body, owner) {
        return forall.ranges().get(number).copied();
    }
    let this = scf::For::of(body, owner).filter(|_| number == 0)?;
    let [lower, upper] = this.bounds().map(Mixed::Dynamic);
    Some(scf::LoopRange { lower, upper, step: this.step().into() })
}

/// The tensor or memref whose size in some dimension an entry is, and that dimension.
pub(super) fn measured(body: &Body, entry: Mixed) -> Option<(Value, usize)> {
    let op = body.defining_op(entry.value()?)?;
    let is_size = body.is(op, tensor::Dim::KEY) || body.is(op, memref::DIM);
    let operands = is_size.then(|| body.operands(op).to_vec())?;
    let &[shaped, dimension] = &operands[..] else { return None };
    Some((shaped, usize::try_from(Mixed::Dynamic(dimension).constant(body)?).ok()?))
}

/// Whether an entry is sure to be the size of a ranked tensor in one dimension.
pub(super) fn is_size_of(body: &Body, entry: Mixed, tensor: Value, dimension: usize) -> bool {
    let init = tensor::DestinationStyle::tied_init(body, tensor);
    match measured(body, entry) {
        Some((other, its_dimension)) => {
            its_dimension == dimension && (other == tensor || Some(other) == init)
        }
        None => entry.constant(body) == Some(tensor::Ranked::of(body, tensor).shape[dimension]),
    }
}

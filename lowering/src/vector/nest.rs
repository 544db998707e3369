//! A nest of loops over the elements of vectors, which is what contractions, outer products and reductions are.
//!
//! One loop runs along the *lanes* of a row, and all others are unrolled. For `c[i, j] += a[i, k] * b[k, j]`:
//!
//! ```text
//! lanes along j, which is parallel:   for i, k:  c[i]    = fma(broadcast(a[i, k]), b[k], c[i])
//! lanes along k, which is reduced:    for i, j:  c[i, j] += reduce(a[i] * transpose(b)[j])
//! ```

use isopass_dialects::arith;
use isopass_dialects::vector::{CombiningKind, Dimensions, Fma, Reduction, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::{Context, NoMatch, Rewriter, Shape, Type, Value, ensure};

use super::build::{self, Parts, assemble, ensure_few_rows, positions};
use super::masked::neutralize;

/// Which kind of loop should run along the lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lanes {
    Parallel,
    Reduced,
}

/// A vector or a scalar, and the loop along each of its dimensions.
pub(super) struct Indexed {
    pub(super) value: Value,
    pub(super) loops: Vec<usize>,
}

/// Multiplies the factors at each point of the loops, and combines the product into the result.
pub(super) struct Nest {
    pub(super) extents: Dimensions,
    /// One or two. Narrow elements are extended to those of the result.
    pub(super) factors: Vec<Indexed>,
    /// Has a dimension for each loop.
    pub(super) mask: Option<Value>,
    pub(super) kind: CombiningKind,
    pub(super) accumulator: Option<Value>,
    /// With no dimensions, it is a scalar.
    pub(super) result: Vector,
    pub(super) result_loops: Vec<usize>,
}

/// The op that combines two elements.
pub(super) fn combiner(ctx: &Context, kind: CombiningKind, element: Type) -> Result<OpKey, NoMatch> {
    let has_sign =
        element != Type::INDEX && ctx.int_width(element).is_some() && !ctx.is_signless_int(element);
    Ok(kind.arith_op(ctx, element).filter(|_| !has_sign).ok_or("arith cannot combine its elements")?)
}

impl Nest {
    /// Builds the result.
    pub(super) fn unroll(&self, rewriter: &mut Rewriter<'_>, lanes: Lanes) -> Result<Value, NoMatch> {
        let (ctx, lane) = (rewriter.ctx(), self.lane_loop(lanes)?);
        let (combine, multiply) = (
            combiner(ctx, self.kind, self.result.element)?,
            combiner(ctx, CombiningKind::Mul, self.result.element)?,
        );
        let extension = self.extension(rewriter)?;
        self.check(rewriter, lane)?;

        let mut rows_of = |value, loops: &[usize]| Rows::new(rewriter, value, loops, lane);
        let all_loops: Vec<usize> = (0..self.extents.len()).collect();
        let mut mask = self.mask.map(|mask| rows_of(mask, &all_loops));
        let mut factors: Vec<Rows> = self.factors.iter().map(|it| rows_of(it.value, &it.loops)).collect();
        let inner_loops: Vec<usize> =
            all_loops.into_iter().filter(|it| *it != lane && !self.result_loops.contains(it)).collect();
        let inner_extents: Dimensions = inner_loops.iter().map(|&number| self.extents[number]).collect();
        let is_parallel = self.result_loops.contains(&lane);
        // Scalar sums start from nothing, and are combined with the accumulator a row at a time.
        let accumulates_last = !is_parallel && self.result.rank() > 0;
        let row_type = build::vector_type(rewriter.ctx(), &[self.extents[lane]], self.result.element);

        let mut point = Shape::from_elem(0, self.extents.len());
        let mut part = |rewriter: &mut Rewriter<'_>, position: &[i64]| {
            let start = self.accumulator.filter(|_| !accumulates_last);
            let mut sum = start.map(|start| build::extract(rewriter, start, position));
            for inner in positions(&inner_extents) {
                let indices = self.result_loops.iter().zip(position).chain(inner_loops.iter().zip(&inner));
                indices.for_each(|(&number, &index)| point[number] = index);
                let mut row_of = |factor: &mut Rows| {
                    let part = factor.at(rewriter, &point);
                    let row = build::broadcast(rewriter, part, &[self.extents[lane]]);
                    extension.map_or(row, |extension| arith::cast(rewriter, extension, row, row_type))
                };
                let (first, second) = (row_of(&mut factors[0]), factors.get_mut(1).map(row_of));
                let mask = mask.as_mut().map(|mask| mask.at(rewriter, &point));
                let step = Step { kind: self.kind, combine, multiply, first, second, mask };
                sum = Some(if is_parallel {
                    step.onto_row(rewriter, sum)
                } else {
                    step.onto_scalar(rewriter, sum)
                });
            }
            sum.expect("each loop runs at least once")
        };
        if self.result.rank() == 0 {
            return Ok(part(rewriter, &[]));
        }
        let sums = assemble(rewriter, &self.result, self.result.rank() - usize::from(is_parallel), part);
        let accumulator = self.accumulator.filter(|_| accumulates_last);
        Ok(accumulator.map_or(sums, |accumulator| arith::binary(rewriter, combine, sums, accumulator)))
    }

    /// A scalable loop cannot be unrolled, so it goes before any wish.
    fn lane_loop(&self, lanes: Lanes) -> Result<usize, NoMatch> {
        let scalable = self.extents.iter().position(|extent| extent.is_scalable);
        let parallel = self.result_loops.last().copied();
        let reduced = self.factors[0].loops.iter().copied().rfind(|it| !self.result_loops.contains(it));
        let wished = if lanes == Lanes::Parallel { parallel.or(reduced) } else { reduced.or(parallel) };
        Ok(scalable.or(wished).ok_or("it has no loop")?)
    }

    fn check(&self, rewriter: &Rewriter<'_>, lane: usize) -> Result<(), NoMatch> {
        let mut unrolled = self.extents.clone();
        let is_scalable = unrolled.remove(lane).is_scalable;
        ensure_few_rows(&unrolled)?;
        let is_last = |loops: &[usize]| loops.last() == Some(&lane) || !loops.contains(&lane);
        let moves =
            !self.factors.iter().all(|it| is_last(&it.loops)) || self.mask.is_some() && lane < unrolled.len();
        ensure(is_last(&self.result_loops) && !(is_scalable && moves), "a scalable dimension would move")?;
        let agrees =
            |dims: &Dimensions, loops: &[usize]| dims.iter().eq(loops.iter().map(|&it| &self.extents[it]));
        let factors_agree =
            self.factors.iter().all(|it| agrees(&Vector::of(rewriter, it.value).dims, &it.loops));
        ensure(factors_agree && agrees(&self.result.dims, &self.result_loops), "its dimensions disagree")
    }

    /// The cast that gives the factors the elements of the result, if they have others.
    fn extension(&self, rewriter: &Rewriter<'_>) -> Result<Option<OpKey>, NoMatch> {
        let ctx = rewriter.ctx();
        let (from, to) = (Vector::of(rewriter, self.factors[0].value).element, self.result.element);
        let float_width = |ty| ctx.float_format(ty).map(|format| format.width());
        let integer_width = |ty| ctx.int_width(ty).filter(|_| ctx.is_signless_int(ty) && ty != Type::INDEX);
        let grows = |from: Option<u32>, to: Option<u32>| from.is_some() && from < to;
        if from == to {
            Ok(None)
        } else if grows(float_width(from), float_width(to)) {
            Ok(Some(arith::EXTF))
        } else {
            ensure(grows(integer_width(from), integer_width(to)), "its factors cannot be extended")?;
            Ok(Some(arith::EXTSI))
        }
    }
}

/// The rows of a vector along the lane loop, or its scalars if it does not depend on that.
struct Rows {
    parts: Parts,
    /// The loops that pick one.
    loops: Vec<usize>,
}

impl Rows {
    fn new(rewriter: &mut Rewriter<'_>, value: Value, loops: &[usize], lane: usize) -> Self {
        let mut order: Vec<usize> = (0..loops.len()).collect();
        order.sort_by_key(|&dimension| loops[dimension] == lane);
        let value = build::transpose(rewriter, value, &order);
        let loops: Vec<usize> = loops.iter().copied().filter(|&number| number != lane).collect();
        Self { parts: Parts::new(rewriter, value, loops.len()), loops }
    }

    fn at(&mut self, rewriter: &mut Rewriter<'_>, point: &[i64]) -> Value {
        let position: Shape = self.loops.iter().map(|&number| point[number]).collect();
        self.parts.at(rewriter, &position)
    }
}

/// The rows that one point of the unrolled loops contributes.
struct Step {
    kind: CombiningKind,
    combine: OpKey,
    multiply: OpKey,
    first: Value,
    second: Option<Value>,
    mask: Option<Value>,
}

impl Step {
    fn product(&self, rewriter: &mut Rewriter<'_>) -> Value {
        self.second.map_or(self.first, |second| arith::binary(rewriter, self.multiply, self.first, second))
    }

    fn onto_row(&self, rewriter: &mut Rewriter<'_>, sum: Option<Value>) -> Value {
        let Some(sum) = sum else { return self.product(rewriter) };
        let ty = rewriter.ty(sum);
        let adds_floats = self.combine.name() == arith::ADDF.name();
        let new = if let Some(second) = self.second.filter(|_| adds_floats) {
            Fma::build(rewriter, self.first, second, sum).result(ty).value()
        } else {
            let product = self.product(rewriter);
            arith::binary(rewriter, self.combine, product, sum)
        };
        self.mask.map_or(new, |mask| arith::select(rewriter, mask, new, sum))
    }

    fn onto_scalar(&self, rewriter: &mut Rewriter<'_>, sum: Option<Value>) -> Value {
        let product = self.product(rewriter);
        let row = self.mask.map_or(product, |mask| neutralize(rewriter, self.kind, product, mask));
        let element = Vector::of(rewriter, row).element;
        Reduction::build(rewriter, self.kind, row, sum).result(element).value()
    }
}

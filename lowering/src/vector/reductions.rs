//! `contract`, `outerproduct`, `multi_reduction` and `scan`.

use isopass_dialects::arith;
use isopass_dialects::vector::{Contract, Dimension, Dimensions, MultiReduction, OuterProduct, Scan, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::{Body, MatchResult, NoMatch, Op, Pattern, Rewriter, ensure};

use super::build::{self, assemble, ensure_few_rows, replace};
use super::nest::{Indexed, Lanes, Nest, combiner};
use super::{lowering, masked, unrolling};

type Describe = fn(&Body, Op) -> Result<Nest, NoMatch>;

pub(super) fn patterns(contraction: Lanes) -> impl Iterator<Item = Pattern> {
    nest_patterns("ContractionOpLowering", Contract::KEY, contraction_nest, contraction)
        .into_iter()
        .chain(nest_patterns(
            "OuterProductOpLowering",
            OuterProduct::KEY,
            outer_product_nest,
            Lanes::Parallel,
        ))
        .chain([unrolling("ScanToArithOps", Scan::KEY, lower_scan)])
}

pub(super) fn multi_reduction_patterns(lanes: Lanes) -> [Pattern; 2] {
    nest_patterns("MultiReductionOpLowering", MultiReduction::KEY, reduction_nest, lanes)
}

/// One for the op alone, and one for a `vector.mask` around it.
fn nest_patterns(name: &'static str, root: OpKey, describe: Describe, lanes: Lanes) -> [Pattern; 2] {
    [
        lowering(name, root, move |rewriter, op| {
            let value = describe(rewriter, op)?.unroll(rewriter, lanes)?;
            replace(rewriter, op, value)
        }),
        masked::around(name, root, move |rewriter, op, mask| {
            Nest { mask: Some(mask), ..describe(rewriter, op)? }.unroll(rewriter, lanes)
        }),
    ]
}

fn contraction_nest(body: &Body, op: Op) -> Result<Nest, NoMatch> {
    let this = Contract::new(body, op);
    let loops_of = |operand| this.loops_of(operand).ok_or("a map is no permutation");
    let factors = vec![
        Indexed { value: this.lhs(), loops: loops_of(Contract::LHS)? },
        Indexed { value: this.rhs(), loops: loops_of(Contract::RHS)? },
    ];
    let mut extents = Dimensions::from_elem(Dimension::UNIT, this.iterator_types().len());
    for factor in &factors {
        factor.loops.iter().zip(Vector::of(body, factor.value).dims).for_each(|(&it, dim)| extents[it] = dim);
    }
    let (result, result_loops) = (Vector::of(body, this.result()), loops_of(Contract::ACC)?);
    ensure(result.rank() > 0 || body.ty(this.result()) == result.element, "its result has no dimensions")?;
    Ok(Nest {
        extents,
        factors,
        mask: None,
        kind: this.kind(),
        accumulator: Some(this.acc()),
        result,
        result_loops,
    })
}

fn outer_product_nest(body: &Body, op: Op) -> Result<Nest, NoMatch> {
    let this = OuterProduct::new(body, op);
    let result = Vector::of(body, this.result());
    let factors = vec![
        Indexed { value: this.lhs(), loops: vec![0] },
        Indexed { value: this.rhs(), loops: (1..result.rank()).collect() },
    ];
    let (extents, result_loops) = (result.dims.clone(), (0..result.rank()).collect());
    Ok(Nest {
        extents,
        factors,
        mask: None,
        kind: this.kind(),
        accumulator: this.acc(),
        result,
        result_loops,
    })
}

fn reduction_nest(body: &Body, op: Op) -> Result<Nest, NoMatch> {
    let this = MultiReduction::new(body, op);
    let (extents, reduced) = (Vector::of(body, this.source()).dims, this.reduction_dims());
    let factors = vec![Indexed { value: this.source(), loops: (0..extents.len()).collect() }];
    let result_loops = (0..extents.len()).filter(|&number| !reduced.contains(&(number as i64))).collect();
    let result = Vector::of(body, this.dest());
    ensure(result.rank() > 0 || body.ty(this.dest()) == result.element, "its result has no dimensions")?;
    Ok(Nest {
        extents,
        factors,
        mask: None,
        kind: this.kind(),
        accumulator: Some(this.acc()),
        result,
        result_loops,
    })
}

/// Moves the scanned dimension to the front, where each step is arithmetic on a whole part. An inclusive scan does not
/// use its initial value.
fn lower_scan(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Scan::new(rewriter, op);
    let (source, initial, is_inclusive) = (this.source(), this.initial_value(), this.inclusive());
    let (whole, scanned) = (Vector::of(rewriter, source), this.reduction_dim() as usize);
    let combine = combiner(rewriter.ctx(), this.kind(), whole.element)?;
    ensure_few_rows(&whole.dims[scanned..=scanned])?;

    let mut order: Vec<usize> = (0..whole.rank()).collect();
    order[..=scanned].rotate_right(1);
    let source = build::transpose(rewriter, source, &order);
    let (fronted, mut total) = (Vector::of(rewriter, source), None);
    let totals = assemble(rewriter, &fronted, 1, |rewriter, position| {
        let term = match position[0] - i64::from(!is_inclusive) {
            -1 => build::extract(rewriter, initial, &[]),
            index => build::extract(rewriter, source, &[index]),
        };
        let next = total.map_or(term, |total| arith::binary(rewriter, combine, total, term));
        *total.insert(next)
    });
    order.sort_unstable();
    order[..=scanned].rotate_left(1);
    let totals = build::transpose(rewriter, totals, &order);
    let last = build::broadcast(rewriter, total.expect("a dimension is not empty"), &fronted.dims[1..]);
    rewriter.replace_op(op, &[totals, last]);
    Ok(())
}

//! `constant_mask`, `create_mask` and `step`.

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::vector::{ConstantMask, CreateMask, Dimension, Step};
use isopass_ir::num::Int;
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, Type, Value, ensure};

use super::build::{self, assemble, ensure_few_elements, positions, replace, result_of};
use super::unrolling;

pub(super) fn patterns(is_narrow: bool) -> [Pattern; 3] {
    [
        unrolling("ConstantMaskOpLowering", ConstantMask::KEY, lower_constant),
        unrolling("CreateMaskOpLowering", CreateMask::KEY, move |rewriter, op| {
            match result_of(rewriter, op).rank() {
                0 | 1 => compare_lanes(rewriter, op, is_narrow),
                _ => peel_dimension(rewriter, op),
            }
        }),
        unrolling("StepToArithConstantOpRewrite", Step::KEY, |rewriter, op| {
            let dims = result_of(rewriter, op).dims;
            ensure_listable(&dims)?;
            let numbers = lane_numbers(rewriter, &dims, Type::INDEX);
            replace(rewriter, op, numbers)
        }),
    ]
}

fn ensure_listable(dims: &[Dimension]) -> MatchResult {
    ensure(dims.iter().all(|dim| !dim.is_scalable), "its length is not known")?;
    ensure_few_elements(dims)
}

fn lower_constant(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (bounds, mask) = (ConstantMask::new(rewriter, op).mask_dim_sizes(), result_of(rewriter, op));
    let is_set = |position: &[i64]| position.iter().zip(&bounds).all(|(index, bound)| index < bound);
    let value = if mask.rank() == 0 || bounds.contains(&0) {
        build::uniform(rewriter, &mask.dims, !bounds.contains(&0))
    } else if mask.is_scalable() {
        // A scalable row is set wholly or not at all.
        let (outer, row) = mask.dims.split_at(mask.rank() - 1);
        assemble(rewriter, &mask, outer.len(), |rewriter, position| {
            build::uniform(rewriter, row, is_set(position))
        })
    } else {
        ensure_few_elements(&mask.dims)?;
        let bits: Vec<Int> =
            positions(&mask.dims).map(|position| Int::from_bool(is_set(&position))).collect();
        let attr = rewriter.ctx().dense_ints_attr(mask.intern(rewriter.ctx()), &bits);
        arith::constant(rewriter, attr)
    };
    replace(rewriter, op, value)
}

/// Each part along the first dimension is the mask of the other bounds, or is clear.
fn peel_dimension(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (bounds, mask) = (rewriter.operands(op).to_vec(), result_of(rewriter, op));
    let part_type = build::vector_type(rewriter.ctx(), &mask.dims[1..], Type::I1);
    let inner = CreateMask::build(rewriter, &bounds[1..]).result(part_type).value();
    let clear = build::uniform(rewriter, &mask.dims[1..], false);
    let value = assemble(rewriter, &mask, 1, |rewriter, position| {
        let index = arith::index_constant(rewriter, position[0]);
        let is_inside = arith::cmpi(rewriter, IntPredicate::Slt, index, bounds[0]);
        arith::select(rewriter, is_inside, inner, clear)
    });
    replace(rewriter, op, value)
}

fn compare_lanes(rewriter: &mut Rewriter<'_>, op: Op, is_narrow: bool) -> MatchResult {
    let (mut bound, dims) = (rewriter.operand(op, 0), result_of(rewriter, op).dims);
    ensure_listable(&dims)?;
    if is_narrow {
        // Without the clamp, a bound beyond 32 bits would wrap.
        for (clamp, limit) in [(arith::MINSI, build::count(&dims)), (arith::MAXSI, 0)] {
            let limit = arith::index_constant(rewriter, limit);
            bound = arith::binary(rewriter, clamp, bound, limit);
        }
    }
    let lane = if is_narrow { Type::I32 } else { Type::I64 };
    let bound = arith::cast(rewriter, arith::INDEX_CAST, bound, lane);
    let (numbers, bounds) = (lane_numbers(rewriter, &dims, lane), build::broadcast(rewriter, bound, &dims));
    let mask = arith::cmpi(rewriter, IntPredicate::Sgt, bounds, numbers);
    replace(rewriter, op, mask)
}

/// `[0, 1, 2, ...]`
fn lane_numbers(rewriter: &mut Rewriter<'_>, dims: &[Dimension], lane: Type) -> Value {
    let ctx = rewriter.ctx();
    let width = ctx.storage_width(lane).expect("a lane holds an integer");
    let numbers: Vec<Int> = (0..build::count(dims)).map(|number| Int::from_i64(width, number)).collect();
    let attr = ctx.dense_ints_attr(build::vector_type(ctx, dims, lane), &numbers);
    arith::constant(rewriter, attr)
}

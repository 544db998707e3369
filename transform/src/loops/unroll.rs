//! Unrolls an `scf.for`.
//!
//! ```text
//! for i in lower..upper step s { B(i) }   =>   for i in lower..split step 3s { B(i); B(i + s*1); B(i + s*2) }
//!                                              for i in split..upper step s  { B(i) }
//! ```
//!
//! `split` never lies beyond the bounds, and `3s` fits the counter's type, so the first loop's counter cannot wrap.
//! Where `3s` does not fit, the second loop runs all the iterations.

use isopass_dialects::arith::{self, IntPredicate, binary, cmpi, constant_int, int_constant, select};
use isopass_dialects::scf::ForOp;
use isopass_ir::{Body, InsertPoint, Mapping, Op, Rewriter, Value};

/// The most ops that the unrolled body of a loop may have.
const MAX_UNROLLED_OPS: usize = 1 << 22;

const LOWER: usize = 0;
const UPPER: usize = 1;
const STEP: usize = 2;
const FIRST_INIT: usize = 3;

/// How the iterations are shared between the two loops.
struct Plan {
    split: Value,
    wide_step: Value,
    has_remainder: bool,
}

/// On failure the loop is as it was, and the reason completes "because ...".
pub(crate) fn unroll(body: &mut Body, main: ForOp, factor: i64) -> Result<(), &'static str> {
    let size = body
        .walk_block(main.block(body), isopass_ir::WalkOrder::Pre)
        .map(|op| 1 + body.nested(op).map_or(0, isopass_ir::Body::op_count))
        .sum::<usize>()
        - 1;
    if size == 0 {
        return Ok(());
    }
    let (known, known_step) = (Known::of(body, main), read_constant(body, main, STEP));
    if known_step.is_some_and(|step| step <= 0) {
        return Err("its step is not positive");
    }
    if let Some(known) = known.filter(|_| factor == 1) {
        if known.trips() == 1 {
            simplify(body, main);
        }
        return Ok(());
    }
    if known_step.unwrap_or(1) * i128::from(factor) > largest_count(body, main) {
        simplify(body, main);
        return Ok(());
    }
    let runs_unrolled = known.is_none_or(|known| known.trips() >= factor.into());
    if runs_unrolled && (size + 3).saturating_mul(factor as usize) > MAX_UNROLLED_OPS {
        return Err("its body would have more than 4 million ops");
    }
    let mut rewriter = Rewriter::before(body, main.op());
    let plan = match known {
        Some(known) => known.plan(&mut rewriter, main, factor),
        None if counts_up_from_zero(&rewriter, main) => plan_from_zero(&mut rewriter, main, factor),
        None => plan_at_run_time(&mut rewriter, main, factor),
    };
    let step = main.step(body);
    if plan.has_remainder {
        add_remainder_loop(body, main, plan.split);
    }
    body.set_operand(main.op(), UPPER, plan.split);
    body.set_operand(main.op(), STEP, plan.wide_step);
    if runs_unrolled {
        repeat_body(body, main, step, factor);
    }
    simplify(body, main);
    Ok(())
}

/// Constant bounds and step, read as the loop compares them.
#[derive(Clone, Copy)]
struct Known {
    lower: i128,
    upper: i128,
    step: i128,
}

impl Known {
    fn of(body: &Body, it: ForOp) -> Option<Self> {
        let read = |operand| read_constant(body, it, operand);
        Some(Self { lower: read(LOWER)?, upper: read(UPPER)?, step: read(STEP)? })
    }

    /// The step must be positive.
    fn trips(self) -> i128 {
        ((self.upper - self.lower).max(0) + self.step - 1) / self.step
    }

    fn plan(self, rewriter: &mut Rewriter<'_>, it: ForOp, factor: i64) -> Plan {
        let wide_step = self.step * i128::from(factor);
        let mut split = self.lower + self.trips() / i128::from(factor) * wide_step;
        if split > largest_count(rewriter, it) {
            split -= wide_step;
        }
        let (ty, has_remainder) = (rewriter.ty(it.step(rewriter)), split < self.upper);
        let split =
            if has_remainder { int_constant(rewriter, ty, split as i64) } else { it.upper_bound(rewriter) };
        Plan { split, wide_step: int_constant(rewriter, ty, wide_step as i64), has_remainder }
    }
}

/// A bound or the step as the loop compares it, if it is a constant of at most [`largest_count`].
fn read_constant(body: &Body, it: ForOp, operand: usize) -> Option<i128> {
    let int = constant_int(body, body.operand(it.op(), operand))?;
    let number = if it.is_unsigned(body) { i128::from(int.to_u64()?) } else { i128::from(int.to_i64()?) };
    (number <= largest_count(body, it)).then_some(number)
}

/// The largest value of the counter's type that a constant can be made of.
fn largest_count(body: &Body, it: ForOp) -> i128 {
    let width = body.ctx().storage_width(body.ty(it.step(body))).unwrap_or_default();
    // A constant is made from an `i64`, whose sign would spread into a wider type.
    let bits = if width > 64 { 63 } else { width.saturating_sub(u32::from(!it.is_unsigned(body))) };
    (1 << bits) - 1
}

fn counts_up_from_zero(body: &Body, it: ForOp) -> bool {
    let is = |operand, number| read_constant(body, it, operand) == Some(number);
    !it.is_unsigned(body) && is(LOWER, 0) && is(STEP, 1)
}

/// The arithmetic that mlir-opt builds. With any other lower bound or step it can make an empty loop run.
fn plan_from_zero(rewriter: &mut Rewriter<'_>, it: ForOp, factor: i64) -> Plan {
    let [lower, upper, step] = [LOWER, UPPER, STEP].map(|operand| rewriter.operand(it.op(), operand));
    let ty = rewriter.ty(step);
    let distance = binary(rewriter, arith::SUBI, upper, lower);
    let one = int_constant(rewriter, ty, 1);
    let slack = binary(rewriter, arith::SUBI, step, one);
    let padded = binary(rewriter, arith::ADDI, distance, slack);
    let trips = binary(rewriter, arith::DIVUI, padded, step);
    let factor = int_constant(rewriter, ty, factor);
    let left_over = binary(rewriter, arith::REMSI, trips, factor);
    let unrolled_trips = binary(rewriter, arith::SUBI, trips, left_over);
    let covered = binary(rewriter, arith::MULI, unrolled_trips, step);
    let split = binary(rewriter, arith::ADDI, lower, covered);
    Plan { split, wide_step: binary(rewriter, arith::MULI, step, factor), has_remainder: true }
}

/// Splits at `upper - (upper - lower) % wide_step`, or at `lower` if the loop is empty or its step too large.
///
/// Read as unsigned, the distance between the bounds of a loop that runs is exact. For `-100..100 : i8` and a wide step
/// of 60 it is 200, which leaves 20, so the split is at 80.
fn plan_at_run_time(rewriter: &mut Rewriter<'_>, it: ForOp, factor: i64) -> Plan {
    let [lower, upper, step] = [LOWER, UPPER, STEP].map(|operand| rewriter.operand(it.op(), operand));
    let ty = rewriter.ty(step);
    let less = if it.is_unsigned(rewriter) { IntPredicate::Ult } else { IntPredicate::Slt };
    let runs = cmpi(rewriter, less, lower, upper);
    let times = int_constant(rewriter, ty, factor);
    let product = binary(rewriter, arith::MULI, step, times);
    let (is_unrolled, wide_step) = if read_constant(rewriter, it, STEP).is_some() {
        (runs, product)
    } else {
        let largest_step = largest_count(rewriter, it) / i128::from(factor);
        let [zero, one, largest_step] = [0, 1, largest_step as i64].map(|it| int_constant(rewriter, ty, it));
        // The step of a loop that does not run may be anything: zero, or even poison.
        let used_step = select(rewriter, runs, step, zero);
        // Zero wraps around, so one comparison tests both ends.
        let below_step = binary(rewriter, arith::SUBI, used_step, one);
        let fits = cmpi(rewriter, IntPredicate::Ult, below_step, largest_step);
        (fits, select(rewriter, fits, product, one))
    };
    let distance = binary(rewriter, arith::SUBI, upper, lower);
    let left_over = binary(rewriter, arith::REMUI, distance, wide_step);
    let end = binary(rewriter, arith::SUBI, upper, left_over);
    Plan { split: select(rewriter, is_unrolled, end, lower), wide_step, has_remainder: true }
}

fn add_remainder_loop(body: &mut Body, main: ForOp, split: Value) {
    let mut rewriter = Rewriter::before(body, main.op());
    let copy = rewriter.at(InsertPoint::After(main.op())).add_clone(main.op(), &mut Mapping::new());
    body.set_operand(copy, LOWER, split);
    for (number, (midway, last)) in body.results(main.op()).zip(body.results(copy)).enumerate() {
        body.replace_uses(midway, last);
        body.set_operand(copy, FIRST_INIT + number, midway);
    }
    ForOp::of(body, copy).into_iter().for_each(|remainder| simplify(body, remainder));
}

fn repeat_body(body: &mut Body, it: ForOp, step: Value, factor: i64) {
    let (end, counter, loc) = (it.terminator(body), it.induction_variable(body), body.loc(it.op()));
    let originals: Vec<Op> = body.ops(it.block(body)).filter(|&op| op != end).collect();
    let (arguments, yielded) = (it.iter_args(body).to_vec(), body.operands(end).to_vec());
    let (mut carried, needs_counter) = (yielded.clone(), body.is_used(counter));
    let mut rewriter = Rewriter::new(body, InsertPoint::Before(end), loc);
    for copy in 1..factor {
        let mut mapping = Mapping::new();
        arguments.iter().zip(&carried).for_each(|(&argument, &value)| mapping.map_value(argument, value));
        if needs_counter {
            let ty = rewriter.ty(counter);
            let number = int_constant(&mut rewriter, ty, copy);
            let offset = binary(&mut rewriter, arith::MULI, step, number);
            mapping.map_value(counter, binary(&mut rewriter, arith::ADDI, counter, offset));
        }
        for &op in &originals {
            rewriter.add_clone(op, &mut mapping);
        }
        carried = yielded.iter().map(|&value| mapping.value(value).unwrap_or(value)).collect();
    }
    body.set_operands(end, &carried);
}

/// Erases a loop that is known not to run, and inlines one that is known to run once.
fn simplify(body: &mut Body, it: ForOp) {
    let trips = Known::of(body, it).filter(|known| known.step > 0).map(Known::trips);
    let (inits, end, block) = (it.inits(body).to_vec(), it.terminator(body), it.block(body));
    let mut rewriter = Rewriter::before(body, it.op());
    match trips {
        Some(0) => rewriter.replace_op(it.op(), &inits),
        Some(1) => {
            let arguments: Vec<Value> = [it.lower_bound(&rewriter)].into_iter().chain(inits).collect();
            rewriter.splice_block(block, InsertPoint::Before(it.op()), &arguments);
            let results = rewriter.operands(end).to_vec();
            rewriter.erase_op(end);
            rewriter.replace_op(it.op(), &results);
        }
        _ => {}
    }
}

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
use isopass_dialects::scf::For;
use isopass_ir::{Body, InsertPoint, Mapping, Op, Rewriter, Value};

/// The most ops that the unrolled body of a loop may have.
const MAX_UNROLLED_OPS: usize = 1 << 22;

/// How the iterations are shared between the two loops.
struct Plan {
    split: Value,
    wide_step: Value,
    has_remainder: bool,
}

/// On failure the loop is as it was, and the reason completes "because ...".
pub(crate) fn unroll(body: &mut Body, main: Op, factor: i64) -> Result<(), &'static str> {
    let original = For::new(body, main);
    let step = original.step();
    let size = body
        .walk_block(original.block(), isopass_ir::WalkOrder::Pre)
        .map(|op| 1 + body.nested(op).map_or(0, isopass_ir::Body::op_count))
        .sum::<usize>()
        - 1;
    if size == 0 {
        return Ok(());
    }
    let (known, known_step) = (Known::of(original), read_constant(original, step));
    if known_step.is_some_and(|step| step <= 0) {
        return Err("its step is not positive");
    }
    if let Some(known) = known.filter(|_| factor == 1) {
        if known.trips() == 1 {
            simplify(body, main);
        }
        return Ok(());
    }
    if known_step.unwrap_or(1) * i128::from(factor) > largest_count(original) {
        simplify(body, main);
        return Ok(());
    }
    let runs_unrolled = known.is_none_or(|known| known.trips() >= factor.into());
    if runs_unrolled && (size + 3).saturating_mul(factor as usize) > MAX_UNROLLED_OPS {
        return Err("its body would have more than 4 million ops");
    }
    let mut rewriter = Rewriter::before(body, main);
    let plan = match known {
        Some(known) => known.plan(&mut rewriter, main, factor),
        None if counts_up_from_zero(For::new(&rewriter, main)) => plan_from_zero(&mut rewriter, main, factor),
        None => plan_at_run_time(&mut rewriter, main, factor),
    };

    if plan.has_remainder {
        add_remainder_loop(body, main, plan.split);
    }
    body.set_operand(main, For::UPPER_BOUND, plan.split);
    body.set_operand(main, For::STEP, plan.wide_step);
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
    fn of(this: For<'_>) -> Option<Self> {
        let read = |value| read_constant(this, value);
        Some(Self {
            lower: read(this.lower_bound())?,
            upper: read(this.upper_bound())?,
            step: read(this.step())?,
        })
    }

    /// The step must be positive.
    fn trips(self) -> i128 {
        ((self.upper - self.lower).max(0) + self.step - 1) / self.step
    }

    fn plan(self, rewriter: &mut Rewriter<'_>, op: Op, factor: i64) -> Plan {
        let this = For::new(rewriter, op);
        let (ty, upper) = (this.type_of(this.step()), this.upper_bound());
        let wide_step = self.step * i128::from(factor);
        let mut split = self.lower + self.trips() / i128::from(factor) * wide_step;
        if split > largest_count(this) {
            split -= wide_step;
        }
        let has_remainder = split < self.upper;
        let split = if has_remainder { int_constant(rewriter, ty, split as i64) } else { upper };
        Plan { split, wide_step: int_constant(rewriter, ty, wide_step as i64), has_remainder }
    }
}

/// A bound or the step as the loop compares it, if it is a constant of at most [`largest_count`].
fn read_constant(this: For<'_>, value: Value) -> Option<i128> {
    let int = constant_int(this.body, value)?;
    let number = if this.unsigned_cmp() { i128::from(int.to_u64()?) } else { i128::from(int.to_i64()?) };
    (number <= largest_count(this)).then_some(number)
}

/// The largest value of the counter's type that a constant can be made of.
fn largest_count(this: For<'_>) -> i128 {
    let width = this.ctx().storage_width(this.type_of(this.step())).unwrap_or_default();
    // A constant is made from an `i64`, whose sign would spread into a wider type.
    let bits = if width > 64 { 63 } else { width.saturating_sub(u32::from(!this.unsigned_cmp())) };
    (1 << bits) - 1
}

fn counts_up_from_zero(this: For<'_>) -> bool {
    let is = |value, number| read_constant(this, value) == Some(number);
    !this.unsigned_cmp() && is(this.lower_bound(), 0) && is(this.step(), 1)
}

/// The arithmetic that mlir-opt builds. With any other lower bound or step it can make an empty loop run.
fn plan_from_zero(rewriter: &mut Rewriter<'_>, op: Op, factor: i64) -> Plan {
    let this = For::new(rewriter, op);
    let ([lower, upper], step) = (this.bounds(), this.step());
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
fn plan_at_run_time(rewriter: &mut Rewriter<'_>, op: Op, factor: i64) -> Plan {
    let this = For::new(rewriter, op);
    let ([lower, upper], step) = (this.bounds(), this.step());
    let ty = rewriter.ty(step);
    let (is_step_known, largest) = (read_constant(this, step).is_some(), largest_count(this));
    let less = if this.unsigned_cmp() { IntPredicate::Ult } else { IntPredicate::Slt };
    let runs = cmpi(rewriter, less, lower, upper);
    let times = int_constant(rewriter, ty, factor);
    let product = binary(rewriter, arith::MULI, step, times);
    let (is_unrolled, wide_step) = if is_step_known {
        (runs, product)
    } else {
        let largest_step = largest / i128::from(factor);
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

fn add_remainder_loop(body: &mut Body, main: Op, split: Value) {
    let mut rewriter = Rewriter::before(body, main);
    let copy = rewriter.at(InsertPoint::After(main)).add_clone(main, &mut Mapping::new());
    body.set_operand(copy, For::LOWER_BOUND, split);
    for (number, (midway, last)) in body.results(main).zip(body.results(copy)).enumerate() {
        body.replace_uses(midway, last);
        body.set_operand(copy, For::INIT_ARGS + number, midway);
    }
    simplify(body, copy);
}

fn repeat_body(body: &mut Body, op: Op, step: Value, factor: i64) {
    let this = For::new(body, op);
    let (end, counter, loc) = (this.terminator(), this.induction_variable(), body.loc(op));
    let originals: Vec<Op> = body.ops(this.block()).filter(|&op| op != end).collect();
    let (arguments, yielded) = (this.iter_args().to_vec(), body.operands(end).to_vec());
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
fn simplify(body: &mut Body, op: Op) {
    let this = For::new(body, op);
    let lower = this.lower_bound();
    let trips = Known::of(this).filter(|known| known.step > 0).map(Known::trips);
    let (inits, end, block) = (this.init_args().to_vec(), this.terminator(), this.block());
    let mut rewriter = Rewriter::before(body, op);
    match trips {
        Some(0) => rewriter.replace_op(op, &inits),
        Some(1) => {
            let arguments: Vec<Value> = [lower].into_iter().chain(inits).collect();
            rewriter.splice_block(block, InsertPoint::Before(op), &arguments);
            let results = rewriter.operands(end).to_vec();
            rewriter.erase_op(end);
            rewriter.replace_op(op, &results);
        }
        _ => {}
    }
}

//! `scf.for` and `scf.while`.

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::{cf, scf};
use isopass_ir::{Body, InsertPoint, NoMatch, Op, Rewriter, Value};
use smallvec::SmallVec;

use super::{Gap, NewLoops, loop_hints};

/// ```text
/// head:                br test(lower, inits)
/// test(%i, %carried):  cond_br %i < upper, work, tail
/// work:                ...; br test(%i + step, yielded)
/// tail:                uses %carried as the results
/// ```
pub(super) fn lower_for(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::For::new(rewriter, op);
    let (upper, step, counter) = (this.upper_bound(), this.step(), this.induction_variable());
    let (region, test, last) = (this.region(), this.block(), this.terminator());
    let first_values: SmallVec<[Value; 4]> =
        [this.lower_bound()].into_iter().chain(this.init_args()).collect();
    let results = SmallVec::<[Value; 4]>::from_slice(this.iter_args());
    let below = if this.unsigned_cmp() { IntPredicate::Ult } else { IntPredicate::Slt };
    let (may_wrap, hints) = (last_step_may_wrap(rewriter, this), loop_hints(rewriter, op));

    let gap = Gap::open(rewriter, op);
    let work = rewriter.split_block(InsertPoint::Start(test)).expect("the block is in a region");
    gap.fill(rewriter, region);
    cf::Br::build(&mut rewriter.at(InsertPoint::End(gap.head)), &first_values, test).finish();

    let at_test = &mut rewriter.at(InsertPoint::End(test));
    let goes_on = arith::cmpi(at_test, below, counter, upper);
    cf::CondBr::build(at_test, goes_on, &[], &[], work, gap.tail).finish();

    let at_latch = &mut rewriter.at(InsertPoint::Before(last));
    let mut next = arith::binary(at_latch, arith::ADDI, counter, step);
    if may_wrap {
        // The counter is below the bound, so their distance is right as an unsigned number.
        let distance = arith::binary(at_latch, arith::SUBI, upper, counter);
        let has_room = arith::cmpi(at_latch, IntPredicate::Ugt, distance, step);
        next = arith::select(at_latch, has_room, next, upper);
    }
    let next_values: SmallVec<[Value; 4]> = [next].into_iter().chain(at_latch.operands(last)).collect();
    cf::Br::build(at_latch, &next_values, test).attrs(hints).finish();
    rewriter.erase_op(last);
    rewriter.replace_op(op, &results);
    Ok(NewLoops::new())
}

/// Whether the step past the upper bound may wrap, and so land below it: `0 to 127 step 2` as `i8` goes from 126 to
/// -128. A counter of 64 bits is taken to have room unless constants say otherwise.
fn last_step_may_wrap(body: &Body, this: scf::For<'_>) -> bool {
    let width = body.ctx().storage_width(body.ty(this.step())).unwrap_or(64);
    match (arith::constant_int(body, this.upper_bound()), arith::constant_int(body, this.step())) {
        (_, Some(step)) if step.is_one() => false,
        (Some(upper), Some(step)) => {
            let past = upper.add(step);
            if this.unsigned_cmp() { past.ucmp(upper).is_lt() } else { past.scmp(upper).is_lt() }
        }
        _ => width < 64,
    }
}

/// ```text
/// head:    br before(inits)
/// before:  ...; cond_br %condition, after(passed), tail
/// after:   ...; br before(yielded)
/// tail:    uses what was passed as the results
/// ```
///
/// If `after` only hands back its arguments, `before` branches to itself instead.
pub(super) fn lower_while(rewriter: &mut Rewriter<'_>, op: Op) -> Result<NewLoops, NoMatch> {
    let this = scf::While::new(rewriter, op);
    let (regions, before, after) = ([this.before(), this.after()], this.before_block(), this.after_block());
    let (inits, last, hints) = (this.inits().to_vec(), this.terminator(), loop_hints(rewriter, op));
    let (test, condition, passed) = (this.test().op, this.test().condition(), this.test().args().to_vec());
    let yielded = rewriter.operands(last).to_vec();
    let only_hands_back = rewriter.block_len(after) == 1 && yielded[..] == *rewriter.args(after);

    let gap = Gap::open(rewriter, op);
    gap.fill(rewriter, regions[0]);
    cf::Br::build(&mut rewriter.at(InsertPoint::End(gap.head)), &inits, before).finish();
    if only_hands_back {
        let at_test = &mut rewriter.at(InsertPoint::Before(test));
        cf::CondBr::build(at_test, condition, &passed, &[], before, gap.tail).attrs(hints).finish();
    } else {
        gap.fill(rewriter, regions[1]);
        let at_test = &mut rewriter.at(InsertPoint::Before(test));
        cf::CondBr::build(at_test, condition, &passed, &[], after, gap.tail).finish();
        cf::Br::build(&mut rewriter.at(InsertPoint::Before(last)), &yielded, before).attrs(hints).finish();
        rewriter.erase_op(last);
    }
    rewriter.erase_op(test);
    rewriter.replace_op(op, &passed);
    Ok(NewLoops::new())
}

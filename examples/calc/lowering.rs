//! A conversion that turns `calc` into arith and scf.

use isopass::dialects::arith::{self, IntPredicate};
use isopass::dialects::scf::{self, For};
use isopass::passes::conversion::{Conversion, Target, TypeConverter, conversion_pass};
use isopass::prelude::*;

use crate::dialect::{ADD, Binary, If, LESS, MUL, Number, SUB, Sum, Yield};

/// The pass fails if an op of `calc` remains. The language has only `i64`, so no type changes.
pub(crate) fn pass() -> PassDef {
    conversion_pass("lower-calc", "Lowers calc to arith and scf", |_setup| {
        let target = Target::partial().illegal_dialect("calc");
        Ok(Conversion::new(target, TypeConverter::identity()).patterns(patterns()))
    })
}

fn patterns() -> [Pattern; 8] {
    [
        Pattern::new("LowerNumber", number).root(Number::KEY),
        one_to_one("LowerAdd", ADD, arith::ADDI),
        one_to_one("LowerSub", SUB, arith::SUBI),
        one_to_one("LowerMul", MUL, arith::MULI),
        one_to_one("LowerYield", Yield::KEY, scf::YIELD),
        Pattern::new("LowerLess", less).root(LESS),
        Pattern::new("LowerIf", choice).root(If::KEY),
        Pattern::new("LowerSum", sum).root(Sum::KEY),
    ]
}

fn one_to_one(name: &'static str, from: OpKey, to: OpKey) -> Pattern {
    let pattern = Pattern::new(name, move |rewriter, op| {
        let operands = rewriter.operands(op).collect::<Vec<_>>();
        rewriter.build(to).operands(operands).replace(op);
        Ok(())
    });
    pattern.root(from)
}

fn number(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let value = Number::new(rewriter, op).value();
    let constant = arith::constant(rewriter, value);
    rewriter.replace_op(op, &[constant]);
    Ok(())
}

fn less(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Binary::new(rewriter, op);
    let (lhs, rhs) = (this.lhs(), this.rhs());
    let is_less = arith::cmpi(rewriter, IntPredicate::Slt, lhs, rhs);
    arith::Cast::build(rewriter, arith::EXTUI, is_less).result(Type::I64).replace(op);
    Ok(())
}

fn choice(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let old = If::new(rewriter, op);
    let (condition, yes, no) = (old.condition(), old.yes(), old.no());
    let zero = arith::int_constant(rewriter, Type::I64, 0);
    let holds = arith::cmpi(rewriter, IntPredicate::Ne, condition, zero);
    let new = scf::If::build(rewriter, holds).result(Type::I64).finish();
    let lowered = scf::If::new(rewriter, new);
    for (from, into) in [(yes, lowered.then_region()), (no, lowered.else_region())] {
        rewriter.take_blocks(from, into);
    }
    rewriter.replace_with(op, new);
    Ok(())
}

fn sum(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let old = Sum::new(rewriter, op);
    let term = rewriter.only_block(old.term()).ok_or("it has no term")?;
    let (count, term_end) = (old.count(), rewriter.last_op(term).ok_or("its term is empty")?);
    let [zero, one] = [0, 1].map(|value| arith::int_constant(rewriter, Type::I64, value));
    let new = For::build_with_block(rewriter, [zero, count, one], &[zero]);
    let counting = For::new(rewriter, new);
    let (counter, so_far) = (counting.induction_variable(), counting.iter_args()[0]);
    let end = counting.terminator();

    rewriter.splice_block(term, InsertPoint::Before(end), &[counter]);
    let addend = Yield::new(rewriter, term_end).value();
    rewriter.erase_op(term_end);
    let total = arith::binary(&mut rewriter.at(InsertPoint::Before(end)), arith::ADDI, so_far, addend);
    rewriter.set_operands(end, &[total]);
    rewriter.replace_with(op, new);
    Ok(())
}

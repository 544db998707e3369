//! A pattern, and a pass made of it.

use isopass::dialects::arith;
use isopass::prelude::*;

pub(crate) fn strength_reduce() -> PassDef {
    let shift = Pattern::new("MultiplyByShifting", |rewriter, op| {
        let (value, factor) = (rewriter.operand(op, 0), rewriter.operand(op, 1));
        let factor = arith::constant_i64(rewriter, factor).ok_or("the factor is not constant")?;
        ensure(factor > 1 && factor.count_ones() == 1, "the factor is no power of two")?;
        let ty = rewriter.ty(value);
        let distance = arith::int_constant(rewriter, ty, factor.ilog2().into());
        rewriter.build(arith::SHLI).operands([value, distance]).replace(op);
        Ok(())
    });
    pattern_pass("strength-reduce", "Turns multiplications into shifts", [shift.root(arith::MULI)])
}

pub(crate) fn show() -> crate::Shown {
    let compiler = Compiler::new().with_pass(strength_reduce());
    Ok(compiler.compile(crate::SAMPLE, "builtin.module(strength-reduce)")?.ir)
}

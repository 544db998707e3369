//! A dialect: syntax, checks and folds come from each op's definition.

use isopass::dialects::arith;
use isopass::prelude::*;

pub(crate) fn bits() -> Dialect {
    let unary = |name| {
        let word = TypeConstraint::exactly("i64");
        OpDef::new(name).operand("word", word.clone()).result("result", word).pure().format("$word attr-dict")
    };
    let count = unary("bits.count").fold(|body, _, constants| {
        let word = constants[0].and_then(|word| body.ctx().as_i64(word));
        word.map(|word| body.ctx().i64_attr(Type::I64, word.count_ones().into())).into()
    });
    let reverse = unary("bits.reverse").traits(Traits::INVOLUTION);
    Dialect::new("bits").ops([count, reverse]).constants(arith::materialize)
}

pub(crate) fn show() -> crate::Shown {
    let text = "func.func @f(%x: i64) -> (i64, i64) {
      %seven = arith.constant 7 : i64
      %ones = bits.count %seven
      %mirror = bits.reverse %x
      %same = bits.reverse %mirror
      return %ones, %same : i64, i64
    }";
    Ok(Compiler::new().with_dialect(bits())?.compile(text, "builtin.module(canonicalize)")?.ir)
}

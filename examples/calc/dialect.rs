//! The `calc` dialect: one op for each construct of the language.

use isopass::prelude::*;

pub(crate) const NUMBER: OpKey = OpKey::new("calc.number");
pub(crate) const ADD: OpKey = OpKey::new("calc.add");
pub(crate) const SUB: OpKey = OpKey::new("calc.sub");
pub(crate) const MUL: OpKey = OpKey::new("calc.mul");
pub(crate) const LESS: OpKey = OpKey::new("calc.less");
pub(crate) const IF: OpKey = OpKey::new("calc.if");
pub(crate) const SUM: OpKey = OpKey::new("calc.sum");
pub(crate) const YIELD: OpKey = OpKey::new("calc.yield");

const INT: TypeConstraint = TypeConstraint::exactly("i64");

pub(crate) fn calc() -> Dialect {
    let expression = |name| OpDef::new(name).result("result", INT);
    let number =
        expression(NUMBER).prop(Prop::new("value", AttrConstraint::I64)).pure().format("$value attr-dict");
    let binary = |name| {
        expression(name).operand("lhs", INT).operand("rhs", INT).pure().format("$lhs `,` $rhs attr-dict")
    };
    let choice = expression(IF)
        .summary("The value of the first region if the condition is not zero, and else that of the second")
        .operand("condition", INT)
        .region("yes", RegionShape::OneBlock)
        .region("no", RegionShape::OneBlock)
        .recursive_effects()
        .format("$condition $yes `else` $no attr-dict");
    let sum = expression(SUM)
        .summary("Adds up the region's value for each argument from zero to below the count")
        .operand("count", INT)
        .region("term", RegionShape::OneBlock)
        .recursive_effects()
        .format("$count $term attr-dict");
    let give = OpDef::new(YIELD)
        .operand("value", INT)
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([IF, SUM])
        .format("$value attr-dict");
    Dialect::new("calc").ops([ADD, SUB, MUL, LESS].map(binary)).ops([number, choice, sum, give])
}

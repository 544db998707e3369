//! The `calc` dialect: one op for each construct of the language.

use isopass::ir::ops;
use isopass::prelude::*;

pub(crate) const ADD: OpKey = OpKey::new("calc.add");
pub(crate) const SUB: OpKey = OpKey::new("calc.sub");
pub(crate) const MUL: OpKey = OpKey::new("calc.mul");
pub(crate) const LESS: OpKey = OpKey::new("calc.less");

const INT: TypeConstraint = TypeConstraint::exactly("i64");

ops! {
    /// A literal.
    pub(crate) op Number = "calc.number" {
        prop value: AttrConstraint::I64;
        result result: INT;
        .pure()
        .format("$value attr-dict")
    }

    /// An operator between two numbers.
    pub(crate) family Binary {
        operand lhs: INT;
        operand rhs: INT;
        result result: INT;
        .pure()
        .format("$lhs `,` $rhs attr-dict")
    }

    /// The value of the first region if the condition is not zero, and else that of the second.
    pub(crate) op If = "calc.if" {
        operand condition: INT;
        result result: INT;
        region yes: RegionShape::OneBlock;
        region no: RegionShape::OneBlock;
        .recursive_effects()
        .format("$condition $yes `else` $no attr-dict")
    }

    /// Adds up the region's value for each argument from zero to below the count.
    pub(crate) op Sum = "calc.sum" {
        operand count: INT;
        result result: INT;
        region term: RegionShape::OneBlock;
        .recursive_effects()
        .format("$count $term attr-dict")
    }

    /// Gives the value of a region.
    pub(crate) op Yield = "calc.yield" {
        operand value: INT;
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([If::KEY, Sum::KEY])
        .format("$value attr-dict")
    }
}

pub(crate) fn calc() -> Dialect {
    let operators = [(ADD, "Adds"), (SUB, "Subtracts"), (MUL, "Multiplies"), (LESS, "1 if less, and else 0")];
    Dialect::new("calc").ops(operators.map(|(name, summary)| Binary::define(name, summary))).ops([
        Number::definition(),
        If::definition(),
        Sum::definition(),
        Yield::definition(),
    ])
}

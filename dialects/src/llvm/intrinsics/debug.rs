//! The ops that tie values to the variables and labels of the source.

use isopass_ir::ops;

use super::{Table, plain};
use crate::llvm::constraints::{LLVM_TYPE, POINTER};
use crate::llvm::slots;
use crate::llvm::{DiExpression, DiLabel, DiLocalVariable};

pub(super) fn add(table: &mut Table) {
    table.add_declared(DbgDeclare::KEY, DbgDeclare::definition(), plain().special());
    table.add_declared(DbgValue::KEY, DbgValue::definition(), plain().special());
    table.add_declared(DbgLabel::KEY, DbgLabel::definition(), plain().special());
}

const NO_STEPS: &str = "#llvm.di_expression<>";

ops! {
    /// Says where a variable lives, for the whole of its scope.
    pub op DbgDeclare = "llvm.intr.dbg.declare" {
        operand addr: POINTER;
        prop varInfo: DiLocalVariable::constraint();
        prop locationExpr: DiExpression::constraint() = NO_STEPS;
        .extension(slots::DECLARE)
        .format("qualified($varInfo) (qualified($locationExpr)^)? `=` $addr `:` type($addr) attr-dict")
    }

    /// Says what value a variable has from here on.
    pub op DbgValue = "llvm.intr.dbg.value" {
        operand value: LLVM_TYPE;
        prop varInfo: DiLocalVariable::constraint();
        prop locationExpr: DiExpression::constraint() = NO_STEPS;
        .extension(slots::MENTION)
        .format("qualified($varInfo) (qualified($locationExpr)^)? `=` $value `:` type($value) attr-dict")
    }

    /// Says that a label of the source is here.
    pub op DbgLabel = "llvm.intr.dbg.label" {
        prop label: DiLabel::constraint();
        .format("$label attr-dict")
    }
}

//! Location expressions: how a debugger gets from a value of the program to a variable of the source.

use std::sync::LazyLock;

use isopass_ir::def::{AttrDef, EnumDef, ParamParser, ParamPrinter};
use isopass_ir::text::ParseResult;
use isopass_ir::{Attr, Param, define_attr};

use super::{dwarf_encodings, dwarf_operations};

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![DiExpression::definition(), DiExpressionStep::definition()]
}

/// The operation whose second argument is an encoding.
const CONVERT: u64 = 0x1001;

static OPERATIONS: LazyLock<EnumDef> = LazyLock::new(dwarf_operations);
static ENCODINGS: LazyLock<EnumDef> = LazyLock::new(dwarf_encodings);

define_attr! {
    /// `<[DW_OP_deref, DW_OP_LLVM_fragment(0, 32)]>`
    pub struct DiExpression("llvm.di_expression") {
        operations: Vec<Attr> => attr(DiExpressionStep::constraint()).delimited(b'[', b']').default_empty(),
    }
    .format("`<` $operations `>`")
}

define_attr! {
    /// One step of a [`DiExpression`].
    pub struct DiExpressionStep("llvm.di_expression_elem") {
        opcode: u64 => cases(dwarf_operations()),
        arguments: Vec<u64>,
    }
    .syntax(parse_step, print_step)
}

fn parse_step(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    let (opcode, mut arguments) = (p.enum_value(&OPERATIONS)?, Vec::new());
    if p.peek() == b'(' {
        arguments = p.delimited(b'(', b')', |p| match p.peek() {
            b'D' if opcode == CONVERT => p.enum_value(&ENCODINGS),
            b'-' => p.integer().map(i64::cast_unsigned),
            _ => p.unsigned(),
        })?;
    }
    Ok(DiExpressionStep::pack(opcode, &arguments))
}

fn print_step(p: &mut dyn ParamPrinter<'_>, step: DiExpressionStep<'_>) {
    p.enum_value(&OPERATIONS, step.opcode());
    if step.arguments().is_empty() {
        return;
    }
    p.text("(");
    p.list(step.arguments().iter().enumerate(), |p, (index, &argument)| {
        match ENCODINGS.case_of(argument).filter(|_| step.opcode() == CONVERT && index > 0) {
            Some(encoding) => p.text(encoding),
            None => p.unsigned(argument),
        }
    });
    p.text(")");
}

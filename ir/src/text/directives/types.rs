//! Directives that spell the types of operands and results.

use crate::definition::format::Sort::{Operands, Text, Types};
use crate::text::{OpDirective, OpParser, OpPrinter, ParseResult, ParsedArg, PrintedArg};

pub(super) fn all() -> Vec<OpDirective> {
    vec![
        OpDirective::new(
            "SemiFunctionType",
            |p, _, [operand, results]| parse_semi_function(p, operand, results, true),
            |p, _, [operand, results]| print_semi_function(p, operand, results),
        )
        .taking(&[Types, Types]),
        OpDirective::new(
            "SemiFunctionType",
            |p, _, [operand, results, optional]| {
                parse_semi_function(p, operand, results, optional.text != "false")
            },
            |p, _, [operand, results, _]| print_semi_function(p, operand, results),
        )
        .taking(&[Types, Types, Text]),
        async_dependencies().taking(&[Types, Operands]),
    ]
}

/// `(operand) -> results`, or only the operand's type if there are no results.
fn parse_semi_function(
    p: &mut OpParser<'_>,
    operand: &mut ParsedArg<'_>,
    results: &mut ParsedArg<'_>,
    may_lack_results: bool,
) -> ParseResult<()> {
    if may_lack_results && p.peek() != b'(' {
        operand.types.push(p.ty()?);
        return Ok(());
    }
    p.expect(b'(')?;
    operand.types.push(p.ty()?);
    p.expect(b')')?;
    p.expect_arrow()?;
    p.result_types(&mut results.types)
}

fn print_semi_function(p: &mut OpPrinter<'_>, operand: &PrintedArg<'_>, results: &PrintedArg<'_>) {
    if results.types.is_empty() {
        return p.types(operand.types.iter().copied());
    }
    p.text("(");
    p.types(operand.types.iter().copied());
    p.text(") -> ");
    p.result_types(results.types.iter().copied());
}

/// `async [%a, %b]`. The keyword stands for a result that is a token, and either part may be absent.
fn async_dependencies() -> OpDirective {
    OpDirective::new(
        "AsyncDependencies",
        |p, _, [token, dependencies]| {
            let start = p.pos();
            if p.eat_keyword("async") {
                let ty = p.ctx().parse_type("!gpu.async.token");
                token
                    .types
                    .push(ty.map_err(|_| p.error_at(start, "'async' needs the type !gpu.async.token"))?);
            }
            if p.peek() == b'[' {
                dependencies.operands = p.delimited_operands(b'[', b']')?;
            }
            Ok(())
        },
        |p, _, [token, dependencies]| {
            let is_async = !token.types.is_empty();
            if is_async {
                p.text("async");
            }
            if !dependencies.operands.is_empty() {
                p.text(if is_async { " [" } else { "[" });
                p.values(dependencies.operands.iter().copied());
                p.text("]");
            }
        },
    )
}

//! Pieces of syntax that several ops share.

use isopass_ir::text::{Argument, OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Diagnostic, OpRef, OpSpec, Type, Value};
use smallvec::SmallVec;

pub(super) type Arguments = SmallVec<[Argument; 4]>;

/// Parses `(%i, %j)`.
pub(super) fn parse_induction_variables(p: &mut OpParser<'_>) -> ParseResult<Arguments> {
    let mut arguments = Arguments::new();
    p.delimited(b'(', b')', |p| {
        let mut argument = p.argument(Type::INDEX)?;
        p.argument_loc(&mut argument).map(|()| arguments.push(argument))
    })?;
    Ok(arguments)
}

/// Parses `(%argument = %initial, ...)`. The arguments are appended, and wait for [`give_types`].
pub(super) fn parse_assignments(p: &mut OpParser<'_>, arguments: &mut Arguments) -> ParseResult<OperandList> {
    let mut initial = OperandList::new();
    p.delimited(b'(', b')', |p| {
        let mut argument = p.argument(Type::NONE)?;
        p.argument_loc(&mut argument)?;
        arguments.push(argument);
        p.expect(b'=')?;
        p.operand().map(|operand| initial.push(operand))
    })?;
    Ok(initial)
}

/// Gives the arguments that a loop carries its result types.
pub(super) fn give_types(arguments: &mut [Argument], spec: &OpSpec) -> ParseResult<()> {
    let (carried, results) = (arguments.len(), spec.results.len());
    if carried != results {
        let message = format_args!("the loop carries {carried} values, but has {results} result types");
        return Err(Diagnostic::error(spec.loc, message));
    }
    arguments.iter_mut().zip(&spec.results).for_each(|(argument, &ty)| argument.ty = ty);
    Ok(())
}

/// Parses `-> types` if that is next.
pub(super) fn parse_optional_results(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_punctuation("->") { p.result_types(&mut spec.results) } else { Ok(()) }
}

/// Writes the prefix and `(%argument = %initial, ...)`, unless there are no arguments.
pub(super) fn print_assignments(
    p: &mut OpPrinter<'_>,
    prefix: &str,
    arguments: &[Value],
    initial: impl Iterator<Item = Value>,
) {
    if arguments.is_empty() {
        return;
    }
    p.text(prefix);
    p.text("(");
    p.separated(arguments.iter().zip(initial), |p, (&argument, initial)| {
        p.value(argument);
        p.text(" = ");
        p.value(initial);
    });
    p.text(")");
}

/// Writes ` -> type` or ` -> (types)`, unless the op has no results.
pub(super) fn print_optional_results(p: &mut OpPrinter<'_>, op: &OpRef<'_>) {
    if !op.body.results(op.op).is_empty() {
        p.text(" -> ");
        p.result_types(op.body.result_types(op.op));
    }
}

/// Writes ` -> (types)`, unless the op has no results. Gives the style of its regions: with no results, their
/// terminators go without saying.
pub(super) fn print_enclosed_results(p: &mut OpPrinter<'_>, op: &OpRef<'_>) -> RegionStyle {
    if op.body.results(op.op).is_empty() {
        return RegionStyle::NO_TERMINATOR;
    }
    p.text(" -> (");
    p.types(op.body.result_types(op.op));
    p.text(")");
    RegionStyle::empty()
}

/// Writes the prefix and `(%a, %b)`.
pub(super) fn print_tuple(p: &mut OpPrinter<'_>, prefix: &str, values: impl IntoIterator<Item = Value>) {
    p.text(prefix);
    p.text("(");
    p.values(values);
    p.text(")");
}

//! Pieces of syntax that several ops share.

use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, OpRef, OpSpec, Operands, TypeList};

use super::Structured;
use super::attributes::MAPS;
use crate::tensor::Ranked;

/// Parses `<{properties}> {attributes} ins(...) outs(...)`, of which each part may be missing. It gives the numbers
/// of inputs and of inits.
pub(super) fn parse_operands(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<[usize; 2]> {
    if p.eat(b'<') {
        p.attr_dict(spec)?;
        p.expect(b'>')?;
    }
    p.attr_dict(spec)?;
    let counts = [parse_group(p, spec, "ins")?, parse_group(p, spec, "outs")?];
    spec.set_operand_groups(p.ctx(), counts);
    Ok(counts)
}

fn parse_group(p: &mut OpParser<'_>, spec: &mut OpSpec, keyword: &str) -> ParseResult<usize> {
    if !p.eat_keyword(keyword) {
        return Ok(0);
    }
    p.expect(b'(')?;
    let (operands, mut types) = (p.operands()?, TypeList::new());
    p.expect(b':')?;
    p.types(&mut types)?;
    p.expect(b')')?;
    p.resolve_all(&operands, &types, spec)?;
    Ok(operands.len())
}

/// [`parse_operands`] for an op that does not spell its results, since its inits imply them.
pub(super) fn parse_operands_and_infer_results(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
) -> ParseResult<[usize; 2]> {
    let counts @ [inputs, _] = parse_operands(p, spec)?;
    let body = p.body();
    let types = spec.operands[inputs..].iter().map(|&init| body.ty(init));
    spec.results = types.filter(|&ty| Ranked::new(body.ctx(), ty).is_some()).collect();
    Ok(counts)
}

/// Parses `-> types` if that is next.
pub(super) fn parse_results(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_punctuation("->") { p.result_types(&mut spec.results) } else { Ok(()) }
}

/// Parses `name = [1, 2]`.
pub(super) fn parse_numbers(p: &mut OpParser<'_>, name: &str) -> ParseResult<Attr> {
    p.expect_keyword(name)?;
    p.expect(b'=')?;
    let mut numbers = isopass_ir::Shape::new();
    p.delimited(b'[', b']', |p| p.integer().map(|number| numbers.push(number)))?;
    Ok(p.ctx().i64_array_attr(&numbers))
}

/// Parses `indexing_maps = [...]` if that is next.
pub(super) fn parse_maps(p: &mut OpParser<'_>) -> ParseResult<Option<Attr>> {
    if !p.eat_keyword("indexing_maps") {
        return Ok(None);
    }
    p.expect(b'=')?;
    let (start, maps) = (p.pos(), p.attr()?);
    if MAPS.accepts(p.ctx(), maps) {
        Ok(Some(maps))
    } else {
        Err(p.error_at(start, "expected an array of affine maps"))
    }
}

/// Writes ` ins(...) outs(...)`, without a group that is empty.
pub(super) fn print_operands(p: &mut OpPrinter<'_>, op: &OpRef<'_>) {
    let this = Structured::new(op.body, op.op);
    print_group(p, op, " ins(", this.inputs());
    print_group(p, op, " outs(", this.inits());
}

fn print_group(p: &mut OpPrinter<'_>, op: &OpRef<'_>, opening: &str, values: Operands<'_>) {
    if !values.is_empty() {
        p.text(opening);
        p.values(values.clone());
        p.text(" : ");
        p.types(values.map(|value| op.type_of(value)));
        p.text(")");
    }
}

/// Writes ` -> types`, unless the op has no results.
pub(super) fn print_results(p: &mut OpPrinter<'_>, op: &OpRef<'_>) {
    if !op.body.results(op.op).is_empty() {
        p.text(" -> ");
        p.result_types(op.body.result_types(op.op));
    }
}

/// Writes ` name = [1, 2] `.
pub(super) fn print_numbers(p: &mut OpPrinter<'_>, name: &str, numbers: &[i64]) {
    p.text(" ");
    p.text(name);
    p.text(" = [");
    p.separated(numbers, |p, &number| p.integer(number));
    p.text("] ");
}

/// Writes ` indexing_maps = [...]`.
pub(super) fn print_maps(p: &mut OpPrinter<'_>, maps: Attr) {
    p.text(" indexing_maps = ");
    p.attr(maps);
}

//! Pieces of syntax that several ops share.

use isopass_ir::text::{AffineValues, OpParser, OpPrinter, Operand, OperandList, ParseResult, RegionStyle};
use isopass_ir::{AffineExpr, AffineMap, Attr, OpRef, OpSpec, Operands, Type, Value};

/// Parses `(%dims)[%symbols]` for so many of each.
pub(super) fn parse_inputs(p: &mut OpParser<'_>, dims: u32, symbols: u32) -> ParseResult<OperandList> {
    let start = p.pos();
    let (operands, given_dims) = parse_any_inputs(p)?;
    let given_symbols = operands.len() - given_dims;
    if (given_dims, given_symbols) != (dims as usize, symbols as usize) {
        let message = format_args!(
            "expected {dims} dimensions and {symbols} symbols, but there are {given_dims} and {given_symbols}"
        );
        return Err(p.error_at(start, message));
    }
    Ok(operands)
}

/// Parses `(%dims)[%symbols]`. It gives them all, and the number of dimensions.
pub(super) fn parse_any_inputs(p: &mut OpParser<'_>) -> ParseResult<(OperandList, usize)> {
    let mut operands = p.delimited_operands(b'(', b')')?;
    let dims = operands.len();
    if p.peek() == b'[' {
        operands.extend(p.delimited_operands(b'[', b']')?);
    }
    Ok((operands, dims))
}

/// Writes `(%dims)[%symbols]`.
pub(super) fn print_inputs(p: &mut OpPrinter<'_>, dims: u32, operands: Operands<'_>) {
    let dims = dims as usize;
    p.text("(");
    p.values(operands.slice(..dims));
    p.text(")");
    if operands.len() > dims {
        p.text("[");
        p.values(operands.slice(dims..));
        p.text("]");
    }
}

/// Parses an attribute that must be an affine map.
pub(super) fn parse_map<'s>(p: &mut OpParser<'s>) -> ParseResult<(Attr, &'s AffineMap)> {
    let (start, attr) = (p.pos(), p.attr()?);
    let map = p.ctx().as_affine_map(attr).ok_or_else(|| p.error_at(start, "expected an affine map"))?;
    Ok((attr, map))
}

/// `%memref[%i + 1, symbol(%n)]`, before the memref's type is known.
pub(super) struct Subscript {
    memref: Operand,
    pub(super) map: Attr,
    indices: OperandList,
}

impl Subscript {
    pub(super) fn parse(p: &mut OpParser<'_>) -> ParseResult<Self> {
        let (memref, mut values, mut results) =
            (p.operand()?, AffineValues::with_one_role_each(), Vec::new());
        p.delimited(b'[', b']', |p| values.expr(p).map(|result| results.push(result)))?;
        let (map, indices) = values.finish(p, results)?;
        Ok(Self { memref, map, indices })
    }

    /// Appends the memref and the indices to the op's operands.
    pub(super) fn resolve(&self, p: &mut OpParser<'_>, memref: Type, spec: &mut OpSpec) -> ParseResult<()> {
        p.resolve_as(&[self.memref], memref, spec)?;
        p.resolve_as(&self.indices, Type::INDEX, spec)
    }

    /// Writes it, after a space.
    pub(super) fn print(p: &mut OpPrinter<'_>, memref: Value, map: &AffineMap, indices: &[Value]) {
        p.text(" ");
        p.value(memref);
        p.text("[");
        print_exprs(p, map.results(), map.dims(), indices);
        p.text("]");
    }
}

/// Writes expressions between commas, with the operands in place of their inputs.
pub(super) fn print_exprs(p: &mut OpPrinter<'_>, exprs: &[AffineExpr], dims: u32, operands: &[Value]) {
    let (dims, symbols) = operands.split_at(dims as usize);
    p.separated(exprs, |p, expr| p.affine_expr_of_values(expr, dims, symbols));
}

/// Parses `-> types` if that is next.
pub(super) fn parse_optional_results(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_punctuation("->") { p.result_types(&mut spec.results) } else { Ok(()) }
}

/// The style of an op's regions. With no results, their terminators go without saying.
pub(super) fn region_style(op: &OpRef<'_>) -> RegionStyle {
    if op.body.results(op.op).is_empty() { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() }
}

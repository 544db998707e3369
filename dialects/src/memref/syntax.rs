//! Pieces of hand-written syntax that several ops share.

use isopass_ir::text::{OpParser, OpPrinter, Operand, OperandList, ParseResult};
use isopass_ir::{OpSpec, Operands, Type, Value};

use super::constraints::is_memref;

/// `%memref[%i, %j]`, before its type is known.
pub(super) struct Access(Operand, OperandList);

impl Access {
    pub(super) fn parse(p: &mut OpParser<'_>) -> ParseResult<Self> {
        Ok(Self(p.operand()?, p.delimited_operands(b'[', b']')?))
    }

    /// Appends the memref and its indices to the op's operands.
    pub(super) fn resolve(&self, p: &mut OpParser<'_>, ty: Type, spec: &mut OpSpec) -> ParseResult<()> {
        p.resolve_as(&[self.0], ty, spec)?;
        p.resolve_as(&self.1, Type::INDEX, spec)
    }
}

/// Writes ` %memref[%i, %j]`.
pub(super) fn print_access(p: &mut OpPrinter<'_>, memref: Value, indices: Operands<'_>) {
    p.text(" ");
    p.value(memref);
    p.text("[");
    p.values(indices);
    p.text("]");
}

/// A ranked or unranked memref type.
pub(super) fn parse_memref_type(p: &mut OpParser<'_>) -> ParseResult<Type> {
    let (pos, ty) = (p.pos(), p.ty()?);
    if is_memref(p.ctx(), ty) { Ok(ty) } else { Err(p.error_at(pos, "expected a memref type")) }
}

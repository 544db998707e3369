//! The syntax of `transfer_read` and `transfer_write`. It leaves out a map that takes the last dimensions in order,
//! and an `in_bounds` that promises nothing.

use isopass_ir::text::{OpParser, OpPrinter, Operand, OperandList, ParseResult};
use isopass_ir::{AffineExpr, AffineMap, Attr, OpSpec, Type};

use super::transfer::{axes_of, mask_dims};
use super::types::{Vector, is_ranked_memref_or_tensor, vector_type};
use super::{Transfer, TransferRead, TransferWrite};
use crate::tensor::is_tensor;

/// The slots of `permutation_map` and `in_bounds`.
type Slots = [usize; 2];

const READ_SLOTS: Slots = [TransferRead::PERMUTATION_MAP, TransferRead::IN_BOUNDS];
const WRITE_SLOTS: Slots = [TransferWrite::PERMUTATION_MAP, TransferWrite::IN_BOUNDS];

/// `%base[%i], %padding, %mask {attrs} : base type, vector type`
pub(super) fn parse_read(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (base, indices) = parse_place(p)?;
    p.expect(b',')?;
    let padding = p.operand()?;
    let (mask, [base_type, vector]) = parse_tail(p, spec)?;
    let mask_type = complete(p, spec, READ_SLOTS, base, [base_type, vector])?;
    p.resolve_as(&[base], base_type, spec)?;
    p.resolve_as(&indices, Type::INDEX, spec)?;
    let padding_type = p.ctx().element_type(base_type).unwrap_or(base_type);
    p.resolve_as(&[padding], padding_type, spec)?;
    p.resolve_as(mask.as_slice(), mask_type, spec)?;
    spec.set_operand_groups(p.ctx(), [1, indices.len(), 1, mask.as_slice().len()]);
    spec.results.push(vector);
    Ok(())
}

/// `%vector, %base[%i], %mask {attrs} : vector type, base type`
pub(super) fn parse_write(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let value = p.operand()?;
    p.expect(b',')?;
    let (base, indices) = parse_place(p)?;
    let (mask, [vector, base_type]) = parse_tail(p, spec)?;
    let mask_type = complete(p, spec, WRITE_SLOTS, base, [base_type, vector])?;
    p.resolve_as(&[value], vector, spec)?;
    p.resolve_as(&[base], base_type, spec)?;
    p.resolve_as(&indices, Type::INDEX, spec)?;
    p.resolve_as(mask.as_slice(), mask_type, spec)?;
    spec.set_operand_groups(p.ctx(), [1, 1, indices.len(), mask.as_slice().len()]);
    spec.results.extend(is_tensor(p.ctx(), base_type).then_some(base_type));
    Ok(())
}

fn parse_place(p: &mut OpParser<'_>) -> ParseResult<(Operand, OperandList)> {
    Ok((p.operand()?, p.delimited_operands(b'[', b']')?))
}

/// `, %mask {attrs} : type, type`
fn parse_tail(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<(Option<Operand>, [Type; 2])> {
    let mask = if p.eat(b',') { Some(p.operand()?) } else { None };
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let first = p.ty()?;
    p.expect(b',')?;
    Ok((mask, [first, p.ty()?]))
}

/// Sets the properties that the text left out, and gives the type that a mask has.
fn complete(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    [map_slot, in_bounds_slot]: Slots,
    base: Operand,
    [base_type, vector]: [Type; 2],
) -> ParseResult<Type> {
    let (ctx, fail) = (p.ctx(), |problem: &str| p.error_at(base.pos(), problem));
    let vector = Vector::new(ctx, vector).ok_or_else(|| fail("a transfer needs a vector type"))?;
    let shape = ctx.shape(base_type).filter(|_| is_ranked_memref_or_tensor(ctx, base_type));
    let rank = shape.ok_or_else(|| fail("a transfer needs a ranked memref or tensor"))?.len();
    if spec.prop(map_slot).is_none() {
        let inner = ctx.element_type(base_type).and_then(|element| Vector::new(ctx, element));
        let moved = vector.rank().checked_sub(inner.map_or(0, |inner| inner.rank()));
        let map = moved.and_then(|moved| last_dimensions(rank, moved));
        let map = map.ok_or_else(|| fail("a transfer between these ranks needs a permutation_map"))?;
        spec.set_prop(map_slot, ctx.affine_map_attr(map));
    }
    let map = spec.prop(map_slot).and_then(|map| ctx.as_affine_map(map));
    let axes = axes_of(map.ok_or_else(|| fail("the permutation_map must be an affine map"))?);
    if spec.prop(in_bounds_slot).is_none() {
        spec.set_prop(in_bounds_slot, ctx.array_attr(&vec![Attr::FALSE; axes.len()]));
    }
    Ok(vector_type(ctx, &mask_dims(&axes, &vector.dims), Type::I1))
}

/// The map that takes the last `count` of `rank` dimensions, if there are that many.
fn last_dimensions(rank: usize, count: usize) -> Option<AffineMap> {
    let results = (rank.checked_sub(count)?..rank).map(|dim| AffineExpr::dim(dim as u32));
    Some(AffineMap::new(rank as u32, 0, results.collect()))
}

impl Transfer<'_> {
    /// Whether its map takes the last dimensions of the base, in order.
    pub fn has_default_map(&self) -> bool {
        let (rank, axes) = (self.indices.len(), self.axes());
        rank.checked_sub(axes.len()).is_some_and(|first| axes.into_iter().eq((first..rank).map(Some)))
    }
}

pub(super) fn print_read(p: &mut OpPrinter<'_>, read: TransferRead<'_>) {
    let transfer = Transfer::new(read.body, read.op);
    print_place(p, &transfer);
    p.text(", ");
    p.value(read.padding());
    print_tail(p, &transfer, READ_SLOTS, [transfer.base, transfer.vector].map(|value| read.type_of(value)));
}

pub(super) fn print_write(p: &mut OpPrinter<'_>, write: TransferWrite<'_>) {
    let transfer = Transfer::new(write.body, write.op);
    p.text(" ");
    p.value(transfer.vector);
    p.text(",");
    print_place(p, &transfer);
    print_tail(p, &transfer, WRITE_SLOTS, [transfer.vector, transfer.base].map(|value| write.type_of(value)));
}

fn print_place(p: &mut OpPrinter<'_>, transfer: &Transfer<'_>) {
    p.text(" ");
    p.value(transfer.base);
    p.text("[");
    p.values(transfer.indices.clone());
    p.text("]");
}

fn print_tail(
    p: &mut OpPrinter<'_>,
    transfer: &Transfer<'_>,
    [map_slot, in_bounds_slot]: Slots,
    types: [Type; 2],
) {
    if let Some(mask) = transfer.mask {
        p.text(", ");
        p.value(mask);
    }
    let default_map = transfer.has_default_map().then_some(map_slot);
    let no_promise = (!transfer.in_bounds.contains(&Attr::TRUE)).then_some(in_bounds_slot);
    p.unspelled_attrs(" ", transfer.op.op, default_map.into_iter().chain(no_promise));
    p.text(" : ");
    p.types(types);
}

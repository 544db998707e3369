//! Transfers that permute or repeat, and those of one row, which become loads and stores.

use isopass_dialects::arith;
use isopass_dialects::vector::{
    self, CreateMask, Dimension, Dimensions, LoadWithMask, MaskedLoad, MaskedStore, StoreWithMask,
    TransferRead, TransferWrite, Vector,
};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, Type, Value, ensure};

use super::access::{Access, Direction};
use super::build::{self, replace};
use super::lowering;

pub(super) fn patterns() -> [Pattern; 2] {
    [
        lowering("TransferReadToVectorLoadLowering", TransferRead::KEY, lower_row),
        lowering("TransferWriteToVectorStoreLowering", TransferWrite::KEY, lower_row),
    ]
}

/// Replaces a transfer with one that is [in order](Access::is_in_order), a broadcast and a transpose. The mask is in the
/// order of the base already.
pub(super) fn put_in_order(rewriter: &mut Rewriter<'_>, op: Op, access: &Access) -> MatchResult {
    // The repeated dimensions come first, where a broadcast adds them.
    let mut order: Vec<usize> = (0..access.runs.len()).collect();
    order.sort_by_key(|&dimension| access.runs[dimension].axis);
    let dims: Dimensions = order.iter().map(|&dimension| access.vector.dims[dimension]).collect();
    let repeated = access.runs.iter().filter(|run| run.axis.is_none()).count();
    let mut plain = access.clone();
    plain.runs = order[repeated..].iter().map(|&dimension| access.runs[dimension]).collect();
    plain.vector.dims = dims[repeated..].into();

    if let Direction::Write { value } = access.direction {
        plain.direction = Direction::Write { value: build::transpose(rewriter, value, &order) };
        let write = plain.build(rewriter);
        rewriter.replace_with(op, write);
        return Ok(());
    }
    let read = plain.build(rewriter);
    let read = rewriter.result(read, 0);
    let whole = build::broadcast(rewriter, read, &dims);
    let mut inverse = order.clone();
    order.iter().enumerate().for_each(|(place, &dimension)| inverse[dimension] = place);
    let value = build::transpose(rewriter, whole, &inverse);
    replace(rewriter, op, value)
}

fn lower_row(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let access = Access::of(rewriter, op)?;
    ensure(!access.is_on_tensor(rewriter), "it is on a tensor")?;
    ensure(access.vector.rank() <= 1, "it has several rows, which convert-vector-to-scf takes apart")?;
    let ty = access.vector.intern(rewriter.ctx());
    ensure(access.is_of_scalars(rewriter) || access.base_element(rewriter) == Some(ty), "it regroups bits")?;
    if !access.is_in_order() {
        return put_in_order(rewriter, op, &access);
    }
    ensure(access.has_contiguous_rows(rewriter), "it needs the loop that convert-vector-to-scf makes")?;

    let (base, indices) = (access.base, &access.indices);
    match (access.direction, lanes_to_move(rewriter, &access)) {
        (Direction::Read { .. }, None) => vector::Load::build(rewriter, base, indices).result(ty).replace(op),
        (Direction::Write { value }, None) => {
            vector::Store::build(rewriter, value, base, indices).replace(op)
        }
        (Direction::Read { padding }, Some(mask)) => {
            let row = Vector::of(rewriter, mask).dims;
            let padding = build::broadcast(rewriter, padding, &row);
            let row_type = rewriter.ty(padding);
            let load = LoadWithMask::build(rewriter, MaskedLoad::KEY, base, indices, mask, padding);
            let loaded = load.result(row_type).value();
            let value = build::reshape(rewriter, loaded, &access.vector.dims);
            return replace(rewriter, op, value);
        }
        (Direction::Write { value }, Some(mask)) => {
            let row = Vector::of(rewriter, mask).dims;
            let value = build::reshape(rewriter, value, &row);
            StoreWithMask::build(rewriter, MaskedStore::KEY, base, indices, mask, value).replace(op)
        }
    };
    Ok(())
}

/// The mask of the lanes that are wanted and lie within the base, unless that is all. It has one dimension.
fn lanes_to_move(rewriter: &mut Rewriter<'_>, access: &Access) -> Option<Value> {
    let overrun = access.runs.first().filter(|run| !run.is_in_bounds).and_then(|run| run.axis);
    let Some(axis) = overrun else { return access.mask };
    let limit = access.limit(rewriter, axis);
    let remaining = arith::binary(rewriter, arith::SUBI, limit, access.indices[axis]);
    let row: &[Dimension] = &access.vector.dims;
    let ty = build::vector_type(rewriter.ctx(), row, Type::I1);
    let inside = CreateMask::build(rewriter, &[remaining]).result(ty).value();
    Some(access.mask.map_or(inside, |mask| arith::binary(rewriter, arith::ANDI, inside, mask)))
}

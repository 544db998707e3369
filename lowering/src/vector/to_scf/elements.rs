//! A transfer of one row, an element at a time.

use isopass_dialects::memref;
use isopass_dialects::vector::{Extract, Insert, Vector};
use isopass_ir::{Op, Rewriter, Value};

use super::control::{both, guard, part_at, repeat};
use crate::vector::access::{Access, Direction};
use crate::vector::build;

pub(super) fn lower(rewriter: &mut Rewriter<'_>, op: Op, access: &Access) {
    let padded = match access.direction {
        Direction::Read { padding } => Some(build::broadcast(rewriter, padding, &access.vector.dims)),
        Direction::Write { .. } => None,
    };
    let result = repeat(rewriter, access.vector.dims[0], padded, |rewriter, lane, row| {
        let (Access { base, indices, .. }, is_inside) = part_at(rewriter, access, &[lane]);
        let is_wanted = access.mask.map(|mask| element_at(rewriter, mask, lane));
        let condition = both(rewriter, is_inside, is_wanted);
        guard(rewriter, condition, row, |rewriter| {
            if let Direction::Write { value } = access.direction {
                let element = element_at(rewriter, value, lane);
                memref::Store::build(rewriter, element, base, &indices).finish();
            }
            let (row, element) = (row?, memref::Load::build(rewriter, base, &indices).value());
            Some(Insert::build(rewriter, element, row, &[lane.into()]).value())
        })
    });
    rewriter.replace_op(op, result.as_slice());
}

pub(super) fn element_at(rewriter: &mut Rewriter<'_>, row: Value, lane: Value) -> Value {
    let element = Vector::of(rewriter, row).element;
    Extract::build(rewriter, row, &[lane.into()]).result(element).value()
}

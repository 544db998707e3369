//! Erases an op, or drops one of its operands, results or regions.

use super::attributes;
use super::values::StandIns;
use crate::ir::{Block, Body, InsertPoint, Op, Region, Type};

pub(super) fn erase(body: &mut Body, op: Op, stand_ins: &StandIns) -> Option<()> {
    for result in body.results(op) {
        stand_ins.replace(body, op, result);
    }
    body.erase(op).ok().map(drop)
}

pub(super) fn drop_operand(body: &mut Body, op: Op, index: usize) -> Option<()> {
    body.operands(op).get(index)?;
    let mut groups = 0..body.info(op).operands().len();
    let Some(group) = groups.find(|&group| body.operand_range(op, group).contains(&index)) else {
        // Nothing says which group of an unregistered op would shrink.
        if attributes::get(body, op, "operandSegmentSizes").is_some() {
            return None;
        }
        let mut operands = body.operands(op).to_vec();
        operands.remove(index);
        body.set_operands(op, &operands);
        return Some(());
    };
    let mut members = body.operand_group(op, group).to_vec();
    members.remove(index - body.operand_range(op, group).start);
    body.set_operand_group(op, group, &members);
    Some(())
}

/// Structured ops line up what they carry at the ends of their lists. In
/// `%x, %y = for %i = %lo to %hi iter_args(%a = %p, %b = %q) { yield %c, %d }`, `%x` is last but one, as are
/// `%a`, `%p` and `%c`, which go with it.
pub(super) fn drop_result(body: &mut Body, op: Op, index: usize, stand_ins: &StandIns) -> Option<()> {
    let result = body.results(op).get(index)?;
    let carried = Carried { from_end: body.results(op).len() - index, ty: body.ty(result) };
    stand_ins.replace(body, op, result);
    let entries: Vec<Block> =
        body.regions(op).iter().filter_map(|&region| body.entry_block(region)).collect();
    let mut enters_regions = false;
    for block in entries {
        if let Some(last) = body.last_op(block) {
            carried.drop_operand(body, last);
        }
        if let Some(position) = carried.position(body.arg_types(block)) {
            stand_ins.replace(body, op, body.args(block)[position]);
            body.erase_args(block, |it| it == position).ok()?;
            enters_regions = true;
        }
    }
    if enters_regions {
        carried.drop_operand(body, op);
    }
    rebuild(body, op, Some(index), None)
}

struct Carried {
    from_end: usize,
    ty: Type,
}

impl Carried {
    fn position(&self, mut types: impl ExactSizeIterator<Item = Type>) -> Option<usize> {
        types.len().checked_sub(self.from_end).filter(|&position| types.nth(position) == Some(self.ty))
    }

    fn drop_operand(&self, body: &mut Body, op: Op) {
        if let Some(position) = self.position(body.operand_types(op)) {
            drop_operand(body, op, position);
        }
    }
}

pub(super) fn drop_region(body: &mut Body, op: Op, index: usize) -> Option<()> {
    let is_empty = body.entry_block(*body.regions(op).get(index)?).is_none();
    if is_empty { rebuild(body, op, None, Some(index)) } else { None }
}

/// An op cannot lose a result or a region in place, so a like one replaces it.
fn rebuild(
    body: &mut Body,
    op: Op,
    dropped_result: Option<usize>,
    dropped_region: Option<usize>,
) -> Option<()> {
    if body.nested(op).is_some() {
        return None;
    }
    let (mut spec, mut results) = (body.spec_of(op), body.results(op).to_vec());
    let mut regions: Vec<Region> = body.regions(op).into();
    if let Some(index) = dropped_result {
        spec.results.remove(index);
        results.remove(index);
    }
    if let Some(index) = dropped_region {
        regions.remove(index);
    }
    for old_region in regions {
        let region = body.new_region();
        body.move_blocks(old_region, region, None).ok()?;
        spec.regions.push(region);
    }
    let new = body.create(&spec);
    body.insert(new, InsertPoint::Before(op)).ok()?;
    for (old_result, result) in results.into_iter().zip(body.results(new)) {
        body.replace_uses(old_result, result);
    }
    body.erase(op).ok().map(drop)
}

//! Copying all that a function holds into another body, as an inliner does by the million ops.

use super::error::require;
use super::storage::Span;
use super::{Block, Body, EditError, InsertPoint, Op, Region, Value};
use crate::Loc;
use crate::limits::with_stack;

/// Copies the region of one body's root into another body. Keep it for many copies: it reuses its tables.
///
/// The region uses nothing from outside, so dense tables can stand in for a [`Mapping`](super::Mapping).
#[derive(Debug, Default)]
pub struct Splicer {
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    /// Originals and their copies, in pre-order.
    made: Vec<(Op, Op)>,
    /// The outermost copies and their blocks. They are linked once they are whole.
    tops: Vec<(Block, Op)>,
}

impl Splicer {
    /// Copies the first region of the root of `source`, which must be valid. The ops of its entry block go to `at`, and
    /// use `arguments` in place of that block's. The other blocks follow the block of `at`. Each location passes
    /// through `relocate`. Gives the new ops, in pre-order.
    pub fn splice(
        &mut self,
        target: &mut Body,
        at: InsertPoint,
        source: &Body,
        arguments: &[Value],
        relocate: &mut dyn FnMut(Loc) -> Loc,
    ) -> Result<impl Iterator<Item = Op> + use<'_>, EditError> {
        require(source.ctx == target.ctx, EditError::WrongContext)?;
        require(arguments.iter().all(|&value| target.has_value(value)), EditError::Stale)?;
        let (first, next) = target.locate(at)?;
        let region = target.block_region(first).ok_or(EditError::Detached)?;
        let from = source.regions(source.root()).first().and_then(|&from| source.entry_block(from));
        let entry = from.ok_or(EditError::EmptyBlock)?;
        let fits = source.args(entry).len() == arguments.len() && source.keyword_args(entry).len() == 0;
        require(fits, EditError::CountMismatch)?;
        self.values.resize(self.values.len().max(source.value_slots()), None);
        self.blocks.resize(self.blocks.len().max(source.block_slots()), None);
        self.made.clear();
        source.args(entry).iter().zip(arguments).for_each(|(old, &new)| self.values[old.index()] = Some(new));

        let behind = target.next_block(first);
        let mut copy = Copying { tables: self, target, source, relocate };
        for block in std::iter::successors(Some(entry), |&block| source.next_block(block)) {
            let into = if block == entry { first } else { copy.block(block, region, behind) };
            for op in source.ops(block) {
                let new = copy.op(op);
                copy.tables.tops.push((into, new));
            }
        }
        copy.connect();
        for (block, op) in self.tops.drain(..) {
            target.link_and_note(op, block, next.filter(|_| block == first));
        }
        Ok(self.made.iter().map(|&(_, new)| new))
    }
}

struct Copying<'a> {
    tables: &'a mut Splicer,
    target: &'a mut Body,
    source: &'a Body,
    relocate: &'a mut dyn FnMut(Loc) -> Loc,
}

impl Copying<'_> {
    /// Copies an op without its operands and successors, which may not have been copied yet.
    fn op(&mut self, op: Op) -> Op {
        let source = self.source;
        if let Some(nested) = source.nested(op) {
            let stub = self.target.create_stub(source.info(op).id());
            self.target.set_nested(stub, nested.clone());
            self.tables.made.push((op, stub));
            return stub;
        }
        let mut data = source.op_data(op).clone();
        let new = self.target.next_op_slot();
        (data.block, data.prev, data.next, data.first_result) = (None, None, None, None);
        (data.order, data.props, data.extra, data.operands) = (0, 0, 0, Span::default());
        data.tag = data.tag & !u32::from(u8::MAX) | u32::from(new.generation());
        data.loc = (self.relocate)(data.loc);
        for old in source.results(op) {
            let (value, is_alone) = (source.value_data(old), data.result_count() == 1);
            let result = self.target.new_value(value.ty, new.0, value.tag & !u32::from(u8::MAX), is_alone);
            data.first_result.get_or_insert(result);
            self.tables.values[old.index()] = Some(result);
        }
        self.target.store_op(new, data);
        self.target.live_ops += 1;
        self.target.changes.added = self.target.changes.added.wrapping_add(1);
        for (slot, value) in source.props(op).enumerate().filter(|(_, value)| value.is_some()) {
            self.target.store_prop(new, slot, value);
        }
        self.tables.made.push((op, new));
        if !source.is_plain(op) {
            self.target.store_dictionary(new, source.discardable_dict(op));
            with_stack(|| source.regions(op).iter().for_each(|&region| self.region(region, new)));
        }
        new
    }

    fn region(&mut self, from: Region, owner: Op) {
        let (source, region) = (self.source, self.target.add_region(owner));
        for block in source.blocks(from) {
            let into = self.block(block, region, None);
            for op in source.ops(block) {
                let new = self.op(op);
                self.target.append_quietly(into, new);
            }
        }
    }

    /// Copies a block without its ops.
    fn block(&mut self, block: Block, region: Region, before: Option<Block>) -> Block {
        let (source, new) = (self.source, self.target.new_block());
        self.target.link_block(new, region, before);
        self.tables.blocks[block.index()] = Some(new);
        for &old in source.args(block) {
            let loc = (self.relocate)(source.value_loc(old));
            self.tables.values[old.index()] = Some(self.target.add_arg(new, source.ty(old), loc));
        }
        for (name, old) in source.keyword_args(block) {
            let loc = (self.relocate)(source.value_loc(old));
            self.tables.values[old.index()] =
                Some(self.target.push_keyword_arg(new, name, source.ty(old), loc));
        }
        new
    }

    fn connect(self) {
        let Self { tables, target, source, .. } = self;
        for &(old, new) in &tables.made {
            let span = target.new_links(source.operands(old).len(), new);
            target.op_data_mut(new).operands = span;
            for (position, value) in span.range().zip(source.operands(old)) {
                target.link_operand(
                    position,
                    new,
                    tables.values[value.index()].expect("the source is closed"),
                );
            }
            if !source.successors(old).is_empty() {
                let span = target.new_links(source.successors(old).len(), new);
                target.extra_mut(new).successors = span;
                for (position, block) in span.range().zip(source.successors(old)) {
                    target.link_successor(
                        position,
                        new,
                        tables.blocks[block.index()].expect("the source is closed"),
                    );
                }
            }
        }
    }
}

//! Copying ops, within a body and between bodies, and moving them between bodies.

use hashbrown::HashMap;

use super::error::require;
use super::{Block, Body, EditError, InsertPoint, Op, OpSpec, Region, Value, WalkOrder};
use crate::limits::with_stack;
use crate::{Ident, Loc, Type};

/// Which copy stands for which original. Fill it first with what the copy should use in place of outer values.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    ops: HashMap<Op, Op>,
}

impl Mapping {
    /// An empty mapping.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `new` stand for `old`. A block argument that is mapped beforehand is left out of its block's copy.
    pub fn map_value(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Lets `new` stand for `old`.
    pub fn map_block(&mut self, old: Block, new: Block) {
        self.blocks.insert(old, new);
    }

    /// What stands for a value.
    pub fn value(&self, old: Value) -> Option<Value> {
        self.values.get(&old).copied()
    }

    /// What stands for a block.
    pub fn block(&self, old: Block) -> Option<Block> {
        self.blocks.get(&old).copied()
    }

    /// The latest copy of an op.
    pub fn op(&self, old: Op) -> Option<Op> {
        self.ops.get(&old).copied()
    }

    /// Each op and its copy, in no fixed order.
    pub fn ops(&self) -> impl Iterator<Item = (Op, Op)> {
        self.ops.iter().map(|(&old, &new)| (old, new))
    }

    /// Each value and what stands for it, in no fixed order.
    pub fn values(&self) -> impl Iterator<Item = (Value, Value)> {
        self.values.iter().map(|(&old, &new)| (old, new))
    }

    /// Each block and what stands for it, in no fixed order.
    pub fn blocks(&self) -> impl Iterator<Item = (Block, Block)> {
        self.blocks.iter().map(|(&old, &new)| (old, new))
    }
}

impl Body {
    /// Makes a detached copy of an op. Outer values and blocks that are not mapped stay as they are.
    #[track_caller]
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = Copier::new(self, None, mapping);
        let copy = copier.op(op);
        copier.connect();
        copy
    }

    /// Makes a detached copy of an op of another body. All outer values and blocks that it uses must be mapped.
    pub fn import_op(&mut self, source: &Body, op: Op, mapping: &mut Mapping) -> Result<Op, EditError> {
        require(source.has_op(op), EditError::Stale)?;
        self.check_import(source, &[op], &[], mapping)?;
        let mut copier = Copier::new(self, Some(source), mapping);
        let copy = copier.op(op);
        copier.connect();
        Ok(copy)
    }

    /// Appends copies of the blocks of a region of another body to `into`, as [`Self::import_op`] would.
    pub fn import_region(
        &mut self,
        source: &Body,
        from: Region,
        into: Region,
        mapping: &mut Mapping,
    ) -> Result<(), EditError> {
        require(source.has_region(from) && self.has_region(into), EditError::Stale)?;
        self.check_import(source, &[], &source.blocks(from).collect::<Vec<_>>(), mapping)?;
        let mut copier = Copier::new(self, Some(source), mapping);
        copier.region(from, into);
        copier.connect();
        Ok(())
    }

    /// Moves an op here from another body, detached. Its results must be unused there, and the outer values
    /// that it uses mapped. Listeners follow it, nested bodies move by pointer, and `mapping` gets the new handles.
    pub fn transfer_op(&mut self, source: &mut Body, op: Op, mapping: &mut Mapping) -> Result<Op, EditError> {
        require(source.has_op(op), EditError::Stale)?;
        require(op != source.root(), EditError::Root)?;
        self.check_import(source, &[op], &[], mapping)?;
        source.check_unused_outside(&source.doomed(&[op], &[]), None)?;
        if source.block_of(op).is_some() {
            source.note_removed(op);
        }
        let copy = self.relocate(source, op, mapping);
        source.erase_moved(op);
        Ok(copy)
    }

    /// Whether the op could have a body of its own: it is isolated, and its parent refers to nothing in it.
    pub fn can_isolate(&self, op: Op) -> bool {
        let bare =
            self.operands(op).is_empty() && self.results(op).is_empty() && self.successors(op).is_empty();
        bare && op != self.root() && !self.regions(op).is_empty() && self.info(op).is_isolated_given(self, op)
    }

    /// Gives an op a nested body, if it [can](Self::can_isolate) have one, so that passes run on it in parallel.
    /// The op keeps its handle. What is under it moves, and `mapping` gets the new handles.
    pub fn isolate(&mut self, op: Op, mapping: &mut Mapping) -> Result<(), EditError> {
        require(self.has_op(op), EditError::Stale)?;
        require(self.can_isolate(op), EditError::OutsideUse)?;
        let mut body = Body::without_root(&self.ctx);
        body.check_import(self, &[op], &[], &Mapping::new())?;
        self.check_unused_outside(&self.doomed(&[op], &[]), None)?;
        body.relocate(self, op, mapping);
        body.settle(&mut super::SpareArenas::default());
        // The contents go with a throw-away op, so that this one keeps its place.
        let husk = self.create_unchecked(&OpSpec::new(self.info(op).id(), Loc::UNKNOWN));
        let extra = self.extra_mut(op);
        extra.attrs = None;
        std::mem::take(&mut extra.regions).into_iter().for_each(|region| self.attach_region(husk, region));
        self.op_data_mut(op).props = 0;
        self.erase_moved(husk);
        self.set_nested(op, body);
        Ok(())
    }

    /// Undoes [`Self::isolate`]: moves an op's nested body into this one, so that values can be used across.
    /// Gives the op's new handle, and `mapping` gets those of all that moved.
    pub fn dissolve(&mut self, op: Op, mapping: &mut Mapping) -> Result<Op, EditError> {
        require(self.has_op(op), EditError::Stale)?;
        let inner = self.nested(op).ok_or(EditError::Detached)?;
        let tops: Vec<Op> = [inner.root()].into_iter().chain(inner.detached_ops()).collect();
        self.check_import(inner, &tops, &[], &Mapping::new())?;
        let mut inner = self.take_nested(op).ok_or(EditError::Detached)?;
        self.relocate_all(&mut inner, &tops, mapping);
        let moved = mapping.ops[&tops[0]];
        if let Some(block) = self.block_of(op) {
            self.link(moved, block, Some(op));
        }
        self.erase_moved(op);
        Ok(moved)
    }

    /// Moves all detached ops of another body here at once, as [`Self::transfer_op`] moves one.
    pub fn transfer_detached(&mut self, source: &mut Body, mapping: &mut Mapping) -> Result<(), EditError> {
        let tops: Vec<Op> = source.detached_ops().collect();
        self.check_import(source, &tops, &[], mapping)?;
        source.check_unused_outside(&source.doomed(&tops, &[]), None)?;
        self.relocate_all(source, &tops, mapping);
        source.destroy_all(&source.doomed(&tops, &[]));
        Ok(())
    }

    /// The ops that are in no block, besides the root.
    pub fn detached_ops(&self) -> impl Iterator<Item = Op> {
        self.live_ops().filter(|&op| op != self.root() && self.block_of(op).is_none())
    }

    /// A body whose root is a copy of an op that uses nothing from outside.
    pub fn extract(&self, op: Op) -> Result<Body, EditError> {
        require(self.has_op(op), EditError::Stale)?;
        if let Some(body) = self.nested(op) {
            return Ok(body.clone());
        }
        let mut body = Body::without_root(&self.ctx);
        body.import_op(self, op, &mut Mapping::new())?;
        Ok(body)
    }

    fn relocate(&mut self, source: &mut Body, op: Op, mapping: &mut Mapping) -> Op {
        self.relocate_all(source, &[op], mapping);
        mapping.ops[&op]
    }

    fn relocate_all(&mut self, source: &mut Body, ops: &[Op], mapping: &mut Mapping) {
        let mut copier = Copier::new(self, Some(source), mapping);
        copier.copies_nested = false;
        ops.iter().for_each(|&op| _ = copier.op(op));
        copier.connect();
        for &op in ops {
            for old in source.nested_ops(op) {
                if let (Some(new), Some(body)) = (mapping.op(old), source.take_nested(old)) {
                    self.set_nested(new, body);
                }
            }
            self.follow_move(source, op, mapping);
        }
    }

    /// Checks that all that these ops and blocks use is defined in them or mapped to something alive here.
    fn check_import(
        &self,
        source: &Body,
        ops: &[Op],
        blocks: &[Block],
        mapping: &Mapping,
    ) -> Result<(), EditError> {
        require(source.ctx == self.ctx, EditError::WrongContext)?;
        let tops = ops.iter().copied().chain(blocks.iter().flat_map(|&block| source.ops(block)));
        let all: Vec<Op> = tops.flat_map(|op| source.walk(op, WalkOrder::Pre)).collect();
        let inner = all.iter().flat_map(|&op| source.regions(op)).flat_map(|&region| source.blocks(region));
        let inside: hashbrown::HashSet<Block> = blocks.iter().copied().chain(inner).collect();
        let listed: hashbrown::HashSet<Op> = ops.iter().copied().collect();
        let value_known = |value| {
            source.value_block(value).is_some_and(|block| inside.contains(&block))
                || source.defining_op(value).is_some_and(|op| listed.contains(&op))
                || mapping.value(value).is_some_and(|value| self.has_value(value))
        };
        let block_known =
            |block| inside.contains(&block) || mapping.block(block).is_some_and(|new| self.has_block(new));
        let closed = all
            .iter()
            .all(|&op| source.operands(op).all(value_known) && source.successors(op).all(block_known));
        require(closed, EditError::OutsideUse)
    }
}

/// Copies in two steps, because a use may come before its definition: first the tree, then the uses.
struct Copier<'a> {
    target: &'a mut Body,
    /// `None` if it is the target.
    source: Option<&'a Body>,
    mapping: &'a mut Mapping,
    copies_nested: bool,
    /// Originals and their copies, in pre-order.
    made: Vec<(Op, Op)>,
    /// The outermost copies, which are linked once they are whole.
    tops: Vec<(Block, Op)>,
    depth: usize,
}

impl<'a> Copier<'a> {
    fn new(target: &'a mut Body, source: Option<&'a Body>, mapping: &'a mut Mapping) -> Self {
        Self { target, source, mapping, copies_nested: true, made: Vec::new(), tops: Vec::new(), depth: 0 }
    }

    fn source(&self) -> &Body {
        self.source.unwrap_or(self.target)
    }

    fn op(&mut self, op: Op) -> Op {
        let copy = if let Some(nested) = self.source().nested(op) {
            let (name, body) = (self.source().info(op).id(), self.copies_nested.then(|| nested.clone()));
            let stub = self.target.create_stub(name);
            if let Some(body) = body {
                self.target.set_nested(stub, body);
            }
            stub
        } else {
            let mut spec = self.source().spec_of(op);
            spec.operands.clear();
            spec.successors.clear();
            self.target.create_unchecked(&spec)
        };
        self.mapping.ops.insert(op, copy);
        self.mapping.values.extend(self.source().results(op).zip(self.target.results(copy)));
        self.made.push((op, copy));
        for number in 0..self.source().regions(op).len() {
            let (from, into) = (self.source().region(op, number), self.target.add_region(copy));
            self.depth += 1;
            with_stack(|| self.region(from, into));
            self.depth -= 1;
        }
        copy
    }

    fn region(&mut self, from: Region, into: Region) {
        for block in self.source().blocks(from).collect::<Vec<_>>() {
            let copy = self.target.add_block(into);
            self.mapping.map_block(block, copy);
            self.arguments(block, copy);
            let mut next = self.source().first_op(block);
            while let Some(op) = next {
                next = self.source().next_op(op);
                let new = self.op(op);
                if self.depth == 0 {
                    self.tops.push((copy, new))
                } else {
                    self.target.append_quietly(copy, new)
                }
            }
        }
    }

    fn arguments(&mut self, block: Block, copy: Block) {
        let source = self.source();
        let positional = source.args(block).iter().map(|&value| (None, value));
        let all = positional.chain(source.keyword_args(block).map(|(name, value)| (Some(name), value)));
        let kept = all.filter(|&(_, value)| self.depth > 0 || self.mapping.value(value).is_none());
        let args: Vec<(Option<Ident>, Value, Type, Loc)> =
            kept.map(|(name, value)| (name, value, source.ty(value), source.value_loc(value))).collect();
        for (name, old, ty, loc) in args {
            let new = match name {
                Some(name) => self.target.push_keyword_arg(copy, name, ty, loc),
                None => self.target.add_arg(copy, ty, loc),
            };
            self.mapping.map_value(old, new);
        }
    }

    fn connect(mut self) {
        for (old, new) in std::mem::take(&mut self.made) {
            let (operands, successors) =
                (self.source().operands(old).to_vec(), self.source().successors(old).to_vec());
            let span = self.target.new_links(operands.len(), new);
            self.target.op_data_mut(new).operands = span;
            for (position, value) in span.range().zip(operands) {
                self.target.link_operand(position, new, self.mapping.value(value).unwrap_or(value));
            }
            if !successors.is_empty() {
                let span = self.target.new_links(successors.len(), new);
                self.target.extra_mut(new).successors = span;
                for (position, block) in span.range().zip(successors) {
                    self.target.link_successor(position, new, self.mapping.block(block).unwrap_or(block));
                }
            }
        }
        for (block, op) in self.tops {
            self.target.insert(op, InsertPoint::End(block)).expect("the copy is detached");
        }
    }
}

//! Values, and the lists of their uses and of a block's. The newest use comes first, as in MLIR.

use std::num::NonZeroU32;

use super::storage::{COUNT_SHIFT, KEYWORD, Link, MARK, Span};
use super::{Block, Body, Edit, Op, Region, Use, Value, ValueDef};
use crate::definition::{OpKey, Traits};
use crate::{Attr, Loc, Type};

/// Reading values.
impl Body {
    /// The value's type.
    #[inline(always)]
    #[track_caller]
    pub fn ty(&self, value: Value) -> Type {
        self.value_data(value).ty
    }

    /// What defines the value.
    #[inline(always)]
    #[track_caller]
    pub fn value_def(&self, value: Value) -> ValueDef {
        let data = self.value_data(value);
        match (data.tag & MARK, data.tag >> COUNT_SHIFT) {
            (0, number) => ValueDef::Result(Op(data.owner), number as usize),
            (_, KEYWORD) => ValueDef::Keyword(Block(data.owner)),
            (_, number) => ValueDef::Argument(Block(data.owner), number as usize),
        }
    }

    /// The op whose result the value is.
    #[inline(always)]
    #[track_caller]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        let data = self.value_data(value);
        (data.tag & MARK == 0).then_some(Op(data.owner))
    }

    /// The result that comes this many places after `first`.
    pub(crate) fn sibling_result(&self, first: Value, places: usize) -> Option<Value> {
        let ValueDef::Result(op, number) = self.value_def(first) else { return None };
        self.results(op).get(number + places)
    }

    /// The op whose result the value is, if it has this name.
    #[inline(always)]
    #[track_caller]
    pub fn defined_by(&self, value: Value, key: OpKey) -> Option<Op> {
        self.defining_op(value).filter(|op| self.ops[op.index()].info.get().is(key))
    }

    /// The attribute that a constant op gives the value.
    #[inline(always)]
    #[track_caller]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        let op = self.defining_op(value)?;
        let data = &self.ops[op.index()];
        match data.info.get().traits() {
            traits if !traits.contains(Traits::CONSTANT) => None,
            traits if traits.contains(Traits::CONSTANT_BY_FOLD) => self.constant_by_fold(op),
            _ => data.inline_prop().or_else(|| self.prop(op, 0)),
        }
    }

    /// The block in which the value is defined.
    #[inline]
    #[track_caller]
    pub fn value_block(&self, value: Value) -> Option<Block> {
        match self.value_def(value) {
            ValueDef::Result(op, _) => self.block_of(op),
            ValueDef::Argument(block, _) | ValueDef::Keyword(block) => Some(block),
        }
    }

    /// The region in which the value is defined.
    #[inline]
    #[track_caller]
    pub fn value_region(&self, value: Value) -> Option<Region> {
        self.block_region(self.value_block(value)?)
    }

    /// Whether the value is defined in a region of `op`, at any depth.
    pub fn is_defined_within(&self, value: Value, op: Op) -> bool {
        self.value_block(value)
            .and_then(|block| self.block_op(block))
            .is_some_and(|owner| self.is_within(owner, op))
    }

    /// Where the value came from.
    #[track_caller]
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.value_def(value) {
            ValueDef::Result(op, _) => self.loc(op),
            ValueDef::Argument(block, number) => self.block_data(block).arg_locs[number],
            ValueDef::Keyword(block) => self
                .keyword_list(block)
                .iter()
                .find(|arg| arg.value == value)
                .map_or(Loc::UNKNOWN, |arg| arg.loc),
        }
    }

    /// The operands that name the value.
    #[inline]
    #[track_caller]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.chain(self.value_data(value).first_use).map(|(position, link)| Use {
            op: link.owner,
            index: position - self.ops[link.owner.index()].operands.start as usize,
        })
    }

    /// The owner of each use, so an op that uses the value twice comes twice.
    #[inline]
    #[track_caller]
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> {
        self.chain(self.value_data(value).first_use).map(|(_, link)| link.owner)
    }

    /// Whether any operand names the value.
    #[inline(always)]
    #[track_caller]
    pub fn is_used(&self, value: Value) -> bool {
        self.value_data(value).first_use != 0
    }

    /// Whether any operand names a result of the op.
    #[inline(always)]
    #[track_caller]
    pub fn has_used_result(&self, op: Op) -> bool {
        let (data, is_used) = (self.op_data(op), |value: Value| self.values[value.index()].first_use != 0);
        data.first_result.is_some_and(is_used) || (data.result_count() > 1 && self.results(op).any(is_used))
    }

    /// Whether exactly one operand names the value.
    #[inline]
    #[track_caller]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.chain(self.value_data(value).first_use).take(2).count() == 1
    }

    /// The successor slots that name the block.
    #[inline]
    #[track_caller]
    pub fn block_uses(&self, block: Block) -> impl Iterator<Item = Use> {
        self.chain(self.block_data(block).first_use).map(|(position, link)| Use {
            op: link.owner,
            index: position - self.successor_span(link.owner).start as usize,
        })
    }

    /// Whether any successor slot names the block.
    #[inline]
    #[track_caller]
    pub fn is_block_used(&self, block: Block) -> bool {
        self.block_data(block).first_use != 0
    }

    /// The block's use, if it has exactly one.
    #[track_caller]
    pub fn only_block_use(&self, block: Block) -> Option<Use> {
        let mut uses = self.block_uses(block);
        uses.next().filter(|_| uses.next().is_none())
    }

    /// The block of each use, so one that branches here twice comes twice.
    #[inline]
    #[track_caller]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.chain(self.block_data(block).first_use).filter_map(|(_, link)| self.block_of(link.owner))
    }

    #[inline(always)]
    fn chain(&self, mut next: u32) -> impl Iterator<Item = (usize, &Link)> {
        std::iter::from_fn(move || {
            let position = (next as usize).wrapping_sub(1);
            let link = self.links.get(position)?;
            next = link.next;
            Some((position, link))
        })
    }

    #[inline]
    pub(super) fn successor_span(&self, op: Op) -> Span {
        self.extra(self.op_data(op)).map_or(Span::default(), |extra| extra.successors)
    }
}

/// Changing operands, successors and types. These panic on a stale handle, before they change anything.
impl Body {
    /// Replaces one operand.
    #[inline]
    #[track_caller]
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.value_data(value);
        if self.operand(op, index) != value {
            let position = self.op_data(op).operands.start as usize + index;
            self.unlink_operand(position);
            self.link_operand(position, op, value);
            self.note_modified(op);
        }
    }

    /// Replaces all operands, with any number of others.
    #[track_caller]
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        values.iter().for_each(|&value| _ = self.value_data(value));
        let mut span = self.op_data(op).operands;
        span.range().for_each(|position| self.unlink_operand(position));
        if span.len as usize != values.len() {
            self.free_links(span);
            span = self.new_links(values.len(), op);
            self.op_data_mut(op).operands = span;
        }
        span.range().zip(values).for_each(|(position, &value)| self.link_operand(position, op, value));
        self.note_modified(op);
    }

    /// Replaces one successor.
    #[track_caller]
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.block_data(block);
        if self.successors(op).get(index).expect("the op has no such successor") != block {
            let position = self.successor_span(op).start as usize + index;
            self.unlink_successor(position);
            self.link_successor(position, op, block);
            self.note_modified(op);
        }
    }

    /// Changes the type of a value.
    #[track_caller]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.note_handle(Some(ty.0));
        if std::mem::replace(&mut self.value_data_mut(value).ty, ty) != ty {
            match self.defining_op(value) {
                Some(op) => self.note_modified(op),
                None => self.count_edit(),
            }
        }
    }

    /// Makes every use of `old` a use of `new`.
    #[inline]
    #[track_caller]
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.value_data(new);
        while old != new
            && let Some(position) = self.value_data(old).first_use.checked_sub(1)
        {
            let owner = self.links[position as usize].owner;
            remove(&mut self.links, position as usize, &mut self.values[old.index()].first_use);
            self.link_operand(position as usize, owner, new);
            self.note_modified(owner);
        }
    }

    /// Makes the uses of `old` that `chosen` accepts uses of `new`.
    #[track_caller]
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Body, Use) -> bool) {
        let uses: Vec<Use> = self.uses(old).filter(|&found| chosen(self, found)).collect();
        uses.into_iter().for_each(|Use { op, index }| self.set_operand(op, index, new));
    }

    /// Makes every branch to `old` go to `new`.
    #[track_caller]
    pub fn replace_block_uses(&mut self, old: Block, new: Block) {
        let uses: Vec<Use> = self.block_uses(old).collect();
        uses.into_iter().for_each(|Use { op, index }| self.set_successor(op, index, new));
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn link_operand(&mut self, position: usize, owner: Op, value: Value) {
        let next = std::mem::replace(&mut self.value_data_mut(value).first_use, position as u32 + 1);
        push_front(&mut self.links, position, value.0, owner, next);
    }

    #[inline(always)]
    pub(super) fn unlink_operand(&mut self, position: usize) {
        let value = Value(self.links[position].target);
        remove(&mut self.links, position, &mut self.values[value.index()].first_use);
        self.record(Edit::Released(value));
    }

    #[track_caller]
    pub(super) fn link_successor(&mut self, position: usize, owner: Op, block: Block) {
        let next = std::mem::replace(&mut self.block_data_mut(block).first_use, position as u32 + 1);
        push_front(&mut self.links, position, block.0, owner, next);
    }

    pub(super) fn unlink_successor(&mut self, position: usize) {
        let block = Block(self.links[position].target);
        remove(&mut self.links, position, &mut self.blocks[block.index()].first_use);
    }
}

#[inline(always)]
fn push_front(links: &mut [Link], position: usize, target: NonZeroU32, owner: Op, next: u32) {
    links[position] = Link { target, owner, prev: 0, next };
    if let Some(link) = links.get_mut((next as usize).wrapping_sub(1)) {
        link.prev = position as u32 + 1;
    }
}

#[inline(always)]
fn remove(links: &mut [Link], position: usize, head: &mut u32) {
    let Link { prev, next, .. } = links[position];
    if let Some(link) = links.get_mut((next as usize).wrapping_sub(1)) {
        link.prev = prev;
    }
    *links.get_mut((prev as usize).wrapping_sub(1)).map_or(head, |link| &mut link.next) = next;
}

//! A body with a place to build at.

use std::ops::{Deref, DerefMut};

use super::{IntoOpName, OpBuilder};
use crate::{Block, Body, EditError, InsertPoint, Loc, Mapping, Op, OpSpec, Region, Type, Value};

/// Builds and edits ops. It derefs to its [`Body`], and listeners hear of edits made through either.
///
/// Where the body's edits give an [`EditError`], these panic: in a pattern, misuse is a bug.
pub struct Rewriter<'a> {
    body: &'a mut Body,
    point: InsertPoint,
    loc: Loc,
}

#[inline]
#[track_caller]
fn done<T>(edit: Result<T, EditError>) -> T {
    match edit {
        Ok(value) => value,
        Err(error) => panic!("a rewrite made an impossible edit: {error}"),
    }
}

/// Building.
impl<'a> Rewriter<'a> {
    /// Builds at `point`, with this location.
    #[inline]
    pub fn new(body: &'a mut Body, point: InsertPoint, loc: Loc) -> Self {
        Self { body, point, loc }
    }

    /// Builds before an op, with its location.
    #[inline(always)]
    pub fn before(body: &'a mut Body, op: Op) -> Self {
        let loc = body.loc(op);
        Self::new(body, InsertPoint::Before(op), loc)
    }

    /// Where the next op goes. Ops that are built one after another come in that order.
    pub fn point(&self) -> InsertPoint {
        self.point
    }

    /// Moves the place to build at.
    pub fn set_point(&mut self, point: InsertPoint) {
        self.point = point;
    }

    /// The location that new ops get.
    pub fn default_loc(&self) -> Loc {
        self.loc
    }

    /// Changes the location that new ops get.
    pub fn set_default_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// A rewriter that builds elsewhere, with the same location.
    pub fn at(&mut self, point: InsertPoint) -> Rewriter<'_> {
        Rewriter { body: self.body, point, loc: self.loc }
    }

    /// Starts an op.
    #[inline]
    pub fn build(&mut self, name: impl IntoOpName) -> OpBuilder<'_, 'a> {
        let spec = OpSpec::new(name.into_op_name(self.ctx()), self.default_loc());
        OpBuilder::new(self, spec)
    }

    /// Makes an op and inserts it.
    #[inline]
    #[track_caller]
    pub fn add(&mut self, spec: &OpSpec) -> Op {
        let op = self.body.create(spec);
        if spec.regions.is_empty() {
            done(self.body.insert_new(op, self.point))
        } else {
            done(self.body.move_op(op, self.point))
        }
        self.step_past(op)
    }

    /// Inserts a copy of an op.
    #[track_caller]
    pub fn add_clone(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.body.clone_op(op, mapping);
        self.place(copy)
    }

    /// Inserts a detached op, or moves one here.
    #[inline]
    #[track_caller]
    pub fn place(&mut self, op: Op) -> Op {
        done(self.body.move_op(op, self.point));
        self.step_past(op)
    }

    #[inline(always)]
    fn step_past(&mut self, op: Op) -> Op {
        if matches!(self.point, InsertPoint::After(_) | InsertPoint::Start(_)) {
            self.point = InsertPoint::After(op);
        }
        op
    }

    /// Appends a block with arguments of these types to a region.
    #[track_caller]
    pub fn add_block_with(&mut self, region: Region, types: &[Type]) -> Block {
        let (block, loc) = (self.body.add_block(region), self.default_loc());
        self.body.add_args(block, types, loc);
        block
    }
}

/// Editing. If the op at the place to build at goes, that place moves to its neighbour.
impl Rewriter<'_> {
    /// Gives the uses of the op's results to `values`, and erases it.
    #[inline]
    #[track_caller]
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        self.step_off(op);
        done(self.body.replace(op, values));
    }

    /// Gives the uses of the op's results to those of `new`, and erases it.
    #[track_caller]
    pub fn replace_with(&mut self, op: Op, new: Op) {
        self.replace_op(op, &self.results(new).to_vec());
    }

    /// Erases an op whose results are unused.
    #[inline]
    #[track_caller]
    pub fn erase_op(&mut self, op: Op) {
        self.step_off(op);
        done(self.body.erase(op));
    }

    /// Moves an op.
    #[track_caller]
    pub fn move_to(&mut self, op: Op, to: InsertPoint) {
        self.step_off(op);
        done(self.body.move_op(op, to));
    }

    /// Moves a block's ops to `at`, gives the uses of its arguments to `arguments`, and erases it.
    #[track_caller]
    pub fn splice_block(&mut self, block: Block, at: InsertPoint, arguments: &[Value]) {
        done(self.body.inline_block(block, at, arguments));
    }

    /// Moves all blocks of `from` to the end of `into`.
    #[track_caller]
    pub fn take_blocks(&mut self, from: Region, into: Region) {
        done(self.body.move_blocks(from, into, None));
    }

    /// Erases a block that nothing outside it uses.
    #[track_caller]
    pub fn drop_block(&mut self, block: Block) {
        done(self.body.erase_block(block));
    }

    /// Erases the unused arguments of a block whose numbers are `chosen`.
    #[track_caller]
    pub fn drop_args(&mut self, block: Block, chosen: impl Fn(usize) -> bool) {
        done(self.body.erase_args(block, chosen));
    }

    #[inline]
    fn step_off(&mut self, op: Op) {
        if (self.point == InsertPoint::Before(op) || self.point == InsertPoint::After(op))
            && let Some(block) = self.block_of(op)
        {
            self.point = self.next_op(op).map_or(InsertPoint::End(block), InsertPoint::Before);
        }
    }
}

impl Deref for Rewriter<'_> {
    type Target = Body;

    #[inline(always)]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

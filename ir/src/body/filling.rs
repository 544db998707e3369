//! How a reader outside this crate fills new bodies, in the ways that the text parser does.

use super::{Block, Body, Op, OpSpec, SpareArenas, Value};
use crate::definition::OpName;
use crate::{Attr, Context, Loc, Type};

/// The arenas in which one thread fills one body after another.
#[derive(Default)]
pub struct Filler(SpareArenas);

/// The parts of an op, as a reader has them at hand.
#[derive(Clone, Copy)]
pub struct OpParts<'a> {
    /// Which op it is.
    pub name: OpName,
    /// Where it came from.
    pub loc: Loc,
    /// Its operands.
    pub operands: &'a [Value],
    /// The types of its results.
    pub results: &'a [Type],
    /// Its properties, by slot. A missing one takes its default, if it has one.
    pub props: &'a [Option<Attr>],
    /// The dictionary of its discardable attributes, unless that is empty.
    pub attrs: Option<Attr>,
    /// Its successors.
    pub successors: &'a [Block],
}

impl Filler {
    /// Like [`Body::new`], in the spare arenas. The root has no regions yet.
    pub fn start(&mut self, ctx: &Context, root: &OpSpec) -> Box<Body> {
        let mut body = Body::with_bare_root(ctx, root.name, root.loc, &mut self.0);
        body.complete_root(root);
        body
    }

    /// Moves a body into arenas of exactly its size.
    pub fn finish(&mut self, body: &mut Body) {
        body.settle(&mut self.0);
    }
}

/// Filling a new body. No listener and no journal hears of these edits.
impl Body {
    /// Makes an op at the end of a block.
    ///
    /// # Panics
    /// If a handle is stale, or a property has no slot.
    #[inline]
    pub fn append_new(&mut self, block: Block, parts: &OpParts<'_>) -> Op {
        let op = self.create_from_parts(parts);
        self.append_quietly(block, op);
        op
    }

    /// Ends a block with an op that stands for a nested body. [`Self::fill_stub`] must give it that before it is read.
    pub fn append_stub(&mut self, block: Block, name: OpName) -> Op {
        let stub = self.create_stub(name);
        self.append_quietly(block, stub);
        stub
    }

    /// Gives an op from [`Self::append_stub`] its body.
    pub fn fill_stub(&mut self, stub: Op, body: Box<Body>) {
        self.set_nested(stub, body);
    }

    /// Appends every property slot of an op to a list. It is [`Self::props`], with the op looked up once.
    #[inline]
    pub fn copy_props(&self, op: Op, into: &mut Vec<Option<Attr>>) {
        let data = self.op_data(op);
        match (data.props, data.info.get().prop_slots()) {
            (run @ 1.., slots @ 2..) => into.extend_from_slice(self.prop_pool.run(run, slots)),
            _ => into.extend(self.props(op)),
        }
    }
}

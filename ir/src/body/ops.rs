//! Reading an op, and its place in the tree.

use super::{Block, Body, Op, Operands, Region, Results, Successors, Value};
use crate::definition::flat::{POSITIONS, Signature};
use crate::definition::{OpInfo, OpKey, Traits};
use crate::{Diagnostic, Loc, Type};

/// What an op is.
impl Body {
    /// The op's name and definition.
    #[inline(always)]
    #[track_caller]
    pub fn info(&self, op: Op) -> &OpInfo {
        self.op_data(op).info.get()
    }

    /// The op's full name, such as `arith.addi`.
    #[inline]
    #[track_caller]
    pub fn op_name(&self, op: Op) -> &str {
        self.info(op).name()
    }

    /// Whether the op is the registered op of this name.
    #[inline(always)]
    #[track_caller]
    pub fn is(&self, op: Op, key: OpKey) -> bool {
        self.info(op).is(key)
    }

    /// Whether the op has all of these traits.
    #[inline(always)]
    #[track_caller]
    pub fn has_traits(&self, op: Op, traits: Traits) -> bool {
        self.info(op).traits().contains(traits)
    }

    /// Where the op came from.
    #[inline]
    #[track_caller]
    pub fn loc(&self, op: Op) -> Loc {
        let (body, op) = self.resolve(op);
        body.op_data(op).loc
    }

    /// Changes where the op came from.
    #[track_caller]
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        let (body, op) = self.resolve_mut(op);
        if std::mem::replace(&mut body.op_data_mut(op).loc, loc) != loc {
            body.count_edit();
        }
    }

    /// The error "'NAME' op MESSAGE", at the op.
    #[cold]
    pub fn op_error(&self, op: Op, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.loc(op), format_args!("'{}' op {message}", self.op_name(op)))
    }

    /// The op's operands.
    #[inline(always)]
    #[track_caller]
    pub fn operands(&self, op: Op) -> Operands<'_> {
        Operands(self.links[self.op_data(op).operands.range()].iter())
    }

    /// One operand.
    #[inline(always)]
    #[track_caller]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op).get(index).expect("the op has no such operand")
    }

    /// The op's results.
    #[inline(always)]
    #[track_caller]
    pub fn results(&self, op: Op) -> Results {
        let data = self.op_data(op);
        Results { first: data.first_result.map_or(0, |value| value.0.get()), len: data.result_count() as u32 }
    }

    /// One result.
    #[inline(always)]
    #[track_caller]
    pub fn result(&self, op: Op, index: usize) -> Value {
        self.results(op).get(index).expect("the op has no such result")
    }

    /// The types of the op's operands.
    #[inline]
    #[track_caller]
    pub fn operand_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.operands(op).map(|value| self.ty(value))
    }

    /// The types of the op's results.
    #[inline]
    #[track_caller]
    pub fn result_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.results(op).map(|value| self.ty(value))
    }

    /// The blocks that the op may branch to.
    #[inline]
    #[track_caller]
    pub fn successors(&self, op: Op) -> Successors<'_> {
        Successors(
            self.extra(self.op_data(op))
                .map_or(&[][..], |extra| &self.links[extra.successors.range()])
                .iter(),
        )
    }

    /// The op's regions. An op with a [nested](Self::nested) body has none here.
    #[inline(always)]
    #[track_caller]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.extra(self.op_data(op)).map_or(&[], |extra| &extra.regions)
    }

    /// One region.
    #[inline]
    #[track_caller]
    pub fn region(&self, op: Op, index: usize) -> Region {
        self.regions(op)[index]
    }

    /// Whether the op has no regions, successors, discardable attributes or nested body.
    #[inline(always)]
    #[track_caller]
    pub fn is_plain(&self, op: Op) -> bool {
        self.op_data(op).extra == 0
    }
}

impl Body {
    /// For the verifier's shortcut: a plain op with few operands and one result, if `is_visible` accepts the block
    /// and the [rank](Self::rank) of each operand's definition.
    #[inline(always)]
    pub(crate) fn signature(&self, op: Op, is_visible: impl Fn(Block, u64) -> bool) -> Option<Signature> {
        let data = &self.ops[op.index()];
        let operands = data.operands.len as usize;
        let result = data
            .first_result
            .filter(|_| (data.extra == 0) & (data.result_count() == 1) & (operands < POSITIONS))?;
        let ty = self.values[result.index()].ty;
        let (mut types, mut has_one_type) = ([ty; POSITIONS], true);
        for (to, link) in types.iter_mut().zip(&self.links[data.operands.range()]) {
            let (block, rank) = self.rank_of_definition(Value(link.target))?;
            is_visible(block, rank).then_some(())?;
            *to = self.values[Value(link.target).index()].ty;
            has_one_type &= *to == ty;
        }
        let prop = crate::intern::Handle::from_bits(data.props).map(crate::Attr);
        Some(Signature { operands, types, has_one_type, prop })
    }
}

/// Where an op is. These do not look past the root.
impl Body {
    /// The block that holds the op.
    #[inline(always)]
    #[track_caller]
    pub fn block_of(&self, op: Op) -> Option<Block> {
        self.op_data(op).block
    }

    /// The region that holds the op's block.
    #[inline]
    #[track_caller]
    pub fn region_of(&self, op: Op) -> Option<Region> {
        self.block_region(self.block_of(op)?)
    }

    /// The op that owns the op's region.
    #[inline]
    #[track_caller]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_op(self.region_of(op)?)
    }

    /// The ops that lie directly in the op's regions.
    #[inline]
    pub fn children(&self, op: Op) -> impl DoubleEndedIterator<Item = Op> {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).flat_map(|block| self.ops(block))
    }

    /// The op itself, its parent, and so on.
    #[inline]
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(op), |&op| self.parent_op(op))
    }

    /// Whether `op` is `ancestor` or lies under it.
    pub fn is_within(&self, op: Op, ancestor: Op) -> bool {
        self.ancestors(op).any(|op| op == ancestor)
    }

    /// The next op of its block.
    #[inline(always)]
    #[track_caller]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.op_data(op).next
    }

    /// The previous op of its block.
    #[inline(always)]
    #[track_caller]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.op_data(op).prev
    }
}

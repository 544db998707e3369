//! Filling in one op.

use smallvec::SmallVec;

use super::Rewriter;
use crate::definition::{Arity, OpKey, OpName};
use crate::{Attr, Block, Context, IntoProp, Loc, Mixed, NamedAttr, Op, OpSpec, Type, Value};

/// The ways to say which op to build.
pub trait IntoOpName {
    /// The interned name.
    fn into_op_name(self, ctx: &Context) -> OpName;
}

impl IntoOpName for OpName {
    fn into_op_name(self, _: &Context) -> OpName {
        self
    }
}

impl IntoOpName for OpKey {
    #[inline]
    fn into_op_name(self, ctx: &Context) -> OpName {
        ctx.op_of(self)
    }
}

impl IntoOpName for &str {
    fn into_op_name(self, ctx: &Context) -> OpName {
        ctx.op_name(self)
    }
}

/// An op under construction, from [`Rewriter::build`].
///
/// Result types that are not given are inferred where the definition's type rules allow. The op gets an empty
/// region for each that its definition lists.
#[must_use = "the op is made by `finish` or `value`"]
pub struct OpBuilder<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    spec: OpSpec,
    groups: SmallVec<[usize; 6]>,
}

impl<'r, 'a> OpBuilder<'r, 'a> {
    #[inline]
    pub(super) fn new(rewriter: &'r mut Rewriter<'a>, spec: OpSpec) -> Self {
        Self { rewriter, spec, groups: SmallVec::new() }
    }

    /// Adds an operand that is a group by itself.
    #[inline(always)]
    pub fn operand(mut self, value: Value) -> Self {
        self.spec.operands.push(value);
        self.groups.push(1);
        self
    }

    /// Adds operands. For an op with `operandSegmentSizes`, each call gives one group, and groups that are left
    /// out at the end are empty.
    #[inline]
    pub fn operands(mut self, values: impl IntoIterator<Item = Value>) -> Self {
        let before = self.spec.operands.len();
        values.into_iter().for_each(|value| self.spec.operands.push(value));
        self.groups.push(self.spec.operands.len() - before);
        self
    }

    /// Adds a result.
    #[inline]
    pub fn result(mut self, ty: Type) -> Self {
        self.spec.results.push(ty);
        self
    }

    /// Adds results.
    #[inline]
    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        self.spec.results.extend(types);
        self
    }

    /// Sets the property in a slot, if there is a value.
    #[inline]
    pub fn prop(mut self, slot: usize, value: impl Into<Option<Attr>>) -> Self {
        if let Some(value) = value.into() {
            self.spec.set_prop(slot, value);
        }
        self
    }

    /// Sets the property in a slot from a Rust value.
    #[inline]
    pub fn set(mut self, slot: usize, value: impl IntoProp) -> Self {
        self.spec.set(self.rewriter.ctx(), slot, value);
        self
    }

    /// Adds the values of a mixed list as a group of operands, and puts its numbers in a slot.
    pub fn mixed_list(self, slot: usize, entries: &[Mixed]) -> Self {
        let numbers: crate::Shape = entries.iter().map(|entry| entry.number()).collect();
        let array = self.rewriter.ctx().i64_array_attr(&numbers);
        self.prop(slot, array).operands(entries.iter().filter_map(|entry| entry.value()))
    }

    /// Sets the property or discardable attribute of this name.
    pub fn attr(mut self, name: &str, value: Attr) -> Self {
        let ctx = self.rewriter.ctx();
        self.spec.set_attr(ctx, ctx.ident(name), value);
        self
    }

    /// Adds discardable attributes.
    pub fn attrs(mut self, attrs: impl IntoIterator<Item = NamedAttr>) -> Self {
        self.spec.attrs.extend(attrs);
        self
    }

    /// Adds a successor.
    pub fn successor(mut self, block: Block) -> Self {
        self.spec.successors.push(block);
        self
    }

    /// Adds successors.
    pub fn successors(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.spec.successors.extend(blocks);
        self
    }

    /// Adds empty regions, in place of those that the definition lists.
    pub fn regions(mut self, count: usize) -> Self {
        (0..count).for_each(|_| self.spec.regions.push(self.rewriter.new_region()));
        self
    }

    /// Gives it a location other than the rewriter's.
    #[inline]
    pub fn loc(mut self, loc: Loc) -> Self {
        self.spec.loc = loc;
        self
    }

    /// Makes the op and inserts it.
    #[inline]
    #[track_caller]
    pub fn finish(mut self) -> Op {
        self.insert()
    }

    /// Makes the op, inserts it, and gives its first result.
    #[inline]
    #[track_caller]
    pub fn value(mut self) -> Value {
        let op = self.insert();
        self.rewriter.result(op, 0)
    }

    /// Makes the op, inserts it, and has it replace `old`.
    #[inline]
    #[track_caller]
    pub fn replace(mut self, old: Op) -> Op {
        let op = self.insert();
        self.rewriter.replace_with(old, op);
        op
    }

    #[track_caller]
    fn insert(&mut self) -> Op {
        let ctx = self.rewriter.ctx();
        let info = ctx.op_info(self.spec.name);
        if info.operand_groups.sizes_slot.is_some_and(|slot| self.spec.prop(slot).is_none()) {
            self.groups.resize(info.operand_groups.count, 0);
            self.spec.set_operand_groups(ctx, self.groups.iter().copied());
        }
        if self.spec.results.is_empty() && !info.results().is_empty() {
            self.spec.results = self.rewriter.infer_result_types(&self.spec).unwrap_or_default();
        }
        if self.spec.regions.is_empty() {
            let count = info.regions().iter().filter(|slot| slot.arity == Arity::One).count();
            (0..count).for_each(|_| self.spec.regions.push(self.rewriter.new_region()));
        }
        self.rewriter.add(&self.spec)
    }
}

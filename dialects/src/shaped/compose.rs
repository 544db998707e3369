//! The rewrites of two `expand_shape`s or `collapse_shape`s in a row, for memrefs and tensors alike.

use isopass_ir::{Body, MatchResult, MixedList, NoMatch, Op, Rewriter, Shape, Type, Value, ensure};

use super::{Groups, multiply, settle_each_other};

/// One `expand_shape` or `collapse_shape`.
pub(crate) struct Step {
    pub op: Op,
    pub source: Value,
    pub result: Value,
    pub groups: Groups,
    pub expands: bool,
}

/// What the rewrites need of a dialect.
pub(crate) trait Regroups {
    /// The op as a step, if it is one of the dialect's two.
    fn step(body: &Body, op: Op) -> Option<Step>;

    /// Whether the type has its elements in row-major order, with no gaps.
    fn is_plain(body: &Body, value: Value) -> bool;

    /// The sizes of the result of an `expand_shape`.
    fn expanded_sizes(body: &Body, expand: Op) -> MixedList;

    /// Builds an `expand_shape` to the given sizes, or else a `collapse_shape`.
    fn build(
        rewriter: &mut Rewriter<'_>,
        source: Value,
        groups: &Groups,
        sizes: Option<&MixedList>,
        ty: Type,
    ) -> Value;

    /// Replaces an op by a value, cast to the type of its result.
    fn replace_by_cast(rewriter: &mut Rewriter<'_>, op: Op, value: Value) -> MatchResult;
}

/// The source of the regrouping that this one undoes.
pub(crate) fn undone<D: Regroups>(body: &Body, op: Op) -> Option<Value> {
    let [inner, outer] = steps::<D>(body, op)?;
    if inner.expands == outer.expands || body.ty(inner.source) != body.ty(outer.result) {
        return None;
    }
    let shape = body.ctx().shape(body.ty(outer.result))?;
    let keeps_each_group =
        || !outer.expands || outer.groups.iter().all(|group| settle_each_other(&shape[group.clone()]));
    (settle_each_other(shape) || (inner.groups == outer.groups && keeps_each_group())).then_some(inner.source)
}

/// Joins two expansions, or two collapses.
pub(crate) fn repeated<D: Regroups>(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in::<D>(rewriter, op)?;
    let (inner, outer) = (&chain.inner, &chain.outer);
    ensure(inner.expands == outer.expands, "the two go different ways")?;
    let [coarse, fine] =
        if outer.expands { [&inner.groups, &outer.groups] } else { [&outer.groups, &inner.groups] };
    ensure(coarse.len() != fine.len(), "one of the two keeps the rank")?;
    chain.replace::<D>(rewriter, &coarse.after(fine), |rewriter| D::expanded_sizes(rewriter, op))
}

/// Joins a collapse with the expansion before it.
pub(crate) fn collapse_of_expand<D: Regroups>(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in::<D>(rewriter, op)?;
    let (expand, collapse) = (&chain.inner, &chain.outer);
    ensure(expand.expands, "the source is no expansion")?;
    ensure(rewriter.ty(expand.source) != rewriter.ty(collapse.result), "the two may cancel out")?;
    let shrinks = chain.from.len() > chain.to.len();
    let [fine, coarse] =
        if shrinks { [&expand.groups, &collapse.groups] } else { [&collapse.groups, &expand.groups] };
    let groups = coarse.in_terms_of(fine).ok_or("the groups overlap")?;
    if chain.from.len() == chain.to.len() {
        return D::replace_by_cast(rewriter, op, expand.source);
    }
    chain.replace::<D>(rewriter, &groups, |rewriter| {
        let middle = D::expanded_sizes(rewriter, expand.op).folded(rewriter, 0);
        collapse.groups.iter().map(|group| multiply(rewriter, &middle[group.clone()])).collect()
    })
}

/// Joins an expansion with the collapse before it.
pub(crate) fn expand_of_collapse<D: Regroups>(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in::<D>(rewriter, op)?;
    ensure(!chain.inner.expands, "the source is no collapse")?;
    ensure(chain.from.len() != chain.to.len(), "the two keep the rank")?;
    let (source, result) = ((&chain.from[..], &chain.inner.groups), (&chain.to[..], &chain.outer.groups));
    let shrinks = chain.from.len() > chain.to.len();
    let groups = if shrinks { Groups::between(source, result) } else { Groups::between(result, source) }?;
    chain.replace::<D>(rewriter, &groups, |rewriter| D::expanded_sizes(rewriter, op))
}

/// The regrouping whose result an op takes, and that op.
fn steps<D: Regroups>(body: &Body, op: Op) -> Option<[Step; 2]> {
    // The source is the first operand of both ops.
    let earlier = body.defining_op(body.operands(op).next()?).filter(|&earlier| earlier != op)?;
    Some([D::step(body, earlier)?, D::step(body, op)?])
}

/// Two regroupings of plain types, and the shapes at their ends.
struct Chain {
    inner: Step,
    outer: Step,
    from: Shape,
    to: Shape,
}

impl Chain {
    fn ending_in<D: Regroups>(body: &Body, op: Op) -> Result<Self, NoMatch> {
        let [inner, outer] = steps::<D>(body, op).ok_or("the source is no regrouping")?;
        let values = [inner.source, outer.source, outer.result];
        ensure(values.iter().all(|&value| D::is_plain(body, value)), "a type has a layout")?;
        ensure(inner.source != outer.result, "the ops form a cycle")?;
        let [from, _, to] = values.map(|value| body.ctx().shape(body.ty(value)).unwrap_or_default().into());
        Ok(Self { inner, outer, from, to })
    }

    /// Replaces the second op with one that starts at the source. `sizes` is asked only for an expansion.
    fn replace<D: Regroups>(
        &self,
        rewriter: &mut Rewriter<'_>,
        groups: &Groups,
        sizes: impl FnOnce(&mut Rewriter<'_>) -> MixedList,
    ) -> MatchResult {
        let grows = self.from.len() < self.to.len();
        let [expanded, collapsed] = if grows { [&self.to, &self.from] } else { [&self.from, &self.to] };
        ensure(groups.misfit(expanded, collapsed).is_none(), "the joint groups do not fit the types")?;
        let (sizes, ty) = (grows.then(|| sizes(rewriter)), rewriter.ty(self.outer.result));
        let value = D::build(rewriter, self.inner.source, groups, sizes.as_ref(), ty);
        rewriter.replace_op(self.outer.op, &[value]);
        Ok(())
    }
}

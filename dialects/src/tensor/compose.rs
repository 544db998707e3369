//! Patterns that make one `expand_shape` or `collapse_shape` of two.

use isopass_ir::{Body, MatchResult, MixedList, NoMatch, Op, Rewriter, Shape, Type, Value, ensure};

use super::cast::replace_and_cast;
use super::{ExpandShape, Regrouping, producer, replace_by};
use crate::shaped::{Groups, multiply};

/// Two expansions, or two collapses.
pub(super) fn repeated(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in(rewriter, op)?;
    let expands = rewriter.is(op, ExpandShape::KEY);
    let [coarse, fine] = if expands { [&chain.first, &chain.second] } else { [&chain.second, &chain.first] };
    ensure(coarse.len() != fine.len(), "one of the two keeps the rank")?;
    chain.replace(rewriter, &coarse.after(fine), |rewriter| ExpandShape::new(rewriter, op).output_shape())
}

pub(super) fn collapse_of_expand(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in(rewriter, op)?;
    ensure(rewriter.ty(chain.source) != chain.result_type, "the two may cancel out")?;
    let shrinks = chain.from.len() > chain.to.len();
    let [fine, coarse] = if shrinks { [&chain.first, &chain.second] } else { [&chain.second, &chain.first] };
    let groups = coarse.in_terms_of(fine).ok_or("the groups overlap")?;
    if chain.from.len() == chain.to.len() {
        return replace_and_cast(rewriter, op, rewriter.ty(chain.source), |_| chain.source);
    }
    chain.replace(rewriter, &groups, |rewriter| {
        let middle = ExpandShape::new(rewriter, chain.inner).sizes().folded(rewriter, 0);
        chain.second.iter().map(|group| multiply(rewriter, &middle[group.clone()])).collect()
    })
}

pub(super) fn expand_of_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let chain = Chain::ending_in(rewriter, op)?;
    ensure(chain.from.len() != chain.to.len(), "the two keep the rank")?;
    let (source, result) = ((&chain.from[..], &chain.first), (&chain.to[..], &chain.second));
    let shrinks = chain.from.len() > chain.to.len();
    let groups = if shrinks { Groups::between(source, result) } else { Groups::between(result, source) }?;
    chain.replace(rewriter, &groups, |rewriter| ExpandShape::new(rewriter, op).output_shape())
}

/// Two regroupings, the second of which takes the result of the first.
struct Chain {
    inner: Op,
    outer: Op,
    source: Value,
    result_type: Type,
    from: Shape,
    to: Shape,
    first: Groups,
    second: Groups,
}

impl Chain {
    fn ending_in(body: &Body, outer: Op) -> Result<Self, NoMatch> {
        let outer = Regrouping::new(body, outer);
        let inner = producer(&outer, outer.src(), Regrouping::of).ok_or("the source is no regrouping")?;
        let ([from, _], [_, to]) = (inner.types(), outer.types());
        let (first, second) = inner.groups().zip(outer.groups()).ok_or("the groups are malformed")?;
        ensure(inner.src() != outer.result(), "the ops form a cycle")?;
        Ok(Self {
            inner: inner.op,
            outer: outer.op,
            source: inner.src(),
            result_type: body.ty(outer.result()),
            from: from.shape.into(),
            to: to.shape.into(),
            first,
            second,
        })
    }

    /// Replaces the second op with one that starts at the source. `sizes` is asked only for an expansion.
    fn replace(
        &self,
        rewriter: &mut Rewriter<'_>,
        groups: &Groups,
        sizes: impl FnOnce(&mut Rewriter<'_>) -> MixedList,
    ) -> MatchResult {
        let grows = self.from.len() < self.to.len();
        let [expanded, collapsed] = if grows { [&self.to, &self.from] } else { [&self.from, &self.to] };
        let fits = collapsed.is_empty() || groups.misfit(expanded, collapsed).is_none();
        ensure(fits, "the joint groups do not fit the types")?;
        let sizes = grows.then(|| sizes(rewriter));
        let value = Regrouping::build_to(rewriter, self.source, groups, sizes.as_ref(), self.result_type);
        replace_by(rewriter, self.outer, value)
    }
}

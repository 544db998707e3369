//! `expand_shape` and `collapse_shape`.

use isopass_ir::def::{OpDef, Traits, Verdict};
use isopass_ir::{
    Body, DYNAMIC, Fold, MatchResult, MixedList, Op, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::cast::{more_static, replace_and_cast};
use super::constraints::STRIDED;
use super::regrouped_types::{collapsed_type, expanded_type};
use super::types::wrong_result;
use super::{COLLAPSE_SHAPE, EXPAND_SHAPE, Ranked};
use crate::shaped::compose::{self, Regroups, Step};
use crate::shaped::{Groups, REASSOCIATION, are_natural};

ops! {
    /// An `expand_shape` or a `collapse_shape`.
    pub family Regrouping {
        operand src: STRIDED;
        prop reassociation: REASSOCIATION;
        result result: STRIDED;
        .pure()
        .fold(|regrouping, _| fold(regrouping))
        .pattern(Pattern::new("ComposeReassociativeReshapeOps", compose::repeated::<Memrefs>))
    }

    /// Views each dimension of a memref as several.
    pub op ExpandShape = "memref.expand_shape": Regrouping {
        mixed output_shape: static_output_shape;
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
             attr-dict `:` type($src) `into` type($result)",
        )
        .named_results(&["expand_shape"])
        .verify(verify_expand)
        .pattern(Pattern::new("ComposeExpandOfCollapseOp", compose::expand_of_collapse::<Memrefs>))
        .pattern(Pattern::new("ExpandShapeOpMemRefCastFolder", expand_before_cast))
    }

    /// Views groups of a memref's dimensions as one each.
    pub op CollapseShape = "memref.collapse_shape": Regrouping {
        .traits(Traits::SELF_CONTAINED)
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        .named_results(&["collapse_shape"])
        .verify(verify_collapse)
        .pattern(Pattern::new("ComposeCollapseOfExpandOp", compose::collapse_of_expand::<Memrefs>))
        .pattern(Pattern::new("CollapseShapeOpMemRefCastFolder", collapse_before_cast))
    }
}

pub(super) fn ops() -> [OpDef; 2] {
    [ExpandShape::definition(), CollapseShape::definition()]
}

impl<'b> Regrouping<'b> {
    /// How the dimensions group. A verified op has them.
    pub fn groups(self) -> Option<Groups> {
        Groups::from_attr(self.ctx(), self.reassociation())
    }

    /// The types of the source and the result.
    pub fn types(self) -> [Ranked<'b>; 2] {
        [self.src(), self.result()].map(|memref| Ranked::of(self.body, memref))
    }

    /// Builds an `expand_shape` to the given sizes, or else a `collapse_shape`.
    pub fn build_to(
        rewriter: &mut Rewriter<'_>,
        source: Value,
        groups: &Groups,
        sizes: Option<&MixedList>,
        ty: Type,
    ) -> Value {
        let groups = groups.attr(rewriter.ctx());
        let builder = match sizes {
            Some(sizes) => Self::build(rewriter, EXPAND_SHAPE, source, groups)
                .mixed_list(ExpandShape::STATIC_OUTPUT_SHAPE, sizes),
            None => Self::build(rewriter, COLLAPSE_SHAPE, source, groups),
        };
        builder.result(ty).value()
    }

    fn check_result(self, wanted: Option<Type>) -> Verdict {
        match wanted {
            Some(wanted) if wanted == self.type_of(self.result()) => Ok(()),
            Some(wanted) => wrong_result(&self, self.result(), wanted, ""),
            None => Err(self.error("cannot regroup dimensions that are not contiguous")),
        }
    }

    fn source_before_cast(self) -> Result<(Value, Groups), &'static str> {
        let source = more_static(self.body, self.src()).ok_or("the source is no cast that forgets sizes")?;
        Ok((source, self.groups().ok_or("the groups are malformed")?))
    }
}

fn verify_expand(expand: ExpandShape<'_>) -> Verdict {
    let [source, result] = expand.types();
    let groups = Groups::checked(&expand, expand.reassociation(), result.shape, source.shape)?;
    expand.check_result(expanded_type(expand.ctx(), &groups, source, result.shape))?;
    let sizes = expand.output_shape().numbers();
    let (wanted, given) = (result.shape.len(), sizes.len());
    expand.require(
        given == wanted,
        format_args!("needs {wanted} entries in its output_shape, but has {given}"),
    )?;
    let agree =
        result.shape.iter().zip(sizes).all(|(&declared, size)| declared == DYNAMIC || declared == size);
    expand.require(agree, "has an output_shape that disagrees with its result type")
}

fn verify_collapse(collapse: CollapseShape<'_>) -> Verdict {
    let [source, result] = collapse.types();
    let groups = Groups::checked(&collapse, collapse.reassociation(), source.shape, result.shape)?;
    collapse.check_result(collapsed_type(collapse.ctx(), &groups, source))
}

/// Folds a regrouping that changes nothing, or that undoes the one before it.
fn fold(outer: Regrouping<'_>) -> Fold {
    if outer.type_of(outer.src()) == outer.type_of(outer.result()) {
        return Fold::value(outer.src());
    }
    compose::undone::<Memrefs>(outer.body, outer.op).into()
}

struct Memrefs;

impl Regroups for Memrefs {
    fn step(body: &Body, op: Op) -> Option<Step> {
        let (view, expands) = (Regrouping::of(body, op)?, body.is(op, ExpandShape::KEY));
        Some(Step { op, source: view.src(), result: view.result(), groups: view.groups()?, expands })
    }

    fn is_plain(body: &Body, value: Value) -> bool {
        Ranked::of(body, value).is_plain(body.ctx())
    }

    fn expanded_sizes(body: &Body, expand: Op) -> MixedList {
        ExpandShape::new(body, expand).output_shape()
    }

    fn build(
        rewriter: &mut Rewriter<'_>,
        source: Value,
        groups: &Groups,
        sizes: Option<&MixedList>,
        ty: Type,
    ) -> Value {
        Regrouping::build_to(rewriter, source, groups, sizes, ty)
    }

    fn replace_by_cast(rewriter: &mut Rewriter<'_>, op: Op, value: Value) -> MatchResult {
        replace_and_cast(rewriter, op, rewriter.ty(value), |_| value)
    }
}

fn expand_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let expand = ExpandShape::new(rewriter, op);
    let (source, groups) = expand.source_before_cast()?;
    let from = Ranked::of(rewriter, source);
    let sizes = expand.output_shape().folded(rewriter, 0);
    let shape = sizes.numbers();
    let fits = are_natural(&shape) && groups.misfit(&shape, from.shape).is_none();
    ensure(fits, "the output shape does not fit the type before the cast")?;
    let ty = expanded_type(rewriter.ctx(), &groups, from, &shape).ok_or("the source is not strided")?;
    switch_source(rewriter, op, source, &groups, Some(&sizes), ty)
}

fn collapse_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (source, groups) = Regrouping::new(rewriter, op).source_before_cast()?;
    let ty =
        collapsed_type(rewriter.ctx(), &groups, Ranked::of(rewriter, source)).ok_or("the source has gaps")?;
    switch_source(rewriter, op, source, &groups, None, ty)
}

fn switch_source(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    source: Value,
    groups: &Groups,
    sizes: Option<&MixedList>,
    ty: Type,
) -> MatchResult {
    if ty == rewriter.ty(Regrouping::new(rewriter, op).result()) {
        rewriter.set_operand(op, Regrouping::SRC, source);
        return Ok(());
    }
    replace_and_cast(rewriter, op, ty, |rewriter| Regrouping::build_to(rewriter, source, groups, sizes, ty))
}

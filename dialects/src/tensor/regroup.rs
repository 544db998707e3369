//! `expand_shape` and `collapse_shape`.

use isopass_ir::def::{Traits, Verdict};
use isopass_ir::{
    Attr, Body, DYNAMIC, Fold, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::cast::{cast, more_static, replace_and_cast};
use super::types::{RANKED, Ranked};
use super::{Cast, FromElements, ResultSizes, Splat, constants, size};
use crate::shaped::compose::{self, Regroups, Step};
use crate::shaped::{Groups, REASSOCIATION, all_compatible, are_natural, multiply};

ops! {
    /// An `expand_shape` or a `collapse_shape`.
    pub family Regrouping {
        operand src: RANKED;
        prop reassociation: REASSOCIATION;
        result result: RANKED;
        .pure()
        .fold(|regrouping, known| fold(regrouping, known[Regrouping::SRC]))
        .pattern(crate::linalg::patterns::fill::of_tensor_regrouping())
        .pattern(Pattern::new("FoldReshapeWithSplat", reshape_splat).fed_by(Regrouping::SRC, Splat::KEY))
        .pattern(
            Pattern::new("FoldReshapeWithFromElements", reshape_elements).fed_by(Regrouping::SRC, FromElements::KEY),
        )
    }

    /// Makes several dimensions of each of a tensor's.
    pub op ExpandShape = "tensor.expand_shape": Regrouping {
        mixed output_shape: static_output_shape;
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
             attr-dict `:` type($src) `into` type($result)",
        )
        .named_results(&["expanded"])
        .verify(verify_expand)
        .extension(ResultSizes(|rewriter, op, _, dimension| Some(ExpandShape::new(rewriter, op).sizes()[dimension])))
        .pattern(
            Pattern::new("ComposeReassociativeReshapeOps", compose::repeated::<Tensors>).fed_by(Regrouping::SRC, ExpandShape::KEY),
        )
        .pattern(
            Pattern::new("ComposeExpandOfCollapseOp", compose::expand_of_collapse::<Tensors>)
                .fed_by(Regrouping::SRC, CollapseShape::KEY),
        )
        .pattern(Pattern::new("ConvertToStaticExpandShape", make_static).fed_by(Regrouping::SRC, Cast::KEY))
    }

    /// Makes one dimension of each group of a tensor's.
    pub op CollapseShape = "tensor.collapse_shape": Regrouping {
        .traits(Traits::SELF_CONTAINED)
        .format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
        .named_results(&["collapsed"])
        .verify(|collapse| {
            let [source, result] = collapse.types();
            collapse.check_types(source, result)
        })
        .extension(ResultSizes(reify_collapsed))
        .pattern(
            Pattern::new("ComposeReassociativeReshapeOps", compose::repeated::<Tensors>).fed_by(Regrouping::SRC, CollapseShape::KEY),
        )
        .pattern(
            Pattern::new("ComposeCollapseOfExpandOp", compose::collapse_of_expand::<Tensors>)
                .fed_by(Regrouping::SRC, ExpandShape::KEY),
        )
        .pattern(Pattern::new("FoldCollapseOfCastOp", collapse_before_cast).fed_by(Regrouping::SRC, Cast::KEY))
    }
}

impl<'b> Regrouping<'b> {
    /// How the dimensions group. A verified op has them.
    pub fn groups(self) -> Option<Groups> {
        Groups::from_attr(self.ctx(), self.reassociation())
    }

    /// The types of the source and the result.
    pub fn types(self) -> [Ranked<'b>; 2] {
        [self.src(), self.result()].map(|tensor| Ranked::of(self.body, tensor))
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
            Some(sizes) => Self::build(rewriter, ExpandShape::KEY, source, groups)
                .mixed_list(ExpandShape::STATIC_OUTPUT_SHAPE, sizes),
            None => Self::build(rewriter, CollapseShape::KEY, source, groups),
        };
        builder.result(ty).value()
    }

    fn check_types(self, expanded: Ranked<'_>, collapsed: Ranked<'_>) -> Verdict {
        self.require(expanded.element == collapsed.element, "cannot change the element type")?;
        // As in mlir-opt, any shape goes with rank 0.
        if collapsed.rank() == 0 && self.groups().is_some_and(|groups| groups.is_empty()) {
            return Ok(());
        }
        let groups = Groups::checked(&self, self.reassociation(), expanded.shape, collapsed.shape)?;
        self.require(groups.iter().all(|group| !group.is_empty()), "cannot have an empty group")
    }
}

impl ExpandShape<'_> {
    /// The sizes of the result: its type's where they are static, and else those of `output_shape`.
    pub fn sizes(self) -> MixedList {
        let declared = Ranked::of(self.body, self.result()).shape;
        let size =
            |(&given, &declared): (&Mixed, &i64)| if declared == DYNAMIC { given } else { declared.into() };
        self.output_shape().iter().zip(declared).map(size).collect()
    }
}

fn verify_expand(expand: ExpandShape<'_>) -> Verdict {
    let [source, result] = expand.types();
    let (wanted, given) = (result.rank(), expand.output_shape().len());
    expand.require(
        given == wanted,
        format_args!("needs {wanted} entries in its output_shape, but has {given}"),
    )?;
    expand.check_types(result, source)
}

fn reify_collapsed(rewriter: &mut Rewriter<'_>, op: Op, _: usize, dimension: usize) -> Option<Mixed> {
    let collapse = Regrouping::new(rewriter, op);
    let (source, group) = (collapse.src(), collapse.groups()?.get(dimension)?.clone());
    let factors: MixedList = group.map(|inner| size(rewriter, source, inner)).collect();
    Some(multiply(rewriter, &factors))
}

/// Folds a regrouping that changes nothing, that of a constant, and one that undoes the one before it.
fn fold(outer: Regrouping<'_>, constant: Option<Attr>) -> Fold {
    let ty = outer.type_of(outer.result());
    if outer.type_of(outer.src()) == ty {
        return Fold::value(outer.src());
    }
    if let Some(constant) = constant {
        return constants::reshaped(outer.ctx(), constant, ty).into();
    }
    compose::undone::<Tensors>(outer.body, outer.op).into()
}

struct Tensors;

impl Regroups for Tensors {
    fn step(body: &Body, op: Op) -> Option<Step> {
        let (view, expands) = (Regrouping::of(body, op)?, body.is(op, ExpandShape::KEY));
        Some(Step { op, source: view.src(), result: view.result(), groups: view.groups()?, expands })
    }

    fn is_plain(_: &Body, _: Value) -> bool {
        true
    }

    fn expanded_sizes(body: &Body, expand: Op) -> MixedList {
        ExpandShape::new(body, expand).sizes()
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

fn reshape_splat(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let regrouping = Regrouping::new(rewriter, op);
    let input = Splat::defining(rewriter, regrouping.src()).ok_or("the source is no splat")?.input();
    ensure(regrouping.types().iter().all(|ty| ty.is_static()), "a size is dynamic")?;
    let ty = rewriter.ty(regrouping.result());
    Splat::build(rewriter, input, &[]).result(ty).replace(op);
    Ok(())
}

fn reshape_elements(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let regrouping = Regrouping::new(rewriter, op);
    let from =
        FromElements::defining(rewriter, regrouping.src()).ok_or("the source does not list its elements")?;
    let (elements, ty) = (from.elements().to_vec(), rewriter.ty(regrouping.result()));
    ensure(rewriter.ctx().element_count(ty) == Some(elements.len() as u64), "the result has other elements")?;
    FromElements::build(rewriter, &elements).result(ty).replace(op);
    Ok(())
}

/// Makes the constant sizes static in those groups whose product was static before a cast.
fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let expand = ExpandShape::new(rewriter, op);
    let uncast = more_static(rewriter, expand.src()).ok_or("the source is no cast that forgets sizes")?;
    let (groups, known) =
        (expand.groups().ok_or("the groups are malformed")?, Ranked::of(rewriter, uncast).shape);
    let (source, [from, to], mut sizes) = (expand.src(), expand.types(), expand.sizes());
    for (group, _) in groups.iter().zip(known).filter(|&(_, &size)| size != DYNAMIC) {
        sizes[group.clone()].iter_mut().for_each(|size| *size = size.folded(rewriter, 0));
    }
    ensure(sizes.values().count() < expand.output_shape().values().count(), "no size becomes static")?;
    let (shape, source_shape) = (sizes.numbers(), groups.collapse(&sizes.numbers()));
    let fits = are_natural(&shape) && are_natural(&source_shape) && all_compatible(&source_shape, known);
    ensure(fits, "the output shape does not fit the type before the cast")?;
    let (source_type, ty) =
        (from.with_shape(rewriter.ctx(), &source_shape), to.with_shape(rewriter.ctx(), &shape));
    replace_and_cast(rewriter, op, ty, |rewriter| {
        let source = cast(rewriter, source, source_type);
        Regrouping::build_to(rewriter, source, &groups, Some(&sizes), ty)
    })
}

fn collapse_before_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let collapse = Regrouping::new(rewriter, op);
    let source = more_static(rewriter, collapse.src()).ok_or("the source is no cast that forgets sizes")?;
    let groups = collapse.groups().ok_or("the groups are malformed")?;
    let shape = groups.collapse(Ranked::of(rewriter, source).shape);
    ensure(are_natural(&shape), "a size overflows")?;
    let ty = Ranked::of(rewriter, collapse.result()).with_shape(rewriter.ctx(), &shape);
    if ty == rewriter.ty(collapse.result()) {
        rewriter.set_operand(op, Regrouping::SRC, source);
        return Ok(());
    }
    replace_and_cast(rewriter, op, ty, |rewriter| Regrouping::build_to(rewriter, source, &groups, None, ty))
}

//! Simplifying the map of an op, and the folds and patterns of `apply`, `min` and `max`.

use isopass_ir::{
    AffineExpr, AffineKind, AffineMap, AffineOp, Attr, Context, Fold, MatchResult, Op, OpRef, Pattern,
    Rewriter, Type, ensure,
};
use smallvec::SmallVec;

use crate::affine::application::{is_acyclic, reads_back};
use crate::affine::{Application, Apply, OfMap};

/// Merging stops short of more results. Two uses of one `min` would double them at each level.
const MAX_MERGED_RESULTS: usize = 64;

/// Composes and simplifies the map in a property, whose operands are a group.
pub(in crate::affine) fn simplify(slot: usize, group: usize) -> Pattern {
    Pattern::new("SimplifyAffineOp", move |rewriter, op| {
        let old =
            Application::new(OpRef::new(rewriter, op).required_prop(slot), rewriter.operand_group(op, group));
        let new = old.composed(rewriter).canonical(rewriter).narrowed(rewriter);
        let new = super::indices::with_split_undone(rewriter, &new).unwrap_or(new);
        ensure(new != old, "the map is as simple as it gets")?;
        ensure(
            !rewriter.is(op, Apply::KEY) || new.suits_apply(rewriter),
            "a loop counter would be a symbol",
        )?;
        new.store_in(rewriter, op, slot, group);
        Ok(())
    })
}

/// The results of the map with the known constants in place of their inputs.
fn with_constants(ctx: &Context, map: &AffineMap, constants: &[Option<Attr>]) -> SmallVec<[AffineExpr; 4]> {
    let inputs = (0..map.dims()).map(AffineExpr::dim).chain((0..map.symbols()).map(AffineExpr::symbol));
    let known = |number: usize| ctx.as_i64((*constants.get(number)?)?).map(AffineExpr::constant);
    let inputs: SmallVec<[_; 4]> =
        inputs.enumerate().map(|(number, input)| known(number).unwrap_or(input)).collect();
    let (dims, symbols) = inputs.split_at(map.dims() as usize);
    map.results().iter().map(|result| result.substitute(dims, symbols)).collect()
}

/// The greatest or else the least result, if the constants decide them all.
pub(in crate::affine) fn extreme(
    ctx: &Context,
    map: &AffineMap,
    constants: &[Option<Attr>],
    seeks_greatest: bool,
) -> Option<i64> {
    let results = with_constants(ctx, map, constants);
    let numbers =
        results.iter().map(AffineExpr::as_constant).collect::<Option<SmallVec<[i64; 4]>>>()?.into_iter();
    if seeks_greatest { numbers.max() } else { numbers.min() }
}

pub(in crate::affine) fn fold_apply(apply: Apply<'_>, constants: &[Option<Attr>]) -> Fold {
    let (ctx, map) = (apply.ctx(), apply.map());
    match map.results()[0].kind() {
        AffineKind::Dim(position) => apply.map_operands().get(position as usize).into(),
        AffineKind::Symbol(position) => apply.map_operands().get((map.dims() + position) as usize).into(),
        AffineKind::Binary(..) if map.inputs() > 0 && constants.iter().all(Option::is_none) => {
            Fold::Unchanged
        }
        _ => {
            let result = &with_constants(ctx, map, constants)[0];
            let poison =
                || has_undefined_constant(result).then(|| ctx.parse_attr("#ub.poison").ok()).flatten();
            result.as_constant().map(|number| ctx.i64_attr(Type::INDEX, number)).or_else(poison).into()
        }
    }
}

/// Whether it divides a number by zero, or takes its remainder by a number that is not positive.
fn has_undefined_constant(expr: &AffineExpr) -> bool {
    expr.any_part(&mut |part| match part.kind() {
        AffineKind::Binary(op, lhs, rhs) if lhs.as_constant().is_some() => {
            matches!(
                (op, rhs.as_constant()),
                (AffineOp::FloorDiv | AffineOp::CeilDiv, Some(0)) | (AffineOp::Mod, Some(..=0))
            )
        }
        _ => false,
    })
}

pub(in crate::affine) fn fold_extreme(
    this: OfMap<'_>,
    constants: &[Option<Attr>],
    seeks_greatest: bool,
) -> Fold {
    let (ctx, map) = (this.ctx(), this.map());
    if let Some(number) = extreme(ctx, map, constants, seeks_greatest) {
        return Fold::constant(ctx.i64_attr(Type::INDEX, number));
    }
    if let [only] = map.results()
        && let Some(operand) = this.application().operand_for(only)
    {
        return Fold::value(operand);
    }
    let is_decided = |new: &AffineExpr| new.as_constant().is_some() && reads_back(new);
    let results = with_constants(ctx, map, constants).into_iter().zip(map.results());
    let folded = map.with_results(results.map(|(new, old)| if is_decided(&new) { new } else { old.clone() }));
    if folded == *map {
        Fold::Unchanged
    } else {
        Fold::update(move |body, op| body.set(op, OfMap::MAP, &folded))
    }
}

pub(in crate::affine) fn of_extreme() -> [Pattern; 5] {
    [
        Pattern::new("CanonicalizeSingleResultAffineMinMaxOp", apply_only_result),
        Pattern::new("DeduplicateAffineMinMaxExpressions", drop_repeated_results),
        Pattern::new("MergeAffineMinMaxOp", merge_with_feeders),
        simplify(OfMap::MAP, OfMap::MAP_OPERANDS),
        Pattern::new("CanonicalizeAffineMinMaxOpExprAndTermOrder", sort_results),
    ]
}

fn apply_only_result(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = OfMap::new(rewriter, op);
    ensure(this.map().results().len() == 1, "it has several results")?;
    let application = this.application();
    ensure(application.suits_apply(rewriter), "a loop counter would be a symbol")?;
    let value = application.build_op(rewriter, Apply::KEY);
    rewriter.replace_op(op, &[value]);
    Ok(())
}

fn drop_repeated_results(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let old = OfMap::new(rewriter, op).application();
    let new = old.deduplicated();
    ensure(new.map.results().len() < old.map.results().len(), "no result is repeated")?;
    rewriter.set(op, OfMap::MAP, &new.map);
    Ok(())
}

/// `min(min(a, b), c)` is `min(c, a, b)`.
fn merge_with_feeders(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let old = OfMap::new(rewriter, op).application();
    let feeder_of = |result: &AffineExpr| {
        let feeder = rewriter.defining_op(old.operand_for(result)?)?;
        (rewriter.info(feeder).id() == rewriter.info(op).id() && is_acyclic(rewriter, feeder))
            .then_some(feeder)
    };
    let feeders: SmallVec<[Op; 2]> = old.map.results().iter().filter_map(feeder_of).collect();
    ensure(!feeders.is_empty(), "no result is that of another such op")?;
    let total: usize = feeders.iter().map(|&feeder| OfMap::new(rewriter, feeder).map().results().len()).sum();
    ensure(total + old.map.results().len() <= MAX_MERGED_RESULTS, "there would be too many results")?;
    let own =
        old.with_results(old.map.results().iter().filter(|result| feeder_of(result).is_none()).cloned());
    let merged = feeders
        .iter()
        .fold(own, |so_far, &feeder| so_far.joined(&OfMap::new(rewriter, feeder).application()));
    merged.store_in(rewriter, op, OfMap::MAP, OfMap::MAP_OPERANDS);
    Ok(())
}

/// Sorts linear results by their factors, so that equal ops look alike.
fn sort_results(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let map = OfMap::new(rewriter, op).map();
    ensure(map.results().len() <= MAX_MERGED_RESULTS, "it has too many results")?;
    let with_factors =
        |result: &AffineExpr| Some((result.linear_factors(map.dims(), map.symbols())?, result.clone()));
    let mut results: Vec<_> =
        map.results().iter().map(with_factors).collect::<Option<_>>().ok_or("it is not linear")?;
    ensure(!results.is_sorted_by(|a, b| a.0 <= b.0), "the results are in order")?;
    results.sort_by(|a, b| a.0.cmp(&b.0));
    let sorted = map.with_results(results.into_iter().map(|(_, result)| result));
    rewriter.set(op, OfMap::MAP, &sorted);
    Ok(())
}

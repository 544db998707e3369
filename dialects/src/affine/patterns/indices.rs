//! The folds and patterns of `linearize_index` and `delinearize_index`.

use isopass_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, Body, Fold, Folded, InsertPoint, MatchResult, Mixed, MixedList,
    Op, OpRef, Pattern, Rewriter, Type, Value, ValueDef, ensure,
};
use smallvec::SmallVec;

use crate::affine::application::{is_acyclic, reads_back};
use crate::affine::{Application, Basis, DelinearizeIndex, LinearizeIndex, apply, delinearize, linearize};
use crate::arith;

type Values = SmallVec<[Value; 4]>;

/// Makes the constant sizes static, if they are positive.
fn fold_sizes(op: &OpRef<'_>, sizes: &MixedList, group: usize, slot: usize) -> Fold {
    let folded = sizes.folded(op.body, 1);
    if folded == *sizes {
        Fold::Unchanged
    } else {
        Fold::update(move |body, op| body.set_mixed_list(op, group, slot, &folded))
    }
}

fn static_size(size: Mixed) -> Option<i64> {
    size.value().is_none().then(|| size.number())
}

pub(in crate::affine) fn fold_delinearize(this: DelinearizeIndex<'_>, constants: &[Option<Attr>]) -> Fold {
    let ctx = this.ctx();
    let all_constant = || {
        let (mut rest, mut indices) = (ctx.as_i64((*constants.first()?)?)?, SmallVec::<[i64; 4]>::new());
        for size in this.basis().inner().rev() {
            indices.push(AffineOp::Mod.apply(rest, static_size(size)?)?);
            rest = AffineOp::FloorDiv.apply(rest, size.number())?;
        }
        indices.push(rest);
        let constant = |index| Folded::Constant(ctx.i64_attr(Type::INDEX, index));
        Some(Fold::Replace(indices.into_iter().rev().map(constant).collect()))
    };
    let (group, slot) = (DelinearizeIndex::DYNAMIC_BASIS, DelinearizeIndex::STATIC_BASIS);
    fold_sizes(&this, &this.dynamic_basis(), group, slot).or_else(|| match this.multi_index().len() {
        0 => Fold::Unchanged,
        1 => Fold::value(this.linear_index()),
        _ => all_constant().into(),
    })
}

pub(in crate::affine) fn fold_linearize(this: LinearizeIndex<'_>, constants: &[Option<Attr>]) -> Fold {
    let (ctx, indices) = (this.ctx(), this.multi_index());
    let all_constant = || {
        let known = |number: usize| ctx.as_i64((*constants.get(number)?)?);
        let mut place = known(0)?;
        for (size, number) in this.basis().inner().zip(1..) {
            place = place.checked_mul(static_size(size)?)?.checked_add(known(number)?)?;
        }
        Some(ctx.i64_attr(Type::INDEX, place))
    };
    let (group, slot) = (LinearizeIndex::DYNAMIC_BASIS, LinearizeIndex::STATIC_BASIS);
    fold_sizes(&this, &this.dynamic_basis(), group, slot).or_else(|| match indices.len() {
        0 => Fold::constant(ctx.i64_attr(Type::INDEX, 0)),
        1 => indices.get(0).into(),
        _ => all_constant().into(),
    })
}

pub(in crate::affine) fn of_delinearize() -> [Pattern; 3] {
    let fed = |pattern: Pattern| pattern.fed_by(DelinearizeIndex::LINEAR_INDEX, LinearizeIndex::KEY);
    [
        fed(Pattern::new("CancelDelinearizeOfLinearizeDisjointExactTail", cancel_equal_tails)),
        Pattern::new("DropUnitExtentBasis", drop_unit_results),
        fed(Pattern::new("SplitDelinearizeSpanningLastLinearizeArg", split_last_index)),
    ]
}

pub(in crate::affine) fn of_linearize() -> [Pattern; 3] {
    [
        Pattern::new("CancelLinearizeOfDelinearizePortion", cancel_run),
        Pattern::new("DropLinearizeLeadingZero", drop_leading_zero),
        Pattern::new("DropLinearizeUnitComponentsIfDisjointOrZero", drop_unit_indices),
    ]
}

/// The index into a size of 1 is 0.
fn drop_unit_results(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = DelinearizeIndex::new(rewriter, op);
    let (place, basis) = (this.linear_index(), this.basis());
    let is_unit = |size: &Option<Mixed>| *size == Some(Mixed::Static(1));
    ensure(basis.iter().any(is_unit) && is_acyclic(rewriter, op), "no size is 1")?;
    let zero = arith::index_constant(rewriter, 0);
    let kept: Basis = basis.iter().copied().filter(|size| !is_unit(size)).collect();
    let mut others = delinearize(rewriter, place, &kept).into_iter();
    let results: Values =
        basis.iter().filter_map(|size| if is_unit(size) { Some(zero) } else { others.next() }).collect();
    rewriter.replace_op(op, &results);
    Ok(())
}

/// A `delinearize_index` of a disjoint `linearize_index`.
struct RoundTrip {
    indices: Values,
    joined_by: Basis,
    split_by: Basis,
}

impl RoundTrip {
    fn ending_in(rewriter: &Rewriter<'_>, op: Op) -> Result<Self, &'static str> {
        let split = DelinearizeIndex::new(rewriter, op);
        let joined =
            LinearizeIndex::defining(rewriter, split.linear_index()).ok_or("the place is not linearized")?;
        if !(joined.disjoint() && is_acyclic(rewriter, joined.op) && is_acyclic(rewriter, op)) {
            return Err("the indices may overlap");
        }
        Ok(Self {
            indices: joined.multi_index().collect(),
            joined_by: joined.basis(),
            split_by: split.basis(),
        })
    }

    /// Builds the same without the last `joined` indices and the last `split` results.
    fn build_front(&self, rewriter: &mut Rewriter<'_>, joined: usize, split: usize) -> Values {
        let front =
            |basis: &Basis, dropped: usize| basis[..basis.len() - dropped].iter().copied().collect::<Basis>();
        let indices = &self.indices[..self.indices.len() - joined];
        let place = linearize(rewriter, indices, &front(&self.joined_by, joined).known(), true);
        delinearize(rewriter, place, &front(&self.split_by, split))
    }
}

/// Where the last sizes of both agree, the last indices come out as they went in.
fn cancel_equal_tails(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let trip = RoundTrip::ending_in(rewriter, op)?;
    let pairs = trip.joined_by.iter().rev().zip(trip.split_by.iter().rev());
    let equal = pairs.take_while(|(joined, split)| joined.is_some() && joined == split).count();
    ensure(equal > 0, "the last sizes differ")?;
    let mut results = trip.build_front(rewriter, equal, equal);
    results.extend_from_slice(&trip.indices[trip.indices.len() - equal..]);
    rewriter.replace_op(op, &results);
    Ok(())
}

/// Where the last sizes multiply to the size of the last index, their results come from that index alone.
fn split_last_index(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let trip = RoundTrip::ending_in(rewriter, op)?;
    let whole =
        trip.joined_by.last().and_then(|&size| static_size(size?)).ok_or("the last size is not static")?;
    let mut products = trip.split_by.iter().rev().scan(1i64, |product, &size| {
        *product = product.checked_mul(static_size(size?)?)?;
        Some(*product)
    });
    let spanned =
        products.position(|product| product == whole).ok_or("no sizes multiply to the last one")? + 1;
    ensure(spanned > 1, "the last sizes are equal")?;
    let mut results = trip.build_front(rewriter, 1, spanned);
    let back: Basis = trip.split_by[trip.split_by.len() - spanned..].iter().copied().collect();
    results.extend(delinearize(rewriter, trip.indices[trip.indices.len() - 1], &back));
    rewriter.replace_op(op, &results);
    Ok(())
}

/// Replaces a `linearize_index` with one that has other indices.
fn relinearize(rewriter: &mut Rewriter<'_>, op: Op, indices: &[Value], basis: &Basis) -> MatchResult {
    let is_disjoint = LinearizeIndex::new(rewriter, op).disjoint();
    let place = linearize(rewriter, indices, &basis.known(), is_disjoint);
    rewriter.replace_op(op, &[place]);
    Ok(())
}

fn drop_leading_zero(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = LinearizeIndex::new(rewriter, op);
    let (indices, basis) = (this.multi_index().to_vec(), this.basis());
    let starts_with_zero = indices.first().is_some_and(|&first| Mixed::Dynamic(first).is(rewriter, 0));
    ensure(starts_with_zero && is_acyclic(rewriter, op), "the first index is not 0")?;
    relinearize(rewriter, op, &indices[1..], &basis[1..].iter().copied().collect())
}

/// An index into a size of 1 adds nothing if it is 0, as it must be in a disjoint op.
fn drop_unit_indices(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = LinearizeIndex::new(rewriter, op);
    let matters = |&(index, size): &(Value, Option<Mixed>)| {
        size != Some(Mixed::Static(1)) || !(this.disjoint() || Mixed::Dynamic(index).is(rewriter, 0))
    };
    let kept: Vec<_> = this.multi_index().zip(this.basis().iter().copied()).filter(matters).collect();
    ensure(kept.len() < this.multi_index().len() && is_acyclic(rewriter, op), "each index matters")?;
    let indices: Values = kept.iter().map(|&(index, _)| index).collect();
    relinearize(rewriter, op, &indices, &kept.iter().map(|&(_, size)| size).collect())
}

/// Neighbouring indices of a `linearize_index` that are neighbouring results of a `delinearize_index`, with the same
/// sizes in both.
struct Run {
    source: Op,
    first_index: usize,
    first_result: usize,
    length: usize,
}

fn run_from(this: LinearizeIndex<'_>, basis: &Basis, first_index: usize) -> Option<Run> {
    let (body, indices) = (this.body, this.multi_index().slice(first_index..));
    let ValueDef::Result(source, first_result) = body.value_def(indices.get(0)?) else { return None };
    let split = DelinearizeIndex::of(body, source).filter(|_| is_acyclic(body, source))?;
    let split_by = split.basis();
    // The size of the first index of the run has no part in the run's value, but the indices before it count on it.
    let is_outermost = first_result == 0 && (first_index == 0 || (this.disjoint() && split_by[0].is_none()));
    if !is_outermost && basis[first_index] != split_by[first_result] {
        return None;
    }
    let ours = indices.zip(&basis[first_index..]);
    let theirs = split.multi_index().zip(split_by.iter()).skip(first_result);
    let length = 1 + ours.zip(theirs).skip(1).take_while(|(ours, theirs)| ours == theirs).count();
    (length > 1).then_some(Run { source, first_index, first_result, length })
}

/// Makes one index of a run. `[%a#0, %a#1] by (4, 8)`, where `%a` splits `%x` into `(4, 8)`, is `%x`.
fn cancel_run(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = LinearizeIndex::new(rewriter, op);
    let (mut indices, basis) = (this.multi_index().to_vec(), this.basis());
    let run = (0..indices.len()).find_map(|first| run_from(this, &basis, first));
    let run = run.filter(|_| is_acyclic(rewriter, op)).ok_or("no indices in a row were split from one")?;
    let split = DelinearizeIndex::new(rewriter, run.source);
    let (place, split_by) = (split.linear_index(), split.basis());
    let mut merged_size = None;
    let merged_index = if run.length == split_by.len() {
        place
    } else {
        // The source is split in two steps, so that the run's value exists.
        let at_source = &mut rewriter.at(InsertPoint::Before(run.source));
        let coarse = merge_sizes(at_source, &split_by, run.first_result, run.length);
        if split_by[run.first_result] == basis[run.first_index] {
            merged_size = Some(coarse[run.first_result]);
        }
        let mut results = delinearize(at_source, place, &coarse);
        let merged_index = results.remove(run.first_result);
        let fine: Basis = split_by[run.first_result..][..run.length].iter().copied().collect();
        results.insert_many(run.first_result, delinearize(at_source, merged_index, &fine));
        rewriter.replace_op(run.source, &results);
        indices = LinearizeIndex::new(rewriter, op).multi_index().to_vec();
        merged_index
    };
    indices.drain(run.first_index + 1..run.first_index + run.length);
    indices[run.first_index] = merged_index;
    let mut basis = LinearizeIndex::new(rewriter, op).basis();
    match merged_size {
        Some(size) => {
            basis.drain(run.first_index + 1..run.first_index + run.length);
            basis[run.first_index] = size;
        }
        None => basis = merge_sizes(rewriter, &basis, run.first_index, run.length),
    }
    relinearize(rewriter, op, &indices, &basis)
}

/// The basis with the product of some neighbouring sizes in their place.
fn merge_sizes(rewriter: &mut Rewriter<'_>, basis: &Basis, first: usize, length: usize) -> Basis {
    let factors: Option<MixedList> = basis[first..][..length].iter().copied().collect();
    let product = (0..length as u32).map(AffineExpr::symbol).fold(AffineExpr::constant(1), |a, b| &a * &b);
    let merged = factors.map(|factors| apply(rewriter, &product, &factors));
    basis[..first].iter().copied().chain([merged]).chain(basis[first + length..].iter().copied()).collect()
}

/// The map with the place that a `delinearize_index` split, if it only puts that together again. Where `%a` splits
/// `%x` by 20, `%a#0 * 20 + %a#1` is `%x`.
///
/// The last index is written as the place less the others, and it has worked if those cancel.
pub(super) fn with_split_undone(body: &Body, application: &Application) -> Option<Application> {
    application.operands.iter().enumerate().find_map(|(number, &value)| {
        let split = DelinearizeIndex::defining(body, value).filter(|split| is_acyclic(body, split.op))?;
        let indices = split.multi_index().to_vec();
        if indices.len() < 2 || indices.last() != Some(&value) {
            return None;
        }
        let mut last = AffineExpr::dim(0);
        let (mut operands, mut stride) = (vec![split.linear_index()], 1i64);
        for (&index, size) in indices.iter().rev().skip(1).zip(split.basis().inner().rev()) {
            stride = stride.checked_mul(static_size(size)?)?;
            last = &last - &AffineExpr::dim(operands.len() as u32).by(AffineOp::Mul, stride);
            operands.push(index);
        }
        let last =
            Application::new(&AffineMap::new(operands.len() as u32, 0, vec![last]), operands).canonical(body);
        let joined = application.with_operand_replaced(number, &last)?.canonical(body);
        let joined =
            joined.with_results(joined.map.results().iter().map(AffineExpr::simplified)).canonical(body);
        let has_cancelled = !joined.operands.iter().any(|operand| indices.contains(operand));
        (has_cancelled && joined.map.results().iter().all(reads_back)).then_some(joined)
    })
}

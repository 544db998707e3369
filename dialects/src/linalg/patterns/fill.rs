//! The patterns for ops that use a filled tensor.

use isopass_ir::{
    AffineExpr, Body, DYNAMIC, Mapping, MatchResult, Mixed, MixedList, Op, OpRef, Pattern, Rewriter, Shape,
    Value, ensure,
};
use smallvec::SmallVec;

use super::replace_by;
use crate::affine;
use crate::linalg::{self, Copy, Fill, Pack, Transpose, element_type};
use crate::shaped::Slice;
use crate::tensor::{self, Concat, Extract, InsertSlice, Pad, Ranked, Regrouping, ResultSizes, producer};

/// How many earlier insertions [`insert_unpadded`] looks past, so that a long chain takes linear time.
const MOST_INSERTIONS_PASSED: usize = 64;

fn fed_by_fill(
    name: &'static str,
    operand: usize,
    apply: fn(&mut Rewriter<'_>, Op) -> MatchResult,
) -> Pattern {
    Pattern::new(name, apply).fed_by(operand, Fill::KEY)
}

pub(in crate::linalg) fn of_copy() -> [Pattern; 2] {
    [Pattern::new("FoldFillWithCopy", simplify_copy), Pattern::new("EraseSelfCopy", erase_self_copy)]
}

pub(super) fn of_transpose() -> Pattern {
    fed_by_fill("FoldFillWithTranspose", Transpose::INPUT, |rewriter, op| {
        let transpose = Transpose::new(rewriter, op);
        let (value, init) = (filling(&transpose, transpose.input())?.value(), transpose.init());
        replace_by_fill(rewriter, op, value, init)
    })
}

pub(super) fn of_pack() -> Pattern {
    fed_by_fill("FoldFillWithPack", Pack::SOURCE, |rewriter, op| {
        let pack = Pack::new(rewriter, op);
        let (value, dest) = (filling(&pack, pack.source())?.value(), pack.dest());
        let pads_alike = pack.padding_value().is_none_or(|padding| are_equal(rewriter, padding, value));
        ensure(pads_alike, "the padding is another value")?;
        ensure(rewriter.has_one_use(dest), "the destination has other uses")?;
        replace_by_fill(rewriter, op, value, dest)
    })
}

pub(crate) fn of_tensor_extract() -> Pattern {
    fed_by_fill("FoldFillWithTensorExtract", Extract::TENSOR, |rewriter, op| {
        let extract = Extract::new(rewriter, op);
        let value = filling(&extract, extract.tensor())?.value();
        replace_by(rewriter, op, &[value])
    })
}

pub(crate) fn of_tensor_regrouping() -> Pattern {
    fed_by_fill("FoldFillWithTensorReshape", Regrouping::SRC, |rewriter, op| {
        let regrouping = Regrouping::new(rewriter, op);
        let fill = filling(&regrouping, regrouping.src())?;
        let (value, init) = (fill.value(), fill.init());
        let of_init = rewriter.add_clone(op, &mut Mapping::new());
        rewriter.set_operand(of_init, Regrouping::SRC, init);
        let regrouped = Regrouping::new(rewriter, of_init).result();
        replace_by_fill(rewriter, op, value, regrouped)
    })
}

pub(crate) fn of_tensor_pad() -> Pattern {
    fed_by_fill("FoldFillWithPad", Pad::SOURCE, fill_padded)
}

pub(crate) fn of_tensor_concat() -> Pattern {
    fed_by_fill("FoldConcatsOfFill", 0, fill_concatenated)
}

pub(crate) fn of_tensor_insert_slice() -> Pattern {
    Pattern::new("FoldInsertPadIntoFill", insert_unpadded).fed_by(tensor::SliceInsertion::SOURCE, Pad::KEY)
}

fn filling<'b>(user: &OpRef<'b>, tensor: Value) -> Result<Fill<'b>, &'static str> {
    producer(user, tensor, Fill::of).ok_or("the tensor is not a filled one")
}

fn are_equal(body: &Body, a: Value, b: Value) -> bool {
    a == b || body.constant(a).is_some_and(|constant| body.constant(b) == Some(constant))
}

fn replace_by_fill(rewriter: &mut Rewriter<'_>, op: Op, value: Value, init: Value) -> MatchResult {
    ensure(
        rewriter.ty(value) == element_type(rewriter.ctx(), rewriter.ty(init)),
        "the op converts the elements",
    )?;
    let fill = linalg::fill(rewriter, value, init);
    rewriter.replace_with(op, fill);
    Ok(())
}

/// A copy of a filled tensor is a fill, and what a copy overwrites need not be filled.
fn simplify_copy(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    const INIT: usize = 1;
    let copy = Copy::new(rewriter, op);
    let (input, init) = (rewriter.operand(op, 0), rewriter.operand(op, INIT));
    let keeps_type = |value: &Value| copy.type_of(*value) == element_type(copy.ctx(), copy.type_of(init));
    if let Some(value) = filling(&copy, input).ok().map(Fill::value).filter(keeps_type) {
        return replace_by_fill(rewriter, op, value, init);
    }
    let unfilled = filling(&copy, init)?.init();
    ensure(unfilled != init, "the fill uses itself")?;
    rewriter.set_operand(op, INIT, unfilled);
    Ok(())
}

fn erase_self_copy(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let copy = Copy::new(rewriter, op);
    ensure(copy.inputs().eq(copy.outputs()), "it copies to another place")?;
    let results = copy.inputs().slice(..copy.result_tensors().len()).to_vec();
    replace_by(rewriter, op, &results)
}

fn fill_padded(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let pad = Pad::new(rewriter, op);
    let (value, padded) = (filling(&pad, pad.source())?.value(), pad.result());
    ensure(pad.constant_padding() == Some(value), "the padding is another value")?;
    let sizes = ResultSizes::reify_all(rewriter, padded).ok_or("the sizes are not known")?;
    // A size that is dynamic in the type stays so, since a static one could be negative.
    let shape = Shape::from_slice(Ranked::of(rewriter, padded).shape);
    let dynamic = sizes.iter().zip(shape).filter(|&(_, declared)| declared == DYNAMIC);
    let dynamic: SmallVec<[Value; 4]> =
        dynamic.map(|(&size, _)| crate::shaped::index_value(rewriter, size)).collect();
    let ty = rewriter.ty(padded);
    let empty = tensor::Empty::build(rewriter, &dynamic).result(ty).value();
    replace_by_fill(rewriter, op, value, empty)
}

fn fill_concatenated(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let concat = Concat::new(rewriter, op);
    let fills: Vec<Fill<'_>> =
        concat.inputs().map(|input| filling(&concat, input)).collect::<Result<_, _>>()?;
    let value = fills.first().ok_or("there is no input")?.value();
    ensure(fills.iter().all(|fill| are_equal(rewriter, fill.value(), value)), "the values differ")?;
    let inits: Vec<Value> = fills.into_iter().map(Fill::init).collect();
    let of_inits = rewriter.add_clone(op, &mut Mapping::new());
    rewriter.set_operands(of_inits, &inits);
    let joined = Concat::new(rewriter, of_inits).result();
    replace_by_fill(rewriter, op, value, joined)
}

/// Whether two slices are known to share no element.
fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let extent = |slice: &Slice, dimension: usize| match slice.lists().map(|list| list[dimension]) {
        [Mixed::Static(offset), Mixed::Static(size), Mixed::Static(stride @ 0..)] => {
            Some((i128::from(offset), i128::from(offset) + (i128::from(size) - 1) * i128::from(stride)))
        }
        _ => None,
    };
    (0..a.offsets.len()).any(|dimension| {
        let both = extent(a, dimension).zip(extent(b, dimension));
        both.is_some_and(|((a_first, a_last), (b_first, b_last))| a_last < b_first || b_last < a_first)
    })
}

/// Padding need not be inserted where the destination has that value already.
fn insert_unpadded(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let insert = InsertSlice::new(rewriter, op);
    let (slice, dest) = (insert.slice(), insert.dest());
    let pad = producer(&insert, insert.source(), Pad::of).ok_or("the source is not padded")?;
    let (source, low) = (pad.source(), pad.low());
    ensure(low.len() == slice.offsets.len(), "the insertion adds dimensions")?;
    ensure(slice.strides.all_are(rewriter, 1), "the insertion has strides")?;
    let is_added = |list: &MixedList| crate::shaped::are_natural(&list.numbers());
    ensure(is_added(&low) && is_added(&pad.high()), "the padding is negative")?;

    let beneath = |&tensor: &Value| {
        let earlier = InsertSlice::defining(rewriter, tensor)?;
        are_disjoint(&earlier.slice(), &slice).then(|| earlier.dest())
    };
    let background =
        std::iter::successors(Some(dest), beneath).take(MOST_INSERTIONS_PASSED).last().unwrap_or(dest);
    let value = filling(&insert, background)?.value();
    ensure(pad.constant_padding() == Some(value), "the padding is another value")?;

    // With the most that can become static, the new slice must still lie within the destination.
    let known_sum =
        |(offset, low): (&Mixed, &Mixed)| match (offset.constant(rewriter), low.constant(rewriter)) {
            (Some(offset), Some(low)) => offset.checked_add(low).filter(|&sum| sum >= 0).map(Mixed::Static),
            _ => Some(Mixed::Dynamic(source)),
        };
    let offsets = slice.offsets.iter().zip(low.iter()).map(known_sum).collect::<Option<_>>();
    let sizes = Ranked::of(rewriter, source).shape.iter().copied().collect();
    let known =
        Slice { offsets: offsets.ok_or("an offset is out of range")?, sizes, strides: slice.strides.clone() };
    ensure(known.overrun(Ranked::of(rewriter, dest).shape).is_none(), "the slice is out of bounds")?;

    let sum = &AffineExpr::symbol(0) + &AffineExpr::symbol(1);
    let offsets: MixedList = slice
        .offsets
        .iter()
        .zip(low.iter())
        .map(|(&offset, &low)| affine::apply(rewriter, &sum, &[low, offset]))
        .collect();
    let (sizes, ty) = (tensor::sizes(rewriter, source), rewriter.ty(dest));
    tensor::SliceInsertion::build(rewriter, InsertSlice::KEY, source, dest, &offsets, &sizes, &slice.strides)
        .result(ty)
        .replace(op);
    Ok(())
}

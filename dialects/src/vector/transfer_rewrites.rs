//! The folds and patterns of `transfer_read` and `transfer_write`.

use std::iter;

use isopass_ir::{Attr, Body, Fold, InsertPoint, MatchResult, Op, Pattern, Rewriter, Shape, Value, ensure};

use super::memory::uncast;
use super::types::{Dimension, Vector};
use super::{Broadcast, MAX_CHAIN, Mask, Transfer, TransferRead, TransferWrite, Transpose, uniform_mask};
use crate::arith::constant_i64;
use crate::tensor::constants::splat_element;
use crate::tensor::{self, ExtractSlice, InsertSlice, SliceInsertion, absorb_casts_if};

const MASKED: &str = "it lies in a vector.mask";

pub(super) fn read_pattern() -> Pattern {
    Pattern::new("TransferReadAfterWriteToBroadcast", rearrange_written)
        .fed_by(TransferRead::BASE, TransferWrite::KEY)
}

pub(super) fn write_patterns() -> [Pattern; 3] {
    let absorb_casts = |rewriter: &mut Rewriter<'_>, op| {
        absorb_casts_if(rewriter, op, |body, _| Mask::around(body, op).is_none())
    };
    [
        Pattern::new("FoldTensorCastProducerOp", absorb_casts).fed_by(TransferWrite::BASE, tensor::Cast::KEY),
        Pattern::new("FoldWaw", skip_overwritten).fed_by(TransferWrite::BASE, TransferWrite::KEY),
        Pattern::new("SwapExtractSliceOfTransferWrite", write_into_slice),
    ]
}

impl<'b> Transfer<'b> {
    /// The `transfer_write` that gave a tensor.
    fn that_wrote(body: &'b Body, tensor: Value) -> Option<Self> {
        Self::of(body, TransferWrite::defining(body, tensor)?.op)
    }

    fn is_in_mask(&self) -> bool {
        Mask::around(self.op.body, self.op.op).is_some()
    }

    fn has_no_mask(&self) -> bool {
        self.mask.is_none() && !self.is_in_mask()
    }

    fn starts_at_origin(&self) -> bool {
        self.indices.clone().all(|index| constant_i64(self.op.body, index) == Some(0))
    }

    /// Whether it moves every element of its base, masks aside.
    fn covers_base(&self) -> bool {
        let sizes = self.base_shape().iter().map(|&size| Dimension::fixed(size));
        self.starts_at_origin() && self.keeps_elements() && self.extents().into_iter().eq(sizes)
    }

    /// Whether both pair the same places with the same elements of their vectors, masks aside.
    fn matches(&self, other: &Self) -> bool {
        self.indices.clone().eq(other.indices.clone())
            && self.map == other.map
            && self.op.type_of(self.vector) == other.op.type_of(other.vector)
    }

    /// Whether no element of the base is touched by both.
    fn is_apart_from(&self, other: &Self) -> bool {
        let spans = |transfer: &Self| {
            let starts =
                transfer.indices.clone().map(|index| constant_i64(self.op.body, index).map(i128::from));
            starts.zip(transfer.extents()).collect::<Vec<_>>()
        };
        let ends_before = |(start, extent): (Option<i128>, Dimension), next: Option<i128>| {
            !extent.is_scalable
                && start.zip(next).is_some_and(|(start, next)| start + i128::from(extent.size) <= next)
        };
        self.keeps_elements()
            && other.keeps_elements()
            && iter::zip(spans(self), spans(other)).any(|(a, b)| ends_before(a, b.0) || ends_before(b, a.0))
    }

    /// `in_bounds` with all that constant indices and static sizes show, if that is more.
    fn proven_bounds(&self) -> Option<Attr> {
        (!self.is_in_bounds() && self.keeps_elements()).then_some(())?;
        let (axes, mut flags) = (self.axes(), self.in_bounds.to_vec());
        for ((&axis, dim), flag) in iter::zip(&axes, self.vector_dims()).zip(&mut flags) {
            if axis.is_some_and(|axis| self.fits(axis, dim)) {
                *flag = Attr::TRUE;
            }
        }
        // A repetition of what is in bounds is in bounds.
        if iter::zip(&axes, &flags).all(|(axis, &flag)| axis.is_none() || flag == Attr::TRUE) {
            flags.fill(Attr::TRUE);
        }
        (flags != self.in_bounds).then(|| self.op.ctx().array_attr(&flags))
    }

    /// The folds that both ops have. It takes the numbers of the base, of the mask's group, and of `in_bounds`.
    fn simplify(&self, base: usize, mask_group: usize, in_bounds_slot: usize) -> Fold {
        let body = self.op.body;
        if let Some(flags) = self.proven_bounds() {
            Fold::update(move |body, op| body.set_prop(op, in_bounds_slot, Some(flags)))
        } else if self.mask.is_some_and(|mask| uniform_mask(body, mask) == Some(true)) {
            Fold::update(move |body, op| body.set_operand_group(op, mask_group, &[]))
        } else {
            uncast(body, self.base).map(|source| set_operand(base, source)).into()
        }
    }
}

fn set_operand(number: usize, value: Value) -> Fold {
    Fold::update(move |body, op| body.set_operand(op, number, value))
}

pub(super) fn fold_read(read: TransferRead<'_>) -> Fold {
    let transfer = Transfer::new(read.body, read.op);
    Fold::from(written_vector(&transfer, read.padding()))
        .or_else(|| transfer.simplify(TransferRead::BASE, TransferRead::MASK, TransferRead::IN_BOUNDS))
        .or_else(|| {
            tensor::more_static(read.body, read.base()).map(|it| set_operand(TransferRead::BASE, it)).into()
        })
}

/// The vector that a read finds in a tensor, behind any writes to other places.
fn written_vector(read: &Transfer<'_>, padding: Value) -> Option<Value> {
    let body = read.op.body;
    let writes = iter::successors(Transfer::that_wrote(body, read.base), |write| {
        Transfer::that_wrote(body, write.base)
    });
    let write = writes.take(MAX_CHAIN).find(|write| !write.is_apart_from(read))?;
    (write.matches(read) && write.is_in_bounds() && !read.is_in_mask()).then_some(())?;
    // What a mask leaves out is the padding, which makes no difference if the vector holds nothing else.
    let is_all_padding = || {
        let element = body.constant(write.vector).and_then(|constant| splat_element(body.ctx(), constant));
        element.is_some() && element == body.constant(padding)
    };
    let reads_only_written = write.mask.is_none() || write.mask == read.mask;
    (reads_only_written && (read.mask.is_none() || is_all_padding())).then_some(write.vector)
}

pub(super) fn fold_write(write: TransferWrite<'_>) -> Fold {
    let transfer = Transfer::new(write.body, write.op);
    Fold::from(write.result().and_then(|_| tensor_read_from(&transfer)))
        .or_else(|| transfer.simplify(TransferWrite::BASE, TransferWrite::MASK, TransferWrite::IN_BOUNDS))
}

/// The tensor from which the vector was read, if the write puts it back or makes a whole copy of that.
fn tensor_read_from(write: &Transfer<'_>) -> Option<Value> {
    let body = write.op.body;
    let read = Transfer::of(body, TransferRead::defining(body, write.vector)?.op)?;
    (read.has_no_mask() && write.has_no_mask()).then_some(())?;
    let puts_back = read.base == write.base && read.matches(write);
    let copies_all = || {
        body.ty(read.base) == body.ty(write.base)
            && read.map == write.map
            && read.covers_base()
            && write.covers_base()
    };
    (puts_back || copies_all()).then_some(read.base)
}

/// Makes a broadcast and a transpose of a read of just the elements that were written.
fn rearrange_written(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let read = Transfer::new(rewriter, op);
    let write = Transfer::that_wrote(rewriter, read.base).ok_or("the base was not just written")?;
    let is_plain = |it: &Transfer<'_>| it.has_no_mask() && it.is_in_bounds() && it.keeps_elements();
    ensure(is_plain(&read) && is_plain(&write), "not every element is simply moved")?;
    let is_same_place = read.indices.clone().eq(write.indices.clone()) && read.extents() == write.extents();
    ensure(is_same_place, "it reads other elements")?;
    let (read_axes, written_axes, result) = (read.axes(), write.axes(), Vector::of(rewriter, read.vector));
    let is_all_read = written_axes.iter().all(|axis| read_axes.contains(axis));
    ensure(read_axes.len() == result.rank() && is_all_read, "it reads other dimensions")?;

    // The broadcast puts the dimensions that were not written in front. Each is repeated, or has size 1.
    let (added, mut next_added) = (read_axes.len() - written_axes.len(), 0..);
    let place = |axis| match written_axes.iter().position(|written| written == axis) {
        Some(number) => Some(added + number),
        None => next_added.next(),
    };
    let places: Vec<usize> = read_axes.iter().filter_map(place).collect();
    let mut widened = result.clone();
    iter::zip(&places, &result.dims).for_each(|(&place, &dim)| widened.dims[place] = dim);
    let (written, widened, ty) = (write.vector, widened.intern(rewriter.ctx()), rewriter.ty(read.vector));
    let broadcast = Broadcast::build(rewriter, written).result(widened).value();
    let permutation: Shape = places.iter().map(|&place| place as i64).collect();
    Transpose::build(rewriter, broadcast, permutation).result(ty).replace(op);
    Ok(())
}

/// Takes a write out of a chain if a later one overwrites the same elements.
fn skip_overwritten(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let last = Transfer::new(rewriter, op);
    ensure(!last.is_in_mask(), MASKED)?;
    let mut next = last.clone();
    for _ in 0..MAX_CHAIN {
        let earlier = Transfer::that_wrote(rewriter, next.base).ok_or("nothing is overwritten")?;
        if earlier.matches(&last) && earlier.mask == last.mask && earlier.base != next.base {
            let (user, original) = (next.op.op, earlier.base);
            rewriter.set_operand(user, TransferWrite::BASE, original);
            return Ok(());
        }
        ensure(earlier.is_apart_from(&last), "an earlier write may overlap it")?;
        ensure(rewriter.has_one_use(next.base), "an earlier tensor is used elsewhere")?;
        next = earlier;
    }
    Err("the chain is too long".into())
}

/// If a write fills a tensor of which only a corner is inserted into another, writes to that place of the other.
/// It then needs no buffer of its own.
fn write_into_slice(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let body: &Body = rewriter;
    let only_user = |value| body.users(value).next().filter(|_| body.has_one_use(value));
    let corner = TransferWrite::new(body, op).result().and_then(|it| ExtractSlice::of(body, only_user(it)?));
    let corner = corner.ok_or("its one user is no extract_slice")?;
    let insert = only_user(corner.result()).and_then(|user| InsertSlice::of(body, user));
    let insert =
        insert.filter(|it| it.source() == corner.result()).ok_or("the slice is not just inserted")?;

    let (write, taken, target) = (Transfer::new(body, op), corner.slice(), insert.slice());
    let rank = write.indices.len();
    ensure(write.has_no_mask() && write.covers_base(), "it may not fill the tensor")?;
    let keeps_rank = body.ctx().shape(body.ty(corner.result())).is_some_and(|shape| shape.len() == rank);
    ensure(keeps_rank && write.axes().len() == rank && target.sizes.len() == rank, "the ranks differ")?;
    ensure(taken.is_dense_from_origin(body) && target.strides.all_are(body, 1), "a slice has gaps")?;
    ensure(taken.sizes == target.sizes, "the slices may differ in size")?;

    let (insert, dest, slice_type) = (insert.op, insert.dest(), body.ty(corner.result()));
    let (vector, indices, map) =
        (write.vector, write.indices.to_vec(), TransferWrite::new(body, op).permutation_map());
    let mut builder = rewriter.at(InsertPoint::Before(insert));
    let slice = ExtractSlice::build(&mut builder, dest, &target.offsets, &target.sizes, &target.strides)
        .result(slice_type)
        .value();
    let no_promise = vec![Attr::FALSE; rank];
    let written = TransferWrite::build(&mut builder, vector, slice, &indices, map, None, &no_promise)
        .result(slice_type)
        .value();
    rewriter.set_operand(insert, SliceInsertion::SOURCE, written);
    Ok(())
}

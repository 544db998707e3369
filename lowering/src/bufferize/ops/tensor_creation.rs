//! The tensor ops that fill a new buffer.

use isopass_dialects::linalg::{self, IteratorType};
use isopass_dialects::shaped::{Slice, index_values};
use isopass_dialects::tensor::{self, Concat, Empty, FromElements, Generate, Pad, Ranked, Splat};
use isopass_dialects::{arith, memref};
use isopass_ir::{
    AffineMap, Block, DYNAMIC, Diagnostic, InsertPoint, Mixed, MixedList, Op, Rewriter, Shape, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use super::{Entry, entry, only_reads};
use crate::bufferize::types::memory_space;
use crate::bufferize::{BufferRewriter, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(Empty::KEY, |_, _, op| op.leaves_undefined(0), empty),
    entry(FromElements::KEY, only_reads, from_elements),
    entry(Splat::KEY, only_reads, splat),
    entry(Generate::KEY, only_reads, generate),
    entry(Pad::KEY, only_reads, pad),
    entry(Concat::KEY, only_reads, concat),
];

fn allocate_result(rewriter: &mut BufferRewriter<'_>, op: Op, sizes: &[Value]) -> Result<Value, Diagnostic> {
    let ty = rewriter.ty(rewriter.result(op, 0));
    rewriter.allocate(ty, sizes, None)
}

fn empty(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let sizes = Empty::new(rewriter, op).dynamic_sizes().to_vec();
    Ok(smallvec![allocate_result(rewriter, op, &sizes)?])
}

fn from_elements(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let elements = FromElements::new(rewriter, op).elements().to_vec();
    let buffer = allocate_result(rewriter, op, &[])?;
    let shape: Shape = memref::Ranked::of(rewriter, buffer).shape.into();
    let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
    let numbers: Vec<Value> = (0..longest).map(|number| arith::index_constant(rewriter, number)).collect();
    for (mut position, element) in elements.into_iter().enumerate() {
        let mut indices = SmallVec::<[Value; 4]>::new();
        for &size in shape.iter().rev() {
            indices.push(numbers[position % size as usize]);
            position /= size as usize;
        }
        indices.reverse();
        memref::Store::build(rewriter, element, buffer, &indices).finish();
    }
    Ok(smallvec![buffer])
}

fn splat(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let splat = Splat::new(rewriter, op);
    let (element, sizes) = (splat.input(), splat.dynamic_sizes().to_vec());
    let buffer = allocate_result(rewriter, op, &sizes)?;
    let payload = loop_over(rewriter, buffer);
    linalg::Yield::build(&mut rewriter.at(InsertPoint::End(payload)), &[element]).finish();
    Ok(smallvec![buffer])
}

fn generate(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let sizes = Generate::new(rewriter, op).dynamic_extents().to_vec();
    let buffer = allocate_result(rewriter, op, &sizes)?;
    fill_from_region(rewriter, op, buffer);
    Ok(smallvec![buffer])
}

fn pad(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let pad = Pad::new(rewriter, op);
    let (source, low, high) = (pad.source(), pad.low(), pad.high());
    let inner = tensor::sizes(rewriter, source);
    let buffer =
        allocate_beside(rewriter, op, source, |rewriter, at| sum(rewriter, [low[at], inner[at], high[at]]))?;
    if !low.all_are(rewriter, 0) || !high.all_are(rewriter, 0) {
        fill_from_region(rewriter, op, buffer);
    }
    copy_to(rewriter, source, buffer, low, inner)?;
    Ok(smallvec![buffer])
}

fn concat(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let concat = Concat::new(rewriter, op);
    let (inputs, axis) = (concat.inputs().to_vec(), concat.dim() as usize);
    let sizes: Vec<MixedList> = inputs.iter().map(|&input| tensor::sizes(rewriter, input)).collect();
    let buffer = allocate_beside(rewriter, op, inputs[0], |rewriter, at| match at == axis {
        true => sum(rewriter, sizes.iter().map(|sizes| sizes[axis])),
        false => sizes[0][at],
    })?;
    let (mut start, mut previous) = (Mixed::Static(0), Mixed::Static(0));
    for (input, sizes) in inputs.into_iter().zip(sizes) {
        (start, previous) = (sum(rewriter, [start, previous]), sizes[axis]);
        let offsets = (0..sizes.len()).map(|at| if at == axis { start } else { Mixed::Static(0) }).collect();
        copy_to(rewriter, input, buffer, offsets, sizes)?;
    }
    Ok(smallvec![buffer])
}

/// A buffer for the op's result in the memory space of `source`. `size` gives the size of a dynamic dimension.
fn allocate_beside(
    rewriter: &mut BufferRewriter<'_>,
    op: Op,
    source: Value,
    size: impl Fn(&mut Rewriter<'_>, usize) -> Mixed,
) -> Result<Value, Diagnostic> {
    let result = rewriter.result(op, 0);
    let shape: Shape = Ranked::of(rewriter, result).shape.into();
    let sizes: Vec<Mixed> =
        (0..shape.len()).filter(|&at| shape[at] == DYNAMIC).map(|at| size(rewriter, at)).collect();
    let (sizes, ty) = (index_values(rewriter, &sizes), rewriter.ty(result));
    let space = memory_space(rewriter.ctx(), rewriter.ty(source));
    rewriter.allocate(ty, &sizes, space)
}

fn copy_to(
    rewriter: &mut BufferRewriter<'_>,
    source: Value,
    buffer: Value,
    offsets: MixedList,
    sizes: MixedList,
) -> Result<(), Diagnostic> {
    let (shape, strides) = (sizes.numbers(), sizes.iter().map(|_| 1).collect());
    // An empty slice may start at the end of the buffer, which a subview may not.
    if !shape.contains(&0) {
        let target = rewriter.subview(buffer, &Slice { offsets, sizes, strides }, &shape)?;
        rewriter.copy(source, target);
    }
    Ok(())
}

fn sum(rewriter: &mut Rewriter<'_>, terms: impl IntoIterator<Item = Mixed>) -> Mixed {
    terms.into_iter().fold(Mixed::Static(0), |total, term| match (total, term) {
        (Mixed::Static(a), Mixed::Static(b)) => Mixed::Static(a.saturating_add(b)),
        (Mixed::Static(0), other) | (other, Mixed::Static(0)) => other,
        _ => {
            let values = index_values(rewriter, &[total, term]);
            Mixed::Dynamic(arith::binary(rewriter, arith::ADDI, values[0], values[1]))
        }
    })
}

/// Builds an op that writes each element of a buffer, and gives its empty payload.
fn loop_over(rewriter: &mut Rewriter<'_>, buffer: Value) -> Block {
    let rank = memref::Ranked::of(rewriter, buffer).shape.len();
    let (maps, loops) = ([AffineMap::identity(rank as u32)], vec![IteratorType::Parallel; rank]);
    linalg::generic(rewriter, &[], &[buffer], maps, &loops).1
}

/// Fills a buffer with what the op's region yields for the indices of each element.
fn fill_from_region(rewriter: &mut Rewriter<'_>, op: Op, buffer: Value) {
    let block = rewriter.entry_block(rewriter.region(op, 0)).expect("the region has a block");
    let payload = loop_over(rewriter, buffer);
    let mut inside = rewriter.at(InsertPoint::End(payload));
    for (number, index) in (0..).zip(inside.args(block).to_vec()) {
        if inside.is_used(index) {
            let counter = linalg::Index::build(&mut inside, number).result(Type::INDEX).value();
            inside.replace_uses(index, counter);
        }
    }
    while let Some(first) = inside.first_op(block).filter(|&first| inside.next_op(first).is_some()) {
        inside.move_to(first, InsertPoint::End(payload));
    }
    let element =
        inside.operand(inside.last_op(block).expect("the block has a terminator"), tensor::Yield::VALUE);
    linalg::Yield::build(&mut inside, &[element]).finish();
}

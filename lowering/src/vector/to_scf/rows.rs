//! A transfer of several dimensions, as smaller ones.
//!
//! LLVM cannot pick a row of a vector by a variable, so a loop keeps the vector on the stack:
//!
//! ```text
//! %buffer = memref.alloca() : memref<vector<3x4xf32>>
//! %rows = vector.type_cast %buffer : ... to memref<3xvector<4xf32>>
//! scf.for %i = 0 to 3 { %rows[%i] = if %y + %i < height { transfer_read %base[%y + %i, %x] } else { padding } }
//! %vector = memref.load %buffer[]
//! ```

use isopass_dialects::memref::{self, Ranked};
use isopass_dialects::vector::{Dimension, TypeCast, Vector};
use isopass_dialects::{affine, arith, scf};
use isopass_ir::def::Traits;
use isopass_ir::{Block, Body, InsertPoint, MatchResult, Op, Rewriter, Shape, Value, ensure};
use isopass_passes::conversion::Values;

use super::control::{guard, part_at, repeat};
use crate::vector::access::{Access, Direction};
use crate::vector::build::{self, assemble, ensure_few_rows, positions};

/// Takes away the first `depth` dimensions of a transfer that is in order.
pub(super) fn lower(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    access: &Access,
    depth: usize,
    unrolls: bool,
) -> MatchResult {
    let outer = &access.vector.dims[..depth];
    ensure(outer.iter().all(|dim| !dim.is_scalable), "an outer dimension is scalable")?;
    let result = match frame_around(rewriter, op).filter(|_| !unrolls) {
        Some(frame) => through_buffer(rewriter, access, depth, frame),
        None => {
            ensure_few_rows(outer)?;
            unrolled(rewriter, access, depth)
        }
    };
    rewriter.replace_op(op, result.as_slice());
    Ok(())
}

/// The block at whose start a buffer is made once, however often the op runs. There is none in a parallel loop: its
/// iterations cannot share a buffer, and would not free their own if it became a plain loop.
fn frame_around(body: &Body, op: Op) -> Option<Block> {
    let sequential = [
        scf::FOR,
        scf::IF,
        scf::WHILE,
        scf::INDEX_SWITCH,
        scf::EXECUTE_REGION,
        affine::For::KEY,
        affine::If::KEY,
    ];
    let mut inner = op;
    loop {
        let parent = body.parent_op(inner)?;
        if body.has_traits(parent, Traits::FUNCTION) || body.is(parent, memref::ALLOCA_SCOPE) {
            return body.blocks(body.region_of(inner)?).next();
        }
        inner = sequential.iter().any(|&key| body.is(parent, key)).then_some(parent)?;
    }
}

fn unrolled(rewriter: &mut Rewriter<'_>, access: &Access, depth: usize) -> Option<Value> {
    let move_at = |rewriter: &mut Rewriter<'_>, position: &[i64], tensor| {
        let offsets: Values = position.iter().map(|&index| arith::index_constant(rewriter, index)).collect();
        move_part(rewriter, access, &offsets, tensor, |rewriter, whole| {
            build::extract(rewriter, whole, position)
        })
    };
    if let Direction::Read { .. } = access.direction {
        return Some(assemble(rewriter, &access.vector, depth, |rewriter, position| {
            move_at(rewriter, position, None).expect("a read has a result")
        }));
    }
    let tensor = access.is_on_tensor(rewriter).then_some(access.base);
    positions(&access.vector.dims[..depth])
        .fold(tensor, |tensor, position| move_at(rewriter, &position, tensor))
}

fn through_buffer(rewriter: &mut Rewriter<'_>, access: &Access, depth: usize, frame: Block) -> Option<Value> {
    let outer = &access.vector.dims[..depth];
    let buffer = Buffer::new(rewriter, frame, &access.vector, depth);
    let mask_buffer = access.mask.map(|mask| {
        let buffer = Buffer::new(rewriter, frame, &Vector::of(rewriter, mask), depth);
        memref::Store::build(rewriter, mask, buffer.whole, &[]).finish();
        buffer
    });
    let move_at = |rewriter: &mut Rewriter<'_>, position: &[Value], tensor| {
        move_part(rewriter, access, position, tensor, |rewriter, whole| {
            let holder = mask_buffer.filter(|_| Some(whole) == access.mask).unwrap_or(buffer);
            memref::Load::build(rewriter, holder.parts, position).value()
        })
    };
    if let Direction::Write { value } = access.direction {
        memref::Store::build(rewriter, value, buffer.whole, &[]).finish();
        let tensor = access.is_on_tensor(rewriter).then_some(access.base);
        return nested_loops(rewriter, outer, &[], tensor, &move_at);
    }
    nested_loops(rewriter, outer, &[], None, &|rewriter, position, _| {
        let part = move_at(rewriter, position, None)?;
        memref::Store::build(rewriter, part, buffer.parts, position).finish();
        None
    });
    Some(memref::Load::build(rewriter, buffer.whole, &[]).value())
}

type Innermost<'f> = dyn Fn(&mut Rewriter<'_>, &[Value], Option<Value>) -> Option<Value> + 'f;

fn nested_loops(
    rewriter: &mut Rewriter<'_>,
    dims: &[Dimension],
    position: &[Value],
    carried: Option<Value>,
    innermost: &Innermost<'_>,
) -> Option<Value> {
    let Some((&first, rest)) = dims.split_first() else { return innermost(rewriter, position, carried) };
    repeat(rewriter, first, carried, |rewriter, index, carried| {
        nested_loops(rewriter, rest, &[position, &[index]].concat(), carried, innermost)
    })
}

/// Transfers the part at a position, and gives what was read or the new tensor. `part_of` gives that part of the mask
/// or of the vector to write.
fn move_part(
    rewriter: &mut Rewriter<'_>,
    access: &Access,
    position: &[Value],
    tensor: Option<Value>,
    part_of: impl Fn(&mut Rewriter<'_>, Value) -> Value,
) -> Option<Value> {
    let (mut part, is_inside) = part_at(rewriter, access, position);
    let outside = match access.direction {
        Direction::Read { padding } => {
            is_inside.map(|_| build::broadcast(rewriter, padding, &part.vector.dims))
        }
        Direction::Write { .. } => tensor,
    };
    guard(rewriter, is_inside, outside, |rewriter| {
        part.base = tensor.unwrap_or(part.base);
        part.mask = part.mask.map(|mask| part_of(rewriter, mask));
        if let Direction::Write { value } = &mut part.direction {
            *value = part_of(rewriter, *value);
        }
        let transfer = part.build(rewriter);
        rewriter.results(transfer).next()
    })
}

/// Stack memory for one vector, seen in two ways.
#[derive(Clone, Copy)]
struct Buffer {
    whole: Value,
    parts: Value,
}

impl Buffer {
    fn new(rewriter: &mut Rewriter<'_>, frame: Block, vector: &Vector, depth: usize) -> Self {
        let ctx = rewriter.ctx();
        let [whole_type, parts_type] = [0, depth].map(|depth| {
            let shape: Shape = vector.dims[..depth].iter().map(|dim| dim.size).collect();
            let element = build::vector_type(ctx, &vector.dims[depth..], vector.element);
            Ranked { shape: &shape, element, layout: None, memory_space: None }.intern(ctx)
        });
        let mut at_start = rewriter.at(InsertPoint::Start(frame));
        let whole =
            memref::Allocation::build(&mut at_start, memref::ALLOCA, &[], &[]).result(whole_type).value();
        Self { whole, parts: TypeCast::build(rewriter, whole).result(parts_type).value() }
    }
}

//! Merges the callee's frame into the caller's.
//!
//! An allocation of a fixed size in the entry block moves to the caller's entry block, so that a loop around the
//! call does not repeat it, and markers give it its old lifetime. Any other is freed where the copy returns.

use isopass_ir::def::Traits;
use isopass_ir::{Block, Body, InsertPoint, Op, Rewriter, StackBytes, Type, Value};

use crate::dlti::DataLayout;
use crate::llvm::{
    Alloca, Bitcast, Constant, Func, Lifetime, LifetimeEnd, LifetimeStart, Return, StackRestore, StackSave,
    constant_integer, pointer_type,
};

/// How many elements the op allocates, if it is an `llvm.alloca` and that is fixed.
fn fixed_count(body: &Body, op: Op) -> Option<u64> {
    let alloca = Alloca::of(body, op).filter(|alloca| !alloca.inalloca())?;
    constant_integer(body, alloca.array_size())?.to_u64()
}

/// About how much the allocations that will move take.
pub(super) fn fixed_bytes(function: Func<'_>) -> StackBytes {
    let (body, layout) = (function.body, DataLayout::new(function.ctx(), None));
    let entry = body.entry_block(function.body()).into_iter().flat_map(|entry| body.ops(entry));
    let sizes = entry
        .filter_map(|op| Some(bytes_of(&layout, Alloca::of(body, op)?.elem_type(), fixed_count(body, op)?)));
    sizes.fold(StackBytes::NONE, |sum, size| sum + size)
}

pub(super) fn bytes_of(layout: &DataLayout<'_>, element: Type, count: u64) -> StackBytes {
    layout
        .stride(element)
        .map_or(StackBytes::UNBOUNDED, |stride| StackBytes::new(stride.saturating_mul(count)))
}

/// The block that runs once for the frame that the call is made in, unless a loop op comes first.
pub(super) fn entry_of_frame(body: &Body, call: Op) -> Option<Block> {
    let ends_search = Traits::ALLOCATION_SCOPE | Traits::ISOLATED | Traits::LOOP;
    let mut levels = body.ancestors(call).zip(body.ancestors(call).skip(1));
    let (inner, scope) = levels.find(|&(_, outer)| body.info(outer).traits().intersects(ends_search))?;
    body.entry_block(body.region_of(inner)?).filter(|_| body.frees_stack(scope))
}

pub(super) fn merge(rewriter: &mut Rewriter<'_>, call: Op, copies: &[Op]) {
    let (entry, head) = (entry_of_frame(rewriter, call), rewriter.block_of(call));
    let allocations = copies.iter().copied().filter(|&op| rewriter.stack_taken_by(op) != StackBytes::NONE);
    let can_move =
        |&op: &Op| entry.is_some() && rewriter.block_of(op) == head && fixed_count(rewriter, op).is_some();
    let (moving, staying): (Vec<Op>, Vec<Op>) = allocations.partition(can_move);
    if moving.is_empty() && staying.is_empty() {
        return;
    }
    let saved = (!staying.is_empty()).then(|| {
        let pointer = pointer_type(rewriter.ctx());
        StackSave::build(&mut rewriter.at(InsertPoint::Before(copies[0]))).result(pointer).value()
    });
    let mut marked = Vec::new();
    for (op, entry) in moving.into_iter().zip(std::iter::repeat(entry).map_while(|entry| entry)) {
        let memory = Alloca::new(rewriter, op).res();
        if fixed_count(rewriter, op) != Some(0) && !has_lifetime_markers(rewriter, memory) {
            Lifetime::build(&mut Rewriter::before(rewriter, op), LifetimeStart::KEY, memory).finish();
            marked.push(memory);
        }
        hoist(rewriter, op, entry);
    }
    let region = rewriter.region_of(call);
    for &op in copies {
        if rewriter.is(op, Return::KEY) && rewriter.region_of(op) == region {
            let mut exit = Rewriter::before(rewriter, op);
            if let Some(saved) = saved {
                StackRestore::build(&mut exit, saved).finish();
            }
            for &memory in &marked {
                Lifetime::build(&mut exit, LifetimeEnd::KEY, memory).finish();
            }
        }
    }
}

fn hoist(body: &mut Body, op: Op, entry: Block) {
    let (size, loc) = (Alloca::new(body, op).array_size(), body.loc(op));
    let (value, ty) = (constant_integer(body, size).expect("the size is fixed"), body.ty(size));
    let value = body.ctx().int_attr(ty, value);
    let mut rewriter = Rewriter::new(body, InsertPoint::Start(entry), loc);
    let constant = Constant::build(&mut rewriter, value).result(ty).finish();
    let size = Constant::new(&rewriter, constant).res();
    rewriter.set_operand(op, Alloca::ARRAY_SIZE, size);
    rewriter.move_to(op, InsertPoint::After(constant));
}

fn has_lifetime_markers(body: &Body, memory: Value) -> bool {
    let is_marker = |op| Lifetime::of(body, op).is_some();
    let leads_to_marker =
        |op| Bitcast::of(body, op).is_some_and(|cast| body.users(cast.res()).any(is_marker));
    body.users(memory).any(|op| is_marker(op) || leads_to_marker(op))
}

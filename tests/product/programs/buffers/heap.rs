//! The ops that make, view, copy and free buffers of rank 1 and static size.

use isopass::ir::{Body, DYNAMIC, Op};

use crate::programs::interpret::Bits;
use crate::programs::memory::{self, Memory};

pub(in crate::programs) fn run(memory: &mut Memory, body: &Body, op: Op, operands: &[Bits]) -> Vec<Bits> {
    let length = |memref| body.ctx().element_count(body.ty(memref)).expect("the size is static");
    let offset = || match body.ctx().as_i64_array(body.attr(op, "static_offsets").unwrap()).unwrap().next() {
        Some(DYNAMIC) => operands[1].unwrap(),
        offset => offset.unwrap() as u64,
    };
    match body.op_name(op) {
        "memref.alloc" => return vec![memory.allocate_on_heap(length(body.result(op, 0)))],
        "memref.subview" => return vec![memory::shifted(operands[0], offset())],
        "memref.reinterpret_cast" => return vec![memory::shifted(memory::base(operands[0]), offset())],
        "memref.extract_aligned_pointer_as_index" => return vec![memory::base(operands[0])],
        "memref.extract_strided_metadata" => {
            let (offset, size) = (memory::offset(operands[0]), length(body.operand(op, 0)));
            return vec![memory::base(operands[0]), Some(offset), Some(size), Some(1)];
        }
        "bufferization.clone" => {
            let length = length(body.result(op, 0));
            let clone = memory.allocate_on_heap(length);
            memory.copy(operands[0], clone, length);
            return vec![clone];
        }
        "bufferization.dealloc" => return free_unless_retained(memory, operands, body.results(op).len()),
        "memref.copy" => memory.copy(operands[0], operands[1], length(body.operand(op, 0))),
        "memref.dealloc" => memory.free(operands[0]),
        other => panic!("cannot run {other}"),
    }
    Vec::new()
}

fn free_unless_retained(memory: &mut Memory, operands: &[Bits], retained: usize) -> Vec<Bits> {
    let (listed, retained) = operands.split_at(operands.len() - retained);
    let (memrefs, conditions) = listed.split_at(listed.len() / 2);
    let owned = memrefs.iter().zip(conditions).filter(|(_, condition)| condition.unwrap() != 0);
    let mut owned: Vec<Bits> = owned.map(|(&memref, _)| memref).collect();
    owned.sort_unstable();
    owned.dedup();
    let retained: Vec<Bits> = retained.iter().map(|&memref| memory::base(memref)).collect();
    owned.iter().filter(|memref| !retained.contains(memref)).for_each(|&memref| memory.free(memref));
    retained.iter().map(|memref| Some(owned.contains(memref).into())).collect()
}

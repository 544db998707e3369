//! The buffers of a running program. A memref's bits are the number of its buffer, and above that its offset.
//!
//! As in a lowered program, only a function and an `alloca_scope` free the stack.

use std::collections::{HashMap, HashSet};

use super::interpret::Bits;

/// Every element counts as an `i64`.
const ELEMENT_BYTES: u64 = 8;
const OFFSET_SHIFT: u32 = 32;

#[derive(Default)]
pub(super) struct Memory {
    /// `None` once it is freed.
    buffers: Vec<Option<Buffer>>,
    /// The live buffers, each with the height of the stack behind it.
    stack: Vec<(usize, u64)>,
    pub(super) most_stack_bytes: u64,
    /// The live buffers on the heap.
    heap: HashSet<u64>,
}

/// An element that was never written is poison.
#[derive(Clone)]
struct Buffer {
    length: u64,
    elements: HashMap<u64, Bits>,
}

impl Memory {
    pub(super) fn allocate(&mut self, length: u64) -> Bits {
        let below = self.stack.last().map_or(0, |&(_, height)| height);
        let height = below.saturating_add(length.saturating_mul(ELEMENT_BYTES));
        self.most_stack_bytes = self.most_stack_bytes.max(height);
        self.stack.push((self.buffers.len(), height));
        self.add(Buffer { length, elements: HashMap::new() })
    }

    pub(super) fn allocate_on_heap(&mut self, length: u64) -> Bits {
        self.heap.insert(self.buffers.len() as u64);
        self.add(Buffer { length, elements: HashMap::new() })
    }

    pub(super) fn free(&mut self, memref: Bits) {
        let number = memref.expect("a memref is poison");
        assert!(self.heap.remove(&number), "what is freed is no live allocation on the heap");
        self.buffers[number as usize] = None;
    }

    pub(super) fn live_on_heap(&self) -> usize {
        self.heap.len()
    }

    pub(super) fn copy(&mut self, from: Bits, to: Bits, length: u64) {
        (0..length).map(Some).for_each(|index| *self.element(to, index) = *self.element(from, index));
    }

    /// A copy that takes no stack.
    pub(super) fn snapshot(&mut self, memref: Bits) -> Bits {
        let copy = self.buffer(memref).clone();
        self.add(copy)
    }

    pub(super) fn stack_mark(&self) -> usize {
        self.stack.len()
    }

    pub(super) fn free_down_to(&mut self, mark: usize) {
        self.stack.drain(mark..).for_each(|(buffer, _)| self.buffers[buffer] = None);
    }

    pub(super) fn element(&mut self, memref: Bits, index: Bits) -> &mut Bits {
        let buffer = self.buffer(memref);
        let index = index.expect("an index is poison").saturating_add(offset(memref));
        assert!(index < buffer.length, "an access is out of bounds");
        buffer.elements.entry(index).or_default()
    }

    fn buffer(&mut self, memref: Bits) -> &mut Buffer {
        self.buffers[base(memref).expect("a memref is poison") as usize]
            .as_mut()
            .expect("a buffer is used after its end")
    }

    fn add(&mut self, buffer: Buffer) -> Bits {
        self.buffers.push(Some(buffer));
        Some(self.buffers.len() as u64 - 1)
    }
}

/// The memref without its offset.
pub(super) fn base(memref: Bits) -> Bits {
    memref.map(|bits| bits & ((1 << OFFSET_SHIFT) - 1))
}

pub(super) fn offset(memref: Bits) -> u64 {
    memref.map_or(0, |bits| bits >> OFFSET_SHIFT)
}

/// A view that starts so many elements further in.
pub(super) fn shifted(memref: Bits, elements: u64) -> Bits {
    memref.map(|bits| bits + (elements << OFFSET_SHIFT))
}

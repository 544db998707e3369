//! The offsets, sizes and strides that select a part of a memref or a tensor.

use isopass_ir::def::Verdict;
use isopass_ir::{Body, DYNAMIC, MixedList, OpRef};

use super::are_natural;

/// In each dimension, `size` elements that start at `offset` and lie `stride` apart.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Slice {
    /// Where it starts.
    pub offsets: MixedList,
    /// How many elements it takes.
    pub sizes: MixedList,
    /// How far it steps.
    pub strides: MixedList,
}

impl Slice {
    /// The offsets, the sizes and the strides.
    pub fn lists(&self) -> [&MixedList; 3] {
        [&self.offsets, &self.sizes, &self.strides]
    }

    /// Checks the lengths of the three lists, and the signs of the offsets and sizes.
    pub fn check(&self, op: &OpRef<'_>, lengths: [usize; 3]) -> Verdict {
        for ((list, wanted), name) in
            self.lists().into_iter().zip(lengths).zip(["offsets", "sizes", "strides"])
        {
            let given = list.len();
            op.require(
                given == wanted,
                format_args!("needs {wanted} entries in its {name}, but has {given}"),
            )?;
        }
        op.require(are_natural(&self.offsets.numbers()), "cannot have a negative offset")?;
        op.require(are_natural(&self.sizes.numbers()), "cannot have a negative size")
    }

    /// The first dimension of the shape whose end the slice is known to pass.
    pub fn overrun(&self, shape: &[i64]) -> Option<usize> {
        (0..shape.len()).find(|&dimension| {
            let end = shape[dimension];
            let [offset, size, stride] = self.lists().map(|list| list[dimension].number());
            if end == DYNAMIC || offset == DYNAMIC {
                return false;
            }
            let last = i128::from(offset) + (i128::from(size) - 1) * i128::from(stride);
            let is_last_known = size != DYNAMIC && stride != DYNAMIC;
            offset >= end || (is_last_known && last >= end.into())
        })
    }

    /// Whether all offsets are 0 and all strides 1.
    pub fn is_dense_from_origin(&self, body: &Body) -> bool {
        self.offsets.all_are(body, 0) && self.strides.all_are(body, 1)
    }

    /// Whether it is known to take each element of the shape.
    pub fn covers(&self, body: &Body, shape: &[i64]) -> bool {
        let has_whole_sizes =
            self.sizes.iter().zip(shape).all(|(size, &whole)| whole != DYNAMIC && size.is(body, whole));
        has_whole_sizes && self.is_dense_from_origin(body)
    }
}

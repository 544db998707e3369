//! Places in a vector: the positions of `extract` and `insert`, and the windows of slices.

use std::iter;

use isopass_ir::def::Verdict;
use isopass_ir::{Body, Mixed, MixedList, OpRef, Shape};

use super::types::Dimension;

/// The entry of a position or of a shuffle's mask that gives poison.
pub const POISON_INDEX: i64 = -1;

fn is_allowed(index: i64, dim: Dimension) -> bool {
    (POISON_INDEX..dim.size).contains(&index)
}

pub(super) fn check_position(op: &OpRef<'_>, position: &[Mixed], dims: &[Dimension]) -> Verdict {
    op.require(position.len() <= dims.len(), "has more indices than its vector has dimensions")?;
    iter::zip(position, dims).try_for_each(|(&entry, &dim)| match entry {
        Mixed::Static(index) if !is_allowed(index, dim) => {
            Err(op.error(format_args!("has the index {index} for a dimension of size {}", dim.size)))
        }
        _ => Ok(()),
    })
}

/// The position with its constants made static, where they are in range.
pub(super) fn with_static_constants(body: &Body, position: &[Mixed], dims: &[Dimension]) -> MixedList {
    let fold = |(&entry, &dim): (&Mixed, &Dimension)| {
        entry.constant(body).filter(|&index| is_allowed(index, dim)).map_or(entry, Mixed::Static)
    };
    iter::zip(position, dims).map(fold).collect()
}

pub(super) fn has_poison(position: &[Mixed]) -> bool {
    position.contains(&Mixed::Static(POISON_INDEX))
}

/// The indices of a position, if each is static and none is poison.
pub(super) fn known_indices(position: &[Mixed]) -> Option<Shape> {
    position.iter().map(|entry| Some(entry.number()).filter(|&index| index >= 0)).collect()
}

/// The indices of the element that has `flat` others before it in row-major order.
pub(super) fn indices_of(mut flat: usize, shape: &[i64]) -> Shape {
    let mut indices = Shape::from_slice(shape);
    for entry in indices.iter_mut().rev() {
        let size = *entry as usize;
        *entry = (flat % size) as i64;
        flat /= size;
    }
    indices
}

/// The inverse of [`indices_of`], for a shape whose elements can be counted.
pub(super) fn flat_index(indices: impl IntoIterator<Item = i64>, shape: &[i64]) -> usize {
    iter::zip(indices, shape).fold(0, |flat, (index, &size)| flat * size as usize + index as usize)
}

/// A box of elements, with an offset and a size for each dimension of the vector around it.
pub(super) struct Window {
    pub(super) offsets: Shape,
    pub(super) sizes: Shape,
}

impl Window {
    /// The window with these leading offsets and sizes. It spans all of each further dimension.
    pub(super) fn leading(offsets: &[i64], sizes: &[i64], shape: &[i64]) -> Self {
        let rest = &shape[offsets.len()..];
        Self {
            offsets: offsets.iter().copied().chain(rest.iter().map(|_| 0)).collect(),
            sizes: sizes.iter().chain(rest).copied().collect(),
        }
    }

    /// What `extract` or `insert` touches.
    pub(super) fn at(indices: &[i64], shape: &[i64]) -> Self {
        Self::leading(indices, &Shape::from_elem(1, indices.len()), shape)
    }

    fn ranges(&self) -> impl Iterator<Item = (i64, i64)> {
        iter::zip(&self.offsets, &self.sizes).map(|(&offset, &size)| (offset, offset + size))
    }

    pub(super) fn is_apart_from(&self, other: &Self) -> bool {
        self.ranges().zip(other.ranges()).any(|(a, b)| a.1 <= b.0 || b.1 <= a.0)
    }

    /// Its offsets from the corner of `outer`, if it lies wholly in that.
    pub(super) fn offsets_in(&self, outer: &Self) -> Option<Shape> {
        let offset = |(inner, outer): ((i64, i64), (i64, i64))| {
            (outer.0 <= inner.0 && inner.1 <= outer.1).then_some(inner.0 - outer.0)
        };
        self.ranges().zip(outer.ranges()).map(offset).collect()
    }

    /// The [flat index](flat_index) of each of its elements, in order.
    pub(super) fn flat_indices(&self, shape: &[i64]) -> impl Iterator<Item = usize> {
        let count = self.sizes.iter().product::<i64>() as usize;
        (0..count).map(move |number| {
            let inside = indices_of(number, &self.sizes);
            flat_index(iter::zip(inside, &self.offsets).map(|(index, offset)| index + offset), shape)
        })
    }
}

//! The contents of a vector, a tensor or a memref of integers. A scalar has no dimensions.

use std::iter;

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Array {
    pub shape: Vec<i64>,
    pub elements: Vec<i32>,
}

impl Array {
    pub(super) fn scalar(value: i32) -> Self {
        Self { shape: Vec::new(), elements: vec![value] }
    }

    pub(super) fn generated(shape: &[i64], element: impl FnMut(&[i64]) -> i32) -> Self {
        Self {
            shape: shape.into(),
            elements: all_indices(shape).iter().map(Vec::as_slice).map(element).collect(),
        }
    }

    /// Where an element lies in row-major order, if it exists.
    pub(super) fn position(&self, indices: &[i64]) -> Option<usize> {
        assert_eq!(indices.len(), self.shape.len());
        let advance = |flat, (&index, &size)| (0..size).contains(&index).then_some(flat * size + index);
        iter::zip(indices, &self.shape).try_fold(0, advance).map(|flat| flat as usize)
    }

    pub(super) fn at(&self, indices: &[i64]) -> i32 {
        self.elements[self.position(indices).expect("the element exists")]
    }

    pub(super) fn at_mut(&mut self, indices: &[i64]) -> &mut i32 {
        let position = self.position(indices).expect("the element exists");
        &mut self.elements[position]
    }

    /// The box of this shape in its last dimensions, from a corner whose missing last indices are 0.
    pub(super) fn part(&self, corner: &[i64], shape: &[i64]) -> Self {
        Self::generated(shape, |indices| self.at(&self.place(corner, indices)))
    }

    /// A copy with another [part](Self::part).
    pub(super) fn with_part(&self, corner: &[i64], part: &Self) -> Self {
        let mut copy = self.clone();
        for indices in all_indices(&part.shape) {
            *copy.at_mut(&self.place(corner, &indices)) = part.at(&indices);
        }
        copy
    }

    fn place(&self, corner: &[i64], inside: &[i64]) -> Vec<i64> {
        let mut place = corner.to_vec();
        place.resize(self.shape.len(), 0);
        iter::zip(place.iter_mut().rev(), inside.iter().rev()).for_each(|(index, step)| *index += step);
        place
    }
}

pub(super) fn all_indices(shape: &[i64]) -> Vec<Vec<i64>> {
    shape.iter().fold(vec![Vec::new()], |outer, &size| {
        outer.iter().flat_map(|outer| (0..size).map(move |index| [outer, &[index][..]].concat())).collect()
    })
}

//! Small arrays of integers, which stand for vectors and memrefs.

use fastrand::Rng;

#[derive(Clone)]
pub(super) struct Array {
    pub(super) shape: Vec<i64>,
    pub(super) data: Vec<i64>,
}

pub(super) fn random_shape(rng: &mut Rng, rank: usize) -> Vec<i64> {
    (0..rank).map(|_| rng.i64(1..=4)).collect()
}

pub(super) fn shuffled(rng: &mut Rng, count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    rng.shuffle(&mut order);
    order
}

pub(super) fn pick(numbers: &[i64], places: &[usize]) -> Vec<i64> {
    places.iter().map(|&place| numbers[place]).collect()
}

/// All positions in row-major order.
pub(super) fn positions(shape: &[i64]) -> Vec<Vec<i64>> {
    shape.iter().fold(vec![vec![]], |starts, &size| {
        starts.iter().flat_map(|start| (0..size).map(|index| [&start[..], &[index]].concat())).collect()
    })
}

/// `2x3x`
pub(super) fn sizes(shape: &[i64]) -> String {
    shape.iter().map(|size| format!("{size}x")).collect()
}

pub(super) fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// `affine_map<(d0, d1) -> (d1, 0)>`
pub(super) fn map(dims: usize, results: impl IntoIterator<Item = Option<usize>>) -> String {
    let results = results.into_iter().map(|dim| dim.map_or("0".to_owned(), |dim| format!("d{dim}")));
    format!("affine_map<({}) -> ({})>", joined((0..dims).map(|dim| format!("d{dim}"))), joined(results))
}

impl Array {
    pub(super) fn from_fn(shape: &[i64], mut element: impl FnMut(&[i64]) -> i64) -> Self {
        Self { shape: shape.to_vec(), data: positions(shape).iter().map(|at| element(at)).collect() }
    }

    pub(super) fn random(rng: &mut Rng, shape: &[i64]) -> Self {
        Self::from_fn(shape, |_| rng.i64(-40..40))
    }

    pub(super) fn random_mask(rng: &mut Rng, shape: &[i64]) -> Self {
        Self::from_fn(shape, |_| (rng.u8(..3) > 0).into())
    }

    pub(super) fn contains(&self, at: &[i64]) -> bool {
        at.iter().zip(&self.shape).all(|(&index, &size)| (0..size).contains(&index))
    }

    fn place(&self, at: &[i64]) -> usize {
        assert!(self.contains(at) && at.len() == self.shape.len());
        at.iter().zip(&self.shape).fold(0, |place, (index, size)| place * size + index) as usize
    }

    pub(super) fn get(&self, at: &[i64]) -> i64 {
        self.data[self.place(at)]
    }

    pub(super) fn set(&mut self, at: &[i64], number: i64) {
        let place = self.place(at);
        self.data[place] = number;
    }

    pub(super) fn vector_type(&self, element: &str) -> String {
        format!("vector<{}{element}>", sizes(&self.shape))
    }

    pub(super) fn literal(&self, element: &str) -> String {
        let suffix = if element.starts_with('f') { ".0" } else { "" };
        let mut parts: Vec<String> = self.data.iter().map(|number| format!("{number}{suffix}")).collect();
        for &size in self.shape.iter().rev() {
            parts = parts.chunks(size as usize).map(|row| format!("[{}]", row.join(", "))).collect();
        }
        format!("dense<{}>", parts[0])
    }
}

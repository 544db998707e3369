//! The steps that only move elements.

use super::super::array::all_indices;
use super::{Dim, MAX_ELEMENTS, UNIT, Vector, Writer, count, is_fixed, list};

impl Writer {
    pub(super) fn rearrange(&mut self, vector: &Vector) -> Vector {
        let (dims, is_short) = (&vector.dims, is_fixed(&vector.dims) && count(&vector.dims) <= 12);
        match self.rng.u8(..16) {
            0 | 1 if count(dims) <= MAX_ELEMENTS / 4 && dims.len() < 4 => self.broadcast(vector),
            2 | 3 => self.transpose(vector),
            4..=6 => self.extract(vector),
            7 | 8 => self.insert(vector),
            9 => self.extract_slice(vector),
            10 => self.insert_slice(vector),
            11 if is_fixed(dims) => self.shuffle(vector),
            12 if is_short => self.refill(vector),
            _ => self.shape_cast(vector),
        }
    }

    fn broadcast(&mut self, vector: &Vector) -> Vector {
        let mut dims: Vec<Dim> = vector.dims.clone();
        if let Some(unit) = dims.iter_mut().find(|dim| **dim == UNIT).filter(|_| self.rng.bool()) {
            *unit = self.dim();
        } else {
            dims.insert(0, self.dim());
        }
        self.vector(&dims, vector.element, &format!("vector.broadcast {vector} : {} to TYPE", vector.ty()))
    }

    fn transpose(&mut self, vector: &Vector) -> Vector {
        let mut order: Vec<usize> = (0..vector.dims.len()).collect();
        self.rng.shuffle(&mut order);
        let dims: Vec<Dim> = order.iter().map(|&old| vector.dims[old]).collect();
        let op = format!("vector.transpose {vector}, [{}] : {} to TYPE", list(order), vector.ty());
        self.vector(&dims, vector.element, &op)
    }

    /// Joins two neighbouring dimensions, splits one, or does both.
    fn shape_cast(&mut self, vector: &Vector) -> Vector {
        let (mut dims, choice) = (vector.dims.clone(), self.rng.u8(..3));
        if dims.len() > 1 && (choice > 0 || dims.len() > 3) {
            let at = self.rng.usize(1..dims.len());
            let inner = dims.remove(at);
            dims[at - 1].size *= inner.size;
            dims[at - 1].is_scalable |= inner.is_scalable;
        }
        if choice < 2 {
            let (at, factor) = (self.rng.usize(..dims.len()), self.rng.usize(1..=3));
            let factor = if dims[at].size.is_multiple_of(factor) { factor } else { 1 };
            dims[at].size /= factor;
            dims.insert(at + self.rng.usize(..2), Dim::fixed(factor));
        }
        self.vector(&dims, vector.element, &format!("vector.shape_cast {vector} : {} to TYPE", vector.ty()))
    }

    /// A position in the first dimensions, and the dimensions of what lies there.
    fn position<'v>(&mut self, vector: &'v Vector) -> (String, &'v [Dim]) {
        let (indexed, rest) = vector.dims.split_at(self.rng.usize(1..=vector.dims.len()));
        let entry = |dim: &Dim| {
            let (known, any) = (self.rng.usize(..dim.size), self.rng.usize(..dim.length()));
            if self.rng.u8(..4) == 0 { self.index(any) } else { known.to_string() }
        };
        (list(indexed.iter().map(entry)), rest)
    }

    fn extract(&mut self, vector: &Vector) -> Vector {
        let (position, dims) = self.position(vector);
        self.vector(
            dims,
            vector.element,
            &format!("vector.extract {vector}[{position}] : TYPE from {}", vector.ty()),
        )
    }

    fn insert(&mut self, vector: &Vector) -> Vector {
        let (position, dims) = self.position(vector);
        let part = self.fresh(dims, vector.element);
        self.insert_at(&part, vector, &position)
    }

    fn insert_at(&mut self, part: &Vector, dest: &Vector, position: &str) -> Vector {
        let op = format!("vector.insert {part}, {dest}[{position}] : {} into TYPE", part.ty());
        self.vector(&dest.dims, dest.element, &op)
    }

    /// The offsets and the dimensions of a box.
    fn window(&mut self, dims: &[Dim]) -> (Vec<usize>, Vec<Dim>) {
        let range = |&dim: &Dim| {
            let size =
                if dim.is_scalable || self.rng.bool() { dim.size } else { self.rng.usize(1..=dim.size) };
            (self.rng.usize(..=dim.size - size), Dim { size, ..dim })
        };
        dims.iter().map(range).unzip()
    }

    fn extract_slice(&mut self, vector: &Vector) -> Vector {
        let (cut, whole) = vector.dims.split_at(self.rng.usize(1..=vector.dims.len()));
        let (offsets, dims) = self.window(cut);
        let (offsets, sizes, strides) =
            (list(offsets), list(dims.iter().map(|dim| dim.size)), list(vec![1; cut.len()]));
        let op = format!(
            "vector.extract_strided_slice {vector} {{offsets = [{offsets}], sizes = [{sizes}], strides = [{strides}]}} \
             : {} to TYPE",
            vector.ty()
        );
        self.vector(&[&dims, whole].concat(), vector.element, &op)
    }

    fn insert_slice(&mut self, vector: &Vector) -> Vector {
        let (offsets, dims) = self.window(&vector.dims);
        let dims = &dims[self.rng.usize(..dims.len())..];
        let (part, offsets, strides) =
            (self.fresh(dims, vector.element), list(offsets), list(vec![1; dims.len()]));
        let op = format!(
            "vector.insert_strided_slice {part}, {vector} {{offsets = [{offsets}], strides = [{strides}]}} : {} into TYPE",
            part.ty()
        );
        self.vector(&vector.dims, vector.element, &op)
    }

    fn shuffle(&mut self, vector: &Vector) -> Vector {
        let (other, rows) = (self.fresh(&vector.dims, vector.element), vector.dims[0].size);
        let picked: Vec<usize> = match self.rng.u8(..4) {
            0 if count(&vector.dims) <= MAX_ELEMENTS => (0..rows).flat_map(|row| [row, rows + row]).collect(),
            1 => (rows..2 * rows).collect(),
            _ => (0..self.dim().size).map(|_| self.rng.usize(..2 * rows)).collect(),
        };
        let (dims, ty) = ([&[Dim::fixed(picked.len())], &vector.dims[1..]].concat(), vector.ty());
        self.vector(
            &dims,
            vector.element,
            &format!("vector.shuffle {vector}, {other} [{}] : {ty}, {ty}", list(picked)),
        )
    }

    /// Takes a vector apart and puts it together again, perhaps with two elements swapped.
    fn refill(&mut self, vector: &Vector) -> Vector {
        let (ty, element) = (vector.ty(), vector.element);
        let shape: Vec<i64> = vector.dims.iter().map(|dim| dim.size as i64).collect();
        let positions: Vec<String> = all_indices(&shape).into_iter().map(list).collect();
        let mut scalars: Vec<Vector> = if self.rng.bool() {
            let name = self.name();
            self.line(&format!("{name}:{} = vector.to_elements {vector} : {ty}", positions.len()));
            (0..positions.len())
                .map(|at| Vector { name: format!("{name}#{at}"), dims: Vec::new(), element })
                .collect()
        } else {
            let extract =
                |at| self.vector(&[], element, &format!("vector.extract {vector}[{at}] : TYPE from {ty}"));
            positions.iter().map(extract).collect()
        };
        if self.rng.u8(..3) == 0 {
            scalars.swap(0, self.rng.usize(..positions.len()));
        }
        if self.rng.bool() {
            return self.vector(
                &vector.dims,
                element,
                &format!("vector.from_elements {} : TYPE", list(scalars)),
            );
        }
        let (start, skipped) = (self.fresh(&vector.dims, element), usize::from(self.rng.u8(..4) == 0));
        scalars
            .iter()
            .zip(&positions)
            .skip(skipped)
            .fold(start, |dest, (scalar, at)| self.insert_at(scalar, &dest, at))
    }
}

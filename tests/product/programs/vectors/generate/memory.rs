//! The steps that write a vector to a tensor or a memref, and read one back.

use super::{Dim, Vector, Writer, list};

/// A tensor or a memref.
struct Base {
    name: String,
    ty: String,
    shape: Vec<usize>,
}

/// Where a transfer starts, and the dimension of the base along each of the vector's. `None` repeats.
#[derive(Clone)]
struct Access {
    starts: Vec<usize>,
    indices: String,
    axes: Vec<Option<usize>>,
    dims: Vec<Dim>,
    mask: Option<Vector>,
}

impl Writer {
    pub(super) fn through_memory(&mut self, vector: &Vector) -> Vector {
        match self.rng.u8(..8) {
            0..=3 if vector.dims.len() == 1 => self.store_and_load(vector),
            4 => self.read_in_loop(vector),
            _ => self.write_and_read(vector),
        }
    }

    fn base(&mut self, kind: &str, shape: Vec<usize>) -> Base {
        let ty = format!("{kind}<{}i32>", shape.iter().map(|size| format!("{size}x")).collect::<String>());
        Base { name: self.argument(&ty), ty, shape }
    }

    fn store_and_load(&mut self, row: &Vector) -> Vector {
        let (ty, length) = (row.ty(), row.dims[0].length());
        let Base { name: base, ty: base_type, .. } = self.base("memref", vec![length + 2]);
        let prepare = |writer: &mut Self| {
            let (start, mask) = (writer.rng.usize(..3), writer.fresh(&row.dims, "i1"));
            let place = format!("{base}[{}]", writer.index(start));
            let kind = writer.rng.usize(..if row.dims[0].is_scalable { 1 } else { 3 });
            if kind < 2 {
                return (kind, format!("{place}, {mask}"), format!("{base_type}, {}", mask.ty()));
            }
            let mut distances: Vec<usize> = (0..length).collect();
            distances.rotate_left(writer.rng.usize(..2));
            let distances = writer.define(&format!("arith.constant dense<[{}]> : {ty}", list(distances)));
            (kind, format!("{place}[{distances}], {mask}"), format!("{base_type}, {ty}, {}", mask.ty()))
        };
        let (kind, operands, types) = prepare(self);
        let store = ["maskedstore", "compressstore", "scatter"][kind];
        self.line(&format!("vector.{store} {operands}, {row} : {types}, {ty}"));
        let ((kind, operands, types), pass_thru) = (prepare(self), self.fresh(&row.dims, "i32"));
        let load = ["maskedload", "expandload", "gather"][kind];
        self.vector(
            &row.dims,
            "i32",
            &format!("vector.{load} {operands}, {pass_thru} : {types}, {ty} into {ty}"),
        )
    }

    /// Adds what a loop reads. If it never runs, its read would be out of bounds.
    fn read_in_loop(&mut self, vector: &Vector) -> Vector {
        let (rank, ty, trips) = (vector.dims.len(), vector.ty(), self.rng.usize(..3));
        let base = self.base("tensor", vector.dims.iter().map(|dim| dim.length()).collect());
        let indices = list((0..rank).map(|_| self.index(usize::from(trips == 0))));
        let (padding, in_bounds) = (self.fresh(&[], "i32"), list(vec![true; rank]));
        let op = format!(
            "scf.for %i = %n0 to %n{trips} step %n1 iter_args(%sum = {vector}) -> {ty} {{
               %read = vector.transfer_read {}[{indices}], {padding} {{in_bounds = [{in_bounds}]}} : {}, {ty}
               %next = arith.addi %sum, %read : {ty}
               scf.yield %next : {ty}
             }}",
            base.name, base.ty
        );
        self.vector(&vector.dims, "i32", &op)
    }

    fn write_and_read(&mut self, vector: &Vector) -> Vector {
        let mut axes: Vec<usize> = (0..vector.dims.len() + self.rng.usize(..2)).collect();
        let mut shape = vec![2; axes.len()];
        self.rng.shuffle(&mut axes);
        let (spare, slack) = (axes.get(vector.dims.len()).copied(), self.rng.usize(..3));
        axes.iter()
            .zip(&vector.dims)
            .for_each(|(&axis, dim)| shape[axis] = dim.length() * slack.max(1) + slack / 2);
        let axes = axes[..vector.dims.len()].iter().copied().map(Some).collect();
        let kind = if self.rng.u8(..5) == 0 { "memref" } else { "tensor" };
        let mut base = self.base(kind, shape);

        let unplaced = Access {
            starts: Vec::new(),
            indices: String::new(),
            axes,
            dims: vector.dims.clone(),
            mask: None,
        };
        let first = self.placed(unplaced, &base);
        let written = match self.rng.u8(..5) {
            0 => self.read(&base, &first),
            1 => {
                let other = self.base(kind, base.shape.clone());
                self.read(&other, &first)
            }
            _ => vector.clone(),
        };
        self.write(&written, &mut base, &first);
        for _ in 0..self.rng.usize(..3) {
            let (other, access) = (self.fresh(&vector.dims, "i32"), self.varied(&first, &base));
            self.write(&other, &mut base, &access);
        }
        if kind == "tensor" && self.rng.bool() {
            self.results.push((base.name.clone(), base.ty.clone()));
        }

        let mut last = self.varied(&first, &base);
        if last.dims.len() < 4 && self.rng.u8(..3) == 0 {
            let (at, axis) = (self.rng.usize(..=last.dims.len()), spare.filter(|_| self.rng.bool()));
            last.axes.insert(at, axis);
            last.dims.insert(at, Dim::fixed(self.rng.usize(1..=2)));
            last.axes.swap(0, last.dims.len() - 1);
            last.dims.swap(0, last.axes.len() - 1);
            last.mask = None;
        }
        self.read(&base, &last)
    }

    /// The same access, or one at another place with another mask.
    fn varied(&mut self, access: &Access, base: &Base) -> Access {
        if self.rng.u8(..5) < 3 { access.clone() } else { self.placed(access.clone(), base) }
    }

    fn placed(&mut self, mut access: Access, base: &Base) -> Access {
        let is_at_origin = self.rng.bool();
        access.starts =
            base.shape.iter().map(|&size| if is_at_origin { 0 } else { self.rng.usize(..size) }).collect();
        access.indices = list(access.starts.iter().map(|&start| self.index(start)));
        let along = |axis| Some(access.dims[access.axes.iter().position(|&moved| moved == Some(axis))?]);
        let dims: Vec<Dim> = (0..base.shape.len()).filter_map(along).collect();
        access.mask = (self.rng.u8(..3) == 0).then(|| self.fresh(&dims, "i1"));
        access
    }

    /// Completes the text of a transfer. Its mask becomes an operand, or a `vector.mask` around it.
    fn transfer(&mut self, start: &str, base: &Base, access: &Access, types: &str, result: &str) -> String {
        let fits = |(axis, dim): (&Option<usize>, &Dim)| {
            axis.is_none_or(|axis| {
                access.starts[axis] + dim.length() <= base.shape[axis] && self.rng.u8(..4) > 0
            })
        };
        let in_bounds = list(access.axes.iter().zip(&access.dims).map(fits));
        let dims = list((0..base.shape.len()).map(|axis| format!("d{axis}")));
        let axes = list(access.axes.iter().map(|axis| axis.map_or("0".into(), |axis| format!("d{axis}"))));
        let end = format!(
            "{{in_bounds = [{in_bounds}], permutation_map = affine_map<({dims}) -> ({axes})>}} : {types}"
        );
        match &access.mask {
            Some(mask) if self.rng.bool() => format!("{start}, {mask} {end}"),
            Some(mask) => format!("vector.mask {mask} {{ {start} {end} }} : {}{result}", mask.ty()),
            None => format!("{start} {end}"),
        }
    }

    fn read(&mut self, base: &Base, access: &Access) -> Vector {
        let start =
            format!("vector.transfer_read {}[{}], {}", base.name, access.indices, self.fresh(&[], "i32"));
        let op = self.transfer(&start, base, access, &format!("{}, TYPE", base.ty), " -> TYPE");
        self.vector(&access.dims, "i32", &op)
    }

    fn write(&mut self, vector: &Vector, base: &mut Base, access: &Access) {
        let start = format!("vector.transfer_write {vector}, {}[{}]", base.name, access.indices);
        let types = format!("{}, {}", vector.ty(), base.ty);
        if base.ty.starts_with("memref") {
            let op = self.transfer(&start, base, access, &types, "");
            self.line(&op);
        } else {
            let op = self.transfer(&start, base, access, &types, &format!(" -> {}", base.ty));
            base.name = self.define(&op);
        }
    }
}

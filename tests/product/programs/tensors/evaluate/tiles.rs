//! Runs the ops that tiling makes, and `pack` and `unpack`.

use isopass::dialects::linalg::{Pack, Tiling, UnPack};
use isopass::dialects::{affine, scf, tensor};
use isopass::ir::Op;

use super::{Machine, Outcome, Tensor, all_indices};

impl Machine<'_> {
    /// The results, if it is one of these ops.
    pub(super) fn op_of_tiling(&mut self, op: Op) -> Outcome<Option<Vec<Tensor>>> {
        let body = self.body;
        let operands: Vec<Tensor> = body.operands(op).map(|value| self.values[&value].clone()).collect();
        let scalars = || operands.iter().map(|scalar| scalar.elements[0]).collect::<Vec<_>>();
        let scalar = |number| vec![Tensor::scalar(number)];
        Ok(Some(match body.op_name(op) {
            name @ ("affine.min" | "affine.max") => {
                let (map, inputs) = (affine::OfMap::new(body, op).map(), scalars());
                let (dims, symbols) = inputs.split_at(map.dims() as usize);
                let all = map.evaluate(dims, symbols).ok_or("the map is undefined")?.into_iter();
                scalar(if name == "affine.min" { all.min() } else { all.max() }.unwrap())
            }
            "affine.linearize_index" => {
                let this = affine::LinearizeIndex::new(body, op);
                let (basis, indices) = (self.numbers(&this.dynamic_basis()), scalars());
                if this.disjoint() && basis.iter().zip(&indices).any(|(size, index)| index >= size) {
                    return Err("the indices are not disjoint".into());
                }
                scalar(basis.iter().zip(&indices).fold(0, |place, (size, index)| place * size + index))
            }
            // Tiling compares only for equality.
            "arith.cmpi" => scalar(i64::from(operands[0] == operands[1])),
            "arith.ori" => scalar(scalars()[0] | scalars()[1]),
            "scf.if" => {
                let region = body.region(op, usize::from(scalars()[0] == 0));
                self.run(body.entry_block(region).unwrap(), Vec::new())?
            }
            "scf.for" => {
                let [lower, upper, step] = [0, 1, 2].map(|number| operands[number].elements[0]);
                let mut carried = operands[scf::For::INIT_ARGS..].to_vec();
                for counter in (lower..upper).step_by(step as usize) {
                    carried =
                        self.run(scf::For::new(body, op).block(), [scalar(counter), carried].concat())?;
                }
                carried
            }
            "scf.forall" => self.forall(scf::Forall::new(body, op))?,
            "linalg.pack" => {
                let (tiling, padding) = (Pack::new(body, op).tiling(), operands[2].elements[0]);
                let element =
                    |at: Vec<i64>| Ok(operands[0].at(&self.plain_place(&tiling, &at)).unwrap_or(padding));
                vec![Tensor::generated(operands[1].shape.clone(), element)?]
            }
            "linalg.unpack" => {
                vec![self.unpack(&UnPack::new(body, op).tiling(), &operands[0], &operands[1])?]
            }
            _ => return Ok(None),
        }))
    }

    /// Each thread sees the outputs as they were at the start, and no two may write one element.
    fn forall(&mut self, this: scf::Forall<'_>) -> Outcome<Vec<Tensor>> {
        let body = self.body;
        let (ends, steps) = (self.numbers(&this.dynamic_upper_bound()), self.numbers(&this.dynamic_step()));
        let trips: Vec<i64> = ends.iter().zip(&steps).map(|(end, step)| (end + step - 1) / step).collect();
        let initial: Vec<Tensor> = this.outputs().map(|value| self.values[&value].clone()).collect();
        let (mut outputs, mut written) = (initial.clone(), std::collections::HashSet::new());
        for thread in all_indices(&trips) {
            let counters = thread.iter().zip(&steps).map(|(trip, step)| Tensor::scalar(trip * step));
            self.run(this.block(), counters.chain(initial.iter().cloned()).collect())?;
            for update in body.ops(this.terminator().block()).map(|op| tensor::SliceInsertion::new(body, op))
            {
                let number = this.shared_outputs().iter().position(|&it| it == update.dest()).unwrap();
                let (places, part) = (self.places(&update.slice()), &self.values[&update.source()]);
                if places.len() != part.elements.len() {
                    return Err("the source does not fill the slice".into());
                }
                for (place, &element) in places.iter().zip(&part.elements) {
                    let position = initial[number].position(place)?;
                    if !written.insert((number, position)) {
                        return Err(format!("two threads write {place:?}"));
                    }
                    outputs[number].elements[position] = element;
                }
            }
        }
        Ok(outputs)
    }

    fn unpack(&self, tiling: &Tiling, packed: &Tensor, dest: &Tensor) -> Outcome<Tensor> {
        if *tiling.packed_shape(&dest.shape) != *packed.shape {
            return Err(format!("{:?} does not unpack to {:?}", packed.shape, dest.shape));
        }
        let mut plain = dest.clone();
        for (at, &element) in all_indices(&packed.shape).iter().zip(&packed.elements) {
            if let Ok(position) = dest.position(&self.plain_place(tiling, at)) {
                plain.elements[position] = element;
            }
        }
        Ok(plain)
    }

    /// Where an element of a packed tensor lies in the plain one.
    fn plain_place(&self, tiling: &Tiling, packed: &[i64]) -> Vec<i64> {
        let (outer, inner) = packed.split_at(tiling.outer_order.len());
        let mut place = vec![0; outer.len()];
        tiling
            .outer_order
            .iter()
            .zip(outer)
            .for_each(|(&dimension, &index)| place[dimension as usize] = index);
        for ((dimension, tile), index) in tiling.tiled().zip(inner) {
            place[dimension] = place[dimension] * self.numbers(&[tile])[0] + index;
        }
        place
    }
}

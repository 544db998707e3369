//! Runs a structured op point by point.

use isopass::dialects::linalg::Structured;
use isopass::ir::Op;

use super::{Machine, Outcome, Tensor, all_indices};

impl Machine<'_> {
    pub(super) fn structured(&mut self, op: Op) -> Outcome<Vec<Tensor>> {
        let this = Structured::new(self.body, op);
        let mut operands: Vec<Tensor> = this.operands().map(|value| self.values[&value].clone()).collect();
        let maps = this.indexing_maps();
        let trips: Vec<i64> = this
            .loop_sources()
            .iter()
            .map(|&(operand, dimension)| operands[operand].shape[dimension])
            .collect();
        for (map, operand) in maps.iter().zip(&operands) {
            let mut dimensions = map.results().iter().zip(&operand.shape);
            if dimensions
                .any(|(index, &size)| index.as_dim().is_some_and(|position| trips[position as usize] != size))
            {
                return Err(format!("{:?} does not suit loops of {trips:?}", operand.shape));
            }
        }
        for point in all_indices(&trips) {
            let place =
                |number: usize| operands[number].position(&maps[number].evaluate(&point, &[]).unwrap());
            let places: Vec<usize> = (0..operands.len()).map(place).collect::<Outcome<_>>()?;
            let elements =
                operands.iter().zip(&places).map(|(operand, &place)| Tensor::scalar(operand.elements[place]));
            self.point = point;
            let yielded = self.run(this.payload(), elements.collect())?;
            for (init, element) in this.init_numbers().zip(yielded) {
                operands[init].elements[places[init]] = element.elements[0];
            }
        }
        Ok(operands.split_off(this.init_numbers().start))
    }
}

//! Runs a function on tensors of `index`. A scalar is a tensor of rank 0.

mod linalg;
mod tiles;

use std::collections::HashMap;

use isopass::dialects::linalg::{Index, Structured};
use isopass::dialects::shaped::{Slice, all_compatible};
use isopass::dialects::{affine, tensor};
use isopass::ir::{Attr, Block, Body, Mixed, Op, Region, Value};

use super::ARGUMENTS;

/// The elements of a `tensor.empty`. No generated program lets them reach a result.
const UNSPECIFIED: i64 = -987_654_321;

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Tensor {
    shape: Vec<i64>,
    elements: Vec<i64>,
}

/// What is undefined in the program, otherwise.
type Outcome<T> = Result<T, String>;

impl Tensor {
    fn scalar(value: i64) -> Self {
        Self { shape: Vec::new(), elements: vec![value] }
    }

    fn generated(shape: Vec<i64>, element: impl FnMut(Vec<i64>) -> Outcome<i64>) -> Outcome<Self> {
        Ok(Self { elements: all_indices(&shape).into_iter().map(element).collect::<Outcome<_>>()?, shape })
    }

    fn combined(&self, other: &Self, combine: fn(i64, i64) -> i64) -> Self {
        let elements = self.elements.iter().zip(&other.elements).map(|(&a, &b)| combine(a, b)).collect();
        Self { shape: self.shape.clone(), elements }
    }

    fn position(&self, indices: &[i64]) -> Outcome<usize> {
        let position = tensor::constants::flat_position(&self.shape, indices);
        position.ok_or_else(|| format!("{indices:?} lies outside {:?}", self.shape))
    }

    fn at(&self, indices: &[i64]) -> Outcome<i64> {
        Ok(self.elements[self.position(indices)?])
    }
}

fn all_indices(shape: &[i64]) -> Vec<Vec<i64>> {
    shape.iter().fold(vec![Vec::new()], |outer, &size| {
        outer.iter().flat_map(|outer| (0..size).map(move |index| [outer, &[index][..]].concat())).collect()
    })
}

/// The results of the module's one function.
pub(super) fn function(module: &Body) -> Outcome<Vec<Tensor>> {
    let (body, function) = module.resolve(module.children(module.root()).next().unwrap());
    let arguments = (0..ARGUMENTS as i64).map(Tensor::scalar).collect();
    Machine { body, values: HashMap::new(), point: Vec::new() }
        .run(body.entry_block(body.region(function, 0)).unwrap(), arguments)
}

struct Machine<'b> {
    body: &'b Body,
    values: HashMap<Value, Tensor>,
    /// The counters of the structured op that is running.
    point: Vec<i64>,
}

impl Machine<'_> {
    fn run(&mut self, block: Block, arguments: Vec<Tensor>) -> Outcome<Vec<Tensor>> {
        let (body, end) = (self.body, self.body.last_op(block).unwrap());
        for (&argument, tensor) in body.args(block).iter().zip(arguments) {
            self.set(argument, tensor)?;
        }
        for op in body.ops(block).filter(|&op| op != end) {
            let results = if Structured::of(body, op).is_some() {
                self.structured(op)?
            } else if let Some(results) = self.op_of_tiling(op)? {
                results
            } else {
                vec![self.compute(op)?]
            };
            for (value, tensor) in body.results(op).zip(results) {
                self.set(value, tensor)?;
            }
        }
        Ok(body.operands(end).map(|value| self.values[&value].clone()).collect())
    }

    fn set(&mut self, value: Value, tensor: Tensor) -> Outcome<()> {
        let fits_type = all_compatible(self.declared_shape(value), &tensor.shape);
        if !fits_type || tensor.shape.iter().product::<i64>() != tensor.elements.len() as i64 {
            return Err(format!("{tensor:?} is no {}", self.body.ctx().type_to_string(self.body.ty(value))));
        }
        self.values.insert(value, tensor);
        Ok(())
    }

    fn declared_shape(&self, value: Value) -> &[i64] {
        self.body.ctx().shape(self.body.ty(value)).unwrap_or_default()
    }

    fn numbers(&self, entries: &[Mixed]) -> Vec<i64> {
        entries
            .iter()
            .map(|entry| entry.value().map_or(entry.number(), |value| self.values[&value].elements[0]))
            .collect()
    }

    fn element(&mut self, region: Region, indices: Vec<i64>) -> Outcome<i64> {
        let block = self.body.entry_block(region).unwrap();
        Ok(self.run(block, indices.into_iter().map(Tensor::scalar).collect())?[0].elements[0])
    }

    /// The indices of the elements of a slice, in order.
    fn places(&self, slice: &Slice) -> Vec<Vec<i64>> {
        let [offsets, sizes, strides] = slice.lists().map(|list| self.numbers(list));
        let place = |indices: Vec<i64>| {
            (0..indices.len()).map(|at| offsets[at] + indices[at] * strides[at]).collect()
        };
        all_indices(&sizes).into_iter().map(place).collect()
    }

    fn constant(&self, value: Attr, shape: &[i64]) -> Outcome<Tensor> {
        let ctx = self.body.ctx();
        let Some(dense) = ctx.as_dense(value) else { return Ok(Tensor::scalar(ctx.as_i64(value).unwrap())) };
        let (stored, _) = dense.bytes().unwrap().as_chunks();
        let mut elements = stored.iter().map(|bytes| i64::from_le_bytes(*bytes)).cycle();
        Tensor::generated(shape.into(), |_| Ok(elements.next().unwrap()))
    }

    fn compute(&mut self, op: Op) -> Outcome<Tensor> {
        let body = self.body;
        let operands: Vec<Tensor> = body.operands(op).map(|value| self.values[&value].clone()).collect();
        let scalars =
            |from: usize| operands[from..].iter().map(|scalar| scalar.elements[0]).collect::<Vec<_>>();
        let declared = self.declared_shape(body.result(op, 0)).to_vec();
        let with_sizes = |sizes: Vec<i64>| {
            let mut sizes = sizes.into_iter();
            declared
                .iter()
                .map(|&size| if size < 0 { sizes.next().unwrap() } else { size })
                .collect::<Vec<_>>()
        };
        let reshaped = |shape| Tensor { shape, elements: operands[0].elements.clone() };
        Ok(match body.op_name(op) {
            "arith.constant" => self.constant(body.constant(body.result(op, 0)).unwrap(), &declared)?,
            "arith.addi" => operands[0].combined(&operands[1], i64::wrapping_add),
            "arith.muli" => operands[0].combined(&operands[1], i64::wrapping_mul),
            "linalg.index" => Tensor::scalar(self.point[Index::new(body, op).dim() as usize]),
            "tensor.empty" => Tensor::generated(with_sizes(scalars(0)), |_| Ok(UNSPECIFIED))?,
            "affine.apply" => {
                let (map, inputs) = (affine::OfMap::new(body, op).map(), scalars(0));
                let (dims, symbols) = inputs.split_at(map.dims() as usize);
                Tensor::scalar(map.evaluate(dims, symbols).ok_or("the map is undefined")?[0])
            }
            "tensor.cast" => operands[0].clone(),
            "tensor.dim" => Tensor::scalar(operands[0].shape[scalars(1)[0] as usize]),
            "tensor.extract" => Tensor::scalar(operands[0].at(&scalars(1))?),
            "tensor.insert" => {
                let (mut dest, position) = (operands[1].clone(), operands[1].position(&scalars(2))?);
                dest.elements[position] = operands[0].elements[0];
                dest
            }
            "tensor.from_elements" => Tensor { elements: scalars(0), shape: declared },
            "tensor.splat" => Tensor::generated(with_sizes(scalars(1)), |_| Ok(operands[0].elements[0]))?,
            "tensor.generate" => Tensor::generated(with_sizes(scalars(0)), |indices| {
                self.element(body.region(op, 0), indices)
            })?,
            "tensor.expand_shape" => {
                let expand = tensor::ExpandShape::new(body, op);
                let shape = self.numbers(&expand.output_shape());
                if *expand.groups().unwrap().collapse(&shape) != *operands[0].shape {
                    return Err(format!("{:?} does not expand to {shape:?}", operands[0].shape));
                }
                reshaped(shape)
            }
            "tensor.collapse_shape" => reshaped(
                tensor::Regrouping::new(body, op).groups().unwrap().collapse(&operands[0].shape).to_vec(),
            ),
            "tensor.extract_slice" => {
                let slice = tensor::ExtractSlice::new(body, op).slice();
                let kept = tensor::kept_dimensions(&slice.sizes.numbers(), &declared).unwrap();
                let (sizes, places) = (self.numbers(&slice.sizes), self.places(&slice));
                let elements = places.iter().map(|place| operands[0].at(place)).collect::<Outcome<_>>()?;
                Tensor { shape: kept.iter().map(|&dimension| sizes[dimension]).collect(), elements }
            }
            "tensor.insert_slice" => {
                let (mut dest, places) =
                    (operands[1].clone(), self.places(&tensor::SliceInsertion::new(body, op).slice()));
                if places.len() != operands[0].elements.len() {
                    return Err("the source does not fill the slice".into());
                }
                for (place, &element) in places.iter().zip(&operands[0].elements) {
                    dest.elements[operands[1].position(place)?] = element;
                }
                dest
            }
            "tensor.pad" => self.pad(tensor::Pad::new(body, op), &operands[0])?,
            "tensor.concat" => concat(tensor::Concat::new(body, op).dim() as usize, &operands)?,
            other => return Err(format!("cannot run '{other}'")),
        })
    }

    fn pad(&mut self, pad: tensor::Pad<'_>, source: &Tensor) -> Outcome<Tensor> {
        let (low, high) = (self.numbers(&pad.low()), self.numbers(&pad.high()));
        let shape = (0..low.len()).map(|at| low[at] + source.shape[at] + high[at]).collect();
        Tensor::generated(shape, |indices| {
            let inner: Vec<i64> = indices.iter().zip(&low).map(|(index, low)| index - low).collect();
            source.at(&inner).or_else(|_| self.element(pad.region(), indices))
        })
    }
}

fn concat(joined: usize, inputs: &[Tensor]) -> Outcome<Tensor> {
    let mut shape = inputs[0].shape.clone();
    shape[joined] = inputs.iter().map(|input| input.shape[joined]).sum();
    Tensor::generated(shape, |mut indices| {
        for input in inputs {
            if indices[joined] < input.shape[joined] {
                return input.at(&indices);
            }
            indices[joined] -= input.shape[joined];
        }
        unreachable!("the sizes add up")
    })
}

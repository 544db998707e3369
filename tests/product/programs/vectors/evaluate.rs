//! Runs a function on vectors of `i32` and `i1`.

use std::collections::HashMap;
use std::iter;

use isopass::dialects::scf;
use isopass::dialects::vector::{self, CombiningKind, Transfer, Vector};
use isopass::ir::{Attr, Block, Body, Mixed, Op, Type, Value};

use super::array::{Array, all_indices};
use super::{INDICES, VSCALE};

/// What is undefined in the program, otherwise.
type Outcome<T> = Result<T, String>;

/// The results of the module's one function, and then its arguments, so that what it wrote to memrefs shows.
pub(super) fn function(module: &Body) -> Outcome<Vec<Array>> {
    let (body, function) = module.resolve(module.children(module.root()).next().unwrap());
    let (entry, mut rng) = (body.entry_block(body.region(function, 0)).unwrap(), fastrand::Rng::with_seed(1));
    let mut machine = Machine { body, values: HashMap::new() };
    let mut argument = |(number, &value): (usize, &Value)| match number {
        ..INDICES => Array::scalar(number as i32),
        _ => {
            let is_mask = Vector::of(body, value).element == Type::I1;
            Array::generated(&machine.shape(value), |_| rng.i32(if is_mask { 0..2 } else { -99..99 }))
        }
    };
    let arguments = body.args(entry).iter().enumerate().map(&mut argument).collect();
    let mut results = machine.run(entry, arguments, None)?;
    results.extend(body.args(entry).iter().map(|argument| machine.values[argument].clone()));
    Ok(results)
}

struct Machine<'b> {
    body: &'b Body,
    values: HashMap<Value, Array>,
}

impl Machine<'_> {
    /// Runs a block, which may be that of a `vector.mask`.
    fn run(&mut self, block: Block, arguments: Vec<Array>, mask: Option<&Array>) -> Outcome<Vec<Array>> {
        let (body, end) = (self.body, self.body.last_op(block).unwrap());
        self.values.extend(iter::zip(body.args(block).iter().copied(), arguments));
        for op in body.ops(block).filter(|&op| op != end) {
            for (result, array) in body.results(op).zip(self.execute(op, mask)?) {
                assert_eq!(array.shape, self.shape(result), "{}", body.op_name(op));
                self.values.insert(result, array);
            }
        }
        Ok(body.operands(end).map(|value| self.values[&value].clone()).collect())
    }

    fn shape(&self, value: Value) -> Vec<i64> {
        let (ctx, ty) = (self.body.ctx(), self.body.ty(value));
        let size =
            |dim: &vector::Dimension| if dim.is_scalable { dim.size * VSCALE as i64 } else { dim.size };
        match Vector::new(ctx, ty) {
            Some(vector) => vector.dims.iter().map(size).collect(),
            None => ctx.shape(ty).unwrap_or_default().into(),
        }
    }

    fn number(&self, value: Value) -> i64 {
        self.values[&value].elements[0].into()
    }

    fn numbers(&self, entries: &[Mixed]) -> Vec<i64> {
        entries.iter().map(|entry| entry.value().map_or(entry.number(), |value| self.number(value))).collect()
    }

    fn execute(&mut self, op: Op, mask: Option<&Array>) -> Outcome<Vec<Array>> {
        let body = self.body;
        let operands: Vec<Array> = body.operands(op).map(|value| self.values[&value].clone()).collect();
        if let Some(transfer) = Transfer::of(body, op) {
            return self.transfer(&transfer, mask);
        }
        Ok(match body.op_name(op) {
            "vector.mask" => {
                self.run(body.entry_block(body.region(op, 0)).unwrap(), Vec::new(), Some(&operands[0]))?
            }
            "scf.for" => {
                let mut carried = operands[scf::For::INIT_ARGS..].to_vec();
                for counter in operands[0].elements[0]..operands[1].elements[0] {
                    carried.insert(0, Array::scalar(counter));
                    carried = self.run(scf::For::new(body, op).block(), carried, None)?;
                }
                carried
            }
            "vector.to_elements" => operands[0].elements.iter().copied().map(Array::scalar).collect(),
            name @ ("vector.store" | "vector.maskedstore" | "vector.compressstore" | "vector.scatter") => {
                let (base, stored) = match name {
                    "vector.store" => (body.operand(op, 1), &operands[0]),
                    _ => (body.operand(op, 0), operands.last().unwrap()),
                };
                for (lane, place) in lanes(name, &operands, stored.elements.len()) {
                    *self.values.get_mut(&base).unwrap().at_mut(&[place]) = stored.elements[lane];
                }
                Vec::new()
            }
            _ => vec![self.compute(op, &operands, mask)?],
        })
    }

    fn compute(&self, op: Op, operands: &[Array], mask: Option<&Array>) -> Outcome<Array> {
        let (body, shape) = (self.body, &self.shape(self.body.result(op, 0)));
        let (first, kind) = (|| &operands[0], body.op_name(op));
        let each = |f: &dyn Fn(Vec<i32>) -> i32| {
            Array::generated(shape, |at| f(operands.iter().map(|operand| operand.at(at)).collect()))
        };
        let within = |bounds: Vec<i64>| {
            let is_set =
                |at: &[i64]| bounds[0] > 0 && iter::zip(at, &bounds).all(|(index, bound)| index < bound);
            Array::generated(shape, |at| is_set(at).into())
        };
        Ok(match kind {
            "arith.constant" => self.constant(body.constant(body.result(op, 0)).unwrap(), shape),
            "arith.addi" => each(&|x| x[0].wrapping_add(x[1])),
            "arith.muli" => each(&|x| x[0].wrapping_mul(x[1])),
            "arith.maxsi" => each(&|x| x[0].max(x[1])),
            "arith.select" => each(&|x| if x[0] == 1 { x[1] } else { x[2] }),
            "vector.vscale" => Array::scalar(VSCALE as i32),
            "vector.shape_cast" => Array { shape: shape.clone(), elements: first().elements.clone() },
            "vector.from_elements" => {
                Array { shape: shape.clone(), elements: operands.iter().map(|it| it.elements[0]).collect() }
            }
            "vector.broadcast" => Array::generated(shape, |at| {
                let last = iter::zip(&at[at.len() - first().shape.len()..], &first().shape);
                first().at(&last.map(|(index, size)| index % size).collect::<Vec<_>>())
            }),
            "vector.transpose" => Array::generated(shape, |at| {
                let mut old = at.to_vec();
                let permutation = vector::Transpose::new(body, op).permutation();
                iter::zip(permutation, at).for_each(|(dimension, &index)| old[dimension as usize] = index);
                first().at(&old)
            }),
            "vector.extract" => {
                first().part(&self.numbers(&vector::Extract::new(body, op).position()), shape)
            }
            "vector.insert" => {
                operands[1].with_part(&self.numbers(&vector::Insert::new(body, op).position()), first())
            }
            "vector.extract_strided_slice" => {
                first().part(&vector::ExtractStridedSlice::new(body, op).offsets(), shape)
            }
            "vector.insert_strided_slice" => {
                operands[1].with_part(&vector::InsertStridedSlice::new(body, op).offsets(), first())
            }
            "vector.shuffle" => {
                let both = [&first().elements[..], &operands[1].elements].concat();
                let rows: Vec<&[i32]> = both.chunks(shape[1..].iter().product::<i64>() as usize).collect();
                let picked =
                    vector::Shuffle::new(body, op).mask().into_iter().flat_map(|row| rows[row as usize]);
                Array { shape: shape.clone(), elements: picked.copied().collect() }
            }
            "vector.interleave" => {
                let pairs = iter::zip(&first().elements, &operands[1].elements);
                Array { shape: shape.clone(), elements: pairs.flat_map(|(&a, &b)| [a, b]).collect() }
            }
            "vector.create_mask" => within(body.operands(op).map(|bound| self.number(bound)).collect()),
            "vector.constant_mask" => {
                let (bounds, dims) = (
                    vector::ConstantMask::new(body, op).mask_dim_sizes(),
                    Vector::of(body, body.result(op, 0)).dims,
                );
                let factor =
                    |at: usize| if dims.get(at).is_some_and(|dim| dim.is_scalable) { VSCALE } else { 1 };
                within(bounds.iter().enumerate().map(|(at, bound)| bound * factor(at) as i64).collect())
            }
            "vector.reduction" => {
                let all: Vec<i64> = (0..first().shape.len() as i64).collect();
                reduce(vector::Reduction::new(body, op).kind(), first(), &operands[1], &all, mask)
            }
            "vector.multi_reduction" => {
                let reduction = vector::MultiReduction::new(body, op);
                reduce(reduction.kind(), first(), &operands[1], &reduction.reduction_dims(), mask)
            }
            // The only one that is generated sums the products along the last dimension.
            "vector.contract" => {
                let products =
                    Array::generated(&first().shape, |at| first().at(at).wrapping_mul(operands[1].at(at)));
                reduce(CombiningKind::Add, &products, &operands[2], &[shape.len() as i64], mask)
            }
            "vector.load" | "vector.maskedload" | "vector.expandload" | "vector.gather" => {
                let pass_thru = operands.last().filter(|_| kind != "vector.load").cloned();
                let mut loaded = pass_thru.unwrap_or_else(|| Array::generated(shape, |_| 0));
                for (lane, place) in lanes(kind, operands, loaded.elements.len()) {
                    loaded.elements[lane] = first().at(&[place]);
                }
                loaded
            }
            other => return Err(format!("cannot run '{other}'")),
        })
    }

    fn constant(&self, value: Attr, shape: &[i64]) -> Array {
        let ctx = self.body.ctx();
        let number = |attr| if attr == Attr::TRUE { 1 } else { ctx.as_i64(attr).unwrap() as i32 };
        let Some(dense) = ctx.as_dense(value) else { return Array::scalar(number(value)) };
        let mut positions = (0..).map(|position| if dense.is_splat() { 0 } else { position });
        Array::generated(shape, |_| number(dense.element(ctx, positions.next().unwrap()).unwrap()))
    }

    fn transfer(&mut self, transfer: &Transfer<'_>, outer_mask: Option<&Array>) -> Outcome<Vec<Array>> {
        let (body, op, shape) = (self.body, transfer.op.op, self.shape(transfer.vector));
        let axes: Vec<Option<usize>> =
            transfer.map.results().iter().map(|result| result.as_dim().map(|dim| dim as usize)).collect();
        let mask = transfer.mask.map(|mask| &self.values[&mask]).or(outer_mask);
        let mut base = self.values[&transfer.base].clone();

        // Each element of the vector that is moved, and its place in the base.
        let mut moves = Vec::new();
        for at in all_indices(&shape) {
            let along = |axis| Some(at[axes.iter().position(|&moved| moved == Some(axis))?]);
            let in_mask: Vec<i64> = (0..base.shape.len()).filter_map(along).collect();
            if mask.is_some_and(|mask| mask.at(&in_mask) == 0) {
                continue;
            }
            let starts = transfer.indices.clone().map(|index| self.number(index)).enumerate();
            let place: Vec<i64> = starts.map(|(axis, start)| start + along(axis).unwrap_or(0)).collect();
            let is_checked =
                |axis| iter::zip(&axes, transfer.in_bounds).any(|it| it == (&Some(axis), &Attr::FALSE));
            if (0..place.len()).any(|axis| place[axis] >= base.shape[axis] && !is_checked(axis)) {
                return Err(format!("{place:?} lies outside {:?}", base.shape));
            }
            moves.extend(base.position(&place).map(|position| (at.clone(), position)));
        }

        if let Some(read) = vector::TransferRead::of(body, op) {
            let mut vector = Array::generated(&shape, |_| self.number(read.padding()) as i32);
            moves.iter().for_each(|(at, position)| *vector.at_mut(at) = base.elements[*position]);
            return Ok(vec![vector]);
        }
        moves
            .iter()
            .for_each(|(at, position)| base.elements[*position] = self.values[&transfer.vector].at(at));
        if body.results(op).is_empty() {
            self.values.insert(transfer.base, base.clone());
        }
        Ok(vec![base])
    }
}

/// The elements that a load or a store of a row moves, each with its index in the memref.
fn lanes(name: &str, operands: &[Array], count: usize) -> Vec<(usize, i64)> {
    let start = operands[if name == "vector.store" { 2 } else { 1 }].elements[0] as usize;
    let is_plain = matches!(name, "vector.load" | "vector.store");
    let active = (0..count).filter(|&lane| is_plain || operands[operands.len() - 2].elements[lane] == 1);
    let distance = |earlier: usize, lane: usize| match name {
        "vector.gather" | "vector.scatter" => operands[2].elements[lane] as usize,
        "vector.expandload" | "vector.compressstore" => earlier,
        _ => lane,
    };
    active.enumerate().map(|(earlier, lane)| (lane, (start + distance(earlier, lane)) as i64)).collect()
}

fn reduce(kind: CombiningKind, source: &Array, acc: &Array, reduced: &[i64], mask: Option<&Array>) -> Array {
    let mut result = acc.clone();
    for at in all_indices(&source.shape).iter().filter(|at| mask.is_none_or(|mask| mask.at(at) == 1)) {
        let kept: Vec<i64> = (0..)
            .zip(at)
            .filter(|(dimension, _)| !reduced.contains(dimension))
            .map(|(_, &index)| index)
            .collect();
        let total = result.at_mut(&kept);
        *total = match kind {
            CombiningKind::Add => total.wrapping_add(source.at(at)),
            CombiningKind::Mul => total.wrapping_mul(source.at(at)),
            CombiningKind::MaxSI => source.at(at).max(*total),
            _ => unreachable!("no other kind is generated"),
        };
    }
    result
}

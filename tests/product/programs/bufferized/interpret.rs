//! Runs the generated programs, on tensors or on buffers. A tensor is a buffer that is copied before each write.
//!
//! It is a fault to write to a constant, to copy between buffers that partly overlap, or to give a buffer a type
//! whose layout it lacks. An element that nothing has written has a value that no program computes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use isopass::dialects::shaped::Slice;
use isopass::dialects::{cf, func, linalg, memref, scf, tensor};
use isopass::ir::{Attr, Block, Body, DYNAMIC, Ident, Mixed, Op, Region, Value};

type Outcome<T> = Result<T, String>;

const UNWRITTEN: i64 = -0x5eed;

/// Elements in row-major order. A scalar has one.
#[derive(Clone)]
struct View {
    memory: Rc<RefCell<Vec<i64>>>,
    addresses: Vec<usize>,
    is_writable: bool,
}

impl View {
    fn new(elements: Vec<i64>) -> Self {
        let addresses = (0..elements.len()).collect();
        Self { memory: Rc::new(RefCell::new(elements)), addresses, is_writable: true }
    }

    fn at(&self, position: usize) -> i64 {
        self.memory.borrow()[self.addresses[position]]
    }

    fn elements(&self) -> Vec<i64> {
        (0..self.addresses.len()).map(|position| self.at(position)).collect()
    }

    fn store(&self, position: usize, element: i64) -> Outcome<()> {
        self.memory.borrow_mut()[self.addresses[position]] = element;
        self.is_writable.then_some(()).ok_or_else(|| "it writes to a constant".into())
    }

    fn copy_from(&self, source: &Self) -> Outcome<()> {
        let overlaps = Rc::ptr_eq(&self.memory, &source.memory)
            && self.addresses != source.addresses
            && self.addresses.iter().any(|address| source.addresses.contains(address));
        (!overlaps).then_some(()).ok_or("a copy overlaps")?;
        (0..self.addresses.len()).try_for_each(|position| self.store(position, source.at(position)))
    }
}

fn scalar(value: i64) -> View {
    View::new(vec![value])
}

/// What `@f0` returns for a few inputs.
pub(super) fn main(module: &Body) -> Outcome<Vec<Vec<i64>>> {
    let mut results = Vec::new();
    for bits in [0, 0x6b, 0x1d5, 0x3ff] {
        let tensors = [100..108, 200..208, 300..304].map(|elements| View::new(elements.collect()));
        let arguments = [scalar(1), scalar(bits)].into_iter().chain(tensors).collect();
        results.extend(call(module, module.ctx().ident("f0"), arguments)?.iter().map(View::elements));
    }
    Ok(results)
}

fn symbol(module: &Body, name: Ident) -> (&Body, Op) {
    module.resolve(module.children(module.root()).find(|&op| module.declared_name(op) == Some(name)).unwrap())
}

fn call(module: &Body, name: Ident, arguments: Vec<View>) -> Outcome<Vec<View>> {
    let (body, function) = symbol(module, name);
    Machine { module, body, values: HashMap::new(), shared: None }.run(body.region(function, 0), arguments)
}

struct Machine<'b> {
    module: &'b Body,
    body: &'b Body,
    values: HashMap<Value, View>,
    /// The result of the innermost `scf.forall` on tensors.
    shared: Option<View>,
}

impl Machine<'_> {
    /// Gives the operands of the terminator that leaves the region.
    fn run(&mut self, region: Region, mut arguments: Vec<View>) -> Outcome<Vec<View>> {
        let (body, mut block) = (self.body, self.body.entry_block(region).unwrap());
        loop {
            let end = self.run_block(block, arguments)?;
            let operands = self.operands(end);
            let taken = match body.op_name(end) {
                "cf.br" => 0,
                "cf.cond_br" => cf::CondBr::successor_for(operands[0].at(0) != 0),
                "cf.switch" => [1, 2, 0][operands[0].at(0) as usize],
                _ => return Ok(operands),
            };
            block = body.successors(end).get(taken).unwrap();
            arguments = operands[body.info(end).branch().unwrap().forwarded(body, end, taken)].to_vec();
        }
    }

    fn run_block(&mut self, block: Block, arguments: Vec<View>) -> Outcome<Op> {
        let (body, end) = (self.body, self.body.last_op(block).unwrap());
        body.args(block).iter().zip(arguments).try_for_each(|(&value, view)| self.set(value, view))?;
        for op in body.ops(block).filter(|&op| op != end || body.is(op, scf::IN_PARALLEL)) {
            let results = self.compute(op)?;
            body.results(op).zip(results).try_for_each(|(value, view)| self.set(value, view))?;
        }
        Ok(end)
    }

    fn operands(&self, op: Op) -> Vec<View> {
        self.body.operands(op).map(|value| self.values[&value].clone()).collect()
    }

    fn set(&mut self, value: Value, view: View) -> Outcome<()> {
        if let Some(geometry) = memref::Geometry::of(self.body.ctx(), self.body.ty(value)) {
            let fits = |declared: i64, actual: usize| declared == DYNAMIC || declared == actual as i64;
            let step = view.addresses[1] - view.addresses[0];
            if !fits(geometry.offset, view.addresses[0]) || !fits(*geometry.strides.last().unwrap(), step) {
                return Err(format!(
                    "{:?} is no {}",
                    view.addresses,
                    self.body.ctx().type_to_string(self.body.ty(value))
                ));
            }
        }
        self.values.insert(value, view);
        Ok(())
    }

    fn number(&self, entry: Mixed) -> usize {
        entry.value().map_or(entry.number(), |value| self.values[&value].at(0)) as usize
    }

    fn slice(&self, whole: &View, slice: &Slice) -> View {
        let [offset, size, stride] = slice.lists().map(|list| self.number(list[0]));
        View {
            addresses: (0..size).map(|at| whole.addresses[offset + at * stride]).collect(),
            ..whole.clone()
        }
    }

    /// What a write to an operand goes to.
    fn target(&self, op: Op, operand: usize) -> View {
        let value = self.body.operand(op, operand);
        let view = &self.values[&value];
        if tensor::is_tensor(self.body.ctx(), self.body.ty(value)) {
            View::new(view.elements())
        } else {
            view.clone()
        }
    }

    fn constant(&self, value: Attr) -> View {
        let ctx = self.body.ctx();
        let Some(dense) = ctx.as_dense(value) else { return scalar(ctx.as_i64(value).unwrap()) };
        let elements = dense.bytes().unwrap().as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes));
        View { is_writable: false, ..View::new(elements.collect()) }
    }

    fn compute(&mut self, op: Op) -> Outcome<Vec<View>> {
        let (body, operands) = (self.body, self.operands(op));
        let number = |operand: usize| operands[operand].at(0);
        let position = |shaped: usize| match operands.len() - shaped {
            2 => number(shaped + 1) as usize,
            _ => {
                number(shaped + 1) as usize * operands[shaped].addresses.len() / 2
                    + number(shaped + 2) as usize
            }
        };
        Ok(vec![match body.op_name(op) {
            "arith.constant" => self.constant(body.constant(body.result(op, 0)).unwrap()),
            "arith.addi" => scalar(number(0).wrapping_add(number(1))),
            "arith.subi" => scalar(number(0).wrapping_sub(number(1))),
            "arith.muli" => scalar(number(0).wrapping_mul(number(1))),
            "arith.shrui" => scalar((number(0) as u64 >> number(1)) as i64),
            "arith.remui" => scalar((number(0) as u64 % number(1) as u64) as i64),
            // Counters go up by 1, so "less than" is "not equal" too.
            "arith.cmpi" => scalar((number(0) != number(1)).into()),
            "arith.select" => operands[if number(0) == 0 { 2 } else { 1 }].clone(),
            "memref.get_global" => {
                let name = body.ctx().as_flat_symbol(memref::GetGlobal::new(body, op).name()).unwrap();
                let (module, global) = symbol(self.module, name);
                self.constant(memref::Global::new(module, global).initial_value().unwrap())
            }
            "tensor.empty" | "bufferization.alloc_tensor" | "memref.alloc" => {
                let count = body.ctx().element_count(body.ty(body.result(op, 0)));
                View::new(vec![UNWRITTEN; count.map_or_else(|| number(0) as usize, |count| count as usize)])
            }
            "memref.dim" => scalar(operands[0].addresses.len() as i64),
            "tensor.extract" | "memref.load" => scalar(operands[0].at(position(0))),
            "tensor.insert" | "memref.store" => {
                let target = self.target(op, 1);
                target.store(position(1), number(0))?;
                target
            }
            "tensor.extract_slice" => self.slice(&operands[0], &tensor::ExtractSlice::new(body, op).slice()),
            "memref.subview" => self.slice(&operands[0], &memref::SubView::new(body, op).slice()),
            "tensor.insert_slice" | "tensor.parallel_insert_slice" => {
                let target = if body.results(op).is_empty() {
                    self.shared.clone().unwrap()
                } else {
                    self.target(op, 1)
                };
                self.slice(&target, &tensor::SliceInsertion::new(body, op).slice())
                    .copy_from(&operands[0])?;
                target
            }
            "memref.copy" => return operands[1].copy_from(&operands[0]).map(|()| Vec::new()),
            "linalg.generic" => {
                let (target, map) =
                    (self.target(op, 1), linalg::Structured::new(body, op).indexing_maps()[0]);
                for at in 0..target.addresses.len() {
                    let input = operands[0].at(map.evaluate(&[at as i64], &[]).unwrap()[0] as usize);
                    let yielded = self.run(body.region(op, 0), vec![scalar(input), scalar(target.at(at))])?;
                    target.store(at, yielded[0].at(0))?;
                }
                target
            }
            name if name.ends_with("cast") || name.ends_with("castui") || name.ends_with("_shape") => {
                operands[0].clone()
            }
            _ => return self.steer(op, operands),
        }])
    }

    fn steer(&mut self, op: Op, operands: Vec<View>) -> Outcome<Vec<View>> {
        let body = self.body;
        let region = |number: usize| body.region(op, number);
        match body.op_name(op) {
            "func.call" => call(
                self.module,
                body.ctx().as_flat_symbol(func::Call::new(body, op).callee()).unwrap(),
                operands,
            ),
            "scf.execute_region" => self.run(region(0), Vec::new()),
            "scf.if" => self.run(region(usize::from(operands[0].at(0) == 0)), Vec::new()),
            "scf.index_switch" => self.run(region([1, 2, 0][operands[0].at(0) as usize]), Vec::new()),
            "scf.for" => (0..operands[1].at(0)).try_fold(
                operands[scf::For::INIT_ARGS..].to_vec(),
                |carried, counter| {
                    self.run(region(0), [scalar(counter)].into_iter().chain(carried).collect())
                },
            ),
            "scf.while" => {
                let mut carried = operands;
                loop {
                    let mut forwarded = self.run(region(0), carried)?;
                    if forwarded.remove(0).at(0) == 0 {
                        return Ok(forwarded);
                    }
                    carried = self.run(region(1), forwarded)?;
                }
            }
            "scf.forall" => {
                let outer =
                    std::mem::replace(&mut self.shared, operands.first().map(|it| View::new(it.elements())));
                for thread in [1, 0] {
                    self.run(region(0), [scalar(thread)].into_iter().chain(operands.clone()).collect())?;
                }
                Ok(std::mem::replace(&mut self.shared, outer).into_iter().collect())
            }
            "scf.forall.in_parallel" => body
                .children(op)
                .try_for_each(|insertion| self.compute(insertion).map(drop))
                .map(|()| Vec::new()),
            other => Err(format!("cannot run '{other}'")),
        }
    }
}

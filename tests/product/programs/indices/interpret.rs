//! Runs a generated function, and what passes make of it. It uses no fold or interface.

use isopass::dialects::memref::{self, Regrouping};
use isopass::dialects::{affine, cf, scf};
use isopass::ir::{AffineConstraint, AffineMap, Body, Mixed, Op, Region, Value};

/// The address and the value of each store, in order.
pub(super) fn stores((body, function): (&Body, Op), inputs: [i64; 2]) -> Vec<(i64, i64)> {
    let out = View { offset: 0, sizes: vec![1 << 20], strides: vec![1] };
    let grid = View { offset: 1 << 30, sizes: vec![1000, 100], strides: vec![1009, 7] };
    let mut machine =
        Machine { body, values: vec![Datum::Number(0); body.value_slots()], stores: Vec::new() };
    let arguments = [Datum::Number(inputs[0]), Datum::Number(inputs[1]), Datum::View(out), Datum::View(grid)];
    machine.region(body.region(function, 0), arguments.to_vec());
    machine.stores
}

#[derive(Clone)]
enum Datum {
    Number(i64),
    View(View),
}

#[derive(Clone)]
struct View {
    offset: i64,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

impl View {
    fn address(&self, indices: &[i64]) -> i64 {
        self.offset + indices.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<i64>()
    }
}

struct Machine<'b> {
    body: &'b Body,
    values: Vec<Datum>,
    stores: Vec<(i64, i64)>,
}

impl Machine<'_> {
    fn number(&self, value: Value) -> i64 {
        let Datum::Number(number) = self.values[value.index()] else { panic!("not a number") };
        number
    }

    fn view(&self, value: Value) -> &View {
        let Datum::View(view) = &self.values[value.index()] else { panic!("not a memref") };
        view
    }

    fn numbers(&self, values: impl IntoIterator<Item = Value>) -> Vec<i64> {
        values.into_iter().map(|value| self.number(value)).collect()
    }

    fn mixed(&self, entries: &[Mixed]) -> Vec<i64> {
        entries.iter().map(|entry| entry.value().map_or(entry.number(), |value| self.number(value))).collect()
    }

    fn evaluate(&self, map: &AffineMap, operands: impl IntoIterator<Item = Value>) -> Vec<i64> {
        let inputs = self.numbers(operands);
        let (dims, symbols) = inputs.split_at(map.dims() as usize);
        map.evaluate(dims, symbols).expect("the map is defined here")
    }

    fn results_of(&self, application: &affine::Application) -> impl Iterator<Item = i64> + use<> {
        self.evaluate(&application.map, application.operands.iter().copied()).into_iter()
    }

    /// Gives the operands of the terminator that leaves the region.
    fn region(&mut self, region: Region, mut passed: Vec<Datum>) -> Vec<Datum> {
        let (body, mut next) = (self.body, self.body.entry_block(region));
        while let Some(block) = next {
            body.args(block)
                .iter()
                .zip(passed)
                .for_each(|(argument, datum)| self.values[argument.index()] = datum);
            let last = body.last_op(block).unwrap();
            for op in body.ops(block).filter(|&op| op != last) {
                let results = self.op(op);
                body.results(op).zip(results).for_each(|(result, datum)| self.values[result.index()] = datum);
            }
            let operands;
            (next, operands) = match cf::CondBr::of(body, last) {
                Some(it) if self.number(it.condition()) != 0 => {
                    (Some(it.true_dest()), it.true_dest_operands())
                }
                Some(it) => (Some(it.false_dest()), it.false_dest_operands()),
                None => (body.successors(last).next(), body.operands(last)),
            };
            passed = operands.map(|value| self.values[value.index()].clone()).collect();
        }
        passed
    }

    fn counted(&mut self, region: Region, [lower, upper, step]: [i64; 3], inits: Vec<i64>) -> Vec<Datum> {
        (lower..upper).step_by(step as usize).fold(as_data(inits), |carried, counter| {
            self.region(region, [vec![Datum::Number(counter)], carried].concat())
        })
    }

    /// Runs a nest in row-major order, and sums what it yields.
    fn nest(&mut self, region: Region, ranges: &[[i64; 3]], counters: &[i64]) -> i64 {
        let Some((&[lower, upper, step], inner)) = ranges.split_first() else {
            let [Datum::Number(term)] = self.region(region, as_data(counters.to_vec()))[..] else {
                panic!("no sum")
            };
            return term;
        };
        (lower..upper)
            .step_by(step as usize)
            .map(|next| self.nest(region, inner, &[counters, &[next]].concat()))
            .sum()
    }

    fn op(&mut self, op: Op) -> Vec<Datum> {
        let body = self.body;
        match body.op_name(op) {
            "affine.for" => {
                let it = affine::For::new(body, op);
                let (lower, upper) =
                    (self.results_of(&it.lower_bound()).max(), self.results_of(&it.upper_bound()).min());
                self.counted(
                    it.region(),
                    [lower.unwrap(), upper.unwrap(), it.step()],
                    self.numbers(it.inits()),
                )
            }
            "scf.for" => {
                let it = scf::For::new(body, op);
                let range = [it.lower_bound(), it.upper_bound(), it.step()].map(|value| self.number(value));
                self.counted(it.region(), range, self.numbers(it.init_args()))
            }
            "affine.parallel" => {
                let it = affine::Parallel::new(body, op);
                let ([lower, upper], steps) = (it.bounds(), it.steps());
                let range = |at: usize| {
                    [
                        self.results_of(&lower[at]).max().unwrap(),
                        self.results_of(&upper[at]).min().unwrap(),
                        steps[at],
                    ]
                };
                let ranges: Vec<_> = (0..steps.len()).map(range).collect();
                as_data(vec![self.nest(it.region(), &ranges, &[])])
            }
            "scf.parallel" => {
                let it = scf::Parallel::new(body, op);
                let range =
                    |it: &scf::LoopRange| self.mixed(&[it.lower, it.upper, it.step]).try_into().unwrap();
                let ranges: Vec<[i64; 3]> = it.ranges().unwrap().iter().map(range).collect();
                as_data(vec![self.numbers(it.init_vals())[0] + self.nest(it.region(), &ranges, &[])])
            }
            "affine.if" => {
                let it = affine::If::new(body, op);
                let holds = self.results_of(&it.tested()).zip(it.condition().constraints()).all(
                    |(number, constraint)| {
                        if matches!(constraint, AffineConstraint::Zero(_)) {
                            number == 0
                        } else {
                            number >= 0
                        }
                    },
                );
                self.region(if holds { it.then_region() } else { it.else_region() }, Vec::new())
            }
            "scf.if" => {
                let it = scf::If::new(body, op);
                self.region(
                    if self.number(it.condition()) != 0 { it.then_region() } else { it.else_region() },
                    Vec::new(),
                )
            }
            "affine.store" => {
                let it = affine::Store::new(body, op);
                self.store(it.value(), it.memref(), &self.evaluate(it.map(), it.indices()))
            }
            "memref.store" => {
                let it = memref::Store::new(body, op);
                self.store(it.value(), it.memref(), &self.numbers(it.indices()))
            }
            "memref.extract_strided_metadata" => {
                let View { offset, sizes, strides } = self.view(body.operand(op, 0)).clone();
                let base = Datum::View(View { offset: 0, sizes: Vec::new(), strides: Vec::new() });
                [vec![base], as_data([vec![offset], sizes, strides].concat())].concat()
            }
            name if name.starts_with("memref.") => vec![Datum::View(self.new_view(op))],
            _ => as_data(self.arithmetic(op)),
        }
    }

    fn store(&mut self, value: Value, memref: Value, indices: &[i64]) -> Vec<Datum> {
        self.stores.push((self.view(memref).address(indices), self.number(value)));
        Vec::new()
    }

    fn new_view(&self, op: Op) -> View {
        let (body, source) = (self.body, self.view(self.body.operand(op, 0)));
        if let Some(it) = memref::ReinterpretCast::of(body, op) {
            let [offsets, sizes, strides] = it.slice().lists().map(|list| self.mixed(list));
            return View { offset: offsets[0], sizes, strides };
        }
        if let Some(it) = memref::SubView::of(body, op) {
            let ([offsets, sizes, steps], kept) =
                (it.slice().lists().map(|list| self.mixed(list)), it.kept_dimensions().unwrap());
            let strides = kept.iter().map(|&at| steps[at] * source.strides[at]).collect();
            return View {
                offset: source.address(&offsets),
                sizes: kept.iter().map(|&at| sizes[at]).collect(),
                strides,
            };
        }
        let Some(groups) = Regrouping::of(body, op).and_then(Regrouping::groups) else {
            return source.clone();
        };
        if let Some(it) = memref::ExpandShape::of(body, op) {
            let (sizes, mut strides) = (self.mixed(&it.output_shape()), Vec::new());
            for (group, stride) in groups.iter().zip(&source.strides) {
                strides.extend(
                    group.clone().map(|at| stride * sizes[at + 1..group.end].iter().product::<i64>()),
                );
            }
            return View { offset: source.offset, sizes, strides };
        }
        let sizes = groups.iter().map(|group| source.sizes[group.clone()].iter().product()).collect();
        let moving = groups
            .iter()
            .map(|group| group.clone().rfind(|&at| source.sizes[at] != 1).unwrap_or(group.start));
        View { offset: source.offset, sizes, strides: moving.map(|at| source.strides[at]).collect() }
    }

    fn arithmetic(&self, op: Op) -> Vec<i64> {
        let (body, operands) = (self.body, self.numbers(self.body.operands(op)));
        let number_in = |name| body.ctx().as_i64(body.attr(op, name).unwrap()).unwrap();
        if let Some(it) = affine::OfMap::of(body, op) {
            let results = self.results_of(&it.application());
            return vec![if body.is(op, affine::Max::KEY) { results.max() } else { results.min() }.unwrap()];
        }
        if let Some(it) = affine::LinearizeIndex::of(body, op) {
            let sizes = self.mixed(&it.basis().inner().collect::<Vec<_>>());
            return vec![
                sizes
                    .iter()
                    .zip(&operands[1..])
                    .fold(operands[0], |place, (size, index)| place * size + index),
            ];
        }
        if let Some(it) = affine::DelinearizeIndex::of(body, op) {
            let mut indices = vec![operands[0]];
            for size in self.mixed(&it.basis().inner().rev().collect::<Vec<_>>()) {
                let rest = indices[0];
                indices.splice(..1, [rest.div_euclid(size), rest.rem_euclid(size)]);
            }
            return indices;
        }
        vec![match (body.op_name(op), &operands[..]) {
            ("arith.constant", []) => number_in("value"),
            ("arith.index_cast", &[a]) => a,
            ("arith.index_castui", &[truth]) => truth & 1,
            ("arith.addi", &[a, b]) => a + b,
            ("arith.subi", &[a, b]) => a - b,
            ("arith.muli", &[a, b]) => a * b,
            ("arith.andi", &[a, b]) => a & b,
            ("arith.divsi", &[a, b]) => a / b,
            ("arith.remsi", &[a, b]) => a % b,
            ("arith.divui", &[a, b]) => (a as u64 / b as u64) as i64,
            ("arith.remui", &[a, b]) => (a as u64 % b as u64) as i64,
            ("arith.minsi", &[a, b]) => a.min(b),
            ("arith.maxsi", &[a, b]) => a.max(b),
            ("arith.select", &[condition, a, b]) => [b, a][usize::from(condition != 0)],
            ("arith.cmpi", &[a, b]) => {
                [a == b, a != b, a < b, a <= b, a > b, a >= b][number_in("predicate") as usize].into()
            }
            (name, _) => panic!("cannot run {name}"),
        }]
    }
}

fn as_data(numbers: Vec<i64>) -> Vec<Datum> {
    numbers.into_iter().map(Datum::Number).collect()
}

//! Runs the generated programs, and what passes make of them, on the host's arithmetic. It uses no fold or interface.

use isopass::ir::limits::with_stack;
use isopass::ir::{Body, Op, Region, SymbolTable, Value, Visibility};

use super::buffers::heap;
use super::memory::Memory;

/// A value's bits. `None` is poison, which may be passed around but not observed.
pub(super) type Bits = Option<u64>;

/// The bits of the scalar arguments of each run.
pub(super) const INPUTS: [[u64; 4]; 4] =
    [[1, 5, 200, 1.5f64.to_bits()], [0, u64::MAX, 0, 0], [1, 1, 1, (-7.0f64).to_bits()], [0; 4]];
/// What the memref argument holds at the start of each run.
pub(super) const BUFFER: [u64; 4] = [3, 0, 1 << 40, 9];

/// What a public function did with one input.
pub(super) struct Run {
    pub(super) function: String,
    /// Its results, and the memory that it leaves.
    pub(super) results: Vec<Bits>,
    pub(super) stack_bytes: u64,
    /// How many buffers it leaves on the heap.
    pub(super) leaks: usize,
}

/// Runs each public function on some inputs. It panics where the program is undefined.
pub(super) fn public_functions(module: &Body) -> Vec<Run> {
    let symbols = SymbolTable::new(module, module.root());
    let is_public =
        |&op: &Op| module.op_name(op) == "func.func" && module.visibility(op) == Visibility::Public;
    let run = |function, scalars: [u64; 4]| {
        let mut machine = Machine { module, symbols: &symbols, memory: Memory::default(), steps: 0 };
        let buffer = machine.memory.allocate(4);
        for (index, bits) in (0..).zip(BUFFER) {
            *machine.memory.element(buffer, Some(index)) = Some(bits);
        }
        let mut results = machine.call(function, &[&scalars.map(Some)[..], &[buffer]].concat());
        // The bits of a NaN are not specified.
        results[1] = results[1].map(|bits| if f64::from_bits(bits).is_nan() { u64::MAX } else { bits });
        results.extend((0..4).map(|index| *machine.memory.element(buffer, Some(index))));
        let function = module.ctx().text(module.symbol_name(function).unwrap()).into_owned();
        Run {
            function,
            results,
            stack_bytes: machine.memory.most_stack_bytes,
            leaks: machine.memory.live_on_heap(),
        }
    };
    let public = module.children(module.root()).filter(is_public);
    public.flat_map(|function| INPUTS.map(|scalars| run(function, scalars))).collect()
}

struct Machine<'a> {
    module: &'a Body,
    symbols: &'a SymbolTable,
    memory: Memory,
    steps: usize,
}

struct Frame<'a> {
    body: &'a Body,
    values: Vec<Bits>,
}

impl Frame<'_> {
    fn get(&self, values: impl Iterator<Item = Value>) -> Vec<Bits> {
        values.map(|value| self.values[value.index()]).collect()
    }

    fn set(&mut self, values: impl ExactSizeIterator<Item = Value>, bits: &[Bits]) {
        assert_eq!(values.len(), bits.len());
        values.zip(bits).for_each(|(value, &bits)| self.values[value.index()] = bits);
    }
}

fn holds(condition: Bits) -> bool {
    condition.expect("a branch on poison") != 0
}

impl Machine<'_> {
    fn call(&mut self, function: Op, arguments: &[Bits]) -> Vec<Bits> {
        let (body, root) = self.module.resolve(function);
        self.scope(&mut Frame { body, values: vec![None; body.value_slots()] }, root, arguments)
    }

    /// Runs the op's region, and then frees the stack memory that it took.
    fn scope(&mut self, frame: &mut Frame<'_>, op: Op, arguments: &[Bits]) -> Vec<Bits> {
        let mark = self.memory.stack_mark();
        let results = with_stack(|| self.region(frame, frame.body.region(op, 0), arguments));
        self.memory.free_down_to(mark);
        results
    }

    /// The counter wraps, as it does in a lowered loop.
    fn counted_loop(&mut self, frame: &mut Frame<'_>, op: Op, operands: &[Bits]) -> Vec<Bits> {
        let (body, mut carried) = (frame.body, operands[3..].to_vec());
        let [mut counter, upper, step] = [0, 1, 2].map(|index| operands[index].expect("a bound is poison"));
        let spare = spare_bits(body, body.operand(op, 0));
        // With its top bit flipped, a signed number is ordered as an unsigned one.
        let bias = if body.attr(op, "unsignedCmp").is_some() { 0 } else { 1 << 63 };
        while (counter << spare) ^ bias < (upper << spare) ^ bias {
            self.count_step();
            carried = self.region(frame, body.region(op, 0), &[&[Some(counter)], &carried[..]].concat());
            counter = counter.wrapping_add(step) & u64::MAX >> spare;
        }
        carried
    }

    fn count_step(&mut self) {
        self.steps += 1;
        assert!(self.steps < 10_000_000, "the program does not end");
    }

    /// Gives the operands of the terminator that leaves the region.
    fn region(&mut self, frame: &mut Frame<'_>, region: Region, arguments: &[Bits]) -> Vec<Bits> {
        let body = frame.body;
        let (mut next, mut passed) = (body.entry_block(region), arguments.to_vec());
        while let Some(block) = next {
            frame.set(body.args(block).iter().copied(), &passed);
            let last = body.last_op(block).unwrap();
            for op in body.ops(block).filter(|&op| op != last) {
                let results = self.op(frame, op);
                frame.set(body.results(op), &results);
            }
            (next, passed) = (body.successors(last).next(), frame.get(body.operands(last)));
            if body.op_name(last) == "cf.cond_br" {
                let way = usize::from(!holds(passed[0]));
                (next, passed) =
                    (body.successors(last).nth(way), frame.get(body.operand_group(last, 1 + way)));
            }
        }
        passed
    }

    fn op(&mut self, frame: &mut Frame<'_>, op: Op) -> Vec<Bits> {
        self.count_step();
        let (body, mut operands) = (frame.body, frame.get(frame.body.operands(op)));
        match body.op_name(op) {
            "func.call" => {
                let callee = body.ctx().as_flat_symbol(body.attr(op, "callee").unwrap()).unwrap();
                self.call(self.symbols.get(callee).unwrap(), &operands)
            }
            "scf.execute_region" => self.region(frame, body.region(op, 0), &[]),
            "scf.if" => self.region(frame, body.region(op, usize::from(!holds(operands[0]))), &[]),
            "scf.for" => self.counted_loop(frame, op, &operands),
            "scf.while" => loop {
                let tested = self.region(frame, body.region(op, 0), &operands);
                if !holds(tested[0]) {
                    break tested[1..].to_vec();
                }
                operands = self.region(frame, body.region(op, 1), &tested[1..]);
            },
            "memref.alloca_scope" => self.scope(frame, op, &[]),
            "memref.alloca" => {
                let static_length = body.ctx().element_count(body.ty(body.result(op, 0)));
                vec![self.memory.allocate(static_length.or_else(|| operands[0]).expect("a size is poison"))]
            }
            "memref.cast" => operands,
            // Only its sizes are ever asked for, so a reshaped memref is just a copy of them.
            "memref.reshape" => vec![self.memory.snapshot(operands[1])],
            "memref.load" | "memref.dim" => vec![*self.memory.element(operands[0], operands[1])],
            "memref.store" => {
                *self.memory.element(operands[1], operands[2]) = operands[0];
                Vec::new()
            }
            "ub.poison" => vec![None],
            name if name.starts_with("memref.") || name.starts_with("bufferization.") => {
                heap::run(&mut self.memory, body, op, &operands)
            }
            "arith.select" => vec![operands[0].and_then(|condition| operands[2 - condition as usize])],
            _ => vec![
                operands.into_iter().collect::<Option<Vec<_>>>().and_then(|all| arithmetic(body, op, &all)),
            ],
        }
    }
}

fn spare_bits(body: &Body, value: Value) -> u32 {
    64 - body.ctx().int_width(body.ty(value)).unwrap_or(64)
}

fn power(base: i64, exponent: i64) -> i64 {
    match (base, exponent) {
        (_, 0..) => base.wrapping_pow(exponent.try_into().unwrap()),
        (0, _) => panic!("a power divides by zero"),
        (1 | -1, _) if exponent % 2 == 0 => 1,
        _ => 1 / base,
    }
}

fn arithmetic(body: &Body, op: Op, operands: &[u64]) -> Bits {
    let ctx = body.ctx();
    let (Some(&a), Some(&b)) = (operands.first(), operands.last()) else {
        let value = body.attr(op, "value").unwrap();
        let float = ctx.as_float(value).map(|it| it.bits() as u64);
        return Some(float.unwrap_or_else(|| ctx.as_int(value).unwrap().to_u64().unwrap()));
    };
    let spare = spare_bits(body, body.operand(op, 0));
    let ([i, j], [x, y]) = ([a, b].map(|bits| (bits << spare) as i64 >> spare), [a, b].map(f64::from_bits));
    let predicate = || ctx.as_i64(body.attr(op, "predicate").unwrap()).unwrap() as usize;
    let result = match body.op_name(op).split_once('.').unwrap().1 {
        "shli" | "shrui" | "shrsi" if b >= u64::from(64 - spare) => return None,
        "ipowi" => power(i, j) as u64,
        "remsi" => (i % j) as u64,
        "addi" => a.wrapping_add(b),
        "subi" => a.wrapping_sub(b),
        "muli" => a.wrapping_mul(b),
        "divui" => a / b,
        "remui" => a % b,
        "andi" => a & b,
        "ori" => a | b,
        "xori" => a ^ b,
        "shli" => a << b,
        "shrui" => a >> b,
        "shrsi" => (i >> b) as u64,
        "minsi" => i.min(j) as u64,
        "maxui" => a.max(b),
        "extui" | "trunci" | "index_castui" => a,
        "extsi" | "index_cast" => i as u64,
        "sitofp" => (i as f64).to_bits(),
        "uitofp" => (a as f64).to_bits(),
        "addf" => (x + y).to_bits(),
        "subf" => (x - y).to_bits(),
        "mulf" => (x * y).to_bits(),
        "divf" => (x / y).to_bits(),
        "cmpi" => {
            [a == b, a != b, i < j, i <= j, i > j, i >= j, a < b, a <= b, a > b, a >= b][predicate()].into()
        }
        "cmpf" => {
            // The predicates are `false`, seven ordered ones, six unordered ones, `uno` and `true`.
            let ordered = [false, x == y, x > y, x >= y, x < y, x <= y, x != y, true];
            let is_unordered = x.is_nan() || y.is_nan();
            u64::from(match predicate() {
                number @ ..8 => !is_unordered && ordered[number],
                number @ 8..14 => is_unordered || ordered[number - 7],
                number => is_unordered || number == 15,
            })
        }
        _ => panic!("cannot run {}", body.op_name(op)),
    };
    Some(result & u64::MAX >> spare_bits(body, body.result(op, 0)))
}

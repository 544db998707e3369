//! An unrolled loop runs the iterations of the original, in their order, whichever of its bounds are known, and
//! however near they are to the ends of their type.

use hashbrown::HashMap;
use isopass_dialects::arith::{IntPredicate, constant_i64};
use isopass_dialects::func;
use isopass_dialects::scf::For;
use isopass_ir::{Block, Body, Value};
use isopass_runtime::Runtime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{context, interpret, parse};

/// The type of a loop's counter, and how it is compared.
#[derive(Clone, Copy, Debug)]
struct Counter {
    width: u32,
    is_unsigned: bool,
}

impl Counter {
    /// The number that the low bits stand for.
    fn read(self, bits: i128) -> i128 {
        let spare = 128 - self.width;
        if self.is_unsigned { ((bits << spare) as u128 >> spare) as i128 } else { bits << spare >> spare }
    }

    fn signed(self) -> Self {
        Self { is_unsigned: false, ..self }
    }

    fn unsigned(self) -> Self {
        Self { is_unsigned: true, ..self }
    }

    fn largest(self) -> i128 {
        (1 << (self.width - u32::from(!self.is_unsigned))) - 1
    }

    /// Small numbers, numbers at either end of the type, and multiples of a sixteenth of its range.
    fn number(self) -> impl Strategy<Value = i128> {
        let (largest, sixteenth) = (self.largest(), 1 << (self.width - 4));
        let at_the_ends = (-8..8i128).prop_map(move |offset| largest + offset);
        let anywhere = (0..16i128, -1..2i128).prop_map(move |(part, offset)| part * sixteenth + offset);
        prop_oneof![0..2i128, -8..24i128, at_the_ends, anywhere].prop_map(move |bits| self.read(bits))
    }

    /// Whether the loop ends soon, and its own counter does not wrap.
    fn is_tame(self, [lower, upper, step]: [i128; 3]) -> bool {
        let trips = || (upper - lower + step - 1) / step;
        lower >= upper || (step > 0 && trips() <= MOST_TRIPS && lower + trips() * step <= self.largest())
    }
}

const MOST_TRIPS: i128 = 40;

/// A function of the lower bound, the upper bound and the step, which hashes the counter's values.
fn hashing_loop(counter: Counter, range: [i128; 3], are_known: [bool; 3]) -> String {
    let (ty, unsigned) = (format!("i{}", counter.width), if counter.is_unsigned { "unsigned" } else { "" });
    let [lower, upper, step] = [0, 1, 2].map(|n| format!("%{}{n}", if are_known[n] { "k" } else { "a" }));
    let constant = |n: usize| format!("%k{n} = arith.constant {} : {ty}\n", counter.signed().read(range[n]));
    let constants = [0, 1, 2].map(constant).concat();
    format!(
        "func.func @hash(%a0: {ty}, %a1: {ty}, %a2: {ty}) -> ({ty}, {ty}) {{
          {constants}
          %prime = arith.constant 107 : {ty}
          %r:2 = scf.for {unsigned} %i = {lower} to {upper} step {step}
              iter_args(%hash = %prime, %last = %prime) -> ({ty}, {ty}) : {ty} {{
            %mixed = arith.muli %hash, %prime : {ty}
            %next = arith.addi %mixed, %last : {ty}
            scf.yield %next, %i : {ty}, {ty}
          }}
          return %r#0, %r#1 : {ty}, {ty}
        }}"
    )
}

/// Values as the counter reads them.
type Values = HashMap<Value, i128>;

fn call(module: &Body, counter: Counter, range: [i128; 3]) -> Vec<i128> {
    let (body, op) =
        module.resolve(module.children(module.root()).find(|&op| module.is(op, func::FUNC)).unwrap());
    evaluate(body, body.entry_block(body.region(op, 0)).unwrap(), counter, &range, &mut Values::new())
}

/// Gives the operands of the block's terminator. All arithmetic wraps, as it does once it is lowered.
fn evaluate(
    body: &Body,
    block: Block,
    counter: Counter,
    arguments: &[i128],
    values: &mut Values,
) -> Vec<i128> {
    values.extend(body.args(block).iter().copied().zip(arguments.iter().copied()));
    let (signed, unsigned) = (|bits| counter.signed().read(bits), |bits| counter.unsigned().read(bits));
    for op in body.ops(block) {
        let inputs: Vec<i128> = body.operands(op).map(|value| values[&value]).collect();
        let results = match (body.op_name(op), &inputs[..]) {
            ("scf.yield" | "func.return", _) => return inputs,
            ("arith.constant", _) => vec![constant_i64(body, body.result(op, 0)).unwrap().into()],
            ("arith.select", &[condition, yes, no]) => vec![if condition != 0 { yes } else { no }],
            ("scf.for", &[mut at, upper, step, ref inits @ ..]) => {
                let (it, mut carried) = (For::of(body, op).unwrap(), inits.to_vec());
                assert_eq!(it.unsigned_cmp(), counter.is_unsigned);
                while at < upper {
                    assert!(step > 0 && at + step <= counter.largest(), "the counter wraps");
                    carried = evaluate(body, it.block(), counter, &[&[at], &carried[..]].concat(), values);
                    at += step;
                }
                carried
            }
            (name, &[a, b]) => vec![match (name, IntPredicate::of(body, op)) {
                ("arith.addi", _) => a + b,
                ("arith.subi", _) => a - b,
                ("arith.muli", _) => a.wrapping_mul(b),
                ("arith.remsi", _) => signed(a) % signed(b),
                ("arith.remui", _) => unsigned(a) % unsigned(b),
                ("arith.divui", _) => unsigned(a) / unsigned(b),
                (_, Some(IntPredicate::Slt)) => (signed(a) < signed(b)).into(),
                (_, Some(IntPredicate::Ult)) => (unsigned(a) < unsigned(b)).into(),
                _ => panic!("unexpected {name}"),
            }],
            (name, _) => panic!("unexpected {name}"),
        };
        values.extend(body.results(op).zip(results.into_iter().map(|bits| counter.read(bits))));
    }
    panic!("the block has no terminator")
}

/// Any bounds and step. An empty loop may have a step that is not positive.
fn loops() -> impl Strategy<Value = (Counter, [i128; 3])> {
    let counters = (prop::sample::select(&[8, 13, 32, 64][..]), any::<bool>());
    let with_range = |(width, is_unsigned)| {
        let counter = Counter { width, is_unsigned };
        (Just(counter), [counter.number(), counter.number(), counter.number()])
    };
    counters
        .prop_flat_map(with_range)
        .prop_filter("the loop is tame", |&(counter, range)| counter.is_tame(range))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn unrolling_keeps_the_result((counter, range) in loops(), factor in 1..7, mut are_known: [bool; 3]) {
        // A constant step that is not positive is refused.
        are_known[2] &= range[2] > 0;
        let steps = format!(
            r#"%loop = transform.structured.match ops{{["scf.for"]}} in %root : (!op) -> !op
            transform.loop.unroll %loop {{factor = {factor}}} : !op"#
        );
        let mut module = parse(&context(), &hashing_loop(counter, range, are_known), &steps);
        let wanted = call(&module, counter, range);
        prop_assert_eq!(interpret(&Runtime::new(), &mut module), (true, Vec::new()));
        prop_assert_eq!(call(&module, counter, range), wanted);
    }
}

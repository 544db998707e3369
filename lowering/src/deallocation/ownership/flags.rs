//! Makes room for ownership: each list of values that an edge passes gets, at its end, an `i1` for each of its memrefs.
//! All are `false` at first.

use hashbrown::{HashMap, HashSet};
use isopass_dialects::{affine, arith};
use isopass_ir::{Block, Body, Diagnostic, Op, Rewriter, Type, Value};

use crate::buffer_flow::{self, edges, is_closed, is_memref};

#[derive(Default)]
pub(super) struct Flags {
    /// The flag of each block argument or result that has one.
    of: HashMap<Value, Value>,
    /// The region ops whose edges have flags, or pass no memref.
    carriers: HashSet<Op>,
}

impl Flags {
    pub(super) fn add(body: &mut Body, function: Op) -> Result<Self, Diagnostic> {
        let mut flags = Self::default();
        let has_regions =
            |&op: &Op| !body.is_plain(op) && !is_closed(body, op) && !body.regions(op).is_empty();
        let inner: Vec<Op> = buffer_flow::ops_of(body, function).filter(has_regions).collect();
        flags.add_to_branches(body, function)?;
        for op in inner {
            flags.add_to_branches(body, op)?;
            flags.add_to_region_edges(body, op);
        }
        Ok(flags)
    }

    pub(super) fn of(&self, memref: Value) -> Option<Value> {
        self.of.get(&memref).copied()
    }

    pub(super) fn is_carried_by(&self, op: Op) -> bool {
        self.carriers.contains(&op)
    }

    fn add_to_branches(&mut self, body: &mut Body, op: Op) -> Result<(), Diagnostic> {
        let regions = body.regions(op).iter().filter(|&&region| body.only_block(region).is_none());
        let blocks: Vec<Block> = regions.flat_map(|&region| body.blocks(region)).collect();
        for &block in &blocks {
            let Some(last) = body.terminator(block) else { continue };
            if !body.successors(last).flat_map(|to| body.args(to)).any(|&it| is_memref(body, it)) {
                continue;
            }
            let ranges = edges::forwarded(body, last).ok_or_else(|| unknown_branch(body, last))?;
            let never = arith::bool_constant(&mut Rewriter::before(body, last), false);
            let widened = |range| with_flags(body, body.operands(last).slice(range).collect(), never);
            let lists: Vec<Vec<Value>> = ranges.into_iter().map(widened).collect();
            set_forwarded(body, last, &lists);
        }
        for block in blocks {
            if body.prev_block(block).is_some() {
                self.add_arguments(body, block);
            }
        }
        Ok(())
    }

    fn add_to_region_edges(&mut self, body: &mut Body, op: Op) {
        let Some(departures) = edges::departures(body, op) else { return };
        for departure in departures {
            let from = departure.op;
            let passed: Vec<Value> = body.operands(from).slice(departure.passed.clone()).collect();
            if !passed.iter().any(|&value| is_memref(body, value)) {
                continue;
            }
            let never = arith::bool_constant(&mut Rewriter::before(body, from), false);
            let passed = with_flags(body, passed, never);
            if body.is(from, affine::For::KEY) {
                body.set_operand_group(from, affine::For::INITS, &passed);
            } else {
                let all: Vec<Value> =
                    body.operands(from).take(departure.passed.start).chain(passed).collect();
                body.set_operands(from, &all);
            }
        }
        for number in 0..body.regions(op).len() {
            if let Some(entry) = body.entry_block(body.region(op, number)) {
                self.add_arguments(body, entry);
            }
        }
        let carrier = self.add_results(body, op);
        self.carriers.insert(carrier);
    }

    fn add_arguments(&mut self, body: &mut Body, block: Block) {
        let memrefs: Vec<Value> =
            body.args(block).iter().copied().filter(|&it| is_memref(body, it)).collect();
        for memref in memrefs {
            self.of.insert(memref, body.add_arg(block, Type::I1, body.value_loc(memref)));
        }
    }

    /// Gives the op, or the one that has taken its place.
    fn add_results(&mut self, body: &mut Body, op: Op) -> Op {
        let count = body.results(op).len();
        let memrefs: Vec<usize> =
            (0..count).filter(|&number| is_memref(body, body.result(op, number))).collect();
        if memrefs.is_empty() {
            return op;
        }
        let mut spec = body.spec_of(op);
        let rewriter = &mut Rewriter::before(body, op);
        spec.results.extend(memrefs.iter().map(|_| Type::I1));
        for number in 0..rewriter.regions(op).len() {
            spec.regions.push(rewriter.new_region());
            let old = rewriter.region(op, number);
            rewriter.take_blocks(old, spec.regions[number]);
        }
        let wider = rewriter.add(&spec);
        let results = rewriter.results(wider).to_vec();
        rewriter.replace_op(op, &results[..count]);
        self.of
            .extend(memrefs.into_iter().map(|number| results[number]).zip(results[count..].iter().copied()));
        wider
    }
}

fn with_flags(body: &Body, mut passed: Vec<Value>, flag: Value) -> Vec<Value> {
    let memrefs = passed.iter().filter(|&&value| is_memref(body, value)).count();
    passed.resize(passed.len() + memrefs, flag);
    passed
}

pub(super) fn set_forwarded(body: &mut Body, op: Op, lists: &[Vec<Value>]) {
    let ctx = body.ctx().clone();
    let branch = ctx.op_info(body.info(op).id()).branch().expect("it has told what it forwards");
    branch.set_all_forwarded(body, op, lists);
}

pub(super) fn unknown_branch(body: &Body, op: Op) -> Diagnostic {
    body.op_error(op, "does not say what it passes to its successors, so buffers cannot be freed around it")
}

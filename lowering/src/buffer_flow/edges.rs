//! The ways in which values pass into, between and out of blocks.

use std::ops::Range;

use isopass_ir::def::{Edge, Traits};
use isopass_ir::{Body, Op, Value};
use smallvec::SmallVec;

use super::is_memref;

/// An op at which edges of a region op start: the region op itself, or a terminator that leaves one of its regions.
pub(crate) struct Departure {
    pub(crate) op: Op,
    /// The operands that go along each of the edges. No operand follows them.
    pub(crate) passed: Range<usize>,
    edges: SmallVec<[Edge; 2]>,
}

impl Departure {
    /// Each passed operand, with each argument or result of `parent` that gets it.
    pub(crate) fn moves(&self, body: &Body, parent: Op) -> SmallVec<[(Value, Value); 4]> {
        let along = |edge: &Edge| {
            let passed = body.operands(self.op).slice(self.passed.clone());
            passed.zip(inputs(body, parent, edge).into_iter().skip(edge.first_input))
        };
        self.edges.iter().flat_map(along).collect()
    }
}

/// The departures of a region op, if they account for all the memrefs that it passes on, and one more value can be
/// appended to each. That is so for sequential loops and conditionals.
pub(crate) fn departures(body: &Body, op: Op) -> Option<SmallVec<[Departure; 3]>> {
    let branch = body.info(op).region_branch()?;
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    let exits = blocks.filter_map(|block| body.terminator(block)).filter(|&last| is_exit(body, last));
    let departure = |terminator: Option<Op>| {
        let (from, mut edges) = (terminator.unwrap_or(op), SmallVec::<[Edge; 2]>::new());
        branch.edges(body, op, terminator, &[], &mut |edge| edges.push(edge));
        let count = body.operands(from).len();
        let passed = count.checked_sub(edges.first().map_or(0, |edge| edge.operands.len()))?..count;
        let is_regular = |edge: &Edge| {
            let inputs = inputs(body, op, edge);
            (edge.operands == passed || (edge.operands.is_empty() && passed.is_empty()))
                && inputs.len() == edge.first_input + passed.len()
                && !inputs[..edge.first_input].iter().any(|&input| is_memref(body, input))
        };
        let keeps_memref = body.operands(from).take(passed.start).any(|operand| is_memref(body, operand));
        (!keeps_memref && edges.iter().all(is_regular)).then_some(Departure { op: from, passed, edges })
    };
    [None].into_iter().chain(exits.map(Some)).map(departure).collect()
}

/// For each successor of a terminator, the operands that become its arguments, if the op tells.
pub(crate) fn forwarded(body: &Body, op: Op) -> Option<SmallVec<[Range<usize>; 2]>> {
    let ranges = body.info(op).branch()?.all_forwarded(body, op);
    let fills = ranges.iter().zip(body.successors(op)).all(|(range, to)| range.len() == body.args(to).len());
    fills.then_some(ranges)
}

/// Whether a terminator goes on in the op around it. One like `ub.unreachable` goes nowhere.
fn is_exit(body: &Body, terminator: Op) -> bool {
    body.successors(terminator).is_empty()
        && (body.has_traits(terminator, Traits::RETURN_LIKE) || !body.operands(terminator).is_empty())
}

/// All the arguments, or results, at the end of an edge.
fn inputs(body: &Body, op: Op, edge: &Edge) -> SmallVec<[Value; 4]> {
    match edge.target {
        None => body.results(op).to_vec(),
        Some(region) => body.entry_block(region).map(|entry| body.args(entry).into()).unwrap_or_default(),
    }
}

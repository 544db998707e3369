//! Checks of blocks, branches, dominance and isolation.

use crate::body::Edge;
use crate::definition::Traits;
use crate::diagnostic::Verdict;
use crate::{Block, Body, Diagnostic, Dominance, Op, Region, Type, Value};

pub(super) fn check_region(body: &Body, op: Op, region: Region) -> Verdict {
    let several = body.blocks(region).nth(1).is_some();
    if several && body.has_traits(op, Traits::GRAPH_REGIONS) {
        return Err(body.op_error(op, "has a graph region, which holds at most one block"));
    }
    if body.entry_block(region).is_some_and(|entry| body.is_block_used(entry)) {
        return Err(Diagnostic::error(body.loc(op), "nothing may branch to the entry block of a region"));
    }
    Ok(())
}

fn needs_terminator(body: &Body, op: Op, block: Block) -> bool {
    body.prev_block(block).or(body.next_block(block)).is_some()
        || !body.info(op).might_have(Traits::NO_TERMINATOR)
}

pub(super) fn check_block_start(body: &Body, op: Op, block: Block) -> Verdict {
    if body.block_len(block) == 0 && needs_terminator(body, op, block) {
        return Err(Diagnostic::error(body.loc(op), "a block is empty, but it needs a terminator"));
    }
    Ok(())
}

pub(super) fn check_block_end(body: &Body, op: Op, block: Block) -> Verdict {
    let Some(last) = body.last_op(block) else { return Ok(()) };
    if body.successors(last).any(|successor| body.block_region(successor) != body.block_region(block)) {
        return Err(body.op_error(last, "branches to a block of another region"));
    }
    if body.terminator(block).is_none() && needs_terminator(body, op, block) {
        return Err(body.op_error(last, "ends a block, but is not a terminator"));
    }
    Ok(())
}

/// Checks that each successor gets what its arguments take.
pub(super) fn check_branch(body: &Body, op: Op) -> Verdict {
    let Some(branch) = body.info(op).branch() else { return Ok(()) };
    for (number, (successor, range)) in body.successors(op).zip(branch.all_forwarded(body, op)).enumerate() {
        let operands = body.operands(op);
        let passed = range.filter_map(|index| operands.get(index)).map(|value| body.ty(value));
        if !passed.clone().eq(body.arg_types(successor)) {
            let (passed, taken) = (list(body, passed), list(body, body.arg_types(successor)));
            return Err(body.op_error(
                op,
                format_args!("passes ({passed}) to successor #{number}, which takes ({taken})"),
            ));
        }
    }
    Ok(())
}

/// Checks the types along each edge into, between and out of the op's regions.
pub(super) fn check_edges(body: &Body, op: Op) -> Verdict {
    let Some(branch) = body.info(op).region_branch() else { return Ok(()) };
    let lasts = body
        .regions(op)
        .iter()
        .flat_map(|&region| body.blocks(region))
        .filter_map(|block| body.last_op(block));
    let exits =
        lasts.filter(|&last| body.has_traits(last, Traits::TERMINATOR) && body.successors(last).is_empty());
    let mut verdict = Ok(());
    for from in std::iter::once(None).chain(exits.map(Some)) {
        branch.edges(body, op, from, &[], &mut |edge| {
            if verdict.is_ok() {
                verdict = check_edge(body, op, from, &edge);
            }
        });
    }
    verdict
}

fn check_edge(body: &Body, op: Op, from: Option<Op>, edge: &Edge) -> Verdict {
    let passed = body.operand_types(from.unwrap_or(op)).take(edge.operands.end).skip(edge.operands.start);
    let args =
        edge.target.and_then(|region| body.entry_block(region)).map_or(&[][..], |block| body.args(block));
    let inputs = args.iter().copied().chain(body.results(op).filter(|_| edge.target.is_none()));
    let taken = inputs.skip(edge.first_input).map(|value| body.ty(value));
    if passed.clone().eq(taken.clone()) {
        return Ok(());
    }
    let target =
        edge.target.map_or("its results".into(), |region| format!("region #{}", body.region_number(region)));
    let (passed, taken) = (list(body, passed), list(body, taken));
    let error = body.op_error(op, format_args!("passes ({passed}) to {target}, where ({taken}) is needed"));
    Err(match from {
        Some(terminator) => error.with_note(body.loc(terminator), "from this terminator"),
        None => error,
    })
}

pub(super) fn list(body: &Body, types: impl Iterator<Item = Type>) -> String {
    types.map(|ty| body.ctx().type_to_string(ty)).collect::<Vec<_>>().join(", ")
}

pub(super) fn check_isolation(body: &Body, root: Op, doubtful: &[Op]) -> Verdict {
    // Only a detached value can be outside the root of a body.
    let is_outer = |value: Value| {
        if root == body.root() {
            body.value_region(value).is_none()
        } else {
            !body.is_defined_within(value, root)
        }
    };
    match doubtful.iter().find(|&&op| body.operands(op).any(is_outer)) {
        Some(&op) => {
            let error = body.op_error(op, "uses a value that is defined outside the isolated op around it");
            Err(error.with_note(body.loc(root), "this op is isolated"))
        }
        None => Ok(()),
    }
}

/// Dominance means nothing in a block that is never reached, so the ops directly in one are not checked.
pub(super) fn check_dominance(body: &Body, doubtful: &[Op]) -> Verdict {
    let dominance = Dominance::new();
    for &op in doubtful {
        if let Some(index) = body.operands(op).position(|value| !dominance.value_dominates(body, value, op))
            && body.block_of(op).is_some_and(|block| dominance.is_reachable(body, block))
        {
            let error = body
                .op_error(op, format_args!("uses operand #{index} where its definition does not dominate"));
            return Err(
                error.with_note(body.value_loc(body.operand(op, index)), "the operand is defined here")
            );
        }
    }
    Ok(())
}

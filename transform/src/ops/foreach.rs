//! `foreach`.

use isopass_ir::def::{OpDef, RegionShape, Verdict};
use isopass_ir::{OpRef, ops};

use super::sequences::yields_results;
use crate::dialect::{Consumes, YIELD};
use crate::interpreter::OnFailure;
use crate::{ANY_HANDLE, Outcome, Semantics, TransformCx};

ops! {
    /// Runs its body for each element of its handles, in step, and concatenates what it yields.
    pub op Foreach = "transform.foreach" {
        variadic_operand targets: ANY_HANDLE;
        variadic_result results: ANY_HANDLE;
        flag with_zip_shortest;
        region body: RegionShape::OneBlock;
        .implicit_terminator(YIELD)
        .format(
            "$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets) \
             (`->` type($results)^)? $body attr-dict",
        )
        .verify(verify)
        .extension(Semantics::reading(run).consumes(Consumes::AsItsBody))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Foreach::definition()]
}

fn run(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, lists) = (cx.view(Foreach::new), cx.operands());
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    if let Some(longer) = lists.iter().find(|list| list.len() > shortest && !this.with_zip_shortest()) {
        return Err(
            cx.silenceable(format_args!("has handles of unequal lengths, {shortest} and {}", longer.len()))
        );
    }
    let mut results = cx.results.clone();
    for round in 0..shortest {
        let arguments = lists.iter().map(|list| vec![list[round]]).collect();
        let yielded = cx.run_block(cx.block(this.body()), arguments, OnFailure::Propagate)?;
        results.iter_mut().zip(yielded).for_each(|(all, more)| all.extend(more));
    }
    cx.results = results;
    Ok(())
}

fn verify(this: Foreach<'_>) -> Verdict {
    let OpRef { body, op, .. } = *this;
    let Some(block) = body.entry_block(this.body()) else { return Ok(()) };
    let takes_operands = body.arg_types(block).eq(body.operand_types(op));
    this.require(takes_operands, "needs a body that takes the types of its operands")?;
    this.require(yields_results(body, op, block), "needs a body that yields its result types")
}

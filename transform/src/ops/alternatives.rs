//! `alternatives`.

use isopass_ir::def::{OpDef, RegionShape, Traits};
use isopass_ir::{Block, Mapping, ops};

use super::sequences::verify_scopes;
use crate::dialect::YIELD;
use crate::interpreter::{Lists, OnFailure};
use crate::{Item, OP_HANDLE, Outcome, PayloadOp, Semantics, TransformCx, TransformError};

ops! {
    /// Tries each region on a copy of the scope, which it consumes, and keeps the first that succeeds.
    pub op Alternatives = "transform.alternatives" {
        optional_operand scope: OP_HANDLE;
        variadic_result results: OP_HANDLE;
        variadic_region alternatives: RegionShape::OneBlock;
        .traits(Traits::ISOLATED)
        .implicit_terminator(YIELD)
        .format("($scope^ `:` type($scope))? (`->` type($results)^)? attr-dict-with-keyword regions")
        .verify(|this| verify_scopes(&this))
        .extension(Semantics::consuming(run))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Alternatives::definition()]
}

fn run(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(Alternatives::new);
    let scopes = if this.scope().is_none() { vec![cx.run.setup.root] } else { cx.ops(Alternatives::SCOPE) };
    cx.check_apart_from_script(&scopes)?;
    if let Some(&open) = scopes.iter().find(|&&op| !cx.payload.op(op).0.has_traits(op.op, Traits::ISOLATED)) {
        return Err(cx.error_about(open, "needs a scope that is isolated from above").into());
    }
    let holds_anchor = scopes.iter().any(|&op| cx.payload.place(op).is_none());
    let mut failure = cx.error("has no region that succeeds");
    for &region in this.alternatives() {
        let block = cx.block(region);
        if cx.script.args(block).len() != 1 {
            return Err(cx.error("needs regions that take the scope alone").into());
        }
        let attempt = if holds_anchor { try_in_place } else { try_on_copies };
        match attempt(cx, block, &scopes) {
            Err(TransformError::Silenceable(errors)) => {
                failure =
                    errors.iter().fold(failure, |all, error| all.with_note(error.loc(), error.message()));
            }
            outcome => return outcome.map(|yielded| cx.results = yielded),
        }
    }
    Err(TransformError::silenceable(failure))
}

fn attempt(cx: &mut TransformCx<'_, '_, '_>, block: Block, scopes: &[PayloadOp]) -> Outcome<Lists> {
    cx.run_block(block, vec![scopes.iter().copied().map(Item::Op).collect()], OnFailure::Propagate)
}

/// The copies are detached, so no handle in the region can lead out of them.
fn try_on_copies(cx: &mut TransformCx<'_, '_, '_>, block: Block, scopes: &[PayloadOp]) -> Outcome<Lists> {
    let (mut made, mut copies) = (Vec::new(), Vec::new());
    for (holder, original) in scopes.iter().filter_map(|&op| cx.payload.place(op)).collect::<Vec<_>>() {
        let Some(body) = cx.payload.body_mut(holder) else { continue };
        let copy = body.clone_op(original, &mut Mapping::new());
        made.push((holder, original, copy));
        copies.extend(cx.payload.body(holder).map(|body| cx.payload.name(body, copy)));
    }
    let outcome = attempt(cx, block, &copies);
    for (holder, original, copy) in made {
        let Some(body) = cx.payload.body_mut(holder).filter(|body| body.has_op(copy)) else { continue };
        let settled = if outcome.is_ok() && body.has_op(original) {
            let results = body.results(copy).to_vec();
            let placed = body.insert(copy, isopass_ir::InsertPoint::Before(original));
            placed.and_then(|()| body.replace(original, &results))
        } else {
            body.erase(copy).map(drop)
        };
        settled.map_err(|error| {
            cx.error(format_args!("cannot put the copy in the place of its scope: {error}"))
        })?;
    }
    outcome
}

/// Nothing can take the anchor's place, so it is edited and rolled back.
fn try_in_place(cx: &mut TransformCx<'_, '_, '_>, block: Block, scopes: &[PayloadOp]) -> Outcome<Lists> {
    let before = cx.payload.top.snapshot();
    attempt(cx, block, scopes).inspect_err(|_| cx.payload.top.restore(before))
}

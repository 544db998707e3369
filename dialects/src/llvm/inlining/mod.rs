//! Inlining `llvm.call`: what must be refused, and what a copy needs to keep its meaning.

mod by_value;
mod frame;
mod scopes;

use isopass_ir::def::Replacer;
use isopass_ir::{Attr, Body, CallSemantics, InlinedCall, LocKind, Op, Rewriter, StackBytes, WalkOrder};

use super::{BlockTag, Br, Call, CondBr, Func, Linkage, LoopAnnotation, TailCallKind, VA_START};

pub(super) const CALL_SEMANTICS: CallSemantics =
    CallSemantics { frame, suits, prepare: by_value::copy_arguments, finish };

/// Attributes that tie a function's code to its own frame, or forbid a copy of it.
const PINNING_ATTRIBUTES: [&str; 5] =
    ["naked", "noduplicate", "presplitcoroutine", "returns_twice", "strictfp"];

fn frame(body: &Body) -> Option<StackBytes> {
    let (ctx, function) = (body.ctx(), Func::new(body, body.root()));
    let is_pinning = |&attr: &Attr| {
        ctx.as_string(attr)
            .is_some_and(|name| PINNING_ATTRIBUTES.iter().any(|it| it.as_bytes() == ctx.bytes(name)))
    };
    let is_pinned = |op| body.is(op, BlockTag::KEY) || body.is(op, VA_START);
    let must_stay = function.signature().is_variadic()
        // The linker may pick another definition.
        || matches!(function.linkage(), Linkage::Weak | Linkage::Linkonce)
        || function.personality().is_some()
        || function.passthrough().unwrap_or_default().iter().any(is_pinning)
        || (0..function.signature().params().len()).any(|number| function.parameter_attr(number, "llvm.inalloca").is_some())
        || body.walk(function.op, WalkOrder::Pre).any(is_pinned);
    (!must_stay).then(|| frame::fixed_bytes(function) + by_value::copied_bytes(function))
}

fn suits(body: &Body, site: InlinedCall<'_>) -> bool {
    let (Some(call), callee) = (Call::of(body, site.op), callee_of(site)) else { return false };
    let signature = callee.signature();
    call.bundles().is_empty()
        && call.tail_call_kind() != TailCallKind::MustTail
        && body.operand_types(call.op).eq(signature.params().iter().copied())
        && body.result_types(call.op).eq(signature.result(body.ctx()))
        && by_value::can_copy(body, site)
        && Func::around(body, call.op).is_none_or(|caller| can_run_code_of(caller, callee))
}

fn callee_of(site: InlinedCall<'_>) -> Func<'_> {
    Func::new(site.callee, site.callee.root())
}

/// Code for more features of the processor, or for a garbage collector, needs a function that has them too.
fn can_run_code_of(caller: Func<'_>, callee: Func<'_>) -> bool {
    let has = caller.target_features().map_or(&[][..], |list| list.features());
    let needs = callee.target_features().map_or(&[][..], |list| list.features());
    let is_met = |feature| caller.ctx().bytes(feature).starts_with(b"-") || has.contains(&feature);
    (needs == has || needs.iter().copied().all(is_met))
        && callee.garbage_collector().is_none_or(|collector| caller.garbage_collector() == Some(collector))
}

fn finish(rewriter: &mut Rewriter<'_>, site: InlinedCall<'_>, copies: &[Op]) {
    scopes::renew(rewriter, copies);
    scopes::describe_noalias_parameters(rewriter, site, copies);
    scopes::inherit_from_call(rewriter, site.op, copies);
    weaken_tail_calls(rewriter, site, copies);
    relocate_loops(rewriter, site.op, copies);
    frame::merge(rewriter, site.op, copies);
}

/// `tail` promises that a call leaves the frame alone. The callee could promise that only of its own.
fn weaken_tail_calls(body: &mut Body, site: InlinedCall<'_>, copies: &[Op]) {
    let keeps_promise = Call::new(body, site.op).tail_call_kind() == TailCallKind::Tail
        && by_value::parameters(callee_of(site)).next().is_none();
    let weakened = if keeps_promise { TailCallKind::Tail } else { TailCallKind::None };
    for &op in copies {
        if matches!(
            Call::of(body, op).map(Call::tail_call_kind),
            Some(TailCallKind::Tail | TailCallKind::MustTail)
        ) {
            body.set(op, Call::TAIL_CALL_KIND, weakened);
        }
    }
}

/// The ends of a loop must lie in the scope of the function that holds it, as the locations of ops do.
fn relocate_loops(body: &mut Body, call: Op, copies: &[Op]) {
    let (ctx, caller) = (body.ctx().clone(), body.loc(call));
    let Some(scope) = Func::around(body, call).and_then(Func::subprogram) else { return };
    let mut replacer = Replacer::new(&ctx).attrs(|attr| {
        let inlined = ctx.intern_loc(LocKind::CallSite { callee: ctx.as_loc(attr)?, caller });
        Some(ctx.loc_attr(ctx.fused_loc(&[inlined], Some(scope))))
    });
    for &op in copies {
        let slot = match body.info(op) {
            kind if kind.is(Br::KEY) => Br::LOOP_ANNOTATION,
            kind if kind.is(CondBr::KEY) => CondBr::LOOP_ANNOTATION,
            _ => continue,
        };
        let annotation = body.prop(op, slot).filter(|&it| LoopAnnotation::is(&ctx, it));
        if let Some(relocated) = annotation.and_then(|it| replacer.attr(it).ok()) {
            body.set(op, slot, relocated);
        }
    }
}

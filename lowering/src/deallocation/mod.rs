//! The passes that free buffers: `buffer-deallocation-pipeline`, its parts, and `convert-bufferization-to-memref`.

mod clones;
mod lower;
mod ownership;
mod realloc;
mod simplify;

use isopass_dialects::bufferization::{CloneBuffer, Dealloc};
use isopass_ir::def::OpKey;
use isopass_ir::{Body, MatchResult, Op, Rewriter, WalkOrder};
use isopass_passes::tags;
use isopass_runtime::{Failure, PassCx, PassDef, PassRegistry, Pipeline, Rewrite, Tag};

/// All are body-local, so a function goes through them in one task.
const PARTS: &str = "any(expand-realloc{emit-deallocs=false},canonicalize,ownership-based-buffer-deallocation,\
                     canonicalize,buffer-deallocation-simplification,bufferization-lower-deallocations,cse,\
                     canonicalize)";

pub(crate) fn register(registry: &mut PassRegistry) {
    registry.register(pipeline());
    registry.register(realloc::pass());
    registry.register(ownership::pass());
    registry.register(simplify::pass());
    registry.register(lower_deallocations());
    registry.register(convert_to_memref());
}

fn pipeline() -> PassDef {
    let summary = "Frees each buffer with a `memref.dealloc` where it goes out of scope";
    PassDef::new("buffer-deallocation-pipeline", summary, |setup| {
        ownership::check_options(setup)?;
        let parts = Pipeline::parse(PARTS, setup.registry(), setup.ctx())?;
        Ok(move |cx: &mut PassCx<'_>| cx.run_pipeline(&parts, cx.anchor()))
    })
    .with_class_name("BufferDeallocationPipeline")
    .with_tags(tags::GREEDY_DRIVER)
    .with_option(&ownership::DYNAMIC_OWNERSHIP)
    .with_tags(tags::GREEDY_DRIVER)
}

static LOWER_DEALLOC: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "DeallocOpConversion");
static LOWER_CLONE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "CloneOpConversion");

fn lower_deallocations() -> PassDef {
    let summary = "Turns `bufferization.dealloc` into `memref.dealloc` and the checks that it needs";
    PassDef::from_fn("bufferization-lower-deallocations", summary, |cx| {
        lower_each(cx, Dealloc::KEY, &LOWER_DEALLOC, lower::dealloc)
    })
    .with_class_name("LowerDeallocationsPass")
    .with_tags([Tag::APPLY_PATTERN])
    .body_local()
}

fn convert_to_memref() -> PassDef {
    let summary = "Turns `bufferization.clone` and `dealloc` into ops of the memref dialect";
    PassDef::from_fn("convert-bufferization-to-memref", summary, |cx| {
        let body = cx.body();
        let is_ours = |&op: &Op| body.op_name(op).starts_with("bufferization.");
        let found: Vec<Op> = body.walk(cx.anchor(), WalkOrder::Pre).filter(is_ours).collect();
        if found.is_empty() {
            return Ok(());
        }
        if let Some(op) =
            found.into_iter().find(|&op| !body.is(op, CloneBuffer::KEY) && !body.is(op, Dealloc::KEY))
        {
            return Err(body.op_error(op, "has no form on memrefs; bufferize all tensors first").into());
        }
        lower_each(cx, CloneBuffer::KEY, &LOWER_CLONE, clones::lower)?;
        lower_each(cx, Dealloc::KEY, &LOWER_DEALLOC, lower::dealloc)
    })
    .with_class_name("ConvertBufferizationToMemRefPass")
    .with_tags([Tag::APPLY_PATTERN])
    .body_local()
}

/// Lowers each op of one kind as an action. One that cannot be lowered fails the pass.
fn lower_each(
    cx: &mut PassCx<'_>,
    kind: OpKey,
    action: &'static Rewrite,
    lower: impl Fn(&mut Rewriter<'_>, Op) -> MatchResult,
) -> Result<(), Failure> {
    let anchor = cx.anchor();
    let (task, body) = cx.split();
    let ops: Vec<Op> = body.walk(anchor, WalkOrder::Pre).filter(|&op| body.is(op, kind)).collect();
    for op in ops {
        let change = |body: &mut Body| lower(&mut Rewriter::before(body, op), op);
        if let Some(Err(why)) = task.rewrite(action, body, op, change) {
            return Err(body.op_error(op, format_args!("cannot be lowered: {}", why.reason())).into());
        }
        task.check_cancelled()?;
    }
    Ok(())
}

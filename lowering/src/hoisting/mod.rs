//! The passes that move allocations up, and their `dealloc` ops too.

mod allocations;
mod deallocations;

use isopass_ir::{Body, InsertPoint, Op};
use isopass_passes::tags;
use isopass_runtime::{PassCx, PassDef, PassRegistry, Rewrite};

use crate::buffer_flow::{self, BufferFlow, CallResults};

static TO_DOMINATOR: Rewrite = Rewrite::new(tags::HOIST, "hoist-allocation");
static OUT_OF_LOOP: Rewrite = Rewrite::new(tags::HOIST, "hoist-allocation-from-loop");
static TO_LAST_USE: Rewrite = Rewrite::new(tags::HOIST, "hoist-dealloc");

/// Gives the ops of a function that should move, each with its new place.
type Planner = fn(&Body, Op, &BufferFlow) -> Vec<(Op, InsertPoint)>;

pub(crate) fn register(registry: &mut PassRegistry) {
    let summary = "Moves an allocation up to where it dominates all that may be its buffer";
    let to_dominator = pass("buffer-hoisting", summary, &TO_DOMINATOR, allocations::to_dominators);
    registry.register(to_dominator.with_class_name("BufferHoistingPass").anchored_on("func.func"));

    let summary = "Moves an allocation out of the loops that do not carry its buffer";
    let out_of_loop = pass("buffer-loop-hoisting", summary, &OUT_OF_LOOP, allocations::out_of_loops);
    registry.register(out_of_loop.with_class_name("BufferLoopHoistingPass").anchored_on("func.func"));

    let summary = "Moves a `memref.dealloc` up to the last use of its buffer";
    let to_last_use =
        pass("optimize-allocation-liveness", summary, &TO_LAST_USE, deallocations::to_last_uses);
    registry.register(to_last_use.with_class_name("OptimizeAllocationLivenessPass").anchored_on("func.func"));
}

fn pass(name: &'static str, summary: &'static str, action: &'static Rewrite, plan: Planner) -> PassDef {
    let run = move |cx: &mut PassCx<'_>| {
        for function in buffer_flow::functions(cx.body(), cx.anchor()) {
            let flow = BufferFlow::new(cx.body(), function, CallResults::Unknown);
            for (op, place) in plan(cx.body(), function, &flow) {
                cx.rewrite(action, op, |body| body.move_op(op, place).is_ok());
            }
        }
        Ok(())
    };
    PassDef::from_fn(name, summary, run).with_tags([tags::HOIST]).optional()
}

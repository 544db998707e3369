//! Random programs give the same results before and after each pass, and need hardly more stack.
//!
//! `ISOPASS_SEEDS=100` tries that many modules for each pipeline, in place of one.

mod bufferized;
mod buffers;
mod expansions;
mod generate;
mod indices;
mod interpret;
mod lowered;
mod memory;
mod slots;
mod tensors;
mod vectors;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use isopass::ir::text::{self, PrintOptions, ReadOptions};
use isopass::ir::{Body, InOrder};
use isopass::runtime::{Frame, Gate, Pipeline, Runtime, Tag};

/// What inlining and hoisting may add to the few frames of a generated function that are not recursive.
const SPARE_STACK_BYTES: u64 = 128 << 10;

const UNROLLING: &str = r#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %loops {factor = 3} : !transform.any_op
    transform.yield
  }
}"#;

macro_rules! pipelines {
    ($($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check($passes);
        }
    )*};
}

pipelines! {
    cse: "cse",
    canonicalize: "canonicalize",
    canonicalize_without_regions: "canonicalize{region-simplify=disabled}",
    canonicalize_aggressively: "canonicalize{region-simplify=aggressive}",
    canonicalize_bottom_up: "canonicalize{top-down=false}",
    canonicalize_bottom_up_without_regions: "canonicalize{top-down=false region-simplify=disabled}",
    canonicalize_bottom_up_aggressively: "canonicalize{top-down=false region-simplify=aggressive}",
    sccp: "sccp",
    licm: "loop-invariant-code-motion",
    inline: "inline{max-iterations=2}",
    inline_alone: "inline{default-pipeline= max-iterations=1}",
    unroll: "transform-interpreter,cse",
    scf_to_cf: "convert-scf-to-cf",
    all_together: "inline{max-iterations=1 inlining-threshold=120},func.func(sccp,cse),symbol-dce",
}

fn check(passes: &str) {
    let seeds = std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse().unwrap());
    let script = if passes.contains("transform-interpreter") { UNROLLING } else { "" };
    for seed in (0..seeds).map(|number: u64| hash((passes, number))) {
        let (ctx, mut source) = (isopass::context(), generate::module(seed) + script);
        if passes.contains("scf-to-cf") {
            // A scope holds only one block, so no loop in it can become branches.
            source = source.replace("memref.alloca_scope.return", "scf.yield");
            source = source.replace("memref.alloca_scope", "scf.execute_region");
        }
        let before = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
        let pipeline = Pipeline::parse(&format!("any({passes})"), &isopass::pass_registry(), &ctx).unwrap();
        let wanted = interpret::public_functions(&before);
        for skips in [false, true] {
            let gate = skips.then(|| Arc::new(SkipSome { seed, skipped: AtomicUsize::new(0) }));
            let [one, four] = [1, 4].map(|threads| run(&pipeline, &before, threads, gate.clone()));
            let case = format!("seed {seed}, skipping: {skips}");
            one.clone().verify(one.root()).unwrap_or_else(|errors| panic!("{case}: {errors:?}"));
            assert!(one.changes() != before.changes(), "{case}: nothing changed");
            assert!(
                gate.is_none_or(|gate| gate.skipped.load(Ordering::Relaxed) > 0),
                "{case}: nothing skipped"
            );
            assert!(printed(&one) == printed(&four), "{case}: threads change the output");
            let runs = interpret::public_functions(&one);
            assert_eq!(runs.len(), wanted.len(), "{case}: a public function is gone");
            for (got, wanted) in runs.iter().zip(&wanted) {
                let case = format!("{case}, @{}", wanted.function);
                assert_eq!(got.results, wanted.results, "{case}: miscompiled\n{source}");
                let growth = got.stack_bytes.saturating_sub(wanted.stack_bytes);
                assert!(growth <= SPARE_STACK_BYTES, "{case}: {growth} more bytes of stack\n{source}");
            }
        }
    }
}

fn run(pipeline: &Pipeline, body: &Body, threads: usize, gate: Option<Arc<SkipSome>>) -> Body {
    let (runtime, mut body) = (Runtime::with_threads(NonZeroUsize::new(threads).unwrap()), body.clone());
    if let Some(gate) = gate {
        runtime.add_gate(gate);
    }
    let mut messages = Vec::new();
    let outcome = runtime.run(&mut messages, |task| pipeline.run(task, &mut body));
    assert!(outcome.is_ok() && messages.is_empty(), "{messages:?}");
    body
}

fn printed(body: &Body) -> String {
    body.op_to_string(body.root(), &PrintOptions::default())
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Skips a third of the rewrites. It goes by their addresses, so it skips the same ones on any thread.
struct SkipSome {
    seed: u64,
    skipped: AtomicUsize,
}

impl Gate for SkipSome {
    fn allows(&self, frame: &Frame<'_>) -> bool {
        let is_coarse = frame.action().tag() == Tag::PASS || frame.action().is_group();
        let is_script = frame.action().tag().name() == "transform-op";
        let allowed = is_coarse || is_script || !hash((self.seed, frame.address().steps())).is_multiple_of(3);
        self.skipped.fetch_add(usize::from(!allowed), Ordering::Relaxed);
        allowed
    }
}

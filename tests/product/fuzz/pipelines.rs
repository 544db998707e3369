//! A pipeline that parses prints as a text that parses to the same, and runs without a panic.

use std::num::NonZeroUsize;

use isopass::ir::InOrder;
use isopass::ir::text::{self, ReadOptions};
use isopass::runtime::{Pipeline, Runtime};

use super::{fuzz, refuse_panics, seeds};

const SEEDS: &[&str] = &[
    "builtin.module(func.func(cse,canonicalize),symbol-dce)",
    "any(any( sccp , loop-invariant-code-motion ),\n builtin.module(any()), strip-debuginfo)",
    "any(canonicalize{max-iterations=3 max-num-rewrites=-1 region-simplify=aggressive top-down=false})",
    "any(canonicalize{disable-patterns=a,b enable-patterns={c,\"d e\"} test-convergence})",
    "builtin.module(inline{default-pipeline=cse op-pipelines=func.func(canonicalize{top-down=1},cse) inlining-threshold=9})",
    "builtin.module(composite-fixed-point-pass{name='a b' pipeline={cse,func.func(sccp)} max-iterations=2})",
    "builtin.module(symbol-privatize{exclude=\"f\",'g,h',{i}},print-op-stats{json=true})",
    "any(transform-interpreter{entry-point=main debug-bind-trailing-args=func.func,^func.call,#1;2})",
];
const PROGRAM: &str = "func.func private @g() { return } func.func @f() { call @g() : () -> () return }";

#[test]
fn pipeline_text() {
    let (ctx, registry) = (isopass::context(), isopass::pass_registry());
    let body = text::read(&ctx, PROGRAM.as_bytes(), &ReadOptions::default(), &InOrder).unwrap().body;
    fuzz("pipeline_text", 2000, seeds(SEEDS), move |input| {
        let pipeline = match Pipeline::parse(&String::from_utf8_lossy(input), &registry, &ctx) {
            Ok(pipeline) => pipeline,
            Err(error) => return super::refusal(&error.to_string()),
        };
        let printed = pipeline.to_string();
        for text in [&printed, &format!("{pipeline:#}")] {
            let again = Pipeline::parse(text, &registry, &ctx);
            let again = again.map_err(|error| format!("unreadable output\n{error}"))?.to_string();
            if again != printed {
                return Err(format!("reads back changed\n{printed}\n{again}"));
            }
        }
        let mut messages = Vec::new();
        let _ = Runtime::with_threads(NonZeroUsize::MIN)
            .run(&mut messages, |task| pipeline.run(task, &mut body.clone()));
        refuse_panics(&messages).map(|()| true)
    });
}

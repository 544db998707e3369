//! Random chains of tensor and linalg ops give the same elements and sizes before and after each pass.

mod evaluate;
mod generate;
#[cfg(all(feature = "lowering", feature = "transform"))]
mod schedules;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use isopass::ir::InOrder;
use isopass::ir::text::{self, ReadOptions};
use isopass::runtime::Pipeline;

use super::{SkipSome, printed, run};

/// The function's argument of each number is that number, which the passes cannot know.
const ARGUMENTS: usize = 9;

#[test]
fn passes_keep_the_elements_and_sizes() {
    let pipelines = [
        "canonicalize",
        "canonicalize{top-down=false}",
        "resolve-shaped-type-result-dims,canonicalize",
        "sccp,cse,loop-invariant-code-motion",
    ];
    check(generate::function, &pipelines, "tensor.");
}

#[test]
fn generic_passes_keep_what_linalg_ops_compute() {
    let pipelines = ["canonicalize,cse", "resolve-shaped-type-result-dims,canonicalize{top-down=false}"];
    check(generate::linalg::function, &pipelines, "tensor.");
}

#[test]
fn fusion_keeps_what_linalg_ops_compute() {
    let pipelines = [
        "linalg-fuse-elementwise-ops",
        "canonicalize,convert-elementwise-to-linalg,linalg-generalize-named-ops,linalg-fuse-elementwise-ops",
    ];
    check(generate::linalg::function, &pipelines, "linalg.generic");
}

#[test]
fn dropping_unit_dimensions_keeps_what_linalg_ops_compute() {
    let pipelines = [
        "linalg-fold-unit-extent-dims",
        "linalg-generalize-named-ops,linalg-fold-unit-extent-dims{use-rank-reducing-slices}",
        "canonicalize,linalg-fold-unit-extent-dims,linalg-fuse-elementwise-ops",
    ];
    check(generate::linalg::function, &pipelines, "\"parallel\"");
}

/// The pipelines must often leave fewer of `shrinking` in the text, or else the programs do not exercise them.
fn check(function: fn(u64) -> String, all_passes: &[&str], shrinking: &str) {
    let ctx = isopass::context();
    let seeds = 60 * std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse::<u64>().unwrap());
    let parse = |passes| Pipeline::parse(&format!("any({passes})"), &isopass::pass_registry(), &ctx).unwrap();
    let (pipelines, mut shrunk) = (all_passes.iter().map(parse).collect::<Vec<_>>(), 0);
    for seed in 0..seeds {
        let source = function(seed);
        let read = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder);
        let before = read.unwrap_or_else(|error| panic!("{error:?}\n{source}")).body;
        before.clone().verify(before.root()).unwrap_or_else(|errors| panic!("{errors:?}\n{source}"));
        let wanted = evaluate::function(&before).unwrap_or_else(|fault| panic!("{fault}\n{source}"));
        for (pipeline, passes) in pipelines.iter().zip(all_passes) {
            // Every fourth program has some rewrites skipped, as in a bisection.
            let gate =
                seed.is_multiple_of(4).then(|| Arc::new(SkipSome { seed, skipped: AtomicUsize::new(0) }));
            let after = run(pipeline, &before, 1, gate);
            let case = || format!("seed {seed}, {passes}\n{source}\n{}", printed(&after));
            after.clone().verify(after.root()).unwrap_or_else(|errors| panic!("{errors:?}\n{}", case()));
            assert_eq!(evaluate::function(&after).as_ref(), Ok(&wanted), "{}", case());
            shrunk +=
                usize::from(printed(&after).matches(shrinking).count() < source.matches(shrinking).count());
        }
    }
    assert!(4 * shrunk > seeds as usize * pipelines.len(), "the passes hardly changed anything");
}

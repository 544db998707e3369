//! Random chains of vector ops give the same elements, and leave the same memory, before and after each pass.

mod array;
mod evaluate;
mod generate;

use isopass::ir::InOrder;
use isopass::ir::text::{self, ReadOptions};
use isopass::runtime::Pipeline;

use super::{printed, run};

/// The function's first arguments are the indices 0, 1, 2 and so on, which the passes cannot know.
const INDICES: usize = 9;

/// What a scalable dimension is multiplied by. It is not 1, so that a rewrite which forgets it shows.
const VSCALE: usize = 2;

const PIPELINES: [&str; 4] = [
    "canonicalize",
    "canonicalize{top-down=false}",
    "cse,canonicalize",
    "sccp,cse,loop-invariant-code-motion",
];

#[test]
fn passes_keep_the_elements_and_the_memory() {
    let ctx = isopass::context();
    let seeds = 150 * std::env::var("ISOPASS_SEEDS").map_or(1, |count| count.parse::<u64>().unwrap());
    let parse = |passes| Pipeline::parse(&format!("any({passes})"), &isopass::pass_registry(), &ctx).unwrap();
    let (pipelines, mut removed) = (PIPELINES.map(parse), 0);
    for seed in 0..seeds {
        let source = generate::function(seed);
        let read = text::read(&ctx, source.as_bytes(), &ReadOptions::default(), &InOrder);
        let before = read.unwrap_or_else(|error| panic!("{error:?}\n{source}")).body;
        before.clone().verify(before.root()).unwrap_or_else(|errors| panic!("{errors:?}\n{source}"));
        let wanted = evaluate::function(&before).unwrap_or_else(|fault| panic!("{fault}\n{source}"));
        for (pipeline, passes) in pipelines.iter().zip(PIPELINES) {
            let after = run(pipeline, &before, 1, None);
            let case = || format!("seed {seed}, {passes}\n{source}\n{}", printed(&after));
            after.clone().verify(after.root()).unwrap_or_else(|errors| panic!("{errors:?}\n{}", case()));
            assert_eq!(evaluate::function(&after).as_ref(), Ok(&wanted), "{}", case());
            removed +=
                usize::from(printed(&after).matches("vector.").count() < source.matches("vector.").count());
        }
    }
    assert!(removed as u64 > 2 * seeds, "the passes hardly changed anything");
}

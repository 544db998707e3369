//! A pipeline with some of its passes dropped.

use std::fmt;
use std::ops::Range;

use crate::runtime::{Pipeline, Step};

/// It prints as a pipeline.
#[derive(Clone)]
pub(super) struct Passes {
    whole: Pipeline,
    /// The name and the options of each pass, if they were given as flags, which a delegate nests by itself.
    flags: Option<Vec<(String, String)>>,
    /// The passes that are left, by their positions in the text of `whole`.
    kept: Vec<usize>,
    pub(super) verify_each: bool,
}

impl Passes {
    pub(super) fn new(whole: Pipeline, flags: Option<Vec<(String, String)>>, verify_each: bool) -> Self {
        Self { kept: (0..count(&whole)).collect(), whole, flags, verify_each }
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// `dropped` counts among the passes that are left.
    pub(super) fn without(&self, dropped: Range<usize>) -> Self {
        let mut shorter = self.clone();
        shorter.kept.drain(dropped);
        shorter
    }

    /// The part of a command line that runs them.
    pub(super) fn arguments(&self) -> Vec<String> {
        let Some(flags) = &self.flags else { return vec![format!("--pass-pipeline={self}")] };
        let flag = |(name, options): &(String, String)| match options.as_str() {
            "" => format!("--{name}"),
            _ => format!("--{name}={options}"),
        };
        self.kept.iter().map(|&position| flag(&flags[position])).collect()
    }

    /// The text of each step that has a pass left. `position` is that of the pipeline's first pass, and moves on.
    fn steps(&self, pipeline: &Pipeline, position: &mut usize) -> Vec<String> {
        let text = |step: &Step| match step {
            Step::Pass(pass) => {
                let is_kept = self.kept.binary_search(position).is_ok();
                *position += 1;
                is_kept.then(|| pass.to_string())
            }
            Step::Nested(nested) => {
                let steps = self.steps(nested, position);
                (!steps.is_empty()).then(|| anchored(nested, &steps))
            }
            _ => unreachable!("a step is a pass or a nested pipeline"),
        };
        pipeline.steps().iter().filter_map(text).collect()
    }
}

fn count(pipeline: &Pipeline) -> usize {
    pipeline.steps().iter().map(|step| if let Step::Nested(nested) = step { count(nested) } else { 1 }).sum()
}

fn anchored(pipeline: &Pipeline, steps: &[String]) -> String {
    format!("{}({})", pipeline.anchor().unwrap_or("any"), steps.join(","))
}

impl fmt::Display for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&anchored(&self.whole, &self.steps(&self.whole, &mut 0)))
    }
}

//! Decides where each pass runs.
//!
//! The pipeline is a flat list of passes, each with its anchors. It runs in stages, and the IR is looked at before
//! each. If `x` is the program's own pass, on IR that is known throughout:
//!
//! ```text
//! func.func(cse,x),x,canonicalize   here: func.func(cse)   program: func.func(x),x   here: canonicalize
//! ```
//!
//! Once one of our passes has had to go to the program, the rest go with it. Ops that we lack rarely all vanish, and
//! each look costs a round trip of the module.

use super::{Delegate, knowledge};
use crate::ir::Body;
use crate::opt::Tool;
use crate::runtime::{PassInstance, Pipeline, Step};

/// A pass and the ops that it is nested under. Which ops `any` stands for depends on all its passes, so
/// `any(...)` counts as one.
#[derive(Clone)]
pub(super) struct Planned {
    pub(super) anchors: Vec<String>,
    step: Step,
    pub(super) name: String,
    /// As the user wrote it in a pipeline, without the anchors.
    pub(super) text: String,
}

/// What is known of the IR when a stage starts.
#[derive(Clone, Copy)]
pub(super) enum Sight<'a> {
    Module(&'a Body),
    /// Text that has not been looked at.
    Unread,
    /// Text or bytecode that cannot be read here.
    ForeignText,
}

/// The next passes that run in one place.
pub(super) struct Stage {
    pub(super) is_delegated: bool,
    /// For each pass, why it runs there.
    pub(super) reasons: Vec<String>,
}

enum Place {
    Here(&'static str),
    /// Whatever the IR holds.
    AlwaysDelegated(String),
    DelegatedForTheIr(String),
}

impl Stage {
    pub(super) fn next(
        delegate: &Delegate,
        tool: &Tool,
        takes_all: bool,
        passes: &[Planned],
        sight: Sight<'_>,
    ) -> Self {
        let mut stage = Self { is_delegated: false, reasons: Vec::new() };
        let mut handed_over = None::<String>;
        for pass in passes {
            let place = match (pass.fixed_place(delegate, tool, takes_all), &handed_over) {
                (Some(place), _) => place,
                (None, Some(cause)) => Place::DelegatedForTheIr(cause.clone()),
                // The program's passes may have changed anything.
                (None, None) if stage.is_delegated => break,
                (None, None) => match pass.place_for(sight, tool) {
                    Some(place) => place,
                    None => break,
                },
            };
            let (is_delegated, reason) = match place {
                Place::Here(reason) => (false, reason.into()),
                Place::AlwaysDelegated(reason) => (true, reason),
                Place::DelegatedForTheIr(reason) => {
                    handed_over
                        .get_or_insert_with(|| format!("it follows '{}', before which {reason}", pass.name));
                    (true, reason)
                }
            };
            if !stage.reasons.is_empty() && is_delegated != stage.is_delegated {
                break;
            }
            stage.is_delegated = is_delegated;
            stage.reasons.push(reason);
        }
        stage
    }

    pub(super) fn len(&self) -> usize {
        self.reasons.len()
    }
}

impl Planned {
    pub(super) fn list(pipeline: &Pipeline) -> Vec<Self> {
        let mut list = Vec::new();
        add_steps(pipeline, &[], &mut list);
        list
    }

    pub(super) fn passes(&self) -> Vec<&PassInstance> {
        passes_of(&self.step)
    }

    /// As a flag of the program. A pipeline that was given as flags has no `any(...)`.
    pub(super) fn flag(&self) -> String {
        flag(&self.name, self.passes().first().map_or("", |pass| pass.given_options()))
    }

    /// Where it runs, if that does not depend on the IR.
    fn fixed_place(&self, delegate: &Delegate, tool: &Tool, takes_all: bool) -> Option<Place> {
        let (passes, lacked) = (self.passes(), delegate.lacked.lock());
        // Its options may hold a pipeline, as the inliner's do.
        let is_ours = |pass: &&PassInstance| match (pass.def().name(), pass.given_options()) {
            (name, "") => tool.passes.get(name).is_some(),
            (name, options) => tool.passes.create(name, options, &tool.ctx).is_ok(),
        };
        if takes_all {
            Some(Place::AlwaysDelegated("--delegate-all was given".into()))
        } else if passes.iter().any(|pass| lacked.contains(pass.def().name())) {
            Some(Place::Here("the delegate lacks the pass"))
        } else if !passes.iter().all(is_ours) {
            Some(Place::AlwaysDelegated("the pass, or something in its options, is not here".into()))
        } else {
            let unknown = self.anchors.iter().find(|anchor| tool.ctx.find_op(anchor).is_none())?;
            Some(Place::AlwaysDelegated(format!("its anchor '{unknown}' has no definition here")))
        }
    }

    fn place_for(&self, sight: Sight<'_>, tool: &Tool) -> Option<Place> {
        let obstacle = match sight {
            // It reads other IR, for a later pass that must run in the same process.
            _ if tool.passes.iter().any(|def| def.preparer() == Some(&self.name)) => {
                Some("the files that it reads have not been looked at".into())
            }
            Sight::Module(body) => knowledge::obstacle(body, self, &tool.passes),
            Sight::ForeignText => Some("the input has ops that cannot be read here".into()),
            Sight::Unread => return None,
        };
        Some(obstacle.map_or(Place::Here("every op in its scope is known"), Place::DelegatedForTheIr))
    }
}

/// The pipeline that runs `passes` here.
pub(super) fn pipeline(top: &str, passes: &[Planned]) -> Pipeline {
    fn nest(anchor: &str, passes: &[Planned], depth: usize) -> Pipeline {
        let mut pipeline = Pipeline::new(anchor);
        for group in groups(passes, depth) {
            match (group[0].anchors.get(depth), group[0].step.clone()) {
                (Some(inner), _) => pipeline.add_nested(nest(inner, group, depth + 1)),
                (None, Step::Pass(pass)) => pipeline.add_pass(pass),
                (None, Step::Nested(any)) => pipeline.add_nested(any),
                _ => unreachable!("a step is a pass or a nested pipeline"),
            }
        }
        pipeline
    }
    nest(top, passes, 0)
}

/// The passes as the program is to read them, without the top op.
pub(super) fn text(passes: &[Planned]) -> String {
    fn nest(passes: &[Planned], depth: usize) -> String {
        let text = |group: &[Planned]| match group[0].anchors.get(depth) {
            Some(anchor) => format!("{anchor}({})", nest(group, depth + 1)),
            None => group[0].text.clone(),
        };
        groups(passes, depth).map(text).collect::<Vec<_>>().join(",")
    }
    nest(passes, 0)
}

pub(super) fn written(name: &str, options: &str) -> String {
    if options.is_empty() { name.into() } else { format!("{name}{{{options}}}") }
}

pub(super) fn flag(name: &str, value: &str) -> String {
    if value.is_empty() { format!("--{name}") } else { format!("--{name}={value}") }
}

/// Each run of passes that share an anchor at `depth`, and each pass that has none there by itself.
fn groups(passes: &[Planned], depth: usize) -> impl Iterator<Item = &[Planned]> {
    passes.chunk_by(move |a, b| a.anchors.get(depth).is_some_and(|it| Some(it) == b.anchors.get(depth)))
}

fn add_steps(pipeline: &Pipeline, anchors: &[String], list: &mut Vec<Planned>) {
    for step in pipeline.steps() {
        if let Step::Nested(nested) = step
            && let Some(anchor) = nested.anchor()
        {
            add_steps(nested, &[anchors, &[anchor.into()]].concat(), list);
            continue;
        }
        let names: Vec<_> = passes_of(step).iter().map(|pass| pass.def().name()).collect();
        let (anchors, name) = (anchors.to_vec(), names.join(","));
        list.push(Planned { anchors, step: step.clone(), name, text: step_text(step) });
    }
}

/// With only the options that were given, since the program's defaults and option names may differ from ours.
fn step_text(step: &Step) -> String {
    match step {
        Step::Pass(pass) => written(pass.def().name(), pass.given_options()),
        Step::Nested(nested) => {
            let steps: Vec<_> = nested.steps().iter().map(step_text).collect();
            format!("{}({})", nested.anchor().unwrap_or("any"), steps.join(","))
        }
        _ => unreachable!("a step is a pass or a nested pipeline"),
    }
}

fn passes_of(step: &Step) -> Vec<&PassInstance> {
    match step {
        Step::Pass(pass) => vec![pass],
        Step::Nested(nested) => nested.steps().iter().flat_map(passes_of).collect(),
        _ => unreachable!("a step is a pass or a nested pipeline"),
    }
}

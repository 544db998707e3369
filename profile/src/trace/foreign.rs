//! Gives the spans of mlir-opt and clang the meaning that isopass's spans state outright.

use hashbrown::HashMap;

use super::event::RawEvent;
use super::names::{Name, Names};
use super::{Kind, Span};

/// mlir-opt names the pass or pattern only inside a description, and does not say who started a task.
#[derive(Default)]
pub(super) struct MlirOpt {
    descriptions: HashMap<Box<[u8]>, Action>,
    /// The passes and nested pipelines that are running, oldest first.
    running: Vec<Running>,
    next_id: u64,
}

#[derive(Clone, Copy)]
struct Action {
    kind: Kind,
    category: Name,
    name: Name,
    anchor: Name,
}

struct Running {
    id: u64,
    process: usize,
    kind: Kind,
    anchor: Name,
    has_tasks: bool,
}

impl MlirOpt {
    /// Fills in a span that begins inside `outer`.
    pub(super) fn begin(
        &mut self,
        span: &mut Span<'_>,
        event: &RawEvent<'_>,
        outer: Option<&Span<'_>>,
        process: usize,
        names: &mut Names,
    ) {
        let action =
            *self.descriptions.entry_ref(event.args.desc).or_insert_with(|| parse_description(event, names));
        (span.kind, span.category, span.name) = (action.kind, action.category, action.name);
        span.op = action.anchor;
        if !matches!(action.kind, Kind::Pass | Kind::Pipeline) {
            return;
        }
        span.parent = match outer {
            Some(outer) => outer.id.filter(|_| outer.kind == Kind::Pipeline),
            None => self.adopt_task(process, action.anchor),
        };
        self.next_id += 1;
        span.id = Some(self.next_id);
        let (kind, anchor) = (action.kind, action.anchor);
        self.running.push(Running {
            id: self.next_id,
            process,
            kind,
            anchor,
            has_tasks: kind == Kind::Pipeline,
        });
    }

    /// A pass that is outermost on a worker belongs to the latest pipeline on another kind of op. If there is
    /// none, a pass such as the inliner has started it.
    fn adopt_task(&mut self, process: usize, anchor: Name) -> Option<u64> {
        let is_around = |running: &Running| running.process == process && running.anchor != anchor;
        let pipeline = self.running.iter().rposition(|it| is_around(it) && it.kind == Kind::Pipeline);
        let at = pipeline.or_else(|| self.running.iter().position(is_around))?;
        self.running[at].has_tasks = true;
        Some(self.running[at].id)
    }

    /// A span keeps its id only if it fanned out.
    #[inline]
    pub(super) fn end(&mut self, span: &mut Span<'_>, process: usize) {
        let Some(id) = span.id else { return };
        let at = self.running.iter().rposition(|running| running.id == id && running.process == process);
        if at.is_some_and(|at| !self.running.remove(at).has_tasks) {
            span.id = None;
        }
    }
}

fn parse_description(event: &RawEvent<'_>, names: &mut Names) -> Action {
    let category = names.intern_json(event.name);
    let text = super::json::unescape(event.args.desc);
    let pass =
        text.strip_prefix("`pass-execution` running `").and_then(|rest| rest.split_once("` on Operation `"));
    let (kind, name, anchor) = match (pass, text.strip_prefix("`apply-pattern pattern: ")) {
        (Some((name, anchor)), _) if is_adaptor(name) => (Kind::Pipeline, name, anchor),
        (Some((name, anchor)), _) => (Kind::Pass, name, anchor),
        (None, Some("")) => (Kind::Rewrite, "(unnamed pattern)", ""),
        (None, Some(name)) => (Kind::Rewrite, name, ""),
        (None, None) => return Action { kind: Kind::Other, category, name: category, anchor: Name::NONE },
    };
    let name = names.intern(&name.replace("(anonymous namespace)::", ""));
    Action { kind, category, name, anchor: names.intern(anchor.trim_end_matches('`')) }
}

/// Whether a pass only runs others on nested ops: MLIR's and LLVM's adaptors, and IREE's.
fn is_adaptor(name: &str) -> bool {
    name.ends_with("PassAdaptor") || name.ends_with("PipelineAdaptorPass")
}

/// Whether a span is only a frame around the passes or patterns that do the work.
pub(crate) fn is_wrapper(name: &str) -> bool {
    const WRAPPERS: [&str; 9] = [
        "GreedyPatternRewriteIteration",
        "ExecuteCompiler",
        "Backend",
        "Optimizer",
        "CodeGenPasses",
        "OptModule",
        "OptFunction",
        "ModuleInlinerWrapperPass",
        "DevirtSCCRepeatedPass",
    ];
    const PREFIXES: [&str; 2] = ["PassManager<", "delegate("];
    is_adaptor(name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || WRAPPERS.contains(&name)
}

/// Since version 19, clang writes the time in each header as a pair of asynchronous events.
pub(super) fn is_clang_source(event: &RawEvent<'_>) -> bool {
    event.category == b"Source" && event.name == b"Source"
}

/// clang's spans have no category. `args.detail` is their subject, or the name of an old-style pass.
pub(super) fn describe_clang(span: &mut Span<'_>, event: &RawEvent<'_>, names: &mut Names) {
    let detail = names.intern_json(event.args.detail);
    if event.name == b"RunPass" {
        (span.kind, span.category, span.name) = (Kind::Pass, span.name, detail);
        return;
    }
    span.symbol = detail;
    if event.name.ends_with(b"Pass") {
        span.kind = Kind::Pass;
    } else if event.name.ends_with(b"Analysis") {
        span.kind = Kind::Analysis;
    }
}

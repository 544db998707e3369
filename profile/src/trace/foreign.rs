//! Gives the spans of mlir-opt and clang the meaning that isopass's spans state outright.

use hashbrown::HashMap;

use super::event::Event;
use super::names::{Name, Names};
use super::{Kind, Span};

/// mlir-opt names the pass or pattern only inside a description, and does not say who started a task.
#[derive(Default)]
pub(super) struct MlirOpt {
    descriptions: HashMap<Box<[u8]>, Action>,
    /// The nested pipelines that are running, oldest first.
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
    anchor: Name,
}

impl MlirOpt {
    /// Fills in a span that begins inside `outer`.
    pub(super) fn begin(
        &mut self,
        span: &mut Span<'_>,
        event: &Event<'_>,
        outer: Option<&Span<'_>>,
        process: usize,
        names: &mut Names,
    ) {
        let action =
            *self.descriptions.entry_ref(event.args.desc).or_insert_with(|| parse_description(event, names));
        (span.kind, span.category, span.name) = (action.kind, action.category, action.name);
        if matches!(action.kind, Kind::Pass | Kind::Pipeline) {
            // A pass that is outermost on a worker belongs to the latest pipeline on another kind of op.
            let started_it =
                |running: &&Running| running.process == process && running.anchor != action.anchor;
            span.parent = match outer {
                Some(outer) => outer.id,
                None => self.running.iter().rfind(started_it).map(|running| running.id),
            };
        }
        if action.kind == Kind::Pipeline {
            self.next_id += 1;
            span.id = Some(self.next_id);
            self.running.push(Running { id: self.next_id, process, anchor: action.anchor });
        }
    }

    pub(super) fn end(&mut self, span: &Span<'_>) {
        if let Some(at) = span.id.and_then(|id| self.running.iter().rposition(|running| running.id == id)) {
            self.running.remove(at);
        }
    }
}

fn parse_description(event: &Event<'_>, names: &mut Names) -> Action {
    let category = names.intern_json(event.name);
    let text = super::json::unescape(event.args.desc);
    let pass =
        text.strip_prefix("`pass-execution` running `").and_then(|rest| rest.split_once("` on Operation `"));
    let (kind, name, anchor) = match (pass, text.strip_prefix("`apply-pattern pattern: ")) {
        (Some((name, anchor)), _) if name.ends_with("OpToOpPassAdaptor") => (Kind::Pipeline, name, anchor),
        (Some((name, anchor)), _) => (Kind::Pass, name, anchor),
        (None, Some("")) => (Kind::Rewrite, "(unnamed pattern)", ""),
        (None, Some(name)) => (Kind::Rewrite, name, ""),
        (None, None) => return Action { kind: Kind::Other, category, name: category, anchor: Name::NONE },
    };
    let name = names.intern(&name.replace("(anonymous namespace)::", ""));
    Action { kind, category, name, anchor: names.intern(anchor) }
}

/// clang's spans have no category. `args.detail` is their subject, or the name of an old-style pass.
pub(super) fn describe_clang(span: &mut Span<'_>, event: &Event<'_>, names: &mut Names) {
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

//! Whether isopass knows the ops in a pass's scope as well as a tool with their C++ does.
//!
//! This asks the ops' definitions, so it holds for whichever dialects a context has.

use std::ops::ControlFlow;

use super::plan::Planned;
use crate::bytecode::WriteOptions;
use crate::ir::def::OpInfo;
use crate::ir::text::{Resource, ResourceSection};
use crate::ir::{Body, Op, Resources, WalkOrder, is_upstream_dialect};
use crate::ods::Loaded;
use crate::runtime::{PassRegistry, Pipeline};

/// The passes that treat all ops alike.
const BLIND_PASSES: [&str; 2] = ["print-op-stats", "strip-debuginfo"];
/// Which ops may be inlined is said by their dialect's C++, of which ODS shows nothing.
const INLINER: &str = "inline";
const PASS_RUNNER: &str = "transform.apply_registered_pass";

/// What stands in the way of running `pass` here, said so that it can end a sentence in the trace.
pub(super) fn obstacle(body: &Body, pass: &Planned, own_passes: &PassRegistry) -> Option<String> {
    let inlines = pass.text.contains(INLINER);
    find_in_scope(body, body.root(), &pass.anchors, &|body, op| {
        let (info, name) = (body.info(op), || body.op_name(op));
        match info.interface::<Loaded>() {
            _ if !info.is_registered() => Some(format!("'{}' has no definition here", name())),
            Some(loaded) if loaded.needs_cpp => Some(format!("'{}' is partly defined in C++", name())),
            Some(_) if inlines => Some(format!("only C++ says whether '{}' may be inlined", name())),
            _ if name() == PASS_RUNNER => {
                let named = body.attr(op, "pass_name").and_then(|name| body.ctx().as_string(name))?;
                let named = body.ctx().text(named);
                own_passes.get(&named).is_none().then(|| format!("the script runs the pass '{named}'"))
            }
            _ => None,
        }
    })
}

/// Whether some op could be printed here only in generic form, for lack of a definition.
pub(super) fn has_foreign_ops(body: &Body) -> bool {
    let is_foreign = |body: &Body, op| (!body.info(op).is_registered()).then_some(());
    body.ctx().unknown_ops().next().is_some() && find_in_scope(body, body.root(), &[], &is_foreign).is_some()
}

/// Whether some op is of a loaded dialect, whose C++ may store it or its attributes in ways that ODS does not show.
pub(super) fn has_foreign_encodings(body: &Body) -> bool {
    let is_loaded = |body: &Body, op| body.info(op).interface::<Loaded>().map(drop);
    find_in_scope(body, body.root(), &[], &is_loaded).is_some()
}

/// How to hand a module over as bytecode, if it has weights that make that quicker, and nothing would be lost.
pub(super) fn as_bytecode(body: &Body, resources: &Resources) -> Option<WriteOptions> {
    const LEAST_WEIGHTS: usize = 1 << 20;
    /// It stores properties by name, so the program's release of MLIR does not matter.
    const VERSION: u64 = 4;
    let size = |(_, _, resource): (_, _, &Resource)| match resource {
        Resource::Blob { data, .. } => data.size(),
        _ => 0,
    };
    // That version has no native properties, and MLIR's reader splits the `distinct` ids in the attributes of `llvm`.
    let needs_text = |body: &Body, op| {
        let info = body.info(op);
        let has_natives = || info.props().iter().any(|prop| prop.native.is_some());
        (!info.is_registered() || info.dialect_name() == "llvm" || has_natives()).then_some(())
    };
    let mut options = WriteOptions::default();
    options.version = VERSION;
    (resources.entries(ResourceSection::Dialect).map(size).sum::<usize>() >= LEAST_WEIGHTS
        && find_in_scope(body, body.root(), &[], &needs_text).is_none())
    .then_some(options)
}

/// The warning for a run with no delegate whose passes will leave ops alone that mlir-opt's would rewrite.
pub(in crate::opt) fn passed_through(body: &Body, pipeline: &Pipeline) -> Option<String> {
    if !body.ctx().unknown_ops().any(is_upstream) {
        return None;
    }
    let mut passes = Planned::list(pipeline);
    passes.retain(|pass| !BLIND_PASSES.contains(&&*pass.name));
    passes.dedup_by(|next, first| next.anchors.starts_with(&first.anchors));
    let upstream_name = |body: &Body, op| is_upstream(body.info(op)).then(|| body.op_name(op).to_owned());
    passes.iter().find_map(|pass| {
        let op = find_in_scope(body, body.root(), &pass.anchors, &upstream_name)?;
        Some(format!(
            "'{op}' is an upstream op that is only passed through here, so '{}' may do less than in mlir-opt; \
             --delegate-to=mlir-opt hands such passes over",
            pass.name
        ))
    })
}

fn is_upstream(info: &OpInfo) -> bool {
    // Only some builds of mlir-opt have `test`, and anybody's tests use the name for ops that mean nothing.
    let is_real = |dialect: &str| dialect != "test" && is_upstream_dialect(dialect.as_bytes());
    !info.is_registered() && info.name().split_once('.').is_some_and(|(dialect, _)| is_real(dialect))
}

/// The first answer of `ask` about the ops that `anchors` lead to from `op`, and all under them.
fn find_in_scope<T>(
    body: &Body,
    op: Op,
    anchors: &[String],
    ask: &impl Fn(&Body, Op) -> Option<T>,
) -> Option<T> {
    let Some((anchor, inner)) = anchors.split_first() else {
        let visit =
            &mut |body: &Body, op| ask(body, op).map_or(ControlFlow::Continue(()), ControlFlow::Break);
        return body.walk_deep(op, WalkOrder::Pre, visit).break_value();
    };
    body.children(op).filter(|&child| body.op_name(child) == anchor).find_map(|child| {
        let (body, child) = body.resolve(child);
        find_in_scope(body, child, inner, ask)
    })
}

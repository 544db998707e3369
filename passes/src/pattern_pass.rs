//! A pass made of patterns.

use isopass_ir::Pattern;
use isopass_ir::def::Text;
use isopass_runtime::{PassCx, PassDef};

use crate::tags;
use crate::{GreedyConfig, PatternSet, apply_greedily};

/// A pass that applies these patterns, folds and erases dead ops until nothing changes. It is
/// [body-local](PassDef::body_local), so on a module it rewrites the functions in parallel.
pub fn pattern_pass(
    name: impl Into<Text>,
    summary: impl Into<Text>,
    patterns: impl IntoIterator<Item = Pattern>,
) -> PassDef {
    let patterns: Vec<Pattern> = patterns.into_iter().collect();
    let pass = PassDef::new(name, summary, move |setup| {
        let patterns = PatternSet::new(setup.ctx(), patterns.iter().cloned());
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            apply_greedily(task, body, anchor, &patterns, &GreedyConfig::default()).map(drop)
        })
    });
    pass.body_local().with_tags(tags::GREEDY_DRIVER)
}

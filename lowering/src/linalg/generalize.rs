//! `linalg-generalize-named-ops`: from named ops to `linalg.generic`.

use isopass_dialects::linalg::{self, Generic, Structured};
use isopass_ir::{AffineMap, Body, Op, Rewriter};
use isopass_passes::tags;
use isopass_runtime::{PassCx, PassDef, Rewrite, Tag};

static GENERALIZE: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "LinalgGeneralizationPattern");

pub(super) fn pass() -> PassDef {
    let summary = "Spells out the maps, loops and payload of each named linalg op";
    let pass = PassDef::new("linalg-generalize-named-ops", summary, |setup| {
        let only_folds = super::Tidying::new(setup.ctx(), &[]);
        Ok(move |cx: &mut PassCx<'_>| {
            super::rewrite_each(cx, &GENERALIZE, is_named, |rewriter, op| {
                generalize(rewriter, op);
                Ok(())
            })?;
            only_folds.run(cx)
        })
    });
    pass.with_class_name("LinalgGeneralizeNamedOpsPass").with_tags(tags::GREEDY_DRIVER).body_local()
}

fn is_named(body: &Body, op: Op) -> bool {
    !body.is_plain(op) && !body.is(op, Generic::KEY) && Structured::of(body, op).is_some()
}

/// Replaces a structured op with a `linalg.generic` at the rewriter's place, which takes over its payload.
///
/// # Panics
/// If the op is not structured.
pub fn generalize(rewriter: &mut Rewriter<'_>, op: Op) -> Op {
    let this = Structured::new(rewriter, op);
    let (inputs, inits, loops) = (this.inputs().to_vec(), this.inits().to_vec(), this.iterator_types());
    let maps: Vec<AffineMap> = this.indexing_maps().into_iter().cloned().collect();
    let (generic, empty_payload) = linalg::generic(rewriter, &inputs, &inits, maps, &loops);
    rewriter.drop_block(empty_payload);
    let (from, into) = (rewriter.region(op, 0), rewriter.region(generic, 0));
    rewriter.take_blocks(from, into);
    rewriter.replace_with(op, generic);
    generic
}

//! The passes that do away with views of memrefs: `expand-strided-metadata`, `memref-expand` and
//! `fold-memref-alias-ops`.

mod aliases;
mod layout;
mod metadata;
mod reshape;

use isopass_dialects::memref;
use isopass_ir::def::{OpKey, Traits};
use isopass_ir::{Body, Fold, Op, Pattern, WalkOrder};
use isopass_passes::conversion::{Conversion, Target, TypeConverter, conversion_pass};
use isopass_passes::{GreedyConfig, PatternSet, apply_greedily, tags};
use isopass_runtime::{PassCx, PassDef};

pub use aliases::patterns as alias_patterns;
pub use metadata::patterns as metadata_patterns;

pub(crate) fn passes() -> [PassDef; 3] {
    let expand_reshapes =
        conversion_pass("memref-expand", "Turns memref.reshape into a reinterpret_cast", |_| {
            let pattern = Pattern::new("MemRefReshapeOpConverter", reshape::expand).root(memref::RESHAPE);
            Ok(Conversion::new(Target::partial(), TypeConverter::identity()).patterns([pattern]))
        });
    let summary = "Spells out the offsets, sizes and strides of subviews and reshaped memrefs";
    let expand_metadata =
        greedy_pass("expand-strided-metadata", summary, &metadata::ROOTS, metadata::patterns);
    let summary = "Has loads and stores go straight to the memref behind a view";
    let fold_aliases = greedy_pass("fold-memref-alias-ops", summary, &aliases::VIEWS, aliases::patterns);
    [
        expand_reshapes.with_class_name("ExpandOpsPass"),
        expand_metadata.with_class_name("ExpandStridedMetadataPass"),
        fold_aliases.with_class_name("FoldMemRefAliasOpsPass"),
    ]
}

/// A pass that applies patterns, folds and erases dead ops, as its namesake in mlir-opt does. The patterns have work
/// only where there is one of the `triggers`. A function with no work costs one walk, and does not change.
fn greedy_pass(
    name: &'static str,
    summary: &'static str,
    triggers: &'static [OpKey],
    patterns: fn() -> Vec<Pattern>,
) -> PassDef {
    let pass = PassDef::new(name, summary, move |setup| {
        let patterns = PatternSet::new(setup.ctx(), patterns());
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            let has_work = |op| triggers.iter().any(|&key| body.is(op, key)) || is_untidy(body, op);
            if body.walk(anchor, WalkOrder::Pre).skip(1).any(has_work) {
                apply_greedily(task, body, anchor, &patterns, &GreedyConfig::default())?;
            }
            Ok(())
        })
    });
    pass.body_local().with_tags(tags::GREEDY_DRIVER)
}

/// Whether the op is dead or folds.
#[inline]
pub(crate) fn is_untidy(body: &Body, op: Op) -> bool {
    let folds = || !matches!(body.fold(op, &body.constant_operands(op)), Fold::Unchanged);
    body.is_dead(op) || (body.info(op).can_fold() && !body.has_traits(op, Traits::CONSTANT) && folds())
}

//! What every new context starts with: `builtin.module` and `builtin.unrealized_conversion_cast`.

use crate::definition::{AttrConstraint, Dialect, OpDef, Prop, RegionShape, Traits, TypeConstraint};
use crate::diagnostic::Verdict;
use crate::limits::Thresholds;
use crate::{Attr, Body, Context, Fold, Folded, MODULE, Op, UNREALIZED_CAST};

impl Context {
    /// A context that knows the builtin dialect.
    pub fn new() -> Self {
        Self::with_thresholds(Thresholds::default())
    }

    /// Like [`Self::new`], with other thresholds.
    pub fn with_thresholds(thresholds: Thresholds) -> Self {
        let ctx = Self::without_dialects(thresholds);
        ctx.register(dialect()).expect("the context is empty");
        ctx
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

fn dialect() -> Dialect {
    let module = OpDef::new(MODULE)
        .summary("A container of symbols and other ops")
        .prop(Prop::new("sym_name", AttrConstraint::SYMBOL_NAME).optional())
        .prop(Prop::new("sym_visibility", AttrConstraint::STRING).optional())
        .region("bodyRegion", RegionShape::OneBlock)
        .traits(Traits::ISOLATED | Traits::SYMBOL | Traits::OPTIONAL_SYMBOL | Traits::SYMBOL_TABLE)
        .traits(
            Traits::SINGLE_BLOCK
                | Traits::NO_TERMINATOR
                | Traits::NO_REGION_ARGUMENTS
                | Traits::GRAPH_REGIONS,
        )
        .default_dialect("builtin")
        .format("($sym_name^)? attr-dict-with-keyword $bodyRegion")
        .verify(verify_module);
    let cast =
        OpDef::new(UNREALIZED_CAST)
            .summary("Stands for a conversion between types that is yet to be decided")
            .variadic_operand("inputs", TypeConstraint::ANY)
            .variadic_result("outputs", TypeConstraint::ANY)
            .pure()
            .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
            .verify(|body, op| {
                if body.results(op).is_empty() { Err(body.op_error(op, "needs a result")) } else { Ok(()) }
            })
            .fold(fold_cast);
    Dialect::new("builtin").op(module).op(cast).directives(crate::text::directives::all()).inlinable()
}

fn verify_module(body: &Body, op: Op) -> Verdict {
    match body
        .discardable_attrs(op)
        .iter()
        .map(|entry| body.ctx().text(entry.0))
        .find(|name| !name.contains('.'))
    {
        Some(name) => {
            Err(body
                .op_error(op, format_args!("takes only attributes with a dialect's prefix, not '{name}'")))
        }
        None => Ok(()),
    }
}

/// A cast to the same types, or back to those of the cast before it, does nothing.
fn fold_cast(body: &Body, op: Op, _: &[Option<Attr>]) -> Fold {
    let before = body.operands(op).get(0).and_then(|value| body.defined_by(value, UNREALIZED_CAST));
    let undone = before.filter(|&before| body.results(before).eq(body.operands(op)));
    let source = [Some(op), undone]
        .into_iter()
        .flatten()
        .find(|&cast| body.operand_types(cast).eq(body.result_types(op)));
    source.map(|cast| Fold::Replace(body.operands(cast).map(Folded::Value).collect())).into()
}

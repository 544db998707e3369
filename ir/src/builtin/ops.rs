//! `builtin.module` and `builtin.unrealized_conversion_cast`.

use crate::def::{AttrConstraint, Dialect, OpDef, OpKey, Prop, RegionShape, Traits, TypeConstraint, Verdict};
use crate::{Attr, Body, Context, Fold, Folded, Loc, Op, OpSpec};

/// `builtin.module`
pub const MODULE: OpKey = OpKey::new("builtin.module");
/// `builtin.unrealized_conversion_cast`
pub const UNREALIZED_CAST: OpKey = OpKey::new("builtin.unrealized_conversion_cast");

pub(super) fn dialect() -> Dialect {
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
    Dialect::new("builtin").op(module).op(cast).directives(crate::text::mixed::directives()).inlinable()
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

impl Body {
    /// An empty module.
    pub fn module(ctx: &Context, loc: Loc) -> Self {
        let mut body = Self::new(ctx, &OpSpec::new(ctx.op_of(MODULE), loc), 1);
        body.add_block(body.region(body.root(), 0));
        body
    }
}

//! The `ub` dialect: poison values and unreachable code.

use isopass_ir::def::{AttrConstraint, Dialect, OpDef, OpKey, Prop, Traits, TypeConstraint};
use isopass_ir::{Attr, Context, Loc, OpSpec, Rewriter, Type, Value, define_attr};

/// `ub.poison`
pub const POISON: OpKey = OpKey::new("ub.poison");
/// `ub.unreachable`
pub const UNREACHABLE: OpKey = OpKey::new("ub.unreachable");

define_attr! {
    /// `#ub.poison`: all of the value is poison.
    pub struct PoisonAttr("ub.poison") {}
}

/// The dialect's definition.
pub fn dialect() -> Dialect {
    let poison = OpDef::new(POISON)
        .summary("A value that makes undefined whatever depends on it")
        .prop(Prop::new("value", AttrConstraint::new("#ub.poison", is_poison)).default("#ub.poison"))
        .result("result", TypeConstraint::ANY)
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict (`<` $value^ `>`)? `:` type($result)");
    let unreachable = OpDef::new(UNREACHABLE)
        .summary("Ends a block that is never run")
        .traits(Traits::TERMINATOR)
        .format("attr-dict");
    Dialect::new("ub")
        .ops([poison, unreachable])
        .attr_def(PoisonAttr::definition())
        .constants(materialize)
        .inlinable()
}

/// Builds a poison value.
pub fn poison(rewriter: &mut Rewriter<'_>, ty: Type) -> Value {
    rewriter.build(POISON).result(ty).value()
}

/// Whether the attribute is `#ub.poison`.
#[inline]
pub fn is_poison(ctx: &Context, attr: Attr) -> bool {
    PoisonAttr::is(ctx, attr)
}

pub(crate) fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    is_poison(ctx, value).then(|| crate::arith::constant_spec(ctx, POISON, value, ty, loc))
}

//! The `ub` dialect: poison values and unreachable code.

use isopass_ir::def::{AttrConstraint, Dialect, Traits, TypeConstraint};
use isopass_ir::{Attr, Context, Loc, OpSpec, Rewriter, Type, Value, define_attr, ops};

keys! {
    POISON = Poison,
    UNREACHABLE = Unreachable,
}

define_attr! {
    /// `#ub.poison`: all of the value is poison.
    pub struct PoisonAttr("ub.poison") {}
}

ops! {
    /// A value that makes undefined whatever depends on it.
    pub op Poison = "ub.poison" {
        prop value: AttrConstraint::new("#ub.poison", is_poison) = "#ub.poison";
        result result: TypeConstraint::ANY;
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict (`<` $value^ `>`)? `:` type($result)")
    }

    /// Ends a block that is never run.
    pub op Unreachable = "ub.unreachable" {
        .traits(Traits::TERMINATOR)
        .format("attr-dict")
    }
}

/// The dialect's definition.
pub fn dialect() -> Dialect {
    Dialect::new("ub")
        .ops([Poison::definition(), Unreachable::definition()])
        .attr_def(PoisonAttr::definition())
        .constants(materialize)
        .inlinable()
}

/// Builds a poison value.
pub fn poison(rewriter: &mut Rewriter<'_>, ty: Type) -> Value {
    Poison::build(rewriter).result(ty).value()
}

/// Whether the attribute is `#ub.poison`.
#[inline]
pub fn is_poison(ctx: &Context, attr: Attr) -> bool {
    PoisonAttr::is(ctx, attr)
}

pub(crate) fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    is_poison(ctx, value).then(|| crate::arith::constant_spec(ctx, POISON, value, ty, loc))
}

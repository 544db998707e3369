//! The bits of the overflow and fast-math flags, as the views of the ops give them.

use isopass_ir::def::{AttrConstraint, EnumDef};

/// The result does not wrap as a signed number.
pub const NSW: u64 = 1;
/// The result does not wrap as an unsigned number.
pub const NUW: u64 = 2;

/// Operations may be regrouped.
pub const REASSOCIATE: u64 = 1;
/// No operand or result is NaN.
pub const NO_NANS: u64 = 2;
/// No operand or result is infinite.
pub const NO_INFINITIES: u64 = 4;
/// The sign of a zero does not matter.
pub const NO_SIGNED_ZEROS: u64 = 8;
/// A division may become a product with the reciprocal.
pub const ALLOW_RECIPROCAL: u64 = 16;
/// Operations may be fused, and round only once.
pub const CONTRACT: u64 = 32;
/// A function may be approximated.
pub const APPROXIMATE: u64 = 64;
/// All the fast-math flags.
pub const FAST: u64 = 127;

pub(crate) const NO_OVERFLOW_FLAGS: &str = "#arith.overflow<none>";
pub(crate) const NO_FASTMATH: &str = "#arith.fastmath<none>";

/// What a property of overflow flags holds.
pub fn overflow_attr() -> AttrConstraint {
    AttrConstraint::dialect_enum("arith.overflow")
}

/// What a property of fast-math flags holds.
pub fn fastmath_attr() -> AttrConstraint {
    AttrConstraint::dialect_enum("arith.fastmath")
}

pub(super) fn overflow_cases() -> EnumDef {
    EnumDef::new("arith.overflow", [("none", 0), ("nsw", NSW), ("nuw", NUW)]).flags(", ")
}

pub(super) fn fastmath_cases() -> EnumDef {
    let cases = [
        ("none", 0),
        ("reassoc", REASSOCIATE),
        ("nnan", NO_NANS),
        ("ninf", NO_INFINITIES),
        ("nsz", NO_SIGNED_ZEROS),
        ("arcp", ALLOW_RECIPROCAL),
        ("contract", CONTRACT),
        ("afn", APPROXIMATE),
        ("fast", FAST),
    ];
    EnumDef::new("arith.fastmath", cases).flags(",")
}

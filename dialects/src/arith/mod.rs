//! The `arith` dialect: integer and float arithmetic, comparisons and casts.
//!
//! Each file defines a family of ops together with its folds and patterns. A fold may turn poison into a value,
//! never the reverse, so a flag such as `nsw` survives a rewrite only where it still holds.

mod bitwise;
mod build;
mod cmpf;
mod cmpi;
mod constant;
mod division;
pub(crate) mod elements;
mod extended;
pub(crate) mod families;
pub(crate) mod flags;
mod float_casts;
mod floats;
mod int_casts;
mod keys;
pub(crate) mod matching;
mod predicate;
mod reassociate;
mod select;
mod sums;
#[cfg(test)]
mod tests;

use isopass_ir::def::Dialect;

pub use build::{binary, bool_constant, cast, cmpi, constant, index_constant, int_constant, not, select};
pub(crate) use constant::constant_spec;
pub use constant::materialize;
pub use keys::{
    ADDF, ADDI, ADDUI_EXTENDED, ANDI, BITCAST, CEILDIVSI, CEILDIVUI, CMPF, CMPI, CONSTANT, DIVF, DIVSI,
    DIVUI, EXTF, EXTSI, EXTUI, FLOORDIVSI, FPTOSI, FPTOUI, INDEX_CAST, INDEX_CASTUI, MAXIMUMF, MAXNUMF,
    MAXSI, MAXUI, MINIMUMF, MINNUMF, MINSI, MINUI, MULF, MULI, MULSI_EXTENDED, MULUI_EXTENDED, NEGF, ORI,
    REMF, REMSI, REMUI, SCALING_EXTF, SCALING_TRUNCF, SELECT, SHLI, SHRSI, SHRUI, SITOFP, SUBF, SUBI, TRUNCF,
    TRUNCI, UITOFP, XORI,
};
pub use matching::{constant_bool, constant_i64, constant_int};
pub use predicate::IntPredicate;

/// The dialect's definition. Its folds make `ub.poison` ops, so register [`crate::ub`] too.
pub fn dialect() -> Dialect {
    Dialect::new("arith")
        .enumeration(flags::fastmath_cases())
        .enumeration(flags::overflow_cases())
        .ops([constant::op(), cmpi::op(), cmpf::op(), select::op()])
        .ops(sums::ops())
        .ops(extended::ops())
        .ops(division::ops())
        .ops(bitwise::ops())
        .ops(floats::ops())
        .ops(int_casts::ops())
        .ops(float_casts::ops())
        .constants(materialize)
        .inlinable()
}

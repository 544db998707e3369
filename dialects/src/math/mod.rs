//! The `math` dialect: elementary functions, rounding and bit counting.
//!
//! Most ops differ only in name and meaning. The families [`FloatUnary`](crate::arith::FloatUnary),
//! [`FloatBinary`](crate::arith::FloatBinary), [`IntUnary`] and [`FloatClass`] view and build those.

mod c_library;
mod elementary;
mod floats;
mod integers;

pub use floats::{ClampF, FPowI, FloatClass, Fma, SinCos};
pub use integers::{IPowI, IntUnary};
use isopass_ir::def::Dialect;

/// The dialect's definition. It uses the flags and constants of [`crate::arith`], so register that too.
pub fn dialect() -> Dialect {
    Dialect::new("math")
        .ops(elementary::ops())
        .ops(floats::ops())
        .ops(integers::ops())
        .constants(crate::arith::materialize)
        .inlinable()
}

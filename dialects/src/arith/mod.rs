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
pub mod flags;
mod float_casts;
mod floats;
mod int_casts;

pub(crate) mod matching;
mod predicate;
mod reassociate;
mod select;
mod sums;
#[cfg(test)]
mod tests;

use isopass_ir::def::Dialect;

pub use bitwise::{AndI, MaxSI, MaxUI, MinSI, MinUI, OrI, ShLI, ShRSI, ShRUI, XOrI};
pub use build::{
    binary, bool_constant, cast, cmpf, cmpi, constant, index_constant, int_constant, not, select,
};
pub use cmpf::CmpF;
pub use cmpi::CmpI;
pub(crate) use constant::constant_spec;
pub use constant::{Constant, materialize};
pub use division::{CeilDivSI, CeilDivUI, DivSI, DivUI, FloorDivSI, RemSI, RemUI};
pub use extended::{AddUIExtended, Extended, ExtendedProduct, MulSIExtended, MulUIExtended};
pub use families::{Binary, Cast, Exact, FloatBinary, FloatUnary, IntBinary, Overflowing, Unary};
pub use float_casts::{
    ExtF, FPToSI, FPToUI, RoundingMode, SIToFP, ScalingExtF, ScalingTruncF, TruncF, UIToFP,
};
pub use floats::{AddF, DivF, MaxNumF, MaximumF, MinNumF, MinimumF, MulF, NegF, RemF, SubF};
pub use int_casts::{Bitcast, ExtSI, ExtUI, IndexCast, IndexCastUI, TruncI};
pub use matching::{constant_bool, constant_i64, constant_int};
pub use predicate::{FloatPredicate, IntPredicate};
pub use select::Select;
pub use sums::{AddI, MulI, SubI};

keys! {
    ADDF = AddF,
    ADDI = AddI,
    ADDUI_EXTENDED = AddUIExtended,
    ANDI = AndI,
    BITCAST = Bitcast,
    CEILDIVSI = CeilDivSI,
    CEILDIVUI = CeilDivUI,
    CMPF = CmpF,
    CMPI = CmpI,
    CONSTANT = Constant,
    DIVF = DivF,
    DIVSI = DivSI,
    DIVUI = DivUI,
    EXTF = ExtF,
    EXTSI = ExtSI,
    EXTUI = ExtUI,
    FLOORDIVSI = FloorDivSI,
    FPTOSI = FPToSI,
    FPTOUI = FPToUI,
    INDEX_CAST = IndexCast,
    INDEX_CASTUI = IndexCastUI,
    MAXIMUMF = MaximumF,
    MAXNUMF = MaxNumF,
    MAXSI = MaxSI,
    MAXUI = MaxUI,
    MINIMUMF = MinimumF,
    MINNUMF = MinNumF,
    MINSI = MinSI,
    MINUI = MinUI,
    MULF = MulF,
    MULI = MulI,
    MULSI_EXTENDED = MulSIExtended,
    MULUI_EXTENDED = MulUIExtended,
    NEGF = NegF,
    ORI = OrI,
    REMF = RemF,
    REMSI = RemSI,
    REMUI = RemUI,
    SCALING_EXTF = ScalingExtF,
    SCALING_TRUNCF = ScalingTruncF,
    SELECT = Select,
    SHLI = ShLI,
    SHRSI = ShRSI,
    SHRUI = ShRUI,
    SITOFP = SIToFP,
    SUBF = SubF,
    SUBI = SubI,
    TRUNCF = TruncF,
    TRUNCI = TruncI,
    UITOFP = UIToFP,
    XORI = XOrI,
}

/// The dialect's definition. Its folds make `ub.poison` ops, so register [`crate::ub`] too.
pub fn dialect() -> Dialect {
    Dialect::new("arith")
        .enumeration(flags::fastmath_cases())
        .enumeration(flags::overflow_cases())
        .ops([Constant::definition(), CmpI::definition(), CmpF::definition(), Select::definition()])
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

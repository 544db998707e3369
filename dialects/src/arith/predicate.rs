//! The predicates of `arith.cmpi` and `arith.cmpf`.

use isopass_ir::num::Int;
use isopass_ir::{Attr, Body, Context, Op, Type, keywords};

use super::CmpI;

keywords! {
    /// What an `arith.cmpi` asks of its operands. `s` reads them as signed numbers, and `u` as unsigned ones.
    #[non_exhaustive]
    pub enum IntPredicate {
        Eq = 0 => "eq",
        Ne = 1 => "ne",
        Slt = 2 => "slt",
        Sle = 3 => "sle",
        Sgt = 4 => "sgt",
        Sge = 5 => "sge",
        Ult = 6 => "ult",
        Ule = 7 => "ule",
        Ugt = 8 => "ugt",
        Uge = 9 => "uge",
    }
}

keywords! {
    /// What an `arith.cmpf` asks of its operands. With a NaN, those with `o` fail and those with `u` hold.
    pub enum FloatPredicate {
        False = 0 => "false",
        Oeq = 1 => "oeq",
        Ogt = 2 => "ogt",
        Oge = 3 => "oge",
        Olt = 4 => "olt",
        Ole = 5 => "ole",
        One = 6 => "one",
        Ord = 7 => "ord",
        Ueq = 8 => "ueq",
        Ugt = 9 => "ugt",
        Uge = 10 => "uge",
        Ult = 11 => "ult",
        Ule = 12 => "ule",
        Une = 13 => "une",
        Uno = 14 => "uno",
        True = 15 => "true",
    }
}

impl IntPredicate {
    /// The predicate of an op, if that is an `arith.cmpi`.
    #[inline]
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        CmpI::of(body, op).map(CmpI::predicate)
    }

    /// The value of the op's `predicate` property.
    pub fn attr(self, ctx: &Context) -> Attr {
        ctx.i64_attr(Type::I64, self as i64)
    }

    /// The predicate that holds exactly when this one does not.
    #[must_use]
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that asks the same of exchanged operands.
    #[must_use]
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Compares two integers of one width.
    #[inline]
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        use IntPredicate::*;
        let order = if matches!(self, Slt | Sle | Sgt | Sge) { lhs.scmp(rhs) } else { lhs.ucmp(rhs) };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }
}

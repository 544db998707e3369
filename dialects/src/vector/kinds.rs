//! The dialect's enumerations.

use isopass_ir::def::{AttrConstraint, OpKey, Verdict};
use isopass_ir::{Context, OpRef, Type, keywords};

use super::types::is_int_or_index;
use crate::arith;

pub(super) const KIND: &str = "vector.kind";
pub(super) const ITERATOR_TYPE: &str = "vector.iterator_type";
pub(super) const PUNCTUATION: &str = "vector.punctuation";

keywords! {
    /// How a reduction or a contraction combines two elements.
    pub enum CombiningKind {
        Add = 0 => "add",
        Mul = 1 => "mul",
        MinUI = 2 => "minui",
        MinSI = 3 => "minsi",
        MinNumF = 4 => "minnumf",
        MaxUI = 5 => "maxui",
        MaxSI = 6 => "maxsi",
        MaxNumF = 7 => "maxnumf",
        And = 8 => "and",
        Or = 9 => "or",
        Xor = 10 => "xor",
        MinimumF = 11 => "minimumf",
        MaximumF = 12 => "maximumf",
    }
}

keywords! {
    /// What a contraction does along one of its loops.
    pub enum IteratorType {
        Parallel = 0 => "parallel",
        Reduction = 1 => "reduction",
    }
}

keywords! {
    /// What `vector.print` writes behind its value.
    pub enum Punctuation {
        Nothing = 0 => "no_punctuation",
        Newline = 1 => "newline",
        Comma = 2 => "comma",
        Open = 3 => "open",
        Close = 4 => "close",
    }
}

impl CombiningKind {
    /// The `arith` op that combines scalars of this type, if the kind suits them.
    pub fn arith_op(self, ctx: &Context, scalar: Type) -> Option<OpKey> {
        let (for_integers, for_floats) = match self {
            Self::Add => (Some(arith::ADDI), Some(arith::ADDF)),
            Self::Mul => (Some(arith::MULI), Some(arith::MULF)),
            Self::MinUI => (Some(arith::MINUI), None),
            Self::MinSI => (Some(arith::MINSI), None),
            Self::MaxUI => (Some(arith::MAXUI), None),
            Self::MaxSI => (Some(arith::MAXSI), None),
            Self::And => (Some(arith::ANDI), None),
            Self::Or => (Some(arith::ORI), None),
            Self::Xor => (Some(arith::XORI), None),
            Self::MinNumF => (None, Some(arith::MINNUMF)),
            Self::MaxNumF => (None, Some(arith::MAXNUMF)),
            Self::MinimumF => (None, Some(arith::MINIMUMF)),
            Self::MaximumF => (None, Some(arith::MAXIMUMF)),
        };
        if is_int_or_index(ctx, scalar) { for_integers } else { ctx.float_format(scalar).and(for_floats) }
    }

    pub(super) fn check(self, op: &OpRef<'_>, scalar: Type) -> Verdict {
        let suits = self.arith_op(op.ctx(), scalar).is_some();
        op.require(suits, format_args!("cannot combine elements of this type by '{}'", self.keyword()))
    }
}

pub(super) fn kind_attr() -> AttrConstraint {
    AttrConstraint::dialect_enum(KIND)
}

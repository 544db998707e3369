//! The ops on two indices.

use std::cmp::{max_by, min_by};

use isopass_ir::def::{Effects, OpDef, Traits, TypeConstraint};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Fold, Folded, MatchResult, Op, Pattern, Rewriter, Type, ops};

use super::{Constant, NARROW, bits_of};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Add::definition(),
        Sub::definition(),
        Mul::definition(),
        DivS::definition(),
        DivU::definition(),
        CeilDivS::definition(),
        CeilDivU::definition(),
        FloorDivS::definition(),
        RemS::definition(),
        RemU::definition(),
        MaxS::definition(),
        MaxU::definition(),
        MinS::definition(),
        MinU::definition(),
        Shl::definition(),
        ShrS::definition(),
        ShrU::definition(),
        And::definition(),
        Or::definition(),
        Xor::definition(),
    ]
}

ops! {
    /// An op on two indices. `Binary::build(rewriter, Add::KEY, lhs, rhs)` builds one.
    pub family Binary {
        operand lhs: TypeConstraint::INDEX;
        operand rhs: TypeConstraint::INDEX;
        result result: TypeConstraint::INDEX;
        .effects(Effects::empty())
        .format("$lhs `,` $rhs attr-dict")
    }

    /// Adds.
    pub op Add = "index.add": Binary {
        .with(associative)
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.add(b)))
            .or_else(|| drop_zero(*it, constants)))
    }

    /// Subtracts.
    pub op Sub = "index.sub": Binary {
        .pure()
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.sub(b)))
            .or_else(|| drop_zero(*it, constants)))
    }

    /// Multiplies.
    pub op Mul = "index.mul": Binary {
        .with(associative)
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.mul(b)))
            .or_else(|| fold_factor(*it, constants)))
    }

    /// Divides signed numbers, rounding toward zero.
    pub op DivS = "index.divs": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.sdiv(b)))
    }

    /// Divides unsigned numbers.
    pub op DivU = "index.divu": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.udiv(b)))
    }

    /// Divides signed numbers, rounding up.
    pub op CeilDivS = "index.ceildivs": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.sdiv_ceil(b)))
    }

    /// Divides unsigned numbers, rounding up.
    pub op CeilDivU = "index.ceildivu": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.udiv_ceil(b)))
    }

    /// Divides signed numbers, rounding down.
    pub op FloorDivS = "index.floordivs": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.sdiv_floor(b)))
    }

    /// The remainder of a signed division.
    pub op RemS = "index.rems": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.srem(b)))
    }

    /// The remainder of an unsigned division.
    pub op RemU = "index.remu": Binary {
        .fold(|it, constants| fold_constants(*it, constants, |a, b| a.urem(b)))
    }

    /// The greater of two signed numbers.
    pub op MaxS = "index.maxs": Binary {
        .with(associative)
        .fold(|it, constants| {
            fold_constants(*it, constants, |a, b| Some(max_by(a, b, |a, b| a.scmp(b)).clone()))
        })
    }

    /// The greater of two unsigned numbers.
    pub op MaxU = "index.maxu": Binary {
        .with(associative)
        .fold(|it, constants| {
            fold_constants(*it, constants, |a, b| Some(max_by(a, b, |a, b| a.ucmp(b)).clone()))
        })
    }

    /// The lesser of two signed numbers.
    pub op MinS = "index.mins": Binary {
        .with(associative)
        .fold(|it, constants| {
            fold_constants(*it, constants, |a, b| Some(min_by(a, b, |a, b| a.scmp(b)).clone()))
        })
    }

    /// The lesser of two unsigned numbers.
    pub op MinU = "index.minu": Binary {
        .with(associative)
        .fold(|it, constants| {
            fold_constants(*it, constants, |a, b| Some(min_by(a, b, |a, b| a.ucmp(b)).clone()))
        })
    }

    /// Shifts left.
    pub op Shl = "index.shl": Binary {
        .pure()
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.shl(distance(b)?))))
    }

    /// Shifts right, filling with the sign.
    pub op ShrS = "index.shrs": Binary {
        .pure()
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.ashr(distance(b)?))))
    }

    /// Shifts right, filling with zeros.
    pub op ShrU = "index.shru": Binary {
        .pure()
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.lshr(distance(b)?))))
    }

    /// The bits that both have.
    pub op And = "index.and": Binary {
        .with(associative)
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.and(b))))
    }

    /// The bits that either has.
    pub op Or = "index.or": Binary {
        .with(associative)
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.or(b))))
    }

    /// The bits that just one has.
    pub op Xor = "index.xor": Binary {
        .with(associative)
        .fold(|it, constants| fold_constants(*it, constants, |a, b| Some(a.xor(b))))
    }
}

fn associative(def: OpDef) -> OpDef {
    def.pure().traits(Traits::COMMUTATIVE).pattern(Pattern::new("CombineConstants", combine_constants))
}

/// A shift by 32 or more is poison on a narrow target.
fn distance(amount: &Int) -> Option<u32> {
    amount.to_u64().filter(|&amount| amount < NARROW.into()).map(|amount| amount as u32)
}

fn fold_constants(
    binary: Binary<'_>,
    constants: &[Option<Attr>],
    compute: fn(&Int, &Int) -> Option<Int>,
) -> Fold {
    let ctx = binary.ctx();
    let Some((lhs, rhs)) = bits_of(ctx, constants[Binary::LHS]).zip(bits_of(ctx, constants[Binary::RHS]))
    else {
        return Fold::Unchanged;
    };
    let on_narrow_target = compute(&lhs.trunc(NARROW), &rhs.trunc(NARROW));
    let agreed = compute(lhs, rhs).filter(|wide| Some(wide.trunc(NARROW)) == on_narrow_target);
    agreed.map(|value| ctx.int_attr(Type::INDEX, value)).into()
}

fn drop_zero(binary: Binary<'_>, constants: &[Option<Attr>]) -> Fold {
    bits_of(binary.ctx(), constants[Binary::RHS]).is_some_and(Int::is_zero).then(|| binary.lhs()).into()
}

fn fold_factor(product: Binary<'_>, constants: &[Option<Attr>]) -> Fold {
    match bits_of(product.ctx(), constants[Binary::RHS]) {
        Some(factor) if factor.is_one() => product.lhs().into(),
        Some(factor) if factor.is_zero() => constants[Binary::RHS].into(),
        _ => Fold::Unchanged,
    }
}

/// `(x + 1) + 2` is `x + 3`.
fn combine_constants(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (outer, name) = (Binary::new(rewriter, op), rewriter.info(op).id());
    let inner =
        Binary::defining(rewriter, outer.lhs()).filter(|it| it.op != op && rewriter.info(it.op).id() == name);
    let inner = inner.ok_or("its first operand is not given by another op of its kind")?;
    let constants = [inner.rhs(), outer.rhs()].map(|value| rewriter.constant(value));
    let (variable, Fold::Replace(folded)) = (inner.lhs(), rewriter.fold(op, &constants)) else {
        return Err("the two have no constants that can be combined".into());
    };
    let combined = match folded[..] {
        [Folded::Constant(value)] if constants.iter().all(Option::is_some) => rewriter.ctx().as_i64(value),
        _ => None,
    };
    let combined =
        Constant::build(rewriter, combined.ok_or("the two have no constants that can be combined")?).value();
    rewriter.build(name).operands([variable, combined]).replace(op);
    Ok(())
}

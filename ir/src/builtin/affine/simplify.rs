//! The rewrites that apply whenever an affine expression is built.
//!
//! They give no normal form. Which ones exist, and their order, shows in the printed text, so it has to agree
//! with mlir-opt: `d0 + d0` is `d0 * 2`, but `d0 + d1 + d0` stays.

use std::ops;

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};
use crate::limits::with_stack;

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(op: AffineOp, lhs: &Self, rhs: &Self) -> Self {
        simplified(op, lhs, rhs).unwrap_or_else(|| {
            let descending = match (lhs.kind(), rhs.kind()) {
                (AffineKind::Dim(a), AffineKind::Dim(b)) | (AffineKind::Symbol(a), AffineKind::Symbol(b)) => {
                    a > b
                }
                _ => false,
            };
            let (lhs, rhs) = if descending && matches!(op, Add | Mul) { (rhs, lhs) } else { (lhs, rhs) };
            Self::unsimplified(op, lhs.clone(), rhs.clone())
        })
    }

    /// `self floordiv divisor`
    #[must_use]
    pub fn floor_div(&self, divisor: &Self) -> Self {
        Self::binary(FloorDiv, self, divisor)
    }

    /// `self ceildiv divisor`
    #[must_use]
    pub fn ceil_div(&self, divisor: &Self) -> Self {
        Self::binary(CeilDiv, self, divisor)
    }

    /// `self mod modulus`
    #[must_use]
    pub fn modulo(&self, modulus: &Self) -> Self {
        Self::binary(Mod, self, modulus)
    }

    /// `self op constant`
    #[must_use]
    pub fn by(&self, op: AffineOp, constant: i64) -> Self {
        Self::binary(op, self, &Self::constant(constant))
    }
}

fn simplified(op: AffineOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Some(lhs), Some(rhs)) = (lhs.as_constant(), rhs.as_constant()) {
        return op.apply(lhs, rhs).map(AffineExpr::constant);
    }
    with_stack(|| match op {
        // Constants go to the right of symbols, and symbols to the right of dimensions.
        Add | Mul if lhs.as_constant().is_some() || (lhs.is_symbolic() && !rhs.is_symbolic()) => {
            Some(AffineExpr::binary(op, rhs, lhs))
        }
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        FloorDiv | CeilDiv => quotient(op, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
    })
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let shifted = lhs.with_constant(Add);
    match (shifted, rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((base, first)), Some(second)) => return Some(base.by(Add, first.wrapping_add(second))),
        _ => {}
    }
    let [(left, left_factor), (right, right_factor)] =
        [lhs, rhs].map(|term| term.with_constant(Mul).unwrap_or((term, 1)));
    if left == right {
        return Some(left.by(Mul, left_factor.wrapping_add(right_factor)));
    }
    match shifted {
        Some((base, shift)) => Some((base + rhs).by(Add, shift)),
        None => sum_as_remainder(lhs, right, right_factor, rhs),
    }
}

/// Finds `x - (x floordiv q) * q`, which is `x mod q`. `rhs` is `term * factor`.
fn sum_as_remainder(
    lhs: &AffineExpr,
    term: &AffineExpr,
    factor: i64,
    rhs: &AffineExpr,
) -> Option<AffineExpr> {
    if factor == -1
        && let Some((rounded, step)) = term.operands(Mul)
        && rounded.operands(FloorDiv) == Some((lhs, step))
    {
        return Some(AffineExpr::binary(Mod, lhs, step));
    }
    let (dividend, step) = rhs.operands(Mul)?.0.operands(FloorDiv)?;
    if dividend == lhs && step.as_constant().is_some_and(|step| step > 0 && factor == -step) {
        return Some(AffineExpr::binary(Mod, lhs, step));
    }
    let (earlier, last) = lhs.operands(Add)?;
    Some(earlier + &simplified(Add, last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Mul), rhs.as_constant()) {
        (_, Some(0)) => Some(rhs.clone()),
        (_, Some(1)) => Some(lhs.clone()),
        (Some((base, first)), Some(second)) => Some(base.by(Mul, first.wrapping_mul(second))),
        (Some((base, factor)), None) if rhs.is_symbolic() => Some((base * rhs).by(Mul, factor)),
        _ => None,
    }
}

fn quotient(op: AffineOp, dividend: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(dividend.clone());
    }
    if let Some((base, factor)) = dividend.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| base.by(Mul, factor / divisor));
    }
    let (left, right) = dividend.operands(Add).filter(|_| op == FloorDiv)?;
    (left.is_multiple_of(divisor) || right.is_multiple_of(divisor))
        .then(|| &left.by(op, divisor) + &right.by(op, divisor))
}

fn remainder(dividend: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if dividend.is_multiple_of(modulus) {
        return Some(AffineExpr::constant(0));
    }
    let rest = match dividend.kind() {
        AffineKind::Binary(Add, multiple, rest) if multiple.is_multiple_of(modulus) => rest,
        AffineKind::Binary(Add, rest, multiple) if multiple.is_multiple_of(modulus) => rest,
        _ => dividend.with_constant(Mod).filter(|&(_, inner)| inner > 0 && inner % modulus == 0)?.0,
    };
    Some(rest.by(Mod, modulus))
}

impl ops::Add for &AffineExpr {
    type Output = AffineExpr;

    fn add(self, rhs: Self) -> AffineExpr {
        AffineExpr::binary(Add, self, rhs)
    }
}

impl ops::Mul for &AffineExpr {
    type Output = AffineExpr;

    fn mul(self, rhs: Self) -> AffineExpr {
        AffineExpr::binary(Mul, self, rhs)
    }
}

impl ops::Neg for &AffineExpr {
    type Output = AffineExpr;

    fn neg(self) -> AffineExpr {
        self.by(Mul, -1)
    }
}

impl ops::Sub for &AffineExpr {
    type Output = AffineExpr;

    fn sub(self, rhs: Self) -> AffineExpr {
        AffineExpr::binary(Add, self, &-rhs)
    }
}

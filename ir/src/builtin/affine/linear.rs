//! Expressions as sums of terms, in which like terms meet and cancel.
//!
//! A term is a multiple of a dimension, of a symbol, or of a *local*: a quotient, or a product of two unknowns.
//! `d0 mod 4 + (d0 floordiv 4) * 4` has the one local `q = d0 floordiv 4`. It is `d0 - 4q + 4q`, and so `d0`.

use smallvec::SmallVec;

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::expr::gcd;
use super::{AffineExpr, AffineKind, AffineOp};
use crate::limits::with_stack;

/// Larger expressions stay as they are, since the work is quadratic.
const MAX_SIZE: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unknown {
    Dim(u32),
    Symbol(u32),
    Local(usize),
}

/// The terms are sorted, and no factor is zero.
#[derive(Clone, Default)]
struct Sum {
    terms: SmallVec<[(Unknown, i64); 4]>,
    constant: i64,
}

#[derive(Default)]
struct Locals(Vec<AffineExpr>);

impl AffineExpr {
    /// With like terms gathered: first the dimensions, then the symbols, the quotients and the constant.
    #[must_use]
    pub fn simplified(&self) -> Self {
        if self.size() == 0 || self.size() > MAX_SIZE {
            return self.clone();
        }
        let is_semi_affine = |expr: &Self| {
            expr.any_part(&mut |part| {
                matches!(part.kind(), AffineKind::Binary(op, _, rhs) if op != Add && rhs.as_constant().is_none())
            })
        };
        let expr = if is_semi_affine(self) { cancel_symbols(self) } else { self.clone() };
        let mut locals = Locals::default();
        let Some(mut sum) = locals.flatten(&expr) else { return expr };
        let gathered = locals.rebuild(&sum);
        if gathered.size() > 4 * MAX_SIZE {
            return expr;
        }
        if gathered == expr || !is_semi_affine(&expr) {
            return gathered;
        }
        locals.group_by_first_input(&mut sum);
        locals.rebuild(&sum)
    }

    /// The factor of each dimension and of each symbol, and then the constant, if it is such a sum.
    pub fn linear_factors(&self, dims: u32, symbols: u32) -> Option<Vec<i64>> {
        let mut locals = Locals::default();
        let sum = if self.size() > MAX_SIZE { None } else { locals.flatten(self) }?;
        let mut factors = vec![0; (dims + symbols) as usize];
        for (unknown, factor) in sum.terms {
            let position = match unknown {
                Unknown::Dim(position) => position,
                Unknown::Symbol(position) => dims + position,
                Unknown::Local(_) => return None,
            };
            *factors.get_mut(position as usize)? = factor;
        }
        factors.push(sum.constant);
        Some(factors)
    }
}

impl Sum {
    fn of(unknown: Unknown) -> Self {
        Self { terms: [(unknown, 1)].into_iter().collect(), constant: 0 }
    }

    /// `self + other * scale`, unless that overflows.
    fn plus(mut self, other: &Self, scale: i64) -> Option<Self> {
        for &(unknown, factor) in &other.terms {
            let factor = factor.checked_mul(scale)?;
            match self.terms.binary_search_by_key(&unknown, |term| term.0) {
                Ok(place) => self.terms[place].1 = self.terms[place].1.checked_add(factor)?,
                Err(place) => self.terms.insert(place, (unknown, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self.constant = self.constant.checked_add(other.constant.checked_mul(scale)?)?;
        Some(self)
    }

    /// The fraction `self / divisor` in lowest terms. The divisor is positive.
    fn reduced(mut self, divisor: i64) -> (Self, i64) {
        let numbers = self.terms.iter().map(|term| term.1).chain([self.constant]);
        let common = numbers.map(i64::unsigned_abs).fold(divisor.unsigned_abs(), gcd) as i64;
        self.terms.iter_mut().for_each(|term| term.1 /= common);
        self.constant /= common;
        (self, divisor / common)
    }
}

impl Locals {
    /// There is no sum on overflow, nor with a constant divisor that is not positive.
    fn flatten(&mut self, expr: &AffineExpr) -> Option<Sum> {
        let (op, lhs, rhs) = match expr.kind() {
            AffineKind::Dim(position) => return Some(Sum::of(Unknown::Dim(position))),
            AffineKind::Symbol(position) => return Some(Sum::of(Unknown::Symbol(position))),
            AffineKind::Constant(constant) => return Some(Sum { constant, ..Sum::default() }),
            AffineKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let (left, right) = with_stack(|| Some((self.flatten(lhs)?, self.flatten(rhs)?)))?;
        match (op, rhs.as_constant()) {
            (Add, _) => left.plus(&right, 1),
            (Mul, Some(factor)) => Sum::default().plus(&left, factor),
            (_, None) => self.local(AffineExpr::binary(op, &self.rebuild(&left), &self.rebuild(&right))),
            (_, Some(..=0)) => None,
            (FloorDiv | CeilDiv, Some(divisor)) => self.quotient(op, left, divisor),
            (Mod, Some(modulus)) => {
                let quotient = self.quotient(FloorDiv, left.clone(), modulus)?;
                left.plus(&quotient, -modulus)
            }
        }
    }

    fn quotient(&mut self, op: AffineOp, dividend: Sum, divisor: i64) -> Option<Sum> {
        match dividend.reduced(divisor) {
            (whole, 1) => Some(whole),
            (dividend, divisor) => self.local(self.rebuild(&dividend).by(op, divisor)),
        }
    }

    fn local(&mut self, expr: AffineExpr) -> Option<Sum> {
        if expr.size() > MAX_SIZE {
            return None;
        }
        if expr.size() == 0 {
            return self.flatten(&expr);
        }
        let number = self.0.iter().position(|known| *known == expr).unwrap_or_else(|| {
            self.0.push(expr);
            self.0.len() - 1
        });
        Some(Sum::of(Unknown::Local(number)))
    }

    fn rebuild(&self, sum: &Sum) -> AffineExpr {
        let term = |&(unknown, factor): &(Unknown, i64)| match unknown {
            Unknown::Dim(position) => AffineExpr::dim(position).by(Mul, factor),
            Unknown::Symbol(position) => AffineExpr::symbol(position).by(Mul, factor),
            Unknown::Local(number) => self.0[number].by(Mul, factor),
        };
        let terms = sum.terms.iter().map(term).fold(AffineExpr::constant(0), |sum, term| &sum + &term);
        terms.by(Add, sum.constant)
    }

    /// Puts the terms in the order in which mlir-opt writes a sum with products of unknowns: by the position of the
    /// dimension or symbol that each starts with. Locals with compound operands come last.
    fn group_by_first_input(&self, sum: &mut Sum) {
        sum.terms.sort_by_key(|&(unknown, _)| match unknown {
            Unknown::Dim(position) => (position, 0, 0),
            Unknown::Symbol(position) => (position, 4, 0),
            Unknown::Local(number) => match self.0[number].kind() {
                AffineKind::Binary(_, lhs, rhs) if rhs.size() == 0 => match (lhs.kind(), rhs.kind()) {
                    (AffineKind::Dim(position), AffineKind::Symbol(symbol)) => (position, 2, symbol as usize),
                    (AffineKind::Dim(position), _) => (position, 1, usize::MAX - number),
                    (AffineKind::Symbol(position), _) => (position, 3, number),
                    _ => (u32::MAX, 0, number),
                },
                _ => (u32::MAX, 0, number),
            },
        });
    }
}

/// Carries out the divisions by a symbol that is a factor of each term of the dividend.
fn cancel_symbols(expr: &AffineExpr) -> AffineExpr {
    let AffineKind::Binary(op, lhs, rhs) = expr.kind() else { return expr.clone() };
    let (lhs, rhs) = with_stack(|| (cancel_symbols(lhs), cancel_symbols(rhs)));
    let divides_by_symbol = !matches!(op, Add | Mul) && matches!(rhs.kind(), AffineKind::Symbol(_));
    match divides_by_symbol.then(|| exact_quotient(&lhs, &rhs)).flatten() {
        Some(_) if op == Mod => AffineExpr::constant(0),
        Some(quotient) => quotient,
        None => AffineExpr::binary(op, &lhs, &rhs),
    }
}

fn exact_quotient(dividend: &AffineExpr, symbol: &AffineExpr) -> Option<AffineExpr> {
    with_stack(|| match dividend.kind() {
        _ if dividend == symbol => Some(AffineExpr::constant(1)),
        AffineKind::Constant(0) => Some(dividend.clone()),
        AffineKind::Binary(Add, lhs, rhs) => {
            Some(&exact_quotient(lhs, symbol)? + &exact_quotient(rhs, symbol)?)
        }
        AffineKind::Binary(Mul, lhs, rhs) => match exact_quotient(lhs, symbol) {
            Some(quotient) => Some(&quotient * rhs),
            None => Some(lhs * &exact_quotient(rhs, symbol)?),
        },
        _ => None,
    })
}

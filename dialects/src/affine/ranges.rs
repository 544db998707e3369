//! Simplifying a map with what the bounds and steps of loops say of its operands.

use isopass_ir::limits::with_stack;
use isopass_ir::{AffineExpr, AffineKind, AffineOp, Body};

use super::application::reads_back;
use super::{Application, For};

/// Larger expressions stay as they are, since the work is quadratic.
const MAX_SIZE: usize = 256;

/// The least and the greatest value of an expression, as far as they are known.
#[derive(Clone, Copy, Default)]
struct Range {
    least: Option<i64>,
    greatest: Option<i64>,
}

impl Range {
    fn only_value(self) -> Option<i64> {
        self.least.filter(|_| self.least == self.greatest)
    }

    /// Whether it lies in `0..end`.
    fn is_below(self, end: i64) -> bool {
        self.least.is_some_and(|least| least >= 0) && self.greatest.is_some_and(|greatest| greatest < end)
    }

    /// Applies an operator that keeps the order to both ends.
    fn by(self, op: AffineOp, number: i64) -> Self {
        let [least, greatest] = [self.least, self.greatest].map(|end| op.apply(end?, number));
        Self { least, greatest }
    }
}

impl Application {
    /// Without the divisions and remainders that the ranges of loop counters decide. For a counter below 8,
    /// `d0 floordiv 8` is 0 and `d0 mod 8` is `d0`.
    #[must_use]
    pub fn narrowed(&self, body: &Body) -> Self {
        let facts = Facts { body, application: self };
        self.with_results(self.map.results().iter().map(|result| {
            let narrowed = (result.size() <= MAX_SIZE).then(|| facts.narrow(result));
            narrowed.filter(reads_back).unwrap_or_else(|| result.clone())
        }))
    }

    /// Without the results that are never alone in being the greatest, or else the least.
    #[must_use]
    pub fn without_outdone_results(&self, body: &Body, seeks_greatest: bool) -> Self {
        if self.operands.is_empty() || self.map.results().len() > MAX_SIZE {
            return self.clone();
        }
        let facts = Facts { body, application: self };
        let mut kept: Vec<(AffineExpr, Range)> = Vec::new();
        let outdoes = |winner: Range, loser: Range| {
            let (high, low) = if seeks_greatest { (winner, loser) } else { (loser, winner) };
            high.least.zip(low.greatest).is_some_and(|(high, low)| high >= low)
        };
        for result in self.map.results() {
            let range = facts.range(result);
            if !kept.iter().any(|&(_, other)| outdoes(other, range)) {
                kept.retain(|&(_, other)| !outdoes(range, other));
                let constant = range.only_value().map(AffineExpr::constant).filter(reads_back);
                kept.push((constant.unwrap_or_else(|| result.clone()), range));
            }
        }
        self.with_results(kept.into_iter().map(|(result, _)| result))
    }
}

struct Facts<'a> {
    body: &'a Body,
    application: &'a Application,
}

impl Facts<'_> {
    fn counting_loop(&self, expr: &AffineExpr) -> Option<For<'_>> {
        For::counted_by(self.body, self.application.operand_for(expr)?)
    }

    fn range(&self, expr: &AffineExpr) -> Range {
        let (op, lhs, rhs) = match expr.kind() {
            AffineKind::Constant(number) => return Range { least: Some(number), greatest: Some(number) },
            AffineKind::Binary(op, lhs, rhs) => (op, with_stack(|| self.range(lhs)), rhs),
            _ => return self.counting_loop(expr).map(counter_range).unwrap_or_default(),
        };
        match (op, rhs.as_constant()) {
            (AffineOp::Add, _) => {
                let rhs = with_stack(|| self.range(rhs));
                let sum = |a: Option<i64>, b: Option<i64>| a?.checked_add(b?);
                Range { least: sum(lhs.least, rhs.least), greatest: sum(lhs.greatest, rhs.greatest) }
            }
            (AffineOp::Mul, Some(factor @ ..=0)) => {
                Range { least: lhs.greatest, greatest: lhs.least }.by(op, factor)
            }
            (AffineOp::Mod, Some(modulus @ 1..))
                if lhs.by(AffineOp::FloorDiv, modulus).only_value().is_none() =>
            {
                Range { least: Some(0), greatest: Some(modulus - 1) }
            }
            (_, Some(number @ 1..)) => lhs.by(op, number),
            _ => Range::default(),
        }
    }

    /// A number that divides the expression.
    fn divisor(&self, expr: &AffineExpr) -> i64 {
        let of_counter = self.counting_loop(expr).and_then(|it| {
            let step = u64::try_from(it.step()).ok()?;
            Some(it.lower_bound_map().results().iter().map(AffineExpr::divisor).fold(step, gcd))
        });
        i64::try_from(of_counter.unwrap_or_else(|| expr.divisor())).unwrap_or(1).max(1)
    }

    fn narrow(&self, expr: &AffineExpr) -> AffineExpr {
        let AffineKind::Binary(op, lhs, rhs) = expr.kind() else { return expr.clone() };
        let expr = with_stack(|| AffineExpr::binary(op, &self.narrow(lhs), &self.narrow(rhs)));
        match expr.kind() {
            AffineKind::Binary(
                op @ (AffineOp::FloorDiv | AffineOp::CeilDiv | AffineOp::Mod),
                dividend,
                divisor,
            ) => {
                let divisor = divisor.as_constant().filter(|&divisor| divisor > 0);
                divisor.and_then(|divisor| self.divide(op, dividend, divisor)).unwrap_or_else(|| expr.clone())
            }
            _ => expr,
        }
    }

    fn divide(&self, op: AffineOp, dividend: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
        let range = self.range(dividend);
        if op != AffineOp::Mod {
            if let Some(quotient) = range.by(op, divisor).only_value() {
                return Some(AffineExpr::constant(quotient));
            }
        } else if range.is_below(divisor) {
            return Some(dividend.clone());
        } else if self.divisor(dividend) % divisor == 0 {
            return Some(AffineExpr::constant(0));
        }
        // In `coarse + fine`, `coarse` is a multiple of a unit that `fine` stays below.
        let (left, right) = dividend.operands(AffineOp::Add)?;
        let (coarse, fine) = [(left, right), (right, left)]
            .into_iter()
            .find(|(coarse, fine)| self.range(fine).is_below(self.divisor(coarse)))?;
        let unit = self.divisor(coarse);
        match op {
            AffineOp::FloorDiv if divisor % unit == 0 => Some(coarse.by(op, divisor)),
            AffineOp::Mod if unit % divisor == 0 => Some(fine.by(op, divisor)),
            _ => None,
        }
    }
}

fn counter_range(counting: For<'_>) -> Range {
    let (lower, upper) = counting.constant_bounds();
    let last = |lower: i64| {
        let steps = i64::try_from(counting.trip_count()?.checked_sub(1)?).ok()?;
        lower.checked_add(steps.checked_mul(counting.step())?)
    };
    Range { least: lower, greatest: lower.and_then(last).or_else(|| upper?.checked_sub(1)) }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

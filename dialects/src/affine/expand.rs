//! Computing affine expressions with `arith` ops.

use isopass_ir::def::OpKey;
use isopass_ir::limits::with_stack;
use isopass_ir::{AffineExpr, AffineKind, AffineMap, AffineOp, Rewriter, Value};
use smallvec::SmallVec;

use crate::arith::{self, IntPredicate};

/// Builds the value of each result of a map.
pub fn expand(rewriter: &mut Rewriter<'_>, map: &AffineMap, operands: &[Value]) -> SmallVec<[Value; 4]> {
    let mut expander = Expander::new(rewriter, map.dims(), operands);
    map.results().iter().map(|result| expander.value(result)).collect()
}

/// Builds the results of a map, and combines them with `arith.minsi` or `arith.maxsi`.
///
/// # Panics
/// If the map has no result.
pub fn expand_extreme(
    rewriter: &mut Rewriter<'_>,
    combine: OpKey,
    map: &AffineMap,
    operands: &[Value],
) -> Value {
    let values = expand(rewriter, map, operands).into_iter();
    values
        .reduce(|so_far, next| arith::binary(rewriter, combine, so_far, next))
        .expect("the map has a result")
}

/// Builds the values of expressions over one list of operands.
pub struct Expander<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    dims: &'r [Value],
    symbols: &'r [Value],
}

impl<'r, 'a> Expander<'r, 'a> {
    /// The first `dims` operands are the dimensions, and the others the symbols.
    pub fn new(rewriter: &'r mut Rewriter<'a>, dims: u32, operands: &'r [Value]) -> Self {
        let (dims, symbols) = operands.split_at(dims as usize);
        Self { rewriter, dims, symbols }
    }

    /// Builds the value of an expression.
    pub fn value(&mut self, expr: &AffineExpr) -> Value {
        let (op, lhs, rhs) = match expr.kind() {
            AffineKind::Dim(position) => return self.dims[position as usize],
            AffineKind::Symbol(position) => return self.symbols[position as usize],
            AffineKind::Constant(number) => return arith::index_constant(self.rewriter, number),
            AffineKind::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let is_positive = rhs.as_constant().is_some_and(|number| number > 0);
        let (lhs, rhs) = with_stack(|| (self.value(lhs), self.value(rhs)));
        match op {
            AffineOp::Add => self.binary(arith::ADDI, lhs, rhs),
            AffineOp::Mul => self.binary(arith::MULI, lhs, rhs),
            AffineOp::Mod => self.modulo(lhs, rhs),
            AffineOp::FloorDiv => self.quotient(lhs, rhs, is_positive, IntPredicate::Slt, -1),
            AffineOp::CeilDiv => self.quotient(lhs, rhs, is_positive, IntPredicate::Sgt, 1),
        }
    }

    fn binary(&mut self, op: OpKey, lhs: Value, rhs: Value) -> Value {
        arith::binary(self.rewriter, op, lhs, rhs)
    }

    fn compare_with_zero(&mut self, predicate: IntPredicate, value: Value) -> Value {
        let zero = arith::index_constant(self.rewriter, 0);
        arith::cmpi(self.rewriter, predicate, value, zero)
    }

    /// `remsi` has the sign of the dividend, and `mod` is never negative.
    fn modulo(&mut self, dividend: Value, modulus: Value) -> Value {
        let remainder = self.binary(arith::REMSI, dividend, modulus);
        let is_negative = self.compare_with_zero(IntPredicate::Slt, remainder);
        let raised = self.binary(arith::ADDI, remainder, modulus);
        arith::select(self.rewriter, is_negative, raised, remainder)
    }

    /// `divsi` rounds toward zero. It needs a correction if the fraction that it drops has the sign `dropped`.
    /// Nothing here overflows, as negating the dividend would for the least number.
    fn quotient(
        &mut self,
        dividend: Value,
        divisor: Value,
        is_positive: bool,
        dropped: IntPredicate,
        correction: i64,
    ) -> Value {
        let truncated = self.binary(arith::DIVSI, dividend, divisor);
        let mut fraction = self.binary(arith::REMSI, dividend, divisor);
        let zero = arith::index_constant(self.rewriter, 0);
        if !is_positive {
            let is_negative = arith::cmpi(self.rewriter, IntPredicate::Slt, divisor, zero);
            let negated = self.binary(arith::SUBI, zero, fraction);
            fraction = arith::select(self.rewriter, is_negative, negated, fraction);
        }
        let needs_correction = arith::cmpi(self.rewriter, dropped, fraction, zero);
        let correction = arith::index_constant(self.rewriter, correction);
        let corrected = self.binary(arith::ADDI, truncated, correction);
        arith::select(self.rewriter, needs_correction, corrected, truncated)
    }
}

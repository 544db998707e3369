//! `linearize_index` and `delinearize_index`.

use isopass_dialects::affine::{DelinearizeIndex, LinearizeIndex};
use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::shaped::{index_value, multiply};
use isopass_ir::{MatchResult, MixedList, Op, Pattern, Rewriter, Type, Value, ensure};
use smallvec::SmallVec;

pub(super) fn patterns() -> [Pattern; 2] {
    [
        Pattern::new("LowerLinearizeIndexOps", lower_linearize).root(LinearizeIndex::KEY),
        Pattern::new("LowerDelinearizeIndexOps", lower_delinearize).root(DelinearizeIndex::KEY),
    ]
}

/// `[a, b, c] by (B, C)` is `(a * B + b) * C + c`.
fn lower_linearize(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = LinearizeIndex::new(rewriter, op);
    let (indices, basis) = (this.multi_index().to_vec(), this.basis());
    ensure(!indices.contains(&this.linear_index()), "it is its own operand")?;
    let mut place = indices.first().copied().unwrap_or_else(|| arith::index_constant(rewriter, 0));
    for (&index, size) in indices.iter().skip(1).zip(basis.inner()) {
        let size = index_value(rewriter, size);
        let scaled = arith::binary(rewriter, arith::MULI, place, size);
        place = arith::binary(rewriter, arith::ADDI, scaled, index);
    }
    rewriter.replace_op(op, &[place]);
    Ok(())
}

/// Only the first index can be negative. It is split off with a division that rounds down, and what is left needs
/// no care for signs.
fn lower_delinearize(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = DelinearizeIndex::new(rewriter, op);
    let (place, count) = (this.linear_index(), this.multi_index().len());
    let sizes: MixedList = this.basis().inner().collect();
    if sizes.is_empty() {
        ensure(rewriter.defining_op(place) != Some(op), "it is its own operand")?;
        rewriter.replace_op(op, &[place][..count]);
        return Ok(());
    }
    let stride = multiply(rewriter, &sizes);
    let stride = index_value(rewriter, stride);
    let (first, mut rest) = divide_rounding_down(rewriter, place, stride);
    let mut indices = SmallVec::<[Value; 4]>::new();
    for &size in sizes[1..].iter().rev() {
        let size = index_value(rewriter, size);
        indices.push(arith::binary(rewriter, arith::REMUI, rest, size));
        rest = arith::binary(rewriter, arith::DIVUI, rest, size);
    }
    indices.extend([rest, first]);
    indices.reverse();
    rewriter.replace_op(op, &indices);
    Ok(())
}

/// The quotient and the remainder, for a positive divisor.
fn divide_rounding_down(rewriter: &mut Rewriter<'_>, dividend: Value, divisor: Value) -> (Value, Value) {
    let quotient = arith::binary(rewriter, arith::DIVSI, dividend, divisor);
    let remainder = arith::binary(rewriter, arith::REMSI, dividend, divisor);
    let zero = arith::index_constant(rewriter, 0);
    let is_negative = arith::cmpi(rewriter, IntPredicate::Slt, remainder, zero);
    let borrow = arith::cast(rewriter, arith::INDEX_CASTUI, is_negative, Type::INDEX);
    let raised = arith::binary(rewriter, arith::ADDI, remainder, divisor);
    (
        arith::binary(rewriter, arith::SUBI, quotient, borrow),
        arith::select(rewriter, is_negative, raised, remainder),
    )
}

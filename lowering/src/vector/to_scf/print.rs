//! Printing a vector as `( ( 1, 2 ), ( 3, 4 ) )`, an element at a time.

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::vector::{Dimension, Print, Punctuation, Vector};
use isopass_ir::{MatchResult, Op, Rewriter, Value, ensure};

use super::control::{guard, repeat};
use super::elements::element_at;
use crate::vector::build;

pub(super) fn lower(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Print::new(rewriter, op);
    let (source, ending) = (this.source().ok_or("it prints no value")?, this.punctuation());
    let mut vector = Vector::new(rewriter.ctx(), rewriter.ty(source)).ok_or("it prints a scalar")?;
    ensure(vector.rank() == 1 || vector.fixed_count().is_some(), "its rows cannot be laid end to end")?;
    let ctx = rewriter.ctx();
    let is_number = ctx.storage_width(vector.element).is_some() || ctx.float_format(vector.element).is_some();
    ensure(is_number, "its elements are not numbers")?;

    // Only a row can be indexed by a variable.
    let flat = match vector.rank() {
        1 => source,
        _ => build::reshape(rewriter, source, &[Dimension::fixed(build::count(&vector.dims))]),
    };
    if vector.rank() == 0 {
        vector.dims.push(Dimension::UNIT);
    }
    print_part(rewriter, flat, &vector.dims, None);
    if ending != Punctuation::Nothing {
        print(rewriter, None, ending);
    }
    rewriter.erase_op(op);
    Ok(())
}

/// Prints the part with these dimensions that has `number` others before it.
fn print_part(rewriter: &mut Rewriter<'_>, flat: Value, dims: &[Dimension], number: Option<Value>) {
    let Some((&dim, inner)) = dims.split_first() else {
        let element = number.map(|number| element_at(rewriter, flat, number));
        return print(rewriter, element, Punctuation::Nothing);
    };
    let start = number.map(|number| {
        let size = arith::index_constant(rewriter, dim.size);
        arith::binary(rewriter, arith::MULI, number, size)
    });
    print(rewriter, None, Punctuation::Open);
    repeat(rewriter, dim, None, |rewriter, index, _| {
        let zero = arith::index_constant(rewriter, 0);
        let follows_another = arith::cmpi(rewriter, IntPredicate::Ne, index, zero);
        guard(rewriter, Some(follows_another), None, |rewriter| {
            print(rewriter, None, Punctuation::Comma);
            None
        });
        let number = start.map_or(index, |start| arith::binary(rewriter, arith::ADDI, start, index));
        print_part(rewriter, flat, inner, Some(number));
        None
    });
    print(rewriter, None, Punctuation::Close);
}

fn print(rewriter: &mut Rewriter<'_>, value: Option<Value>, punctuation: Punctuation) {
    Print::build(rewriter, value).set(Print::PUNCTUATION, punctuation).finish();
}

//! From mixed lists to `index` values, and back.

use isopass_ir::{Body, Mixed, MixedList, Rewriter, Value};
use smallvec::SmallVec;

use super::LEAST_STATIC;
use crate::arith;

/// The entry as a value. A number becomes a constant.
pub fn index_value(rewriter: &mut Rewriter<'_>, entry: Mixed) -> Value {
    match entry {
        Mixed::Static(number) => arith::index_constant(rewriter, number),
        Mixed::Dynamic(value) => value,
    }
}

/// A value for each entry.
pub fn index_values(rewriter: &mut Rewriter<'_>, entries: &[Mixed]) -> SmallVec<[Value; 4]> {
    entries.iter().map(|&entry| index_value(rewriter, entry)).collect()
}

/// The values as a list in which constants are static.
pub fn mixed_list_of(body: &Body, values: impl IntoIterator<Item = Value>) -> MixedList {
    values.into_iter().map(|value| Mixed::Dynamic(value).folded(body, LEAST_STATIC)).collect()
}

/// The product of sizes. It builds ops only if some are dynamic.
pub fn multiply(rewriter: &mut Rewriter<'_>, sizes: &[Mixed]) -> Mixed {
    let numbers = sizes.iter().filter(|size| size.value().is_none()).map(|size| size.number());
    let known = numbers.fold(1, i64::wrapping_mul);
    let values = sizes.iter().filter_map(|size| size.value());
    match values.reduce(|so_far, size| arith::binary(rewriter, arith::MULI, so_far, size)) {
        None => Mixed::Static(known.max(0)),
        Some(unknown) if known == 1 => Mixed::Dynamic(unknown),
        Some(unknown) => {
            let known = arith::index_constant(rewriter, known);
            Mixed::Dynamic(arith::binary(rewriter, arith::MULI, unknown, known))
        }
    }
}

//! Arithmetic on sizes, strides and offsets that may be [`DYNAMIC`].

use isopass_ir::DYNAMIC;

/// The least number that can be static.
pub const LEAST_STATIC: i64 = DYNAMIC + 1;

/// How many of the numbers are dynamic.
#[inline]
pub fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Whether the two can be one number at run time.
pub fn compatible(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether the two can be one shape at run time.
pub fn all_compatible(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(a, b))
}

/// Wraps as `index` does. Zero times anything is zero.
pub fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.wrapping_mul(b),
    }
}

/// Wraps as `index` does.
pub fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.wrapping_add(b) }
}

/// Dynamic if any size is.
pub fn product(sizes: &[i64]) -> i64 {
    if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, times) }
}

/// Whether each number is dynamic or at least 0.
pub fn are_natural(numbers: &[i64]) -> bool {
    numbers.iter().all(|&number| number >= 0 || number == DYNAMIC)
}

/// Whether the number of elements tells each of the sizes. Two dynamic sizes can share it out in several ways, and
/// beside a size of 0 a dynamic one can be anything.
pub fn settle_each_other(sizes: &[i64]) -> bool {
    count_dynamic(sizes) + usize::from(sizes.contains(&0)) < 2
}

//! Division.

use super::real::{Complex, Truth};

/// Overflows as soon as the square of the divisor does.
pub(super) fn schoolbook<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    let norm = w.re * w.re + w.im * w.im;
    times_conjugate(z, w).map(|part| part / norm)
}

/// Smith's method, and where that gives only NaNs, the infinity or zero that Annex G of the C standard asks for.
pub(super) fn careful<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    let quotient = smith(z, w);
    let infinity = z.re.constant(f64::INFINITY);
    let ((z_is_infinite, z_direction), (w_is_infinite, w_direction)) = (at_infinity(z), at_infinity(w));

    // A part that is NaN, or both sides infinite, still gives NaN in these products.
    let vanishing = times_conjugate(z, w_direction).map(|part| part * 0.0);
    let unbounded = times_conjugate(z_direction, w).map(|part| part * infinity);
    let signed_infinity = infinity.with_sign_of(w.re);
    let by_zero = z.map(|part| part * signed_infinity);

    let limit = w_is_infinite.select_both(vanishing, z_is_infinite.select_both(unbounded, quotient));
    let limit = w.is_zero().select_both(by_zero, limit);
    (quotient.re.is_nan() & quotient.im.is_nan()).select_both(limit, quotient)
}

/// Scales both sides by the larger part of the divisor, so that nothing is squared.
fn smith<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    let is_steep = w.re.abs().is_below(w.im.abs());
    let (large, small) = (is_steep.select(w.im, w.re), is_steep.select(w.re, w.im));
    let ratio = small / large;
    let denominator = large + small * ratio;
    let scaled = z.map(|part| part * ratio);
    let steep = Complex { re: scaled.re + z.im, im: scaled.im - z.re };
    let flat = Complex { re: z.re + scaled.im, im: z.im - scaled.re };
    is_steep.select_both(steep, flat).map(|part| part / denominator)
}

fn times_conjugate<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    Complex { re: z.re * w.re + z.im * w.im, im: z.im * w.re - z.re * w.im }
}

/// Whether a part is infinite, and the number with ±1 for each such part and ±0 for the other.
fn at_infinity(z: Complex<'_>) -> (Truth<'_>, Complex<'_>) {
    let (one, zero) = (z.re.constant(1.0), z.re.constant(0.0));
    let [re_is_infinite, im_is_infinite] = [z.re, z.im].map(|part| part.abs().is(f64::INFINITY));
    let direction = Complex {
        re: re_is_infinite.select(one, zero).with_sign_of(z.re),
        im: im_is_infinite.select(one, zero).with_sign_of(z.im),
    };
    (re_is_infinite | im_is_infinite, direction)
}

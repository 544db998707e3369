//! The elementary functions, with their principal values. The formulas avoid squaring large parts, and subtracting
//! nearly equal numbers.

use super::division;
use super::real::{Complex, Real};

pub(super) fn abs(z: Complex<'_>) -> Real<'_> {
    let sizes = z.map(Real::abs);
    let (large, small) = (sizes.re.max(sizes.im), sizes.re.min(sizes.im));
    let ratio = small / large;
    let length = large * (ratio * ratio + 1.0).sqrt();
    // The ratio is NaN if both parts are zero or both are infinite.
    length.is_nan().select(small, length)
}

pub(super) fn angle(z: Complex<'_>) -> Real<'_> {
    z.im.atan2(z.re)
}

pub(super) fn sign(z: Complex<'_>) -> Complex<'_> {
    let length = abs(z);
    length.is(0.0).select_both(z, z.map(|part| part / length))
}

/// `e^x` may overflow although its product with a sine does not. Then it is applied in two halves.
pub(super) fn exp(z: Complex<'_>) -> Complex<'_> {
    let (whole, half) = (z.re.exp(), (z.re * 0.5).exp());
    let overflows = whole.is(f64::INFINITY);
    let turn = Complex { re: z.im.cos(), im: z.im.sin() };
    let power = turn.map(|part| overflows.select(part * half * half, part * whole));
    Complex { re: power.re, im: z.im.is(0.0).select(z.im, power.im) }
}

/// `e^x cos y - 1 = expm1(x) cos y - 2 sin²(y / 2)`
pub(super) fn expm1(z: Complex<'_>) -> Complex<'_> {
    let half_sine = (z.im * 0.5).sin();
    let re = z.re.expm1() * z.im.cos() - half_sine * half_sine * 2.0;
    Complex { re, im: z.im.is(0.0).select(z.im, z.re.exp() * z.im.sin()) }
}

pub(super) fn log(z: Complex<'_>) -> Complex<'_> {
    Complex { re: abs(z).log(), im: angle(z) }
}

/// `log |w| = log(large) + log1p(ratio²) / 2` for `w = 1 + z`. If the large part is `1 + x`, its logarithm needs no sum.
pub(super) fn log1p(z: Complex<'_>) -> Complex<'_> {
    let w = Complex { re: z.re + 1.0, im: z.im };
    let sizes = w.map(Real::abs);
    let (large, small) = (sizes.re.max(sizes.im), sizes.re.min(sizes.im));
    let log_of_large = sizes.im.is_below(w.re).select(z.re.log1p(), large.log());
    let ratio = small / large;
    let correction = (ratio * ratio).log1p() * 0.5;
    Complex { re: ratio.is_nan().select(log_of_large, log_of_large + correction), im: angle(w) }
}

pub(super) fn sqrt(z: Complex<'_>) -> Complex<'_> {
    root_and_half_length(z).0
}

/// `1 / sqrt(z) = conj(sqrt(z)) / |z|`
pub(super) fn rsqrt(z: Complex<'_>) -> Complex<'_> {
    let (root, half_length) = root_and_half_length(z);
    let conjugate = Complex { re: root.re, im: -root.im };
    let (zero, infinity) = (z.re.constant(0.0), z.re.constant(f64::INFINITY));
    let inverse = conjugate.map(|part| part * 0.5 / half_length);
    let inverse =
        half_length.equals(infinity).select_both(conjugate.map(|part| zero.with_sign_of(part)), inverse);
    Complex { re: half_length.is(0.0).select(infinity, inverse.re), im: inverse.im }
}

/// The larger part of the root is `sqrt((|z| + |x|) / 2)`, and twice the product of both parts is `y`.
fn root_and_half_length(z: Complex<'_>) -> (Complex<'_>, Real<'_>) {
    let (half, zero) = (z.map(|part| part * 0.5), z.re.constant(0.0));
    let half_length = abs(half);
    let sum = half_length + half.re.abs();
    let quarter_of_sum = half_length * 0.25 + half.re.abs() * 0.25;
    let large = sum.is(f64::INFINITY).select(quarter_of_sum.sqrt() * 2.0, sum.sqrt());
    let height = half.im.abs();
    let small = large.is(0.0).select(zero, height / large);
    let small = height.is(f64::INFINITY).select(height, small);
    let is_left = z.re.is_below(zero);
    let root =
        Complex { re: is_left.select(small, large), im: is_left.select(large, small).with_sign_of(z.im) };
    (root, half_length)
}

pub(super) fn sin(z: Complex<'_>) -> Complex<'_> {
    Complex { re: z.re.sin() * z.im.cosh(), im: z.re.cos() * z.im.sinh() }
}

pub(super) fn cos(z: Complex<'_>) -> Complex<'_> {
    Complex { re: z.re.cos() * z.im.cosh(), im: -(z.re.sin() * z.im.sinh()) }
}

/// `tanh z = (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y)`. Far from the axis, the real part is that of `tanh x`.
pub(super) fn tanh(z: Complex<'_>) -> Complex<'_> {
    let (sinh, cos, limit) = (z.re.sinh(), z.im.cos(), z.re.tanh());
    let denominator = sinh * sinh + cos * cos;
    let re = limit.abs().is(1.0).select(limit, sinh * z.re.cosh() / denominator);
    Complex { re, im: z.im.sin() * cos / denominator }
}

/// Swapping the parts turns `tan` into `tanh`.
pub(super) fn tan(z: Complex<'_>) -> Complex<'_> {
    let swapped = tanh(Complex { re: z.im, im: z.re });
    Complex { re: swapped.im, im: swapped.re }
}

/// `exp(w log z)`, with the length raised by `powf`, which keeps its digits.
pub(super) fn pow<'f>(z: Complex<'f>, w: Complex<'f>) -> Complex<'f> {
    let (zero, one) = (z.re.constant(0.0), z.re.constant(1.0));
    let (length, turn) = (abs(z), angle(z));
    let new_length = length.pow(w.re) * (-(w.im * turn)).exp();
    let new_turn = w.re * turn + w.im.is(0.0).select(zero, w.im * length.log());
    let power = Complex {
        re: new_length * new_turn.cos(),
        im: new_turn.is(0.0).select(new_turn, new_length * new_turn.sin()),
    };
    let power = new_length.is(0.0).select_both(Complex { re: zero, im: zero }, power);
    w.is_zero().select_both(Complex { re: one, im: zero }, power)
}

/// `atan2(y, x) = -i log((x + iy) / sqrt(x² + y²))`
pub(super) fn atan2<'f>(y: Complex<'f>, x: Complex<'f>) -> Complex<'f> {
    let point = Complex { re: x.re - y.im, im: x.im + y.re };
    let logarithm = log(division::careful(point, sqrt(x * x + y * y)));
    Complex { re: logarithm.im, im: -logarithm.re }
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::FloatFormat::{BF16, F16, F32, F64, F80, F128};
use super::{Float, FloatFormat, Rounding, Status};
use crate::num::Int;

fn text(value: Float) -> String {
    let mut out = Vec::new();
    value.write(&mut out);
    String::from_utf8(out).unwrap()
}

fn tiny_formats() -> impl Iterator<Item = FloatFormat> {
    FloatFormat::ALL.iter().copied().filter(|format| format.width() <= 8)
}

fn all_values(format: FloatFormat) -> impl Iterator<Item = Float> {
    (0..1 << format.width()).map(move |bits| Float::from_bits(format, bits))
}

fn assert_same(name: &str, got: Float, want: Float, operands: [Float; 2]) {
    assert!(got == want || (got.is_nan() && want.is_nan()), "{name} of {operands:?}: {got:?}, not {want:?}");
}

/// The exact routines against the ones that use the host's `f64`.
fn check_soft_arithmetic(a: Float, b: Float) {
    assert_same("add", a.soft_add(b), a.add(b), [a, b]);
    assert_same("mul", a.soft_mul(b), a.mul(b), [a, b]);
    assert_same("div", a.soft_div(b), a.div(b), [a, b]);
    assert_same("rem", a.soft_rem(b), a.rem(b), [a, b]);
    assert_eq!(a.compare(b), a.to_f64().partial_cmp(&b.to_f64()));
}

fn check_text_round_trip(value: Float) {
    let printed = text(value);
    let read = match printed.strip_prefix("0x") {
        Some(hex) => Float::from_bits(value.format(), u128::from_str_radix(hex, 16).unwrap()),
        None => {
            let digits = printed.trim_start_matches('-').as_bytes();
            Float::parse_decimal(value.format(), digits, printed.starts_with('-')).unwrap()
        }
    };
    assert_eq!(read, value, "{printed}");
}

#[test]
fn every_tiny_pair_agrees_with_the_host() {
    for format in tiny_formats() {
        all_values(format).for_each(|a| all_values(format).for_each(|b| check_soft_arithmetic(a, b)));
    }
}

#[test]
fn every_narrow_value_survives_text_and_widening() {
    for format in tiny_formats().chain([F16, BF16]) {
        for value in all_values(format) {
            check_text_round_trip(value);
            if value.is_finite() {
                let (wide, status) = value.convert(F80, Rounding::TowardZero);
                assert_eq!(status, Status::Exact);
                assert_eq!(wide.convert(format, Rounding::TowardPositive), (value, Status::Exact));
            }
        }
    }
}

#[test]
fn values_between_tiny_neighbours_round_by_the_mode() {
    for format in tiny_formats() {
        let finite: Vec<Float> =
            all_values(format).take_while(|v| v.is_finite() && !v.is_negative()).collect();
        for &[low, high] in finite.array_windows() {
            let round = |fraction: f64, rounding| {
                let between = low.to_f64() + (high.to_f64() - low.to_f64()) * fraction;
                let (value, status) = Float::from_f64(F64, between).convert(format, rounding);
                assert_eq!(status, Status::Inexact);
                value
            };
            // Without fraction bits, the lower neighbour's significand is always odd.
            let even = if low.bits() % 2 == 0 && format.precision() > 1 { low } else { high };
            assert_eq!(round(0.5, Rounding::NearestEven), even);
            assert_eq!(round(0.5, Rounding::NearestAway), high);
            assert_eq!((round(0.49, Rounding::NearestAway), round(0.51, Rounding::NearestEven)), (low, high));
            assert_eq!((round(0.9, Rounding::TowardZero), round(0.9, Rounding::TowardNegative)), (low, low));
            assert_eq!(round(0.1, Rounding::TowardPositive), high);
        }
    }
}

#[test]
fn largest_values_are_the_published_ones() {
    let largest =
        |name: &str| Float::largest(FloatFormat::from_name(name.as_bytes()).unwrap(), false).to_f64();
    let names = ["f16", "f8E5M2", "f8E4M3", "f8E4M3FN", "f8E4M3B11FNUZ", "f8E3M4", "f6E2M3FN", "f4E2M1FN"];
    assert_eq!(names.map(largest), [65504.0, 57344.0, 240.0, 448.0, 30.0, 15.5, 7.5, 6.0]);
    assert_eq!(largest("f8E8M0FNU"), 2f64.powi(127));
}

#[test]
fn each_printed_form_is_chosen() {
    assert_eq!(text(Float::from_f64(F32, -1.5)), "-1.500000e+00");
    assert_eq!(text(Float::from_f64(F64, 0.7)), "0.69999999999999996");
    assert_eq!(text(Float::from_f64(F32, f32::MAX.into())), "3.40282347E+38");
    assert_eq!(text(Float::from_f64(F32, 16777216.0)), "0x4B800000");
    assert_eq!(text(Float::inf(F16, true)), "0xFC00");
    assert_eq!(text(Float::nan(F80)), "0x7FFFC000000000000000");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn doubles_agree_with_the_host(a: u64, flips: u64, close in 0..16u32, c: u64) {
        let bits = [a, a ^ flips >> close, c];
        let ([a, b, c], [x, y, z]) = (bits.map(f64::from_bits), bits.map(|bits| Float::from_bits(F64, bits.into())));
        let double = |value| Float::from_f64(F64, value);
        check_soft_arithmetic(x, y);
        check_text_round_trip(x);
        assert_same("fma", x.fma(y, z), double(a.mul_add(b, c)), [x, y]);
        assert_same("narrow", x.convert(F32, Rounding::NearestEven).0, Float::from_f64(F32, a), [x, x]);
        let [wide_x, wide_y] = [x, y].map(|value| value.convert(F128, Rounding::NearestEven).0);
        assert_same("wide mul", double(wide_x.mul(wide_y).to_f64()), double(a * b), [x, y]);
    }

    #[test]
    fn singles_agree_with_the_host(a: u32, flips: u32, close in 0..12u32) {
        let bits = [a, a ^ flips >> close];
        let ([a, b], [x, y]) = (bits.map(f32::from_bits), bits.map(|bits| Float::from_bits(F32, bits.into())));
        let single = |value: f32| Float::from_bits(F32, value.to_bits().into());
        check_soft_arithmetic(x, y);
        check_text_round_trip(x);
        assert_same("sub", x.sub(y), single(a - b), [x, y]);
        assert_same("div", x.div(y), single(a / b), [x, y]);
        assert_same("floor", x.round_to_integral(Rounding::TowardNegative), single(a.floor()), [x, x]);
        assert_same("round", x.round_to_integral(Rounding::NearestAway), single(a.round()), [x, x]);
        let fits = (-2147483648.0..2147483648.0).contains(&a);
        assert_eq!(x.to_int(32, true), fits.then(|| Int::from_i64(32, a as i64)));
    }

    #[test]
    fn integers_convert_as_on_the_host(bits: u128, shorten in 0..128u32) {
        let (bits, signed) = (bits >> shorten, bits as i128 >> shorten);
        let unsigned = Float::from_int(F32, &Int::from_u128(128, bits), false);
        assert_eq!(unsigned.to_f64(), f64::from(bits as f32));
        let wide = Int::from_u128(128, signed as u128).sext(300).shl(100);
        assert_eq!(Float::from_int(F64, &wide, true).to_f64(), signed as f64 * 2f64.powi(100));
    }
}

#[test]
fn wide_literals_are_rounded_once() {
    let bits = |format, text: &str| Float::parse_decimal(format, text.as_bytes(), false).unwrap().bits();
    assert_eq!(bits(F80, "0.1"), 0x3FFB_CCCC_CCCC_CCCC_CCCD);
    assert_eq!(bits(F128, "0.1"), 0x3FFB_9999_9999_9999_9999_9999_9999_999A);
    assert_eq!(bits(F128, "6.5e-4966"), 1);
    assert_eq!(bits(F80, "1.18973149535723176502e+4932"), Float::largest(F80, false).bits());
    assert_eq!(bits(F80, "1.0e99999999999999999999999"), Float::inf(F80, false).bits());
    assert_eq!(bits(F80, "1.0e-99999999999999999999999"), 0);
    assert_eq!(bits(F128, "000.000e7"), 0);
    // 2^64 + 1 lies midway between two values, so a digit far behind it decides.
    let tie = format!("18446744073709551617.{}", "0".repeat(20_000));
    assert_eq!(bits(F80, &tie), 0x403F_8000_0000_0000_0000);
    assert_eq!(bits(F80, &(tie + "1")), 0x403F_8000_0000_0000_0001);
}

#[test]
fn wide_values_survive_printing_and_reading() {
    let mut bits = 1u128;
    for format in [F80, F128].repeat(200) {
        bits = bits.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
        let (value, mut text) = (Float::from_bits(format, bits), Vec::new());
        if !value.write(&mut text) {
            let digits = text.strip_prefix(b"-").unwrap_or(&text);
            assert_eq!(Float::parse_decimal(format, digits, value.is_negative()), Some(value));
        }
    }
}

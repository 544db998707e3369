use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Int;

fn wrap(width: u32, value: i128) -> Int {
    let magnitude = Int::from_u128(width, value.unsigned_abs());
    if value < 0 { magnitude.neg() } else { magnitude }
}

fn decimal(value: &Int, signed: bool) -> String {
    let mut out = Vec::new();
    value.write_decimal(signed, &mut out);
    String::from_utf8(out).unwrap()
}

/// Checks every operation on two signed values of a width below 127 against `i128`.
fn check_against_i128(width: u32, a: i128, b: i128) {
    let (modulus, half) = (1i128 << width, 1i128 << (width - 1));
    let (ua, ub) = (a.rem_euclid(modulus), b.rem_euclid(modulus));
    let (x, y) = (wrap(width, a), wrap(width, b));
    let same = |name: &str, got: Option<Int>, want: Option<i128>| {
        let want = want.map(|value| value.rem_euclid(modulus) as u128);
        assert_eq!(got.map(|value| value.to_u128().unwrap()), want, "{name} of {a}, {b} at i{width}");
    };
    let checked = |(value, overflow): (Int, bool)| (!overflow).then_some(value);
    let signed = |value: Option<i128>| value.filter(|value| (-half..half).contains(value));
    let unsigned = |value: Option<i128>| value.filter(|value| (0..modulus).contains(value));
    let floor = |a: i128, b: i128| (a * b.signum()).checked_div_euclid(b.abs());

    same("add", Some(x.add(&y)), Some(a + b));
    same("sub", Some(x.sub(&y)), Some(a - b));
    same("mul", Some(x.mul(&y)), Some(a.wrapping_mul(b)));
    same("and", Some(x.and(&y)), Some(a & b));
    same("or", Some(x.or(&y)), Some(a | b));
    same("xor", Some(x.xor(&y)), Some(a ^ b));
    same("not", Some(x.not()), Some(!a));
    same("abs", Some(x.abs()), Some(a.abs()));
    same("sadd", checked(x.sadd_overflow(&y)), signed(Some(a + b)));
    same("ssub", checked(x.ssub_overflow(&y)), signed(Some(a - b)));
    same("smul", checked(x.smul_overflow(&y)), signed(a.checked_mul(b)));
    same("uadd", checked(x.uadd_overflow(&y)), unsigned(Some(ua + ub)));
    same("usub", checked(x.usub_overflow(&y)), unsigned(Some(ua - ub)));
    same("umul", checked(x.umul_overflow(&y)), unsigned(ua.checked_mul(ub)));
    same("udiv", x.udiv(&y), ua.checked_div(ub));
    same("urem", x.urem(&y), ua.checked_rem(ub));
    same("sdiv", x.sdiv(&y), signed(a.checked_div(b)));
    same("srem", x.srem(&y), a.checked_rem(b));
    same("udiv_ceil", x.udiv_ceil(&y), (ua + ub - 1).checked_div(ub));
    same("sdiv_floor", x.sdiv_floor(&y), signed(floor(a, b)));
    same("sdiv_ceil", x.sdiv_ceil(&y), signed(floor(-a, b).map(|quotient| -quotient)));
    if let Some(product) = a.checked_mul(b) {
        same("smul_high", Some(x.smul_high(&y)), Some(product >> width));
    }
    if let Some(product) = ua.checked_mul(ub) {
        same("umul_high", Some(x.umul_high(&y)), Some(product >> width));
    }

    let amount = (ub % i128::from(width + 1)) as u32;
    same("shl", Some(x.shl(amount)), Some(a << amount));
    same("lshr", Some(x.lshr(amount)), Some(ua >> amount));
    same("ashr", Some(x.ashr(amount)), Some(a >> amount));

    assert_eq!((x.scmp(&y), x.ucmp(&y)), (a.cmp(&b), ua.cmp(&ub)));
    assert_eq!((x.to_i64(), x.to_u64()), (a.try_into().ok(), ua.try_into().ok()));
    assert_eq!((x.is_signed_min(), x.is_signed_max()), (a == -half, a == half - 1));
    assert_eq!(
        (x.is_zero(), x.is_one(), x.is_all_ones(), x.is_negative()),
        (a == 0, ua == 1, a == -1, a < 0)
    );
    assert_eq!(x.leading_zeros(), ua.leading_zeros() - (128 - width));
    assert_eq!((x.trailing_zeros(), x.count_ones()), (ua.trailing_zeros().min(width), ua.count_ones()));
    assert_eq!((x.sext(128).to_u128(), x.zext(128).to_u128()), (Some(a as u128), Some(ua as u128)));
    assert_eq!(x.sext(200).trunc(width), x);
    assert_eq!((decimal(&x, true), decimal(&x, false)), (a.to_string(), ua.to_string()));
    assert_eq!(Int::parse_magnitude(ua.to_string().as_bytes(), 10), Some(x.trunc(x.active_bits())));

    let mut bytes = vec![7];
    x.write_le_bytes(&mut bytes);
    assert_eq!(bytes[1..], ua.to_le_bytes()[..width.div_ceil(8) as usize]);
    assert_eq!(Int::from_le_bytes(width, &a.to_le_bytes()), x);
}

#[test]
fn every_narrow_pair_agrees_with_i128() {
    for width in 1..=6 {
        let values = -(1 << (width - 1))..1 << (width - 1);
        values.clone().for_each(|a| values.clone().for_each(|b| check_against_i128(width, a, b)));
    }
}

#[test]
fn extremes_around_the_word_size_agree_with_i128() {
    for width in [32, 63, 64, 65, 126] {
        let max = (1i128 << (width - 1)) - 1;
        assert_eq!((Int::signed_max(width), Int::signed_min(width)), (wrap(width, max), wrap(width, !max)));
        let values = [!max, -max, -2, -1, 0, 1, 2, max];
        values.iter().for_each(|&a| values.iter().for_each(|&b| check_against_i128(width, a, b)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_width_agrees_with_i128(width in 1..127u32, a: i128, b: i128, shorten in 0..64u32) {
        check_against_i128(width, a >> (128 - width), b >> (128 - width) >> shorten);
    }
}

#[test]
fn width_zero_has_one_value() {
    let zero = Int::zero(0);
    for value in
        [Int::one(0), Int::all_ones(0), Int::signed_min(0), Int::signed_max(0), zero.not(), zero.ashr(1)]
    {
        assert_eq!(value, zero);
    }
    assert_eq!((zero.to_i64(), zero.is_negative(), zero.sdiv(&zero)), (Some(0), false, None));
    assert_eq!(zero.sext(70), Int::zero(70));
}

#[test]
fn the_widest_type_wraps() {
    let minus_one = Int::all_ones(Int::MAX_WIDTH);
    assert_eq!(decimal(&minus_one, true), "-1");
    assert!(minus_one.mul(&minus_one).is_one());
    assert!(minus_one.shl(u32::MAX).is_zero());
}

#[test]
fn magnitudes_parse_at_their_smallest_width() {
    assert_eq!(Int::parse_magnitude(b"000", 10), Some(Int::zero(0)));
    assert_eq!(Int::parse_magnitude(b"0fF", 16), Some(Int::all_ones(8)));
    assert_eq!(Int::parse_magnitude(b"18446744073709551616", 10), Some(Int::signed_min(65)));
    let long = "1234567".repeat(1500);
    assert_eq!(decimal(&Int::parse_magnitude(long.as_bytes(), 10).unwrap(), false), long);
}

#[test]
fn malformed_and_oversized_magnitudes_are_refused() {
    for text in ["", "-1", "+1", "1_0", "a", "99999999999999999999999_9", &"9".repeat(5_100_000)] {
        assert_eq!(Int::parse_magnitude(text.as_bytes(), 10), None);
    }
}

#[test]
#[should_panic(expected = "differ in width")]
fn mixed_widths_panic() {
    Int::one(8).add(&Int::one(9));
}

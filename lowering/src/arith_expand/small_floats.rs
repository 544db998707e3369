//! Casts from and to small float formats, done on the bits of an `f32`.

use isopass_dialects::arith::{
    self, Cast, FloatPredicate, IntPredicate, RoundingMode, ScalingExtF, ScalingTruncF,
};
use isopass_ir::def::OpKey;
use isopass_ir::num::FloatFormat;
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Type, Value, ensure};

use super::check_has_constants;
use super::extremes::bits_of;

const MANTISSA_BITS: i64 = 23;
const QUIET_NAN: i64 = 0x7fc0_0000;

pub(super) fn scaled() -> [Pattern; 2] {
    [
        Pattern::new("ScalingExtFOpConverter", expand_scaled_extension).root(arith::SCALING_EXTF),
        Pattern::new("ScalingTruncFOpConverter", expand_scaled_truncation).root(arith::SCALING_TRUNCF),
    ]
}

pub(super) fn bf16() -> [Pattern; 2] {
    [
        extension("BFloat16ExtFOpConverter", FloatFormat::BF16, |ints, bits| ints.by(arith::SHLI, bits, 16)),
        truncation("BFloat16TruncFOpConverter", FloatFormat::BF16, to_bf16),
    ]
}

pub(super) fn f4e2m1() -> [Pattern; 2] {
    [
        extension("F4E2M1ExtFOpConverter", FloatFormat::F4E2M1FN, from_f4e2m1),
        truncation("F4E2M1TruncFOpConverter", FloatFormat::F4E2M1FN, to_f4e2m1),
    ]
}

pub(super) fn f8e8m0() -> [Pattern; 2] {
    [
        extension("F8E8M0ExtFOpConverter", FloatFormat::F8E8M0FNU, from_f8e8m0),
        // A scale is the exponent of a number, so this rounds toward zero.
        truncation("F8E8M0TruncFOpConverter", FloatFormat::F8E8M0FNU, |ints, _, bits| {
            ints.by(arith::SHRUI, bits, MANTISSA_BITS)
        }),
    ]
}

fn format_of(body: &Body, value: Value) -> FloatFormat {
    body.ctx().float_format(body.ctx().scalar_type(body.ty(value))).expect("the value holds floats")
}

/// Builds a cast to another element type.
fn cast_to(rewriter: &mut Rewriter<'_>, op: OpKey, value: Value, element: Type) -> Value {
    let ty = rewriter.ctx().with_element_type(rewriter.ty(value), element);
    arith::cast(rewriter, op, value, ty)
}

/// Builds a cast to a wider or a narrower format, or nothing for one of the same width.
fn resize(rewriter: &mut Rewriter<'_>, value: Value, to: FloatFormat) -> Value {
    let (from, element) = (format_of(rewriter, value), rewriter.ctx().float_type(to));
    match from.width().cmp(&to.width()) {
        std::cmp::Ordering::Less => cast_to(rewriter, arith::EXTF, value, element),
        std::cmp::Ordering::Greater => cast_to(rewriter, arith::TRUNCF, value, element),
        std::cmp::Ordering::Equal => value,
    }
}

/// Builds the power of two that a scale stands for, in a format.
fn scale_in(rewriter: &mut Rewriter<'_>, scale: Value, format: FloatFormat) -> Result<Value, &'static str> {
    let (given, exponent) = (format_of(rewriter, scale), FloatFormat::F8E8M0FNU);
    if (given != exponent && given.width() < 16) || format.width() <= exponent.width() {
        return Err("the scale does not convert through f8E8M0FNU");
    }
    let scale = resize(rewriter, scale, exponent);
    Ok(resize(rewriter, scale, format))
}

fn expand_scaled_extension(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = ScalingExtF::new(rewriter, op);
    let (input, scale, format) = (this.r#in(), this.scale(), format_of(rewriter, this.out()));
    let scale = scale_in(rewriter, scale, format)?;
    let extended = resize(rewriter, input, format);
    let product = arith::binary(rewriter, arith::MULF, extended, scale);
    rewriter.replace_op(op, &[product]);
    Ok(())
}

fn expand_scaled_truncation(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = ScalingTruncF::new(rewriter, op);
    let (input, scale, rounding, ty) =
        (this.r#in(), this.scale(), this.roundingmode(), this.type_of(this.out()));
    let format = format_of(rewriter, input);
    let scale = scale_in(rewriter, scale, format)?;
    let quotient = arith::binary(rewriter, arith::DIVF, input, scale);
    let truncation = rewriter.build(arith::TRUNCF).operand(quotient).result(ty);
    truncation.set(arith::TruncF::ROUNDINGMODE, rounding).replace(op);
    Ok(())
}

/// Builds ops on `i32` values of one shape.
struct Ints<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    ty: Type,
}

impl Ints<'_, '_> {
    fn number(&mut self, number: i64) -> Value {
        arith::int_constant(self.rewriter, self.ty, number)
    }

    fn binary(&mut self, op: OpKey, lhs: Value, rhs: Value) -> Value {
        arith::binary(self.rewriter, op, lhs, rhs)
    }

    fn by(&mut self, op: OpKey, value: Value, number: i64) -> Value {
        let number = self.number(number);
        self.binary(op, value, number)
    }

    /// `tested predicate limit ? chosen : otherwise`
    fn choose(
        &mut self,
        (tested, predicate, limit): (Value, IntPredicate, i64),
        chosen: i64,
        otherwise: Value,
    ) -> Value {
        let (limit, chosen) = (self.number(limit), self.number(chosen));
        let holds = arith::cmpi(self.rewriter, predicate, tested, limit);
        arith::select(self.rewriter, holds, chosen, otherwise)
    }
}

/// `widen` turns the bits of the format, in an `i32`, into those of an `f32`.
fn extension(
    name: &'static str,
    format: FloatFormat,
    widen: fn(&mut Ints<'_, '_>, Value) -> Value,
) -> Pattern {
    let pattern = Pattern::new(name, move |rewriter, op| {
        let this = Cast::new(rewriter, op);
        let (input, target) = (this.r#in(), format_of(rewriter, this.out()));
        ensure(format_of(rewriter, input) == format, "it extends another format")?;
        ensure(target == FloatFormat::F32 || target.width() != 32, "no cast leads from f32 to its result")?;
        check_has_constants(rewriter, rewriter.ty(input))?;
        let narrow = bits_of(rewriter, input);
        let bits = cast_to(rewriter, arith::EXTUI, narrow, Type::I32);
        let ty = rewriter.ty(bits);
        let wide = widen(&mut Ints { rewriter, ty }, bits);
        let single = cast_to(rewriter, arith::BITCAST, wide, Type::F32);
        let result = resize(rewriter, single, target);
        rewriter.replace_op(op, &[result]);
        Ok(())
    });
    pattern.root(arith::EXTF)
}

/// `narrow` gets an `f32` and its bits, and gives those of the format in an `i32`.
fn truncation(
    name: &'static str,
    format: FloatFormat,
    narrow: fn(&mut Ints<'_, '_>, Value, Value) -> Value,
) -> Pattern {
    let pattern = Pattern::new(name, move |rewriter, op| {
        let this = arith::TruncF::new(rewriter, op);
        let (input, result) = (this.r#in(), this.type_of(this.out()));
        let source = format_of(rewriter, input);
        ensure(format_of(rewriter, this.out()) == format, "it gives another format")?;
        ensure(
            this.roundingmode().is_none_or(|mode| mode == RoundingMode::ToNearestEven),
            "it rounds another way",
        )?;
        ensure(source == FloatFormat::F32 || source.width() < 32, "going through f32 would round twice")?;
        check_has_constants(rewriter, result)?;
        let single = resize(rewriter, input, FloatFormat::F32);
        let bits = bits_of(rewriter, single);
        let (ty, small) = (rewriter.ty(bits), rewriter.ctx().int_type(format.width()));
        let narrowed = narrow(&mut Ints { rewriter, ty }, single, bits);
        let cut = cast_to(rewriter, arith::TRUNCI, narrowed, small);
        let value = arith::cast(rewriter, arith::BITCAST, cut, result);
        rewriter.replace_op(op, &[value]);
        Ok(())
    });
    pattern.root(arith::TRUNCF)
}

/// Adds just under half of the last place that stays, or just half if that is odd. A carry raises the exponent.
fn to_bf16(ints: &mut Ints<'_, '_>, single: Value, bits: Value) -> Value {
    let kept = ints.by(arith::SHRUI, bits, 16);
    let is_odd = ints.by(arith::ANDI, kept, 1);
    let bias = ints.by(arith::ADDI, is_odd, 0x7fff);
    let rounded = ints.binary(arith::ADDI, bits, bias);
    let (is_nan, nan) =
        (arith::cmpf(ints.rewriter, FloatPredicate::Uno, single, single), ints.number(QUIET_NAN));
    let result = arith::select(ints.rewriter, is_nan, nan, rounded);
    ints.by(arith::SHRUI, result, 16)
}

/// The code is the exponent of the `f32`, except that 255 is NaN and 0 is the subnormal 2^-127.
fn from_f8e8m0(ints: &mut Ints<'_, '_>, code: Value) -> Value {
    let normal = ints.by(arith::SHLI, code, MANTISSA_BITS);
    let number = ints.choose((code, IntPredicate::Eq, 0), 1 << (MANTISSA_BITS - 1), normal);
    ints.choose((code, IntPredicate::Eq, 255), QUIET_NAN, number)
}

/// The codes 0 to 7 are 0, 0.5, 1, 1.5, 2, 3, 4 and 6. From 1 on they count as the bits of an `f32` do.
fn from_f4e2m1(ints: &mut Ints<'_, '_>, bits: Value) -> Value {
    let half = i64::from(0.5f32.to_bits());
    let code = ints.by(arith::ANDI, bits, 7);
    let shifted = ints.by(arith::SHLI, code, MANTISSA_BITS - 1);
    let normal = ints.by(arith::ADDI, shifted, half);
    let nonzero = ints.choose((code, IntPredicate::Eq, 1), half, normal);
    let magnitude = ints.choose((code, IntPredicate::Eq, 0), 0, nonzero);
    let sign = ints.by(arith::ANDI, bits, 8);
    let sign = ints.by(arith::SHLI, sign, 28);
    ints.binary(arith::ORI, sign, magnitude)
}

/// Finds the last midpoint between two codes that the magnitude has passed. A tie goes to the even code.
fn to_f4e2m1(ints: &mut Ints<'_, '_>, _: Value, bits: Value) -> Value {
    let magnitude = ints.by(arith::ANDI, bits, 0x7fff_ffff);
    let mut code = ints.number(0);
    for (midpoint, above) in [0.25f32, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0].into_iter().zip(1..) {
        let passes = if above % 2 == 0 { IntPredicate::Uge } else { IntPredicate::Ugt };
        code = ints.choose((magnitude, passes, midpoint.to_bits().into()), above, code);
    }
    let sign = ints.by(arith::SHRUI, bits, 28);
    let sign = ints.by(arith::ANDI, sign, 8);
    ints.binary(arith::ORI, sign, code)
}

//! `convert-complex-to-standard`: complex functions become `arith` and `math` ops on the parts.

mod division;
mod functions;
mod real;

use isopass_dialects::arith::{self, flags};
use isopass_dialects::{complex, linalg};
use isopass_ir::def::OpKey;
use isopass_ir::{Op, Value};
use isopass_passes::conversion::{
    Conversion, ConversionPattern, Converter, Target, TypeConverter, conversion_pass,
};
use isopass_runtime::{PassDef, PassOption, PipelineError};

use real::{Complex, Formula};

const RANGE: PassOption<String> = PassOption::new(
    "complex-range",
    "improved",
    "How to divide: `improved` avoids overflow and handles infinities; `basic` and `none` do neither",
);

type Unary = for<'f> fn(Complex<'f>) -> Complex<'f>;
type Binary = for<'f> fn(Complex<'f>, Complex<'f>) -> Complex<'f>;

/// The flags that the steps of a formula take over. A step may meet an infinity or a NaN although the op does not, and
/// the tests for those must survive.
const OF_GUARDED: u64 = flags::FAST & !(flags::NO_NANS | flags::NO_INFINITIES | flags::REASSOCIATE);
const OF_PLAIN: u64 = flags::FAST;

pub(crate) fn pass() -> PassDef {
    let pass = conversion_pass(
        "convert-complex-to-standard",
        "Computes complex functions with arith and math ops on their parts",
        |setup| {
            let divide = match setup.get(&RANGE)?.as_str() {
                "improved" => binary(complex::DIV, OF_GUARDED, division::careful),
                "basic" | "none" => binary(complex::DIV, OF_PLAIN, division::schoolbook),
                _ => return Err(PipelineError::new("'complex-range' must be improved, basic or none")),
            };
            let conversion = Conversion::new(Target::partial(), TypeConverter::identity());
            Ok(conversion
                .patterns(patterns())
                .patterns([divide])
                .folding()
                .not_inside(linalg::has_fixed_payload))
        },
    );
    pass.with_class_name("ConvertComplexToStandardPass").with_option(&RANGE)
}

fn patterns() -> [ConversionPattern; 23] {
    [
        binary(complex::ADD, OF_PLAIN, |z, w| z + w),
        binary(complex::SUB, OF_PLAIN, |z, w| Complex { re: z.re - w.re, im: z.im - w.im }),
        binary(complex::MUL, OF_PLAIN, |z, w| z * w),
        binary(complex::POW, OF_GUARDED, functions::pow),
        binary(complex::ATAN2, OF_GUARDED, functions::atan2),
        unary(complex::NEG, |z| Complex { re: -z.re, im: -z.im }),
        unary(complex::CONJ, |z| Complex { re: z.re, im: -z.im }),
        unary(complex::SIGN, functions::sign),
        unary(complex::EXP, functions::exp),
        unary(complex::EXPM1, functions::expm1),
        unary(complex::LOG, functions::log),
        unary(complex::LOG1P, functions::log1p),
        unary(complex::SQRT, functions::sqrt),
        unary(complex::RSQRT, functions::rsqrt),
        unary(complex::SIN, functions::sin),
        unary(complex::COS, functions::cos),
        unary(complex::TAN, functions::tan),
        unary(complex::TANH, functions::tanh),
        pattern(complex::Abs::KEY, OF_GUARDED, |f, operands| functions::abs(f.parts(operands[0])).value),
        pattern(complex::Angle::KEY, OF_GUARDED, |f, operands| functions::angle(f.parts(operands[0])).value),
        pattern(complex::EQ, OF_PLAIN, |f, operands| {
            let (z, w) = (f.parts(operands[0]), f.parts(operands[1]));
            (z.re.equals(w.re) & z.im.equals(w.im)).value
        }),
        pattern(complex::NEQ, OF_PLAIN, |f, operands| {
            let (z, w) = (f.parts(operands[0]), f.parts(operands[1]));
            (z.re.differs_from(w.re) | z.im.differs_from(w.im)).value
        }),
        pattern(complex::Powi::KEY, OF_GUARDED, |f, operands| {
            let exponent = Complex { re: f.cast(arith::SITOFP, operands[1]), im: f.constant(0.0) };
            functions::pow(f.parts(operands[0]), exponent).join()
        }),
    ]
}

fn unary(root: OpKey, function: Unary) -> ConversionPattern {
    pattern(root, OF_GUARDED, move |f, operands| function(f.parts(operands[0])).join())
}

fn binary(root: OpKey, kept_flags: u64, function: Binary) -> ConversionPattern {
    pattern(root, kept_flags, move |f, operands| function(f.parts(operands[0]), f.parts(operands[1])).join())
}

fn pattern(
    root: OpKey,
    kept_flags: u64,
    compute: impl Fn(&Formula<'_>, &[Value]) -> Value + Send + Sync + 'static,
) -> ConversionPattern {
    ConversionPattern::new(
        format!("{}-to-standard", root.name()),
        root,
        move |cx: &mut Converter<'_>, op: Op| {
            let operands = cx.operands(op).to_vec();
            // It is the only property of these ops, where they have one.
            let flags = cx.props(op).flatten().find_map(|flags| cx.ctx().as_enum(flags)).unwrap_or_default();
            let number_type = cx.ty(operands[0]);
            let result =
                Formula::write(cx, number_type, flags & kept_flags, |formula| compute(formula, &operands))?;
            cx.replace_op(op, &[result]);
            Ok(())
        },
    )
}

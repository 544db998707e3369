//! `convert-math-to-libm`: scalar `math` ops become calls of the C library, whose functions the module then declares.

use isopass_dialects::{arith, func};
use isopass_ir::{Attr, Body, Ident, Loc, MatchResult, Op, OpSpec, SymbolPlace, Type};
use isopass_passes::conversion::{
    Conversion, ConversionPattern, Converter, Target, TypeConverter, Values, conversion_pass,
};
use isopass_runtime::PassDef;

/// The ops that are named like their function for doubles.
const NAMESAKES: [&str; 31] = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "copysign",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "fma",
    "log",
    "log10",
    "log1p",
    "log2",
    "round",
    "roundeven",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
];
const RENAMED: [(&str, &str); 2] = [("absf", "fabs"), ("powf", "pow")];

pub(crate) fn pass() -> PassDef {
    let pass =
        conversion_pass("convert-math-to-libm", "Turns scalar math ops into calls of the C library", |_| {
            let pattern = |(op_name, function): (&str, &'static str)| {
                let root = format!("math.{op_name}");
                ConversionPattern::new(format!("{root}-to-libm"), root, move |cx, op| {
                    convert(cx, op, function)
                })
            };
            let patterns = NAMESAKES.into_iter().map(|name| (name, name)).chain(RENAMED).map(pattern);
            Ok(Conversion::new(Target::partial(), TypeConverter::identity()).patterns(patterns))
        });
    pass.with_class_name("ConvertMathToLibmPass").anchored_on("builtin.module").adding_symbols()
}

/// The library has nothing narrower than `float`, so 16-bit floats go through that.
fn convert(cx: &mut Converter<'_>, op: Op, function: &str) -> MatchResult {
    let ty = cx.ty(cx.result(op, 0));
    let (computed_as, suffix) = match ty {
        Type::F64 => (Type::F64, ""),
        Type::F32 | Type::F16 | Type::BF16 => (Type::F32, "f"),
        _ => return Err("the C library has no function for its type".into()),
    };
    let mut arguments: Values = cx.operands(op).to_vec();
    if ty != computed_as {
        for argument in &mut arguments {
            *argument = cx.build(arith::EXTF).operand(*argument).result(computed_as).value();
        }
    }
    let name = cx.ctx().ident(format!("{function}{suffix}"));
    cx.request_symbol(op, name, SymbolPlace::Start, |body| {
        declaration(body, name, computed_as, arguments.len())
    });
    let call = func::call(cx, name, &arguments, &[computed_as]);
    let mut result = cx.result(call, 0);
    if ty != computed_as {
        result = cx.build(arith::TRUNCF).operand(result).result(ty).value();
    }
    cx.replace_op(op, &[result]);
    Ok(())
}

/// It is marked as touching no memory, since the op did not.
fn declaration(user: &Body, name: Ident, ty: Type, arity: usize) -> Body {
    let ctx = user.ctx();
    let mut spec = OpSpec::new(ctx.op_of(func::Func::KEY), Loc::UNKNOWN);
    spec.set(ctx, func::Func::SYM_NAME, name);
    spec.set(ctx, func::Func::FUNCTION_TYPE, ctx.function_type(&vec![ty; arity], &[ty]));
    spec.set(ctx, func::Func::SYM_VISIBILITY, ctx.ident("private"));
    spec.attrs.push((ctx.ident("llvm.readnone"), Attr::UNIT));
    Body::new(ctx, &spec, 1)
}

//! `vector.print` of a scalar, a string or punctuation, by the functions of `libmlir_c_runner_utils`.

use isopass_dialects::llvm;
use isopass_dialects::vector::{Print, Punctuation};
use isopass_ir::{MatchResult, Op, Signedness, Type, TypeKind, Value};
use isopass_passes::conversion::Converter;

use crate::to_llvm::{LlvmTypes, emit, library};

pub(super) fn convert(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let this = Print::new(cx, op);
    let (source, text, punctuation) = (this.source(), this.string_literal(), this.punctuation());
    if let Some(source) = source {
        print_number(cx, op, source)?;
    }
    if let Some(text) = text {
        let text = library::c_string(cx, op, "vector_print_str", text);
        library::call(cx, op, "printString", &[text]);
    } else if let Some(function) = function_for(punctuation) {
        library::call(cx, op, function, &[]);
    }
    cx.erase_op(op);
    Ok(())
}

fn function_for(punctuation: Punctuation) -> Option<&'static str> {
    match punctuation {
        Punctuation::Nothing => None,
        Punctuation::Newline => Some("printNewline"),
        Punctuation::Comma => Some("printComma"),
        Punctuation::Open => Some("printOpen"),
        Punctuation::Close => Some("printClose"),
    }
}

fn print_number(cx: &mut Converter<'_>, op: Op, number: Value) -> MatchResult {
    let ty = cx.ty(number);
    let (function, cast, parameter) = match *cx.ctx().type_kind(ty) {
        _ if ty == Type::F32 => ("printF32", llvm::Bitcast::KEY, ty),
        _ if ty == Type::F64 => ("printF64", llvm::Bitcast::KEY, ty),
        _ if ty == Type::F16 => ("printF16", llvm::Bitcast::KEY, Type::I16),
        _ if ty == Type::BF16 => ("printBF16", llvm::Bitcast::KEY, Type::I16),
        TypeKind::Index | TypeKind::Integer { width: ..=64, signedness: Signedness::Unsigned } => {
            ("printU64", llvm::ZExt::KEY, Type::I64)
        }
        // `true` is 1, not -1.
        TypeKind::Integer { width: 1, .. } => ("printI64", llvm::ZExt::KEY, Type::I64),
        TypeKind::Integer { width: ..=64, .. } => ("printI64", llvm::SExt::KEY, Type::I64),
        _ => return Err("the library cannot print its type".into()),
    };
    let number = cx.converted(number)?;
    let argument = emit::cast(cx, cast, number, parameter);
    library::call(cx, op, function, &[argument]);
    Ok(())
}

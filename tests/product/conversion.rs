//! The conversion framework, with an embedder's patterns.

use isopass::dialects::func;
use isopass::ir::{OpSpec, SymbolPlace, TypeList};
use isopass::passes::conversion::{
    Conversion, ConversionPattern, Legality, Target, TypeConverter, conversion_pass,
};
use isopass::prelude::*;

/// `index` becomes `i64`, an `i128` two of those, and `f80` cannot be converted.
fn types() -> TypeConverter {
    TypeConverter::new(|ctx, ty| match &*ctx.type_to_string(ty) {
        "index" => Some(TypeList::from_slice(&[Type::I64])),
        "i128" => Some(TypeList::from_slice(&[Type::I64; 2])),
        "f80" => None,
        _ => Some(TypeList::from_slice(&[ty])),
    })
}

fn lower(retyped: &'static [&'static str], text: &str) -> Result<String, CompileError> {
    let pass = conversion_pass("lower", "", move |_| {
        let copy = ConversionPattern::new("Copy", "hi.copy", |cx, op| {
            let parts = cx.converted_operands(op)?;
            let types: Vec<Type> = parts.iter().map(|&part| cx.ty(part)).collect();
            let copy = cx.build("lo.copy").operands(parts).results(types).finish();
            cx.replace_converted(op, &cx.results(copy).to_vec());
            Ok(())
        });
        let twice = Pattern::new("Twice", |rewriter, op| {
            let (input, ty) = (rewriter.operand(op, 0), rewriter.ty(rewriter.result(op, 0)));
            let once = rewriter.build("hi.copy").operand(input).result(ty).value();
            rewriter.build("hi.copy").operand(once).result(ty).replace(op);
            Ok(())
        });
        let halt = ConversionPattern::new("Halt", "hi.halt", |cx, op| {
            let name = cx.ctx().ident("halt");
            cx.request_symbol(op, name, SymbolPlace::Start, |body| {
                let (mut function, entry) = func::define(body.ctx(), name, &[], &[], Loc::UNKNOWN);
                func::ret(&mut Rewriter::new(&mut function, InsertPoint::End(entry), Loc::UNKNOWN), &[]);
                function
            });
            let callee = cx.ctx().symbol_attr(name);
            cx.build("func.call").attr("callee", callee).replace(op);
            Ok(())
        });
        let circle = Pattern::new("Circle", |rewriter, op| Ok(_ = rewriter.build("hi.circle").replace(op)));
        let target = Target::partial().illegal_dialect("hi").op("hi.kept", Legality::Legal);
        Ok(Conversion::new(target, types())
            .patterns([copy, halt])
            .patterns([twice.root("hi.twice"), circle.root("hi.circle")])
            .patterns(retyped.iter().map(|&name| ConversionPattern::retyping(name))))
    });
    let compiler = Compiler::new().with_pass(pass.adding_symbols());
    Ok(compiler.compile(Input::new("in.mlir", text).allow_unregistered(), "builtin.module(lower)")?.ir)
}

const FUNCTIONS: &[&str] = &["func.func", "func.return", "func.call"];

#[test]
fn one_value_becomes_several_through_signatures_calls_and_new_ops_with_no_cast_left() {
    let text = r#"func.func @f(%a: i128, %b: index) -> i128 {
      %c = "hi.twice"(%a) : (i128) -> i128
      %d = call @f(%c, %b) : (i128, index) -> i128
      return %d : i128
    }"#;
    let wanted = r#"module {
  func.func @f(%arg0: i64, %arg1: i64, %arg2: i64) -> (i64, i64) {
    %0:2 = "lo.copy"(%arg0, %arg1) : (i64, i64) -> (i64, i64)
    %1:2 = "lo.copy"(%0#0, %0#1) : (i64, i64) -> (i64, i64)
    %2:2 = call @f(%1#0, %1#1, %arg2) : (i64, i64, i64) -> (i64, i64)
    return %2#0, %2#1 : i64, i64
  }
}"#;
    assert_eq!(lower(FUNCTIONS, text).unwrap().trim_end(), wanted);
}

#[test]
fn casts_remain_only_at_unconverted_ops_and_unconverted_branches_are_mended() {
    // The last block is visited after the one that uses its value.
    let text = r#"func.func @f(%a: index) -> index {
      cf.br ^define
    ^use(%c: index):
      %d = "hi.copy"(%b) : (index) -> index
      "hi.kept"(%d) : (index) -> ()
      return %c : index
    ^define:
      %b = "hi.copy"(%a) : (index) -> index
      cf.br ^use(%b : index)
    }"#;
    let ir = lower(FUNCTIONS, text).unwrap();
    assert_eq!(ir.matches("unrealized_conversion_cast").count(), 1, "{ir}");
    assert!(ir.contains("^bb1(%0: i64)") && ir.contains("cf.br ^bb1(%3 : i64)"), "{ir}");
}

#[test]
fn a_symbol_that_many_functions_request_is_made_once() {
    let function = |number| format!("func.func @f{number}() {{ \"hi.halt\"() : () -> () \n return }}\n");
    let ir = lower(&[], &(0..3000).map(function).collect::<String>()).unwrap();
    assert!(ir.starts_with("module {\n  func.func @halt()"));
    assert_eq!((ir.matches("func.func @halt").count(), ir.matches("call @halt").count()), (1, 3000));
}

#[test]
fn an_op_that_stays_illegal_is_reported_with_each_miss() {
    for (op, message) in [
        (
            r#""hi.copy"(%a) : (f80) -> f80"#,
            "'hi.copy': these patterns missed: Copy (the type 'f80' cannot be converted)",
        ),
        (r#""hi.other"() : () -> ()"#, "'hi.other': no pattern converts it"),
        (r#""hi.circle"() : () -> ()"#, "patterns keep making it anew"),
    ] {
        let error =
            lower(&[], &format!("func.func @f(%a: f80) {{\n{op}\nreturn }}")).unwrap_err().to_string();
        assert!(error.starts_with("in.mlir:2:1: error: ") && error.contains(message), "{error}");
    }
}

#[test]
fn a_function_can_become_another_op_in_its_own_task() {
    let pass = conversion_pass("rename", "", |_| {
        let rename = ConversionPattern::new("Rename", "func.func", |cx, op| {
            let mut spec = OpSpec::new(cx.ctx().op_name("lo.func"), cx.loc(op));
            cx.attrs(op).into_iter().for_each(|(name, value)| spec.set_attr(cx.ctx(), name, value));
            cx.redefine(op, &spec);
            Ok(())
        });
        Ok(Conversion::new(Target::partial(), TypeConverter::identity()).patterns([rename]))
    });
    let dialect = Dialect::new("lo").op(OpDef::new("lo.func").function());
    let compiler = Compiler::new().with_dialect(dialect).unwrap().with_pass(pass.adding_symbols());
    let ir = compiler.compile("func.func private @f(i32)", "builtin.module(rename,lo.func(cse),symbol-dce)");
    assert_eq!(ir.unwrap().ir.trim_end(), "module {\n}");
    let ir = compiler.compile("func.func private @f(i32)", "builtin.module(rename)").unwrap().ir;
    assert!(ir.contains("lo.func private @f(i32)"), "{ir}");
}

#[test]
fn reconciling_removes_round_trips_and_keeps_other_casts() {
    let text = "func.func @f(%a: i64) -> (i64, f32) {
      %b = builtin.unrealized_conversion_cast %a : i64 to index
      %c = builtin.unrealized_conversion_cast %b : index to i8
      %d = builtin.unrealized_conversion_cast %c : i8 to i64
      %e = builtin.unrealized_conversion_cast %d : i64 to f32
      return %d, %e : i64, f32
    }";
    let ir = Compiler::new().compile(text, "builtin.module(reconcile-unrealized-casts)").unwrap().ir;
    assert!(
        ir.contains(
            "{\n    %0 = builtin.unrealized_conversion_cast %arg0 : i64 to f32\n    return %arg0, %0"
        ),
        "{ir}"
    );
}

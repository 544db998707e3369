//! `--mlir-to-llvmir`

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use isopass::ir::Context;
use isopass::ir::limits::Thresholds;
use isopass::opt::Tool;
use isopass::{Compiler, Input};

use super::{folder_with, isopass_opt, run_tool, status, trace_spans};

const PROGRAM: &str = include_str!("program.mlir");

fn export(text: &str) -> (u8, String, String) {
    let tool = Tool::with_parts("isopass-opt", isopass::context(), isopass::pass_registry());
    run_tool(&tool, &["--mlir-to-llvmir"], text)
}

/// Runs a command line in a folder, and gives its output. It must succeed and have nothing to complain of.
fn run(folder: &Path, line: &str) -> String {
    let words: Vec<_> = line.split(' ').collect();
    let mut command =
        if words[0] == "isopass-opt" { isopass_opt(folder, &[]) } else { Command::new(words[0]) };
    let output = command.args(&words[1..]).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && (errors.is_empty() || line.contains("--import-llvm")),
        "{line}: {errors}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn constants_edges_and_intrinsics_are_written_as_llvm_spells_them() {
    let (code, text, errors) = export(PROGRAM);
    assert_eq!((code, errors.as_str()), (0, ""));
    for line in [
        "%node = type { i32, ptr }",
        "@sparse = internal global [4 x i32] [i32 0, i32 0, i32 30, i32 0]",
        "{ i32 42, ptr getelementptr ([2 x [3 x i32]], ptr @grid, i32 0, i32 1, i32 1) }",
        "br i1 %0, label %4, label %edge.0",
        "%5 = phi i32 [ %1, %3 ], [ %2, %edge.0 ]",
        "indirectbr ptr blockaddress(@jump, %tag.4), [label %tag.4]",
        "declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)",
    ] {
        assert!(text.contains(line), "{line} is not in\n{text}");
    }
    let compiled = Compiler::new().compile(Input::from(PROGRAM).exported_to_llvm_ir(), "builtin.module()");
    assert_eq!(compiled.unwrap().ir, text);
}

#[test]
fn a_static_member_gets_the_flag_that_llvm_asks_for() {
    let (code, text, _) = export(
        r#"#file = #llvm.di_file<"a.cpp" in "">
        #member = #llvm.di_derived_type<tag = DW_TAG_variable, name = "count">
        #class = #llvm.di_composite_type<tag = DW_TAG_class_type, name = "C", elements = #member>
        #variable = #llvm.di_global_variable<name = "c", file = #file, line = 1, type = #class>
        llvm.mlir.global external @c() {dbg_exprs = [#llvm.di_global_variable_expression<var = #variable>]} : i8"#,
    );
    assert!(code == 0 && text.contains("flags: DIFlagStaticMember"), "{text}");
}

#[test]
fn floats_keep_their_bits() {
    for (value, written) in [
        ("0.1 : f32", "float 0x3FB99999A0000000"),
        ("-0.0 : f64", "double -0.0"),
        ("0x7FA00000 : f32", "float 0x7FF4000000000000"),
        ("1.0 : f16", "half 0xH3C00"),
        ("1.0 : f80", "x86_fp80 0xK3FFF8000000000000000"),
        ("1.0 : f128", "fp128 0xL00000000000000003FFF000000000000"),
    ] {
        let ty = value.rsplit(' ').next().unwrap();
        let (_, text, errors) = export(&format!("llvm.mlir.global @g({value}) : {ty}"));
        assert!(text.contains(&format!("@g = global {written}\n")), "{text}{errors}");
    }
}

#[test]
fn what_llvm_cannot_say_is_a_located_error_and_nothing_is_written() {
    let in_global = |ops: &str| {
        format!(
            "llvm.mlir.global @g() : i64 {{ %g = llvm.mlir.addressof @g : !llvm.ptr\n{ops} llvm.return %r : i64 }}"
        )
    };
    for (text, cause) in [
        (
            String::from("llvm.func @f() {\n%c = arith.constant 1 : i32 llvm.return }"),
            "must be lowered first",
        ),
        (
            "llvm.func @f(%x: i64) { %i = builtin.unrealized_conversion_cast %x : i64 to index
             %y = arith.addi %i, %i : index llvm.return }"
                .into(),
            "'arith.addi' op cannot be written",
        ),
        (
            "llvm.func @f(%x: i64) {\n%i = builtin.unrealized_conversion_cast %x : i64 to index llvm.return }".into(),
            "--reconcile-unrealized-casts",
        ),
        ("llvm.func @f()\nmodule {}".into(), "no nested modules"),
        ("\nllvm.func @f() attributes {passthrough = [[\"cold\", \"1\"]]}".into(), "takes no value"),
        (
            "\nllvm.mlir.global @g(dense<1> : tensor<9999999999xi8>) : !llvm.array<9999999999 x i8>".into(),
            "1 GiB",
        ),
        (in_global("%n = llvm.ptrtoint %g : !llvm.ptr to i64 %r = llvm.udiv %n, %n : i64"), "no constant"),
    ] {
        let (code, output, errors) = export(&text);
        assert!(
            code == 1 && output.is_empty() && errors.contains(":2:") && errors.contains(cause),
            "{errors}"
        );
    }
}

#[test]
fn each_function_is_a_task_and_the_bytes_do_not_depend_on_the_threads() {
    let mut text = String::from(
        "#file = #llvm.di_file<\"a.c\" in \"/\">
         #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file,
                                       isOptimized = false, emissionKind = Full>\n",
    );
    for n in 1..=1500 {
        let scope = format!(
            "#llvm.di_subprogram<id = distinct[{n}]<>, compileUnit = #unit, name = \"f{n}\", subprogramFlags = Definition>"
        );
        let body = "%s = llvm.intr.smax(%x, %x) : (i32, i32) -> i32\n%t = llvm.add %s, %x : i32\nllvm.return %t : i32";
        writeln!(text, "llvm.func @f{n}(%x: i32) -> i32 {{ {body} }} loc(fused<{scope}>[\"a.c\":{n}:1])")
            .unwrap();
    }
    let folder = folder_with(&[("in.mlir", &text)]);
    let serial = run(folder.path(), "isopass-opt in.mlir --mlir-to-llvmir --threads=1");
    assert_eq!(serial.matches("distinct !DISubprogram").count(), 1500);
    assert_eq!((serial.matches("!DICompileUnit").count(), serial.matches("declare").count()), (1, 1));
    let flags =
        ["in.mlir", "--mlir-to-llvmir", "--threads=4", "--profile-actions-to=trace.json", "-o", "out.ll"];
    assert_eq!(status(&mut isopass_opt(folder.path(), &flags)).0, Some(0));
    assert!(std::fs::read_to_string(folder.path().join("out.ll")).unwrap() == serial);
    let spans = trace_spans(&folder.path().join("trace.json"));
    assert!(spans.iter().filter(|span| span.to_string().contains("mlir-to-llvmir")).count() > 1500);
}

/// Each link has what a cut could upset: a constant of an earlier block, a phi, a block on an edge and a metadata node.
#[test]
fn a_function_has_the_same_bytes_in_stretches_as_in_one_piece() {
    let mut text = format!(
        "{PROGRAM}llvm.func @chain(%p: !llvm.ptr, %c: i1, %x: i32) -> i32 {{
           %one = llvm.mlir.constant(1 : i32) : i32
           llvm.br ^b0(%x : i32)\n"
    );
    for n in 0..40 {
        let (next, root) = (n + 1, format!("#llvm.tbaa_root<id = \"r{}\">", n % 3));
        let ty = format!("#llvm.tbaa_type_desc<id = \"int\", members = {{<{root}, 0>}}>");
        writeln!(
            text,
            "^b{n}(%a{n}: i32):
               %s{n} = llvm.intr.smax(%a{n}, %one) : (i32, i32) -> i32
               llvm.store %s{n}, %p {{tbaa = [#llvm.tbaa_tag<base_type = {ty}, access_type = {ty}, offset = 0>]}}
                 : i32, !llvm.ptr
               llvm.cond_br %c, ^b{next}(%s{n} : i32), ^b{next}(%x : i32)"
        )
        .unwrap();
    }
    text += "^b40(%result: i32): llvm.return %result : i32 }";
    let folder = folder_with(&[]);
    let trace = folder.path().join("trace.json");
    let export_in = |ops_in_a_stretch| {
        let mut thresholds = Thresholds::default();
        thresholds.ops_in_a_stretch = ops_in_a_stretch;
        let ctx = isopass::with_dialects(Context::with_thresholds(thresholds));
        let flags = ["--mlir-to-llvmir", "--threads=4", &format!("--profile-actions-to={}", trace.display())];
        let (code, ir, errors) =
            run_tool(&Tool::with_parts("isopass-opt", ctx, isopass::pass_registry()), &flags, &text);
        assert_eq!((code, errors.as_str()), (0, ""));
        (ir, trace_spans(&trace).iter().filter(|span| span.to_string().contains("mlir-to-llvmir")).count())
    };
    let (whole, tasks) = export_in(4096);
    for size in [1, 2, 3, 7] {
        let (cut, more_tasks) = export_in(size);
        assert!(more_tasks >= tasks + 120 / size / 2, "{more_tasks} tasks for stretches of {size}");
        assert_eq!(cut, whole, "in stretches of {size}");
    }
}

#[test]
#[ignore = "needs LLVM's tools and mlir-opt"]
fn an_exported_program_runs_also_after_a_delegated_pass() {
    let folder = folder_with(&[("in.mlir", PROGRAM)]);
    for flags in ["", " --delegate-to=mlir-opt-22 --delegate-all --cse"] {
        run(folder.path(), &format!("isopass-opt in.mlir --mlir-to-llvmir -o out.ll{flags}"));
        assert_eq!(run(folder.path(), "lli-22 out.ll"), "19 5 7 42 3 -2 2.5 11 1 30\n");
    }
}

#[test]
#[ignore = "needs clang, LLVM's tools and mlir-translate"]
fn imported_code_runs_and_has_the_line_table_that_mlir_translate_gives() {
    let folder = folder_with(&[("list.cpp", include_str!("list.cpp"))]);
    let run = |line: &str| run(folder.path(), line);
    for level in ["-O0", "-O1"] {
        run(&format!("clang++-22 -g {level} -S -emit-llvm list.cpp -o list.ll"));
        run("mlir-translate-22 --import-llvm --mlir-print-debuginfo list.ll -o list.mlir");
        let tables = ["mlir-translate-22", "isopass-opt"].map(|exporter| {
            run(&format!("{exporter} --mlir-to-llvmir list.mlir -o out.ll"));
            run("llc-22 -O0 -relocation-model=pic -filetype=obj out.ll -o out.o");
            run("llvm-dwarfdump-22 --debug-line out.o")
        });
        assert!(tables[0].contains("is_stmt prologue_end"), "{}", tables[0]);
        assert_eq!(tables[0], tables[1]);
        run("clang++-22 out.o -o list");
        let output = Command::new(folder.path().join("list")).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "9 caught 25\n");
    }
}

//! Where IR dumps go, and how much they show.

use super::*;

#[test]
fn symbols_too_long_for_a_file_name_get_folders_of_their_own() {
    let long = "é".repeat(300);
    let input = format!(r#"func.func @"{long}1"() {{ return }} func.func @"{long}2"() {{ return }}"#);
    let folder = folder_with(&[]);
    let tree = format!("--mlir-print-ir-tree-dir={}", folder.path().display());
    let (code, _, errors) = opt(&[SIMPLIFY, "--mlir-print-ir-after=cse", &tree], &input);
    assert_eq!((code, &*errors), (0, ""));
    let functions = fs::read_dir(folder.path().join("builtin_module_no-symbol-name")).unwrap();
    let dumps: Vec<_> = functions.map(|it| fs::read_dir(it.unwrap().path()).unwrap().count()).collect();
    assert_eq!(dumps, [1, 1]);
}

#[test]
fn chosen_symbols_are_all_that_is_printed_at_any_anchor() {
    for passes in [&[SIMPLIFY][..], &["--cse", "--canonicalize"], &[SIMPLIFY, "--mlir-print-ir-module-scope"]]
    {
        let (code, _, dumps) =
            on_any_threads(&[passes, &["--print-ir-symbols=f1,@f12"]].concat(), &functions(MANY, 0));
        let printed = ["func.func @f1(", "func.func @f12(", "func.func"]
            .map(|it| dumps.lines().filter(|line| line.starts_with(it)).count());
        assert_eq!((code, printed), (0, [2, 2, 4]), "{dumps}");
        assert!(!dumps.contains("warning") && !dumps.contains("module {"), "{dumps}");
    }
    let errors = opt(&["--cse", "--print-ir-symbols=f"], &functions(2, 0)).2;
    assert_eq!(
        errors,
        "opt: warning: --print-ir-symbols: no pass that was printed ran on a symbol named 'f'\n"
    );
}

#[test]
fn a_change_to_another_function_is_no_change_to_a_chosen_one() {
    let input = functions(1, 0) + "func.func @same() { return }";
    let dumps = |symbol| {
        opt(&["--cse", "--mlir-print-ir-after-all", "--mlir-print-ir-after-change", symbol], &input).2
    };
    assert_eq!(dumps("--print-ir-symbols=same"), "");
    assert!(dumps("--print-ir-symbols=f0").contains("func.func @f0"));
}

#[test]
fn a_diff_shows_what_each_pass_changed_and_nothing_else() {
    let input = "func.func @f(%a: i8) -> i8 {\n  %dead = arith.addi %a, %a : i8\n  return %a : i8\n}";
    let expected = "// -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //
--- before
+++ after
@@ -1,4 +1,3 @@
 func.func @f(%arg0: i8) -> i8 {
-  %0 = arith.addi %arg0, %arg0 : i8
   return %arg0 : i8
 }

";
    assert_eq!(opt(&[SIMPLIFY, "--print-ir-diff"], input).2, expected);
    assert_eq!(opt(&[SIMPLIFY, "--print-ir-diff", "--mlir-print-ir-after=canonicalize"], input).2, "");
    let many = format!("{input}\n{}", functions(MANY, 0));
    assert_eq!(on_any_threads(&[SIMPLIFY, "--print-ir-diff", "--print-ir-symbols=f"], &many).2, expected);
}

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

//! Bytecode and large data through the program.

use std::fs;

use crate::{folder_with, isopass_opt, status};

const SUM: &str = "func.func @f(%a: i32) -> i32 {\n%b = arith.addi %a, %a : i32\n%c = arith.addi %a, %a : i32\nreturn %c : i32\n}";

/// A module with this many bytes in a blob, and as many in a constant, as it is printed.
fn weights(size: usize) -> String {
    let digits = |step: usize| {
        (0..256).map(|n| format!("{:02X}", n * step % 256)).collect::<String>().repeat(size / 256)
    };
    format!(
        "module {{\n  %cst = arith.constant dense_resource<w> : tensor<{size}xi8>\n  func.func @f() {{\n    \
         %cst_0 = arith.constant dense<\"0x{}\"> : tensor<{size}xi8>\n    return\n  }}\n}}\n\n{{-#\n  dialect_resources: {{\n    \
         builtin: {{\n      w: \"0x40000000{}\"\n    }}\n  }}\n#-}}\n\n",
        digits(3),
        digits(5)
    )
}

#[track_caller]
fn succeed(folder: &tempfile::TempDir, args: &[&str]) {
    assert_eq!(status(&mut isopass_opt(folder.path(), args)), (Some(0), String::new()), "{args:?}");
}

#[test]
fn bytecode_is_known_by_its_start_in_a_file_or_a_pipe() {
    let folder = folder_with(&[("in.mlir", SUM)]);
    succeed(&folder, &["in.mlir", "--emit-bytecode", "--emit-bytecode-version=1", "-o", "any.name"]);
    assert!(fs::read(folder.path().join("any.name")).unwrap().starts_with(b"ML\xEFR\x03"));
    let output = |args: &[&str]| {
        let piped = fs::File::open(folder.path().join("any.name")).unwrap();
        String::from_utf8(isopass_opt(folder.path(), args).stdin(piped).output().unwrap().stdout).unwrap()
    };
    let wanted = output(&["in.mlir", "--cse"]);
    assert_eq!(wanted.matches("addi").count(), 1);
    assert_eq!(
        [output(&["any.name", "--cse"]), output(&["--cse", "--split-input-file"])],
        [wanted.clone(), wanted]
    );
}

#[test]
fn large_data_goes_through_either_form_also_in_place() {
    let text = weights(2 << 20);
    let folder = folder_with(&[("in.mlir", &text)]);
    succeed(&folder, &["in.mlir", "-o", "direct.mlir"]);
    succeed(&folder, &["in.mlir", "--emit-bytecode", "-o", "a.bc"]);
    succeed(&folder, &["a.bc", "--emit-bytecode", "-o", "b.bc"]);
    succeed(&folder, &["b.bc", "--emit-bytecode", "-o", "b.bc"]);
    succeed(&folder, &["b.bc", "-o", "out.mlir"]);
    for name in ["direct.mlir", "out.mlir"] {
        assert!(fs::read_to_string(folder.path().join(name)).unwrap() == text, "{name}");
    }
}

#[test]
fn the_data_of_resources_can_be_left_out() {
    let folder = folder_with(&[("in.mlir", &weights(256))]);
    succeed(&folder, &["in.mlir", "--emit-bytecode", "--elide-resource-data-from-bytecode", "-o", "a.bc"]);
    succeed(&folder, &["a.bc", "-o", "out.mlir"]);
    let text = fs::read_to_string(folder.path().join("out.mlir")).unwrap();
    assert!(text.contains("dense_resource<w>") && !text.contains("{-#"), "{text}");
}

#[test]
fn a_bad_file_or_version_is_an_error() {
    let folder = folder_with(&[("in.mlir", SUM)]);
    fs::write(folder.path().join("new.bc"), b"ML\xEFR\x0FMLIR99\0").unwrap();
    for (args, wanted) in [
        (&["new.bc"][..], "new.bc:0:0: error: at byte 12 of the bytecode from 'MLIR99': its version is 7"),
        (&["in.mlir", "--emit-bytecode-version=1"], "needs --emit-bytecode"),
        (&["in.mlir", "--emit-bytecode", "--emit-bytecode-version=7"], "0..=6"),
    ] {
        let (code, errors) = status(&mut isopass_opt(folder.path(), args));
        assert!(code == Some(1) && errors.contains(wanted), "{errors}");
    }
}

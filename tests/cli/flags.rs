//! Flags in the forms that LLVM's tools take.

use super::*;

#[test]
fn a_file_of_flags_stands_for_its_words() {
    let folder = folder_with(&[("inner", "\u{feff}--say='word=\"a b\"'\r\n\t--say=word=c\\#\r\n")]);
    let at = |name| format!("@{}", folder.path().join(name).display());
    fs::write(folder.path().join("outer"), format!("--say '{}'", at("inner"))).unwrap();
    let utf16: Vec<u8> = "\u{feff}--say=word=é".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path().join("wide"), utf16).unwrap();
    let (code, stdout, stderr) = my_opt(&[&at("outer"), &at("wide")], VALID);
    assert_eq!((code, stdout, &*stderr), (0, format!("hi\na b\nc#\né\n{PRINTED}"), ""));

    fs::write(folder.path().join("loop"), at("loop")).unwrap();
    assert!(my_opt(&[&at("loop")], VALID).2.contains("name itself"));
    assert!(my_opt(&["@absent"], VALID).2.contains("cannot read '@absent'"));
}

#[test]
fn flags_that_ask_for_nothing_change_nothing() {
    for flags in [
        &["--profile-actions-to="][..],
        &["--profile-actions-to=-", "--profile-actions-to", ""],
        &["--log-actions-to=", "--mlir-generate-reproducer=", "--mlir-pass-pipeline-crash-reproducer="],
        &["--mlir-print-ir-tree-dir=", "--mlir-debug-counter=", "--irdl-file=", "--delegate-to="],
        &["--verify-each=", "--verify-diagnostics=", "--color", "--color=false"],
        &["--emit-bytecode=false", "--emit-bytecode=0", "--elide-resource-data-from-bytecode"],
        &["--mlir-very-unsafe-disable-verifier-on-parsing", "--mlir-print-stacktrace-on-diagnostic=False"],
        &["--o", "-", "--mlir-print-elementsattrs-with-hex-if-larger", "-1"],
    ] {
        assert_eq!(my_opt(flags, VALID), (0, PRINTED.into(), String::new()), "{flags:?}");
    }
    assert_eq!(my_opt(&["--help-hidden"], INVALID), my_opt(&["-help"], INVALID));
}

#[test]
fn an_empty_value_turns_a_switch_on_and_gives_the_usual_marker() {
    assert!(my_opt(&["--mlir-print-op-generic="], VALID).1.starts_with("\"builtin.module\""));
    let two = format!("{VALID}\n// -----\n{VALID}");
    assert_eq!(my_opt(&["--split-input-file="], &two).1, format!("{PRINTED}// -----\n{PRINTED}"));
    assert_eq!(my_opt(&["--pass-pipeline="], VALID).0, 1);
}

#[test]
fn numbers_may_be_in_any_base() {
    let input = "module attributes {a.b = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9]> : tensor<9xi8>} {}";
    let elides = |number: &str| {
        let (code, stdout, _) = my_opt(&["--mlir-elide-elementsattrs-if-larger", number], input);
        assert_eq!(code, 0, "{number}");
        stdout.contains("__elided__")
    };
    assert_eq!(["0", "0x8", "010", "0b1000", "0o10"].map(elides), [true; 5]);
    assert_eq!(["9", "0X9", "011", "0b1001", "0x10"].map(elides), [false; 5]);
}

#[test]
fn colour_can_be_forced() {
    assert!(my_opt(&["--color"], INVALID).2.contains("\x1b["));
    assert!(!my_opt(&["--color=false"], INVALID).2.contains("\x1b["));
}

#[test]
fn flags_for_a_delegate_say_that_they_need_one() {
    for flag in ["--irdl-file=a", "--load-dialect-plugin=a", "--delegate-all"] {
        let (code, _, stderr) = my_opt(&[flag], VALID);
        assert!(code == 1 && stderr.contains("needs --delegate-to"), "{stderr}");
    }
}

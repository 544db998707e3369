//! mlir-opt reads what is written here, and the other way round.

use std::io::Write;
use std::process::{Command, Stdio};

use isopass::bytecode::NEWEST_VERSION;

use super::{SAMPLER, parse, print, read, write};

fn mlir_opt(flags: &[&str], input: &[u8]) -> Vec<u8> {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--allow-unregistered-dialect").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{flags:?}");
    output.stdout
}

fn shown(input: &[u8]) -> String {
    let flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo"];
    String::from_utf8(mlir_opt(&flags, input)).unwrap()
}

#[test]
#[ignore = "needs mlir-opt"]
fn each_reads_every_version_of_the_other() {
    let ctx = isopass::context();
    // This gives every op its location.
    let source = print(&parse(&ctx, SAMPLER), false);
    for version in 0..=NEWEST_VERSION {
        let theirs =
            mlir_opt(&["--emit-bytecode", &format!("--emit-bytecode-version={version}")], source.as_bytes());
        let (wanted, parsed) = (shown(&theirs), read(&ctx, &theirs).unwrap());
        assert_eq!(print(&parsed, false).trim_end(), wanted.trim_end(), "reading version {version}");
        assert_eq!(shown(&write(&parsed, version).unwrap()), wanted, "writing version {version}");
    }
}

/// cse puts the uses of a value into an order that no file has by itself.
#[test]
#[ignore = "needs mlir-opt"]
fn both_agree_on_the_order_of_uses() {
    for (uses, merged) in [(3, 1), (20, 1), (20, 2), (20, 15)] {
        let definitions = "%a = arith.constant 1 : i8\n%b = arith.constant 1 : i8\n".to_owned();
        let user = |n: usize| {
            format!(
                "%u{n} = \"t.use\"(%{}) : (i8) -> i8\n",
                if n + merged >= uses - 1 && n < uses - 1 { 'b' } else { 'a' }
            )
        };
        let source = definitions + &(0..uses).map(user).collect::<String>();
        let users = |text: &str| {
            text.lines().find_map(|line| Some(line.split_once("// users:")?.1.to_owned())).unwrap()
        };
        let users_there = |flags: &[&str], input: &[u8]| {
            users(
                &String::from_utf8(mlir_opt(
                    &[flags, &["--mlir-print-value-users", "--mlir-print-op-generic"]].concat(),
                    input,
                ))
                .unwrap(),
            )
        };
        let wanted = users_there(&["--cse"], source.as_bytes());
        let parsed =
            read(&isopass::context(), &mlir_opt(&["--cse", "--emit-bytecode"], source.as_bytes())).unwrap();
        assert_eq!(users(&print(&parsed, true)), wanted);
        assert_eq!(users_there(&[], &write(&parsed, NEWEST_VERSION).unwrap()), wanted);
    }
}

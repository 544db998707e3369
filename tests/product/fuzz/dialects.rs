//! A dialect file that loads gives ops that can be read, optimised and printed.

use std::process::Command;

use isopass::opt::Tool;
use serde_json::{Map, Value};

use super::fuzz;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/dialect");

#[test]
#[ignore = "needs llvm-tblgen"]
fn dialect_files() {
    let program = std::fs::read(format!("{EXAMPLE}/stack.mlir")).unwrap();
    fuzz("dialect_files", 60, vec![seed()], move |input| {
        let ctx = isopass::context();
        if let Err(error) = isopass::ods::load(&ctx, input) {
            return super::refusal(&error.to_string());
        }
        let (tool, mut errors) = (Tool::with_parts("opt", ctx, isopass::pass_registry()), Vec::new());
        let code = tool.run(["--cse", "--canonicalize"], &mut &program[..], &mut Vec::new(), &mut errors);
        let errors = String::from_utf8_lossy(&errors);
        match errors.lines().find(|line| line.contains("error: panic")) {
            Some(panic) => Err(panic.into()),
            None => Ok(code == 0),
        }
    });
}

/// The example's records and those that they refer to, a field on each line, so that most edits hit what is read.
fn seed() -> Vec<u8> {
    let args = ["--dump-json", "-I", "/usr/lib/llvm-22/include", &format!("{EXAMPLE}/Stack.td")];
    let dump = Command::new("llvm-tblgen-22").args(args).output().unwrap().stdout;
    let mut all: Map<String, Value> = serde_json::from_slice(&dump).unwrap();
    let mut wanted: Vec<_> = all.keys().filter(|name| name.starts_with("Stack_")).cloned().collect();
    let mut text = String::from("{\"!tablegen_json_version\":1");
    while let Some(name) = wanted.pop() {
        let Some(Value::Object(mut record)) = all.remove(&name) else { continue };
        record.retain(|field, value| {
            !["!fields", "!locs", "!anonymous", "!name"].contains(&&**field)
                && !value.is_null()
                && value != ""
        });
        record.values_mut().for_each(|value| take_references(value, &mut wanted));
        let fields: Vec<_> = record.iter().map(|(field, value)| format!("{field:?}:{value}")).collect();
        text += &format!(",\n{name:?}:{{\n{}\n}}", fields.join(",\n"));
    }
    (text + "}").into_bytes()
}

fn take_references(value: &mut Value, names: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_references(item, names)),
        Value::Object(fields) => {
            fields.remove("printable");
            names.extend(fields.get("def").and_then(Value::as_str).map(String::from));
            fields.values_mut().for_each(|field| take_references(field, names));
        }
        _ => {}
    }
}

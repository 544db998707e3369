//! The C library, from C programs that are built against an installed SDK.

#![cfg(target_os = "linux")]

mod building;
mod hosting;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// A new folder, with the SDK in `sdk`. It was installed elsewhere and moved there.
fn with_sdk() -> TempDir {
    let folder = TempDir::new().unwrap();
    isopass_capi::install_sdk(&folder.path().join("elsewhere")).unwrap();
    fs::rename(folder.path().join("elsewhere"), folder.path().join("sdk")).unwrap();
    folder
}

/// Runs a script that must succeed, with this package's folder in `$PACKAGE`, and gives its output.
fn shell(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    let output = shell.args(["-ec", script]).env("PACKAGE", PACKAGE).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn events(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn named<'a>(events: &'a [Value], name: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["name"] == name).collect()
}

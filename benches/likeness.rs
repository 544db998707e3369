//! Checks that two outputs for one input mean the same.
//!
//! Right results may differ in form, as in the order of their constants. So the functions whose text differs are
//! lowered by the peer and run, and must return and store the same numbers.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const LOWERING: [&str; 3] = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

/// The calls follow this. Each function reads element 3 of the memory, and writes element 1.
const MAIN_START: &str = "func.func @main() -> i64 {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %four = arith.constant 4 : index
  %x = arith.constant 6364136223846793005 : i64
  %y = arith.constant -1442695040888963407 : i64
  %sum0 = arith.constant 12345 : i64
  %m = memref.alloca(%four) : memref<?xi64>
  memref.store %sum0, %m[%one] : memref<?xi64>
  memref.store %sum0, %m[%three] : memref<?xi64>
";

/// Says how alike the outputs are, or fails if they do not compute the same.
pub(crate) fn check(ours: &str, peers: &str, peer: &str, folder: &Path) -> Result<String, Box<dyn Error>> {
    let count = peers.lines().filter(|line| line.trim_start().starts_with("func.func")).count();
    let [ours, peers] = [ours, peers].map(functions);
    if ours.len() != count || !ours.iter().map(|it| name(it)).eq(peers.iter().map(|it| name(it))) {
        return Err("the outputs do not have the same functions".into());
    }
    let (own_forms, peer_forms): (Vec<&str>, Vec<&str>) =
        ours.iter().zip(&peers).filter(|(a, b)| a != b).unzip();
    let [own_sum, peer_sum] = [checksum(&own_forms, peer, folder)?, checksum(&peer_forms, peer, folder)?];
    if own_sum != peer_sum {
        return Err(
            format!("the outputs differ: isopass-opt's computes {own_sum}, the peer's {peer_sum}").into()
        );
    }
    let (same, other) = (ours.len() - own_forms.len(), own_forms.len());
    Ok(format!("{same} functions have the peer's text, and {other} have another that computes the same"))
}

/// Runs both lowered models. Fusing other ops may round otherwise, so the last digits of the checksums may differ.
pub(crate) fn check_model(ours: &str, peers: &str, _: &str, folder: &Path) -> Result<String, Box<dyn Error>> {
    let run = |lowered| -> Result<f64, Box<dyn Error>> {
        let path = folder.join("lowered.mlir");
        fs::write(&path, lowered)?;
        Ok(run_main(&path, "f32")?.parse()?)
    };
    let (own_sum, peer_sum) = (run(ours)?, run(peers)?);
    let sums = format!("isopass-opt's model computes {own_sum}, the peer's {peer_sum}");
    if (own_sum / peer_sum - 1.0).abs() < 1e-4 {
        Ok(sums)
    } else {
        Err(format!("the outputs differ: {sums}").into())
    }
}

/// The text of each function, between `func.func ` and its closing brace.
fn functions(module: &str) -> Vec<&str> {
    let starts = module.split("\n  func.func ").skip(1);
    starts.filter_map(|rest| Some(rest.split_once("\n  }")?.0)).collect()
}

fn name(function: &str) -> &str {
    function.split('(').next().unwrap_or_default()
}

/// Runs each function with its two numbers in both orders, and mixes all that it returns and stores.
fn checksum(functions: &[&str], peer: &str, folder: &Path) -> Result<String, Box<dyn Error>> {
    let mut text: String = functions.iter().map(|function| format!("func.func {function}\n}}\n")).collect();
    text += MAIN_START;
    let calls =
        functions.iter().flat_map(|function| [(name(function), "%x, %y"), (name(function), "%y, %x")]);
    for (n, (callee, numbers)) in calls.enumerate() {
        writeln!(
            text,
            "  %result{n} = call {callee}({numbers}, %three, %m) : (i64, i64, index, memref<?xi64>) -> i64
               %stored{n} = memref.load %m[%one] : memref<?xi64>
               %both{n} = arith.addi %result{n}, %stored{n} : i64
               %scaled{n} = arith.muli %sum{n}, %x : i64
               %sum{} = arith.addi %scaled{n}, %both{n} : i64",
            n + 1
        )?;
    }
    writeln!(text, "  return %sum{} : i64\n}}", 2 * functions.len())?;
    let (program, lowered) = (folder.join("program.mlir"), folder.join("lowered.mlir"));
    fs::write(&program, text)?;
    output_of(Command::new(peer).arg(program).args(LOWERING).arg("-o").arg(&lowered))?;
    run_main(&lowered, "i64")
}

fn run_main(lowered: &Path, result_type: &str) -> Result<String, Box<dyn Error>> {
    let runner = env::var("ISOPASS_RUNNER").unwrap_or("mlir-runner-22".into());
    output_of(Command::new(runner).arg(lowered).args([
        "-e",
        "main",
        &format!("--entry-point-result={result_type}"),
    ]))
}

fn output_of(command: &mut Command) -> Result<String, Box<dyn Error>> {
    let ended = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !ended.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&ended.stderr)).into());
    }
    Ok(String::from_utf8(ended.stdout)?.trim().into())
}

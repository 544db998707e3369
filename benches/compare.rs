//! Times `isopass-opt` beside mlir-opt, file to file and turn about, on generated input: a model from tensors to the
//! llvm dialect, and a module of plain functions with a pipeline and with a transform script. A time counts only for a
//! right result: every run of `isopass-opt` must give the same bytes, and those must mean the same as the peer's.
//!
//! `cargo bench --bench compare -- model` runs only the comparisons whose names contain that word.
//! `ISOPASS_PEER` names the peer; the default is `mlir-opt-22`. `ISOPASS_RUNNER` names its `mlir-runner-22`.

mod likeness;
#[path = "../examples/model/generate.rs"]
mod model;
mod workload;

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use model::Layout;

const LAYERS: usize = 96;
const MODEL_PIPELINE: &str = include_str!("../examples/model/pipeline.txt");
const FUNCTIONS: usize = 2000;
const ROUNDS: usize = 5;

/// Takes our output, the peer's, the peer's name and a folder for files, and says how alike the outputs are.
type Check = fn(&str, &str, &str, &Path) -> Result<String, Box<dyn Error>>;

fn main() -> Result<(), Box<dyn Error>> {
    let [layered, flat] =
        [Layout::FunctionForEachLayer, Layout::OneFunction].map(|it| model::model(LAYERS, it));
    let functions = workload::module(FUNCTIONS);
    let scripted = functions.clone() + include_str!("../examples/transform/clean.mlir");
    let comparisons: [(&str, &str, &str, Check); 4] = [
        ("model with a function for each layer", &layered, MODEL_PIPELINE.trim(), likeness::check_model),
        ("model in one function", &flat, MODEL_PIPELINE.trim(), likeness::check_model),
        ("generic passes", &functions, workload::PIPELINE, likeness::check),
        ("transform script", &scripted, "builtin.module(transform-interpreter)", likeness::check),
    ];
    // Cargo adds the flag `--bench`.
    let wanted = env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, source, pipeline, check) in comparisons.into_iter().filter(|(name, ..)| name.contains(&wanted))
    {
        println!("\n== {name}");
        compare(source, pipeline, check)?;
    }
    Ok(())
}

fn compare(source: &str, pipeline: &str, check: Check) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    fs::write(path("in.mlir"), source)?;
    let (peer, ours) =
        (env::var("ISOPASS_PEER").unwrap_or("mlir-opt-22".into()), env!("CARGO_BIN_EXE_isopass-opt"));
    let trace = format!("--profile-actions-to={}", path("trace.json").display());
    let contestants = [
        (peer.as_str(), peer.as_str(), None),
        ("isopass-opt", ours, None),
        ("isopass-opt, traced", ours, Some(trace.as_str())),
        ("isopass-opt, 1 thread", ours, Some("--threads=1")),
        ("isopass-opt, 16 threads", ours, Some("--threads=16")),
        ("isopass-opt, 64 threads", ours, Some("--threads=64")),
    ];

    let mut results = contestants.map(|_| (Vec::new(), 0));
    let (mut peer_output, mut our_output) = (String::new(), None);
    for _ in 0..ROUNDS {
        for ((name, program, flag), (seconds, lines)) in contestants.iter().zip(&mut results) {
            let mut command = Command::new(program);
            command.arg(path("in.mlir")).arg(format!("--pass-pipeline={pipeline}")).args(flag);
            let start = Instant::now();
            let status = command
                .arg("-o")
                .arg(path("out.mlir"))
                .status()
                .map_err(|error| format!("{program}: {error}"))?;
            seconds.push(start.elapsed().as_secs_f64());
            if !status.success() {
                return Err(format!("{program}: {status}").into());
            }
            let output = fs::read_to_string(path("out.mlir"))?;
            // The next contestant must not get credit for this file.
            fs::remove_file(path("out.mlir"))?;
            *lines = output.lines().count();
            if *name == peer {
                peer_output = output;
            } else if *our_output.get_or_insert_with(|| output.clone()) != output {
                return Err(format!("{name}: the output differs from that of an earlier run").into());
            }
        }
    }

    let likeness = check(&our_output.unwrap_or_default(), &peer_output, &peer, folder.path())?;

    let medians = results.map(|(mut seconds, lines)| {
        seconds.sort_by(f64::total_cmp);
        (seconds[ROUNDS / 2], lines)
    });
    println!(
        "{pipeline}\n{} lines, {} cores, median of {ROUNDS}\n{likeness}",
        source.lines().count(),
        std::thread::available_parallelism()?
    );
    for ((name, ..), (seconds, lines)) in contestants.iter().zip(medians) {
        println!("{name:24}{seconds:8.3} s{:7.1}x{lines:9} lines left", medians[0].0 / seconds);
    }
    Ok(())
}

//! `isopass-prof bench`: repeats one command, or two in turn, and keeps their traces.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;
use statrs::statistics::{Data, OrderStatistics, Statistics};

use super::extension::{MakeTracer, Tracer};
use super::files::Claims;
use super::output::Output;
use super::stopwatch::Stopwatch;
use crate::report::render::duration;
use crate::trace::Kind;
use crate::{Error, Profile};

const VERSUS: &str = "--versus";
const PLACEHOLDER: &str = "{trace}";
/// The measure that is the command's own time, from start to exit.
const WALL: &str = "wall";

#[derive(clap::Args)]
pub(super) struct Bench {
    /// Measured runs of each command
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Runs of each command before those, which are not kept
    #[arg(long, default_value_t = 1, value_name = "N")]
    warmup: u16,
    /// Where the traces go, as run-001.json and so on; with two commands, under base/ and new/
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run any command as it is, and keep only its wall time and CPU time
    #[arg(long)]
    no_trace: bool,
    /// Also write the times as Google Benchmark's JSON
    #[arg(long, value_name = "FILE")]
    google_benchmark: Option<PathBuf>,
    /// Also write the times for github-action-benchmark's customSmallerIsBetter tool
    #[arg(long, value_name = "FILE")]
    github_benchmark: Option<PathBuf>,
    /// COMMAND, or BASE --versus NEW. `{trace}` in an argument becomes the trace's path;
    /// without it, the command is traced as by `record`
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// One of the commands, and what it measured.
struct Side<'a> {
    /// `base/`, `new/`, or nothing for a lone command.
    prefix: &'static str,
    words: &'a [OsString],
    is_traced: bool,
    /// `None` if the trace's path goes in the arguments.
    tracer: Option<Box<dyn Tracer>>,
    /// Nanoseconds in each run: the wall time, and the work of each step and pass.
    measures: BTreeMap<String, Vec<f64>>,
    /// The work of all threads in each run.
    work: Vec<f64>,
}

impl Bench {
    pub(super) fn run(&self, make_tracer: MakeTracer) -> Result<(), Error> {
        let mut sides = self.sides()?;
        for side in sides.iter_mut().filter(|side| side.is_traced) {
            if !side.words.iter().any(|word| word.to_string_lossy().contains(PLACEHOLDER)) {
                side.tracer = make_tracer(side.words)?;
            }
        }
        let in_out = |error| Error::from(error).in_file(&self.out);
        fs::create_dir_all(&self.out).map_err(in_out)?;
        // Earlier traces stay until every run has succeeded.
        let drafts = tempfile::tempdir_in(&self.out).map_err(in_out)?;
        let draft = |side: usize, run: u16| drafts.path().join(format!("{side}-{run}.json"));
        for _ in 0..self.warmup {
            sides.iter_mut().try_for_each(|side| side.execute(&draft(0, 0)).map(drop))?;
        }
        let mut walls = Vec::new();
        let side_count = sides.len();
        for run in 1..=self.runs {
            // A B, B A, A B: neither command always follows the other, and drift falls on both.
            for side in (0..side_count).map(|turn| (turn + usize::from(run - 1)) % side_count) {
                walls.push((side, run, sides[side].execute(&draft(side, run))?));
            }
        }
        for &(side, run, wall) in &walls {
            sides[side].record(wall, &Profile::open(&[draft(side, run)])?);
        }
        for (index, side) in sides.iter().enumerate() {
            let traces = (1..=self.runs).map(|run| draft(index, run));
            publish(traces, &self.out.join(side.prefix)).map_err(in_out)?;
        }
        self.write_results(&sides)
    }

    /// Refuses a result that would be written over the other, or over a file that the command names.
    pub(super) fn check_files(&self) -> Result<(), Error> {
        let mut claims = Claims::default();
        self.command.iter().for_each(|word| claims.reads("command's file", Path::new(word)));
        self.google_benchmark.iter().for_each(|path| claims.writes("Google Benchmark file", path));
        self.github_benchmark.iter().for_each(|path| claims.writes("GitHub benchmark file", path));
        Ok(claims.check(&[])?)
    }

    fn sides(&self) -> Result<Vec<Side<'_>>, Error> {
        let is_traced = !self.no_trace;
        let side = |prefix, words| Side {
            prefix,
            words,
            is_traced,
            tracer: None,
            measures: BTreeMap::new(),
            work: Vec::new(),
        };
        match self.command.split(|word| word == VERSUS).collect::<Vec<_>>()[..] {
            [only] => Ok(vec![side("", only)]),
            [base @ [_, ..], new @ [_, ..]] => Ok(vec![side("base/", base), side("new/", new)]),
            _ => Err(Error::new(format!("give one command, or two with {VERSUS} between them"))),
        }
    }

    fn write_results(&self, sides: &[Side<'_>]) -> Result<(), Error> {
        let google = sides.iter().flat_map(Side::google_entries).collect::<Vec<_>>();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let context = json!({"executable": self.command[0].to_string_lossy(), "num_cpus": cores});
        let documents = [
            (&self.google_benchmark, json!({"context": context, "benchmarks": google})),
            (&self.github_benchmark, sides.iter().flat_map(Side::github_entries).collect()),
        ];
        for (path, document) in documents.into_iter().filter(|(path, _)| path.is_some()) {
            Output { path: path.clone() }.save(&format!("{document:#}\n"), &[])?;
        }
        let line = |side: &Side<'_>| {
            let walls = &side.measures[WALL];
            let [median, least, most] =
                [median(walls), walls.min(), walls.max()].map(|time| duration(time as u64));
            let folder = self.out.join(side.prefix);
            format!("{}: median {median}, from {least} to {most}, runs: {}\n", folder.display(), self.runs)
        };
        Output { path: None }.save(&sides.iter().map(line).collect::<String>(), &[])
    }
}

impl Side<'_> {
    /// Runs the command once, and returns its wall time in nanoseconds.
    fn execute(&mut self, trace: &Path) -> Result<f64, Error> {
        let (program, arguments) = (Path::new(&self.words[0]), &self.words[1..]);
        let mut timed = None;
        let mut run = |mut command: Command| {
            let stopwatch = Stopwatch::start();
            let result = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
            let time = stopwatch.stop();
            let output = result.map_err(|error| Error::from(error).in_file(program))?;
            timed = Some((time, output.clone()));
            Ok(output)
        };
        // Warm-up runs share a path.
        let _ = fs::remove_file(trace);
        if let Some(tracer) = &self.tracer {
            tracer.trace(trace, &mut run)?;
        } else {
            let mut command = Command::new(program);
            command.args(if self.is_traced { with_trace(arguments, trace) } else { arguments.to_vec() });
            run(command)?;
        }
        let (timed, output) = timed.ok_or_else(|| Error::new("the command was not run").in_file(program))?;
        if !output.status.success() {
            String::from_utf8_lossy(&output.stderr)
                .lines()
                .for_each(|line| super::tell("the command said", line));
        }
        if !trace.exists() && self.tracer.take_if(|tracer| tracer.is_guess()).is_some() {
            super::tell("note", "that gave no trace, so the command gets --profile-actions-to");
            return self.execute(trace);
        }
        if !output.status.success() {
            return Err(Error::new(format!("the command failed ({})", output.status)).in_file(program));
        }
        if !self.is_traced {
            fs::write(trace, timed.as_trace()).map_err(|error| Error::from(error).in_file(trace))?;
        } else if !trace.exists() {
            let message = format!(
                "the command wrote no trace; put {PLACEHOLDER} where it takes the trace's path, or use --no-trace"
            );
            return Err(Error::new(message).in_file(program));
        }
        Ok(timed.wall.as_nanos() as f64)
    }

    fn record(&mut self, wall: f64, profile: &Profile) {
        super::warn(profile.warnings());
        self.work.push(profile.totals.work() as f64);
        self.measures.entry(WALL.to_owned()).or_default().push(wall);
        for (kind, label) in [(Kind::Step, "step"), (Kind::Pass, "pass")] {
            for (name, times) in profile.totals.of_kind(kind) {
                self.measures
                    .entry(format!("{label}/{}", profile.names[name]))
                    .or_default()
                    .push(times.work as f64);
            }
        }
    }

    /// One entry for each run, from which Google Benchmark's `compare.py` does its own statistics.
    fn google_entries(&self) -> impl Iterator<Item = serde_json::Value> {
        self.measures.iter().flat_map(move |(measure, times)| {
            let name = format!("{}{measure}", self.prefix);
            times.iter().enumerate().map(move |(run, &time)| {
                let cpu_time = if measure == WALL { self.work[run] } else { time };
                json!({
                    "name": name, "run_name": name, "run_type": "iteration",
                    "repetitions": times.len(), "repetition_index": run, "threads": 1, "iterations": 1,
                    "real_time": time, "cpu_time": cpu_time, "time_unit": "ns",
                })
            })
        })
    }

    fn github_entries(&self) -> impl Iterator<Item = serde_json::Value> {
        self.measures.iter().map(|(measure, times)| {
            let spread = if times.len() > 1 { times.std_dev() } else { 0.0 };
            json!({
                "name": format!("{}{measure}", self.prefix), "unit": "ms", "value": median(times) / 1e6,
                "range": format!("± {:.3}", spread / 1e6), "extra": format!("median of {} runs", times.len()),
            })
        })
    }
}

/// The arguments with the trace's path in place of each placeholder, or else in a flag of its own.
fn with_trace(arguments: &[OsString], trace: &Path) -> Vec<OsString> {
    fn template(word: &OsString) -> Option<&str> {
        word.to_str().filter(|word| word.contains(PLACEHOLDER))
    }
    let fill = |template: &str| {
        template.split(PLACEHOLDER).map(OsStr::new).collect::<Vec<_>>().join(trace.as_os_str())
    };
    let mut filled: Vec<OsString> =
        arguments.iter().map(|word| template(word).map_or_else(|| word.clone(), fill)).collect();
    if arguments.iter().all(|word| template(word).is_none()) {
        filled.push(fill("--profile-actions-to={trace}"));
    }
    filled
}

/// Moves `traces` into `folder`, in place of an earlier benchmark's, which `diff` would mix in.
fn publish(traces: impl Iterator<Item = PathBuf>, folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let path = |run: usize| folder.join(format!("run-{run:03}.json"));
    (1..).map(path).take_while(|old| old.is_file()).try_for_each(fs::remove_file)?;
    traces.zip(1..).try_for_each(|(trace, run)| fs::rename(trace, path(run)))
}

fn median(times: &[f64]) -> f64 {
    Data::new(times.to_vec()).median()
}

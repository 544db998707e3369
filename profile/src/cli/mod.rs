//! The `isopass-prof` command line. This is the only part of the crate that prints.

mod bench;
mod extension;
pub mod files;
mod output;
mod overwrites;
mod stopwatch;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use crate::report::render::printable;
use crate::{Diff, Error, Format, Metric, Page, Profile, Stacks};
pub use extension::{Extension, Tracer, copy_to_output};
use output::Output;

const BAD_INPUT: u8 = 1;
const REGRESSION: u8 = 3;

/// Runs `isopass-prof`. `args` starts with the program's name, as [`std::env::args_os`] does.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_with::<extension::NoExtension>(args)
}

/// The same, with the commands of `E` too.
pub fn run_with<E: Extension>(args: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let command = match Cli::<E>::try_parse_from(args.into_iter().map(Into::<OsString>::into)) {
        Ok(cli) => cli.command,
        Err(usage) => {
            let failed = usage.print().is_err() || usage.use_stderr();
            return if failed { BAD_INPUT.into() } else { ExitCode::SUCCESS };
        }
    };
    let result = match command {
        AnyCommand::Added(command) => command.run(),
        AnyCommand::Own(command) => command.run(E::tracer),
    };
    result.unwrap_or_else(|error| {
        tell("error", &error.to_string());
        BAD_INPUT.into()
    })
}

/// Turns traces into answers, and gates regressions.
///
/// Reads the traces of isopass-opt and mlir-opt (--profile-actions-to) and of clang (-ftime-trace),
/// plain or gzipped, and the reports of --mlir-timing. Exits with 0, with 1 on bad input, or with 3 on a regression.
#[derive(Parser)]
#[command(name = "isopass-prof", version)]
struct Cli<E: Subcommand> {
    #[command(subcommand)]
    command: AnyCommand<E>,
}

#[derive(Subcommand)]
enum AnyCommand<E: Subcommand> {
    #[command(flatten)]
    Added(E),
    #[command(flatten)]
    Own(Command),
}

#[derive(Subcommand)]
enum Command {
    /// Say where the time went, and why cores were idle
    Report {
        #[command(flatten)]
        traces: Traces,
        #[command(flatten)]
        layout: Layout,
    },
    /// Write one page, with a timeline and charts, that works offline
    Html {
        /// The trace. To see several, merge them first
        trace: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Compare two sets of runs, and tell change from noise
    Diff {
        /// The runs before the change: one trace for each run, or a folder of them
        #[arg(long, required = true, num_args = 1.., value_name = "TRACE")]
        base: Vec<PathBuf>,
        /// The runs after the change
        #[arg(long, required = true, num_args = 1.., value_name = "TRACE")]
        new: Vec<PathBuf>,
        /// Exit with 3 if something is slower by more than noise, and by more than this
        #[arg(long, value_name = "PERCENT", value_parser = percentage)]
        fail_over: Option<f64>,
        /// What to compare and to gate on. CPU time and counts are steady on a busy machine
        #[arg(long, value_enum, default_value = "work")]
        metric: Metric,
        #[command(flatten)]
        layout: Layout,
    },
    /// Run a command, or two in turn, and keep a trace of each run
    Bench(bench::Bench),
    /// Join the traces of many processes into one timeline
    Merge {
        #[command(flatten)]
        traces: Traces,
        #[command(flatten)]
        output: Output,
    },
    /// Write folded stacks, in nanoseconds, for speedscope and flame graph tools
    Folded {
        #[command(flatten)]
        traces: Traces,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(Args)]
struct Traces {
    /// Trace files, or folders to search for .json and .json.gz files
    #[arg(required = true, value_name = "TRACE")]
    paths: Vec<PathBuf>,
}

#[derive(Args)]
struct Layout {
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The most rows in a table [default: 10 in text and Markdown, all in JSON and CSV]
    #[arg(long, value_name = "ROWS")]
    top: Option<usize>,
    #[command(flatten)]
    output: Output,
}

impl Command {
    fn run(self, make_tracer: extension::MakeTracer) -> Result<ExitCode, Error> {
        self.spare_the_traces()?;
        match self {
            Command::Report { traces, layout } => {
                let report = Profile::open(&traces.paths)?.report_top(layout.rows());
                layout.output.save(&report.render(layout.format), report.warnings())?;
            }
            Command::Html { trace, output } => {
                let page = Page::open(trace)?;
                output.save(&page.html(), page.warnings())?;
            }
            Command::Diff { base, new, fail_over, metric, layout } => {
                let (base, new) = (Profile::open_each(&base)?, Profile::open_each(&new)?);
                let diff = Diff::with_metric(&base, &new, fail_over, metric)?;
                let report = diff.report_top(layout.rows());
                layout.output.save(&report.render(layout.format), report.warnings())?;
                if diff.regressed() {
                    return Ok(REGRESSION.into());
                }
            }
            Command::Bench(bench) => bench.run(make_tracer)?,
            Command::Merge { traces, output } => {
                output.write(|out| crate::merge(&traces.paths, out).map(|warnings| warn(&warnings)))?;
            }
            Command::Folded { traces, output } => {
                let stacks = Stacks::open(&traces.paths)?;
                output.save(&stacks.folded(), stacks.warnings())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn spare_the_traces(&self) -> Result<(), Error> {
        match self {
            Command::Report { traces, layout } => overwrites::check(&traces.paths, &layout.output),
            Command::Html { trace, output } => overwrites::check([trace], output),
            Command::Diff { base, new, layout, .. } => {
                overwrites::check(base.iter().chain(new), &layout.output)
            }
            Command::Merge { traces, output } | Command::Folded { traces, output } => {
                overwrites::check(&traces.paths, output)
            }
            Command::Bench(bench) => bench.check_files(),
        }
    }
}

impl Layout {
    fn rows(&self) -> usize {
        self.top.unwrap_or(if matches!(self.format, Format::Json | Format::Csv) { usize::MAX } else { 10 })
    }
}

fn percentage(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.trim_end_matches('%').parse()
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell("warning", warning));
}

/// Prints one line to standard error.
pub fn tell(severity: &str, message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "isopass-prof: {severity}: {}", printable(message));
}

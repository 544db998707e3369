//! Says whether a candidate fails as the input did.
//!
//! Any failure would not do. The search would soon trade the crash for a file that the compiler merely refuses.

use std::ffi::OsString;
use std::fmt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::search::Case;
use crate::opt::debugging::Setting;
use crate::opt::debugging::judge::Judge;
use crate::opt::{Error, Tool};
use crate::runtime::Cancellation;

/// A candidate may loop for ever. It is given up after this many times the time of the whole input.
const PATIENCE: u32 = 10;
const SHORTEST_TIME_LIMIT: Duration = Duration::from_secs(10);
/// What a shell exits with when it cannot start a program.
const SHELL_ERRORS: [i32; 2] = [126, 127];

pub(super) struct Test<'a> {
    runner: Runner<'a>,
    failure: Failure,
    time_limit: Duration,
}

#[derive(PartialEq, Eq)]
pub(super) enum Failure {
    /// The exit code, and for a plain error its first message.
    Pipeline(u8, String),
    Command(ExitStatus),
}

struct Runner<'a> {
    tool: &'a Tool,
    judge: Judge,
    cancellation: &'a Cancellation,
    /// The flags of this run that the run of a candidate's passes has too.
    flags: Vec<OsString>,
    delegates: bool,
    /// Whether the command gets LLVM IR, which takes a run even if no pass is left.
    exports: bool,
}

impl<'a> Test<'a> {
    /// Learns how the whole input fails.
    pub(super) fn failed_by(whole: &Case, judge: Judge, setting: Setting<'a, '_>) -> Result<Self, Error> {
        let Setting { tool, args, cancellation, .. } = setting;
        let runner = Runner {
            tool,
            judge,
            cancellation,
            flags: flags(setting),
            delegates: args.delegation.delegate_to.is_some(),
            exports: args.mlir_to_llvmir,
        };
        let start = Instant::now();
        let (failure, printed) = runner.run(whole, None)?;
        let time_limit = (start.elapsed() * PATIENCE).max(SHORTEST_TIME_LIMIT);
        let complaint = match failure {
            None => "the input does not fail: the command exits with 0".into(),
            Some(Failure::Command(status))
                if status.code().is_some_and(|code| SHELL_ERRORS.contains(&code)) =>
            {
                format!("the command cannot be run: {}", printed.trim_end())
            }
            Some(failure) => return Ok(Self { runner, failure, time_limit }),
        };
        Err(Error::Message(format!("cannot reduce: {complaint}")))
    }

    pub(super) fn failure(&self) -> &Failure {
        &self.failure
    }

    pub(super) fn still_fails(&self, case: &Case) -> Result<bool, Error> {
        let without_digits = |text: &str| text.replace(|character: char| character.is_ascii_digit(), "");
        Ok(match (&self.failure, self.runner.run(case, Some(self.time_limit))?.0) {
            // Numbers in a message count lines, operands and the like, and so change with the input.
            (Failure::Pipeline(code, message), Some(Failure::Pipeline(new_code, new_message))) => {
                *code == new_code && without_digits(message) == without_digits(&new_message)
            }
            (failure, new_failure) => Some(failure) == new_failure.as_ref(),
        })
    }
}

impl Runner<'_> {
    /// Runs the passes, and the command on their output. Also gives what the command printed.
    fn run(&self, case: &Case, time_limit: Option<Duration>) -> Result<(Option<Failure>, String), Error> {
        if self.cancellation.is_cancelled() {
            return Err(Error::Reported);
        }
        let (must_compile, mut compiled) = (self.exports || !case.passes.is_empty(), Vec::new());
        if must_compile && let Some(failure) = self.compile(case, time_limit, &mut compiled)? {
            return Ok((Some(failure), String::new()));
        }
        let output = if must_compile { &compiled } else { &case.text };
        let verdict = self.judge.ask(output, time_limit)?;
        Ok((verdict.status.filter(|status| !status.success()).map(Failure::Command), verdict.printed))
    }

    fn compile(
        &self,
        case: &Case,
        time_limit: Option<Duration>,
        output: &mut Vec<u8>,
    ) -> Result<Option<Failure>, Error> {
        let mut arguments = self.flags.clone();
        arguments.extend(case.passes.arguments().into_iter().map(OsString::from));
        arguments.push(format!("--verify-each={}", case.passes.verify_each).into());
        arguments.extend(time_limit.map(|limit| format!("--time-limit={}", limit.as_secs_f64()).into()));
        // A delegate that crashes leaves a reproducer, which nobody wants of a candidate.
        let scratch = self.delegates.then(|| self.judge.scratch_folder()).transpose()?;
        if let Some(scratch) = &scratch {
            arguments.extend([
                "--mlir-pass-pipeline-crash-reproducer".into(),
                scratch.path().join("crash.mlir").into(),
            ]);
        }
        let mut errors = Vec::new();
        Ok(match self.tool.run(arguments, &mut &case.text[..], output, &mut errors) {
            0 => None,
            1 => Some(Failure::Pipeline(1, first_error(&String::from_utf8_lossy(&errors)).into())),
            // The message about a delegate's crash names all the passes, and so changes with them.
            code => Some(Failure::Pipeline(code, String::new())),
        })
    }
}

fn flags(Setting { args, .. }: Setting<'_, '_>) -> Vec<OsString> {
    let print = args.print.options();
    let switches = [
        ("--allow-unregistered-dialect", args.allow_unregistered_dialect),
        ("--no-implicit-module", args.no_implicit_module),
        ("--mlir-print-op-generic", print.generic),
        ("--mlir-print-debuginfo", print.debug_info),
        ("--mlir-to-llvmir", args.mlir_to_llvmir),
        // The candidates are what runs in parallel.
        ("--threads=1", true),
    ];
    let mut flags: Vec<OsString> =
        switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.into()).collect();
    flags.extend(args.delegation.for_another_run());
    flags
}

fn first_error(errors: &str) -> &str {
    errors.lines().find_map(|line| Some(line.split_once("error: ")?.1)).unwrap_or_default()
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pipeline(1, message) => write!(f, "the pipeline says: {message}"),
            Self::Pipeline(code, _) => write!(f, "the pipeline ends with exit status: {code}"),
            Self::Command(status) => write!(f, "the command ends with {status}"),
        }
    }
}

//! The ways into a program, and choosing the best.

use std::ffi::{OsStr, OsString};

use crate::Recorder;
use crate::program::Program;

/// How a program is made to give a trace.
#[derive(Clone, Copy, PartialEq, Eq, Debug, clap::ValueEnum)]
#[non_exhaustive]
pub enum Way {
    /// The program calls isopass::attach, or uses the C library
    Header,
    /// The program links libMLIR dynamically, and gets a preloaded shim
    Shim,
    /// The program takes --profile-actions-to
    Actions,
    /// The program takes --mlir-timing
    Timing,
    /// The program is built on isopass, and writes its own trace
    #[value(skip)]
    Isopass,
    /// The program is no compiler that we know, but those that it starts or loads get the header or the shim
    #[value(skip)]
    Children,
}

/// The best way into a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The way.
    pub way: Way,
    /// What bars a better one, and how to remove it.
    pub obstacles: Vec<String>,
}

impl Way {
    /// Whether [`Recorder::set_environment`] is all that it needs. The others add flags.
    pub fn uses_environment(self) -> bool {
        matches!(self, Self::Header | Self::Shim | Self::Children)
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Header => "through the isopass header",
            Self::Shim => "through a preloaded shim",
            Self::Actions => "through --profile-actions-to",
            Self::Timing => "through --mlir-timing",
            Self::Isopass => "through its own trace",
            Self::Children => "and its children, through the header or a preloaded shim",
        }
    }

    /// What its traces lack, and how to get that.
    pub(crate) fn shortcomings(self) -> Option<String> {
        const REMEDY: &str = "To get those, link libMLIR dynamically, or call isopass::attach(context) from the \
                              header that `isopass-prof sdk` writes.";
        match self {
            Self::Shim | Self::Isopass => None,
            Self::Header => Some(
                "MLIR does not tell the header which attempts of a pattern hit. A program that links libMLIR \
                 dynamically and does not attach gets the shim, which knows."
                    .into(),
            ),
            Self::Actions => Some(format!(
                "this way slows the program down, and lacks functions, op counts, analyses and hits. {REMEDY}"
            )),
            Self::Timing => Some(format!(
                "this way gives only totals by pass, and lacks functions, patterns, op counts, a timeline and the \
                 state at a crash. {REMEDY}"
            )),
            Self::Children => Some(
                "a child that links MLIR statically and lacks the header is not seen. Record it by itself, or \
                 record a wrapper that passes its arguments on with --way=actions."
                    .into(),
            ),
        }
    }
}

pub(crate) fn choose(recorder: &Recorder, name: &OsStr, arguments: &[OsString]) -> Choice {
    let mut obstacles = Vec::new();
    let Some(program) = Program::find(name) else { return Choice { way: Way::Children, obstacles } };
    if program.uses_c_library() {
        return Choice { way: Way::Header, obstacles };
    }
    if let Some(library) = program.mlir_library() {
        match recorder.shims().prepare(library) {
            Ok(()) => return Choice { way: Way::Shim, obstacles },
            Err(obstacle) => obstacles.push(obstacle),
        }
    }
    let help = program.help_if_compiler(recorder.folder());
    let has_flag = |flag: &str| help.split([' ', '=', '\n']).any(|word| word == flag);
    // MLIR has room for one action handler, and the counters need it.
    let has_counters = arguments.iter().any(|word| word.to_string_lossy().contains("-mlir-debug-counter"));
    let way = match has_flag("--profile-actions-to") {
        true if has_flag("--profile-detail") => Way::Isopass,
        true if !has_counters => Way::Actions,
        _ if has_flag("--mlir-timing") => Way::Timing,
        _ => Way::Children,
    };
    if way == Way::Children && obstacles.is_empty() {
        obstacles.extend(recorder.shims().preload().err());
    }
    Choice { way, obstacles }
}

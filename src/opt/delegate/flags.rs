//! The flags of delegation, and which of a run's flags each of the program's processes gets.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::opt::Error;
use crate::opt::args::{Args, BytecodeArgs, PrintArgs};
use crate::opt::debugging::DebugArgs;

const SETUP: [&str; 11] = [
    "allow-unregistered-dialect",
    "irdl-file",
    "load-dialect-plugin",
    "load-pass-plugin",
    "mlir-diagnostic-verbosity-level",
    "mlir-disable-diagnostic-notes",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-very-unsafe-disable-verifier-on-parsing",
    "no-implicit-module",
    "verify-each",
];
const PARTS: [&str; 3] = ["split-input-file", "output-split-marker", "verify-diagnostics"];

#[derive(clap::Args)]
pub(in crate::opt) struct DelegateArgs {
    /// Hand PROGRAM, which takes mlir-opt's flags, the passes that this one lacks or would do less well
    #[arg(long, value_name = "PROGRAM")]
    pub(in crate::opt) delegate_to: Option<PathBuf>,
    /// Hand that program every pass
    #[arg(long)]
    pub(super) delegate_all: bool,
    /// Have that program load the dialects in an IRDL file
    #[arg(long, value_name = "FILE")]
    irdl_file: Option<PathBuf>,
    /// Have that program load a library of dialects. May be repeated
    #[arg(long, value_name = "FILE")]
    load_dialect_plugin: Vec<PathBuf>,
    /// Have that program load a library of passes. May be repeated
    #[arg(long, value_name = "FILE")]
    load_pass_plugin: Vec<PathBuf>,
}

impl DelegateArgs {
    /// The flags with which another run of this tool delegates as this one does, and prints text.
    pub(in crate::opt) fn for_another_run(&self) -> Vec<OsString> {
        let files = [
            ("--delegate-to", self.delegate_to.as_slice()),
            ("--irdl-file", self.irdl_file.as_slice()),
            ("--load-dialect-plugin", &self.load_dialect_plugin),
            ("--load-pass-plugin", &self.load_pass_plugin),
        ];
        let mut flags: Vec<OsString> =
            self.delegate_all.then(|| "--delegate-all".into()).into_iter().collect();
        for (flag, paths) in files {
            flags.extend(paths.iter().flat_map(|path| [flag.into(), path.into()]));
        }
        flags
    }

    pub(in crate::opt) fn check(&self) -> Result<(), Error> {
        let needing_a_program = [
            ("delegate-all", self.delegate_all),
            ("irdl-file", self.irdl_file.is_some()),
            ("load-dialect-plugin", !self.load_dialect_plugin.is_empty()),
            ("load-pass-plugin", !self.load_pass_plugin.is_empty()),
        ];
        match needing_a_program.iter().find(|(_, is_given)| *is_given) {
            Some((flag, _)) if self.delegate_to.is_none() => Err(Error::Message(format!(
                "--{flag} needs --delegate-to=PROGRAM, with a program such as mlir-opt"
            ))),
            _ => Ok(()),
        }
    }
}

/// The flags of this run that the program takes too.
pub(super) struct Forwarded {
    /// For each process.
    pub(super) setup: Vec<OsString>,
    /// For the process that writes the result.
    pub(super) output: Vec<OsString>,
    /// For a process that takes all parts of the input.
    pub(super) parts: Vec<OsString>,
}

impl Forwarded {
    pub(super) fn new(args: &Args, threads: usize) -> Self {
        let given = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<OsString> {
            args.given.iter().filter(|word| is_wanted(&name_of(word))).cloned().collect()
        };
        let mut setup = given(&|name| SETUP.contains(&name));
        setup.extend((threads == 1).then(|| "--mlir-disable-threading".into()));
        Self {
            setup,
            output: given(&|name| declares::<BytecodeArgs>(name) || declares::<PrintArgs>(name)),
            parts: given(&|name| PARTS.contains(&name)),
        }
    }
}

/// Whether a flag looks at the IR in this process, which must then hold it before and after each pass.
pub(super) fn watches_the_ir(args: &Args) -> bool {
    let watches = |name: &str| name != "time-limit" && declares::<DebugArgs>(name);
    args.mlir_to_llvmir || args.debug.is_some() && args.given.iter().any(|word| watches(&name_of(word)))
}

fn declares<Group: clap::Args>(name: &str) -> bool {
    Group::augment_args(clap::Command::new("")).get_arguments().any(|arg| arg.get_long() == Some(name))
}

fn name_of(flag: &OsString) -> String {
    flag.to_string_lossy().trim_start_matches('-').split('=').next().unwrap_or_default().into()
}

//! The flags. A feature with flags of its own declares them in its module, and is flattened into [`Args`].

mod bytecode;
mod response_files;
mod spelling;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};

pub(super) use self::bytecode::BytecodeArgs;
use super::claims::{self, Use};
use super::debugging::DebugArgs;
use super::delegate::DelegateArgs;
use super::expectations::Strictness;
use super::loading::LoadArgs;
use super::profiling::ProfileArgs;
use super::{Error, Tool, listings};
use crate::ir::text::PrintOptions;

const SPLIT_MARKER: &str = "// -----";
/// Far above any machine's cores, and below what would exhaust the system's threads.
const MOST_THREADS: usize = 4096;

pub(super) enum Request {
    /// Print this and exit.
    Show(String),
    Run(Box<Args>),
}

/// Runs passes on an MLIR file, on all cores.
#[derive(Parser)]
#[command(version, args_override_self = true, after_help = AFTER_HELP)]
pub(super) struct Args {
    /// The file to read, or - for the standard input
    #[arg(default_value = "-", hide_default_value = true)]
    pub(super) input: PathBuf,
    /// The file to write, or - for the standard output. It is replaced only on success
    #[arg(short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub(super) output: PathBuf,
    /// The passes to run, such as 'builtin.module(func.func(cse),symbol-dce)'
    #[arg(short, long, value_name = "PIPELINE")]
    pub(super) pass_pipeline: Option<String>,
    /// The passes that were given as flags, each with its options.
    #[arg(skip)]
    pub(super) passes: Vec<(String, String)>,
    /// Print the pipeline, with all its options, before running it
    #[arg(long)]
    pub(super) dump_pass_pipeline: bool,
    /// Verify the IR after each pass that changed it; --verify-each=false turns that off
    #[arg(long, default_value = "true")]
    pub(super) verify_each: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count)]
    pub(super) threads: Option<NonZeroUsize>,
    /// Use one thread
    #[arg(long)]
    pub(super) mlir_disable_threading: bool,
    /// Accept ops, types and attributes of unknown dialects, in generic form
    #[arg(long)]
    pub(super) allow_unregistered_dialect: bool,
    /// Do not wrap the input in a module: it must be one op
    #[arg(long)]
    pub(super) no_implicit_module: bool,
    /// Write the result as LLVM IR: it must be of the llvm dialect
    #[cfg_attr(feature = "lowering", arg(long, conflicts_with = "emit_bytecode"))]
    #[cfg_attr(not(feature = "lowering"), arg(skip))]
    pub(super) mlir_to_llvmir: bool,
    /// Cut the input at '// -----', or at MARKER, and run each part alone
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    pub(super) split_input_file: Option<String>,
    /// The line between the outputs of the parts
    #[arg(long, value_name = "MARKER", default_value = SPLIT_MARKER, allow_hyphen_values = true)]
    pub(super) output_split_marker: String,
    /// Compare the diagnostics with the input's 'expected-error {{text}}' comments and the like
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub(super) verify_diagnostics: Option<Strictness>,
    /// Colour the diagnostics [default: if they go to a terminal and NO_COLOR is not set]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true",
        value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub(super) color: Option<bool>,
    /// Has no effect: the input is always verified
    #[arg(long, hide = true)]
    pub(super) mlir_very_unsafe_disable_verifier_on_parsing: bool,
    /// List the passes and their options
    #[arg(long)]
    list_passes: bool,
    /// List the dialects
    #[arg(long)]
    pub(super) show_dialects: bool,
    #[command(flatten)]
    pub(super) loading: LoadArgs,
    /// Print a script that completes this program's flags in a shell
    #[arg(long, value_name = "SHELL")]
    completions: Option<clap_complete::Shell>,
    /// Present only if the command line has a flag that is not declared here.
    #[arg(skip)]
    pub(super) debug: Option<DebugArgs>,
    /// The files that flags name, but for the input and the output.
    #[arg(skip)]
    pub(super) files: Vec<(Use, PathBuf)>,
    /// The long flags that were given, with their values.
    #[arg(skip)]
    pub(super) given: Vec<OsString>,
    #[command(flatten, next_help_heading = "Delegating")]
    pub(super) delegation: DelegateArgs,
    #[command(flatten, next_help_heading = "Printing")]
    pub(super) print: PrintArgs,
    #[command(flatten, next_help_heading = "Bytecode")]
    pub(super) bytecode: BytecodeArgs,
    #[command(flatten, next_help_heading = "Diagnostics")]
    pub(super) diagnostics: super::console::Filter,
    #[command(flatten, next_help_heading = "Profiling")]
    pub(super) profile: ProfileArgs,
}

impl Args {
    /// Whether the input is taken in parts, or its diagnostics are compared with its comments.
    pub(super) fn is_split_or_verified(&self) -> bool {
        self.split_input_file.is_some() || self.verify_diagnostics.is_some()
    }
}

const AFTER_HELP: &str =
    "Each pass is a flag too, as in --cse --canonicalize='max-iterations=2'; --list-passes names them.
One dash works wherever two do, and @FILE stands for the words in FILE.
ISOPASS_LOG=info (or debug, trace, isopass::TAG=LEVEL) logs actions as they end.";

#[derive(clap::Args)]
pub(super) struct PrintArgs {
    /// Print every op in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print locations in a short form that cannot be read back
    #[arg(long)]
    mlir_pretty_debuginfo: bool,
    /// Print no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Print {...} in place of each region
    #[arg(long)]
    mlir_print_skip_regions: bool,
    /// Add a comment with the users of each value
    #[arg(long)]
    mlir_print_value_users: bool,
    /// Has no effect: IR that has passed the verifier is not checked again anyway
    #[arg(long)]
    mlir_print_assume_verified: bool,
    /// Name values after the names in their locations
    #[arg(long)]
    mlir_use_nameloc_as_prefix: bool,
    /// Use no value number twice
    #[arg(long)]
    mlir_print_unique_ssa_ids: bool,
    /// Leave out the contents of constants with more than N elements
    #[arg(long, value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<u64>,
    /// Leave out resources whose text is longer than N
    #[arg(long, value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<u64>,
    /// Print constants with more than N elements in hex; -1 for never [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
}

impl PrintArgs {
    pub(super) fn options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.debug_info = self.mlir_print_debuginfo;
        options.pretty_debug_info = self.mlir_pretty_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.skip_regions = self.mlir_print_skip_regions;
        options.value_users = self.mlir_print_value_users;
        options.names_from_locations = self.mlir_use_nameloc_as_prefix;
        options.unique_ssa_ids = self.mlir_print_unique_ssa_ids;
        options.elide_elements_above = self.mlir_elide_elementsattrs_if_larger;
        options.elide_resources_above = self.mlir_elide_resource_strings_if_larger;
        options.hex_elements_above = self
            .mlir_print_elementsattrs_with_hex_if_larger
            .map(|count| count.try_into().unwrap_or(u64::MAX));
        options
    }
}

/// Reads a command line that starts with the program's name.
pub(super) fn parse(tool: &Tool, words: &[OsString]) -> Result<Request, Error> {
    let (words, response_files) = response_files::expand(words)?;
    let mut command = Args::command().name(&tool.name).bin_name(&tool.name);
    // Most runs have no debugging flag, and need not pay for declaring them.
    let debugs = words.iter().any(|word| needs_all_flags(tool, &command, &word.to_string_lossy()));
    if debugs {
        command = <DebugArgs as clap::Args>::augment_args(command);
    }
    let command = command.mut_args(accept_boolean_value);
    let spelling::Respelled { words, passes } = spelling::respell(tool, &command, &words)?;
    let long_flags = words.iter().skip(1).take_while(|word| *word != "--");
    let given = long_flags.filter(|word| word.as_encoded_bytes().starts_with(b"--")).cloned().collect();
    let all_flags = debugs.then(|| command.clone());
    let args = command.try_get_matches_from(words).and_then(|matches| {
        let debug = debugs.then(|| DebugArgs::from_arg_matches(&matches)).transpose()?;
        let flag_files = response_files.into_iter().map(|path| (Use::Reads("file of flags"), path));
        let files = flag_files.chain(named_files(&matches)).collect();
        Ok(Args { passes, debug, files, given, ..Args::from_arg_matches(&matches)? })
    });
    let args = match args {
        Ok(args) => args,
        Err(error) if !error.use_stderr() => return Ok(Request::Show(error.to_string())),
        Err(error) => {
            return Err(Error::Message(error.to_string().trim_start_matches("error: ").trim_end().into()));
        }
    };
    if let Some((shell, command)) = args.completions.zip(all_flags) {
        return Ok(Request::Show(listings::completions(tool, shell, command)));
    }
    args.delegation.check()?;
    args.bytecode.check()?;
    Ok(if args.list_passes {
        Request::Show(listings::passes(&tool.passes))
    } else {
        Request::Run(Box::new(args))
    })
}

fn named_files(matches: &ArgMatches) -> impl Iterator<Item = (Use, PathBuf)> {
    claims::FLAGS.iter().flat_map(|&(flag, usage)| {
        let paths = matches.try_get_raw(&flag.replace('-', "_")).ok().flatten();
        paths.into_iter().flatten().map(move |path| (usage, path.into()))
    })
}

/// Whether a word asks for a list of the flags, or is a flag that `command` and the passes do not explain.
fn needs_all_flags(tool: &Tool, command: &clap::Command, word: &str) -> bool {
    let name = word.trim_start_matches('-').split('=').next().unwrap_or_default();
    let is_known = ["", "o", "p"].contains(&name)
        || command.get_arguments().any(|arg| arg.get_long() == Some(name))
        || tool.passes.get(name).is_some();
    word.starts_with('-') && (!is_known || name == "completions")
}

/// Lets a switch be written `--flag=false` too, as in LLVM's tools.
fn accept_boolean_value(arg: Arg) -> Arg {
    if !matches!(arg.get_action(), ArgAction::SetTrue) {
        return arg;
    }
    let arg = if arg.get_default_values().is_empty() { arg.default_value("false") } else { arg };
    let arg = arg.action(ArgAction::Set).num_args(0..=1).require_equals(true).default_missing_value("true");
    arg.value_parser(BoolishValueParser::new())
        .value_name("BOOL")
        .hide_possible_values(true)
        .hide_default_value(true)
}

fn thread_count(text: &str) -> Result<NonZeroUsize, String> {
    let count = text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MOST_THREADS);
    count.ok_or_else(|| format!("expected a number from 1 to {MOST_THREADS}"))
}

//! The flags that watch and steer a run.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use crate::runtime::{Address, BreakpointSpec};

#[derive(clap::Args)]
#[command(next_help_heading = "Debugging")]
pub(in crate::opt) struct DebugArgs {
    /// Stop at a prompt: before the pipeline, or at the first --break
    #[arg(long)]
    pub(super) debug: bool,
    /// Stop at tag:NAME, pass:NAME, pattern:NAME, symbol:NAME, address:ADDRESS or FILE:LINE[:COLUMN]
    #[arg(long = "break", value_name = "SPEC")]
    pub(super) breakpoints: Vec<BreakpointSpec>,
    /// Read the prompt's commands from a file
    #[arg(long, value_name = "FILE")]
    pub(super) debug_script: Option<PathBuf>,
    /// Print what became of the ops from this line, and in which actions
    #[arg(long, value_name = "FILE:LINE", value_parser = position)]
    pub(super) explain: Option<Position>,
    /// Find the first change after which COMMAND fails; {} in it stands for a file with the output
    #[arg(long, value_name = "COMMAND", value_parser = command_with_file,
        conflicts_with_all = ["split_input_file", "verify_diagnostics", "debug", "breakpoints", "debug_script"])]
    pub(super) bisect: Option<String>,
    /// Shrink the input and the pipeline while COMMAND still fails; {} in it stands for a file with the output
    #[arg(long, value_name = "COMMAND", value_parser = command_with_file,
        conflicts_with_all = ["bisect", "apply_until", "mlir_debug_counter", "split_input_file", "verify_diagnostics",
            "debug", "breakpoints", "debug_script"])]
    pub(super) reduce: Option<String>,
    /// Skip every change after the one at ADDRESS
    #[arg(long, value_name = "ADDRESS")]
    pub(super) apply_until: Option<Address>,
    /// With --apply-until: skip nothing of these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', requires = "apply_until")]
    pub(super) always_run: Vec<String>,
    /// End a run that takes longer, and print what each thread was doing
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(super) time_limit: Option<Duration>,
    /// Skip the first N actions of a tag, run M and skip the rest
    #[arg(long, value_name = "TAG-skip=N,TAG-count=M")]
    pub(super) mlir_debug_counter: Vec<String>,
    /// Print how many actions each counter saw
    #[arg(long)]
    pub(super) mlir_print_debug_counter: bool,
    /// Log each action to FILE, or with - to the standard output
    #[arg(long, value_name = "FILE")]
    pub(super) log_actions_to: Option<PathBuf>,
    /// Log only the actions that match one of these breakpoints
    #[arg(long, value_name = "FILE:LINE:COLUMN,...", value_delimiter = ',')]
    pub(super) log_mlir_actions_filter: Vec<BreakpointSpec>,
    /// Check that the input, once printed, reads back as the same IR
    #[arg(long)]
    pub(super) verify_roundtrip: bool,
    #[command(flatten, next_help_heading = "Reproducers")]
    pub(super) reproducers: ReproducerArgs,
    #[command(flatten, next_help_heading = "IR dumps")]
    pub(super) dumps: DumpArgs,
    #[command(flatten, next_help_heading = "Reports")]
    pub(super) reports: ReportArgs,
}

#[derive(clap::Args)]
pub(super) struct ReproducerArgs {
    /// If a pass fails, write the input and the pipeline to FILE
    #[arg(long, value_name = "FILE")]
    pub(super) mlir_pass_pipeline_crash_reproducer: Option<PathBuf>,
    /// Put only the failed pass and its function in that file
    #[arg(long)]
    pub(super) mlir_pass_pipeline_local_reproducer: bool,
    /// Write the input and the pipeline to FILE, whatever happens
    #[arg(long, value_name = "FILE")]
    pub(super) mlir_generate_reproducer: Option<PathBuf>,
    /// Run the pipeline that is stored in the input
    #[arg(long)]
    pub(super) run_reproducer: bool,
}

#[derive(clap::Args)]
pub(super) struct DumpArgs {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub(super) mlir_print_ir_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    pub(super) mlir_print_ir_after: Vec<String>,
    /// Print the IR before each pass
    #[arg(long)]
    pub(super) mlir_print_ir_before_all: bool,
    /// Print the IR after each pass
    #[arg(long)]
    pub(super) mlir_print_ir_after_all: bool,
    /// Print nothing after a pass that changed nothing
    #[arg(long)]
    pub(super) mlir_print_ir_after_change: bool,
    /// Print the IR after a pass that failed, and after no other
    #[arg(long)]
    pub(super) mlir_print_ir_after_failure: bool,
    /// Print the whole module in place of the pass's op
    #[arg(long)]
    pub(super) mlir_print_ir_module_scope: bool,
    /// Write each dump to a file under FOLDER
    #[arg(long, value_name = "FOLDER")]
    pub(super) mlir_print_ir_tree_dir: Option<PathBuf>,
    /// Print only the functions with these names; alone, after each pass
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub(super) print_ir_symbols: Vec<String>,
    /// After a pass, print what it changed as a diff; alone, after each pass
    #[arg(long)]
    pub(super) print_ir_diff: bool,
}

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// Print the time of each pass
    #[arg(long)]
    pub(super) mlir_timing: bool,
    /// How to arrange the times
    #[arg(long, value_name = "HOW", default_value = "tree")]
    pub(super) mlir_timing_display: TimingShape,
    /// How to write the times
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub(super) mlir_output_format: Format,
    /// Print what the passes counted
    #[arg(long)]
    pub(super) mlir_pass_statistics: bool,
    /// How to arrange the counts
    #[arg(long, value_name = "HOW", default_value = "pipeline")]
    pub(super) mlir_pass_statistics_display: StatisticsShape,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum TimingShape {
    Tree,
    List,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum StatisticsShape {
    Pipeline,
    List,
}

/// A file, a line and maybe a column.
pub(super) type Position = (String, u32, Option<u32>);

pub(super) fn position(text: &str) -> Result<Position, String> {
    match text.parse() {
        Ok(BreakpointSpec::Location { file, line: Some(line), column }) => Ok((file, line, column)),
        _ => Err("expected FILE:LINE or FILE:LINE:COLUMN".into()),
    }
}

fn command_with_file(text: &str) -> Result<String, &'static str> {
    text.contains("{}").then(|| text.into()).ok_or("the command needs {} where the file to check goes")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let limit = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected a number of seconds above 0")
}

//! `--delegate-to`: hands the passes that this tool lacks to a program like `mlir-opt`.
//!
//! The registry gets a placeholder for each unknown name. Before a run, `plan` lifts the placeholders to the top
//! op and joins adjacent ones into batches. Each batch is one ordinary pass (`batch`), which starts the program
//! (`process`) and folds its trace into ours (`spans`).

mod batch;
mod flags;
mod messages;
mod plan;
mod process;
mod spans;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use super::Tool;
use super::args::Args;
use super::debugging::DebugArgs;
use super::interrupts::Interrupts;
use crate::ir::Resources;
use crate::ir::text::Parsed;
use crate::observers::SpanImporter;
use crate::runtime::{PassDef, PassRegistry, Pipeline, PipelineError, Runtime, Task};
pub(super) use flags::DelegateArgs;

/// What an error about an unknown pass ends with.
pub(super) const ADVICE: &str = "--delegate-to=PROGRAM hands unknown passes to a program such as mlir-opt";

/// How long a signal waits for the program to be killed and its reproducer and spans to be saved.
const TIDYING_TIME: Duration = Duration::from_secs(10);

/// The program, and what all its runs share.
pub(super) struct Delegate {
    program: PathBuf,
    /// The flags of this run that the program is given too.
    flags: Vec<&'static str>,
    /// Whether the passes were given as flags, which the program nests as it needs to.
    takes_flags: bool,
    verifies_diagnostics: bool,
    reproducer: Option<PathBuf>,
    importer: Option<SpanImporter>,
    /// Those of the module that is being compiled. Passes are not lent them.
    resources: Mutex<Resources>,
    /// Locked while the program runs. If that was cut short by `must_stop`, what to tell the user.
    running: Mutex<String>,
    must_stop: AtomicBool,
    exit_code: AtomicU8,
}

/// The tool's passes and, under `--delegate-to`, a placeholder for every other name.
pub(super) fn registry(tool: &Tool, args: &Args) -> PassRegistry {
    let mut registry = tool.passes.clone();
    if args.delegation.delegate_to.is_some() {
        registry.set_fallback(|name, options| {
            let text = if options.is_empty() { name.into() } else { format!("{name}{{{options}}}") };
            let problem = format!("cannot run '{name}', because it is delegated from inside another pass");
            let run = move |cx: &mut crate::runtime::PassCx<'_>| {
                Err(cx.body().op_error(cx.anchor(), &problem).into())
            };
            PassDef::from_fn(name.to_owned(), "Stands for a delegated pass", run).written_as(text)
        });
    }
    registry
}

impl Delegate {
    pub(super) fn start(
        args: &Args,
        runtime: &Runtime,
        importer: Option<SpanImporter>,
        interrupts: &mut Interrupts,
    ) -> Option<Arc<Self>> {
        let program = args.delegation.delegate_to.clone()?;
        let flags = [
            ("--allow-unregistered-dialect", args.allow_unregistered_dialect),
            ("--no-implicit-module", args.no_implicit_module),
            ("--verify-each=false", !args.verify_each),
            ("--mlir-disable-threading", runtime.threads() == 1),
            ("--mlir-print-op-on-diagnostic=false", args.verify_diagnostics.is_some()),
        ];
        let delegate = Arc::new(Self {
            program,
            flags: flags.into_iter().filter_map(|(flag, is_on)| is_on.then_some(flag)).collect(),
            takes_flags: args.pass_pipeline.is_none() && !args.debug.as_ref().is_some_and(DebugArgs::replays),
            verifies_diagnostics: args.verify_diagnostics.is_some(),
            reproducer: args.debug.as_ref().and_then(DebugArgs::crash_reproducer).map(Into::into),
            importer,
            resources: Mutex::default(),
            running: Mutex::default(),
            must_stop: AtomicBool::new(false),
            exit_code: AtomicU8::new(1),
        });
        let stopped = Arc::clone(&delegate);
        interrupts.on_signal(move || {
            stopped.must_stop.store(true, Ordering::SeqCst);
            if let Some(note) = stopped.running.try_lock_for(TIDYING_TIME) {
                _ = std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes());
            }
        });
        Some(delegate)
    }

    /// The pipeline to run on `parsed` in place of one with placeholders. Call [`Self::finish`] after the run.
    pub(super) fn plan(
        self: &Arc<Self>,
        tool: &Tool,
        pipeline: &Pipeline,
        task: &mut Task<'_>,
        parsed: &Parsed,
    ) -> Result<Pipeline, PipelineError> {
        self.resources.lock().clone_from(&parsed.resources);
        plan::plan(self, tool, pipeline, task.may_merge_passes())
    }

    /// Takes over the resources that the program left.
    pub(super) fn finish(&self, parsed: &mut Parsed) {
        parsed.resources = std::mem::take(&mut self.resources.lock());
    }

    /// What to exit with if the run fails: the program's own code, if it failed.
    pub(super) fn exit_code(&self) -> u8 {
        self.exit_code.load(Ordering::Relaxed)
    }
}

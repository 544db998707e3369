//! `--delegate-to`: hands passes, reading and printing to a program like `mlir-opt`.
//!
//! The registry gets a placeholder for each unknown name. A `compilation` then goes through the pipeline in stages,
//! each here or in the program, as `plan` decides from what is known of the ops (`knowledge`). A stage of the program
//! is a `batch`, which starts a `process` and puts its trace into ours (`recording`).

mod batch;
mod catalog;
mod compilation;
mod flags;
mod knowledge;
mod messages;
#[cfg(unix)]
mod patterns;
mod plan;
mod process;
mod recording;
mod reproducer;
mod spans;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::Tool;
use super::args::Args;
use super::debugging::DebugArgs;
use super::interrupts::Interrupts;
use crate::ir::Resources;
use crate::observers::SpanImporter;
use crate::runtime::{PassCx, PassDef, PassRegistry, Runtime, Task};
use catalog::Catalog;
pub(super) use compilation::{Compilation, Start};
pub(super) use flags::DelegateArgs;
use flags::Forwarded;
pub(super) use knowledge::passed_through;
use recording::Recording;

/// What an error about an unknown pass ends with.
pub(super) const ADVICE: &str = "--delegate-to=PROGRAM hands unknown passes to a program such as mlir-opt";

/// How long a signal waits for the program to be killed and its reproducer and spans to be saved.
const TIDYING_TIME: Duration = Duration::from_secs(10);

/// The program, and what all its runs share.
pub(super) struct Delegate {
    program: PathBuf,
    flags: Forwarded,
    /// Those that may run here: under `--delegate-all`, none.
    own_passes: PassRegistry,
    /// Whether the passes were given as flags, which the program nests as it needs to.
    takes_flags: bool,
    verifies_each: bool,
    is_serial: bool,
    verifies_diagnostics: bool,
    watches_the_ir: bool,
    writes_to_stdout: bool,
    reproducer: Option<PathBuf>,
    importer: Option<SpanImporter>,
    recording: Recording,
    #[cfg(unix)]
    pattern_limit: Mutex<Option<patterns::Limit>>,
    /// The draft of the output, if the program's result is all that goes into it.
    draft: OnceLock<PathBuf>,
    catalog: OnceLock<Catalog>,
    /// The undeclared flags that turned out to be options of the program, and not passes.
    options: OnceLock<Vec<String>>,
    /// This tool's passes that the program has refused.
    lacked: Mutex<BTreeSet<String>>,
    /// Those of the module that is being compiled. Passes are not lent them.
    resources: Mutex<Resources>,
    /// Locked while the program runs. If that was cut short by `must_stop`, what to tell the user.
    running: Mutex<String>,
    must_stop: AtomicBool,
    exit_code: AtomicU8,
}

/// The tool's passes and, under `--delegate-to`, a placeholder for every other name and for options that they refuse.
pub(super) fn registry(tool: &Tool, args: &Args) -> PassRegistry {
    let mut registry = own_passes(tool, args);
    if args.delegation.delegate_to.is_some() {
        let (own, ctx) = (registry.clone(), tool.ctx.clone());
        registry.set_fallback(move |name, options| {
            let problem = match own.get(name).and_then(|_| own.create(name, options, &ctx).err()) {
                Some(refusal) => format!("cannot run '{name}': {}", refusal.message()),
                None => format!("cannot run '{name}', because it is delegated from inside another pass"),
            };
            let run = move |cx: &mut PassCx<'_>| Err(cx.body().op_error(cx.anchor(), &problem).into());
            let def = PassDef::from_fn(name.to_owned(), "Stands for a delegated pass", run);
            def.written_as(plan::written(name, options))
        });
    }
    registry
}

fn own_passes(tool: &Tool, args: &Args) -> PassRegistry {
    if args.delegation.delegate_all { PassRegistry::new() } else { tool.passes.clone() }
}

impl Delegate {
    pub(super) fn start(
        tool: &Tool,
        args: &Args,
        runtime: &Runtime,
        importer: Option<SpanImporter>,
        interrupts: &mut Interrupts,
    ) -> Option<Arc<Self>> {
        let delegate = Arc::new(Self {
            program: args.delegation.delegate_to.clone()?,
            flags: Forwarded::new(args, runtime.threads()),
            own_passes: own_passes(tool, args),
            takes_flags: args.pass_pipeline.is_none() && !args.debug.as_ref().is_some_and(DebugArgs::replays),
            verifies_each: args.verify_each,
            is_serial: runtime.threads() == 1,
            verifies_diagnostics: args.verify_diagnostics.is_some(),
            watches_the_ir: flags::watches_the_ir(args),
            writes_to_stdout: args.output == Path::new("-"),
            reproducer: args.debug.as_ref().and_then(DebugArgs::crash_reproducer).map(Into::into),
            importer,
            recording: Recording::default(),
            #[cfg(unix)]
            pattern_limit: Mutex::default(),
            draft: OnceLock::new(),
            catalog: OnceLock::new(),
            options: OnceLock::new(),
            lacked: Mutex::default(),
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
                // No other process may start.
                std::mem::forget(note);
            }
            stopped.recording.close();
        });
        Some(delegate)
    }

    /// Lets the program write the result straight into the output's empty draft.
    pub(super) fn may_fill(&self, draft: Option<&Path>) {
        draft.into_iter().for_each(|draft| _ = self.draft.set(draft.into()));
    }

    /// Tidies up, and gives what to exit with if the run fails: the program's own code, if it failed.
    pub(super) fn finish(&self) -> u8 {
        self.recording.close();
        self.exit_code.load(Ordering::Relaxed)
    }

    fn name(&self) -> String {
        self.program.display().to_string()
    }

    fn must_stop(&self, task: &Task<'_>) -> bool {
        self.must_stop.load(Ordering::SeqCst) || task.check_cancelled().is_err()
    }
}

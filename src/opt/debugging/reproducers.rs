//! Writes and replays reproducers.

use std::path::Path;
use std::sync::Arc;

use super::flags::ReproducerArgs;
use super::{Runner, Setting};
use crate::ir::text::{self, Parsed, PrintOptions};
use crate::ir::{Body, Diagnostic, InOrder, Loc, Resources};
use crate::observers::{FailureRecorder, Reproducer};
use crate::opt::Error;
use crate::opt::output::Output;
use crate::runtime::{Failure, PassInstance, Pipeline, PipelineError, Step, Task};

pub(super) struct Reproducers<'a, 'h> {
    flags: &'a ReproducerArgs,
    setting: Setting<'a, 'h>,
    on_failure: Option<(&'a Path, Arc<FailureRecorder>)>,
}

impl<'a, 'h> Reproducers<'a, 'h> {
    pub(super) fn start(flags: &'a ReproducerArgs, setting: Setting<'a, 'h>) -> Result<Self, Error> {
        let (path, is_local) =
            (flags.mlir_pass_pipeline_crash_reproducer.as_deref(), flags.mlir_pass_pipeline_local_reproducer);
        if is_local && path.is_none() {
            let message = "a local reproducer needs a file: add --mlir-pass-pipeline-crash-reproducer=FILE";
            return Err(Error::Message(message.into()));
        }
        let on_failure = path.map(|path| {
            let recorder = Arc::new(if is_local { FailureRecorder::local() } else { FailureRecorder::new() });
            setting.runtime.add_observer(recorder.clone());
            (path, recorder)
        });
        Ok(Self { flags, setting, on_failure })
    }

    /// Under `--run-reproducer`: the input's pipeline followed by the pass flags, and whether it verifies.
    pub(super) fn stored_pipeline(&self, parsed: &mut Parsed) -> Result<Option<(Pipeline, bool)>, Failure> {
        let Setting { tool, args, .. } = self.setting;
        let stored = self.flags.run_reproducer.then(|| Reproducer::take(&mut parsed.resources)).flatten();
        let Some(stored) = stored.filter(|_| args.pass_pipeline.is_none()) else { return Ok(None) };
        let build = || -> Result<Pipeline, PipelineError> {
            let passes = crate::opt::delegate::registry(tool, args);
            let mut pipeline = Pipeline::parse(&stored.pipeline, &passes, &tool.ctx)?;
            for (name, options) in &args.passes {
                pipeline.add_pass(passes.create(name, options, &tool.ctx)?);
            }
            Ok(pipeline)
        };
        let loc = parsed.body.loc(parsed.body.root());
        let pipeline =
            build().map_err(|it| Diagnostic::error(loc, format!("in the stored pipeline: {it}")))?;
        Ok(Some((pipeline, stored.verify_each && args.verify_each)))
    }

    pub(super) fn run(
        &self,
        task: &mut Task<'_>,
        pipeline: &Pipeline,
        verify_each: bool,
        Parsed { body, resources, .. }: &mut Parsed,
        run: Runner<'_>,
    ) -> Result<(), Failure> {
        let write = |path, body: &Body, pipeline: String| {
            let mut settings = Reproducer::new(pipeline);
            settings.verify_each = verify_each;
            settings.disable_threading = self.setting.args.mlir_disable_threading;
            self.write(path, body, resources.clone(), &settings)
        };
        if let Some(path) = &self.flags.mlir_generate_reproducer {
            write(path, body, pipeline.to_string())?;
        }
        let Some((path, recorder)) = &self.on_failure else { return run(task, body) };
        let input = body.clone();
        let (result, failed) = (task.contain(|task| run(task, body)), recorder.take());
        if result.as_ref().is_err_and(|failure| !failure.is_cancelled()) {
            let top = input.loc(input.root());
            let (loc, culprit, local) = failed.map_or((top, "the pipeline".into(), None), |it| {
                let local = it.local.map(|(input, text)| (input, with_preparers(text, &it.pass, pipeline)));
                (it.loc, it.description, local)
            });
            let (input, pipeline) = local.unwrap_or_else(|| (input, pipeline.to_string()));
            write(path, &input, pipeline)?;
            let note = format!("while running {culprit}: reproducer generated at `{}`", path.display());
            task.emit(Diagnostic::error(top, "the pass pipeline failed").with_note(loc, note));
        }
        result
    }

    fn write(
        &self,
        path: &Path,
        body: &Body,
        mut resources: Resources,
        settings: &Reproducer,
    ) -> Result<(), Diagnostic> {
        settings.store(&mut resources);
        // The other printing flags leave things out, or cannot be read back.
        let (asked, mut options) = (self.setting.args.print.options(), PrintOptions::default());
        (options.generic, options.debug_info) = (asked.generic, asked.debug_info);
        let written = Output::open(path, self.setting.host).and_then(|mut output| {
            text::write(body, Some(&resources), &options, &InOrder, &mut output)
                .map_err(|it| output.error(&it))?;
            output.commit()
        });
        match written {
            Err(Error::Message(message)) => Err(Diagnostic::error(Loc::UNKNOWN, message)),
            _ => Ok(()),
        }
    }
}

/// Puts the passes of the `whole` pipeline that prepare for `pass` before it in its `local` one.
fn with_preparers(local: String, pass: &PassInstance, whole: &Pipeline) -> String {
    let preparers = whole.steps().iter().filter_map(|step| match step {
        Step::Pass(it) if Some(it.def().name()) == pass.def().preparer() => Some(format!("{it},")),
        _ => None,
    });
    local.replacen('(', &format!("({}", preparers.collect::<String>()), 1)
}

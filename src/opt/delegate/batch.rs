//! The passes of one process, and what becomes of its output and its failure.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::catalog::Catalog;
use super::plan::{self, Planned};
use super::process::{Ending, Exchange, Run, Source};
use super::{Delegate, messages, reproducer};
use crate::ir::text::{Parsed, ReadOptions};
use crate::ir::{Body, Context, Diagnostic, EditError, Loc, Mapping};
use crate::observers::SpanImporter;
use crate::opt::Tool;
use crate::runtime::{Action, Failure, Message, PassCx, PassDef, PassRegistry, Pipeline, Tag, Task};

const PROCESS: Tag<'_> = Tag::new("process");
const DELEGATE: Tag<'_> = Tag::new("delegate");

/// With no passes, the process only converts.
#[derive(Clone)]
pub(super) struct Batch {
    pub(super) delegate: Arc<Delegate>,
    /// The anchor of the whole pipeline.
    pub(super) top: String,
    pub(super) passes: Vec<Planned>,
}

/// What the program is to write.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Generic text, which comes back here.
    Module,
    /// The run's output, in the form that the user asked for.
    Result,
    /// The same, and it splits the input and checks the diagnostics too.
    ResultOfParts,
}

pub(super) enum Sent {
    Done(Exchange),
    /// Nothing has run. The pass is now among those that the delegate has `lacked`.
    LacksPass,
    /// It does not know the custom form of an op.
    LacksSyntax(Refusal),
}

/// The messages of a program that failed, which have not been shown.
pub(super) struct Refusal(Vec<Message>);

impl Refusal {
    pub(super) fn report(self, task: &mut Task<'_>) -> Failure {
        self.0.into_iter().for_each(|message| task.emit(message));
        Failure::REPORTED
    }
}

impl Batch {
    /// A batch for each pass, with the earlier passes that prepare for it.
    pub(super) fn one_by_one(self, tool: &Tool) -> Vec<Self> {
        let alone = |(index, pass): (usize, &Planned)| {
            let preparer = tool.passes.get(&pass.name).and_then(PassDef::preparer);
            let preparers = self.passes[..index].iter().filter(|earlier| Some(&*earlier.name) == preparer);
            let passes = preparers.chain([pass]).cloned().collect();
            Self { delegate: Arc::clone(&self.delegate), top: self.top.clone(), passes }
        };
        self.passes.iter().enumerate().map(alone).collect()
    }

    /// One ordinary pass, which sends the module through the program. Unless it `is_merged`, it has the name of the
    /// pass that it stands for.
    pub(super) fn into_pipeline(self, tool: &Tool, is_merged: bool) -> Result<Pipeline, Failure> {
        let name =
            self.passes.last().filter(|_| !is_merged).map_or_else(|| self.name(), |it| it.name.clone());
        let (text, mut pipeline, mut registry) = (self.text(), Pipeline::new(&self.top), PassRegistry::new());
        let def =
            PassDef::from_fn(name.clone(), "Runs delegated passes", move |cx| self.run(cx)).written_as(text);
        registry.register(if tool.passes.get(&name).is_some_and(PassDef::is_optional) {
            def.optional()
        } else {
            def
        });
        let pass =
            registry.create(&name, "", &tool.ctx).map_err(|error| Diagnostic::error(Loc::UNKNOWN, error))?;
        pipeline.add_pass(pass);
        Ok(pipeline)
    }

    /// Runs the program outside any pass, at either end of a compilation.
    pub(super) fn send_alone(
        &self,
        task: &mut Task<'_>,
        ctx: &Context,
        source: Source<'_>,
        goal: Goal,
    ) -> Result<Sent, Failure> {
        task.phase(Action::new(DELEGATE, &self.name()), &mut (), |task, ()| {
            self.send(task, ctx, source, goal)
        })
    }

    pub(super) fn read_back(
        &self,
        task: &mut Task<'_>,
        ctx: &Context,
        exchange: Exchange,
    ) -> Result<Parsed, Failure> {
        let text =
            exchange.read_output().map_err(|error| self.error(format_args!("left no output: {error}")))?;
        drop(exchange);
        let mut options = ReadOptions::default();
        options.file = format!("<output of {}>", self.delegate.name());
        (options.allow_unregistered, options.implicit_module) = (true, self.top == "builtin.module");
        task.parse(ctx, &text, &options)
    }

    fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        let (task, body) = cx.split();
        let exchange = match self.send(task, body.ctx(), Source::Module(body), Goal::Module)? {
            Sent::Done(exchange) if !exchange.is_unchanged() => exchange,
            Sent::Done(_) | Sent::LacksPass => return Ok(()),
            Sent::LacksSyntax(refusal) => return Err(refusal.report(task)),
        };
        let parsed = self.read_back(task, body.ctx(), exchange)?;
        if parsed.body.info(parsed.body.root()).id() != body.info(body.root()).id() {
            return Err(self.error("printed another kind of top op than it was given").into());
        }
        replace_contents(body, &parsed.body)
            .map_err(|error| self.error(format_args!("gave unusable IR: {error}")))?;
        *self.delegate.resources.lock() = parsed.resources;
        Ok(())
    }

    fn send(
        &self,
        task: &mut Task<'_>,
        ctx: &Context,
        source: Source<'_>,
        goal: Goal,
    ) -> Result<Sent, Failure> {
        let delegate = &*self.delegate;
        let mut last_words = delegate.running.lock();
        let cannot_run = |error: io::Error| self.error(format_args!("cannot be run: {error}"));
        let (exchange, ending, errors, pipeline) =
            self.start_and_wait(task, source, goal).map_err(cannot_run)?;
        let is_verified_here = delegate.verifies_diagnostics && goal != Goal::ResultOfParts;
        let mut said = messages::to_forward(ctx, &errors, is_verified_here);
        let printed = exchange.printed().map_err(cannot_run)?;
        said.extend((!printed.is_empty()).then_some(Message::Stdout(printed)));
        let how = match ending {
            Ending::Exit(0) => {
                said.into_iter().for_each(|message| task.emit(message));
                let may_be_empty = goal == Goal::ResultOfParts;
                let is_written = fs::metadata(exchange.output()).is_ok_and(|it| may_be_empty || it.len() > 0);
                return if is_written {
                    Ok(Sent::Done(exchange))
                } else {
                    Err(self.error("wrote no output").into())
                };
            }
            Ending::Exit(1) => {
                // Whatever comes next must find the draft empty.
                if let Some(draft) = delegate.draft.get().filter(|_| goal != Goal::Module) {
                    File::create(draft).map_err(cannot_run)?;
                }
                if self.note_lacked_passes(task, &errors) {
                    return Ok(Sent::LacksPass);
                }
                said.extend(exchange.kept_output().map(Message::Stdout));
                said.extend((!is_verified_here).then(|| self.error("failed").into()));
                if goal != Goal::ResultOfParts && messages::refuses_custom_form(&errors) {
                    return Ok(Sent::LacksSyntax(Refusal(said)));
                }
                return Err(Refusal(said).report(task));
            }
            Ending::Exit(code) => format!("exited with status {code}"),
            Ending::Signal(signal) => format!("was killed by signal {signal}"),
            Ending::Stopped => "was stopped".into(),
        };
        said.into_iter().for_each(|message| task.emit(message));
        delegate.exit_code.store(ending.exit_code(), Ordering::Relaxed);
        let pipeline = pipeline.unwrap_or_else(|| self.whole_text());
        let command = reproducer::save(delegate, task, source, pipeline)
            .map_err(|error| self.error(format_args!("{how}, and its input cannot be saved: {error}")))?;
        let advice = format!("`{command}` runs it again");
        if delegate.must_stop.load(Ordering::SeqCst) {
            *last_words = format!("{} {how} while running '{}'; {advice}\n", delegate.name(), self.text());
            return Err(Failure::CANCELLED);
        }
        Err(self.error(how).with_note(Loc::UNKNOWN, advice).into())
    }

    /// Gives the process's files, its ending, its own messages, and the pipeline as it nested it.
    fn start_and_wait(
        &self,
        task: &mut Task<'_>,
        source: Source<'_>,
        goal: Goal,
    ) -> io::Result<(Exchange, Ending, String, Option<String>)> {
        let (delegate, mut exchange) = (&*self.delegate, Exchange::new()?);
        let input = exchange.offer(task, source, &delegate.resources.lock())?;
        if let Some(draft) = delegate.draft.get().filter(|_| goal != Goal::Module) {
            exchange.write_through_to(draft);
        }
        // The parts that succeed are printed even if others fail. A file system with no links only loses that.
        if goal == Goal::ResultOfParts && delegate.writes_to_stdout {
            _ = exchange.keep_output();
        }
        let mut command = Command::new(&delegate.program);
        command.arg(input).arg("-o").arg(exchange.output()).args(self.flags(goal));
        #[cfg(unix)]
        let limit = delegate.limit_in(task);
        #[cfg(not(unix))]
        let limit = None::<u64>;
        let detail = delegate.importer.as_ref().map(SpanImporter::detail);
        if limit.is_some() {
            delegate.recording.find_way(delegate, task, true);
        }
        if detail.is_some() || limit.is_some() {
            delegate.recording.prepare(&mut command, &exchange, detail)?;
        }
        #[cfg(unix)]
        limit.into_iter().for_each(|limit| super::patterns::impose(&mut command, &exchange, limit));
        command.arg("--dump-pass-pipeline").args(self.pass_flags());
        let (ending, (errors, pipeline)) =
            task.phase(Action::new(PROCESS, &delegate.name()), &mut (), |task, ()| {
                let run = Run::to_end(command, &exchange, || delegate.must_stop(task))?;
                let (errors, pipeline) = messages::without_our_requests(&exchange.errors()?);
                if let Some(importer) = &delegate.importer {
                    let around = task.frame().and_then(|frame| frame.parent());
                    let own_name = around.map_or("", |pass| pass.action().name());
                    delegate.recording.import(
                        importer,
                        (&run, &exchange),
                        pipeline.as_deref().unwrap_or_default(),
                        own_name,
                    )?;
                }
                io::Result::Ok((run.ending, (errors, pipeline)))
            })?;
        #[cfg(unix)]
        if limit.is_some() {
            delegate.take_report(&exchange);
        }
        Ok((exchange, ending, errors, pipeline))
    }

    fn flags(&self, goal: Goal) -> Vec<OsString> {
        let Delegate { flags, options, verifies_diagnostics, .. } = &*self.delegate;
        let mut all = flags.setup.clone();
        all.extend(options.get().into_iter().flatten().map(Into::into));
        match goal {
            Goal::Module => all.extend(["--mlir-print-op-generic", "--mlir-print-debuginfo"].map(Into::into)),
            Goal::Result => all.extend_from_slice(&flags.output),
            Goal::ResultOfParts => all.extend(flags.output.iter().chain(&flags.parts).cloned()),
        }
        all.extend(verifies_diagnostics.then(|| "--mlir-print-op-on-diagnostic=false".into()));
        all
    }

    /// Flags let the program nest each pass under the op that it needs.
    fn pass_flags(&self) -> Vec<String> {
        if self.delegate.takes_flags || self.passes.is_empty() {
            return self.passes.iter().map(Planned::flag).collect();
        }
        vec![format!("--pass-pipeline={}", self.whole_text())]
    }

    /// After a failure: whether that was for lack of a pass that this tool has. Most programs have them all, so they
    /// are not asked beforehand.
    fn note_lacked_passes(&self, task: &mut Task<'_>, errors: &str) -> bool {
        let delegate = &*self.delegate;
        let names = self.passes.iter().flat_map(Planned::passes).map(|pass| pass.def().name());
        let mut suspects: Vec<_> = names.filter(|name| delegate.own_passes.get(name).is_some()).collect();
        suspects.retain(|name| errors.contains(name) && !delegate.lacked.lock().contains(*name));
        suspects.retain(|name| {
            messages::refuses_pass(errors, name) || Catalog::of(delegate, task).lacks_pass(name)
        });
        delegate.lacked.lock().extend(suspects.iter().map(|&name| name.into()));
        !suspects.is_empty()
    }

    fn name(&self) -> String {
        format!("delegate({})", self.passes.iter().map(|pass| &*pass.name).collect::<Vec<_>>().join(","))
    }

    fn text(&self) -> String {
        plan::text(&self.passes)
    }

    fn whole_text(&self) -> String {
        format!("{}({})", self.top, self.text())
    }

    fn error(&self, what: impl std::fmt::Display) -> Diagnostic {
        let job =
            if self.passes.is_empty() { "convert the IR".into() } else { format!("run '{}'", self.text()) };
        Diagnostic::error(Loc::UNKNOWN, format_args!("{}, which was to {job}, {what}", self.delegate.name()))
    }
}

/// Edits the body rather than swapping it, so that its listeners and change counters stay.
fn replace_contents(body: &mut Body, new: &Body) -> Result<(), EditError> {
    let (root, new_root) = (body.root(), new.root());
    for (region, &new_region) in body.regions(root).to_vec().into_iter().zip(new.regions(new_root)) {
        body.clear_region(region)?;
        body.import_region(new, new_region, region, &mut Mapping::new())?;
    }
    new.props(new_root).enumerate().for_each(|(slot, value)| body.set_prop(root, slot, value));
    body.set_discardable_attrs(root, new.discardable_attrs(new_root));
    body.set_loc(root, new.loc(new_root));
    Ok(())
}

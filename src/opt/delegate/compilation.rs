//! Takes one module from its text to its result, a stage at a time.
//!
//! The ends cost no round trip: a first stage of the program reads the user's own file, and a last one writes the
//! result. If one stage is both, the module is never here at all.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::batch::{Batch, Goal, Sent};
use super::catalog::Catalog;
use super::plan::{self, Planned, Sight, Stage};
use super::process::Source;
use super::{Delegate, knowledge};
use crate::ir::text::{Parsed, ReadOptions};
use crate::ir::{Body, Diagnostic, Loc};
use crate::opt::Tool;
use crate::opt::args::Args;
use crate::runtime::{Action, Arg, Failure, Pipeline, Tag, Task};

const PLACEMENT: Tag<'_> = Tag::new("placement");
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(in crate::opt) struct Compilation<'a> {
    delegate: &'a Arc<Delegate>,
    tool: &'a Tool,
    args: &'a Args,
    top: String,
    passes: Vec<Planned>,
    /// How many of them have run.
    done: usize,
    /// Why the input could not be read here. It counts until a pass has run, even if the program has converted the
    /// input, so that a debugging flag moves no pass.
    blindness: Option<Sight<'static>>,
}

/// What came of the input.
pub(in crate::opt) enum Start {
    Module(Box<Parsed>),
    /// The program did everything, and this is how writing its result went.
    Finished(io::Result<()>),
}

impl<'a> Compilation<'a> {
    pub(in crate::opt) fn new(
        delegate: &'a Arc<Delegate>,
        tool: &'a Tool,
        args: &'a Args,
        pipeline: &Pipeline,
    ) -> Self {
        let mut new =
            Self { delegate, tool, args, top: String::new(), passes: Vec::new(), done: 0, blindness: None };
        new.follow(pipeline);
        new
    }

    /// Sets the pipeline. No pass has run yet.
    pub(in crate::opt) fn follow(&mut self, pipeline: &Pipeline) {
        (self.top, self.passes) = (pipeline.anchor().unwrap_or("any").into(), Planned::list(pipeline));
        self.drop_options();
    }

    /// Reads the input, or one part of it. `parse` does so here.
    pub(in crate::opt) fn start(
        &mut self,
        task: &mut Task<'_>,
        (text, options): (&[u8], &ReadOptions),
        parse: &dyn Fn(&mut Task<'_>) -> Result<Parsed, Failure>,
        output: &mut (dyn Write + Send),
    ) -> Result<Start, Failure> {
        self.find_options_if_needed(task)?;
        let source = self.source(text, options, !self.args.is_split_or_verified());
        self.blindness = None;
        let (mut parsed, mut may_give_the_file) = (None, true);
        loop {
            let needs_a_look = self.delegate.watches_the_ir || !self.stage(Sight::Unread).is_delegated;
            if needs_a_look && parsed.is_none() && self.blindness.is_none() {
                match parse(task) {
                    Ok(module) => parsed = Some(module),
                    Err(failure) if failure.is_cancelled() => return Err(failure),
                    // The program is the judge of what is valid.
                    Err(_) => self.blindness = Some(Sight::ForeignText),
                }
            }
            let mut stage = self.stage(parsed.as_ref().map_or(Sight::Unread, |it| Sight::Module(&it.body)));
            if !self.is_last(&stage) && self.find_options(task)? {
                continue;
            }
            if !stage.is_delegated || self.delegate.watches_the_ir {
                stage.reasons.clear();
            }
            let writes_result = !self.delegate.watches_the_ir && stage.len() == self.passes.len();
            let has_work = stage.len() > 0
                || parsed.as_ref().is_none_or(|it| writes_result && self.must_print(&it.body));
            if !(has_work && may_give_the_file)
                && let Some(parsed) = parsed
            {
                return Ok(Start::Module(Box::new(parsed)));
            }
            let (batch, goal) =
                (self.batch(task, &stage), if writes_result { Goal::Result } else { Goal::Module });
            match batch.send_alone(task, &self.tool.ctx, source, goal)? {
                Sent::Done(exchange) if writes_result => {
                    return Ok(Start::Finished(exchange.deliver(output)));
                }
                Sent::Done(exchange) => {
                    self.advance(stage.len());
                    let parsed = batch.read_back(task, &self.tool.ctx, exchange)?;
                    return Ok(Start::Module(Box::new(parsed)));
                }
                Sent::LacksPass => {}
                // A dialect that only this tool has, whose ops the program may take in generic form.
                Sent::LacksSyntax(refusal) => {
                    parsed = Some(parsed.map_or_else(|| parse(task), Ok).map_err(|_| refusal.report(task))?);
                    may_give_the_file = false;
                }
            }
        }
    }

    /// Reads the whole input and runs no pass. If `parse` fails, the program turns the input into generic form.
    pub(in crate::opt) fn only_read(
        &mut self,
        task: &mut Task<'_>,
        (text, options): (&[u8], &ReadOptions),
        parse: &dyn Fn(&mut Task<'_>) -> Result<Parsed, Failure>,
    ) -> Result<Parsed, Failure> {
        let failure = match parse(task) {
            Err(failure) if !failure.is_cancelled() => failure,
            read => return read,
        };
        self.find_options(task)?;
        self.delegate.recording.find_way(self.delegate, task, self.delegate.importer.is_some());
        let batch = Batch { delegate: Arc::clone(self.delegate), top: self.top.clone(), passes: Vec::new() };
        match batch.send_alone(task, &self.tool.ctx, self.source(text, options, true), Goal::Module)? {
            Sent::Done(exchange) => batch.read_back(task, &self.tool.ctx, exchange),
            Sent::LacksPass => Err(failure),
            Sent::LacksSyntax(refusal) => Err(refusal.report(task)),
        }
    }

    /// Under `--split-input-file` or `--verify-diagnostics`: has one process take the whole input, if the program would
    /// run every pass on any of its `parts`.
    pub(in crate::opt) fn hand_over_parts<'t>(
        &mut self,
        task: &mut Task<'_>,
        (text, options): (&[u8], &ReadOptions),
        mut parts: impl Iterator<Item = &'t [u8]>,
        output: &mut (dyn Write + Send),
    ) -> Result<Option<io::Result<()>>, Failure> {
        if self.delegate.watches_the_ir {
            return Ok(None);
        }
        self.find_options_if_needed(task)?;
        let whole_stage = |part: &[u8]| {
            let parsed = task.parse(&self.tool.ctx, part, options).ok();
            let stage = self.stage(parsed.as_ref().map_or(Sight::ForeignText, |it| Sight::Module(&it.body)));
            let only_prints = || self.passes.is_empty() && parsed.is_none_or(|it| self.must_print(&it.body));
            (self.is_last(&stage) || only_prints()).then_some(stage)
        };
        let unread = Some(self.stage(Sight::Unread)).filter(|stage| self.is_last(stage));
        let Some(stage) = unread.or_else(|| parts.find_map(whole_stage)) else { return Ok(None) };
        let (batch, source) = (self.batch(task, &stage), self.source(text, options, true));
        match batch.send_alone(task, &self.tool.ctx, source, Goal::ResultOfParts)? {
            Sent::Done(exchange) => Ok(Some(exchange.deliver(output))),
            Sent::LacksPass | Sent::LacksSyntax(_) => Ok(None),
        }
    }

    /// Lends the module's resources to the program's processes. [`finish`](Self::finish) gives them back.
    pub(in crate::opt) fn borrow_resources(&self, parsed: &Parsed) {
        self.delegate.resources.lock().clone_from(&parsed.resources);
    }

    /// Runs the passes, but for a last stage of the program that can write the result too.
    pub(in crate::opt) fn run(&mut self, task: &mut Task<'_>, body: &mut Body) -> Result<(), Failure> {
        while self.done < self.passes.len() {
            let stage = self.stage(Sight::Module(body));
            if self.is_last(&stage) && !self.delegate.watches_the_ir {
                break;
            }
            if !stage.is_delegated {
                plan::pipeline(&self.top, self.place(task, &stage)).run(task, body)?;
                self.advance(stage.len());
                continue;
            }
            let (batch, may_merge) = (self.batch(task, &stage), task.may_merge_passes());
            let batches = if may_merge { vec![batch] } else { batch.one_by_one(self.tool) };
            for batch in batches {
                let (lacked_before, count) =
                    (self.delegate.lacked.lock().len(), if may_merge { stage.len() } else { 1 });
                batch.into_pipeline(self.tool, may_merge)?.run(task, body)?;
                if self.delegate.lacked.lock().len() > lacked_before {
                    break;
                }
                self.advance(count);
            }
        }
        Ok(())
    }

    /// Has the program run the last passes and write the result. If it need not, the caller prints `parsed`.
    pub(in crate::opt) fn finish(
        &mut self,
        task: &mut Task<'_>,
        parsed: &mut Parsed,
        output: &mut (dyn Write + Send),
    ) -> Result<Option<io::Result<()>>, Failure> {
        while self.done < self.passes.len() || self.must_print(&parsed.body) {
            let stage = self.stage(Sight::Module(&parsed.body));
            let (batch, source) = (self.batch(task, &stage), Source::Module(&parsed.body));
            match batch.send_alone(task, &self.tool.ctx, source, Goal::Result)? {
                Sent::Done(exchange) => return Ok(Some(exchange.deliver(output))),
                Sent::LacksPass => self.run(task, &mut parsed.body)?,
                Sent::LacksSyntax(refusal) => return Err(refusal.report(task)),
            }
        }
        parsed.resources = std::mem::take(&mut self.delegate.resources.lock());
        Ok(None)
    }

    fn stage(&self, sight: Sight<'_>) -> Stage {
        let (takes_all, left) = (self.args.delegation.delegate_all, &self.passes[self.done..]);
        let mut stage =
            Stage::next(self.delegate, self.tool, takes_all, left, self.blindness.unwrap_or(sight));
        stage.is_delegated |= takes_all;
        stage
    }

    /// Whether the program runs all the passes that are left.
    fn is_last(&self, stage: &Stage) -> bool {
        stage.is_delegated && self.done + stage.len() == self.passes.len()
    }

    fn must_print(&self, body: &Body) -> bool {
        let needs_cpp = || self.args.bytecode.emit_bytecode && knowledge::has_foreign_encodings(body);
        !self.args.mlir_to_llvmir && (knowledge::has_foreign_ops(body) || needs_cpp())
    }

    fn advance(&mut self, count: usize) {
        self.done += count;
        self.blindness = self.blindness.filter(|_| self.done == 0);
    }

    /// Gives the stage's passes, and says in the trace where they run and why.
    fn place(&self, task: &mut Task<'_>, stage: &Stage) -> &[Planned] {
        let place = if stage.is_delegated { self.delegate.name() } else { self.tool.name.clone() };
        let passes = &self.passes[self.done..][..stage.len()];
        for (pass, reason) in passes.iter().zip(&stage.reasons) {
            let args = [("ran_in", Arg::Text(&place)), ("why", Arg::Text(reason))];
            task.phase(Action::new(PLACEMENT, &pass.name).with_args(&args), &mut (), |_, ()| ());
        }
        passes
    }

    fn batch(&self, task: &mut Task<'_>, stage: &Stage) -> Batch {
        let passes = self.place(task, stage).to_vec();
        // Here, the time that it takes is charged to no pass.
        self.delegate.recording.find_way(self.delegate, task, self.delegate.importer.is_some());
        Batch { delegate: Arc::clone(self.delegate), top: self.top.clone(), passes }
    }

    /// The user's file if the program would read the same from it, and else a copy of the text.
    fn source<'t>(&self, text: &'t [u8], options: &'t ReadOptions, is_whole: bool) -> Source<'t>
    where
        'a: 't,
    {
        let path: &Path = &self.args.input;
        let is_plain_file = path.is_file()
            && !["-", "/dev/stdin", "/dev/fd/", "/proc/"]
                .iter()
                .any(|it| path.to_string_lossy().starts_with(it));
        match text.strip_prefix(BYTE_ORDER_MARK) {
            None if is_whole && is_plain_file => Source::File(path),
            rest => Source::Text {
                text: rest.unwrap_or(text),
                name: &options.file,
                first_line: options.first_line,
            },
        }
    }

    /// One process takes its options among its passes. In any other case they must be told apart.
    fn find_options_if_needed(&mut self, task: &mut Task<'_>) -> Result<(), Failure> {
        let Delegate { takes_flags, watches_the_ir, .. } = &**self.delegate;
        if !takes_flags || *watches_the_ir {
            self.find_options(task)?;
        }
        Ok(())
    }

    /// Asks the program which of the undeclared flags are no passes. Gives whether that has changed the list.
    fn find_options(&mut self, task: &mut Task<'_>) -> Result<bool, Failure> {
        let mut undeclared = self.args.passes.iter().filter(|(name, _)| self.tool.passes.get(name).is_none());
        if undeclared.clone().next().is_none() {
            return Ok(false);
        }
        let catalog = {
            let _running = self.delegate.running.lock();
            Catalog::of(self.delegate, task)
        };
        self.delegate.options.get_or_init(|| {
            let options = undeclared.clone().filter(|(name, _)| catalog.is_option(name));
            options.map(|(name, value)| plan::flag(name, value)).collect()
        });
        if self.args.pass_pipeline.is_some()
            && let Some((name, _)) = undeclared.find(|(name, _)| !catalog.is_option(name))
        {
            let program = self.delegate.name();
            let message =
                format!("--{name} is no option of {program}; put a pass in --pass-pipeline, not beside it");
            return Err(Diagnostic::error(Loc::UNKNOWN, message).into());
        }
        let count = self.passes.len();
        self.drop_options();
        Ok(self.passes.len() < count)
    }

    fn drop_options(&mut self) {
        if let Some(options) = self.delegate.options.get() {
            self.passes.retain(|pass| !options.contains(&pass.flag()));
        }
    }
}

//! One run of the tool: read, then parse, verify, transform and print each part of the input.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::console::Console;
use super::debugging::{DebugArgs, Debugging, Setting};
use super::delegate::{self, Compilation, Delegate, Start};
use super::expectations::Expectations;
use super::input::{Chunk, Input, truncation};
use super::interrupts::Interrupts;
use super::output::Output;
use super::profiling::Profiling;
use super::progress::Progress;
use super::text::Text;
use super::{Error, Host, Tool, claims};
use crate::bytecode::is_bytecode;
use crate::ir::text::{Parsed, ReadOptions};
use crate::ir::{Body, Diagnostic, Loc};
use crate::runtime::{Action, Cancellation, Failure, Message, Pipeline, Runtime, Sink, Tag, Task};

pub(super) fn run(
    tool: &Tool,
    host: &Host<'_>,
    args: &Args,
    command: &[OsString],
    stdin: &mut dyn Read,
    console: &mut Console<'_, '_>,
) -> Result<(), Error> {
    let pipeline = pipeline(tool, args)?;
    // Before any file is opened for writing.
    let replaces_input = claims::check(args, host)?;
    Input::check(&args.input)?;
    console.filter = args.diagnostics;
    let threads = if args.mlir_disable_threading { Some(NonZeroUsize::MIN) } else { args.threads };
    let runtime = threads.map_or_else(Runtime::new, Runtime::with_threads);
    super::log::start(host, &runtime)?;
    let mut interrupts = Interrupts::new(host.owns_process);
    let profiling = Profiling::start(&args.profile, command, &runtime, &mut interrupts)?;
    let (runtime, cancellation) = (&runtime, &Cancellation::default());
    let setting = Setting { tool, host, args, runtime, cancellation };
    let debugging =
        args.debug.as_ref().map(|it| Debugging::start(it, setting, &mut interrupts)).transpose()?;
    if host.owns_process
        && io::stderr().is_terminal()
        && !args.debug.as_ref().is_some_and(DebugArgs::talks_during_run)
    {
        console.progress = Progress::start(runtime);
    }
    let printing = console.progress.as_ref().filter(|_| io::stdout().is_terminal()).map(Progress::retirement);
    let before_printing = &|| printing.iter().for_each(|retire| retire());

    // A delegate's result comes at a time that is not known here.
    if args.delegation.delegate_to.is_some() {
        before_printing();
    }
    let importer = profiling.as_ref().and_then(Profiling::importer);
    let delegate = Delegate::start(tool, args, runtime, importer, &mut interrupts);

    let warning = OnceCell::new();
    let session = Session {
        tool,
        host,
        args,
        runtime,
        pipeline,
        delegate,
        cancellation,
        debugging,
        before_printing,
        replaces_input,
        warning,
    };
    let result = session.run(stdin, console, &mut interrupts);
    console.progress = None;
    session.warning.get().into_iter().for_each(|warning| console.warn(warning));
    console.failure_code = session.delegate.as_deref().map_or(1, Delegate::finish);
    let result = console.conclude(result);
    let debugged = session.debugging.map_or(Ok(()), |debugging| debugging.finish(console));
    let profiled = profiling.map_or(Ok(()), |profiling| profiling.finish(host, console));
    interrupts.unless_interrupted(|| {
        let mut output = profiled.and(debugged).and(result)?;
        output.replaces_input = replaces_input;
        output.commit()
    })
}

fn pipeline(tool: &Tool, args: &Args) -> Result<Pipeline, Error> {
    let passes = delegate::registry(tool, args);
    if let Some(text) = &args.pass_pipeline {
        // Only a delegate can say whether another flag is a pass.
        if let Some((pass, _)) = args.passes.iter().find(|(name, _)| tool.passes.get(name).is_some()) {
            return Err(Error::Message(format!(
                "--{pass} cannot be given beside --pass-pipeline; put it in the pipeline"
            )));
        }
        return Ok(Pipeline::parse(text, &passes, &tool.ctx)?);
    }
    let mut pipeline = Pipeline::new(if args.no_implicit_module { "any" } else { "builtin.module" });
    for (name, options) in &args.passes {
        pipeline.add_pass(passes.create(name, options, &tool.ctx)?);
    }
    Ok(pipeline)
}

struct Session<'a, 'h> {
    tool: &'a Tool,
    host: &'a Host<'h>,
    args: &'a Args,
    runtime: &'a Runtime,
    pipeline: Pipeline,
    delegate: Option<Arc<Delegate>>,
    cancellation: &'a Cancellation,
    debugging: Option<Debugging<'a, 'h>>,
    /// Takes the progress bar away from a terminal that the IR goes to.
    before_printing: &'a dyn Fn(),
    /// If so, no blob may stay in the input: some files can only be written in place.
    replaces_input: bool,
    /// About ops that the passes leave alone. It is given once, however many parts the input has.
    warning: OnceCell<String>,
}

impl<'a, 'h> Session<'a, 'h> {
    fn run(
        &self,
        stdin: &mut dyn Read,
        console: &mut Console<'_, '_>,
        interrupts: &mut Interrupts,
    ) -> Result<Output<'a, 'h>, Error> {
        let args = self.args;
        // Parts and trials are copies, which a mapping would not save.
        let is_parsed_once = !args.is_split_or_verified() && self.bisect_command().is_none();
        let may_map = self.host.owns_process && is_parsed_once;
        let read = Action::new(Tag::READ, Tag::READ.name());
        let input = self.runtime.run(console, |task| {
            Ok(task.phase(read, &mut (), |_, ()| Input::read(&args.input, stdin, may_map)))
        });
        let input = input.map_err(|_| Error::Reported)??;
        let bisection = self.debugging.as_ref().zip(self.bisect_command());
        let path = if bisection.is_some() { Path::new("-") } else { &args.output };
        // Opening a pipe may block, and makes no draft.
        let may_have_draft = path != Path::new("-") && (path.is_file() || !path.exists());
        let open = || Output::open(path, self.host);
        let mut output = if may_have_draft {
            interrupts.remove_on_signal(open, |output| Some(output.as_ref().ok()?.draft()?.to_owned()))?
        } else {
            open()?
        };
        match input.is_regular_file {
            _ if is_bytecode(&input.text) => {}
            true => console.quote_file(&input.name, args.input.clone()),
            false => console.quote_text(&input.name, input.text.to_vec()),
        }
        let succeeded = if let Some((debugging, command)) = bisection {
            debugging.search(
                command,
                (&input, &self.pipeline),
                self.delegate.as_ref(),
                console,
                interrupts,
                |sink| {
                    let (text, mut printed) = (Text::from(input.text.to_vec()), Vec::new());
                    self.compile(&input.name, (1, 0), text, sink, &mut printed).ok()?.then_some(printed)
                },
            )?;
            Ok(true)
        } else if !args.is_split_or_verified() {
            self.delegate.iter().for_each(|delegate| delegate.may_fill(output.draft()));
            self.compile(&input.name, (1, 0), input.text, console, &mut output)
        } else {
            self.compile_chunks(&input, console, &mut output)
        };
        match succeeded.and_then(|succeeded| output.flush().map(|()| succeeded)) {
            Ok(true) => Ok(output),
            Ok(false) => Err(Error::Reported),
            Err(error) => Err(output.error(&error)),
        }
    }

    fn bisect_command(&self) -> Option<&str> {
        self.args.debug.as_ref()?.bisect_command()
    }

    /// Returns whether every chunk succeeded.
    fn compile_chunks(
        &self,
        input: &Input,
        console: &mut Console<'_, '_>,
        output: &mut Output<'_, '_>,
    ) -> io::Result<bool> {
        let chunks = input.chunks(self.args.split_input_file.as_deref());
        if let Some(delegate) = &self.delegate {
            let mut compilation = Compilation::new(delegate, self.tool, self.args, &self.pipeline);
            let (whole, parts) = (&self.read_options(&input.name), chunks.iter().map(|chunk| chunk.text));
            let hand_over =
                |task: &mut Task<'_>| compilation.hand_over_parts(task, (&input.text, whole), parts, output);
            match self.runtime.run_cancellable(self.cancellation, console, hand_over) {
                Ok(Some(written)) => return written.map(|()| true),
                Ok(None) => {}
                Err(_) => return Ok(false),
            }
        }
        let mut succeeded = true;
        for (index, chunk) in chunks.into_iter().enumerate() {
            if index > 0 {
                writeln!(output, "{}", self.args.output_split_marker)?;
            }
            let Chunk { text, line, skipped_columns } = chunk;
            let mut compile = |console: &mut Console<'_, '_>| {
                self.compile(&input.name, (line, skipped_columns), text.to_vec().into(), console, output)
            };
            let Some(strictness) = self.args.verify_diagnostics else {
                succeeded &= compile(console)?;
                continue;
            };
            let (written, diagnostics) = console.capture(compile);
            written?;
            for complaint in
                Expectations::new(&self.tool.ctx, &input.name, chunk).compare(&diagnostics, strictness)
            {
                console.emit(complaint.into());
                succeeded = false;
            }
        }
        Ok(succeeded)
    }

    /// Returns whether the text was valid and every pass succeeded.
    fn compile(
        &self,
        file: &str,
        (first_line, skipped_columns): (u32, u32),
        text: Text,
        sink: &mut dyn Sink,
        output: &mut (dyn Write + Send),
    ) -> io::Result<bool> {
        let mut options = self.read_options(file);
        (options.first_line, options.skipped_columns) = (first_line, skipped_columns);
        options.progress = text.progress();
        options.source = text.source().filter(|_| !self.replaces_input);
        match self
            .runtime
            .run_cancellable(self.cancellation, sink, |task| self.stages(task, text, options, output))
        {
            Ok(written) => written.map(|()| true),
            Err(_) => Ok(false),
        }
    }

    fn read_options(&self, file: &str) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.file = file.into();
        options.allow_unregistered = self.args.allow_unregistered_dialect;
        options.implicit_module = !self.args.no_implicit_module;
        options
    }

    fn dump(&self, task: &mut Task<'_>, pipeline: &Pipeline) {
        if self.args.dump_pass_pipeline {
            let count = pipeline.steps().len();
            task.emit(Message::Stderr(format!("Pass Manager with {count} passes:\n{pipeline:#}\n\n")));
        }
    }

    fn stages(
        &self,
        task: &mut Task<'_>,
        text: Text,
        options: ReadOptions,
        output: &mut (dyn Write + Send),
    ) -> Result<io::Result<()>, Failure> {
        let dropping = Action::new(Tag::DROP, Tag::DROP.name());
        let mut compilation =
            self.delegate.as_ref().map(|it| Compilation::new(it, self.tool, self.args, &self.pipeline));
        let parse = |task: &mut Task<'_>| task.parse(&self.tool.ctx, &text, &options);
        let start = match &mut compilation {
            Some(compilation) => compilation.start(task, (&text, &options), &parse, output),
            None => parse(task).map(|parsed| Start::Module(Box::new(parsed))),
        };
        if text.was_truncated() {
            return Err(Diagnostic::error(Loc::UNKNOWN, truncation(&options.file)).into());
        }
        let mut parsed = match start? {
            Start::Module(parsed) => parsed,
            Start::Finished(written) => {
                self.dump(task, &self.pipeline);
                return Ok(written);
            }
        };
        task.phase(dropping, &mut (), |_, ()| drop((text, options)));
        task.verify(&parsed.body, parsed.body.root())?;
        #[cfg(feature = "transform")]
        crate::transform::warnings(&parsed.body, parsed.body.root()).into_iter().for_each(|it| task.emit(it));
        let stored = self.debugging.as_ref().map_or(Ok(None), |debugging| debugging.prepare(&mut parsed))?;
        let (pipeline, verify_each) =
            stored.as_ref().map_or((&self.pipeline, self.args.verify_each), |stored| (&stored.0, stored.1));
        self.dump(task, pipeline);
        task.set_verify_each(verify_each);
        if let Some(compilation) = &mut compilation {
            stored.iter().for_each(|(pipeline, _)| compilation.follow(pipeline));
            compilation.borrow_resources(&parsed);
        } else if self.args.diagnostics.shows_warnings() && self.warning.get().is_none() {
            delegate::passed_through(&parsed.body, pipeline)
                .into_iter()
                .for_each(|it| _ = self.warning.set(it));
        }
        let mut run = |task: &mut Task<'_>, body: &mut Body| match &mut compilation {
            Some(compilation) => compilation.run(task, body),
            None => pipeline.run(task, body),
        };
        match &self.debugging {
            Some(debugging) => {
                debugging.run_pipeline(task, (pipeline, verify_each), &mut parsed, &mut run)?
            }
            None => run(task, &mut parsed.body)?,
        }
        let delegated = compilation.map_or(Ok(None), |mut it| it.finish(task, &mut parsed, output))?;
        let written = delegated.map_or_else(|| self.write_result(task, &parsed, output), Ok)?;
        if self.host.owns_process && self.args.split_input_file.is_none() && self.bisect_command().is_none() {
            std::mem::forget(parsed);
        } else {
            task.phase(dropping, &mut (), |_, ()| drop(parsed));
        }
        Ok(written)
    }

    fn write_result(
        &self,
        task: &mut Task<'_>,
        Parsed { body, resources, .. }: &Parsed,
        output: &mut (dyn Write + Send),
    ) -> Result<io::Result<()>, Failure> {
        (self.before_printing)();
        #[cfg(feature = "lowering")]
        if self.args.mlir_to_llvmir {
            return crate::lowering::export_llvm_ir(task, body, Some(resources), output);
        }
        if let Some(options) = self.args.bytecode.options() {
            return task.write_bytecode(body, Some(resources), &options, output);
        }
        let printed = task.print(body, Some(resources), &self.args.print.options(), output);
        Ok(printed.and_then(|()| output.write_all(b"\n")))
    }
}

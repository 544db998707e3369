//! Dialects, passes and threads in one value, which turns text into text.

use std::fmt;

use crate::bytecode::{WriteOptions, is_bytecode};
use crate::ir::def::Dialect;
use crate::ir::text::{PrintOptions, ReadOptions};
use crate::ir::{Body, Context, Resources, Sources};
use crate::runtime::{Cancellation, Failure, Message, PassDef, PassRegistry, Pipeline, Runtime, Task};

/// Compiles modules. Any number of threads may use one at once, and clones share its context and its runtime.
///
/// ```
/// let text = "func.func @f(%x: i32) -> i32 {
///   %zero = arith.subi %x, %x : i32
///   return %zero : i32
/// }";
/// let compiled = isopass::Compiler::new().compile(text, "builtin.module(canonicalize)")?;
/// assert!(compiled.ir.contains("arith.constant 0 : i32"));
/// # Ok::<(), isopass::CompileError>(())
/// ```
#[derive(Clone)]
pub struct Compiler {
    ctx: Context,
    /// Those that were added, to register in a fresh context.
    dialects: Vec<Dialect>,
    passes: PassRegistry,
    runtime: Runtime,
}

impl Compiler {
    /// A compiler with the built-in dialects and passes, which uses all cores.
    pub fn new() -> Self {
        let (ctx, passes) = (crate::context(), crate::pass_registry());
        Self { ctx, dialects: Vec::new(), passes, runtime: Runtime::new() }
    }

    /// Adds a dialect.
    ///
    /// # Errors
    /// If one of its ops is known already, or has a faulty definition, such as a format that misses an operand.
    pub fn with_dialect(mut self, dialect: Dialect) -> Result<Self, CompileError> {
        self.ctx.register(dialect.clone()).map_err(CompileError::new)?;
        let problems = self.ctx.definition_problems(dialect.name());
        self.dialects.push(dialect);
        if problems.is_empty() { Ok(self) } else { Err(CompileError::new(problems.join("\n"))) }
    }

    /// Adds a pass, in place of any with the same name.
    #[must_use]
    pub fn with_pass(mut self, pass: PassDef) -> Self {
        self.passes.register(pass);
        self
    }

    /// Uses the threads and the hooks of `runtime`.
    #[must_use]
    pub fn with_runtime(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    /// The same dialects, passes and runtime with a new context. A context keeps every name, type and attribute
    /// that it has met, so a long-lived process moves on to a fresh one now and then.
    #[must_use]
    pub fn with_fresh_context(&self) -> Self {
        let ctx = crate::context();
        for dialect in &self.dialects {
            ctx.register(dialect.clone()).expect("the old context took the same dialects");
        }
        Self { ctx, ..self.clone() }
    }

    /// The context of the IR that it compiles.
    pub fn context(&self) -> &Context {
        &self.ctx
    }

    /// The passes that pipelines can name.
    pub fn passes(&self) -> &PassRegistry {
        &self.passes
    }

    /// The runtime, to attach traces, observers and breakpoints to.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// A program with every flag of `isopass-opt`, and these dialects and passes. Its flags set up its runtime.
    #[cfg(feature = "cli")]
    pub fn into_tool(self, name: impl Into<String>) -> crate::opt::Tool {
        crate::opt::Tool::with_parts(name, self.ctx, self.passes)
    }

    /// Parses and verifies MLIR text or bytecode, runs a pipeline such as `builtin.module(func.func(cse))`, and prints.
    ///
    /// # Errors
    /// If the text or the pipeline is invalid, a pass fails or panics, or the run is cancelled.
    pub fn compile<'a>(&self, input: impl Into<Input<'a>>, pipeline: &str) -> Result<Compiled, CompileError> {
        let input = input.into();
        let mut options = ReadOptions::default();
        (options.file, options.allow_unregistered) = (input.name.into(), input.allow_unregistered);
        self.run(&input, pipeline, |task| {
            let parsed = task.parse(&self.ctx, input.bytes, &options)?;
            Ok((parsed.body, Some(parsed.resources)))
        })
    }

    /// Like [`compile`](Self::compile), for another language: `front_end` builds the module in this compiler's
    /// [context](Self::context). Diagnostics whose file is the input's name quote its text.
    ///
    /// # Errors
    /// As `compile`, and if `front_end` fails or panics.
    pub fn compile_with<'a>(
        &self,
        input: impl Into<Input<'a>>,
        pipeline: &str,
        front_end: impl FnOnce(&mut Task<'_>) -> Result<Body, Failure>,
    ) -> Result<Compiled, CompileError> {
        self.run(&input.into(), pipeline, |task| Ok((front_end(task)?, None)))
    }

    fn run(
        &self,
        input: &Input<'_>,
        pipeline: &str,
        read: impl FnOnce(&mut Task<'_>) -> Result<(Body, Option<Resources>), Failure>,
    ) -> Result<Compiled, CompileError> {
        let pipeline = Pipeline::parse(pipeline, &self.passes, &self.ctx).map_err(CompileError::new)?;
        let mut messages = Vec::new();
        let result = self.runtime.run_cancellable(&input.cancellation, &mut messages, |task| {
            let ((mut module, resources), mut ir) = (read(task)?, Vec::new());
            task.verify(&module, module.root())?;
            pipeline.run(task, &mut module)?;
            let written = match &input.output {
                Output::Mlir(options) => task.print(&module, resources.as_ref(), options, &mut ir),
                Output::Bytecode(options) => {
                    task.write_bytecode(&module, resources.as_ref(), options, &mut ir)?
                }
                #[cfg(feature = "lowering")]
                Output::LlvmIr => {
                    crate::lowering::export_llvm_ir(task, &module, resources.as_ref(), &mut ir)?
                }
            };
            written.expect("a vector takes all bytes");
            Ok(ir)
        });
        let log = self.render(input, &messages);
        match result {
            Ok(bytecode) if matches!(input.output, Output::Bytecode(_)) => {
                Ok(Compiled { ir: String::new(), bytecode, log, messages })
            }
            Ok(text) => Ok(Compiled {
                ir: String::from_utf8_lossy(&text).into_owned(),
                bytecode: Vec::new(),
                log,
                messages,
            }),
            Err(failure) => {
                let text = if log.is_empty() { failure.to_string() } else { log.trim_end().into() };
                Err(CompileError { text, messages, is_cancelled: failure.is_cancelled() })
            }
        }
    }

    fn render(&self, input: &Input<'_>, messages: &[Message]) -> String {
        let mut sources = Sources::new();
        if !is_bytecode(input.bytes) {
            sources.add(input.name, input.bytes);
        }
        let render = |message: &Message| match message {
            Message::Diagnostic(diagnostic) => sources.render(&self.ctx, diagnostic, false),
            Message::Stdout(text) | Message::Stderr(text) => text.clone(),
            _ => String::new(),
        };
        messages.iter().map(render).collect()
    }
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

/// A text to compile, and how. A `&str` converts to one that is named `-`.
#[derive(Clone)]
#[must_use]
pub struct Input<'a> {
    name: &'a str,
    bytes: &'a [u8],
    allow_unregistered: bool,
    output: Output,
    cancellation: Cancellation,
}

#[derive(Clone)]
enum Output {
    Mlir(PrintOptions),
    Bytecode(WriteOptions),
    #[cfg(feature = "lowering")]
    LlvmIr,
}

impl<'a> Input<'a> {
    /// A text, and the file name that its locations get.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self::from_bytes(name, text.as_bytes())
    }

    /// The contents of a file, which may be text or bytecode, and its name.
    pub fn from_bytes(name: &'a str, bytes: &'a [u8]) -> Self {
        let (print, cancellation) = Default::default();
        Self { name, bytes, allow_unregistered: false, output: Output::Mlir(print), cancellation }
    }

    /// Admits the ops, types and attributes of unknown dialects, in generic form.
    pub fn allow_unregistered(self) -> Self {
        Self { allow_unregistered: true, ..self }
    }

    /// Says how to print the result.
    pub fn printed_with(self, print: PrintOptions) -> Self {
        Self { output: Output::Mlir(print), ..self }
    }

    /// Has the result written as bytecode, which is then in [`Compiled::bytecode`].
    pub fn written_as_bytecode(self, options: WriteOptions) -> Self {
        Self { output: Output::Bytecode(options), ..self }
    }

    /// Has the result written as LLVM IR. The pipeline must leave only the llvm dialect.
    #[cfg(feature = "lowering")]
    pub fn exported_to_llvm_ir(self) -> Self {
        Self { output: Output::LlvmIr, ..self }
    }

    /// Ends the run early once the token is cancelled.
    pub fn cancelled_by(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Input<'a> {
    fn from(text: &'a T) -> Self {
        Self::new("-", text.as_ref())
    }
}

/// What a successful run gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The module, as text. It is empty if bytecode was asked for.
    pub ir: String,
    /// The module, if it was [written as bytecode](Input::written_as_bytecode).
    pub bytecode: Vec<u8>,
    /// Warnings, remarks and the text of passes, as `isopass-opt` would show them.
    pub log: String,
    /// The same, as data. Their locations belong to the compiler's context.
    pub messages: Vec<Message>,
}

/// Why a [`Compiler`] failed. It prints the diagnostics with their source lines, also under `{:?}`, which is what
/// `unwrap` and a failing `main` show.
#[derive(Clone)]
pub struct CompileError {
    text: String,
    messages: Vec<Message>,
    is_cancelled: bool,
}

impl CompileError {
    fn new(cause: impl fmt::Display) -> Self {
        Self { text: cause.to_string(), messages: Vec::new(), is_cancelled: false }
    }

    /// What the run emitted. There is nothing if it never began, as with a faulty pipeline.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Whether the run was cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for CompileError {}

//! Parsing ops.
//!
//! A function, or the regions of another isolated op, are skipped with the help of a scan for braces, and read later
//! as a job of their own. The scan is a guess. If any job fails, or does not end where the scan said, the whole text is read again
//! in order, and that outcome counts. So errors are those of a plain serial parser.

mod braces;
mod format;
mod lines;
mod names;
mod operation;
mod regions;
mod room;
mod skipping;
mod waiting;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub use names::{Operand, OperandList};
pub use regions::Argument;

use crate::MODULE;
use crate::definition::OpInfo;
use crate::text::parse::values::Definitions;
use crate::text::{Blob, ParseResult, Parser, Progress};
use crate::{Body, Context, Diagnostic, FanOut, Ident, Loc, Mapping, Op, OpSpec, Resources, WalkOrder};
use braces::Braces;
use names::{OuterNames, ValueNames};
use operation::Recent;
use regions::BlockNames;
use room::Room;
use skipping::{Skipped, Waiting};

/// How to read a text.
#[derive(Clone)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's name in locations.
    pub file: String,
    /// The number of the text's first line.
    pub first_line: u32,
    /// How many bytes of that line come before the text, if it is a later part of a file.
    pub skipped_columns: u32,
    /// Admits the ops, types and attributes of unknown dialects.
    pub allow_unregistered: bool,
    /// Wraps the ops in a module unless they are one module. Otherwise there must be exactly one op.
    pub implicit_module: bool,
    /// Who is told now and then how much has been read.
    pub progress: Option<Arc<dyn Progress>>,
    /// The input again, if large resources may stay parts of it and need not be copied.
    pub source: Option<Blob>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            file: "-".into(),
            first_line: 1,
            skipped_columns: 0,
            allow_unregistered: false,
            implicit_module: true,
            progress: None,
            source: None,
        }
    }
}

/// What a text holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The top op, which is not yet verified.
    pub body: Body,
    /// The `{-# #-}` sections.
    pub resources: Resources,
}

impl Parsed {
    /// What a file holds, given its outermost ops in a module that the reader made.
    ///
    /// # Errors
    /// If there is to be no implicit module, and the ops are not exactly one.
    pub fn new(module: Body, resources: Resources, options: &ReadOptions) -> ParseResult<Self> {
        Ok(Self { body: top_op(module, options)?, resources })
    }
}

/// Reads a text. A byte-order mark is skipped.
pub fn read(ctx: &Context, text: &[u8], options: &ReadOptions, fan_out: &dyn FanOut) -> ParseResult<Parsed> {
    let (text, file) = (text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text), ctx.ident(&options.file));
    refuse_other_formats(text).map_err(|cause| Diagnostic::error(ctx.file_loc(file, 0, 0), cause))?;
    let braces = Braces::scan(text, options.first_line, options.progress.as_deref(), fan_out);
    let read_with = |braces: Option<&Braces>| {
        Definitions::with(ctx, |definitions| {
            options.progress.iter().for_each(|progress| _ = definitions.progress.set(progress.clone()));
            options.source.iter().for_each(|source| _ = definitions.source.set(source.clone()));
            let input = Input { ctx, text, file, options, braces, definitions };
            let body = if braces.is_some() { input.read_in_jobs(fan_out)? } else { *input.read_top()?.body };
            Ok((body, definitions.take_resources()))
        })
    };
    let (body, resources) = read_with(Some(&braces)).or_else(|_| read_with(None))?;
    Parsed::new(body, resources, options)
}

fn refuse_other_formats(text: &[u8]) -> Result<(), String> {
    match text {
        [b'M', b'L', 0xEF, b'R', ..] => Err("this is MLIR bytecode, where text is needed".into()),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Err("this file is UTF-16; save it as UTF-8".into()),
        _ => Ok(()),
    }
}

/// A file's name in a command that a message suggests.
fn as_argument(file: &str) -> String {
    match file {
        "<stdin>" => "-".into(),
        _ if file.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) => file.into(),
        _ => format!("'{}'", file.replace('\'', r"'\''")),
    }
}

/// Unwraps the implicit module where it is not wanted.
fn top_op(mut body: Body, options: &ReadOptions) -> ParseResult<Body> {
    let only = {
        let mut ops = body.blocks(body.region(body.root(), 0)).flat_map(|block| body.ops(block));
        ops.next().filter(|_| ops.next().is_none())
    };
    let unwrapped = match only {
        Some(op) if body.nested(op).is_some() && (body.is(op, MODULE) || !options.implicit_module) => {
            body.release(op).ok()
        }
        _ if options.implicit_module => return Ok(body),
        _ => only.and_then(|op| body.extract(op).ok()),
    };
    let message = "without an implicit module, the text must hold exactly one op, which uses no value";
    unwrapped.ok_or_else(|| Diagnostic::error(body.loc(body.root()), message))
}

struct Input<'s> {
    ctx: &'s Context,
    text: &'s [u8],
    file: Ident,
    options: &'s ReadOptions,
    /// `None` if nothing is to be skipped.
    braces: Option<&'s Braces>,
    definitions: &'s Definitions,
}

/// A body that has been read, but for the isolated ops in it.
struct Outline<'s> {
    body: Box<Body>,
    waiting: Vec<Waiting<'s>>,
    /// The names that those ops must not define again.
    names: Option<Arc<OuterNames<'s>>>,
}

/// What a region takes from the op whose text holds it.
#[derive(Clone, Copy)]
struct Surroundings<'s> {
    default_dialect: &'s str,
    /// The op, if it is in custom form.
    custom: Option<&'s OpInfo>,
    loc: Loc,
    skips_regions: bool,
}

impl Input<'_> {
    /// Reads the outermost ops, twice if they name location aliases that come later.
    fn read_top(&self) -> ParseResult<Outline<'_>> {
        let once = || -> ParseResult<_> {
            let (line, column) = match self.options.skipped_columns {
                0 => (0, 0),
                skipped => (self.options.first_line, skipped + 1),
            };
            let module = OpSpec::new(self.ctx.op_of(MODULE), self.ctx.file_loc(self.file, line, column));
            let mut parser =
                self.parser(Box::new(Body::new(self.ctx, &module, 1)), None, true, 0, Recent::default());
            parser.top_level()?;
            Ok(parser.finish()?.0)
        };
        let first = once()?;
        self.definitions.seal();
        if !self.definitions.met_forward_location() {
            return Ok(first);
        }
        drop(first);
        self.definitions.forget_stored();
        once()
    }

    fn parser<'s>(
        &'s self,
        body: Box<Body>,
        outer: Option<Arc<OuterNames<'s>>>,
        may_skip: bool,
        size: usize,
        recent: Recent<'s>,
    ) -> OpParser<'s> {
        let (origin, options) = ((self.file, self.options.first_line), self.options);
        // A job starts in the middle, so it must not pay for the comments at the top.
        let mut parser = Parser::new(self.ctx, &[], origin, options.allow_unregistered, self.definitions);
        parser.text = self.text;
        OpParser {
            parser,
            room: Room::in_body(&body),
            body,
            values: ValueNames::new(outer, size),
            blocks: BlockNames::default(),
            around: Surroundings {
                default_dialect: "builtin",
                custom: None,
                loc: Loc::UNKNOWN,
                skips_regions: false,
            },
            braces: self.braces.filter(|_| may_skip),
            passed_pairs: 0,
            misleading_line: None,
            skipped: Vec::new(),
            waiting: Vec::new(),
            holds_isolated_ops: false,
            admitted: None,
            recent,
        }
    }
}

/// Reads the custom syntax of an op. It derefs to the [`Parser`] of tokens, types and attributes.
pub struct OpParser<'s> {
    parser: Parser<'s>,
    body: Box<Body>,
    room: Room,
    values: ValueNames<'s>,
    blocks: BlockNames<'s>,
    around: Surroundings<'s>,
    braces: Option<&'s Braces>,
    /// How many of those pairs are known to open before the cursor.
    passed_pairs: usize,
    /// The last line whose open brace turned out not to be a function's. It may hold many more functions.
    misleading_line: Option<u32>,
    /// The regions of the current op that were skipped.
    skipped: Vec<Skipped<'s>>,
    waiting: Vec<Waiting<'s>>,
    /// Whether an op that could have a body of its own was read into this one.
    holds_isolated_ops: bool,
    /// The dialect of the last unregistered op.
    admitted: Option<&'s str>,
    recent: Recent<'s>,
}

impl<'s> OpParser<'s> {
    /// The body that is being filled. The regions of an isolated op are read later, and look empty.
    pub fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    fn finish(mut self) -> ParseResult<(Outline<'s>, Recent<'s>)> {
        self.check_all_values_defined()?;
        if self.holds_isolated_ops {
            let root = self.body.root();
            let stubs: hashbrown::HashSet<Op> = self.waiting.iter().map(|waiting| waiting.stub).collect();
            for op in self
                .body
                .walk(root, WalkOrder::Post)
                .filter(|&op| self.body.can_isolate(op))
                .collect::<Vec<_>>()
            {
                // One that uses outer values stays where it is, for the verifier to judge.
                if stubs.is_empty() || !self.body.walk(op, WalkOrder::Pre).any(|inner| stubs.contains(&inner))
                {
                    _ = self.body.isolate(op, &mut Mapping::new());
                }
            }
        }

        Ok((Outline { body: self.body, waiting: self.waiting, names: self.values.into_outer() }, self.recent))
    }
}

impl<'s> Deref for OpParser<'s> {
    type Target = Parser<'s>;

    #[inline(always)]
    fn deref(&self) -> &Parser<'s> {
        &self.parser
    }
}

impl DerefMut for OpParser<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

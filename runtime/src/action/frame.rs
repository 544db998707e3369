//! Frames: the entries of the action stack.

use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use isopass_ir::def::{OpName, Traits};
use isopass_ir::{Body, Context, Ident, Loc, Op};

use super::{Action, Address, Arg, Place};
use crate::Breakpoint;

/// A running action, linked to the one that started it, which may be on another thread.
///
/// It prints as one line, such as `` `pass-execution` cse on 'func.func' @main at in.mlir:3:1 ``.
pub struct Frame<'a> {
    pub(crate) action: &'a Action<'a>,
    pub(crate) parent: Option<&'a Frame<'a>>,
    pub(crate) depth: u32,
    pub(crate) place: &'a Place<'a>,
    pub(crate) ctx: Option<&'a Context>,
    pub(crate) subject: Subject,
    pub(crate) breakpoint: Option<Breakpoint>,
    pub(crate) skippable: bool,
    pub(crate) task: Option<TaskOrigin>,
    /// Set when the action first fans out.
    pub(crate) fan_out_id: std::sync::OnceLock<u64>,
    pub(crate) fan_out_size: AtomicUsize,
}

/// Where a task of a fan-out comes from.
#[derive(Clone, Copy)]
pub(crate) struct TaskOrigin {
    pub(crate) stub: Option<Op>,
}

/// The op of an action, as it was when the action began. [`Frame::context`] turns these into text.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct Subject {
    /// The op's name.
    pub op_name: Option<OpName>,
    /// The op's own symbol, or the nearest one around it.
    pub symbol: Option<Ident>,
    /// The op's location.
    pub loc: Loc,
}

impl Subject {
    pub(crate) fn of(body: &Body, op: Op) -> Self {
        let info = body.info(op);
        // Most ops cannot be symbols, and take their parent frame's.
        let own = info.might_have(Traits::SYMBOL).then(|| body.symbol_name(op)).flatten();
        Self { op_name: Some(info.id()), symbol: own, loc: body.loc(op) }
    }
}

impl<'a> Frame<'a> {
    /// The action.
    #[inline]
    pub fn action(&self) -> &Action<'a> {
        self.action
    }

    /// The frame around this one. Small actions that nobody watches have no frame.
    pub fn parent(&self) -> Option<&Frame<'a>> {
        self.parent
    }

    /// This frame and those around it, innermost first.
    pub fn stack(&self) -> impl Iterator<Item = &Frame<'a>> {
        std::iter::successors(Some(self), |frame| frame.parent)
    }

    /// How many frames are around this one.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The action's address.
    pub fn address(&self) -> Address {
        self.place.address()
    }

    /// The breakpoint that the action matched.
    pub fn breakpoint(&self) -> Option<&Breakpoint> {
        self.breakpoint.as_ref()
    }

    /// Whether a gate or the controller can skip the action. Parsing, printing and analyses always run.
    pub fn is_skippable(&self) -> bool {
        self.skippable
    }

    /// Whether the action is a task of its parent's fan-out.
    #[inline]
    pub fn is_task(&self) -> bool {
        self.task.is_some()
    }

    /// For a task on a nested body: the op that stands for that body in the parent frame's body.
    pub fn stub(&self) -> Option<Op> {
        self.task?.stub
    }

    /// Once the action has fanned out: a number that is unique in its [`Runtime`](crate::Runtime).
    #[inline]
    pub fn fan_out_id(&self) -> Option<u64> {
        self.fan_out_id.get().copied()
    }

    /// How many tasks the action's latest fan-out has.
    pub fn fan_out_size(&self) -> usize {
        self.fan_out_size.load(Ordering::Relaxed)
    }

    /// The context of the action's IR, or of the nearest frame that has IR.
    #[inline]
    pub fn context(&self) -> Option<&'a Context> {
        self.ctx
    }

    /// The op's name, symbol and location as handles, which are cheap to store.
    #[inline]
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// The name of the op acted on.
    pub fn op_name(&self) -> Option<&'a str> {
        let known = self.ctx.zip(self.subject.op_name).map(|(ctx, name)| ctx.op_info(name).name());
        known.or_else(|| self.text_arg("op"))
    }

    /// The nearest symbol, without its `@`.
    pub fn symbol(&self) -> Option<Cow<'a, str>> {
        let known = self.ctx.zip(self.subject.symbol).map(|(ctx, symbol)| ctx.text(symbol));
        known.or_else(|| self.stack().find_map(|frame| frame.text_arg("symbol")).map(Cow::Borrowed))
    }

    fn text_arg(&self, key: &str) -> Option<&'a str> {
        self.action.args().iter().find_map(|arg| match *arg {
            (name, Arg::Text(text)) if name == key => Some(text),
            _ => None,
        })
    }

    /// Each file, line and column in the op's location and in the action's fields.
    pub fn positions(&self) -> impl Iterator<Item = (Cow<'a, str>, u32, u32)> {
        let args = self.action.args().iter().map(|(_, arg)| *arg);
        std::iter::once(Arg::Loc(self.subject.loc)).chain(args).flat_map(|arg| {
            let (plain, loc) = match arg {
                Arg::Position(file, line, column) => (Some((Cow::Borrowed(file), line, column)), None),
                Arg::Loc(loc) => (None, self.ctx.zip(Some(loc))),
                _ => (None, None),
            };
            let inside = loc.into_iter().flat_map(|(ctx, loc)| {
                ctx.file_positions(loc).map(move |at| (ctx.text(at.file), at.line, at.column))
            });
            plain.into_iter().chain(inside)
        })
    }

    /// The `file:line:column` in the action's `script` field, which says where a transform op stands.
    pub fn script_position(&self) -> Option<String> {
        let (_, Arg::Loc(loc)) = self.action.args().iter().find(|(name, _)| *name == "script")? else {
            return None;
        };
        let at = self.ctx?.file_positions(*loc).next()?;
        Some(format!("{}:{}:{}", self.ctx?.text(at.file), at.line, at.column))
    }

    /// The stack as text: `ActionActiveStack depth N`, then a line for each frame, innermost first.
    /// `with_context` moves each frame's op to a `Context:` list below it.
    pub fn backtrace(&self, with_context: bool) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            writeln!(f, "ActionActiveStack depth {}", self.depth)?;
            for (index, frame) in self.stack().enumerate() {
                let unit = frame.unit().to_string();
                match unit.strip_prefix(" on").filter(|_| with_context) {
                    Some(unit) => writeln!(f, "#{index:3}: {}\nContext:\n  -{unit}", frame.title())?,
                    None => writeln!(f, "#{index:3}: {frame}")?,
                }
            }
            Ok(())
        })
    }

    fn title(&self) -> impl fmt::Display {
        let (tag, name) = (self.action.tag(), self.action.name());
        fmt::from_fn(
            move |f| if name == tag.name() { write!(f, "`{tag}`") } else { write!(f, "`{tag}` {name}") },
        )
    }

    fn unit(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if let Some(op) = self.op_name() {
                write!(f, " on '{op}'")?;
            }
            if let Some(symbol) = self.symbol() {
                write!(f, " @{symbol}")?;
            }
            if let Some((file, line, column)) = self.positions().next() {
                write!(f, " at {file}:{line}:{column}")?;
            }
            self.script_position().map_or(Ok(()), |script| write!(f, ", from {script}"))
        })
    }
}

impl fmt::Display for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.title(), self.unit())
    }
}

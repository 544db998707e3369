//! The last phase: the leaves are formatted a window at a time, while the window before is written out.

use std::io::{self, Write};
use std::ops::Range;

use super::OpPrinter;
use super::names::{Counters, Names, Start};
use crate::jobs::{self, Job};
use crate::text::PrintOptions;
use crate::text::print::values::{Aliases, Formatted};
use crate::{Body, FanOut};

/// About this many ops are held as text at once, twice over.
const WINDOW_OPS: usize = 1 << 14;

/// A place in the text where a leaf goes.
pub(super) struct Hole<'a> {
    /// What comes between the hole before and this one.
    pub(super) before: Range<usize>,
    pub(super) body: &'a Body,
    pub(super) start: Option<&'a Start>,
    pub(super) indent: usize,
    pub(super) default_dialect: &'a str,
}

enum Task<'t, 'a> {
    Format(&'t Hole<'a>),
    Write(&'t mut (dyn Write + Send), &'t [Hole<'a>], Vec<Formatted>),
}

/// Writes `text` with the leaves in its holes.
pub(super) fn fill(
    text: &Formatted,
    mut holes: &[Hole<'_>],
    (options, aliases): (&PrintOptions, &Aliases),
    fan_out: &dyn FanOut,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let rest = holes.last().map_or(0, |hole| hole.before.end)..text.len();
    let describe = |task: &Task<'_, '_>| match task {
        Task::Format(hole) => Job::on(hole.body),
        Task::Write(..) => Job::default(),
    };
    let perform = |task: Task<'_, '_>| match task {
        Task::Format(hole) => Ok(hole.format(options, aliases)),
        Task::Write(out, holes, leaves) => {
            write(out, text, holes, leaves, 0..0).map(|()| Formatted::default())
        }
    };
    let (mut done, mut leaves): (&[Hole<'_>], _) = (&[], Vec::new());
    while !holes.is_empty() {
        let mut ops = 0;
        let fitting =
            holes.iter().take_while(|hole| (ops < WINDOW_OPS, ops += hole.body.op_count()).0).count();
        let window = holes.split_off(..fitting).unwrap_or_default();
        let writing = (!done.is_empty()).then_some((WINDOW_OPS / 4, Task::Write(out, done, leaves)));
        let tasks = window.iter().map(|hole| (hole.body.op_count(), Task::Format(hole))).chain(writing);
        leaves = jobs::map(fan_out, "print", tasks, describe, perform).collect::<io::Result<_>>()?;
        done = window;
    }
    write(out, text, done, leaves, rest)
}

fn write(
    out: &mut dyn Write,
    text: &Formatted,
    holes: &[Hole<'_>],
    leaves: Vec<Formatted>,
    rest: Range<usize>,
) -> io::Result<()> {
    let mut out =
        io::BufWriter::with_capacity(if holes.is_empty() { text.len().min(1 << 16) } else { 1 << 16 }, out);
    for (hole, leaf) in holes.iter().zip(leaves) {
        text.write(hole.before.clone(), &mut out)?;
        leaf.write(0..leaf.len(), &mut out)?;
    }
    text.write(rest, &mut out)?;
    out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
}

impl Hole<'_> {
    fn format(&self, options: &PrintOptions, aliases: &Aliases) -> Formatted {
        let (body, start) = (self.body, self.start.cloned().unwrap_or_default());
        let (names, _) = Names::new(body, body.root(), options, &start, &|_| Counters::default());
        let mut printer = OpPrinter::new(body, Some(&names), options, aliases);
        (printer.indent, printer.default_dialect) = (self.indent, self.default_dialect);
        printer.writer.out.reserve(body.op_count() * if options.generic { 128 } else { 56 } + 128);
        printer.defer_bulk();
        printer.op(body.root());
        printer.writer.finish()
    }
}

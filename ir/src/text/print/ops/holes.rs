//! The last phase: the leaves are formatted a window at a time, while the window before is written out.

use std::cell::RefCell;
use std::io::{self, Write};
use std::ops::Range;

use thread_local::ThreadLocal;

use super::OpPrinter;
use super::names::{Counters, Names, Start};
use super::templates::Templates;
use crate::jobs::{self, Job};
use crate::text::PrintOptions;
use crate::text::print::values::{Aliases, Formatted};
use crate::{Body, FanOut, Op, Stretch};

/// About this many ops are held as text at once, twice over.
const WINDOW_OPS: usize = 1 << 14;

/// A place in the text where a leaf goes, or a stretch of one.
pub(super) struct Hole<'a> {
    /// What comes between the hole before and this one.
    pub(super) before: Range<usize>,
    pub(super) body: &'a Body,
    pub(super) filling: Filling<'a>,
    pub(super) indent: usize,
    pub(super) default_dialect: &'a str,
}

#[derive(Clone, Copy)]
pub(super) enum Filling<'a> {
    /// The whole body, whose names go on from here.
    Leaf(Option<&'a Start>),
    Stretch {
        stretch: Stretch,
        names: &'a Names,
        /// A terminator that is left out.
        hidden: Option<Op>,
    },
}

/// What all holes of one text are filled with.
pub(super) struct Shared<'a> {
    pub(super) options: &'a PrintOptions,
    pub(super) aliases: &'a Aliases,
    pub(super) templates: ThreadLocal<RefCell<Box<Templates>>>,
}

enum Task<'t, 'a> {
    Format(&'t Hole<'a>),
    Write(&'t mut (dyn Write + Send), &'t [Hole<'a>], Vec<Formatted>),
}

/// Writes `text` with the leaves in its holes.
pub(super) fn fill(
    text: &Formatted,
    mut holes: &[Hole<'_>],
    shared: &Shared<'_>,
    fan_out: &dyn FanOut,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let rest = holes.last().map_or(0, |hole| hole.before.end)..text.len();
    let describe = |task: &Task<'_, '_>| match task {
        Task::Format(hole @ Hole { filling: Filling::Leaf(_), .. }) => Job::on(hole.body),
        Task::Format(hole) => Job::within(hole.body),
        Task::Write(..) => Job::default(),
    };
    let perform = |task: Task<'_, '_>| match task {
        Task::Format(hole) => Ok(hole.format(shared)),
        Task::Write(out, holes, leaves) => {
            write(out, text, holes, leaves, 0..0).map(|()| Formatted::default())
        }
    };
    let (mut done, mut leaves): (&[Hole<'_>], _) = (&[], Vec::new());
    while let Some(next) = holes.first() {
        if next.is_large_leaf() {
            write(out, text, std::mem::take(&mut done), std::mem::take(&mut leaves), next.before.clone())?;
            next.write_in_stretches(shared, fan_out, out)?;
            holes = &holes[1..];
            continue;
        }
        let mut ops = 0;
        let fits = |hole: &&Hole<'_>| (ops < WINDOW_OPS && !hole.is_large_leaf(), ops += hole.weight()).0;
        let fitting = holes.iter().take_while(fits).count();
        let window = holes.split_off(..fitting).unwrap_or_default();
        let writing = (!done.is_empty()).then_some((WINDOW_OPS / 4, Task::Write(out, done, leaves)));
        let tasks = window.iter().map(|hole| (hole.weight(), Task::Format(hole))).chain(writing);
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
    fn weight(&self) -> usize {
        match self.filling {
            Filling::Leaf(_) => self.body.op_count(),
            Filling::Stretch { stretch, .. } => stretch.weight,
        }
    }

    fn is_large_leaf(&self) -> bool {
        matches!(self.filling, Filling::Leaf(_)) && self.body.is_large()
    }

    fn format(&self, &Shared { options, aliases, ref templates }: &Shared<'_>) -> Formatted {
        let mut templates = templates.get_or_default().borrow_mut();
        let of_leaf;
        let names = match self.filling {
            Filling::Leaf(_) => {
                of_leaf = self.names_of_leaf(options);
                &of_leaf
            }
            Filling::Stretch { names, .. } => names,
        };
        let mut printer = self.printer(names, options, aliases);
        printer.templates = Some(&mut templates);
        printer.writer.out.reserve(self.weight() * if options.generic { 128 } else { 56 } + 128);
        match self.filling {
            Filling::Leaf(_) => printer.op(self.body.root()),
            Filling::Stretch { stretch, hidden, .. } => printer.stretch(stretch, hidden),
        }
        printer.writer.finish()
    }

    fn write_in_stretches(
        &self,
        shared @ &Shared { options, aliases, .. }: &Shared<'_>,
        fan_out: &dyn FanOut,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let names = self.names_of_leaf(options);
        let mut printer = self.printer(&names, options, aliases);
        printer.may_cut = true;
        printer.op(self.body.root());
        let holes = std::mem::take(&mut printer.holes);
        fill(&printer.writer.finish(), &holes, shared, fan_out, out)
    }

    fn names_of_leaf(&self, options: &PrintOptions) -> Names {
        let start =
            if let Filling::Leaf(Some(start)) = self.filling { start.clone() } else { Start::default() };
        Names::new(self.body, self.body.root(), options, &start, &|_| Counters::default()).0
    }

    fn printer<'p>(
        &'p self,
        names: &'p Names,
        options: &'p PrintOptions,
        aliases: &'p Aliases,
    ) -> OpPrinter<'p> {
        let mut printer = OpPrinter::new(self.body, Some(names), options, aliases);
        (printer.indent, printer.default_dialect) = (self.indent, self.default_dialect);
        printer.defer_bulk();
        printer
    }
}

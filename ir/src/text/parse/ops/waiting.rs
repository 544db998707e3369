//! The jobs that read what was skipped, level by level.

use std::cell::RefCell;
use std::sync::Arc;

use thread_local::ThreadLocal;

use super::names::OuterNames;
use super::operation::Recent;
use super::skipping::{Function, Unread, Waiting};
use super::{Input, OpParser, Outline};
use crate::MODULE;
use crate::body::SpareArenas;
use crate::jobs::{self, Job};
use crate::text::{ParseResult, Parser};
use crate::{Body, FanOut, Op, OpSpec};

/// Isolated ops that lie deeper than this in others are read with their parent.
const JOB_LEVELS: usize = 8;

/// A thread tells of its progress in steps of this many bytes.
const PROGRESS_STEP: usize = 64 << 10;

/// What one thread's jobs work in, one after another.
#[derive(Default)]
#[repr(align(128))]
struct Spare<'s> {
    arenas: SpareArenas,
    recent: Option<Recent<'s>>,
    untold_bytes: usize,
}

impl Input<'_> {
    pub(super) fn read_in_jobs<'s>(&'s self, fan_out: &dyn FanOut) -> ParseResult<Body> {
        let spares = ThreadLocal::<RefCell<Spare<'_>>>::new();
        // Each outline with its parent's place in the level above, and the op that stands for it there.
        let top = self.read_top()?;
        let mut levels: Vec<Vec<(usize, Op, Outline<'_>)>> = vec![vec![(0, top.body.root(), top)]];
        while let Some(above) = levels.last().filter(|level| level.iter().any(|it| !it.2.waiting.is_empty()))
        {
            let may_skip = levels.len() < JOB_LEVELS;
            let inputs = above.iter().enumerate().flat_map(|(parent, (.., outline))| {
                outline.waiting.iter().map(move |waiting| (1 + waiting.size(), (parent, waiting)))
            });
            let read = |(parent, waiting): (usize, &Waiting<'s>)| {
                let (spare, names) =
                    (&mut *spares.get_or_default().borrow_mut(), above[parent].2.names.clone());
                Ok((parent, waiting.stub, self.read_waiting(waiting, names, may_skip, spare)?))
            };
            let level = jobs::map(fan_out, "parse", inputs, |input| self.describe(input.1), read);
            let level = level.collect::<ParseResult<_>>()?;
            levels.push(level);
        }
        let mut level = levels.pop().unwrap_or_default();
        while let Some(mut above) = levels.pop() {
            level
                .into_iter()
                .for_each(|(parent, stub, outline)| above[parent].2.body.set_nested(stub, outline.body));
            level = above;
        }
        Ok(*level.swap_remove(0).2.body)
    }

    fn describe(&self, waiting: &Waiting<'_>) -> Job {
        let function = match &waiting.unread {
            Unread::Function(function) => function,
            Unread::Regions(hollow) => return Job::on(&hollow.body),
        };
        let mut parser = Parser::new(self.ctx, &[], (self.file, 0), true, self.definitions);
        let (start, end) = (function.start.offset, function.end);
        parser.text = &self.text[start..end];
        parser.cursor.offset = parser.text.iter().position(|&byte| byte == b'@').unwrap_or(0);
        Job { op: Some(function.info.id()), symbol: parser.symbol_name().ok(), loc: function.final_loc }
    }

    fn read_waiting<'s>(
        &'s self,
        waiting: &Waiting<'s>,
        outer: Option<Arc<OuterNames<'s>>>,
        may_skip: bool,
        Spare { arenas, recent, untold_bytes }: &mut Spare<'s>,
    ) -> ParseResult<Outline<'s>> {
        let mut body = match &waiting.unread {
            Unread::Function(it) => Body::with_bare_root(self.ctx, it.info.id(), it.final_loc, arenas),
            Unread::Regions(it) => {
                let mut body = Box::new(it.body.clone());
                body.move_into(arenas);
                body
            }
        };
        // A module's size is mostly that of the isolated ops in it.
        let size = if body.is(body.root(), MODULE) { 0 } else { waiting.size() };
        body.reserve(size);
        let mut parser = self.parser(body, outer, may_skip, size, recent.take().unwrap_or_default());
        match &waiting.unread {
            Unread::Function(function) => {
                parser.function(function)?;
                *untold_bytes += parser.bytes_between(function.start.offset, function.end)?;
            }
            Unread::Regions(hollow) => {
                for (number, skipped) in &hollow.regions {
                    (parser.cursor, parser.depth, parser.around) =
                        (skipped.start, skipped.depth, skipped.around);
                    parser
                        .fill_region(parser.body.region(parser.body.root(), *number), &skipped.arguments)?;
                    *untold_bytes += parser.bytes_between(skipped.start.offset, skipped.end)?;
                }
            }
        }
        let (mut outline, names) = parser.finish()?;
        *recent = Some(names);
        outline.body.settle(arenas);
        if let Some(progress) = self.options.progress.as_ref().filter(|_| *untold_bytes >= PROGRESS_STEP) {
            progress.parsed(std::mem::take(untold_bytes));
        }
        Ok(outline)
    }
}

impl<'s> OpParser<'s> {
    /// The size of what was just read, which must have ended at `end`.
    fn bytes_between(&self, start: usize, end: usize) -> ParseResult<usize> {
        if self.cursor.previous_end != end {
            return Err(self.error("this ends elsewhere than its braces suggest"));
        }
        Ok(end - start)
    }

    /// Reads what follows a function's name into the body's bare root.
    fn function(&mut self, function: &Function<'s>) -> ParseResult<()> {
        (self.cursor, self.depth) = (function.start, function.depth);
        let mut spec = OpSpec::new(function.info.id(), function.loc);
        self.custom_form(function.info, &mut spec, false)?;
        if !(spec.operands.is_empty() && spec.results.is_empty() && spec.successors.is_empty()) {
            return Err(self.error("the op cannot have a body of its own"));
        }
        self.body.complete_root(&spec);
        Ok(())
    }
}

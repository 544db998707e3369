//! The jobs that read what was skipped, level by level.

use std::sync::Arc;

use parking_lot::Mutex;

use super::names::OuterNames;
use super::ops::RecentNames;
use super::skipping::{Function, Unread, Waiting};
use super::{Input, OpParser, Outline};
use crate::body::SpareArenas;
use crate::builtin::MODULE;
use crate::jobs::{self, Job};
use crate::text::{ParseResult, Parser};
use crate::{Body, FanOut, Op, OpSpec};

/// Isolated ops that lie deeper than this in others are read with their parent.
const JOB_LEVELS: usize = 8;

/// What one job after another works in.
#[derive(Default)]
struct Spare<'s> {
    arenas: Box<SpareArenas>,
    recent_names: RecentNames<'s>,
}

impl Input<'_> {
    pub(super) fn read_in_jobs(&self, fan_out: &dyn FanOut) -> ParseResult<Body> {
        let spares = Mutex::new(Vec::new());
        // Each outline with its parent's place in the level above, and the op that stands for it there.
        let top = self.read_top()?;
        let mut levels: Vec<Vec<(usize, Op, Outline<'_>)>> = vec![vec![(0, top.body.root(), top)]];
        while let Some(above) = levels.last().filter(|level| level.iter().any(|it| !it.2.waiting.is_empty()))
        {
            let may_skip = levels.len() < JOB_LEVELS;
            let inputs = above.iter().enumerate().flat_map(|(parent, (.., outline))| {
                outline.waiting.iter().map(move |waiting| (1 + waiting.size(), (parent, waiting)))
            });
            let read = |(parent, waiting): (usize, &'_ _)| {
                let (mut spare, names) =
                    (spares.lock().pop().unwrap_or_default(), above[parent].2.names.clone());
                let outline;
                (outline, spare) = self.read_waiting(waiting, names, may_skip, spare)?;
                spares.lock().push(spare);
                Ok((parent, waiting.stub, outline))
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
        let mut parser = Parser::new(self.ctx, &[], (self.file, 0), true, &self.definitions);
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
        Spare { mut arenas, recent_names }: Spare<'s>,
    ) -> ParseResult<(Outline<'s>, Spare<'s>)> {
        let mut body = match &waiting.unread {
            Unread::Function(it) => Body::with_bare_root(self.ctx, it.info.id(), it.final_loc, &mut arenas),
            Unread::Regions(it) => {
                let mut body = Box::new(it.body.clone());
                body.move_into(&mut arenas);
                body
            }
        };
        // A module's size is mostly that of the isolated ops in it.
        let size = if body.is(body.root(), MODULE) { 0 } else { waiting.size() };
        body.reserve(size);
        let mut parser = self.parser(body, outer, may_skip, size, recent_names);
        match &waiting.unread {
            Unread::Function(function) => {
                parser.function(function)?;
                self.check_end(&parser, function.start.offset, function.end)?;
            }
            Unread::Regions(hollow) => {
                for (number, skipped) in &hollow.regions {
                    (parser.cursor, parser.depth, parser.around) =
                        (skipped.start, skipped.depth, skipped.around);
                    parser
                        .fill_region(parser.body.region(parser.body.root(), *number), &skipped.arguments)?;
                    self.check_end(&parser, skipped.start.offset, skipped.end)?;
                }
            }
        }
        let (mut outline, recent_names) = parser.finish()?;
        outline.body.settle(&mut arenas);
        Ok((outline, Spare { arenas, recent_names }))
    }

    fn check_end(&self, parser: &OpParser<'_>, start: usize, end: usize) -> ParseResult<()> {
        if parser.cursor.previous_end != end {
            return Err(parser.error("this ends elsewhere than its braces suggest"));
        }
        self.options.progress.iter().for_each(|progress| progress.parsed(end - start));
        Ok(())
    }
}

impl<'s> OpParser<'s> {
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

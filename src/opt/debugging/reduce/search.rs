//! Chooses the candidates.
//!
//! For one kind of edit, the search lists the sites where it could be made. It tries all of them at once, then each
//! half, each quarter and so on, and keeps every candidate that still fails. With eight ops, of which `c` is needed:
//!
//! ```text
//! a b c d e f g h     without all: passes     without a-d: passes     without e-h: fails, and is kept
//! a b c d             without a-b: fails      without c-d: passes
//! c d                 without c: passes       without d: fails
//! ```
//!
//! With N threads the next N candidates are tried at once, and the first of them that fails is kept. The others are
//! forgotten, since one thread would not have tried them. So the result is the same at any thread count.
//!
//! A candidate must be smaller than the best so far, so the search ends.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{ControlFlow, Range};

use super::edits::{self, Edit, FINE_EDITS, Site};
use super::passes::Passes;
use super::test::Test;
use crate::ir::text::{self, PrintOptions};
use crate::ir::{Body, InOrder, Resources, WalkOrder};
use crate::observers::Reproducer;
use crate::opt::Error;

/// Passes run on these threads, and count on as much stack as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Valid IR, and the passes to run on it.
pub(super) struct Case {
    body: Body,
    pub(super) text: Vec<u8>,
    pub(super) passes: Passes,
    size: Size,
}

/// The fields count in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    passes: usize,
    ops: usize,
    branches: usize,
    operands: usize,
    bytes: usize,
}

impl Case {
    pub(super) fn new(body: Body, passes: Passes, printer: &Printer) -> Self {
        let text = printer.print(&body, &printer.resources);
        let mut size = Size { passes: passes.len(), bytes: text.len(), ..Size::default() };
        _ = body.walk_deep::<()>(body.root(), WalkOrder::Pre, &mut |body, op| {
            size.ops += 1;
            size.branches += body.successors(op).len();
            size.operands += body.operands(op).len();
            ControlFlow::Continue(())
        });
        Self { body, text, passes, size }
    }

    pub(super) fn ops(&self) -> usize {
        self.size.ops
    }

    pub(super) fn summary(&self) -> String {
        match self.passes.len() {
            0 => format!("{} ops", self.ops()),
            1 => format!("{} ops and 1 pass", self.ops()),
            passes => format!("{} ops and {passes} passes", self.ops()),
        }
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.text, self.passes.arguments()).hash(&mut hasher);
        hasher.finish()
    }
}

pub(super) struct Printer {
    resources: Resources,
    options: PrintOptions,
}

impl Printer {
    pub(super) fn new(resources: Resources, asked: &PrintOptions) -> Self {
        // The other printing flags leave things out, or cannot be read back.
        let mut options = PrintOptions::default();
        (options.generic, options.debug_info) = (asked.generic, asked.debug_info);
        Self { resources, options }
    }

    /// The case as one file, which holds its passes too.
    pub(super) fn reproducer(&self, case: &Case) -> Vec<u8> {
        if case.passes.is_empty() {
            return case.text.clone();
        }
        let (mut settings, mut resources) =
            (Reproducer::new(case.passes.to_string()), self.resources.clone());
        settings.verify_each = case.passes.verify_each;
        settings.store(&mut resources);
        self.print(&case.body, &resources)
    }

    fn print(&self, body: &Body, resources: &Resources) -> Vec<u8> {
        let mut bytes = Vec::new();
        text::write(body, Some(resources), &self.options, &InOrder, &mut bytes)
            .expect("memory takes any text");
        bytes
    }
}

pub(super) struct Search<'a> {
    best: Case,
    test: &'a Test<'a>,
    printer: &'a Printer,
    threads: usize,
    /// The fingerprints of the candidates that did not fail. Different edits often give the same one.
    passed: HashSet<u64>,
    on_progress: &'a mut dyn FnMut(&Case),
}

/// Makes a candidate from the best case, without some of its sites.
type Shrink<'a, S> = &'a (dyn Fn(&Case, &[S]) -> Option<Case> + Sync);

impl<'a> Search<'a> {
    pub(super) fn new(
        whole: Case,
        test: &'a Test<'a>,
        printer: &'a Printer,
        threads: usize,
        on_progress: &'a mut dyn FnMut(&Case),
    ) -> Self {
        Self { best: whole, test, printer, threads, passed: HashSet::new(), on_progress }
    }

    pub(super) fn into_best(self) -> Case {
        self.best
    }

    /// Goes on until no edit helps. Those that remove the most come first.
    pub(super) fn run(&mut self) -> Result<(), Error> {
        loop {
            let size_before = self.best.size;
            self.drop_passes()?;
            self.try_edit(Edit::EraseSymbol)?;
            let mut depth = 1;
            while depth <= edits::greatest_depth(&self.best.body) {
                self.try_edit(Edit::EraseOp { depth })?;
                depth += 1;
            }
            for edit in FINE_EDITS {
                self.try_edit(edit)?;
            }
            if self.best.size == size_before {
                return Ok(());
            }
        }
    }

    fn drop_passes(&mut self) -> Result<(), Error> {
        let printer = self.printer;
        self.sweep(&|case| (0..case.passes.len()).collect(), &|case, positions: &[usize]| {
            let dropped = positions[0]..positions[0] + positions.len();
            Some(Case::new(case.body.clone(), case.passes.without(dropped), printer))
        })
    }

    fn try_edit(&mut self, edit: Edit) -> Result<(), Error> {
        let printer = self.printer;
        self.sweep(&|case| edit.sites(&case.body), &|case, sites: &[Site]| {
            let mut body = case.body.clone();
            edit.apply(&mut body, sites);
            let is_valid = body.verify(body.root()).is_ok();
            is_valid.then(|| Case::new(body, case.passes.clone(), printer))
        })
    }

    fn sweep<S: Sync>(&mut self, list: &dyn Fn(&Case) -> Vec<S>, shrink: Shrink<'_, S>) -> Result<(), Error> {
        let mut sites = list(&self.best);
        let mut chunk_len = sites.len();
        while chunk_len > 0 {
            let mut start = 0;
            while start < sites.len() {
                let starts = (start..sites.len()).step_by(chunk_len).take(self.threads);
                let chunks: Vec<_> = starts.map(|start| start..sites.len().min(start + chunk_len)).collect();
                let Some((chunk, smaller)) = self.first_that_fails(&sites, &chunks, shrink)? else {
                    start += chunks.len() * chunk_len;
                    continue;
                };
                self.best = smaller;
                (self.on_progress)(&self.best);
                // The chunk's sites are gone, so the next ones now start where it did.
                (sites, start) = (list(&self.best), chunk.start);
            }
            chunk_len = if chunk_len == 1 { 0 } else { chunk_len.min(sites.len()).div_ceil(2) };
        }
        Ok(())
    }

    fn first_that_fails<S: Sync>(
        &mut self,
        sites: &[S],
        chunks: &[Range<usize>],
        shrink: Shrink<'_, S>,
    ) -> Result<Option<(Range<usize>, Case)>, Error> {
        let (best, test, passed) = (&self.best, self.test, &self.passed);
        let attempt = |chunk: &Range<usize>| -> Result<Option<(Case, bool)>, Error> {
            let is_new_and_smaller =
                |case: &Case| case.size < best.size && !passed.contains(&case.fingerprint());
            let Some(case) = shrink(best, &sites[chunk.clone()]).filter(is_new_and_smaller) else {
                return Ok(None);
            };
            let fails = test.still_fails(&case)?;
            Ok(Some((case, fails)))
        };
        // Threads of their own, because they mostly wait for a command.
        let outcomes: Vec<_> = std::thread::scope(|scope| {
            let start = |chunk| {
                let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                builder.spawn_scoped(scope, move || attempt(chunk)).map_err(|_| chunk)
            };
            let others: Vec<_> = chunks[1..].iter().map(start).collect();
            let first = attempt(&chunks[0]);
            let rest = others.into_iter().map(|thread| match thread {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(chunk_with_no_thread) => attempt(chunk_with_no_thread),
            });
            std::iter::once(first).chain(rest).collect()
        });
        for (chunk, outcome) in chunks.iter().zip(outcomes) {
            match outcome? {
                Some((case, true)) => return Ok(Some((chunk.clone(), case))),
                Some((case, false)) => _ = self.passed.insert(case.fingerprint()),
                None => {}
            }
        }
        Ok(None)
    }
}

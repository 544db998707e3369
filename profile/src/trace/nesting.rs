//! Finds each span's children on one thread.
//!
//! A span arrives when it ends, so its children are the latest spans that no other has claimed:
//!
//! ```text
//! [ a ]  [ pass ............ ]     arrival: a, b, c, pass
//!          [ b ]    [ c ]          unclaimed when `pass` arrives: a b c; it claims b and c
//! ```
//!
//! Begin and end events say where a span starts, so their children are added up at once.
//! Spans in any other order are only noticed here; `sorting` deals with them.

use super::{Carry, Kind, Span};

/// The number of unclaimed spans past which runs of fine-grained siblings are added up to bound memory.
const COMPACT_AT: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Nesting<C> {
    unclaimed: Vec<Siblings<C>>,
    /// Spans that have begun, each with the length of `unclaimed` at that time.
    open: Vec<(Span<'static>, usize)>,
    compact_at: usize,
    /// Whether two spans overlapped without nesting, or a parent came before its children.
    pub disordered: bool,
}

/// One span, or several in a row.
#[derive(Default)]
pub(super) struct Siblings<C> {
    start: i64,
    end: i64,
    pub covered: u64,
    pub carry: C,
    fine_grained: bool,
}

impl<C: Carry> Siblings<C> {
    fn merge(&mut self, later: Self) {
        self.end = later.end;
        self.covered += later.covered;
        self.carry.merge(later.carry);
    }
}

impl<C: Carry> Nesting<C> {
    /// Takes the children of a complete span.
    pub(super) fn claim(&mut self, span: &Span<'_>) -> Siblings<C> {
        let floor = self.open.last().map_or(0, |&(_, length)| length);
        let inside = |child: &&Siblings<C>| child.start >= span.start && child.end <= span.end();
        let first = self.unclaimed.len() - self.unclaimed[floor..].iter().rev().take_while(inside).count();
        self.check_start(span, first);
        self.take_from(first)
    }

    pub(super) fn begin(&mut self, span: Span<'static>) {
        self.check_start(&span, self.unclaimed.len());
        self.open.push((span, self.unclaimed.len()));
    }

    /// A span must start inside the open one, and after the first `earlier` unclaimed ones have ended.
    fn check_start(&mut self, span: &Span<'_>, earlier: usize) {
        self.disordered |= self.unclaimed[..earlier].last().is_some_and(|last| last.end > span.start);
        self.disordered |= self.innermost_open().is_some_and(|outer| outer.start > span.start);
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
    }

    pub(super) fn innermost_open(&self) -> Option<&Span<'static>> {
        self.open.last().map(|(span, _)| span)
    }

    /// Takes the innermost open span, which ends at `time`, and its children.
    pub(super) fn end(&mut self, time: i64) -> Option<(Span<'static>, Siblings<C>)> {
        let (mut span, first) = self.open.pop()?;
        span.duration = (time - span.start).max(0) as u64;
        self.disordered |= self.unclaimed[first..].last().is_some_and(|child| child.end > time);
        Some((span, self.take_from(first)))
    }

    /// Leaves a span for its parent. `was_open` says that it came from [`Self::end`].
    pub(super) fn push(&mut self, span: &Span<'_>, carry: C, was_open: bool) {
        let fine_grained = matches!(span.kind, Kind::Rewrite | Kind::Other) && span.parent.is_none();
        let new =
            Siblings { start: span.start, end: span.end(), covered: span.duration, carry, fine_grained };
        let has_sibling = self.open.last().is_some_and(|&(_, first)| first < self.unclaimed.len());
        match self.unclaimed.last_mut() {
            Some(last) if was_open && has_sibling => last.merge(new),
            _ => self.unclaimed.push(new),
        }
        if self.unclaimed.len() > self.compact_at.max(COMPACT_AT) && self.open.is_empty() {
            self.compact();
        }
    }

    pub(super) fn take_outermost(&mut self) -> C {
        self.take_from(0).carry
    }

    fn take_from(&mut self, first: usize) -> Siblings<C> {
        let mut all = Siblings::default();
        if first < self.unclaimed.len() {
            self.unclaimed.drain(first..).for_each(|sibling| all.merge(sibling));
        }
        all
    }

    /// Adds up the older half. A parent that turns out to start inside such a run sets `disordered`.
    #[cold]
    fn compact(&mut self) {
        let recent = self.unclaimed.split_off(self.unclaimed.len() / 2);
        self.unclaimed.dedup_by(|later, earlier| {
            let alike = earlier.fine_grained && later.fine_grained;
            if alike {
                earlier.merge(std::mem::take(later));
            }
            alike
        });
        self.unclaimed.extend(recent);
        self.compact_at = 2 * self.unclaimed.len();
    }
}

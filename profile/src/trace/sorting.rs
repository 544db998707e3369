//! Finds each span's children on one thread, when spans come in any order or overlap.
//!
//! All the spans are held, and sorted by their start. A span's parent is the innermost one that covers it whole.
//! Each instant belongs to the running span that began last, so self times add up to the time in any span even
//! where two overlap without nesting, as a header and a declaration do in clang's traces:
//!
//! ```text
//! [ a ................ ]
//!    [ b ]       [ c ........ ]      b is a child of a, and c is not
//! aaabbbbbaaaaaaacccccccccccccc      whose self time each instant is
//! ```

use std::cmp::Reverse;
use std::ops::Range;

use super::{Carry, Kind, Span};

#[derive(Default)]
pub(super) struct HeldSpans {
    spans: Vec<Held>,
    /// What the spans borrowed from the input.
    text: Vec<u8>,
}

struct Held {
    span: Span<'static>,
    loc: Range<usize>,
    rewrites: Range<usize>,
}

impl HeldSpans {
    pub(super) fn push(&mut self, span: &Span<'_>) {
        let mut keep = |text: &[u8]| {
            self.text.extend_from_slice(text);
            self.text.len() - text.len()..self.text.len()
        };
        let (loc, rewrites) = (keep(span.loc), keep(span.rewrites));
        self.spans.push(Held { span: span.without_text(), loc, rewrites });
    }

    /// Visits children before their parent, and returns the merged result of the outermost spans.
    pub(super) fn visit<C: Carry>(mut self, mut visit: impl FnMut(&mut Span<'_>, C) -> C) -> C {
        self.sort();
        self.set_self_times();
        let mut outermost = C::default();
        let mut open: Vec<(&Held, C)> = Vec::new();
        for next in self.spans.iter().map(Some).chain([None]) {
            let covers_next = |held: &Held| next.is_some_and(|next| next.span.end() <= held.span.end());
            while let Some((held, inner)) = open.pop_if(|(held, _)| !covers_next(held)) {
                let (loc, rewrites) = (&self.text[held.loc.clone()], &self.text[held.rewrites.clone()]);
                let result = visit(&mut Span { loc, rewrites, ..held.span }, inner);
                open.last_mut().map_or(&mut outermost, |(_, siblings)| siblings).merge(result);
            }
            open.extend(next.map(|next| (next, C::default())));
        }
        outermost
    }

    /// Puts parents before their children. Of two spans with one extent, the roles say which is the parent, or
    /// else the habit of the file.
    fn sort(&mut self) {
        let covers = |outer: &Held, inner: &Held| {
            let (outer, inner) = (&outer.span, &inner.span);
            outer.start <= inner.start && inner.end() <= outer.end() && inner.duration < outer.duration
        };
        let parents_first = self.spans.windows(2).filter(|pair| covers(&pair[0], &pair[1])).count();
        let children_first = self.spans.windows(2).filter(|pair| covers(&pair[1], &pair[0])).count();
        if children_first >= parents_first {
            self.spans.reverse();
        }
        self.spans.sort_by_key(|Held { span, .. }| (span.start, Reverse(span.duration), usual_depth(span)));
    }

    fn set_self_times(&mut self) {
        let mut running: Vec<usize> = Vec::new();
        let mut now = i64::MIN;
        for next in 0..=self.spans.len() {
            let next_start = self.spans.get(next).map_or(i64::MAX, |held| held.span.start);
            while let Some(&latest) = running.last() {
                let span = &mut self.spans[latest].span;
                let until = span.end().min(next_start);
                if until > now {
                    span.self_time += (until - now) as u64;
                    now = until;
                }
                if span.end() > next_start {
                    break;
                }
                running.pop();
            }
            now = next_start;
            running.push(next);
        }
    }
}

fn usual_depth(span: &Span<'_>) -> u8 {
    let is_task = u8::from(span.parent.is_some());
    match span.kind {
        Kind::Pipeline => is_task,
        Kind::Analysis | Kind::Rewrite => 4,
        _ => 2 + is_task,
    }
}

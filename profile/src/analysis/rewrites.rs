//! Adds up the attempts of each pattern and fold in one process.

use hashbrown::HashMap;

use super::totals::{Pattern, Totals, add_all};
use crate::trace::names::Name;
use crate::trace::{Kind, Span, Trace};

#[derive(Default)]
pub(super) struct Rewrites {
    /// From `args.rewrites`, by id.
    by_id: HashMap<u64, Pattern>,
    /// From one span for each attempt, by name and category. Used only if there are no totals.
    by_name: HashMap<(Name, Name), Pattern>,
}

impl Rewrites {
    /// Returns `None` if the span's totals are malformed.
    #[inline(never)]
    pub(super) fn add(&mut self, span: &Span<'_>) -> Option<()> {
        if span.kind == Kind::Rewrite {
            *self.by_name.entry((span.name, span.category)).or_default() += Pattern {
                attempts: 1,
                judged: span.changed.is_some().into(),
                hits: (span.changed == Some(true)).into(),
                time: span.duration,
                miss_time: if span.changed == Some(false) { span.duration } else { 0 },
            };
        }
        let mut bytes = span.rewrites.iter();
        while bytes.len() > 0 {
            let mut numbers = [0u64; 5];
            for (number, separator) in numbers.iter_mut().zip(*b"::::,") {
                let end = loop {
                    match bytes.next() {
                        Some(digit @ b'0'..=b'9') => {
                            *number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
                        }
                        end => break end.copied().unwrap_or(b','),
                    }
                };
                (end == separator).then_some(())?;
            }
            let [id, attempts, hits, time, miss_time] = numbers;
            *self.by_id.entry(id).or_default() +=
                Pattern { attempts, judged: attempts, hits, time, miss_time };
        }
        Some(())
    }

    pub(super) fn move_into(self, process: usize, trace: &mut Trace, totals: &mut Totals) {
        if self.by_id.is_empty() {
            let (tag, kind) = (trace.names.intern("apply-pattern"), trace.names.intern("pattern"));
            let rename = |(name, category)| (name, if category == tag { kind } else { category });
            add_all(&mut totals.patterns, self.by_name, rename);
        }
        for (id, pattern) in self.by_id {
            let known = trace.processes[process].rewrites.get(&id).copied();
            let key = known.unwrap_or_else(|| (trace.names.intern(&format!("rewrite {id}")), Name::NONE));
            *totals.patterns.entry(key).or_default() += pattern;
        }
    }
}

//! Debug counters: skip the first actions of a tag, run some, and skip the rest.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicI64, Ordering};

use isopass_runtime::{Frame, Gate, Interest, OptionValue, Tag};

/// A gate that counts actions. Tasks run in order while it is attached, so it gives one result at any thread count.
///
/// It parses from `TAG-skip=N,TAG-count=M`, and prints as the report of `--mlir-print-debug-counter`.
///
/// ```
/// # use isopass_observers::DebugCounters;
/// let counters: DebugCounters = "fold-skip=3,fold-count=1".parse()?;
/// isopass_runtime::Runtime::new().add_gate(std::sync::Arc::new(counters));
/// # Ok::<(), isopass_observers::CounterError>(())
/// ```
#[derive(Debug, Default)]
pub struct DebugCounters(BTreeMap<String, Counter>);

#[derive(Debug)]
struct Counter {
    seen: AtomicI64,
    skip: i64,
    /// Negative for no limit.
    count: i64,
}

impl DebugCounters {
    /// Starts counting from zero again, for another run.
    pub fn reset(&self) {
        self.0.values().for_each(|counter| counter.seen.store(0, Ordering::Relaxed));
    }
}

impl Gate for DebugCounters {
    fn interest(&self) -> Interest {
        self.0.keys().fold(Interest::none().in_order().whole_passes(), |all, tag| all.with_tag(Tag::new(tag)))
    }

    fn allows(&self, frame: &Frame<'_>) -> bool {
        // A pass counts once, however many bodies share it.
        let counter = self.0.get(frame.action().tag().name()).filter(|_| !frame.action().is_part_of_pass());
        counter.is_none_or(|Counter { seen, skip, count }| {
            let earlier = seen.fetch_add(1, Ordering::Relaxed);
            *skip < 0 || earlier >= *skip && (*count < 0 || earlier - skip < *count)
        })
    }
}

impl FromStr for DebugCounters {
    type Err = CounterError;

    fn from_str(text: &str) -> Result<Self, CounterError> {
        let mut counters = BTreeMap::new();
        for setting in text.split(',').filter(|setting| !setting.is_empty()) {
            let error = || CounterError(setting.into());
            let (name, value) = setting.split_once('=').ok_or_else(error)?;
            let (tag, field) = name.rsplit_once('-').filter(|(tag, _)| !tag.is_empty()).ok_or_else(error)?;
            let unlimited = Counter { seen: AtomicI64::new(0), skip: 0, count: -1 };
            let counter = counters.entry(tag.into()).or_insert(unlimited);
            match (field, <i64 as OptionValue>::parse(value)) {
                ("skip", Ok(value)) => counter.skip = value,
                ("count", Ok(value)) => counter.count = value,
                _ => return Err(error()),
            }
        }
        Ok(Self(counters))
    }
}

impl fmt::Display for DebugCounters {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "DebugCounter counters:")?;
        self.0.iter().try_for_each(|(tag, Counter { seen, skip, count })| {
            writeln!(f, "{tag:32}: {{{},{skip},{count}}}", seen.load(Ordering::Relaxed))
        })
    }
}

/// Text that does not set a debug counter.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct CounterError(String);

impl fmt::Display for CounterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}' does not set a debug counter; write TAG-skip=NUMBER or TAG-count=NUMBER", self.0)
    }
}

impl std::error::Error for CounterError {}

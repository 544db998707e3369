//! Finds the first change after which a compilation is bad.
//!
//! One run lists the addresses of all changes. Each trial then applies the changes up to one of them. A task can
//! tell from an address alone whether a change is in, so trials keep all their threads.

use std::fmt;
use std::sync::Arc;

use isopass_ir::Body;
use isopass_runtime::{Address, Event, Frame, HookId, Interest, Observer, Outcome, Runtime, Tag};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

use crate::{ApplyUntil, Change};

/// Searches the changes that `compile` makes for one that turns its result from good to bad.
///
/// `compile` must run the same actions on `runtime` each time, and nothing else may use the runtime meanwhile.
/// For N changes `is_good` is asked at most log2(N) + 3 times, about the same trials at any thread count.
///
/// # Errors
/// The first error of `is_good`.
pub fn bisect<T, E>(
    runtime: &Runtime,
    mut compile: impl FnMut() -> T,
    mut is_good: impl FnMut(T, Trial<'_>) -> Result<bool, E>,
) -> Result<Bisection, E> {
    let survey = Arc::new(Survey::default());
    let whole = while_attached(runtime, runtime.add_observer(survey.clone()), &mut compile);
    let changes = survey.changes();
    let trial = |applied: usize| Trial { applied, total: changes.len(), last: changes[..applied].last() };
    let mut compile_until = |last: Option<&Address>| {
        let gate = ApplyUntil::new(last.cloned().unwrap_or_default());
        while_attached(runtime, runtime.add_gate(Arc::new(gate)), &mut compile)
    };
    let whole_is_good = is_good(whole, trial(changes.len()))?;
    if !is_good(compile_until(None), trial(0))? {
        return Ok(Bisection::BadWithNoChange);
    }
    if whole_is_good {
        return Ok(Bisection::GoodWithAllChanges);
    }
    let (mut good, mut bad) = (0, changes.len());
    while bad - good > 1 {
        let middle = trial(good.midpoint(bad));
        *(if is_good(compile_until(middle.last), middle)? { &mut good } else { &mut bad }) = middle.applied;
    }
    let Some(address) = trial(bad).last else { return Ok(Bisection::NotRepeatable) };
    let witness =
        Arc::new(Witness { address: address.clone(), before: Mutex::default(), found: Mutex::default() });
    while_attached(runtime, runtime.add_observer(witness.clone()), || compile_until(Some(address)));
    Ok(witness.found.lock().take().map_or(Bisection::NotRepeatable, |it| Bisection::Found(Box::new(it))))
}

/// What [`bisect`] found.
#[derive(Debug)]
#[non_exhaustive]
pub enum Bisection {
    /// The result is good before this change, and bad after it.
    Found(Box<Culprit>),
    /// The result is bad though every change is skipped.
    BadWithNoChange,
    /// The result is good though no change is skipped.
    GoodWithAllChanges,
    /// The same run gave different actions or different verdicts.
    NotRepeatable,
}

/// Which changes a result has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Trial<'a> {
    /// How many changes were applied.
    pub applied: usize,
    /// How many the whole compilation makes.
    pub total: usize,
    /// The last one that was applied.
    pub last: Option<&'a Address>,
}

/// The change at fault. It prints as a line for each field, and then the diff.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Culprit {
    /// Its address, for [`ApplyUntil`] or a breakpoint.
    pub address: Address,
    /// The innermost pass that it ran in.
    pub pass: Option<String>,
    /// Its tag.
    pub tag: String,
    /// The name of the pattern, the fold or the like.
    pub name: String,
    /// The name of its op.
    pub op: Option<String>,
    /// The nearest symbol.
    pub symbol: Option<String>,
    /// The op's `file:line:column`.
    pub location: Option<String>,
    /// The `file:line:column` of the innermost transform op that it ran in.
    pub script: Option<String>,
    /// What it did to the IR, as a unified diff.
    pub diff: String,
}

fn while_attached<R>(runtime: &Runtime, hook: HookId, work: impl FnOnce() -> R) -> R {
    struct Detach<'a>(&'a Runtime, HookId);
    impl Drop for Detach<'_> {
        fn drop(&mut self) {
            self.0.detach(self.1);
        }
    }
    let _detach = Detach(runtime, hook);
    work()
}

#[derive(Default)]
struct Survey {
    changes: ThreadLocal<Mutex<Vec<Address>>>,
    /// Just past the first task that failed. How far other threads got beyond it is a matter of timing.
    horizon: Mutex<Option<Vec<u32>>>,
}

impl Survey {
    fn changes(&self) -> Vec<Address> {
        let mut all: Vec<_> = self.changes.iter().flat_map(|own| std::mem::take(&mut *own.lock())).collect();
        if let Some(horizon) = &*self.horizon.lock() {
            all.retain(|address| address.steps() <= horizon.as_slice());
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}

impl Observer for Survey {
    fn interest(&self) -> Interest {
        Interest::all().unmerged()
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let (frame, action) = (event.frame(), event.frame().action());
        if outcome.failed() && frame.is_task() {
            let (end, mut horizon) = ([frame.address().steps(), &[u32::MAX]].concat(), self.horizon.lock());
            *horizon = horizon.take().into_iter().chain([end]).min();
        }
        // A pass is a change too: at its own address it makes the edits that are not actions.
        let may_have_changed = outcome.changed() || outcome.failed() || event.body().is_none();
        if frame.is_skippable() && !action.is_group() && may_have_changed {
            self.changes.get_or_default().lock().push(frame.address());
        }
    }
}

/// Describes the action at one address.
struct Witness {
    address: Address,
    before: Mutex<Option<Body>>,
    found: Mutex<Option<Culprit>>,
}

impl Observer for Witness {
    fn interest(&self) -> Interest {
        Interest::all().unmerged()
    }

    fn before_execute(&self, event: &mut Event<'_>, _: bool) {
        if event.frame().address() == self.address {
            *self.before.lock() = event.body().cloned();
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, _: &Outcome<'_>) {
        let frame = event.frame();
        if frame.address() != self.address {
            return;
        }
        let bodies = self.before.lock().take().zip(event.body());
        let change = bodies.map(|(before, after)| Change::new(frame, before.into(), after.clone().into()));
        *self.found.lock() = Some(Culprit {
            address: self.address.clone(),
            pass: frame.stack().find_map(|frame| frame.action().pass()).map(|pass| pass.def().name().into()),
            tag: frame.action().tag().name().into(),
            name: frame.action().name().into(),
            op: frame.op_name().map(Into::into),
            symbol: frame.symbol().map(Into::into),
            location: frame.positions().next().map(|(file, line, column)| format!("{file}:{line}:{column}")),
            script: frame.stack().find_map(Frame::script_position),
            diff: change.map(|change| change.diff()).unwrap_or_default(),
        });
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = match Tag::new(&self.tag) {
            Tag::APPLY_PATTERN => ("pattern:", Some(self.name.clone())),
            Tag::FOLD => ("fold:", Some(self.name.clone())),
            _ => ("action:", Some(format!("`{}` {}", self.tag, self.name))),
        };
        let fields = [
            ("address:", Some(self.address.to_string())),
            ("pass:", self.pass.clone()),
            action,
            ("op:", self.op.clone()),
            ("function:", self.symbol.as_ref().map(|symbol| format!("@{symbol}"))),
            ("location:", self.location.clone()),
            ("script:", self.script.clone()),
        ];
        for (label, value) in fields {
            value.map_or(Ok(()), |value| writeln!(f, "{label:9} {value}"))?;
        }
        f.write_str(&self.diff)
    }
}

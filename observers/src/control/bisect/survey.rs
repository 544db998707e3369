//! Lists the passes and the changes of a whole run.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use isopass_runtime::{Address, Event, Frame, Interest, Observer, Outcome};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

use crate::control::until::outermost_pass;

/// An action that may have changed the IR.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub(super) address: Address,
    /// The name of its outermost pass.
    pub(super) pass: Option<Arc<str>>,
}

pub(super) struct SurveyedPass {
    pub(super) name: Arc<str>,
    pub(super) is_optional: bool,
    first_run: Address,
}

#[derive(Default)]
pub(super) struct Survey {
    threads: ThreadLocal<Mutex<Findings>>,
    /// Just past the first task that failed. How far other threads got beyond it is a matter of timing.
    horizon: Mutex<Option<Vec<u32>>>,
}

#[derive(Default)]
struct Findings {
    changes: Vec<Step>,
    passes: BTreeMap<Arc<str>, SurveyedPass>,
}

impl Survey {
    /// The changes, and each pass once, both in the order of their addresses.
    pub(super) fn finish(&self) -> (Vec<Step>, Vec<SurveyedPass>) {
        let (mut changes, mut passes) = (Vec::new(), Vec::new());
        for findings in self.threads.iter().map(|own| std::mem::take(&mut *own.lock())) {
            changes.extend(findings.changes);
            passes.extend(findings.passes.into_values());
        }
        if let Some(horizon) = &*self.horizon.lock() {
            changes.retain(|change| change.address.steps() <= horizon.as_slice());
            passes.retain(|pass| pass.first_run.steps() <= horizon.as_slice());
        }
        changes.sort_unstable();
        changes.dedup_by(|a, b| a.address == b.address);
        passes.sort_by(|a, b| (&a.name, &a.first_run).cmp(&(&b.name, &b.first_run)));
        passes.dedup_by(|a, b| a.name == b.name);
        passes.sort_by(|a, b| a.first_run.cmp(&b.first_run));
        (changes, passes)
    }
}

impl Findings {
    /// Gives the pass's name.
    fn note_pass(&mut self, frame: &Frame<'_>) -> Arc<str> {
        let (action, address) = (frame.action(), frame.address());
        if let Some(known) = self.passes.get_mut(action.name()) {
            if address < known.first_run {
                known.first_run = address;
            }
            return Arc::clone(&known.name);
        }
        let name: Arc<str> = action.name().into();
        let is_optional = action.pass().is_some_and(|pass| pass.def().is_optional());
        self.passes
            .insert(name.clone(), SurveyedPass { name: name.clone(), is_optional, first_run: address });
        name
    }
}

impl Observer for Survey {
    fn interest(&self) -> Interest {
        Interest::all().unmerged()
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let frame = event.frame();
        if outcome.failed() && frame.is_task() {
            let (end, mut horizon) = ([frame.address().steps(), &[u32::MAX]].concat(), self.horizon.lock());
            *horizon = horizon.take().into_iter().chain([end]).min();
        }
        if !frame.is_skippable() || frame.action().is_group() {
            return;
        }
        // A pass is a change too: at its own address it makes the edits that are not actions.
        let may_have_changed = outcome.changed() || outcome.failed() || event.body().is_none();
        if may_have_changed || frame.action().pass().is_some() {
            let findings = &mut *self.threads.get_or_default().lock();
            let pass = outermost_pass(frame).map(|pass| findings.note_pass(pass));
            findings.changes.extend(may_have_changed.then(|| Step { address: frame.address(), pass }));
        }
    }
}

/// Notes whether a run fails.
#[derive(Default)]
pub(super) struct FailureFlag(AtomicBool);

impl FailureFlag {
    pub(super) fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

impl Observer for FailureFlag {
    fn interest(&self) -> Interest {
        Interest::none().with_phases()
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        // A failure further in may be caught, as by a transform script.
        if outcome.failed() && event.frame().parent().is_none() {
            self.0.store(true, Ordering::Relaxed);
        }
    }
}

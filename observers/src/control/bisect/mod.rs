//! Finds the first change after which a compilation is bad.
//!
//! One run lists the addresses of all changes. Each trial then applies the changes up to one of them. A task can
//! tell from an address alone whether a change is in, so trials keep all their threads.
//!
//! A trial must not be bad merely because it lacks a pass that later ones, or the judge, need. So the search first
//! finds a *baseline*: passes that give a good result by themselves. Those then run whole in every trial. For
//! `cse, fuse, lower`, where only `cse` is declared optional, it tries these in turn:
//!
//! ```text
//! fuse, lower     all that might be needed; if that is good, the culprit is in cse
//! lower           each of those left out; if that is good, the culprit is in cse or fuse
//! fuse
//! cse, lower      an optional pass may be needed after all, so each pass is left out of the whole pipeline
//! cse, fuse
//! (none)
//! ```
//!
//! A pass is thus only blamed once a result without it has been judged good.

mod culprit;
mod survey;

use std::ops::Range;
use std::sync::Arc;

use isopass_runtime::{Address, HookId, Runtime};

use crate::ApplyUntil;
pub use culprit::Culprit;
use culprit::Witness;
use survey::{FailureFlag, Step, Survey, SurveyedPass};

/// Searches the changes that `compile` makes for one that turns its result from good to bad.
///
/// `compile` must run the same actions on `runtime` each time, and nothing else may use the runtime meanwhile.
/// `is_good` is asked about the same trials at any thread count. For N changes those are at most log2(N) + 3 if the
/// result is good without the [optional](isopass_runtime::PassDef::optional) passes, and otherwise up to two more for
/// each pass. A trial that fails though the whole compilation does not is no evidence, and costs one more.
///
/// # Errors
/// The first error of `is_good`.
pub fn bisect<T, E>(
    runtime: &Runtime,
    mut compile: impl FnMut() -> T,
    mut is_good: impl FnMut(T, Trial<'_>) -> Result<bool, E>,
) -> Result<Bisection, E> {
    let (survey, failure) = (Arc::new(Survey::default()), Arc::new(FailureFlag::default()));
    let _watching_failures = Attached(runtime, runtime.add_observer(failure.clone()));
    let whole = Attached(runtime, runtime.add_observer(survey.clone())).during(&mut compile);
    let (whole_fails, (all_changes, passes)) = (failure.take(), survey.finish());
    if is_good(whole, Trial::new(&all_changes, all_changes.len(), &[]))? {
        return Ok(Bisection::GoodWithAllChanges);
    }
    let mut run = |trial: Trial<'_>| {
        let gate = ApplyUntil::new(trial.last.cloned().unwrap_or_default()).keeping(trial.kept.into());
        Attached(runtime, runtime.add_gate(Arc::new(gate))).during(&mut compile)
    };

    let mut baseline = None;
    for kept in baselines(&passes, &all_changes) {
        let is_kept = |change: &Step| kept.iter().any(|name| Some(name.as_str()) == change.pass.as_deref());
        let changes: Vec<Step> = all_changes.iter().filter(|change| !is_kept(change)).cloned().collect();
        let trial = Trial::new(&changes, 0, &kept);
        // A baseline with every change in it is the whole compilation again.
        if (kept.is_empty() || !changes.is_empty()) && is_good(run(trial), trial)? {
            baseline = Some((kept, changes));
            break;
        }
    }
    let Some((kept, changes)) = baseline else { return Ok(Bisection::BadWithNoChange) };

    // Each of these is a number of changes to apply. Those in `untried` lie between `good` and `bad`.
    let (mut good, mut bad) = (0, changes.len());
    let mut untried: Vec<usize> = (1..bad).collect();
    while let Some(&middle) = untried.get(untried.len().saturating_sub(1) / 2) {
        let trial = Trial::new(&changes, middle, &kept);
        failure.take();
        let result = run(trial);
        let is_broken_by_skipping = failure.take() && !whole_fails;
        if is_good(result, trial)? {
            good = middle;
        } else if is_broken_by_skipping {
            let indivisible = cuts_in_same_pass(&changes, middle);
            untried.retain(|cut| !indivisible.contains(cut));
        } else {
            bad = middle;
        }
        untried.retain(|&cut| good < cut && cut < bad);
    }

    let suspects = &changes[good..bad];
    let [suspect] = suspects else {
        let passes = names(&passes, |pass| is_among(pass, suspects));
        let together = Bisection::Together { passes, changes: suspects.len() };
        return Ok(if suspects.is_empty() { Bisection::NotRepeatable } else { together });
    };
    let witness = Arc::new(Witness::new(suspect.address.clone()));
    Attached(runtime, runtime.add_observer(witness.clone())).during(|| run(Trial::new(&changes, bad, &kept)));
    let Some(mut culprit) = witness.take_culprit() else { return Ok(Bisection::NotRepeatable) };
    let needs_nothing_later = passes.iter().any(|pass| pass.is_optional && is_among(pass, suspects));
    culprit.left_out = names(&passes, |pass| {
        !needs_nothing_later
            && !pass.is_optional
            && !is_among(pass, suspects)
            && is_among(pass, &changes[bad..])
    });
    culprit.kept = kept;
    Ok(Bisection::Found(Box::new(culprit)))
}

/// The sets of passes to try as the baseline, the most cautious first.
fn baselines(passes: &[SurveyedPass], changes: &[Step]) -> Vec<Vec<String>> {
    // A pass that changed nothing is not to blame, but may have work to do once others are skipped.
    let active: Vec<&str> =
        passes.iter().filter(|pass| is_among(pass, changes)).map(|pass| &*pass.name).collect();
    let mut sets = vec![names(passes, |pass| !pass.is_optional)];
    sets.extend(
        active.iter().map(|&left_out| names(passes, |pass| !pass.is_optional && *pass.name != *left_out)),
    );
    sets.extend(active.iter().map(|&left_out| names(passes, |pass| *pass.name != *left_out)));
    sets.push(Vec::new());
    let mut seen = hashbrown::HashSet::new();
    sets.retain(|set| seen.insert(set.clone()));
    sets
}

fn names(passes: &[SurveyedPass], is_chosen: impl Fn(&SurveyedPass) -> bool) -> Vec<String> {
    passes.iter().filter(|pass| is_chosen(pass)).map(|pass| pass.name.to_string()).collect()
}

fn is_among(pass: &SurveyedPass, changes: &[Step]) -> bool {
    changes.iter().any(|change| change.pass.as_ref() == Some(&pass.name))
}

/// All cuts that part the run of changes from one pass that `cut` parts, or just `cut` if it lies between two passes.
fn cuts_in_same_pass(changes: &[Step], cut: usize) -> Range<usize> {
    let (earlier, later) = changes.split_at(cut);
    let is_same = |change: &&Step| change.pass == later[0].pass;
    match earlier.iter().rev().take_while(is_same).count() {
        0 => cut..cut + 1,
        applied => cut + 1 - applied..cut + later.iter().take_while(is_same).count(),
    }
}

/// What [`bisect`] found.
#[derive(Debug)]
#[non_exhaustive]
pub enum Bisection {
    /// The result is good before this change, and bad after it.
    Found(Box<Culprit>),
    /// The result is good before some changes and bad after them, and the compilation fails with a part of them.
    Together {
        /// The passes that make them.
        passes: Vec<String>,
        /// How many they are.
        changes: usize,
    },
    /// The result is bad though every change is skipped, and also without any one pass.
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
    /// How many the whole compilation makes, outside the kept passes.
    pub total: usize,
    /// The last one that was applied.
    pub last: Option<&'a Address>,
    /// The passes that ran whole.
    pub kept: &'a [String],
}

impl<'a> Trial<'a> {
    fn new(changes: &'a [Step], applied: usize, kept: &'a [String]) -> Self {
        let last = changes[..applied].last().map(|change| &change.address);
        Self { applied, total: changes.len(), last, kept }
    }
}

/// Detaches a hook when it goes.
struct Attached<'a>(&'a Runtime, HookId);

impl Attached<'_> {
    fn during<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }
}

impl Drop for Attached<'_> {
    fn drop(&mut self) {
        self.0.detach(self.1);
    }
}

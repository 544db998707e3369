//! `--bisect`: has a shell command judge each trial.

use std::sync::Arc;

use similar::TextDiff;

use super::Debugging;
use super::judge::Judge;
use crate::observers::{ApplyUntil, Bisection, Culprit, Trial, bisect};
use crate::opt::Error;
use crate::opt::console::Console;
use crate::opt::delegate::Delegate;
use crate::opt::interrupts::Interrupts;
use crate::runtime::{Message, Sink};

impl Debugging<'_, '_> {
    /// Prints the first change after which `command` fails, or the pipeline does. `compile` gives the output.
    pub(super) fn bisect(
        &self,
        command: &str,
        delegate: Option<&Delegate>,
        console: &mut Console<'_, '_>,
        interrupts: &mut Interrupts,
        compile: impl Fn(&mut dyn Sink) -> Option<Vec<u8>>,
    ) -> Result<(), Error> {
        let judge = Judge::new(command, self.setting.cancellation, interrupts)?;
        let mut messages = Vec::new();
        let compile = |sink: &mut dyn Sink| {
            self.counters.iter().for_each(|counters| counters.reset());
            compile(sink)
        };
        let run_trial = || {
            messages.clear();
            compile(&mut messages)
        };
        let mut nearest = NearestOutputs::default();
        let is_good = |output: Option<Vec<u8>>, trial: Trial<'_>| {
            if self.setting.cancellation.is_cancelled() {
                return Err(Error::Reported);
            }
            let verdict = output.as_ref().map(|output| judge.ask(output, None)).transpose()?;
            // The standard output is for the answer alone.
            verdict.iter().for_each(|verdict| console.eprint(&verdict.printed));
            let passed = verdict.map(|verdict| verdict.status.is_some_and(|status| status.success()));
            console.eprint(&progress_line(trial, passed));
            match passed {
                Some(true) => nearest.good = output,
                Some(false) if trial.applied > 0 => nearest.bad = output,
                _ => {}
            }
            Ok(passed == Some(true))
        };
        let found = bisect(self.setting.runtime, run_trial, is_good)?;
        // The last run ended at the culprit, or showed that there is none.
        messages
            .into_iter()
            .filter(|it| matches!(it, Message::Diagnostic(_)))
            .for_each(|it| console.emit(it));
        let complaint = match found {
            Bisection::Found(mut culprit) => {
                #[cfg(unix)]
                if let Some(delegate) = delegate {
                    self.bisect_inside(delegate, &mut culprit, &judge, console, &compile)?;
                }
                // An action on a detached copy, as in `transform.alternatives`, shows only in the output.
                if culprit.diff.is_empty() {
                    culprit.diff = nearest.diff();
                }
                if !culprit.left_out.is_empty() {
                    let passes = culprit.left_out.join(", ");
                    console.warn(&format!(
                        "the trials were good only without {passes}; if the command needs what these do, \
                         the fault may be in them"
                    ));
                }
                return self.setting.host.print(culprit.to_string());
            }
            Bisection::Together { passes, changes } => {
                let (passes, diff) = (passes.join(","), nearest.diff());
                let answer =
                    format!("pass:     {passes}\nchanges:  {changes}, which only work together\n{diff}");
                return self.setting.host.print(answer);
            }
            Bisection::BadWithNoChange => {
                "the command fails even with no change applied, and whichever pass is left out; \
                 the fault is in the input, or in a pass that the command needs"
            }
            Bisection::GoodWithAllChanges => "the command passes with all changes applied",
            _ => "the pipeline or the command does not give the same result twice",
        };
        Err(Error::Message(format!("cannot bisect: {complaint}")))
    }

    /// If the culprit is a delegated pass, goes on among its pattern attempts.
    #[cfg(unix)]
    fn bisect_inside(
        &self,
        delegate: &Delegate,
        culprit: &mut Culprit,
        judge: &Judge,
        console: &mut Console<'_, '_>,
        compile: &dyn Fn(&mut dyn Sink) -> Option<Vec<u8>>,
    ) -> Result<(), Error> {
        let (runtime, pass, kept) = (self.setting.runtime, culprit.address.clone(), culprit.kept.clone());
        let compile_to_culprit = |kept: &[String]| {
            let gate = runtime.add_gate(Arc::new(ApplyUntil::new(pass.clone()).keeping(kept.into())));
            let output = compile(&mut Vec::new());
            runtime.detach(gate);
            output
        };
        let is_good = |made, total| {
            if self.setting.cancellation.is_cancelled() {
                return Err(Error::Reported);
            }
            let Some(output) = compile_to_culprit(&kept) else { return Ok(None) };
            let verdict = judge.ask(&output, None)?;
            let passed = verdict.status.is_some_and(|status| status.success());
            let word = if passed { "good" } else { "bad" };
            console.eprint(&format!("{}with {made} of {total} pattern attempts: {word}\n", verdict.printed));
            Ok(Some(passed))
        };
        if let Some(number) =
            delegate.bisect_patterns(culprit, || drop(compile_to_culprit(&kept)), is_good)?
        {
            // Without the kept passes, the diff shows the IR as the pattern met it.
            let after = |attempts| delegate.with_pattern_limit(&pass, attempts, || compile_to_culprit(&[])).0;
            culprit.diff = NearestOutputs { good: after(number - 1), bad: after(number) }.diff();
        }
        Ok(())
    }
}

fn progress_line(Trial { applied, total, kept, .. }: Trial<'_>, passed: Option<bool>) -> String {
    let word = passed.map_or("the pipeline fails", |is_good| if is_good { "good" } else { "bad" });
    let beside = if kept.is_empty() { String::new() } else { format!("all of {} and ", kept.join(", ")) };
    format!("with {beside}{applied} of {total} changes: {word}\n")
}

/// The latest good output and the latest bad one, which end up on the two sides of the culprit.
#[derive(Default)]
struct NearestOutputs {
    good: Option<Vec<u8>>,
    bad: Option<Vec<u8>>,
}

impl NearestOutputs {
    fn diff(&self) -> String {
        let Some((good, bad)) = self.good.as_ref().zip(self.bad.as_ref()) else { return String::new() };
        let [good, bad] = [good, bad].map(|text| String::from_utf8_lossy(text));
        TextDiff::from_lines(&good, &bad).unified_diff().header("before", "after").to_string()
    }
}

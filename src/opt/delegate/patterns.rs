//! Takes a bisection on from a delegated pass to one of its pattern attempts.
//!
//! The recorder lets the program make its first N attempts and skips the rest. The search is for the least N with
//! which the result is bad.

use std::process::Command;

use isopass_record::{PatternReport, limit_patterns};

use super::Delegate;
use super::process::Exchange;
use crate::observers::Culprit;
use crate::runtime::{Address, Tag, Task};

const REPORT: &str = "patterns";

/// How far the pass at one address may go, and what came of that.
pub(super) struct Limit {
    pass: Address,
    attempts: u64,
    report: Option<PatternReport>,
}

impl Delegate {
    /// Makes `culprit` the pattern attempt at fault, if it is a delegated pass and one attempt is. `is_good` runs the
    /// trial that ends with the culprit, and gives `None` if that says nothing. It is told how many of how many
    /// attempts are made. The result is the attempt's number.
    pub(in crate::opt) fn bisect_patterns<E>(
        &self,
        culprit: &mut Culprit,
        compile: impl FnOnce(),
        mut is_good: impl FnMut(u64, u64) -> Result<Option<bool>, E>,
    ) -> Result<Option<u64>, E> {
        let pass = culprit.address.clone();
        let ((), Some(whole)) = self.with_pattern_limit(&pass, u64::MAX, compile) else { return Ok(None) };
        let mut try_with = |attempts| {
            let (verdict, report) =
                self.with_pattern_limit(&pass, attempts, || is_good(attempts, whole.attempts));
            verdict.map(|verdict| (verdict, report.and_then(|report| report.at_limit)))
        };
        if whole.attempts == 0 || try_with(0)?.0 != Some(true) {
            return Ok(None);
        }
        let (Some(false), mut suspect) = try_with(whole.attempts)? else { return Ok(None) };
        let (mut good, mut bad) = (0, whole.attempts);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            match try_with(middle)? {
                (Some(true), _) => good = middle,
                (Some(false), last) => (bad, suspect) = (middle, last),
                (None, _) => return Ok(None),
            }
        }
        let Some(attempt) = suspect else { return Ok(None) };
        let known = |text: String| Some(text).filter(|text| !text.is_empty());
        (culprit.tag, culprit.name) = (Tag::APPLY_PATTERN.name().into(), attempt.pattern);
        [culprit.op, culprit.symbol, culprit.location] =
            [attempt.op, attempt.symbol, attempt.location].map(known);
        Ok(Some(bad))
    }

    /// While `work` runs, the delegated pass at this address makes only its first attempts.
    pub(in crate::opt) fn with_pattern_limit<R>(
        &self,
        pass: &Address,
        attempts: u64,
        work: impl FnOnce() -> R,
    ) -> (R, Option<PatternReport>) {
        *self.pattern_limit.lock() = Some(Limit { pass: pass.clone(), attempts, report: None });
        let result = work();
        (result, self.pattern_limit.lock().take().and_then(|limit| limit.report))
    }

    /// The limit on the pass that `task` is running.
    pub(super) fn limit_in(&self, task: &Task<'_>) -> Option<u64> {
        let address = task.frame()?.address();
        self.pattern_limit.lock().as_ref().filter(|limit| limit.pass == address).map(|limit| limit.attempts)
    }

    pub(super) fn take_report(&self, exchange: &Exchange) {
        if let Some(limit) = &mut *self.pattern_limit.lock() {
            limit.report = PatternReport::read(&exchange.path(REPORT)).ok();
        }
    }
}

pub(super) fn impose(command: &mut Command, exchange: &Exchange, attempts: u64) {
    // With threads, the attempts have no fixed order.
    limit_patterns(command.arg("--mlir-disable-threading"), attempts, &exchange.path(REPORT));
}

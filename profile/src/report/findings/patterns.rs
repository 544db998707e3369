//! Findings about patterns and folds.

use std::cmp::Reverse;

use super::{Facts, Staked};
use crate::Finding;
use crate::analysis::totals::Pattern;
use crate::report::render::{count, duration};
use crate::report::table::ratio;
use crate::trace::names::Name;

impl Facts<'_> {
    pub(super) fn pattern_cycle(&self) -> Option<Finding> {
        let cycles = &self.totals.cycles;
        let it = cycles.iter().min_by_key(|it| (Reverse(it.hits), &self.names[it.site.function]))?;
        let mut say = self.wording();
        let mut text = format!(
            "{} and {} seem to undo each other until the limit: they hit {} times in one run of {}{}, far more often than it has ops.",
            say.pattern(it.patterns[0]),
            say.pattern(it.patterns[1]),
            count(it.hits),
            say.pass(it.site.pass),
            say.on(it.site.function),
        );
        let runs = cycles.iter().filter(|other| other.patterns == it.patterns).count();
        if runs > 1 {
            text += &format!(" They do so in {} runs.", count(runs as u64));
        }
        Some(say.finding("pattern-cycle", it.patterns[0], text))
    }

    pub(super) fn missing_pattern(&self) -> Option<Staked> {
        let patterns = self.totals.patterns.iter().map(|(&key, it)| (key.0, (key, it)));
        let (name, (key, it)) = self.largest(patterns, |(_, it)| waste(it))?;
        let mut say = self.wording();
        let kind = if key.1 == Name::NONE { "rewrite" } else { &self.names[key.1] };
        let what = format!("The {kind} {}", say.pattern(name));
        let (attempts, time) = (count(it.attempts), self.of_work(waste(it)));
        let mut text = match it.known_hits().map(count) {
            None => format!("{what} was tried {attempts} times, which cost {time}."),
            Some(hits) if it.known_miss_time().is_none() => {
                format!("{what} hit in {hits} of {attempts} attempts, which cost {time}.")
            }
            Some(hits) => format!("{what} hit in {hits} of {attempts} attempts; its misses cost {time}."),
        };

        let passes = self.totals.pass_patterns.iter().filter(|((_, other), _)| *other == key);
        if let Some((pass, part)) = self.largest(passes.map(|(place, it)| (place.0, waste(it))), |&part| part)
        {
            text += &format!(" It costs most in {} ({})", say.pass(pass), duration(part));
            let sites = self
                .totals
                .pattern_sites
                .iter()
                .filter(|&(site, other, _)| other == key && site.pass == pass);
            if let Some((function, part)) =
                self.largest(sites.map(|(site, _, it)| (site.function, waste(it))), |&part| part)
            {
                text += &format!(", and there{} ({})", say.on(function), duration(part));
            }
            text.push('.');
        }
        Some((ratio(waste(it), self.work), say.finding("pattern", name, text)))
    }

    /// The most time that one pattern wastes on a function. That pattern has a finding of its own, which comes
    /// closer to the cause than one about the function, so the time is at stake only there.
    pub(super) fn worst_waste_on(&self, function: Name) -> u64 {
        let sites = self.totals.pattern_sites.iter().filter(|(site, ..)| site.function == function);
        sites.map(|(.., it)| waste(it)).max().unwrap_or(0)
    }

    /// The name and the totals of each pattern that a pass tried.
    pub(super) fn patterns_of(&self, pass: Name) -> impl Iterator<Item = (Name, &Pattern)> {
        let tried = self.totals.pass_patterns.iter().filter(move |((other, _), _)| *other == pass);
        tried.map(|((_, (name, _)), it)| (*name, it))
    }
}

/// MLIR does not say which attempts hit, so there the whole time is all that can be ranked.
fn waste(pattern: &Pattern) -> u64 {
    pattern.known_miss_time().unwrap_or(pattern.time)
}

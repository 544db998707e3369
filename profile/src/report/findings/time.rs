//! Findings about where the work went.

use super::wording::Wording;
use super::{CIRCUMSTANCE_WEIGHT, Facts, HOT_SPOT_WEIGHT, Staked};
use crate::Finding;
use crate::analysis::totals::{SpanKey, Times};
use crate::report::render::{count, duration};
use crate::report::table::ratio;
use crate::report::tables::{FEWEST_PEERS, outliers};
use crate::trace::names::Name;
use crate::trace::{Kind, foreign};

/// A function dominates if it takes this share of all work, and ten times the median function's.
const DOMINANT_SHARE: f64 = 0.2;
/// A function, pattern or analysis is named with its pass if it takes this share of the pass's work.
const TELLING_SHARE: f64 = 0.25;

impl Facts<'_> {
    /// It is judged by CPU time, so that a function whose thread lost its core does not stand out.
    pub(super) fn dominant_function(&self) -> Option<Finding> {
        let functions = &self.totals.functions;
        let (name, it) = self.largest(functions.iter().map(|(&name, it)| (name, it)), |it| it.cpu())?;
        let dwarfed = functions.values().filter(|other| other.cpu().saturating_mul(10) <= it.cpu()).count();
        let share = ratio(it.cpu(), self.work.saturating_sub(self.totals.off_cpu.unwrap_or(0)));
        if functions.len() < FEWEST_PEERS || 2 * dwarfed < functions.len() || share < DOMINANT_SHARE {
            return None;
        }
        let mut say = self.wording();
        let size = if it.ops > 0 { format!(" ({} ops)", count(it.ops.into())) } else { String::new() };
        let mut text = format!("{}{size} takes {}.", say.function(name), self.of_work(it.work));
        let longest = self.totals.longest_path();
        if self.totals.critical_path.iter().any(|step| step.symbol == name && step.path == longest) {
            text += &format!(" It is on the critical path, so {}.", self.best_case());
        }
        text += &self.slowest_pass_on(name, &mut say);
        Some(say.finding("dominant-function", name, text))
    }

    pub(super) fn largest_stage(&self) -> Option<Staked> {
        let stages =
            self.totals.spans.iter().filter(|(key, _)| key.kind != Kind::Rewrite && !self.is_wrapper(**key));
        // Other spans' work is also part of the pass around them, so only their self time competes.
        let own = |kind, times: &Times| match kind {
            Kind::Other | Kind::TransformOp => times.self_time.min(times.work),
            _ => times.work,
        };
        let stages = stages.map(|(&key, it)| (key.name, (key, own(key.kind, it), it.runs)));
        let (name, (key, work, runs)) = self.largest(stages, |it| it.1)?;
        let mut say = self.wording();
        let runs = if runs == 1 { "one run".to_owned() } else { format!("{} runs", count(runs)) };
        let mut text = format!("{} is the largest cost: {}, in {runs}.", say.span(key), self.of_work(work));
        text += &self.causes_of(key, work, &mut say);
        Some((HOT_SPOT_WEIGHT * ratio(work, self.work), say.finding("hot-spot", name, text)))
    }

    /// The sentences that follow a cost further: to the pass that asked for an analysis, or to what is in a pass.
    fn causes_of(&self, key: SpanKey, work: u64, say: &mut Wording<'_>) -> String {
        let mut text = String::new();
        let analyses =
            self.totals.pass_analyses.iter().map(|(&(pass, analysis), it)| (pass, analysis, it.work));
        if key.kind == Kind::Analysis {
            let askers = analyses.filter(|it| it.1 == key.name).map(|(pass, _, work)| (pass, work));
            if let Some((pass, part)) = self.largest(askers, |&work| work) {
                text += &format!(" {} asked for {} of that.", say.pass(pass), duration(part));
            }
        } else if key.kind == Kind::Pass {
            let telling = |parts: &mut dyn Iterator<Item = (Name, u64)>| {
                let largest = self.largest(parts, |&part| part);
                largest.filter(|&(_, part)| ratio(part, work) >= TELLING_SHARE)
            };
            let functions = self.totals.pass_functions.iter().filter(|((pass, _), _)| *pass == key.name);
            if let Some((function, part)) = telling(&mut functions.map(|(key, it)| (key.1, it.work))) {
                text += &format!(" It spends {}{}.", duration(part), say.on(function));
            }
            if let Some((pattern, part)) =
                telling(&mut self.patterns_of(key.name).map(|(name, it)| (name, it.time)))
            {
                text +=
                    &format!(" Its slowest rewrite is {}, with {}.", say.pattern(pattern), duration(part));
            }
            if let Some((analysis, part)) =
                telling(&mut analyses.filter(|it| it.0 == key.name).map(|it| (it.1, it.2)))
            {
                let analysis = say.name("analysis", analysis);
                text += &format!(" It also asks for {analysis}, which takes {}.", duration(part));
            }
        }
        text
    }

    pub(super) fn outlier(&self) -> Option<Staked> {
        let outliers = outliers(self.totals).into_iter().map(|(name, it, expected)| (name, (it, expected)));
        let (name, (it, expected)) = self.largest(outliers, |(it, expected)| it.cpu() - expected)?;
        let mut say = self.wording();
        let mut text = format!(
            "{} is slow for its size: {} for {} ops, where the median function's rate gives {}.",
            say.function(name),
            duration(it.cpu()),
            count(it.ops.into()),
            duration(expected),
        );
        text += &self.slowest_pass_on(name, &mut say);
        let unexplained = (it.cpu() - expected).saturating_sub(self.worst_waste_on(name));
        Some((ratio(unexplained, self.work), say.finding("slow-for-size", name, text)))
    }

    fn slowest_pass_on(&self, function: Name, say: &mut Wording<'_>) -> String {
        let passes = self.totals.pass_functions.iter().filter(|(key, _)| key.1 == function);
        let passes = passes.filter(|(key, _)| !foreign::is_wrapper(&self.names[key.0]));
        match self.largest(passes.map(|(key, it)| (key.0, it.work)), |&work| work) {
            Some((pass, work)) => {
                format!(" Its slowest pass is {}, with {}.", say.pass(pass), duration(work))
            }
            None => String::new(),
        }
    }

    pub(super) fn idle_passes(&self) -> Option<Staked> {
        let passes = self.totals.of_kind(Kind::Pass);
        let passes = passes.filter(|&(name, _)| !foreign::is_wrapper(&self.names[name]));
        let (name, it) = self.largest(passes, |it| it.unchanged_work)?;
        let mut say = self.wording();
        let text = format!(
            "{} changed nothing in {} of {} runs, which cost {}.",
            say.pass(name),
            count(it.unchanged),
            count(it.runs),
            self.of_work(it.unchanged_work),
        );
        // A pattern that explains the waste has a finding of its own, which comes closer to the cause.
        let worst_misses = self.patterns_of(name).map(|(_, it)| it.miss_time).max().unwrap_or(0);
        let stake = ratio(it.unchanged_work.saturating_sub(worst_misses), self.work);
        Some((stake, say.finding("unchanged", name, text)))
    }

    pub(super) fn script_line(&self) -> Option<Staked> {
        let lines = self.totals.script_lines.iter().map(|(key, it)| (key.0, (key.1, it.self_time)));
        let (line, (op, time)) = self.largest(lines, |it| it.1)?;
        let mut say = self.wording();
        let text = format!(
            "{} at {} takes {}.",
            say.name("span", op),
            say.name("location", line),
            self.of_work(time)
        );
        Some((ratio(time, self.work), say.finding("script-line", line, text)))
    }

    pub(super) fn time_outside_passes(&self) -> Option<Staked> {
        let outside = self.totals.spans.iter().filter(|(key, _)| self.is_outside_passes(**key));
        let time = outside.map(|(_, it)| it.self_time).sum();
        let text = format!(
            "The compiler spends {}, outside its passes: in starting up, and in parsing or printing that it does not time.",
            self.of_work(time),
        );
        let finding = self.wording().finding("outside-passes", Name::NONE, text);
        Some((CIRCUMSTANCE_WEIGHT * ratio(time, self.work), finding))
    }
}

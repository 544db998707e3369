//! Findings about why cores were idle.

use std::cmp::Reverse;

use super::{CIRCUMSTANCE_WEIGHT, Facts, HOT_SPOT_WEIGHT, Staked};
use crate::analysis::totals::{REPLAYED_CORES, Straggler};
use crate::report::render::{count, duration, percent};
use crate::report::table::ratio;
use crate::trace::foreign;
use crate::trace::names::Name;

/// The serial finding names this many passes and steps, each with at least this share of the serial time.
const MOST_SERIAL_NAMES: usize = 4;
const LEAST_SERIAL_SHARE: f64 = 0.03;

impl Facts<'_> {
    pub(super) fn straggler(&self) -> Option<Staked> {
        // A task that ends last only because it lost its core is not to blame.
        let own_delay = |it: &Straggler| it.alone.saturating_sub(it.off_cpu);
        let it = self.totals.stragglers.iter().max_by_key(|it| own_delay(it))?;
        let pass = Some(it.slowest_pass)
            .filter(|&pass| pass != Name::NONE && !foreign::is_wrapper(&self.names[pass]));
        let mut say = self.wording();
        let what = match (it.symbol, pass) {
            (Name::NONE, Some(pass)) => say.pass(pass),
            (Name::NONE, None) if foreign::is_wrapper(&self.names[it.name]) => return None,
            (Name::NONE, None) => say.name("span", it.name),
            (function, _) => say.function(function),
        };
        let elapsed = self.totals.elapsed.length();
        let mut text = format!(
            "{what} ran for {} after its sibling tasks had ended, which is {} of the elapsed time.",
            duration(it.alone),
            percent(ratio(it.alone, elapsed)),
        );
        if it.symbol != Name::NONE {
            text += &match pass {
                Some(pass) => format!(" Its slowest pass there is {}.", say.pass(pass)),
                None if foreign::is_wrapper(&self.names[it.name]) => String::new(),
                None => format!(" It was in {}.", say.name("span", it.name)),
            };
        }
        let unexplained = own_delay(it).saturating_sub(self.worst_waste_on(it.symbol));
        Some((ratio(unexplained, elapsed), say.finding("straggler", it.symbol, text)))
    }

    pub(super) fn serial_time(&self) -> Option<Staked> {
        let it = Some(&self.totals.parallelism).filter(|it| it.tasks > 0)?;
        let mut alone: Vec<_> = self.totals.serial.iter().map(|(&key, cost)| (key, cost.work)).collect();
        alone.retain(|&(key, work)| !self.is_wrapper(key) && ratio(work, it.serial) >= LEAST_SERIAL_SHARE);
        alone.sort_by_key(|&(key, work)| (Reverse(work), &self.names[key.name]));
        alone.truncate(MOST_SERIAL_NAMES);

        let mut say = self.wording();
        let share = ratio(it.serial, it.wall);
        let whole = if self.is_of_many_processes() { "the processes' own time" } else { "the wall time" };
        let mut text = format!("{} of {whole} ({}) is serial", percent(share), duration(it.serial));
        for (at, &(key, work)) in alone.iter().enumerate() {
            let (name, time) = (say.span(key), duration(work));
            text += &match at {
                0 => format!(": {name} ran alone for {time}"),
                _ if at + 1 == alone.len() => format!(" and {name} for {time}"),
                _ => format!(", {name} for {time}"),
            };
        }
        text += &match self.is_of_many_processes() {
            true => ".".to_owned(),
            false => format!(". So {}.", self.best_case()),
        };
        let subject = alone.first().map_or(Name::NONE, |(key, _)| key.name);
        Some((HOT_SPOT_WEIGHT * share, say.finding("serial", subject, text)))
    }

    pub(super) fn longest_process(&self) -> Option<Staked> {
        let processes = self.totals.processes.iter().filter(|_| self.is_of_many_processes());
        let (name, it) = self.largest(processes.map(|it| (it.name, it)), |it| it.critical_path)?;
        let elapsed = self.totals.elapsed.length();
        let mut say = self.wording();
        let mut text = format!(
            "{} processes took {} from the first start to the last end. The longest path, {}, is in {}.",
            count(self.totals.processes.len() as u64),
            duration(elapsed),
            duration(it.critical_path),
            say.name("process", name),
        );
        let run = it.slowest_run;
        if run.work > 0 && !self.is_wrapper(run.key) {
            let (what, on) = (say.span(run.key), say.on(run.symbol));
            text += &format!(" Its slowest run is {what}{on}, with {}.", duration(run.work));
        }
        Some((HOT_SPOT_WEIGHT * ratio(it.critical_path, elapsed), say.finding("longest-path", name, text)))
    }

    pub(super) fn lost_cpu(&self) -> Option<Staked> {
        let lost = self.totals.off_cpu?;
        let mut say = self.wording();
        let mut text = format!(
            "Threads were off the CPU for {}: the machine was busy, or they were blocked.",
            self.of_work(lost)
        );
        let is_most = |part: u64| part > lost / 2;
        let span = self.totals.spans.iter().find(|(key, it)| is_most(it.off_cpu) && !self.is_wrapper(**key));
        let function = self.totals.functions.iter().find(|(_, it)| is_most(it.off_cpu));
        if span.is_some() || function.is_some() {
            let within = span.map_or(String::new(), |(&key, _)| format!(" in {}", say.span(key)));
            text += &format!(
                " Most of it was{within}{}.",
                say.on(function.map_or(Name::NONE, |(&name, _)| name))
            );
        }
        Some((CIRCUMSTANCE_WEIGHT * ratio(lost, self.work), say.finding("off-cpu", Name::NONE, text)))
    }

    /// What more cores could give, as the end of a sentence.
    pub(super) fn best_case(&self) -> String {
        if self.is_of_many_processes() {
            let (longest, elapsed) =
                (duration(self.totals.longest_path()), duration(self.totals.elapsed.length()));
            return format!("no number of cores would bring the elapsed {elapsed} below {longest}");
        }
        let ([one, .., most], [.., cores]) = (self.totals.parallelism.replayed, REPLAYED_CORES);
        format!("{cores} cores would be at most {:.1} times as fast as one", ratio(one, most))
    }

    fn is_of_many_processes(&self) -> bool {
        self.totals.processes.len() > 1
    }
}

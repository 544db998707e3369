//! The tables that trace a cost back to a pass: patterns, analyses, serial time and memory.

use std::cmp::Reverse;

use super::Tables;
use crate::analysis::totals::Pattern;
use crate::report::table::{Table, columns, ratio, row};
use crate::trace::Kind;

impl Tables<'_> {
    pub(super) fn pass_patterns(&self) -> Table {
        let columns = columns![
            pass: Text, pattern: Text, kind: Text, time_ns: Nanoseconds, attempts: Number, hits: Number,
            miss_ns: Nanoseconds,
        ];
        let patterns = self.totals.pass_patterns.iter();
        self.ranked(
            "pass_patterns",
            "Patterns by pass",
            columns,
            patterns.map(|(&(pass, key), it)| (&self.names[pass], self.both(key), it)),
            |&(pass, names, it)| (costliest_first(it), pass, names),
            |(pass, (name, kind), it)| {
                row![pass, name, kind, it.known_time(), it.attempts, it.known_hits(), it.known_miss_time()]
            },
        )
    }

    pub(super) fn function_patterns(&self) -> Table {
        let columns = columns![
            function: Text, pass: Text, pattern: Text, kind: Text, time_ns: Nanoseconds, attempts: Number,
            hits: Number, miss_ns: Nanoseconds,
        ];
        let patterns = self.totals.pattern_sites.iter();
        self.ranked(
            "function_patterns",
            "Patterns by function",
            columns,
            patterns.map(|(site, key, it)| (self.both((site.function, site.pass)), self.both(key), it)),
            |&(site, names, it)| (costliest_first(it), site, names),
            |((function, pass), (name, kind), it)| {
                row![
                    function,
                    pass,
                    name,
                    kind,
                    it.known_time(),
                    it.attempts,
                    it.known_hits(),
                    it.known_miss_time()
                ]
            },
        )
    }

    pub(super) fn pattern_cycles(&self) -> Table {
        let columns = columns![
            pattern: Text, other_pattern: Text, pass: Text, function: Text, hits: Number, time_ns: Nanoseconds,
        ];
        let cycles = self.totals.cycles.iter();
        self.ranked(
            "pattern_cycles",
            "Patterns that undo each other",
            columns,
            cycles.map(|it| (self.both(it.patterns.into()), self.both((it.site.pass, it.site.function)), it)),
            |&(patterns, site, it)| (Reverse((it.hits, it.time)), site, patterns),
            |((first, second), (pass, function), it)| row![first, second, pass, function, it.hits, it.time],
        )
    }

    pub(super) fn pass_analyses(&self) -> Table {
        self.ranked(
            "pass_analyses",
            "Analyses by the pass that asked",
            columns![pass: Text, analysis: Text, work_ns: Nanoseconds, share: Share, runs: Number],
            self.totals.pass_analyses.iter().map(|(&key, it)| (self.both(key), it)),
            |&(names, it)| (Reverse(it.work), names),
            |((pass, analysis), it)| row![pass, analysis, it.work, self.share(it.work), it.runs],
        )
    }

    /// Empty if nothing fanned out, since all is then serial, or the trace does not say.
    pub(super) fn serial(&self) -> Table {
        let parallelism = &self.totals.parallelism;
        let serial = self.totals.serial.iter().filter(|(_, it)| parallelism.tasks > 0 && it.work > 0);
        self.ranked(
            "serial",
            "What ran alone",
            columns![name: Text, kind: Text, alone_ns: Nanoseconds, wall_share: Share, runs: Number],
            serial.map(|(key, it)| (&self.names[key.name], label(key.kind), it)),
            |&(name, kind, it)| (Reverse(it.work), name, kind),
            |(name, kind, it)| row![name, kind, it.work, ratio(it.work, parallelism.wall), it.runs],
        )
    }

    pub(super) fn memory(&self) -> Table {
        // Adding zero turns -0 into 0.
        let rounded = |megabytes: f64| (megabytes * 1000.0).round() / 1000.0 + 0.0;
        let kilobytes = |megabytes: f64| (megabytes * 1000.0) as i64;
        self.ranked(
            "memory",
            "Memory",
            columns![name: Text, kind: Text, growth_mb: Number, peak_mb: Number, held_at_peak_mb: Number],
            self.totals.memory.iter().map(|(key, it)| (&self.names[key.name], label(key.kind), it)),
            |&(name, kind, it)| (Reverse([it.held_at_peak, it.growth].map(kilobytes)), name, kind),
            |(name, kind, it)| row![name, kind, rounded(it.growth), it.peak, rounded(it.held_at_peak)],
        )
    }

    /// Empty for one process, which `summary` describes.
    pub(super) fn processes(&self) -> Table {
        let processes = &self.totals.processes;
        self.ranked(
            "processes",
            "Processes",
            columns![process: Text, wall_ns: Nanoseconds, work_ns: Nanoseconds, critical_path_ns: Nanoseconds],
            processes.iter().enumerate().filter(|_| processes.len() > 1),
            |&(at, it)| (Reverse(it.critical_path), at),
            |(_, it)| row![&self.names[it.name], it.wall, it.work, it.critical_path],
        )
    }
}

fn costliest_first(pattern: &Pattern) -> Reverse<(u64, u64)> {
    Reverse((pattern.time, pattern.attempts))
}

fn label(kind: Kind) -> &'static str {
    match kind {
        Kind::Pass => "pass",
        Kind::Analysis => "analysis",
        _ => "step",
    }
}

//! Spans to totals: `collector` adds spans up as they stream by, and `task_graph` explains the threads.

pub(crate) mod collector;
mod elapsed;
mod inner;
mod memory;
mod pipeline;
mod replay;
mod rewrites;
pub(crate) mod stacks;
mod task_graph;
pub(crate) mod totals;

use std::io::{self, Read, Write};
use std::path::Path;

use crate::trace::decoder::Decoder;
use crate::trace::files;
use crate::trace::input::Input;
use crate::trace::names::Names;
use crate::trace::reader::{self, Order, Reader};
use crate::{Error, Format, Report, report};
use collector::Collector;
use totals::Totals;

/// The totals of one or more traces. Its size follows the number of distinct names, not of events.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(crate) names: Names,
    pub(crate) totals: Totals,
    pub(crate) warnings: Vec<String>,
}

impl Profile {
    /// Reads trace files in parallel and adds them up. A folder stands for the `.json` and `.json.gz`
    /// files under it; those that are no traces are skipped with a warning.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Profile, Error> {
        let sum = Profile::open_each(paths)?.into_iter().reduce(|mut sum, profile| {
            sum.add(profile);
            sum
        });
        Ok(sum.unwrap_or_default())
    }

    /// Like [`Profile::open`], but gives one profile for each file, such as the runs of a [`crate::Diff`].
    pub fn open_each(paths: &[impl AsRef<Path>]) -> Result<Vec<Profile>, Error> {
        let mut read = files::read_each(paths, |path, input| Ok(Profile::read(input)?.found_in(path)))?;
        if let Some(first) = read.each.first_mut() {
            first.warnings.append(&mut read.skipped);
        }
        Ok(read.each)
    }

    /// Reads one trace or timing report, which may be gzipped. The reader needs no buffer.
    ///
    /// Spans that are out of order take a second reading, so a copy is kept meanwhile: of over 32 MB, in a
    /// temporary file. [`Profile::open`] needs none.
    pub fn from_reader(input: impl Read) -> Result<Profile, Error> {
        Profile::read(&mut Input::stream(input))
    }

    fn read(input: &mut Input<'_>) -> Result<Profile, Error> {
        let (collector, trace) = reader::read::<Collector>(input)?;
        Ok(collector.finish(trace).0)
    }

    /// The findings, and every row of every table.
    pub fn report(&self) -> Report {
        self.report_top(usize::MAX)
    }

    /// The findings, and the first `rows` rows of every table but `summary` and `scaling`.
    pub fn report_top(&self, rows: usize) -> Report {
        report::of_profile(self, rows)
    }

    /// The short form of the report, as text: the findings, and the largest steps, passes and functions.
    pub fn summary(&self) -> String {
        let mut report = self.report_top(5);
        report.tables.retain(|table| ["steps", "passes", "functions"].contains(&table.name()));
        report.render(Format::Text)
    }

    /// What was wrong with the input, though it could be read: a trace cut short, for one.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn add(&mut self, other: Profile) {
        self.totals.add(other.totals, &self.names.adopt(&other.names));
        self.warnings.extend(other.warnings);
    }

    pub(crate) fn found_in(mut self, path: &Path) -> Profile {
        for warning in &mut self.warnings {
            *warning = format!("{}: {warning}", path.display());
        }
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let [only] = &mut self.totals.processes[..] {
            only.name = self.names.intern(&format!("{} ({file})", self.names[only.name]));
        }
        self
    }
}

/// Builds a [`Profile`] from a plain (not gzipped) trace while it is being written.
///
/// Of a trace of isopass or mlir-opt it keeps nothing. Other tools' spans may come in any order, so it holds them.
///
/// ```
/// use std::io::Write;
///
/// let mut writer = isopass_profile::ProfileWriter::new();
/// writer.write_all(br#"[{"ph":"X","cat":"pass-execution","name":"cse","ts":0,"dur":1500}]"#)?;
/// assert!(writer.finish()?.summary().contains("1.50 ms"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ProfileWriter {
    decoder: Decoder,
    reader: Reader<Collector>,
    error: Option<Error>,
}

impl ProfileWriter {
    /// A writer that has seen no bytes.
    pub fn new() -> Self {
        let reader = Reader::new(Collector::default(), Order::ByFirstEvent);
        ProfileWriter { decoder: Decoder::default(), reader, error: None }
    }

    /// The profile of the bytes written. A fault in them is reported here; writes never fail.
    pub fn finish(mut self) -> Result<Profile, Error> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let ending = self.decoder.finish(&mut self.reader)?;
        let (collector, trace) = self.reader.finish(ending)?;
        Ok(collector.finish(trace).0)
    }
}

impl Default for ProfileWriter {
    fn default() -> Self {
        ProfileWriter::new()
    }
}

impl Write for ProfileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.error.is_none() {
            self.error = self.decoder.feed(bytes, &mut self.reader).err();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

//! Totals to answers: `tables` and `findings` build a [`Report`], and `render` writes it out.

mod findings;
pub(crate) mod render;
pub(crate) mod table;
mod tables;

use crate::Profile;
pub use table::{Column, Table, Unit, Value};

/// Findings in plain sentences, and the tables behind them. `docs/report-format.md` lists both.
#[derive(Clone, Debug)]
pub struct Report {
    /// The `format` member of the JSON.
    pub(crate) format_name: &'static str,
    pub(crate) findings: Vec<Finding>,
    pub(crate) tables: Vec<Table>,
    pub(crate) warnings: Vec<String>,
}

/// One thing worth knowing about a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of finding it is, such as `dominant-function`. Kinds are stable; sentences are not.
    pub kind: &'static str,
    /// The function, pass or pattern that it is about, or the empty string.
    pub subject: String,
    /// The finding, in a sentence or two.
    pub text: String,
    /// Everything that the text names, in its order.
    pub subjects: Vec<Subject>,
}

/// Something in the trace that a [`Finding`] names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// `pass`, `function`, `pattern` (or fold), `analysis`, `span`, `location` or `process`.
    pub kind: &'static str,
    /// Its name, as in the tables.
    pub name: String,
}

/// A way to write a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns, for a terminal
    Text,
    /// Versioned JSON, with times in nanoseconds
    Json,
    /// One sheet, whose first column names the table; times are in nanoseconds
    Csv,
    /// GitHub's Markdown, for a pull request
    Markdown,
}

impl Report {
    /// The findings, the most important first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// All the tables, including those with no rows.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The table of that name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name() == name)
    }

    /// What was wrong with the input, though it could be read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The report as a document. Only JSON includes the warnings.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => render::text(self),
            Format::Json => format!("{}\n", render::json(self)),
            Format::Csv => render::csv(self),
            Format::Markdown => render::markdown(self),
        }
    }
}

pub(crate) fn of_profile(profile: &Profile, rows: usize) -> Report {
    Report {
        format_name: "isopass-report",
        findings: findings::of_profile(profile),
        tables: tables::of_profile(profile, rows),
        warnings: profile.warnings.clone(),
    }
}

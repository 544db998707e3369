//! Errors, warnings and remarks, as data.

mod render;

use std::fmt;

use crate::Loc;
pub use render::Sources;

/// What a verifier gives.
pub type Verdict = Result<(), Diagnostic>;

/// How serious a diagnostic is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Severity {
    /// The step failed.
    Error,
    /// The step went on, but something is probably wrong.
    Warning,
    /// Information that was asked for.
    Remark,
    /// Detail that belongs to another diagnostic.
    Note,
}

/// A located message, with notes. It is one pointer wide, so a `Result` that carries it stays cheap.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq, Debug)]
struct Parts {
    severity: Severity,
    loc: Loc,
    message: String,
    notes: Vec<Diagnostic>,
}

impl Diagnostic {
    /// A diagnostic of any severity.
    #[cold]
    pub fn new(severity: Severity, loc: Loc, message: impl fmt::Display) -> Self {
        Self(Box::new(Parts { severity, loc, message: message.to_string(), notes: Vec::new() }))
    }

    /// An error.
    #[cold]
    pub fn error(loc: Loc, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, loc, message)
    }

    /// Adds a note.
    #[must_use]
    pub fn with_note(mut self, loc: Loc, message: impl fmt::Display) -> Self {
        self.0.notes.push(Self::new(Severity::Note, loc, message));
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What it is about.
    pub fn loc(&self) -> Loc {
        self.0.loc
    }

    /// The message, without location or severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The notes, in order.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.severity(), self.message())
    }
}

impl std::error::Error for Diagnostic {}

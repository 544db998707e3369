//! Puts names into a finding's sentences, and keeps them as its subjects.

use crate::analysis::totals::SpanKey;
use crate::trace::Kind;
use crate::trace::names::{Name, Names};
use crate::{Finding, Subject};

pub(super) struct Wording<'a> {
    names: &'a Names,
    subjects: Vec<Subject>,
}

impl<'a> Wording<'a> {
    pub(super) fn new(names: &'a Names) -> Self {
        Wording { names, subjects: Vec::new() }
    }

    pub(super) fn name(&mut self, kind: &'static str, name: Name) -> String {
        let subject = Subject { kind, name: self.names[name].to_string() };
        if !self.subjects.contains(&subject) {
            self.subjects.push(subject);
        }
        format!("`{}`", self.names[name])
    }

    pub(super) fn pass(&mut self, name: Name) -> String {
        self.name("pass", name)
    }

    pub(super) fn function(&mut self, name: Name) -> String {
        self.name("function", name)
    }

    pub(super) fn pattern(&mut self, name: Name) -> String {
        self.name("pattern", name)
    }

    pub(super) fn span(&mut self, key: SpanKey) -> String {
        let kind = match key.kind {
            Kind::Pass => "pass",
            Kind::Analysis => "analysis",
            Kind::Rewrite => "pattern",
            _ => "span",
        };
        self.name(kind, key.name)
    }

    /// The words " on `f`", or none if the function is not known.
    pub(super) fn on(&mut self, function: Name) -> String {
        if function == Name::NONE { String::new() } else { format!(" on {}", self.function(function)) }
    }

    pub(super) fn finding(self, kind: &'static str, subject: Name, text: String) -> Finding {
        Finding { kind, subject: self.names[subject].to_string(), text, subjects: self.subjects }
    }
}

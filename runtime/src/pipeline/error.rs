//! Why a pipeline could not be built.

use std::fmt;

/// How many near names an error suggests.
const MOST_SUGGESTIONS: usize = 3;
/// How alike two names must be, from 0 to 1, for one to be suggested for the other.
const LEAST_LIKENESS: f64 = 0.6;
/// How many characters of the pipeline are quoted on each side of the fault.
const EXCERPT_REACH: usize = 100;

/// A fault in a pipeline or in a pass's options. It prints with the text at fault and a caret, if it has them.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct PipelineError {
    message: String,
    unknown_pass: Option<String>,
    excerpt: Option<(String, usize)>,
}

impl PipelineError {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), unknown_pass: None, excerpt: None }
    }

    /// Adds those of the `known` names that are most like `name` to the message.
    #[must_use]
    pub fn suggesting<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let likeness = |known: &str| {
            let floor = if name.len() > 2 && known.contains(name) { LEAST_LIKENESS } else { 0.0 };
            strsim::normalized_damerau_levenshtein(name, known).max(floor)
        };
        let known = known.into_iter().filter(|known| name.len() <= 2 * known.len());
        let mut near: Vec<_> = known.map(|known| (likeness(known), known)).collect();
        near.retain(|(likeness, _)| *likeness >= LEAST_LIKENESS);
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> =
            near.iter().take(MOST_SUGGESTIONS).map(|(_, known)| format!("'{known}'")).collect();
        if !near.is_empty() {
            self.message += &format!("; did you mean {}?", near.join(" or "));
        }
        self
    }

    /// The message, without the excerpt.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The name that is not in the registry, if that is the fault.
    pub fn unknown_pass_name(&self) -> Option<&str> {
        self.unknown_pass.as_deref()
    }

    pub(crate) fn unknown_pass(name: &str) -> Self {
        Self { unknown_pass: Some(name.into()), ..Self::new(format!("there is no pass named '{name}'")) }
    }

    /// Points at a byte of `text`, unless the error points into an option's own pipeline already.
    pub(super) fn at(mut self, text: &str, offset: usize) -> Self {
        let shown = |character: char| if character.is_control() { ' ' } else { character };
        let before: Vec<_> = text[..offset].chars().rev().take(EXCERPT_REACH).collect();
        let line = before.iter().rev().copied().chain(text[offset..].chars().take(EXCERPT_REACH));
        self.excerpt.get_or_insert((line.map(shown).collect(), before.len()));
        self
    }
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.excerpt {
            Some((line, column)) => write!(f, "\n{line}\n{:column$}^", ""),
            None => Ok(()),
        }
    }
}

impl std::error::Error for PipelineError {}

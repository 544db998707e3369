//! How much of each op was loaded.

use std::fmt;

use isopass_ir::Context;

/// The ops that a file gave one dialect. It displays as one line of counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedDialect {
    /// The dialect's name.
    pub name: String,
    /// The ops that were added.
    pub ops: Vec<LoadedOp>,
    /// How many ops the context had already.
    pub known_ops: usize,
}

/// How much of an op was loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedOp {
    /// Its full name.
    pub name: String,
    /// How it is written.
    pub syntax: Syntax,
    /// Whether its effects are known. If not, passes assume that it has all.
    pub effects_known: bool,
    /// Whether it has a verifier in C++, which is skipped.
    pub skipped_verifier: bool,
    /// Whether it has a fold or patterns in C++, which are skipped.
    pub skipped_rewrites: bool,
}

/// The [interface](isopass_ir::def::OpInfo::interface) that marks the definition of each loaded op.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Whether passes would do more with the op if they had its C++: its folds, patterns, effects or control flow.
    pub needs_cpp: bool,
}

isopass_ir::interface!(Loaded);

/// How a loaded op is written.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Syntax {
    /// In its declarative format.
    Custom,
    /// In generic form, because it has no declarative format.
    NoFormat,
    /// In generic form, because its declarative format cannot be used, for this reason.
    Unusable(String),
}

impl LoadedDialect {
    /// Formats are compiled only once the ops are registered.
    pub(crate) fn note_unusable_formats(&mut self, ctx: &Context) {
        let problems = ctx.definition_problems(&self.name);
        let problems: std::collections::HashMap<_, _> =
            problems.iter().filter_map(|problem| problem.split_once(": its format ")).collect();
        for op in &mut self.ops {
            if let Some(problem) = problems.get(&*op.name) {
                op.syntax = Syntax::Unusable(format!("its format {problem}"));
            }
        }
    }
}

impl fmt::Display for LoadedDialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |test: fn(&LoadedOp) -> bool| self.ops.iter().filter(|op| test(op)).count();
        write!(
            f,
            "loaded {} ops of '{}': {} with custom syntax (of {} with a declarative format), {} with known \
             effects; C++ is skipped for the verifiers of {} and the rewrites of {}",
            self.ops.len(),
            self.name,
            count(|op| op.syntax == Syntax::Custom),
            count(|op| op.syntax != Syntax::NoFormat),
            count(|op| op.effects_known),
            count(|op| op.skipped_verifier),
            count(|op| op.skipped_rewrites),
        )?;
        if self.known_ops > 0 { write!(f, "; {} more were defined already", self.known_ops) } else { Ok(()) }
    }
}

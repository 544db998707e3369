//! Which ops may remain.

use std::sync::Arc;

use hashbrown::HashMap;
use isopass_ir::def::{OpInfo, Text};
use isopass_ir::{Body, Op, UNREALIZED_CAST};

type Test = Arc<dyn Fn(&Body, Op) -> bool + Send + Sync>;

/// Whether an op may remain.
#[derive(Clone)]
#[non_exhaustive]
pub enum Legality {
    /// It stays as it is.
    Legal,
    /// It must be converted.
    Illegal,
    /// It must be converted unless it passes the test.
    LegalIf(Test),
}

impl Legality {
    /// [`Self::LegalIf`], from a function.
    pub fn legal_if(test: impl Fn(&Body, Op) -> bool + Send + Sync + 'static) -> Self {
        Self::LegalIf(Arc::new(test))
    }
}

/// Says which ops are legal. What is said of an op counts before what is said of its dialect.
#[derive(Clone, Default)]
pub struct Target {
    ops: HashMap<Text, Legality>,
    dialects: HashMap<Text, Legality>,
    others: Option<Legality>,
}

impl Target {
    /// A target in which an op that is not mentioned is converted if a pattern can, and otherwise stays.
    pub fn partial() -> Self {
        Self::default().op(UNREALIZED_CAST, Legality::Legal)
    }

    /// A target in which an op that is not mentioned is illegal.
    pub fn full() -> Self {
        Self { others: Some(Legality::Illegal), ..Self::partial() }
    }

    /// Says it of one op.
    #[must_use]
    pub fn op(mut self, name: impl Into<Text>, legality: Legality) -> Self {
        self.ops.insert(name.into(), legality);
        self
    }

    /// Says it of all ops of a dialect.
    #[must_use]
    pub fn dialect(mut self, name: impl Into<Text>, legality: Legality) -> Self {
        self.dialects.insert(name.into(), legality);
        self
    }

    /// Lets a dialect's ops stay.
    #[must_use]
    pub fn legal_dialect(self, name: impl Into<Text>) -> Self {
        self.dialect(name, Legality::Legal)
    }

    /// Has all of a dialect's ops converted.
    #[must_use]
    pub fn illegal_dialect(self, name: impl Into<Text>) -> Self {
        self.dialect(name, Legality::Illegal)
    }

    /// Has all ops of these names converted.
    #[must_use]
    pub fn illegal_ops<N: Into<Text>>(self, names: impl IntoIterator<Item = N>) -> Self {
        names.into_iter().fold(self, |target, name| target.op(name, Legality::Illegal))
    }

    pub(super) fn legality(&self, info: &OpInfo) -> Option<Legality> {
        let stated = self.ops.get(info.name()).or_else(|| self.dialects.get(info.dialect_name()));
        stated.or(self.others.as_ref()).cloned()
    }
}

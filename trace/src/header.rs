//! What a trace says about itself.

use std::str::FromStr;

/// The trace's first event.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Header {
    /// How much is recorded.
    pub detail: Detail,
    /// The command line.
    pub command: Vec<String>,
    /// How many threads do the work.
    pub threads: usize,
}

/// How much a trace records. It parses from `passes`, `rewrites` and `all`.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Detail {
    /// Passes, analyses, transform ops and other phases.
    Passes,
    /// Those, and the totals of each pattern and fold in each pass run.
    #[default]
    Rewrites,
    /// Every action, with its exact time.
    All,
}

impl Detail {
    /// The word that it parses from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Rewrites => "rewrites",
            Self::All => "all",
        }
    }
}

impl FromStr for Detail {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found =
            [Self::Passes, Self::Rewrites, Self::All].into_iter().find(|detail| detail.name() == text);
        found.ok_or("expected passes, rewrites or all")
    }
}

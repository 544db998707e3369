//! The hooks through which a definition adds checks of its own.

use std::sync::Arc;

use crate::definition::{Dialect, OpDef};
use crate::diagnostic::Verdict;
use crate::forward::{self, Forward};
use crate::{Body, Op, Symbols};

impl Forward for forward::Check {
    type Type = Arc<dyn Fn(&Body, Op) -> Verdict + Send + Sync>;
}

impl Forward for forward::SymbolCheck {
    type Type = Arc<dyn Fn(&Body, Op, &Symbols<'_>) -> Verdict + Send + Sync>;
}

impl OpDef {
    /// Checks the op, once its parts fit the definition and before the ops in its regions are checked.
    #[must_use]
    pub fn verify(mut self, check: impl Fn(&Body, Op) -> Verdict + Send + Sync + 'static) -> Self {
        self.verify = Some(Arc::new(check));
        self
    }

    /// Like [`Self::verify`], but it keeps the check that the op has, and runs after that.
    #[must_use]
    pub fn also_verify(mut self, check: impl Fn(&Body, Op) -> Verdict + Send + Sync + 'static) -> Self {
        match self.verify.take() {
            Some(earlier) => self.verify(move |body, op| earlier(body, op).and_then(|()| check(body, op))),
            None => self.verify(check),
        }
    }

    /// Checks the op, after the ops in its regions.
    #[must_use]
    pub fn verify_regions(mut self, check: impl Fn(&Body, Op) -> Verdict + Send + Sync + 'static) -> Self {
        self.verify_regions = Some(Arc::new(check));
        self
    }

    /// Checks the symbols that the op names, once everything in the nearest symbol table has been checked.
    #[must_use]
    pub fn verify_symbol_uses(
        mut self,
        check: impl Fn(&Body, Op, &Symbols<'_>) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.verify_symbol_uses = Some(Arc::new(check));
        self
    }
}

impl Dialect {
    /// Checks each symbol table that has a discardable attribute with its prefix, before the ops in it are checked.
    #[must_use]
    pub fn verify_marked_tables(
        mut self,
        check: impl Fn(&Body, Op) -> Verdict + Send + Sync + 'static,
    ) -> Self {
        self.table_check = Some(Arc::new(check));
        self
    }
}

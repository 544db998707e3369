//! Substituting into expressions, and composing and inverting maps.

use super::{AffineExpr, AffineKind, AffineMap, AffineOp};
use crate::limits::with_stack;

impl AffineExpr {
    /// With these expressions in place of its dimensions and symbols. One that a list does not reach stays.
    #[must_use]
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        match self.kind() {
            AffineKind::Dim(position) => dims.get(position as usize).unwrap_or(self).clone(),
            AffineKind::Symbol(position) => symbols.get(position as usize).unwrap_or(self).clone(),
            AffineKind::Constant(_) => self.clone(),
            AffineKind::Binary(op, lhs, rhs) => with_stack(|| {
                let (new_lhs, new_rhs) = (lhs.substitute(dims, symbols), rhs.substitute(dims, symbols));
                if new_lhs == *lhs && new_rhs == *rhs {
                    self.clone()
                } else {
                    Self::binary(op, &new_lhs, &new_rhs)
                }
            }),
        }
    }

    /// Whether the test holds for the expression or for any part of it. Parts are tried from the left.
    pub fn any_part(&self, test: &mut dyn FnMut(&Self) -> bool) -> bool {
        test(self)
            || matches!(self.kind(), AffineKind::Binary(_, lhs, rhs)
                if with_stack(|| lhs.any_part(test) || rhs.any_part(test)))
    }

    /// Whether it names this dimension.
    pub fn uses_dim(&self, position: u32) -> bool {
        self.any_part(&mut |part| part.as_dim() == Some(position))
    }

    /// Whether the parser would take it: no product has dimensions on both sides, and no divisor has any.
    pub fn is_well_formed(&self) -> bool {
        !self.any_part(&mut |part| match part.kind() {
            AffineKind::Binary(AffineOp::Mul, lhs, rhs) => !lhs.is_symbolic() && !rhs.is_symbolic(),
            AffineKind::Binary(op, _, rhs) => op != AffineOp::Add && !rhs.is_symbolic(),
            _ => false,
        })
    }

    /// Whether it may divide by, or take the remainder of, something that is not positive.
    pub fn may_be_undefined(&self) -> bool {
        self.any_part(&mut |part| match part.kind() {
            AffineKind::Binary(AffineOp::FloorDiv | AffineOp::CeilDiv | AffineOp::Mod, _, divisor) => {
                divisor.as_constant().is_none_or(|divisor| divisor <= 0)
            }
            _ => false,
        })
    }
}

impl AffineMap {
    /// The map over `dims` dimensions whose results are the dimensions at these positions.
    pub fn from_dims(dims: u32, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, 0, positions.into_iter().map(|position| AffineExpr::dim(position as u32)).collect())
    }

    /// How many operands it takes: its dimensions and its symbols.
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }

    /// The map with the same inputs and other results.
    #[must_use]
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(self.dims, self.symbols, results.into_iter().collect())
    }

    /// The map that applies `inner` and then this one. Its symbols are this one's and then those of `inner`.
    ///
    /// # Panics
    /// If `inner` lacks a result for one of this map's dimensions.
    #[must_use]
    pub fn compose(&self, inner: &Self) -> Self {
        assert!(inner.results.len() >= self.dims as usize, "the inner map has too few results");
        let symbols = self.symbols + inner.symbols;
        let shifted: Vec<_> = (self.symbols..symbols).map(AffineExpr::symbol).collect();
        let fed: Vec<_> = inner.results.iter().map(|result| result.substitute(&[], &shifted)).collect();
        Self::new(
            inner.dims,
            symbols,
            self.results.iter().map(|result| result.substitute(&fed, &[])).collect(),
        )
    }

    /// Whether it has no symbols, and its results are distinct dimensions.
    pub fn is_projected_permutation(&self) -> bool {
        let mut is_taken = vec![false; self.dims as usize];
        let is_new_dim = |result: &AffineExpr| {
            result.as_dim().is_some_and(|position| !std::mem::replace(&mut is_taken[position as usize], true))
        };
        self.symbols == 0 && self.results.iter().all(is_new_dim)
    }

    /// The map from the results back to the dimensions, if each dimension is a result by itself. Where one is
    /// several, the first counts: `(d0, d1) -> (d1, d0 + d1, d0, d1)` gives `(d0, d1, d2, d3) -> (d2, d0)`.
    pub fn inverse_permutation(&self) -> Option<Self> {
        let mut sources = vec![None; self.dims as usize];
        for (result, number) in self.results.iter().zip(0..) {
            if let Some(position) = result.as_dim() {
                sources[position as usize].get_or_insert_with(|| AffineExpr::dim(number));
            }
        }
        Some(Self::new(self.results.len() as u32, 0, sources.into_iter().collect::<Option<_>>()?))
    }

    /// With each result [simplified](AffineExpr::simplified).
    #[must_use]
    pub fn simplified(&self) -> Self {
        self.with_results(self.results.iter().map(AffineExpr::simplified))
    }
}

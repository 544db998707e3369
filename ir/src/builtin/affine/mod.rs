//! Affine maps and integer sets.

mod algebra;
mod attrs;
mod expr;
mod linear;
mod simplify;

pub use expr::{AffineExpr, AffineKind, AffineOp};

/// `(d0, d1)[s0] -> (results)`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    dims: u32,
    symbols: u32,
    results: Vec<AffineExpr>,
}

impl AffineMap {
    /// A map whose results name only the first `dims` dimensions and the first `symbols` symbols.
    pub fn new(dims: u32, symbols: u32, results: Vec<AffineExpr>) -> Self {
        Self { dims, symbols, results }
    }

    /// The map that sends each of `dims` dimensions to itself.
    pub fn identity(dims: u32) -> Self {
        Self::new(dims, 0, (0..dims).map(AffineExpr::dim).collect())
    }

    /// How many dimensions it takes.
    pub fn dims(&self) -> u32 {
        self.dims
    }

    /// How many symbols it takes.
    pub fn symbols(&self) -> u32 {
        self.symbols
    }

    /// One expression for each result.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether each dimension maps to itself.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims as usize
            && self.results.iter().zip(0..).all(|(result, position)| result.as_dim() == Some(position))
    }

    /// The dimension behind each result, if the results are the dimensions in some order.
    pub fn permutation(&self) -> Option<Vec<usize>> {
        let order: Vec<usize> =
            self.results.iter().map(|result| Some(result.as_dim()? as usize)).collect::<Option<_>>()?;
        let mut sorted = order.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..self.dims as usize).then_some(order)
    }

    /// The results at a point, unless one has no [value](AffineExpr::evaluate).
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

/// One condition of an [`IntegerSet`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineConstraint {
    /// `expression == 0`
    Zero(AffineExpr),
    /// `expression >= 0`
    NonNegative(AffineExpr),
}

impl AffineConstraint {
    /// What is compared with zero.
    pub fn expr(&self) -> &AffineExpr {
        let (Self::Zero(expr) | Self::NonNegative(expr)) = self;
        expr
    }

    /// The same relation for another expression.
    #[must_use]
    pub fn with_expr(&self, expr: AffineExpr) -> Self {
        match self {
            Self::Zero(_) => Self::Zero(expr),
            Self::NonNegative(_) => Self::NonNegative(expr),
        }
    }
}

/// `(d0, d1)[s0] : (constraints)`
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    dims: u32,
    symbols: u32,
    constraints: Vec<AffineConstraint>,
}

impl IntegerSet {
    /// The points that meet all constraints. No constraint at all is stored as `0 == 0`.
    pub fn new(dims: u32, symbols: u32, mut constraints: Vec<AffineConstraint>) -> Self {
        if constraints.is_empty() {
            constraints.push(AffineConstraint::Zero(AffineExpr::constant(0)));
        }
        Self { dims, symbols, constraints }
    }

    /// How many dimensions it takes.
    pub fn dims(&self) -> u32 {
        self.dims
    }

    /// How many symbols it takes.
    pub fn symbols(&self) -> u32 {
        self.symbols
    }

    /// The constraints, in order.
    pub fn constraints(&self) -> &[AffineConstraint] {
        &self.constraints
    }
}

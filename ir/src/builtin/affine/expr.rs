//! Affine expressions: immutable trees that share their parts.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::limits::with_stack;

/// An expression over dimensions and symbols. [`Self::binary`] and the operators `+`, `-` and `*` simplify as
/// they build, to the form that mlir-opt prints.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineExpr(Node);

/// An operator between two affine expressions.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
    /// `mod`
    Mod,
}

/// The outermost level of an [`AffineExpr`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AffineKind<'e> {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator and its two operands.
    Binary(AffineOp, &'e AffineExpr, &'e AffineExpr),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Node {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(Arc<Binary>),
}

/// The last four fields follow from the first three. They spare the simplifier a walk at every step.
#[derive(Debug)]
struct Binary {
    op: AffineOp,
    lhs: AffineExpr,
    rhs: AffineExpr,
    depth: usize,
    size: usize,
    symbolic: bool,
    divisor: u64,
}

impl AffineExpr {
    /// `d0`, `d1` and so on.
    pub fn dim(position: u32) -> Self {
        Self(Node::Dim(position))
    }

    /// `s0`, `s1` and so on.
    pub fn symbol(position: u32) -> Self {
        Self(Node::Symbol(position))
    }

    /// A number.
    pub fn constant(value: i64) -> Self {
        Self(Node::Constant(value))
    }

    /// What the expression is.
    pub fn kind(&self) -> AffineKind<'_> {
        match &self.0 {
            Node::Dim(position) => AffineKind::Dim(*position),
            Node::Symbol(position) => AffineKind::Symbol(*position),
            Node::Constant(value) => AffineKind::Constant(*value),
            Node::Binary(binary) => AffineKind::Binary(binary.op, &binary.lhs, &binary.rhs),
        }
    }

    /// The number, if the expression is one.
    pub fn as_constant(&self) -> Option<i64> {
        if let Node::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// The position, if the expression is a dimension.
    pub fn as_dim(&self) -> Option<u32> {
        if let Node::Dim(position) = self.0 { Some(position) } else { None }
    }

    /// Whether it names no dimension.
    pub fn is_symbolic(&self) -> bool {
        match &self.0 {
            Node::Binary(binary) => binary.symbolic,
            leaf => !matches!(leaf, Node::Dim(_)),
        }
    }

    /// The value at a point. There is none on overflow, on division by zero, for a modulus below one, or if
    /// the point lacks a dimension or symbol.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            AffineKind::Dim(position) => dims.get(position as usize).copied(),
            AffineKind::Symbol(position) => symbols.get(position as usize).copied(),
            AffineKind::Constant(value) => Some(value),
            AffineKind::Binary(op, lhs, rhs) => {
                with_stack(|| op.apply(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?))
            }
        }
    }

    /// The operands, if the outermost operator is `op`.
    pub fn operands(&self, op: AffineOp) -> Option<(&Self, &Self)> {
        match self.kind() {
            AffineKind::Binary(own, lhs, rhs) if own == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// The parts of `expression op constant`.
    pub fn with_constant(&self, op: AffineOp) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.operands(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// How many operators deep it is.
    pub fn depth(&self) -> usize {
        if let Node::Binary(binary) = &self.0 { binary.depth } else { 0 }
    }

    /// How many operators it has when it is written out.
    pub fn size(&self) -> usize {
        if let Node::Binary(binary) = &self.0 { binary.size } else { 0 }
    }

    /// Whether the form of the expression shows that `factor`, which is not zero, divides it.
    pub(super) fn is_multiple_of(&self, factor: i64) -> bool {
        self.divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// The largest number that divides it, as far as its form shows. That of zero is zero.
    pub fn divisor(&self) -> u64 {
        match &self.0 {
            Node::Dim(_) | Node::Symbol(_) => 1,
            Node::Constant(value) => value.unsigned_abs(),
            Node::Binary(binary) => binary.divisor,
        }
    }

    pub(super) fn unsimplified(op: AffineOp, lhs: Self, rhs: Self) -> Self {
        let divisor = match (op, rhs.as_constant()) {
            (AffineOp::Add | AffineOp::Mod, _) => gcd(lhs.divisor(), rhs.divisor()),
            (AffineOp::Mul, _) => lhs.divisor().checked_mul(rhs.divisor()).unwrap_or(1),
            (_, Some(by)) if by != 0 && lhs.is_multiple_of(by) => lhs.divisor() / by.unsigned_abs(),
            _ => 1,
        };
        let (depth, symbolic) = (lhs.depth().max(rhs.depth()) + 1, lhs.is_symbolic() && rhs.is_symbolic());
        let size = lhs.size().saturating_add(rhs.size()).saturating_add(1);
        Self(Node::Binary(Arc::new(Binary { op, lhs, rhs, depth, size, symbolic, divisor })))
    }
}

impl AffineOp {
    /// How the operator is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
            Self::Mod => "mod",
        }
    }

    /// The result, unless it overflows or is undefined.
    pub fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let inexact = || lhs % rhs != 0;
        let negative = (lhs < 0) != (rhs < 0);
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(inexact() && negative)),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(inexact() && !negative)),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
        }
    }
}

impl PartialEq for Binary {
    fn eq(&self, other: &Self) -> bool {
        (self.op, self.depth) == (other.op, other.depth)
            && with_stack(|| self.rhs == other.rhs && self.lhs == other.lhs)
    }
}

impl Eq for Binary {}

impl Hash for Binary {
    fn hash<H: Hasher>(&self, state: &mut H) {
        with_stack(|| (self.op, &self.lhs, &self.rhs).hash(state));
    }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

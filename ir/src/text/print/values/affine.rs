//! Affine maps and sets.

use super::Writer;
use crate::limits::with_stack;
use crate::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};

impl Writer<'_> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.text("affine_map<");
        self.bare_affine_map(map);
        self.text(">");
    }

    /// Writes `(d0)[s0] -> (results)`, with no keyword and never as an alias.
    #[doc(hidden)]
    pub fn bare_affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map.dims(), map.symbols());
        self.text(" -> (");
        self.commas(map.results(), Self::affine_expr);
        self.text(")");
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.text("affine_set<");
        self.affine_inputs(set.dims(), set.symbols());
        self.text(" : (");
        self.commas(set.constraints(), |writer, constraint| {
            let (expr, relation) = match constraint {
                AffineConstraint::Zero(expr) => (expr, " == 0"),
                AffineConstraint::NonNegative(expr) => (expr, " >= 0"),
            };
            writer.affine_expr(expr);
            writer.text(relation);
        });
        self.text(")>");
    }

    fn affine_inputs(&mut self, dims: u32, symbols: u32) {
        self.text("(");
        self.commas(0..dims, |writer, position| writer.affine_input("d", position));
        self.text(")");
        if symbols > 0 {
            self.text("[");
            self.commas(0..symbols, |writer, position| writer.affine_input("s", position));
            self.text("]");
        }
    }

    fn affine_input(&mut self, letter: &str, position: u32) {
        self.text(letter);
        self.integer(position.into());
    }

    fn affine_expr(&mut self, expr: &AffineExpr) {
        with_stack(|| match expr.kind() {
            AffineKind::Dim(position) => self.affine_input("d", position),
            AffineKind::Symbol(position) => self.affine_input("s", position),
            AffineKind::Constant(value) => self.integer(value),
            AffineKind::Binary(AffineOp::Add, lhs, rhs) => {
                self.affine_expr(lhs);
                self.affine_addend(rhs);
            }
            AffineKind::Binary(AffineOp::Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => {
                self.text("-");
                self.affine_operand(lhs);
            }
            AffineKind::Binary(op, lhs, rhs) => {
                self.affine_operand(lhs);
                [" ", op.spelling(), " "].into_iter().for_each(|text| self.text(text));
                self.affine_operand(rhs);
            }
        });
    }

    /// Writes ` + term`, or a subtraction if the term has a negative constant.
    fn affine_addend(&mut self, term: &AffineExpr) {
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((base, -1)), _) => {
                self.text(" - ");
                if base.operands(AffineOp::Add).is_some() {
                    self.affine_operand(base)
                } else {
                    self.affine_expr(base)
                }
            }
            (Some((base, factor @ ..0)), _) => {
                self.text(" - ");
                self.affine_operand(base);
                self.text(" * ");
                self.integer(factor.wrapping_neg());
            }
            (_, Some(value @ ..0)) => {
                self.text(" - ");
                self.integer(value.wrapping_neg());
            }
            _ => {
                self.text(" + ");
                self.affine_expr(term);
            }
        }
    }

    fn affine_operand(&mut self, expr: &AffineExpr) {
        let compound = matches!(expr.kind(), AffineKind::Binary(..));
        self.text(if compound { "(" } else { "" });
        self.affine_expr(expr);
        self.text(if compound { ")" } else { "" });
    }
}

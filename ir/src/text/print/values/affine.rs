//! Affine maps and sets.

use super::Writer;
use crate::limits::with_stack;
use crate::text::OpPrinter;
use crate::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet, Value};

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
        spell(expr, &mut |piece| match piece {
            Piece::Text(text) => self.text(text),
            Piece::Number(number) => self.integer(number),
            Piece::Dim(position) => self.affine_input("d", position),
            Piece::Symbol(position) => self.affine_input("s", position),
        });
    }
}

impl OpPrinter<'_> {
    /// Writes an expression with values in place of its inputs, as in `%i + symbol(%n)`.
    ///
    /// # Panics
    /// If it names a dimension or symbol that has no value.
    pub fn affine_expr_of_values(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) {
        spell(expr, &mut |piece| match piece {
            Piece::Text(text) => self.text(text),
            Piece::Number(number) => self.integer(number),
            Piece::Dim(position) => self.value(dims[position as usize]),
            Piece::Symbol(position) => {
                self.text("symbol(");
                self.value(symbols[position as usize]);
                self.text(")");
            }
        });
    }
}

enum Piece {
    Text(&'static str),
    Number(i64),
    Dim(u32),
    Symbol(u32),
}

fn spell(expr: &AffineExpr, write: &mut dyn FnMut(Piece)) {
    match expr.kind() {
        AffineKind::Dim(position) => write(Piece::Dim(position)),
        AffineKind::Symbol(position) => write(Piece::Symbol(position)),
        AffineKind::Constant(value) => write(Piece::Number(value)),
        AffineKind::Binary(AffineOp::Add, lhs, rhs) => with_stack(|| {
            spell(lhs, write);
            spell_addend(rhs, write);
        }),
        AffineKind::Binary(AffineOp::Mul, lhs, rhs) if rhs.as_constant() == Some(-1) => {
            write(Piece::Text("-"));
            spell_operand(lhs, write);
        }
        AffineKind::Binary(op, lhs, rhs) => {
            spell_operand(lhs, write);
            [" ", op.spelling(), " "].into_iter().for_each(|text| write(Piece::Text(text)));
            spell_operand(rhs, write);
        }
    }
}

/// Writes ` + term`, or a subtraction if the term has a negative constant.
fn spell_addend(term: &AffineExpr, write: &mut dyn FnMut(Piece)) {
    match (term.with_constant(AffineOp::Mul), term.as_constant()) {
        (Some((base, -1)), _) => {
            write(Piece::Text(" - "));
            if base.operands(AffineOp::Add).is_some() {
                spell_operand(base, write)
            } else {
                spell(base, write)
            }
        }
        (Some((base, factor @ ..0)), _) => {
            write(Piece::Text(" - "));
            spell_operand(base, write);
            write(Piece::Text(" * "));
            write(Piece::Number(factor.wrapping_neg()));
        }
        (_, Some(value @ ..0)) => {
            write(Piece::Text(" - "));
            write(Piece::Number(value.wrapping_neg()));
        }
        _ => {
            write(Piece::Text(" + "));
            spell(term, write);
        }
    }
}

fn spell_operand(expr: &AffineExpr, write: &mut dyn FnMut(Piece)) {
    if !matches!(expr.kind(), AffineKind::Binary(..)) {
        return spell(expr, write);
    }
    write(Piece::Text("("));
    with_stack(|| spell(expr, write));
    write(Piece::Text(")"));
}

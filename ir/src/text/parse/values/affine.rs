//! `affine_map<...>` and `affine_set<...>`, behind their keyword.

use hashbrown::HashMap;

use super::{ParseResult, Parser, Pos};
use crate::limits::MAX_AFFINE_DEPTH;
use crate::{AffineConstraint, AffineExpr, AffineMap, AffineOp, Attr, AttrKind, IntegerSet};

/// The declared dimensions and symbols.
#[derive(Default)]
struct Inputs<'s> {
    by_name: HashMap<&'s [u8], AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'s> Parser<'s> {
    pub(super) fn affine_map_attr(&mut self) -> ParseResult<Attr> {
        self.expect(b'<')?;
        let map = self.bare_affine_map()?;
        self.expect(b'>').map(|()| map)
    }

    /// Parses `(d0)[s0] -> (d0 + s0)`, without the `affine_map<>` around it.
    #[doc(hidden)]
    pub fn bare_affine_map(&mut self) -> ParseResult<Attr> {
        let (inputs, mut results) = (self.affine_inputs()?, Vec::new());
        self.expect_arrow()?;
        self.delimited(b'(', b')', |p| p.affine_sum(&inputs).map(|result| results.push(result)))?;
        let map = AffineMap::new(inputs.dims, inputs.symbols, results);
        Ok(self.ctx.intern_attr(AttrKind::AffineMap(Box::new(map))))
    }

    pub(super) fn integer_set_attr(&mut self) -> ParseResult<Attr> {
        self.expect(b'<')?;
        let (inputs, mut constraints) = (self.affine_inputs()?, Vec::new());
        self.expect(b':')?;
        self.delimited(b'(', b')', |p| p.affine_constraint(&inputs).map(|next| constraints.push(next)))?;
        self.expect(b'>')?;
        let set = IntegerSet::new(inputs.dims, inputs.symbols, constraints);
        Ok(self.ctx.intern_attr(AttrKind::IntegerSet(Box::new(set))))
    }

    fn affine_inputs(&mut self) -> ParseResult<Inputs<'s>> {
        let mut inputs = Inputs::default();
        inputs.dims = self.affine_names(b'(', b')', AffineExpr::dim, &mut inputs)?;
        if self.peek() == b'[' {
            inputs.symbols = self.affine_names(b'[', b']', AffineExpr::symbol, &mut inputs)?;
        }
        Ok(inputs)
    }

    fn affine_names(
        &mut self,
        open: u8,
        close: u8,
        input: fn(u32) -> AffineExpr,
        inputs: &mut Inputs<'s>,
    ) -> ParseResult<u32> {
        let mut count = 0;
        self.delimited(open, close, |p| {
            let start = p.pos();
            let name = p.eat_word().ok_or_else(|| p.expected("the name of a dimension or symbol"))?;
            if inputs.by_name.insert(name, input(count)).is_some() {
                return Err(p.error_at(start, format_args!("'{}' is declared twice", name.escape_ascii())));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn affine_constraint(&mut self, inputs: &Inputs<'s>) -> ParseResult<AffineConstraint> {
        let (lhs, relation) = (self.affine_sum(inputs)?, self.peek());
        if !(matches!(relation, b'<' | b'=' | b'>') && self.eat(relation) && self.eat(b'=')) {
            return Err(self.error("expected '==', '>=' or '<='"));
        }
        let rhs = self.affine_sum(inputs)?;
        Ok(match relation {
            b'=' => AffineConstraint::Zero(&lhs - &rhs),
            b'>' => AffineConstraint::NonNegative(&lhs - &rhs),
            _ => AffineConstraint::NonNegative(&rhs - &lhs),
        })
    }

    fn affine_sum(&mut self, inputs: &Inputs<'s>) -> ParseResult<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            let at = self.pos();
            self.eat(sign);
            let term = self.affine_product(inputs)?;
            sum = self.within_depth(if sign == b'+' { &sum + &term } else { &sum - &term }, at)?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &Inputs<'s>) -> ParseResult<AffineExpr> {
        let mut product = self.affine_operand(inputs)?;
        loop {
            let at = self.pos();
            let mut words = [AffineOp::FloorDiv, AffineOp::CeilDiv, AffineOp::Mod].into_iter();
            let op = if self.eat(b'*') {
                Some(AffineOp::Mul)
            } else {
                words.find(|op| self.eat_keyword(op.spelling()))
            };
            let Some(op) = op else { return Ok(product) };
            let rhs = self.affine_operand(inputs)?;
            if !(rhs.is_symbolic() || (op == AffineOp::Mul && product.is_symbolic())) {
                let (side, op) =
                    (if op == AffineOp::Mul { "one side" } else { "the right side" }, op.spelling());
                return Err(self.error_at(
                    at,
                    format_args!("this is not affine: {side} of '{op}' must name no dimension"),
                ));
            }
            product = self.within_depth(AffineExpr::binary(op, &product, &rhs), at)?;
        }
    }

    fn affine_operand(&mut self, inputs: &Inputs<'s>) -> ParseResult<AffineExpr> {
        if self.eat(b'-') {
            return Ok(-&self.nested_value(|p| p.affine_operand(inputs))?);
        }
        if self.eat(b'(') {
            let inner = self.nested_value(|p| p.affine_sum(inputs))?;
            self.expect(b')')?;
            return Ok(inner);
        }
        if self.peek().is_ascii_digit() {
            return self.natural("a constant").map(AffineExpr::constant);
        }
        let start = self.pos();
        let name = self.eat_word().ok_or_else(|| self.error("expected an affine expression"))?;
        inputs.by_name.get(name).cloned().ok_or_else(|| {
            self.error_at(
                start,
                format_args!("'{}' is not a declared dimension or symbol", name.escape_ascii()),
            )
        })
    }

    fn within_depth(&self, expr: AffineExpr, at: Pos) -> ParseResult<AffineExpr> {
        if expr.depth() > MAX_AFFINE_DEPTH {
            let message =
                format_args!("the expression is deeper than the limit of {MAX_AFFINE_DEPTH} operators");
            return Err(self.error_at(at, message));
        }
        Ok(expr)
    }
}

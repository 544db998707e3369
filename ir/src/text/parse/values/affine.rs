//! `affine_map<...>` and `affine_set<...>` behind their keyword, and expressions over values.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::lexer::DIGIT;
use super::{Cursor, ParseResult, Parser, Pos};
use crate::limits::MAX_AFFINE_DEPTH;
use crate::text::{OpParser, OperandList};
use crate::{AffineConstraint, AffineExpr, AffineMap, AffineOp, Attr, AttrKind, IntegerSet};

/// The declared dimensions and symbols.
#[derive(Default)]
struct Inputs<'s> {
    by_name: HashMap<&'s [u8], AffineExpr>,
    dims: u32,
    symbols: u32,
    /// Set where values stand for the inputs, which are then not declared.
    values: Option<ValueInputs<'s>>,
}

#[derive(Default)]
struct ValueInputs<'s> {
    /// By the name, the result number, and whether it is written as a symbol.
    by_name: HashMap<(&'s [u8], &'s [u8], bool), AffineExpr>,
    /// Where each is first named.
    dims: SmallVec<[Cursor; 4]>,
    symbols: SmallVec<[Cursor; 4]>,
    keeps_roles_apart: bool,
}

/// Reads expressions such as `%i + symbol(%n)`, which together make one map.
pub struct AffineValues<'s>(Inputs<'s>);

impl<'s> AffineValues<'s> {
    /// A value keeps the role, dimension or symbol, in which it first occurs.
    pub fn with_one_role_each() -> Self {
        Self(Inputs { values: Some(ValueInputs::default()), ..Inputs::default() })
    }

    /// A value may be both a dimension and a symbol.
    pub fn with_roles_apart() -> Self {
        let values = ValueInputs { keeps_roles_apart: true, ..ValueInputs::default() };
        Self(Inputs { values: Some(values), ..Inputs::default() })
    }

    /// Parses one expression.
    pub fn expr(&mut self, p: &mut OpParser<'s>) -> ParseResult<AffineExpr> {
        p.affine_sum(&mut self.0)
    }

    /// The map with these results, and its operands: the dimensions, then the symbols.
    pub fn finish(self, p: &mut OpParser<'s>, results: Vec<AffineExpr>) -> ParseResult<(Attr, OperandList)> {
        let ValueInputs { dims, symbols, .. } = self.0.values.unwrap_or_default();
        let (end, mut operands) = (p.cursor, OperandList::new());
        for &start in dims.iter().chain(&symbols) {
            p.cursor = start;
            operands.push(p.operand()?);
        }
        p.cursor = end;
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, results);
        Ok((p.ctx().affine_map_attr(map), operands))
    }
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
        let (mut inputs, mut results) = (self.affine_inputs()?, Vec::new());
        self.expect_arrow()?;
        self.delimited(b'(', b')', |p| p.affine_sum(&mut inputs).map(|result| results.push(result)))?;
        let map = AffineMap::new(inputs.dims, inputs.symbols, results);
        Ok(self.ctx.intern_attr(AttrKind::AffineMap(Box::new(map))))
    }

    pub(super) fn integer_set_attr(&mut self) -> ParseResult<Attr> {
        self.expect(b'<')?;
        let (mut inputs, mut constraints) = (self.affine_inputs()?, Vec::new());
        self.expect(b':')?;
        self.delimited(b'(', b')', |p| p.affine_constraint(&mut inputs).map(|next| constraints.push(next)))?;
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

    fn affine_constraint(&mut self, inputs: &mut Inputs<'s>) -> ParseResult<AffineConstraint> {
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

    fn affine_sum(&mut self, inputs: &mut Inputs<'s>) -> ParseResult<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        while let sign @ (b'+' | b'-') = self.peek() {
            let at = self.pos();
            self.eat(sign);
            let term = self.affine_product(inputs)?;
            sum = self.within_depth(if sign == b'+' { &sum + &term } else { &sum - &term }, at)?;
        }
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'s>) -> ParseResult<AffineExpr> {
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

    fn affine_operand(&mut self, inputs: &mut Inputs<'s>) -> ParseResult<AffineExpr> {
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
        if let Some(values) = &mut inputs.values {
            return self.affine_value(values);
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

    /// `%name` or `symbol(%name)`
    fn affine_value(&mut self, values: &mut ValueInputs<'s>) -> ParseResult<AffineExpr> {
        let is_symbol = self.eat_keyword("symbol");
        if is_symbol {
            self.expect(b'(')?;
        }
        if self.peek() != b'%' {
            return Err(self.error("expected an affine expression of values, such as %i + symbol(%n)"));
        }
        let (start, text, end) = (self.cursor, self.text, self.suffix_end()?);
        self.advance_to(end);
        let mut number: &[u8] = b"0";
        if self.peek() == b'#' {
            let digits = self.cursor.offset + 1;
            number = &text[digits..self.end_of(DIGIT, digits)];
            self.advance_to(digits + number.len());
        }
        if is_symbol {
            self.expect(b')')?;
        }
        let key = (&text[start.offset..end], number, is_symbol && values.keeps_roles_apart);
        let input = values.by_name.entry(key).or_insert_with(|| {
            let starts = if is_symbol { &mut values.symbols } else { &mut values.dims };
            let position = starts.len() as u32;
            starts.push(start);
            if is_symbol { AffineExpr::symbol(position) } else { AffineExpr::dim(position) }
        });
        Ok(input.clone())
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

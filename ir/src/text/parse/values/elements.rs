//! `array<...>`, `dense<...>`, `sparse<...>` and `dense_resource<...>`, behind their keyword.
//!
//! The type of the elements follows them. So a literal is read twice, first for its shape and then for its
//! values, and no list of tokens is kept.

use smallvec::SmallVec;

use super::{Cursor, ParseResult, Parser, Pos};
use crate::builtin::{ElementLayout, Scalar};
use crate::num::Int;
use crate::{Attr, AttrKind, DYNAMIC, DenseArray, DenseElements, Shape, Signedness, Type, TypeKind};

/// What the first reading of a literal finds.
struct Literal {
    start: Cursor,
    /// Empty for a single element.
    shape: Shape,
    /// Numbers, strings and booleans. A complex number has two.
    scalars: usize,
}

impl<'s> Parser<'s> {
    pub(super) fn dense_array(&mut self) -> ParseResult<Attr> {
        self.expect(b'<')?;
        let (start, element) = (self.pos(), self.ty()?);
        let scalar = Scalar::of(self.ctx, element)
            .filter(|scalar| element != Type::INDEX && (scalar.width() == 1 || scalar.width() % 8 == 0))
            .ok_or_else(|| self.error_at(start, "an array holds i1, or integers or floats of whole bytes"))?;
        // mlir-opt takes either range here, whatever the type's signedness.
        let scalar = match scalar {
            Scalar::Int { width, .. } => Scalar::Int { width, signedness: Signedness::Signless },
            float => float,
        };
        let mut bytes = SmallVec::new();
        if !self.eat(b'>') {
            self.expect(b':')?;
            let mut value = Vec::new();
            self.list(|p| {
                if scalar.width() == 1 && !matches!(p.peek_word(), b"true" | b"false") {
                    return Err(p.error("expected 'true' or 'false'"));
                }
                p.check_expansion(bytes.len(), start)?;
                value.clear();
                p.scalar(scalar, &mut value).map(|()| bytes.extend_from_slice(&value))
            })?;
            self.expect(b'>')?;
        }
        let count = bytes.len() / scalar.size();
        self.intern_numbers(AttrKind::DenseArray(DenseArray { element, bytes }), count, scalar.size(), start)
    }

    pub(super) fn dense_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.pos();
        self.expect(b'<')?;
        let literal = if self.peek() == b'>' { self.empty_literal() } else { self.literal()? };
        self.expect(b'>')?;
        let ty = self.static_type(known)?;
        self.elements(&literal, ty, start)
    }

    pub(super) fn dense_resource_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        self.expect(b'<')?;
        let name = self.ctx.ident(self.word_or_string()?);
        self.expect(b'>')?;
        let ty = self.shaped_type(known)?;
        Ok(self.ctx.intern_attr(AttrKind::DenseResource { ty, name }))
    }

    pub(super) fn sparse_attr(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let (ctx, start) = (self.ctx, self.pos());
        self.expect(b'<')?;
        let (indices, values) = if self.peek() == b'>' {
            (self.empty_literal(), self.empty_literal())
        } else {
            let indices = self.literal()?;
            self.expect(b',')?;
            (indices, self.literal()?)
        };
        self.expect(b'>')?;
        let ty = self.static_type(known)?;
        let (shape, element) = (ctx.shape(ty).unwrap_or_default(), ctx.element_type(ty).unwrap_or(ty));
        let or_shape = |literal: &Literal, implied: &[i64]| {
            if literal.shape.is_empty() { implied.into() } else { literal.shape.clone() }
        };
        let index_shape: Shape = or_shape(&indices, &[indices.scalars.min(1) as i64, shape.len() as i64]);
        let value_shape: Shape = or_shape(&values, &index_shape[..1]);
        let fits = match index_shape[..] {
            [count] => shape.len() == 1 && value_shape[..] == [count],
            [count, rank] => shape.len() as i64 == rank && value_shape[..] == [count],
            _ => false,
        };
        let tensor = |shape, element| ctx.intern_type(TypeKind::Tensor { shape, element, encoding: None });
        let indices = self.elements(&indices, tensor(index_shape, Type::I64), start)?;
        let values = self.elements(&values, tensor(value_shape, element), start)?;
        if !fits {
            return Err(self.error_at(
                start,
                "a sparse literal needs one list of indices, as long as its type's rank, for each value",
            ));
        }
        let stored = ctx.as_dense(indices).and_then(|indices| indices.ints(ctx)).unwrap_or_default();
        let mut pairs = stored.iter().cycle().zip(shape.iter().cycle()).take(stored.len().max(shape.len()));
        if pairs.any(|(index, &size)| !index.to_i64().is_some_and(|index| (0..size).contains(&index))) {
            return Err(self.error_at(start, "an index of the sparse literal is outside its type's shape"));
        }
        Ok(ctx.intern_attr(AttrKind::Sparse { ty, indices, values }))
    }

    fn shaped_type(&mut self, known: Option<Type>) -> ParseResult<Type> {
        if known.is_none() {
            self.expect(b':')?;
        }
        let start = self.pos();
        let ty = known.map_or_else(|| self.ty(), Ok)?;
        match self.ctx.element_type(ty) {
            Some(_) => Ok(ty),
            None => Err(self.error_at(start, "elements need a vector, tensor or memref type")),
        }
    }

    fn static_type(&mut self, known: Option<Type>) -> ParseResult<Type> {
        let (start, ty) = (self.pos(), self.shaped_type(known)?);
        match self.ctx.shape(ty) {
            Some(shape) if !shape.contains(&DYNAMIC) => Ok(ty),
            _ => Err(self.error_at(start, "elements need a type whose shape is static")),
        }
    }

    fn empty_literal(&self) -> Literal {
        Literal { start: self.cursor, shape: Shape::new(), scalars: 0 }
    }

    fn literal(&mut self) -> ParseResult<Literal> {
        let mut literal = self.empty_literal();
        literal.shape = self.skip_elements(&mut literal.scalars)?;
        literal.shape.reverse();
        Ok(literal)
    }

    /// Skips an element or a list, and gives its shape with the innermost size first.
    fn skip_elements(&mut self, scalars: &mut usize) -> ParseResult<Shape> {
        if self.peek() != b'[' {
            let complex = self.eat(b'(');
            self.skip_scalar()?;
            if complex {
                self.expect(b',')?;
                self.skip_scalar()?;
                self.expect(b')')?;
            }
            self.count_number(*scalars >> usize::from(complex));
            *scalars += 1 + usize::from(complex);
            return Ok(Shape::new());
        }
        let (mut shape, mut count) = (Shape::new(), 0);
        self.nested_value(|p| {
            p.delimited(b'[', b']', |p| {
                let inner = p.skip_elements(scalars)?;
                if count == 0 {
                    shape = inner;
                } else if inner != shape {
                    return Err(p.error("the items of this list differ in shape"));
                }
                count += 1;
                Ok(())
            })
        })?;
        shape.push(count);
        Ok(shape)
    }

    fn skip_scalar(&mut self) -> ParseResult<()> {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'-' | b'0'..=b'9' => self.number("a number").map(drop),
            _ if self.eat_keyword("true") || self.eat_keyword("false") => Ok(()),
            _ => Err(self.error("expected a number, a string, 'true' or 'false'")),
        }
    }

    /// Reads a literal again, now that its type is known.
    fn elements(&mut self, literal: &Literal, ty: Type, at: Pos) -> ParseResult<Attr> {
        if !literal.shape.is_empty() && self.ctx.shape(ty) != Some(&literal.shape) {
            let (shape, ty) = (&literal.shape, self.ctx.type_to_string(ty));
            return Err(
                self.error_at(at, format_args!("elements of shape {shape:?} cannot have the type '{ty}'"))
            );
        }
        let behind = std::mem::replace(&mut self.cursor, literal.start);
        let layout = ElementLayout::of(self.ctx, ty);
        let elements = match layout {
            Some(layout) if self.peek() == b'"' => self.hex_elements(layout, ty, at)?,
            Some(layout) => {
                self.check_count(literal, 1 + u64::from(layout.complex), ty, at)?;
                let size = literal.scalars.saturating_mul(layout.scalar.size());
                self.check_expansion(size, at)?;
                let mut bytes = Vec::with_capacity(size);
                self.each_scalar(literal, |p| p.scalar(layout.scalar, &mut bytes))?;
                DenseElements::of_numbers(ty, layout.size(), bytes)
            }
            None => {
                self.check_count(literal, 1, ty, at)?;
                let mut strings = Vec::with_capacity(literal.scalars);
                self.each_scalar(literal, |p| p.string().map(|string| strings.push(p.ctx.ident(string))))?;
                DenseElements::of_strings(ty, strings)
            }
        };
        self.cursor = behind;
        let size = layout.map_or(0, |layout| layout.scalar.size());
        self.intern_numbers(AttrKind::Dense(elements), literal.scalars, size, at)
    }

    fn check_count(&self, literal: &Literal, per_element: u64, ty: Type, at: Pos) -> ParseResult<()> {
        let (found, count) = (literal.scalars as u64, self.ctx.element_count(ty).unwrap_or(u64::MAX));
        let wanted =
            if literal.shape.is_empty() && found > 0 { 1 } else { count }.saturating_mul(per_element);
        if found != wanted {
            let ty = self.ctx.type_to_string(ty);
            return Err(
                self.error_at(at, format_args!("the literal has {found} values, but '{ty}' needs {wanted}"))
            );
        }
        Ok(())
    }

    fn each_scalar(
        &mut self,
        literal: &Literal,
        mut read: impl FnMut(&mut Self) -> ParseResult<()>,
    ) -> ParseResult<()> {
        for passed in 0..literal.scalars {
            self.count_number(passed);
            while matches!(self.peek(), b'[' | b']' | b'(' | b')' | b',') {
                self.advance_to(self.cursor.offset + 1);
            }
            read(self)?;
        }
        Ok(())
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar, into: &mut Vec<u8>) -> ParseResult<()> {
        if let word @ (b"true" | b"false") = self.peek_word() {
            if scalar.width() != 1 {
                return Err(self.error("'true' and 'false' need the element type i1"));
            }
            self.eat_word();
            Scalar::store_int(&Int::from_bool(word == b"true"), into);
            return Ok(());
        }
        let number = self.number("a number")?;
        match scalar {
            Scalar::Int { width, signedness } => {
                Scalar::store_int(&self.int_value(number, width, signedness)?, into)
            }
            Scalar::Float(format) => Scalar::store_float(self.float_value(number, format)?, into),
        }
        Ok(())
    }

    fn hex_elements(&mut self, layout: ElementLayout, ty: Type, at: Pos) -> ParseResult<DenseElements> {
        let (start, text) = (self.pos(), self.string()?);
        let mut bytes =
            text.strip_prefix(b"0x").and_then(|digits| self.decode_hex(digits)).ok_or_else(|| {
                self.error_at(start, "numbers in a string are written as '0x' and pairs of hex digits")
            })?;
        let (count, length) = (self.ctx.element_count(ty).unwrap_or(u64::MAX), bytes.len() as u64);
        let fits = if !layout.packs_bits() {
            bytes.len() == layout.size() || count.checked_mul(layout.size() as u64) == Some(length)
        } else if length == count.div_ceil(8) {
            bytes = (0..count as usize).map(|bit| bytes[bit / 8] >> (bit % 8)).collect();
            true
        } else {
            matches!(bytes[..], [0 | 0xFF])
        };
        if !fits {
            let ty = self.ctx.type_to_string(ty);
            return Err(
                self.error_at(at, format_args!("{length} bytes are neither one element of '{ty}' nor all"))
            );
        }
        let size = layout.scalar.size();
        let padding = size as u32 * 8 - layout.scalar.width();
        if padding > 0 {
            bytes.chunks_mut(size).for_each(|value| value[size - 1] &= (0xFF_u32 >> padding) as u8);
        }
        Ok(DenseElements::of_numbers(ty, layout.size(), bytes))
    }
}

//! Types.

use smallvec::SmallVec;

use super::definitions::Value;
use super::lexer::{DIGIT, WORD, is};
use super::{ParseResult, Parser, Pos};
use crate::builtin::Container;
use crate::definition::Roles;
use crate::num::FloatFormat;
use crate::{Attr, AttrKind, DYNAMIC, Shape, Signedness, Type, TypeKind, TypeList};

/// How far to look for the end of a type in the hope of having seen its text before.
const LONGEST_REMEMBERED_TYPE: usize = 256;

impl<'s> Parser<'s> {
    /// Parses a type.
    #[inline(always)]
    pub fn ty(&mut self) -> ParseResult<Type> {
        let start = self.cursor.offset;
        let (ty, length, next) = match self.text[start..] {
            [b'i', b'3', b'2', next, ..] => (Type::I32, 3, next),
            [b'i', b'6', b'4', next, ..] => (Type::I64, 3, next),
            [b'i', b'1', b'6', next, ..] => (Type::I16, 3, next),
            [b'i', b'1', next, ..] => (Type::I1, 2, next),
            [b'i', b'8', next, ..] => (Type::I8, 2, next),
            [b'i', b'n', b'd', b'e', b'x', next, ..] => (Type::INDEX, 5, next),
            [b'f', b'3', b'2', next, ..] => (Type::F32, 3, next),
            [b'f', b'6', b'4', next, ..] => (Type::F64, 3, next),
            _ => return self.uncommon_type(),
        };
        if is(WORD, next) {
            return self.uncommon_type();
        }
        self.advance_to(start + length);
        Ok(ty)
    }

    /// Whether the next token can start a type.
    pub fn at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), b'(' | b'!') || has_parameters(word) || scalar_kind(word).is_some()
    }

    /// Parses one or more types between commas.
    #[inline]
    pub fn types(&mut self, into: &mut TypeList) -> ParseResult<()> {
        self.list(|p| p.ty().map(|ty| into.push(ty)))
    }

    /// Parses what follows `->`: one type that is not a function, or any number in parentheses.
    #[inline]
    pub fn result_types(&mut self, into: &mut TypeList) -> ParseResult<()> {
        if self.peek() == b'(' {
            self.enclosed_types(b'(', b')', into)
        } else {
            self.ty().map(|ty| into.push(ty))
        }
    }

    /// Parses `(inputs) -> results`, or an alias of that, without interning it.
    #[inline]
    pub fn signature(&mut self, inputs: &mut TypeList, results: &mut TypeList) -> ParseResult<()> {
        if self.peek() == b'(' {
            self.enclosed_types(b'(', b')', inputs)?;
            self.expect_arrow()?;
            return self.result_types(results);
        }
        let (start, ty) = (self.pos(), self.ty()?);
        let parts = self.ctx.signature(ty).ok_or_else(|| self.error_at(start, "expected a function type"))?;
        inputs.extend_from_slice(parts.0);
        results.extend_from_slice(parts.1);
        Ok(())
    }

    fn enclosed_types(&mut self, open: u8, close: u8, into: &mut TypeList) -> ParseResult<()> {
        self.delimited(open, close, |p| p.ty().map(|ty| into.push(ty)))
    }

    #[inline(never)]
    fn uncommon_type(&mut self) -> ParseResult<Type> {
        let value = match self.peek() {
            b'!' => self.alias_or_dialect_value(None)?,
            b'(' => return self.nested_value(Self::function_type),
            _ => {
                let (start, word) = (self.pos(), self.peek_word());
                if !has_parameters(word) {
                    let kind = scalar_kind(word).ok_or_else(|| self.expected("a type"))?;
                    self.advance_to(start.0 + word.len());
                    return self.checked_type(kind, start);
                }
                let end = self.guess_end(start.0 + word.len());
                match self.eat_known(end)? {
                    Some(known) => known,
                    None => self.remembering(end, |p| p.parameterized_type(word).map(Value::Type))?,
                }
            }
        };
        let Value::Type(ty) = value else {
            unreachable!("only texts that start with '#' mean something else")
        };
        Ok(ty)
    }

    /// Where the `<...>` that starts at `open` seems to end.
    #[inline]
    fn guess_end(&self, open: usize) -> usize {
        let window = &self.text[open..self.text.len().min(open + LONGEST_REMEMBERED_TYPE)];
        let mut depth = 0;
        for (index, &byte) in window.iter().enumerate() {
            match byte {
                b'<' => depth += 1,
                b'>' if index > 0 && window[index - 1] == b'-' => {}
                b'>' if depth <= 1 => return open + index + 1,
                b'>' => depth -= 1,
                _ => {}
            }
        }
        open
    }

    fn function_type(&mut self) -> ParseResult<Type> {
        let (mut inputs, mut results) = (TypeList::new(), TypeList::new());
        self.signature(&mut inputs, &mut results)?;
        Ok(self.ctx.intern_type(TypeKind::Function { inputs, results }))
    }

    fn parameterized_type(&mut self, word: &[u8]) -> ParseResult<Type> {
        let start = self.pos();
        self.advance_to(start.0 + word.len());
        if word == b"tuple" {
            let mut types = TypeList::new();
            self.enclosed_types(b'<', b'>', &mut types)?;
            return Ok(self.ctx.intern_type(TypeKind::Tuple(types)));
        }
        self.expect(b'<')?;
        let kind = match word {
            b"memref" => self.memref()?,
            b"tensor" => self.tensor()?,
            b"vector" => self.vector()?,
            _ => TypeKind::Complex(self.element_type(Container::Complex)?),
        };
        self.expect(b'>')?;
        self.checked_type(kind, start)
    }

    fn checked_type(&self, kind: TypeKind, start: Pos) -> ParseResult<Type> {
        kind.check(self.ctx).map_err(|message| self.error_at(start, message))?;
        Ok(self.ctx.intern_type(kind))
    }

    fn element_type(&mut self, container: Container) -> ParseResult<Type> {
        let (start, element) = (self.pos(), self.ty()?);
        container.check_element(self.ctx, element).map_err(|message| self.error_at(start, message))?;
        Ok(element)
    }

    fn vector(&mut self) -> ParseResult<TypeKind> {
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::new());
        while self.peek() == b'[' || is(DIGIT, self.peek()) {
            let bracketed = self.eat(b'[');
            shape.push(self.size()?);
            scalable.push(bracketed);
            if bracketed {
                self.expect(b']')?;
            }
            self.expect(b'x')?;
        }
        Ok(TypeKind::Vector { shape, scalable, element: self.ty()? })
    }

    fn tensor(&mut self) -> ParseResult<TypeKind> {
        let (shape, element) = (self.shape()?, self.element_type(Container::Tensor)?);
        let encoding = if self.eat(b',') && self.at_attr() { Some(self.attr()?) } else { None };
        match shape {
            Some(shape) => Ok(TypeKind::Tensor { shape, element, encoding }),
            None if encoding.is_some() => Err(self.error("an unranked tensor cannot have an encoding")),
            None => Ok(TypeKind::UnrankedTensor { element }),
        }
    }

    fn memref(&mut self) -> ParseResult<TypeKind> {
        let (shape, element) = (self.shape()?, self.element_type(Container::MemRef)?);
        let (mut layout, mut memory_space) = (None, None::<Attr>);
        while self.eat(b',') {
            let attr = self.attr()?;
            let is_layout = match self.ctx.attr_kind(attr) {
                AttrKind::Structured(value) => {
                    self.ctx.definition_of(value).roles().contains(Roles::MEMREF_LAYOUT)
                }
                kind => matches!(kind, AttrKind::AffineMap(_) | AttrKind::Strided { .. }),
            };
            match memory_space.map(|earlier| self.ctx.attr_kind(earlier)) {
                _ if is_layout && shape.is_none() => {
                    return Err(self.error("an unranked memref has no layout"));
                }
                Some(_) if is_layout => return Err(self.error("the layout goes before the memory space")),
                None if is_layout => layout = Some(attr),
                None => memory_space = Some(attr),
                // Only what follows tells a dialect's layout from a dialect's memory space.
                Some(AttrKind::Opaque { .. }) if layout.is_none() && shape.is_some() => {
                    layout = memory_space.replace(attr);
                }
                Some(_) => return Err(self.error("a memref has only one memory space")),
            }
        }
        Ok(match shape {
            Some(shape) => TypeKind::MemRef { shape, element, layout, memory_space },
            None => TypeKind::UnrankedMemRef { element, memory_space },
        })
    }

    /// Parses `2x?x`, or gives `None` for `*x`.
    fn shape(&mut self) -> ParseResult<Option<Shape>> {
        if self.eat(b'*') {
            self.expect(b'x')?;
            return Ok(None);
        }
        self.dimensions().map(Some)
    }

    /// Parses sizes that each end in `x`, such as `2x?x`. There may be none.
    pub fn dimensions(&mut self) -> ParseResult<Shape> {
        let mut shape = Shape::new();
        while self.peek() == b'?' || is(DIGIT, self.peek()) {
            shape.push(if self.eat(b'?') { DYNAMIC } else { self.size()? });
            self.expect(b'x')?;
        }
        Ok(shape)
    }

    /// Sizes are always decimal: `0xf32` is a size and an element type.
    pub(crate) fn size(&mut self) -> ParseResult<i64> {
        let (start, end) = (self.cursor.offset, self.end_of(DIGIT, self.cursor.offset));
        let size = decimal(&self.text[start..end]).ok_or_else(|| self.error("expected a size below 2^63"))?;
        self.advance_to(end);
        Ok(size)
    }
}

#[inline]
fn has_parameters(word: &[u8]) -> bool {
    matches!(word, b"memref" | b"tensor" | b"vector" | b"complex" | b"tuple")
}

/// The type that is spelled as this one word. An integer type may be too wide.
fn scalar_kind(word: &[u8]) -> Option<TypeKind> {
    let (signedness, digits) = match word {
        b"index" => return Some(TypeKind::Index),
        b"none" => return Some(TypeKind::None),
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return FloatFormat::from_name(word).map(TypeKind::Float),
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
        .then(|| TypeKind::Integer { width: decimal(digits).unwrap_or(u32::MAX), signedness })
}

fn decimal<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

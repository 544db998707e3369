//! The text of an op is kept with gaps for its names, and serves for all ops with its likeness.
//!
//! ```text
//! llvm.store %3, %7 {alignment = 4 : i64} : i32, !llvm.ptr
//! llvm.store __, __ {alignment = 4 : i64} : i32, !llvm.ptr      gaps: operand 0, operand 1
//! ```

use std::ops::Range;

use smallvec::SmallVec;

use super::OpPrinter;
use crate::definition::Traits;
use crate::intern::{WordMap, Words};
use crate::{Block, Body, Op, Value};

/// A longer text is rarely repeated.
const LONGEST_TEXT: usize = 2048;
/// Text is copied in pieces of this many bytes and then cut, which is faster than a copy of any length.
const PIECE: usize = 32;

/// What one thread has learnt while it printed one module, whose options and aliases the texts depend on.
#[derive(Default)]
pub(super) struct Templates {
    likeness: Words,
    known: WordMap<Box<[Piece]>>,
}

/// Text, and what follows it.
struct Piece {
    bytes: [u8; PIECE],
    len: u8,
    gap: Gap,
}

#[derive(Clone, Copy)]
enum Gap {
    None,
    Operand(u8),
    Successor(u8),
}

#[derive(Clone, Copy)]
pub(super) enum Name {
    Value(Value),
    Block(Block),
}

/// Where names have been written.
pub(super) type Written = SmallVec<[(Range<usize>, Name); 4]>;

impl OpPrinter<'_> {
    /// Writes what [`Self::form`] would, if the op is one that can have a template.
    #[inline(always)]
    pub(super) fn by_template(&mut self, op: Op) -> bool {
        let (body, info) = (self.body, self.body.info(op));
        let (Some(names), Some(templates)) = (self.names, &mut self.templates) else { return false };
        let prints_alike = self.writer.options.generic
            || (info.layout(body.ctx()).is_none_or(|layout| layout.prints_alike)
                // The name of an op of the default dialect is shortened.
                && info.bytes.get(self.default_dialect.len()) != Some(&b'.'));
        if !prints_alike
            || !body.regions(op).is_empty()
            || info.traits().contains(Traits::SYMBOL)
            || body.likeness(op, &mut templates.likeness).is_none()
        {
            return false;
        }
        let Some(pieces) = templates.known.get(&templates.likeness) else {
            self.write_and_learn(op);
            return true;
        };
        let (out, operands) = (&mut self.writer.out, body.operands(op));
        let start = out.len();
        for piece in pieces {
            let end = out.len() + usize::from(piece.len);
            out.extend_from_slice(&piece.bytes);
            out.truncate(end);
            match piece.gap {
                Gap::None => {}
                Gap::Operand(number) => {
                    operands.get(number.into()).into_iter().for_each(|it| names.write_value(it, out))
                }
                Gap::Successor(number) => body
                    .successors(op)
                    .get(number.into())
                    .into_iter()
                    .for_each(|it| names.write_block(it, out)),
            }
        }
        debug_assert!(self.is_form_of(op, start), "'{}' is not self-contained", info.name());
        true
    }

    fn is_form_of(&mut self, op: Op, start: usize) -> bool {
        let filled = self.writer.out.split_off(start);
        self.form(op);
        self.writer.out[start..] == filled
    }

    #[inline(always)]
    pub(super) fn note_name(&mut self, start: usize, name: Name) {
        if let Some(written) = &mut self.written {
            written.push((start..self.writer.out.len(), name));
        }
    }

    #[inline(never)]
    fn write_and_learn(&mut self, op: Op) {
        let (start, deferred) = (self.writer.out.len(), self.writer.deferred_count());
        let Some(templates) = self.templates.take() else { return };
        self.written = Some(Written::new());
        self.form(op);
        let (written, out) = (self.written.take().unwrap_or_default(), &self.writer.out);
        let is_plain_line = out.len() - start <= LONGEST_TEXT
            && !out[start..].contains(&b'\n')
            && self.writer.deferred_count() == deferred;
        if is_plain_line && let Some(pieces) = pieces(self.body, op, out, start, &written) {
            templates.known.insert(&templates.likeness, pieces);
        }
        self.templates = Some(templates);
    }
}

/// Fails if the op has a value or a block twice: which of the two a gap stands for is then not known.
fn pieces(body: &Body, op: Op, out: &[u8], mut start: usize, written: &Written) -> Option<Box<[Piece]>> {
    let mut pieces = Vec::with_capacity(written.len() + (out.len() - start).div_ceil(PIECE));
    let mut add = |text: &[u8], gap: Gap| {
        let (whole, rest) = text.as_chunks::<PIECE>();
        pieces.extend(whole.iter().map(|&bytes| Piece { bytes, len: PIECE as u8, gap: Gap::None }));
        let mut bytes = [0; PIECE];
        bytes[..rest.len()].copy_from_slice(rest);
        pieces.push(Piece { bytes, len: rest.len() as u8, gap });
    };
    for (place, name) in written {
        let gap = match *name {
            Name::Value(value) => Gap::Operand(only_place(body.operands(op), value)?),
            Name::Block(block) => Gap::Successor(only_place(body.successors(op), block)?),
        };
        add(&out[start..place.start], gap);
        start = place.end;
    }
    add(&out[start..], Gap::None);
    Some(pieces.into())
}

fn only_place<T: PartialEq>(list: impl Iterator<Item = T>, wanted: T) -> Option<u8> {
    let mut places = list.zip(0..).filter(|(item, _)| *item == wanted);
    places.next().filter(|_| places.next().is_none()).map(|(_, place)| place)
}

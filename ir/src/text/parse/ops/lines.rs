//! Lines that differ from an earlier one only in the names of their values, as most lines of a program do.
//!
//! ```text
//! %7 = arith.cmpi slt, %3, %c10 : i32
//!      |---- head ----|        |tail|
//! ```
//!
//! The head and the tail are a line's *shape*. Once a [flat](crate::def::flat) op has been parsed from a shape, the
//! next line with that shape only has its operands looked up.

use wide::{i8x16, u8x16, u64x2};

use super::OpParser;
use super::names::Name;
use crate::definition::OpInfo;
use crate::definition::flat::{POSITIONS, PROPS};
use crate::text::parse::values::Cursor;
use crate::{Attr, Block, Loc, Op, Type, Value};

/// The room for a head and for a tail, in vectors of 16 bytes.
const HEAD: usize = 3;
const TAIL: usize = 2;
const SLOT_BITS: u32 = 10;

/// The head and the tail, each filled up with zeros.
type Shape = [u8x16; HEAD + TAIL];

/// The rest of a line behind `%name =`.
pub(super) struct Line {
    shape: Shape,
    /// Where each operand's name starts and ends.
    names: [(usize, usize); POSITIONS],
    operands: usize,
    end: usize,
}

#[derive(Clone, Copy)]
struct Known<'s> {
    shape: Shape,
    info: &'s OpInfo,
    operands: u8,
    /// Of the operands, and then of the result.
    types: [Type; POSITIONS],
    props: [Option<Attr>; PROPS],
}

/// The latest shape for each hash.
#[derive(Default)]
pub(super) struct KnownLines<'s> {
    slots: Vec<Option<Known<'s>>>,
    lines: usize,
}

impl<'s> OpParser<'s> {
    /// Takes `%name = ` in its usual spelling. Otherwise it takes nothing.
    #[inline(always)]
    pub(super) fn usual_result(&mut self) -> Option<Name> {
        let start = self.cursor.offset;
        let window: &[u8; 21] = self.text.get(start..)?.first_chunk()?;
        let bytes = u8x16::new(*window[1..].first_chunk()?);
        let within = |bytes: u8x16, least: u8, most: u8| at_most(bytes - u8x16::splat(least), most - least);
        let digits = within(bytes, b'0', b'9');
        let word = digits | within(bytes | u8x16::splat(0x20), b'a', b'z') | bytes.cmp_eq(u8x16::splat(b'_'));
        let length =
            (bits(if window[1].is_ascii_digit() { digits } else { word }) as u16).trailing_ones() as usize;
        if window[0] != b'%'
            || length == 0
            || !matches!(window[1 + length..], [b' ', b'=', b' ', b'"' | b'a'..=b'z', ..])
        {
            return None;
        }
        (self.cursor.previous_end, self.cursor.offset) = (start + length + 3, start + length + 4);
        Some(self.name_between(start, start + 1 + length))
    }

    /// Splits up the rest of the line, if it is short enough and has its operands in one list.
    #[inline(always)]
    pub(super) fn line(&self) -> Option<Line> {
        let (text, mut names, mut operands) = (self.text, [(0, 0); POSITIONS], 0);
        if self.recent.lines.slots.is_empty() {
            return None;
        }
        let mut shape = [u8x16::ZERO; HEAD + TAIL];
        let mut end = copy_until_operand::<HEAD>(text, self.cursor.offset, shape.first_chunk_mut()?)?;
        if self.byte_at(end) == b'%' {
            loop {
                let bytes = u8x16::new(*text.get(end..)?.first_chunk()?);
                let stops = at_most(bytes, b' ') | bytes.cmp_eq(u8x16::splat(b','));
                let length = Some(bits(stops).trailing_zeros() as usize).filter(|it| (2..16).contains(it))?;
                *names[..POSITIONS - 1].get_mut(operands)? = (end + 1, end + length);
                (operands, end) = (operands + 1, end + length);
                if !matches!(text[end..], [b',', b' ', b'%', ..]) {
                    break;
                }
                end += 2;
            }
            end = copy_until_operand::<TAIL>(text, end, shape.last_chunk_mut()?)?;
        }
        Some(Line { shape, names, operands, end })
    }

    /// Reads a line of a known shape into `block`, and gives its result. Otherwise it takes nothing.
    #[inline(always)]
    pub(super) fn repeated_line(&mut self, line: &Line, loc: Loc, block: Block) -> Option<Value> {
        let known = self.recent.lines.slots.get(line.slot())?.as_ref()?;
        let differences =
            (0..HEAD + TAIL).fold(u8x16::ZERO, |all, at| all | (known.shape[at] ^ line.shape[at]));
        if bits(differences.cmp_eq(u8x16::ZERO)) != 0xFFFF || usize::from(known.operands) != line.operands {
            return None;
        }
        let (Known { info, types, props, .. }, mut values) = (*known, [None; POSITIONS]);
        for position in (0..line.operands).map(|position| position % POSITIONS) {
            let (start, end) = line.names[position];
            let value =
                self.value_named(start, end).filter(|&value| self.body.ty(value) == types[position])?;
            values[position] = Some(value);
        }
        self.check_room(1).ok()?;
        self.start_next_op(line.end)?;
        let ty = types[line.operands % POSITIONS];
        let op = self.body.append_flat(block, info, loc, values.get(..line.operands)?, ty, &props);
        Some(self.body.result(op, 0))
    }

    /// Moves on from the token that ends at `end`, unless the op might go on, as with a type, a dictionary or `loc`.
    #[inline(always)]
    fn start_next_op(&mut self, end: usize) -> Option<()> {
        let starts_anew = |byte| matches!(byte, b'%' | b'}' | b'a'..=b'k' | b'm'..=b'z');
        if let Some(window @ [b'\n', ..]) = self.text.get(end..)?.first_chunk::<18>() {
            let spaces = bits(u8x16::new(*window[1..].first_chunk()?).cmp_eq(u8x16::splat(b' ')));
            let indent = (spaces as u16).trailing_ones() as usize;
            if starts_anew(window[1 + indent]) {
                let line = self.cursor.line + 1;
                self.cursor =
                    Cursor { offset: end + 1 + indent, line, line_start: end + 1, previous_end: end };
                return Some(());
            }
        }
        let start = self.cursor;
        self.advance_to(end);
        if !starts_anew(self.peek()) {
            self.cursor = start;
            return None;
        }
        Some(())
    }

    /// Notes the flat op that was just read, from the text that `line` was split from at `loc`.
    #[inline(never)]
    pub(super) fn learn_line(&mut self, line: Option<&Line>, info: &'s OpInfo, op: Op, loc: Loc) {
        let (lines, body) = (&mut self.recent.lines, &*self.body);
        lines.lines += 1;
        if lines.lines == body.ctx().thresholds().lines_before_memory {
            lines.slots = vec![None; 1 << SLOT_BITS];
        }
        let is_whole = |line: &&Line| line.end == self.parser.cursor.previous_end && body.loc(op) == loc;
        let Some(line) = line.filter(is_whole).filter(|line| line.operands == body.operands(op).len()) else {
            return;
        };
        let syntax = info.layout(body.ctx()).and_then(|layout| layout.flat.as_ref()?.syntax.as_ref());
        if !syntax.is_some_and(|syntax| syntax.has_operands_in_order) || line.depends_on_its_place(info) {
            return;
        }
        // What was taken for a name may be more than one, as in `%b:i32`, and the rest is then missing from the shape.
        for (position, &(start, end)) in line.names[..line.operands].iter().enumerate() {
            if self.value_named(start, end) != Some(self.body.operand(op, position)) {
                return;
            }
        }
        let (body, mut types, mut props) = (&*self.body, [Type::NONE; POSITIONS], [None; PROPS]);
        types
            .iter_mut()
            .zip(body.operand_types(op).chain(body.result_types(op)))
            .for_each(|(to, ty)| *to = ty);
        props.iter_mut().zip(body.props(op)).for_each(|(to, prop)| *to = prop);
        self.recent.lines.slots[line.slot()] =
            Some(Known { shape: line.shape, info, operands: line.operands as u8, types, props });
    }
}

impl Line {
    #[inline(always)]
    fn slot(&self) -> usize {
        let words: [u64x2; HEAD + TAIL] = bytemuck::cast(self.shape);
        let [low, high] = words.into_iter().fold(u64x2::ZERO, |sum, word| sum + sum + word).to_array();
        ((low ^ high.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
    }

    /// A short name needs its default dialect and an alias its definition. Strings and comments may hold a `%`.
    fn depends_on_its_place(&self, info: &OpInfo) -> bool {
        let has = |byte| self.shape.iter().any(|bytes| bits(bytes.cmp_eq(u8x16::splat(byte))) != 0);
        !bytemuck::cast_slice(&self.shape).starts_with(&info.bytes) || b"#!\"/".iter().copied().any(has)
    }
}

/// Copies the text from `start` up to a `%` or a control character, and says where that is.
#[inline(always)]
fn copy_until_operand<const N: usize>(text: &[u8], start: usize, to: &mut [u8x16; N]) -> Option<usize> {
    const ROOM: usize = 16 * HEAD;
    static ONES_THEN_ZEROS: [[u8; ROOM]; 2] = [[0xFF; ROOM], [0; ROOM]];
    let vectors = text.get(start..)?.as_chunks::<16>().0.first_chunk::<N>()?.map(u8x16::new);
    let stops = vectors.iter().rev().fold(0, |stops, &bytes| {
        stops << 16 | u64::from(bits(at_most(bytes, b' ' - 1) | bytes.cmp_eq(u8x16::splat(b'%'))))
    });
    let length = Some(stops.trailing_zeros() as usize).filter(|&length| length < 16 * N)?;
    let masks = ONES_THEN_ZEROS.as_flattened()[ROOM - length..].as_chunks::<16>().0;
    *to = std::array::from_fn(|at| vectors[at] & u8x16::new(masks[at]));
    Some(start + length)
}

#[inline(always)]
pub(super) fn at_most(bytes: u8x16, most: u8) -> u8x16 {
    bytes.min(u8x16::splat(most)).cmp_eq(bytes)
}

/// A bit for each byte that a comparison has set.
#[inline(always)]
pub(super) fn bits(compared: u8x16) -> u32 {
    bytemuck::cast::<_, i8x16>(compared).move_mask() as u32
}

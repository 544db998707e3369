//! Lines that differ from an earlier one only in the names of their values and blocks, as most lines of a program do.
//!
//! ```text
//! %7 = llvm.getelementptr %3[%c10] : (!llvm.ptr, i64) -> !llvm.ptr, f32 loc(#loc5)
//!      |------------------| ||    |-----------------------------------|
//! ```
//!
//! The text between the names is a line's *shape*. Once an op has been parsed from a shape, the next line with that
//! shape only has its names looked up.

use hashbrown::HashTable;
use wide::{i8x16, u8x16, u64x2};

use super::OpParser;
use super::names::Name;
use crate::definition::OpInfo;
use crate::text::ParseResult;
use crate::text::parse::values::Cursor;
use crate::text::parse::values::lexer::{self, SUFFIX};
use crate::{Attr, Block, Loc, Op, OpParts, OpSpec, TypeList, UNREALIZED_CAST, Value};

/// The room for a shape, in vectors of 16 bytes, and for its names.
const VECTORS: usize = 32;
const NAMES: usize = 16;
const SUCCESSORS: usize = 2;
/// With this many shapes the table starts afresh, so that it stays in cache.
const MOST_SHAPES: usize = 1 << 12;

/// The rest of a line behind its result.
pub(super) struct Line {
    /// Each piece up to and with a `%` or a `^`, filled up with zeros.
    shape: [u8x16; VECTORS],
    vectors: usize,
    hash: u64,
    /// Where each name starts and ends, without its first byte.
    values: [(usize, usize); NAMES],
    value_count: usize,
    blocks: [(usize, usize); SUCCESSORS],
    block_count: usize,
    end: usize,
    /// Where the next token starts, and what it is.
    next: Cursor,
    follower: Follower,
}

/// An op that ended before one of these ends before any other of its kind. None of them is a keyword.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Follower {
    Location,
    Result,
    OpName,
    Label,
    RegionEnd,
}

struct Known<'s> {
    hash: u64,
    shape: Box<[u8x16]>,
    follower: Follower,
    /// An alias in it may not be defined before this offset.
    offset: usize,
    /// The dialect that its name leaves out.
    short_in: Option<&'s str>,
    info: &'s OpInfo,
    /// For each name of a value, the number of its operand.
    operands: [u8; NAMES],
    /// Of the values in the order of their names, and then of the result.
    types: TypeList,
    props: Box<[Option<Attr>]>,
    attrs: Option<Attr>,
}

/// The shapes that one thread has met.
pub(super) struct KnownLines<'s> {
    known: HashTable<Known<'s>>,
    /// The line that is being read.
    line: Line,
    ops_read: usize,
}

impl Default for KnownLines<'_> {
    fn default() -> Self {
        let line = Line {
            shape: [u8x16::ZERO; VECTORS],
            vectors: 0,
            hash: 0,
            values: [(0, 0); NAMES],
            value_count: 0,
            blocks: [(0, 0); SUCCESSORS],
            block_count: 0,
            end: 0,
            next: Cursor { offset: 0, line: 0, line_start: 0, previous_end: 0 },
            follower: Follower::Location,
        };
        Self { known: HashTable::new(), line, ops_read: 0 }
    }
}

impl<'s> OpParser<'s> {
    /// Takes `%name = ` in its usual spelling. Otherwise it takes nothing.
    #[inline(always)]
    pub(super) fn usual_result(&mut self) -> Option<Name> {
        let start = self.cursor.offset;
        let window: &[u8; 21] = self.text.get(start..)?.first_chunk()?;
        let length = name_length(window[1..].first_chunk()?);
        if window[0] != b'%'
            || length == 0
            || !matches!(window[1 + length..], [b' ', b'=', b' ', b'"' | b'a'..=b'z', ..])
        {
            return None;
        }
        (self.cursor.previous_end, self.cursor.offset) = (start + length + 3, start + length + 4);
        Some(self.name_between(start, start + 1 + length))
    }

    /// Splits up the rest of the line, and says whether it has a shape.
    #[inline(always)]
    pub(super) fn split_line(&mut self) -> bool {
        let lines = &mut self.recent.lines;
        lines.ops_read += 1;
        lines.ops_read > self.parser.ctx.thresholds().lines_before_memory
            && lines.line.split(self.parser.text, self.parser.cursor).is_some()
    }

    /// Reads the line that was split into `block`, if its shape is known. Otherwise it takes nothing.
    #[inline(always)]
    pub(super) fn repeated_line(
        &mut self,
        results: usize,
        loc: Loc,
        block: Block,
    ) -> ParseResult<Option<Op>> {
        let KnownLines { known, line, .. } = &*self.recent.lines;
        let Some(known) = known.find(line.hash, |known| known.hash == line.hash) else { return Ok(None) };
        let differences =
            known.shape.iter().zip(&line.shape).fold(u8x16::ZERO, |all, (&a, &b)| all | (a ^ b));
        if bits(differences.cmp_eq(u8x16::ZERO)) != 0xFFFF
            || (known.shape.len(), known.follower) != (line.vectors, line.follower)
            || known.types.len() != line.value_count + results
            || known.offset > self.parser.cursor.offset
            || known.short_in.is_some_and(|dialect| dialect != self.around.default_dialect)
        {
            return Ok(None);
        }
        let (types, results) = known.types.split_at(line.value_count);
        let mut operands = [Value::FILLER; NAMES];
        for ((&(start, end), &ty), &number) in line.values.iter().zip(types).zip(&known.operands) {
            match self.values.named(self.parser.text, start, end) {
                Some(value) if self.body.ty(value) == ty => operands[usize::from(number) % NAMES] = value,
                _ => return Ok(None),
            }
        }
        self.check_room(results.len())?;
        let mut successors = [block; SUCCESSORS];
        for (successor, &(start, end)) in successors.iter_mut().zip(&line.blocks[..line.block_count]) {
            *successor = self.blocks.used_at(self.parser.text, start - 1..end, &mut self.body);
        }
        self.parser.cursor = line.next;
        let given = if line.follower == Follower::Location { self.parser.trailing_loc()? } else { None };
        let parts = OpParts {
            name: known.info.id(),
            loc: given.unwrap_or(loc),
            operands: &operands[..line.value_count],
            results,
            props: &known.props,
            attrs: known.attrs,
            successors: &successors[..line.block_count],
        };
        Ok(Some(self.body.append_new(block, &parts)))
    }

    /// Whether the line that was split is just the op that has been read since, without its location.
    #[inline]
    pub(super) fn is_whole_line(&self, spec: &OpSpec, loc: Loc) -> bool {
        // The ops in a region have split their own lines.
        spec.regions.is_empty()
            && self.recent.lines.line.end == self.parser.cursor.previous_end
            && spec.loc == loc
            // Elsewhere this may stand for a keyword argument.
            && (spec.attrs.is_empty() || !self.ctx.op_info(spec.name).is(UNREALIZED_CAST))
    }

    /// Notes the op that was read from the whole of the line.
    #[inline(never)]
    pub(super) fn learn_line(&mut self, info: &'s OpInfo, op: Op) -> Option<()> {
        let (KnownLines { known, line, .. }, body, text) =
            (&mut *self.recent.lines, &*self.body, self.parser.text);
        // Each name must be that of one operand or successor, so that none lies in a string.
        let named_blocks = line.blocks[..line.block_count].iter();
        let named_blocks = named_blocks.map(|&(start, end)| self.blocks.named(&text[start - 1..end]));
        let has_its_blocks = named_blocks.eq(body.successors(op).map(Some))
            && (line.block_count < 2 || body.successors(op).get(0) != body.successors(op).get(1));
        if !has_its_blocks || body.operands(op).len() != line.value_count || self.parser.met_placed_text {
            return None;
        }
        let (mut operands, mut types, mut taken) = ([0; NAMES], TypeList::new(), 0_u32);
        for (number, &(start, end)) in operands.iter_mut().zip(&line.values[..line.value_count]) {
            let value = self.values.named(text, start, end)?;
            *number = body.operands(op).position(|operand| operand == value)? as u8;
            taken |= 1 << *number;
            types.push(body.ty(value));
        }
        (taken.count_ones() as usize == line.value_count).then_some(())?;
        types.extend(body.result_types(op));

        let shape: Box<[u8x16]> = line.shape[..line.vectors].into();
        let spelling: &[u8] = bytemuck::cast_slice(&shape);
        let is_short = spelling[0] != b'"' && !spelling.starts_with(&info.bytes);
        if known.len() == MOST_SHAPES {
            known.clear();
        }
        let mut props = Vec::with_capacity(info.prop_slots());
        body.copy_props(op, &mut props);
        known.entry(line.hash, |known| known.hash == line.hash, |known| known.hash).insert(Known {
            hash: line.hash,
            shape,
            follower: line.follower,
            offset: line.end,
            short_in: is_short.then_some(self.around.default_dialect),
            info,
            operands,
            types,
            props: props.into(),
            attrs: body.discardable_dict(op),
        });
        Some(())
    }
}

impl Line {
    /// Fails if the line is too long, or the op might go on behind it.
    #[inline(always)]
    fn split(&mut self, text: &[u8], start: Cursor) -> Option<()> {
        static ONES_THEN_ZEROS: [[u8; 16]; 2] = [[0xFF; 16], [0; 16]];
        let (mut offset, mut sum) = (start.offset, u64x2::ZERO);
        let (mut vectors, mut values, mut blocks) = (0, 0, 0);
        loop {
            let window: &[u8; 34] = text.get(offset..)?.first_chunk()?;
            let at = |shift: usize| window[shift..].first_chunk().map_or(u8x16::ZERO, |it| u8x16::new(*it));
            let is = |shift, byte| at(shift).cmp_eq(u8x16::splat(byte));
            let location = is(0, b' ') & is(1, b'l') & is(4, b'(');
            let stops = bits(at_most(at(0), b' ' - 1) | is(0, b'%') | is(0, b'^') | location);
            let stop = (stops | 1 << 16).trailing_zeros() as usize;
            let is_named = stop < 16 && window[stop] > b' ';
            let length = stop + usize::from(is_named);
            let mask = ONES_THEN_ZEROS.as_flattened()[16 - length.min(16)..].first_chunk()?;
            let piece = at(0) & u8x16::new(*mask);
            *self.shape.get_mut(vectors)? = piece;
            vectors += 1;
            sum = (sum << 5) + sum + bytemuck::cast::<_, u64x2>(piece);
            offset += length;
            if is_named {
                let name = &window[length.min(16)..];
                let end = name_length(name.first_chunk()?);
                // The name must end here, and not only be too long or go on with a rarer byte.
                (end != 0 && !lexer::is(SUFFIX, name[end]) && name[end] != b'#').then_some(())?;
                let (list, count) = match window[stop] {
                    b'%' => (&mut self.values[..], &mut values),
                    _ => (&mut self.blocks[..], &mut blocks),
                };
                *list.get_mut(*count)? = (offset, offset + end);
                *count += 1;
                offset += end;
            } else if stop < 16 {
                break;
            }
        }
        (self.vectors, self.value_count, self.block_count, self.end) = (vectors, values, blocks, offset);
        (self.next, self.follower) = follower(text, offset, start)?;
        let [low, high] = sum.to_array();
        let product = u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
        self.hash = ((product >> 64) as u64 ^ product as u64).wrapping_add(self.follower as u64);
        Some(())
    }
}

/// The token behind a shape that ends at `end`, if it is a location or starts the next line.
#[inline(always)]
fn follower(text: &[u8], end: usize, start: Cursor) -> Option<(Cursor, Follower)> {
    let line_start = match *text.get(end..)? {
        [b'\n', ..] => end + 1,
        [b'\r', b'\n', ..] => end + 2,
        [b' ', b'l', b'o', b'c', b'(', ..] => {
            return Some((Cursor { offset: end + 1, previous_end: end, ..start }, Follower::Location));
        }
        _ => return None,
    };
    let mut offset = line_start;
    let token: &[u8; 18] = loop {
        let spaces = bits(u8x16::new(*text.get(offset..)?.first_chunk()?).cmp_eq(u8x16::splat(b' ')));
        offset += spaces.trailing_ones() as usize;
        if spaces != 0xFFFF {
            break text.get(offset..)?.first_chunk()?;
        }
    };
    let bytes = u8x16::new(*token.first_chunk()?);
    let length = (bits(at_most(bytes, b' ')) | 1 << 16).trailing_zeros() as usize;
    let has_dot = || (bits(bytes.cmp_eq(u8x16::splat(b'.'))).trailing_zeros() as usize) < length;
    let follower = match token[0] {
        b'%' if token[length.min(16) + 1] == b'=' => Follower::Result,
        b'}' => Follower::RegionEnd,
        b'^' => Follower::Label,
        b'a'..=b'z' | b'"' if has_dot() || token.starts_with(b"return") => Follower::OpName,
        _ => return None,
    };
    Some((Cursor { offset, line: start.line + 1, line_start, previous_end: end }, follower))
}

/// How many of these bytes belong to a name of the usual kind: digits, or else letters, digits and `_`.
#[inline(always)]
fn name_length(window: &[u8; 16]) -> usize {
    let bytes = u8x16::new(*window);
    let within = |bytes: u8x16, least: u8, most: u8| at_most(bytes - u8x16::splat(least), most - least);
    let digits = within(bytes, b'0', b'9');
    let word = digits | within(bytes | u8x16::splat(0x20), b'a', b'z') | bytes.cmp_eq(u8x16::splat(b'_'));
    (bits(if window[0].is_ascii_digit() { digits } else { word }) as u16).trailing_ones() as usize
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

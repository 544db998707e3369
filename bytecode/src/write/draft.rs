//! A batch of bodies whose references to the tables are not yet final.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use isopass_ir::def::OpName;
use isopass_ir::{Attr, Body, Context, Diagnostic, FilePosition, Ident, Loc, LocKind, Op, Type};

use super::attrs::file_position;
use super::bytes::Put;
use super::tables::{Item, Numbering, Tables, string_attr};

/// How many of the latest positions in files are remembered.
const RECENT_POSITIONS: usize = 1 << 10;

/// What a token's number means.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Number,
    Byte,
    // These are indices into the draft's own tables.
    Name,
    Attr,
    Position,
    Type,
    /// A type's index above a flag.
    FlaggedType,
    Properties,
    /// The regions of a body's root start here.
    Contents,
    /// The next body belongs here.
    Hole,
    EndOfBody,
}

/// A [`Kind`] below a number.
#[derive(Clone, Copy)]
struct Token(u32);

impl Token {
    const KIND_BITS: u32 = 4;
    const KINDS: [Kind; 11] = {
        use Kind::*;
        [Number, Byte, Name, Attr, Position, Type, FlaggedType, Properties, Contents, Hole, EndOfBody]
    };
}

#[derive(Default)]
pub(super) struct Draft {
    tokens: Vec<Token>,
    names: Numbering<OpName>,
    attrs: Numbering<Item>,
    types: Numbering<Type>,
    /// Nearly every op has a position of its own. Looking each up in one table would be most of the work, and a file
    /// may hold an entry twice. So a batch writes its own.
    positions: Vec<FilePosition>,
    /// Indices into `positions`, by line and column.
    recent_positions: Vec<u32>,
    files: Numbering<Ident>,
    properties: Vec<Properties>,
    /// Indices into `properties`.
    known_properties: HashTable<u32>,
    hasher: DefaultHashBuilder,
    slots: Vec<Option<Attr>>,
}

struct Properties {
    name: OpName,
    /// In [`Draft::slots`].
    slots: Range<usize>,
    /// That of the first op that has them.
    loc: Loc,
}

/// The index in the file's tables of each entry in a draft's.
pub(super) struct Indices {
    names: Vec<usize>,
    attrs: Vec<usize>,
    types: Vec<usize>,
    files: Vec<usize>,
    properties: Vec<usize>,
    pub(super) first_position: usize,
}

/// The bytes of a batch.
#[derive(Default)]
pub(super) struct Batch {
    pub(super) bytes: Vec<u8>,
    pub(super) bodies: Vec<Cuts>,
    pub(super) position_count: usize,
    pub(super) position_sizes: Vec<u8>,
    pub(super) position_data: Vec<u8>,
}

/// The places in [`Batch::bytes`] at which something must be added to a body.
#[derive(Default)]
pub(super) struct Cuts {
    pub(super) whole: Range<usize>,
    /// Where the section with the root's regions starts, if there is one.
    pub(super) contents: Option<usize>,
    pub(super) holes: Vec<usize>,
}

/// Drafting.
impl Draft {
    pub(super) fn for_ops(count: usize) -> Self {
        const TOKENS_OF_OP: usize = 10;
        let (tokens, positions) = (Vec::with_capacity(count * TOKENS_OF_OP), Vec::with_capacity(count));
        Self { tokens, positions, recent_positions: vec![u32::MAX; RECENT_POSITIONS], ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, kind: Kind, number: usize) {
        assert!(number >> (u32::BITS - Token::KIND_BITS) == 0, "a body holds less than this");
        self.tokens.push(Token((number as u32) << Token::KIND_BITS | kind as u32));
    }

    #[inline(always)]
    pub(super) fn number(&mut self, number: usize) {
        self.push(Kind::Number, number);
    }

    #[inline(always)]
    pub(super) fn flagged(&mut self, number: usize, flag: bool) {
        self.number(number << 1 | usize::from(flag));
    }

    #[inline(always)]
    pub(super) fn name(&mut self, name: OpName) {
        let index = self.names.index(name);
        self.push(Kind::Name, index);
    }

    pub(super) fn dictionary(&mut self, dictionary: Attr) {
        let index = self.attrs.index(Item::Attr(dictionary));
        self.push(Kind::Attr, index);
    }

    #[inline(always)]
    pub(super) fn ty(&mut self, ty: Type) {
        let index = self.types.index(ty);
        self.push(Kind::Type, index);
    }

    pub(super) fn flagged_type(&mut self, ty: Type, flag: bool) {
        let index = self.types.index(ty);
        self.push(Kind::FlaggedType, index << 1 | usize::from(flag));
    }

    #[inline]
    pub(super) fn loc(&mut self, ctx: &Context, loc: Loc) {
        let LocKind::File(position) = *ctx.loc_kind(loc) else {
            let index = self.attrs.index(Item::Loc(loc));
            return self.push(Kind::Attr, index);
        };
        let place = position.line.wrapping_add(position.column.wrapping_mul(37)) as usize % RECENT_POSITIONS;
        if self.positions.get(self.recent_positions[place] as usize) != Some(&position) {
            if self.positions.last().is_none_or(|last| last.file != position.file) {
                self.files.index(position.file);
            }
            self.recent_positions[place] = self.positions.len() as u32;
            self.positions.push(position);
        }
        self.push(Kind::Position, self.recent_positions[place] as usize);
    }

    #[inline]
    pub(super) fn properties(&mut self, body: &Body, op: Op, name: OpName) {
        let Self { slots, properties, known_properties, hasher, .. } = self;
        let start = slots.len();
        body.copy_props(op, slots);
        let key = |known: &Properties| (known.name, &slots[known.slots.clone()]);
        let hash = |(name, slots): (OpName, &[Option<Attr>])| {
            slots.iter().flatten().fold(hasher.hash_one(name), |hash, attr| hasher.hash_one((hash, attr)))
        };
        let new = (name, &slots[start..]);
        let index = match known_properties.find(hash(new), |&index| key(&properties[index as usize]) == new) {
            Some(&index) => {
                slots.truncate(start);
                index
            }
            None => {
                let index = properties.len() as u32;
                known_properties
                    .insert_unique(hash(new), index, |&index| hash(key(&properties[index as usize])));
                properties.push(Properties { name, slots: start..slots.len(), loc: body.loc(op) });
                index
            }
        };
        self.push(Kind::Properties, index as usize);
    }
}

/// Finishing.
impl Draft {
    /// About how many ops take as long to draft as this takes to emit.
    pub(super) fn weight(&self) -> usize {
        self.tokens.len() / 16
    }

    pub(super) fn position_count(&self) -> usize {
        self.positions.len()
    }

    pub(super) fn merge_into(&self, tables: &mut Tables<'_>) -> Result<Indices, Diagnostic> {
        let (ctx, mut buffer) = (tables.ctx, Vec::new());
        let names = self.names.items.iter().map(|&name| tables.name_index(name)).collect();
        let files = self.files.items.iter().map(|&file| tables.attr_index(string_attr(ctx, file))).collect();
        let attrs = self.attrs.items.iter().map(|&item| tables.attrs.index(item)).collect();
        let types = self.types.items.iter().map(|&ty| tables.types.index(ty)).collect();
        let properties = self.properties.iter().map(|it| {
            let index = tables.properties_index(it.name, &self.slots[it.slots.clone()], &mut buffer);
            index.map_err(|message| Diagnostic::error(it.loc, message))
        });
        Ok(Indices {
            names,
            attrs,
            types,
            files,
            properties: properties.collect::<Result<_, _>>()?,
            first_position: 0,
        })
    }

    pub(super) fn emit(mut self, indices: &Indices) -> Batch {
        let mut batch = Batch { position_count: self.positions.len(), ..Batch::default() };
        let (mut out, mut cuts) = (Vec::with_capacity(self.tokens.len() * 2), Cuts::default());
        for &Token(bits) in &self.tokens {
            let number = (bits >> Token::KIND_BITS) as usize;
            match Token::KINDS[(bits & ((1 << Token::KIND_BITS) - 1)) as usize] {
                Kind::Number => out.index(number),
                Kind::Byte => out.push(number as u8),
                Kind::Name => out.index(indices.names[number]),
                Kind::Attr => out.index(indices.attrs[number]),
                Kind::Position => out.index(indices.first_position + number),
                Kind::Type => out.index(indices.types[number]),
                Kind::FlaggedType => out.flagged(indices.types[number >> 1], number & 1 != 0),
                Kind::Properties => out.index(indices.properties[number]),
                Kind::Contents => cuts.contents = Some(out.len()),
                Kind::Hole => cuts.holes.push(out.len()),
                Kind::EndOfBody => {
                    cuts.whole.end = out.len();
                    let next = Cuts { whole: out.len()..out.len(), ..Cuts::default() };
                    batch.bodies.push(std::mem::replace(&mut cuts, next));
                }
            }
        }
        for run in self.positions.chunk_by(|a, b| a.file == b.file) {
            let file = indices.files[self.files.index(run[0].file)];
            for position in run {
                let start = batch.position_data.len();
                file_position(&mut batch.position_data, file, position.line, position.column);
                batch.position_sizes.flagged(batch.position_data.len() - start, true);
            }
        }
        Batch { bytes: out, ..batch }
    }
}

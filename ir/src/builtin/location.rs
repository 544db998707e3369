//! Source locations.

use std::borrow::Cow;
use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::{Attr, AttrKind};
use crate::intern::Handle;
use crate::{Context, Ident};

/// Where an op or a block argument came from. Equal locations of one context have equal handles.
///
/// A plain `file:line:col` is packed into the handle, so the parser interns nothing for an op.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Loc {
    /// The file above the column, or zero if the location is not packed.
    file_and_column: u32,
    /// The line if packed, else the bits of a location attribute, or zero for the unknown location.
    line_or_attr: u32,
}

const COLUMN_BITS: u32 = 12;

/// A fused location with more parts is not merged into one around it, or a chain of them would be quadratic.
const MOST_MERGED_PARTS: usize = 64;

/// A place in a file. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FilePosition {
    /// The file's name, as it was given.
    pub file: Ident,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// The structure of a location.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant shows its syntax, which names the fields")]
pub enum LocKind {
    /// `unknown`
    Unknown,
    /// `"file":line:column`
    File(FilePosition),
    /// `"file":line:column to end_line:end_column`
    Range { start: FilePosition, end_line: u32, end_column: u32 },
    /// `"name"(child)`
    Name { name: Ident, child: Loc },
    /// `callsite(callee at caller)`
    CallSite { callee: Loc, caller: Loc },
    /// `fused<metadata>[parts]`. [`Context::fused_loc`] makes one.
    Fused { parts: SmallVec<[Loc; 2]>, metadata: Option<Attr> },
}

impl LocKind {
    /// The locations directly inside it.
    pub(crate) fn children(&self) -> impl DoubleEndedIterator<Item = Loc> {
        let (first, rest) = match self {
            Self::Name { child, .. } => (Some(*child), &[][..]),
            Self::CallSite { callee, caller } => (Some(*callee), std::slice::from_ref(caller)),
            Self::Fused { parts, .. } => (None, &parts[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// Its metadata, and those of its parts that are interned as attributes.
    pub(crate) fn attrs(&self) -> impl Iterator<Item = Attr> {
        let metadata = if let Self::Fused { metadata, .. } = self { *metadata } else { None };
        let unpacked = self.children().filter(|loc| loc.file_and_column == 0);
        unpacked.filter_map(|loc| Handle::from_bits(loc.line_or_attr).map(Attr)).chain(metadata)
    }
}

impl Loc {
    /// `loc(unknown)`
    pub const UNKNOWN: Loc = Loc { file_and_column: 0, line_or_attr: 0 };
}

/// Making and inspecting locations.
impl Context {
    /// `"file":line:column`
    #[inline]
    pub fn file_loc(&self, file: Ident, line: u32, column: u32) -> Loc {
        if file.0.get() >> (32 - COLUMN_BITS) == 0 && column >> COLUMN_BITS == 0 {
            return Loc { file_and_column: file.0.get() << COLUMN_BITS | column, line_or_attr: line };
        }
        self.unpacked_loc(LocKind::File(FilePosition { file, line, column }))
    }

    /// Interns a location.
    pub fn intern_loc(&self, kind: LocKind) -> Loc {
        match kind {
            LocKind::Unknown => Loc::UNKNOWN,
            LocKind::File(FilePosition { file, line, column }) => self.file_loc(file, line, column),
            _ => self.unpacked_loc(kind),
        }
    }

    fn unpacked_loc(&self, kind: LocKind) -> Loc {
        Loc { file_and_column: 0, line_or_attr: self.intern_attr(AttrKind::Location(kind)).0.to_bits() }
    }

    /// Joins locations. Unknown and repeated parts are dropped, and fused ones with the same metadata merge
    /// unless they have over 64 parts.
    pub fn fused_loc(&self, locs: &[Loc], metadata: Option<Attr>) -> Loc {
        let mut parts = SmallVec::<[Loc; 2]>::new();
        for &loc in locs {
            match &*self.loc_kind(loc) {
                LocKind::Unknown => {}
                LocKind::Fused { parts: inner, metadata: own }
                    if *own == metadata && inner.len() <= MOST_MERGED_PARTS =>
                {
                    parts.extend_from_slice(inner)
                }
                _ => parts.push(loc),
            }
        }
        let mut seen = hashbrown::HashSet::with_capacity(parts.len());
        parts.retain(|loc| seen.insert(*loc));
        match (parts.len(), metadata) {
            (0, None) => return Loc::UNKNOWN,
            (1, None) => return parts[0],
            (0, Some(_)) => parts.push(Loc::UNKNOWN),
            _ => {}
        }
        self.unpacked_loc(LocKind::Fused { parts, metadata })
    }

    /// What a location is.
    #[inline]
    pub fn loc_kind(&self, loc: Loc) -> Cow<'_, LocKind> {
        if let Some(file) = NonZeroU32::new(loc.file_and_column >> COLUMN_BITS) {
            let column = loc.file_and_column & ((1 << COLUMN_BITS) - 1);
            return Cow::Owned(LocKind::File(FilePosition {
                file: Ident(file),
                line: loc.line_or_attr,
                column,
            }));
        }
        match Handle::from_bits(loc.line_or_attr).map(|handle| self.attr_kind(Attr(handle))) {
            Some(AttrKind::Location(kind)) => Cow::Borrowed(kind),
            _ => Cow::Owned(LocKind::Unknown),
        }
    }

    /// A location as an attribute.
    pub fn loc_attr(&self, loc: Loc) -> Attr {
        self.intern_attr(AttrKind::Location(self.loc_kind(loc).into_owned()))
    }

    /// The location that an attribute holds.
    pub fn as_loc(&self, attr: Attr) -> Option<Loc> {
        match self.attr_kind(attr) {
            AttrKind::Location(kind) => Some(self.intern_loc(kind.clone())),
            _ => None,
        }
    }

    /// The file positions in a location, outermost first and a callee before its caller.
    pub fn file_positions(&self, loc: Loc) -> impl Iterator<Item = FilePosition> {
        let mut pending = SmallVec::<[Loc; 4]>::from_slice(&[loc]);
        // Aliases let a short text share one part exponentially often.
        let mut opened = hashbrown::HashSet::new();
        std::iter::from_fn(move || {
            loop {
                let loc = pending.pop()?;
                match &*self.loc_kind(loc) {
                    LocKind::File(start) | LocKind::Range { start, .. } => return Some(*start),
                    LocKind::Unknown => {}
                    _ if !opened.insert(loc) => {}
                    LocKind::Name { child, .. } => pending.push(*child),
                    LocKind::CallSite { callee, caller } => pending.extend([*caller, *callee]),
                    LocKind::Fused { parts, .. } => pending.extend(parts.iter().rev().copied()),
                }
            }
        })
    }
}

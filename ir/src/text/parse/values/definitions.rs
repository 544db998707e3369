//! Aliases and `distinct` ids, and the memo of texts that were parsed before.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::fast::RandomState;
use hashbrown::HashSet;
use parking_lot::Mutex;

use super::{ParseResult, Parser, Pos, Progress};
use crate::builtin::NameScope;
use crate::intern::Interner;
use crate::limits::{MAX_EXPANSION, MAX_NESTING, MAX_STORED};
use crate::text::Blob;
use crate::{Attr, AttrKind, Context, Loc, Resources, Type};

/// A number of up to this many bytes takes little more room than its text.
const ORDINARY_NUMBER: usize = 32;

/// What a file defines outside its ops: aliases, `distinct` ids and resources. All of the file's parsers share
/// it, on any thread, and read it without a lock.
pub(crate) struct Definitions {
    hasher: RandomState,
    /// The meaning of an alias such as `#map`, or of the whole text of a type or attribute such as `!llvm.ptr`.
    meanings: LazyLock<Interner<(Box<[u8]>, Meaning)>>,
    distinct: LazyLock<Interner<(u64, Attr)>>,
    pub(super) resources: Mutex<Resources>,
    sealed: AtomicBool,
    forward_location: AtomicBool,
    /// Where the names of named types belong, and whether one of those types was refused.
    pub(crate) name_scope: NameScope,
    pub(crate) refused_named_type: AtomicBool,
    /// Who hears how reading goes, and the text as something that blobs may be parts of.
    pub(crate) progress: OnceLock<Arc<dyn Progress>>,
    pub(crate) source: OnceLock<Blob>,
    /// The bytes that count towards [`MAX_STORED`], and the attributes among them.
    stored: AtomicUsize,
    wide: Mutex<HashSet<Attr>>,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Type(Type),
    Attr(Attr),
    /// Kept apart from attributes, so that a plain `file:line:col` is never interned.
    Loc(Loc),
}

#[derive(Clone, Copy)]
pub(super) struct Meaning {
    pub(super) value: Value,
    pub(super) extent: Extent,
}

/// What a type or attribute comes to once its aliases are followed.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// The bytes of alias text that are copied when it is printed.
    pub(super) expansion: usize,
    pub(super) depth: usize,
    /// Where the last alias that it needs is defined. Earlier text cannot mean this value.
    pub(super) visible_from: usize,
}

impl Default for Definitions {
    fn default() -> Self {
        Self {
            hasher: RandomState::default(),
            meanings: LazyLock::new(Interner::new),
            distinct: LazyLock::new(Interner::new),
            resources: Mutex::default(),
            sealed: AtomicBool::new(false),
            forward_location: AtomicBool::new(false),
            name_scope: NameScope::CONTEXT,
            refused_named_type: AtomicBool::new(false),
            progress: OnceLock::new(),
            source: OnceLock::new(),
            stored: AtomicUsize::new(0),
            wide: Mutex::default(),
        }
    }
}

impl Definitions {
    /// Gives `read` new definitions. If it fails over a named type, it is tried again with names of its own: an
    /// earlier file may have given the name another body. A clash within the text then shows at its second body,
    /// whichever one a parallel reading met first.
    pub(crate) fn with<T>(ctx: &Context, mut read: impl FnMut(&Self) -> ParseResult<T>) -> ParseResult<T> {
        let definitions = Self::default();
        match read(&definitions) {
            Err(_) if definitions.refused_named_type.load(Ordering::Relaxed) => {
                read(&Self::in_scope(NameScope::fresh(ctx)))
            }
            outcome => outcome,
        }
    }

    pub(crate) fn in_scope(name_scope: NameScope) -> Self {
        Self { name_scope, ..Self::default() }
    }

    pub(super) fn progress(&self) -> Option<&dyn Progress> {
        self.progress.get().map(|progress| &**progress)
    }

    pub(super) fn source(&self) -> Option<&Blob> {
        self.source.get()
    }

    /// Whether a trailing location named an alias that was not defined yet, and so was read as unknown.
    pub(crate) fn met_forward_location(&self) -> bool {
        self.forward_location.load(Ordering::Relaxed)
    }

    /// Declares that every definition has been read. From now on a trailing location may name an alias that
    /// stands later in the text, an undefined one is an error, and definitions that are met again are skipped.
    pub(crate) fn seal(&self) {
        self.sealed.store(true, Ordering::Relaxed);
    }

    /// Starts the count towards [`MAX_STORED`] again, for another reading of the same text.
    pub(crate) fn forget_stored(&self) {
        self.stored.store(0, Ordering::Relaxed);
        self.wide.lock().clear();
    }

    /// The contents of the `{-# #-}` sections.
    pub(crate) fn take_resources(&self) -> Resources {
        std::mem::take(&mut self.resources.lock())
    }

    /// Notes that a location's alias is not defined, and says whether it may still come.
    pub(super) fn await_location(&self) -> bool {
        if !self.met_forward_location() {
            self.forward_location.store(true, Ordering::Relaxed);
        }
        !self.sealed.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn meaning(&self, text: &[u8]) -> Option<&Meaning> {
        let (_, (_, meaning)) =
            self.meanings.find(self.hasher.hash_one(text), |(known, _)| **known == *text)?;
        Some(meaning)
    }

    fn define(&self, text: &[u8], meaning: Meaning) {
        self.meanings.insert(self.hasher.hash_one(text), (text.into(), meaning), |a, b| a.0 == b.0);
    }

    /// The attribute with this number. The first call decides what it refers to.
    pub(crate) fn distinct(&self, ctx: &Context, number: u64, referenced: Attr) -> Attr {
        let hash = self.hasher.hash_one(number);
        let index = match self.distinct.find(hash, |known| known.0 == number) {
            Some((index, _)) => index,
            None => self.distinct.insert(hash, (number, ctx.distinct_attr(referenced)), |a, b| a.0 == b.0),
        };
        self.distinct.get(index).1
    }
}

impl<'s> Parser<'s> {
    /// Parses `#name = ...`, `!name = ...` or `{-# ... #-}`, if one is next.
    pub(crate) fn eat_definition(&mut self) -> ParseResult<bool> {
        match self.peek() {
            b'#' | b'!' => self.alias_definition()?,
            0 if self.eat_punctuation("{-#") => self.resource_sections()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn alias_definition(&mut self) -> ParseResult<()> {
        let (start, end) = (self.cursor.offset, self.suffix_end()?);
        let name = &self.text[start..end];
        if name.contains(&b'.') {
            return Err(self.error("the name of an alias cannot hold a '.', which marks a dialect's name"));
        }
        let known = self.definitions.meaning(name).map(|known| known.extent.visible_from);
        if let Some(first) = known.filter(|&first| first != start) {
            let error = self.error(format_args!("the alias '{}' is already defined", name.escape_ascii()));
            return Err(error.with_note(self.loc_at(Pos(first)), "the first definition is here"));
        }
        self.advance_to(end);
        self.expect(b'=')?;
        let value = self.nested_value(|p| match name[0] {
            b'!' => p.ty().map(Value::Type),
            _ if p.eat_keyword("loc") => p.parenthesized_loc().map(Value::Loc),
            _ => p.attr().map(Value::Attr),
        })?;
        if known.is_none() {
            let mut extent = Extent { visible_from: start, ..Extent::default() };
            if !self.prints_through_alias(value) {
                extent.expansion = self.extent.expansion + (self.cursor.previous_end - end);
                extent.depth = self.extent.depth - 1;
            }
            self.definitions.define(name, Meaning { value, extent });
        }
        Ok(())
    }

    /// Such a value adds neither size nor depth to the text of one that holds it.
    fn prints_through_alias(&self, value: Value) -> bool {
        let structured = match value {
            Value::Loc(_) => return true,
            Value::Type(ty) => self.ctx.as_structured_type(ty),
            Value::Attr(attr) => self.ctx.as_structured_attr(attr),
        };
        structured.is_some_and(|value| value.alias.is_some())
    }

    /// What the text in `start..end` is known to mean at that place.
    #[inline]
    pub(super) fn known(&self, start: usize, end: usize) -> Option<&'s Meaning> {
        self.definitions.meaning(&self.text[start..end]).filter(|known| known.extent.visible_from <= start)
    }

    /// Takes the text from the cursor to `end`, which holds no line break, if its meaning is known.
    #[inline]
    pub(super) fn eat_known(&mut self, end: usize) -> ParseResult<Option<Value>> {
        let Some(known) = self.known(self.cursor.offset, end) else { return Ok(None) };
        if self.open_values > 0 {
            self.include(known.extent, self.pos())?;
        }
        self.advance_to(end);
        Ok(Some(known.value))
    }

    /// Parses a value whose text probably ends at `end`. If it does, [`Self::eat_known`] takes it next time.
    pub(super) fn remembering(
        &mut self,
        end: usize,
        parse: impl FnOnce(&mut Self) -> ParseResult<Value>,
    ) -> ParseResult<Value> {
        /// A nested text is remembered with each text around it, so only the outer levels are.
        const REMEMBERED_LEVELS: usize = 4;
        let (start, outer) = (self.cursor.offset, std::mem::take(&mut self.extent));
        let value = self.nested_value(parse)?;
        let mut extent = std::mem::replace(&mut self.extent, outer);
        extent.depth -= self.open_values;
        let text = &self.text[start..end];
        if self.cursor.previous_end == end
            && self.open_values < REMEMBERED_LEVELS
            && !text.contains(&b'\n')
            && !self.is_inside_named_type()
        {
            self.definitions.define(text, Meaning { value, extent });
        }
        if self.open_values > 0 {
            self.include(extent, Pos(start))?;
        }
        Ok(value)
    }

    /// Says that the text of the open value may mean something else at another place.
    pub(super) fn never_remember(&mut self) {
        self.extent.visible_from = usize::MAX;
        self.met_placed_text = true;
    }

    /// Counts a part towards the limits of the open value.
    pub(super) fn include(&mut self, part: Extent, pos: Pos) -> ParseResult<()> {
        self.extent.expansion += part.expansion;
        self.extent.depth = self.extent.depth.max(self.open_values + part.depth);
        self.extent.visible_from = self.extent.visible_from.max(part.visible_from);
        if self.extent.depth > MAX_NESTING {
            return Err(self.too_deep(pos));
        }
        self.check_expansion(self.extent.expansion, pos)
    }

    pub(super) fn check_expansion(&self, bytes: usize, pos: Pos) -> ParseResult<()> {
        let limit = MAX_EXPANSION + self.text.len() * 8;
        if bytes > limit {
            return Err(
                self.error_at(pos, format_args!("this expands to more than the limit of {limit} bytes"))
            );
        }
        Ok(())
    }

    /// Interns an attribute that holds `count` numbers of `size` bytes.
    #[inline]
    pub(super) fn intern_numbers(
        &self,
        kind: AttrKind,
        count: usize,
        size: usize,
        pos: Pos,
    ) -> ParseResult<Attr> {
        if size <= ORDINARY_NUMBER {
            Ok(self.ctx.intern_attr(kind))
        } else {
            self.intern_wide(kind, count * size, pos)
        }
    }

    /// Each attribute counts once, so the total does not depend on how often, or in which order, a text is read.
    #[cold]
    fn intern_wide(&self, kind: AttrKind, bytes: usize, pos: Pos) -> ParseResult<Attr> {
        // The jobs that follow a refusal must not each add one more.
        self.count_stored(0, pos)?;
        let attr = self.ctx.intern_attr(kind);
        let is_new = self.definitions.wide.lock().insert(attr);
        self.count_stored(if is_new { bytes } else { 0 }, pos).map(|()| attr)
    }

    /// Counts bytes that the size of the text does not bound.
    #[cold]
    pub(crate) fn count_stored(&self, bytes: usize, pos: Pos) -> ParseResult<()> {
        let limit = MAX_STORED + self.text.len() * 8;
        if self.definitions.stored.fetch_add(bytes, Ordering::Relaxed) + bytes > limit {
            let what = "the wide integers and long lists of values in this file";
            return Err(self.error_at(pos, format_args!("{what} take more than the limit of {limit} bytes")));
        }
        Ok(())
    }
}

//! The first phase of printing: finding the values whose text depends on the whole module.

use hashbrown::HashSet;

use super::{Aliases, PrintOptions, Writer};
use crate::{Attr, Context, Ident, Loc, Type};

/// The contextual types, attributes and locations that a stretch of IR mentions, in order of first mention.
#[derive(Default)]
pub(crate) struct Mentions {
    /// Each item, and whether this mention allows its alias to be defined behind the top op.
    pub(super) list: Vec<(Item, bool)>,
    seen: HashSet<(Item, bool)>,
    keeps_repeats: bool,
}

/// Something that may need an alias, an id or a resource, or that holds such a thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Type(Type),
    /// Never a location.
    Attr(Attr),
    /// An attribute that is written without its type.
    Untyped(Attr),
    Loc(Loc),
    Resource(Ident),
    /// A type that a dialect's text refers to. That text cannot be checked, so it gets an alias again, which
    /// is valid wherever the old one was.
    EmbeddedType(Type),
    /// The same for an attribute.
    EmbeddedAttr(Attr),
}

impl Item {
    pub(super) fn is_contextual(self) -> bool {
        match self {
            Self::Type(ty) => ty.0.is_contextual(),
            Self::Attr(attr) | Self::Untyped(attr) => attr.0.is_contextual(),
            _ => true,
        }
    }
}

/// Finds the contextual values directly inside items, by writing those.
pub(super) struct PartFinder<'a>(Writer<'a>);

impl<'a> PartFinder<'a> {
    pub(super) fn new(ctx: &'a Context, options: &'a PrintOptions, no_aliases: &'a Aliases) -> Self {
        let mut writer = Writer::new(ctx, options, no_aliases);
        writer.mentions = Some(Mentions { keeps_repeats: true, ..Mentions::default() });
        Self(writer)
    }

    /// Gives each part as often as it is written.
    pub(super) fn parts(&mut self, item: Item) -> impl DoubleEndedIterator<Item = Item> {
        self.0.out.clear();
        self.0.definition(item);
        self.0.mentions.iter_mut().flat_map(|mentions| mentions.list.drain(..)).map(|(part, _)| part)
    }
}

impl Mentions {
    /// Appends what a later stretch mentions.
    pub(crate) fn append(&mut self, later: &Mentions) {
        // Repeats do no harm, and `Aliases::assign` looks each item up anyway.
        self.list.extend_from_slice(&later.list);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub(super) fn note(&mut self, item: Item, deferrable: bool) {
        if self.keeps_repeats || self.seen.insert((item, deferrable)) {
            self.list.push((item, deferrable));
        }
    }

    /// Adds what `write` mentions.
    pub(crate) fn collect(
        self,
        ctx: &Context,
        options: &PrintOptions,
        write: impl FnOnce(&mut Writer<'_>),
    ) -> Self {
        let aliases = Aliases::default();
        let mut writer = Writer::new(ctx, options, &aliases);
        writer.mentions = Some(self);
        write(&mut writer);
        writer.mentions.unwrap_or_default()
    }
}

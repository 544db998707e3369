//! Lasting names for ops, values and blocks.
//!
//! A key is the body and the handle that something had when Python first could see it. So keys compare and hash
//! without the IR, and [`Moves`] tells where those that have moved are now. An op with a body of its own is named
//! as that body's root.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicBool, Ordering};

use hashbrown::HashMap;
use isopass::ir::{Block, Body, BodyId, Op, Value};
use parking_lot::Mutex;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key<T> {
    pub body: BodyId,
    pub id: T,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Any {
    Op(Op),
    Value(Value),
    Block(Block),
}

pub(crate) trait Entity: Copy + Eq + Hash {
    fn any(self) -> Any;
    /// The same kind of entity in `other`, which is always of that kind.
    fn like(self, other: Any) -> Self;
    fn is_in(self, body: &Body) -> bool;
}

macro_rules! entities {
    ($($kind:ident $is_live:ident),*) => {
        $(impl Entity for $kind {
            fn any(self) -> Any {
                Any::$kind(self)
            }

            fn like(self, other: Any) -> Self {
                if let Any::$kind(other) = other { other } else { self }
            }

            #[inline]
            fn is_in(self, body: &Body) -> bool {
                body.$is_live(self)
            }
        })*

        impl Entity for Any {
            fn any(self) -> Any {
                self
            }

            fn like(self, other: Any) -> Self {
                other
            }

            fn is_in(self, body: &Body) -> bool {
                match self {
                    $(Self::$kind(id) => id.is_in(body),)*
                }
            }
        }
    };
}

entities!(Op has_op, Value has_value, Block has_block);

impl<T: Entity> Key<T> {
    pub(crate) fn any(self) -> Key<Any> {
        Key { body: self.body, id: self.id.any() }
    }

    pub(crate) fn digest(self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }
}

/// What has moved between the bodies of one context.
#[derive(Default)]
pub(crate) struct Moves {
    any: AtomicBool,
    tables: Mutex<Tables>,
}

#[derive(Default)]
struct Tables {
    places: HashMap<Key<Any>, Key<Any>>,
    keys: HashMap<Key<Any>, Key<Any>>,
}

impl Moves {
    /// Where the entity with this key is.
    #[inline]
    pub(crate) fn place<T: Entity>(&self, key: Key<T>) -> Key<T> {
        self.translate(key, |tables| &tables.places)
    }

    /// The key of the entity in this place.
    #[inline]
    pub(crate) fn key<T: Entity>(&self, place: Key<T>) -> Key<T> {
        self.translate(place, |tables| &tables.keys)
    }

    /// Notes moves from place to place, and adds the keys of those that move for the first time to `first`.
    pub(crate) fn note(&self, moves: impl Iterator<Item = (Key<Any>, Key<Any>)>, first: &mut Vec<Key<Any>>) {
        self.any.store(true, Ordering::Relaxed);
        let tables = &mut *self.tables.lock();
        for (old, new) in moves {
            let key = tables.keys.remove(&old).unwrap_or_else(|| {
                first.push(old);
                old
            });
            tables.places.insert(key, new);
            tables.keys.insert(new, key);
        }
    }

    pub(crate) fn forget(&self, keys: &[Key<Any>]) {
        let tables = &mut *self.tables.lock();
        for key in keys {
            tables.places.remove(key).map(|place| tables.keys.remove(&place));
        }
        self.any.store(!tables.places.is_empty(), Ordering::Relaxed);
    }

    #[inline]
    fn translate<T: Entity>(
        &self,
        key: Key<T>,
        table: fn(&Tables) -> &HashMap<Key<Any>, Key<Any>>,
    ) -> Key<T> {
        if !self.any.load(Ordering::Relaxed) {
            return key;
        }
        let found = table(&self.tables.lock()).get(&key.any()).copied();
        found.map_or(key, |found| Key { body: found.body, id: key.id.like(found.id) })
    }
}

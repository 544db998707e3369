//! Lists such as `[4, %n]`: an array of numbers in a property, and an operand for each that is [`DYNAMIC`].

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::{Body, Op, Value};
use crate::{DYNAMIC, Shape};

/// A size, stride, offset or bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Mixed {
    /// A number, which is not [`DYNAMIC`].
    Static(i64),
    /// An integer or `index` value.
    Dynamic(Value),
}

impl Mixed {
    /// The number, or [`DYNAMIC`].
    #[inline]
    pub fn number(self) -> i64 {
        match self {
            Self::Static(number) => number,
            Self::Dynamic(_) => DYNAMIC,
        }
    }

    /// The value, if it is one.
    #[inline]
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Static(_) => None,
            Self::Dynamic(value) => Some(value),
        }
    }

    /// The number, also if it is the value of a constant.
    #[inline]
    pub fn constant(self, body: &Body) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => body.ctx().as_i64(body.constant(value)?),
        }
    }

    /// Static, if it is a constant of at least `least`. A constant that equals [`DYNAMIC`] stays a value.
    #[must_use]
    pub fn folded(self, body: &Body, least: i64) -> Self {
        self.constant(body).filter(|&number| number >= least && number != DYNAMIC).map_or(self, Self::Static)
    }

    /// Whether it is known to be this number.
    pub fn is(self, body: &Body, number: i64) -> bool {
        self.constant(body) == Some(number)
    }
}

impl From<i64> for Mixed {
    fn from(number: i64) -> Self {
        Self::Static(number)
    }
}

impl From<Value> for Mixed {
    fn from(value: Value) -> Self {
        Self::Dynamic(value)
    }
}

/// A list of [`Mixed`] entries. It derefs to a small vector.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct MixedList(SmallVec<[Mixed; 4]>);

impl MixedList {
    /// Takes the next value for each number that is [`DYNAMIC`].
    pub fn new(numbers: impl IntoIterator<Item = i64>, values: impl IntoIterator<Item = Value>) -> Self {
        let mut values = values.into_iter();
        let entry = |number| match number {
            DYNAMIC => values.next().map(Mixed::Dynamic),
            _ => Some(Mixed::Static(number)),
        };
        numbers.into_iter().filter_map(entry).collect()
    }

    /// The numbers, with [`DYNAMIC`] for each value.
    pub fn numbers(&self) -> Shape {
        self.iter().map(|entry| entry.number()).collect()
    }

    /// The values.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.iter().filter_map(|entry| entry.value())
    }

    /// With the constants of at least `least` made static.
    #[must_use]
    pub fn folded(&self, body: &Body, least: i64) -> Self {
        self.iter().map(|entry| entry.folded(body, least)).collect()
    }

    /// Whether each entry is known to be this number.
    pub fn all_are(&self, body: &Body, number: i64) -> bool {
        self.iter().all(|entry| entry.is(body, number))
    }
}

impl<T: Into<Mixed>> FromIterator<T> for MixedList {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        Self(entries.into_iter().map(Into::into).collect())
    }
}

impl Deref for MixedList {
    type Target = SmallVec<[Mixed; 4]>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for MixedList {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl Body {
    /// The list in a group of operands and a property.
    pub fn mixed_list(&self, op: Op, group: usize, slot: usize) -> MixedList {
        let numbers = self.prop(op, slot).and_then(|attr| self.ctx().as_i64_array(attr));
        MixedList::new(numbers.into_iter().flatten(), self.operand_group(op, group))
    }

    /// Replaces the list in a group of operands and a property.
    pub fn set_mixed_list(&mut self, op: Op, group: usize, slot: usize, entries: &[Mixed]) {
        let list: MixedList = entries.iter().copied().collect();
        self.set_prop(op, slot, Some(self.ctx().i64_array_attr(&list.numbers())));
        self.set_operand_group(op, group, &list.values().collect::<SmallVec<[Value; 4]>>());
    }
}

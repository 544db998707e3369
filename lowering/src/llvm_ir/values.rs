//! What stands for each value of a function or an initializer: a number or a constant.

use std::sync::Arc;

use isopass_ir::{Body, Value};

use super::constants::Constant;
use super::writer::{Words, Writer};

#[derive(Clone, Copy, Default)]
enum Slot {
    #[default]
    Unknown,
    Number(u32),
    /// An index into the constants.
    Constant(u32),
}

#[derive(Default)]
pub(super) struct Values<'a> {
    slots: Vec<Slot>,
    constants: Vec<Constant<'a>>,
    next_number: u32,
    /// For a stretch of a function: those of the whole function, which stand for the fields above.
    shared: Option<Arc<Self>>,
}

impl<'a> Values<'a> {
    pub(super) fn of(body: &Body) -> Self {
        Self { slots: vec![Slot::Unknown; body.value_slots()], ..Self::default() }
    }

    pub(super) fn sharing(all: &Arc<Self>) -> Self {
        Self { shared: Some(Arc::clone(all)), ..Self::default() }
    }

    #[inline(always)]
    fn all(&self) -> &Self {
        self.shared.as_deref().unwrap_or(self)
    }

    /// LLVM counts values and blocks together, in the order of the text.
    pub(super) fn take_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number - 1
    }

    pub(super) fn number(&mut self, value: Value) {
        self.slots[value.index()] = Slot::Number(self.take_number());
    }

    pub(super) fn set_constant(&mut self, value: Value, constant: Constant<'a>) {
        self.slots[value.index()] = Slot::Constant(self.constants.len() as u32);
        self.constants.push(constant);
    }

    #[inline]
    pub(super) fn constant(&self, value: Value) -> Option<&Constant<'a>> {
        match self.all().slots[value.index()] {
            Slot::Constant(index) => Some(&self.all().constants[index as usize]),
            _ => None,
        }
    }

    /// Hands a constant to its only user.
    pub(super) fn take_constant(&mut self, value: Value) -> Option<Constant<'a>> {
        let Slot::Constant(index) = self.slots[value.index()] else { return None };
        Some(std::mem::replace(&mut self.constants[index as usize], Constant::Poison))
    }

    #[inline]
    pub(super) fn is_numbered(&self, value: Value) -> bool {
        matches!(self.all().slots[value.index()], Slot::Number(_))
    }
}

impl Words for Value {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        match w.values.all().slots[self.index()] {
            Slot::Number(number) => w.put(("%", number)),
            Slot::Constant(index) => {
                let constant = w.values.all().constants[index as usize].clone();
                w.constant(&constant, w.body.ty(self));
            }
            Slot::Unknown => w.fail("it uses a value that LLVM IR does not have"),
        }
    }
}

/// A value behind its type.
#[derive(Clone, Copy)]
pub(super) struct Typed(pub Value);

impl Words for Typed {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        w.put((w.body.ty(self.0), " ", self.0));
    }
}

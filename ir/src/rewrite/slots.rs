//! What mem2reg and sroa ask of an op that allocates memory, and of the ops that use its address.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::Rewriter;
use crate::{Body, NamedAttr, Op, Type, Use, Value, interface};

/// An interface of an op whose one result is the address of new memory, which nothing has to free: a *slot*.
#[derive(Clone, Copy, Debug)]
pub struct SlotAllocation {
    /// The type of the one value that can stand for the memory, if there is one.
    pub value_type: fn(&Body, Op) -> Option<Type>,
    /// Builds what is read where nothing was written. It is also asked for the type of an address.
    pub undefined: fn(&mut Rewriter<'_>, Type) -> Value,
    /// The type and the length of the memory, if it may be split. Its users must count in the same unit, such as
    /// bytes or elements.
    pub extent: fn(&Body, Op, &SlotScope<'_>) -> Option<(Type, u64)>,
    /// Builds the allocation of one part. It gets the type of an access that covers the part, if there is any.
    pub allocate_part: fn(&mut Rewriter<'_>, Op, Range<u64>, Option<Type>, &SlotScope<'_>) -> Value,
}

interface!(SlotAllocation);

/// An interface of an op that may use the address of a slot. Where a hook gives `None`, the slot stays as it is.
#[derive(Clone, Copy, Debug)]
pub struct SlotUser {
    /// What this operand does with a slot that is to become a value.
    pub role: fn(&Body, Use, Slot<'_>) -> Option<SlotRole>,
    /// Which part of a slot that is to be split this operand touches.
    pub reach: fn(&Body, Use, Slot<'_>) -> Option<SlotReach>,
}

interface!(SlotUser);

/// The memory that a hook is asked about.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    /// What it holds.
    pub ty: Type,
    /// Where it lies.
    pub scope: &'a SlotScope<'a>,
}

/// What an op does with the value in a slot. Each function gets a rewriter before the op.
#[derive(Clone, Copy, Debug)]
pub enum SlotRole {
    /// It reads. The function gets the value, and must replace or erase the op.
    Read(fn(&mut Rewriter<'_>, Op, Value, Slot<'_>)),
    /// It writes all of the slot. The function gives the new value, and the op is then erased.
    Write(fn(&mut Rewriter<'_>, Op, Slot<'_>) -> Value),
    /// It writes a part. As `Write`, but the function gets the old value.
    Update(fn(&mut Rewriter<'_>, Op, Value, Slot<'_>) -> Value),
    /// Its one result is the same address.
    Alias,
    /// It means nothing without the memory, and is erased.
    Marker,
    /// It only shows the address to a debugger, and gets an undefined one.
    Mention,
    /// It says that a variable of the source lives in the slot. The function is called wherever the slot gets a
    /// value, with the rewriter there, and the op is then erased.
    Variable(fn(&mut Rewriter<'_>, Op, Value)),
}

/// Makes a use of a slot one of its parts, and may erase the op. It gets a rewriter before the op, the place in the
/// slot at which the use starts, and the parts that it overlaps, in order. Parts that nothing reads may be missing.
pub type Redirect = fn(&mut Rewriter<'_>, Use, u64, &[SlotPart], Slot<'_>);

/// What an op touches, counted from the address that it is given.
#[derive(Clone, Copy, Debug)]
pub enum SlotReach {
    /// It reads or writes one value, which must stay in one part.
    Value {
        /// Where the value starts.
        offset: u64,
        /// Its length, which is not zero.
        len: u64,
        /// Its type.
        ty: Type,
        /// Gets one part.
        redirect: Redirect,
    },
    /// It copies or fills a range, and can do so part by part.
    Bulk {
        /// The length of the range, which is not zero.
        len: u64,
        /// Whether the range is read.
        reads: bool,
        /// Gets any number of parts.
        redirect: Redirect,
    },
    /// Its one result is the address so much further on.
    Offset(i64),
    /// As [`SlotRole::Marker`].
    Marker,
    /// As [`SlotRole::Mention`].
    Mention,
    /// It says that a variable of the source lives there. The function gets all parts from there on.
    Variable(Redirect),
}

/// A slot that stands for a range of one that was split.
#[derive(Clone, Debug)]
pub struct SlotPart {
    /// The new slot.
    pub address: Value,
    /// Where it lay in the old one.
    pub range: Range<u64>,
}

/// What the hooks share while a pass runs on one body.
pub struct SlotScope<'a> {
    table_attrs: &'a [NamedAttr],
    memos: RefCell<Vec<Rc<dyn Any>>>,
}

impl<'a> SlotScope<'a> {
    /// For slots under a symbol table with these discardable attributes.
    pub fn new(table_attrs: &'a [NamedAttr]) -> Self {
        Self { table_attrs, memos: RefCell::default() }
    }

    /// The discardable attributes of the symbol table around the slots, such as a data layout.
    pub fn table_attrs(&self) -> &'a [NamedAttr] {
        self.table_attrs
    }

    /// The scope's one value of this type, in which a dialect can remember things such as the sizes of types.
    pub fn memo<T: Any + Default>(&self) -> Rc<T> {
        let mut memos = self.memos.borrow_mut();
        memos.iter().find_map(|memo| Rc::clone(memo).downcast().ok()).unwrap_or_else(|| {
            let memo = Rc::new(T::default());
            memos.push(memo.clone());
            memo
        })
    }
}

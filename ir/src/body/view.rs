//! An op together with its body, on which the typed views stand.

use std::fmt::Display;

use super::{Block, Body, FromProp, Op, Value};
use crate::definition::PartCounts;
use crate::diagnostic::Verdict;
use crate::{Context, Diagnostic, Type};

/// An op and the body that holds it. Each view from [`ops!`](crate::ops) derefs to this.
///
/// A view's accessors may panic on an op whose parts do not fit its definition. Hooks get only ops that do.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct OpRef<'b> {
    /// The body.
    pub body: &'b Body,
    /// The op.
    pub op: Op,
}

impl<'b> OpRef<'b> {
    /// It declares no parts.
    pub const PARTS: PartCounts = PartCounts::NONE;

    /// Pairs them.
    #[inline(always)]
    pub fn new(body: &'b Body, op: Op) -> Self {
        Self { body, op }
    }

    /// The context.
    #[inline(always)]
    pub fn ctx(self) -> &'b Context {
        self.body.ctx()
    }

    /// The type of any value of the body.
    #[inline(always)]
    pub fn type_of(self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// The error "'NAME' op PROBLEM", at the op.
    #[cold]
    pub fn error(self, problem: impl Display) -> Diagnostic {
        self.body.op_error(self.op, problem)
    }

    /// Fails a verifier with "'NAME' op PROBLEM" unless the condition holds.
    #[inline]
    pub fn require(self, condition: bool, problem: impl Display) -> Verdict {
        if condition { Ok(()) } else { Err(self.error(problem)) }
    }
}

/// What the accessors are made of.
impl<'b> OpRef<'b> {
    /// The operand of a group that holds exactly one.
    #[inline(always)]
    #[track_caller]
    pub fn single_operand(self, group: usize, parts: PartCounts) -> Value {
        let is_at_fixed_place = group < parts.leading_single_operands;
        let number = if is_at_fixed_place { group } else { self.body.operand_range(self.op, group).start };
        self.body.operand(self.op, number)
    }

    /// The result of a group that holds exactly one.
    #[inline(always)]
    #[track_caller]
    pub fn single_result(self, group: usize, parts: PartCounts) -> Value {
        let is_at_fixed_place = group < parts.leading_single_results;
        let number = if is_at_fixed_place { group } else { self.body.result_range(self.op, group).start };
        self.body.result(self.op, number)
    }

    /// The successor with this number.
    #[inline]
    #[track_caller]
    pub fn single_successor(self, number: usize) -> Block {
        self.body.successors(self.op).get(number).expect("the op has no such successor")
    }

    /// A property, if the op has it.
    #[inline]
    pub fn optional_prop<T: FromProp<'b>>(self, slot: usize) -> Option<T> {
        T::from_prop(self.ctx(), self.body.prop(self.op, slot)?)
    }

    /// A property, or else its default.
    #[inline]
    #[track_caller]
    pub fn required_prop<T: FromProp<'b>>(self, slot: usize) -> T {
        let default = || self.body.info(self.op).layout(self.ctx())?.props[slot].default;
        let attr = self.body.prop(self.op, slot).or_else(default);
        attr.and_then(|attr| T::from_prop(self.ctx(), attr)).expect("the property fits its definition")
    }
}

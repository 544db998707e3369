//! Finds a value to stand in for one that goes.

use std::collections::HashSet;

use super::{all_referenced_names, functions};
use crate::ir::def::Traits;
use crate::ir::{Body, Ident, Op, Rewriter, Type, UNREALIZED_CAST, Value};

/// How many ops are searched before a position, in each block around it. More would be quadratic.
const REACH: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Preference {
    ExistingValue,
    NewArgument,
}

pub(super) struct StandIns {
    preference: Preference,
    /// A function that is called cannot simply get one more argument.
    referenced: HashSet<Ident>,
}

impl StandIns {
    pub(super) fn new(top: &Body, preference: Preference) -> Self {
        Self { preference, referenced: all_referenced_names(top) }
    }

    /// A value of this type that `position` may use. The last resort is a cast from nothing, which every MLIR
    /// compiler knows.
    pub(super) fn before(&self, body: &mut Body, position: Op, ty: Type) -> Value {
        let existing = existing(body, position, ty);
        let found = match self.preference {
            Preference::ExistingValue => existing.or_else(|| self.new_argument(body, position, ty)),
            Preference::NewArgument => self.new_argument(body, position, ty).or(existing),
        };
        found.unwrap_or_else(|| Rewriter::before(body, position).build(UNREALIZED_CAST).result(ty).value())
    }

    /// Gives the uses of `old`, which are all at or after `position`, to a stand-in.
    pub(super) fn replace(&self, body: &mut Body, position: Op, old: Value) {
        if body.is_used(old) {
            let new = self.before(body, position, body.ty(old));
            body.replace_uses(old, new);
        }
    }

    fn new_argument(&self, body: &mut Body, position: Op, ty: Type) -> Option<Value> {
        let function = body.parent_op(scope(body, position).last()?)?;
        let is_called = body.symbol_name(function).is_some_and(|name| self.referenced.contains(&name));
        if is_called { None } else { functions::add_argument(body, function, ty) }
    }
}

/// An operand of `position` keeps the flow of data, and an argument keeps no op alive.
fn existing(body: &Body, position: Op, ty: Type) -> Option<Value> {
    let operands = body.operands(position).filter(|&value| body.defining_op(value) != Some(position));
    let blocks = scope(body, position).filter_map(|op| body.block_of(op));
    let arguments = blocks.flat_map(|block| body.args(block).iter().copied());
    let earlier_ops = |op| std::iter::successors(body.prev_op(op), |&op| body.prev_op(op)).take(REACH);
    let results = scope(body, position).flat_map(earlier_ops).flat_map(|op| body.results(op));
    operands.chain(arguments).chain(results).find(|&value| body.ty(value) == ty)
}

/// `position` and the ops around it, up to the one that lies directly in an isolated op.
fn scope(body: &Body, position: Op) -> impl Iterator<Item = Op> {
    let lets_values_in = |&op: &Op| op != body.root() && !body.has_traits(op, Traits::ISOLATED);
    std::iter::successors(Some(position), move |&op| body.parent_op(op).filter(lets_values_in))
}

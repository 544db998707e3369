//! Which values an affine map may take as dimensions, and which as symbols.
//!
//! A symbol has one value throughout its *scope*, the function or isolated op around it. A dimension may also vary
//! with the counters of affine loops.

use isopass_ir::def::{OpKey, Traits, Verdict};
use isopass_ir::{AffineMap, Body, DYNAMIC, Op, OpRef, Type, Value, ValueDef};

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::memref;

/// How many values a search looks at before it gives up. This keeps the verifier linear.
const MAX_SEARCHED: u32 = 128;

const TENSOR_DIM: OpKey = OpKey::new("tensor.dim");

/// The most that a value may be to an affine map.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Role {
    /// A symbol, or a dimension.
    Symbol,
    /// A dimension, but no symbol.
    Dim,
    /// It is computed in too many steps to tell. It may stay wherever it is.
    Unknown,
    /// Neither. Only `apply`, `min` and `max` take it.
    Neither,
}

/// What a value may be to an affine map.
pub fn role(body: &Body, value: Value) -> Role {
    Search { body, steps_left: MAX_SEARCHED }.role(value)
}

pub(super) fn is_scope(body: &Body, op: Op) -> bool {
    body.info(op).traits().intersects(Traits::FUNCTION | Traits::ISOLATED | Traits::AFFINE_SCOPE)
}

fn is_top_level(body: &Body, value: Value) -> bool {
    body.value_block(value).and_then(|block| body.block_op(block)).is_none_or(|owner| is_scope(body, owner))
}

struct Search<'b> {
    body: &'b Body,
    steps_left: u32,
}

impl Search<'_> {
    fn role(&mut self, value: Value) -> Role {
        let body = self.body;
        if body.ty(value) != Type::INDEX {
            return Role::Neither;
        }
        if is_top_level(body, value) {
            return Role::Symbol;
        }
        match body.value_def(value) {
            ValueDef::Result(op, _) => self.role_of_result(op),
            ValueDef::Argument(block, number) => match body.block_op(block) {
                Some(owner) if body.is(owner, Parallel::KEY) || (body.is(owner, For::KEY) && number == 0) => {
                    Role::Dim
                }
                _ => Role::Neither,
            },
            _ => Role::Neither,
        }
    }

    fn role_of_result(&mut self, op: Op) -> Role {
        let body = self.body;
        if body.has_traits(op, Traits::CONSTANT) {
            return Role::Symbol;
        }
        if body.is(op, memref::DIM) || body.is(op, TENSOR_DIM) {
            return role_of_size(body, op);
        }
        let mut weakest = Role::Symbol;
        for operand in body.operands(op) {
            let Some(steps_left) = self.steps_left.checked_sub(1) else { return Role::Unknown };
            self.steps_left = steps_left;
            weakest = weakest.max(self.role(operand));
            if weakest == Role::Neither {
                return weakest;
            }
        }
        let is_affine =
            [Apply::KEY, DelinearizeIndex::KEY, LinearizeIndex::KEY].iter().any(|&key| body.is(op, key));
        let is_pure = || body.is_effect_free(op) && body.may_run_early(op);
        if is_affine || (weakest != Role::Dim && is_pure()) { weakest } else { Role::Neither }
    }
}

/// The role of a `dim` op that is not at the top of its scope. The op may not have been verified yet.
fn role_of_size(body: &Body, dim: Op) -> Role {
    let operands = body.operands(dim);
    let Some((shaped, index)) = operands.get(0).zip(operands.get(1)) else { return Role::Neither };
    if is_top_level(body, shaped) {
        return Role::Symbol;
    }
    let states_sizes = |op: Op| {
        [memref::ALLOC, memref::VIEW, memref::SUBVIEW, memref::CAST, memref::REINTERPRET_CAST]
            .iter()
            .any(|&key| body.is(op, key))
    };
    let index = body.constant(index).and_then(|index| usize::try_from(body.ctx().as_i64(index)?).ok());
    let Some(index) = index.filter(|_| body.defining_op(shaped).is_some_and(states_sizes)) else {
        return Role::Neither;
    };
    match body.ctx().shape(body.ty(shaped)).and_then(|shape| shape.get(index)) {
        Some(&size) if size != DYNAMIC => Role::Symbol,
        _ => Role::Unknown,
    }
}

/// Checks that there is an operand for each input of a map.
pub(super) fn check_count(op: &OpRef<'_>, inputs: usize, given: usize) -> Verdict {
    op.require(inputs == given, format_args!("has {given} operands for {inputs} dimensions and symbols"))
}

/// Checks the number and the roles of the operands of a map.
pub(super) fn check_map(
    op: &OpRef<'_>,
    map: &AffineMap,
    operands: impl ExactSizeIterator<Item = Value>,
) -> Verdict {
    check_count(op, map.inputs(), operands.len())?;
    check_roles(op, map.dims(), operands)
}

/// Checks that the first `dims` operands may be dimensions, and the others symbols.
pub(super) fn check_roles(op: &OpRef<'_>, dims: u32, operands: impl Iterator<Item = Value>) -> Verdict {
    for (value, position) in operands.zip(0..) {
        let is_dim = position < dims;
        match role(op.body, value) {
            Role::Symbol | Role::Unknown => {}
            Role::Dim if is_dim => {}
            _ if op.type_of(value) == Type::INDEX && may_be_outside_inner_scope(op, value) => {}
            _ => {
                let (input, needs) = if is_dim {
                    (
                        format!("dimension d{position}"),
                        "an affine function of symbols and affine loop counters",
                    )
                } else {
                    (
                        format!("symbol s{}", position - dims),
                        "an index that stays the same throughout the function",
                    )
                };
                let error = op.error(format_args!("needs {needs} as its {input}"));
                return Err(error.with_note(op.body.value_loc(value), "the operand is defined here"));
            }
        }
    }
    Ok(())
}

/// Whether a scope that is not isolated may lie between the value and its user, which makes the value a symbol.
/// Nothing is known of an unregistered op, so it may be one.
pub(super) fn may_be_outside_inner_scope(user: &OpRef<'_>, value: Value) -> bool {
    let body = user.body;
    let owner = body.value_block(value).and_then(|block| body.block_op(block));
    let between = body.ancestors(user.op).skip(1).take_while(|&around| Some(around) != owner);
    between.chain(owner).any(|around| body.info(around).might_have(Traits::AFFINE_SCOPE))
}

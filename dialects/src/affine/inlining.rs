//! Where inlining keeps dimensions and symbols valid.

use isopass_ir::def::Traits;
use isopass_ir::{Body, Op};

use super::roles::is_scope;
use super::{Apply, For, If, Load, Parallel, Role, Store, VectorLoad, VectorStore, role};

/// Whether an op of the callee may take the place of the call.
///
/// At the top of a scope all stays as it was. Anywhere else, the callee's arguments and the values at its top are no
/// longer symbols just because of where they are.
pub(super) fn allows(callee: &Body, op: Op, caller: &Body, call: Op) -> bool {
    let Some(parent) = caller.parent_op(call) else { return false };
    if is_scope(caller, parent) {
        return true;
    }
    if ![For::KEY, If::KEY, Parallel::KEY].iter().any(|&key| caller.is(parent, key)) {
        return false;
    }
    let arguments =
        callee.entry_block(callee.region(callee.root(), 0)).map_or(&[][..], |entry| callee.args(entry));
    let role_after = |value| match arguments.iter().position(|&argument| argument == value) {
        Some(number) => caller.operands(call).get(number).map_or(Role::Neither, |given| role(caller, given)),
        None if callee.constant(value).is_some() => Role::Symbol,
        None => Role::Neither,
    };
    if let Some(apply) = Apply::of(callee, op) {
        // Any value may be its dimension, but what varies with a loop may not be its symbol.
        let mut symbols = apply.map_operands().skip(apply.map().dims() as usize);
        let all_symbols = caller.operands(call).all(|given| role(caller, given) != Role::Dim);
        return all_symbols || symbols.all(|value| role_after(value) == Role::Symbol);
    }
    let access = (Load::of(callee, op).map(|it| (it.map(), it.indices())))
        .or_else(|| Store::of(callee, op).map(|it| (it.map(), it.indices())))
        .or_else(|| VectorLoad::of(callee, op).map(|it| (it.map(), it.indices())))
        .or_else(|| VectorStore::of(callee, op).map(|it| (it.map(), it.indices())));
    match access {
        Some((map, indices)) => indices.zip(0..).all(|(value, position)| {
            role_after(value) <= if position < map.dims() { Role::Dim } else { Role::Symbol }
        }),
        None => !callee.has_traits(op, Traits::RECURSIVE_EFFECTS) && callee.is_effect_free(op),
    }
}

//! Checks that calls and returns fit their functions.

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, Diagnostic, Loc, OpRef, Operands, Symbols, Type, TypeList};

use super::{Call, CallIndirect, Constant, Func, Return};

pub(super) fn returned_values(ret: Return<'_>) -> Verdict {
    let function = ret.body.parent_op(ret.op).and_then(|parent| Func::of(ret.body, parent));
    match function.and_then(|function| ret.ctx().signature(declared_type(function)?)) {
        Some((_, results)) => expect_types(&ret, "returns", ret.body.operand_types(ret.op), results),
        None => Ok(()),
    }
}

pub(super) fn callee(call: Call<'_>, symbols: &Symbols<'_>) -> Verdict {
    let (ty, declared) = function_named(&call, call.callee(), symbols)?;
    check_call(&call, call.operands(), ty).map_err(|error| error.with_note(declared, "the function is here"))
}

pub(super) fn indirect_call(call: CallIndirect<'_>) -> Verdict {
    check_call(&call, call.callee_operands(), call.type_of(call.callee()))
}

pub(super) fn referenced_function(constant: Constant<'_>, symbols: &Symbols<'_>) -> Verdict {
    let (ty, _) = function_named(&constant, constant.value(), symbols)?;
    expect_types(&constant, "has the type", constant.body.result_types(constant.op), &[ty])
}

fn check_call(call: &OpRef<'_>, arguments: Operands<'_>, callee: Type) -> Verdict {
    let (inputs, results) = call.ctx().signature(callee).unwrap_or_default();
    expect_types(call, "passes", arguments.map(|argument| call.type_of(argument)), inputs)?;
    expect_types(call, "gets back", call.body.result_types(call.op), results)
}

/// The type of a function that may not have been verified yet.
fn declared_type(function: Func<'_>) -> Option<Type> {
    function.optional_prop(Func::FUNCTION_TYPE)
}

/// The type and the location of the function that `user` names.
fn function_named(user: &OpRef<'_>, name: Attr, symbols: &Symbols<'_>) -> Result<(Type, Loc), Diagnostic> {
    let function = symbols.lookup(name).and_then(|(holder, op)| Func::of(holder, op));
    let found =
        function.and_then(|function| Some((declared_type(function)?, function.body.loc(function.op))));
    found.ok_or_else(|| {
        let name = user.ctx().attr_to_string(name);
        user.error(format_args!("names '{name}', but there is no such function"))
    })
}

fn expect_types(
    op: &OpRef<'_>,
    verb: &str,
    found: impl Iterator<Item = Type> + Clone,
    wanted: &[Type],
) -> Verdict {
    if found.clone().eq(wanted.iter().copied()) {
        return Ok(());
    }
    let spell =
        |types: &[Type]| types.iter().map(|&ty| op.ctx().type_to_string(ty)).collect::<Vec<_>>().join(", ");
    let (found, wanted) = (spell(&found.collect::<TypeList>()), spell(wanted));
    Err(op.error(format_args!("{verb} ({found}), but the function's type asks for ({wanted})")))
}

//! Checks that a call fits what it calls.

use isopass_ir::def::Verdict;
use isopass_ir::{Loc, Symbols};

use super::{Call, FunctionCall, Invoke};
use crate::llvm::ops::branches::verify_weights;
use crate::llvm::{Alias, Func, FunctionType, IFunc, LandingPad, PointerType};

pub(super) fn operands(call: FunctionCall<'_>) -> Verdict {
    let ctx = call.ctx();
    if call.callee().is_none() {
        let has_address = call.address().is_some_and(|address| PointerType::is(ctx, call.type_of(address)));
        call.require(has_address, "needs a 'callee', or a pointer as its first operand")?;
    }
    let Some(declared) = call.var_callee_type().and_then(|ty| FunctionType::of(ctx, ty)) else {
        return Ok(());
    };
    call.require(declared.is_variadic(), "has a 'vararg' type that is not variadic")?;
    fits(call, declared)
}

fn fits(call: FunctionCall<'_>, function: FunctionType<'_>) -> Verdict {
    let (ctx, arguments, parameters) = (call.ctx(), call.arguments(), function.params());
    let (given, wanted) = (arguments.len(), parameters.len());
    if given < wanted || (given > wanted && !function.is_variadic()) {
        return Err(call.error(format_args!("passes {given} arguments to a function that takes {wanted}")));
    }
    if let Some(number) = arguments.zip(parameters).position(|(value, &ty)| call.type_of(value) != ty) {
        let wanted = ctx.type_to_string(parameters[number]);
        return Err(call.error(format_args!("must pass '{wanted}' as argument #{number}")));
    }
    if call.result().map(|value| call.type_of(value)) != function.result(ctx) {
        let wanted = ctx.type_to_string(function.return_type());
        return Err(call.error(format_args!("calls a function that returns '{wanted}'")));
    }
    Ok(())
}

pub(super) fn callee(call: Call<'_>, symbols: &Symbols<'_>) -> Verdict {
    let ctx = call.ctx();
    let Some(name) = call.body.prop(call.op, FunctionCall::CALLEE) else { return Ok(()) };
    let missing =
        || call.error(format_args!("names '{}', but there is no such 'llvm.func'", ctx.attr_to_string(name)));
    let (holder, target) = symbols.lookup(name).ok_or_else(missing)?;
    let signature = if let Some(function) = Func::of(holder, target) {
        verify_location(call, function)?;
        function.signature()
    } else if let Some(indirect) = IFunc::of(holder, target) {
        FunctionType::of(ctx, indirect.i_func_type()).ok_or_else(missing)?
    } else {
        return Alias::of(holder, target).map(drop).ok_or_else(missing);
    };
    let is_declared = !signature.is_variadic() || call.var_callee_type().is_some();
    call.require(is_declared, "calls a variadic function, so it needs 'vararg(type)'")?;
    fits(*call, signature).map_err(|error| error.with_note(holder.loc(target), "the function is here"))
}

/// LLVM could not give the ops that it inlines here a place in the source.
fn verify_location(call: Call<'_>, callee: Func<'_>) -> Verdict {
    let lacks_location = call.body.loc(call.op) == Loc::UNKNOWN
        && !callee.body.is_declaration(callee.op)
        && callee.subprogram().is_some()
        && Func::around(call.body, call.op).is_some_and(|caller| caller.subprogram().is_some());
    call.require(!lacks_location, "needs a location, as both functions have debug information")
}

pub(super) fn invoke(invoke: Invoke<'_>) -> Verdict {
    let first = invoke.body.first_op(invoke.unwind_dest());
    let lands = first.is_some_and(|first| invoke.body.is(first, LandingPad::KEY));
    invoke.require(lands, "must unwind to a block that starts with 'llvm.landingpad'")?;
    invoke.bundles().verify(**invoke)?;
    verify_weights(**invoke, invoke.branch_weights())
}

//! Calls, returns, and the addresses of functions.

use isopass_dialects::func;
use isopass_dialects::llvm::{self, FunctionCall, FunctionType};
use isopass_ir::def::Traits;
use isopass_ir::{Attr, Ident, MatchResult, Op, OpSpec, Value};
use isopass_passes::conversion::{Converter, Values};

use super::convention::{Passing, Signature};
use super::{BARE_POINTERS, VARIADIC};
use crate::to_llvm::counterpart::carry_attributes;
use crate::to_llvm::{LlvmTypes, UnrankedDescriptor, emit, library};

pub(super) fn convert_call(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let callee = func::Call::new(cx, op).callee();
    let name = cx.ctx().as_flat_symbol(callee).ok_or("it names no function")?;
    let (is_bare, is_variadic) =
        (cx.symbol_attr(op, name, BARE_POINTERS).is_some(), is_variadic(cx, op, name));
    let (ctx, call) = (cx.ctx(), func::Call::new(cx, op));
    let signature = Signature::new(ctx, types, cx.operand_types(op), cx.result_types(op), is_bare)?;

    let mut spec = call_spec(cx, types, op, &signature, call.arg_attrs(), call.res_attrs());
    spec.set_prop(FunctionCall::CALLEE, callee);
    if call.no_inline() {
        spec.set(ctx, llvm::Call::NO_INLINE, true);
    }
    if is_variadic {
        spec.set(ctx, FunctionCall::VAR_CALLEE_TYPE, signature.function_type(ctx, true)?);
    }
    let arguments = cx.operands(op).to_vec();
    replace_call(cx, op, spec, &signature, &arguments)
}

pub(super) fn convert_indirect_call(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let call = func::CallIndirect::new(cx, op);
    let (callee, arguments) = (call.callee(), call.callee_operands().to_vec());
    let argument_types = arguments.iter().map(|&argument| cx.ty(argument));
    let signature = Signature::new(cx.ctx(), types, argument_types, cx.result_types(op), false)?;
    let mut spec = call_spec(cx, types, op, &signature, call.arg_attrs(), call.res_attrs());
    spec.operands.push(cx.converted(callee)?);
    replace_call(cx, op, spec, &signature, &arguments)
}

/// A callee that has been converted already says so in its type.
fn is_variadic(cx: &mut Converter<'_>, call: Op, callee: Ident) -> bool {
    let ty = cx.symbol_attr(call, callee, "function_type").and_then(|attr| cx.ctx().as_type(attr));
    match ty.and_then(|ty| FunctionType::of(cx.ctx(), ty)) {
        Some(converted) => converted.is_variadic(),
        None => cx.symbol_attr(call, callee, VARIADIC) == Some(Attr::TRUE),
    }
}

/// An `llvm.call` with the call's attributes.
fn call_spec(
    cx: &Converter<'_>,
    types: &LlvmTypes,
    op: Op,
    signature: &Signature<'_>,
    argument_attrs: Option<&[Attr]>,
    result_attrs: Option<&[Attr]>,
) -> OpSpec {
    let ctx = cx.ctx();
    let mut spec = OpSpec::new(ctx.op_of(llvm::Call::KEY), cx.loc(op));
    let parameter_attrs = argument_attrs.and_then(|each| signature.parameter_attrs(ctx, types, each));
    spec.set(ctx, FunctionCall::ARG_ATTRS, parameter_attrs);
    spec.set(ctx, FunctionCall::RES_ATTRS, result_attrs.filter(|_| signature.results.len() == 1));
    carry_attributes(cx, op, &mut spec);
    spec
}

fn replace_call(
    cx: &mut Converter<'_>,
    op: Op,
    mut spec: OpSpec,
    signature: &Signature<'_>,
    arguments: &[Value],
) -> MatchResult {
    for (input, argument) in signature.inputs.iter().zip(cx.converted_all(arguments)?) {
        spec.operands.extend(input.spread(cx, argument));
    }
    spec.set_operand_groups(cx.ctx(), [spec.operands.len(), 0]);
    spec.results.extend(signature.returned);
    let call = cx.add(&spec);

    let mut results = Values::new();
    for (&passing, field) in signature.results.iter().zip(0..) {
        let returned = cx.result(call, 0);
        let value =
            if signature.results.len() == 1 { returned } else { emit::extract(cx, returned, &[field]) };
        results.push(match passing {
            Passing::Bare(_) => passing.gather(cx, &[value]),
            Passing::Unranked(layout) => {
                UnrankedDescriptor::unpack(cx, layout, value).moved_to_stack(cx, op).pack(cx)
            }
            Passing::Whole(_) | Passing::Ranked(_) => value,
        });
    }
    cx.replace_converted(op, &results);
    Ok(())
}

pub(super) fn convert_return(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let function = cx.ancestors(op).find(|&outer| cx.has_traits(outer, Traits::FUNCTION));
    let is_bare = function.is_some_and(|function| cx.attr(function, BARE_POINTERS).is_some());
    let signature = Signature::new(cx.ctx(), types, [], cx.operand_types(op), is_bare)?;

    let mut results = cx.converted_operands(op)?;
    for (value, &passing) in results.iter_mut().zip(&signature.results) {
        *value = match passing {
            Passing::Bare(_) => passing.spread(cx, *value)[0],
            Passing::Unranked(layout) => {
                UnrankedDescriptor::unpack(cx, layout, *value).copied_to_heap(cx, op).pack(cx)
            }
            Passing::Whole(_) | Passing::Ranked(_) => *value,
        };
    }
    let mut spec = OpSpec::new(cx.ctx().op_of(llvm::Return::KEY), cx.loc(op));
    spec.operands.extend(signature.returned.map(|ty| match results[..] {
        [only] => only,
        _ => emit::pack(cx, ty, &results),
    }));
    carry_attributes(cx, op, &mut spec);
    cx.add(&spec);
    cx.erase_op(op);
    Ok(())
}

pub(super) fn convert_constant(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let function =
        cx.ctx().as_flat_symbol(func::Constant::new(cx, op).value()).ok_or("it names no function")?;
    let pointer = llvm::pointer_type(cx.ctx());
    let address = library::address_of(cx, function, pointer);
    cx.replace_converted(op, &[address]);
    Ok(())
}

//! `llvm.emit_c_interface`: a second function, `_mlir_ciface_NAME`, that C can call or define.
//!
//! It takes each memref as the address of its descriptor. If the result is a struct, a first parameter says where to
//! store it. For a definition the wrapper calls the function; a declaration gets a body that calls the wrapper.

use isopass_dialects::func;
use isopass_dialects::llvm::{self, FunctionType, StructType, VoidType};
use isopass_ir::{Attr, Body, Context, Ident, InsertPoint, Op, Rewriter, SymbolPlace, Type, TypeList, Value};
use isopass_passes::conversion::Values;

use super::convention::Signature;
use super::function::with_plain_attributes;
use crate::to_llvm::{LlvmTypes, emit};

/// Asks for the wrapper of a `func.func`, which is only declared unless `is_defined`.
pub(super) fn request_wrapper(body: &mut Body, op: Op, signature: &Signature<'_>, is_defined: bool) {
    let name = wrapper_name(body, op);
    body.request_symbol(op, name, SymbolPlace::AfterUser, |body| {
        let (ctx, function) = (body.ctx(), func::Func::new(body, op));
        let (pointer, stored) = (llvm::pointer_type(ctx), stored_result(ctx, signature));
        let inputs =
            signature.inputs.iter().map(|input| if input.is_spread() { pointer } else { input.whole_type() });
        let parameters: TypeList = stored.map(|_| pointer).into_iter().chain(inputs).collect();
        let returned = signature.returned.filter(|_| stored.is_none());
        let ty = FunctionType::get(ctx, returned.unwrap_or_else(|| VoidType::get(ctx)), &parameters, false);

        let mut spec = with_plain_attributes(body, op, ty);
        spec.set(ctx, llvm::Func::SYM_NAME, name);
        spec.set(ctx, llvm::Func::RES_ATTRS, function.res_attrs().filter(|_| returned.is_some()));
        if let Some(each) = function.arg_attrs() {
            let shifted: Vec<Attr> =
                stored.map(|_| ctx.dict_attr(&[])).into_iter().chain(each.iter().copied()).collect();
            spec.set(ctx, llvm::Func::ARG_ATTRS, &shifted[..]);
        }
        let mut wrapper = Body::new(ctx, &spec, 1);
        if is_defined {
            let root = wrapper.root();
            let (mut rewriter, arguments) = start_body(&mut wrapper, root, &parameters);
            call_function(&mut rewriter, function.sym_name(), signature, &arguments);
        }
        wrapper
    });
}

/// The body of the wrapper of a definition.
fn call_function(
    rewriter: &mut Rewriter<'_>,
    function: Ident,
    signature: &Signature<'_>,
    parameters: &[Value],
) {
    let (destination, inputs) = parameters.split_at(parameters.len() - signature.inputs.len());
    let mut arguments = Values::new();
    for (input, &parameter) in signature.inputs.iter().zip(inputs) {
        let value =
            if input.is_spread() { emit::load(rewriter, parameter, input.whole_type()) } else { parameter };
        arguments.extend(input.spread(rewriter, value));
    }
    let call = llvm::Call::direct(rewriter, function, &arguments).results(signature.returned).finish();
    let mut result = rewriter.results(call).next();
    if let Some(&destination) = destination.first()
        && let Some(value) = result.take()
    {
        emit::store(rewriter, value, destination);
    }
    llvm::Return::build(rewriter, result).finish();
}

/// Gives a declaration the body that calls its wrapper.
pub(super) fn define_by_wrapper(body: &mut Body, types: &LlvmTypes, op: Op, signature: &Signature<'_>) {
    let ctx = &body.ctx().clone();
    let (name, index, stored) = (wrapper_name(body, op), types.index(ctx), stored_result(ctx, signature));
    let parameter_types: TypeList =
        signature.inputs.iter().flat_map(|input| input.parameter_types(ctx)).collect();
    let (mut rewriter, parameters) = start_body(body, op, &parameter_types);
    let rewriter = &mut rewriter;

    let destination = stored.map(|ty| emit::stack_slot(rewriter, index, ty));
    let mut arguments: Values = destination.into_iter().collect();
    let mut remaining = &parameters[..];
    for input in &signature.inputs {
        let (parts, rest) = remaining.split_at(input.parameter_types(ctx).len());
        let value = input.gather(rewriter, parts);
        arguments.push(if input.is_spread() { emit::spill(rewriter, index, value) } else { value });
        remaining = rest;
    }
    let returned = signature.returned.filter(|_| stored.is_none());
    let call = llvm::Call::direct(rewriter, name, &arguments).results(returned).finish();
    let result = match destination.zip(stored) {
        Some((destination, ty)) => Some(emit::load(rewriter, destination, ty)),
        None => rewriter.results(call).next(),
    };
    llvm::Return::build(rewriter, result).finish();
}

fn wrapper_name(body: &Body, op: Op) -> Ident {
    let name = body.ctx().bytes(func::Func::new(body, op).sym_name());
    body.ctx().ident([b"_mlir_ciface_", name].concat())
}

/// The type of the result, if it goes through memory. C and LLVM do not agree on how to return a struct.
fn stored_result(ctx: &Context, signature: &Signature<'_>) -> Option<Type> {
    signature.returned.filter(|&ty| StructType::is(ctx, ty))
}

/// Adds a function's entry block, and gives a rewriter for it and its arguments.
fn start_body<'b>(body: &'b mut Body, function: Op, parameters: &[Type]) -> (Rewriter<'b>, Vec<Value>) {
    let (entry, loc) = (body.add_block(body.region(function, llvm::Func::BODY)), body.loc(function));
    let arguments = body.add_args(entry, parameters, loc).to_vec();
    (Rewriter::new(body, InsertPoint::End(entry), loc), arguments)
}

//! `fastcc tail @f(%a) vararg(type) ["bundle"()] {attrs} : (i32 {attrs}) -> i32`, and its relatives.

use isopass_ir::text::{OpParser, OpPrinter, Operand, OperandList, ParseResult};
use isopass_ir::{Attr, OpRef, OpSpec, Operands, Value};

use super::{Call, CallIntrinsic, FunctionCall, Invoke};
use crate::llvm::ops::branches::{parse_destination, print_destination};
use crate::llvm::ops::bundles::{ParsedBundles, parse_bundles};
use crate::llvm::ops::symbols::parse_case;
use crate::llvm::{Bundles, CallingConvention, TailCallKind, VoidType};

/// The properties that a call and an invoke write outside their dictionary.
const SPELLED: [usize; 7] = [
    FunctionCall::CALLEE,
    FunctionCall::VAR_CALLEE_TYPE,
    FunctionCall::C_CONV,
    FunctionCall::ARG_ATTRS,
    FunctionCall::RES_ATTRS,
    FunctionCall::OP_BUNDLE_SIZES,
    FunctionCall::OP_BUNDLE_TAGS,
];

pub(super) fn parse_call(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    if !matches!(p.peek(), b'@' | b'%') {
        spec.set(ctx, FunctionCall::C_CONV, parse_case(p, CallingConvention::from_keyword));
        spec.set(ctx, Call::TAIL_CALL_KIND, parse_case(p, TailCallKind::from_keyword));
    }
    let (address, arguments) = parse_callee(p, spec)?;
    let bundles = parse_tail(p, spec, address, &arguments)?;
    spec.set_operand_groups(ctx, [spec.operands.len(), bundles.operands.len()]);
    p.resolve_all(&bundles.operands, &bundles.types, spec)
}

pub(super) fn print_call(p: &mut OpPrinter<'_>, call: Call<'_>) {
    print_convention(p, *call);
    if call.tail_call_kind() != TailCallKind::None {
        p.text(call.tail_call_kind().keyword());
        p.text(" ");
    }
    print_callee(p, *call);
    print_tail(p, *call, call.bundles(), Some(Call::TAIL_CALL_KIND));
}

pub(super) fn parse_invoke(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    spec.set(ctx, FunctionCall::C_CONV, parse_case(p, CallingConvention::from_keyword));
    let (address, arguments) = parse_callee(p, spec)?;
    p.expect_keyword("to")?;
    let normal = parse_destination(p, spec)?;
    p.expect_keyword("unwind")?;
    let unwind = parse_destination(p, spec)?;
    let bundles = parse_tail(p, spec, address, &arguments)?;
    spec.set_operand_groups(ctx, [spec.operands.len(), normal.len(), unwind.len(), bundles.operands.len()]);
    spec.operands.extend(normal.into_iter().chain(unwind));
    p.resolve_all(&bundles.operands, &bundles.types, spec)
}

pub(super) fn print_invoke(p: &mut OpPrinter<'_>, invoke: Invoke<'_>) {
    print_convention(p, *invoke);
    print_callee(p, *invoke);
    p.text(" to ");
    print_destination(p, invoke.body, invoke.normal_dest(), invoke.normal_dest_operands());
    p.text(" unwind ");
    print_destination(p, invoke.body, invoke.unwind_dest(), invoke.unwind_dest_operands());
    print_tail(p, *invoke, invoke.bundles(), None);
}

pub(super) fn parse_intrinsic(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    spec.set(ctx, CallIntrinsic::INTRIN, ctx.string_attr(p.string()?));
    let (arguments, bundles) = (p.delimited_operands(b'(', b')')?, parse_bundles(p)?);
    spec.set(ctx, CallIntrinsic::OP_BUNDLE_SIZES, bundles.sizes);
    spec.set(ctx, CallIntrinsic::OP_BUNDLE_TAGS, bundles.tags);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    parse_types(p, spec, &arguments, [CallIntrinsic::ARG_ATTRS, CallIntrinsic::RES_ATTRS])?;
    spec.set_operand_groups(ctx, [arguments.len(), bundles.operands.len()]);
    p.resolve_all(&bundles.operands, &bundles.types, spec)
}

pub(super) fn print_intrinsic(p: &mut OpPrinter<'_>, call: CallIntrinsic<'_>) {
    use CallIntrinsic as It;
    p.text(" ");
    p.string(call.ctx().bytes(call.intrin()));
    print_arguments(p, call.args());
    print_bundles(p, *call, call.bundles());
    let spelled = [It::INTRIN, It::OP_BUNDLE_SIZES, It::OP_BUNDLE_TAGS, It::ARG_ATTRS, It::RES_ATTRS];
    p.unspelled_attrs(" ", call.op, spelled);
    p.text(" : ");
    print_types(p, *call, (call.args(), call.arg_attrs()), (call.results(), call.res_attrs()));
}

/// Parses `@f(%a)` or `%f(%a)`.
fn parse_callee(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<(Option<Operand>, OperandList)> {
    let address = if p.at_operand() { Some(p.operand()?) } else { None };
    if address.is_none() {
        spec.set_prop(FunctionCall::CALLEE, p.ctx().symbol_attr(p.symbol_name()?));
    }
    Ok((address, p.delimited_operands(b'(', b')')?))
}

/// Parses all from `vararg` on, and adds the address and the arguments to the operands.
fn parse_tail(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    address: Option<Operand>,
    arguments: &[Operand],
) -> ParseResult<ParsedBundles> {
    let ctx = p.ctx();
    if p.eat_keyword("vararg") {
        p.expect(b'(')?;
        spec.set(ctx, FunctionCall::VAR_CALLEE_TYPE, p.ty()?);
        p.expect(b')')?;
    }
    let bundles = parse_bundles(p)?;
    spec.set(ctx, FunctionCall::OP_BUNDLE_SIZES, bundles.sizes);
    spec.set(ctx, FunctionCall::OP_BUNDLE_TAGS, bundles.tags);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    if let Some(address) = address {
        let ty = p.ty()?;
        p.resolve_as(&[address], ty, spec)?;
        p.expect(b',')?;
    }
    parse_types(p, spec, arguments, [FunctionCall::ARG_ATTRS, FunctionCall::RES_ATTRS]).map(|()| bundles)
}

fn parse_types(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    arguments: &[Operand],
    slots: [usize; 2],
) -> ParseResult<()> {
    let (start, signature) = (p.pos(), p.function_signature()?);
    let returns_void = signature.results.iter().any(|&ty| VoidType::is(p.ctx(), ty));
    if signature.is_variadic || !signature.arguments.is_empty() || returns_void {
        return Err(p.error_at(start, "expected the types of the arguments, and that of the result or '()'"));
    }
    for (slot, attrs) in slots.into_iter().zip([signature.input_attrs, signature.result_attrs]) {
        attrs.into_iter().for_each(|attrs| spec.set_prop(slot, attrs));
    }
    spec.results = signature.results;
    p.resolve_all(arguments, &signature.inputs, spec)
}

fn print_convention(p: &mut OpPrinter<'_>, call: FunctionCall<'_>) {
    p.text(" ");
    if call.c_conv() != CallingConvention::C {
        p.text(call.c_conv().keyword());
        p.text(" ");
    }
}

fn print_callee(p: &mut OpPrinter<'_>, call: FunctionCall<'_>) {
    match call.callee() {
        Some(name) => p.symbol_name(name),
        None => p.values(call.address()),
    }
    print_arguments(p, call.arguments());
}

fn print_arguments(p: &mut OpPrinter<'_>, arguments: Operands<'_>) {
    p.text("(");
    p.values(arguments);
    p.text(")");
}

fn print_bundles<'b>(p: &mut OpPrinter<'_>, call: OpRef<'b>, bundles: Bundles<'b>) {
    if !bundles.is_empty() {
        p.text(" ");
        bundles.print(p, call.body);
    }
}

fn print_tail<'b>(
    p: &mut OpPrinter<'_>,
    call: FunctionCall<'b>,
    bundles: Bundles<'b>,
    also_spelled: Option<usize>,
) {
    if let Some(ty) = call.var_callee_type() {
        p.text(" vararg(");
        p.ty(ty);
        p.text(")");
    }
    print_bundles(p, *call, bundles);
    p.unspelled_attrs(" ", call.op, SPELLED.into_iter().chain(also_spelled));
    p.text(" : ");
    if let Some(address) = call.address() {
        p.ty(call.type_of(address));
        p.text(", ");
    }
    print_types(p, *call, (call.arguments(), call.arg_attrs()), (call.result(), call.res_attrs()));
}

fn print_types(
    p: &mut OpPrinter<'_>,
    call: OpRef<'_>,
    (arguments, argument_attrs): (Operands<'_>, Option<&[Attr]>),
    (result, result_attrs): (Option<Value>, Option<&[Attr]>),
) {
    p.text("(");
    p.types_with_attrs(arguments.map(|value| call.type_of(value)), argument_attrs.unwrap_or_default());
    p.text(")");
    match result {
        Some(value) => p.function_results(&[call.type_of(value)], result_attrs.unwrap_or_default()),
        None => p.text(" -> ()"),
    }
}

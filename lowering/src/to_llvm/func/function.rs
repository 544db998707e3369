//! Functions.

use isopass_dialects::func;
use isopass_dialects::llvm::{self, Linkage, MemoryEffects, ModRef, PointerType};
use isopass_ir::{
    Attr, Block, Body, Context, InsertPoint, MatchResult, NamedAttr, NoMatch, Op, OpSpec, Type, Value, ensure,
};
use isopass_passes::conversion::{Converter, Values};

use super::convention::{Passing, Signature};
use super::{BARE_POINTERS, VARIADIC, c_interface};
use crate::to_llvm::{LlvmTypes, emit, library};

const LINKAGE: &str = "llvm.linkage";
const READS_NOTHING: &str = "llvm.readnone";
const C_INTERFACE: &str = "llvm.emit_c_interface";

pub(super) fn convert(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let ctx = &cx.ctx().clone();
    let function = func::Func::new(cx, op);
    let (inputs, results) = ctx.signature(function.function_type()).ok_or("it has no function type")?;
    let is_bare = types.options().bare_pointers || cx.attr(op, BARE_POINTERS).is_some();
    let is_variadic = cx.attr(op, VARIADIC) == Some(Attr::TRUE);
    let has_c_interface = cx.attr(op, C_INTERFACE).is_some() && !is_bare;
    ensure(!(has_c_interface && is_variadic), "a variadic function cannot have a C interface")?;

    let mut signature = Signature::new(ctx, types, inputs.iter().copied(), results.iter().copied(), is_bare)?;
    let argument_attrs = function.arg_attrs().unwrap_or_default();
    let pointees = pass_by_address(ctx, &mut signature, argument_attrs);
    let mut spec = with_plain_attributes(cx, op, signature.function_type(ctx, is_variadic)?);
    spec.set(ctx, llvm::Func::ARG_ATTRS, signature.parameter_attrs(ctx, types, argument_attrs));
    spec.set(ctx, llvm::Func::RES_ATTRS, function.res_attrs().filter(|_| results.len() == 1));
    translate_attributes(cx, op, &mut spec)?;

    let entry = cx.entry_block(cx.region(op, func::Func::BODY));
    if has_c_interface {
        c_interface::request_wrapper(cx, op, &signature, entry.is_some());
    }
    match entry {
        Some(entry) => convert_arguments(cx, entry, &signature, &pointees)?,
        None if has_c_interface => {
            spec.set(ctx, llvm::Func::LINKAGE, Linkage::Private);
            c_interface::define_by_wrapper(cx, types, op, &signature);
        }
        None => {}
    }
    cx.redefine(op, &spec);
    Ok(())
}

/// An `llvm.func` with the function's name and visibility, and those of its attributes that need no translation.
pub(super) fn with_plain_attributes(body: &Body, op: Op, ty: Type) -> OpSpec {
    let (ctx, function) = (body.ctx(), func::Func::new(body, op));
    let mut spec = library::function_spec(ctx, function.sym_name(), ty, body.loc(op));
    spec.set(ctx, llvm::Func::SYM_VISIBILITY, function.sym_visibility());
    let is_plain = |(name, _): &&NamedAttr| {
        [LINKAGE, READS_NOTHING, VARIADIC].iter().all(|it| it.as_bytes() != ctx.bytes(*name))
    };
    for &(name, value) in body.discardable_attrs(op).iter().filter(is_plain) {
        spec.set_attr(ctx, name, value);
    }
    spec
}

fn translate_attributes(body: &Body, op: Op, spec: &mut OpSpec) -> Result<(), NoMatch> {
    let ctx = body.ctx();
    if let Some(linkage) = body.attr(op, LINKAGE) {
        let constraint = &ctx.op_info(spec.name).props()[llvm::Func::LINKAGE].constraint;
        ensure(constraint.accepts(ctx, linkage), "its 'llvm.linkage' is not a linkage")?;
        spec.set_prop(llvm::Func::LINKAGE, linkage);
    }
    if body.attr(op, READS_NOTHING).is_some() {
        let none = ModRef::None as u64;
        spec.set_prop(
            llvm::Func::MEMORY_EFFECTS,
            MemoryEffects::get(ctx, none, none, none, none, none, none),
        );
    }
    if func::Func::new(body, op).no_inline() {
        spec.set(ctx, llvm::Func::NO_INLINE, true);
    }
    Ok(())
}

/// Has each argument that is marked `byval` or `byref`, but is no pointer, pass as its address. Gives, for each input,
/// the type to load from there.
fn pass_by_address(
    ctx: &Context,
    signature: &mut Signature<'_>,
    argument_attrs: &[Attr],
) -> Vec<Option<Type>> {
    let mut pointees = vec![None; signature.inputs.len()];
    for ((input, &attrs), pointee) in signature.inputs.iter_mut().zip(argument_attrs).zip(&mut pointees) {
        let attrs = ctx.as_dict(attrs).unwrap_or_default();
        let is_marked = ["llvm.byval", "llvm.byref"].iter().any(|name| ctx.find_entry(attrs, name).is_some());
        if let Passing::Whole(ty) = *input
            && is_marked
            && !PointerType::is(ctx, ty)
        {
            (*input, *pointee) = (Passing::Whole(llvm::pointer_type(ctx)), Some(ty));
        }
    }
    pointees
}

/// Gives the entry block the new parameters, and puts the values that the body uses together from them.
fn convert_arguments(
    cx: &mut Converter<'_>,
    entry: Block,
    signature: &Signature<'_>,
    pointees: &[Option<Type>],
) -> MatchResult {
    let all_pass_whole = signature.inputs.iter().all(|input| matches!(input, Passing::Whole(_)));
    if all_pass_whole && pointees.iter().all(Option::is_none) {
        return cx.convert_block(entry);
    }
    let old_arguments: Vec<Value> = cx.args(entry).to_vec();
    cx.set_point(InsertPoint::Start(entry));
    for ((&old, input), pointee) in old_arguments.iter().zip(&signature.inputs).zip(pointees) {
        let (loc, parameter_types) = (cx.value_loc(old), input.parameter_types(cx.ctx()));
        let parts: Values = parameter_types.into_iter().map(|ty| cx.add_arg(entry, ty, loc)).collect();
        if cx.is_used(old) {
            cx.set_default_loc(loc);
            let passed = input.gather(cx, &parts);
            let new = pointee.map_or(passed, |ty| emit::load(cx, passed, ty));
            cx.replace_value(old, &[new]);
        }
    }
    cx.drop_args(entry, |number| number < old_arguments.len());
    Ok(())
}

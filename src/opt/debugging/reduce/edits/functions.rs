//! Changes the signature of a function, which here is any op with a builtin `function_type`.

use std::collections::HashSet;

use super::values::StandIns;
use super::{Site, attributes, blocks, ops, users_of_symbols};
use crate::ir::{Attr, Body, Ident, Op, Type, Value};

const TYPE: &str = "function_type";
const ARGUMENT_ATTRIBUTES: &str = "arg_attrs";
const RESULT_ATTRIBUTES: &str = "res_attrs";

pub(super) struct Signature {
    inputs: Vec<Type>,
    pub(super) results: Vec<Type>,
}

pub(super) fn signature(body: &Body, function: Op) -> Option<Signature> {
    let ctx = body.ctx();
    let (inputs, results) = ctx.signature(ctx.as_type(attributes::get(body, function, TYPE)?)?)?;
    Some(Signature { inputs: inputs.into(), results: results.into() })
}

fn set_signature(body: &mut Body, function: Op, Signature { inputs, results }: &Signature) {
    let attr = body.ctx().type_attr(body.ctx().function_type(inputs, results));
    attributes::set(body, function, TYPE, Some(attr));
}

/// Keeps a list of attributes for each argument or result, if there is one, in step with the signature.
fn edit_list(body: &mut Body, function: Op, name: &str, edit: impl FnOnce(&mut Vec<Attr>)) {
    let Some(list) = attributes::get(body, function, name).and_then(|it| body.ctx().as_array(it)) else {
        return;
    };
    let mut list = list.to_vec();
    edit(&mut list);
    let list = (!list.is_empty()).then(|| body.ctx().array_attr(&list));
    attributes::set(body, function, name, list);
}

fn remove<T>(list: &mut Vec<T>, index: usize) {
    if index < list.len() {
        list.remove(index);
    }
}

pub(super) fn add_argument(body: &mut Body, function: Op, ty: Type) -> Option<Value> {
    let mut signature = signature(body, function)?;
    let entry = body.entry_block(*body.regions(function).first()?)?;
    signature.inputs.push(ty);
    set_signature(body, function, &signature);
    let no_attributes = body.ctx().dict_attr(&[]);
    edit_list(body, function, ARGUMENT_ATTRIBUTES, |list| list.push(no_attributes));
    Some(body.add_arg(entry, ty, body.loc(function)))
}

/// The site counts the arguments of all blocks in its op, which need not be a function.
pub(super) fn drop_argument(top: &mut Body, site: &Site) -> Option<()> {
    let (body, op) = site.body(top)?.resolve_mut(site.op);
    let (block, number) = blocks::arguments(body, op).nth(site.index)?;
    let is_entry = body.entry_block(body.region(op, 0)) == Some(block);
    blocks::drop_argument(body, block, number)?;
    let mut signature = signature(body, op).filter(|it| is_entry && number < it.inputs.len())?;
    let from_end = signature.inputs.len() - number;
    signature.inputs.remove(number);
    set_signature(body, op, &signature);
    edit_list(body, op, ARGUMENT_ATTRIBUTES, |list| remove(list, number));
    let name = body.symbol_name(op)?;
    edit_calls(top, name, |body, call| {
        let index = body.operands(call).len().checked_sub(from_end)?;
        ops::drop_operand(body, call, index)
    })
}

pub(super) fn drop_result(top: &mut Body, site: &Site, stand_ins: &StandIns) -> Option<()> {
    let (body, function) = site.body(top)?.resolve_mut(site.op);
    let mut signature = signature(body, function)?;
    remove(&mut signature.results, site.index);
    set_signature(body, function, &signature);
    edit_list(body, function, RESULT_ATTRIBUTES, |list| remove(list, site.index));
    for exit in blocks::exits(body, *body.regions(function).first()?) {
        ops::drop_operand(body, exit, site.index);
    }
    let name = body.symbol_name(function)?;
    edit_calls(top, name, |body, call| ops::drop_result(body, call, site.index, stand_ins))
}

fn edit_calls(top: &mut Body, callee: Ident, edit: impl Fn(&mut Body, Op) -> Option<()>) -> Option<()> {
    let calls = users_of_symbols(top, &HashSet::from([callee]));
    calls.iter().try_for_each(|call| edit(call.body(top)?, call.op))
}

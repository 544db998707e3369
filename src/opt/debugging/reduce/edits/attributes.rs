//! Attributes by name, also among the properties of an unregistered op, which are one dictionary.

use crate::ir::{Attr, Body, NamedAttr, Op};

/// These give an op its shape. Of an unregistered op, the verifier would not miss them.
const STRUCTURAL: [&str; 4] = ["sym_name", "function_type", "operandSegmentSizes", "resultSegmentSizes"];

pub(super) fn get(body: &Body, op: Op, name: &str) -> Option<Attr> {
    body.attr(op, name).or_else(|| body.ctx().find_entry(unregistered_properties(body, op), name))
}

pub(super) fn set(body: &mut Body, op: Op, name: &str, value: Option<Attr>) {
    let (ctx, properties) = (body.ctx(), unregistered_properties(body, op));
    if ctx.find_entry(properties, name).is_none() {
        return body.set_attr(op, name, value);
    }
    let name = ctx.ident(name);
    let others = properties.iter().copied().filter(|entry| entry.0 != name);
    let entries: Vec<NamedAttr> = others.chain(value.map(|value| (name, value))).collect();
    let dictionary = (!entries.is_empty()).then(|| ctx.dict_attr(&entries));
    body.set_prop(op, 0, dictionary);
}

/// The names of the attributes that the op might do without.
pub(super) fn droppable(body: &Body, op: Op) -> Vec<String> {
    let entries = body.attrs(op).into_iter().chain(unregistered_properties(body, op).iter().copied());
    let names = entries.map(|(name, _)| body.ctx().text(name).into_owned());
    names.filter(|name| !STRUCTURAL.contains(&name.as_str())).collect()
}

pub(super) fn drop(body: &mut Body, op: Op, index: usize) -> Option<()> {
    let name = droppable(body, op).into_iter().nth(index)?;
    let (body, op) = body.resolve_mut(op);
    match body.info(op).prop_slot(name.as_bytes()) {
        // This way a property that has a default gets it, as if the text had left it out.
        Some(slot) => {
            let mut spec = body.spec_of(op);
            spec.props[slot] = None;
            body.redefine(op, &spec);
        }
        None => set(body, op, &name, None),
    }
    Some(())
}

fn unregistered_properties(body: &Body, op: Op) -> &[NamedAttr] {
    let dictionary = if body.info(op).is_registered() { None } else { body.prop(op, 0) };
    dictionary.and_then(|dictionary| body.ctx().as_dict(dictionary)).unwrap_or_default()
}

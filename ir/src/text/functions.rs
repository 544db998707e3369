//! The syntax that all functions share: `private @name(%arg: type {attrs}) -> (type {attrs}) attributes {...} {...}`.

use smallvec::SmallVec;

use super::{Argument, OpParser, OpPrinter, ParseResult, RegionStyle};
use crate::def::Known;
use crate::{Attr, AttrKind, Body, Diagnostic, Op, OpSpec, Type, TypeList};

/// A type with its dictionary of attributes, if that has entries.
type Entries = SmallVec<[(Type, Option<Attr>); 4]>;

const SPELLED: [Known; 5] =
    [Known::SymbolName, Known::FunctionType, Known::Visibility, Known::ArgumentAttrs, Known::ResultAttrs];

pub(crate) fn parse_function(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    let visibility = ["public", "private", "nested"].into_iter().find(|word| p.eat_keyword(word));
    let name = ctx.intern_attr(AttrKind::String { value: p.symbol_name()?, ty: None });
    let (arguments, inputs) = parse_inputs(p)?;
    let results = if p.eat_punctuation("->") { parse_results(p)? } else { Entries::new() };
    let types = |entries: &Entries| entries.iter().map(|entry| entry.0).collect::<TypeList>();
    let dictionaries = |entries: &Entries| {
        let all = entries.iter().map(|entry| entry.1.unwrap_or_else(|| ctx.dict_attr(&[])));
        entries.iter().any(|entry| entry.1.is_some()).then(|| ctx.array_attr(&all.collect::<Vec<_>>()))
    };
    let ty = ctx.type_attr(ctx.function_type(&types(&inputs), &types(&results)));
    let values = [
        Some(name),
        Some(ty),
        visibility.map(|word| ctx.string_attr(word)),
        dictionaries(&inputs),
        dictionaries(&results),
    ];

    let (info, attributes) = (ctx.op_info(spec.name), p.here());
    p.attr_dict_with_keyword(spec)?;
    for (place, (known, value)) in SPELLED.into_iter().zip(values).enumerate() {
        let (name, slot) = (known.name(), info.known_slots[known as usize].map(usize::from));
        if slot.is_some_and(|slot| spec.prop(slot).is_some()) && (place < 3 || value.is_some()) {
            return Err(Diagnostic::error(
                attributes,
                format_args!("'{name}' comes from the signature, not from this list"),
            ));
        }
        match (slot, value) {
            (Some(slot), Some(value)) => spec.set_prop(slot, value),
            (None, Some(value)) => spec.attrs.push((ctx.ident(name), value)),
            (_, None) => {}
        }
    }
    if p.peek() != b'{' {
        p.absent_region(spec);
        return Ok(());
    }
    let (start, open) = (p.cursor, p.pos());
    if arguments.is_empty() && p.eat(b'{') && p.peek() == b'}' {
        return Err(
            p.error_at(open, "a function's body cannot be empty; leave out the braces to declare one")
        );
    }
    p.cursor = start;
    p.region(spec, &arguments).map(drop)
}

/// The arguments are all named, or none is.
fn parse_inputs(p: &mut OpParser<'_>) -> ParseResult<(SmallVec<[Argument; 4]>, Entries)> {
    let (mut arguments, mut inputs) = (SmallVec::new(), Entries::new());
    p.delimited(b'(', b')', |p| {
        if !inputs.is_empty() && p.at_operand() == arguments.is_empty() {
            return Err(p.error("either all arguments have names, or none has"));
        }
        let argument = if p.at_operand() { Some(p.typed_argument()?) } else { None };
        inputs.push((argument.map_or_else(|| p.ty(), |argument| Ok(argument.ty))?, parse_dictionary(p)?));
        match argument {
            Some(mut argument) => p.argument_loc(&mut argument).map(|()| arguments.push(argument)),
            None => p.trailing_loc().map(drop),
        }
    })?;
    Ok((arguments, inputs))
}

fn parse_results(p: &mut OpParser<'_>) -> ParseResult<Entries> {
    let mut results = Entries::new();
    if p.peek() == b'(' {
        p.delimited(b'(', b')', |p| {
            results.push((p.ty()?, parse_dictionary(p)?));
            Ok(())
        })?;
    } else {
        results.push((p.ty()?, None));
    }
    Ok(results)
}

fn parse_dictionary(p: &mut OpParser<'_>) -> ParseResult<Option<Attr>> {
    let mut entries = SmallVec::new();
    if p.peek() == b'{' {
        p.dict_entries(&mut entries)?;
    }
    Ok((!entries.is_empty()).then(|| p.ctx().dict_attr(&entries)))
}

pub(crate) fn print_function(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    let ctx = body.ctx();
    let signature = body.function_type(op).and_then(|ty| ctx.signature(ty));
    let (Some(name), Some((inputs, results))) = (body.declared_name(op), signature) else { return };
    let dictionary = |list| {
        let all = body.known_attr(op, list).and_then(|all| ctx.as_array(all)).unwrap_or(&[]);
        move |index: usize| all.get(index).and_then(|&dict| ctx.as_dict(dict)).unwrap_or(&[])
    };
    let (input_attrs, result_attrs) = (dictionary(Known::ArgumentAttrs), dictionary(Known::ResultAttrs));
    let (region, entry) = (body.region(op, 0), body.entry_block(body.region(op, 0)));
    p.text(" ");
    if let Some(visibility) = body.known_attr(op, Known::Visibility).and_then(|attr| ctx.as_string(attr)) {
        p.text(&ctx.text(visibility));
        p.text(" ");
    }
    p.symbol_name(name);
    p.text("(");
    p.separated(inputs.iter().enumerate(), |p, (index, &ty)| match entry {
        Some(entry) => p.argument_with_attrs(body.args(entry)[index], input_attrs(index)),
        None => {
            p.ty(ty);
            p.entries_if_any(input_attrs(index));
        }
    });
    p.text(")");
    if !results.is_empty() {
        let bare = results.len() == 1 && ctx.signature(results[0]).is_none() && result_attrs(0).is_empty();
        p.text(if bare { " -> " } else { " -> (" });
        p.separated(results.iter().enumerate(), |p, (index, &ty)| {
            p.ty(ty);
            p.entries_if_any(result_attrs(index));
        });
        p.text(if bare { "" } else { ")" });
    }
    let slots = body.info(op).known_slots;
    let spelled = slots.iter().flatten().fold(0, |slots, slot| slots | 1 << slot);
    let mut rest = p.unspelled(op, spelled, true);
    rest.retain(|entry| !SPELLED.iter().any(|known| known.name().as_bytes() == ctx.bytes(entry.0)));
    p.entries_after(" attributes ", &rest);
    if entry.is_some() {
        p.text(" ");
        p.region(region, RegionStyle::empty());
    }
}

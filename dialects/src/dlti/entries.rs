//! The attributes: lists of entries whose key is a string or a type.

use hashbrown::HashSet;
use isopass_ir::def::{AttrConstraint, ParamParser, ParamPrinter};
use isopass_ir::text::ParseResult;
use isopass_ir::{Attr, Context, Param, define_attr};

const KEY: AttrConstraint = AttrConstraint::new("a string or a type", |ctx, attr| {
    ctx.as_string(attr).is_some() || ctx.as_type(attr).is_some()
});

define_attr! {
    /// `#dlti.dl_entry<i64, dense<64> : vector<2xi64>>`
    pub struct Entry("dlti.dl_entry") {
        key: Attr => attr(KEY),
        value: Attr,
    }
    .format("`<` $key `,` $value `>`")
}

define_attr! {
    /// `#dlti.dl_spec<index = 32 : i32, "dlti.endianness" = "little">`: how values lie in memory.
    pub struct LayoutSpec("dlti.dl_spec") {
        entries: Vec<Attr> => attr(Entry::constraint()),
    }
    .syntax(parse_entries, |p, spec| print_entries(p, spec.entries()))
    .verify(|ctx, spec| verify_keys(ctx, spec.entries()))
}

define_attr! {
    /// `#dlti.map<"cache" = 4096>`: any facts about a target.
    pub struct Map("dlti.map") {
        entries: Vec<Attr> => attr(Entry::constraint()),
    }
    .syntax(parse_entries, |p, map| print_entries(p, map.entries()))
    .verify(|ctx, map| verify_keys(ctx, map.entries()))
}

define_attr! {
    /// `#dlti.target_system_spec<"CPU" = #dlti.target_device_spec<...>>`: the devices of a machine.
    pub struct SystemSpec("dlti.target_system_spec") {
        entries: Vec<Attr> => attr(Entry::constraint()),
    }
    .syntax(parse_entries, |p, spec| print_entries(p, spec.entries()))
    .verify(|ctx, spec| {
        if !pairs(ctx, spec.entries()).all(|(_, device)| DeviceSpec::is(ctx, device)) {
            return Err("each device needs a #dlti.target_device_spec".into());
        }
        verify_names(ctx, spec.entries())
    })
}

define_attr! {
    /// `#dlti.target_device_spec<"cores" = 8>`: facts about one device.
    pub struct DeviceSpec("dlti.target_device_spec") {
        entries: Vec<Attr> => attr(Entry::constraint()),
    }
    .syntax(parse_entries, |p, spec| print_entries(p, spec.entries()))
    .verify(|ctx, spec| verify_names(ctx, spec.entries()))
}

define_attr! {
    /// The alignment of pointers to functions, in bits.
    pub struct FunctionPointerAlignment("dlti.function_pointer_alignment") {
        alignment: u64,
        function_dependent: bool,
    }
    .format("`<` $alignment `,` `function_dependent` `=` $function_dependent `>`")
}

/// The key and the value of each entry.
pub fn pairs<'c>(ctx: &'c Context, entries: &'c [Attr]) -> impl Iterator<Item = (Attr, Attr)> {
    entries.iter().filter_map(|&entry| Entry::of(ctx, entry)).map(|entry| (entry.key(), entry.value()))
}

/// Each is `key = value`, or a whole `#dlti.dl_entry`.
fn parse_entries(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    let entries = p.delimited(b'<', b'>', |p| {
        let (start, first) = (p.pos(), p.attr()?);
        if Entry::is(p.ctx(), first) {
            return Ok(first);
        }
        p.expect(b'=')?;
        let value = p.attr()?;
        Entry::try_get(p.ctx(), first, value).map_err(|problem| p.error_at(start, &problem))
    })?;
    Ok(vec![Param::Attrs(entries.into())])
}

fn print_entries(p: &mut dyn ParamPrinter<'_>, entries: &[Attr]) {
    p.text("<");
    p.list(pairs(p.ctx(), entries), |p, (key, value)| {
        p.attr(key);
        p.text(" = ");
        p.attr(value);
    });
    p.text(">");
}

fn verify_keys(ctx: &Context, entries: &[Attr]) -> Result<(), String> {
    let mut seen = HashSet::new();
    pairs(ctx, entries).try_for_each(|(key, _)| match ctx.as_string(key) {
        Some(isopass_ir::Ident::EMPTY) => Err("a key cannot be empty".into()),
        _ if !seen.insert(key) => Err(format!("the key {} is given twice", ctx.attr_to_string(key))),
        _ => Ok(()),
    })
}

fn verify_names(ctx: &Context, entries: &[Attr]) -> Result<(), String> {
    if pairs(ctx, entries).any(|(key, _)| ctx.as_type(key).is_some()) {
        return Err("these keys must be strings, not types".into());
    }
    verify_keys(ctx, entries)
}

//! Turns a `#dlti.dl_spec` into LLVM's string for it.

use isopass_dialects::dlti::{FunctionPointerAlignment, LayoutSpec, pairs};
use isopass_dialects::llvm::PointerType;
use isopass_ir::{Attr, Context, Type};

/// The string, or what has no place in it.
pub(super) fn layout_string(ctx: &Context, spec: Attr) -> Result<String, String> {
    let entries = LayoutSpec::of(ctx, spec).ok_or("'dlti.dl_spec' is no #dlti.dl_spec")?.entries();
    let mut parts = Vec::new();
    for (key, value) in pairs(ctx, entries) {
        let part = match ctx.as_type(key) {
            Some(ty) => type_part(ctx, ty, value),
            None => ctx.as_string(key).and_then(|name| setting_part(ctx, &ctx.text(name), value)),
        };
        parts.push(part.ok_or_else(|| {
            format!("LLVM's data layout has no such entry for {}", ctx.attr_to_string(key))
        })?);
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("-"))
}

/// An empty part says what LLVM assumes anyway.
fn setting_part(ctx: &Context, name: &str, value: Attr) -> Option<String> {
    let numbered = |letter| {
        let number = ctx.as_int(value)?.to_u64()?;
        Some(if number == 0 { String::new() } else { format!("{letter}{number}") })
    };
    match name {
        "dlti.endianness" => Some(if ctx.bytes(ctx.as_string(value)?) == b"big" { "E" } else { "e" }.into()),
        "dlti.mangling_mode" => Some(format!("m:{}", ctx.text(ctx.as_string(value)?))),
        "dlti.program_memory_space" => numbered('P'),
        "dlti.global_memory_space" => numbered('G'),
        "dlti.alloca_memory_space" => numbered('A'),
        "dlti.stack_alignment" => numbered('S'),
        // It only guides lowerings.
        "dlti.default_memory_space" => Some(String::new()),
        "dlti.legal_int_widths" => {
            let widths: Vec<_> = ctx.as_i32_array(value)?.map(|width| width.to_string()).collect();
            Some(if widths.is_empty() { String::new() } else { format!("n{}", widths.join(":")) })
        }
        "dlti.function_pointer_alignment" => {
            let pointer = FunctionPointerAlignment::of(ctx, value)?;
            let (letter, bits) = (if pointer.function_dependent() { 'n' } else { 'i' }, pointer.alignment());
            Some(if bits == 0 { String::new() } else { format!("F{letter}{bits}") })
        }
        _ => None,
    }
}

fn type_part(ctx: &Context, ty: Type, value: Attr) -> Option<String> {
    if ty == Type::INDEX {
        return Some(String::new());
    }
    let dense = ctx.as_dense(value)?;
    let count = ctx.element_count(dense.ty()).filter(|&count| count <= 4)?;
    let stored = dense.ints(ctx)?;
    let number = |index| Some(stored.get(if dense.is_splat() { 0 } else { index })?.to_u64()?.to_string());
    let mut numbers: Vec<String> = (0..count as usize).map(number).collect::<Option<_>>()?;
    let start = if let Some(pointer) = PointerType::of(ctx, ty) {
        format!("p{}", pointer.address_space())
    } else {
        // The preferred alignment is left out if it is the required one.
        numbers.dedup();
        match ctx.float_format(ty) {
            Some(format) => format!("f{}", format.width()),
            None => format!("i{}", ctx.int_width(ty).filter(|_| ctx.is_signless_int(ty))?),
        }
    };
    Some(format!("{start}:{}", numbers.join(":")))
}

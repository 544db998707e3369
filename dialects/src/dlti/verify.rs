//! Checks of the attributes that the dialect puts on a module.

use isopass_ir::def::Verdict;
use isopass_ir::{Attr, Body, Context, Op, OpRef, Type};

use super::layout::numbers_of;
use super::{LayoutSpec, Map, SystemSpec, pairs};
use crate::llvm::{ArrayType, PointerType, StructType};

const SETTINGS: [&str; 8] = [
    "alloca_memory_space",
    "default_memory_space",
    "function_pointer_alignment",
    "global_memory_space",
    "legal_int_widths",
    "mangling_mode",
    "program_memory_space",
    "stack_alignment",
];

pub(super) fn module(body: &Body, op: Op) -> Verdict {
    let (ctx, module, attrs) = (body.ctx(), OpRef::new(body, op), body.discardable_attrs(op));
    for &(name, value) in attrs {
        let fits = match ctx.bytes(name) {
            b"dlti.dl_spec" => LayoutSpec::is(ctx, value),
            b"dlti.target_system_spec" => SystemSpec::is(ctx, value),
            b"dlti.map" => Map::is(ctx, value),
            other => !other.starts_with(b"dlti."),
        };
        module.require(fits, format_args!("cannot have this value as its '{}'", ctx.text(name)))?;
    }
    let mut specs = attrs.iter().filter_map(|&(_, value)| LayoutSpec::of(ctx, value));
    let Some(spec) = specs.next() else { return Ok(()) };
    module.require(specs.next().is_none(), "has more than one data layout")?;
    pairs(ctx, spec.entries()).try_for_each(|(key, value)| {
        let outcome = match (ctx.as_type(key), ctx.as_string(key)) {
            (Some(ty), _) => check_type_entry(ctx, ty, value),
            (_, name) => name.map_or(Ok(()), |name| check_setting(ctx, &ctx.text(name), value)),
        };
        outcome.map_err(|problem| {
            module.error(format_args!("has a layout for {}, which {problem}", ctx.attr_to_string(key)))
        })
    })
}

fn check_setting(ctx: &Context, name: &str, value: Attr) -> Result<(), &'static str> {
    match name.strip_prefix("dlti.") {
        Some("endianness") => match ctx.as_string(value).map(|text| ctx.bytes(text)) {
            Some(b"big" | b"little") => Ok(()),
            _ => Err(r#"must be "big" or "little""#),
        },
        Some(setting) if !SETTINGS.contains(&setting) => Err("is no setting that dlti knows"),
        _ => Ok(()),
    }
}

fn check_type_entry(ctx: &Context, ty: Type, value: Attr) -> Result<(), &'static str> {
    let is_number = ctx.int_width(ty).is_some() || ctx.float_format(ty).is_some();
    let is_any_struct = StructType::of(ctx, ty).is_some_and(|it| it.fields().is_empty());
    let alignments = match numbers_of(ctx, value).as_deref() {
        _ if ty == Type::INDEX => return ctx.as_int(value).map(drop).ok_or("must be an integer"),
        Some(&[_, least, preferred] | &[_, least, preferred, _]) if PointerType::is(ctx, ty) => {
            (least, preferred)
        }
        _ if PointerType::is(ctx, ty) => return Err("must be a vector of three or four i64"),
        Some(&[both]) if is_number || is_any_struct => (both, both),
        Some(&[least, preferred]) if is_number || is_any_struct => (least, preferred),
        _ if is_number || is_any_struct => return Err("must be a vector of one or two i64"),
        _ if ArrayType::is(ctx, ty) || matches!(ctx.type_kind(ty), isopass_ir::TypeKind::Opaque(_)) => {
            return Ok(());
        }
        _ => return Err("is a type that takes none"),
    };
    if alignments.0 <= alignments.1 { Ok(()) } else { Err("prefers less alignment than it needs") }
}

//! The custom syntax of globals, aliases and indirect functions.

use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{OpSpec, Type};

use super::{Alias, Global, IFunc};
use crate::llvm::ops::symbols::{Qualifiers, parse_comdat, print_comdat};
use crate::llvm::{ArrayType, UnnamedAddr};

/// `private constant @g(1 : i32) comdat(@c::@g) {attrs} : i32 {...}`. A string needs no type.
pub(super) fn parse_global(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, qualifiers) = (p.ctx(), Qualifiers::parse(p, true));
    spec.set(ctx, Global::LINKAGE, qualifiers.linkage);
    spec.set(ctx, Global::VISIBILITY, qualifiers.visibility);
    spec.set(ctx, Global::THREAD_LOCAL, qualifiers.is_thread_local);
    spec.set(ctx, Global::UNNAMED_ADDR, qualifiers.unnamed_addr);
    spec.set(ctx, Global::CONSTANT, p.eat_keyword("constant"));
    spec.set(ctx, Global::SYM_NAME, p.symbol_name()?);
    p.expect(b'(')?;
    let value = if p.peek() == b')' { None } else { Some(p.attr()?) };
    spec.set(ctx, Global::VALUE, value);
    p.expect(b')')?;
    spec.set(ctx, Global::COMDAT, parse_comdat(p)?);
    p.attr_dict(spec)?;
    let ty = match value.and_then(|value| ctx.as_string(value)) {
        Some(text) if p.peek() != b':' => ArrayType::get(ctx, ctx.bytes(text).len() as u64, Type::I8),
        _ => p.expect(b':').and_then(|()| p.ty())?,
    };
    spec.set(ctx, Global::GLOBAL_TYPE, ty);
    if p.peek() == b'{' {
        p.region(spec, &[])?;
    } else {
        p.absent_region(spec);
    }
    Ok(())
}

pub(super) fn print_global(p: &mut OpPrinter<'_>, global: Global<'_>) {
    let ctx = global.ctx();
    let qualifiers = Qualifiers {
        linkage: global.linkage(),
        visibility: global.visibility(),
        is_thread_local: global.thread_local(),
        unnamed_addr: global.unnamed_addr().unwrap_or(UnnamedAddr::None),
    };
    qualifiers.print(p, true);
    p.text(if global.constant() { "constant " } else { "" });
    p.symbol_name(global.sym_name());
    p.text("(");
    global.value().into_iter().for_each(|value| p.attr(value));
    p.text(")");
    print_comdat(p, global.comdat());
    print_global_dictionary(p, global);
    if global.value().is_some_and(|value| ctx.as_string(value).is_some()) {
        return;
    }
    p.text(" : ");
    p.ty(global.global_type());
    if global.body.entry_block(global.initializer()).is_some() {
        p.text(" ");
        p.region(global.initializer(), RegionStyle::empty());
    }
}

/// Unlike other dictionaries, it shows a property that has its default: `addr_space`.
fn print_global_dictionary(p: &mut OpPrinter<'_>, global: Global<'_>) {
    const SHOWN: [usize; 7] = [
        Global::ADDR_SPACE,
        Global::ALIGNMENT,
        Global::DBG_EXPRS,
        Global::DSO_LOCAL,
        Global::EXTERNALLY_INITIALIZED,
        Global::SECTION,
        Global::TARGET_SPECIFIC_ATTRS,
    ];
    let (ctx, body, op) = (global.ctx(), global.body, global.op);
    let named =
        |slot: usize| body.prop(op, slot).map(|value| (ctx.ident(&*body.info(op).props()[slot].name), value));
    let mut entries: Vec<_> = SHOWN.into_iter().filter_map(named).collect();
    entries.extend_from_slice(body.discardable_attrs(op));
    entries.sort_by_key(|entry| ctx.bytes(entry.0));
    if !entries.is_empty() {
        p.text(" ");
        p.dict_entries(entries);
    }
}

/// `private @a {attrs} : i32 {...}`
pub(super) fn parse_alias(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, qualifiers) = (p.ctx(), Qualifiers::parse(p, true));
    spec.set(ctx, Alias::LINKAGE, qualifiers.linkage);
    spec.set(ctx, Alias::VISIBILITY, qualifiers.visibility);
    spec.set(ctx, Alias::THREAD_LOCAL, qualifiers.is_thread_local);
    spec.set(ctx, Alias::UNNAMED_ADDR, qualifiers.unnamed_addr);
    spec.set(ctx, Alias::SYM_NAME, p.symbol_name()?);
    p.attr_dict(spec)?;
    p.expect(b':')?;
    spec.set(ctx, Alias::ALIAS_TYPE, p.ty()?);
    p.region(spec, &[]).map(drop)
}

pub(super) fn print_alias(p: &mut OpPrinter<'_>, alias: Alias<'_>) {
    let qualifiers = Qualifiers {
        linkage: alias.linkage(),
        visibility: alias.visibility(),
        is_thread_local: alias.thread_local(),
        unnamed_addr: alias.unnamed_addr().unwrap_or(UnnamedAddr::None),
    };
    qualifiers.print(p, true);
    p.symbol_name(alias.sym_name());
    let spelled = [
        Alias::SYM_NAME,
        Alias::ALIAS_TYPE,
        Alias::LINKAGE,
        Alias::THREAD_LOCAL,
        Alias::UNNAMED_ADDR,
        Alias::VISIBILITY,
    ];
    p.unspelled_attrs(" ", alias.op, spelled);
    p.text(" : ");
    p.ty(alias.alias_type());
    p.text(" ");
    p.region(alias.initializer(), RegionStyle::empty());
}

/// `external @f : !llvm.func<void ()>, !llvm.ptr @resolver {attrs}`
pub(super) fn parse_ifunc(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, qualifiers) = (p.ctx(), Qualifiers::parse(p, false));
    spec.set(ctx, IFunc::LINKAGE, qualifiers.linkage);
    spec.set(ctx, IFunc::VISIBILITY, qualifiers.visibility);
    spec.set(ctx, IFunc::UNNAMED_ADDR, qualifiers.unnamed_addr);
    spec.set(ctx, IFunc::SYM_NAME, p.symbol_name()?);
    p.expect(b':')?;
    spec.set(ctx, IFunc::I_FUNC_TYPE, p.ty()?);
    p.expect(b',')?;
    spec.set(ctx, IFunc::RESOLVER_TYPE, p.ty()?);
    spec.set(ctx, IFunc::RESOLVER, p.symbol_name()?);
    p.attr_dict(spec)
}

pub(super) fn print_ifunc(p: &mut OpPrinter<'_>, indirect: IFunc<'_>) {
    let qualifiers = Qualifiers {
        linkage: indirect.linkage(),
        visibility: indirect.visibility(),
        is_thread_local: false,
        unnamed_addr: indirect.unnamed_addr(),
    };
    qualifiers.print(p, true);
    p.symbol_name(indirect.sym_name());
    p.text(" : ");
    p.types([indirect.i_func_type(), indirect.resolver_type()]);
    p.text(" ");
    p.symbol_name(indirect.resolver());
    let spelled = [
        IFunc::SYM_NAME,
        IFunc::I_FUNC_TYPE,
        IFunc::RESOLVER,
        IFunc::RESOLVER_TYPE,
        IFunc::LINKAGE,
        IFunc::UNNAMED_ADDR,
        IFunc::VISIBILITY,
    ];
    p.unspelled_attrs(" ", indirect.op, spelled);
}

//! `global` and `get_global`.

use isopass_ir::def::{AttrConstraint, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, AttrKind, Context, DYNAMIC, Ident, OpSpec, Symbols, Type, TypeKind, ops};

use super::Ranked;
use super::constraints::power_of_two_i64;

const STATIC: &str = "a memref type with a static shape";
const STATIC_TYPE: AttrConstraint = AttrConstraint::new(STATIC, |ctx, attr| {
    ctx.as_type(attr).and_then(|ty| static_memref(ctx, ty)).is_some()
});

ops! {
    /// Defines or declares a buffer that lasts as long as the program.
    pub op Global = "memref.global" {
        prop sym_name as Ident: AttrConstraint::SYMBOL_NAME;
        optional_prop sym_visibility: AttrConstraint::STRING;
        prop r#type as Type: STATIC_TYPE;
        /// The elements, or `unit` for a buffer that is not initialized. A declaration has neither.
        optional_prop initial_value: AttrConstraint::ANY;
        flag constant;
        optional_prop alignment as i64: power_of_two_i64();
        .traits(Traits::SYMBOL)
        .syntax(parse, print)
        .verify(verify_initial_value)
    }

    /// The buffer of a global.
    pub op GetGlobal = "memref.get_global" {
        prop name: AttrConstraint::FLAT_SYMBOL;
        result result: TypeConstraint::new(STATIC, |ctx, ty| static_memref(ctx, ty).is_some());
        .pure()
        .format("$name `:` type($result) attr-dict")
        .verify_symbol_uses(verify_reference)
    }
}

pub(super) fn ops() -> [OpDef; 2] {
    [Global::definition(), GetGlobal::definition()]
}

fn static_memref(ctx: &Context, ty: Type) -> Option<Ranked<'_>> {
    Ranked::new(ctx, ty).filter(|memref| !memref.shape.contains(&DYNAMIC))
}

/// The type of an attribute that holds elements. That of an unknown dialect may.
fn elements_type(ctx: &Context, attr: Attr) -> Option<Type> {
    use AttrKind::{Dense, DenseResource, Opaque, Sparse};
    let holds =
        matches!(ctx.attr_kind(attr), Dense(_) | Sparse { .. } | DenseResource { .. } | Opaque { .. });
    ctx.attr_type(attr).filter(|_| holds)
}

fn verify_initial_value(global: Global<'_>) -> Verdict {
    let Some(value) = global.initial_value().filter(|&value| value != Attr::UNIT) else { return Ok(()) };
    let (ctx, ty) = (global.ctx(), global.r#type());
    let found = elements_type(ctx, value)
        .ok_or_else(|| global.error("needs elements or unit as its initial value"))?;
    global
        .require(ctx.element_type(found) == ctx.element_type(ty), "has initial elements of another type")?;
    global.require(ctx.shape(found) == ctx.shape(ty), "has an initial value of another shape")
}

fn verify_reference(get: GetGlobal<'_>, symbols: &Symbols<'_>) -> Verdict {
    let problem = |what| get.error(format_args!("names '{}', {what}", get.ctx().attr_to_string(get.name())));
    let Some(global) = symbols.lookup(get.name()).and_then(|(holder, op)| Global::of(holder, op)) else {
        return Err(problem("but there is no such global"));
    };
    // A global in another symbol table may not have been verified yet.
    if global.optional_prop(Global::TYPE) != Some(get.type_of(get.result())) {
        return Err(
            problem("which has another type").with_note(global.body.loc(global.op), "the global is here")
        );
    }
    Ok(())
}

/// `"private" constant @name : type = value {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    if p.peek() == b'"' {
        spec.set_prop(Global::SYM_VISIBILITY, ctx.string_attr(p.string()?));
    }
    if p.eat_keyword("constant") {
        spec.set_prop(Global::CONSTANT, Attr::UNIT);
    }
    spec.set_prop(Global::SYM_NAME, ctx.intern_attr(AttrKind::String { value: p.symbol_name()?, ty: None }));
    p.expect(b':')?;
    let (pos, ty) = (p.pos(), p.ty()?);
    let memref = static_memref(ctx, ty);
    let memref = memref.ok_or_else(|| p.error_at(pos, "a global needs a memref type with a static shape"))?;
    spec.set_prop(Global::TYPE, ctx.type_attr(ty));
    if p.eat(b'=') {
        let tensor = TypeKind::Tensor { shape: memref.shape.into(), element: memref.element, encoding: None };
        let value = if p.eat_keyword("uninitialized") {
            Attr::UNIT
        } else {
            p.attr_of_type(ctx.intern_type(tensor))?
        };
        spec.set_prop(Global::INITIAL_VALUE, value);
    }
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, global: Global<'_>) {
    if let Some(visibility) = global.sym_visibility() {
        p.text(" ");
        p.attr_without_type(visibility);
    }
    p.text(if global.constant() { " constant " } else { " " });
    p.symbol_name(global.sym_name());
    p.text(" : ");
    p.ty(global.r#type());
    match global.initial_value() {
        None => {}
        Some(Attr::UNIT) => p.text(" = uninitialized"),
        Some(value) => {
            p.text(" = ");
            p.attr_without_type(value);
        }
    }
    p.attr_dict(global.op, &["sym_name", "sym_visibility", "type", "initial_value", "constant"]);
}

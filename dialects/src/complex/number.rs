//! Complex constants: the op, and the attribute `#complex.number`.

use isopass_ir::def::{AttrConstraint, ParamParser, ParamPrinter, Traits, TypeConstraint};
use isopass_ir::text::ParseResult;
use isopass_ir::{Attr, AttrKind, Context, Loc, OpSpec, Param, Type, TypeKind, define_attr, ops};

use super::part_type;
use crate::arith;

const ANY_COMPLEX: TypeConstraint =
    TypeConstraint::new("a complex type", |ctx, ty| part_type(ctx, ty).is_some());

ops! {
    /// A complex number, as an array of its two parts.
    pub op Constant = "complex.constant" {
        prop value: AttrConstraint::ARRAY;
        result complex: ANY_COMPLEX;
        .pure()
        .traits(Traits::CONSTANT)
        .format("$value attr-dict `:` type($complex)")
        .named_results(&["cst"])
        .verify(|constant| {
            let fits = is_number(constant.ctx(), constant.value(), constant.type_of(constant.complex()));
            constant.require(fits, "needs an array of two numbers of its result's element type")
        })
    }
}

define_attr! {
    /// `#complex.number<:f32 1.0, 0.0>`
    pub struct NumberAttr("complex.number") {
        real: Attr,
        imag: Attr,
        ty as "type": Type => own_type(),
    }
    .syntax(parse_number, print_number)
    .verify(|ctx, number| {
        let part = part_type(ctx, number.ty());
        let is_part = |attr| ctx.as_float(attr).is_some() && ctx.attr_type(attr) == part;
        if is_part(number.real()) && is_part(number.imag()) {
            Ok(())
        } else {
            Err("a complex number needs two floats of its type's element type".into())
        }
    })
}

/// The `complex.constant`, or else what [`arith::materialize`] gives, that stands for a fold's result.
pub fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    if is_number(ctx, value, ty) {
        Some(arith::constant_spec(ctx, Constant::KEY, value, ty, loc))
    } else {
        arith::materialize(ctx, value, ty, loc)
    }
}

fn is_number(ctx: &Context, value: Attr, complex: Type) -> bool {
    let is_part = |&part: &Attr| match *ctx.attr_kind(part) {
        AttrKind::Int { ty, .. } | AttrKind::Float { ty, .. } => Some(ty) == part_type(ctx, complex),
        _ => false,
    };
    ctx.as_array(value).is_some_and(|parts| parts.len() == 2 && parts.iter().all(is_part))
}

fn parse_number(p: &mut dyn ParamParser<'_>) -> ParseResult<Vec<Param>> {
    p.expect(b'<')?;
    p.expect(b':')?;
    let (pos, part) = (p.pos(), p.ty()?);
    if p.ctx().float_format(part).is_none() {
        return Err(p.error_at(pos, "expected a float type"));
    }
    let real = p.attr_of_type(part)?;
    p.expect(b',')?;
    let imag = p.attr_of_type(part)?;
    p.expect(b'>')?;
    Ok(NumberAttr::pack(real, imag, p.ctx().intern_type(TypeKind::Complex(part))))
}

fn print_number(p: &mut dyn ParamPrinter<'_>, number: NumberAttr<'_>) {
    p.text("<:");
    p.ty(part_type(p.ctx(), number.ty()).unwrap_or(number.ty()));
    p.text(" ");
    p.attr_without_type(number.real());
    p.text(", ");
    p.attr_without_type(number.imag());
    p.text(">");
}

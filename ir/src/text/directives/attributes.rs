//! Directives that spell properties.

use crate::definition::format::Sort::Prop;
use crate::text::OpDirective;
use crate::{DYNAMIC, Shape};

pub(super) fn all() -> Vec<OpDirective> {
    vec![
        dimension_list().taking(&[Prop]),
        symbol_visibility().taking(&[Prop]),
        type_or_attr().taking(&[Prop, Prop]),
        typed_initial_value().taking(&[Prop, Prop]),
    ]
}

/// `2x?x4`, or `[]` for no sizes.
fn dimension_list() -> OpDirective {
    OpDirective::new(
        "DimensionList",
        |p, _, [sizes]| {
            let mut shape = Shape::new();
            if p.eat(b'[') {
                p.expect(b']')?;
            } else {
                while shape.is_empty() || p.eat(b'x') {
                    shape.push(if p.eat(b'?') { DYNAMIC } else { p.size()? });
                }
            }
            sizes.attr = Some(p.ctx().i64_array_attr(&shape));
            Ok(())
        },
        |p, _, [sizes]| {
            let shape: Shape =
                sizes.attr.and_then(|array| p.ctx().as_i64_array(array)).into_iter().flatten().collect();
            let Some((&last, earlier)) = shape.split_last() else { return p.text("[]") };
            p.dimensions(earlier);
            p.size(last);
        },
    )
}

/// `public`, `private` or `nested`.
fn symbol_visibility() -> OpDirective {
    OpDirective::new(
        "SymbolVisibility",
        |p, _, [visibility]| {
            let keyword = ["public", "private", "nested"].into_iter().find(|keyword| p.eat_keyword(keyword));
            let keyword = keyword.ok_or_else(|| p.expected("'public', 'private' or 'nested'"))?;
            visibility.attr = Some(p.ctx().string_attr(keyword));
            Ok(())
        },
        |p, _, [visibility]| {
            let ctx = p.ctx();
            let keyword = visibility.attr.and_then(|attr| ctx.as_string(attr)).map(|it| ctx.text(it));
            p.text(keyword.as_deref().unwrap_or("public"));
        },
    )
}

/// `: type`, `= value` if the value has that type, or both.
fn type_or_attr() -> OpDirective {
    OpDirective::new(
        "TypeOrAttr",
        |p, _, [ty, value]| {
            let spelled_type = if p.eat(b':') { Some(p.ty()?) } else { None };
            if p.eat(b'=') {
                value.attr = Some(p.attr()?);
            }
            let found = spelled_type.or_else(|| p.ctx().attr_type(value.attr?));
            let found = found.ok_or_else(|| p.expected("':' and a type, or '=' and a value that has one"))?;
            ty.attr = Some(p.ctx().type_attr(found));
            Ok(())
        },
        |p, _, [ty, value]| {
            let type_of_value = value.attr.and_then(|value| p.ctx().attr_type(value));
            let ty = ty.attr.and_then(|ty| p.ctx().as_type(ty)).filter(|&ty| Some(ty) != type_of_value);
            if let Some(ty) = ty {
                p.text(": ");
                p.ty(ty);
            }
            if let Some(value) = value.attr {
                p.text(if ty.is_some() { " = " } else { "= " });
                p.attr(value);
            }
        },
    )
}

/// `(value) : type`, where the value may be absent.
fn typed_initial_value() -> OpDirective {
    OpDirective::new(
        "TypedInitialValue",
        |p, _, [ty, value]| {
            if p.eat(b'(') {
                value.attr = Some(p.attr()?);
                p.expect(b')')?;
            }
            p.expect(b':')?;
            ty.attr = Some(p.ctx().type_attr(p.ty()?));
            Ok(())
        },
        |p, _, [ty, value]| {
            if let Some(value) = value.attr {
                p.text("(");
                p.attr(value);
                p.text(")");
            }
            p.text(" : ");
            ty.attr.into_iter().for_each(|ty| p.attr(ty));
        },
    )
}

//! Casts between `index` and integers of a fixed width.

use isopass_ir::def::TypeConstraint;
use isopass_ir::num::Int;
use isopass_ir::{Attr, Type, ops};

use super::NARROW;

const INTEGER_OR_INDEX: TypeConstraint =
    TypeConstraint::new("an integer or an index", |ctx, ty| ctx.storage_width(ty).is_some());

ops! {
    /// A cast to or from `index`.
    pub family Cast {
        operand input: INTEGER_OR_INDEX;
        result output: INTEGER_OR_INDEX;
        .pure()
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .verify(|cast| {
            let is_index = |value| cast.type_of(value) == Type::INDEX;
            cast.require(is_index(cast.input()) != is_index(cast.output()), "must cast either to or from 'index'")
        })
    }

    /// Casts, widening with copies of the sign.
    pub op CastS = "index.casts": Cast {
        .fold(|cast, constants| resized(*cast, constants[0], Int::sext_or_trunc).into())
    }

    /// Casts, widening with zeros.
    pub op CastU = "index.castu": Cast {
        .fold(|cast, constants| resized(*cast, constants[0], Int::zext_or_trunc).into())
    }
}

fn resized(cast: Cast<'_>, constant: Option<Attr>, resize: fn(&Int, u32) -> Int) -> Option<Attr> {
    let (ctx, ty) = (cast.ctx(), cast.type_of(cast.output()));
    let (value, width) = (ctx.as_int(constant?)?, ctx.storage_width(ty)?);
    let result = resize(value, width);
    let holds_on_narrow_target = ty == Type::INDEX || resize(&resize(value, NARROW), width) == result;
    holds_on_narrow_target.then(|| ctx.int_attr(ty, result))
}

//! The `index` dialect: arithmetic on integers whose width the target decides.
//!
//! Constants have 64 bits, and a target with 32 drops the high half. So a fold is made only if it gives the same
//! low half either way.

mod binary;
mod casts;
mod compare;

pub use binary::*;
pub use casts::*;
pub use compare::*;
use isopass_ir::def::{AttrConstraint, Dialect, Traits, TypeConstraint};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Context, Loc, OpSpec, Type, ops};

/// The width of the narrowest target.
const NARROW: u32 = 32;

ops! {
    /// An index that is known.
    pub op Constant = "index.constant" {
        prop value as i64: AttrConstraint::INDEX;
        result result: TypeConstraint::INDEX;
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict $value")
        .result_names(|body, op, _, out| out.extend(format!("idx{}", Constant::new(body, op).value()).bytes()))
    }

    /// `true` or `false`.
    pub op BoolConstant = "index.bool.constant" {
        prop value as bool: AttrConstraint::BOOL;
        result result: TypeConstraint::I1;
        .pure()
        .traits(Traits::CONSTANT)
        .format("attr-dict $value")
        .result_names(|body, op, _, out| out.extend(BoolConstant::new(body, op).value().to_string().bytes()))
    }

    /// How many bits an index has on the target.
    pub op SizeOf = "index.sizeof" {
        result result: TypeConstraint::INDEX;
        .pure()
        .format("attr-dict")
    }
}

/// The dialect's definition.
pub fn dialect() -> Dialect {
    Dialect::new("index")
        .ops([Constant::definition(), BoolConstant::definition(), SizeOf::definition()])
        .ops([CastS::definition(), CastU::definition(), Cmp::definition()])
        .ops(binary::definitions())
        .enumeration(Predicate::cases("index.cmp_predicate").bare())
        .constants(materialize)
        .inlinable()
}

fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    let key = match ty {
        _ if ctx.as_int(value).is_none() || ctx.attr_type(value) != Some(ty) => return None,
        Type::INDEX => Constant::KEY,
        Type::I1 => BoolConstant::KEY,
        _ => return None,
    };
    let mut spec = OpSpec::new(ctx.op_of(key), loc);
    spec.set_prop(Constant::VALUE, value);
    spec.results.push(ty);
    Some(spec)
}

/// The 64 bits of a constant index.
fn bits_of(ctx: &Context, constant: Option<Attr>) -> Option<&Int> {
    ctx.as_int(constant?).filter(|value| value.width() == 64)
}

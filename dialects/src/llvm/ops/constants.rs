//! Constants.

use isopass_ir::def::{AttrConstraint, OpDef, OpKey, Traits, Verdict};
use isopass_ir::num::{FloatFormat, Int};
use isopass_ir::{
    Attr, AttrKind, Body, Context, Loc, OpSpec, Rewriter, Signedness, Type, TypeKind, Value, ops,
};

use super::{AddressOf, BlockAddress, DsoLocalEquivalent};
use crate::llvm::constraints::{LLVM_TYPE, TOKEN};
use crate::llvm::{
    ArrayType, BlockAddressAttr, DsoLocalEquivalentAttr, PointerType, PoisonAttr, StructType, TargetType,
    UndefAttr, ZeroAttr, is_compatible_type,
};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        Constant::definition(),
        Zero::definition(),
        Undef::definition(),
        Poison::definition(),
        NoneToken::definition(),
    ]
}

ops! {
    /// A number, a string, or a vector or an aggregate of numbers.
    ///
    /// The type of the attribute need not be that of the result: see [`constant_integer`].
    pub op Constant = "llvm.mlir.constant" {
        prop value: AttrConstraint::ANY;
        result res: LLVM_TYPE;
        .pure()
        .traits(Traits::CONSTANT | Traits::SELF_CONTAINED)
        .format("`(` $value `)` attr-dict `:` type($res)")
        .verify(verify_constant)
    }

    /// The value of any type whose bits are all zero.
    pub op Zero = "llvm.mlir.zero" {
        result res: LLVM_TYPE;
        .with(constant_without_attribute)
        .verify(|zero| {
            let target = TargetType::of(zero.ctx(), zero.type_of(zero.res()));
            zero.require(target.is_none_or(|it| it.fits_in_memory(zero.ctx())), "has a type with no zero")
        })
        .fold(|zero, _| ZeroAttr::get(zero.ctx()).into())
    }

    /// A value that may be any at each use.
    pub op Undef = "llvm.mlir.undef" {
        result res: LLVM_TYPE;
        .with(constant_without_attribute)
        .fold(|undef, _| UndefAttr::get(undef.ctx()).into())
    }

    /// A value that makes undefined whatever depends on it.
    pub op Poison = "llvm.mlir.poison" {
        result res: LLVM_TYPE;
        .with(constant_without_attribute)
        .fold(|poison, _| PoisonAttr::get(poison.ctx()).into())
    }

    /// The empty token.
    pub op NoneToken = "llvm.mlir.none" {
        result res: TOKEN;
        .pure()
        .format("attr-dict `:` type($res)")
    }
}

fn constant_without_attribute(def: OpDef) -> OpDef {
    def.pure().traits(Traits::CONSTANT | Traits::CONSTANT_BY_FOLD).format("attr-dict `:` type($res)")
}

/// Builds a constant of an integer type.
pub fn integer(rewriter: &mut Rewriter<'_>, ty: Type, value: i64) -> Value {
    let attr = rewriter.ctx().i64_attr(ty, value);
    Constant::build(rewriter, attr).result(ty).value()
}

/// What an integer is, at the width of its type, if it is a constant.
pub fn constant_integer(body: &Body, value: Value) -> Option<Int> {
    integer_of(body.ctx(), body.constant(value)?, body.ty(value))
}

/// The integer of type `ty` that a constant with this attribute stands for. In `llvm.mlir.constant(-1 : i8) : i32`
/// the widths differ, and the result is -1.
pub fn integer_of(ctx: &Context, attr: Attr, ty: Type) -> Option<Int> {
    let AttrKind::Int { ty: own_type, value } = ctx.attr_kind(attr) else { return None };
    let width = ctx.int_width(ty)?;
    let is_unsigned = *own_type == Type::I1
        || matches!(ctx.type_kind(*own_type), TypeKind::Integer { signedness: Signedness::Unsigned, .. });
    Some(if is_unsigned { value.zext_or_trunc(width) } else { value.sext_or_trunc(width) })
}

pub(in crate::llvm) fn materialize(ctx: &Context, value: Attr, ty: Type, loc: Loc) -> Option<OpSpec> {
    let is_pointer = PointerType::is(ctx, ty);
    let (key, property): (OpKey, _) = match ctx.attr_kind(value) {
        AttrKind::Int { .. } | AttrKind::Float { .. } | AttrKind::Dense(_) | AttrKind::Sparse { .. } => {
            (ctx.attr_type(value) == Some(ty) && is_compatible_type(ctx, ty))
                .then_some((Constant::KEY, Some(value)))?
        }
        _ if ZeroAttr::is(ctx, value) => (Zero::KEY, None),
        _ if UndefAttr::is(ctx, value) => (Undef::KEY, None),
        _ if PoisonAttr::is(ctx, value) => (Poison::KEY, None),
        _ if is_pointer && ctx.as_flat_symbol(value).is_some() => (AddressOf::KEY, Some(value)),
        _ if is_pointer && BlockAddressAttr::is(ctx, value) => (BlockAddress::KEY, Some(value)),
        _ => (
            DsoLocalEquivalent::KEY,
            Some(DsoLocalEquivalentAttr::of(ctx, value).filter(|_| is_pointer)?.sym()),
        ),
    };
    let mut spec = OpSpec::new(ctx.op_of(key), loc);
    spec.props.extend(property.map(Some));
    spec.results.push(ty);
    LLVM_TYPE.accepts(ctx, ty).then_some(spec)
}

fn verify_constant(constant: Constant<'_>) -> Verdict {
    let (ctx, value, ty) = (constant.ctx(), constant.value(), constant.type_of(constant.res()));
    let outcome = match ctx.attr_kind(value) {
        AttrKind::Int { .. } => check(ctx.int_width(ty).is_some(), "holds an integer, so it must give one"),
        AttrKind::String { value, .. } => check(
            is_string_type(ctx, ty, ctx.bytes(*value).len()),
            "holds a string, so it must give an array of as many i8",
        ),
        _ if let Some(record) = StructType::of(ctx, ty) => check_fields(ctx, value, record),
        _ if TargetType::is(ctx, ty) => Err("cannot give a target's own type"),
        AttrKind::Float { value, .. } => check_float(ctx, value.format(), ty),
        AttrKind::Dense(_) | AttrKind::Sparse { .. } | AttrKind::DenseResource { .. } => {
            check_elements(ctx, value, ty)
        }
        AttrKind::DenseArray(_) => check_elements(ctx, value, ty),
        AttrKind::Array(_) if ArrayType::is(ctx, ty) => check_array_of_structs(ctx, value, ty),
        AttrKind::Array(_) => Err("holds an array, so it must give a struct or an array of structs"),
        _ => Err("must hold a number, a string, elements or an array"),
    };
    outcome.map_err(|problem| constant.error(problem))
}

type Checked = Result<(), &'static str>;

fn check(holds: bool, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(problem) }
}

pub(super) fn is_string_type(ctx: &Context, ty: Type, len: usize) -> bool {
    ArrayType::of(ctx, ty)
        .is_some_and(|array| array.len() == len as u64 && ctx.int_width(array.element()) == Some(8))
}

fn check_fields(ctx: &Context, value: Attr, record: StructType<'_>) -> Checked {
    let fields = ctx.as_array(value).filter(|fields| fields.len() == record.fields().len());
    let fields = fields.ok_or("gives a struct, so it must hold an array with an entry for each field")?;
    let fits = |(&field, &ty): (&Attr, &Type)| match ctx.attr_kind(field) {
        AttrKind::Int { ty: own, .. } => *own == ty && (ctx.is_signless_int(ty) || ty == Type::INDEX),
        AttrKind::Float { ty: own, .. } => *own == ty,
        _ => false,
    };
    check(fields.iter().zip(record.fields()).all(fits), "must hold a number of each field's type")
}

/// A float that LLVM lacks, such as `f8E4M3`, is given as an integer of its width.
fn check_float(ctx: &Context, format: FloatFormat, ty: Type) -> Checked {
    match (ctx.float_format(ty), ctx.int_width(ty)) {
        (Some(given), _) => check(given == format, "holds another kind of float than it gives"),
        (_, Some(width)) => check(width == format.width(), "holds a float of another width than its integer"),
        _ => Ok(()),
    }
}

fn check_elements(ctx: &Context, value: Attr, ty: Type) -> Checked {
    let (mut scalar, mut count, mut is_scalable) = (ty, 1_u64, false);
    while let Some(array) = ArrayType::of(ctx, scalar) {
        (scalar, count) = (array.element(), count.saturating_mul(array.len()));
    }
    if let TypeKind::Vector { scalable, element, .. } = ctx.type_kind(scalar) {
        is_scalable = scalable.contains(&true);
        (count, scalar) = (count.saturating_mul(ctx.element_count(scalar).unwrap_or(0)), *element);
    }
    if is_scalable {
        return check(
            ctx.as_dense(value).is_some_and(|it| it.is_splat()),
            "is scalable, so it must hold a splat",
        );
    }
    check(scalar != ty, "holds elements, so it must give a vector or an array")?;
    let (held_count, held_scalar) = match (ctx.attr_kind(value), ctx.attr_type(value)) {
        (AttrKind::DenseArray(array), _) => {
            let len = array.ints(ctx).map(|all| all.len()).or_else(|| array.floats(ctx).map(|all| all.len()));
            (len.map(|len| len as u64), array.element_type())
        }
        (_, Some(held)) => (ctx.element_count(held), ctx.scalar_type(held)),
        (_, None) => return Err("holds elements that have no type"),
    };
    check(held_count == Some(count), "holds another number of elements than it gives")?;
    match ctx.float_format(held_scalar) {
        Some(format) => check_float(ctx, format, scalar),
        None => check(
            ctx.int_width(held_scalar).is_none() || ctx.int_width(scalar).is_some(),
            "holds integers, so it must give integers",
        ),
    }
}

fn check_array_of_structs(ctx: &Context, value: Attr, ty: Type) -> Checked {
    let mut waiting = vec![(value, ty)];
    let mut seen = hashbrown::HashSet::new();
    while let Some((value, ty)) = waiting.pop() {
        let is_blank = ZeroAttr::is(ctx, value) || UndefAttr::is(ctx, value);
        if is_blank || !seen.insert((value, ty)) {
            continue;
        }
        let entries = ctx.as_array(value).ok_or("must hold an array, zero or undef for each aggregate")?;
        if let Some(array) = ArrayType::of(ctx, ty) {
            check(entries.len() as u64 == array.len(), "holds another number of elements than it gives")?;
            let holds_aggregates =
                ArrayType::is(ctx, array.element()) || StructType::is(ctx, array.element());
            check(holds_aggregates, "holds an array, so it must give an array of structs")?;
            waiting.extend(entries.iter().map(|&entry| (entry, array.element())));
        } else if let Some(record) = StructType::of(ctx, ty) {
            check(entries.len() == record.fields().len(), "must hold an entry for each field of a struct")?;
        }
    }
    Ok(())
}

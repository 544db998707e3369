//! The functions and methods of MLIR that constraints call. Each gives `None` for what it does not know.

use isopass_ir::{Attr, AttrKind, Context, DYNAMIC, Signedness, Type, TypeKind};

use super::Value::{self, Bool, Int, List};
use super::evaluate::decide;
use super::kinds::float_format;

/// Keeps `SmallVector(count, element)` from taking the memory of a huge type.
const LONGEST_LIST: usize = 1 << 20;

pub(super) fn function(ctx: &Context, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (name, arguments) {
        ("getElementTypeOrSelf", &[Value::Type(ty) | Value::Operand(ty)]) => {
            Value::Type(ctx.element_type(ty).unwrap_or(ty))
        }
        ("getI1SameShape", &[Value::Type(ty)]) => Value::Type(ctx.with_element_type(ty, Type::I1)),
        ("is_contained", [List(items), wanted]) => {
            Bool(decide(true, items.iter().map(|it| it.equals(wanted)))?)
        }
        ("equal", [left, right]) => Bool(left.equals(right)?),
        ("SmallVector", [Int(count), element]) => {
            List(vec![element.clone(); usize::try_from(*count).ok().filter(|&count| count <= LONGEST_LIST)?])
        }
        (_, [_context, rest @ ..]) => built(ctx, &format!("get{}", name.strip_suffix("::get")?), rest)?,
        _ => return None,
    })
}

/// A method of `Builder` that makes a type.
pub(super) fn built(ctx: &Context, name: &str, arguments: &[Value]) -> Option<Value> {
    let integer = |width: i64, prefix: &str| ctx.parse_type(&format!("{prefix}i{width}")).ok();
    let ty = match (name.strip_prefix("get")?.strip_suffix("Type")?, arguments) {
        ("Index", []) => Type::INDEX,
        ("None", []) => Type::NONE,
        ("Integer", &[Int(width)]) => integer(width, "")?,
        ("Integer", &[Int(width), Bool(signed)]) => integer(width, if signed { "s" } else { "u" })?,
        (name, []) => match name.strip_prefix('I') {
            Some(width) => integer(width.parse().ok()?, "")?,
            None => ctx.float_type(float_format(name)?),
        },
        _ => return None,
    };
    Some(Value::Type(ty))
}

pub(super) fn method(ctx: &Context, receiver: Value, name: &str, arguments: &[Value]) -> Option<Value> {
    Some(match (receiver, name, arguments) {
        (Value::Type(ty), ..) => type_method(ctx, ty, name, arguments)?,
        (Value::Operand(ty), "getType", []) => Value::Type(ty),
        (Value::Op { operands: types, .. }, "getOperand", &[Int(number)])
        | (Value::Op { results: types, .. }, "getResult", &[Int(number)]) => {
            Value::Operand(*types.get(usize::try_from(number).ok()?)?)
        }
        (Value::Op { operands: types, .. }, "getNumOperands", [])
        | (Value::Op { results: types, .. }, "getNumResults", []) => Int(types.len() as i64),
        (Int(number), "isNegative", []) => Bool(number < 0),
        (Int(number), "isStrictlyPositive", []) => Bool(number > 0),
        (Int(number), "isZero", []) => Bool(number == 0),
        (Int(number @ 0..), "isPowerOf2", []) => Bool(number.count_ones() == 1),
        (Int(number), "getSExtValue", []) | (Int(number @ 0..), "getZExtValue", []) => Int(number),
        (List(items), "getType" | "getTypes", []) => {
            List(items.into_iter().map(|item| method(ctx, item, "getType", &[])).collect::<Option<_>>()?)
        }
        (list, "size", []) => Int(elements(ctx, list)?.len() as i64),
        (list, "empty", []) => Bool(elements(ctx, list)?.is_empty()),
        (Value::Attr(attr), _, []) => attr_method(ctx, attr, name)?,
        _ => return None,
    })
}

/// What iterating over a value gives.
pub(super) fn elements(ctx: &Context, value: Value) -> Option<Vec<Value>> {
    match value {
        List(items) => Some(items),
        Value::Attr(attr) => match ctx.attr_kind(attr) {
            AttrKind::Array(items) => Some(items.iter().copied().map(Value::Attr).collect()),
            AttrKind::DenseArray(array) => {
                array.ints(ctx)?.iter().map(|item| item.to_i64().map(Int)).collect()
            }
            _ => None,
        },
        _ => None,
    }
}

fn attr_method(ctx: &Context, attr: Attr, name: &str) -> Option<Value> {
    Some(match (name, ctx.attr_kind(attr)) {
        (_, AttrKind::Structured(_) | AttrKind::Opaque { .. }) => return None,
        ("getType", _) => Value::Type(ctx.attr_type(attr)?),
        ("getValue", AttrKind::Type(ty)) => Value::Type(*ty),
        ("getValue" | "getInt", AttrKind::Int { ty, value }) if *ty != Type::I1 => Int(value.to_i64()?),
        ("getValue" | "asArrayRef", _) => List(elements(ctx, Value::Attr(attr))?),
        _ => return None,
    })
}

fn type_method(ctx: &Context, ty: Type, name: &str, arguments: &[Value]) -> Option<Value> {
    let kind = ctx.type_kind(ty);
    let is_integer = |wanted: Option<Signedness>| {
        let TypeKind::Integer { width, signedness } = *kind else { return Some(false) };
        let fits = match arguments {
            [] => true,
            [Int(wanted)] => *wanted == i64::from(width),
            _ => return None,
        };
        Some(fits && wanted.is_none_or(|wanted| wanted == signedness))
    };
    let is_float = || {
        (!matches!(kind, TypeKind::Structured(_) | TypeKind::Opaque(_)))
            .then(|| ctx.float_format(ty).is_some())
    };
    let (signless, is_index) = (Some(Signedness::Signless), ty == Type::INDEX);
    Some(Bool(match name {
        "isInteger" => is_integer(None)?,
        "isSignlessInteger" => is_integer(signless)?,
        "isSignedInteger" => is_integer(Some(Signedness::Signed))?,
        "isUnsignedInteger" => is_integer(Some(Signedness::Unsigned))?,
        "isIndex" => is_index,
        "isIntOrIndex" => is_index || is_integer(None)?,
        "isSignlessIntOrIndex" => is_index || is_integer(signless)?,
        "isIntOrFloat" => is_integer(None)? || is_float()?,
        "isSignlessIntOrFloat" => is_integer(signless)? || is_float()?,
        "isIntOrIndexOrFloat" => is_index || is_integer(None)? || is_float()?,
        "isSignlessIntOrIndexOrFloat" => is_index || is_integer(signless)? || is_float()?,
        _ => match name.strip_prefix("is").and_then(float_format) {
            Some(format) => ctx.float_format(ty) == Some(format),
            None => return shape_method(ctx, ty, name, arguments),
        },
    }))
}

fn shape_method(ctx: &Context, ty: Type, name: &str, arguments: &[Value]) -> Option<Value> {
    let is_shaped = ctx.element_type(ty).is_some();
    Some(match (name, arguments, ctx.type_kind(ty)) {
        ("getElementType", [], TypeKind::Complex(element)) => Value::Type(*element),
        ("getElementType", [], _) => Value::Type(ctx.element_type(ty)?),
        ("clone", &[Value::Type(element)], _) if is_shaped => Value::Type(ctx.with_element_type(ty, element)),
        ("hasRank", [], _) if is_shaped => Bool(ctx.shape(ty).is_some()),
        ("hasStaticShape", [], _) if is_shaped => {
            Bool(ctx.shape(ty).is_some_and(|shape| !shape.contains(&DYNAMIC)))
        }
        ("isScalable", [], TypeKind::Vector { scalable, .. }) => Bool(scalable.contains(&true)),
        ("getRank", [], _) => Int(ctx.shape(ty)?.len() as i64),
        ("getShape", [], _) => List(ctx.shape(ty)?.iter().copied().map(Int).collect()),
        ("getDimSize", &[Int(dimension)], _) => Int(*ctx.shape(ty)?.get(usize::try_from(dimension).ok()?)?),
        ("getNumElements", [], _) => Int(ctx.element_count(ty)?.try_into().ok()?),
        ("getWidth" | "getIntOrFloatBitWidth", [], _) => {
            Int(ctx.int_width(ty).or(ctx.float_format(ty).map(|format| format.width()))?.into())
        }
        _ => return None,
    })
}

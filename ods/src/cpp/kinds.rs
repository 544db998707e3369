//! `isa`: which C++ classes a type or attribute belongs to.

use isopass_ir::num::FloatFormat;
use isopass_ir::{Attr, AttrKind, Context, Opaque, Structured, Type, TypeKind};

use super::{Class, Value};
use crate::classes::DialectClass;

pub(crate) fn is_a(ctx: &Context, value: &Value, class: &Class) -> Option<bool> {
    match (value, class) {
        (Value::Type(ty), Class::Named(name)) => type_is(ctx.type_kind(*ty), name),
        (Value::Attr(attr), Class::Named(name)) => attr_is(ctx, *attr, name),
        (Value::Type(ty), Class::Dialect(class)) => Some(match ctx.type_kind(*ty) {
            TypeKind::Structured(value) => is_defined_by(ctx, value, class),
            TypeKind::Opaque(opaque) => has_name(ctx, opaque, class),
            _ => false,
        }),
        (Value::Attr(attr), Class::Dialect(class)) => Some(match ctx.attr_kind(*attr) {
            AttrKind::Structured(value) => is_defined_by(ctx, value, class),
            AttrKind::Opaque { opaque, .. } => has_name(ctx, opaque, class),
            AttrKind::Enum { id, .. } => ctx.enum_id(class.name()) == Some(*id),
            _ => false,
        }),
        _ => None,
    }
}

pub(crate) fn is_builtin_type(class: &str) -> bool {
    type_is(&TypeKind::None, class).is_some()
}

pub(crate) fn is_builtin_attr(ctx: &Context, class: &str) -> bool {
    attr_is(ctx, Attr::UNIT, class).is_some()
}

fn is_defined_by(ctx: &Context, value: &Structured, class: &DialectClass) -> bool {
    let def = ctx.definition_of(value);
    def.mnemonic() == class.mnemonic && def.dialect_name() == class.dialect
}

fn has_name(ctx: &Context, opaque: &Opaque, class: &DialectClass) -> bool {
    let rest = opaque.data().trim_ascii_start().strip_prefix(class.mnemonic.as_bytes());
    let continues = |next: &u8| next.is_ascii_alphanumeric() || b"_.$".contains(next);
    ctx.bytes(opaque.dialect()) == class.dialect.as_bytes()
        && rest.is_some_and(|rest| !rest.first().is_some_and(continues))
}

fn type_is(kind: &TypeKind, class: &str) -> Option<bool> {
    use TypeKind as K;
    Some(match class {
        "Type" => true,
        // A dialect's type may have these interfaces and traits.
        "FloatType" | "ShapedType" | "ValueSemantics" if matches!(kind, K::Structured(_) | K::Opaque(_)) => {
            return None;
        }
        "FloatType" => matches!(kind, K::Float(_)),
        "ShapedType" => {
            matches!(kind, K::Vector { .. })
                || type_is(kind, "TensorType")?
                || type_is(kind, "BaseMemRefType")?
        }
        "ValueSemantics" => matches!(kind, K::Vector { .. } | K::Tensor { .. } | K::UnrankedTensor { .. }),
        "IntegerType" => matches!(kind, K::Integer { .. }),
        "IndexType" => matches!(kind, K::Index),
        "NoneType" => matches!(kind, K::None),
        "ComplexType" => matches!(kind, K::Complex(_)),
        "TupleType" => matches!(kind, K::Tuple(_)),
        "FunctionType" => matches!(kind, K::Function { .. }),
        "VectorType" => matches!(kind, K::Vector { .. }),
        "FixedVectorType" => matches!(kind, K::Vector { scalable, .. } if !scalable.contains(&true)),
        "ScalableVectorType" => matches!(kind, K::Vector { scalable, .. } if scalable.contains(&true)),
        "TensorType" => matches!(kind, K::Tensor { .. } | K::UnrankedTensor { .. }),
        "RankedTensorType" => matches!(kind, K::Tensor { .. }),
        "UnrankedTensorType" => matches!(kind, K::UnrankedTensor { .. }),
        "BaseMemRefType" => matches!(kind, K::MemRef { .. } | K::UnrankedMemRef { .. }),
        "MemRefType" => matches!(kind, K::MemRef { .. }),
        "UnrankedMemRefType" => matches!(kind, K::UnrankedMemRef { .. }),
        _ => *kind == K::Float(float_format(class.strip_suffix("Type")?)?),
    })
}

/// The format that C++ names like `F32`, `Float8E5M2`, `BFloat16` or `FloatTF32`.
pub(super) fn float_format(name: &str) -> Option<FloatFormat> {
    let name = match name {
        "BF16" | "BFloat16" => "bf16".into(),
        "TF32" | "FloatTF32" => "tf32".into(),
        _ => format!("f{}", name.strip_prefix("Float").or(name.strip_prefix('F'))?),
    };
    FloatFormat::from_name(name.as_bytes())
}

fn attr_is(ctx: &Context, attr: Attr, class: &str) -> Option<bool> {
    use AttrKind as K;
    let kind = ctx.attr_kind(attr);
    let dense_of = |test: &dyn Fn(Type) -> bool| matches!(kind, K::Dense(elements) if ctx.element_type(elements.ty()).is_some_and(test));
    Some(match class {
        "Attribute" => true,
        "TypedAttr" | "ElementsAttr" if matches!(kind, K::Structured(_) | K::Opaque { .. }) => return None,
        "TypedAttr" => ctx.attr_type(attr).is_some(),
        "ElementsAttr" => matches!(kind, K::Dense(_) | K::Sparse { .. } | K::DenseResource { .. }),
        "UnitAttr" => attr == Attr::UNIT,
        "BoolAttr" => attr == Attr::TRUE || attr == Attr::FALSE,
        "IntegerAttr" => matches!(kind, K::Int { .. }),
        "FloatAttr" => matches!(kind, K::Float { .. }),
        "StringAttr" => matches!(kind, K::String { .. }),
        "TypeAttr" => matches!(kind, K::Type(_)),
        "ArrayAttr" => matches!(kind, K::Array(_)),
        "DictionaryAttr" => matches!(kind, K::Dictionary(_)),
        "SymbolRefAttr" => matches!(kind, K::SymbolRef { .. }),
        "FlatSymbolRefAttr" => ctx.as_flat_symbol(attr).is_some(),
        "AffineMapAttr" => matches!(kind, K::AffineMap(_)),
        "IntegerSetAttr" => matches!(kind, K::IntegerSet(_)),
        "LocationAttr" => matches!(kind, K::Location(_)),
        "DenseElementsAttr" => matches!(kind, K::Dense(_)),
        "DenseIntElementsAttr" => dense_of(&|ty| ctx.storage_width(ty).is_some()),
        "DenseFPElementsAttr" => dense_of(&|ty| ctx.float_format(ty).is_some()),
        "DenseArrayAttr" => matches!(kind, K::DenseArray(_)),
        _ => {
            let element = match class.strip_prefix("Dense")?.strip_suffix("ArrayAttr")? {
                "Bool" => Type::I1,
                "I8" => Type::I8,
                "I16" => Type::I16,
                "I32" => Type::I32,
                "I64" => Type::I64,
                "F32" => Type::F32,
                "F64" => Type::F64,
                _ => return None,
            };
            matches!(kind, K::DenseArray(array) if array.element_type() == element)
        }
    })
}

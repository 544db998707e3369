//! The builtin dialect: types, attributes, locations and two ops.

mod affine;
mod attrs;
mod check;
mod elements;
mod location;
mod opaque;
mod ops;
mod parts;
mod strides;
mod structured;
mod types;

pub use affine::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use attrs::{Attr, AttrKind, NamedAttr};
pub(crate) use check::Container;
pub use elements::{DenseArray, DenseElements};
pub(crate) use elements::{ElementLayout, Scalar, Stored};
pub use location::{FilePosition, Loc, LocKind};
pub(crate) use opaque::Reference;
pub use opaque::{Opaque, is_upstream_dialect};
pub use ops::{MODULE, UNREALIZED_CAST};
pub use parts::{Descend, TypeOrAttr};
pub(crate) use structured::NameScope;
pub use structured::{Param, Structured};
pub(crate) use types::LONGEST_INLINE_TUPLE;
pub use types::{DYNAMIC, Shape, Signedness, Type, TypeKind, TypeList};

pub(crate) use types::CONSTANT_TYPES;

use crate::Context;

/// Fills a new context.
pub(crate) fn install(ctx: &Context) {
    assert_eq!(ctx.ident(""), crate::Ident::EMPTY);
    types::intern_constants(ctx);
    attrs::intern_constants(ctx);
    ctx.register(ops::dialect()).expect("the context is empty");
}

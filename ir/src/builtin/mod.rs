//! The context, and the types, attributes and locations that it interns. Each needs the other.

mod affine;
mod attrs;
mod check;
mod context;
mod elements;
mod location;
mod opaque;
mod parts;
mod strides;
mod structured;
mod types;

pub use affine::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use attrs::{Attr, AttrKind, EnumId, NamedAttr};
pub(crate) use check::Container;
pub use context::{Context, Ident};
pub use elements::{DenseArray, DenseElements};
pub(crate) use elements::{ElementLayout, Scalar, Stored};
pub use location::{FilePosition, Loc, LocKind};
pub(crate) use opaque::Reference;
pub use opaque::{Opaque, is_upstream_dialect};
pub use parts::{Descend, TypeOrAttr};
pub(crate) use structured::NameScope;
pub use structured::{Param, Roles, Structured};
pub(crate) use types::LONGEST_INLINE_TUPLE;
pub use types::{DYNAMIC, Shape, Signedness, Type, TypeKind, TypeList};

pub(crate) use types::CONSTANT_TYPES;

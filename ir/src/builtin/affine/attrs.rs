//! Maps and sets as attributes.

use super::{AffineMap, IntegerSet};
use crate::{Attr, AttrKind, Context};

impl Context {
    /// `affine_map<...>`
    pub fn affine_map_attr(&self, map: AffineMap) -> Attr {
        self.intern_attr(AttrKind::AffineMap(Box::new(map)))
    }

    /// `affine_set<...>`
    pub fn integer_set_attr(&self, set: IntegerSet) -> Attr {
        self.intern_attr(AttrKind::IntegerSet(Box::new(set)))
    }

    /// The contents of an `affine_map<...>`.
    #[inline]
    pub fn as_affine_map(&self, attr: Attr) -> Option<&AffineMap> {
        if let AttrKind::AffineMap(map) = self.attr_kind(attr) { Some(map) } else { None }
    }

    /// The contents of an `affine_set<...>`.
    #[inline]
    pub fn as_integer_set(&self, attr: Attr) -> Option<&IntegerSet> {
        if let AttrKind::IntegerSet(set) = self.attr_kind(attr) { Some(set) } else { None }
    }
}

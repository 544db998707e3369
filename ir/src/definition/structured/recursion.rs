//! Attributes that refer to themselves by id, as debug info does.
//!
//! Attributes never change, so they cannot form a cycle. Where one would close, a stub with the same id stands
//! for the whole:
//!
//! ```text
//! #stub = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
//! #next = #llvm.di_derived_type<baseType = #stub>
//! #node = #llvm.di_composite_type<recId = distinct[0]<>, elements = #next>
//! ```

use super::Meaning;
use crate::{Attr, Context, Descend, Param, TypeOrAttr};

/// Recursive attributes.
impl Context {
    /// The id of a recursive attribute, or of the one that a stub stands for.
    pub fn recursion_id(&self, attr: Attr) -> Option<Attr> {
        self.param_that_means(attr, Meaning::RecursionId)?.attrs().first().copied()
    }

    /// Whether the attribute is a stub that stands for one around it.
    pub fn is_self_reference(&self, attr: Attr) -> bool {
        self.param_that_means(attr, Meaning::MarksSelfReference) == Some(&Param::Bool(true))
    }

    /// The attribute in `root`, or `root` itself, that a stub stands for.
    pub fn resolve_self_reference(&self, root: Attr, stub: Attr) -> Option<Attr> {
        let id = self.recursion_id(stub)?;
        let mut whole = None;
        self.walk_parts(root, |part| match part {
            TypeOrAttr::Attr(attr)
                if self.recursion_id(attr) == Some(id) && !self.is_self_reference(attr) =>
            {
                whole = Some(attr);
                Descend::Stop
            }
            _ => Descend::Into,
        });
        whole
    }

    fn param_that_means(&self, attr: Attr, meaning: Meaning) -> Option<&Param> {
        let value = self.as_structured_attr(attr)?;
        value.params().get(self.definition_of(value).param_meaning(meaning)?)
    }
}

//! What one op does to memory, and to which.

use super::Value;
use crate::definition::{Effects, Resource};

/// Something that one op does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Effect {
    /// What it does.
    pub kind: Effects,
    /// The operand or result whose memory it touches. Without one, it may touch any.
    pub value: Option<Value>,
    /// Where that memory lies.
    pub resource: Resource,
}

impl Effect {
    /// An effect on the memory of one value.
    pub fn on(value: Value, kind: Effects) -> Self {
        Self { kind, value: Some(value), resource: Resource::DEFAULT }
    }

    /// An effect that may touch any memory.
    pub fn anywhere(kind: Effects) -> Self {
        Self { kind, value: None, resource: Resource::DEFAULT }
    }

    /// The same, on another resource.
    #[must_use]
    pub fn in_resource(self, resource: Resource) -> Self {
        Self { resource, ..self }
    }
}

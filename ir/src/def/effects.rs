//! What an op does to memory, and to which.

use super::Effects;
use crate::Value;

/// A kind of memory. Effects on different resources are independent.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Resource(&'static str);

impl Resource {
    /// Memory in general.
    pub const DEFAULT: Self = Self::new("default");
    /// The stack. What is allocated there ends with the nearest allocation scope.
    pub const STACK: Self = Self::new("stack");

    /// The resource of this name.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0
    }
}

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

/// An effect that every op of a definition has on each value of one group.
#[derive(Clone)]
pub(crate) struct GroupEffect<G> {
    pub(crate) group: G,
    pub(crate) kind: Effects,
    pub(crate) resource: Resource,
}

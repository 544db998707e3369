//! What a definition says of the memory that its ops touch.

use super::Effects;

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

/// An effect that every op of a definition has on each value of one group.
#[derive(Clone)]
pub(crate) struct GroupEffect<G> {
    pub(crate) group: G,
    pub(crate) kind: Effects,
    pub(crate) resource: Resource,
}

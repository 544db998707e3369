//! Rewrites: the small changes that passes try by the million.

use std::borrow::Cow;

use super::tag::{Tag, hash};

/// Names one kind of change: a pattern, the fold of one op, a cse replacement.
///
/// Make it once, as a `static` (a `const` is built anew at each use) or when the pass is built, and give it to [`Task::rewrite`](crate::Task::rewrite).
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Rewrite {
    id: u64,
    tag: Tag<'static>,
    name: Cow<'static, str>,
}

impl Rewrite {
    /// A rewrite whose name is known at compile time.
    pub const fn new(tag: Tag<'static>, name: &'static str) -> Self {
        let id = hash(hash(0, tag.name()), name);
        Self { id, tag, name: Cow::Borrowed(name) }
    }

    /// A rewrite whose name is made at run time.
    pub fn named(tag: Tag<'static>, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { id: hash(hash(0, tag.name()), &name), name: Cow::Owned(name), ..Self::new(tag, "") }
    }

    /// A hash of the tag and the name, the same in every process.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The tag of its actions.
    #[inline]
    pub fn tag(&self) -> Tag<'static> {
        self.tag
    }

    /// The name of its actions.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// What one rewrite cost during one run of a pass. Counts are exact, and times may be estimated from samples.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RewriteTotal<'a> {
    /// Which rewrite.
    pub rewrite: &'a Rewrite,
    /// How often it was tried.
    pub attempts: u64,
    /// How often it applied.
    pub hits: u64,
    /// The time of all attempts.
    pub nanos: u64,
    /// The time of the attempts that missed.
    pub miss_nanos: u64,
}

/// What an attempt at a rewrite returns: `true`, `Some` and `Ok` are hits.
pub trait Attempt {
    /// Whether the rewrite applied.
    fn is_hit(&self) -> bool;

    /// Why it did not apply.
    fn miss_reason(&self) -> Option<&str> {
        None
    }
}

/// A change that always applies.
impl Attempt for () {
    fn is_hit(&self) -> bool {
        true
    }
}

impl Attempt for bool {
    fn is_hit(&self) -> bool {
        *self
    }
}

impl<T> Attempt for Option<T> {
    fn is_hit(&self) -> bool {
        self.is_some()
    }
}

impl<T, Reason: AsRef<str>> Attempt for Result<T, Reason> {
    fn is_hit(&self) -> bool {
        self.is_ok()
    }

    fn miss_reason(&self) -> Option<&str> {
        self.as_ref().err().map(AsRef::as_ref)
    }
}

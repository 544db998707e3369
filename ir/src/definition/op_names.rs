//! Finding what is known of an op by its name.

use std::sync::atomic::Ordering;

use super::info::hash_name;
use super::{OpInfo, OpKey, OpName};
use crate::Context;

impl Context {
    /// Interns an op's name, whether it is registered or not.
    #[inline]
    pub fn op_name(&self, name: impl AsRef<[u8]>) -> OpName {
        self.intern_op(name.as_ref()).id()
    }

    #[inline]
    pub(crate) fn intern_op(&self, name: &[u8]) -> &OpInfo {
        let (ops, hash) = (&self.registry().ops, hash_name(name));
        let found = ops.find(hash, |known| known.key == hash && *known.bytes == *name);
        match found.or_else(|| ops.find(hash, |known| *known.bytes == *name)) {
            Some((_, info)) => info,
            None => self.intern_new_op(name),
        }
    }

    #[cold]
    fn intern_new_op(&self, name: &[u8]) -> &OpInfo {
        self.find_op(name).unwrap_or_else(|| {
            self.registry().has_met_unknown_ops.store(true, Ordering::Relaxed);
            self.op_info(self.registry().add(OpInfo::unregistered(name)))
        })
    }

    /// The registered op of this name.
    #[inline]
    pub fn find_op(&self, name: impl AsRef<[u8]>) -> Option<&OpInfo> {
        let (name, hash) = (name.as_ref(), hash_name(name.as_ref()));
        let find = || self.registry().ops.find(hash, |known| known.key == hash && *known.bytes == *name);
        Some(find().or_else(|| self.load_dialect_of(name).then(find)?)?.1)
    }

    /// The interned name of a key.
    #[inline]
    pub fn op_of(&self, key: OpKey) -> OpName {
        match self.registry().ops.find(key.hash, |known| known.key == key.hash) {
            Some((index, _)) => OpName(index),
            None => self.op_name(key.name()),
        }
    }

    /// The names that have been met and had no definition, in no order. IR of this context has no other such op.
    pub fn unknown_ops(&self) -> impl Iterator<Item = &OpInfo> {
        self.registry().ops.iter().filter(|info| !info.is_registered())
    }

    /// What is known of an op's name.
    #[inline]
    pub fn op_info(&self, name: OpName) -> &OpInfo {
        self.registry().ops.get(name.0)
    }
}

//! The `{-# ... #-}` section of a file.

use hashbrown::HashMap;

use super::Blob;

/// The dialect resources and external resources of a file: values by section, group and key, in the order in
/// which they were added.
///
/// ```
/// use isopass_ir::text::{Resource, ResourceSection::External, Resources};
///
/// let mut resources = Resources::default();
/// resources.insert(External, "mlir_reproducer", "verify_each", Resource::Bool(true));
/// assert_eq!(resources.get(External, "mlir_reproducer", "verify_each"), Some(&Resource::Bool(true)));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Resources {
    sections: [Ordered<Ordered<Resource>>; 2],
}

/// One of the two parts of [`Resources`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ResourceSection {
    /// `dialect_resources`, with a group for each dialect. `dense_resource` attributes name keys of `builtin`.
    Dialect,
    /// `external_resources`, with a group for each tool, such as `mlir_reproducer`.
    External,
}

/// The value of a resource.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Resource {
    /// `true` or `false`
    Bool(bool),
    /// A string.
    String(Vec<u8>),
    /// Binary data, written in hex.
    Blob {
        /// The alignment that the data asks for in memory.
        alignment: u32,
        /// The bytes.
        data: Blob,
    },
}

impl Resources {
    /// The value of a key.
    pub fn get(&self, section: ResourceSection, group: &str, key: impl AsRef<[u8]>) -> Option<&Resource> {
        self.sections[section as usize].get(group.as_bytes())?.get(key.as_ref())
    }

    /// Sets the value of a key. A key that is set again keeps its place.
    pub fn insert(&mut self, section: ResourceSection, group: &str, key: impl AsRef<[u8]>, value: Resource) {
        let group = self.sections[section as usize].slot(group.as_bytes()).get_or_insert_default();
        *group.slot(key.as_ref()) = Some(value);
    }

    /// Removes a group with all its keys.
    pub fn remove_group(&mut self, section: ResourceSection, group: &str) {
        *self.sections[section as usize].slot(group.as_bytes()) = None;
    }

    /// The group, key and value of each resource in a section, group by group.
    pub fn entries(&self, section: ResourceSection) -> impl Iterator<Item = (&[u8], &[u8], &Resource)> {
        let groups = self.sections[section as usize].iter();
        groups.flat_map(|(name, group)| group.iter().map(move |(key, value)| (name, key, value)))
    }
}

impl ResourceSection {
    pub(crate) const ALL: [Self; 2] = [Self::Dialect, Self::External];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Dialect => "dialect_resources",
            Self::External => "external_resources",
        }
    }
}

/// A map that remembers the order of its keys.
#[derive(Clone, Debug)]
struct Ordered<V> {
    positions: HashMap<Vec<u8>, usize>,
    slots: Vec<(Vec<u8>, Option<V>)>,
}

impl<V> Default for Ordered<V> {
    fn default() -> Self {
        Self { positions: HashMap::new(), slots: Vec::new() }
    }
}

impl<V> Ordered<V> {
    fn get(&self, key: &[u8]) -> Option<&V> {
        self.slots[*self.positions.get(key)?].1.as_ref()
    }

    fn slot(&mut self, key: &[u8]) -> &mut Option<V> {
        let position = *self.positions.entry_ref(key).or_insert_with(|| {
            self.slots.push((key.to_vec(), None));
            self.slots.len() - 1
        });
        &mut self.slots[position].1
    }

    fn iter(&self) -> impl Iterator<Item = (&[u8], &V)> {
        self.slots.iter().filter_map(|(key, value)| Some((&key[..], value.as_ref()?)))
    }
}

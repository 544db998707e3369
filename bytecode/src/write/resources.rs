//! Resources. A blob goes from its store to the output in pieces.

use isopass_ir::Resources;
use isopass_ir::text::{Blob, Resource, ResourceSection};

use super::bytes::Put;
use super::tables::{BUILTIN, Tables};
use crate::format::resource_kind;

/// The two sections of resources.
pub(super) struct Plan<'r> {
    pub(super) sizes: Vec<u8>,
    pub(super) entries: Vec<Entry<'r>>,
    /// That of all the entries, and the alignment that the first needs.
    pub(super) size: usize,
    pub(super) alignment: usize,
}

/// Some bytes, a gap, and perhaps a blob.
pub(super) struct Entry<'r> {
    pub(super) head: Vec<u8>,
    pub(super) padding: usize,
    pub(super) blob: Option<&'r Blob>,
}

impl<'r> Plan<'r> {
    /// Plans the builtin resources that are used, and all others.
    pub(super) fn new(tables: &mut Tables<'_>, resources: Option<&'r Resources>, elides: bool) -> Self {
        let (ctx, resources) = (tables.ctx, resources.filter(|_| !elides));
        let entries = |section| resources.into_iter().flat_map(move |all| all.entries(section));
        let external: Vec<_> = entries(ResourceSection::External).collect();
        let of_dialects: Vec<_> = entries(ResourceSection::Dialect).filter(|it| it.0 != b"builtin").collect();

        let mut plan = Self { sizes: Vec::new(), entries: Vec::new(), size: 0, alignment: 1 };
        plan.sizes.index(external.chunk_by(|a, b| a.0 == b.0).count());
        for group in external.chunk_by(|a, b| a.0 == b.0) {
            let name = tables.strings.index(ctx.ident(group[0].0));
            plan.add_group(tables, name, group.iter().map(|&(_, key, value)| (key, Some(value))));
        }
        // Attributes count on these being the first resources of any dialect.
        let used: Vec<&[u8]> = tables.blobs.items.iter().map(|&key| ctx.bytes(key)).collect();
        if !used.is_empty() {
            let value = |key| resources?.get(ResourceSection::Dialect, "builtin", key);
            plan.add_group(tables, BUILTIN, used.into_iter().map(|key| (key, value(key))));
        }
        for group in of_dialects.chunk_by(|a, b| a.0 == b.0) {
            let dialect = tables.dialects.index(ctx.ident(group[0].0));
            plan.add_group(tables, dialect, group.iter().map(|&(_, key, value)| (key, Some(value))));
        }
        plan
    }

    fn add_group<'k>(
        &mut self,
        tables: &mut Tables<'_>,
        owner: usize,
        entries: impl ExactSizeIterator<Item = (&'k [u8], Option<&'r Resource>)>,
    ) {
        self.sizes.index(owner);
        self.sizes.index(entries.len());
        for (key, value) in entries {
            let (mut entry, mut kind) =
                (Entry { head: Vec::new(), padding: 0, blob: None }, resource_kind::BLOB);
            match value {
                Some(&Resource::Bool(value)) => {
                    kind = resource_kind::BOOL;
                    entry.head.push(value.into());
                }
                Some(Resource::String(text)) => {
                    kind = resource_kind::STRING;
                    entry.head.index(tables.strings.index(tables.ctx.ident(text)));
                }
                Some(Resource::Blob { alignment, data }) => {
                    let alignment = (*alignment as usize).next_power_of_two();
                    entry.head.index(alignment);
                    entry.head.index(data.size());
                    entry.padding = (self.size + entry.head.len()).wrapping_neg() % alignment;
                    (entry.blob, self.alignment) = (Some(data), self.alignment.max(alignment));
                }
                _ => {}
            }
            let size = entry.head.len() + entry.padding + entry.blob.map_or(0, Blob::size);
            self.sizes.index(tables.strings.index(tables.ctx.ident(key)));
            self.sizes.index(size);
            self.sizes.push(kind);
            self.size += size;
            self.entries.push(entry);
        }
    }
}

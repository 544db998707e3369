//! The `{-# ... #-}` section.

use super::Writer;
use crate::Ident;
use crate::text::{Resource, ResourceSection, Resources};

/// The section, the group and the key of a resource, and its value.
type Entry<'r> = (ResourceSection, &'r [u8], &'r [u8], &'r Resource);

impl Writer<'_> {
    /// Writes the builtin resources that are `used`, in that order, and all others.
    pub(super) fn resources(&mut self, resources: &Resources, used: &[Ident]) {
        const BUILTIN: &str = "builtin";
        let ctx = self.ctx;
        let builtin = used.iter().filter_map(|&key| {
            let (section, key) = (ResourceSection::Dialect, ctx.bytes(key));
            Some((section, BUILTIN.as_bytes(), key, resources.get(section, BUILTIN, key)?))
        });
        let others = ResourceSection::ALL
            .into_iter()
            .flat_map(|section| {
                resources.entries(section).map(move |(group, key, value)| (section, group, key, value))
            })
            .filter(|entry| (entry.0, entry.1) != (ResourceSection::Dialect, BUILTIN.as_bytes()));
        let entries: Vec<Entry<'_>> = builtin.chain(others).filter(|entry| !self.elides(entry.3)).collect();
        if entries.is_empty() {
            return;
        }
        self.text("\n{-#");
        self.lines("  ", entries.chunk_by(|a, b| a.0 == b.0), |writer, section| {
            writer.text(section[0].0.keyword());
            writer.text(": {");
            writer.lines("    ", section.chunk_by(|a, b| a.1 == b.1), Self::resource_group);
            writer.text("\n  }");
        });
        self.text("\n#-}\n");
    }

    fn resource_group(&mut self, group: &[Entry<'_>]) {
        self.out.extend_from_slice(group[0].1);
        self.text(": {");
        self.lines("      ", group.iter(), |writer, &(_, _, key, value)| {
            writer.word_or_string(key);
            writer.text(": ");
            writer.resource(value);
        });
        self.text("\n    }");
    }

    fn lines<T>(&mut self, indent: &str, items: impl Iterator<Item = T>, write: impl Fn(&mut Self, T)) {
        for (index, item) in items.enumerate() {
            self.text(if index == 0 { "\n" } else { ",\n" });
            self.text(indent);
            write(self, item);
        }
    }

    fn resource(&mut self, value: &Resource) {
        match value {
            Resource::Bool(value) => self.text(if *value { "true" } else { "false" }),
            Resource::String(text) => self.string(text),
            Resource::Blob { alignment, data } => {
                self.text("\"0x");
                self.hex(&alignment.to_le_bytes());
                self.bulk_hex(data.clone());
                self.text("\"");
            }
        }
    }

    fn elides(&mut self, value: &Resource) -> bool {
        let Some(limit) = self.options.elide_resources_above else { return false };
        if let Resource::Blob { data, .. } = value {
            return (r#""0x""#.len() + 2 * (size_of::<u32>() + data.size())) as u64 > limit;
        }
        let start = self.out.len();
        self.resource(value);
        self.out.drain(start..).len() as u64 > limit
    }
}

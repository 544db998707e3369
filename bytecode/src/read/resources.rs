//! Resources. A large blob stays a part of the input, if that can be shared.

use isopass_ir::Resources;
use isopass_ir::text::{ReadOptions, Resource, ResourceSection};

use super::cursor::{Cursor, Outcome};
use super::file::File;
use crate::format::{resource_kind, section};

const BUILTIN: &[u8] = b"builtin";

/// How attributes refer to a dialect's resource: its key, if the dialect is `builtin`.
pub(super) type Handle<'a> = Option<&'a [u8]>;

pub(super) fn read<'a>(file: &File<'a>, options: &ReadOptions) -> Outcome<(Resources, Vec<Handle<'a>>)> {
    let (mut resources, mut handles) = (Resources::default(), Vec::new());
    if [section::RESOURCE_SIZES, section::RESOURCES].iter().all(|&id| file.optional_section(id).is_none()) {
        return Ok((resources, handles));
    }
    let (mut sizes, mut data) = (file.section(section::RESOURCE_SIZES)?, file.section(section::RESOURCES)?);
    // The groups of tools are counted. Those of dialects follow, up to the end.
    let mut external_groups = 0..sizes.count()?;
    // One long string may be the key or the value of any number of resources.
    let mut room = isopass_ir::limits::MAX_EXPANSION + file.size();
    loop {
        let (section, group) = match external_groups.next() {
            Some(_) => (ResourceSection::External, file.string(&mut sizes)?),
            None if sizes.rest().is_empty() => break,
            None => (ResourceSection::Dialect, *sizes.entry(&file.dialects, "dialect")?),
        };
        let is_builtin = section == ResourceSection::Dialect && group == BUILTIN;
        let name = str::from_utf8(group).map_err(|_| sizes.fault("the name of a group is not UTF-8"))?;
        for _ in 0..sizes.count()? {
            let (key, size, kind) = (file.string(&mut sizes)?, sizes.number()?, sizes.byte()?);
            handles.extend((section == ResourceSection::Dialect).then_some(is_builtin.then_some(key)));
            if size == 0 {
                continue;
            }
            if is_builtin && kind != resource_kind::BLOB {
                return Err(sizes.fault("a resource of the builtin dialect must be a blob"));
            }
            let value = value(file, data.take(size)?, kind, options)?;
            let copied =
                name.len() + key.len() + if let Resource::String(text) = &value { text.len() } else { 0 };
            room = room
                .checked_sub(copied)
                .ok_or_else(|| sizes.fault("the resources are far larger than the file"))?;
            resources.insert(section, name, key, value);
        }
    }
    data.finish("the resources").map(|()| (resources, handles))
}

fn value(file: &File<'_>, mut cursor: Cursor<'_>, kind: u8, options: &ReadOptions) -> Outcome<Resource> {
    let value = match kind {
        resource_kind::BOOL => Resource::Bool(cursor.boolean()?),
        resource_kind::STRING => Resource::String(file.string(&mut cursor)?.to_vec()),
        resource_kind::BLOB => {
            let (alignment, size) = (cursor.alignment()?, cursor.number()?);
            cursor.skip_padding(alignment)?;
            let bytes = cursor.bytes(size)?;
            let shared = options.source.as_ref().and_then(|source| source.share(bytes));
            let data = shared.unwrap_or_else(|| bytes.to_vec().into());
            // Even the look at its first bytes may have brought in many pages.
            options.progress.iter().for_each(|progress| progress.parsed(bytes.len()));
            Resource::Blob { alignment, data }
        }
        _ => return Err(cursor.fault(format_args!("{kind} is not a kind of resource"))),
    };
    cursor.finish("a resource").map(|()| value)
}

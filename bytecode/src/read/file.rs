//! The header, the sections, and the tables of strings and dialects.

use super::cursor::{Cursor, Outcome};
use crate::format::{MAGIC, NEWEST_VERSION, section, since};

pub(super) struct Header<'a> {
    version: u64,
    pub(super) producer: &'a [u8],
    rest: Cursor<'a>,
}

impl<'a> Header<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Outcome<Self> {
        let mut rest = Cursor::new(bytes);
        if !bytes.starts_with(MAGIC) {
            return Err(rest.fault("this does not start as MLIR bytecode does"));
        }
        rest.bytes(MAGIC.len() as u64)?;
        Ok(Self { version: rest.number()?, producer: rest.terminated()?, rest })
    }
}

pub(super) struct File<'a> {
    pub(super) version: u64,
    sections: [Option<Cursor<'a>>; section::COUNT],
    /// An empty stretch at the end.
    end: Cursor<'a>,
    pub(super) strings: Vec<&'a [u8]>,
    pub(super) dialects: Vec<&'a [u8]>,
    /// What follows the dialects in their section.
    pub(super) op_names: Cursor<'a>,
}

impl<'a> File<'a> {
    pub(super) fn new(Header { version, mut rest, .. }: Header<'a>) -> Outcome<Self> {
        if version > NEWEST_VERSION {
            return Err(rest.fault(format_args!(
                "its version is {version}, and the newest that can be read is {NEWEST_VERSION}"
            )));
        }
        let mut sections = [None; section::COUNT];
        while !rest.rest().is_empty() {
            let (start, (id, data)) = (rest, rest.section()?);
            match sections.get_mut(usize::from(id)) {
                Some(slot @ None) => *slot = Some(data),
                Some(_) => return Err(start.fault(format_args!("section {id} comes twice"))),
                None => return Err(start.fault(format_args!("{id} is not the id of a section"))),
            }
        }
        let (strings, dialects) = (Vec::new(), Vec::new());
        let mut file = Self { version, sections, end: rest, strings, dialects, op_names: rest };
        file.strings = strings_of(file.section(section::STRINGS)?)?;
        file.read_dialects()?;
        Ok(file)
    }

    pub(super) fn optional_section(&self, id: u8) -> Option<Cursor<'a>> {
        self.sections[usize::from(id)]
    }

    pub(super) fn section(&self, id: u8) -> Outcome<Cursor<'a>> {
        let missing =
            || self.end.fault(format_args!("section {id} is missing; the file is cut short or corrupt"));
        self.optional_section(id).ok_or_else(missing)
    }

    pub(super) fn size(&self) -> usize {
        self.end.offset()
    }

    pub(super) fn string(&self, cursor: &mut Cursor<'_>) -> Outcome<&'a [u8]> {
        cursor.entry(&self.strings, "string").copied()
    }

    /// A string and, from `version` on, the flag in its index.
    pub(super) fn flagged_string(&self, cursor: &mut Cursor<'_>, version: u64) -> Outcome<(&'a [u8], bool)> {
        let (index, flag) =
            if self.version >= version { cursor.flagged()? } else { (cursor.number()?, false) };
        Ok((self.strings[cursor.check_index(index, self.strings.len(), "string")?], flag))
    }

    fn read_dialects(&mut self) -> Outcome<()> {
        let mut cursor = self.section(section::DIALECTS)?;
        for _ in 0..cursor.count()? {
            let (name, has_version) = self.flagged_string(&mut cursor, since::DIALECT_VERSIONS)?;
            if has_version {
                cursor.section_with(section::DIALECT_VERSION)?;
            }
            self.dialects.push(name);
        }
        self.op_names = cursor;
        Ok(())
    }
}

/// The sizes come first, from the last string to the first, and count the zero that ends each.
fn strings_of(mut cursor: Cursor<'_>) -> Outcome<Vec<&[u8]>> {
    let sizes: Vec<u64> = (0..cursor.count()?).map(|_| cursor.number()).collect::<Outcome<_>>()?;
    let string = |&size: &u64| match cursor.bytes(size)? {
        [text @ .., 0] => Ok(text),
        _ => Err(cursor.fault("a string does not end with a zero")),
    };
    let strings = sizes.iter().rev().map(string).collect::<Outcome<_>>()?;
    cursor.finish("the strings").map(|()| strings)
}

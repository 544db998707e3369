//! Reads the fields of one event.

use super::json::{Cursor, Stop};

/// The members of one trace event that we use, as written. One that is absent is empty.
#[derive(Default)]
pub(crate) struct Event<'a> {
    /// The whole event.
    pub text: &'a [u8],
    pub phase: &'a [u8],
    pub name: &'a [u8],
    pub category: &'a [u8],
    pub pid: &'a [u8],
    pub tid: &'a [u8],
    pub ts: &'a [u8],
    pub dur: &'a [u8],
    pub args: Args<'a>,
}

#[derive(Default)]
pub(crate) struct Args<'a> {
    /// The whole object.
    pub text: &'a [u8],
    pub symbol: &'a [u8],
    pub script: &'a [u8],
    pub ops_before: &'a [u8],
    pub ops_after: &'a [u8],
    pub changed: &'a [u8],
    pub id: &'a [u8],
    pub parent: &'a [u8],
    pub cpu: &'a [u8],
    pub rewrites: &'a [u8],
    /// mlir-opt's description of the action.
    pub desc: &'a [u8],
    /// clang's subject: a function, a file or a pass.
    pub detail: &'a [u8],
    /// Whether this is one of the totals that clang writes as spans.
    pub is_total: bool,
    pub nested: bool,
    pub failed: bool,
    pub unfinished: bool,
}

impl<'a> Event<'a> {
    #[inline(always)]
    pub(crate) fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Stop> {
        let start = cursor.at;
        cursor.object(
            #[inline(always)]
            |key, cursor| {
                if key == b"args" && cursor.peek()? == b'{' {
                    return self.args.read(cursor);
                }
                let value = cursor.value()?;
                match key {
                    b"ph" => self.phase = value,
                    b"name" => self.name = value,
                    b"cat" => self.category = value,
                    b"pid" => self.pid = value,
                    b"tid" => self.tid = value,
                    b"ts" => self.ts = value,
                    b"dur" => self.dur = value,
                    _ => {}
                }
                Ok(())
            },
        )?;
        self.text = cursor.since(start);
        Ok(())
    }
}

impl<'a> Args<'a> {
    #[inline(always)]
    fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<(), Stop> {
        let start = cursor.at;
        cursor.object(
            #[inline(always)]
            |key, cursor| {
                let value = cursor.value()?;
                match key {
                    b"symbol" => self.symbol = value,
                    b"script" => self.script = value,
                    b"ops_before" => self.ops_before = value,
                    b"ops_after" => self.ops_after = value,
                    b"changed" => self.changed = value,
                    b"id" => self.id = value,
                    b"parent" => self.parent = value,
                    b"cpu" => self.cpu = value,
                    b"rewrites" => self.rewrites = value,
                    b"desc" => self.desc = value,
                    b"detail" => self.detail = value,
                    b"avg ms" => self.is_total = true,
                    b"nested" => self.nested = value != b"false",
                    b"failed" => self.failed = value == b"true",
                    b"unfinished" => self.unfinished = value == b"true",
                    _ => {}
                }
                Ok(())
            },
        )?;
        self.text = cursor.since(start);
        Ok(())
    }

    /// All the members, for the rare events whose arguments are not known ahead.
    pub(crate) fn all(&self) -> serde_json::Value {
        serde_json::from_str(&String::from_utf8_lossy(self.text)).unwrap_or_default()
    }
}

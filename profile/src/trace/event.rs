//! Reads the fields of one event.

use super::json::{Cursor, Stop};

/// The members of one trace event that we use, as written. One that is absent is empty.
#[derive(Default)]
pub(crate) struct RawEvent<'a> {
    /// The whole event.
    pub text: &'a [u8],
    pub phase: &'a [u8],
    pub name: &'a [u8],
    pub category: &'a [u8],
    pub pid: &'a [u8],
    pub tid: &'a [u8],
    pub ts: &'a [u8],
    pub dur: &'a [u8],
    /// What pairs asynchronous events, and tells counters of one name apart.
    pub id: &'a [u8],
    pub args: Args<'a>,
}

/// The same for its `args`, where `null` counts as absent.
#[derive(Default)]
pub(crate) struct Args<'a> {
    /// The whole object.
    pub text: &'a [u8],
    pub op: &'a [u8],
    pub symbol: &'a [u8],
    pub loc: &'a [u8],
    pub script: &'a [u8],
    pub ops_before: &'a [u8],
    pub ops_after: &'a [u8],
    pub changed: &'a [u8],
    pub id: &'a [u8],
    pub parent: &'a [u8],
    pub cpu: &'a [u8],
    pub other_threads: &'a [u8],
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

impl<'a> RawEvent<'a> {
    /// Whether it is `{}`, with which some writers end their array to be spared a comma.
    pub(crate) fn is_empty(&self) -> bool {
        self.text[1..].trim_ascii_start() == b"}"
    }

    pub(crate) fn is_metadata(&self, name: &[u8]) -> bool {
        self.phase == b"M" && self.name == name
    }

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
                    b"id" | b"id2" => self.id = value,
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
                let is_null = cursor.peek()? == b'n';
                let value = cursor.value()?;
                match key {
                    _ if is_null => {}
                    b"op" => self.op = value,
                    b"symbol" => self.symbol = value,
                    b"loc" => self.loc = value,
                    b"other_threads" => self.other_threads = value,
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

//! The structs and constants of `trace.h`.

use isopass_trace::{Detail, Position, SpanSubject};

const DETAIL_PASSES: u32 = 1;
const DETAIL_REWRITES: u32 = 2;
const DETAIL_ALL: u32 = 3;

pub(crate) const TRACE_CATCH_SIGNALS: u32 = 1;

pub(crate) const SPAN_NESTED: u32 = 1;
pub(crate) const SPAN_HAS_OPS: u32 = 2;
pub(crate) const SPAN_REWRITE: u32 = 4;

pub(crate) const END_CHANGED: u32 = 1;
pub(crate) const END_UNCHANGED: u32 = 2;
pub(crate) const END_FAILED: u32 = 4;
pub(crate) const END_HAS_OPS: u32 = 8;

/// Only C makes one, and it lasts for one call.
#[repr(C)]
pub(crate) struct Text {
    data: *const u8,
    size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub(crate) detail: u32,
    pub(crate) threads: u32,
    pub(crate) flags: u32,
}

#[repr(C)]
pub(crate) struct Span {
    pub(crate) tag: Text,
    pub(crate) name: Text,
    op: Text,
    pub(crate) symbol: Text,
    file: Text,
    line: u32,
    column: u32,
    pub(crate) parent: u64,
    pub(crate) ops_before: u64,
    pub(crate) flags: u32,
}

impl Text {
    pub(crate) fn bytes(&self) -> &[u8] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the caller gives `size` bytes, which outlive the call.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

impl Span {
    pub(crate) fn subject(&self) -> Option<SpanSubject<'_>> {
        let (op, symbol, file) = (self.op.bytes(), self.symbol.bytes(), self.file.bytes());
        let position = (!file.is_empty()).then_some(Position { file, line: self.line, column: self.column });
        let is_known = !op.is_empty() || !symbol.is_empty() || position.is_some();
        is_known.then_some(SpanSubject { op, symbol, position })
    }
}

pub(crate) fn detail_of(number: u32) -> Option<Detail> {
    match number {
        DETAIL_PASSES => Some(Detail::Passes),
        0 | DETAIL_REWRITES => Some(Detail::Rewrites),
        DETAIL_ALL => Some(Detail::All),
        _ => None,
    }
}

pub(crate) fn number_of(detail: Detail) -> u32 {
    match detail {
        Detail::Passes => DETAIL_PASSES,
        Detail::All => DETAIL_ALL,
        _ => DETAIL_REWRITES,
    }
}

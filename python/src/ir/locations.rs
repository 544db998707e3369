//! The kinds and parts of locations.

use isopass::ir::{self, FilePosition, Loc, LocKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::atom::{Part, Parts, write_all};
use super::context::Context;

pub(super) fn kind(ctx: &ir::Context, loc: Loc) -> &'static str {
    match *ctx.loc_kind(loc) {
        LocKind::Unknown => "loc.unknown",
        LocKind::File(_) | LocKind::Range { .. } => "loc.file",
        LocKind::Name { .. } => "loc.name",
        LocKind::CallSite { .. } => "loc.callsite",
        LocKind::Fused { .. } => "loc.fused",
        _ => "loc",
    }
}

pub(super) fn parts<'py>(context: &Bound<'py, Context>, loc: Loc) -> PyResult<Bound<'py, PyTuple>> {
    let (py, c) = (context.py(), context);
    let range = |at: &FilePosition, line, column| {
        (at.file.write(c)?, at.line, at.column, line, column).into_pyobject(py)
    };
    match &*context.get().ctx.loc_kind(loc) {
        LocKind::File(at) => range(at, at.line, at.column),
        LocKind::Range { start, end_line, end_column } => range(start, *end_line, *end_column),
        LocKind::Name { name, child } => (name.write(c)?, child.write(c)?).into_pyobject(py),
        LocKind::CallSite { callee, caller } => (callee.write(c)?, caller.write(c)?).into_pyobject(py),
        LocKind::Fused { parts, metadata } => (write_all(c, parts)?, metadata.write(c)?).into_pyobject(py),
        _ => Ok(PyTuple::empty(py)),
    }
}

pub(super) fn make(kind: &str, parts: &Parts<'_, '_>) -> PyResult<Loc> {
    let ctx = parts.ctx();
    Ok(match kind {
        "unknown" => Loc::UNKNOWN,
        "file" => ctx.file_loc(parts.get(0)?, parts.plain(1)?, parts.plain(2)?),
        "range" => {
            let start = FilePosition { file: parts.get(0)?, line: parts.plain(1)?, column: parts.plain(2)? };
            let (end_line, end_column) = (parts.plain(3)?, parts.plain(4)?);
            let is_point = (end_line, end_column) == (start.line, start.column);
            ctx.intern_loc(if is_point {
                LocKind::File(start)
            } else {
                LocKind::Range { start, end_line, end_column }
            })
        }
        "name" => {
            let child = parts.get::<Option<Loc>>(1)?.unwrap_or(Loc::UNKNOWN);
            ctx.intern_loc(LocKind::Name { name: parts.get(0)?, child })
        }
        "callsite" => ctx.intern_loc(LocKind::CallSite { callee: parts.get(0)?, caller: parts.get(1)? }),
        "fused" => ctx.fused_loc(&parts.all::<Loc, Vec<_>>(0)?, parts.get(1)?),
        "attr" => ctx
            .as_loc(parts.get(0)?)
            .ok_or_else(|| PyValueError::new_err("the attribute is not a location"))?,
        _ => return Err(parts.unknown(kind)),
    })
}

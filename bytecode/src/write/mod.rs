//! Writing.
//!
//! Ops refer to tables that the whole file shares, so there are three phases. Batches of bodies are drafted in
//! parallel, each with small tables of its own. Those are merged in order. Then the drafts become bytes, in parallel.
//! The batches depend only on the IR, so the file is the same at any thread count.

mod attrs;
mod bytes;
mod draft;
mod file;
mod ops;
mod properties;
mod resources;
mod structured;
mod tables;
mod types;

use std::{fmt, io};

use isopass_ir::limits::with_stack;
use isopass_ir::{Body, Diagnostic, FanOut, Job, Resources, map_jobs};

use crate::format::NEWEST_VERSION;
use draft::{Draft, Indices};
use tables::Tables;

/// A batch has about this many ops.
const BATCH_OPS: usize = 1 << 13;

/// How to write bytecode.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The version of the format, up to [`NEWEST_VERSION`].
    pub version: u64,
    /// Leaves the data of resources out.
    pub elide_resource_data: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { version: NEWEST_VERSION, elide_resource_data: false }
    }
}

/// Why bytecode was not written.
#[derive(Debug)]
pub enum WriteError {
    /// The IR cannot be stored as it was asked for. Nothing has been written.
    Refused(Diagnostic),
    /// The output failed.
    Io(io::Error),
}

impl fmt::Display for WriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(diagnostic) => f.write_str(diagnostic.message()),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for WriteError {}

/// Writes a body as a top op, with the resources that it uses. `out` needs no buffer.
///
/// # Errors
/// If the IR cannot be stored, as when an op lacks a property that it must have, or if `out` fails.
pub fn write(
    body: &Body,
    resources: Option<&Resources>,
    options: &WriteOptions,
    fan_out: &dyn FanOut,
    out: &mut dyn io::Write,
) -> Result<(), WriteError> {
    let refuse = |message: String| WriteError::Refused(Diagnostic::error(body.loc(body.root()), message));
    if options.version > NEWEST_VERSION {
        return Err(refuse(format!(
            "the newest version of bytecode is {NEWEST_VERSION}, not {}",
            options.version
        )));
    }
    if !body.results(body.root()).is_empty() {
        return Err(refuse("the top op of bytecode cannot have results".into()));
    }
    let drafts = draft_all(body, options.version, fan_out).map_err(WriteError::Refused)?;
    let mut tables = Tables::new(body.ctx(), options.version);
    let indices = drafts.iter().map(|draft| draft.merge_into(&mut tables));
    let mut indices: Vec<Indices> = indices.collect::<Result<_, _>>().map_err(WriteError::Refused)?;
    let values = tables.encode_values().map_err(refuse)?;
    // The positions in files come behind all other attributes, batch by batch.
    let mut first_position = tables.attrs.len();
    for (draft, indices) in drafts.iter().zip(&mut indices) {
        indices.first_position = first_position;
        first_position += draft.position_count();
    }
    let inputs = drafts.into_iter().zip(indices).map(|input| (input.0.weight(), input));
    let batches =
        map_jobs(fan_out, "print", inputs, |_| Job::default(), |(draft, indices)| draft.emit(&indices));
    let batches: Vec<_> = batches.collect();
    let resources = resources::Plan::new(&mut tables, resources, options.elide_resource_data);
    file::write(tables, &values, &batches, &resources, out).map_err(WriteError::Io)
}

fn draft_all(top: &Body, version: u64, fan_out: &dyn FanOut) -> Result<Vec<Draft>, Diagnostic> {
    let mut bodies = Vec::new();
    list_bodies(top, &mut bodies);
    let mut ops = 0;
    let own_ops = |body: &Body| if body.has_nested() { body.nested_ops(body.root()).len() } else { body.op_count() } + 1;
    let batches = bodies.split_inclusive(|body| {
        ops = if ops < BATCH_OPS { ops } else { 0 } + own_ops(body);
        ops >= BATCH_OPS
    });
    let batches = batches.map(|batch| (batch.iter().map(|body| body.op_slots()).sum(), batch));
    let describe = |batch: &&[&Body]| if let [body] = batch { Job::on(body) } else { Job::default() };
    map_jobs(fan_out, "print", batches, describe, |batch| ops::draft(batch, version)).collect()
}

/// Appends a body and those in it, in the order of the file.
fn list_bodies<'b>(body: &'b Body, bodies: &mut Vec<&'b Body>) {
    bodies.push(body);
    for nested in body.nested_ops(body.root()).into_iter().filter_map(|op| body.nested(op)) {
        with_stack(|| list_bodies(nested, bodies));
    }
}

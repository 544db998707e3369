//! Reads text or bytecode into IR that Python owns.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use isopass::ir;
use isopass::ir::text::ReadOptions;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::Run;
use crate::error::refused;
use crate::ir::context::Context;
use crate::ir::operation::{Op, operation};
use crate::ir::{blobs, scope};
use crate::store::{Handle, Owner};

/// Parses and verifies a module, or else exactly one op.
#[pyfunction]
#[pyo3(signature = (context, text, file, is_module))]
pub(crate) fn parse<'py>(
    py: Python<'py>,
    context: Option<Bound<'py, Context>>,
    text: PyBackedBytes,
    file: String,
    is_module: bool,
) -> PyResult<Bound<'py, Op>> {
    let context = scope::context(py, context)?;
    let (ctx, mut options) = (&context.get().ctx, ReadOptions::default());
    (options.file, options.implicit_module) = (file, is_module);
    options.allow_unregistered = context.get().allows_unregistered.load(Relaxed);
    let input = blobs::of_bytes(text);
    options.source = isopass::bytecode::is_bytecode(&input).then(|| input.clone());
    let ended = Run::new(&context).execute(py, |task| {
        let parsed = task.parse(ctx, &input, &options)?;
        task.verify(&parsed.body, parsed.body.root()).map(|()| parsed)
    });
    let parsed = ended.conclude(
        py,
        if is_module { "Unable to parse module assembly" } else { "Unable to parse operation assembly" },
    )?;
    let owner = Owner::empty(&context);
    let key = owner.edit(py, |forest| {
        let (holder, body, root) = (forest.outermost_mut()?, &parsed.body, parsed.body.root());
        let op = match body.results(root).is_empty() && !body.regions(root).is_empty() {
            true => holder.adopt(parsed.body),
            false => holder.import_op(body, root, &mut ir::Mapping::new()),
        };
        let key = forest.op_key(forest.outermost()?, op.map_err(refused)?);
        (forest.resources, *forest.verified.get_mut()) =
            (Arc::new(parsed.resources), Some(forest.moves.place(key)));
        Ok(key)
    })?;
    operation(py, Handle { owner, key })
}

//! Printing. As in MLIR, a part's values are numbered from the top op around it, and are in generic form if that op
//! does not verify.

use std::borrow::Cow;

use isopass::bytecode::WriteOptions;
use isopass::ir::def::Traits;
use isopass::ir::text::{self, Part, PrintOptions, Resource, ResourceSection};
use isopass::ir::{Block, Body, Mapping, Op, Resources, Value};
use pyo3::prelude::*;

use super::blobs::Blob;
use super::context::Context;
use crate::error::refused;
use crate::run::Run;
use crate::store::{Forest, Handle};

#[derive(FromPyObject)]
pub(crate) struct Options {
    large_elements_limit: Option<u64>,
    large_resource_limit: Option<u64>,
    enable_debug_info: bool,
    pretty_debug_info: bool,
    print_generic_op_form: bool,
    use_local_scope: bool,
    use_name_loc_as_prefix: bool,
    skip_regions: bool,
}

impl From<Options> for PrintOptions {
    fn from(given: Options) -> Self {
        let mut options = Self::default();
        options.elide_elements_above = given.large_elements_limit;
        options.elide_resources_above = given.large_resource_limit;
        options.debug_info = given.enable_debug_info;
        options.pretty_debug_info = given.enable_debug_info && given.pretty_debug_info;
        options.generic = given.print_generic_op_form;
        options.local_scope = given.use_local_scope;
        options.names_from_locations = given.use_name_loc_as_prefix;
        options.skip_regions = given.skip_regions;
        options
    }
}

pub(crate) fn op(py: Python<'_>, handle: &Handle<Op>, options: &PrintOptions) -> PyResult<Vec<u8>> {
    let context = handle.context().bind(py);
    let printed = handle.read(|forest, body, op| {
        let resources = resources(context.get(), forest);
        let is_top = op == body.root()
            && forest.listed(handle.key).is_ok_and(|(outer, stub)| outer.block_of(stub).is_none());
        if !is_top {
            return part(forest, body, op, Part::Op(op), Some(&resources), options).map(Ok);
        }
        let mut text = Vec::new();
        if !Run::pays(context.get(), body) {
            text::write(body, Some(&resources), options, &isopass::ir::InOrder, &mut text)?;
            return Ok(Ok(text));
        }
        Ok(Err(Run::new(context)
            .execute(py, |task| Ok(task.print(body, Some(&resources), options, &mut text).map(|()| text)))))
    })?;
    printed.or_else(|ended| Ok(ended.conclude(py, "Printing failed")??))
}

pub(crate) fn llvm_ir(py: Python<'_>, handle: &Handle<Op>) -> PyResult<String> {
    let context = handle.context().bind(py);
    let ended = handle.read(|forest, body, op| {
        let (resources, mut text) = (resources(context.get(), forest), Vec::new());
        Ok(Run::new(context).execute(py, |task| {
            if op != body.root() {
                return Err(body.op_error(op, "must be a whole module to be written as LLVM IR").into());
            }
            task.verify(body, op)?;
            Ok(isopass::lowering::export_llvm_ir(task, body, Some(&resources), &mut text)?.map(|()| text))
        }))
    })?;
    Ok(lossy(ended.conclude(py, "Export to LLVM IR failed")??))
}

pub(crate) fn bytecode(py: Python<'_>, handle: &Handle<Op>, version: u64) -> PyResult<Vec<u8>> {
    let (context, mut options) = (handle.context().bind(py), WriteOptions::default());
    options.version = version;
    let ended = handle.read(|forest, body, op| {
        let (resources, mut bytes) = (resources(context.get(), forest), Vec::new());
        Ok(Run::new(context).execute(py, |task| {
            let uses_outer =
                |_| body.op_error(op, "refers to the IR around it, so it cannot be written by itself");
            let copy = (op != body.root()).then(|| body.extract(op).map_err(uses_outer)).transpose()?;
            let whole = copy.as_ref().unwrap_or(body);
            Ok(task.write_bytecode(whole, Some(&resources), &options, &mut bytes)?.map(|()| bytes))
        }))
    })?;
    Ok(ended.conclude(py, "Unable to write bytecode")??)
}

/// The data of a builtin resource.
pub(crate) fn blob(py: Python<'_>, handle: &Handle<Op>, key: &str) -> PyResult<Option<Blob>> {
    handle.read(|forest, _, _| {
        let made = handle.context().bind(py).get().blobs.lock();
        let found = [&*forest.resources, &made]
            .into_iter()
            .find_map(|it| it.get(ResourceSection::Dialect, "builtin", key));
        Ok(if let Some(Resource::Blob { data, .. }) = found { Some(Blob(data.clone())) } else { None })
    })
}

pub(crate) fn block(handle: &Handle<Block>) -> PyResult<String> {
    handle.read(|forest, body, block| {
        let around = body.block_op(block).unwrap_or(body.root());
        part(forest, body, around, Part::Block(block), None, &PrintOptions::default()).map(lossy)
    })
}

pub(crate) fn value(handle: &Handle<Value>, options: &PrintOptions) -> PyResult<String> {
    handle.read(|forest, body, value| {
        let around = body.defining_op(value).or_else(|| body.block_op(body.value_block(value)?));
        part(forest, body, around.unwrap_or(body.root()), Part::Value(value), None, options).map(lossy)
    })
}

/// Prints something at or in the op `around`.
fn part(
    forest: &Forest,
    body: &Body,
    around: Op,
    part: Part,
    resources: Option<&Resources>,
    options: &PrintOptions,
) -> PyResult<Vec<u8>> {
    let outermost = |body: &Body, op| body.ancestors(op).last().unwrap_or(op);
    if options.local_scope {
        let isolated = body.ancestors(around).find(|&op| body.has_traits(op, Traits::ISOLATED));
        return Ok(body.part_in_scope(part, isolated.unwrap_or(outermost(body, around)), None, options));
    }
    let (mut top_body, mut top, mut stubs, mut outer_values) = (body, outermost(body, around), Vec::new(), 0);
    while let Some(stub) = forest.stub_of(top_body).filter(|_| top == top_body.root()) {
        let outer = forest.body(stub.body)?;
        if outer.block_of(stub.id).is_none() {
            break;
        }
        (top_body, top) = (outer, outermost(outer, stub.id));
        outer_values += outer.value_slots();
        stubs.push(stub.id);
    }
    if stubs.is_empty() {
        return Ok(body.part_in_scope(part, top, resources, options));
    }
    if outer_values == 0 && !options.generic && forest.verify(top_body, top).is_ok() {
        let mut local = options.clone();
        local.local_scope = true;
        return Ok(body.part_in_scope(part, body.root(), None, &local));
    }
    // The numbers depend on other bodies, so the part is printed from a copy in which it lies beside them.
    let (mut copy, mut mapping) = (top_body.clone(), Mapping::new());
    for &stub in stubs.iter().rev() {
        let stub = std::mem::take(&mut mapping).op(stub).unwrap_or(stub);
        copy.dissolve(stub, &mut mapping).map_err(refused)?;
    }
    let part = match part {
        Part::Op(op) => mapping.op(op).map(Part::Op),
        Part::Block(block) => mapping.block(block).map(Part::Block),
        Part::Value(value) => mapping.value(value).map(Part::Value),
        _ => None,
    };
    Ok(copy.part_in_scope(part.ok_or_else(crate::error::erased)?, top, None, options))
}

/// The store's resources, and the blobs that Python made.
fn resources<'f>(context: &Context, forest: &'f Forest) -> Cow<'f, Resources> {
    let mut resources = Cow::Borrowed(&*forest.resources);
    for (_, name, blob) in context.blobs.lock().entries(ResourceSection::Dialect) {
        if resources.get(ResourceSection::Dialect, "builtin", name).is_none() {
            resources.to_mut().insert(ResourceSection::Dialect, "builtin", name, blob.clone());
        }
    }
    resources
}

fn lossy(text: Vec<u8>) -> String {
    String::from_utf8_lossy(&text).into_owned()
}

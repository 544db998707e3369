//! Writes a module of the llvm dialect as textual LLVM IR.
//!
//! Each function and global is written by a task of its own, into a piece of text. A task cannot know the number of a
//! metadata node, so it leaves a hole. The join numbers the nodes that the pieces ask for, and further tasks write
//! those nodes, until none is new. The holes are filled as the pieces go out.

mod attributes;
mod constants;
mod data_layout;
mod function;
mod globals;
mod metadata;
mod module;
mod ops;
mod piece;
mod types;
mod values;
mod writer;

use std::io::{self, BufWriter, Write};
use std::mem;
use std::sync::Arc;

use isopass_ir::{Body, MODULE, Op, Resources};
use isopass_runtime::{Action, ActionIr, Failure, Tag, Task};

use self::metadata::Numbering;
use self::module::Module;
use self::ops::Kind;
use self::piece::Piece;
use self::values::Values;
use self::writer::Writer;

/// The name of the export's actions. Their tag is `print`.
const ACTION: &str = "mlir-to-llvmir";
/// How many metadata nodes one task writes.
const NODES_OF_A_TASK: usize = 1024;
const BUFFER_SIZE: usize = 256 << 10;

/// Writes a verified `builtin.module` of the llvm dialect as LLVM IR. `resources` has the data of any
/// `dense_resource`, and `out` needs no buffer. The inner result is that of `out`.
///
/// # Errors
/// If LLVM IR cannot say something that the module holds. Nothing has been written then.
pub fn export_llvm_ir(
    task: &mut Task<'_>,
    mut body: &Body,
    resources: Option<&Resources>,
    out: &mut (dyn Write + Send),
) -> Result<io::Result<()>, Failure> {
    task.phase(action().on(body.root()), &mut body, |task, body| {
        if !body.is(body.root(), MODULE) {
            return Err(body.op_error(body.root(), "must lie in a module to be written as LLVM IR").into());
        }
        let module = Module::new(body, resources);
        let mut pieces = write_symbols(task, &module)?;
        let mut numbering = Numbering::default();
        write_metadata(task, &module, &mut numbering, &mut pieces)?;

        let mut tail = Writer::new(&module, body, body.root());
        tail.module_tail(&pieces, numbering.compile_units());
        pieces.push(tail.finish(task)?);
        numbering.number(body.ctx(), pieces.last_mut().into_iter())?;
        let mut head = Writer::new(&module, body, body.root());
        head.module_head(&pieces);
        let head = head.finish(task)?;

        let mut out = BufWriter::with_capacity(BUFFER_SIZE, out);
        let written = [head].into_iter().chain(pieces).try_for_each(|piece| piece.write_to(&mut out));
        Ok(written.and_then(|()| out.flush()))
    })
}

fn action() -> Action<'static> {
    Action::new(Tag::PRINT, ACTION)
}

/// What a task works on, and the body that its action is about.
struct Job<'a, T>(&'a Body, T);

impl<T> ActionIr for Job<'_, T> {
    fn body(&self) -> Option<&Body> {
        Some(self.0)
    }
}

/// Gives a piece for each function, global, alias and ifunc, and one more for each stretch of a large function.
fn write_symbols(task: &mut Task<'_>, module: &Module<'_>) -> Result<Vec<Piece>, Failure> {
    let top = module.body;
    let job = |outer: Op| {
        let (body, op) = top.resolve(outer);
        let weight = if top.nested(outer).is_some() { body.op_count() } else { 1 };
        (weight, action().on(op), Job(body, op))
    };
    let jobs = module.ops().filter(|&op| module.kind(top, op) != Kind::ModuleLevel).map(job);
    let heads = task.fan_out(jobs, |task, &mut Job(body, op)| {
        let mut writer = Writer::new(module, body, op);
        writer.symbol();
        let rest = writer
            .unwritten
            .take()
            .map(|blocks| Box::new((body, blocks, Arc::new(mem::take(&mut writer.values)))));
        Ok((writer.finish(task)?, rest))
    })?;
    let mut pieces = Vec::with_capacity(heads.len());
    for (head, rest) in heads {
        pieces.push(head);
        let Some((body, (flow, stretches), values)) = rest.as_deref() else { continue };
        let jobs = stretches
            .iter()
            .enumerate()
            .map(|(index, it)| (it.weight, action().on(body.root()), Job(body, index)));
        pieces.extend(task.fan_out(jobs, |task, &mut Job(body, index)| {
            let mut writer = Writer::new(module, body, body.root());
            writer.values = Values::sharing(values);
            writer.stretch(flow, stretches[index], index + 1 == stretches.len());
            writer.finish(task)
        })?);
    }
    Ok(pieces)
}

/// Adds pieces for the nodes that `pieces` refer to, then for those that these refer to, and so on.
fn write_metadata(
    task: &mut Task<'_>,
    module: &Module<'_>,
    numbering: &mut Numbering,
    pieces: &mut Vec<Piece>,
) -> Result<(), Failure> {
    let (body, mut numbered) = (module.body, 0);
    loop {
        let new_nodes = numbering.number(body.ctx(), pieces[numbered..].iter_mut())?;
        if new_nodes.is_empty() {
            return Ok(());
        }
        numbered = pieces.len();
        let chunks = new_nodes.chunks(NODES_OF_A_TASK);
        let jobs = chunks.map(|nodes| (nodes.len(), action().on(body.root()), Job(body, nodes)));
        pieces.extend(task.fan_out(jobs, |task, &mut Job(body, nodes)| {
            let mut writer = Writer::new(module, body, body.root());
            nodes.iter().for_each(|node| writer.define_node(node));
            writer.finish(task)
        })?);
    }
}

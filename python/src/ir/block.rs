//! Blocks, and iteration over their ops.

use isopass::ir::{self, InsertPoint};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use super::atom::Atom;
use super::context::Context;
use super::items::{Items, Source};
use super::operation::{self, Op};
use super::{print, value};
use crate::error::{Late, refused};
use crate::links::BLOCK;
use crate::store::{Handle, Key, edit_together};

#[pyclass(frozen, subclass, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Block(Late<Handle<ir::Block>>);

pub(crate) fn object(py: Python<'_>, handle: Handle<ir::Block>) -> PyResult<Bound<'_, Block>> {
    let object = BLOCK.blank::<Block>(py)?;
    object.get().0.set(handle).map(|()| object)
}

impl Block {
    pub(crate) fn handle(&self) -> PyResult<&Handle<ir::Block>> {
        self.0.get()
    }
}

#[pymethods]
impl Block {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    #[getter]
    fn _context(&self) -> PyResult<&Py<Context>> {
        Ok(self.handle()?.context())
    }

    /// The op around it, and the number of its region.
    fn _parent<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, Op>, usize)> {
        let handle = self.handle()?;
        let (op, number) = handle.read(|forest, body, block| {
            let parent = body.block_op(block).zip(body.block_region(block));
            let (op, region) = parent.ok_or_else(|| PyValueError::new_err("the block is in no op"))?;
            Ok((forest.op_key(body, op), body.region_number(region)))
        })?;
        Ok((operation::operation(py, handle.with(op))?, number))
    }

    #[getter]
    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Items>> {
        Items::of(py, Source::Arguments(self.handle()?.clone()))
    }

    /// Adds a keyword argument, or with no name a positional one.
    #[pyo3(signature = (name, ty, loc))]
    fn _add_argument<'py>(
        &self,
        name: Option<&str>,
        ty: &Bound<'py, Atom>,
        loc: &Bound<'py, Atom>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, handle) = (ty.py(), self.handle()?);
        let (ty, loc) = (ty.get().ty(handle.context().bind(py))?, loc.get().loc(handle.context().bind(py))?);
        let value = handle.edit(py, |body, block| match name {
            Some(name) => body.add_keyword_arg(block, name, ty, loc).map_err(refused),
            None => Ok(body.add_arg(block, ty, loc)),
        })?;
        handle.read(|forest, body, _| Ok(value::Found::new(forest, body, value)))?.object(py, &handle.owner)
    }

    fn erase_argument(&self, py: Python<'_>, index: usize) -> PyResult<()> {
        self.handle()?.edit(py, |body, block| {
            body.arg(block, index)
                .and_then(|_| body.erase_args(block, |other| other == index))
                .map_err(refused)
        })
    }

    fn _keyword_arguments<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let handle = self.handle()?;
        let found: Vec<(String, _)> = handle.read(|forest, body, block| {
            let describe =
                |(name, value)| (body.ctx().text(name).into(), value::Found::new(forest, body, value));
            Ok(body.keyword_args(block).map(describe).collect())
        })?;
        found.into_iter().map(|(name, value)| Ok((name, value.object(py, &handle.owner)?))).collect()
    }

    fn erase_keyword_argument(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.handle()?.edit(py, |body, block| body.erase_keyword_arg(block, name).map_err(refused))
    }

    fn _len(&self) -> PyResult<usize> {
        self.handle()?.read(|_, body, block| Ok(body.block_len(block)))
    }

    /// The op at an index, which may count from the end.
    fn _at<'py>(&self, py: Python<'py>, index: isize) -> PyResult<Option<Bound<'py, Op>>> {
        let handle = self.handle()?;
        let key = handle.read(|forest, body, block| {
            let mut ops = body.ops(block);
            let op = if index < 0 { ops.nth_back(!index as usize) } else { ops.nth(index as usize) };
            Ok(op.map(|op| forest.op_key(body, op)))
        })?;
        key.map(|key| operation::view(py, handle.with(key))).transpose()
    }

    fn __iter__(&self) -> PyResult<OperationIterator> {
        let block = self.handle()?.clone();
        let next =
            block.read(|forest, body, block| Ok(body.first_op(block).map(|op| forest.op_key(body, op))))?;
        Ok(OperationIterator { block, next })
    }

    /// Moves an op, which may be detached, to the end.
    fn append(&self, operation: &Bound<'_, Op>) -> PyResult<()> {
        let (this, moved) = (self.handle()?, operation.get().handle()?);
        edit_together(operation.py(), &[this.party(), moved.listed_party()], |forest, _| {
            let block = forest.get(this.key)?.1;
            let (body, op) = forest.listed_mut(moved.key)?;
            body.move_op(op, InsertPoint::End(block)).map_err(refused)?;
            forest.detached.remove(&moved.key);
            Ok(())
        })
    }

    /// Gives the ops a new order. The list holds each once, and a value's definition comes before its uses.
    fn reorder(&self, operations: &Bound<'_, PyAny>) -> PyResult<()> {
        let keys = operations.try_iter()?.map(|op| Ok(op?.cast::<Op>()?.get().handle()?.clone()));
        let (this, listed) = (self.handle()?, keys.collect::<PyResult<Vec<_>>>()?);
        this.owner.edit(operations.py(), |forest| {
            let home = forest.get(this.key)?.0.id();
            let find = |op: &Handle<ir::Op>| {
                let found = forest
                    .listed(op.key)
                    .ok()
                    .filter(|(body, _)| body.id() == home && op.context().is(this.context()));
                found.map(|(_, op)| op).ok_or_else(|| refused(ir::EditError::NotAPermutation))
            };
            let order = listed.iter().map(find).collect::<PyResult<Vec<_>>>()?;
            forest.get_mut(this.key).and_then(|(body, block)| body.reorder(block, &order).map_err(refused))
        })
    }

    /// Moves the block into a region of an op: before another block, or else to the end.
    #[pyo3(signature = (parent, region, before))]
    fn _move(&self, parent: &Bound<'_, Op>, region: usize, before: Option<&Bound<'_, Self>>) -> PyResult<()> {
        let (this, target) = (self.handle()?, parent.get().handle()?);
        let before = before.map(|block| block.get().handle()).transpose()?;
        edit_together(parent.py(), &[target.party(), this.party()], |forest, _| {
            let (op, before) = (forest.get(target.key)?.1, before.map(|it| forest.moves.place(it.key).id));
            let (body, block) = forest.get_mut(this.key)?;
            body.move_block(block, body.region(op, region), before).map_err(refused)
        })
    }

    /// Erases the block with all in it. No branch may name it.
    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        self.handle()?.edit(py, |body, block| body.erase_block(block).map_err(refused))
    }

    /// Erases all of its ops.
    fn clear(&self, py: Python<'_>) -> PyResult<()> {
        self.handle()?.edit(py, |body, block| body.clear_block(block).map_err(refused))
    }

    fn _next<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, Self>>> {
        let handle = self.handle()?;
        let key =
            handle.read(|forest, body, block| Ok(body.next_block(block).map(|it| forest.key(body, it))))?;
        key.map(|key| object(py, handle.with(key))).transpose()
    }

    fn _predecessors<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, Self>>> {
        let handle = self.handle()?;
        let keys: Vec<_> = handle.read(|forest, body, block| {
            Ok(body.predecessors(block).map(|it| forest.key(body, it)).collect())
        })?;
        keys.into_iter().map(|key| object(py, handle.with(key))).collect()
    }

    fn __str__(&self) -> PyResult<String> {
        print::block(self.handle()?)
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(self.handle()?.is(other.get().handle()?))
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(self.handle()?.key.digest())
    }
}

/// It looks one op ahead, so the op that it has just given may be erased or moved.
#[pyclass(module = "isopass.ir")]
pub(crate) struct OperationIterator {
    block: Handle<ir::Block>,
    next: Option<Key<ir::Op>>,
}

#[pymethods]
impl OperationIterator {
    fn __iter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        slf
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, Op>>> {
        let Some(key) = self.next else { return Ok(None) };
        let name = self.block.owner.read(|forest| {
            let (body, op) = forest.listed(key)?;
            self.next = body.next_op(op).map(|next| forest.op_key(body, next));
            Ok(body.info(op).id())
        })?;
        operation::named_view(py, self.block.with(key), name).map(Some)
    }
}

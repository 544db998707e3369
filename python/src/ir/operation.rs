//! Ops.

use isopass::dialects::linalg;
use isopass::ir::{self, InsertPoint};
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};

use super::atom::{Atom, Part};
use super::blobs::Blob;
use super::context::Context;
use super::items::{Items, Source};
use super::{block, create, print, value, walk};
use crate::error::{Late, refused};
use crate::instances::blank;
use crate::links::{OP_CLASSES, OP_VIEW, OPERATION};
use crate::store::{Handle, edit_together};

#[pyclass(frozen, subclass, module = "isopass._core")]
#[derive(Default)]
pub(crate) struct Op(Late<Handle<ir::Op>>);

type EffectParts<'py> = (u8, Option<Bound<'py, PyAny>>, &'static str);

/// An `Operation`.
#[inline]
pub(crate) fn operation(py: Python<'_>, handle: Handle<ir::Op>) -> PyResult<Bound<'_, Op>> {
    let object = OPERATION.blank::<Op>(py)?;
    object.get().0.set(handle).map(|()| object)
}

/// An object of the class that the registry has for the op.
pub(crate) fn view(py: Python<'_>, handle: Handle<ir::Op>) -> PyResult<Bound<'_, Op>> {
    let name = handle.read(|_, body, op| Ok(body.info(op).id()))?;
    named_view(py, handle, name)
}

pub(crate) fn named_view(
    py: Python<'_>,
    handle: Handle<ir::Op>,
    name: ir::def::OpName,
) -> PyResult<Bound<'_, Op>> {
    let class = OP_CLASSES.look_up(&handle.context().get().op_name(py, name))?;
    let object = if class.is_none() { OP_VIEW.blank::<Op>(py)? } else { blank(&class)? };
    object.get().0.set(handle).map(|()| object)
}

/// Makes an op at `ip`, or at the current insertion point. With neither, or with `False`, it is detached.
#[expect(clippy::too_many_arguments, reason = "they are the parts of an op")]
#[pyfunction]
#[pyo3(signature = (
    name, results=None, operands=None, attributes=None, successors=None, regions=0, loc=None, ip=None, infer_type=false
))]
pub(crate) fn create_operation<'py>(
    name: &Bound<'py, PyString>,
    results: Option<&Bound<'py, PyAny>>,
    operands: Option<&Bound<'py, PyAny>>,
    attributes: Option<&Bound<'py, PyDict>>,
    successors: Option<Vec<Option<Bound<'py, block::Block>>>>,
    regions: isize,
    loc: Option<Bound<'py, Atom>>,
    ip: Option<Bound<'py, PyAny>>,
    infer_type: bool,
) -> PyResult<Bound<'py, Op>> {
    let py = name.py();
    let regions =
        regions.try_into().map_err(|_| PyValueError::new_err("the number of regions is negative"))?;
    let successors = successors.into_iter().flatten().collect::<Option<_>>();
    let successors = successors.ok_or_else(|| PyValueError::new_err("a successor cannot be None"))?;
    let none = PyTuple::empty(py).into_any();
    let results = (!infer_type).then_some(results.unwrap_or(&none));
    let request = create::Request {
        name: name.to_str()?,
        results,
        operands,
        are_grouped: false,
        attributes,
        successors,
        regions,
    };
    operation(py, request.create(loc, &ip.unwrap_or_else(|| py.None().into_bound(py)))?)
}

impl Op {
    #[inline]
    pub(crate) fn handle(&self) -> PyResult<&Handle<ir::Op>> {
        self.0.get()
    }
}

#[pymethods]
impl Op {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs), text_signature = "(*args, **kwargs)")]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self::default()
    }

    /// Lets this new object stand for an op that exists.
    fn _become(&self, other: &Bound<'_, Self>) -> PyResult<()> {
        self.0.set(other.get().handle()?.clone())
    }

    /// Lets this new object stand for a new op. Each of `results` and `operands` is a list of groups, and result
    /// types are inferred if there is none.
    #[expect(clippy::too_many_arguments, reason = "they are the parts of an op")]
    #[pyo3(signature = (name, results, operands, attributes, successors, regions, loc, ip))]
    fn _create<'py>(
        &self,
        name: &Bound<'py, PyString>,
        results: Option<&Bound<'py, PyAny>>,
        operands: &Bound<'py, PyAny>,
        attributes: Option<&Bound<'py, PyDict>>,
        successors: Option<Vec<Bound<'py, block::Block>>>,
        regions: usize,
        loc: Option<Bound<'py, Atom>>,
        ip: &Bound<'py, PyAny>,
    ) -> PyResult<()> {
        let successors = successors.unwrap_or_default();
        let request = create::Request {
            name: name.to_str()?,
            results,
            operands: Some(operands),
            are_grouped: true,
            attributes,
            successors,
            regions,
        };
        self.0.set(request.create(loc, ip)?)
    }

    #[getter]
    fn context(&self) -> PyResult<&Py<Context>> {
        Ok(self.handle()?.context())
    }

    #[getter]
    fn name<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        let name = self.handle()?.read(|_, body, op| Ok(body.info(op).id()))?;
        Ok(self.context()?.get().op_name(py, name))
    }

    #[getter]
    fn operation<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        if slf.is_exact_instance(OPERATION.get(slf.py())?) {
            return Ok(slf.clone());
        }
        operation(slf.py(), slf.get().handle()?.clone())
    }

    #[getter]
    fn opview<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        if slf.is_instance(OP_VIEW.get(slf.py())?)? {
            return Ok(slf.clone());
        }
        view(slf.py(), slf.get().handle()?.clone())
    }

    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Items>> {
        Items::of(py, Source::Operands(self.handle()?.clone()))
    }

    #[getter]
    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Items>> {
        Items::of(py, Source::Results(self.handle()?.clone()))
    }

    #[getter]
    fn regions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Items>> {
        Items::of(py, Source::Regions(self.handle()?.clone()))
    }

    #[getter]
    fn successors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, Items>> {
        Items::of(py, Source::Successors(self.handle()?.clone()))
    }

    #[getter]
    fn result<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let handle = self.handle()?;
        let found = handle.read(|forest, body, op| match body.results(op).len() {
            1 => Ok(value::Found::new(forest, body, body.result(op, 0))),
            count => {
                Err(PyValueError::new_err(format!("'{}' has {count} results, not one", body.op_name(op))))
            }
        })?;
        found.object(py, &handle.owner)
    }

    #[getter]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.handle()?.read(|_, body, op| Ok(body.loc(op)))?.write(self.context()?.bind(py))
    }

    #[setter]
    fn set_location(&self, location: &Bound<'_, Atom>) -> PyResult<()> {
        let loc = location.get().loc(self.context()?.bind(location.py()))?;
        self.handle()?.edit(location.py(), |body, op| {
            body.set_loc(op, loc);
            Ok(())
        })
    }

    fn _block<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, block::Block>>> {
        let handle = self.handle()?;
        let key = handle.owner.read(|forest| {
            let (body, op) = forest.listed(handle.key)?;
            Ok(body.block_of(op).map(|block| forest.key(body, block)))
        })?;
        key.map(|key| block::object(py, handle.with(key))).transpose()
    }

    /// Whether it is the op of a callback, whose surroundings are out of reach.
    fn _is_anchor(&self) -> PyResult<bool> {
        let handle = self.handle()?;
        handle.owner.read(|forest| forest.listed(handle.key).map(|(body, op)| op == body.root()))
    }

    fn _next<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, Self>>> {
        let handle = self.handle()?;
        let key = handle.owner.read(|forest| {
            let (body, op) = forest.listed(handle.key)?;
            Ok(body.next_op(op).map(|next| forest.op_key(body, next)))
        })?;
        key.map(|key| operation(py, handle.with(key))).transpose()
    }

    fn _blocks<'py>(&self, py: Python<'py>, region: usize) -> PyResult<Vec<Bound<'py, block::Block>>> {
        let handle = self.handle()?;
        let keys: Vec<_> = handle.read(|forest, body, op| {
            Ok(body.blocks(body.region(op, region)).map(|block| forest.key(body, block)).collect())
        })?;
        keys.into_iter().map(|key| block::object(py, handle.with(key))).collect()
    }

    /// The block at an index of a region, unless that is past the end.
    fn _block_at<'py>(
        &self,
        py: Python<'py>,
        region: usize,
        index: usize,
    ) -> PyResult<Option<Bound<'py, block::Block>>> {
        let handle = self.handle()?;
        let key = handle.read(|forest, body, op| {
            Ok(body.blocks(body.region(op, region)).nth(index).map(|it| forest.key(body, it)))
        })?;
        key.map(|key| block::object(py, handle.with(key))).transpose()
    }

    /// Appends an empty block to a region.
    fn _add_block<'py>(&self, py: Python<'py>, region: usize) -> PyResult<Bound<'py, block::Block>> {
        let key = self.handle()?.edit(py, |body, op| {
            Ok(crate::store::Key { id: body.add_block(body.region(op, region)), body: body.id() })
        })?;
        block::object(py, self.handle()?.with(key))
    }

    /// The start and the end of a group of a registered op's operands or results.
    fn _group(&self, group: usize, of_results: bool) -> PyResult<(usize, usize)> {
        self.handle()?.read(|_, body, op| {
            if !of_results {
                let range = body.operand_range(op, group);
                return Ok((range.start, range.end));
            }
            let start = (0..group).map(|earlier| body.result_group(op, earlier).len()).sum();
            Ok((start, start + body.result_group(op, group).len()))
        })
    }

    fn _is_speculatable(&self) -> PyResult<bool> {
        self.handle()?.read(|_, body, op| Ok(body.is_speculatable(op)))
    }

    /// The bits, the value and the resource of each of its own effects, if they are known.
    fn _effects<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<EffectParts<'py>>>> {
        let (handle, mut effects) = (self.handle()?, Vec::new());
        let are_known = handle.read(|forest, body, op| {
            // The values of an op that has a body of its own are in the body around it.
            let (body, op) = forest.listed(handle.key).unwrap_or((body, op));
            Ok(body.each_own_effect(op, &mut |effect| {
                effects.push((effect, effect.value.map(|it| value::Found::new(forest, body, it))));
            }))
        })?;
        let described = effects.into_iter().map(|(effect, found)| {
            let value = found.map(|found| found.object(py, &handle.owner)).transpose()?;
            Ok((effect.kind.bits(), value, effect.resource.name()))
        });
        are_known.then(|| described.collect()).transpose()
    }

    fn _attribute<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.handle()?.read(|_, body, op| Ok(body.attr(op, name)))?.write(self.context()?.bind(py))
    }

    /// The discardable attributes, then the properties.
    fn _attributes<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        let (context, attrs) =
            (self.context()?.bind(py), self.handle()?.read(|_, body, op| Ok(body.attrs(op)))?);
        attrs
            .iter()
            .map(|(name, attr)| Ok((context.get().ctx.text(*name).into(), attr.write(context)?)))
            .collect()
    }

    fn _set_attribute(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let attr = Option::read(self.context()?.bind(value.py()), value)?;
        self.handle()?.edit(value.py(), |body, op| {
            if attr.is_none() && body.attr(op, name).is_none() {
                return Err(PyKeyError::new_err(format!("the op has no attribute '{name}'")));
            }
            body.set_attr(op, name, attr);
            Ok(())
        })
    }

    /// Fills the empty region of a named op of `linalg`.
    fn _add_payload(&self, py: Python<'_>) -> PyResult<()> {
        self.handle()?.edit(py, |body, op| {
            linalg::add_payload(body, op)
                .map_err(|problem| PyValueError::new_err(format!("'{}' {problem}", body.op_name(op))))
        })
    }

    fn _move(&self, other: &Bound<'_, Self>, after: bool) -> PyResult<()> {
        let (this, anchor) = (self.handle()?, other.get().handle()?);
        edit_together(other.py(), &[anchor.listed_party(), this.listed_party()], |forest, _| {
            let beside = forest.listed(anchor.key)?.1;
            let (body, op) = forest.listed_mut(this.key)?;
            if op != beside {
                let point = if after { InsertPoint::After(beside) } else { InsertPoint::Before(beside) };
                body.move_op(op, point).map_err(refused)?;
                forest.detached.remove(&this.key);
            }
            Ok(())
        })
    }

    fn _is_before(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        let (this, other) = (self.handle()?, other.get().handle()?);
        this.owner.read(|forest| {
            let ((body, op), (other_body, other)) = (forest.listed(this.key)?, forest.listed(other.key)?);
            if body.id() != other_body.id()
                || body.block_of(op).is_none()
                || body.block_of(op) != body.block_of(other)
            {
                return Err(PyValueError::new_err("the ops are not in one block"));
            }
            Ok(op != other && body.is_before(op, other))
        })
    }

    fn _detach(&self, py: Python<'_>) -> PyResult<()> {
        let handle = self.handle()?;
        handle.owner.edit(py, |forest| {
            forest.listed_mut(handle.key).and_then(|(body, op)| body.take(op).map_err(refused))?;
            forest.detached.insert(handle.key, false);
            Ok(())
        })
    }

    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        let handle = self.handle()?;
        handle.owner.edit(py, |forest| forest.erase(handle.key))
    }

    /// Gives the uses of the results to `values`, and erases the op.
    fn _replace(&self, py: Python<'_>, values: Vec<Bound<'_, value::Value>>) -> PyResult<()> {
        let (this, values) =
            (self.handle()?, values.iter().map(|it| it.get().handle()).collect::<PyResult<Vec<_>>>()?);
        let parties: Vec<_> =
            [this.listed_party()].into_iter().chain(values.iter().map(|it| it.party())).collect();
        edit_together(py, &parties, |forest, _| {
            let values = values.iter().map(|it| Ok(forest.get(it.key)?.1)).collect::<PyResult<Vec<_>>>()?;
            forest.listed_mut(this.key).and_then(|(body, op)| body.replace(op, &values).map_err(refused))
        })
    }

    fn _clone<'py>(&self, ip: &Bound<'py, PyAny>) -> PyResult<Bound<'py, Self>> {
        view(ip.py(), create::clone(self.handle()?, ip)?)
    }

    fn _walk(&self, callback: &Bound<'_, PyAny>, pre_order: bool) -> PyResult<bool> {
        walk::walk(self.handle()?, callback, pre_order)
    }

    fn _text<'py>(&self, py: Python<'py>, options: print::Options) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &print::op(py, self.handle()?, &options.into())?))
    }

    fn _bytecode(&self, py: Python<'_>, version: u64) -> PyResult<Blob> {
        Ok(Blob(print::bytecode(py, self.handle()?, version)?.into()))
    }

    fn _blob(&self, py: Python<'_>, key: &str) -> PyResult<Option<Blob>> {
        print::blob(py, self.handle()?, key)
    }

    /// The module as textual LLVM IR. It must hold only the llvm dialect.
    fn to_llvm_ir(&self, py: Python<'_>) -> PyResult<String> {
        print::llvm_ir(py, self.handle()?)
    }

    fn verify(&self, py: Python<'_>) -> PyResult<bool> {
        crate::run::verifying::verify(py, self.handle()?).map(|()| true)
    }

    fn __eq__(&self, other: &Bound<'_, Self>) -> PyResult<bool> {
        Ok(self.handle()?.is(other.get().handle()?))
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(self.handle()?.key.digest())
    }
}

//! Making and cloning ops.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use isopass::ir::def::{Arity, OpInfo};
use isopass::ir::limits::{MAX_RESULTS, with_stack};
use isopass::ir::{self, Attr, Body, BodyId, Diagnostic, Mapping, OpSpec, Type};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use smallvec::SmallVec;

use super::atom::{Atom, Part};
use super::block::Block;
use super::context::Context;
use super::insertion::{Place, Point};
use super::operation::Op;
use super::scope;
use super::value::Value;
use crate::error::{other_context, refused};
use crate::run::refuse;
use crate::store::{Forest, Handle, Key, Owner, Party, edit_together};

type Operands = SmallVec<[Handle<ir::Value>; 4]>;

pub(super) struct Request<'a, 'py> {
    pub name: &'a str,
    pub results: Option<&'a Bound<'py, PyAny>>,
    pub operands: Option<&'a Bound<'py, PyAny>>,
    /// Whether an item of `results` or `operands` may be a list, or `None`.
    pub are_grouped: bool,
    pub attributes: Option<&'a Bound<'py, PyDict>>,
    pub successors: Vec<Bound<'py, Block>>,
    pub regions: usize,
}

impl<'py> Request<'_, 'py> {
    pub(super) fn create(
        &self,
        loc: Option<Bound<'py, Atom>>,
        ip: &Bound<'py, PyAny>,
    ) -> PyResult<Handle<ir::Op>> {
        let (context, loc) = scope::op_location(ip.py(), loc)?;
        let ctx = &context.get().ctx;
        let mut spec = OpSpec::new(ctx.op_name(self.name), loc);
        let info = ctx.op_info(spec.name);
        if !info.is_registered() {
            context.get().has_unregistered.store(true, Relaxed);
        }
        if self.regions > MAX_RESULTS {
            return Err(PyValueError::new_err(format!("an op has at most {MAX_RESULTS} regions")));
        }
        let operands = self.read_operands(ctx, info, &mut spec)?;
        self.read_results_and_attributes(&context, &mut spec)?;
        let successors =
            self.successors.iter().map(|block| block.get().handle()).collect::<PyResult<Vec<_>>>()?;
        let point = Point::given_or_current(ip)?;
        let place = point.as_ref().map(|point| point.get().place()).transpose()?;

        let uses = operands.iter().map(Handle::party).chain(successors.iter().map(|block| block.party()));
        let mut owners = operands.iter().map(|it| &it.owner).chain(successors.iter().map(|it| &it.owner));
        let mut is_uninferable = false;
        let added = add(&context, place, uses, owners.next(), |forest, body| {
            spec.operands.extend(operands.iter().map(|value| forest.moves.place(value.key).id));
            spec.successors.extend(successors.iter().map(|block| forest.moves.place(block.key).id));
            self.make(forest.body_mut(body)?, &mut spec, &mut is_uninferable)
        });
        // Diagnostic handlers may read the IR, so they hear of this only now.
        if is_uninferable {
            let error = Diagnostic::error(
                loc,
                format_args!("the result types of '{}' cannot be inferred", self.name),
            );
            return Err(refuse(&context, "Operation creation failed", error));
        }
        added
    }

    fn make(&self, body: &mut Body, spec: &mut OpSpec, is_uninferable: &mut bool) -> PyResult<ir::Op> {
        if !(spec.operands.iter().all(|&it| body.has_value(it))
            && spec.successors.iter().all(|&it| body.has_block(it)))
        {
            return Err(crate::error::erased());
        }
        if self.results.is_none() {
            let inferred = body.infer_result_types(spec);
            *is_uninferable = inferred.is_none();
            spec.results = inferred.ok_or_else(|| PyValueError::new_err(()))?;
        }
        let op = body.create(spec);
        (0..self.regions).for_each(|_| _ = body.add_region(op));
        if self.regions > 0 && body.info(op).is_registered() && body.can_isolate(op) {
            body.isolate(op, &mut Mapping::new()).map_err(refused)?;
        }
        Ok(op)
    }

    /// A list has an item for each group of the definition, and their sizes go into `spec`. A tuple need not.
    fn read_operands(&self, ctx: &ir::Context, info: &OpInfo, spec: &mut OpSpec) -> PyResult<Operands> {
        let (mut operands, mut sizes) = (Operands::new(), SmallVec::<[usize; 6]>::new());
        let Some(given) = self.operands else { return Ok(operands) };
        for_each(given, |group| {
            if !self.are_grouped {
                operands.push(present(&group, "an operand")?.cast::<Value>()?.get().handle()?.clone());
                return Ok(());
            }
            let before = operands.len();
            if !group.is_none() && !add_values(&group, &mut operands)? {
                for item in group.try_iter().map_err(|_| self.not_a_value(before))? {
                    if !add_values(&item?, &mut operands)? {
                        return Err(self.not_a_value(operands.len()));
                    }
                }
            }
            sizes.push(operands.len() - before);
            Ok(())
        })?;
        if self.are_grouped && given.is_instance_of::<PyList>() && sizes.len() == info.operands().len() {
            let misfit = info
                .operands()
                .iter()
                .zip(&sizes)
                .position(|(slot, &size)| slot.arity == Arity::One && size != 1);
            misfit.map_or(Ok(()), |group| Err(self.not_a_value(group)))?;
            spec.set_operand_groups(ctx, sizes);
        }
        Ok(operands)
    }

    fn read_results_and_attributes(&self, context: &Bound<'py, Context>, spec: &mut OpSpec) -> PyResult<()> {
        let mut groups = context.get().ctx.op_info(spec.name).results().iter();
        if let Some(results) = self.results {
            for_each(results, |group| {
                let is_required = groups.next().is_some_and(|slot| slot.arity == Arity::One);
                if group.is_instance_of::<Atom>() || !self.are_grouped || (is_required && group.is_none()) {
                    spec.results.push(Type::read(context, present(&group, "a result's type")?)?);
                } else if !group.is_none() {
                    spec.results.extend(super::atom::read_all::<Type, Vec<_>>(context, &group)?);
                }
                Ok(())
            })?;
        }
        for (name, value) in self.attributes.into_iter().flatten() {
            let name = context.get().ctx.ident(name.cast::<PyString>()?.to_str()?);
            spec.set_attr(&context.get().ctx, name, Attr::read(context, &value)?);
        }
        Ok(())
    }

    fn not_a_value(&self, index: usize) -> PyErr {
        PyValueError::new_err(format!("operand {index} of '{}' must be a value", self.name))
    }
}

/// Lists and tuples are read without an iterator object.
#[inline]
fn for_each<'py>(
    items: &Bound<'py, PyAny>,
    mut read: impl FnMut(Bound<'py, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    if let Ok(list) = items.cast_exact::<PyList>() {
        list.iter().try_for_each(read)
    } else if let Ok(tuple) = items.cast_exact::<PyTuple>() {
        tuple.iter().try_for_each(read)
    } else {
        items.try_iter()?.try_for_each(|item| read(item?))
    }
}

fn present<'a, 'py>(item: &'a Bound<'py, PyAny>, what: &str) -> PyResult<&'a Bound<'py, PyAny>> {
    if item.is_none() { Err(PyValueError::new_err(format!("{what} cannot be None"))) } else { Ok(item) }
}

/// Adds a value, or the results of an op, and says whether the object is either.
fn add_values(object: &Bound<'_, PyAny>, values: &mut Operands) -> PyResult<bool> {
    if let Ok(value) = object.cast::<Value>() {
        values.push(value.get().handle()?.clone());
    } else if let Ok(op) = object.cast::<Op>() {
        let handle = op.get().handle()?;
        handle.read(|forest, body, op| {
            values.extend(body.results(op).map(|value| handle.with(forest.key(body, value))));
            Ok(())
        })?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Copies an op to an insertion point. One that uses nothing from outside leaves its store alone.
pub(super) fn clone(original: &Handle<ir::Op>, ip: &Bound<'_, PyAny>) -> PyResult<Handle<ir::Op>> {
    let (context, point) = (original.context().bind(ip.py()), Point::given_or_current(ip)?);
    let place = point.as_ref().map(|point| point.get().place()).transpose()?;
    let closed = original.read(|forest, body, op| {
        Ok(body.extract(op).ok().map(|copy| (copy, Arc::clone(&forest.resources))))
    })?;
    let Some((mut copy, resources)) = closed else {
        return add(context, place, [original.party()].into_iter(), Some(&original.owner), |forest, _| {
            forest.get_mut(original.key).map(|(body, op)| body.clone_op(op, &mut Mapping::new()))
        });
    };
    drop_detached(&mut copy);
    add(context, place, [].into_iter(), None, |forest, body| {
        forest.add_resources(&resources);
        let (body, root) = (forest.body_mut(body)?, copy.root());
        let stands_alone = copy.has_traits(root, ir::def::Traits::ISOLATED) && copy.results(root).is_empty();
        if stands_alone { body.adopt(copy) } else { body.import_op(&copy, root, &mut Mapping::new()) }
            .map_err(refused)
    })
}

/// A copy of a body has copies of its detached ops, which nothing can reach.
fn drop_detached(body: &mut Body) {
    let _ = body.erase_together(&body.detached_ops().collect::<Vec<_>>(), &[]);
    for op in body.nested_ops(body.root()) {
        with_stack(|| drop_detached(body.resolve_mut(op).0));
    }
}

/// Has `make` make an op in the body of the place and of what the op uses, or else in a new store, and inserts it.
fn add<'a>(
    context: &Bound<'_, Context>,
    place: Option<&'a Place>,
    uses: impl Iterator<Item = Party<'a>>,
    first_used: Option<&Arc<Owner>>,
    make: impl FnOnce(&mut Forest, BodyId) -> PyResult<ir::Op>,
) -> PyResult<Handle<ir::Op>> {
    let parties: SmallVec<[Party<'_>; 6]> =
        place.map(|place| place.block.party()).into_iter().chain(uses).collect();
    let owner = place
        .map(|place| &place.block.owner)
        .or(first_used)
        .map_or_else(|| Owner::empty(context), Arc::clone);
    if !owner.context().is(context) {
        return Err(other_context());
    }
    let work = |forest: &mut Forest, body: BodyId| {
        let point = place.map(|place| place.resolve(forest)).transpose()?;
        let op = make(forest, body)?;
        if let Some(point) = point {
            let body = forest.body_mut(body)?;
            body.insert(op, point).map_err(refused)?;
            if body.nested(op).is_none() {
                // What was just made has never moved.
                return Ok((Key { body: body.id(), id: op }, false));
            }
        }
        let body = forest.body(body)?;
        // What lies in a detached function or module stays usable for as long as its store lives.
        let (key, is_temporary) = (forest.op_key(body, op), point.is_none() && body.nested(op).is_none());
        if point.is_none() {
            forest.detached.insert(key, is_temporary);
        }
        Ok((key, is_temporary))
    };
    let (key, is_temporary) = match parties.is_empty() {
        true => owner.edit(context.py(), |forest| {
            forest.outermost().map(Body::id).and_then(|body| work(forest, body))
        })?,
        false => edit_together(context.py(), &parties, work)?,
    };
    Ok(Handle { owner: if is_temporary { owner.for_detached(key) } else { owner }, key })
}

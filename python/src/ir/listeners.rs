//! Listeners that are written in Python.

use std::sync::Arc;

use isopass::ir::{self, Body, BodyId, Listener, OpEvent, OpEventRecord, Scope};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::atom::Part;
use super::context::Context;
use super::operation::{Op, view};
use super::{block, value};
use crate::run::{hooks::unobserved, with_python_stack};
use crate::store::{Handle, Key, lease};

/// One listener on one op.
#[pyclass(frozen, module = "isopass._core")]
pub(crate) struct Watch {
    op: Handle<ir::Op>,
    listener: Arc<dyn Listener>,
}

#[pymethods]
impl Watch {
    /// `events` names the methods that `listener` has, so that other events do not take the GIL.
    #[new]
    fn new(op: &Bound<'_, Op>, listener: Py<PyAny>, events: Vec<String>, subtree: bool) -> PyResult<Self> {
        let (py, op) = (op.py(), op.get().handle()?.clone());
        let listener: Arc<dyn Listener> =
            Arc::new(Relay { context: op.context().clone_ref(py), listener, events });
        op.edit(py, |body, op| {
            body.listen(op, if subtree { Scope::Subtree } else { Scope::Op }, Arc::clone(&listener));
            Ok(())
        })?;
        Ok(Self { op, listener })
    }

    fn detach(&self, py: Python<'_>) -> PyResult<()> {
        self.op.owner.edit(py, |forest| {
            if let Ok((body, op)) = forest.get_mut(self.op.key) {
                body.unlisten(op, &self.listener);
            }
            Ok(())
        })
    }
}

struct Relay {
    context: Py<Context>,
    listener: Py<PyAny>,
    events: Vec<String>,
}

type Arguments<'py> = PyResult<Vec<Option<Bound<'py, PyAny>>>>;

impl Relay {
    fn call(&self, event: &str, call: impl FnOnce(&Bound<'_, Context>) -> PyResult<()>) {
        if !self.events.iter().any(|known| known == event) {
            return;
        }
        Python::try_attach(|py| {
            // An op may be destroyed while an exception unwinds the frame that held it.
            let unwinding = PyErr::take(py);
            if let Err(fault) = unobserved(|| with_python_stack(|| call(self.context.bind(py)))) {
                self.context.get().note_listener_fault(fault);
            }
            if let Some(error) = unwinding {
                error.restore(py);
            }
        });
    }

    fn tell(
        &self,
        event: &str,
        body: &Body,
        op: ir::Op,
        more: impl for<'py> FnOnce(Python<'py>, &Handle<ir::Op>) -> Arguments<'py>,
    ) {
        self.call(event, |context| {
            lease::show(context, body, |owner| {
                let (py, handle) = (context.py(), owner.handle(op)?);
                let mut arguments = more(py, &handle)?;
                arguments.insert(0, Some(view(py, handle)?.into_any()));
                self.listener.call_method1(py, event, PyTuple::new(py, arguments)?).map(drop)
            })
        });
    }
}

impl Listener for Relay {
    fn inserted(&self, body: &Body, op: ir::Op, from: Option<(BodyId, ir::Block)>, to: ir::Block) {
        self.tell("inserted", body, op, |py, handle| {
            let object =
                |(body, id)| block::object(py, handle.with(self.context.get().moves.key(Key { body, id })));
            let blocks = [from, Some((body.id(), to))].into_iter();
            blocks.map(|block| block.map(|block| object(block).map(Bound::into_any)).transpose()).collect()
        });
    }

    fn removed(&self, body: &Body, op: ir::Op) {
        self.tell("removed", body, op, |_, _| Ok(Vec::new()));
    }

    fn destroyed(&self, body: &Body, op: ir::Op) {
        self.tell("destroyed", body, op, |_, _| Ok(Vec::new()));
    }

    fn modified(&self, body: &Body, op: ir::Op) {
        self.tell("modified", body, op, |_, _| Ok(Vec::new()));
    }

    fn replaced(&self, body: &Body, op: ir::Op, values: &[ir::Value]) {
        self.tell("replaced", body, op, |py, handle| {
            let found: Vec<_> = handle
                .owner
                .read(|forest| Ok(values.iter().map(|&it| value::Found::new(forest, body, it)).collect()))?;
            let values = found.iter().map(|it| it.object(py, &handle.owner)).collect::<PyResult<Vec<_>>>()?;
            Ok(vec![Some(values.into_pyobject(py)?)])
        });
    }

    fn recorded(&self, record: &OpEventRecord) {
        let event = match record.event {
            OpEvent::Inserted { .. } => "inserted",
            OpEvent::Removed => "removed",
            OpEvent::Destroyed => "destroyed",
            OpEvent::Modified => "modified",
            OpEvent::Replaced(_) => "replaced",
            _ => return,
        };
        self.call("recorded", |context| {
            let ctx = &context.get().ctx;
            let (name, symbol) =
                (ctx.op_info(record.name).name(), record.symbol.map(|symbol| ctx.text(symbol)));
            let arguments = (event, name, symbol, record.loc.write(context)?);
            self.listener.call_method1(context.py(), "recorded", arguments).map(drop)
        });
    }
}

//! Pipelines, and passes that are written in Python.

use std::sync::{Arc, LazyLock};

use isopass::ir::{self, Diagnostic};
use isopass::runtime::{self, Failure, PassCx, PassDef, PassRegistry, PipelineError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::reports::Reports;
use super::{Run, transform};
use crate::error::other_context;
use crate::ir::atom::Part;
use crate::ir::context::Context;
use crate::ir::operation::{Op, operation};
use crate::store::lease;

static BUILT_IN: LazyLock<PassRegistry> = LazyLock::new(isopass::pass_registry);

/// A pipeline. With Python passes it is made anew for each run, so that they know whom to give an exception.
#[pyclass(frozen, module = "isopass._core")]
pub(crate) struct Pipeline {
    context: Py<Context>,
    anchor: Option<String>,
    texts: Vec<String>,
    passes: Vec<Arc<PythonPass>>,
    built: runtime::Pipeline,
}

#[derive(FromPyObject)]
struct PythonPass {
    argument: String,
    name: String,
    description: String,
    op_name: String,
    /// Takes the op, and gives whether the pass failed and its errors as locations and messages.
    invoke: Py<PyAny>,
}

#[pyfunction]
pub(crate) fn pass_names() -> Vec<&'static str> {
    BUILT_IN.iter().map(PassDef::name).collect()
}

#[pymethods]
impl Pipeline {
    /// Each of `texts` is a list of steps. With no anchor, the first is a whole pipeline.
    #[new]
    #[pyo3(signature = (context, anchor, texts, passes))]
    fn new(
        context: Py<Context>,
        anchor: Option<String>,
        texts: Vec<String>,
        passes: Vec<PythonPass>,
    ) -> PyResult<Self> {
        let (passes, built) = (passes.into_iter().map(Arc::new).collect(), runtime::Pipeline::new("any"));
        let mut this = Self { context, anchor, texts, passes, built };
        this.built = this.build(None).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(this)
    }

    fn run(&self, op: &Bound<'_, Op>, verify_each: bool, reports: Reports) -> PyResult<()> {
        let handle = op.get().handle()?;
        if !handle.context().is(&self.context) {
            return Err(other_context());
        }
        transform(op.py(), handle, "Failure while executing pass pipeline", |run, task, body, op| {
            let rebuilt = (!self.passes.is_empty()).then(|| self.build(Some(run))).transpose();
            let rebuilt = rebuilt.map_err(|error| Diagnostic::error(ir::Loc::UNKNOWN, error))?;
            task.set_verify_each(verify_each);
            let pipeline = rebuilt.as_ref().unwrap_or(&self.built);
            reports
                .around(&run.runtime, pipeline, task, |task| pipeline.run_on(task, body, op))
                .map(|()| verify_each)
        })
    }

    fn __str__(&self) -> String {
        self.built.to_string()
    }
}

impl Pipeline {
    fn build(&self, run: Option<&Arc<Run>>) -> Result<runtime::Pipeline, PipelineError> {
        let (ctx, mut registry, mut texts) = (&self.context.get().ctx, BUILT_IN.clone(), self.texts.iter());
        self.passes.iter().for_each(|pass| registry.register(pass.define(run.cloned())));
        let mut pipeline = match &self.anchor {
            Some(anchor) => runtime::Pipeline::new(anchor),
            None => runtime::Pipeline::parse(texts.next().map_or("", String::as_str), &registry, ctx)?,
        };
        texts.try_for_each(|text| pipeline.append(text, &registry, ctx))?;
        Ok(pipeline)
    }
}

impl PythonPass {
    fn define(self: &Arc<Self>, run: Option<Arc<Run>>) -> PassDef {
        let pass = Arc::clone(self);
        let work = move |cx: &mut PassCx<'_>| run.as_ref().map_or(Ok(()), |run| pass.run(run, cx));
        let def = PassDef::from_fn(self.argument.clone(), self.description.clone(), work)
            .with_class_name(self.name.clone());
        if self.op_name.is_empty() { def } else { def.anchored_on(self.op_name.clone()) }
    }

    fn run(&self, run: &Run, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        let anchor = cx.anchor();
        let (task, body) = cx.split();
        let verdict = run.call(
            || task.frame().map(|frame| frame.address()),
            |context| {
                let answer = lease::lend(context, body, anchor, |op| {
                    self.invoke.bind(context.py()).call1((operation(context.py(), op)?,))
                })?;
                let (failed, errors): (bool, Vec<(Bound<'_, PyAny>, String)>) = answer.extract()?;
                let errors = errors
                    .iter()
                    .map(|(loc, message)| Ok(Diagnostic::error(ir::Loc::read(context, loc)?, message)));
                Ok((failed, errors.collect::<PyResult<Vec<_>>>()?))
            },
        );
        let (failed, errors) = verdict.ok_or(Failure::REPORTED)?;
        if !body.has_op(anchor) {
            return Err(Diagnostic::error(
                ir::Loc::UNKNOWN,
                format_args!("the pass '{}' erased its own op", self.argument),
            )
            .into());
        }
        errors.into_iter().for_each(|error| task.emit(error));
        if failed { Err(Failure::REPORTED) } else { Ok(()) }
    }
}

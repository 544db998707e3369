//! Conversions whose target, type converter and patterns are written in Python.

use std::sync::Arc;

use isopass::ir::limits::with_stack;
use isopass::ir::{self, Body, BodyId, MatchResult, Type, ensure};
use isopass::passes::conversion::{
    Conversion, ConversionPattern, Converter, Legality, Target, TypeConverter, Values,
};
use isopass::runtime::{Action, Failure, Tag, Task};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::patterns::edit_count;
use super::{Run, transform};
use crate::error::erased;
use crate::ir::atom::{Part, read_all};
use crate::ir::operation::{Op, view};
use crate::ir::value::{Found, Value};
use crate::store::{Handle, lease};

/// A `Plan` of `isopass._conversion`.
#[derive(FromPyObject)]
pub(crate) struct Plan {
    is_full: bool,
    folds: bool,
    ops: Vec<(String, Rule)>,
    dialects: Vec<(String, Rule)>,
    /// Takes a type, and gives the list of those that it becomes.
    convert: Py<PyAny>,
    patterns: Vec<PythonPattern>,
}

/// Whether some ops are legal, or a function that says it of each.
#[derive(FromPyObject)]
enum Rule {
    Fixed(bool),
    Test(Py<PyAny>),
}

#[derive(FromPyObject)]
struct PythonPattern {
    name: String,
    root: String,
    benefit: u16,
    /// Whether it gets, after the op, a list of the values that each operand has become.
    takes_operands: bool,
    /// It gives the replacements that change a type, if any. Without it, the pattern only converts the op's types.
    invoke: Option<Py<PyAny>>,
}

/// Converts the ops under `op`.
#[pyfunction]
pub(crate) fn apply_conversion(op: &Bound<'_, Op>, plan: Plan) -> PyResult<()> {
    transform(op.py(), op.get().handle()?, "Failure while converting", |run, task, body, op| {
        let conversion = plan.bind(run);
        let action = Action::new(Tag::PASS, "apply-conversion").on(op);
        task.phase(action, body, |task, body| drive(task, body, op, &conversion))?;
        Ok(false)
    })
}

/// The outer body goes first, so that a pattern can replace a function before the ops in it are converted.
fn drive(task: &mut Task<'_>, body: &mut Body, op: ir::Op, conversion: &Conversion) -> Result<(), Failure> {
    conversion.apply(task, body, op)?;
    for stub in body.nested_ops(op) {
        let (nested, root) = body.resolve_mut(stub);
        with_stack(|| drive(task, nested, root, conversion))?;
    }
    task.check_cancelled()
}

impl Plan {
    fn bind(self, run: &Arc<Run>) -> Conversion {
        let mut target = if self.is_full { Target::full() } else { Target::partial() };
        for (name, rule) in self.ops {
            target = target.op(name, rule.bind(Arc::clone(run)));
        }
        for (name, rule) in self.dialects {
            target = target.dialect(name, rule.bind(Arc::clone(run)));
        }
        let patterns = self.patterns.into_iter().map(|pattern| pattern.bind(Arc::clone(run)));
        let types = type_converter(self.convert, Arc::clone(run));
        let conversion = Conversion::new(target, types).patterns(patterns).with_isolated_ops();
        if self.folds { conversion.folding() } else { conversion }
    }
}

fn type_converter(convert: Py<PyAny>, run: Arc<Run>) -> TypeConverter {
    TypeConverter::new(move |_, ty| {
        run.call(
            || None,
            |context| {
                let new_types = convert.bind(context.py()).call1((ty.write(context)?,))?;
                read_all::<Type, _>(context, &new_types)
            },
        )
    })
}

impl Rule {
    fn bind(self, run: Arc<Run>) -> Legality {
        let test = match self {
            Self::Fixed(true) => return Legality::Legal,
            Self::Fixed(false) => return Legality::Illegal,
            Self::Test(test) => test,
        };
        Legality::legal_if(move |body, op| {
            let answer = run.call(
                || None,
                |context| {
                    let py = context.py();
                    lease::show(context, body, |owner| {
                        test.bind(py).call1((view(py, owner.handle(op)?)?,))?.is_truthy()
                    })
                },
            );
            answer == Some(true)
        })
    }
}

impl PythonPattern {
    fn bind(self, run: Arc<Run>) -> ConversionPattern {
        let Self { name, root, benefit, takes_operands, invoke } = self;
        let pattern = match invoke {
            None => ConversionPattern::retyping(root),
            Some(invoke) => ConversionPattern::new(name, root, move |cx, op| {
                attempt(&run, &invoke, takes_operands, cx, op)
            }),
        };
        pattern.with_benefit(benefit)
    }
}

/// The converter is out of reach while its body is lent to Python. So the operands are converted before the
/// callback, and the replacements that need casts are made after it.
fn attempt(
    run: &Run,
    invoke: &Py<PyAny>,
    takes_operands: bool,
    cx: &mut Converter<'_>,
    op: ir::Op,
) -> MatchResult {
    ensure(!run.cancellation.is_cancelled(), "the run was cancelled")?;
    let mut operands = Vec::new();
    if takes_operands {
        for operand in cx.operands(op).to_vec() {
            operands.push(cx.converted_all(&[operand])?);
        }
    }
    let (before, body_id) = (edit_count(cx), cx.id());
    run.call(
        || None,
        |context| {
            let py = context.py();
            let replacements = lease::lend(context, cx, op, |op| {
                let answer = if takes_operands {
                    let lists = operands.iter().map(|values| objects(py, &op, body_id, values));
                    let lists = lists.collect::<PyResult<Vec<_>>>()?;
                    invoke.bind(py).call1((view(py, op)?, lists))?
                } else {
                    invoke.bind(py).call1((view(py, op)?,))?
                };
                read_replacements(&answer, body_id)
            })?;
            for (old, new) in replacements {
                if !(cx.has_op(old) && new.iter().all(|&value| cx.has_value(value))) {
                    return Err(erased());
                }
                cx.replace_converted(old, &new);
            }
            Ok(())
        },
    );
    ensure(edit_count(cx) != before, "it changed nothing")
}

fn objects<'py>(
    py: Python<'py>,
    lent: &Handle<ir::Op>,
    body: BodyId,
    values: &[ir::Value],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let object = |&value| {
        let found = lent.owner.read(|forest| Ok(Found::new(forest, forest.body(body)?, value)))?;
        found.object(py, &lent.owner)
    };
    values.iter().map(object).collect()
}

fn read_replacements(answer: &Bound<'_, PyAny>, own_body: BodyId) -> PyResult<Vec<(ir::Op, Values)>> {
    fn own<T>(body: &Body, own_body: BodyId, id: T) -> PyResult<T> {
        const ELSEWHERE: &str = "a replacement that changes a type must lie beside the pattern's op";
        if body.id() == own_body { Ok(id) } else { Err(PyValueError::new_err(ELSEWHERE)) }
    }
    type Replacement<'py> = (Bound<'py, Op>, Vec<Bound<'py, Value>>);
    let given: Option<Vec<Replacement<'_>>> = answer.extract()?;
    let mut replacements = Vec::new();
    for (old, new) in given.into_iter().flatten() {
        let old = old.get().handle()?;
        let old =
            old.owner.read(|forest| forest.listed(old.key).and_then(|(body, op)| own(body, own_body, op)))?;
        let new = new.iter().map(|value| value.get().handle()?.read(|_, body, id| own(body, own_body, id)));
        replacements.push((old, new.collect::<PyResult<_>>()?));
    }
    Ok(replacements)
}

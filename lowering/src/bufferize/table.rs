//! Bufferizes the functions of a symbol table, callees first. Those of one level run in parallel.

use hashbrown::HashMap;
use isopass_dialects::func;
use isopass_ir::def::Traits;
use isopass_ir::limits::with_stack;
use isopass_ir::{Attr, Body, Ident, Loc, Mapping, Op, WalkOrder};
use isopass_runtime::{Action, Failure, Task};

use super::analysis::{Schedule, decide};
use super::call_order::CallOrder;
use super::globals::{Globals, constant_tensor};
use super::rewrite::rewrite;
use super::summary::{Boundary, Summary, set_signature};
use super::{BUFFERIZE, Options};

/// What the work on one function may know of the rest.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) options: &'a Options,
    pub(super) globals: &'a Globals,
    summaries: &'a HashMap<Ident, Summary>,
}

impl<'a> Surroundings<'a> {
    /// The function that the op calls, if its signature changes.
    pub(super) fn callee(self, body: &Body, op: Op) -> Option<&'a Summary> {
        self.summaries.get(&callee_name(body, op)?)
    }
}

fn callee_name(body: &Body, op: Op) -> Option<Ident> {
    let call = body.is(op, func::CALL).then(|| func::Call::new(body, op))?;
    body.ctx().as_flat_symbol(call.callee())
}

/// What must be known of a body before any is bufferized.
#[derive(Default)]
struct Survey {
    callees: Vec<Ident>,
    constants: Vec<(Attr, Loc)>,
}

impl Survey {
    fn of(body: &Body, root: Op, options: &Options) -> Self {
        let (mut survey, wants_constants) = (Self::default(), options.allows_dialect("arith"));
        for op in body.walk(root, WalkOrder::Pre) {
            survey.callees.extend(callee_name(body, op));
            let constant = constant_tensor(body, op).filter(|_| wants_constants);
            survey.constants.extend(constant.map(|value| (value, body.loc(op))));
        }
        survey
    }
}

/// Bufferizes all under an op that has no nested body of its own.
pub(super) fn bufferize(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    options: &Options,
) -> Result<(), Failure> {
    if options.buffer_alignment != 0 && !options.buffer_alignment.is_power_of_two() {
        return Err(body
            .op_error(root, "cannot be bufferized with an alignment that is no power of two")
            .into());
    }
    if !body.has_traits(root, Traits::SYMBOL_TABLE) {
        let around = Surroundings { options, globals: &Globals::default(), summaries: &HashMap::new() };
        return bufferize_unit(task, body, root, None, around).map(drop);
    }
    for op in body.children(root).collect::<Vec<_>>() {
        if body.is(op, func::FUNC) && body.nested(op).is_none() {
            body.isolate(op, &mut Mapping::new()).map_err(|error| body.op_error(op, error))?;
        }
    }
    let functions: Vec<Op> = body.children(root).filter(|&op| body.is(op, func::FUNC)).collect();
    let bodies = functions.iter().filter_map(|&op| body.nested(op));
    let jobs = bodies.map(|it| (it.op_count() / 4, Action::new(BUFFERIZE, "survey").on(it.root()), it));
    let surveys = task.fan_out(jobs, |_, function| Ok(Survey::of(function, function.root(), options)))?;

    let mut constants = Survey::of(body, root, options).constants;
    constants.extend(surveys.iter().flat_map(|survey| &survey.constants));
    let globals = Globals::new(body, root, &constants, options);
    let summaries = bufferize_functions(task, body.nested_many_mut(&functions), &surveys, &globals, options);
    body.join_nested();
    let around = Surroundings { options, globals: &globals, summaries: &summaries? };
    bufferize_unit(task, body, root, None, around).map(drop)
}

fn bufferize_functions(
    task: &mut Task<'_>,
    functions: Vec<&mut Body>,
    surveys: &[Survey],
    globals: &Globals,
    options: &Options,
) -> Result<HashMap<Ident, Summary>, Failure> {
    let names: Vec<Ident> = functions.iter().map(|it| func::Func::new(it, it.root()).sym_name()).collect();
    let numbers: HashMap<Ident, usize> =
        names.iter().copied().zip(0..).filter(|_| options.changes_signatures()).collect();
    let callees =
        |survey: &Survey| survey.callees.iter().filter_map(|name| numbers.get(name).copied()).collect();
    let order = CallOrder::new(&surveys.iter().map(callees).collect::<Vec<_>>());

    let (mut summaries, mut waiting) = (HashMap::new(), Vec::new());
    for (number, function) in functions.into_iter().enumerate() {
        let root = function.root();
        let is_assumed = order.is_assumed[number] || function.is_declaration(root);
        let boundary = options
            .changes_signatures()
            .then(|| Boundary::new(function, root, is_assumed, options))
            .transpose()?;
        if let Some(boundary) = boundary.as_ref().filter(|_| is_assumed) {
            summaries.insert(names[number], boundary.assumed_summary(function, root));
        }
        waiting.push(Some(Function { body: function, boundary }));
    }
    for level in &order.levels {
        let jobs = level.iter().filter_map(|&number| waiting[number].take());
        let jobs =
            jobs.map(|it| (it.body.op_count(), Action::new(BUFFERIZE, "bufferize").on(it.body.root()), it));
        let around = Surroundings { options, globals, summaries: &summaries };
        let found = task.fan_out(jobs, |task, Function { body, boundary }| {
            let root = body.root();
            bufferize_unit(task, body, root, boundary.as_ref(), around)
        })?;
        for (&number, summary) in level.iter().zip(found) {
            if let Some(summary) = summary {
                summaries.entry(names[number]).or_insert(summary);
            }
        }
    }
    Ok(summaries)
}

struct Function<'a> {
    body: &'a mut Body,
    boundary: Option<Boundary>,
}

impl isopass_runtime::ActionIr for Function<'_> {
    fn body(&self) -> Option<&Body> {
        Some(self.body)
    }
}

/// Bufferizes the ops of one body under `root`, and then the bodies in it that are not the functions of a table.
/// With a boundary, it gives the function's summary.
fn bufferize_unit(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    boundary: Option<&Boundary>,
    around: Surroundings<'_>,
) -> Result<Option<Summary>, Failure> {
    let schedule = Schedule::new(body, root, boundary.is_some(), around)?;
    let plan = decide(task, body, root, &schedule, boundary, around.options)?;
    let results = rewrite(task, body, root, &schedule, &plan, boundary, around)?;
    let summary = boundary.zip(plan.behavior).map(|(boundary, behavior)| {
        set_signature(body, root, &boundary.inputs, &results);
        Summary { inputs: boundary.inputs.clone(), results, behavior }
    });
    if body.has_nested() {
        let is_table = body.has_traits(root, Traits::SYMBOL_TABLE);
        let mut nested = body.nested_ops(root);
        nested.retain(|&op| !(is_table && body.is(op, func::FUNC) && body.parent_op(op) == Some(root)));
        let jobs = body.nested_many_mut(&nested).into_iter();
        let jobs = jobs.map(|it| (it.op_count(), Action::new(BUFFERIZE, "bufferize").on(it.root()), it));
        let outcome = task.fan_out(jobs, |task, inner| {
            let root = inner.root();
            with_stack(|| match inner.has_traits(root, Traits::SYMBOL_TABLE) {
                true => bufferize(task, inner, root, around.options),
                false => bufferize_unit(task, inner, root, None, around).map(drop),
            })
        });
        body.join_nested();
        outcome?;
    }
    Ok(summary)
}

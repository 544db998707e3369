//! Simplifies the functions of one component and inlines their calls, in turns.

use isopass_ir::{Body, Diagnostic, InlinedCall, Loc, Op, Severity, Splicer, StackBytes};
use isopass_runtime::{ActionIr, Failure, PassInstance, Rewrite, Task};
use smallvec::{SmallVec, smallvec};

use super::Options;
use super::call::{self, Shape};
use super::graph::{CallGraph, Node, Nodes, visit_references};
use super::stack::StackBudget;
use crate::tags;

static INLINE: Rewrite = Rewrite::new(tags::INLINE_CALL, "inline-call");

/// No call is inlined that would take its caller past this many ops.
const MAX_CALLER_OPS: usize = 1 << 22;
/// How many ops a component may gain from recursive functions, whose unrolling grows exponentially.
const MAX_UNROLLED_OPS: usize = 10_000;

/// A size at which inlining stops.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    CallerOps,
    UnrolledOps,
}

/// A change to what refers to what, or the lack of one.
#[derive(Clone)]
pub(super) enum CallChange {
    /// A function was simplified, and now has these references.
    Simplified(Node, Nodes),
    Inlined {
        caller: Node,
        callee: Node,
    },
    /// The first call of a component that stays because of a limit.
    Stopped(Loc, Limit),
}

impl CallChange {
    pub(super) fn warning(&self) -> Option<Diagnostic> {
        let &Self::Stopped(call, limit) = self else { return None };
        let reason = match limit {
            Limit::CallerOps => format!("the caller would have more than {MAX_CALLER_OPS} ops"),
            Limit::UnrolledOps => format!("recursive functions have added more than {MAX_UNROLLED_OPS} ops"),
        };
        Some(Diagnostic::new(
            Severity::Warning,
            call,
            format!("this call, and perhaps others, is not inlined, because {reason}"),
        ))
    }
}

pub(super) struct Function<'a> {
    pub(super) node: Node,
    pub(super) body: &'a mut Body,
}

/// A function that no longer changes, and its shape if it can be inlined.
#[derive(Clone, Copy)]
pub(super) struct Finished<'a>(&'a Body, Option<Shape>);

/// What all components of one level read.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) options: &'a Options,
    pub(super) pass: &'a PassInstance,
    pub(super) graph: &'a CallGraph,
    pub(super) finished: &'a [Option<Finished<'a>>],
}

pub(super) struct Component<'a> {
    functions: SmallVec<[Function<'a>; 1]>,
    /// What observers see once the functions have been handed back.
    first_finished: Option<&'a Body>,
}

type Outcome<'a> = (SmallVec<[(Node, Finished<'a>); 1]>, Vec<CallChange>);

impl<'a> Component<'a> {
    pub(super) fn new(functions: impl Iterator<Item = Function<'a>>) -> Self {
        Self { functions: functions.collect(), first_finished: None }
    }

    pub(super) fn run(
        &mut self,
        task: &mut Task<'_>,
        around: Surroundings<'_>,
    ) -> Result<Outcome<'a>, Failure> {
        let mut places: SmallVec<[_; 1]> =
            self.functions.iter().map(|function| function.node).zip(0..).collect();
        places.sort_unstable();
        let mut inliner = Inliner {
            around,
            places,
            events: Vec::new(),
            history: Vec::new(),
            unrolled: 0,
            added_stack: smallvec![StackBytes::NONE; self.functions.len()],
            stopped: None,
            splicer: Splicer::default(),
        };
        for _ in 0..around.options.max_iterations.max(1) {
            let calls = self.simplify(task, &mut inliner)?;
            if !inliner.inline_all(task, &mut self.functions, calls)? {
                break;
            }
        }
        let finished = self.functions.drain(..).map(|Function { node, body }| {
            let shape = around.graph.nodes[node].is_referenced.then(|| Shape::of(body)).flatten();
            (node, Finished(body, shape))
        });
        let finished: SmallVec<_> = finished.collect();
        self.first_finished = finished.first().map(|(_, Finished(body, _))| *body);
        inliner.events.extend(inliner.stopped);
        Ok((finished, inliner.events))
    }

    pub(super) fn weight(&self) -> usize {
        self.functions.iter().map(|function| function.body.op_count()).sum()
    }

    pub(super) fn root(&self) -> Op {
        self.functions[0].body.root()
    }

    /// Runs the pipeline on each function, and gives the calls that are left.
    fn simplify(&mut self, task: &mut Task<'_>, inliner: &mut Inliner<'_>) -> Result<Vec<Call>, Failure> {
        let Surroundings { options, pass, graph, .. } = inliner.around;
        let work = |task: &mut Task<'_>, body: &mut Body| {
            options.pipeline_for(body).map_or(Ok(()), |pipeline| pipeline.run(task, body))?;
            let (mut references, mut calls) = (Nodes::new(), SmallVec::<[_; 2]>::new());
            visit_references(body, body.root(), &mut |holder, op, reference| {
                references.extend(graph.named_by(holder, reference));
                calls.extend(
                    graph.callee(holder, op).filter(|_| holder.id() == body.id()).map(|node| (op, node)),
                );
            });
            calls.dedup();
            Ok((references, calls))
        };
        let scans = if let [only] = &mut *self.functions {
            vec![work(task, only.body)?]
        } else {
            let bodies = self.functions.iter_mut().map(|function| &mut *function.body);
            let jobs = bodies.map(|body| (body.op_count(), pass.part().on(body.root()), body));
            task.fan_out(jobs, |task, body| work(task, body))?
        };
        let mut all = Vec::new();
        for (caller, (references, calls)) in scans.into_iter().enumerate() {
            let node = self.functions[caller].node;
            inliner.events.push(CallChange::Simplified(node, references));
            if !graph.nodes[node].is_dead_at_first() && !graph.nodes[node].defers {
                all.extend(calls.into_iter().map(|(op, callee)| Call { caller, op, callee, origin: None }));
            }
        }
        Ok(all)
    }
}

impl ActionIr for Component<'_> {
    fn body(&self) -> Option<&Body> {
        self.functions.first().map(|function| &*function.body).or(self.first_finished)
    }
}

#[derive(Clone, Copy)]
struct Call {
    /// A place in the component.
    caller: usize,
    op: Op,
    callee: Node,
    /// The latest entry in the history that led to this call.
    origin: Option<usize>,
}

struct Inliner<'a> {
    around: Surroundings<'a>,
    /// The component's nodes, sorted, each with its place.
    places: SmallVec<[(Node, usize); 1]>,
    events: Vec<CallChange>,
    /// Each recursive function that was inlined, with the origin of that call.
    history: Vec<(Node, Option<usize>)>,
    unrolled: usize,
    /// For each function, what inlining has added to its frame.
    added_stack: SmallVec<[StackBytes; 1]>,
    stopped: Option<CallChange>,
    splicer: Splicer,
}

impl Inliner<'_> {
    /// Inlines the calls, then those that this brings in, and so on. Says whether it inlined any.
    fn inline_all(
        &mut self,
        task: &mut Task<'_>,
        functions: &mut [Function<'_>],
        mut calls: Vec<Call>,
    ) -> Result<bool, Failure> {
        let before = self.events.len();
        while !calls.is_empty() {
            task.check_cancelled()?;
            let mut brought_in = Vec::new();
            for of_one_caller in calls.chunk_by(|a, b| a.caller == b.caller) {
                let chosen = self.choose(functions, of_one_caller);
                let (caller, growth) =
                    (&mut functions[of_one_caller[0].caller], chosen.iter().map(|it| it.1.ops).sum());
                if growth > caller.body.op_slots() {
                    caller.body.reserve(growth);
                }
                // Last first, so that splitting a block at a call moves only the ops up to the next one.
                let first = brought_in.len();
                for (call, shape) in chosen.into_iter().rev() {
                    self.inline(task, functions, call, shape, &mut brought_in);
                }
                brought_in[first..].reverse();
            }
            calls = brought_in;
        }
        Ok(self.events.len() > before)
    }

    fn place_of(&self, node: Node) -> Option<usize> {
        self.places.binary_search_by_key(&node, |entry| entry.0).ok().map(|found| self.places[found].1)
    }

    /// Picks the calls of one function that may be inlined and are worth it.
    fn choose(&mut self, functions: &[Function<'_>], calls: &[Call]) -> SmallVec<[(Call, Shape); 2]> {
        let Surroundings { options, graph, finished, .. } = self.around;
        let caller = &functions[calls[0].caller];
        let mut size = caller.body.op_count();
        let is_recursive = graph.nodes[caller.node].is_recursive;
        let mut stack = StackBudget::new(caller.body, is_recursive, self.added_stack[calls[0].caller]);
        let accept = |&call: &Call| {
            let data = &graph.nodes[call.callee];
            let mut origins = std::iter::successors(call.origin, |&entry| self.history[entry].1);
            let would_repeat = call.callee == caller.node
                || data.calls(call.callee)
                || data.calls(caller.node)
                || data.is_recursive && origins.any(|entry| self.history[entry].0 == call.callee);
            let has_unrolled_enough = data.is_recursive && self.unrolled > MAX_UNROLLED_OPS;
            if would_repeat || (has_unrolled_enough && self.stopped.is_some()) {
                return None;
            }
            let Finished(callee, shape) = finished[call.callee].or_else(|| {
                let body = &*functions[self.place_of(call.callee)?].body;
                Some(Finished(body, Shape::of(body)))
            })?;
            let site = InlinedCall::new(call.op, callee, &graph.table_attrs);
            let shape = shape.filter(|shape| shape.suits(caller.body, site))?;
            let is_small = options.threshold == u32::MAX
                || options.threshold > 0 && shape.ops * 100 / size.max(1) <= options.threshold as usize;
            if !is_small {
                return None;
            }
            if has_unrolled_enough || size + shape.ops > MAX_CALLER_OPS {
                let limit = if has_unrolled_enough { Limit::UnrolledOps } else { Limit::CallerOps };
                self.stopped.get_or_insert(CallChange::Stopped(caller.body.loc(call.op), limit));
                return None;
            }
            if !stack.admit(call.op, shape) {
                return None;
            }
            size = size + shape.ops - if shape.is_straight { 2 } else { 0 };
            self.unrolled += if data.is_recursive { shape.ops } else { 0 };
            Some((call, shape))
        };
        let chosen = calls.iter().filter_map(accept).collect();
        self.added_stack[calls[0].caller] = stack.added();
        chosen
    }

    /// Appends the calls that come with the callee, last first.
    fn inline(
        &mut self,
        task: &mut Task<'_>,
        functions: &mut [Function<'_>],
        call: Call,
        shape: Shape,
        brought_in: &mut Vec<Call>,
    ) {
        let graph = self.around.graph;
        let (caller, callee) = match self.around.finished[call.callee] {
            Some(Finished(callee, _)) => (&mut functions[call.caller], callee),
            None => {
                let place =
                    self.place_of(call.callee).expect("a callee that is not finished is in the component");
                let [caller, callee] = functions.get_disjoint_mut([call.caller, place]).expect("they differ");
                (caller, &*callee.body)
            }
        };
        let site = InlinedCall::new(call.op, callee, &graph.table_attrs);
        let change = |body: &mut Body| call::inline(&mut self.splicer, body, site, shape);
        let Some(calls) = task.rewrite(&INLINE, caller.body, call.op, change).flatten() else { return };
        self.events.push(CallChange::Inlined { caller: caller.node, callee: call.callee });
        let mut origin = call.origin;
        if graph.nodes[call.callee].is_recursive {
            self.history.push((call.callee, origin.replace(self.history.len())));
        }
        let resolve = |op| Some(Call { op, callee: graph.callee(caller.body, op)?, origin, ..call });
        brought_in.extend(calls.into_iter().rev().filter_map(resolve));
    }
}

//! Inlines calls, callees first.
//!
//! Each symbol table is treated by itself, since the references in a function mean something else in another table.
//! The components of its call graph are sorted into levels. Those of one level run in parallel: each edits its own
//! functions, and reads the finished ones of lower levels.

mod call;
mod component;
mod dead;
mod graph;
mod stack;

use hashbrown::HashSet;
use isopass_ir::def::Traits;
use isopass_ir::limits::with_stack;
use isopass_ir::{Body, Diagnostic, Ident, Op};
use isopass_runtime::{
    Failure, OuterSymbols, PassCx, PassDef, PassInstance, PassOption, PassSetup, Pipeline, PipelineError,
    Task,
};

use crate::calls::hides_its_symbols;
use component::{CallChange, Component, Finished, Function, Surroundings};
use graph::{CallGraph, Node};

use crate::tags;

/// After this many rounds on a symbol table, no function leaves its calls to its caller.
const DEFERRING_ROUNDS: usize = 8;

const DEFAULT_PIPELINE: PassOption<String> = PassOption::new(
    "default-pipeline",
    "canonicalize",
    "The passes that simplify a function around inlining",
);
const OP_PIPELINES: PassOption<Vec<String>> =
    PassOption::new("op-pipelines", "", "Other passes for some kinds of function, as in func.func(cse)");
const MAX_ITERATIONS: PassOption<u32> =
    PassOption::new("max-iterations", "4", "How often a function is simplified and inlined into at most");
const THRESHOLD: PassOption<u32> = PassOption::new(
    "inlining-threshold",
    "4294967295",
    "The largest size of a callee, as a percentage of its caller's",
);

pub(crate) fn pass() -> PassDef {
    let pass =
        PassDef::new("inline", "Inlines calls, and erases the private functions that this frees", |setup| {
            let options = Options::new(setup)?;
            Ok(move |cx: &mut PassCx<'_>| {
                let (anchor, pass) = (cx.anchor(), cx.pass());
                if !cx.body().has_traits(anchor, Traits::SYMBOL_TABLE) {
                    return Err(cx
                        .body()
                        .op_error(anchor, "cannot run inline, because it is not a symbol table")
                        .into());
                }
                let sees_all_uses = cx.outer_symbols().is_none() || hides_its_symbols(cx.body(), anchor);
                let (task, body) = cx.split();
                let scope =
                    Scope { options: &options, pass, sees_all_uses, named_from_outside: &HashSet::new() };
                if let Some(warning) = scope.run(task, body, anchor)? {
                    task.emit(warning);
                }
                Ok(())
            })
        });
    let pass = pass
        .with_class_name("Inliner")
        .optional()
        .with_tags([tags::INLINE_CALL, tags::ERASE_DEAD])
        .reading_outer_symbols()
        .with_option(&DEFAULT_PIPELINE);
    pass.with_option(&OP_PIPELINES).with_option(&MAX_ITERATIONS).with_option(&THRESHOLD)
}

struct Options {
    /// The default one, which is for any op, comes last.
    pipelines: Vec<Pipeline>,
    max_iterations: u32,
    threshold: u32,
}

impl Options {
    fn new(setup: &PassSetup<'_>) -> Result<Self, PipelineError> {
        let mut texts = setup.get(&OP_PIPELINES)?;
        texts.push(format!("any({})", setup.get(&DEFAULT_PIPELINE)?));
        let pipelines = texts.iter().map(|text| Pipeline::parse(text, setup.registry(), setup.ctx()));
        Ok(Self {
            pipelines: pipelines.collect::<Result<_, _>>()?,
            max_iterations: setup.get(&MAX_ITERATIONS)?,
            threshold: setup.get(&THRESHOLD)?,
        })
    }

    fn pipeline_for(&self, function: &Body) -> Option<&Pipeline> {
        let name = function.op_name(function.root());
        self.pipelines.iter().find(|pipeline| pipeline.anchor() == Some(name)).or(self.pipelines.last())
    }
}

/// What a symbol table needs to know of the tables around it.
#[derive(Clone, Copy)]
struct Scope<'a> {
    options: &'a Options,
    pass: &'a PassInstance,
    sees_all_uses: bool,
    /// Every `@inner` of a reference `@outer::@inner` in those tables.
    named_from_outside: &'a HashSet<Ident>,
}

impl Scope<'_> {
    /// Treats every symbol table at or under `root`. Gives a warning about the first limit that was reached.
    fn run(self, task: &mut Task<'_>, body: &mut Body, root: Op) -> Result<Option<Diagnostic>, Failure> {
        let (mut names, mut warning) = (self.named_from_outside.clone(), None);
        if body.has_traits(root, Traits::SYMBOL_TABLE) {
            names.extend(self.run_on_table(task, body, root, &mut warning)?);
        }
        let (inner, mut nested) = (Scope { named_from_outside: &names, ..self }, Vec::new());
        let mut next = body.first_inside(root);
        while let Some(op) = next {
            let is_table = body.has_traits(op, Traits::SYMBOL_TABLE);
            match body.nested(op) {
                Some(it) => nested.extend((is_table || it.has_nested()).then_some(op)),
                None if is_table => warning = warning.or(with_stack(|| inner.run(task, body, op))?),
                None => {}
            }
            next = body.first_inside(op).filter(|_| !is_table).or_else(|| body.next_outside(op, root));
        }
        let jobs = body.nested_many_mut(&nested).into_iter();
        let jobs = jobs.map(|it| (it.op_count(), self.pass.part().on(it.root()), it));
        let outcome = task.fan_out(jobs, |task, it| with_stack(|| inner.run(task, it, it.root())));
        body.join_nested();
        Ok(warning.or(outcome?.into_iter().flatten().next()))
    }

    /// Gives the names that the table's references use in tables under it.
    fn run_on_table(
        self,
        task: &mut Task<'_>,
        body: &mut Body,
        table: Op,
        warning: &mut Option<Diagnostic>,
    ) -> Result<Vec<Ident>, Failure> {
        let reads_symbols = self.options.pipelines.iter().any(Pipeline::reads_outer_symbols);
        // The functions that left their calls to a caller which did not take them in. They get another round.
        let mut passed_over = HashSet::<Op>::new();
        let mut rounds_left = if self.options.threshold == u32::MAX { DEFERRING_ROUNDS } else { 0 };
        loop {
            let mut graph = CallGraph::new(task, body, table, self)?;
            graph.defer_long_chains(|function| rounds_left > 0 && !passed_over.contains(&function));
            let symbols = reads_symbols.then(|| OuterSymbols::of(body, table)).flatten();
            let bodies = body.nested_many_mut(&graph.functions);
            let events = self.run_levels(&mut task.lend(symbols.as_ref()), &graph, bodies);
            body.join_nested();
            let events = events?;
            *warning = warning.take().or_else(|| events.iter().flatten().find_map(CallChange::warning));
            dead::erase_functions(task, body, &graph, events);

            let is_left = |node: Node| graph.nodes[node].defers && body.has_op(graph.functions[node]);
            let left: Vec<Node> = (0..graph.nodes.len()).filter(|&node| is_left(node)).collect();
            if left.is_empty() {
                return Ok(graph.inner_names);
            }
            let below: HashSet<Node> =
                left.iter().flat_map(|&node| &graph.nodes[node].references).copied().collect();
            passed_over
                .extend(left.iter().filter(|&node| !below.contains(node)).map(|&node| graph.functions[node]));
            rounds_left -= 1;
        }
    }

    /// Gives what happened in each component.
    fn run_levels(
        self,
        task: &mut Task<'_>,
        graph: &CallGraph,
        bodies: Vec<&mut Body>,
    ) -> Result<Vec<Vec<CallChange>>, Failure> {
        let mut waiting: Vec<Option<&mut Body>> = bodies.into_iter().map(Some).collect();
        let mut finished: Vec<Option<Finished<'_>>> = vec![None; waiting.len()];
        let mut events = vec![Vec::new(); graph.components.len()];
        for level in graph.by_level().chunk_by(|a, b| a.0 == b.0) {
            let jobs = level.iter().map(|&(_, index)| {
                let members = graph.components[index].iter();
                let members =
                    members.filter_map(|&node| Some(Function { node, body: waiting[node].take()? }));
                let component = Component::new(members);
                (component.weight(), self.pass.part().on(component.root()), component)
            });
            let around = Surroundings { options: self.options, pass: self.pass, graph, finished: &finished };
            let outcomes = task.fan_out(jobs, |task, component| component.run(task, around))?;
            for (&(_, index), (functions, happened)) in level.iter().zip(outcomes) {
                functions.into_iter().for_each(|(node, function)| finished[node] = Some(function));
                events[index] = happened;
            }
        }
        Ok(events)
    }
}

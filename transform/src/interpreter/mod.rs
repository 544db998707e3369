//! Runs a script: blocks, and in them one op after another, each as an action.

mod consumption;
mod cx;
mod edits;
mod fan_out;
mod handles;
mod payload;
mod script;
mod tracker;

use std::sync::Arc;

pub use cx::{Outcome, TransformCx, TransformError};
use handles::Handles;
use hashbrown::HashMap;
use isopass_ir::def::Traits;
use isopass_ir::limits::{MAX_NESTING, with_stack};
use isopass_ir::{Block, Body, BodyId, Diagnostic, Op};
use isopass_passes::PatternSet;
use isopass_runtime::{Action, Arg, Failure, PassRegistry, Pipeline, Task};
pub(crate) use payload::Homes;
pub use payload::{Item, Payload, PayloadOp, PayloadValue};
pub(crate) use script::{Script, Sequence};
use tracker::Tracker;

use crate::TRANSFORM_OP;
use crate::dialect::{Access, Semantics};

/// The items of several handles.
pub(crate) type Lists = Vec<Vec<Item>>;

/// What holds for a whole run.
pub(crate) struct Setup<'s> {
    pub(crate) script: &'s Script,
    pub(crate) passes: &'s PassRegistry,
    pub(crate) root: PayloadOp,
    /// What the entry point gets besides the root.
    pub(crate) trailing: Lists,
    /// Whether consuming a handle also invalidates other handles to the same payload.
    pub(crate) checks_aliases: bool,
}

/// The state of a run.
pub(crate) struct Run<'s> {
    pub(crate) setup: Setup<'s>,
    handles: Handles<'s>,
    tracker: Tracker,
    /// How many of the running blocks go on after a silenceable failure.
    pub(crate) suppressing: usize,
    /// By symbol table.
    pub(crate) symbol_names: HashMap<(BodyId, Op), crate::ops::Names>,
    /// By op of the script.
    pub(crate) pattern_sets: HashMap<(BodyId, Op), Arc<PatternSet>>,
    /// By the name and the options of their one pass.
    pub(crate) pipelines: HashMap<(String, String), Arc<Pipeline>>,
    /// The `scf.forall` ops from tiling whose threads write each element of the outputs once.
    #[cfg(feature = "lowering")]
    pub(crate) partitioning_loops: hashbrown::HashSet<PayloadOp>,
}

/// What a block does when one of its ops fails silenceably.
pub(crate) enum OnFailure<'a> {
    Propagate,
    /// As `Propagate`, in a block that may hold only matching ops.
    Mismatch,
    /// It goes on, and keeps the messages here.
    Suppress(&'a mut Vec<Diagnostic>),
}

/// Runs a script from its entry point. A silenceable failure that nothing catches becomes an error.
pub(crate) fn run<'s>(
    task: &mut Task<'_>,
    payload: Payload<'_>,
    setup: Setup<'s>,
    entry: &'s Sequence,
) -> Result<(), Failure> {
    let mut run = Run {
        setup,
        handles: Handles::default(),
        tracker: Tracker::default(),
        suppressing: 0,
        symbol_names: HashMap::new(),
        pattern_sets: HashMap::new(),
        pipelines: HashMap::new(),
        #[cfg(feature = "lowering")]
        partitioning_loops: Default::default(),
    };
    let (script, op) = (&entry.body, entry.body.root());
    let mut cx =
        TransformCx { task, payload, run: &mut run, sequence: entry, script, op, results: Vec::new() };
    let outcome = cx.defined_block(entry).and_then(|block| {
        let arguments = cx.top_level_arguments(block)?;
        cx.run_block(block, arguments, OnFailure::Propagate)
    });
    std::mem::take(&mut cx.run.tracker).detach(&mut cx.payload);
    match outcome {
        Ok(_) => Ok(()),
        Err(TransformError::Definite(failure)) => Err(failure),
        Err(TransformError::Silenceable(errors)) => {
            errors.into_iter().for_each(|error| cx.emit(error));
            Err(Failure::REPORTED)
        }
    }
}

impl<'s> TransformCx<'_, 's, '_> {
    /// Runs a block of the running op, and gives what it yields.
    pub(crate) fn run_block(
        &mut self,
        block: Block,
        arguments: Lists,
        mode: OnFailure<'_>,
    ) -> Outcome<Lists> {
        self.run_scope(self.sequence, self.script, block, arguments, mode)
    }

    /// Runs a named sequence, and gives what it yields.
    pub(crate) fn call(
        &mut self,
        callee: &'s Sequence,
        arguments: Lists,
        mode: OnFailure<'_>,
    ) -> Outcome<Lists> {
        self.run_scope(callee, &callee.body, self.defined_block(callee)?, arguments, mode)
    }

    pub(crate) fn defined_block(&self, callee: &Sequence) -> Outcome<Block> {
        callee.block().ok_or_else(|| {
            let name = callee.body.declared_name(callee.body.root()).map(|name| self.ctx().text(name));
            let name = name.unwrap_or_default();
            self.error(format_args!("needs @{name}, which is declared, but which no library defines")).into()
        })
    }

    /// The root and the trailing arguments of the pass, for a block that no operands feed.
    pub(crate) fn top_level_arguments(&self, block: Block) -> Outcome<Lists> {
        let Setup { root, trailing, .. } = &self.run.setup;
        let (wanted, given) = (self.script.args(block).len(), 1 + trailing.len());
        if wanted != given {
            let message =
                format!("takes {wanted} arguments, but gets {given}: the root and debug-bind-trailing-args");
            return Err(self.error(message).into());
        }
        Ok([vec![Item::Op(*root)]].into_iter().chain(trailing.iter().cloned()).collect())
    }

    fn run_scope(
        &mut self,
        sequence: &'s Sequence,
        script: &'s Body,
        block: Block,
        arguments: Lists,
        mode: OnFailure<'_>,
    ) -> Outcome<Lists> {
        if self.task.frame().is_some_and(|frame| frame.depth() as usize > MAX_NESTING) {
            let message =
                format!("is more than {MAX_NESTING} calls deep; does the script call itself without end?");
            return Err(self.error(message).into());
        }
        let suppresses = usize::from(matches!(mode, OnFailure::Suppress(_)));
        let is_isolated = script.block_op(block).is_some_and(|op| script.has_traits(op, Traits::ISOLATED));
        self.run.handles.enter(block, is_isolated);
        self.run.suppressing += suppresses;
        let outcome = with_stack(|| self.run_ops(sequence, script, block, arguments, mode));
        self.run.suppressing -= suppresses;
        self.run.handles.leave();
        outcome
    }

    fn run_ops(
        &mut self,
        sequence: &'s Sequence,
        script: &'s Body,
        block: Block,
        arguments: Lists,
        mut mode: OnFailure<'_>,
    ) -> Outcome<Lists> {
        for (&argument, items) in script.args(block).iter().zip(arguments) {
            self.run.handles.bind(&self.payload, script, argument, items)?;
        }
        let mut ops = script.ops(block);
        let terminator = ops.next_back().expect("a verified block ends with a yield");
        for op in ops {
            let semantics = semantics(script, op, &mode)?;
            self.run.handles.advance(op);
            match (self.step(sequence, script.resolve(op), semantics), &mut mode) {
                (Err(TransformError::Silenceable(errors)), OnFailure::Suppress(kept)) => kept.extend(errors),
                (outcome, _) => outcome?,
            }
        }
        let yielded = script.operands(terminator).enumerate().map(|(number, value)| {
            self.run.handles.check(&self.payload, script, terminator, number)?;
            Ok(self.run.handles.items(script, value).collect())
        });
        yielded.collect()
    }

    /// Runs one op as an action and binds its results. If it is skipped or fails silenceably, they may be empty.
    fn step(
        &mut self,
        sequence: &'s Sequence,
        (script, op): (&'s Body, Op),
        semantics: &Semantics,
    ) -> Outcome {
        self.task.check_cancelled()?;
        let (run, Payload { top, anchor, homes }) = (&mut *self.run, self.payload.reborrow());
        let args = [("script", Arg::Loc(script.loc(op)))];
        let action = Action::new(TRANSFORM_OP, script.op_name(op)).on(anchor).with_args(&args);
        let mut results = vec![Vec::new(); script.results(op).len()];
        let outcome = self.task.optional_phase(action, top, |task, top| {
            let payload = Payload { top, anchor, homes };
            let mut cx = TransformCx { task, payload, run, sequence, script, op, results: results.clone() };
            let outcome = cx.apply(semantics);
            results = cx.results;
            outcome
        });
        match outcome {
            Some(Err(TransformError::Definite(failure))) => return Err(failure.into()),
            // What stands for the consumed ops is those ops, so that the rest of the script can go on.
            None if semantics.access == Access::Destroys && results.len() == 1 => {
                let consumed = script.operands(op).take(1);
                results[0] = consumed.flat_map(|handle| self.run.handles.items(script, handle)).collect();
            }
            _ => {}
        }
        for (result, items) in script.results(op).zip(results) {
            self.run.handles.bind(&self.payload, script, result, items)?;
        }
        outcome.unwrap_or(Ok(()))
    }

    fn apply(&mut self, semantics: &Semantics) -> Outcome {
        self.take_operands(semantics.allows_repeats)?;
        if semantics.access == Access::Reads {
            return (semantics.apply)(self);
        }
        self.run.tracker.catch_up(&mut self.run.handles, &mut self.payload);
        let outcome = (semantics.apply)(self);
        let Run { tracker, handles, .. } = &mut *self.run;
        if semantics.access == Access::Destroys {
            tracker.condemn_erased(handles, self.script.loc(self.op));
            return outcome;
        }
        let lost = tracker.follow_edits(handles, &mut self.payload);
        outcome?;
        match lost.filter(|_| self.attr("transform.silence_tracking_failures").is_none()) {
            Some(lost) => Err(TransformError::silenceable(tracker::lost_op(self.script, self.op, lost))),
            None => Ok(()),
        }
    }
}

fn semantics<'s>(script: &'s Body, op: Op, mode: &OnFailure<'_>) -> Result<&'s Semantics, Diagnostic> {
    match Semantics::of(script, op) {
        None => Err(script.op_error(op, "is not among the transform ops that this interpreter can run")),
        Some(semantics) if matches!(mode, OnFailure::Mismatch) && !semantics.is_matcher => {
            Err(script
                .op_error(op, "cannot stand in a matcher, which holds only matching and navigation ops"))
        }
        Some(semantics) => Ok(semantics),
    }
}

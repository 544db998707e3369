//! The one pass over a schedule that gives each tensor a home.

use hashbrown::HashMap;
use isopass_ir::def::Verdict;
use isopass_ir::{Block, Body, Op, Value};
use isopass_runtime::{Failure, Rewrite, Task};
use smallvec::SmallVec;

use super::buffers::{BufferId, Buffers, Home};
use super::control::OpenOp;
use super::liveness::Liveness;
use super::{Conflict, Position, Role, Schedule, Step, UseId, Visit};
use crate::bufferize::interface::{Behavior, Origin};
use crate::bufferize::summary::Boundary;
use crate::bufferize::types::is_tensor;
use crate::bufferize::{IN_PLACE, Options};

static WRITE: Rewrite = Rewrite::new(IN_PLACE, "write-in-place");
static SLICE: Rewrite = Rewrite::new(IN_PLACE, "slice-in-place");

/// How many earlier stand-ins of an empty tensor are tried before another is allocated.
const MAX_SPARES: usize = 16;

/// Which buffer an op gets for an operand.
#[derive(Clone, Copy)]
pub(in crate::bufferize) enum Decision {
    InPlace,
    /// A new one, which needs the operand's elements or not.
    New {
        conflict: Conflict,
        is_filled: bool,
    },
    /// The one that was made for an earlier use of the same empty tensor.
    Spare(UseId),
    /// Its own, but the slice that it gives is copied.
    CopyResult(Conflict),
}

impl Decision {
    /// Why the operand gets a new buffer, if it does.
    pub(super) fn conflict(self) -> Option<Conflict> {
        match self {
            Self::New { conflict, .. } => Some(conflict),
            _ => None,
        }
    }
}

pub(in crate::bufferize) struct Plan {
    /// One for each use.
    pub decisions: Vec<Decision>,
    /// For each use that is the init of a loop, whether all iterations have the same buffer.
    pub is_steady: Vec<bool>,
    /// What the root does with its tensors, if it is a function whose signature changes.
    pub behavior: Option<Behavior>,
}

pub(super) struct Decider<'a> {
    pub(super) schedule: &'a Schedule,
    pub(super) liveness: &'a Liveness,
    pub(super) options: &'a Options,
    pub(super) boundary: Option<&'a Boundary>,
    copies_always: bool,
    pub(super) plan: Plan,
    pub(super) buffers: Buffers,
    /// By the number of a tensor: its home, and whether its elements are undefined.
    tensors: Vec<(Home, bool)>,
    /// For each use, the home that its op gets.
    pub(super) given: Vec<Home>,
    /// For an empty tensor and a block, the uses that got new buffers.
    spares: HashMap<(Value, Option<Block>), SmallVec<[UseId; 4]>>,
    /// The ops whose regions are being decided, outermost first. The first is the root.
    pub(super) open: Vec<OpenOp>,
    /// For each open choice, the positions of its regions behind the current one.
    pub(super) other_branches: Vec<(Position, Position)>,
    /// The positions of the open ops whose regions may run in parallel.
    pub(super) parallel_since: Vec<Position>,
    /// For each argument of a block that is still to come, the homes that branches bring.
    pub(super) incoming: HashMap<Value, SmallVec<[Home; 2]>>,
}

/// `boundary` is that of the root, if it is a function whose signature changes.
pub(in crate::bufferize) fn decide(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    schedule: &Schedule,
    boundary: Option<&Boundary>,
    options: &Options,
) -> Result<Plan, Failure> {
    let (liveness, uses) = (&Liveness::new(body, schedule)?, schedule.uses.len());
    let mut decider = Decider {
        schedule,
        liveness,
        options,
        boundary,
        copies_always: options.copies_always(body, root),
        plan: Plan { decisions: vec![Decision::InPlace; uses], is_steady: vec![true; uses], behavior: None },
        buffers: Buffers::default(),
        tensors: vec![Default::default(); liveness.count()],
        given: vec![Home::default(); uses],
        spares: HashMap::new(),
        open: vec![OpenOp::default()],
        other_branches: Vec::new(),
        parallel_since: Vec::new(),
        incoming: HashMap::new(),
    };
    for (at, step) in schedule.steps.iter().enumerate() {
        match step {
            Step::Op(visit) => decider.decide_op(task, body, visit, at)?,
            Step::Block(block) => decider.enter_block(body, block, at),
            Step::EndOfRegion => decider.leave_region(),
            &Step::EndOfOp(start) => decider.close(body, schedule.visit(start))?,
        }
        task.check_cancelled()?;
    }
    decider.plan.behavior = boundary.map(|_| decider.behavior_of_function(body, root));
    Ok(decider.plan)
}

impl Decider<'_> {
    pub(super) fn home_of(&self, tensor: Value) -> Home {
        self.tensors[self.liveness.number(tensor)].0
    }

    fn is_undefined(&self, tensor: Value) -> bool {
        self.tensors[self.liveness.number(tensor)].1
    }

    /// Gives a tensor its home, where its reads are pending from now on.
    pub(super) fn settle(&mut self, tensor: Value, home: Home) {
        self.tensors[self.liveness.number(tensor)].0 = home;
        let reads = self.liveness.uses_of(tensor).filter(|&id| self.liveness.uses[id].reads);
        self.buffers.get_mut(home.buffer).reads.extend(reads.map(|id| (self.liveness.uses[id].until, id)));
    }

    fn decide_op(&mut self, task: &mut Task<'_>, body: &mut Body, visit: &Visit, at: Position) -> Verdict {
        for id in visit.uses.clone() {
            self.given[id] = self.home_of(self.schedule.uses[id].value);
        }
        match visit.role {
            Role::Exit => self.decide_exit(task, body, visit, at),
            Role::Branch => self.decide_branch(task, body, visit, at),
            _ => self.decide_operands(task, body, visit)?,
        }
        if visit.end == at {
            self.settle_results(body, visit, at);
        } else {
            self.open(visit, at);
        }
        Ok(())
    }

    fn decide_operands(&mut self, task: &mut Task<'_>, body: &mut Body, visit: &Visit) -> Verdict {
        for id in visit.uses.clone() {
            let (access, home) = (self.schedule.uses[id].access, self.given[id]);
            if access.writes && access.is_pinned {
                self.check_pinned(body, visit, id)?;
                self.buffers.get_mut(home.buffer).last_write = Some(self.schedule.uses[id].at);
            } else if access.writes {
                self.decide_write(task, body, id);
            }
        }
        for id in visit.uses.clone().filter(|&id| self.schedule.uses[id].access.keeps) {
            self.buffers.get_mut(self.given[id].buffer).is_writable = false;
        }
        if let [Origin::Slice(operand)] = visit.behavior.results[..]
            && let Some(id) = self.schedule.use_of(visit, operand)
            && !self.is_undefined(self.schedule.uses[id].value)
        {
            let slice = body.result(visit.op, 0);
            let outcome = task.rewrite(&SLICE, body, visit.op, |_| self.check_slice(id, slice));
            if let Err(conflict) = outcome.unwrap_or(Err(Conflict::Skipped)) {
                self.plan.decisions[id] = Decision::CopyResult(conflict);
            }
        }
        Ok(())
    }

    fn check_pinned(&mut self, body: &Body, visit: &Visit, id: UseId) -> Verdict {
        // The threads of a parallel loop insert into the tensors that they share, whatever the others do.
        if visit.behavior.insertion().is_some() {
            return Ok(());
        }
        self.check_write(id, self.given[id]).map_err(|conflict| {
            let why = conflict.as_ref();
            let error =
                body.op_error(visit.op, format_args!("must write to its destination's buffer, but {why}"));
            match conflict {
                Conflict::ReadLater(read) => {
                    error.with_note(body.loc(self.schedule.user(read).op), "it is read here")
                }
                _ => error,
            }
        })
    }

    pub(super) fn decide_write(&mut self, task: &mut Task<'_>, body: &mut Body, id: UseId) {
        let (tensor, op) = (self.schedule.uses[id].value, self.schedule.user(id).op);
        let (is_undefined, key) = (self.is_undefined(tensor), (tensor, body.block_of(op)));
        let outcome = task.rewrite(&WRITE, body, op, |_| match self.check_write(id, self.given[id]) {
            _ if self.copies_always => Err(Conflict::NotAnalyzed),
            Ok(()) if is_undefined => Ok(Decision::InPlace),
            Ok(()) => self.check_rival(id).map(|()| Decision::InPlace),
            Err(conflict) if is_undefined => self.find_spare(id, key).map(Decision::Spare).ok_or(conflict),
            Err(conflict) => self.copy_source_instead(id, conflict),
        });
        self.carry_out(id, outcome);
        if is_undefined && self.plan.decisions[id].conflict().is_some() {
            let spares = self.spares.entry(key).or_default();
            if spares.len() == MAX_SPARES {
                spares.remove(0);
            }
            spares.push(id);
        }
    }

    /// If only its own source keeps an insertion from being in place, that is copied, since it is the smaller.
    fn copy_source_instead(&mut self, id: UseId, conflict: Conflict) -> Result<Decision, Conflict> {
        let insertion = self.schedule.user(id);
        let source =
            insertion.behavior.insertion().and_then(|(_, source, _)| self.schedule.use_of(insertion, source));
        let source = source.ok_or(conflict)?;
        self.plan.decisions[source] =
            Decision::New { conflict: Conflict::OverwrittenLater(id), is_filled: true };
        let outcome = self.check_write(id, self.given[id]);
        if outcome.is_err() {
            self.plan.decisions[source] = Decision::InPlace;
        }
        outcome.map(|()| Decision::InPlace)
    }

    /// After `cse`, one empty tensor is the destination of hundreds of ops. They take turns in a few buffers.
    fn find_spare(&mut self, id: UseId, key: (Value, Option<Block>)) -> Option<UseId> {
        let spares = self.spares.get(&key)?.clone();
        spares.into_iter().rev().find(|&spare| self.check_write(id, self.given[spare]).is_ok())
    }

    /// Has the op of a use take a buffer, by the outcome of an action.
    pub(super) fn carry_out(&mut self, id: UseId, outcome: Option<Result<Decision, Conflict>>) {
        let (tensor, at) = (self.schedule.uses[id].value, self.schedule.uses[id].at);
        let is_filled = self.liveness.uses[id].reads && !self.is_undefined(tensor);
        let decision = outcome
            .unwrap_or(Err(Conflict::Skipped))
            .unwrap_or_else(|conflict| Decision::New { conflict, is_filled });
        self.plan.decisions[id] = decision;
        self.given[id] = match decision {
            Decision::New { .. } => self.buffers.add_instead_of(at, self.given[id]),
            Decision::Spare(earlier) => self.given[earlier],
            _ => self.given[id],
        };
        let buffer = self.buffers.get_mut(self.given[id].buffer);
        buffer.last_write = Some(at);
        while buffer.reads.first().is_some_and(|&(until, _)| until < at) {
            buffer.reads.pop_first();
        }
    }

    /// For an op that is neither a loop nor a choice.
    pub(super) fn settle_results(&mut self, body: &Body, visit: &Visit, at: Position) {
        let results = body.results(visit.op).zip(&visit.behavior.results);
        for (result, origin) in results.filter(|&(result, _)| is_tensor(body, result)) {
            let source = origin.operands().first().and_then(|&operand| self.schedule.use_of(visit, operand));
            let home = match (origin, source) {
                (Origin::Same(_), Some(id)) => self.given[id],
                (Origin::Slice(_), Some(id))
                    if matches!(self.plan.decisions[id], Decision::CopyResult(_)) =>
                {
                    self.buffers.add_instead_of(at, self.given[id])
                }
                (Origin::Slice(_), Some(id)) => self.buffers.add_view(self.given[id], Some(at)),
                (Origin::View(_), Some(id)) => self.buffers.add_view(self.given[id], None),
                (Origin::Shared(sharing), _) => {
                    let uses =
                        sharing.operands.iter().filter_map(|&operand| self.schedule.use_of(visit, operand));
                    let earlier =
                        sharing.earlier_result.map(|number| self.home_of(body.result(visit.op, number)));
                    let others: SmallVec<[BufferId; 2]> =
                        uses.map(|id| self.given[id]).chain(earlier).map(|home| home.buffer).collect();
                    let home = self.buffers.add(at, sharing.is_writable);
                    others.into_iter().for_each(|other| self.buffers.merge(home.buffer, other));
                    home
                }
                (Origin::New | Origin::Undefined, _) => self.buffers.add(at, true),
                _ => self.buffers.add(at, false),
            };
            let is_undefined = match (origin, source.map(|id| &self.schedule.uses[id])) {
                (Origin::Undefined, _) => true,
                (Origin::Shared(_), _) | (_, None) => false,
                (_, Some(source)) => !source.access.writes && self.is_undefined(source.value),
            };
            if is_undefined {
                self.tensors[self.liveness.number(result)] = (home, true);
            } else {
                self.settle(result, home);
            }
        }
    }
}

//! The tensors that cross the borders of regions, blocks and the function.
//!
//! A loop owns what it carries. Entering it counts as a write, after which the init's buffer is lent to the loop and
//! the argument is a buffer of its own. What goes to the next iteration must be the loop's own too, and no two
//! arguments may get the same. So a loop can swap its tensors without a copy. When the loop is over, the init, the
//! argument and what was yielded become one buffer. The same goes for a block that is the header of a loop.

use hashbrown::HashMap;
use isopass_ir::def::Verdict;
use isopass_ir::{Block, Body, Op, Value};
use isopass_runtime::{Rewrite, Task};
use smallvec::SmallVec;

use super::buffers::{BufferId, Home};
use super::decide::Decider;
use super::{BlockKind, BlockStep, Conflict, Decision, Position, UseId, Visit};
use crate::bufferize::IN_PLACE;
use crate::bufferize::interface::{Access, Behavior, Control, Loop, Origin, Sharing};
use crate::bufferize::types::is_tensor;

static HAND_OVER: Rewrite = Rewrite::new(IN_PLACE, "hand-over-in-place");

/// An op whose regions are being decided.
#[derive(Default)]
pub(super) struct OpenOp {
    /// The root has none.
    at: Option<Position>,
    /// The positions of the terminators that have left its regions.
    exits: SmallVec<[Position; 2]>,
    /// The buffers that become one at the end of the current region.
    to_merge: Vec<(BufferId, BufferId)>,
    /// The current block of the innermost region that has several.
    pub(super) branching_block: Option<Block>,
    has_other_branches: bool,
    is_parallel: bool,
}

impl<'a> Decider<'a> {
    fn innermost(&mut self) -> &mut OpenOp {
        self.open.last_mut().expect("the root stays open")
    }

    fn owner(&self) -> Option<&'a Visit> {
        self.open.last()?.at.map(|at| self.schedule.visit(at))
    }

    /// The home that the op at a position gets for an operand.
    fn given_at(&self, at: Position, operand: usize) -> Option<Home> {
        self.schedule.use_of(self.schedule.visit(at), operand).map(|id| self.given[id])
    }

    pub(super) fn open(&mut self, visit: &Visit, at: Position) {
        let is_parallel = self.options.check_parallel_regions
            && match &visit.behavior.control {
                Control::Unknown => true,
                Control::Choice => false,
                Control::Loop(shape) => shape.is_parallel,
            };
        self.parallel_since.extend(is_parallel.then_some(at));
        self.open.push(OpenOp { at: Some(at), is_parallel, ..OpenOp::default() });
        for id in visit.uses.clone().filter(|&id| self.schedule.uses[id].access.writes) {
            self.lend(self.given[id], visit.end, at);
        }
    }

    fn lend(&mut self, home: Home, until: Position, borrower: Position) {
        let buffer = self.buffers.get_mut(home.buffer);
        buffer.lent = buffer.lent.max(Some((until, borrower)));
    }

    pub(super) fn enter_block(&mut self, body: &Body, step: &BlockStep, at: Position) {
        let outer = self.open.iter().nth_back(1).and_then(|outer| outer.branching_block);
        let has_siblings = step.kind != BlockKind::Entry || !step.successors.is_empty();
        self.innermost().branching_block = if has_siblings { Some(step.block) } else { outer };
        if let Some(owner) = self.owner()
            && step.kind == BlockKind::Entry
            && matches!(owner.behavior.control, Control::Choice)
        {
            self.innermost().has_other_branches = true;
            self.other_branches.push((step.end_of_region, owner.end));
        }
        for (number, &argument) in body.args(step.block).iter().enumerate() {
            if !is_tensor(body, argument) {
                continue;
            }
            let incoming = self.incoming.remove(&argument).unwrap_or_default();
            let home = match step.kind {
                BlockKind::Entry => self.home_on_entry(body, step, number, at),
                BlockKind::Join => Some(self.buffers.one_of(at, &incoming)),
                BlockKind::Header => {
                    let home = self.buffers.add(at, true);
                    self.innermost().to_merge.extend(incoming.iter().map(|it| (it.buffer, home.buffer)));
                    Some(home)
                }
                BlockKind::Unknown => None,
            };
            let home = home.unwrap_or_else(|| self.buffers.add(at, false));
            self.settle(argument, home);
        }
    }

    /// The home of an argument of an entry block, if anything is known of it.
    fn home_on_entry(&mut self, body: &Body, step: &BlockStep, number: usize, at: Position) -> Option<Home> {
        let Some(owner) = self.owner() else {
            return self.boundary.map(|boundary| self.buffers.add(at, boundary.is_writable[number]));
        };
        let (shape, start) = (owner.behavior.as_loop()?, self.innermost().at?);
        if at != start + 1 {
            let test = *self.innermost().exits.first()?;
            return self.given_at(test, shape.first_forwarded? + number);
        }
        let init = self.given_at(start, shape.inits.start + number.checked_sub(shape.first_argument)?)?;
        let home = self.buffers.add_instead_of(at, init);
        let argument = body.args(step.block)[number];
        let is_inserted_into = |id: UseId| self.schedule.uses[id].access.is_pinned;
        if shape.is_parallel && !self.liveness.uses_of(argument).any(is_inserted_into) {
            // No pending read says that all of it is the loop's result.
            self.lend(home, owner.end, start);
        }
        Some(home)
    }

    pub(super) fn leave_region(&mut self) {
        for (a, b) in std::mem::take(&mut self.innermost().to_merge) {
            self.buffers.merge(a, b);
        }
        if std::mem::take(&mut self.innermost().has_other_branches) {
            self.other_branches.pop();
        }
    }

    pub(super) fn decide_exit(&mut self, task: &mut Task<'_>, body: &mut Body, visit: &Visit, at: Position) {
        self.innermost().exits.push(at);
        let (owner, start) = (self.owner(), self.innermost().at.unwrap_or(0));
        let is_latch = |owner: &Visit| {
            owner.behavior.as_loop().is_some()
                && body.region_of(visit.op) == body.regions(owner.op).last().copied()
        };
        if owner.is_some_and(is_latch) {
            visit.uses.clone().for_each(|id| self.decide_handover(task, body, id, start));
        } else if owner.is_none() && self.boundary.is_some_and(|boundary| boundary.is_assumed) {
            // Its callers count on being able to write to the results.
            for id in visit.uses.clone() {
                if !self.buffers.get_mut(self.given[id].buffer).is_writable {
                    self.carry_out(id, Some(Err(Conflict::ReadOnly)));
                }
            }
        }
    }

    fn decide_handover(&mut self, task: &mut Task<'_>, body: &mut Body, id: UseId, start: Position) {
        let op = self.schedule.user(id).op;
        let check = |_: &mut Body| self.check_handover(id, self.given[id], start).map(|()| Decision::InPlace);
        let outcome = task.rewrite(&HAND_OVER, body, op, check);
        self.carry_out(id, outcome);
    }

    pub(super) fn decide_branch(
        &mut self,
        task: &mut Task<'_>,
        body: &mut Body,
        visit: &Visit,
        at: Position,
    ) {
        let branch = body.info(visit.op).branch().expect("its role says so");
        let edges: Vec<_> = body.successors(visit.op).zip(branch.all_forwarded(body, visit.op)).collect();
        for (successor, operands) in edges {
            let (start, target) = self.schedule.block(successor);
            for (number, operand) in operands.enumerate() {
                let Some(id) = self.schedule.use_of(visit, operand) else { continue };
                let argument = body.args(successor)[number];
                if start < at {
                    self.decide_handover(task, body, id, start);
                    let pair = (self.given[id].buffer, self.home_of(argument).buffer);
                    self.innermost().to_merge.push(pair);
                    continue;
                }
                if target.kind == BlockKind::Header {
                    self.decide_write(task, body, id);
                    self.lend(self.given[id], target.end_of_region, at);
                }
                self.incoming.entry(argument).or_default().push(self.given[id]);
            }
        }
    }

    /// Gives homes to the results of an op whose regions are over.
    pub(super) fn close(&mut self, body: &Body, visit: &Visit) -> Verdict {
        let open = self.open.pop().expect("the op was opened");
        if open.is_parallel {
            self.parallel_since.pop();
        }
        match &visit.behavior.control {
            Control::Unknown => self.settle_results(body, visit, open.at.unwrap_or(0)),
            Control::Loop(shape) => self.close_loop(body, visit, shape, &open)?,
            Control::Choice => {
                for (number, result) in
                    body.results(visit.op).enumerate().filter(|&(_, it)| is_tensor(body, it))
                {
                    let yielded: SmallVec<[Home; 2]> =
                        open.exits.iter().filter_map(|&exit| self.given_at(exit, number)).collect();
                    let home = self.buffers.one_of(visit.end, &yielded);
                    self.settle(result, home);
                }
            }
        }
        Ok(())
    }

    fn close_loop(&mut self, body: &Body, visit: &Visit, shape: &Loop, open: &OpenOp) -> Verdict {
        let entry = body.entry_block(body.region(visit.op, 0)).expect("a loop has a block");
        let arguments = &body.args(entry)[shape.first_argument..];
        let (mut steady_places, mut to_merge) = (HashMap::new(), Vec::new());
        for (number, (init, &argument)) in shape.inits.clone().zip(arguments).enumerate() {
            let Some(init) = self.schedule.use_of(visit, init) else { continue };
            let carried = self.home_of(argument);
            let latch = open.exits.last().copied();
            let yielded = latch.and_then(|latch| self.given_at(latch, number)).unwrap_or(carried);
            let stems_from_it = self.buffers.root(yielded.buffer) == self.buffers.root(carried.buffer)
                || self.buffers.place(yielded.place).lineage == self.buffers.place(carried.place).lineage;
            if !stems_from_it && !self.options.allow_return_allocs_from_loops {
                let latch = latch.map_or(visit.op, |latch| self.schedule.visit(latch).op);
                let problem = format_args!(
                    "yields a tensor as operand #{number} that does not stem from the carried one"
                );
                let error = body.op_error(latch, problem);
                return Err(
                    error.with_note(body.loc(visit.op), "allow-return-allocs-from-loops permits this")
                );
            }
            self.plan.is_steady[init] = yielded.place == carried.place;
            if self.plan.is_steady[init] {
                steady_places.insert(carried.place, self.given[init].place);
            }
            to_merge.extend([self.given[init], yielded].map(|other| (carried.buffer, other.buffer)));
        }
        to_merge.into_iter().for_each(|(a, b)| self.buffers.merge(a, b));
        for (number, result) in body.results(visit.op).enumerate().filter(|&(_, it)| is_tensor(body, it)) {
            let home = match shape.first_forwarded {
                Some(first) => open.exits.first().and_then(|&test| self.given_at(test, first + number)),
                None => Some(self.home_of(arguments[number])),
            };
            let home = home.unwrap_or_else(|| self.buffers.add(visit.end, false));
            self.settle(
                result,
                Home { place: *steady_places.get(&home.place).unwrap_or(&home.place), ..home },
            );
        }
        Ok(())
    }

    /// What a call of the root does, once all its steps are decided.
    pub(super) fn behavior_of_function(&mut self, body: &Body, function: Op) -> Behavior {
        let ctx = body.ctx();
        let (_, results) = body.function_type(function).and_then(|ty| ctx.signature(ty)).unwrap_or_default();
        let arguments: &[Value] =
            body.entry_block(body.region(function, 0)).map_or(&[], |entry| body.args(entry));
        let mut behavior = Behavior::new(arguments.len(), results.len());
        let (mut arguments_in, mut argument_at) = (HashMap::<BufferId, Vec<usize>>::new(), HashMap::new());
        for (number, &argument) in arguments.iter().enumerate().filter(|&(_, &it)| is_tensor(body, it)) {
            let home = self.home_of(argument);
            let reads = self.liveness.of(argument).last_read.is_some();
            let writes = self.buffers.get_mut(home.buffer).last_write.is_some();
            behavior.operands[number] = Access { reads, writes, ..Access::default() };
            arguments_in.entry(self.buffers.root(home.buffer)).or_default().push(number);
            argument_at.insert(home.place, number);
        }
        let exits = self.innermost().exits.clone();
        let homes: Vec<Home> = (0..results.len())
            .map(|number| {
                let returned: Vec<Home> =
                    exits.iter().filter_map(|&exit| self.given_at(exit, number)).collect();
                self.buffers.one_of(0, &returned)
            })
            .collect();
        let mut first_result_in = HashMap::new();
        for (number, home) in homes.into_iter().enumerate() {
            let root = self.buffers.root(home.buffer);
            let same = argument_at.get(&home.place).filter(|&&it| body.ty(arguments[it]) == results[number]);
            behavior.results[number] = match same {
                Some(&argument) => Origin::Same(argument),
                None => {
                    let first = *first_result_in.entry(root).or_insert(number);
                    Origin::Shared(Box::new(Sharing {
                        operands: arguments_in.remove(&root).unwrap_or_default(),
                        earlier_result: (first != number).then_some(first),
                        is_writable: self.buffers.of_root(root).is_writable,
                    }))
                }
            };
        }
        behavior
    }
}

//! The ops of a function that matter to bufferization, in one list.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use isopass_dialects::{func, scf, tensor};
use isopass_ir::def::{Traits, Verdict};
use isopass_ir::limits::with_stack;
use isopass_ir::{Block, Body, Diagnostic, Loc, Op, Region, Type, Value};
use smallvec::SmallVec;

use super::Position;
use crate::bufferize::interface::{Access, Behavior, Bufferizable, Control};
use crate::bufferize::ops;
use crate::bufferize::table::Surroundings;
use crate::bufferize::types::{check_elements, is_tensor};

/// The number of a [`TensorUse`].
pub(in crate::bufferize) type UseId = usize;

/// The steps under one op. Each value is defined at an earlier step than it is used at.
#[derive(Default)]
pub(in crate::bufferize) struct Schedule {
    pub steps: Vec<Step>,
    /// In the order of the steps.
    pub uses: Vec<TensorUse>,
    /// The position of each block of the regions that have several.
    pub block_positions: HashMap<Block, Position>,
    /// The first and last position of each stretch that may run again.
    pub repeated: Vec<(Position, Position)>,
}

pub(in crate::bufferize) enum Step {
    Op(Visit),
    Block(BlockStep),
    EndOfRegion,
    /// Follows the regions of the op at this position.
    EndOfOp(Position),
}

pub(in crate::bufferize) struct Visit {
    pub op: Op,
    /// It outlasts the op.
    pub loc: Loc,
    pub role: Role,
    pub behavior: Behavior,
    pub uses: Range<UseId>,
    /// Where its results are defined: its own position, or that of its [`Step::EndOfOp`].
    pub end: Position,
}

#[derive(Clone, Copy)]
pub(in crate::bufferize) enum Role {
    Described(Bufferizable),
    Call,
    /// Leaves a region of a loop, a choice or the function.
    Exit,
    Branch,
    /// Keeps its tensors.
    Unknown,
}

pub(in crate::bufferize) struct BlockStep {
    pub block: Block,
    pub kind: BlockKind,
    /// The position behind its last step.
    pub end: Position,
    pub end_of_region: Position,
    pub successors: SmallVec<[Block; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::bufferize) enum BlockKind {
    Entry,
    /// Only earlier blocks branch to it.
    Join,
    /// It or a later block branches to it.
    Header,
    /// Its arguments stay tensors, since the branches of its region are not bufferized.
    Unknown,
}

/// An operand that is a tensor.
pub(in crate::bufferize) struct TensorUse {
    pub value: Value,
    pub at: Position,
    pub operand: usize,
    pub access: Access,
}

impl Schedule {
    /// Erases the blocks that cannot be reached, in which values may be used before they are defined.
    /// `has_exits` says that the root is a function whose signature changes.
    pub(in crate::bufferize) fn new(
        body: &mut Body,
        root: Op,
        has_exits: bool,
        around: Surroundings<'_>,
    ) -> Result<Self, Diagnostic> {
        let mut builder = Builder { schedule: Self::default(), body, around, checked: None };
        for region in builder.body.regions(root).to_vec() {
            builder.add_region(region, has_exits.then_some(root))?;
        }
        Ok(builder.schedule)
    }

    pub(in crate::bufferize) fn visit(&self, at: Position) -> &Visit {
        match &self.steps[at] {
            Step::Op(visit) => visit,
            _ => unreachable!("an op is at this position"),
        }
    }

    pub(in crate::bufferize) fn block(&self, block: Block) -> (Position, &BlockStep) {
        let at = self.block_positions[&block];
        match &self.steps[at] {
            Step::Block(step) => (at, step),
            _ => unreachable!("a block is at this position"),
        }
    }

    /// The use that an operand is, if it is a tensor.
    pub(in crate::bufferize) fn use_of(&self, visit: &Visit, operand: usize) -> Option<UseId> {
        let found = self.uses[visit.uses.clone()].binary_search_by_key(&operand, |it| it.operand);
        found.ok().map(|number| visit.uses.start + number)
    }

    pub(in crate::bufferize) fn user(&self, id: UseId) -> &Visit {
        self.visit(self.uses[id].at)
    }
}

struct Builder<'a> {
    schedule: Schedule,
    body: &'a mut Body,
    around: Surroundings<'a>,
    /// The latest type whose elements were found to fit in a memref.
    checked: Option<Type>,
}

impl Builder<'_> {
    /// `owner` is the region's op, if that takes what the region's terminators give.
    fn add_region(&mut self, region: Region, owner: Option<Op>) -> Verdict {
        let Some(entry) = self.body.entry_block(region) else { return Ok(()) };
        let (first, has_several) = (self.schedule.steps.len(), self.body.next_block(entry).is_some());
        if !has_several {
            self.add_block(entry, BlockKind::Entry, owner, false)?;
            self.end_region(&[first]);
            return Ok(());
        }
        let blocks = order_blocks(self.body, region, entry);
        let is_followed = |op| {
            let has_no_edge = self.body.successors(op).is_empty();
            has_no_edge
                || (self.body.info(op).branch().is_some() && self.around.options.allows(self.body, op))
        };
        let follows_branches = blocks.iter().filter_map(|&block| self.body.last_op(block)).all(is_followed);
        let mut positions = Vec::with_capacity(blocks.len());
        for block in blocks {
            let kind = match (block == entry, follows_branches) {
                (true, _) => BlockKind::Entry,
                (false, true) => BlockKind::Join,
                (false, false) => BlockKind::Unknown,
            };
            positions.push(self.schedule.steps.len());
            self.schedule.block_positions.insert(block, self.schedule.steps.len());
            self.add_block(block, kind, owner, follows_branches)?;
            self.note_back_edges(block);
        }
        self.end_region(&positions);
        Ok(())
    }

    fn add_block(
        &mut self,
        block: Block,
        kind: BlockKind,
        owner: Option<Op>,
        follows_branches: bool,
    ) -> Verdict {
        let (at, last) = (self.schedule.steps.len(), self.body.last_op(block));
        let successors = last.into_iter().flat_map(|branch| self.body.successors(branch)).collect();
        self.schedule.steps.push(Step::Block(BlockStep {
            block,
            kind,
            end: 0,
            end_of_region: 0,
            successors,
        }));
        let mut next = self.body.first_op(block);
        while let Some(op) = next {
            next = self.body.next_op(op);
            let role = match (next, owner) {
                (None, _) if follows_branches && !self.body.successors(op).is_empty() => Some(Role::Branch),
                (None, Some(owner)) if is_exit(self.body, op, owner) => Some(Role::Exit),
                _ => None,
            };
            self.add_op(op, role)?;
        }
        let end = self.schedule.steps.len();
        if let Step::Block(step) = &mut self.schedule.steps[at] {
            step.end = end;
        }
        Ok(())
    }

    fn note_back_edges(&mut self, block: Block) {
        let (Some(branch), end) = (self.body.last_op(block), self.schedule.steps.len()) else { return };
        for successor in self.body.successors(branch) {
            let Some(&start) = self.schedule.block_positions.get(&successor) else { continue };
            self.schedule.repeated.push((start, end));
            if let Step::Block(BlockStep { kind: kind @ BlockKind::Join, .. }) =
                &mut self.schedule.steps[start]
            {
                *kind = BlockKind::Header;
            }
        }
    }

    fn end_region(&mut self, blocks: &[Position]) {
        let end = self.schedule.steps.len();
        for &at in blocks {
            if let Step::Block(block) = &mut self.schedule.steps[at] {
                block.end_of_region = end;
            }
        }
        self.schedule.steps.push(Step::EndOfRegion);
    }

    fn add_op(&mut self, op: Op, role: Option<Role>) -> Verdict {
        let body = &*self.body;
        let has_tensors = body.operands(op).chain(body.results(op)).any(|value| is_tensor(body, value));
        let is_entered =
            !body.regions(op).is_empty() && body.nested(op).is_none() && !is_plainly_scalar(body, op);
        if !has_tensors && !is_entered {
            return Ok(());
        }
        let (role, behavior) = self.describe(op, role)?;
        let (at, first_use, body) = (self.schedule.steps.len(), self.schedule.uses.len(), &*self.body);
        for (operand, value) in body.operands(op).enumerate().filter(|&(_, value)| is_tensor(body, value)) {
            self.schedule.uses.push(TensorUse { value, at, operand, access: behavior.operands[operand] });
        }
        let (uses, control) = (first_use..self.schedule.uses.len(), behavior.control.clone());
        self.schedule.steps.push(Step::Op(Visit { op, loc: body.loc(op), role, behavior, uses, end: at }));
        if is_entered || (!matches!(control, Control::Unknown) && !body.regions(op).is_empty()) {
            self.add_regions(op, at, &control)?;
        }
        Ok(())
    }

    fn add_regions(&mut self, op: Op, at: Position, control: &Control) -> Verdict {
        let owner = match control {
            Control::Unknown => None,
            Control::Loop(shape) if shape.is_parallel => None,
            _ => Some(op),
        };
        for number in 0..self.body.regions(op).len() {
            with_stack(|| self.add_region(self.body.region(op, number), owner))?;
        }
        let end = self.schedule.steps.len();
        self.schedule.steps.push(Step::EndOfOp(at));
        if let Step::Op(visit) = &mut self.schedule.steps[at] {
            visit.end = end;
        }
        if !matches!(control, Control::Choice) {
            self.schedule.repeated.push((at, end));
        }
        Ok(())
    }

    fn describe(&mut self, op: Op, role: Option<Role>) -> Result<(Role, Behavior), Diagnostic> {
        let (body, options) = (&*self.body, self.around.options);
        let mut behavior = Behavior::new(body.operands(op).len(), body.results(op).len());
        // A forall and the insertions into its shared tensors are bufferized together or not at all.
        let is_shared = body.is(op, scf::FORALL) || body.is(op, tensor::ParallelInsertSlice::KEY);
        let is_allowed = options.allows(body, op)
            && (!is_shared || ["scf", "tensor"].iter().all(|dialect| options.allows_dialect(dialect)));
        let role = if let Some(role) = role {
            role
        } else if let Some(model) = ops::interface_of(body, op).filter(|_| is_allowed) {
            (model.describe)(body, op, &mut behavior);
            Role::Described(model)
        } else if let Some(callee) = self.around.callee(body, op) {
            behavior = callee.behavior.clone();
            Role::Call
        } else {
            let has_tensors = body.operands(op).chain(body.results(op)).any(|value| is_tensor(body, value));
            // A terminator goes with the op around it, and a call with its callee.
            let is_excused = body.has_traits(op, Traits::TERMINATOR)
                || body.is(op, func::CALL)
                || body.is_dead(op)
                || !is_allowed;
            if has_tensors && !is_excused && !options.allow_unknown_ops {
                let error =
                    body.op_error(op, "was not bufferized: nothing tells what it does with its tensors");
                return Err(error.with_note(body.loc(op), "allow-unknown-ops leaves it as it is"));
            }
            describe_unknown(body, op, &mut behavior);
            return Ok((Role::Unknown, behavior));
        };
        for ty in body.operand_types(op).chain(body.result_types(op)) {
            if self.checked != Some(ty) && tensor::is_tensor(body.ctx(), ty) {
                check_elements(body.ctx(), ty).map_err(|problem| body.op_error(op, problem))?;
                self.checked = Some(ty);
            }
        }
        Ok((role, behavior))
    }
}

/// Any tensor that the op gives, takes into its regions or yields may lie in the buffer of an operand.
fn describe_unknown(body: &Body, op: Op, behavior: &mut Behavior) {
    let passes_tensors_on = body.results(op).any(|result| is_tensor(body, result))
        || !body.regions(op).is_empty()
        || body.next_op(op).is_none();
    behavior.operands.iter_mut().for_each(|access| access.keeps = passes_tensors_on);
    (0..behavior.results.len()).for_each(|result| behavior.gives_read_only(result));
}

fn is_exit(body: &Body, op: Op, owner: Op) -> bool {
    match body.is(owner, func::FUNC) {
        true => body.is(op, func::RETURN),
        false => body.has_traits(op, Traits::TERMINATOR) && body.successors(op).is_empty(),
    }
}

/// Whether one look shows that the op's only block has nothing to do with tensors, as holds for most payloads.
fn is_plainly_scalar(body: &Body, op: Op) -> bool {
    let &[region] = body.regions(op) else { return false };
    let is_scalar = |inner| {
        body.regions(inner).is_empty()
            && !body.operands(inner).chain(body.results(inner)).any(|value| is_tensor(body, value))
    };
    body.only_block(region).is_some_and(|block| body.ops(block).all(is_scalar))
}

/// The blocks in reverse post-order. The others are erased.
fn order_blocks(body: &mut Body, region: Region, entry: Block) -> Vec<Block> {
    let (mut order, mut seen, mut path) = (Vec::new(), HashSet::<Block>::from([entry]), vec![(entry, 0)]);
    while let Some((block, taken)) = path.last_mut() {
        // The last successor first, which keeps the body of a loop in front of its exit as a rule.
        let next = body.last_op(*block).and_then(|branch| {
            let successors = body.successors(branch);
            successors.get(successors.len().checked_sub(*taken + 1)?)
        });
        *taken += 1;
        match next {
            Some(next) if seen.insert(next) => path.push((next, 0)),
            Some(_) => {}
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    let unreachable: Vec<Block> = body.blocks(region).filter(|block| !seen.contains(block)).collect();
    body.erase_together(&[], &unreachable).expect("only unreachable blocks use what such blocks define");
    order.reverse();
    order
}

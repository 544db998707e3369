//! The verifier.
//!
//! Errors come in mlir-opt's order. For each isolated op: its ops from the outside in, each checked before and
//! after its regions, with the isolated ops in a region left to that second step; and then dominance.

mod control_flow;
mod definition;
mod flat;
mod hooks;
mod stretches;
mod symbols;
mod traits;

use std::cell::RefCell;

use smallvec::SmallVec;

use crate::definition::layout::Layout;
use crate::definition::{OpDef, OpInfo, Traits};
use crate::diagnostic::Verdict;
use crate::intern::{WordMap, Words};
use crate::jobs::{self, Job};
use crate::limits::with_stack;
use crate::{Block, Body, Diagnostic, FanOut, InOrder, Op, Ops, Region};

impl Body {
    /// Checks the op and all under it. There is more than one error if several isolated ops have one.
    ///
    /// A nested body that has not changed since it last passed is not checked again, but its symbol uses are.
    pub fn verify(&self, op: Op) -> Result<(), Vec<Diagnostic>> {
        self.verify_with(op, &InOrder)
    }

    /// Like [`Self::verify`], with a job for each nested body that needs checking.
    pub fn verify_with(&self, op: Op, fan_out: &dyn FanOut) -> Result<(), Vec<Diagnostic>> {
        if op == self.root() && self.is_verified() {
            return Ok(());
        }
        if self.has_nested() {
            let mut leaves = Vec::new();
            self.collect_leaves(op, |body| !body.is_verified(), &mut leaves);
            // A body that would keep the others waiting is left to the step below, which cuts it into jobs.
            let total: usize = leaves.iter().map(|body| body.op_count()).sum();
            leaves.retain(|body| !(body.is_large() && body.op_count() > total / 4));
            let inputs = leaves.into_iter().map(|body| (body.op_count() / 4 + 1, body));
            // Those that pass remember it, and the others are checked again below to report in order.
            let check = |body: &Body| _ = Verifier::new(body, &InOrder).unverified(body, body.root());
            jobs::map(fan_out, "verify", inputs, |body| Job::on(body), check).for_each(drop);
        }
        let mut verifier = Verifier::new(self, fan_out);
        let placed = if self.nested(op).is_some() { traits::check_place(self, op) } else { Ok(()) };
        verifier.note(placed).and_then(|()| verifier.isolated(op)).map_err(|Failed| verifier.errors)
    }

    /// Whether this body has passed the verifier, and neither it nor a nested one has changed since.
    #[inline]
    pub fn is_verified(&self) -> bool {
        self.verified.holds_at(|| self.changes().edits)
    }
}

/// The errors are in the verifier.
struct Failed;

/// Blocks that plainly dominate the one being visited, outermost first.
type Dominators = SmallVec<[Block; 8]>;

struct Verifier<'a> {
    body: &'a Body,
    fan_out: &'a dyn FanOut,
    errors: Vec<Diagnostic>,
    symbol_users: Vec<Op>,
    /// The ops with an operand that does not plainly follow its definition. Only they can break dominance or isolation.
    doubtful: Vec<Op>,
    /// For each block, the [rank](Body::rank_of_definition) below which what it defines is plainly visible from here.
    visible: Vec<u64>,
    /// For each block but an entry block, its number in the order of the visit. It is zero until then.
    turns: Vec<u32>,
    turn: u32,
    /// Whether a region may be cut into jobs.
    may_cut: bool,
    likeness: Words,
    sound: &'a RefCell<WordMap<()>>,
}

impl<'a> Verifier<'a> {
    fn new(body: &'a Body, fan_out: &'a dyn FanOut) -> Self {
        Self {
            body,
            fan_out,
            errors: Vec::new(),
            symbol_users: Vec::new(),
            doubtful: Vec::new(),
            visible: Vec::new(),
            turns: Vec::new(),
            turn: 0,
            may_cut: false,
            likeness: Words::default(),
            sound: body.ctx().sound_likenesses(),
        }
    }

    #[inline(always)]
    fn note(&mut self, verdict: Verdict) -> Result<(), Failed> {
        verdict.map_err(|error| {
            self.errors.push(error);
            Failed
        })
    }

    /// Checks an op that is isolated or outermost, and then dominance under it.
    #[inline]
    fn isolated(&mut self, op: Op) -> Result<(), Failed> {
        let (body, root) = self.body.resolve(op);
        if root == body.root() && body.is_verified() { Ok(()) } else { self.unverified(body, root) }
    }

    fn unverified(&mut self, body: &Body, root: Op) -> Result<(), Failed> {
        let mut inner = Verifier::new(body, self.fan_out);
        inner.visible = vec![0; body.block_slots()];
        inner.may_cut = body.is_large();
        let outcome = with_stack(|| inner.op(root, true))
            .and_then(|()| inner.note(control_flow::check_dominance(body, &inner.doubtful)));
        self.errors.append(&mut inner.errors);
        if root != body.root() {
            self.symbol_users.append(&mut inner.symbol_users);
        } else if outcome.is_ok() {
            body.verified.record(body.changes().edits, inner.symbol_users);
        }
        outcome
    }

    #[inline(always)]
    fn op(&mut self, op: Op, outermost: bool) -> Result<(), Failed> {
        let (body, info) = (self.body, self.body.info(op));
        if let (Some(def), Some(layout)) = (&info.def, info.layout(body.ctx())) {
            let verdict = self.check_definition(op, info, def, layout);
            self.note(verdict)?;
            if def.verify_symbol_uses.is_some() {
                self.symbol_users.push(op);
            }
            if body.regions(op).is_empty() && def.verify_regions.is_none() {
                return Ok(());
            }
        } else if body.regions(op).is_empty() {
            return Ok(());
        }
        self.regions(op, outermost)
    }

    #[inline(always)]
    fn check_definition(&mut self, op: Op, info: &OpInfo, def: &OpDef, layout: &Layout) -> Verdict {
        let body = self.body;
        // No two symbols are alike.
        if info.traits().contains(Traits::SYMBOL) || body.likeness(op, &mut self.likeness).is_none() {
            return definition::check(body, op, info, def, layout);
        }
        if self.sound.borrow().get(&self.likeness).is_some() {
            return definition::check_alike(body, op, def, layout);
        }
        definition::check(body, op, info, def, layout)?;
        self.sound.borrow_mut().insert(&self.likeness, ());
        Ok(())
    }

    #[inline(never)]
    fn regions(&mut self, op: Op, outermost: bool) -> Result<(), Failed> {
        let body = self.body;
        let (first_user, mut isolated) = (self.symbol_users.len(), Vec::new());
        if body.has_traits(op, Traits::SYMBOL_TABLE) {
            self.note(symbols::check_marks(body, op))?;
        }
        for &region in body.regions(op) {
            self.note(control_flow::check_region(body, op, region))?;
        }
        for &region in body.regions(op) {
            if !(self.may_cut && self.passes_in_stretches(op, region, &mut isolated)) {
                self.blocks_of(op, region, &mut isolated)?;
            }
        }
        let mut outcome = Ok(());
        for inner in isolated {
            let placed = if body.nested(inner).is_some() { traits::check_place(body, inner) } else { Ok(()) };
            outcome = outcome.and(self.note(placed).and_then(|()| self.isolated(inner)));
        }
        outcome?;
        if outermost && body.has_traits(op, Traits::ISOLATED) {
            self.note(control_flow::check_isolation(body, op, &self.doubtful))?;
        }
        if body.has_traits(op, Traits::SYMBOL_TABLE) {
            let users = self.symbol_users.split_off(first_user);
            self.note(symbols::check_table(body, op, &users, self.fan_out))?;
        }
        self.note(control_flow::check_edges(body, op))?;
        let hook = body.info(op).def.as_ref().and_then(|def| def.verify_regions.as_ref());
        self.note(hook.map_or(Ok(()), |check| check(body, op)))
    }

    #[inline(always)]
    fn blocks_of(&mut self, op: Op, region: Region, isolated: &mut Vec<Op>) -> Result<(), Failed> {
        let (body, mut dominators) = (self.body, Dominators::new());
        for block in body.blocks(region) {
            if body.prev_block(block).is_some() {
                self.drop_dominators_of(block, &mut dominators, |this, last| this.visible[last.index()] = 0);
            }
            self.note(control_flow::check_block_start(body, op, block))?;
            with_stack(|| self.ops_of(block, body.ops(block), isolated))?;
            self.note(control_flow::check_block_end(body, op, block))?;
            self.visible[block.index()] = u64::MAX;
            dominators.push(block);
        }
        dominators.into_iter().for_each(|block| self.visible[block.index()] = 0);
        Ok(())
    }

    /// Each of `dominators` dominates all the blocks that were visited since. It dominates `block` too if only those
    /// branch there. The first, the entry block, dominates any. This drops the rest.
    fn drop_dominators_of(
        &mut self,
        block: Block,
        dominators: &mut Dominators,
        mut dropped: impl FnMut(&mut Self, Block),
    ) {
        self.turns.resize(self.body.block_slots(), 0);
        let earliest = self.body.predecessors(block).map(|from| self.turns[from.index()]).min().unwrap_or(0);
        while let [_, .., last] = dominators[..]
            && self.turns[last.index()] > earliest
        {
            dropped(self, last);
            dominators.pop();
        }
        self.turn += 1;
        self.turns[block.index()] = self.turn;
    }

    fn ops_of(&mut self, block: Block, ops: Ops<'_>, isolated: &mut Vec<Op>) -> Result<(), Failed> {
        let body = self.body;
        for op in ops {
            self.visible[block.index()] = body.rank(op);
            if flat::is_plainly_valid(body, op, |block, rank| rank < self.visible[block.index()]) {
                continue;
            }
            if !body.operands(op).all(|value| self.plainly_visible(value)) {
                self.doubtful.push(op);
            }
            if body.is_plain(op) {
                self.op(op, false)?;
                continue;
            }
            if !body.successors(op).is_empty() && body.next_op(op).is_some() {
                return self.note(Err(body.op_error(op, "has successors, so it must end its block")));
            }
            let nested = body.nested(op).is_some();
            if nested || (body.has_traits(op, Traits::ISOLATED) && !body.regions(op).is_empty()) {
                // The table above asks a nested body for its symbol users when it meets the op among them.
                self.symbol_users.extend(nested.then_some(op));
                isolated.push(op);
            } else {
                self.op(op, false)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn plainly_visible(&self, value: crate::Value) -> bool {
        self.body.rank_of_definition(value).is_some_and(|(block, rank)| rank < self.visible[block.index()])
    }
}

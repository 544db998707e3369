//! `ownership-based-buffer-deallocation`: inserts a `bufferization.dealloc` wherever a buffer goes out of scope.
//!
//! A buffer is owned by the value that allocated it, for as long as control stays in the blocks that this value
//! dominates. On an edge that leaves them the buffer is freed, unless a memref that is passed along the edge is that
//! buffer. Then the argument or result which receives it becomes the owner, and an `i1` beside it says so:
//!
//! ```text
//! %r, %owns = scf.if %c {
//!   %a = memref.alloc()
//!   %b = memref.alloc()
//!   dealloc %b
//!   scf.yield %a, true        // %a is handed over
//! } else {
//!   scf.yield %outer, false   // whoever owns %outer is still in scope
//! }
//! dealloc %r if %owns
//! ```
//!
//! So no value that was defined before an owner refers to its buffer, and two owners hold the same buffer only if they
//! came into being together. Those two facts settle most questions of aliasing before the program runs.

mod flags;
mod release;

use flags::Flags;
use isopass_dialects::bufferization::{CloneBuffer, Dealloc};
use isopass_dialects::{cf, scf};
use isopass_ir::def::{Effects, Traits};
use isopass_ir::{Block, Body, Diagnostic, InsertPoint, Op, Rewriter, Value, WalkOrder};
use isopass_runtime::{Failure, PassCx, PassDef, PassOption, PassSetup, PipelineError};
use release::{Exit, Owned, Owner};

use crate::buffer_flow::{self, BufferFlow, CallResults, MANUAL, Origin, Position, Scope, edges, is_memref};

pub(super) const DYNAMIC_OWNERSHIP: PassOption<bool> = PassOption::new(
    "private-function-dynamic-ownership",
    "false",
    "Must be false: private functions return buffers as public ones do",
);

pub(super) fn check_options(setup: &PassSetup<'_>) -> Result<(), PipelineError> {
    match setup.get(&DYNAMIC_OWNERSHIP)? {
        true => Err(PipelineError::new("private-function-dynamic-ownership is not supported")),
        false => Ok(()),
    }
}

pub(super) fn pass() -> PassDef {
    let summary = "Inserts a `bufferization.dealloc` wherever a buffer goes out of scope";
    PassDef::new("ownership-based-buffer-deallocation", summary, |setup| check_options(setup).map(|()| run))
        .with_option(&DYNAMIC_OWNERSHIP)
        .with_class_name("OwnershipBasedBufferDeallocationPass")
        .body_local()
}

fn run(cx: &mut PassCx<'_>) -> Result<(), Failure> {
    for function in buffer_flow::functions(cx.body(), cx.anchor()) {
        let (task, body) = cx.split();
        if !check(body, function)? {
            continue;
        }
        let flags = Flags::add(body, function)?;
        let flow = BufferFlow::new(body, function, CallResults::Owned);
        let mut inserter = Inserter { body, function, flow: &flow, flags: &flags };
        for scopes in flow.regions() {
            inserter.region(scopes)?;
            task.check_cancelled()?;
        }
    }
    Ok(())
}

/// Refuses a function in which some op frees a memref, or might. It says whether the function has any memref.
fn check(body: &Body, function: Op) -> Result<bool, Diagnostic> {
    let mut has_memrefs = false;
    for op in buffer_flow::ops_of(body, function) {
        if !body.operands(op).chain(body.results(op)).any(|value| is_memref(body, value)) {
            continue;
        }
        has_memrefs = true;
        let problem = match body.own_effects(op) {
            _ if body.is(op, Dealloc::KEY) => "frees buffers already",
            Some(effects) if effects.contains(Effects::FREE) && body.attr(op, MANUAL).is_none() => {
                "frees a buffer already; remove it, or mark it and the allocation with \
                 'bufferization.manual_deallocation'"
            }
            None if !body.has_traits(op, Traits::CALL) && !body.has_traits(op, Traits::TERMINATOR) => {
                "has unknown effects on a memref, so the buffer cannot be freed safely"
            }
            _ => continue,
        };
        return Err(body.op_error(op, problem));
    }
    Ok(has_memrefs)
}

struct Inserter<'a> {
    body: &'a mut Body,
    function: Op,
    flow: &'a BufferFlow,
    flags: &'a Flags,
}

impl Inserter<'_> {
    fn region(&mut self, scopes: &[Scope]) -> Result<(), Diagnostic> {
        // The owners in scope, and for each dominator of the current block where its own start.
        let (mut owners, mut open) = (Vec::new(), Vec::<(usize, Position)>::new());
        for scope in scopes {
            owners.truncate(open.get(scope.depth).map_or(owners.len(), |&(first, _)| first));
            open.truncate(scope.depth);
            open.push((owners.len(), scope.start));
            let own = self.owners_in(scope.block)?;
            match self.body.terminator(scope.block).filter(|&last| !self.body.successors(last).is_empty()) {
                Some(branch) => {
                    owners.extend(self.free_those_that_end(scope, branch, own)?);
                    self.branch(branch, &owners, &open)?;
                }
                None => {
                    owners.extend(own);
                    self.leave(scope.block, &owners, open[0].1)?;
                }
            }
        }
        Ok(())
    }

    fn owners_in(&self, block: Block) -> Result<Vec<Owner>, Diagnostic> {
        let (body, flow) = (&*self.body, self.flow);
        let is_managed = |memref| is_memref(body, memref) && flow.buffer(memref).origin == Origin::Heap;
        let frees = |op| body.own_effects(op).is_some_and(|effects| effects.contains(Effects::FREE));
        if let Some(op) = body.ops(block).find(|&op| frees(op) && body.operands(op).any(is_managed)) {
            return Err(body.op_error(op, format_args!("frees a buffer whose allocation lacks '{MANUAL}'")));
        }
        let owner = |memref| {
            let buffer = flow.buffer(memref);
            let owned = match buffer.origin {
                Origin::Heap if buffer.base == memref => Owned::Always,
                _ => Owned::If(self.flags.of(memref).filter(|_| flow.family(memref).has_heap)?),
            };
            Some(Owner { memref, owned })
        };
        let defined = body.args(block).iter().copied().chain(body.ops(block).flat_map(|op| body.results(op)));
        Ok(defined.filter(|&value| is_memref(body, value)).filter_map(owner).collect())
    }

    /// Frees in front of a branch the block's buffers that no later block can use, and gives the other owners.
    fn free_those_that_end(
        &mut self,
        scope: &Scope,
        branch: Op,
        owners: Vec<Owner>,
    ) -> Result<Vec<Owner>, Diagnostic> {
        let (ending, lasting): (Vec<Owner>, Vec<Owner>) = owners.into_iter().partition(|owner| {
            let family = self.flow.family(owner.memref);
            !family.escapes && family.last_use.is_none_or(|(position, _)| position < scope.last)
        });
        let exit = Exit { owners: &ending, since: scope.start, passed: &[], is_return: false };
        self.release(branch, &exit).map(|_| lasting)
    }

    /// An edge ends the scopes of the blocks that do not strictly dominate its target.
    fn branch(&mut self, op: Op, owners: &[Owner], open: &[(usize, Position)]) -> Result<(), Diagnostic> {
        let successors: Vec<Block> = self.body.successors(op).collect();
        let ending = |to: Block| {
            let &(first, since) = open.get(self.flow.scope(to)?.depth)?;
            (first < owners.len()).then(|| (&owners[first..], since))
        };
        let endings: Vec<_> = successors.iter().map(|&to| ending(to)).collect();
        if endings.iter().all(Option::is_none) {
            return Ok(());
        }
        let ranges = edges::forwarded(self.body, op).ok_or_else(|| flags::unknown_branch(self.body, op))?;
        let mut lists: Vec<Vec<Value>> =
            ranges.into_iter().map(|range| self.body.operands(op).slice(range).collect()).collect();
        let mut departures = Vec::new();
        for (number, (&to, ending)) in successors.iter().zip(endings).enumerate() {
            let Some(ending) = ending else { continue };
            let is_shared = successors.len() > 1;
            let from = if is_shared {
                self.split_edge(op, number, to, &std::mem::take(&mut lists[number]))
            } else {
                op
            };
            departures.push((from, ending));
        }
        flags::set_forwarded(self.body, op, &lists);
        for (from, (owners, since)) in departures {
            self.hand_over(from, owners, since)?;
        }
        Ok(())
    }

    /// Gives an edge a block of its own, and gives that block's branch.
    fn split_edge(&mut self, op: Op, number: usize, to: Block, passed: &[Value]) -> Op {
        let (region, loc) = (self.body.region_of(op).expect("a branch is in a region"), self.body.loc(op));
        let block = self.body.add_block(region);
        self.body.set_successor(op, number, block);
        cf::Br::build(&mut Rewriter::new(self.body, InsertPoint::End(block), loc), passed, to).finish()
    }

    /// Handles a block that leaves its region.
    fn leave(&mut self, block: Block, owners: &[Owner], since: Position) -> Result<(), Diagnostic> {
        let parent = self.body.block_op(block).expect("the block is in a function");
        match self.body.terminator(block) {
            Some(last) if parent == self.function => self.give_to_caller(last, owners, since),
            _ if owners.is_empty() => Ok(()),
            Some(last) if self.flags.is_carried_by(parent) => self.hand_over(last, owners, since),
            Some(last) => {
                let (body, flow) = (&*self.body, self.flow);
                let used = body.walk(last, WalkOrder::Pre).filter(|&op| flow.reaches(body, op));
                let mut used = used.flat_map(|op| body.operands(op)).filter(|&it| is_memref(body, it));
                if used.any(|memref| flow.family(memref).has_heap && flow.buffer(memref).position >= since) {
                    let parent = body.op_name(parent);
                    let problem =
                        format_args!("needs a buffer of its region, and '{parent}' cannot take that over");
                    return Err(body.op_error(last, problem));
                }
                self.release(last, &Exit { owners, since, passed: &[], is_return: false }).map(drop)
            }
            None => {
                let (exit, loc) =
                    (Exit { owners, since, passed: &[], is_return: false }, self.body.loc(parent));
                let released =
                    exit.release(&mut Rewriter::new(self.body, InsertPoint::End(block), loc), self.flow);
                released.map(drop).map_err(|problem| self.body.op_error(parent, problem))
            }
        }
    }

    /// Ends the owners at a terminator with one list of passed values, and sets the flags at the end of that list.
    fn hand_over(&mut self, op: Op, owners: &[Owner], since: Position) -> Result<(), Diagnostic> {
        let passed: Vec<Value> = self.body.operands(op).filter(|&it| is_memref(self.body, it)).collect();
        let owned = self.release(op, &Exit { owners, since, passed: &passed, is_return: false })?;
        let rewriter = &mut Rewriter::before(self.body, op);
        for (owned, number) in owned.into_iter().zip(rewriter.operands(op).len() - passed.len()..) {
            if owned != Owned::Never {
                let flag = owned.value(rewriter);
                rewriter.set_operand(op, number, flag);
            }
        }
        Ok(())
    }

    /// The caller owns all that is returned, so a buffer that the function does not own is cloned.
    fn give_to_caller(&mut self, op: Op, owners: &[Owner], since: Position) -> Result<(), Diagnostic> {
        let (numbers, passed): (Vec<usize>, Vec<Value>) =
            self.body.operands(op).enumerate().filter(|&(_, it)| is_memref(self.body, it)).unzip();
        let owned = self.release(op, &Exit { owners, since, passed: &passed, is_return: true })?;
        let rewriter = &mut Rewriter::before(self.body, op);
        for ((number, memref), owned) in numbers.into_iter().zip(passed).zip(owned) {
            let ty = rewriter.ty(memref);
            let given = match owned {
                Owned::Always => continue,
                Owned::Never => CloneBuffer::build(rewriter, memref).result(ty).value(),
                Owned::If(flag) => {
                    let choice = scf::If::build_with_blocks(rewriter, flag, &[ty], true);
                    let arms = scf::If::new(rewriter, choice);
                    let (keeps, clones) =
                        (arms.then_yield(), arms.else_yield().expect("it has an else block"));
                    let clone = CloneBuffer::build(&mut rewriter.at(InsertPoint::Before(clones)), memref)
                        .result(ty)
                        .value();
                    rewriter.set_operands(keeps, &[memref]);
                    rewriter.set_operands(clones, &[clone]);
                    rewriter.result(choice, 0)
                }
            };
            rewriter.set_operand(op, number, given);
        }
        Ok(())
    }

    fn release(&mut self, before: Op, exit: &Exit<'_>) -> Result<Vec<Owned>, Diagnostic> {
        let released = exit.release(&mut Rewriter::before(self.body, before), self.flow);
        released.map_err(|problem| self.body.op_error(before, problem))
    }
}

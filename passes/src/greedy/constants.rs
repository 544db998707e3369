//! Constants: making them for folds, and keeping one of each at the top of an isolated op.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use isopass_ir::def::{OpName, Traits};
use isopass_ir::{Attr, Block, Body, Fold, Folded, InsertPoint, Loc, Op, OpSpec, Rewriter, Type, Value};
use isopass_runtime::{Rewrite, Task};
use smallvec::SmallVec;

use crate::tags;

static SHARE: Rewrite = Rewrite::new(tags::CSE, "share-constant");
static HOIST: Rewrite = Rewrite::new(tags::HOIST, "hoist-constant");

/// A constant's home, its op, its value and its type.
type Key = (Block, OpName, Attr, Type);

/// The constants that one sweep has met, by the entry block that they belong in.
#[derive(Default)]
pub(super) struct ConstantPool {
    known: HashMap<Key, Op>,
    /// The last one, if it is among the known ones at the start of its block.
    last_placed: Option<Op>,
    /// The last block that held a constant, and where its constants belong.
    last_home: Option<(Block, Block)>,
}

impl ConstantPool {
    pub(super) fn clear(&mut self, constants: usize) {
        self.known.clear();
        self.known.reserve(constants.min(1 << 10));
        (self.last_placed, self.last_home) = (None, None);
    }

    /// Replaces a constant with an equal one, or else moves it to the top. Says whether it is still there.
    ///
    /// A constant that serves several places, or has moved, loses its location.
    pub(super) fn take_in(&mut self, task: &mut Task<'_>, body: &mut Body, op: Op, root: Op) -> bool {
        let Some((key @ (home, ..), block)) = self.key(body, op, root).zip(body.block_of(op)) else {
            return true;
        };
        match self.known.entry(key) {
            Entry::Occupied(entry) => {
                let equal = *entry.get();
                let share = |body: &mut Body| {
                    body.set_loc(equal, Loc::UNKNOWN);
                    body.replace(op, &[body.result(equal, 0)]).is_ok()
                };
                task.rewrite(&SHARE, body, op, share) != Some(true)
            }
            Entry::Vacant(entry) => {
                let in_place =
                    block == home && body.prev_op(op).is_none_or(|prev| Some(prev) == self.last_placed);
                let hoist = |body: &mut Body| {
                    body.set_loc(op, Loc::UNKNOWN);
                    body.move_op(op, InsertPoint::Start(home)).is_ok()
                };
                if in_place || task.rewrite(&HOIST, body, op, hoist) == Some(true) {
                    entry.insert(op);
                    self.last_placed = if in_place { Some(op) } else { self.last_placed.or(Some(op)) };
                }
                true
            }
        }
    }

    /// Like [`Self::take_in`], once rewrites may have erased, changed or moved the known constants.
    pub(super) fn take_in_late(&mut self, task: &mut Task<'_>, body: &mut Body, op: Op, root: Op) -> bool {
        self.last_home = None;
        let Some(key @ (home, ..)) = self.key(body, op, root) else { return true };
        let known = self.known.get(&key).copied();
        if known == Some(op) {
            return true;
        }
        let is_at_home = |&it: &Op| body.has_op(it) && body.block_of(it) == Some(home);
        let Some(equal) = known.filter(is_at_home).filter(|&it| self.key(body, it, root) == Some(key)) else {
            self.known.remove(&key);
            return self.take_in(task, body, op, root);
        };
        let share = |body: &mut Body| {
            body.set_loc(equal, Loc::UNKNOWN);
            // A pattern may have built users above it.
            let on_top = body.move_op(equal, InsertPoint::Start(home));
            on_top.and_then(|()| body.replace(op, &[body.result(equal, 0)])).is_ok()
        };
        task.rewrite(&SHARE, body, op, share) != Some(true)
    }

    #[inline(always)]
    fn key(&mut self, body: &Body, op: Op, root: Op) -> Option<Key> {
        let (block, result) = (body.block_of(op)?, body.results(op).get(0)?);
        let value = body.constant(result)?;
        let home = match self.last_home {
            Some((last, home)) if last == block => home,
            _ => self.last_home.insert((block, home_of(body, block, root))).1,
        };
        Some((home, body.info(op).id(), value, body.ty(result)))
    }
}

/// The entry block of the nearest region whose op may be isolated, or is the root.
pub(crate) fn home_of(body: &Body, mut block: Block, root: Op) -> Block {
    while let Some(outer) =
        body.block_op(block).filter(|&op| op != root && !body.info(op).might_have(Traits::ISOLATED))
    {
        let Some(around) = body.block_of(outer) else { break };
        block = around;
    }
    body.block_region(block).and_then(|region| body.entry_block(region)).unwrap_or(block)
}

/// Folds an op, if it can be, and says whether it is gone.
#[inline(always)]
pub(crate) fn fold(body: &mut Body, op: Op) -> Option<bool> {
    fold_if(body, op, |_, _| true)
}

/// Like [`fold`], unless that would make a constant op which is not `welcome`.
#[inline(always)]
pub(crate) fn fold_if(body: &mut Body, op: Op, welcome: impl Fn(&Body, &OpSpec) -> bool) -> Option<bool> {
    let operands = body.operands(op);
    let found = match (operands.get(0), operands.get(1), operands.len()) {
        (Some(lhs), Some(rhs), 2) => body.fold(op, &[body.constant(lhs), body.constant(rhs)]),
        _ => body.fold(op, &body.constant_operands(op)),
    };
    match found {
        Fold::Replace(results) => replace(body, op, &results, welcome).map(|()| true),
        Fold::Update(edit) => {
            edit(body, op);
            Some(false)
        }
        _ => None,
    }
}

#[inline(never)]
fn replace(
    body: &mut Body,
    op: Op,
    results: &[Folded],
    welcome: impl Fn(&Body, &OpSpec) -> bool,
) -> Option<()> {
    let mut values = SmallVec::<[Value; 2]>::new();
    let mut constants = SmallVec::<[(usize, OpSpec); 1]>::new();
    for (old, folded) in body.results(op).zip(results) {
        values.push(match *folded {
            Folded::Value(new) => Some(new).filter(|&new| body.ty(new) == body.ty(old))?,
            Folded::Constant(attr) => {
                let (ctx, info) = (body.ctx(), body.info(op));
                constants.push((
                    values.len(),
                    info.dialect(ctx)?.materialize(ctx, attr, body.ty(old), body.loc(op))?,
                ));
                old
            }
        });
    }
    (results.len() == body.results(op).len()).then_some(())?;
    constants.iter().all(|(_, spec)| welcome(body, spec)).then_some(())?;
    let mut rewriter = Rewriter::before(body, op);
    for (number, spec) in &constants {
        let constant = rewriter.add(spec);
        values[*number] = rewriter.result(constant, 0);
    }
    rewriter.replace_op(op, &values);
    Some(())
}

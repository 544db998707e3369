//! Sparse conditional constant propagation.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use isopass_ir::def::{OpName, Traits};
use isopass_ir::{Attr, Block, Body, Fold, Folded, InsertPoint, Loc, Op, Rewriter, Type, Value};
use isopass_runtime::{Failure, PassCx, PassDef, Rewrite, Task};
use smallvec::SmallVec;

use crate::cse::ERASE_DEAD;
use crate::dataflow::{self, Derived, Facts, Lattice, Solution};
use crate::greedy::home_of;
use crate::tags;

static PROPAGATE: Rewrite = Rewrite::new(tags::PROPAGATE_CONSTANT, "propagate-constant");

pub(crate) fn pass() -> PassDef {
    let pass =
        PassDef::from_fn("sccp", "Replaces the values that are constant on every path that can run", |cx| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            let solution = dataflow::solve(task, body, anchor, fold)?;
            rewrite_bodies(cx, &solution)
        });
    pass.with_class_name("SCCP").optional().with_tags([tags::PROPAGATE_CONSTANT, tags::ERASE_DEAD])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Constness {
    /// The attribute, and the op that folded to it, whose dialect can make it into an op.
    Constant(Attr, OpName),
    Varying,
}

impl Lattice for Constness {
    fn unknown(_: &Body, _: Value) -> Self {
        Self::Varying
    }

    fn join(&self, other: &Self) -> Self {
        if self.constant() == other.constant() { *self } else { Self::Varying }
    }

    fn constant(&self) -> Option<Attr> {
        if let Self::Constant(value, _) = self { Some(*value) } else { None }
    }
}

#[inline]
fn fold(body: &Body, op: Op, operands: &[Constness], results: &mut Vec<Derived<Constness>>) {
    let info = body.info(op);
    let folded = match operands {
        _ if !info.can_fold() => return,
        [lhs, rhs] => body.fold(op, &[lhs.constant(), rhs.constant()]),
        _ => body.fold(op, &operands.iter().map(Lattice::constant).collect::<SmallVec<[_; 4]>>()),
    };
    if let Fold::Replace(all) = folded {
        results.extend(all.iter().map(|&folded| match folded {
            Folded::Value(value) => Derived::Same(value),
            Folded::Constant(value) => Derived::Fact(Constness::Constant(value, info.id())),
        }));
    }
}

fn rewrite_bodies(cx: &mut PassCx<'_>, solution: &Solution<Constness>) -> Result<(), Failure> {
    let (root, nested) = (cx.anchor(), cx.body().nested_ops(cx.anchor()));
    if !nested.is_empty() {
        cx.fan_out(&nested, |cx, _| rewrite_bodies(cx, solution))?;
    }
    let (task, body) = cx.split();
    if let Some(facts) = solution.of(body) {
        Replacer { root, facts, made: HashMap::new() }.run(task, body);
    }
    Ok(())
}

fn fold_partly(task: &mut Task<'_>, body: &mut Body, op: Op) {
    let patterns = body.info(op).patterns().iter().filter(|pattern| pattern.is_partial_fold());
    for pattern in patterns.cloned().collect::<Vec<_>>() {
        task.rewrite(&PROPAGATE, body, op, |body| pattern.apply(body, op));
    }
}

struct Replacer<'a> {
    root: Op,
    facts: &'a Facts<Constness>,
    /// The constants, by the entry block that holds them.
    made: HashMap<(Block, OpName, Attr, Type), Value>,
}

impl Replacer<'_> {
    /// New constants go in front of the ops that are yet to be visited, so no fact is read for a new value.
    fn run(&mut self, task: &mut Task<'_>, body: &mut Body) {
        let mut pending = Vec::new();
        self.push_blocks(body, self.root, &mut pending);
        while let Some(block) = pending.pop() {
            let (home, mut next) = (home_of(body, block, self.root), body.first_op(block));
            while let Some(op) = next {
                next = body.next_op(op);
                let results = body.results(op);
                if results.len() > 1 {
                    fold_partly(task, body, op);
                }
                let mut is_replaced = !results.is_empty();
                results.for_each(|value| is_replaced &= self.replace(task, body, home, op, value));
                let erase = |body: &mut Body| body.erase(op).is_ok();
                if !(is_replaced
                    && body.is_dead(op)
                    && task.rewrite(&ERASE_DEAD, body, op, erase) == Some(true))
                {
                    self.push_blocks(body, op, &mut pending);
                }
            }
            let owner = body.block_op(block).unwrap_or(self.root);
            for number in 0..body.args(block).len() {
                self.replace(task, body, home, owner, body.args(block)[number]);
            }
        }
    }

    #[inline]
    fn push_blocks(&self, body: &Body, op: Op, pending: &mut Vec<Block>) {
        for &region in body.regions(op) {
            pending.extend(body.blocks(region).rev().filter(|&block| self.facts.is_executable(block)));
        }
    }

    /// Says whether the uses of the value, a result or an argument under `op`, went to a constant.
    #[inline]
    fn replace(&mut self, task: &mut Task<'_>, body: &mut Body, home: Block, op: Op, value: Value) -> bool {
        let Some(&Constness::Constant(attr, maker)) = self.facts.get(value) else { return false };
        let change = |body: &mut Body| {
            let constant = self.constant(body, home, value, attr, maker)?;
            if constant != value {
                body.replace_uses(value, constant);
            }
            Some(constant)
        };
        task.rewrite(&PROPAGATE, body, op, change).flatten().is_some_and(|constant| constant != value)
    }

    /// The one constant of this kind at the top of `home`. If `value` is such a constant already, it moves there.
    fn constant(
        &mut self,
        body: &mut Body,
        home: Block,
        value: Value,
        attr: Attr,
        maker: OpName,
    ) -> Option<Value> {
        let (ctx, ty) = (body.ctx(), body.ty(value));
        let spec = ctx.op_info(maker).dialect(ctx)?.materialize(ctx, attr, ty, Loc::UNKNOWN)?;
        let entry = match self.made.entry((home, spec.name, attr, ty)) {
            Entry::Occupied(known) => return Some(*known.get()),
            Entry::Vacant(entry) => entry,
        };
        let reusable = body.defining_op(value).filter(|&op| {
            body.has_traits(op, Traits::CONSTANT) && body.info(op).id() == spec.name && body.is_plain(op)
        });
        let mut rewriter = Rewriter::new(body, InsertPoint::Start(home), Loc::UNKNOWN);
        let op = match reusable {
            Some(op) if rewriter.first_op(home) == Some(op) => op,
            Some(op) => rewriter.place(op),
            None => rewriter.add(&spec),
        };
        body.set_loc(op, Loc::UNKNOWN);
        Some(*entry.insert(body.result(op, 0)))
    }
}

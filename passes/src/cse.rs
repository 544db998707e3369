//! Common subexpression elimination.

use std::hash::{Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashTable};
use isopass_ir::def::{Effects, Traits};
use isopass_ir::limits::with_stack;
use isopass_ir::{Block, Body, DominatorTree, Loc, Op, Region, ValueDef};
use isopass_runtime::{PassDef, Rewrite, Statistic, Task};

use crate::equivalence::{equivalent, hash_kind};
use crate::tags;

const REPLACED: Statistic = Statistic::new("num-cse'd", "Ops that gave way to an equal one");
const DEAD: Statistic = Statistic::new("num-dce'd", "Ops that were dead already");
static REPLACE: Rewrite = Rewrite::new(tags::CSE, "cse");
pub(crate) static ERASE_DEAD: Rewrite = Rewrite::new(tags::ERASE_DEAD, "erase-dead");

pub(crate) fn pass() -> PassDef {
    let pass = PassDef::from_fn("cse", "Replaces ops with equal ones that dominate them", |cx| {
        let anchor = cx.anchor();
        let (task, body) = cx.split();
        eliminate_common_subexpressions(task, body, anchor);
        Ok(())
    });
    pass.with_class_name("CSE")
        .optional()
        .with_tags([tags::CSE, tags::ERASE_DEAD])
        .body_local()
        .with_statistic(REPLACED)
        .with_statistic(DEAD)
}

/// Replaces each op under `root` that repeats an earlier one, and erases those that it finds dead.
///
/// An op that only reads memory repeats an equal one in its block, if nothing in between may write.
pub fn eliminate_common_subexpressions(task: &mut Task<'_>, body: &mut Body, root: Op) {
    let known = HashTable::with_capacity(if root == body.root() { body.op_slots().min(1 << 16) } else { 0 });
    let mut cse = Cse {
        task,
        body,
        known,
        open: Vec::new(),
        barrier: 0,
        writes: 0,
        contents: HashMap::new(),
        unused: Vec::new(),
        replaced: 0,
    };
    cse.regions_of(root);
    let Cse { unused, replaced, .. } = cse;
    task.count(REPLACED, replaced);
    task.count(DEAD, (unused.len() as u64).saturating_sub(replaced));
    // As in MLIR, nothing is erased before the end, so dead ops still tell two regions apart.
    for op in unused {
        task.rewrite(&ERASE_DEAD, body, op, |body| body.erase(op).is_ok());
    }
}

struct Cse<'a, 't> {
    task: &'a mut Task<'t>,
    body: &'a mut Body,
    /// Entries of scopes that have closed stay until an equal op takes their place.
    known: HashTable<Known>,
    /// For each block that was entered, whether it dominates the current op.
    open: Vec<bool>,
    /// The first scope inside the nearest op that may be isolated.
    barrier: u32,
    /// How many ops that may write have been passed.
    writes: u32,
    /// For each op with regions that has been passed, a hash of all under it.
    contents: HashMap<Op, u64>,
    unused: Vec<Op>,
    replaced: u64,
}

#[derive(Clone, Copy)]
struct Known {
    op: Op,
    hash: u32,
    scope: u32,
    writes: u32,
}

/// The effects of some ops, or `None` if they are not known.
type Summary = Option<Effects>;

fn both(a: Summary, b: Summary) -> Summary {
    Some(a? | b?)
}

/// Spreads 32 bits over the 64 that the table wants.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Cse<'_, '_> {
    fn regions_of(&mut self, op: Op) -> Summary {
        let outer = self.barrier;
        if self.body.info(op).might_have(Traits::ISOLATED) || self.body.has_traits(op, Traits::QUALIFIES_OPS)
        {
            self.barrier = self.open.len() as u32;
        }
        let mut summary = Some(Effects::empty());
        for number in 0..self.body.regions(op).len() {
            summary = both(summary, with_stack(|| self.region(self.body.region(op, number))));
        }
        self.barrier = outer;
        if summary == Some(Effects::empty()) && self.body.block_of(op).is_some() {
            self.contents.insert(op, hash_contents(self.body, op, &self.contents));
        }
        summary
    }

    fn region(&mut self, region: Region) -> Summary {
        if let Some(block) = self.body.only_block(region) {
            let scope = self.open.len();
            let summary = self.block(block, self.body.is_graph_region(region));
            self.open[scope] = false;
            return summary;
        }
        let tree = DominatorTree::new(self.body, region);
        let (mut summary, mut dominators) = (Some(Effects::empty()), Vec::new());
        for (place, (block, end)) in tree.preorder().enumerate() {
            while let Some((scope, _)) = dominators.pop_if(|(_, end)| *end <= place) {
                self.open[scope] = false;
            }
            dominators.push((self.open.len(), end));
            summary = both(summary, self.block(block, false));
        }
        dominators.into_iter().for_each(|(scope, _)| self.open[scope] = false);
        let unreached = self.body.blocks(region).filter(|&block| !tree.is_reachable(block));
        unreached
            .flat_map(|block| self.body.ops(block))
            .fold(summary, |all, op| both(all, self.body.effects(op)))
    }

    fn block(&mut self, block: Block, in_graph: bool) -> Summary {
        let scope = self.open.len() as u32;
        self.open.push(true);
        let (mut summary, mut next) = (Some(Effects::empty()), self.body.first_op(block));
        while let Some(op) = next {
            next = self.body.next_op(op);
            let (traits, mut effects) = (self.body.info(op).traits(), self.body.own_effects(op));
            if !self.body.is_plain(op) {
                let inner = if self.body.nested(op).is_some() { None } else { self.regions_of(op) };
                effects =
                    if traits.contains(Traits::RECURSIVE_EFFECTS) { both(effects, inner) } else { effects };
            }
            summary = both(summary, effects);
            match effects {
                Some(effects) if !effects.contains(Effects::WRITE) => {
                    self.op(op, traits, effects, scope, in_graph)
                }
                _ => self.writes += 1,
            }
        }
        summary
    }

    #[inline(always)]
    fn op(&mut self, op: Op, traits: Traits, effects: Effects, scope: u32, in_graph: bool) {
        let body = &*self.body;
        if traits.intersects(Traits::TERMINATOR | Traits::SYMBOL) || effects.contains(Effects::FREE) {
            return;
        }
        if !body.has_used_result(op) {
            return self.unused.push(op);
        }
        let reads = effects == Effects::READ && !traits.contains(Traits::RECURSIVE_EFFECTS);
        if !(reads || effects.is_empty())
            || body.regions(op).iter().any(|&region| body.blocks(region).nth(1).is_some())
        {
            return;
        }
        // A read is looked for only in its own block, and anything else only inside the barrier.
        let (hash, earliest) = (
            hash(body, op, &self.contents, if reads { scope } else { self.barrier }),
            if reads { scope } else { self.barrier },
        );
        let new = Known { op, hash, scope, writes: self.writes };
        let same =
            |known: &Known| known.hash == hash && known.scope >= earliest && equivalent(body, known.op, op);
        match self.known.entry(widen(hash), same, |known| widen(known.hash)) {
            Entry::Vacant(entry) => drop(entry.insert(new)),
            Entry::Occupied(mut entry) => {
                let known = *entry.get();
                if !self.open[known.scope as usize]
                    || (reads && (known.scope, known.writes) != (scope, self.writes))
                {
                    *entry.get_mut() = new;
                } else {
                    self.replace(op, known.op, in_graph);
                }
            }
        }
    }

    fn replace(&mut self, op: Op, existing: Op, in_graph: bool) {
        let (known, contents, barrier) = (&self.known, &self.contents, self.barrier);
        // In a graph region a user may be in the table already, and must keep the operands it was hashed with.
        let is_known = |body: &Body, user: Op| {
            let hash = hash(body, user, contents, barrier);
            known.find(widen(hash), |known| known.hash == hash && equivalent(body, known.op, user)).is_some()
        };
        self.task.rewrite(&REPLACE, self.body, op, |body| {
            let values = body.results(existing).to_vec();
            body.note_replaced(op, &values);
            for (old, new) in body.results(op).zip(values) {
                match in_graph {
                    true => body.replace_uses_if(old, new, |body, found| !is_known(body, found.op)),
                    false => body.replace_uses(old, new),
                }
            }
            if body.loc(existing) == Loc::UNKNOWN {
                body.set_loc(existing, body.loc(op));
            }
        });
        if !self.body.has_used_result(op) {
            self.unused.push(op);
            self.replaced += 1;
        }
    }
}

#[inline(always)]
fn hash(body: &Body, op: Op, contents: &HashMap<Op, u64>, scope: u32) -> u32 {
    let mut hasher = hash_kind(body, op);
    let commutative = body.has_traits(op, Traits::COMMUTATIVE);
    let operands = body.operands(op).fold(u64::from(scope), |sum, value| {
        let spread = (value.index() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (if commutative { sum } else { sum.rotate_left(23) }).wrapping_add(spread ^ spread >> 29)
    });
    operands.hash(&mut hasher);
    if !body.is_plain(op) {
        (contents.get(&op), sum_of_captures(body, op)).hash(&mut hasher);
    }
    hasher.finish() as u32
}

/// Tells apart ops with the same operands and different regions, given the hashes of the ops in those.
///
/// A value from outside a block may be the op's own, one level up, and then differs between equal ops. So it
/// counts only by its kind: as what op defines it, or as which argument it is.
#[inline(never)]
fn hash_contents(body: &Body, op: Op, contents: &HashMap<Op, u64>) -> u64 {
    body.children(op).fold(0, |sum: u64, inner| {
        let mut hasher = hash_kind(body, inner);
        let origin = |value| match body.value_def(value) {
            ValueDef::Result(op, number) => hash_kind(body, op).finish().wrapping_add(number as u64),
            ValueDef::Argument(_, number) => number as u64,
            _ => 0,
        };
        body.operands(inner).map(origin).fold(0, u64::wrapping_add).hash(&mut hasher);
        (!body.is_plain(inner)).then(|| contents.get(&inner)).hash(&mut hasher);
        sum.rotate_left(5) ^ hasher.finish()
    })
}

/// The values from outside that the ops directly in the op's regions use.
#[inline(never)]
fn sum_of_captures(body: &Body, op: Op) -> usize {
    let outer =
        |inner| body.operands(inner).filter(move |&value| body.value_region(value) != body.region_of(inner));
    body.children(op).flat_map(outer).map(|value| value.index()).sum()
}

//! Fuses chosen producers into an op that exists, such as a loop.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use isopass_dialects::linalg::{Generic, Structured};
use isopass_dialects::scf::{For, Forall, InParallel};
use isopass_dialects::tensor::{DestinationStyle, Dim, ExtractSlice, ParallelInsertSlice, SliceInsertion};
use isopass_ir::{
    Body, InsertPoint, Mapping, NoMatch, Op, Rewriter, TypeList, Use, Value, ValueDef, WalkOrder, ensure,
};

use super::MAX_TILES;
use super::coverage::is_partition;
use super::producer::Fusible;
use crate::tiling::Tile;

/// An op that producers are fused into.
#[derive(Clone, Copy, Debug)]
pub struct Container {
    /// The op. An `scf.forall` is replaced when it gets a further result.
    pub op: Op,
    /// Whether it is an `scf.forall` whose threads are known to write each element of its outputs once. Sizes that
    /// were equal by the meaning of a tiled op cannot be seen to be so in its loop.
    pub partitions_outputs: bool,
}

impl Container {
    /// Computes the producers' results inside the op, for each use there, and gives the ops that do so. A slice becomes
    /// a tile of its producer, and any other use gets a copy of all of it. The producers stay, though they may be dead.
    ///
    /// # Errors
    /// A producer that could not be fused, and why. Those before it have been fused.
    pub fn fuse(&mut self, body: &mut Body, producers: &[Op]) -> Result<Vec<Op>, (Op, NoMatch)> {
        let mut waiting: HashMap<Op, usize> =
            producers.iter().copied().zip(0..producers.len()).rev().collect();
        // A producer may get its first use inside when another is fused.
        let mut candidates: BTreeSet<usize> = waiting.values().copied().collect();
        let mut fused = Vec::new();
        while let Some(number) = candidates.pop_first() {
            let producer = producers[number];
            let uses = self.uses_of(body, producer);
            if uses.is_empty() {
                continue;
            }
            self.fuse_uses(body, producer, uses, &mut fused).map_err(|reason| (producer, reason))?;
            waiting.remove(&producer);
            if fused.len() > MAX_TILES {
                return Err((producer, format!("it takes more than {MAX_TILES} tiles").into()));
            }
            let inputs = body.walk(producer, WalkOrder::Pre).flat_map(|op| body.operands(op));
            candidates.extend(inputs.filter_map(|input| waiting.get(&body.defining_op(input)?)));
        }
        match waiting.into_iter().min_by_key(|&(_, number)| number) {
            Some((producer, _)) => Err((producer, "the containing op does not use it".into())),
            None => Ok(fused),
        }
    }

    /// The uses by the op and inside it.
    fn uses_of(&self, body: &Body, producer: Op) -> Vec<Use> {
        let uses = body.results(producer).flat_map(|result| body.uses(result));
        uses.filter(|found| found.op == self.op || body.is_within(found.op, self.op)).collect()
    }

    fn fuse_uses(
        &mut self,
        body: &mut Body,
        producer: Op,
        uses: Vec<Use>,
        fused: &mut Vec<Op>,
    ) -> Result<(), NoMatch> {
        ensure(producer != self.op && !body.is_within(self.op, producer), "it holds the containing op")?;
        ensure(body.is_effect_free(producer), "it has effects")?;
        let (own, inner): (Vec<Use>, Vec<Use>) = uses.into_iter().partition(|found| found.op == self.op);
        for found in own {
            fused.extend(self.fuse_output(body, found.index)?);
        }
        let mut others = Vec::new();
        for found in inner {
            let is_slice = body.is(found.op, ExtractSlice::KEY) && found.index == ExtractSlice::SOURCE;
            match is_slice.then(|| Fusible::new(body, found.op, body.operand(found.op, found.index))) {
                Some(Ok(fusible)) => fused.push(self.fuse_slice(body, &fusible, found.op)),
                _ => others.push(found),
            }
        }
        fused.extend(others.into_iter().map(|found| copy_to_use(body, producer, found)));
        Ok(())
    }

    fn fuse_slice(&mut self, body: &mut Body, fusible: &Fusible, slice: Op) -> Op {
        let later_uses = self.later_uses(body, fusible, slice);
        if later_uses.is_empty() {
            let destination = carried_destination(body, fusible, slice);
            return fusible.fuse(body, destination).op;
        }
        let init = DestinationStyle::tied_init(body, fusible.result).expect("a generic has inits");
        let (shared, whole) = self.add_output(body, init);
        let fused = fusible.fuse(body, Some(shared));
        let (updates, place) = (Forall::new(body, self.op).terminator().block(), fusible.wanted.to_slice());
        let (loc, [offsets, sizes, strides]) = (body.loc(fused.op), place.lists());
        let rewriter = &mut Rewriter::new(body, InsertPoint::Start(updates), loc);
        SliceInsertion::build(
            rewriter,
            ParallelInsertSlice::KEY,
            fused.part,
            shared,
            offsets,
            sizes,
            strides,
        )
        .finish();
        later_uses.into_iter().for_each(|found| body.set_operand(found.op, found.index, whole));
        fused.op
    }

    /// The uses of a `generic` behind an `scf.forall`, if the tiles in that make up all of its result.
    fn later_uses(&self, body: &Body, fusible: &Fusible, slice: Op) -> Vec<Use> {
        let Some(forall) = Forall::of(body, self.op) else { return Vec::new() };
        let is_later = |found: &Use| {
            let mut around = body.ancestors(found.op);
            let beside = around.find(|&it| body.block_of(it) == body.block_of(self.op));
            beside.is_some_and(|it| body.is_before(self.op, it))
        };
        let uses: Vec<Use> = body.uses(fusible.result).filter(is_later).collect();
        let can_yield = !uses.is_empty()
            && body.is(fusible.producer, Generic::KEY)
            && body.block_of(slice) == Some(forall.block())
            && is_partition(forall, fusible.result, &fusible.wanted);
        if can_yield { uses } else { Vec::new() }
    }

    /// Replaces the `scf.forall` with one that has a further output. It gives the argument and the result for that.
    fn add_output(&mut self, body: &mut Body, init: Value) -> (Value, Value) {
        let this = Forall::new(body, self.op);
        let [starts, ends, steps] =
            [this.dynamic_lower_bound(), this.dynamic_upper_bound(), this.dynamic_step()];
        let outputs: Vec<Value> = this.outputs().chain([init]).collect();
        let types: TypeList = outputs.iter().map(|&output| body.ty(output)).collect();
        let (block, from, ty, loc) = (this.block(), this.region(), body.ty(init), body.loc(self.op));
        let (mapping, attrs) =
            (body.prop(self.op, Forall::MAPPING), body.discardable_attrs(self.op).to_vec());

        let rewriter = &mut Rewriter::before(body, self.op);
        let builder = Forall::build(rewriter, &starts, &ends, &steps, &outputs).results(types);
        let op = builder.prop(Forall::MAPPING, mapping).attrs(attrs).finish();
        let into = rewriter.region(op, 0);
        rewriter.take_blocks(from, into);
        let results = rewriter.results(op).to_vec();
        let (&added, kept) = results.split_last().expect("it has the new result");
        rewriter.replace_op(self.op, kept);
        self.op = op;
        (rewriter.add_arg(block, ty, loc), added)
    }

    /// Fuses the producer of an output of an `scf.forall` where the threads take their slices of it.
    fn fuse_output(&self, body: &mut Body, operand: usize) -> Result<Vec<Op>, NoMatch> {
        let outputs = Forall::of(body, self.op).map(|_| body.operand_range(self.op, Forall::OUTPUTS));
        let outputs =
            outputs.filter(|it| it.contains(&operand)).ok_or("it is an operand of the containing op")?;
        let (forall, result) = (Forall::new(body, self.op), body.operand(self.op, operand));
        let shared = forall.shared_outputs()[operand - outputs.start];
        let reads = |found: &Use| {
            let is_update =
                body.is(found.op, ParallelInsertSlice::KEY) && found.index == SliceInsertion::DEST;
            !is_update && !body.is(found.op, Dim::KEY)
        };
        let readers: Vec<Op> = body.uses(shared).filter(reads).map(|found| found.op).collect();
        let slices = readers.iter().filter(|&&reader| body.is(reader, ExtractSlice::KEY));
        let fusibles =
            slices.map(|&slice| Fusible::new(body, slice, result)).collect::<Result<Vec<_>, _>>()?;
        ensure(!fusibles.is_empty(), "the loop takes no slice of it")?;

        // What no thread writes must keep the producer's value, so then the loop still starts from that.
        let wanted = &fusibles[0].wanted;
        let is_all_written = readers.len() == 1
            && is_updated_at(body, shared, wanted)
            && (self.partitions_outputs || is_partition(forall, result, wanted));
        let init = DestinationStyle::tied_init(body, result).filter(|_| is_all_written);
        init.into_iter().for_each(|init| body.set_operand(self.op, operand, init));
        Ok(fusibles.iter().map(|fusible| fusible.fuse(body, init.map(|_| shared)).op).collect())
    }
}

/// Gives one use a copy of the producer of its own.
fn copy_to_use(body: &mut Body, producer: Op, found: Use) -> Op {
    let ValueDef::Result(_, number) = body.value_def(body.operand(found.op, found.index)) else {
        unreachable!("it is a use of the producer")
    };
    let updates = body.parent_op(found.op).filter(|&parent| body.is(parent, InParallel::KEY));
    let copy = Rewriter::before(body, updates.unwrap_or(found.op)).add_clone(producer, &mut Mapping::new());
    body.set_operand(found.op, found.index, body.result(copy, number));
    copy
}

/// What the loop around a slice carries in place of the producer's init, if the tile can work on that. This saves
/// a buffer.
fn carried_destination(body: &Body, fusible: &Fusible, slice: Op) -> Option<Value> {
    let init = DestinationStyle::tied_init(body, fusible.result)?;
    let around = body.parent_op(slice)?;
    let (carried, is_parallel) = match Forall::of(body, around) {
        Some(forall) => (forall.shared_outputs(), true),
        None => (For::of(body, around)?.iter_args(), false),
    };
    carried.iter().copied().find(|&argument| {
        let mut origins = std::iter::successors(Some(argument), |&it| initial_value(body, it));
        let holds_init = is_parallel && initial_value(body, argument) == Some(init);
        is_updated_at(body, argument, &fusible.wanted)
            && (holds_init || (origins.any(|it| it == init) && overwrites_init(body, fusible.result)))
    })
}

/// The operand that an `scf.for` or an `scf.forall` starts from for something that it carries.
fn initial_value(body: &Body, carried: Value) -> Option<Value> {
    let ValueDef::Argument(block, number) = body.value_def(carried) else { return None };
    let owner = body.block_op(block)?;
    match Forall::of(body, owner) {
        Some(forall) => forall.outputs().get(number.checked_sub(forall.rank())?),
        None => For::of(body, owner)?.init_args().get(number.checked_sub(1)?),
    }
}

/// Whether the loop puts something at just this place of what it carries.
fn is_updated_at(body: &Body, carried: Value, place: &Tile) -> bool {
    let mut updates = body.users(carried).filter_map(|user| SliceInsertion::of(body, user));
    updates.any(|update| {
        update.dest() == carried && Tile::of_slice(body, update.slice()).as_ref() == Some(place)
    })
}

/// Whether no element of a result depends on the init's.
fn overwrites_init(body: &Body, result: Value) -> bool {
    let ValueDef::Result(op, number) = body.value_def(result) else { return false };
    Structured::of(body, op).is_some_and(|this| {
        let init = this.init_numbers().start + number;
        !this.uses_element(init) && this.indexing_maps()[init].permutation().is_some()
    })
}

//! Fusing a `generic` with only parallel loops into the `generic` that reads its result.
//!
//! The producer's result map is a permutation, so each element of the result comes from one point of its loops. With
//! the result map `(i, j) -> (j, i)`, a consumer that reads `(a, b, c) -> (a, c)` needs the point `(c, a)`. An input
//! that the producer reads at `(i, j) -> (i)` is then read at `(a, b, c) -> (c)`.

use isopass_dialects::affine;
use isopass_dialects::linalg::{Generic, Index, Structured};
use isopass_dialects::shaped::index_value;
use isopass_ir::{
    AffineMap, Block, Body, Context, InsertPoint, MatchResult, MixedList, NoMatch, Op, Rewriter, Value,
    ValueDef, WalkOrder, ensure,
};

use super::{MOST_OPERANDS, MOST_PAYLOAD_OPS, has_one_use};
use crate::linalg::slots::{Signature, Slot, Slots, counter, counters};

/// Composing maps again and again could double their size each time.
const MOST_TERMS_IN_AN_INDEX: usize = 64;

struct Fusion {
    producer: Op,
    /// The number of the producer's result.
    result: usize,
    /// The consumer's argument for that result.
    element: Value,
    /// From a point of the consumer's loops to the point of the producer's that computes the element.
    point: AffineMap,
    signature: Signature,
}

pub(super) fn fuse_a_producer(rewriter: &mut Rewriter<'_>, consumer: Op) -> MatchResult {
    let mut reason = NoMatch::from("no input is the result of a generic op");
    ensure(rewriter.operands(consumer).len() <= MOST_OPERANDS, "the op has too many operands")?;
    for (number, input) in Generic::new(rewriter, consumer).inputs().to_vec().into_iter().enumerate() {
        if let ValueDef::Result(producer, result) = rewriter.value_def(input)
            && rewriter.is(producer, Generic::KEY)
        {
            match plan(rewriter, (producer, result), (consumer, number)) {
                Ok(fusion) => {
                    fuse(rewriter, consumer, &fusion);
                    return Ok(());
                }
                Err(obstacle) => reason = obstacle,
            }
        }
    }
    Err(reason)
}

fn plan(
    body: &Body,
    (producer, result): (Op, usize),
    (consumer, input): (Op, usize),
) -> Result<Fusion, NoMatch> {
    let (ctx, this) = (body.ctx(), Structured::new(body, producer));
    ensure(has_one_use(body, producer), "the producer has other uses")?;
    ensure(this.is_parallel(), "the producer has a reduction")?;
    ensure(
        !body.is_within(consumer, producer) && !body.is_within(producer, consumer),
        "the ops form a cycle",
    )?;
    let is_small = body.operands(producer).len() + body.operands(consumer).len() <= MOST_OPERANDS
        && body.walk_block(this.payload(), WalkOrder::Pre).nth(MOST_PAYLOAD_OPS).is_none();
    ensure(is_small, "the fused op would be too large")?;
    ensure(body.is_effect_free(producer), "the producer's payload has effects")?;

    let (inner, mut signature) = (Signature::of(body, producer), Signature::of(body, consumer));
    // An init whose old elements are read becomes an input. That is the same only if each is written once.
    let read_inits = inner.inits.iter().filter(|init| body.is_used(init.element));
    let is_written_once = |init: &Slot| is_permutation(init.map(ctx));
    ensure(
        is_written_once(&inner.inits[result]) && read_inits.clone().all(is_written_once),
        "the producer does not write each element once",
    )?;
    let (written, read) = (inner.inits[result].map(ctx), signature.inputs.remove(input));
    let point = match written.inverse_permutation().filter(|_| !written.is_identity()) {
        Some(inverse) => inverse.compose(read.map(ctx)),
        None => read.map(ctx).clone(),
    };
    let moved = inner.inputs.iter().chain(read_inits).map(|&slot| read_at(ctx, slot, &point));
    signature.inputs.insert_many(input, moved.collect::<Result<Slots, _>>()?);
    ensure(signature.is_valid(body), "the other operands do not give the sizes of the loops")?;
    Ok(Fusion { producer, result, element: read.element, point, signature })
}

fn is_permutation(map: &AffineMap) -> bool {
    map.is_identity() || map.permutation().is_some()
}

/// An operand of the producer as the consumer is to read it.
fn read_at(ctx: &Context, slot: Slot, point: &AffineMap) -> Result<Slot, NoMatch> {
    if point.is_identity() {
        return Ok(slot);
    }
    let (old, new) = (slot.map(ctx), slot.map(ctx).compose(point));
    for (old, new) in old.results().iter().zip(new.results()) {
        ensure(new.size() <= MOST_TERMS_IN_AN_INDEX, "an index would be too long")?;
        // `d0 + d1` at the point `(d0, 0)` is `d0`, which would claim that the loop runs over the whole dimension.
        ensure(
            new.as_dim().is_none() || old.as_dim().is_some(),
            "an operand would bound a loop that it exceeds",
        )?;
    }
    Ok(Slot { map: ctx.affine_map_attr(new), ..slot })
}

fn fuse(rewriter: &mut Rewriter<'_>, consumer: Op, fusion: &Fusion) {
    let counters =
        if fusion.point.is_identity() { Default::default() } else { counters(rewriter, fusion.producer) };
    let computed = rewriter.operand(Structured::new(rewriter, fusion.producer).terminator(), fusion.result);
    rewriter.replace_uses(fusion.element, computed);
    let emptied = join_payloads(rewriter, fusion.producer, consumer);
    fusion.signature.install(rewriter, consumer);
    rewriter.drop_block(emptied);
    rewriter.erase_op(fusion.producer);
    for (index, position) in counters {
        count_by_consumer(&mut Rewriter::before(rewriter, index), index, position, &fusion.point);
    }
    for description in [Generic::DOC, Generic::LIBRARY_CALL] {
        if rewriter.prop(consumer, description).is_some() {
            rewriter.set_prop(consumer, description, None);
        }
    }
}

/// Gives the consumer a payload with the ops of both, by moving those of the shorter one. The other block is left
/// empty, but its arguments are still in use.
fn join_payloads(rewriter: &mut Rewriter<'_>, producer: Op, consumer: Op) -> Block {
    let [first, second] = [producer, consumer].map(|op| Structured::new(rewriter, op).payload());
    let end = Structured::new(rewriter, producer).terminator();
    rewriter.erase_op(end);
    let (from, point) = if rewriter.block_len(first) < rewriter.block_len(second) {
        (first, InsertPoint::Start(second))
    } else {
        let [from, into] = [producer, consumer].map(|op| Generic::new(rewriter, op).region());
        rewriter.move_blocks(from, into, Some(second)).expect("the consumer is not within the producer");
        (second, InsertPoint::End(first))
    };
    let mut rewriter = rewriter.at(point);
    while let Some(inner) = rewriter.first_op(from) {
        rewriter.place(inner);
    }
    from
}

/// Has a `linalg.index` of the producer give the same number from the consumer's loops.
fn count_by_consumer(rewriter: &mut Rewriter<'_>, index: Op, position: usize, point: &AffineMap) {
    let expr = &point.results()[position];
    if let Some(position) = expr.as_dim() {
        return rewriter.set(index, Index::DIM, i64::from(position));
    }
    let counters: MixedList =
        (0..point.dims() as usize).map(|position| counter(rewriter, position)).collect();
    let number = affine::apply_map(rewriter, &point.with_results([expr.clone()]), &counters)[0];
    let value = index_value(rewriter, number);
    rewriter.replace_op(index, &[value]);
}

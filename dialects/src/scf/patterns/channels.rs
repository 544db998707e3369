//! Simplifies the values that go into, around and out of an op's regions.
//!
//! They go in *channels*. A channel is a row of *lanes*, each with one operand in each of its sources, and one
//! input in each of its sinks:
//!
//! | Op | Sources | Sinks |
//! | --- | --- | --- |
//! | `scf.if`, `scf.index_switch`, `scf.execute_region` | each `scf.yield` | the results |
//! | `scf.for` | the op, its `scf.yield` | the block's arguments, the results |
//! | `scf.while` | the op, its `scf.yield` | the arguments of `before` |
//! | | its `scf.condition` | the arguments of `after`, the results |

use std::collections::VecDeque;

use hashbrown::HashMap;
use isopass_ir::{Block, Body, MatchResult, NoMatch, Op, Pattern, Rewriter, Use, Value, ValueDef, ensure};
use smallvec::{SmallVec, smallvec};

use super::{Values, is_local, rebuild, replace_kept};
use crate::scf::{Condition, For, WHILE, While, YIELD, Yield, block_end};

/// Up to this many lanes, comparing each pair is quicker than hashing, and a chain of lanes may go one at a time.
const FEW_LANES: usize = 16;

/// The first two leave inputs unused, and the last removes those.
pub(in crate::scf) fn all() -> [Pattern; 3] {
    [
        Pattern::new("MakeRegionBranchOpSuccessorInputsDead", forward_invariants),
        Pattern::new("RemoveDuplicateSuccessorInputUses", merge_duplicates),
        Pattern::new("RemoveDeadRegionBranchOpSuccessorInputs", remove_dead),
    ]
}

struct Channel {
    lanes: usize,
    /// Each op that sends, with the number of its operand for lane 0.
    sources: SmallVec<[(Op, usize); 2]>,
    /// The block that receives, with the number of its argument for lane 0.
    block: Option<(Block, usize)>,
    /// The op whose results receive.
    results: Option<Op>,
}

type Channels = SmallVec<[Channel; 2]>;

impl Channel {
    /// Those of an op. It fails quickly for the many ops that pass no value.
    #[inline(always)]
    fn all_of(body: &Body, op: Op, least_lanes: usize) -> Result<Channels, NoMatch> {
        let (lanes, results, is_while) = (body.results(op).len(), Some(op), body.is(op, WHILE));
        let carried = if is_while { body.operands(op).len() } else { 0 };
        ensure(lanes.max(carried) >= least_lanes, "it passes too few values")?;
        let mut channels = Channels::new();
        if is_while {
            let this = While::new(body, op);
            let (before, after) = (this.before_block(), this.after_block());
            let sources = smallvec![(op, While::INITS), (this.terminator(), Yield::RESULTS)];
            channels.push(Self { lanes: carried, sources, block: Some((before, 0)), results: None });
            let sources = smallvec![(this.test().op, Condition::ARGS)];
            channels.push(Self { lanes, sources, block: Some((after, 0)), results });
        } else if let Some(this) = For::of(body, op) {
            let block = this.block();
            let sources = smallvec![(op, For::INIT_ARGS), (block_end(body, block), Yield::RESULTS)];
            channels.push(Self { lanes, sources, block: Some((block, 1)), results });
        } else {
            let mut sources = SmallVec::new();
            for block in body.regions(op).iter().flat_map(|&region| body.blocks(region)) {
                let last = block_end(body, block);
                if body.is(last, YIELD) {
                    sources.push((last, Yield::RESULTS));
                } else {
                    let may_yield = !body.info(last).is_registered() && body.successors(last).is_empty();
                    ensure(!may_yield, "an unknown terminator may give its results")?;
                }
            }
            ensure(!sources.is_empty(), "it never yields")?;
            channels.push(Self { lanes, sources, block: None, results });
        }
        Ok(channels)
    }

    #[inline]
    fn sent<'a>(&'a self, body: &'a Body, lane: usize) -> impl Iterator<Item = Value> + 'a {
        self.sources.iter().map(move |&(source, first)| body.operand(source, first + lane))
    }

    /// The lane's argument and result.
    #[inline]
    fn inputs(&self, body: &Body, lane: usize) -> [Option<Value>; 2] {
        let argument = self.block.map(|(block, first)| body.args(block)[first + lane]);
        [argument, self.results.map(|op| body.result(op, lane))]
    }

    /// The lane in which an operand is sent, if it is.
    fn lane_of(&self, used: Use) -> Option<usize> {
        let &(_, first) = self.sources.iter().find(|&&(source, _)| source == used.op)?;
        used.index.checked_sub(first)
    }

    /// Gives the uses of the inputs of `lane` to those of `first`, and says whether there were any.
    fn merge(&self, body: &mut Body, lane: usize, first: usize) -> bool {
        let pairs = self.inputs(body, lane).into_iter().zip(self.inputs(body, first));
        pairs.filter(|&(input, original)| original.is_some_and(|it| redirect(body, input, it))).count() > 0
    }

    /// Merges each lane into the first that is sent the same.
    fn merge_few(&self, body: &mut Body) -> bool {
        let earlier = |lane| (0..lane).find(|&other| self.sent(body, other).eq(self.sent(body, lane)));
        let pairs: SmallVec<[_; 4]> =
            (1..self.lanes).filter_map(|lane| Some((lane, earlier(lane)?))).collect();
        pairs.into_iter().filter(|&(lane, first)| self.merge(body, lane, first)).count() > 0
    }

    /// Also merges the lanes that a merge makes equal, as along two chains of lanes that feed each other.
    fn merge_many(&self, body: &mut Body) -> bool {
        let mut firsts = HashMap::<Values, usize>::with_capacity(self.lanes);
        let (mut is_merged, mut changed) = (vec![false; self.lanes], false);
        let mut pending: VecDeque<usize> = (0..self.lanes).collect();
        while let Some(lane) = pending.pop_front() {
            if is_merged[lane] {
                continue;
            }
            let first = *firsts.entry(self.sent(body, lane).collect()).or_insert(lane);
            if first != lane && !is_merged[first] {
                let [argument, _] = self.inputs(body, lane);
                pending.extend(
                    argument.into_iter().flat_map(|it| body.uses(it)).filter_map(|it| self.lane_of(it)),
                );
                changed |= self.merge(body, lane, first);
                is_merged[lane] = true;
            }
        }
        changed
    }
}

/// What can arrive in a lane, following the lanes that feed it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrivals {
    Nothing,
    One(Value),
    Several,
}

impl Arrivals {
    #[inline]
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

/// What arrives in each lane of the channels, numbered one after another.
///
/// In `for iter_args(%a = %x, %b = %x, %c = %x) { yield %b, %a, %y }`, each lane is sent `%x` directly, and the last
/// also `%y`. Lanes 0 and 1 feed each other, which adds nothing new. So `%x` alone arrives in those two, and several
/// values in lane 2.
fn arrivals(body: &Body, channels: &[Channel]) -> SmallVec<[Arrivals; 8]> {
    let lane_of = |value| {
        let ValueDef::Argument(owner, number) = body.value_def(value) else { return None };
        let place =
            channels.iter().position(|channel| channel.block.is_some_and(|(block, _)| block == owner))?;
        let earlier: usize = channels[..place].iter().map(|channel| channel.lanes).sum();
        Some(earlier + number.checked_sub(channels[place].block?.1)?)
    };
    let mut all = SmallVec::<[Arrivals; 8]>::new();
    // Each pair is a lane, and one to which its argument is sent.
    let mut feeds = SmallVec::<[(usize, usize); 8]>::new();
    for channel in channels {
        for lane in 0..channel.lanes {
            let mut direct = Arrivals::Nothing;
            for value in channel.sent(body, lane) {
                match lane_of(value) {
                    Some(from) => feeds.push((from, all.len())),
                    None => direct = direct.and(Arrivals::One(value)),
                }
            }
            all.push(direct);
        }
    }
    // A lane changes at most twice, so this is linear but for the sort.
    feeds.sort_unstable();
    let mut pending = feeds.clone();
    while let Some((from, to)) = pending.pop() {
        let joined = all[to].and(all[from]);
        if std::mem::replace(&mut all[to], joined) != joined {
            let start = feeds.partition_point(|feed| feed.0 < to);
            pending.extend(feeds[start..].iter().copied().take_while(|feed| feed.0 == to));
        }
    }
    all
}

/// Gives the uses of an input to `value`, and says whether it had any.
#[inline]
fn redirect(body: &mut Body, input: Option<Value>, value: Value) -> bool {
    let Some(input) = input.filter(|&input| input != value && body.is_used(input)) else { return false };
    body.replace_uses(input, value);
    true
}

/// An input at which only one outer value ever arrives is that value.
fn forward_invariants(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let channels = Channel::all_of(rewriter, op, 1)?;
    let lanes = channels.iter().flat_map(|channel| (0..channel.lanes).map(move |lane| (channel, lane)));
    let mut changed = false;
    for ((channel, lane), arrived) in lanes.zip(arrivals(rewriter, &channels)) {
        if let Arrivals::One(value) = arrived
            && !is_local(rewriter, value, op)
        {
            for input in channel.inputs(rewriter, lane) {
                changed |= redirect(rewriter, input, value);
            }
        }
    }
    ensure(changed, "each used input gets several values, or an inner one")
}

fn merge_duplicates(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mut changed = false;
    for channel in &Channel::all_of(rewriter, op, 2)? {
        let merge = if channel.lanes <= FEW_LANES { Channel::merge_few } else { Channel::merge_many };
        changed |= merge(channel, rewriter);
    }
    ensure(changed, "no used input repeats another")
}

fn remove_dead(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let channels = Channel::all_of(rewriter, op, 1)?;
    let is_unused = |channel: &Channel, lane| {
        !channel.inputs(rewriter, lane).into_iter().flatten().any(|input| rewriter.is_used(input))
    };
    let has_unused = |channel: &Channel| (0..channel.lanes).any(|lane| is_unused(channel, lane));
    ensure(channels.iter().any(has_unused), "each lane has a used input")?;
    let unused = |channel: &Channel| (0..channel.lanes).map(|lane| is_unused(channel, lane)).collect();
    let mut dead = Dead { lanes: channels.iter().map(unused).collect(), ops: Vec::new() };
    if channels.iter().any(|channel| channel.lanes > FEW_LANES && channel.block.is_some()) {
        dead.spread(rewriter, op, &channels);
    }
    let losing = || channels.iter().zip(&dead.lanes).filter(|(_, dead)| dead.contains(&true));
    losing().for_each(|(channel, dead)| stop_sending(rewriter, channel, dead));
    dead.ops.iter().for_each(|&op| rewriter.erase_op(op));
    // The channel to the results comes last, because it replaces the op.
    losing().for_each(|(channel, dead)| remove_inputs(rewriter, channel, dead));
    Ok(())
}

/// What can go from an op.
struct Dead {
    /// For each channel, whether each of its lanes is dead.
    lanes: SmallVec<[SmallVec<[bool; 16]>; 2]>,
    /// Ops in its regions that only dead lanes need, each before those that it uses.
    ops: Vec<Op>,
}

impl Dead {
    /// Adds all that only the dead lanes use. Removing a chain of lanes one at a time would take quadratic time.
    ///
    /// In `%r:2 = for iter_args(%a, %b) { %t = negate %a; yield %x, %t }` with no result used, lane 1 is dead at
    /// first. It holds the last use of `%t`, which holds the last use of `%a`, so lane 0 is dead too.
    fn spread(&mut self, body: &Body, op: Op, channels: &[Channel]) {
        let mut released: Vec<Value> = Vec::new();
        for (channel, dead) in channels.iter().zip(&self.lanes) {
            released.extend(
                (0..channel.lanes).filter(|&lane| dead[lane]).flat_map(|lane| channel.sent(body, lane)),
            );
        }
        let mut uses_left = HashMap::<Value, usize>::new();
        while let Some(value) = released.pop() {
            if !is_local(body, value, op) {
                continue;
            }
            let left = uses_left.entry(value).or_insert_with(|| body.uses(value).count());
            *left -= 1;
            if *left > 0 {
                continue;
            }
            match body.value_def(value) {
                ValueDef::Result(maker, _) => {
                    let is_spent = |result| !body.is_used(result) || uses_left.get(&result) == Some(&0);
                    if body.regions(maker).is_empty()
                        && body.results(maker).all(is_spent)
                        && body.is_removable(maker)
                    {
                        self.ops.push(maker);
                        released.extend(body.operands(maker));
                    }
                }
                ValueDef::Argument(owner, number) => {
                    for (channel, dead) in channels.iter().zip(&mut self.lanes) {
                        if let Some((_, first)) = channel.block.filter(|&(block, _)| block == owner)
                            && let Some(lane) = number.checked_sub(first).filter(|&lane| lane < channel.lanes)
                            && channel.results.is_none_or(|op| !body.is_used(body.result(op, lane)))
                        {
                            dead[lane] = true;
                            released.extend(channel.sent(body, lane));
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether an operand or an argument of this number lies in a dead lane, if lane 0 has the number `first`.
fn is_in(dead: &[bool], number: usize, first: usize) -> bool {
    number.checked_sub(first).is_some_and(|lane| dead[lane])
}

fn stop_sending(rewriter: &mut Rewriter<'_>, channel: &Channel, dead: &[bool]) {
    for &(source, first) in &channel.sources {
        let kept = rewriter.operands(source).enumerate().filter(|&(number, _)| !is_in(dead, number, first));
        let kept: Values = kept.map(|(_, operand)| operand).collect();
        rewriter.set_operands(source, &kept);
    }
}

fn remove_inputs(rewriter: &mut Rewriter<'_>, channel: &Channel, dead: &[bool]) {
    if let Some((block, first)) = channel.block {
        rewriter.drop_args(block, |number| is_in(dead, number, first));
    }
    if let Some(op) = channel.results {
        let mut spec = rewriter.spec_of(op);
        spec.results = spec.results.iter().zip(dead).filter(|(_, dead)| !**dead).map(|(&ty, _)| ty).collect();
        let new = rebuild(rewriter, op, spec);
        replace_kept(rewriter, op, new, |lane| !dead[lane]);
    }
}

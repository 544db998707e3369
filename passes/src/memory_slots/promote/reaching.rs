//! Which value a slot holds in each block.

use std::collections::VecDeque;

use isopass_ir::{Block, Body, Op, Rewriter, SlotAllocation, SlotRole, Type, Value};

use super::flow::{Flow, UNREACHED};
use super::users::Access;

/// A block that gives the slot a value: it writes, or different values meet at its start.
struct Source {
    place: u32,
    is_meeting: bool,
    /// The nearest source that dominates it.
    above: Option<usize>,
    /// The last value that was written here so far, or else the block's new argument if it has one.
    value: Option<Value>,
}

/// Follows one slot while its accesses are replaced in order. A block gets an argument only when a read needs it.
#[derive(Default)]
pub(super) struct Reaching {
    slot: Option<(Op, Type, SlotAllocation)>,
    undefined: Option<Value>,
    sources: Vec<Source>,
    /// From each of these places up to the next, this is the nearest source at or above a block.
    nearest: Vec<(u32, Option<usize>)>,
    new_arguments: VecDeque<(Block, Value)>,
    writes: Vec<u32>,
}

impl Reaching {
    /// Starts on a slot, unless a block might need an argument that a branch cannot pass.
    pub(super) fn plan(
        &mut self,
        body: &Body,
        slot: (Op, Type, SlotAllocation),
        accesses: &[Access],
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let accesses = &accesses[..accesses.partition_point(|access| access.place != UNREACHED)];
        (self.slot, self.undefined) = (Some(slot), None);
        self.writes.clear();
        self.writes
            .extend(accesses.iter().filter(|it| !matches!(it.role, SlotRole::Read(_))).map(|it| it.place));
        self.writes.dedup();
        let source = |place, is_meeting| Source { place, is_meeting, above: None, value: None };
        self.sources.clear();
        self.sources.extend(self.writes.iter().map(|&place| source(place, false)));

        if accesses.chunk_by(|a, b| a.place == b.place).any(|block| !overwrites(&block[0])) {
            let top = top_write(accesses, flow).or_else(|| Some(flow.place(body.block_of(slot.0)?)))?;
            if self.writes.iter().any(|&place| place != top) {
                for place in flow.meeting_places(body, top, &self.writes) {
                    self.sources.push(flow.takes_arguments(body, place).then(|| source(place, true))?);
                }
                self.sources.sort_unstable_by_key(|source| (source.place, !source.is_meeting));
                self.sources.dedup_by_key(|source| source.place);
            }
        }
        self.nest_sources(flow);
        Some(())
    }

    fn nest_sources(&mut self, flow: &Flow<'_>) {
        self.nearest.clear();
        self.nearest.push((0, None));
        let mut open: Option<usize> = None;
        for number in 0..=self.sources.len() {
            let place = self.sources.get(number).map_or(UNREACHED, |source| source.place);
            while let Some(ended) = open.map(|it| &self.sources[it]).filter(|it| flow.end(it.place) <= place)
            {
                open = ended.above;
                self.nearest.push((flow.end(ended.place), open));
            }
            if let Some(source) = self.sources.get_mut(number) {
                source.above = open.replace(number);
                self.nearest.push((place, open));
            }
        }
    }

    #[inline]
    fn nearest_source(&self, place: u32) -> Option<usize> {
        self.nearest[self.nearest.partition_point(|&(start, _)| start <= place) - 1].1
    }

    /// What the slot holds in a block, behind the accesses that have been replaced.
    #[inline]
    pub(super) fn value(&mut self, body: &mut Body, place: u32, flow: &Flow<'_>) -> Value {
        let (allocation, ty, hooks) = self.slot.expect("a slot is planned");
        let mut next = self.nearest_source(place);
        while let Some(source) = next.map(|number| &mut self.sources[number]) {
            if source.value.is_none() && source.is_meeting {
                let block = flow.block(source.place);
                let argument = body.add_arg(block, ty, body.loc(allocation));
                self.new_arguments.push_back((block, argument));
                source.value = Some(argument);
            }
            match source.value {
                Some(value) => return value,
                None => next = source.above,
            }
        }
        *self.undefined.get_or_insert_with(|| (hooks.undefined)(&mut Rewriter::before(body, allocation), ty))
    }

    /// Notes the next write.
    pub(super) fn write(&mut self, place: u32, value: Value) {
        if let Some(number) = self.nearest_source(place) {
            self.sources[number].value = Some(value);
        }
    }

    /// An argument that was added, and that the branches to its block have yet to pass.
    pub(super) fn next_new_argument(&mut self) -> Option<(Block, Value)> {
        self.new_arguments.pop_front()
    }
}

fn overwrites(access: &Access) -> bool {
    matches!(access.role, SlotRole::Write(_))
}

/// The block of a write that dominates all other accesses. What the slot holds at its start matters to nobody.
fn top_write(accesses: &[Access], flow: &Flow<'_>) -> Option<u32> {
    let (first, last) = (accesses.first()?, accesses.last()?);
    (overwrites(first) && last.place < flow.end(first.place)).then_some(first.place)
}

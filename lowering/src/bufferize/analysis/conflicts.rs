//! Why an op cannot work in the buffer of its operand, and the pending reads that are no reason.

use isopass_dialects::shaped::Slice;
use isopass_ir::Value;

use super::buffers::{Buffer, Home, PlaceId};
use super::decide::Decider;
use super::{Position, UseId};

/// How many harmless reads are passed over, and how many views are looked through, before a write gives up.
const MAX_SEARCHED: usize = 256;
/// How many blocks are followed to see that a read cannot be reached.
const MAX_FOLLOWED_BLOCKS: usize = 64;

/// Why an operand gets a new buffer.
#[derive(Clone, Copy)]
pub(in crate::bufferize) enum Conflict {
    ReadLater(UseId),
    /// The slice would be destroyed by this write.
    OverwrittenLater(UseId),
    /// This later write has more use for the buffer.
    LeftTo(UseId),
    /// The loop or branch at this position carries the buffer.
    Lent(Position),
    ReadOnly,
    TakenTwice,
    SharedByThreads,
    FromOutsideLoop,
    NotAnalyzed,
    Skipped,
}

impl AsRef<str> for Conflict {
    fn as_ref(&self) -> &str {
        match self {
            Self::ReadLater(_) => "the write would destroy what is still to be read",
            Self::OverwrittenLater(_) => "it lies in a tensor that is written while it is still needed",
            Self::LeftTo(_) => "the buffer is left to a later write",
            Self::Lent(_) => "a loop carries the buffer",
            Self::ReadOnly => "the buffer is read-only",
            Self::TakenTwice => "another operand takes the same buffer",
            Self::SharedByThreads => "all threads would write to one buffer",
            Self::FromOutsideLoop => "the next iteration would write to a buffer from outside the loop",
            Self::NotAnalyzed => "the options ask for a copy before each write",
            Self::Skipped => "the decision was skipped",
        }
    }
}

impl Decider<'_> {
    /// Checks that the op of `write` may write to `home`.
    pub(super) fn check_write(&mut self, write: UseId, home: Home) -> Result<(), Conflict> {
        let at = self.schedule.uses[write].at;
        let root = self.buffers.root(home.buffer);
        let buffer = self.buffers.of_root(root);
        check_is_free(buffer, at)?;
        if self.parallel_since.last().is_some_and(|&start| buffer.since < start) {
            return Err(Conflict::SharedByThreads);
        }
        let mut from = (at, 0);
        for searched in 0.. {
            let Some(&(until, read)) = buffer.reads.range(from..).next() else { break };
            from = match self.end_of_other_branches(until) {
                _ if searched == MAX_SEARCHED => return Err(Conflict::ReadLater(read)),
                Some(end) => (end, 0),
                None if self.is_harmless(read, write, home.place) || self.is_out_of_reach(read) => {
                    (until, read + 1)
                }
                None => return Err(Conflict::ReadLater(read)),
            };
        }
        Ok(())
    }

    /// Checks that a buffer may go to the next iteration of the loop that starts at `start`, which will write to it.
    /// All that is defined in the loop is dead by then, so the buffer only has to be the loop's own.
    pub(super) fn check_handover(&mut self, id: UseId, home: Home, start: Position) -> Result<(), Conflict> {
        let buffer = self.buffers.get_mut(home.buffer);
        check_is_free(buffer, self.schedule.uses[id].at)?;
        if buffer.since < start { Err(Conflict::FromOutsideLoop) } else { Ok(()) }
    }

    /// If the position lies in a region that does not run when the current one does: the end of such regions.
    fn end_of_other_branches(&self, position: Position) -> Option<Position> {
        let outer = self.other_branches.partition_point(|&(start, _)| start > position);
        self.other_branches.get(outer).map(|&(_, end)| end).filter(|&end| position < end)
    }

    /// Whether the read lies in another block, to which no branches lead without defining its tensor anew. The exit
    /// of a loop reads the header's argument, but not the one that the body has written to.
    fn is_out_of_reach(&self, read: UseId) -> bool {
        let Some(current) = self.open.last().and_then(|open| open.branching_block) else { return false };
        let (reading, (start, step)) = (&self.schedule.uses[read], self.schedule.block(current));
        if self.liveness.uses[read].until > step.end_of_region || (start..step.end).contains(&reading.at) {
            return false;
        }
        let defined = self.liveness.of(reading.value).defined;
        let (mut reached, mut followed) = (vec![current], 0);
        while let Some(&block) = reached.get(followed) {
            followed += 1;
            let successors = &self.schedule.block(block).1.successors;
            if reached.len() + successors.len() > MAX_FOLLOWED_BLOCKS {
                return false;
            }
            for &next in successors {
                let (start, step) = self.schedule.block(next);
                if (start..step.end).contains(&defined) || reached.contains(&next) {
                    continue;
                }
                if (start..step.end).contains(&reading.at) {
                    return false;
                }
                reached.push(next);
            }
        }
        true
    }

    fn is_harmless(&self, read: UseId, write: UseId, written: PlaceId) -> bool {
        let (reading, writing) = (&self.schedule.uses[read], &self.schedule.uses[write]);
        if self.liveness.uses[read].until != reading.at {
            return false;
        }
        let read_place = self.home_of(reading.value).place;
        let insertion = self.schedule.visit(reading.at).behavior.insertion();
        if reading.at != writing.at {
            // An insertion does not need the part of its destination that it fills.
            let is_filled = |(slice, _, dest)| {
                let outwards =
                    std::iter::successors(Some(written), |&place| self.buffers.place(place).around);
                dest == reading.operand
                    && outwards.take(MAX_SEARCHED).any(|place| self.is_slice(place, slice, read_place))
            };
            return insertion.is_some_and(is_filled);
        }
        let is_in_lockstep =
            reading.access.lockstep.is_some() && reading.access.lockstep == writing.access.lockstep;
        let is_there_already =
            |(slice, source, _)| source == reading.operand && self.is_slice(read_place, slice, written);
        read == write
            || self.plan.decisions[read].conflict().is_some()
            || (is_in_lockstep && read_place == written)
            || insertion.is_some_and(is_there_already)
    }

    /// Whether `part` is just this slice of `whole`.
    fn is_slice(&self, part: PlaceId, slice: &Slice, whole: PlaceId) -> bool {
        let place = self.buffers.place(part);
        let taken = place.sliced_at.and_then(|at| self.schedule.visit(at).behavior.part.as_ref());
        place.around == Some(whole) && taken.is_some_and(|taken| taken.slice == *slice)
    }

    /// Of two writes to one tensor whose results are needed at once, one gets a new buffer. That should be the one
    /// whose result ends first, since the other may be what a loop yields or an insertion puts back.
    pub(super) fn check_rival(&self, write: UseId) -> Result<(), Conflict> {
        let Some(rival) = self.liveness.uses[write].rival else { return Ok(()) };
        let [ours, theirs] = [write, rival].map(|id| self.liveness.uses[id].occupied_until);
        let overwriting = &self.schedule.uses[rival];
        let mut operands = self.schedule.uses[self.schedule.user(rival).uses.clone()].iter();
        let overlaps = ours > overwriting.at
            || (ours == overwriting.at
                && operands.any(|it| {
                    it.access.lockstep.is_none() || it.access.lockstep != overwriting.access.lockstep
                }));
        if overlaps && theirs > ours { Err(Conflict::LeftTo(rival)) } else { Ok(()) }
    }

    /// If a slice is still needed when its tensor is written, copying the slice is cheaper than copying the tensor.
    /// This only looks ahead: a write checks for itself.
    pub(super) fn check_slice(&mut self, id: UseId, slice: Value) -> Result<(), Conflict> {
        let (whole, at) = (self.schedule.uses[id].value, self.schedule.uses[id].at);
        let Some(write) = self.liveness.of(whole).last_write else { return Ok(()) };
        let mut first_write = self.schedule.uses[write].at;
        let is_last_use = self.liveness.of(whole).last_read <= Some(first_write);
        let (slicing, writing) = (self.schedule.user(id), self.schedule.user(write));
        if let Some((filled, source, _)) = writing.behavior.insertion() {
            if slicing.behavior.part.as_ref().is_some_and(|taken| taken.slice == *filled) {
                return Ok(());
            }
            // The source may be computed right where it goes, which is written earlier then.
            let source = self.schedule.use_of(writing, source).map(|id| self.schedule.uses[id].value);
            if let Some((sliced, Some(update))) =
                source.and_then(|source| self.liveness.of(source).updated_slice)
                && sliced == whole
            {
                first_write = update;
            }
        }
        let is_needed = (at + 1..=self.liveness.of(slice).occupied_until).contains(&first_write);
        let is_writable = self.buffers.get_mut(self.home_of(whole).buffer).is_writable;
        if is_needed && is_last_use && is_writable { Err(Conflict::OverwrittenLater(write)) } else { Ok(()) }
    }
}

fn check_is_free(buffer: &Buffer, at: Position) -> Result<(), Conflict> {
    match buffer.lent {
        _ if !buffer.is_writable => Err(Conflict::ReadOnly),
        _ if buffer.last_write == Some(at) => Err(Conflict::TakenTwice),
        Some((until, borrower)) if at < until => Err(Conflict::Lent(borrower)),
        _ => Ok(()),
    }
}

//! Which tensors may overlap, and which are known to be the same or a slice of each other.

use std::collections::BTreeSet;

use super::{Position, UseId};

/// The tensors that may overlap have one buffer. Two ids may have become one: [`Buffers::root`] tells.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct BufferId(u32);

/// Tensors of one place are surely the same memory, element by element.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct PlaceId(u32);

/// Where a tensor lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Home {
    pub(super) buffer: BufferId,
    pub(super) place: PlaceId,
}

pub(super) struct Buffer {
    parent: BufferId,
    /// The earliest position at which a part of it comes into being.
    pub(super) since: Position,
    pub(super) is_writable: bool,
    pub(super) last_write: Option<Position>,
    /// Until when a loop has it, under another name, and the position of that loop's op.
    pub(super) lent: Option<(Position, Position)>,
    /// Each read with the position until which it is pending.
    pub(super) reads: BTreeSet<(Position, UseId)>,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The place that it lies in.
    pub(super) around: Option<PlaceId>,
    /// The position of the op that slices it out of that place.
    pub(super) sliced_at: Option<Position>,
    /// The place that it would lie in if nothing were copied.
    pub(super) lineage: PlaceId,
}

#[derive(Default)]
pub(super) struct Buffers {
    buffers: Vec<Buffer>,
    places: Vec<Place>,
}

impl Buffers {
    pub(super) fn add(&mut self, since: Position, is_writable: bool) -> Home {
        let buffer = BufferId(self.buffers.len() as u32);
        let reads = BTreeSet::new();
        self.buffers.push(Buffer { parent: buffer, since, is_writable, last_write: None, lent: None, reads });
        let place = PlaceId(self.places.len() as u32);
        self.places.push(Place { around: None, sliced_at: None, lineage: place });
        Home { buffer, place }
    }

    /// A new buffer that stands in for another.
    pub(super) fn add_instead_of(&mut self, since: Position, original: Home) -> Home {
        let home = self.add(since, true);
        self.places[home.place.0 as usize].lineage = self.place(original.place).lineage;
        home
    }

    pub(super) fn add_view(&mut self, of: Home, sliced_at: Option<Position>) -> Home {
        let place = PlaceId(self.places.len() as u32);
        self.places.push(Place { around: Some(of.place), sliced_at, lineage: self.place(of.place).lineage });
        Home { place, ..of }
    }

    /// The home of a tensor that is one of several. With none, it is never defined.
    pub(super) fn one_of(&mut self, at: Position, homes: &[Home]) -> Home {
        let Some(&first) = homes.first() else { return self.add(at, true) };
        let is_one_place = homes.iter().all(|home| home.place == first.place);
        let joint = if is_one_place { first } else { self.add_instead_of(at, first) };
        homes.iter().for_each(|home| self.merge(joint.buffer, home.buffer));
        joint
    }

    pub(super) fn place(&self, id: PlaceId) -> Place {
        self.places[id.0 as usize]
    }

    pub(super) fn root(&mut self, mut id: BufferId) -> BufferId {
        loop {
            let parent = self.buffers[id.0 as usize].parent;
            if parent == id {
                return id;
            }
            self.buffers[id.0 as usize].parent = self.buffers[parent.0 as usize].parent;
            id = parent;
        }
    }

    pub(super) fn get_mut(&mut self, id: BufferId) -> &mut Buffer {
        let root = self.root(id);
        &mut self.buffers[root.0 as usize]
    }

    /// The buffer of a [root](Self::root).
    pub(super) fn of_root(&self, root: BufferId) -> &Buffer {
        &self.buffers[root.0 as usize]
    }

    pub(super) fn merge(&mut self, a: BufferId, b: BufferId) {
        let roots = [self.root(a), self.root(b)].map(|root| root.0 as usize);
        let Ok([mut kept, mut absorbed]) = self.buffers.get_disjoint_mut(roots) else { return };
        // Moving the smaller set moves no read more than a logarithmic number of times.
        if kept.reads.len() < absorbed.reads.len() {
            std::mem::swap(&mut kept, &mut absorbed);
        }
        absorbed.parent = kept.parent;
        kept.since = kept.since.min(absorbed.since);
        kept.is_writable &= absorbed.is_writable;
        kept.last_write = kept.last_write.max(absorbed.last_write);
        kept.lent = kept.lent.max(absorbed.lent);
        kept.reads.extend(std::mem::take(&mut absorbed.reads));
    }
}

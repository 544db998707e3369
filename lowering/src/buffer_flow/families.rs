//! Sets of memrefs that can be joined, and the facts about each set.

use isopass_ir::Op;

use super::Position;

/// Names a family. Only its equality means something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FamilyId(u32);

/// What holds for some member of a family.
#[derive(Clone, Copy, Default)]
pub(crate) struct Family {
    /// It is a buffer that the function must free.
    pub(crate) has_heap: bool,
    /// It is one that the function must not free.
    pub(crate) has_unowned: bool,
    /// It may be a buffer that was not allocated in the function.
    pub(crate) has_outside: bool,
    /// It is stored in memory, or turned into something that is not followed, so it has uses that cannot be seen.
    pub(crate) escapes: bool,
    /// An op frees it.
    pub(crate) is_freed: bool,
    /// It is chosen at run time and may be a shifted view, so its address does not tell its allocation.
    pub(crate) has_shifted_choice: bool,
    /// The last op that uses a member, other than to free it.
    pub(crate) last_use: Option<(Position, Op)>,
    /// The first and the last position at which an edge of control flow delivers a member.
    pub(crate) arrivals: Option<(Position, Position)>,
}

impl Family {
    fn joined(self, other: Self) -> Self {
        let arrivals = self.arrivals.into_iter().chain(other.arrivals);
        Self {
            has_heap: self.has_heap || other.has_heap,
            has_unowned: self.has_unowned || other.has_unowned,
            has_outside: self.has_outside || other.has_outside,
            escapes: self.escapes || other.escapes,
            is_freed: self.is_freed || other.is_freed,
            has_shifted_choice: self.has_shifted_choice || other.has_shifted_choice,
            last_use: self.last_use.into_iter().chain(other.last_use).max_by_key(|&(position, _)| position),
            arrivals: arrivals.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
        }
    }
}

/// A union-find forest. The smaller tree goes under the larger, which keeps paths short.
#[derive(Default)]
pub(super) struct Families {
    members: Vec<Member>,
}

struct Member {
    parent: u32,
    size: u32,
    /// Current only at a root.
    family: Family,
}

impl Families {
    /// Adds a member with a family of its own, and gives its number.
    pub(super) fn add(&mut self) -> u32 {
        let number = self.members.len() as u32;
        self.members.push(Member { parent: number, size: 1, family: Family::default() });
        number
    }

    pub(super) fn id(&self, mut member: u32) -> FamilyId {
        while self.members[member as usize].parent != member {
            member = self.members[member as usize].parent;
        }
        FamilyId(member)
    }

    pub(super) fn get(&self, id: FamilyId) -> &Family {
        &self.members[id.0 as usize].family
    }

    pub(super) fn of_mut(&mut self, member: u32) -> &mut Family {
        let root = self.id(member).0;
        &mut self.members[root as usize].family
    }

    pub(super) fn join(&mut self, a: u32, b: u32) {
        let mut roots = [a, b].map(|member| self.id(member).0 as usize);
        roots.sort_by_key(|&root| self.members[root].size);
        if let Ok([smaller, larger]) = self.members.get_disjoint_mut(roots) {
            smaller.parent = larger.parent;
            larger.size += smaller.size;
            larger.family = larger.family.joined(smaller.family);
        }
    }
}

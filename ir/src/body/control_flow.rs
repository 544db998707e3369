//! What passes ask of ops that steer control flow.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Attr, Body, Op, Region, Value};

/// A terminator that passes operands to the arguments of its successors. It is asked only of verified ops.
#[allow(unused_variables)]
pub trait Branch: Send + Sync {
    /// The numbers of the operands that go to a successor.
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize>;

    /// Replaces the operands that go to a successor, with any number of others.
    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]);

    /// [`Self::forwarded`] for each successor. An op that may have thousands finds them all in one go.
    fn all_forwarded(&self, body: &Body, op: Op) -> SmallVec<[Range<usize>; 2]> {
        let mut ranges = SmallVec::new();
        (0..body.successors(op).len()).for_each(|successor| ranges.push(self.forwarded(body, op, successor)));
        ranges
    }

    /// [`Self::set_forwarded`] for each successor, with one list for each.
    fn set_all_forwarded(&self, body: &mut Body, op: Op, lists: &[Vec<Value>]) {
        lists
            .iter()
            .enumerate()
            .for_each(|(successor, values)| self.set_forwarded(body, op, successor, values));
    }

    /// The one successor that is taken, given the operands that are known constants.
    fn taken(&self, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<usize> {
        None
    }
}

/// A way that control can go into, between or out of the regions of an op.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The region that is entered, or `None` for leaving the op.
    pub target: Option<Region>,
    /// The numbers of the operands that go along, of the op or of the terminator at which the edge starts.
    pub operands: Range<usize>,
    /// The number of the target's argument, or the op's result, that gets the first of them.
    pub first_input: usize,
}

impl Edge {
    /// An edge into a region, whose arguments from `first_input` on get the operands.
    pub fn enter(region: Region, operands: Range<usize>, first_input: usize) -> Self {
        Self { target: Some(region), operands, first_input }
    }

    /// An edge out of the op, whose results get the operands.
    pub fn leave(operands: Range<usize>) -> Self {
        Self { target: None, operands, first_input: 0 }
    }
}

/// An op that runs its regions, like a loop or a conditional. The verifier checks the types along each edge.
pub trait RegionBranch: Send + Sync {
    /// Gives each way that control can go on from the op's start, or from `terminator`, which leaves one of its
    /// regions. `constants` holds what is known of the operands of that op; if it is empty, give every edge.
    fn edges(
        &self,
        body: &Body,
        op: Op,
        terminator: Option<Op>,
        constants: &[Option<Attr>],
        edge: &mut dyn FnMut(Edge),
    );
}

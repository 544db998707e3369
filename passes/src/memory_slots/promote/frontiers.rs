//! Dominance frontiers in linear space. Written out as sets, they can be quadratic in the number of blocks.
//!
//! Block `y` is in the frontier of `x` if an edge goes to it from a block that `x` dominates, and the immediate
//! dominator of `y` lies above `x`. With blocks in the pre-order of the dominator tree and edges in the order of
//! their sources, the edges from under `x` are one range. Each edge gets a key: the source of the previous edge to
//! its target, or for the first, the target's dominator. The edges in the range whose key is less than `x` then name
//! each block of the frontier once, and a tree of minima finds them without looking at the others.
//!
//! ```text
//! 0 -> 1 -> 2       edge   0-1  0-3  1-2  1-3  2-3
//! |    |    |       key     0    0    1    0    1
//! +--> 3 <--+
//! ```
//!
//! Block 1 dominates 1 and 2, which have the last three edges. Only `1-3` has a key below 1, so the frontier is {3}.

use std::ops::Range;

/// The key of an edge that a search has already found.
const TAKEN: u32 = u32::MAX;

pub(super) struct Frontiers {
    /// For each place and the end, the number of its first edge.
    first_edges: Vec<usize>,
    targets: Vec<u32>,
    /// A binary heap whose second half is the keys, and whose other nodes are the least of their two children.
    least: Vec<u32>,
}

impl Frontiers {
    /// `ends` has, for each place, the one just past those that it dominates.
    pub(super) fn new<I: Iterator<Item = u32>>(ends: &[u32], successors: impl Fn(usize) -> I) -> Self {
        let mut next_keys = immediate_dominators(ends);
        let (mut first_edges, mut targets, mut keys) = (vec![0], Vec::new(), Vec::new());
        for source in 0..ends.len() {
            for target in successors(source) {
                targets.push(target);
                keys.push(std::mem::replace(&mut next_keys[target as usize], source as u32));
            }
            first_edges.push(targets.len());
        }
        let leaves = keys.len().next_power_of_two();
        let mut least = vec![TAKEN; 2 * leaves];
        least[leaves..leaves + keys.len()].copy_from_slice(&keys);
        (1..leaves).rev().for_each(|node| least[node] = least[2 * node].min(least[2 * node + 1]));
        Self { first_edges, targets, least }
    }

    /// The frontiers of `places`, their frontiers and so on, as far as they lie strictly below `top`.
    pub(super) fn iterated(&mut self, ends: &[u32], top: u32, places: &[u32]) -> Vec<u32> {
        let (leaves, below_top) = (self.least.len() / 2, top + 1..ends[top as usize]);
        let (mut found, mut taken) = (Vec::new(), Vec::new());
        let mut pending: Vec<u32> = places.iter().copied().filter(|&place| place != top).collect();
        while let Some(place) = pending.pop() {
            let edges = self.first_edges[place as usize]..self.first_edges[ends[place as usize] as usize];
            let known = taken.len();
            self.take(1, 0..leaves, &edges, place, &mut taken);
            for target in taken[known..].iter().map(|&(edge, _)| self.targets[edge]) {
                if below_top.contains(&target) {
                    found.push(target);
                    pending.push(target);
                }
            }
        }
        for (edge, key) in taken {
            let mut node = leaves + edge;
            while node > 0 && self.least[node] > key {
                self.least[node] = key;
                node /= 2;
            }
        }
        found
    }

    /// Moves to `taken` those of `edges` under a node whose keys are less than `bound`.
    fn take(
        &mut self,
        node: usize,
        span: Range<usize>,
        edges: &Range<usize>,
        bound: u32,
        taken: &mut Vec<(usize, u32)>,
    ) {
        if self.least[node] >= bound || span.end <= edges.start || edges.end <= span.start {
            return;
        }
        if span.len() == 1 {
            return taken.push((span.start, std::mem::replace(&mut self.least[node], TAKEN)));
        }
        let middle = span.start.midpoint(span.end);
        self.take(2 * node, span.start..middle, edges, bound, taken);
        self.take(2 * node + 1, middle..span.end, edges, bound, taken);
        self.least[node] = self.least[2 * node].min(self.least[2 * node + 1]);
    }
}

fn immediate_dominators(ends: &[u32]) -> Vec<u32> {
    let mut dominators = vec![0; ends.len()];
    for place in 1..ends.len() as u32 {
        let mut above = place - 1;
        while ends[above as usize] <= place {
            above = dominators[above as usize];
        }
        dominators[place as usize] = above;
    }
    dominators
}

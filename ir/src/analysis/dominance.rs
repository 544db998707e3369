//! Dominance between blocks, and between definitions and uses.

use std::cell::RefCell;

use hashbrown::HashMap;

use crate::definition::Traits;
use crate::{Block, Body, Op, Region, Value};

const NONE: u32 = u32::MAX;

/// The dominator tree of the blocks of one region that its entry reaches.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    /// The blocks in pre-order of the tree, each with the place just past the blocks that it dominates.
    order: Vec<(Block, u32)>,
    places: HashMap<Block, u32>,
}

impl DominatorTree {
    /// Builds the tree with the Lengauer-Tarjan algorithm, in O(n log n) and with no recursion.
    pub fn new(body: &Body, region: Region) -> Self {
        let search = Search::new(body, region);
        let dominators = search.immediate_dominators(body);
        let mut sizes = vec![1; dominators.len()];
        (1..dominators.len()).rev().for_each(|node| sizes[dominators[node] as usize] += sizes[node]);
        // Each node takes the next free stretch of its dominator's, so children come in the order of the search.
        let (mut free, mut order) =
            (vec![1; sizes.len()], search.blocks.iter().map(|&block| (block, 0)).collect::<Vec<_>>());
        let mut places = search.numbers;
        for (node, &block) in search.blocks.iter().enumerate() {
            let place = if node == 0 { 0 } else { free[dominators[node] as usize] };
            if node > 0 {
                free[dominators[node] as usize] += sizes[node];
            }
            (free[node], order[place as usize]) = (place + 1, (block, place + sizes[node]));
            places.insert(block, place);
        }
        Self { order, places }
    }

    /// Whether the entry reaches the block.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.places.contains_key(&block)
    }

    /// Whether every path from the entry to `b` goes through `a`. That holds for any `b` that no path reaches.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some(&b) = self.places.get(&b) else { return true };
        self.places.get(&a).is_some_and(|&a| (a..self.order[a as usize].1).contains(&b))
    }

    /// The reachable blocks, each after its dominators, with the place in this order just past those it dominates.
    pub fn preorder(&self) -> impl ExactSizeIterator<Item = (Block, usize)> {
        self.order.iter().map(|&(block, end)| (block, end as usize))
    }
}

/// A depth-first search from the entry. Nodes are numbered in the order in which it finds them.
struct Search {
    blocks: Vec<Block>,
    parents: Vec<u32>,
    numbers: HashMap<Block, u32>,
}

impl Search {
    fn new(body: &Body, region: Region) -> Self {
        let mut search = Self { blocks: Vec::new(), parents: Vec::new(), numbers: HashMap::new() };
        let mut pending: Vec<(Block, u32)> =
            body.entry_block(region).map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            let number = search.blocks.len() as u32;
            if *search.numbers.entry(block).or_insert(number) == number {
                search.blocks.push(block);
                search.parents.push(parent);
                let successors = body.last_op(block).into_iter().flat_map(|op| body.successors(op));
                pending.extend(successors.rev().map(|successor| (successor, number)));
            }
        }
        search
    }

    fn immediate_dominators(&self, body: &Body) -> Vec<u32> {
        let count = self.blocks.len();
        let identity = || (0..count as u32).collect::<Vec<_>>();
        let mut forest =
            Forest { ancestors: vec![NONE; count], best: identity(), semi: identity(), path: Vec::new() };
        let (mut dominators, mut bucket, mut next_in_bucket) =
            (vec![0; count], vec![NONE; count], vec![NONE; count]);
        for node in (1..count).rev() {
            for predecessor in
                body.predecessors(self.blocks[node]).filter_map(|block| self.numbers.get(&block))
            {
                let best = forest.lowest_on_path(*predecessor);
                forest.semi[node] = forest.semi[node].min(forest.semi[best]);
            }
            let parent = self.parents[node];
            next_in_bucket[node] = std::mem::replace(&mut bucket[forest.semi[node] as usize], node as u32);
            forest.ancestors[node] = parent;
            let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
            while waiting != NONE {
                let best = forest.lowest_on_path(waiting);
                let lower = forest.semi[best] < forest.semi[waiting as usize];
                dominators[waiting as usize] = if lower { best as u32 } else { parent };
                waiting = next_in_bucket[waiting as usize];
            }
        }
        for node in 1..count {
            if dominators[node] != forest.semi[node] {
                dominators[node] = dominators[dominators[node] as usize];
            }
        }
        dominators
    }
}

struct Forest {
    ancestors: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semidominator on the way from `node` to its root, which this shortens.
    fn lowest_on_path(&mut self, node: u32) -> usize {
        let mut top = node as usize;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top] as usize] != NONE {
            self.path.push(top);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.best[top] as usize] < self.semi[self.best[below] as usize] {
                self.best[below] = self.best[top];
            }
            (self.ancestors[below], top) = (self.ancestors[top], below);
        }
        self.best[node as usize] as usize
    }
}

/// Answers dominance questions about one body. It builds a region's tree when it first needs it, and stays
/// right as long as no block or branch changes.
#[derive(Debug, Default)]
pub struct Dominance {
    trees: RefCell<HashMap<Region, DominatorTree>>,
}

impl Dominance {
    /// Knows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether `user` may use the value: its definition comes first on every path, and does not hold the user.
    pub fn value_dominates(&self, body: &Body, value: Value, user: Op) -> bool {
        body.value_block(value)
            .is_some_and(|block| self.point_dominates(body, block, body.defining_op(value), user))
    }

    /// Whether every path to `b` goes through `a`, which is in the same region.
    pub fn block_dominates(&self, body: &Body, a: Block, b: Block) -> bool {
        a == b
            || body
                .block_region(a)
                .is_some_and(|region| self.with_tree(body, region, |tree| tree.dominates(a, b)))
    }

    /// Whether the entry of the block's region reaches it.
    pub fn is_reachable(&self, body: &Body, block: Block) -> bool {
        body.prev_block(block).is_none()
            || body
                .block_region(block)
                .is_some_and(|region| self.with_tree(body, region, |tree| tree.is_reachable(block)))
    }

    /// The point is just behind `op`, or else the start of `block`.
    fn point_dominates(&self, body: &Body, block: Block, op: Option<Op>, user: Op) -> bool {
        let region = body.block_region(block);
        let mut beside = body.ancestors(user).filter_map(|op| Some((op, body.block_of(op)?)));
        match beside
            .find(|&(_, home)| home == block || (region.is_some() && body.block_region(home) == region))
        {
            None => false,
            Some((_, home)) if home != block => self.block_dominates(body, block, home),
            Some((user, _)) => {
                op.is_none_or(|op| body.is_before(op, user))
                    || region.is_some_and(|region| body.is_graph_region(region))
            }
        }
    }

    fn with_tree<T>(&self, body: &Body, region: Region, ask: impl FnOnce(&DominatorTree) -> T) -> T {
        ask(self.trees.borrow_mut().entry(region).or_insert_with(|| DominatorTree::new(body, region)))
    }
}

impl Body {
    /// Whether a use in the region may come before its definition. That is assumed of an unregistered op's
    /// region with one block.
    #[inline]
    pub fn is_graph_region(&self, region: Region) -> bool {
        let may_have_graphs = |op| {
            self.info(op).might_have(Traits::GRAPH_REGIONS)
                || self.has_traits(op, Traits::MAY_HAVE_GRAPH_REGIONS)
        };
        self.only_block(region).is_some() && self.region_op(region).is_some_and(may_have_graphs)
    }
}

//! How much stack memory ops take, and for how long.
//!
//! Only a function or an op like `memref.alloca_scope` gives stack memory back. Loops say that they do, but once
//! they are lowered to branches, each iteration takes more.

use hashbrown::{HashMap, HashSet};

use crate::definition::Traits;
use crate::{Block, Body, Context, Op, Region, Type, TypeKind};

/// What the descriptor behind an unranked memref is taken to need. That of rank 14 does.
const DESCRIPTOR_BYTES: u64 = 256;

/// An amount of stack memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct StackBytes(u64);

impl StackBytes {
    /// None at all.
    pub const NONE: Self = Self(0);
    /// What a rewrite may add to a frame that is entered once: a small part of the least stack that a thread gets.
    pub const HARMLESS: Self = Self(16 << 10);
    /// An amount that only the running program knows.
    pub const UNBOUNDED: Self = Self(u64::MAX);

    /// So many bytes.
    pub const fn new(bytes: u64) -> Self {
        Self(bytes)
    }
}

impl std::ops::Add for StackBytes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Body {
    /// Whether the stack memory that is allocated in the op's regions is freed each time that one of them ends.
    #[inline]
    pub fn frees_stack(&self, op: Op) -> bool {
        let traits = self.info(op).traits();
        traits.intersects(Traits::ALLOCATION_SCOPE | Traits::FUNCTION) && !traits.contains(Traits::LOOP)
    }

    /// What one run of the op leaves on the stack, not counting the ops in its regions.
    #[inline]
    pub fn stack_taken_by(&self, op: Op) -> StackBytes {
        let ctx = self.ctx();
        if self.has_traits(op, Traits::STACK_ALLOCATION) {
            let bytes = self.result_types(op).next().and_then(|ty| buffer_bytes(ctx, ty));
            return bytes.map_or(StackBytes::UNBOUNDED, |bytes| StackBytes(bytes.max(1)));
        }
        // An op that makes an unranked memref keeps the ranked one behind it on the stack.
        let is_unranked = |ty: &Type| matches!(ctx.type_kind(*ty), TypeKind::UnrankedMemRef { .. });
        let descriptors = self.result_types(op).filter(is_unranked).count() as u64;
        StackBytes(descriptors * DESCRIPTOR_BYTES)
    }

    /// The most that the ops in a scope leave on the stack until it ends.
    pub fn stack_held_by(&self, scope: Op) -> StackBytes {
        let (mut held, mut repetitions) = (StackBytes::NONE, Repetitions::default());
        for op in self.ops_in_stack_scope(scope) {
            let taken = self.stack_taken_by(op);
            if taken != StackBytes::NONE && repetitions.may_repeat(self, op) {
                return StackBytes::UNBOUNDED;
            }
            held = held + taken;
        }
        held
    }

    /// The ops under `scope`, without those inside an inner op that [frees the stack](Self::frees_stack).
    pub fn ops_in_stack_scope(&self, scope: Op) -> impl Iterator<Item = Op> {
        std::iter::successors(self.first_inside(scope), move |&op| {
            self.first_inside(op).filter(|_| !self.frees_stack(op)).or_else(|| self.next_outside(op, scope))
        })
    }
}

/// The size of a memref with a static shape and no layout.
fn buffer_bytes(ctx: &Context, ty: Type) -> Option<u64> {
    let TypeKind::MemRef { element, layout: None, .. } = *ctx.type_kind(ty) else { return None };
    ctx.element_count(ty)?.checked_mul(element_bytes(ctx, element)?)
}

fn element_bytes(ctx: &Context, ty: Type) -> Option<u64> {
    let bytes = match ctx.type_kind(ty) {
        TypeKind::Vector { scalable, element, .. } if !scalable.contains(&true) => {
            ctx.element_count(ty)?.checked_mul(element_bytes(ctx, *element)?)?
        }
        TypeKind::Complex(part) => 2 * element_bytes(ctx, *part)?,
        _ => ctx.storage_width(ty).or_else(|| Some(ctx.float_format(ty)?.width()))?.div_ceil(8).into(),
    };
    bytes.checked_next_power_of_two()
}

/// Tells which ops may run again before the stack is freed. It holds for as long as no block changes.
#[derive(Default, Debug)]
pub struct Repetitions {
    /// For each region that was asked about, the blocks that may lie on a cycle.
    cyclic: HashMap<Region, HashSet<Block>>,
}

impl Repetitions {
    /// Whether the op may run twice in one run of the nearest op around it that [frees](Body::frees_stack) the stack.
    pub fn may_repeat(&mut self, body: &Body, op: Op) -> bool {
        for (inner, outer) in body.ancestors(op).zip(body.ancestors(op).skip(1)) {
            if self.is_on_cycle(body, inner) {
                return true;
            }
            if body.frees_stack(outer) {
                return false;
            }
            // An op that does not say how it runs its regions may well be a loop.
            if body.has_traits(outer, Traits::LOOP) || body.info(outer).region_branch().is_none() {
                return true;
            }
        }
        true
    }

    /// Whether branches may lead from the op's block back to it.
    pub fn is_on_cycle(&mut self, body: &Body, op: Op) -> bool {
        let Some((block, region)) = body.block_of(op).zip(body.region_of(op)) else { return false };
        body.only_block(region).is_none()
            && self
                .cyclic
                .entry(region)
                .or_insert_with(|| blocks_within_back_edges(body, region))
                .contains(&block)
    }
}

/// A cycle through a block has a branch from it or a later block to it or an earlier one. This gives the blocks that
/// such a branch spans. In the order `A B C D`, a branch from `C` to `B` spans `B` and `C`.
fn blocks_within_back_edges(body: &Body, region: Region) -> HashSet<Block> {
    let places: HashMap<Block, usize> = body.blocks(region).zip(0..).collect();
    let mut earliest_target = usize::MAX;
    let is_spanned = |block: &Block| {
        let targets = body.last_op(*block).into_iter().flat_map(|last| body.successors(last));
        earliest_target = targets.map(|target| places[&target]).fold(earliest_target, usize::min);
        earliest_target <= places[block]
    };
    body.blocks(region).rev().filter(is_spanned).collect()
}

//! Which memrefs of a function may share an allocation, and where they are used. One walk finds it all.
//!
//! A memref's *base* is what remains when its views are taken off. Memrefs that meet in a `select`, a block argument
//! or the result of a region belong to one *family*, with their views:
//!
//! ```text
//! %a = memref.alloc()             base %a, heap      \
//! %v = memref.subview %a          base %a             > one family
//! %s = arith.select %c, %v, %in   base %s, chosen    /  (and so is %in)
//! %b = memref.alloc()             base %b, heap      a family of its own
//! ```
//!
//! Memrefs of two families share no allocation, unless both families have members from outside the function.

pub(crate) mod edges;
mod families;
mod survey;

use std::ops::Range;

use families::Families;
pub(crate) use families::{Family, FamilyId};
use isopass_ir::def::{Effects, Resource, Traits};
use isopass_ir::{Block, Body, Context, Op, Type, TypeKind, Value, WalkOrder};

/// Marks an allocation, and the op that frees it, as the program's own business.
pub(crate) const MANUAL: &str = "bufferization.manual_deallocation";

/// A place in the walk, which meets each block after its dominators and an op's results after its regions.
pub(crate) type Position = u32;

/// What may be assumed of the memrefs that calls return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallResults {
    /// They are new buffers that the caller must free. Those of one call may be the same.
    Owned,
    /// Nothing.
    Unknown,
}

/// Where a base comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A new buffer that this function must free.
    Heap,
    /// A new buffer that ends in another way: on the stack, or marked [`MANUAL`].
    Unmanaged,
    /// An argument of the function, or a global.
    Outside,
    /// Only the running program knows which buffer it is.
    Chosen,
}

/// What is known of one memref.
#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub(crate) base: Value,
    pub(crate) origin: Origin,
    /// Where the base is defined.
    pub(crate) position: Position,
    /// Whether a `memref.view` has moved its address away from that of its allocation.
    is_shifted: bool,
}

/// A reachable block.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) block: Block,
    /// Its nearest dominator in the region.
    pub(crate) dominator: Option<Block>,
    /// How many blocks of the region strictly dominate it.
    pub(crate) depth: usize,
    /// The position of its arguments.
    pub(crate) start: Position,
    /// That of its last op.
    pub(crate) last: Position,
    /// The last position in the blocks that it dominates.
    pub(crate) end: Position,
}

/// The facts about one function. Values that are made later are not in it.
pub(crate) struct BufferFlow {
    /// By the index of a value, its place in `buffers`, which is also its member number in `families`.
    numbers: Vec<Option<u32>>,
    buffers: Vec<Buffer>,
    families: Families,
    scopes: Vec<Scope>,
    /// By the index of a block, its place in `scopes`.
    scope_numbers: Vec<Option<u32>>,
    regions: Vec<Range<usize>>,
}

impl BufferFlow {
    pub(crate) fn new(body: &Body, function: Op, calls: CallResults) -> Self {
        survey::function(body, function, calls)
    }

    /// What is known of a memref in a reachable block.
    pub(crate) fn buffer(&self, memref: Value) -> Buffer {
        self.buffers[self.number(memref) as usize]
    }

    pub(crate) fn family_id(&self, memref: Value) -> FamilyId {
        self.families.id(self.number(memref))
    }

    pub(crate) fn family(&self, memref: Value) -> &Family {
        self.families.get(self.family_id(memref))
    }

    /// The scope of a block, if it is reachable.
    pub(crate) fn scope(&self, block: Block) -> Option<&Scope> {
        Some(&self.scopes[(*self.scope_numbers.get(block.index())?)? as usize])
    }

    /// Whether an op that was there during the walk may run.
    pub(crate) fn reaches(&self, body: &Body, op: Op) -> bool {
        body.block_of(op).is_some_and(|block| self.scope(block).is_some())
    }

    /// The scopes of each region, with each block after its dominators and before any block that it does not dominate.
    pub(crate) fn regions(&self) -> impl Iterator<Item = &[Scope]> {
        self.regions.iter().map(|range| &self.scopes[range.clone()])
    }

    fn number(&self, memref: Value) -> u32 {
        self.numbers[memref.index()].expect("the walk has met this memref")
    }
}

/// The functions with code at or under `anchor` that are stored in this body.
pub(crate) fn functions(body: &Body, anchor: Op) -> Vec<Op> {
    let is_here = |&op: &Op| body.has_traits(op, Traits::FUNCTION) && body.nested(op).is_none();
    body.walk(anchor, WalkOrder::Pre).filter(is_here).filter(|&op| body.first_inside(op).is_some()).collect()
}

/// The ops of a function, outer ones first, without those of the isolated ops in it.
pub(crate) fn ops_of(body: &Body, function: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(body.first_inside(function), move |&op| {
        let inner = if is_closed(body, op) { None } else { body.first_inside(op) };
        inner.or_else(|| body.next_outside(op, function))
    })
}

/// Whether the op's regions are no part of the function around it.
pub(crate) fn is_closed(body: &Body, op: Op) -> bool {
    !body.is_plain(op) && (body.has_traits(op, Traits::FUNCTION) || body.nested(op).is_some())
}

pub(crate) fn is_memref(body: &Body, value: Value) -> bool {
    is_memref_type(body.ctx(), body.ty(value))
}

fn is_memref_type(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
}

/// The origin of a result, if its op allocates it.
pub(crate) fn allocation(body: &Body, op: Op, result: Value) -> Option<Origin> {
    let mut resource = None;
    body.each_own_effect(op, &mut |effect| {
        if effect.value == Some(result) && effect.kind.contains(Effects::ALLOCATE) {
            resource = Some(effect.resource);
        }
    });
    let is_unmanaged = resource? == Resource::STACK || body.attr(op, MANUAL).is_some();
    Some(if is_unmanaged { Origin::Unmanaged } else { Origin::Heap })
}

//! IR storage: one [`Body`] for each isolated op.

mod arguments;
mod blocks;
mod control_flow;
mod copy;
mod create;
mod effect;
mod erase;
mod error;
mod filling;
mod handles;
mod hooks;
mod info_ref;
mod journal;
mod likeness;
mod listeners;
mod lists;
mod memo;
mod mixed;
mod module;
mod nested;
mod ops;
mod order;
pub(crate) mod prefetch;
mod prop_pool;
mod prop_values;
mod props;
mod result_types;
mod siblings;
mod splice;
mod storage;
mod stretch;
mod symbol;
mod uses;
mod view;
mod walk;

use std::fmt;

use hashbrown::HashMap;

pub use control_flow::{Branch, Edge, RegionBranch};
pub use copy::Mapping;
pub use create::OpSpec;
pub use effect::Effect;
pub use error::EditError;
pub use filling::{Filler, OpParts};
pub use handles::{Block, BodyId, InsertPoint, Op, Region, Use, Value, ValueDef};
pub use journal::Edit;
pub use listeners::{Listener, OpEvent, OpEventRecord, Scope};
pub(crate) use lists::short_list;
pub use lists::{Blocks, Operands, Ops, Results, Successors};
pub use mixed::{Mixed, MixedList};
pub use module::{MODULE, UNREALIZED_CAST};
pub use nested::Snapshot;
pub use prop_values::{FromProp, IntoProp, PropSlot};
pub use siblings::SymbolPlace;
pub use splice::Splicer;
pub(crate) use storage::SpareArenas;
pub use stretch::{Run, Stretch};
pub use symbol::Visibility;
pub use view::OpRef;
pub use walk::{Walk, WalkOrder};

use crate::definition::OpName;
use crate::intern::{Handle, Marks};
use crate::{Context, Loc};
use listeners::Watchers;
use memo::Memo;
use nested::NestedBodies;
use prop_pool::PropPool;
use storage::{BlockData, Extra, FreeSlots, Growth, KeywordArg, Link, OpData, RegionData, ValueData};
use symbol::Symbol;

/// One isolated op, its [root](Self::root), with everything under it.
///
/// An isolated op inside it, such as a function in a module, usually has a body of its own, so that threads
/// can edit both without a lock. Here it is an op with no regions, whose attributes and location are those of
/// the root of its [nested](Self::nested) body.
///
/// Reading through a stale handle panics. Edits check first, and leave the IR as it was if they fail.
// What a module reads of each of its functions comes first, in few cache lines.
#[repr(C)]
pub struct Body {
    changes: Changes,
    /// Live ops in the arena, those that stand for nested bodies included.
    live_ops: usize,
    root_symbol: Symbol,
    /// Those of every type and attribute that it has ever held.
    marks: Marks,
    pub(crate) verified: Memo,
    nested: NestedBodies,
    watchers: Option<Box<Watchers>>,
    news: Option<Box<siblings::News>>,
    id: BodyId,
    ctx: Context,
    ops: Vec<OpData>,
    prop_pool: PropPool,
    extras: Vec<Extra>,
    regions: Vec<RegionData>,
    blocks: Vec<BlockData>,
    values: Vec<ValueData>,
    links: Vec<Link>,
    keyword_args: HashMap<Block, Vec<KeywordArg>>,
    free: FreeSlots,
    reuses_slots: bool,
    growth: Growth,
    journal: Option<Vec<Edit>>,
}

/// Running totals of the edits to a body. Only the difference of two readings means something.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub struct Changes {
    /// Edits of any kind.
    pub edits: u64,
    /// Ops that were made.
    pub added: u64,
    /// Ops that were erased.
    pub erased: u64,
}

impl Changes {
    /// What happened between `earlier` and this reading.
    #[must_use]
    pub fn since(self, earlier: Changes) -> Changes {
        self.combine(earlier, u64::wrapping_sub)
    }

    fn combine(self, other: Changes, op: fn(u64, u64) -> u64) -> Changes {
        let (edits, added) = (op(self.edits, other.edits), op(self.added, other.added));
        Changes { edits, added, erased: op(self.erased, other.erased) }
    }
}

impl Body {
    /// A body whose root is a new op with `regions` empty regions.
    ///
    /// # Panics
    /// If the op has operands, successors or regions already: those would belong to another body.
    pub fn new(ctx: &Context, root: &OpSpec, regions: usize) -> Self {
        assert!(
            root.operands.is_empty() && root.successors.is_empty() && root.regions.is_empty(),
            "the root of a body cannot refer to another body"
        );
        let mut body = Self::without_root(ctx);
        // The parser may make many bodies before it fills any, so spare room would be many fresh pages.
        body.ops.reserve_exact(1);
        body.extras.reserve_exact(1);
        body.regions.reserve_exact(regions);
        let root = body.create(root);
        for _ in 0..regions {
            body.add_region(root);
        }
        body
    }

    /// The parser's way to read an op straight into a body of its own: the root is bare until [`Self::complete_root`].
    pub(crate) fn with_bare_root(
        ctx: &Context,
        name: OpName,
        loc: Loc,
        spare: &mut SpareArenas,
    ) -> Box<Self> {
        let mut body = Box::new(Self::without_root(ctx));
        body.move_into(spare);
        body.create_unchecked(&OpSpec::new(name, loc));
        body
    }

    /// Gives a bare root the properties, attributes and regions of `spec`.
    pub(crate) fn complete_root(&mut self, spec: &OpSpec) {
        let root = self.root();
        for (slot, &value) in spec.props.iter().enumerate().filter(|(_, value)| value.is_some()) {
            self.store_prop(root, slot, value);
        }
        self.fill_extra(root, spec);
        self.note_attributes(root);
    }

    fn without_root(ctx: &Context) -> Self {
        Self {
            ctx: ctx.clone(),
            id: BodyId(ctx.fresh_body_id()),
            ops: Vec::new(),
            values: Vec::new(),
            links: Vec::new(),
            blocks: Vec::new(),
            regions: Vec::new(),
            extras: Vec::new(),
            prop_pool: PropPool::default(),
            keyword_args: HashMap::new(),
            nested: NestedBodies::default(),
            free: FreeSlots::default(),
            reuses_slots: true,
            growth: Growth::default(),
            live_ops: 0,
            root_symbol: Symbol::NONE,
            marks: Marks::empty(),
            changes: Changes::default(),
            journal: None,
            watchers: None,
            news: None,
            verified: Default::default(),
        }
    }

    /// Makes room for about this many more ops.
    pub fn reserve(&mut self, ops: usize) {
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(ops);
        self.links.reserve_exact(ops + ops / 2);
    }

    /// The context that its types and attributes belong to.
    #[inline(always)]
    pub fn ctx(&self) -> &Context {
        &self.ctx
    }

    /// Its identity, which it keeps when it moves and when it is rolled back.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// The op that owns everything else.
    #[inline(always)]
    pub fn root(&self) -> Op {
        Op::new(0, 0)
    }

    /// The number of live ops besides the root, those of nested bodies and detached ones included.
    #[inline]
    pub fn op_count(&self) -> usize {
        self.totals().1
    }

    /// The edits so far, those in nested bodies included.
    #[inline]
    pub fn changes(&self) -> Changes {
        self.totals().0
    }

    /// A number that changes with each edit of this body, whatever happens in nested ones.
    #[inline(always)]
    pub fn local_edits(&self) -> u64 {
        self.changes.edits
    }

    /// The length of a side table that has a place for every [`Op::index`].
    #[inline]
    pub fn op_slots(&self) -> usize {
        self.ops.len()
    }

    /// The length of a side table that has a place for every [`Value::index`].
    #[inline]
    pub fn value_slots(&self) -> usize {
        self.values.len()
    }

    /// The length of a side table that has a place for every [`Block::index`].
    #[inline]
    pub fn block_slots(&self) -> usize {
        self.blocks.len()
    }

    /// The length of a side table that has a place for every [`Region::index`].
    #[inline]
    pub fn region_slots(&self) -> usize {
        self.regions.len()
    }

    /// Whether some type or attribute here may print through an alias.
    pub(crate) fn may_be_contextual(&self) -> bool {
        self.may_hold(Marks::CONTEXTUAL)
    }

    /// Whether some attribute here, outside the nested bodies, may hold a symbol reference.
    pub fn may_refer_to_symbols(&self) -> bool {
        self.may_hold(Marks::REFERRING)
    }

    #[inline]
    fn may_hold(&self, marks: Marks) -> bool {
        debug_assert!(self.handles().all(|it| self.marks.contains(it.marks())), "a handle went unnoticed");
        self.marks.contains(marks)
    }

    fn handles(&self) -> impl Iterator<Item = Handle> {
        let dictionaries = self.extras.iter().map(|extra| extra.attrs);
        let props = self
            .live_ops()
            .map(|op| self.op_data(op).inline_prop())
            .chain(self.prop_pool.slots.iter().copied());
        let types =
            self.values.iter().filter(|value| value.tag as u8 != handles::RETIRED).map(|value| value.ty.0);
        dictionaries.chain(props).flatten().map(|attr| attr.0).chain(types)
    }

    /// Every type and attribute that is stored in the body must pass through here.
    #[inline(always)]
    fn note_handle(&mut self, handle: Option<Handle>) {
        self.marks |= Marks::from_bits_truncate(handle.map_or(0, Handle::to_bits));
    }

    #[inline(always)]
    fn count_edit(&mut self) {
        self.changes.edits = self.changes.edits.wrapping_add(1);
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Body").field("root", &self.op_name(self.root())).finish_non_exhaustive()
    }
}

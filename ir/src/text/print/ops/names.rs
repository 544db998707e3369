//! The names of values and blocks, as mlir-opt chooses them.
//!
//! A region's own values are named before those of the regions in it, and those regions are taken last to first.
//! Each goes on from the counters that the region around it ended with; or, if numbers are to be unique, from
//! those of the region taken before it. A name must differ from all names of the regions around it.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::hash_table::Entry;
use hashbrown::{HashMap, HashSet, HashTable};
use smallvec::SmallVec;

use crate::limits::with_stack;
use crate::text::parse::values::lexer::{SUFFIX, is};
use crate::text::{ArgumentNames, PrintOptions};
use crate::{Block, Body, LocKind, Op, Region, Value, WalkOrder};

/// A name is copied as this many bytes and then cut, which is faster than a copy of any length.
const SHORT_NAME: usize = 16;
/// A new name is compared with this many of the oldest, which spares most functions a hash table.
const SCANNED_NAMES: usize = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

impl Start {
    /// Where numbers are unique and ops have them too, the top op takes the first.
    pub(super) fn at_top(options: &PrintOptions) -> Self {
        let values = u32::from(options.value_users && options.unique_ssa_ids);
        Self { counters: Counters { values, ..Counters::default() }, outer: None }
    }
}

/// What a nested body goes on from.
#[derive(Clone, Default)]
pub(super) struct Start {
    counters: Counters,
    outer: Option<Arc<OuterNames>>,
}

struct OuterNames {
    names: HashSet<Box<[u8]>>,
    outer: Option<Arc<OuterNames>>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

pub(super) struct Names {
    /// Each name as it is used, such as `%c0` or `%3#1`.
    text: Vec<u8>,
    values: Vec<Span>,
    blocks: Vec<u32>,
    /// The numbers of ops without results, which only comments on users need.
    ops: HashMap<Op, u32>,
    /// By [`Op::index`], if the body has nested ones.
    leaves: Vec<Start>,
    inner: HashMap<Op, Names>,
}

impl Names {
    /// Names what is at and under `scope`. `counts` gives what a leaf adds to the counters.
    pub(super) fn new(
        body: &Body,
        scope: Op,
        options: &PrintOptions,
        start: &Start,
        counts: &dyn Fn(&Body) -> Counters,
    ) -> (Self, Counters) {
        let names = Self {
            text: Vec::with_capacity(body.op_slots() * 4 + 8 * SHORT_NAME),
            values: vec![Span::default(); body.value_slots()],
            blocks: vec![u32::MAX; body.block_slots()],
            ops: HashMap::new(),
            leaves: if body.has_nested() { vec![Start::default(); body.op_slots()] } else { Vec::new() },
            inner: HashMap::new(),
        };
        let (counters, outer) = (start.counters, start.outer.clone());
        let (taken, stack, wish) = (HashTable::new(), SmallVec::new(), Vec::new());
        let mut namer = Namer { body, options, names, counters, taken, stack, outer, shared: None, wish };
        namer.run(scope, counts);
        namer.names.text.extend_from_slice(&[0; SHORT_NAME]);
        (namer.names, namer.counters)
    }

    /// What a leaf adds to the counters.
    pub(super) fn count(body: &Body, options: &PrintOptions) -> Counters {
        if !options.generic || options.names_from_locations {
            return Self::new(body, body.root(), options, &Start::default(), &|_| Counters::default()).1;
        }
        let mut counters = Counters::default();
        for op in body.walk(body.root(), WalkOrder::Pre) {
            counters.values +=
                u32::from((options.value_users && op != body.root()) || !body.results(op).is_empty());
            for block in body.regions(op).iter().flat_map(|&region| body.blocks(region)) {
                let counter = if body.prev_block(block).is_none() {
                    &mut counters.arguments
                } else {
                    &mut counters.values
                };
                *counter += body.args(block).len() as u32;
            }
        }
        counters
    }

    #[inline(always)]
    pub(super) fn write_value(&self, value: Value, out: &mut Vec<u8>) {
        let Span { start, len } = self.values[value.index()];
        match self.text[start as usize..].first_chunk::<SHORT_NAME>() {
            Some(bytes) if (1..=SHORT_NAME).contains(&(len as usize)) => {
                let end = out.len() + len as usize;
                out.extend_from_slice(bytes);
                out.truncate(end);
            }
            _ => out.extend_from_slice(self.value(value)),
        }
    }

    #[inline]
    pub(super) fn write_block(&self, block: Block, out: &mut Vec<u8>) {
        let Some(number) = self.block(block) else { return out.extend_from_slice(b"^unknown") };
        out.extend_from_slice(b"^bb");
        itoa::Buffer::new().format(number).bytes().for_each(|digit| out.push(digit));
    }

    pub(super) fn value(&self, value: Value) -> &[u8] {
        Some(self.values[value.index()].of(&self.text))
            .filter(|name| !name.is_empty())
            .unwrap_or(b"<<UNKNOWN SSA VALUE>>")
    }

    #[inline]
    pub(super) fn block(&self, block: Block) -> Option<u32> {
        Some(self.blocks[block.index()]).filter(|&number| number != u32::MAX)
    }

    pub(super) fn op(&self, op: Op) -> Option<u32> {
        self.ops.get(&op).copied()
    }

    pub(super) fn start_of(&self, leaf: Op) -> Option<&Start> {
        self.leaves.get(leaf.index())
    }

    pub(super) fn of_nested(&self, op: Op) -> Option<&Names> {
        self.inner.get(&op)
    }
}

impl Drop for Names {
    fn drop(&mut self) {
        if !self.inner.is_empty() {
            with_stack(|| self.inner.clear());
        }
    }
}

impl Span {
    #[inline]
    fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..][..self.len as usize]
    }
}

type Found = SmallVec<[Pending; 8]>;

#[derive(Clone, Copy)]
enum Pending {
    Region(Region),
    Nested(Op),
}

struct Namer<'a> {
    body: &'a Body,
    options: &'a PrintOptions,
    names: Names,
    counters: Counters,
    /// The chosen names that are in scope, oldest first, and as a set those past [`SCANNED_NAMES`].
    stack: SmallVec<[Span; 4 * SCANNED_NAMES]>,
    taken: HashTable<Span>,
    outer: Option<Arc<OuterNames>>,
    /// `stack` and `outer` for nested bodies, until `stack` changes.
    shared: Option<Arc<OuterNames>>,
    wish: Vec<u8>,
}

fn hash(name: &[u8]) -> u64 {
    FixedState::default().hash_one(name)
}

impl Namer<'_> {
    fn run(&mut self, scope: Op, counts: &dyn Fn(&Body) -> Counters) {
        let body = self.body;
        let (mut pending, mut found) = (SmallVec::<[_; 8]>::new(), Found::new());
        self.op(scope, &mut found);
        loop {
            found.iter().for_each(|&next| pending.push((next, self.counters, self.stack.len())));
            found.clear();
            let Some((next, counters, visible)) = pending.pop() else { return };
            if !self.options.unique_ssa_ids {
                self.counters = counters;
            }
            self.forget_names(visible);
            match next {
                Pending::Nested(op) => self.nested(op, counts),
                Pending::Region(region) => {
                    for (block, number) in body.blocks(region).zip(0..) {
                        self.names.blocks[block.index()] = number;
                        self.arguments(block, number == 0);
                        body.ops(block).for_each(|op| self.op(op, &mut found));
                    }
                }
            }
        }
    }

    fn nested(&mut self, op: Op, counts: &dyn Fn(&Body) -> Counters) {
        let Some(body) = self.body.nested(op) else { return };
        if !self.stack.is_empty() && self.shared.is_none() {
            let names = self.stack.iter().map(|span| span.of(&self.names.text).into()).collect();
            self.shared = Some(Arc::new(OuterNames { names, outer: self.outer.clone() }));
        }
        let start =
            Start { counters: self.counters, outer: self.shared.clone().or_else(|| self.outer.clone()) };
        if body.has_nested() {
            let (names, end) = with_stack(|| Names::new(body, body.root(), self.options, &start, counts));
            self.names.inner.insert(op, names);
            self.counters = end;
        } else {
            let added = counts(body);
            self.names.leaves[op.index()] = start;
            self.counters.values += added.values;
            self.counters.arguments += added.arguments;
            self.counters.conflicts += added.conflicts;
        }
    }

    fn arguments(&mut self, block: Block, is_entry: bool) {
        let body = self.body;
        let owner = body.block_op(block).filter(|_| is_entry && !self.options.generic);
        let namer = owner.and_then(|op| Some((op, body.info(op).interface::<ArgumentNames>()?)));
        for (number, &value) in body.args(block).iter().enumerate() {
            self.names.values[value.index()] = if let Some((op, ArgumentNames(name))) = namer {
                self.wish.clear();
                self.wish.extend_from_slice(name(body, op, number).as_bytes());
                self.wish_from_location(value);
                self.grant_wish()
            } else if is_entry {
                self.wish.clear();
                self.wish.extend_from_slice(b"arg");
                self.wish.extend_from_slice(itoa::Buffer::new().format(self.counters.arguments).as_bytes());
                self.counters.arguments += 1;
                self.wish_from_location(value);
                self.grant_wish()
            } else if self.wish_from_location(value) {
                self.grant_wish()
            } else {
                self.number()
            };
        }
        for (name, value) in self.body.keyword_args(block) {
            self.wish.clear();
            self.wish.extend_from_slice(self.body.ctx().bytes(name));
            self.names.values[value.index()] = self.grant_wish();
        }
    }

    #[inline(always)]
    fn op(&mut self, op: Op, found: &mut Found) {
        let (body, results) = (self.body, self.body.results(op));
        if !body.is_plain(op) {
            body.regions(op).iter().for_each(|&region| found.push(Pending::Region(region)));
            body.nested(op).into_iter().for_each(|_| found.push(Pending::Nested(op)));
        }
        let hook = body
            .info(op)
            .def
            .as_ref()
            .and_then(|def| def.result_names.as_ref())
            .filter(|_| !self.options.generic);
        match (results.get(0), results.len()) {
            (Some(value), 1) if hook.is_none() && !self.options.names_from_locations => {
                self.names.values[value.index()] = self.number()
            }
            (None, _) if self.options.value_users && op != body.root() => {
                self.names.ops.insert(op, self.counters.values);
                self.counters.values += 1;
            }
            (None, _) => {}
            _ => self.result_groups(op, &|number, wish| hook.map_or((), |hook| hook(body, op, number, wish))),
        }
    }

    /// Each result that has a name of its own starts a group, and so does the first.
    fn result_groups(&mut self, op: Op, wish: &dyn Fn(usize, &mut Vec<u8>)) {
        let results = self.body.results(op);
        let (mut group, mut first) = (Span::default(), 0);
        for (number, value) in results.clone().enumerate() {
            self.wish.clear();
            wish(number, &mut self.wish);
            if !self.wish.is_empty() || number == 0 {
                self.wish_from_location(value);
                (group, first) =
                    (if self.wish.is_empty() { self.number() } else { self.grant_wish() }, number);
                self.names.values[value.index()] = group;
                continue;
            }
            let members = if number == first + 1 { first..=number } else { number..=number };
            for (member, value) in members.filter_map(|member| Some((member, results.get(member)?))) {
                let start = self.names.text.len();
                self.names.text.extend_from_within(group.start as usize..(group.start + group.len) as usize);
                self.names.values[value.index()] = self.finish_with(start, b'#', (member - first) as u32);
            }
        }
    }

    /// Wishes for the first name in the value's location, if the options say so and there is one.
    #[inline]
    fn wish_from_location(&mut self, value: Value) -> bool {
        if !self.options.names_from_locations {
            return false;
        }
        let (ctx, mut pending) = (self.body.ctx(), vec![self.body.value_loc(value)]);
        let mut seen = HashSet::new();
        while let Some(loc) = pending.pop() {
            match &*ctx.loc_kind(loc) {
                _ if !seen.insert(loc) => {}
                LocKind::Name { name, .. } => {
                    self.wish = ctx.bytes(*name).to_vec();
                    return true;
                }
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { parts, .. } => pending.extend(parts.iter().rev()),
                _ => {}
            }
        }
        false
    }

    #[inline(always)]
    fn number(&mut self) -> Span {
        self.counters.values += 1;
        self.finish_with(self.names.text.len(), b'%', self.counters.values - 1)
    }

    /// Appends a mark and a number to the name that starts at `start`.
    #[inline(always)]
    fn finish_with(&mut self, start: usize, mark: u8, number: u32) -> Span {
        let text = &mut self.names.text;
        text.push(mark);
        itoa::Buffer::new().format(number).bytes().for_each(|digit| text.push(digit));
        Span { start: start as u32, len: (text.len() - start) as u32 }
    }

    /// Takes the name in `wish`, made legal and, with a suffix, unique.
    fn grant_wish(&mut self) -> Span {
        let (start, text) = (self.names.text.len(), &mut self.names.text);
        text.push(b'%');
        if self.wish.first().is_none_or(u8::is_ascii_digit) {
            text.push(b'_');
        }
        for &byte in &self.wish {
            match byte {
                _ if is(SUFFIX, byte) => text.push(byte),
                b' ' => text.push(b'_'),
                _ => text.extend_from_slice(format!("{byte:X}").as_bytes()),
            }
        }
        let plain = text.len();
        let mut span = Span { start: start as u32, len: (plain - start) as u32 };
        loop {
            if self.claim(span) {
                self.stack.push(span);
                self.shared = None;
                return span;
            }
            self.names.text.truncate(plain);
            span = self.finish_with(start, b'_', self.counters.conflicts);
            self.counters.conflicts += 1;
        }
    }

    /// Whether the name is free. It must then go on the stack.
    fn claim(&mut self, span: Span) -> bool {
        let (text, name) = (&self.names.text, span.of(&self.names.text));
        let mut scopes = std::iter::successors(self.outer.as_deref(), |scope| scope.outer.as_deref());
        let is_same =
            |other: &Span| other.len == span.len && other.of(text).iter().rev().eq(name.iter().rev());
        if scopes.any(|scope| scope.names.contains(name))
            || self.stack.iter().take(SCANNED_NAMES).any(is_same)
        {
            return false;
        }
        if self.stack.len() < SCANNED_NAMES {
            return true;
        }
        if self.taken.capacity() == 0 {
            self.taken = HashTable::with_capacity(6 * SCANNED_NAMES);
        }
        match self.taken.entry(hash(name), is_same, |other| hash(other.of(text))) {
            Entry::Vacant(entry) => _ = entry.insert(span),
            Entry::Occupied(_) => return false,
        }
        true
    }

    #[inline]
    fn forget_names(&mut self, visible: usize) {
        if visible == self.stack.len() {
            return;
        }
        for span in self.stack.iter().skip(visible.max(SCANNED_NAMES)) {
            if let Ok(entry) =
                self.taken.find_entry(hash(span.of(&self.names.text)), |other| other.start == span.start)
            {
                entry.remove();
            }
        }
        self.stack.truncate(visible);
        self.shared = None;
    }
}

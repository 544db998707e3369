//! The walk that fills a [`BufferFlow`].

use isopass_dialects::{arith, bufferization, memref};
use isopass_ir::def::{Effects, OpKey, Traits};
use isopass_ir::limits::with_stack;
use isopass_ir::{Block, Body, DominatorTree, Op, Region, UNREALIZED_CAST, Value};
use smallvec::{SmallVec, smallvec};

use super::{
    Buffer, BufferFlow, CallResults, Families, Family, Origin, Position, Scope, allocation, edges, is_closed,
    is_memref, is_memref_type,
};

/// The ops whose first memref result is a view of their first operand, and so on.
const VIEWS: [OpKey; 12] = [
    memref::SUBVIEW,
    memref::EXPAND_SHAPE,
    memref::COLLAPSE_SHAPE,
    memref::CAST,
    memref::REINTERPRET_CAST,
    memref::EXTRACT_STRIDED_METADATA,
    memref::RESHAPE,
    memref::TRANSPOSE,
    memref::VIEW,
    memref::MEMORY_SPACE_CAST,
    memref::ASSUME_ALIGNMENT,
    memref::DISTINCT_OBJECTS,
];

/// The ops that turn a memref into something else through which its buffer can be reached.
const DISGUISES: [OpKey; 3] =
    [bufferization::ToTensor::KEY, memref::EXTRACT_ALIGNED_POINTER_AS_INDEX, UNREALIZED_CAST];

type Memrefs = SmallVec<[Value; 4]>;

pub(super) fn function(body: &Body, function: Op, calls: CallResults) -> BufferFlow {
    let flow = BufferFlow {
        numbers: vec![None; body.value_slots()],
        buffers: Vec::new(),
        families: Families::default(),
        scopes: Vec::new(),
        scope_numbers: vec![None; body.block_slots()],
        regions: Vec::new(),
    };
    let mut survey = Survey { body, calls, flow, now: 0, escaped: None };
    body.regions(function).iter().for_each(|&region| survey.region(region, Entry::Function));
    survey.flow
}

/// Who gives the arguments of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Function,
    Edges,
    Unknown,
}

struct Survey<'b> {
    body: &'b Body,
    calls: CallResults,
    flow: BufferFlow,
    now: Position,
    /// A member of the one family that holds all that escapes, and all that comes from who knows where.
    escaped: Option<u32>,
}

impl Survey<'_> {
    fn region(&mut self, region: Region, entry: Entry) {
        let order: SmallVec<[(Block, usize); 1]> = match self.body.only_block(region) {
            Some(block) => smallvec![(block, 1)],
            None if self.body.entry_block(region).is_none() => return,
            None => DominatorTree::new(self.body, region).preorder().collect(),
        };
        let (mut scopes, mut dominators) = (SmallVec::<[Scope; 1]>::new(), SmallVec::<[usize; 4]>::new());
        for (place, &(block, _)) in order.iter().enumerate() {
            let (dominator, depth) = (dominators.last().map(|&above| order[above].0), dominators.len());
            let (start, last) = self.block(block, if place == 0 { entry } else { Entry::Edges });
            scopes.push(Scope { block, dominator, depth, start, last, end: self.now });
            dominators.push(place);
            while let Some(&done) = dominators.last().filter(|&&above| order[above].1 == place + 1) {
                scopes[done].end = self.now;
                dominators.pop();
            }
        }
        let first = self.flow.scopes.len();
        for scope in scopes {
            self.flow.scope_numbers[scope.block.index()] = Some(self.flow.scopes.len() as u32);
            self.flow.scopes.push(scope);
        }
        self.flow.regions.push(first..self.flow.scopes.len());
    }

    /// Gives the positions of the block's arguments and of its last op.
    fn block(&mut self, block: Block, entry: Entry) -> (Position, Position) {
        let (body, start) = (self.body, self.advance());
        for argument in self.memrefs(body.args(block).iter().copied()) {
            match entry {
                Entry::Function => self.define(argument, Origin::Outside),
                Entry::Edges => self.arrive(argument),
                Entry::Unknown => self.appear(argument),
            }
        }
        let mut last = start;
        for op in body.ops(block) {
            last = self.advance();
            self.op(op);
        }
        (start, last)
    }

    fn op(&mut self, op: Op) {
        let body = self.body;
        let (operands, results) = (self.memrefs(body.operands(op)), self.memrefs(body.results(op)));
        if !operands.is_empty() {
            self.note_uses(op, &operands);
        }
        if !body.is_plain(op) && !body.successors(op).is_empty() {
            self.branch(op, &operands);
        }
        if !body.is_plain(op) && !is_closed(body, op) && !body.regions(op).is_empty() {
            return with_stack(|| self.region_op(op, &operands, &results));
        }
        if results.is_empty() {
            return;
        }
        if VIEWS.iter().any(|&view| body.is(op, view)) {
            let shift = memref::View::of(body, op).map(memref::View::byte_shift);
            let shifts = shift.is_some_and(|shift| arith::constant_i64(body, shift) != Some(0));
            results.iter().zip(&operands).for_each(|(&view, &source)| self.view(view, source, shifts));
        } else if body.is(op, arith::Select::KEY) {
            self.define(results[0], Origin::Chosen);
            operands.iter().for_each(|&choice| self.pass(choice, results[0]));
        } else if body.is(op, memref::GET_GLOBAL) {
            self.define(results[0], Origin::Outside);
        } else if body.has_traits(op, Traits::CALL) && self.calls == CallResults::Owned {
            for &result in &results {
                self.define(result, Origin::Heap);
                self.join(result, results[0]);
            }
        } else {
            let mut may_be_given_back = operands;
            for result in results {
                match allocation(body, op, result) {
                    Some(origin) => self.define(result, origin),
                    None => {
                        self.appear(result);
                        may_be_given_back.drain(..).for_each(|operand| self.escape(operand));
                    }
                }
            }
        }
    }

    fn note_uses(&mut self, op: Op, operands: &[Value]) {
        let (body, ctx) = (self.body, self.body.ctx());
        let effects = body.own_effects(op);
        let is_understood = effects.is_some()
            || body.has_traits(op, Traits::CALL)
            || body.is(op, bufferization::Dealloc::KEY);
        let holds_memrefs = |&operand: &Value| {
            ctx.element_type(body.ty(operand)).is_some_and(|element| is_memref_type(ctx, element))
        };
        let escapes = !is_understood
            || DISGUISES.iter().any(|&key| body.is(op, key))
            || operands.iter().any(holds_memrefs);
        let frees = effects.is_some_and(|effects| effects.contains(Effects::FREE))
            || body.is(op, bufferization::Dealloc::KEY);
        let this_use = (!body.is(op, memref::DEALLOC)).then_some((self.now, op));
        for &operand in operands {
            let family = self.family(operand);
            family.is_freed |= frees;
            family.last_use = this_use.or(family.last_use);
            if escapes {
                self.escape(operand);
            }
        }
    }

    fn branch(&mut self, op: Op, operands: &[Value]) {
        let body = self.body;
        let Some(ranges) = edges::forwarded(body, op) else {
            let arguments = self.memrefs(body.successors(op).flat_map(|to| body.args(to)).copied());
            return operands.iter().chain(&arguments).for_each(|&memref| self.escape(memref));
        };
        for (range, to) in ranges.into_iter().zip(body.successors(op)) {
            let moves = body.operands(op).slice(range).zip(body.args(to));
            moves.filter(|&(from, _)| is_memref(body, from)).for_each(|(from, &to)| self.pass(from, to));
        }
    }

    fn region_op(&mut self, op: Op, operands: &[Value], results: &[Value]) {
        let (body, departures) = (self.body, edges::departures(self.body, op));
        let entry = if departures.is_some() { Entry::Edges } else { Entry::Unknown };
        body.regions(op).iter().for_each(|&region| self.region(region, entry));
        self.advance();
        if let Some(departures) = departures {
            results.iter().for_each(|&result| self.arrive(result));
            let moves = departures.iter().flat_map(|departure| departure.moves(body, op));
            return moves
                .filter(|&(from, _)| is_memref(body, from))
                .for_each(|(from, to)| self.pass(from, to));
        }
        results.iter().for_each(|&result| self.appear(result));
        let blocks = || body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let takes_memrefs = blocks().flat_map(|block| body.args(block)).any(|&it| is_memref(body, it));
        if takes_memrefs || !results.is_empty() {
            operands.iter().for_each(|&operand| self.escape(operand));
        }
        let exits = blocks().filter_map(|block| body.terminator(block));
        let yielded = exits.filter(|&last| body.successors(last).is_empty()).flat_map(|it| body.operands(it));
        self.memrefs(yielded).into_iter().for_each(|memref| self.escape(memref));
    }

    fn define(&mut self, memref: Value, origin: Origin) {
        let number = self.number(memref) as usize;
        self.flow.buffers[number] = Buffer { base: memref, origin, position: self.now, is_shifted: false };
        let family = self.family(memref);
        family.has_heap |= origin == Origin::Heap;
        family.has_unowned |= matches!(origin, Origin::Unmanaged | Origin::Outside);
        family.has_outside |= origin == Origin::Outside;
    }

    /// Defines a memref that edges deliver.
    fn arrive(&mut self, memref: Value) {
        self.define(memref, Origin::Chosen);
        let (now, family) = (self.now, self.family(memref));
        family.arrivals = Some((family.arrivals.map_or(now, |(first, _)| first), now));
    }

    /// Defines a memref that may be any buffer from outside, or any that has escaped.
    fn appear(&mut self, memref: Value) {
        self.define(memref, Origin::Chosen);
        self.escape(memref);
    }

    fn view(&mut self, view: Value, source: Value, shifts: bool) {
        let [view_number, source_number] = [view, source].map(|memref| self.number(memref) as usize);
        let viewed = self.flow.buffers[source_number];
        self.flow.buffers[view_number] = Buffer { is_shifted: viewed.is_shifted || shifts, ..viewed };
        self.join(view, source);
    }

    /// Notes that `to` may be `from`.
    fn pass(&mut self, from: Value, to: Value) {
        self.join(from, to);
        let is_shifted = self.flow.buffer(from).is_shifted;
        self.family(to).has_shifted_choice |= is_shifted;
    }

    fn escape(&mut self, memref: Value) {
        let number = self.number(memref);
        self.flow.families.join(number, *self.escaped.get_or_insert(number));
        let family = self.family(memref);
        (family.escapes, family.has_unowned, family.has_outside) = (true, true, true);
    }

    fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.number(a), self.number(b));
        self.flow.families.join(a, b);
    }

    fn family(&mut self, memref: Value) -> &mut Family {
        let number = self.number(memref);
        self.flow.families.of_mut(number)
    }

    /// A branch names the arguments of a block before the walk defines them.
    fn number(&mut self, memref: Value) -> u32 {
        *self.flow.numbers[memref.index()].get_or_insert_with(|| {
            let (origin, position) = (Origin::Chosen, self.now);
            self.flow.buffers.push(Buffer { base: memref, origin, position, is_shifted: false });
            self.flow.families.add()
        })
    }

    fn memrefs(&self, values: impl Iterator<Item = Value>) -> Memrefs {
        values.filter(|&value| is_memref(self.body, value)).collect()
    }

    fn advance(&mut self) -> Position {
        self.now += 1;
        self.now
    }
}

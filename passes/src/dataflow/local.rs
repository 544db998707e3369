//! Solves one body.

use std::collections::VecDeque;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use isopass_ir::def::{Edge, RegionBranch, Traits};
use isopass_ir::{Attr, Block, Body, Op, Use, Value};
use smallvec::SmallVec;

use super::links::Unit;
use super::{Derived, Facts, Lattice};

/// An op with more operands than this is *wide*. To visit it again for each one that changes would be quadratic.
const MANY_OPERANDS: usize = 32;

pub(super) type FactList<L> = SmallVec<[Option<L>; 4]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Unreached,
    Visited,
    Queued,
}

pub(super) struct Solver<'a, L> {
    pub(super) unit: Unit<'a>,
    pub(super) facts: Facts<L>,
    /// The calls, with their callees, that were reached or whose arguments changed since the last exchange.
    pub(super) new_calls: Vec<(Op, usize)>,
    /// What the function returns, as far as is known, or `None` if it has an exit that may return anything.
    pub(super) returned: Option<FactList<L>>,
    pub(super) returns_more: bool,
    progress: Vec<Progress>,
    /// The next op of each block that is on its first visit. The innermost is last.
    cursors: Vec<Op>,
    /// Visited ops whose inputs have changed.
    stale: VecDeque<Op>,
    /// The wide ones among those, which wait until all else has settled.
    stale_and_wide: VecDeque<Op>,
    /// The inputs to which an operand of a wide op was seen to go.
    receivers: HashMap<(Op, usize), SmallVec<[Value; 2]>>,
    /// Values that have changed, each with such an input.
    deliveries: Vec<(Value, Value)>,
    /// The ops that depend on a value which is not their operand.
    followers: HashMap<Value, Vec<Op>>,
    operands: Vec<L>,
    derived: Vec<Derived<L>>,
}

impl<'a, L: Lattice> Solver<'a, L> {
    pub(super) fn new(unit: Unit<'a>) -> Self {
        let body = unit.body;
        let (values, blocks) = (vec![None; body.value_slots()], vec![false; body.block_slots()]);
        let mut solver = Self {
            facts: Facts { values, blocks, edges: HashSet::new() },
            new_calls: Vec::new(),
            returned: Some(SmallVec::new()),
            returns_more: false,
            progress: vec![Progress::Unreached; body.op_slots()],
            cursors: Vec::new(),
            stale: VecDeque::new(),
            stale_and_wide: VecDeque::new(),
            receivers: HashMap::new(),
            deliveries: Vec::new(),
            followers: HashMap::new(),
            operands: Vec::new(),
            derived: Vec::new(),
            unit,
        };
        if solver.unit.is_open {
            solver.enter_regions_blindly(solver.unit.root);
        }
        solver
    }

    pub(super) fn has_work(&self) -> bool {
        !(self.cursors.is_empty() && self.stale.is_empty() && self.stale_and_wide.is_empty())
    }

    /// About how many ops the next run visits.
    pub(super) fn weight(&self) -> usize {
        if self.cursors.is_empty() { self.stale.len() } else { self.progress.len() }
    }

    /// Goes on until nothing changes. A loop settles before the ops behind it are visited.
    pub(super) fn run(&mut self, transfer: &impl Fn(&Body, Op, &[L], &mut Vec<Derived<L>>)) {
        let body = self.unit.body;
        loop {
            while let Some((from, to)) = self.deliveries.pop() {
                self.forward(from, to);
            }
            let op = if let Some(op) = self.stale.pop_front().or_else(|| self.stale_and_wide.pop_front()) {
                op
            } else if let Some(op) = self.cursors.pop() {
                self.cursors.extend(body.next_op(op));
                op
            } else {
                return;
            };
            self.progress[op.index()] = Progress::Visited;
            self.visit(op, transfer);
        }
    }

    pub(super) fn operand_facts(&self, op: Op) -> FactList<L> {
        self.unit.body.operands(op).map(|value| self.facts.get(value).cloned()).collect()
    }

    pub(super) fn enter_function(&mut self, arguments: &[Option<L>]) {
        let body = self.unit.body;
        if let Some(entry) = body.entry_block(body.region(self.unit.root, 0)) {
            self.learn_all(body.args(entry).iter().copied(), arguments);
            self.enter(entry);
        }
    }

    pub(super) fn finish_call(&mut self, call: Op, returned: Option<&[Option<L>]>) {
        match returned {
            _ if self.progress[call.index()] == Progress::Unreached => {}
            Some(facts) => self.learn_all(self.unit.body.results(call), facts),
            None => self.give_up_on(self.unit.body.results(call)),
        }
    }

    #[inline]
    fn visit(&mut self, op: Op, transfer: &impl Fn(&Body, Op, &[L], &mut Vec<Derived<L>>)) {
        let (body, info) = (self.unit.body, self.unit.body.info(op));
        let has_regions = !body.regions(op).is_empty();
        if let Some(regions) = has_regions.then(|| info.region_branch()).flatten() {
            self.follow_region_edges(regions, op, None);
        } else if has_regions || !info.is_registered() {
            self.enter_regions_blindly(op);
            self.give_up_on(body.results(op));
        } else if info.traits().contains(Traits::CALL) {
            match self.unit.callees.get(&op) {
                Some(&callee) => self.new_calls.push((op, callee)),
                None => self.give_up_on(body.results(op)),
            }
        } else if !body.results(op).is_empty() {
            self.derive(op, transfer);
        }
        if body.next_op(op).is_none() {
            if body.successors(op).is_empty() { self.leave_region(op) } else { self.follow_branch(op) }
        }
    }

    #[inline]
    fn derive(&mut self, op: Op, transfer: &impl Fn(&Body, Op, &[L], &mut Vec<Derived<L>>)) {
        let body = self.unit.body;
        self.operands.clear();
        for value in body.operands(op) {
            let Some(fact) = self.facts.get(value) else { return };
            self.operands.push(fact.clone());
        }
        self.derived.clear();
        transfer(body, op, &self.operands, &mut self.derived);
        for (number, result) in body.results(op).enumerate() {
            match self.derived.get(number).cloned() {
                Some(Derived::Fact(fact)) => self.learn(result, fact),
                Some(Derived::Same(source)) => {
                    if !body.operands(op).any(|operand| operand == source) {
                        self.followers.entry(source).or_default().push(op);
                    }
                    self.forward(source, result);
                }
                None => self.learn(result, L::unknown(body, result)),
            }
        }
    }

    fn follow_branch(&mut self, op: Op) {
        let body = self.unit.body;
        let (branch, mut taken) = (body.info(op).branch(), None);
        if let Some(branch) = branch {
            let Some(constants) = self.constants(op) else { return };
            taken = branch.taken(body, op, &constants);
        }
        let ranges = branch.map(|branch| branch.all_forwarded(body, op)).unwrap_or_default();
        for (number, block) in body.successors(op).enumerate() {
            if taken.is_none_or(|taken| taken == number) {
                let sent = ranges.get(number).cloned();
                let sent = sent.filter(|sent| sent.len() == body.args(block).len()).unwrap_or_default();
                self.send(op, sent, body.args(block).iter().copied(), 0);
                self.facts.edges.insert((op, number));
                self.enter(block);
            }
        }
    }

    fn leave_region(&mut self, last: Op) {
        let body = self.unit.body;
        let Some(parent) = body.parent_op(last) else { return };
        if parent == self.unit.root {
            return self.leave_function(last);
        }
        let Some(regions) = body.info(parent).region_branch() else { return };
        if body.info(last).is_registered() {
            self.follow_region_edges(regions, parent, Some(last));
        } else {
            self.enter_regions_blindly(parent);
            self.give_up_on(body.results(parent));
        }
    }

    fn leave_function(&mut self, last: Op) {
        let body = self.unit.body;
        if !body.has_traits(last, Traits::RETURN_LIKE) {
            self.returns_more |= self.returned.take().is_some();
        }
        let Some(returned) = &mut self.returned else { return };
        returned.resize(returned.len().max(body.operands(last).len()), None);
        for (known, value) in returned.iter_mut().zip(body.operands(last)) {
            if let Some(fact) = self.facts.get(value) {
                self.returns_more |= join_into(known, fact.clone());
            }
        }
    }

    fn follow_region_edges(&mut self, regions: &dyn RegionBranch, op: Op, terminator: Option<Op>) {
        let (body, source) = (self.unit.body, terminator.unwrap_or(op));
        let Some(constants) = self.constants(source) else { return };
        regions.edges(body, op, terminator, &constants, &mut |edge: Edge| match edge.target {
            None => self.send(source, edge.operands, body.results(op), edge.first_input),
            Some(region) => {
                if let Some(block) = body.entry_block(region) {
                    self.send(source, edge.operands, body.args(block).iter().copied(), edge.first_input);
                    self.enter(block);
                }
            }
        });
    }

    /// What is constant among the operands, once all have facts.
    fn constants(&self, op: Op) -> Option<SmallVec<[Option<Attr>; 8]>> {
        self.unit.body.operands(op).map(|value| self.facts.get(value).map(L::constant)).collect()
    }

    /// Hands some operands to the inputs from `first` on. The other inputs get something unknown.
    fn send(&mut self, op: Op, operands: Range<usize>, inputs: impl Iterator<Item = Value>, first: usize) {
        let body = self.unit.body;
        for (number, input) in inputs.enumerate() {
            match number.checked_sub(first).filter(|&offset| offset < operands.len()) {
                Some(offset) => {
                    let operand = operands.start + offset;
                    if body.operands(op).len() > MANY_OPERANDS {
                        let receivers = self.receivers.entry((op, operand)).or_default();
                        if !receivers.contains(&input) {
                            receivers.push(input);
                        }
                    }
                    self.forward(body.operand(op, operand), input);
                }
                None => self.learn(input, L::unknown(body, input)),
            }
        }
    }

    fn forward(&mut self, from: Value, to: Value) {
        let body = self.unit.body;
        if body.ty(from) != body.ty(to) {
            self.learn(to, L::unknown(body, to));
        } else if let Some(fact) = self.facts.get(from) {
            self.learn(to, fact.clone());
        }
    }

    fn enter_regions_blindly(&mut self, op: Op) {
        let body = self.unit.body;
        for entry in body.regions(op).iter().filter_map(|&region| body.entry_block(region)) {
            self.give_up_on(body.args(entry).iter().copied());
            self.enter(entry);
        }
    }

    fn enter(&mut self, block: Block) {
        if !std::mem::replace(&mut self.facts.blocks[block.index()], true) {
            self.give_up_on(self.unit.body.keyword_args(block).map(|(_, value)| value));
            self.cursors.extend(self.unit.body.first_op(block));
        }
    }

    fn give_up_on(&mut self, values: impl Iterator<Item = Value>) {
        values.for_each(|value| self.learn(value, L::unknown(self.unit.body, value)));
    }

    fn learn_all(&mut self, values: impl Iterator<Item = Value>, facts: &[Option<L>]) {
        for (value, fact) in values.zip(facts) {
            if let Some(fact) = fact {
                self.learn(value, fact.clone());
            }
        }
    }

    #[inline]
    fn learn(&mut self, value: Value, fact: L) {
        if !join_into(&mut self.facts.values[value.index()], fact) {
            return;
        }
        let body = self.unit.body;
        if !self.receivers.is_empty() {
            for Use { op, index } in body.uses(value) {
                let inputs = self.receivers.get(&(op, index)).into_iter().flatten();
                self.deliveries.extend(inputs.map(|&input| (value, input)));
            }
        }
        body.users(value).for_each(|user| self.revisit(user));
        if !self.followers.is_empty() {
            self.followers.remove(&value).into_iter().flatten().for_each(|op| self.revisit(op));
        }
    }

    #[inline]
    fn revisit(&mut self, op: Op) {
        if self.progress[op.index()] == Progress::Visited {
            self.progress[op.index()] = Progress::Queued;
            let is_wide = self.unit.body.operands(op).len() > MANY_OPERANDS;
            if is_wide { &mut self.stale_and_wide } else { &mut self.stale }.push_back(op);
        }
    }
}

/// Says whether that changed what is known.
#[inline]
fn join_into<L: Lattice>(known: &mut Option<L>, fact: L) -> bool {
    let joined = match known {
        Some(old) => old.join(&fact),
        None => fact,
    };
    let changes = known.as_ref() != Some(&joined);
    *known = Some(joined);
    changes
}

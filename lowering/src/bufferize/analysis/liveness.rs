//! Until when the elements of each tensor are needed, and what is going to be written where.

use isopass_ir::{Body, Diagnostic, Value};

use super::repetitions::Repetitions;
use super::{Position, Schedule, Step, UseId, Visit};
use crate::bufferize::interface::Origin;
use crate::bufferize::types::is_tensor;

pub(super) struct Liveness {
    pub(super) uses: Vec<UseFacts>,
    /// For each value of the body, its number in `tensors`. Those that are not tensors share the first.
    numbers: Vec<u32>,
    tensors: Vec<TensorFacts>,
}

#[derive(Clone, Default)]
pub(super) struct UseFacts {
    /// Whether the elements are needed, by the op or through a view that it gives.
    pub(super) reads: bool,
    /// The last position after which the op may still run with the same value.
    pub(super) until: Position,
    /// The next use of the same value.
    next: Option<UseId>,
    /// The next op that overwrites the same value without reading it.
    pub(super) rival: Option<UseId>,
    /// Until when the op's results would occupy the operand's buffer.
    pub(super) occupied_until: Position,
}

#[derive(Clone, Default)]
pub(super) struct TensorFacts {
    pub(super) defined: Position,
    first_use: Option<UseId>,
    next_overwrite: Option<UseId>,
    pub(super) last_read: Option<Position>,
    pub(super) last_write: Option<UseId>,
    /// Until when it, its views and its updates would occupy its buffer.
    pub(super) occupied_until: Position,
    /// The tensor of which it is an updated slice, and the position of the first update.
    pub(super) updated_slice: Option<(Value, Option<Position>)>,
}

impl Liveness {
    pub(super) fn new(body: &Body, schedule: &Schedule) -> Result<Self, Diagnostic> {
        let mut liveness = Self {
            uses: vec![UseFacts::default(); schedule.uses.len()],
            numbers: vec![0; body.value_slots()],
            tensors: vec![TensorFacts::default()],
        };
        liveness.look_forward(body, schedule)?;
        for step in schedule.steps.iter().rev() {
            if let Step::Op(visit) = step {
                liveness.look_back(body, schedule, visit);
            }
        }
        Ok(liveness)
    }

    /// How many numbers tensors have.
    pub(super) fn count(&self) -> usize {
        self.tensors.len()
    }

    pub(super) fn number(&self, tensor: Value) -> usize {
        self.numbers[tensor.index()] as usize
    }

    pub(super) fn of(&self, tensor: Value) -> &TensorFacts {
        &self.tensors[self.number(tensor)]
    }

    pub(super) fn uses_of(&self, tensor: Value) -> impl Iterator<Item = UseId> {
        std::iter::successors(self.of(tensor).first_use, |&id| self.uses[id].next)
    }

    fn define(&mut self, tensor: Value, facts: TensorFacts) {
        self.numbers[tensor.index()] = self.tensors.len() as u32;
        self.tensors.push(facts);
    }

    fn look_forward(&mut self, body: &Body, schedule: &Schedule) -> Result<(), Diagnostic> {
        let repetitions = Repetitions::new(&schedule.repeated);
        for (at, step) in schedule.steps.iter().enumerate() {
            match step {
                Step::Block(step) => {
                    for &argument in body.args(step.block).iter().filter(|&&it| is_tensor(body, it)) {
                        self.define(argument, TensorFacts { defined: at, ..TensorFacts::default() });
                    }
                }
                Step::Op(visit) => {
                    for id in visit.uses.clone() {
                        let value = schedule.uses[id].value;
                        if self.number(value) == 0 {
                            let problem =
                                "cannot be bufferized, since it uses a tensor that is not defined before it";
                            return Err(body.op_error(visit.op, problem));
                        }
                        self.uses[id].until = repetitions.last_position(self.of(value).defined, at);
                    }
                    if visit.end == at {
                        self.define_results(body, visit, at);
                    }
                }
                &Step::EndOfOp(start) => self.define_results(body, schedule.visit(start), start),
                Step::EndOfRegion => {}
            }
        }
        Ok(())
    }

    fn define_results(&mut self, body: &Body, visit: &Visit, at: Position) {
        let results = body.results(visit.op).zip(&visit.behavior.results);
        for (result, origin) in results.filter(|&(result, _)| is_tensor(body, result)) {
            let updated_slice = match *origin {
                Origin::Slice(operand) => Some((body.operand(visit.op, operand), None)),
                Origin::Same(operand) => {
                    let update = visit.behavior.operands[operand].writes.then_some(at);
                    let earlier = self.of(body.operand(visit.op, operand)).updated_slice;
                    earlier.map(|(whole, first)| (whole, first.or(update)))
                }
                _ => None,
            };
            self.define(result, TensorFacts { defined: visit.end, updated_slice, ..TensorFacts::default() });
        }
    }

    /// All later steps have been looked at, those in the op's regions included.
    fn look_back(&mut self, body: &Body, schedule: &Schedule, visit: &Visit) {
        for id in visit.uses.clone() {
            self.uses[id].reads = schedule.uses[id].access.reads;
            self.uses[id].occupied_until = visit.end;
        }
        for (result, origin) in body.results(visit.op).zip(&visit.behavior.results) {
            let (is_read, occupied_until) =
                (self.of(result).last_read.is_some(), self.of(result).occupied_until);
            for id in origin.operands().iter().filter_map(|&operand| schedule.use_of(visit, operand)) {
                let facts = &mut self.uses[id];
                facts.reads |= is_read && !schedule.uses[id].access.writes;
                facts.occupied_until = facts.occupied_until.max(occupied_until);
            }
        }
        self.spare_unread_inits(body, schedule, visit);
        for id in visit.uses.clone().rev() {
            let (number, access) = (self.number(schedule.uses[id].value), schedule.uses[id].access);
            let (facts, tensor) = (&mut self.uses[id], &mut self.tensors[number]);
            (facts.next, facts.rival) = (tensor.first_use.replace(id), tensor.next_overwrite);
            if facts.reads {
                tensor.last_read = tensor.last_read.max(Some(facts.until));
            }
            if facts.reads || facts.occupied_until > visit.end || access.writes {
                tensor.occupied_until = tensor.occupied_until.max(facts.until).max(facts.occupied_until);
            }
            if access.writes {
                tensor.last_write.get_or_insert(id);
                tensor.next_overwrite = if facts.reads { tensor.next_overwrite } else { Some(id) };
            }
        }
    }

    /// A loop that surely runs does not read an init whose argument it only overwrites.
    fn spare_unread_inits(&mut self, body: &Body, schedule: &Schedule, visit: &Visit) {
        let Some(shape) = visit.behavior.as_loop().filter(|shape| !shape.is_parallel) else { return };
        let entry = body.entry_block(body.region(visit.op, 0)).filter(|_| body.runs_at_least_once(visit.op));
        let arguments = entry.map_or(&[][..], |entry| &body.args(entry)[shape.first_argument..]);
        for (init, &argument) in shape.inits.clone().zip(arguments) {
            if let Some(id) = schedule.use_of(visit, init) {
                self.uses[id].reads = self.of(argument).last_read.is_some();
            }
        }
    }
}

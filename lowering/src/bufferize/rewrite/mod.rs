//! Carries out a plan.
//!
//! Ops are replaced in the order of the schedule, and each tensor by its buffer at once. So the operands of an op are
//! buffers by the time that it is met, and only the tensors of unknown ops need `to_buffer` and `to_tensor`.

mod builder;
mod control;
mod copies;

use hashbrown::HashMap;
use isopass_dialects::{bufferization, memref, scf, vector};
use isopass_ir::def::Verdict;
use isopass_ir::{Block, Body, InsertPoint, Op, Rewriter, Type, TypeList, Value};
use isopass_runtime::{Failure, Task};

pub use builder::BufferRewriter;

use super::analysis::{Decision, Plan, Position, Role, Schedule, Step, UseId, Visit};
use super::interface::{Buffers, Control, Origin, Rewritten};
use super::summary::{Boundary, Summary};
use super::table::Surroundings;
use super::types::{buffer_type, is_tensor, with_shape_of};

struct Driver<'a> {
    schedule: &'a Schedule,
    plan: &'a Plan,
    boundary: Option<&'a Boundary>,
    around: Surroundings<'a>,
    /// The type that each use had.
    tensor_types: Vec<Type>,
    /// The buffer of each tensor that stays.
    foreign: HashMap<Value, Value>,
    /// The buffer that was made for a use.
    made: HashMap<UseId, Value>,
    allocations: Vec<Op>,
    /// For each block that is still to come, the branches to it and the first operand that each passes.
    incoming: HashMap<Block, Vec<(Op, usize)>>,
    /// The position of each op whose regions are being rewritten, with the terminators that have left them. The
    /// first is the root, which has no position.
    open: Vec<(Option<Position>, Vec<Op>)>,
}

/// Gives the new types of the root's results, if it has a boundary.
pub(super) fn rewrite(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    schedule: &Schedule,
    plan: &Plan,
    boundary: Option<&Boundary>,
    around: Surroundings<'_>,
) -> Result<TypeList, Failure> {
    let mut driver = Driver {
        schedule,
        plan,
        boundary,
        around,
        tensor_types: schedule.uses.iter().map(|it| body.ty(it.value)).collect(),
        foreign: HashMap::new(),
        made: HashMap::new(),
        allocations: Vec::new(),
        incoming: HashMap::new(),
        open: vec![(None, Vec::new())],
    };
    for (at, step) in schedule.steps.iter().enumerate() {
        match step {
            Step::Op(visit) => driver.start_op(task, body, visit, at)?,
            Step::Block(block) => driver.enter_block(body, block, at)?,
            Step::EndOfRegion => {}
            &Step::EndOfOp(start) => {
                let (_, exits) = driver.open.pop().expect("the op was opened");
                driver.retype_results(body, schedule.visit(start), &exits)?;
                driver.finish_op(task, body, schedule.visit(start))?;
            }
        }
        task.check_cancelled()?;
    }
    let results = driver.finish_function(body, root)?;
    for allocation in driver.allocations {
        if !body.has_used_result(allocation) {
            body.erase(allocation).expect("it is unused");
        }
    }
    Ok(results)
}

impl<'a> Driver<'a> {
    fn before<'r>(&'r mut self, body: &'r mut Body, op: Op) -> BufferRewriter<'r> {
        BufferRewriter::before(body, op, self.around, &mut self.allocations)
    }

    fn start_op(&mut self, task: &mut Task<'_>, body: &mut Body, visit: &Visit, at: Position) -> Verdict {
        for id in visit.uses.clone() {
            let number = self.schedule.uses[id].operand;
            let old = body.operand(visit.op, number);
            let new = match visit.role {
                Role::Unknown => self.as_tensor(body, visit.op, old, self.tensor_types[id]),
                _ => {
                    let buffer = self.as_buffer(body, old);
                    self.buffer_for(task, body, id, buffer)?
                }
            };
            if new != old {
                body.set_operand(visit.op, number, new);
            }
        }
        if visit.end != at {
            self.open.push((Some(at), Vec::new()));
            return Ok(());
        }
        match visit.role {
            Role::Exit => self.open.last_mut().expect("the root stays open").1.push(visit.op),
            Role::Branch => self.follow_edges(body, visit, at)?,
            _ => self.finish_op(task, body, visit)?,
        }
        Ok(())
    }

    fn finish_op(&mut self, task: &mut Task<'_>, body: &mut Body, visit: &Visit) -> Verdict {
        let (op, around) = (visit.op, self.around);
        // A choice or a loop has had its results retyped, and other ops have not.
        let has_tensors = !visit.uses.is_empty()
            || !matches!(visit.behavior.control, Control::Unknown)
            || body.results(op).any(|result| is_tensor(body, result));
        let mut buffers = match visit.role {
            Role::Described(model) if has_tensors => match model.rewrite {
                Some(rewrite) => rewrite(&mut self.before(body, op), op)?,
                None => return Ok(()),
            },
            Role::Call => {
                let callee = around.callee(body, op).expect("its role says so");
                rewrite_call(&mut self.before(body, op), op, callee)?
            }
            _ => return Ok(()),
        };
        if buffers.len() != body.results(op).len() {
            return Err(body.op_error(op, "has an interface that gives the wrong number of buffers"));
        }
        for id in visit.uses.clone() {
            if let Decision::CopyResult(conflict) = self.plan.decisions[id] {
                buffers[0] = self.new_buffer(task, body, id, buffers[0], conflict, true)?;
            }
        }
        body.replace(op, &buffers).map_err(|error| body.op_error(op, error))
    }

    fn as_tensor(&mut self, body: &mut Body, user: Op, value: Value, ty: Type) -> Value {
        if is_tensor(body, value) {
            return value;
        }
        bufferization::ToTensor::build(&mut self.before(body, user), value).result(ty).value()
    }

    fn as_buffer(&mut self, body: &mut Body, value: Value) -> Value {
        if !is_tensor(body, value) {
            return value;
        }
        *self.foreign.entry(value).or_insert_with(|| {
            let ty =
                buffer_type(body.ctx(), body.ty(value), self.around.options.unknown_type_conversion, None);
            let point = match body.defining_op(value) {
                Some(op) => InsertPoint::After(op),
                None => InsertPoint::Start(body.value_block(value).expect("an argument has a block")),
            };
            let loc = body.value_loc(value);
            bufferization::ToBuffer::build(&mut Rewriter::new(body, point, loc), value).result(ty).value()
        })
    }
}

/// Where ops go that must run before this one. Some regions hold only ops of one kind.
fn point_before(body: &Body, op: Op) -> InsertPoint {
    let is_closed = |&parent: &Op| body.is(parent, scf::IN_PARALLEL) || body.is(parent, vector::Mask::KEY);
    InsertPoint::Before(body.parent_op(op).filter(is_closed).unwrap_or(op))
}

fn rewrite_call(rewriter: &mut BufferRewriter<'_>, op: Op, callee: &Summary) -> Rewritten {
    let given = rewriter.operands(op).to_vec();
    for (number, &ty) in callee.inputs.iter().enumerate() {
        let argument = rewriter.convert(given[number], ty)?;
        rewriter.set_operand(op, number, argument);
    }
    let call = rewriter.rebuild(op, &callee.results);
    let mut buffers = Buffers::new();
    for (number, origin) in callee.behavior.results.iter().enumerate() {
        let (old, new) = (rewriter.result(op, number), rewriter.result(call, number));
        buffers.push(match *origin {
            _ if !is_tensor(rewriter, old) => new,
            Origin::Same(operand) => {
                // The analysis counts on the result being in the operand's buffer, also if the callee got a copy.
                let argument = rewriter.operand(call, operand);
                let is_copy =
                    argument != given[operand] && rewriter.defined_by(argument, memref::ALLOC).is_some();
                if is_copy && callee.behavior.operands[operand].writes {
                    rewriter.copy(argument, given[operand]);
                }
                given[operand]
            }
            _ => {
                let ty = with_shape_of(rewriter.ctx(), rewriter.ty(new), rewriter.ty(old));
                rewriter.cast(new, ty)?
            }
        });
    }
    Ok(buffers)
}

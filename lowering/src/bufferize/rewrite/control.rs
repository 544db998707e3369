//! The types of the buffers that cross the borders of regions, blocks and the function.

use isopass_dialects::memref;
use isopass_ir::def::Verdict;
use isopass_ir::{Block, Body, Context, DYNAMIC, Diagnostic, Op, Type, TypeList, Value};

use super::Driver;
use crate::bufferize::Layout;
use crate::bufferize::analysis::{BlockKind, BlockStep, Position, Visit};
use crate::bufferize::interface::{Control, Loop};
use crate::bufferize::types::{buffer_type, common_type, has_identity_layout, is_tensor, with_layout};

impl Driver<'_> {
    pub(super) fn enter_block(&mut self, body: &mut Body, step: &BlockStep, at: Position) -> Verdict {
        let (owner, exits) = self.open.last().expect("the root stays open");
        let types: TypeList = match (step.kind, *owner) {
            (BlockKind::Join | BlockKind::Header, _) => return self.join_edges(body, step),
            (BlockKind::Unknown, _) => return Ok(()),
            (BlockKind::Entry, None) => self.boundary.map(|it| it.inputs.clone()).unwrap_or_default(),
            (BlockKind::Entry, Some(start)) => {
                let visit = self.schedule.visit(start);
                match (visit.behavior.as_loop(), exits.first()) {
                    (Some(shape), _) if at == start + 1 => {
                        return self.enter_loop(body, visit, shape, step.block);
                    }
                    (Some(&Loop { first_forwarded: Some(first), .. }), Some(&test)) => {
                        body.operand_types(test).skip(first).collect()
                    }
                    _ => return Ok(()),
                }
            }
        };
        let arguments = body.args(step.block).to_vec();
        retype(body, arguments, types);
        Ok(())
    }

    /// A buffer that stays the same keeps its type. The others are contiguous if they all start so.
    fn enter_loop(&mut self, body: &mut Body, visit: &Visit, shape: &Loop, entry: Block) -> Verdict {
        let (schedule, plan, ctx) = (self.schedule, self.plan, body.ctx().clone());
        let is_changing = |&init: &usize| schedule.use_of(visit, init).is_some_and(|id| !plan.is_steady[id]);
        let changing: Vec<usize> = shape.inits.clone().filter(is_changing).collect();
        if !changing.iter().all(|&init| has_identity_layout(&ctx, body.ty(body.operand(visit.op, init)))) {
            for init in changing {
                let ty = with_layout(&ctx, body.ty(body.operand(visit.op, init)), Layout::FullyDynamic);
                self.convert_operand(body, visit.op, init, ty)?;
            }
        }
        let arguments = body.args(entry)[shape.first_argument..].to_vec();
        let types: TypeList = body.operand_types(visit.op).skip(shape.inits.start).collect();
        retype(body, arguments, types);
        Ok(())
    }

    /// Has the branches of earlier blocks agree on the types of a block's arguments.
    fn join_edges(&mut self, body: &mut Body, step: &BlockStep) -> Verdict {
        let (arguments, ctx) = (body.args(step.block).to_vec(), body.ctx().clone());
        if !arguments.iter().any(|&argument| is_tensor(body, argument)) {
            return Ok(());
        }
        let edges = self.incoming.remove(&step.block).unwrap_or_default();
        for (number, argument) in arguments.into_iter().enumerate() {
            let types = edges.iter().map(|&(branch, first)| body.ty(body.operand(branch, first + number)));
            let Some(mut ty) = common_type(&ctx, types).filter(|_| is_tensor(body, argument)) else {
                continue;
            };
            if step.kind == BlockKind::Header && !has_identity_layout(&ctx, ty) {
                ty = with_layout(&ctx, ty, Layout::FullyDynamic);
            }
            for &(branch, first) in &edges {
                self.convert_operand(body, branch, first + number, ty)?;
            }
            body.set_type(argument, ty);
        }
        Ok(())
    }

    /// Converts what a branch passes to earlier blocks, and notes its edges to later ones.
    pub(super) fn follow_edges(&mut self, body: &mut Body, visit: &Visit, at: Position) -> Verdict {
        let branch = body.info(visit.op).branch().expect("its role says so");
        let edges: Vec<_> = body.successors(visit.op).zip(branch.all_forwarded(body, visit.op)).collect();
        for (successor, operands) in edges {
            if self.schedule.block(successor).0 > at {
                self.incoming.entry(successor).or_default().push((visit.op, operands.start));
                continue;
            }
            for (operand, ty) in operands.zip(body.arg_types(successor).collect::<TypeList>()) {
                self.convert_operand(body, visit.op, operand, ty)?;
            }
        }
        Ok(())
    }

    fn convert_operand(&mut self, body: &mut Body, op: Op, number: usize, ty: Type) -> Verdict {
        let old = body.operand(op, number);
        if body.ty(old) != ty {
            let new = self.before(body, op).convert(old, ty)?;
            body.set_operand(op, number, new);
        }
        Ok(())
    }

    /// Gives a choice or a loop the types of the buffers that its regions yield.
    pub(super) fn retype_results(&mut self, body: &mut Body, visit: &Visit, exits: &[Op]) -> Verdict {
        let (op, ctx) = (visit.op, body.ctx().clone());
        let types: TypeList = match &visit.behavior.control {
            Control::Unknown => return Ok(()),
            Control::Choice => {
                let tensors: TypeList = body.result_types(op).collect();
                let exits: Vec<Op> =
                    exits.iter().copied().filter(|&it| body.operands(it).len() == tensors.len()).collect();
                let join = |(number, tensor)| {
                    let yielded = exits.iter().map(|&exit| body.ty(body.operand(exit, number)));
                    common_type(&ctx, yielded).unwrap_or_else(|| never_defined(&ctx, tensor))
                };
                let types: TypeList = tensors.into_iter().enumerate().map(join).collect();
                self.convert_exits(body, &exits, &types)?;
                types
            }
            Control::Loop(shape) => {
                let carried: TypeList =
                    shape.inits.clone().map(|init| body.ty(body.operand(op, init))).collect();
                let latch =
                    exits.last().filter(|&&exit| body.region_of(exit) == body.regions(op).last().copied());
                if let Some(&latch) = latch {
                    self.convert_latch(body, visit, shape, latch, &carried)?;
                }
                match shape.first_forwarded.zip(exits.first()) {
                    Some((first, &test)) => body.operand_types(test).skip(first).collect(),
                    None => carried,
                }
            }
        };
        retype(body, body.results(op), types);
        Ok(())
    }

    /// A buffer that stays the same must not be copied, even if its type has forgotten its layout on the way.
    fn convert_latch(
        &mut self,
        body: &mut Body,
        visit: &Visit,
        shape: &Loop,
        latch: Op,
        types: &[Type],
    ) -> Verdict {
        for (number, (init, &ty)) in shape.inits.clone().zip(types).enumerate() {
            let yielded = body.operand(latch, number);
            let is_steady = self.schedule.use_of(visit, init).is_some_and(|id| self.plan.is_steady[id]);
            if is_steady && body.ty(yielded) != ty {
                let cast = self.before(body, latch).cast(yielded, ty)?;
                body.set_operand(latch, number, cast);
            }
            self.convert_operand(body, latch, number, ty)?;
        }
        Ok(())
    }

    fn convert_exits(&mut self, body: &mut Body, exits: &[Op], types: &[Type]) -> Verdict {
        for &exit in exits {
            (0..).zip(types).try_for_each(|(number, &ty)| self.convert_operand(body, exit, number, ty))?;
        }
        Ok(())
    }

    /// Has all returns give the same types, and tells which.
    pub(super) fn finish_function(&mut self, body: &mut Body, root: Op) -> Result<TypeList, Diagnostic> {
        let Some(boundary) = self.boundary else { return Ok(TypeList::new()) };
        let (_, returns) = self.open.pop().expect("the root stays open");
        let mut types = boundary.results.clone();
        if boundary.infers_results(self.around.options) {
            let declared =
                body.function_type(root).and_then(|ty| body.ctx().signature(ty)).unwrap_or_default().1;
            let changed: Vec<usize> =
                (0..types.len()).filter(|&number| types[number] != declared[number]).collect();
            for number in changed {
                types[number] = infer_result(body, &returns, number).unwrap_or(types[number]);
            }
        }
        self.convert_exits(body, &returns, &types)?;
        Ok(types)
    }
}

/// If all returns give one type for a result, once their casts are passed over: makes them do so, and tells which.
fn infer_result(body: &mut Body, returns: &[Op], number: usize) -> Option<Type> {
    let uncast = |&exit: &Op| {
        let mut buffer = body.operand(exit, number);
        while let Some(cast) = memref::Cast::defining(body, buffer)
            && knows_sizes_of(body.ctx(), body.ty(cast.source()), body.ty(buffer))
        {
            buffer = cast.source();
        }
        buffer
    };
    let buffers: Vec<Value> = returns.iter().map(uncast).collect();
    let ty = body.ty(*buffers.first()?);
    buffers.iter().all(|&buffer| body.ty(buffer) == ty).then_some(())?;
    returns.iter().zip(buffers).for_each(|(&exit, buffer)| body.set_operand(exit, number, buffer));
    Some(ty)
}

fn knows_sizes_of(ctx: &Context, ty: Type, other: Type) -> bool {
    match (ctx.shape(ty), ctx.shape(other)) {
        (Some(sizes), Some(others)) => {
            sizes.iter().zip(others).all(|(&size, &other)| size == other || other == DYNAMIC)
        }
        (_, others) => others.is_none(),
    }
}

/// The type of a result that no region yields.
fn never_defined(ctx: &Context, ty: Type) -> Type {
    match isopass_dialects::tensor::is_tensor(ctx, ty) {
        true => buffer_type(ctx, ty, Layout::Identity, None),
        false => ty,
    }
}

fn retype(body: &mut Body, values: impl IntoIterator<Item = Value>, types: TypeList) {
    for (value, ty) in values.into_iter().zip(types) {
        if body.ty(value) != ty {
            body.set_type(value, ty);
        }
    }
}

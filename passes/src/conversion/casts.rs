//! The casts that join converted values and unconverted users.

use hashbrown::HashMap;
use isopass_ir::def::OpName;
use isopass_ir::{Block, Body, InsertPoint, Op, OpSpec, Rewriter, SymbolTable, Type, UNREALIZED_CAST, Value};
use smallvec::SmallVec;

use super::{TypeConverter, Values};

/// What one run of a conversion remembers.
pub(super) struct Casts {
    name: OpName,
    /// Every cast that it made. Most are gone by the end.
    made: Vec<Op>,
    /// For a value that is not converted yet, the cast to its new types.
    ahead: HashMap<Value, Op>,
    /// The blocks whose arguments have changed, to which unconverted ops may still branch.
    pub(super) converted_blocks: Vec<Block>,
    /// The symbol tables of this body in which a pattern has looked something up.
    pub(super) tables: HashMap<Op, SymbolTable>,
}

impl Casts {
    pub(super) fn new(body: &Body) -> Self {
        let (made, ahead, converted_blocks, tables) = Default::default();
        Self { name: body.ctx().op_of(UNREALIZED_CAST), made, ahead, converted_blocks, tables }
    }

    /// `value` as these types: what it was cast from, or else the results of a new cast behind its definition.
    pub(super) fn as_types(&mut self, body: &mut Body, value: Value, types: &[Type]) -> Values {
        let undone = body.defined_by(value, UNREALIZED_CAST).filter(|&cast| {
            body.results(cast).len() == 1 && body.operand_types(cast).eq(types.iter().copied())
        });
        if let Some(cast) = undone {
            return body.operands(cast).to_vec();
        }
        if types.is_empty() {
            return Values::new();
        }
        let fits = |&cast: &Op| body.has_op(cast) && body.result_types(cast).eq(types.iter().copied());
        let cast = self.ahead.get(&value).copied().filter(fits).unwrap_or_else(|| {
            let cast =
                self.cast(body, behind_definition(body, value), body.value_loc(value), &[value], types);
            self.ahead.insert(value, cast);
            cast
        });
        body.results(cast).to_vec()
    }

    /// Gives the uses of `old` to `new`, through a cast at `point` for those that need the old type.
    pub(super) fn replace(&mut self, body: &mut Body, old: Value, new: &[Value], point: InsertPoint) {
        if let &[only] = new
            && body.ty(only) == body.ty(old)
        {
            return body.replace_uses(old, only);
        }
        let leads_to_new = |&user: &Op| {
            body.is(user, UNREALIZED_CAST)
                && body.operands(user).len() == 1
                && body.result_types(user).eq(new.iter().map(|&value| body.ty(value)))
                && body.results(user).all(|result| !new.contains(&result))
        };
        for cast in body.users(old).filter(leads_to_new).collect::<SmallVec<[Op; 2]>>() {
            body.replace(cast, new).expect("the cast has a result for each value");
        }
        if body.is_used(old) {
            let cast = self.cast(body, point, body.value_loc(old), new, &[body.ty(old)]);
            body.replace_uses(old, body.result(cast, 0));
        }
    }

    /// Gives a value another type in place. The users that need the old one get a cast at `point`.
    pub(super) fn retype(&mut self, body: &mut Body, value: Value, new: Type, point: InsertPoint) {
        let old = body.ty(value);
        body.set_type(value, new);
        if !body.is_used(value) {
            return;
        }
        let cast = self.cast(body, point, body.value_loc(value), &[value], &[old]);
        let as_before = body.result(cast, 0);
        body.replace_uses(value, as_before);
        body.set_operand(cast, 0, value);
        if let Some(ahead) = self.ahead.remove(&value)
            && body.has_op(ahead)
            && body.result_types(ahead).eq([new])
        {
            body.replace(ahead, &[value]).expect("the cast has one result");
        }
    }

    fn cast(
        &mut self,
        body: &mut Body,
        point: InsertPoint,
        loc: isopass_ir::Loc,
        inputs: &[Value],
        types: &[Type],
    ) -> Op {
        let mut spec = OpSpec::new(self.name, loc);
        spec.operands.extend_from_slice(inputs);
        spec.results.extend_from_slice(types);
        let cast = Rewriter::new(body, point, loc).add(&spec);
        self.made.push(cast);
        cast
    }

    /// Has each branch to a converted block pass values of that block's types.
    pub(super) fn mend_branches(&mut self, body: &mut Body, types: &TypeConverter) {
        let blocks =
            std::mem::take(&mut self.converted_blocks).into_iter().filter(|&block| body.has_block(block));
        let branches: Vec<Op> = blocks.flat_map(|block| body.block_uses(block)).map(|used| used.op).collect();
        let (ctx, mut seen) = (body.ctx().clone(), hashbrown::HashSet::new());
        for op in branches.into_iter().filter(|&op| seen.insert(op)) {
            let Some(branch) = ctx.op_info(body.info(op).id()).branch() else { continue };
            let (mut lists, mut changed) = (Vec::new(), false);
            for (range, block) in branch.all_forwarded(body, op).into_iter().zip(body.successors(op).to_vec())
            {
                let mut values: Vec<Value> = body.operands(op).slice(range).collect();
                if !values.iter().map(|&value| body.ty(value)).eq(body.arg_types(block)) {
                    let convert = |value| match types.convert(&ctx, body.ty(value)) {
                        Some(new) if new != [body.ty(value)] => self.as_types(body, value, new),
                        _ => Values::from_slice(&[value]),
                    };
                    (values, changed) = (values.into_iter().flat_map(convert).collect(), true);
                }
                lists.push(values);
            }
            if changed {
                branch.set_all_forwarded(body, op, &lists);
            }
        }
    }

    /// Erases the casts that nothing uses, and has the converter build real ops for the others if it can.
    pub(super) fn finish(self, body: &mut Body, types: &TypeConverter) {
        for &cast in &self.made {
            erase_if_unused(body, cast);
        }
        let Some(build) = &types.materializer else { return };
        for cast in self.made {
            if body.has_op(cast) {
                let (inputs, results): (_, Vec<Type>) =
                    (body.operands(cast).to_vec(), body.result_types(cast).collect());
                let rewriter = &mut Rewriter::before(body, cast);
                if let Some(values) = build(rewriter, &inputs, &results) {
                    rewriter.replace_op(cast, &values);
                }
            }
        }
    }
}

/// Erases an op if it is a cast that nothing uses, and then the casts that only fed it.
pub(super) fn erase_if_unused(body: &mut Body, op: Op) {
    let mut candidates = SmallVec::<[Op; 4]>::from_slice(&[op]);
    while let Some(op) = candidates.pop() {
        if body.has_op(op) && body.is(op, UNREALIZED_CAST) && !body.has_used_result(op) {
            candidates.extend(body.operands(op).filter_map(|value| body.defined_by(value, UNREALIZED_CAST)));
            body.erase(op).expect("nothing uses the cast");
        }
    }
}

fn behind_definition(body: &Body, value: Value) -> InsertPoint {
    match body.defining_op(value) {
        Some(op) => InsertPoint::After(op),
        None => InsertPoint::Start(body.value_block(value).expect("an argument has a block")),
    }
}

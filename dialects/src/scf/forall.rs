//! `scf.forall` and `scf.forall.in_parallel`.

use isopass_ir::def::{AttrConstraint, OpDef, Prop, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Body, Context, DYNAMIC, Op, OpSpec, RunsAtLeastOnce, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use super::parallel::InAnyOrder;
use super::{FORALL, IN_PARALLEL, patterns, region_block, syntax, trips};

/// The lower bounds, upper bounds and steps are each a property and the operand group of the same number.
const LOWER: usize = 0;
const UPPER: usize = 1;
const STEP: usize = 2;
pub(super) const OUTPUTS: usize = 3;
pub(super) const MAPPING: usize = 3;

/// The one op of upstream's dialects that may stand in an `scf.forall.in_parallel`. Operand 1 is what it updates.
pub(super) const INSERT_SLICE: &str = "tensor.parallel_insert_slice";

const RANKED_TENSOR: TypeConstraint =
    TypeConstraint::new("a ranked tensor", |ctx, ty| matches!(ctx.type_kind(ty), TypeKind::Tensor { .. }));
const DEVICE_MAPPING: AttrConstraint = AttrConstraint::new("an array of device mappings", |ctx, attr| {
    ctx.as_array(attr).is_some_and(|all| all.iter().all(|&one| may_be_mapping(ctx, one)))
});

pub(super) fn definitions() -> [OpDef; 2] {
    let forall = OpDef::new(FORALL)
        .summary("Runs its region once on each of many threads, which share the output tensors")
        .variadic_operand("dynamicLowerBound", TypeConstraint::INDEX)
        .variadic_operand("dynamicUpperBound", TypeConstraint::INDEX)
        .variadic_operand("dynamicStep", TypeConstraint::INDEX)
        .variadic_operand("outputs", RANKED_TENSOR)
        .variadic_result("results", TypeConstraint::ANY)
        .prop(Prop::new("staticLowerBound", AttrConstraint::I64_ARRAY))
        .prop(Prop::new("staticUpperBound", AttrConstraint::I64_ARRAY))
        .prop(Prop::new("staticStep", AttrConstraint::I64_ARRAY))
        .prop(Prop::new("mapping", DEVICE_MAPPING).optional())
        .region("region", RegionShape::OneBlock)
        .implicit_terminator(IN_PARALLEL)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE)
        .extension(RunsAtLeastOnce(has_iterations))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(InAnyOrder)
        .patterns(patterns::forall::all());
    let in_parallel = OpDef::new(IN_PARALLEL)
        .summary("Holds the updates that a thread makes to the shared outputs")
        .region("region", RegionShape::OneBlock)
        .pure()
        .traits(Traits::TERMINATOR | Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR | Traits::GRAPH_REGIONS)
        .parents([FORALL])
        .format("$region attr-dict")
        .verify(verify_updates);
    [forall, in_parallel]
}

/// Upstream's mappings are all of the dialect `gpu`. A dialect that is registered here may have its own.
fn may_be_mapping(ctx: &Context, attr: Attr) -> bool {
    let text = ctx.attr_to_string(attr);
    let dialect = text.strip_prefix('#').and_then(|rest| rest.split(['.', '<']).next());
    dialect.is_some_and(|name| name == "gpu" || ctx.dialect(name).is_some())
}

/// A bound or a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Static(i64),
    Dynamic(Value),
}

impl Bound {
    /// Its number, if it is static or a constant op gives it.
    pub(super) fn constant(self, body: &Body) -> Option<i64> {
        match self {
            Self::Static(number) => Some(number),
            Self::Dynamic(value) => body.ctx().as_i64(body.constant(value)?),
        }
    }
}

fn statics(body: &Body, op: Op, list: usize) -> impl Iterator<Item = i64> {
    body.prop(op, list).and_then(|all| body.ctx().as_i64_array(all)).into_iter().flatten()
}

/// The lower bounds, the upper bounds or the steps.
pub(super) fn bounds(body: &Body, op: Op, list: usize) -> impl Iterator<Item = Bound> {
    let mut dynamic = body.operand_group(op, list);
    statics(body, op, list).map_while(move |number| match number {
        DYNAMIC => dynamic.next().map(Bound::Dynamic),
        number => Some(Bound::Static(number)),
    })
}

/// The number of induction variables.
pub(super) fn rank(body: &Body, op: Op) -> usize {
    statics(body, op, LOWER).count()
}

fn has_iterations(body: &Body, op: Op) -> bool {
    let [lower, upper, step] = [LOWER, UPPER, STEP].map(|list| bounds(body, op, list));
    let mut counts = lower
        .zip(upper)
        .zip(step)
        .map(|((lower, upper), step)| trips::count(body, [lower, upper, step], false));
    counts.all(|trips| trips.is_some_and(|trips| trips > 0))
}

fn verify(body: &Body, op: Op) -> Verdict {
    let (rank, block) = (rank(body, op), region_block(body, op, 0));
    let outputs = || body.operand_group(op, OUTPUTS).map(|value| body.ty(value));
    if !outputs().eq(body.result_types(op)) {
        return Err(body.op_error(op, "needs results of the types of its outputs"));
    }
    if !std::iter::repeat_n(Type::INDEX, rank).chain(outputs()).eq(body.arg_types(block)) {
        let message =
            format_args!("needs {rank} region arguments of type index, then one of each output's type");
        return Err(body.op_error(op, message));
    }
    for (list, name) in ["lower bound", "upper bound", "step"].into_iter().enumerate() {
        let dynamic = statics(body, op, list).filter(|&number| number == DYNAMIC).count();
        if statics(body, op, list).count() != rank || dynamic != body.operand_range(op, list).len() {
            return Err(body.op_error(op, format_args!("needs one {name} for each of its {rank} dimensions")));
        }
    }
    let ctx = body.ctx();
    let mapping = body.prop(op, MAPPING).and_then(|all| ctx.as_array(all)).unwrap_or_default();
    let masks = mapping.iter().filter(|&&one| ctx.attr_to_string(one).starts_with("#gpu.mask<")).count();
    if !mapping.is_empty() && (masks > 1 || mapping.len() - masks != rank) {
        let message = format_args!("needs a mapping for each of its {rank} dimensions, and at most one mask");
        return Err(body.op_error(op, message));
    }
    Ok(())
}

/// Any op of an unknown dialect may be an update.
fn verify_updates(body: &Body, op: Op) -> Verdict {
    let (Some(forall), Some(block)) = (body.parent_op(op), body.block_of(op)) else { return Ok(()) };
    let outputs = body.args(block).get(rank(body, forall)..).unwrap_or_default();
    for update in body.ops(region_block(body, op, 0)) {
        if body.op_name(update) == INSERT_SLICE {
            if !body.operands(update).get(1).is_some_and(|target| outputs.contains(&target)) {
                return Err(body.op_error(update, "may update only a shared output of its loop"));
            }
        } else if body.info(update).is_registered() {
            let name = body.op_name(update);
            return Err(body.op_error(op, format_args!("holds only updates of shared outputs, not '{name}'")));
        }
    }
    Ok(())
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let mut arguments = syntax::parse_induction_variables(p)?;
    let (ctx, rank) = (p.ctx(), arguments.len());
    let mut sizes = [0; 4];
    if p.eat_keyword("in") {
        set_uniform(ctx, spec, LOWER, 0, rank);
        sizes[UPPER] = parse_bounds(p, spec, UPPER)?;
        set_uniform(ctx, spec, STEP, 1, rank);
    } else {
        p.expect(b'=')?;
        sizes[LOWER] = parse_bounds(p, spec, LOWER)?;
        p.expect_keyword("to")?;
        sizes[UPPER] = parse_bounds(p, spec, UPPER)?;
        p.expect_keyword("step")?;
        sizes[STEP] = parse_bounds(p, spec, STEP)?;
    }
    let mut outputs = OperandList::new();
    if p.eat_keyword("shared_outs") {
        outputs = syntax::parse_assignments(p, &mut arguments)?;
        syntax::parse_optional_results(p, spec)?;
        syntax::give_types(&mut arguments[rank..], spec)?;
    }
    p.resolve_all(&outputs, &spec.results.clone(), spec)?;
    sizes[OUTPUTS] = outputs.len();
    spec.set_operand_groups(ctx, sizes);
    p.region(spec, &arguments)?;
    p.attr_dict(spec)
}

fn set_uniform(ctx: &Context, spec: &mut OpSpec, list: usize, number: i64, rank: usize) {
    let numbers: SmallVec<[i64; 4]> = smallvec![number; rank];
    spec.set_prop(list, ctx.i64_array_attr(&numbers));
}

/// Parses `(%a, 4, ...)`, and gives the number of operands.
fn parse_bounds(p: &mut OpParser<'_>, spec: &mut OpSpec, list: usize) -> ParseResult<usize> {
    let (mut numbers, mut operands) = (SmallVec::<[i64; 4]>::new(), OperandList::new());
    p.delimited(b'(', b')', |p| {
        if p.at_operand() {
            numbers.push(DYNAMIC);
            p.operand().map(|operand| operands.push(operand))
        } else {
            p.integer().map(|number| numbers.push(number))
        }
    })?;
    spec.set_prop(list, p.ctx().i64_array_attr(&numbers));
    p.resolve_as(&operands, Type::INDEX, spec).map(|()| operands.len())
}

fn print(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    let (counters, outputs) = body.args(region_block(body, op, 0)).split_at(rank(body, op));
    syntax::print_tuple(p, " ", counters.iter().copied());
    let all_are = |list, number| bounds(body, op, list).all(|bound| bound.constant(body) == Some(number));
    let lists: &[_] = if all_are(LOWER, 0) && all_are(STEP, 1) {
        &[(" in (", UPPER)]
    } else {
        &[(" = (", LOWER), (" to (", UPPER), (" step (", STEP)]
    };
    for &(opening, list) in lists {
        p.text(opening);
        p.separated(bounds(body, op, list), |p, bound| match bound {
            Bound::Static(number) => p.integer(number),
            Bound::Dynamic(value) => p.value(value),
        });
        p.text(")");
    }
    syntax::print_assignments(p, " shared_outs", outputs, body.operand_group(op, OUTPUTS));
    syntax::print_enclosed_results(p, body, op);
    p.text(" ");
    // Leaving out a terminator that holds ops would change the program.
    let updates = body.last_op(region_block(body, op, 0)).and_then(|last| body.first_inside(last));
    let is_implicit = outputs.is_empty() && updates.is_none();
    p.region(body.region(op, 0), if is_implicit { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() });
    p.attr_dict(op, &["operandSegmentSizes", "staticLowerBound", "staticUpperBound", "staticStep"]);
}

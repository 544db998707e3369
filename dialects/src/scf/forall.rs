//! `scf.forall` and `scf.forall.in_parallel`.

use isopass_ir::def::{AttrConstraint, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Block, Context, OpSpec, RunsAtLeastOnce, Shape, Type, Value, ops};

use super::parallel::InAnyOrder;
use super::{FORALL, IN_PARALLEL, LoopRange, LoopRanges, block_end, patterns, region_block, syntax};
use crate::tensor::{self, DestinationStyle, ParallelInsertSlice, SliceInsertion};

const DEVICE_MAPPING: AttrConstraint = AttrConstraint::new("an array of device mappings", |ctx, attr| {
    ctx.as_array(attr).is_some_and(|all| all.iter().all(|&one| may_be_mapping(ctx, one)))
});

ops! {
    /// Runs its region once on each of many threads, which share the output tensors.
    pub op Forall = "scf.forall" {
        /// All the lower bounds, static ones too.
        mixed dynamicLowerBound: staticLowerBound;
        /// All the upper bounds, static ones too.
        mixed dynamicUpperBound: staticUpperBound;
        /// All the steps, static ones too.
        mixed dynamicStep: staticStep;
        variadic_operand outputs: tensor::RANKED;
        variadic_result results: TypeConstraint::ANY;
        optional_prop mapping as &'b [Attr]: DEVICE_MAPPING;
        region region: RegionShape::OneBlock;
        .implicit_terminator(IN_PARALLEL)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE)
        .extension(RunsAtLeastOnce(|body, op| {
            Forall::new(body, op).ranges().iter().all(|range| range.surely_runs(body))
        }))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(InAnyOrder)
        .extension(DestinationStyle(|body, op| body.operand_range(op, Forall::OUTPUTS)))
        .patterns(patterns::forall::all())
        .pattern(patterns::tensor_casts::of_forall())
    }

    /// Holds the updates that a thread makes to the shared outputs.
    pub op InParallel = "scf.forall.in_parallel" {
        region region: RegionShape::OneBlock;
        .pure()
        .traits(Traits::TERMINATOR | Traits::SINGLE_BLOCK | Traits::NO_TERMINATOR | Traits::GRAPH_REGIONS)
        .parents([FORALL])
        .format("$region attr-dict")
        .verify(verify_updates)
    }
}

impl<'b> Forall<'b> {
    /// The number of induction variables.
    pub fn rank(self) -> usize {
        self.dynamic_lower_bound().len()
    }

    /// The range of each.
    pub fn ranges(self) -> LoopRanges {
        let lists = [self.dynamic_lower_bound(), self.dynamic_upper_bound(), self.dynamic_step()];
        LoopRange::zip(lists.each_ref().map(|list| list.iter().copied()))
    }

    /// The block that each thread runs.
    pub fn block(self) -> Block {
        region_block(self.body, self.region())
    }

    /// The counters.
    pub fn induction_variables(self) -> &'b [Value] {
        &self.body.args(self.block())[..self.rank()]
    }

    /// The block's arguments for the outputs.
    pub fn shared_outputs(self) -> &'b [Value] {
        &self.body.args(self.block())[self.rank()..]
    }

    /// What ends the block.
    pub fn terminator(self) -> InParallel<'b> {
        InParallel::new(self.body, block_end(self.body, self.block()))
    }
}

impl InParallel<'_> {
    /// The block that holds the updates.
    pub fn block(self) -> Block {
        region_block(self.body, self.region())
    }
}

/// Upstream's mappings are all of the dialect `gpu`. A dialect that is registered here may have its own.
fn may_be_mapping(ctx: &Context, attr: Attr) -> bool {
    let text = ctx.attr_to_string(attr);
    let dialect = text.strip_prefix('#').and_then(|rest| rest.split(['.', '<']).next());
    dialect.is_some_and(|name| name == "gpu" || ctx.dialect(name).is_some())
}

fn verify(forall: Forall<'_>) -> Verdict {
    let (body, rank) = (forall.body, forall.rank());
    let outputs = || forall.outputs().map(|output| body.ty(output));
    forall
        .require(outputs().eq(body.result_types(forall.op)), "needs results of the types of its outputs")?;
    let arguments = std::iter::repeat_n(Type::INDEX, rank).chain(outputs());
    forall.require(
        arguments.eq(body.arg_types(forall.block())),
        format_args!("needs {rank} region arguments of type index, then one of each output's type"),
    )?;
    for (list, name) in [(forall.dynamic_upper_bound(), "upper bound"), (forall.dynamic_step(), "step")] {
        forall.require(
            list.len() == rank,
            format_args!("needs one {name} for each of its {rank} dimensions"),
        )?;
    }
    let mapping = forall.mapping().unwrap_or_default();
    let masks =
        mapping.iter().filter(|&&one| body.ctx().attr_to_string(one).starts_with("#gpu.mask<")).count();
    let maps_each_dimension = masks <= 1 && mapping.len() - masks == rank;
    forall.require(
        mapping.is_empty() || maps_each_dimension,
        format_args!("needs a mapping for each of its {rank} dimensions, and at most one mask"),
    )
}

/// Any op of an unknown dialect may be an update.
fn verify_updates(this: InParallel<'_>) -> Verdict {
    let body = this.body;
    let (Some(forall), Some(block)) = (body.parent_op(this.op), body.block_of(this.op)) else {
        return Ok(());
    };
    let outputs = body.args(block).get(Forall::new(body, forall).rank()..).unwrap_or_default();
    for update in body.ops(this.block()) {
        let name = body.op_name(update);
        if body.is(update, ParallelInsertSlice::KEY) {
            if !body
                .operands(update)
                .get(SliceInsertion::DEST)
                .is_some_and(|target| outputs.contains(&target))
            {
                return Err(body.op_error(update, "may update only a shared output of its loop"));
            }
        } else if body.info(update).is_registered() {
            return Err(this.error(format_args!("holds only updates of shared outputs, not '{name}'")));
        }
    }
    Ok(())
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let mut arguments = syntax::parse_induction_variables(p)?;
    let (ctx, rank) = (p.ctx(), arguments.len());
    let mut sizes = [0; Forall::PARTS.operands];
    if p.eat_keyword("in") {
        set_uniform(ctx, spec, Forall::STATIC_LOWER_BOUND, 0, rank);
        sizes[Forall::DYNAMIC_UPPER_BOUND] = parse_bounds(p, spec, Forall::STATIC_UPPER_BOUND)?;
        set_uniform(ctx, spec, Forall::STATIC_STEP, 1, rank);
    } else {
        p.expect(b'=')?;
        sizes[Forall::DYNAMIC_LOWER_BOUND] = parse_bounds(p, spec, Forall::STATIC_LOWER_BOUND)?;
        p.expect_keyword("to")?;
        sizes[Forall::DYNAMIC_UPPER_BOUND] = parse_bounds(p, spec, Forall::STATIC_UPPER_BOUND)?;
        p.expect_keyword("step")?;
        sizes[Forall::DYNAMIC_STEP] = parse_bounds(p, spec, Forall::STATIC_STEP)?;
    }
    let mut outputs = OperandList::new();
    if p.eat_keyword("shared_outs") {
        outputs = syntax::parse_assignments(p, &mut arguments)?;
        syntax::parse_optional_results(p, spec)?;
        syntax::give_types(&mut arguments[rank..], spec)?;
    }
    p.resolve_all(&outputs, &spec.results.clone(), spec)?;
    sizes[Forall::OUTPUTS] = outputs.len();
    spec.set_operand_groups(ctx, sizes);
    p.region(spec, &arguments)?;
    p.attr_dict(spec)
}

/// Gives each dimension the same number in the list in this slot.
fn set_uniform(ctx: &Context, spec: &mut OpSpec, slot: usize, number: i64, rank: usize) {
    spec.set_prop(slot, ctx.i64_array_attr(&Shape::from_elem(number, rank)));
}

/// Parses `(%a, 4, ...)` as the list in this slot, and gives the number of operands.
fn parse_bounds(p: &mut OpParser<'_>, spec: &mut OpSpec, slot: usize) -> ParseResult<usize> {
    let (numbers, operands) = p.mixed_list(*b"()")?;
    spec.set_prop(slot, numbers);
    p.resolve_as(&operands, Type::INDEX, spec)?;
    Ok(operands.len())
}

fn print(p: &mut OpPrinter<'_>, forall: Forall<'_>) {
    let body = forall.body;
    syntax::print_tuple(p, " ", forall.induction_variables().iter().copied());
    let (lower, upper, step) =
        (forall.dynamic_lower_bound(), forall.dynamic_upper_bound(), forall.dynamic_step());
    let is_normalized = lower.all_are(body, 0) && step.all_are(body, 1);
    let lists: &[_] =
        if is_normalized { &[(" in ", upper)] } else { &[(" = ", lower), (" to ", upper), (" step ", step)] };
    for (word, list) in lists {
        p.text(word);
        p.mixed_list(list, *b"()");
    }
    syntax::print_assignments(p, " shared_outs", forall.shared_outputs(), forall.outputs());
    syntax::print_enclosed_results(p, &forall);
    p.text(" ");
    // Leaving out a terminator that holds ops would change the program.
    let is_implicit = forall.outputs().is_empty() && body.first_inside(forall.terminator().op).is_none();
    p.region(forall.region(), if is_implicit { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() });
    p.attr_dict(forall.op, &["operandSegmentSizes", "staticLowerBound", "staticUpperBound", "staticStep"]);
}

//! `scf.parallel` and its reductions.

use isopass_ir::def::{Edge, OpDef, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Body, Diagnostic, Op, OpSpec, RunsAtLeastOnce, Type};

use super::forall::Bound;
use super::{PARALLEL, REDUCE, REDUCE_RETURN, patterns, region_block, syntax, trips};
use crate::arith::constant_int;

/// The operand groups: the lower bounds, the upper bounds, and these.
const STEPS: usize = 2;
pub(super) const INITS: usize = 3;

pub(super) fn definitions() -> [OpDef; 3] {
    let parallel = OpDef::new(PARALLEL)
        .summary("A nest of loops whose iterations may run in any order")
        .variadic_operand("lowerBound", TypeConstraint::INDEX)
        .variadic_operand("upperBound", TypeConstraint::INDEX)
        .variadic_operand("step", TypeConstraint::INDEX)
        .variadic_operand("initVals", TypeConstraint::ANY)
        .variadic_result("results", TypeConstraint::ANY)
        .region("region", RegionShape::OneBlock)
        .implicit_terminator(REDUCE)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE)
        .extension(RunsAtLeastOnce(has_iterations))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(InAnyOrder)
        .patterns(patterns::counted::of_parallel());
    let reduce = OpDef::new(REDUCE)
        .summary("Combines a value of each iteration into each result of its loop")
        .variadic_operand("values", TypeConstraint::ANY)
        .variadic_region("reductions", RegionShape::OneBlock)
        .recursive_effects()
        .traits(Traits::TERMINATOR)
        .parents([PARALLEL])
        .format("(`(` $values^ `:` type($values) `)`)? $reductions attr-dict")
        .verify_regions(verify_reductions);
    let reduce_return = OpDef::new(REDUCE_RETURN)
        .summary("Gives what a reduction has combined")
        .operand("result", TypeConstraint::ANY)
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([REDUCE])
        .format("$result attr-dict `:` type($result)")
        .verify(verify_reduce_return);
    [parallel, reduce, reduce_return]
}

/// The edges of a parallel loop. No value goes along them: its arguments and results are of its own making.
pub(super) struct InAnyOrder;

impl RegionBranch for InAnyOrder {
    fn edges(&self, body: &Body, op: Op, _: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        edge(Edge::enter(body.region(op, 0), 0..0, body.args(region_block(body, op, 0)).len()));
        let mut leave = Edge::leave(0..0);
        leave.first_input = body.results(op).len();
        edge(leave);
    }
}

/// Whether the loop has as many lower and upper bounds as steps. mlir-opt reads one that has not, so we do too.
pub(super) fn has_whole_ranges(body: &Body, op: Op) -> bool {
    (0..STEPS).all(|group| body.operand_range(op, group).len() == body.operand_range(op, STEPS).len())
}

fn has_iterations(body: &Body, op: Op) -> bool {
    let rank = body.operand_range(op, STEPS).len();
    let range = |dimension| [0, 1, 2].map(|group| Bound::Dynamic(body.operand(op, group * rank + dimension)));
    has_whole_ranges(body, op)
        && (0..rank)
            .all(|dimension| trips::count(body, range(dimension), false).is_some_and(|trips| trips > 0))
}

fn verify(body: &Body, op: Op) -> Verdict {
    let (block, rank) = (region_block(body, op, 0), body.operand_range(op, STEPS).len());
    if rank == 0 {
        return Err(body.op_error(op, "needs at least one dimension"));
    }
    let mut steps = body.operand_group(op, STEPS).filter_map(|step| constant_int(body, step));
    if steps.any(|step| step.is_zero() || step.is_negative()) {
        return Err(body.op_error(op, "has a constant step that is not positive"));
    }
    if !body.arg_types(block).eq(std::iter::repeat_n(Type::INDEX, rank)) {
        return Err(body.op_error(op, format_args!("needs {rank} induction variables of type index")));
    }
    let reduce = body.last_op(block).filter(|&last| body.is(last, REDUCE));
    let reduce = reduce.ok_or_else(|| body.op_error(op, "needs its region to end with 'scf.reduce'"))?;
    let (results, reductions) = (body.results(op).len(), body.regions(reduce).len());
    if results != reductions {
        return Err(body.op_error(op, format_args!("has {results} results, but {reductions} reductions")));
    }
    if results != body.operand_range(op, INITS).len() {
        return Err(
            body.op_error(op, format_args!("needs an initial value for each of its {results} results"))
        );
    }
    if !body.operand_types(reduce).eq(body.result_types(op)) {
        return Err(body.op_error(reduce, "needs operands of the types of its loop's results"));
    }
    if !body.operand_group(op, INITS).map(|value| body.ty(value)).eq(body.result_types(op)) {
        return Err(body.op_error(op, "needs initial values of the types of its results"));
    }
    Ok(())
}

fn verify_reductions(body: &Body, op: Op) -> Verdict {
    if body.operands(op).len() != body.regions(op).len() {
        return Err(body.op_error(op, "needs one region for each operand"));
    }
    for (number, ty) in body.operand_types(op).enumerate() {
        let block = region_block(body, op, number);
        if !body.arg_types(block).eq([ty, ty]) {
            let ty = body.ctx().type_to_string(ty);
            return Err(
                body.op_error(op, format_args!("needs two arguments of type '{ty}' in region #{number}"))
            );
        }
        if !body.last_op(block).is_some_and(|last| body.is(last, REDUCE_RETURN)) {
            return Err(
                body.op_error(op, format_args!("needs region #{number} to end with 'scf.reduce.return'"))
            );
        }
    }
    Ok(())
}

fn verify_reduce_return(body: &Body, op: Op) -> Verdict {
    match body.block_of(op).and_then(|block| body.arg_types(block).next()) {
        Some(ty) if ty != body.ty(body.operand(op, 0)) => {
            let ty = body.ctx().type_to_string(ty);
            Err(body.op_error(op, format_args!("must give '{ty}', the type that is reduced")))
        }
        _ => Ok(()),
    }
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let arguments = syntax::parse_induction_variables(p)?;
    let rank = arguments.len();
    for word in [None, Some("to"), Some("step")] {
        match word {
            None => p.expect(b'=')?,
            Some(word) => p.expect_keyword(word)?,
        }
        let (pos, operands) = (p.pos(), p.delimited_operands(b'(', b')')?);
        if operands.len() != rank {
            return Err(
                p.error_at(pos, format_args!("expected {rank} operands, one for each induction variable"))
            );
        }
        p.resolve_as(&operands, Type::INDEX, spec)?;
    }
    let inits = if p.eat_keyword("init") { p.delimited_operands(b'(', b')')? } else { OperandList::new() };
    syntax::parse_optional_results(p, spec)?;
    p.region(spec, &arguments)?;
    spec.set_operand_groups(p.ctx(), [rank, rank, rank, inits.len()]);
    p.attr_dict(spec)?;
    if inits.len() != spec.results.len() {
        let (inits, results) = (inits.len(), spec.results.len());
        let message = format_args!("the loop has {inits} initial values, but {results} result types");
        return Err(Diagnostic::error(spec.loc, message));
    }
    p.resolve_all(&inits, &spec.results.clone(), spec)
}

fn print(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    syntax::print_tuple(p, " ", body.args(region_block(body, op, 0)).iter().copied());
    for (group, word) in [" = ", " to ", " step ", " init "].into_iter().enumerate() {
        if !body.operand_range(op, group).is_empty() {
            syntax::print_tuple(p, word, body.operand_group(op, group));
        }
    }
    syntax::print_optional_results(p, body, op);
    p.text(" ");
    p.region(body.region(op, 0), RegionStyle::empty());
    p.attr_dict(op, &["operandSegmentSizes"]);
}

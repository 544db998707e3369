//! `scf.parallel` and its reductions.

use isopass_ir::def::{Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Block, Body, Diagnostic, Op, OpSpec, Operands, RunsAtLeastOnce, Type, Value, ops};

use super::{
    LoopRange, LoopRanges, PARALLEL, REDUCE, REDUCE_RETURN, block_end, patterns, region_block, syntax,
};
use crate::arith::constant_int;

ops! {
    /// A nest of loops whose iterations may run in any order.
    pub op Parallel = "scf.parallel" {
        variadic_operand lowerBound: TypeConstraint::INDEX;
        variadic_operand upperBound: TypeConstraint::INDEX;
        variadic_operand step: TypeConstraint::INDEX;
        variadic_operand initVals: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        region region: RegionShape::OneBlock;
        .implicit_terminator(REDUCE)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE)
        .extension(RunsAtLeastOnce(|body, op| {
            let ranges = Parallel::new(body, op).ranges();
            ranges.is_some_and(|ranges| ranges.iter().all(|range| range.surely_runs(body)))
        }))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(InAnyOrder)
        .patterns(patterns::counted::of_parallel())
    }

    /// Combines a value of each iteration into each result of its loop.
    pub op Reduce = "scf.reduce" {
        variadic_operand values: TypeConstraint::ANY;
        variadic_region reductions: RegionShape::OneBlock;
        .recursive_effects()
        .traits(Traits::TERMINATOR)
        .parents([PARALLEL])
        .format("(`(` $values^ `:` type($values) `)`)? $reductions attr-dict")
        .verify_regions(verify_reductions)
    }

    /// Gives what a reduction has combined.
    pub op ReduceReturn = "scf.reduce.return" {
        operand result: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([REDUCE])
        .format("$result attr-dict `:` type($result)")
        .verify(verify_reduce_return)
    }
}

impl<'b> Parallel<'b> {
    /// The lower bounds, the upper bounds and the steps.
    pub fn controls(self) -> [Operands<'b>; 3] {
        [self.lower_bound(), self.upper_bound(), self.step()]
    }

    /// The range of each dimension, if there are as many bounds as steps. mlir-opt reads a loop that has not, so
    /// we do too.
    pub fn ranges(self) -> Option<LoopRanges> {
        let rank = self.step().len();
        self.controls().iter().all(|list| list.len() == rank).then(|| LoopRange::zip(self.controls()))
    }

    /// The block that each iteration runs.
    pub fn block(self) -> Block {
        region_block(self.body, self.region())
    }

    /// The counters.
    pub fn induction_variables(self) -> &'b [Value] {
        self.body.args(self.block())
    }

    /// What ends the block.
    pub fn terminator(self) -> Reduce<'b> {
        Reduce::new(self.body, block_end(self.body, self.block()))
    }
}

/// The edges of a parallel loop. No value goes along them: its arguments and results are of its own making.
pub(super) struct InAnyOrder;

impl RegionBranch for InAnyOrder {
    fn edges(&self, body: &Body, op: Op, _: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        for &region in body.regions(op) {
            edge(Edge::enter(region, 0..0, body.args(region_block(body, region)).len()));
        }
        let mut leave = Edge::leave(0..0);
        leave.first_input = body.results(op).len();
        edge(leave);
    }
}

fn verify(this: Parallel<'_>) -> Verdict {
    let (body, block, rank) = (this.body, this.block(), this.step().len());
    this.require(rank > 0, "needs at least one dimension")?;
    let mut known_steps = this.step().filter_map(|step| constant_int(body, step));
    let advances = known_steps.all(|step| !step.is_zero() && !step.is_negative());
    this.require(advances, "has a constant step that is not positive")?;
    let has_counters = body.arg_types(block).eq(std::iter::repeat_n(Type::INDEX, rank));
    this.require(has_counters, format_args!("needs {rank} induction variables of type index"))?;

    let reduce = body.last_op(block).and_then(|last| Reduce::of(body, last));
    let reduce = reduce.ok_or_else(|| this.error("needs its region to end with 'scf.reduce'"))?;
    let (results, reductions) = (this.results().len(), reduce.reductions().len());
    this.require(results == reductions, format_args!("has {results} results, but {reductions} reductions"))?;
    this.require(
        results == this.init_vals().len(),
        format_args!("needs an initial value for each of its {results} results"),
    )?;
    let match_results =
        |values: Operands<'_>| values.map(|value| body.ty(value)).eq(body.result_types(this.op));
    reduce.require(match_results(reduce.values()), "needs operands of the types of its loop's results")?;
    this.require(match_results(this.init_vals()), "needs initial values of the types of its results")
}

fn verify_reductions(reduce: Reduce<'_>) -> Verdict {
    let body = reduce.body;
    reduce
        .require(reduce.values().len() == reduce.reductions().len(), "needs one region for each operand")?;
    for (number, (value, &region)) in reduce.values().zip(reduce.reductions()).enumerate() {
        let (ty, block) = (body.ty(value), region_block(body, region));
        if !body.arg_types(block).eq([ty, ty]) {
            let ty = body.ctx().type_to_string(ty);
            return Err(reduce.error(format_args!("needs two arguments of type '{ty}' in region #{number}")));
        }
        let returns = body.last_op(block).is_some_and(|last| body.is(last, REDUCE_RETURN));
        reduce.require(returns, format_args!("needs region #{number} to end with 'scf.reduce.return'"))?;
    }
    Ok(())
}

fn verify_reduce_return(end: ReduceReturn<'_>) -> Verdict {
    match end.body.block_of(end.op).and_then(|block| end.body.arg_types(block).next()) {
        Some(ty) if ty != end.type_of(end.result()) => {
            let ty = end.ctx().type_to_string(ty);
            Err(end.error(format_args!("must give '{ty}', the type that is reduced")))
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

fn print(p: &mut OpPrinter<'_>, this: Parallel<'_>) {
    syntax::print_tuple(p, " ", this.induction_variables().iter().copied());
    let lists = [
        (" = ", this.lower_bound()),
        (" to ", this.upper_bound()),
        (" step ", this.step()),
        (" init ", this.init_vals()),
    ];
    for (word, values) in lists.into_iter().filter(|(_, values)| !values.is_empty()) {
        syntax::print_tuple(p, word, values);
    }
    syntax::print_optional_results(p, &this);
    p.text(" ");
    p.region(this.region(), RegionStyle::empty());
    p.attr_dict(this.op, &["operandSegmentSizes"]);
}

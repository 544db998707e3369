//! `scf.for`

use isopass_ir::def::{Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::num::Int;
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{
    Attr, Block, Body, InsertPoint, Mixed, NeedsGuard, Op, OpSpec, Rewriter, RunsAtLeastOnce, Type, TypeList,
    Value, ops,
};
use smallvec::smallvec;

use super::{LoopRange, YIELD, Yield, block_end, patterns, region_block, syntax, yield_results};
use crate::arith::constant_int;
use crate::poison;

const COUNTER: TypeConstraint = TypeConstraint::new("a signless integer or index", |ctx, ty| {
    ty == Type::INDEX || ctx.is_signless_int(ty)
});

ops! {
    /// A loop that counts from a lower bound up to an upper bound.
    pub op For = "scf.for" {
        operand lowerBound: COUNTER;
        operand upperBound: COUNTER;
        operand step: COUNTER;
        /// The first values of what the loop carries.
        variadic_operand initArgs: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        flag unsignedCmp;
        region region: RegionShape::OneBlock;
        .same_types(["lowerBound", "upperBound", "step"])
        .implicit_terminator(YIELD)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE | Traits::RECURSIVELY_SPECULATABLE | Traits::SELF_CONTAINED)
        // With any other step the counter might wrap, and the loop never end.
        .speculatable_if(|this| constant_int(this.body, this.step()).is_some_and(Int::is_one))
        .extension(NeedsGuard(|body, op| poison::may_steer(body, op, &For::new(body, op).bounds())))
        .extension(RunsAtLeastOnce(|body, op| For::new(body, op).trip_count().is_some_and(|trips| trips > 0)))
        .syntax(parse, print)
        .verify(verify)
        .verify_regions(verify_arguments)
        .region_branch(Counted)
        .patterns(patterns::counted::of_for())
        .pattern(patterns::tensor_casts::of_for())
        .patterns(patterns::channels::all())
    }
}

impl<'b> For<'b> {
    /// Builds a loop over `[lower bound, upper bound, step]`, whose block just yields what it is given.
    pub fn build_with_block(
        rewriter: &mut Rewriter<'_>,
        [lower, upper, step]: [Value; 3],
        inits: &[Value],
    ) -> Op {
        let results: TypeList = inits.iter().map(|&init| rewriter.ty(init)).collect();
        let arguments: TypeList = [rewriter.ty(lower)].into_iter().chain(results.iter().copied()).collect();
        let op = Self::build(rewriter, lower, upper, step, inits).results(results).finish();
        let block = rewriter.add_block_with(For::new(rewriter, op).region(), &arguments);
        let carried = For::new(rewriter, op).iter_args().to_vec();
        Yield::build(&mut rewriter.at(InsertPoint::End(block)), &carried).finish();
        op
    }

    /// The lower and the upper bound.
    pub fn bounds(self) -> [Value; 2] {
        [self.lower_bound(), self.upper_bound()]
    }

    /// The number of iterations, if constants show it. It saturates at `u64::MAX`.
    pub fn trip_count(self) -> Option<u64> {
        let [lower, upper] = self.bounds().map(Mixed::Dynamic);
        LoopRange { lower, upper, step: self.step().into() }.count(self.body, self.unsigned_cmp())
    }

    /// The block that each iteration runs.
    pub fn block(self) -> Block {
        region_block(self.body, self.region())
    }

    /// The counter.
    pub fn induction_variable(self) -> Value {
        self.body.args(self.block())[0]
    }

    /// The block's arguments for what the loop carries.
    pub fn iter_args(self) -> &'b [Value] {
        &self.body.args(self.block())[1..]
    }

    /// The `scf.yield` that ends the block.
    pub fn terminator(self) -> Op {
        block_end(self.body, self.block())
    }
}

struct Counted;

impl RegionBranch for Counted {
    fn edges(&self, body: &Body, op: Op, from: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        let leave = from
            .map_or(Edge::leave(For::INIT_ARGS..body.operands(op).len()), |last| yield_results(body, last));
        edge(Edge::enter(For::new(body, op).region(), leave.operands.clone(), 1));
        edge(leave);
    }
}

fn verify(this: For<'_>) -> Verdict {
    let (carried, results) = (this.init_args().len(), this.results().len());
    this.require(carried == results, format_args!("carries {carried} values, but has {results} results"))
}

/// The check of the edges covers the other arguments.
fn verify_arguments(this: For<'_>) -> Verdict {
    let fits = this.body.arg_types(this.block()).next() == Some(this.type_of(this.step()));
    this.require(fits, "needs an induction variable of the type of its bounds and step")
}

fn print(p: &mut OpPrinter<'_>, this: For<'_>) {
    let counter = this.induction_variable();
    p.text(if this.unsigned_cmp() { " unsigned " } else { " " });
    p.value(counter);
    for (word, value) in [(" = ", this.lower_bound()), (" to ", this.upper_bound()), (" step ", this.step())]
    {
        p.text(word);
        p.value(value);
    }
    syntax::print_assignments(p, " iter_args", this.iter_args(), this.init_args());
    let style = syntax::print_enclosed_results(p, &this);
    if this.type_of(counter) != Type::INDEX {
        p.text("  : ");
        p.ty(this.type_of(counter));
    }
    p.text(" ");
    p.region(this.region(), style);
    p.attr_dict(this.op, &["unsignedCmp"]);
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_keyword("unsigned") {
        spec.set_prop(For::UNSIGNED_CMP, Attr::UNIT);
    }
    let mut arguments = smallvec![p.argument(Type::INDEX)?];
    p.expect(b'=')?;
    let lower = p.operand()?;
    p.expect_keyword("to")?;
    let upper = p.operand()?;
    p.expect_keyword("step")?;
    let (step, mut inits) = (p.operand()?, OperandList::new());
    if p.eat_keyword("iter_args") {
        inits = syntax::parse_assignments(p, &mut arguments)?;
        p.expect_arrow()?;
        p.result_types(&mut spec.results)?;
        syntax::give_types(&mut arguments[1..], spec)?;
    }
    if p.eat(b':') {
        arguments[0].ty = p.ty()?;
    }
    p.region(spec, &arguments)?;
    // Resolved behind the region, so that what is defined inside it is not found.
    p.resolve_as(&[lower, upper, step], arguments[0].ty, spec)?;
    p.resolve_all(&inits, &spec.results.clone(), spec)?;
    p.attr_dict(spec)
}

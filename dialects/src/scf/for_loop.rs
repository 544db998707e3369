//! `scf.for`

use isopass_ir::def::{
    AttrConstraint, Edge, OpDef, Prop, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict,
};
use isopass_ir::num::Int;
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult};
use isopass_ir::{
    Attr, Block, Body, InsertPoint, NeedsGuard, Op, OpSpec, Operands, Rewriter, RunsAtLeastOnce, Type,
    TypeList, Value,
};
use smallvec::smallvec;

use super::forall::Bound;
use super::{FOR, YIELD, block_end, patterns, region_block, syntax, trips, yield_results};
use crate::arith::constant_int;
use crate::poison;

const UNSIGNED: usize = 0;
/// The bounds and the step come before the initial values.
pub(super) const FIRST_INIT: usize = 3;

const COUNTER: TypeConstraint = TypeConstraint::new("a signless integer or index", |ctx, ty| {
    ty == Type::INDEX || ctx.is_signless_int(ty)
});

pub(super) fn definition() -> OpDef {
    OpDef::new(FOR)
        .summary("A loop that counts from a lower bound up to an upper bound")
        .operand("lowerBound", COUNTER)
        .operand("upperBound", COUNTER)
        .operand("step", COUNTER)
        .variadic_operand("initArgs", TypeConstraint::ANY)
        .variadic_result("results", TypeConstraint::ANY)
        .prop(Prop::new("unsignedCmp", AttrConstraint::UNIT))
        .region("region", RegionShape::OneBlock)
        .same_types(["lowerBound", "upperBound", "step"])
        .implicit_terminator(YIELD)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::ALLOCATION_SCOPE | Traits::RECURSIVELY_SPECULATABLE)
        // With any other step the counter might wrap, and the loop never end.
        .speculatable_if(|body, op| constant_int(body, ForOp(op).step(body)).is_some_and(Int::is_one))
        .extension(NeedsGuard(|body, op| {
            poison::may_steer(body, op, &[ForOp(op).lower_bound(body), ForOp(op).upper_bound(body)])
        }))
        .extension(RunsAtLeastOnce(|body, op| ForOp(op).trip_count(body).is_some_and(|trips| trips > 0)))
        .syntax(parse, print)
        .verify(verify)
        .verify_regions(verify_arguments)
        .region_branch(Counted)
        .patterns(patterns::counted::of_for())
        .patterns(patterns::channels::all())
}

/// An op that is known to be an `scf.for`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ForOp(pub(super) Op);

impl ForOp {
    /// The op, if it is one.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.is(op, FOR).then_some(Self(op))
    }

    /// Builds a loop over `[lower bound, upper bound, step]`, whose block just yields what it is given.
    pub fn build(rewriter: &mut Rewriter<'_>, range: [Value; 3], inits: &[Value]) -> Self {
        let types: TypeList = range[..1].iter().chain(inits).map(|&value| rewriter.ty(value)).collect();
        let builder = rewriter.build(FOR).operands(range).operands(inits.iter().copied());
        let op = builder.results(types[1..].iter().copied()).finish();
        let block = rewriter.add_block_with(rewriter.region(op, 0), &types);
        let carried = rewriter.args(block)[1..].to_vec();
        rewriter.at(InsertPoint::End(block)).build(YIELD).operands(carried).finish();
        Self(op)
    }

    /// The op itself.
    pub fn op(self) -> Op {
        self.0
    }

    /// The counter's first value.
    pub fn lower_bound(self, body: &Body) -> Value {
        body.operand(self.0, 0)
    }

    /// What the counter stays below.
    pub fn upper_bound(self, body: &Body) -> Value {
        body.operand(self.0, 1)
    }

    /// What is added to the counter after each iteration.
    pub fn step(self, body: &Body) -> Value {
        body.operand(self.0, 2)
    }

    /// The first values of what the loop carries.
    pub fn inits(self, body: &Body) -> Operands<'_> {
        body.operands(self.0).slice(FIRST_INIT..)
    }

    /// Whether the counter is compared as an unsigned number.
    pub fn is_unsigned(self, body: &Body) -> bool {
        body.prop(self.0, UNSIGNED).is_some()
    }

    /// The number of iterations, if constants show it. It saturates at `u64::MAX`.
    pub fn trip_count(self, body: &Body) -> Option<u64> {
        let range = [0, 1, 2].map(|number| Bound::Dynamic(body.operand(self.0, number)));
        trips::count(body, range, self.is_unsigned(body))
    }

    /// The block that each iteration runs.
    pub fn block(self, body: &Body) -> Block {
        region_block(body, self.0, 0)
    }

    /// The counter.
    pub fn induction_variable(self, body: &Body) -> Value {
        body.args(self.block(body))[0]
    }

    /// The block's arguments for what the loop carries.
    pub fn iter_args(self, body: &Body) -> &[Value] {
        &body.args(self.block(body))[1..]
    }

    /// The `scf.yield` that ends the block.
    pub fn terminator(self, body: &Body) -> Op {
        block_end(body, self.block(body))
    }
}

struct Counted;

impl RegionBranch for Counted {
    fn edges(&self, body: &Body, op: Op, from: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        let leave =
            from.map_or(Edge::leave(FIRST_INIT..body.operands(op).len()), |last| yield_results(body, last));
        edge(Edge::enter(body.region(op, 0), leave.operands.clone(), 1));
        edge(leave);
    }
}

fn verify(body: &Body, op: Op) -> Verdict {
    let (carried, results) = (ForOp(op).inits(body).len(), body.results(op).len());
    if carried != results {
        return Err(body.op_error(op, format_args!("carries {carried} values, but has {results} results")));
    }
    Ok(())
}

/// The check of the edges covers the other arguments.
fn verify_arguments(body: &Body, op: Op) -> Verdict {
    if body.arg_types(ForOp(op).block(body)).next() != Some(body.ty(ForOp(op).step(body))) {
        return Err(body.op_error(op, "needs an induction variable of the type of its bounds and step"));
    }
    Ok(())
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_keyword("unsigned") {
        spec.set_prop(UNSIGNED, Attr::UNIT);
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

fn print(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    let (this, counter) = (ForOp(op), ForOp(op).induction_variable(body));
    p.text(if this.is_unsigned(body) { " unsigned " } else { " " });
    p.value(counter);
    for (word, value) in [" = ", " to ", " step "].into_iter().zip(body.operands(op)) {
        p.text(word);
        p.value(value);
    }
    syntax::print_assignments(p, " iter_args", this.iter_args(body), this.inits(body));
    let style = syntax::print_enclosed_results(p, body, op);
    if body.ty(counter) != Type::INDEX {
        p.text("  : ");
        p.ty(body.ty(counter));
    }
    p.text(" ");
    p.region(body.region(op, 0), style);
    p.attr_dict(op, &["unsignedCmp"]);
}

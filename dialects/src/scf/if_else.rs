//! `scf.if`

use isopass_ir::def::{Edge, OpDef, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Block, Body, InsertPoint, NeedsGuard, Op, OpSpec, Rewriter, Type, Value};

use super::{IF, YIELD, block_end, patterns, region_block, syntax, yield_results};
use crate::condition::truth;
use crate::poison;

pub(super) fn definition() -> OpDef {
    OpDef::new(IF)
        .summary("Runs one of two regions")
        .operand("condition", TypeConstraint::I1)
        .variadic_result("results", TypeConstraint::ANY)
        .region("thenRegion", RegionShape::OneBlock)
        .region("elseRegion", RegionShape::AtMostOneBlock)
        .implicit_terminator(YIELD)
        .recursive_effects()
        .traits(Traits::RECURSIVELY_SPECULATABLE | Traits::NO_REGION_ARGUMENTS)
        .extension(NeedsGuard(|body, op| poison::may_steer(body, op, &[IfOp(op).condition(body)])))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(TwoWays)
        .fold(patterns::conditionals::fold)
        .patterns(patterns::conditionals::all())
        .patterns(patterns::channels::all())
}

/// An op that is known to be an `scf.if`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct IfOp(pub(super) Op);

impl IfOp {
    /// The op, if it is one.
    pub fn of(body: &Body, op: Op) -> Option<Self> {
        body.is(op, IF).then_some(Self(op))
    }

    /// Builds one. Each block holds an `scf.yield` with no operands: with results, the caller sets them.
    pub fn build(rewriter: &mut Rewriter<'_>, condition: Value, results: &[Type], with_else: bool) -> Self {
        let op = rewriter.build(IF).operand(condition).results(results.iter().copied()).finish();
        for region in 0..=usize::from(with_else) {
            let block = rewriter.add_block_with(rewriter.region(op, region), &[]);
            rewriter.at(InsertPoint::End(block)).build(YIELD).finish();
        }
        Self(op)
    }

    /// The op itself.
    pub fn op(self) -> Op {
        self.0
    }

    /// What it tests.
    pub fn condition(self, body: &Body) -> Value {
        body.operand(self.0, 0)
    }

    /// What runs when the condition holds.
    pub fn then_block(self, body: &Body) -> Block {
        region_block(body, self.0, 0)
    }

    /// What runs otherwise. An op with results always has it.
    pub fn else_block(self, body: &Body) -> Option<Block> {
        body.entry_block(body.region(self.0, 1))
    }

    /// The `scf.yield` of the first block.
    pub fn then_yield(self, body: &Body) -> Op {
        block_end(body, self.then_block(body))
    }

    /// The `scf.yield` of the second block.
    pub fn else_yield(self, body: &Body) -> Option<Op> {
        self.else_block(body).map(|block| block_end(body, block))
    }
}

struct TwoWays;

impl RegionBranch for TwoWays {
    fn edges(
        &self,
        body: &Body,
        op: Op,
        from: Option<Op>,
        known: &[Option<Attr>],
        edge: &mut dyn FnMut(Edge),
    ) {
        if let Some(last) = from {
            return edge(yield_results(body, last));
        }
        let holds = truth(known.first().copied().flatten());
        if holds != Some(false) {
            edge(Edge::enter(body.region(op, 0), 0..0, 0));
        }
        if holds != Some(true) {
            edge(
                IfOp(op)
                    .else_block(body)
                    .map_or(Edge::leave(0..0), |_| Edge::enter(body.region(op, 1), 0..0, 0)),
            );
        }
    }
}

fn verify(body: &Body, op: Op) -> Verdict {
    if !body.results(op).is_empty() && IfOp(op).else_block(body).is_none() {
        return Err(body.op_error(op, "has results, so it needs an else block"));
    }
    Ok(())
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let condition = p.operand()?;
    p.resolve_as(&[condition], Type::I1, spec)?;
    syntax::parse_optional_results(p, spec)?;
    p.region(spec, &[])?;
    if p.eat_keyword("else") {
        p.region(spec, &[])?;
    } else {
        p.absent_region(spec);
    }
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    p.text(" ");
    p.value(IfOp(op).condition(body));
    let style = syntax::print_enclosed_results(p, body, op);
    p.text(" ");
    p.region(body.region(op, 0), style);
    if IfOp(op).else_block(body).is_some() {
        p.text(" else ");
        p.region(body.region(op, 1), style);
    }
    p.attr_dict(op, &[]);
}

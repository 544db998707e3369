//! `scf.if`

use isopass_ir::def::{Edge, RegionBranch, RegionShape, Traits, TypeConstraint};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Block, Body, InsertPoint, NeedsGuard, Op, OpSpec, Rewriter, Type, Value, ops};

use super::{YIELD, Yield, block_end, patterns, region_block, syntax, yield_results};
use crate::condition::truth;
use crate::poison;

ops! {
    /// Runs one of two regions.
    pub op If = "scf.if" {
        operand condition: TypeConstraint::I1;
        variadic_result results: TypeConstraint::ANY;
        region thenRegion: RegionShape::OneBlock;
        region elseRegion: RegionShape::AtMostOneBlock;
        .implicit_terminator(YIELD)
        .recursive_effects()
        .traits(Traits::RECURSIVELY_SPECULATABLE | Traits::NO_REGION_ARGUMENTS)
        .extension(NeedsGuard(|body, op| poison::may_steer(body, op, &[If::new(body, op).condition()])))
        .syntax(parse, print)
        .verify(|this| {
            let gives_results_either_way = this.results().is_empty() || this.else_block().is_some();
            this.require(gives_results_either_way, "has results, so it needs an else block")
        })
        .region_branch(TwoWays)
        .fold(|this, _| patterns::conditionals::fold(this))
        .patterns(patterns::conditionals::all())
        .patterns(patterns::channels::all())
    }
}

impl If<'_> {
    /// Builds one. Each block holds an `scf.yield` with no operands: with results, the caller sets them.
    pub fn build_with_blocks(
        rewriter: &mut Rewriter<'_>,
        condition: Value,
        results: &[Type],
        with_else: bool,
    ) -> Op {
        let op = Self::build(rewriter, condition).results(results.iter().copied()).finish();
        let this = If::new(rewriter, op);
        for region in [Some(this.then_region()), with_else.then(|| this.else_region())].into_iter().flatten()
        {
            let block = rewriter.add_block_with(region, &[]);
            Yield::build(&mut rewriter.at(InsertPoint::End(block)), &[]).finish();
        }
        op
    }

    /// What runs when the condition holds.
    pub fn then_block(self) -> Block {
        region_block(self.body, self.then_region())
    }

    /// What runs otherwise. An op with results always has it.
    pub fn else_block(self) -> Option<Block> {
        self.body.entry_block(self.else_region())
    }

    /// The two blocks.
    pub fn blocks(self) -> [Option<Block>; 2] {
        [Some(self.then_block()), self.else_block()]
    }

    /// The `scf.yield` of the first block.
    pub fn then_yield(self) -> Op {
        block_end(self.body, self.then_block())
    }

    /// The `scf.yield` of the second block.
    pub fn else_yield(self) -> Option<Op> {
        self.else_block().map(|block| block_end(self.body, block))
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
        let this = If::new(body, op);
        let holds = truth(known.first().copied().flatten());
        if holds != Some(false) {
            edge(Edge::enter(this.then_region(), 0..0, 0));
        }
        if holds != Some(true) {
            edge(this.else_block().map_or(Edge::leave(0..0), |_| Edge::enter(this.else_region(), 0..0, 0)));
        }
    }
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

fn print(p: &mut OpPrinter<'_>, this: If<'_>) {
    p.text(" ");
    p.value(this.condition());
    let style = syntax::print_enclosed_results(p, &this);
    p.text(" ");
    p.region(this.then_region(), style);
    if this.else_block().is_some() {
        p.text(" else ");
        p.region(this.else_region(), style);
    }
    p.attr_dict(this.op, &[]);
}

//! `affine.if`

use isopass_ir::def::{AttrConstraint, Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Attr, Block, Body, IntegerSet, NeedsGuard, Op, OpSpec, Type, ops};

use super::patterns::conditionals;
use super::roles::check_map;
use super::{Application, Yield, block_of, syntax};
use crate::poison;

ops! {
    /// Runs one of two regions, by whether its operands lie in an integer set.
    pub op If = "affine.if" {
        variadic_operand operands: TypeConstraint::INDEX;
        prop condition as &'b IntegerSet: AttrConstraint::INTEGER_SET;
        variadic_result results: TypeConstraint::ANY;
        region thenRegion: RegionShape::OneBlock;
        region elseRegion: RegionShape::AtMostOneBlock;
        .implicit_terminator(Yield::KEY)
        .recursive_effects()
        .traits(Traits::RECURSIVELY_SPECULATABLE | Traits::NO_REGION_ARGUMENTS)
        .extension(NeedsGuard(|body, op| If::new(body, op).needs_guard()))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(TwoWays)
        .fold(|this, _| conditionals::fold(this))
        .patterns(conditionals::all())
    }
}

impl If<'_> {
    /// What its constraints compare with zero, as a map with its operands.
    pub fn tested(self) -> Application {
        Application::new(&tested_map(self.condition()), self.operands())
    }

    /// What runs when the condition holds.
    pub fn then_block(self) -> Block {
        block_of(self.body, self.then_region())
    }

    /// What runs otherwise. An op with results always has it.
    pub fn else_block(self) -> Option<Block> {
        self.body.entry_block(self.else_region())
    }

    fn needs_guard(self) -> bool {
        self.condition().constraints().iter().any(|constraint| constraint.expr().may_be_undefined())
            || poison::may_steer(self.body, self.op, &self.operands().to_vec())
    }
}

fn tested_map(set: &IntegerSet) -> AffineMap {
    let exprs = set.constraints().iter().map(|constraint| constraint.expr().clone());
    AffineMap::new(set.dims(), set.symbols(), exprs.collect())
}

struct TwoWays;

impl RegionBranch for TwoWays {
    fn edges(&self, body: &Body, op: Op, from: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        if let Some(last) = from {
            return edge(Edge::leave(0..body.operands(last).len()));
        }
        let this = If::new(body, op);
        edge(Edge::enter(this.then_region(), 0..0, 0));
        edge(this.else_block().map_or(Edge::leave(0..0), |_| Edge::enter(this.else_region(), 0..0, 0)));
    }
}

fn verify(this: If<'_>) -> Verdict {
    this.require(
        this.results().is_empty() || this.else_block().is_some(),
        "has results, so it needs an else block",
    )?;
    check_map(&this, &tested_map(this.condition()), this.operands())
}

/// `#set(%dims)[%symbols] -> types {...} else {...} {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (start, attr) = (p.pos(), p.attr()?);
    let set = p.ctx().as_integer_set(attr).ok_or_else(|| p.error_at(start, "expected an integer set"))?;
    spec.set_prop(If::CONDITION, attr);
    let operands = syntax::parse_inputs(p, set.dims(), set.symbols())?;
    p.resolve_as(&operands, Type::INDEX, spec)?;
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
    p.attr(this.required_prop(If::CONDITION));
    syntax::print_inputs(p, this.condition().dims(), this.operands());
    if !this.results().is_empty() {
        p.text(" -> ");
        p.result_types(this.body.result_types(this.op));
    }
    p.text(" ");
    p.region(this.then_region(), syntax::region_style(&this));
    if this.else_block().is_some() {
        p.text(" else ");
        p.region(this.else_region(), syntax::region_style(&this));
    }
    p.attr_dict(this.op, &["condition"]);
}

//! `scf.execute_region`

use isopass_ir::def::{Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{Attr, Block, Body, Op, OpSpec, Rewriter, Type, ops};

use super::{patterns, region_block, syntax, yield_results};

ops! {
    /// Runs its region, which may have several blocks, once.
    pub op ExecuteRegion = "scf.execute_region" {
        variadic_result results: TypeConstraint::ANY;
        /// Whether canonicalization must leave its ops inside it.
        flag no_inline;
        region region: RegionShape::Any;
        .recursive_effects()
        .syntax(parse, print)
        .verify(verify)
        .region_branch(Once)
        .patterns(patterns::regions::of_execute_region())
        .patterns(patterns::channels::all())
    }
}

impl ExecuteRegion<'_> {
    /// Builds one with an empty entry block, which the caller fills and ends.
    pub fn build_with_block(rewriter: &mut Rewriter<'_>, results: &[Type]) -> Op {
        let op = Self::build(rewriter).results(results.iter().copied()).finish();
        rewriter.add_block_with(ExecuteRegion::new(rewriter, op).region(), &[]);
        op
    }

    /// The block that it starts with.
    pub fn entry_block(self) -> Block {
        region_block(self.body, self.region())
    }
}

struct Once;

impl RegionBranch for Once {
    fn edges(&self, body: &Body, op: Op, from: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        match from {
            None => edge(Edge::enter(ExecuteRegion::new(body, op).region(), 0..0, 0)),
            Some(last) if body.has_traits(last, Traits::RETURN_LIKE) => edge(yield_results(body, last)),
            Some(_) => {}
        }
    }
}

fn verify(this: ExecuteRegion<'_>) -> Verdict {
    let entry =
        this.body.entry_block(this.region()).ok_or_else(|| this.error("needs a block in its region"))?;
    this.require(this.body.args(entry).is_empty(), "takes no region arguments")
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    syntax::parse_optional_results(p, spec)?;
    if p.eat_keyword("no_inline") {
        spec.set_prop(ExecuteRegion::NO_INLINE, Attr::UNIT);
    }
    p.region(spec, &[])?;
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, this: ExecuteRegion<'_>) {
    syntax::print_optional_results(p, &this);
    p.text(if this.no_inline() { " no_inline " } else { " " });
    p.region(this.region(), RegionStyle::empty());
    p.attr_dict(this.op, &["no_inline"]);
}

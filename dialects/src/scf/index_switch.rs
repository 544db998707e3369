//! `scf.index_switch`

use hashbrown::HashSet;
use isopass_ir::def::{AttrConstraint, Edge, RegionBranch, RegionShape, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{Attr, Body, Op, OpSpec, Region, Shape, Type, ops};

use super::{YIELD, block_end, patterns, region_block, yield_results};

ops! {
    /// Runs the region of the case that an index equals.
    pub op IndexSwitch = "scf.index_switch" {
        operand arg: TypeConstraint::INDEX;
        variadic_result results: TypeConstraint::ANY;
        prop cases as Shape: AttrConstraint::I64_ARRAY;
        region defaultRegion: RegionShape::OneBlock;
        variadic_region caseRegions: RegionShape::OneBlock;
        .implicit_terminator(YIELD)
        .recursive_effects()
        .syntax(parse, print)
        .verify(verify)
        .region_branch(ByCase)
        .patterns(patterns::regions::of_index_switch())
        .patterns(patterns::channels::all())
    }
}

impl IndexSwitch<'_> {
    /// The region that runs when the index is this constant.
    pub fn region_for(self, index: Option<Attr>) -> Option<Region> {
        let index = self.ctx().as_i64(index?)?;
        let place = self.cases().iter().position(|&case| case == index);
        Some(place.map_or(self.default_region(), |place| self.case_regions()[place]))
    }
}

struct ByCase;

impl RegionBranch for ByCase {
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
        match IndexSwitch::new(body, op).region_for(known.first().copied().flatten()) {
            Some(region) => edge(Edge::enter(region, 0..0, 0)),
            None => body.regions(op).iter().for_each(|&region| edge(Edge::enter(region, 0..0, 0))),
        }
    }
}

fn verify(switch: IndexSwitch<'_>) -> Verdict {
    let cases = switch.cases();
    let (values, regions) = (cases.len(), switch.case_regions().len());
    switch
        .require(values == regions, format_args!("has {values} case values, but {regions} case regions"))?;
    let mut seen = HashSet::with_capacity(values);
    match cases.into_iter().find(|&case| !seen.insert(case)) {
        Some(case) => Err(switch.error(format_args!("has the case {case} twice"))),
        None => Ok(()),
    }
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let index = p.operand()?;
    p.attr_dict(spec)?;
    if p.eat_punctuation("->") {
        p.types(&mut spec.results)?;
    }
    let mut cases = Vec::new();
    while p.eat_keyword("case") {
        cases.push(p.integer()?);
        p.region(spec, &[])?;
    }
    p.expect_keyword("default")?;
    p.region(spec, &[])?;
    spec.regions.rotate_right(1);
    spec.set_prop(IndexSwitch::CASES, p.ctx().i64_array_attr(&cases));
    p.resolve_as(&[index], Type::INDEX, spec)
}

fn print(p: &mut OpPrinter<'_>, switch: IndexSwitch<'_>) {
    let body = switch.body;
    p.text(" ");
    p.value(switch.arg());
    p.attr_dict(switch.op, &["cases"]);
    if !switch.results().is_empty() {
        p.text(" -> ");
        p.types(body.result_types(switch.op));
    }
    p.text(" ");
    for (case, &region) in switch.cases().into_iter().zip(switch.case_regions()) {
        p.newline();
        p.text("case ");
        p.integer(case);
        p.text(" ");
        p.region(region, RegionStyle::empty());
    }
    p.newline();
    p.text("default ");
    let last = block_end(body, region_block(body, switch.default_region()));
    let is_implicit = body.is_plain(last) && body.operands(last).is_empty();
    p.region(
        switch.default_region(),
        if is_implicit { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() },
    );
}

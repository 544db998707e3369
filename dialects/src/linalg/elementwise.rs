//! `elementwise`, whose function is a property.

use isopass_ir::def::AttrConstraint;
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Attr, Body, FromProp, OpSpec, Value, ops};

use super::attributes::{FUNCTION, MAPS, maps_attr, maps_in};
use super::generic::outputs;
use super::payload::Payload;
use super::structured::parallel_over_init;
use super::{Function, InsOuts, Structure, named, operand_shape, syntax};

const STRUCTURE: Structure = Structure {
    inits: outputs,
    indexing_maps: |body, op| {
        let maps = Elementwise::new(body, op).indexing_maps();
        maps.map(|maps| maps_in(body.ctx(), maps)).unwrap_or_default()
    },
    iterator_types: parallel_over_init,
};

ops! {
    /// Applies a function to the elements that its indexing maps select.
    pub op Elementwise = "linalg.elementwise": InsOuts {
        prop kind as Function: AttrConstraint::dialect_enum(FUNCTION);
        optional_prop indexing_maps: MAPS;
        .extension(Payload::ApplyKind)
        .syntax(parse, print)
        .verify(|this| named::verify_counts(*this, this.kind().arity()))
        .with(|def| STRUCTURE.describe(def))
    }
}

/// The identity over the dimensions of the last operand, for each operand.
fn usual_maps(body: &Body, operands: &[Value]) -> Attr {
    let rank = operands.last().map_or(0, |&init| operand_shape(body.ctx(), body.ty(init)).len());
    maps_attr(body.ctx(), operands.iter().map(|_| AffineMap::identity(rank as u32)))
}

/// Spells out the maps of an `elementwise` that has none.
pub(super) fn add_usual_maps(body: &Body, spec: &mut OpSpec) {
    if body.ctx().op_info(spec.name).is(Elementwise::KEY) && spec.prop(Elementwise::INDEXING_MAPS).is_none() {
        spec.set_prop(Elementwise::INDEXING_MAPS, usual_maps(body, &spec.operands));
    }
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    p.expect_keyword("kind")?;
    p.expect(b'=')?;
    let (ctx, start, kind) = (p.ctx(), p.pos(), p.attr()?);
    let function =
        Function::from_prop(ctx, kind).filter(|_| AttrConstraint::dialect_enum(FUNCTION).accepts(ctx, kind));
    let function = function.ok_or_else(|| p.error_at(start, format_args!("expected a #{FUNCTION}")))?;
    spec.set_prop(Elementwise::KIND, kind);
    if let Some(maps) = syntax::parse_maps(p)? {
        spec.set_prop(Elementwise::INDEXING_MAPS, maps);
    }
    named::parse(p, spec, function.arity())?;
    add_usual_maps(p.body(), spec);
    Ok(())
}

fn print(p: &mut OpPrinter<'_>, this: Elementwise<'_>) {
    p.text(" kind=");
    p.attr(this.required_prop(Elementwise::KIND));
    let usual = usual_maps(this.body, &this.body.operands(this.op).to_vec());
    if let Some(maps) = this.indexing_maps().filter(|&maps| maps != usual) {
        syntax::print_maps(p, maps);
    }
    named::print(p, &this, &[Elementwise::KIND, Elementwise::INDEXING_MAPS]);
}

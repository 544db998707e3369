//! The products whose indexing maps can be chosen: three sorts of `matmul`, and `contract`.

use isopass_ir::def::{AttrConstraint, OpDef, OpInfo, Traits, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{AffineMap, Attr, Body, Context, Op, OpRef, OpSpec, Value, interface, ops};
use smallvec::SmallVec;

use super::attributes::{CONVERSION, MAPS, maps_attr, maps_in};
use super::generic::outputs;
use super::named::{self, Subscripts};
use super::payload::Payload;
use super::{Conversion, IndexingMaps, InsOuts, IteratorType, IteratorTypes, Structure, Structured, syntax};
use crate::{arith, complex};

const STRUCTURE: Structure = Structure { inits: outputs, indexing_maps, iterator_types };

/// The maps of a `matmul` that gives none.
#[derive(Clone, Copy)]
struct Usual(Subscripts);

interface!(Usual);

#[derive(Clone, Copy)]
struct FixedPayload;

interface!(FixedPayload);

ops! {
    /// An op that adds products of the elements of two inputs to those of its init.
    pub family Contraction: InsOuts {
        optional_prop indexing_maps: MAPS;
        optional_prop cast as Conversion: AttrConstraint::dialect_enum(CONVERSION);
        .extension(Payload::ProductWithCast)
        .syntax(parse, print)
        .verify(|this| named::verify_counts(*this, 2))
        .with(with_fixed_payload)
    }

    /// A matrix product. Its maps may transpose or broadcast the inputs.
    pub op Matmul = "linalg.matmul": Contraction {
        .with(|def| with_usual_maps(def, "mnk", "mk,kn,mn"))
    }

    /// A matrix product for each index of the first dimension.
    pub op BatchMatmul = "linalg.batch_matmul": Contraction {
        .with(|def| with_usual_maps(def, "bmnk", "bmk,bkn,bmn"))
    }

    /// The sum of the matrix products over the first dimension.
    pub op BatchReduceMatmul = "linalg.batch_reduce_matmul": Contraction {
        .with(|def| with_usual_maps(def, "bmnk", "bmk,bkn,mn"))
    }

    /// Sums products over the loops that index both inputs but not the output.
    pub op Contract = "linalg.contract": Contraction {
        .verify(verify_contract)
        .with(|def| STRUCTURE.describe(def))
    }
}

fn with_usual_maps(def: OpDef, loops: &'static str, operands: &'static str) -> OpDef {
    STRUCTURE
        .describe(def.extension(Usual(Subscripts { loops, operands })))
        .also_verify(verify_matmul)
        .traits(Traits::SELF_CONTAINED)
}

fn usual_maps(ctx: &Context, name: isopass_ir::def::OpName) -> Option<Attr> {
    ctx.op_info(name).interface::<Usual>().map(|usual| maps_attr(ctx, usual.0.maps(&[], &[])))
}

/// Spells out the maps of a `matmul` that has none, as mlir-opt does.
pub(super) fn add_usual_maps(ctx: &Context, spec: &mut OpSpec) {
    if let Some(maps) = usual_maps(ctx, spec.name).filter(|_| spec.prop(Contraction::INDEXING_MAPS).is_none())
    {
        spec.set_prop(Contraction::INDEXING_MAPS, maps);
    }
}

fn indexing_maps(body: &Body, op: Op) -> IndexingMaps<'_> {
    let maps =
        Contraction::new(body, op).indexing_maps().or_else(|| usual_maps(body.ctx(), body.info(op).id()));
    maps.map(|maps| maps_in(body.ctx(), maps)).unwrap_or_default()
}

fn iterator_types(body: &Body, op: Op) -> IteratorTypes {
    if let Some(Usual(subscripts)) = body.info(op).interface() {
        return subscripts.iterator_types();
    }
    let Some(of_init) = indexing_maps(body, op).pop() else { return IteratorTypes::new() };
    let mut types = IteratorTypes::from_elem(IteratorType::Reduction, of_init.dims() as usize);
    loops_in(of_init).for_each(|position| types[position] = IteratorType::Parallel);
    types
}

fn loops_in(map: &AffineMap) -> impl Iterator<Item = usize> {
    map.results().iter().filter_map(|index| Some(index.as_dim()? as usize))
}

/// An input may reorder the indices that it usually has, or drop some, but not `k`.
fn verify_matmul(body: &Body, op: Op) -> Verdict {
    let this = Structured::new(body, op);
    let Some(&Usual(usual)) = body.info(op).interface() else { return Ok(()) };
    let is_batched = usual.loops.starts_with('b');
    for (operand, (map, usual_letters)) in
        this.indexing_maps().iter().zip(usual.operands.split(',')).enumerate()
    {
        let letters: SmallVec<[u8; 4]> =
            loops_in(map).map(|position| usual.loops.as_bytes()[position]).collect();
        let is_reordered = letters.len() == usual_letters.len()
            && letters.iter().all(|letter| usual_letters.as_bytes().contains(letter));
        let is_allowed = match operand {
            0 => is_reordered || matches!(&letters[..], b"k" | b"bk" | b"mk"),
            1 => is_reordered || matches!(&letters[..], b"k" | b"bk" | b"kn"),
            _ => !is_batched || letters[..] == *usual_letters.as_bytes(),
        };
        this.require(
            map.is_projected_permutation() && is_allowed,
            format_args!("cannot index operand {operand} in this way; 'linalg.contract' allows more"),
        )?;
    }
    Ok(())
}

fn verify_contract(this: Contract<'_>) -> Verdict {
    let maps = indexing_maps(this.body, this.op);
    let [a, b, init] = maps[..] else { return Err(this.error("needs three indexing maps")) };
    this.require(
        maps.iter().all(|map| map.is_projected_permutation() && map.dims() == init.dims()),
        "needs indexing maps over the same loops, whose results are distinct loops",
    )?;
    let mut inputs_indexed = vec![0; init.dims() as usize];
    loops_in(a).chain(loops_in(b)).for_each(|position| inputs_indexed[position] += 1);
    let types = iterator_types(this.body, this.op);
    this.require(types.contains(&IteratorType::Reduction), "needs a loop that does not index its output")?;
    let is_sound = |(&ty, &inputs): (&IteratorType, &i32)| inputs == 2 || ty == IteratorType::Parallel;
    this.require(
        types.iter().zip(&inputs_indexed).all(is_sound),
        "needs each loop that does not index its output to index both inputs",
    )
}

/// Whether ops of this kind verify only with their usual payload, so that a lowering must leave that.
pub fn has_fixed_payload(info: &OpInfo) -> bool {
    info.interface::<FixedPayload>().is_some()
}

pub(super) fn with_fixed_payload(def: OpDef) -> OpDef {
    def.extension(FixedPayload).verify_regions(|body, op| verify_payload(&OpRef::new(body, op)))
}

/// Checks that the payload adds the product of the inputs to the init, with any conversions in between.
fn verify_payload(op: &OpRef<'_>) -> Verdict {
    let (body, this) = (op.body, Structured::new(op.body, op.op));
    let payload = this.payload();
    // The walk is bounded, since dominance has yet to rule out a cycle.
    let before_conversions = |value: Value| {
        let converted = |&value: &Value| {
            let cast =
                body.defining_op(value).filter(|&op| body.operands(op).len() == 1 && body.is_effect_free(op));
            cast.map(|cast| body.operand(cast, 0))
        };
        std::iter::successors(Some(value), converted).take(body.block_len(payload)).last().unwrap_or(value)
    };
    let binary = |value: Value| {
        let op = body.defining_op(before_conversions(value)).filter(|&op| body.operands(op).len() == 2)?;
        Some((op, [0, 1].map(|number| before_conversions(body.operand(op, number)))))
    };
    let adds_product = || {
        let &[a, b, init] = body.args(payload) else { return None };
        let (sum, terms) = binary(body.operands(this.terminator()).get(0)?)?;
        let (product, factors) = binary(terms[1 - terms.iter().position(|&term| term == init)?])?;
        let rings = [
            (arith::MULF, arith::ADDF),
            (arith::MULI, arith::ADDI),
            (arith::ANDI, arith::ORI),
            (complex::MUL, complex::ADD),
        ];
        let is_ring = rings.iter().any(|&(times, plus)| body.is(product, times) && body.is(sum, plus));
        Some(is_ring && (factors == [a, b] || factors == [b, a]))
    };
    op.require(
        adds_product() == Some(true),
        "needs a region that adds the product of its inputs to its output",
    )
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if let Some(maps) = syntax::parse_maps(p)? {
        spec.set_prop(Contraction::INDEXING_MAPS, maps);
    }
    named::parse(p, spec, 2)?;
    add_usual_maps(p.ctx(), spec);
    Ok(())
}

fn print(p: &mut OpPrinter<'_>, this: Contraction<'_>) {
    let usual = usual_maps(this.ctx(), this.body.info(this.op).id());
    if let Some(maps) = this.indexing_maps().filter(|&maps| Some(maps) != usual) {
        syntax::print_maps(p, maps);
    }
    named::print(p, &this, &[Contraction::INDEXING_MAPS]);
}

//! `map` and `reduce`, whose payloads have a short form if they are one op.

use isopass_ir::def::{AttrConstraint, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{Argument, ArgumentNames, OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{
    AffineMap, Attr, AttrKind, Body, Diagnostic, InsertPoint, Loc, Op, OpRef, OpSpec, Rewriter, Shape, Type,
    TypeKind, TypeList, Value, ops,
};
use smallvec::SmallVec;

use super::attributes::interned;
use super::structured::{last_operand, parallel_over_init};
use super::{
    IndexingMaps, IteratorType, IteratorTypes, Structure, Structured, Yield, element_type, operand_shape,
    syntax, verify,
};
use crate::tensor::TENSOR;

pub(super) const RANKED_OPERAND: TypeConstraint =
    TypeConstraint::new("a ranked tensor or memref", |ctx, ty| {
        matches!(ctx.type_kind(ty), TypeKind::Tensor { .. } | TypeKind::MemRef { .. })
    });

const NAMES: ArgumentNames =
    ArgumentNames(
        |body, op, number| {
            if number < Structured::new(body, op).init_numbers().start { "in" } else { "init" }
        },
    );

const MAP: Structure = Structure {
    inits: last_operand,
    indexing_maps: |body, op| {
        let identity = interned(body.ctx(), AffineMap::identity(parallel_over_init(body, op).len() as u32));
        IndexingMaps::from_elem(identity, body.operands(op).len())
    },
    iterator_types: parallel_over_init,
};

const REDUCE: Structure = Structure {
    inits: |body, op| body.operand_range(op, Reduce::INITS),
    indexing_maps: reduction_maps,
    iterator_types: reduction_loops,
};

ops! {
    /// Computes each element from those at the same place in its inputs.
    pub op Map = "linalg.map" {
        variadic_operand inputs: RANKED_OPERAND;
        operand init: RANKED_OPERAND;
        variadic_result result: TENSOR;
        region mapper: RegionShape::OneBlock;
        .syntax(parse_map, print_map)
        .named_results(&["mapped"])
        .extension(NAMES)
        .with(|def| MAP.describe(def))
        .with(verify::exact_sizes)
    }

    /// Combines the elements along some dimensions.
    pub op Reduce = "linalg.reduce" {
        variadic_operand inputs: RANKED_OPERAND;
        variadic_operand inits: RANKED_OPERAND;
        prop dimensions as Shape: AttrConstraint::I64_ARRAY;
        variadic_result results: TENSOR;
        region combiner: RegionShape::OneBlock;
        .traits(Traits::SAME_VARIADIC_SIZE)
        .syntax(parse_reduce, print_reduce)
        .named_results(&["reduced"])
        .extension(NAMES)
        .verify(verify_reduce)
        .with(|def| REDUCE.describe(def))
        .with(verify::exact_sizes)
    }
}

fn input_rank(body: &Body, op: Op) -> usize {
    operand_shape(body.ctx(), body.ty(body.operand(op, 0))).len()
}

fn reduction_loops(body: &Body, op: Op) -> IteratorTypes {
    let mut types = IteratorTypes::from_elem(IteratorType::Parallel, input_rank(body, op));
    for dimension in Reduce::new(body, op).dimensions() {
        types[dimension as usize] = IteratorType::Reduction;
    }
    types
}

fn reduction_maps(body: &Body, op: Op) -> IndexingMaps<'_> {
    let (loops, pairs) = (reduction_loops(body, op), Reduce::new(body, op).inputs().len());
    let kept = (0..loops.len()).filter(|&position| loops[position] == IteratorType::Parallel);
    let maps = [AffineMap::identity(loops.len() as u32), AffineMap::from_dims(loops.len() as u32, kept)];
    maps.into_iter().flat_map(|map| std::iter::repeat_n(interned(body.ctx(), map), pairs)).collect()
}

fn verify_reduce(reduce: Reduce<'_>) -> Verdict {
    reduce.require(!reduce.inputs().is_empty(), "needs an input")?;
    let (dimensions, rank) = (reduce.dimensions(), input_rank(reduce.body, reduce.op));
    reduce.require(
        dimensions.is_sorted() && verify::are_distinct_dimensions(&dimensions, rank),
        format_args!("needs rising dimensions from 0 to below {rank}"),
    )
}

/// The operands of the one op of a payload in short form.
type ShortOperands = fn(&[Value]) -> SmallVec<[Value; 4]>;

const INPUTS_ONLY: ShortOperands = |elements| elements[..elements.len().saturating_sub(1)].into();
const INIT_FIRST: ShortOperands =
    |elements| elements.last().copied().into_iter().chain(INPUTS_ONLY(elements)).collect();

fn parse_map(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let short = parse_short_form(p, spec.loc)?;
    let [_, inits] = syntax::parse_operands_and_infer_results(p, spec)?;
    if inits != 1 {
        return Err(Diagnostic::error(spec.loc, "'linalg.map' op needs one output"));
    }
    parse_rest(p, spec, short, INPUTS_ONLY)
}

fn parse_reduce(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let short = parse_short_form(p, spec.loc)?;
    let [inputs, inits] = syntax::parse_operands_and_infer_results(p, spec)?;
    if inputs != inits {
        return Err(Diagnostic::error(spec.loc, "'linalg.reduce' op needs as many outputs as inputs"));
    }
    spec.set_prop(Reduce::DIMENSIONS, syntax::parse_numbers(p, "dimensions")?);
    parse_rest(p, spec, short, INIT_FIRST)
}

/// Parses `{ name {attributes} }` if that is next.
fn parse_short_form(p: &mut OpParser<'_>, loc: Loc) -> ParseResult<Option<OpSpec>> {
    if !p.eat(b'{') {
        return Ok(None);
    }
    let info = p.ctx().find_op(p.peek_word()).ok_or_else(|| p.expected("the name of a registered op"))?;
    p.eat_word();
    let mut inner = OpSpec::new(info.id(), loc);
    p.attr_dict(&mut inner)?;
    p.expect(b'}')?;
    Ok(Some(inner))
}

/// Parses the attributes, and the payload unless it was given in short form.
fn parse_rest(
    p: &mut OpParser<'_>,
    spec: &mut OpSpec,
    short: Option<OpSpec>,
    operands: ShortOperands,
) -> ParseResult<()> {
    p.attr_dict(spec)?;
    let Some(mut inner) = short else {
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        p.delimited(b'(', b')', |p| {
            let mut argument = p.typed_argument()?;
            p.argument_loc(&mut argument).map(|()| arguments.push(argument))
        })?;
        return p.region(spec, &arguments).map(drop);
    };
    let region = p.absent_region(spec);
    let body = p.body();
    let types: TypeList =
        spec.operands.iter().map(|&operand| element_type(body.ctx(), body.ty(operand))).collect();
    let block = body.add_block(region);
    inner.operands = operands(body.add_args(block, &types, Loc::UNKNOWN));
    inner.results.push(types.last().copied().unwrap_or(Type::NONE));
    let mut rewriter = Rewriter::new(body, InsertPoint::End(block), spec.loc);
    let inner = rewriter.add(&inner);
    let result = rewriter.result(inner, 0);
    Yield::build(&mut rewriter, &[result]).finish();
    Ok(())
}

fn print_map(p: &mut OpPrinter<'_>, map: Map<'_>) {
    let is_short = print_short_form(p, &map, INPUTS_ONLY);
    syntax::print_operands(p, &map);
    print_rest(p, &map, is_short);
}

fn print_reduce(p: &mut OpPrinter<'_>, reduce: Reduce<'_>) {
    let is_short = print_short_form(p, &reduce, INIT_FIRST);
    syntax::print_operands(p, &reduce);
    syntax::print_numbers(p, "dimensions", &reduce.dimensions());
    print_rest(p, &reduce, is_short);
}

/// The one op of a payload that can be written in short form.
fn short_form(this: Structured<'_>, operands: ShortOperands) -> Option<Op> {
    let (body, payload, end) = (this.body, this.payload(), this.terminator());
    let inner = body.first_op(payload).filter(|&inner| body.next_op(inner) == Some(end))?;
    let is_simple =
        body.info(inner).is_registered() && body.regions(inner).is_empty() && body.results(inner).len() == 1;
    let is_wired_as_usual = !body.operands(inner).is_empty()
        && body.operands(inner).eq(operands(body.args(payload)))
        && body.operands(end).eq(body.results(inner));
    (is_simple && is_wired_as_usual).then_some(inner)
}

/// Writes ` { name {attributes} }` if the payload allows it, and says whether it did.
fn print_short_form(p: &mut OpPrinter<'_>, op: &OpRef<'_>, operands: ShortOperands) -> bool {
    let Some(inner) = short_form(Structured::new(op.body, op.op), operands) else { return false };
    let ctx = op.ctx();
    let is_no_fast_math = |attr: Attr| matches!(ctx.attr_kind(attr), AttrKind::Enum { id, value: 0 } if ctx.enum_def(*id).name() == "arith.fastmath");
    let mut attrs = op.body.attrs(inner);
    attrs.retain(|&mut (name, value)| !(ctx.bytes(name) == b"fastmath" && is_no_fast_math(value)));
    p.text(" { ");
    p.text(op.body.op_name(inner));
    if !attrs.is_empty() {
        p.text(" ");
        p.dict_entries(attrs);
    }
    p.text(" }");
    true
}

fn print_rest(p: &mut OpPrinter<'_>, op: &OpRef<'_>, is_short: bool) {
    p.unspelled_attrs(" ", op.op, 0..op.body.info(op.op).props().len());
    if is_short {
        return;
    }
    let payload = Structured::new(op.body, op.op).payload();
    p.indented(|p| {
        p.newline();
        p.text("(");
        p.separated(op.body.args(payload), |p, &argument| p.argument(argument));
        p.text(") ");
        p.region(op.body.region(op.op, 0), RegionStyle::empty());
    });
}

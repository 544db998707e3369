//! `generic`, and the two ops that stand in payloads: `index` and `yield`.

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, Effect, Effects, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{ArgumentNames, OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{Attr, Body, Context, Fold, FromProp, Op, OpSpec, Type, TypeList, ops};

use super::attributes::{ITERATOR_TYPES, MAPS, iterator_types_attr, maps_in};
use super::{IteratorType, IteratorTypes, Structure, Structured, element_type, patterns, syntax};
use crate::tensor::RANKED;

pub(super) const SHAPED: TypeConstraint =
    TypeConstraint::new("a tensor, a memref or a vector", |ctx, ty| ctx.element_type(ty).is_some());

const STRUCTURE: Structure = Structure {
    inits: outputs,
    indexing_maps: |body, op| maps_in(body.ctx(), Generic::new(body, op).indexing_maps()),
    iterator_types: |body, op| {
        let types = Generic::new(body, op).iterator_types();
        types.iter().filter_map(|&ty| IteratorType::from_prop(body.ctx(), ty)).collect()
    },
};

ops! {
    /// A structured op with any number of inputs and inits: `generic`, and most named ops.
    pub family InsOuts {
        variadic_operand inputs: TypeConstraint::ANY;
        variadic_operand outputs: SHAPED;
        variadic_result result_tensors: RANKED;
        region region: RegionShape::Any;
        .fold(|this, _| patterns::structured::bypass_memref_casts(&this))
    }

    /// Runs its region at each point of a box of loops, on the elements that its indexing maps select.
    pub op Generic = "linalg.generic": InsOuts {
        prop indexing_maps: MAPS;
        prop iterator_types as &'b [Attr]: ITERATOR_TYPES;
        optional_prop doc: AttrConstraint::STRING;
        optional_prop library_call: AttrConstraint::STRING;
        .traits(Traits::SELF_CONTAINED)
        .syntax(parse, print)
        .extension(ArgumentNames(|body, op, number| if number < outputs(body, op).start { "in" } else { "out" }))
        .with(|def| STRUCTURE.describe(def))
        .pattern(patterns::structured::erase_identity())
    }

    /// The counter of one loop of the structured op around it.
    pub op Index = "linalg.index" {
        prop dim as i64: AttrConstraint::I64;
        result result: TypeConstraint::INDEX;
        .pure()
        .effects_by(keep_apart_from_outer_counters)
        .format("$dim attr-dict `:` type($result)")
        .verify(verify_index)
        .fold(|index, _| fold_index(index))
    }

    /// Ends a payload, with the new element of each init.
    pub op Yield = "linalg.yield" {
        variadic_operand values: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .syntax(parse_yield, print_yield)
        .verify(verify_yield)
    }
}

/// The inits of an [`InsOuts`].
pub(super) fn outputs(body: &Body, op: Op) -> Range<usize> {
    body.operand_range(op, InsOuts::OUTPUTS)
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (ctx, start, dictionary) = (p.ctx(), p.pos(), p.attr()?);
    let entries = ctx.as_dict(dictionary).ok_or_else(|| p.error_at(start, "expected a dictionary"))?;
    entries.iter().for_each(|&(name, value)| spec.set_attr(ctx, name, value));
    let types = spec.prop(Generic::ITERATOR_TYPES).and_then(|words| iterator_types_in(ctx, words));
    let types = types.ok_or_else(|| {
        p.error_at(start, r#"expected 'iterator_types', an array of "parallel" and "reduction""#)
    })?;
    spec.set_prop(Generic::ITERATOR_TYPES, iterator_types_attr(ctx, &types));
    syntax::parse_operands(p, spec)?;
    if p.eat_keyword("attrs") {
        p.expect(b'=')?;
        p.attr_dict(spec)?;
    }
    p.region(spec, &[])?;
    syntax::parse_results(p, spec)
}

/// Custom syntax has strings for them.
fn iterator_types_in(ctx: &Context, words: Attr) -> Option<IteratorTypes> {
    ctx.as_array(words)?
        .iter()
        .map(|&word| IteratorType::from_keyword(ctx.bytes(ctx.as_string(word)?)))
        .collect()
}

fn print(p: &mut OpPrinter<'_>, generic: Generic<'_>) {
    p.text(" {");
    if let Some(doc) = generic.doc() {
        p.text("doc = ");
        p.attr(doc);
        p.text(", ");
    }
    p.text("indexing_maps = ");
    p.attr(generic.indexing_maps());
    p.text(", iterator_types = [");
    let types = Structured::new(generic.body, generic.op).iterator_types();
    p.separated(types, |p, ty| p.string(ty.keyword().as_bytes()));
    p.text("]");
    if let Some(name) = generic.library_call() {
        p.text(", library_call = ");
        p.attr(name);
    }
    p.text("}");
    syntax::print_operands(p, &generic);
    if let Some(others) = generic.body.discardable_dict(generic.op) {
        p.text(" attrs =  ");
        p.attr(others);
    }
    p.text(" ");
    p.region(generic.region(), RegionStyle::ENTRY_ARGUMENTS);
    syntax::print_results(p, &generic);
}

fn owner(body: &Body, op: Op) -> Option<Structured<'_>> {
    Structured::of(body, body.parent_op(op)?)
}

fn verify_index(index: Index<'_>) -> Verdict {
    let owner =
        owner(index.body, index.op).ok_or_else(|| index.error("must stand directly in a structured op"))?;
    let loops = owner.loop_count();
    index.require(
        (0..loops as i64).contains(&index.dim()),
        format_args!("asks for loop {}, but the op around it has {loops}", index.dim()),
    )
}

fn fold_index(index: Index<'_>) -> Fold {
    let runs_once = |owner: Structured<'_>| owner.static_loop_sizes().get(index.dim() as usize) == Some(&1);
    owner(index.body, index.op).is_some_and(runs_once).then(|| index.ctx().i64_attr(Type::INDEX, 0)).into()
}

/// In a payload within a payload it looks like an outer `index`, but has another value. An op that allocates is
/// merged with no other, and still goes if it is unused.
fn keep_apart_from_outer_counters(index: Index<'_>, report: &mut dyn FnMut(Effect)) {
    let body = index.body;
    if body.ancestors(index.op).filter(|&op| Structured::of(body, op).is_some()).nth(1).is_some() {
        report(Effect::on(index.result(), Effects::ALLOCATE));
    }
}

fn verify_yield(this: Yield<'_>) -> Verdict {
    let owner =
        owner(this.body, this.op).ok_or_else(|| this.error("must stand directly in a structured op"))?;
    let elements = owner.inits().map(|init| element_type(this.ctx(), this.type_of(init)));
    if elements.eq(this.body.operand_types(this.op)) {
        return Ok(());
    }
    // The hidden payload of a named op has no location.
    let is_hidden = this.body.loc(this.op) == isopass_ir::Loc::UNKNOWN;
    let culprit = if is_hidden { owner.op } else { this.op };
    Err(this.body.op_error(culprit, "must yield one element for each output, of that output's element type"))
}

fn parse_yield(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (values, mut types) = (p.operands()?, TypeList::new());
    p.attr_dict(spec)?;
    if !values.is_empty() {
        p.expect(b':')?;
        p.types(&mut types)?;
    }
    p.resolve_all(&values, &types, spec)
}

fn print_yield(p: &mut OpPrinter<'_>, this: Yield<'_>) {
    let has_values = !this.values().is_empty();
    if has_values {
        p.text(" ");
        p.values(this.values());
    }
    p.attr_dict(this.op, &[]);
    if has_values {
        p.text(" : ");
        p.types(this.body.operand_types(this.op));
    }
}

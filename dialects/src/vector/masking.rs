//! `mask`, which has the one op in its region work on only some elements.

use isopass_ir::def::{RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{
    Body, Fold, Folded, InsertPoint, MatchResult, Op, OpSpec, Pattern, Region, Rewriter, Type, ensure,
    interface, ops,
};

use super::types::{Dimensions, MASK, Vector, is_vector, vector_type};
use super::uniform_mask;
use crate::arith;

/// An interface of an op that a [`Mask`] may hold.
#[derive(Clone, Copy, Debug)]
pub struct Maskable {
    /// Gives the dimensions that the mask of a verified op must have.
    pub mask_dims: fn(&Body, Op) -> Dimensions,
    /// Whether the elements that are left out can come from another vector.
    pub takes_passthru: bool,
}

interface!(Maskable);

ops! {
    /// Runs one op on only those elements that a mask sets.
    pub op Mask = "vector.mask" {
        operand mask: MASK;
        optional_operand passthru: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        region maskRegion: RegionShape::OneBlock;
        .traits(Traits::NO_REGION_ARGUMENTS | Traits::QUALIFIES_OPS)
        .implicit_terminator(Yield::KEY)
        .recursive_effects()
        .syntax(parse, print)
        .verify_regions(verify)
        .fold(|mask, _| fold_empty(mask))
        .pattern(Pattern::new("UnmaskAllTrue", unmask))
        .pattern(Pattern::new("CanonializeEmptyMaskOp", select_from_passthru))
    }

    /// Gives the results of a `vector.mask`.
    pub op Yield = "vector.yield" {
        variadic_operand operands: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .format("attr-dict ($operands^ `:` type($operands))?")
    }
}

impl<'b> Mask<'b> {
    /// The `vector.mask` that holds an op.
    pub fn around(body: &'b Body, op: Op) -> Option<Self> {
        Self::of(body, body.parent_op(op)?)
    }

    /// The op that it holds, unless it only yields.
    pub fn masked_op(self) -> Option<Op> {
        self.body.children(self.op).next().filter(|&first| !self.body.is(first, Yield::KEY))
    }

    fn terminator(self) -> Option<Yield<'b>> {
        Yield::of(self.body, self.body.children(self.op).next_back()?)
    }
}

fn verify(mask: Mask<'_>) -> Verdict {
    let body = mask.body;
    let yielded = mask.terminator().ok_or_else(|| mask.error("must end with a vector.yield"))?.operands();
    mask.require(body.children(mask.op).nth(2).is_none(), "can hold only one op")?;
    let yielded_types = yielded.clone().map(|value| body.ty(value));
    mask.require(yielded_types.eq(body.result_types(mask.op)), "must yield values of its results' types")?;
    let Some(masked) = mask.masked_op() else { return Ok(()) };

    let maskable = body
        .info(masked)
        .interface::<Maskable>()
        .ok_or_else(|| mask.error("holds an op that takes no mask"))?;
    mask.require(body.results(masked).eq(yielded), "must yield the results of the op that it holds")?;
    let vector_results = body.result_types(masked).filter(|&ty| is_vector(mask.ctx(), ty));
    mask.require(vector_results.count() <= 1, "holds an op with several vector results")?;
    let wanted = vector_type(mask.ctx(), &(maskable.mask_dims)(body, masked), Type::I1);
    if wanted != mask.type_of(mask.mask()) {
        return Err(mask.error(format_args!("needs a mask of type {}", mask.ctx().type_to_string(wanted))));
    }
    let Some(passthru) = mask.passthru() else { return Ok(()) };
    mask.require(maskable.takes_passthru, "holds an op that takes no passthru")?;
    mask.require(
        body.result_types(masked).eq([mask.type_of(passthru)]),
        "needs a passthru of its result's type",
    )
}

/// `%mask, %passthru { op } {attrs} : type -> types`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let mask = p.operand()?;
    let passthru = if p.eat(b',') { Some(p.operand()?) } else { None };
    let region = p.region(spec, &[])?;
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let mask_type = p.ty()?;
    if p.eat_punctuation("->") {
        if p.peek() == b'(' { p.result_types(&mut spec.results)? } else { p.types(&mut spec.results)? }
    }
    if !spec.results.is_empty() {
        yield_results(p.body(), region);
    }
    p.resolve_as(&[mask], mask_type, spec)?;
    let Some(passthru) = passthru else { return Ok(()) };
    let ty = *spec.results.first().ok_or_else(|| p.error_at(passthru.pos(), "a passthru needs a result"))?;
    p.resolve_as(&[passthru], ty, spec)
}

/// Has the terminator that the text left out yield the results of the masked op.
fn yield_results(body: &mut Body, region: Region) {
    let Some(block) = body.only_block(region).filter(|&block| body.block_len(block) == 2) else { return };
    if let (Some(masked), Some(end)) = (body.first_op(block), body.last_op(block))
        && body.is(end, Yield::KEY)
        && body.operands(end).is_empty()
    {
        body.set_operands(end, &body.results(masked).to_vec());
    }
}

fn print(p: &mut OpPrinter<'_>, mask: Mask<'_>) {
    p.text(" ");
    p.values(mask.body.operands(mask.op));
    p.text(" { ");
    if let Some(first) = mask.body.children(mask.op).next() {
        p.op_without_results(first);
    }
    p.text(" }");
    p.attr_dict(mask.op, &[]);
    p.text(" : ");
    p.ty(mask.type_of(mask.mask()));
    if !mask.results().is_empty() {
        p.text(" -> ");
        p.types(mask.body.result_types(mask.op));
    }
}

fn fold_empty(mask: Mask<'_>) -> Fold {
    let only_yields = mask.masked_op().is_none() && mask.passthru().is_none() && !mask.results().is_empty();
    match mask.terminator() {
        Some(end) if only_yields => Fold::Replace(end.operands().map(Folded::Value).collect()),
        _ => Fold::Unchanged,
    }
}

fn unmask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mask = Mask::new(rewriter, op);
    let masked = mask.masked_op().ok_or("it holds no op")?;
    ensure(uniform_mask(rewriter, mask.mask()) == Some(true), "an element may be left out")?;
    rewriter.move_to(masked, InsertPoint::Before(op));
    rewriter.replace_with(op, masked);
    Ok(())
}

fn select_from_passthru(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mask = Mask::new(rewriter, op);
    let passthru =
        mask.passthru().filter(|_| mask.masked_op().is_none()).ok_or("it does more than select")?;
    let yielded = mask.terminator().and_then(|end| end.operands().get(0)).ok_or("it yields nothing")?;
    let (condition, ty) = (mask.mask(), rewriter.ty(yielded));
    let has_mask_shape =
        Vector::new(rewriter.ctx(), ty).is_some_and(|it| it.dims == Vector::of(rewriter, condition).dims);
    ensure(
        has_mask_shape && mask.results().len() == 1 && ty == rewriter.ty(passthru),
        "the types do not suit a select",
    )?;
    let selected = arith::select(rewriter, condition, yielded, passthru);
    crate::tensor::replace_by(rewriter, op, selected)
}

//! `alloc_tensor` and `dealloc_tensor`.

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{MatchResult, Mixed, Op, OpSpec, Pattern, Rewriter, Type, ops};

use crate::shaped::index_value;
use crate::tensor::{
    self, Dim, ResultSizes, TENSOR, check_dynamic_sizes, declared_sizes, replace_and_cast, replace_by,
    with_constant_sizes,
};

ops! {
    /// A tensor that gets a buffer of its own, and is either a copy or not specified.
    pub op AllocTensor = "bufferization.alloc_tensor" {
        variadic_operand dynamic_sizes: TypeConstraint::INDEX;
        optional_operand copy: TENSOR;
        optional_operand size_hint: TypeConstraint::INDEX;
        optional_prop memory_space: AttrConstraint::ANY;
        result result: TENSOR;
        .syntax(parse, print)
        .verify(verify)
        .extension(ResultSizes(|rewriter, op, _, dimension| Some(size(rewriter, op, dimension))))
        .pattern(Pattern::new("ReplaceStaticShapeDims", make_static))
    }

    /// Frees the buffer of a tensor.
    pub op DeallocTensor = "bufferization.dealloc_tensor" {
        operand tensor: TENSOR;
        .format("$tensor attr-dict `:` type($tensor)")
    }
}

pub(super) fn tensor_dim_pattern() -> Pattern {
    let take_size = |rewriter: &mut Rewriter<'_>, op| {
        let dim = Dim::new(rewriter, op);
        let alloc = AllocTensor::defining(rewriter, dim.source()).ok_or("the source is no alloc_tensor")?.op;
        let size =
            size(rewriter, alloc, Dim::new(rewriter, op).dimension().ok_or("the dimension is not known")?);
        let size = index_value(rewriter, size);
        replace_by(rewriter, op, size)
    };
    Pattern::new("FoldDimOfAllocTensorOp", take_size).fed_by(Dim::SOURCE, AllocTensor::KEY)
}

/// `(%size) copy(%tensor) size_hint=%count {attributes} : type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let sizes = p.delimited_operands(b'(', b')')?;
    let (mut copy, mut hint) = (None, None);
    if p.eat_keyword("copy") {
        p.expect(b'(')?;
        copy = Some(p.operand()?);
        p.expect(b')')?;
    }
    if p.eat_keyword("size_hint") {
        p.expect(b'=')?;
        hint = Some(p.operand()?);
    }
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let ty = p.ty()?;
    spec.results.push(ty);
    p.resolve_as(&sizes, Type::INDEX, spec)?;
    p.resolve_as(copy.as_slice(), ty, spec)?;
    p.resolve_as(hint.as_slice(), Type::INDEX, spec)?;
    spec.set_operand_groups(p.ctx(), [sizes.len(), copy.as_slice().len(), hint.as_slice().len()]);
    Ok(())
}

fn print(p: &mut OpPrinter<'_>, alloc: AllocTensor<'_>) {
    p.text("(");
    p.values(alloc.dynamic_sizes());
    p.text(")");
    if let Some(copy) = alloc.copy() {
        p.text(" copy(");
        p.value(copy);
        p.text(")");
    }
    if let Some(hint) = alloc.size_hint() {
        p.text(" size_hint=");
        p.value(hint);
    }
    p.attr_dict(alloc.op, &["operandSegmentSizes"]);
    p.text(" : ");
    p.ty(alloc.type_of(alloc.result()));
}

fn verify(alloc: AllocTensor<'_>) -> Verdict {
    let Some(copy) = alloc.copy() else {
        return check_dynamic_sizes(&alloc, alloc.result(), alloc.dynamic_sizes());
    };
    alloc.require(alloc.dynamic_sizes().is_empty(), "takes no sizes if it copies a tensor")?;
    alloc.require(
        alloc.type_of(copy) == alloc.type_of(alloc.result()),
        "must have the type of the tensor that it copies",
    )
}

fn size(rewriter: &mut Rewriter<'_>, op: Op, dimension: usize) -> Mixed {
    let alloc = AllocTensor::new(rewriter, op);
    match alloc.copy() {
        Some(copy) => tensor::size(rewriter, copy, dimension),
        None => declared_sizes(rewriter, alloc.result(), alloc.dynamic_sizes())[dimension],
    }
}

fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let alloc = AllocTensor::new(rewriter, op);
    let (ty, sizes) = with_constant_sizes(rewriter, alloc.result(), alloc.dynamic_sizes())?;
    let (hint, memory_space) = (alloc.size_hint(), alloc.memory_space());
    replace_and_cast(rewriter, op, ty, |rewriter| {
        AllocTensor::build(rewriter, &sizes, None, hint)
            .prop(AllocTensor::MEMORY_SPACE, memory_space)
            .result(ty)
            .value()
    })
}

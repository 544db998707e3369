//! `dim` and `rank`.

use isopass_ir::def::TypeConstraint;
use isopass_ir::{Attr, Body, DYNAMIC, Fold, MatchResult, Op, Pattern, Rewriter, Type, Value, ensure, ops};

use super::create::declared_sizes;
use super::types::{Ranked, TENSOR, is_tensor};
use super::{
    Cast, DestinationStyle, Empty, Extract, ExtractSlice, Generate, Reshape, more_static, replace_by,
};
use crate::{arith, bufferization};

/// Along a longer chain of updates, all `dim` ops move at once. One at a time they would take quadratic time.
const SHORT_CHAIN: usize = 32;

const WITH_DIMENSIONS: TypeConstraint = TypeConstraint::new("a tensor whose rank is not 0", |ctx, ty| {
    is_tensor(ctx, ty) && ctx.shape(ty) != Some(&[])
});

ops! {
    /// The size of a dimension.
    pub op Dim = "tensor.dim" {
        operand source: WITH_DIMENSIONS;
        operand index: TypeConstraint::INDEX;
        result result: TypeConstraint::INDEX;
        .pure()
        .speculatable_if(|dim| dim.dimension().is_some())
        .format("attr-dict $source `,` $index `:` type($source)")
        .named_results(&["dim"])
        .fold(|dim, known| fold_dim(dim, known[Dim::INDEX]))
        .pattern(Pattern::new("DimOfCastOp", look_through_cast).fed_by(Dim::SOURCE, Cast::KEY))
        .pattern(Pattern::new("DimOfDestStyleOp", ask_first_init))
        .pattern(Pattern::new("DimOfReshapeOp", read_shape).fed_by(Dim::SOURCE, Reshape::KEY))
        .pattern(Pattern::new("FoldEmptyTensorWithDimOp", take_from_empty).fed_by(Dim::SOURCE, Empty::KEY))
        .patterns(bufferization::tensor_dim_patterns())
    }

    /// The number of dimensions.
    pub op Rank = "tensor.rank" {
        operand tensor: TENSOR;
        result result: TypeConstraint::INDEX;
        .pure()
        .format("$tensor attr-dict `:` type($tensor)")
        .named_results(&["rank"])
        .fold(|rank, _| {
            let shape = rank.ctx().shape(rank.type_of(rank.tensor()));
            shape.map(|shape| rank.ctx().i64_attr(Type::INDEX, shape.len() as i64)).into()
        })
    }
}

impl Dim<'_> {
    /// The dimension that it asks for, if that is a constant and the source is known to have it.
    pub fn dimension(self) -> Option<usize> {
        self.dimension_given(self.body.constant(self.index()))
    }

    fn dimension_given(self, index: Option<Attr>) -> Option<usize> {
        let dimension = usize::try_from(self.ctx().as_i64(index?)?).ok()?;
        (dimension < self.ctx().shape(self.type_of(self.source()))?.len()).then_some(dimension)
    }
}

fn fold_dim(dim: Dim<'_>, index: Option<Attr>) -> Fold {
    let Some(dimension) = dim.dimension_given(index) else { return Fold::Unchanged };
    let size = Ranked::of(dim.body, dim.source()).shape[dimension];
    if size != DYNAMIC {
        return Fold::constant(dim.ctx().i64_attr(Type::INDEX, size));
    }
    Fold::from(size_operand(dim.body, dim.source(), dimension)).or_else(|| {
        let read_from = |source| Fold::update(move |body, op| body.set_operand(op, Dim::SOURCE, source));
        more_static(dim.body, dim.source()).map(read_from).into()
    })
}

/// The operand that gives a dynamic size of a `generate`, or of a slice that keeps its rank.
pub(super) fn size_operand(body: &Body, tensor: Value, dimension: usize) -> Option<Value> {
    if let Some(generate) = Generate::defining(body, tensor) {
        return declared_sizes(body, tensor, generate.dynamic_extents()).get(dimension)?.value();
    }
    let sizes = ExtractSlice::defining(body, tensor)?.sizes();
    sizes.get(dimension).filter(|_| sizes.len() == Ranked::of(body, tensor).rank())?.value()
}

fn look_through_cast(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let (index, source) =
        (dim.index(), Cast::defining(rewriter, dim.source()).ok_or("the source is no cast")?.source());
    ensure(source != dim.source(), "the cast reads itself")?;
    ensure(WITH_DIMENSIONS.accepts(rewriter.ctx(), rewriter.ty(source)), "the tensor has rank 0")?;
    Dim::build(rewriter, source, index).result(Type::INDEX).replace(op);
    Ok(())
}

/// Has a `tensor.dim` of an updated copy ask the tensor with which the chain of updates began.
pub fn ask_first_init(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let (mut copy, mut updates) = (Dim::new(rewriter, op).source(), 1);
    let mut init = DestinationStyle::tied_init(rewriter, copy).ok_or("the source is tied to no init")?;
    while let Some(earlier) = DestinationStyle::tied_init(rewriter, init) {
        (copy, init, updates) = (init, earlier, updates + 1);
        ensure(updates <= rewriter.op_slots(), "the source is its own init")?;
    }
    ensure(WITH_DIMENSIONS.accepts(rewriter.ctx(), rewriter.ty(init)), "the init has no dimensions")?;
    let dims = if updates > SHORT_CHAIN { dims_of_copies(rewriter, copy) } else { vec![op] };
    dims.into_iter().for_each(|dim| rewriter.set_operand(dim, Dim::SOURCE, init));
    Ok(())
}

/// Each `dim` of a tensor, and of the updated copies that stem from it.
fn dims_of_copies(body: &Body, tensor: Value) -> Vec<Op> {
    let (mut dims, mut pending) = (Vec::new(), vec![tensor]);
    while let Some(tensor) = pending.pop() {
        for used in body.uses(tensor) {
            dims.extend(body.is(used.op, Dim::KEY).then_some(used.op));
            pending.extend(DestinationStyle::tied_result(body, used.op, used.index));
        }
    }
    dims
}

fn read_shape(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let (index, shape) =
        (dim.index(), Reshape::defining(rewriter, dim.source()).ok_or("the source is no reshape")?.shape());
    let element = Ranked::of(rewriter, shape).element;
    let mut size = Extract::build(rewriter, shape, &[index]).result(element).value();
    if element != Type::INDEX {
        size = arith::cast(rewriter, arith::INDEX_CAST, size, Type::INDEX);
    }
    replace_by(rewriter, op, size)
}

fn take_from_empty(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let empty = Empty::defining(rewriter, dim.source()).ok_or("the source is not empty")?;
    let dimension = dim.dimension().ok_or("the dimension is not known")?;
    let size = declared_sizes(rewriter, empty.result(), empty.dynamic_sizes())[dimension];
    replace_by(rewriter, op, size.value().ok_or("the size is static")?)
}

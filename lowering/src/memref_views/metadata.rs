//! The patterns of `expand-strided-metadata`. Each view becomes a `reinterpret_cast` of its buffer, and each
//! `extract_strided_metadata` looks through the op that made its memref.

use std::ops::Range;

use isopass_dialects::affine;
use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::memref::{
    self, Allocation, AssumeAlignment, Cast, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, Geometry, MemorySpaceCast, Ranked, ReinterpretCast, SubView,
};
use isopass_dialects::shaped::index_value;
use isopass_ir::def::OpKey;
use isopass_ir::{
    AffineExpr, DYNAMIC, MatchResult, Mixed, MixedList, NoMatch, Op, Pattern, Rewriter, Value, ensure,
};

use super::layout::{Layout, base_type, is_strided, product, row_major_strides};

pub(super) const ROOTS: [OpKey; 5] = [
    SubView::KEY,
    ExpandShape::KEY,
    CollapseShape::KEY,
    ExtractStridedMetadata::KEY,
    ExtractAlignedPointerAsIndex::KEY,
];

const NOT_STRIDED: &str = "a memref is not strided";

/// Builds the layout of the result of an op.
type Describe = fn(&mut Rewriter<'_>, Op) -> Result<Layout, NoMatch>;

/// The patterns of `expand-strided-metadata`.
pub fn patterns() -> Vec<Pattern> {
    let through = |name: &'static str, maker: OpKey, describe: Describe| {
        let pattern = Pattern::new(name, move |rewriter, op| {
            let source = ExtractStridedMetadata::new(rewriter, op).source();
            let maker = rewriter
                .defined_by(source, maker)
                .filter(|&maker| maker != op)
                .ok_or("another op made it")?;
            describe(rewriter, maker)?.replace_extraction(rewriter, op);
            Ok(())
        });
        pattern.root(ExtractStridedMetadata::KEY).fed_by(ExtractStridedMetadata::SOURCE, maker)
    };
    vec![
        Pattern::new("SubviewFolder", expand_subview).root(SubView::KEY),
        Pattern::new("ExpandShapeFolder", expand_expansion).root(ExpandShape::KEY),
        Pattern::new("CollapseShapeFolder", expand_collapse).root(CollapseShape::KEY),
        through("ExtractStridedMetadataOpAllocFolder", memref::ALLOC, of_new_buffer),
        through("ExtractStridedMetadataOpAllocFolder", memref::ALLOCA, of_new_buffer),
        through("ExtractStridedMetadataOpGetGlobalFolder", memref::GET_GLOBAL, of_new_buffer),
        through(
            "ExtractStridedMetadataOpReinterpretCastFolder",
            memref::REINTERPRET_CAST,
            of_reinterpretation,
        ),
        through("ExtractStridedMetadataOpCastFolder", memref::CAST, |rewriter, op| {
            of_source(rewriter, Cast::new(rewriter, op).source())
        }),
        through("ExtractStridedMetadataOpAssumeAlignmentFolder", memref::ASSUME_ALIGNMENT, |rewriter, op| {
            of_source(rewriter, AssumeAlignment::new(rewriter, op).memref())
        }),
        through("ExtractStridedMetadataOpMemorySpaceCastFolder", memref::MEMORY_SPACE_CAST, of_space_cast),
        through(
            "ExtractStridedMetadataOpExtractStridedMetadataFolder",
            ExtractStridedMetadata::KEY,
            |rewriter, op| {
                let base = ExtractStridedMetadata::new(rewriter, op).base_buffer();
                Ok(Layout {
                    base,
                    offset: Mixed::Static(0),
                    sizes: MixedList::default(),
                    strides: MixedList::default(),
                })
            },
        ),
        Pattern::new("RewriteExtractAlignedPointerAsIndexOfViewLikeOp", skip_view)
            .root(ExtractAlignedPointerAsIndex::KEY),
    ]
}

fn of_source(rewriter: &mut Rewriter<'_>, source: Value) -> Result<Layout, NoMatch> {
    ensure(is_strided(rewriter, source), NOT_STRIDED)?;
    Ok(Layout::extract(rewriter, source))
}

/// The offset grows by `offset * stride` in each dimension, and the strides multiply.
fn expand_subview(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = SubView::new(rewriter, op);
    let (source, slice, ty) = (this.source(), this.slice(), this.type_of(this.result()));
    let kept = this.kept_dimensions().ok_or("it is not clear which dimensions it drops")?;
    ensure(is_strided(rewriter, this.result()), NOT_STRIDED)?;
    let whole = of_source(rewriter, source)?;

    let (mut offset, mut operands) = (AffineExpr::symbol(0), vec![whole.offset]);
    for (&start, &stride) in slice.offsets.iter().zip(whole.strides.iter()) {
        let next = operands.len() as u32;
        offset = &offset + &(&AffineExpr::symbol(next) * &AffineExpr::symbol(next + 1));
        operands.extend([start, stride]);
    }
    let strides = kept.iter().map(|&at| product(rewriter, &[slice.strides[at], whole.strides[at]])).collect();
    let offset = affine::apply(rewriter, &offset, &operands);
    let sizes = kept.iter().map(|&at| slice.sizes[at]).collect();
    Layout { base: whole.base, offset, sizes, strides }.replace_view(rewriter, op, ty);
    Ok(())
}

/// The parts of a dimension lie in row-major order within it.
fn expand_expansion(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = ExpandShape::new(rewriter, op);
    let (source, sizes, ty) = (this.src(), this.output_shape(), this.type_of(this.result()));
    let groups = this.groups().ok_or("its groups are malformed")?;
    ensure(is_strided(rewriter, this.result()), NOT_STRIDED)?;
    let whole = of_source(rewriter, source)?;
    let mut strides = MixedList::default();
    for (group, &stride) in groups.iter().zip(whole.strides.iter()) {
        strides.extend_from_slice(&row_major_strides(rewriter, &sizes[group.clone()], stride));
    }
    // A source of rank 0 has no groups.
    strides.resize(sizes.len(), Mixed::Static(1));
    Layout { sizes, strides, ..whole }.replace_view(rewriter, op, ty);
    Ok(())
}

fn expand_collapse(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = CollapseShape::new(rewriter, op);
    let (source, ty) = (this.src(), this.type_of(this.result()));
    let groups = this.groups().ok_or("its groups are malformed")?;
    let stated = Geometry::of(rewriter.ctx(), ty).ok_or(NOT_STRIDED)?;
    let is_contiguous = Ranked::of(rewriter, source).layout.is_none();
    let whole = of_source(rewriter, source)?;
    let sizes = groups.iter().map(|group| product(rewriter, &whole.sizes[group.clone()])).collect();
    let stride_of = |(group, &stated): (&Range<usize>, &i64)| match stated {
        DYNAMIC if is_contiguous => whole.strides[group.end - 1],
        DYNAMIC => collapsed_stride(rewriter, &whole, group.clone()),
        number => Mixed::Static(number),
    };
    let strides = groups.iter().zip(&stated.strides).map(stride_of).collect();
    Layout { sizes, strides, ..whole }.replace_view(rewriter, op, ty);
    Ok(())
}

/// The stride of the innermost dimension of a group whose size is not 1. The others' strides may be anything, so
/// where a size is dynamic the running program has to choose.
fn collapsed_stride(rewriter: &mut Rewriter<'_>, whole: &Layout, group: Range<usize>) -> Mixed {
    let innermost = whole.strides[group.end - 1];
    let mut chosen = None;
    for dimension in group {
        let stride = whole.strides[dimension];
        chosen = match (whole.sizes[dimension], chosen) {
            (Mixed::Static(1), _) => chosen,
            (Mixed::Dynamic(size), Some(outer)) => {
                let one = arith::index_constant(rewriter, 1);
                let is_unit = arith::cmpi(rewriter, IntPredicate::Eq, size, one);
                let [outer, own] = [outer, stride].map(|entry| index_value(rewriter, entry));
                Some(Mixed::Dynamic(arith::select(rewriter, is_unit, outer, own)))
            }
            _ => Some(stride),
        };
    }
    chosen.unwrap_or(innermost)
}

/// An allocation or a global, with no layout.
fn of_new_buffer(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Layout, NoMatch> {
    let buffer = rewriter.results(op).next().ok_or("it has no result")?;
    let ranked = Ranked::of(rewriter, buffer);
    ensure(ranked.layout.is_none(), "the buffer has a layout")?;
    let dynamic_sizes = Allocation::of(rewriter, op).into_iter().flat_map(Allocation::dynamic_sizes);
    let sizes = MixedList::new(ranked.shape.iter().copied(), dynamic_sizes);
    let (offset, ty) = (Mixed::Static(0), base_type(rewriter, buffer));
    let strides = row_major_strides(rewriter, &sizes, Mixed::Static(1));
    let base = if sizes.is_empty() {
        buffer
    } else {
        ReinterpretCast::build(rewriter, buffer, &[offset], &[], &[]).result(ty).value()
    };
    Ok(Layout { base, offset, sizes, strides })
}

fn of_reinterpretation(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Layout, NoMatch> {
    let this = ReinterpretCast::new(rewriter, op);
    let (source, slice) = (this.source(), this.slice());
    let base = of_source(rewriter, source)?.base;
    Ok(Layout { base, offset: slice.offsets[0], sizes: slice.sizes, strides: slice.strides })
}

fn of_space_cast(rewriter: &mut Rewriter<'_>, op: Op) -> Result<Layout, NoMatch> {
    let this = MemorySpaceCast::new(rewriter, op);
    let (source, ty) = (this.source(), base_type(rewriter, this.dest()));
    let layout = of_source(rewriter, source)?;
    Ok(Layout { base: MemorySpaceCast::build(rewriter, layout.base).result(ty).value(), ..layout })
}

/// These views keep the pointer of their source. `memref.view` moves it, and a cast to another space may.
fn skip_view(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    const KEEPING_POINTER: [OpKey; 7] = [
        memref::SUBVIEW,
        memref::CAST,
        memref::REINTERPRET_CAST,
        memref::EXPAND_SHAPE,
        memref::COLLAPSE_SHAPE,
        memref::ASSUME_ALIGNMENT,
        memref::EXTRACT_STRIDED_METADATA,
    ];
    let viewed = ExtractAlignedPointerAsIndex::new(rewriter, op).source();
    let view = KEEPING_POINTER
        .iter()
        .find_map(|&key| rewriter.defined_by(viewed, key))
        .ok_or("the memref is no view")?;
    let source =
        rewriter.operands(view).next().filter(|&source| source != viewed).ok_or("it is a view of itself")?;
    rewriter.set_operand(op, ExtractAlignedPointerAsIndex::SOURCE, source);
    Ok(())
}

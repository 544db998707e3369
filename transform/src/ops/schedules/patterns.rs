//! The sets of patterns that tidy up after tiling.

use isopass_ir::def::{AttrConstraint, OpDef, OpInfo};
use isopass_ir::{Body, Op, Pattern, ops};
use isopass_lowering::tiling::slice_patterns;
use isopass_lowering::{memref_views, shapes};

use crate::PatternSource;

/// The ops that tiling makes, beside those of linalg.
const MADE_BY_TILING: [&str; 13] = [
    "affine.apply",
    "affine.for",
    "affine.max",
    "affine.min",
    "memref.subview",
    "memref.view",
    "scf.for",
    "scf.parallel",
    "tensor.cast",
    "tensor.empty",
    "tensor.extract_slice",
    "tensor.insert_slice",
    "tensor.pad",
];

ops! {
    /// In `apply_patterns`: the canonicalization patterns of linalg, and of the loops, slices and indices of tiles.
    pub op TilingPatterns = "transform.apply_patterns.linalg.tiling_canonicalization" {
        .format("attr-dict")
        .extension(PatternSource::new(tiling_patterns))
    }

    /// In `apply_patterns`: slices before a reshape, where that can stand for a slice behind it.
    pub op BubbleUpSlicePatterns = "transform.apply_patterns.tensor.bubble_up_extract_slice" {
        .format("attr-dict")
        .extension(PatternSource::new(|_, _| slice_patterns::slice_before_reshapes().into()))
    }

    /// In `apply_patterns`: makes one slice of a slice of a slice, and likewise of insertions.
    pub op MergeSlicePatterns = "transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice" {
        .format("attr-dict")
        .extension(PatternSource::new(|_, _| slice_patterns::merge_slices().into()))
    }

    /// In `apply_patterns`: makes a new `tensor.empty` of a slice or a reshape of one.
    pub op FoldEmptyPatterns = "transform.apply_patterns.tensor.fold_tensor_empty" {
        prop fold_single_use_only as bool: AttrConstraint::BOOL = "false";
        .format("attr-dict")
        .extension(PatternSource::new(|body, op| {
            slice_patterns::fold_empty(FoldEmptyPatterns::new(body, op).fold_single_use_only()).into()
        }))
    }

    /// In `apply_patterns`: computes each `tensor.dim` of an op's result from the op's operands.
    pub op ResolveDimPatterns = "transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims" {
        .format("attr-dict")
        .extension(PatternSource::new(|_, _| vec![shapes::reify_dim()]))
    }

    /// In `apply_patterns`: those of `expand-strided-metadata`.
    pub op ExpandMetadataPatterns = "transform.apply_patterns.memref.expand_strided_metadata" {
        .format("attr-dict")
        .extension(PatternSource::new(|_, _| memref_views::metadata_patterns()))
    }

    /// In `apply_patterns`: those of `fold-memref-alias-ops`.
    pub op FoldAliasPatterns = "transform.apply_patterns.memref.fold_memref_alias_ops" {
        .format("attr-dict")
        .extension(PatternSource::new(|_, _| memref_views::alias_patterns()))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![
        TilingPatterns::definition(),
        BubbleUpSlicePatterns::definition(),
        MergeSlicePatterns::definition(),
        FoldEmptyPatterns::definition(),
        ResolveDimPatterns::definition(),
        ExpandMetadataPatterns::definition(),
        FoldAliasPatterns::definition(),
    ]
}

fn tiling_patterns(body: &Body, _: Op) -> Vec<Pattern> {
    let is_chosen =
        |info: &&OpInfo| info.name().starts_with("linalg.") || MADE_BY_TILING.contains(&info.name());
    body.ctx().registered_ops().filter(is_chosen).flat_map(OpInfo::patterns).cloned().collect()
}

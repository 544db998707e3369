//! Hints for LLVM's loop passes.

use isopass_ir::def::{AttrConstraint, AttrDef};
use isopass_ir::{Attr, AttrKind, LocKind, define_attr};

use super::AccessGroup;
use crate::llvm::constraints::ANY_INTEGER;

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![
        LoopAnnotation::definition(),
        LoopVectorize::definition(),
        LoopInterleave::definition(),
        LoopUnroll::definition(),
        LoopUnrollAndJam::definition(),
        LoopLicm::definition(),
        LoopDistribute::definition(),
        LoopPipeline::definition(),
        LoopPeeled::definition(),
        LoopUnswitch::definition(),
    ]
}

const BOOL: AttrConstraint = AttrConstraint::BOOL;
const FUSED_LOCATION: AttrConstraint = AttrConstraint::new("a fused location", |ctx, attr| {
    matches!(ctx.attr_kind(attr), AttrKind::Location(LocKind::Fused { .. }))
});

define_attr! {
    /// All that is asked of one loop. It goes on the branch back to the head of the loop.
    pub struct LoopAnnotation("llvm.loop_annotation") {
        disable_nonforced as "disableNonforced": Option<Attr> => attr(BOOL),
        vectorize: Option<Attr> => attr(LoopVectorize::constraint()),
        interleave: Option<Attr> => attr(LoopInterleave::constraint()),
        unroll: Option<Attr> => attr(LoopUnroll::constraint()),
        unroll_and_jam as "unrollAndJam": Option<Attr> => attr(LoopUnrollAndJam::constraint()),
        licm: Option<Attr> => attr(LoopLicm::constraint()),
        distribute: Option<Attr> => attr(LoopDistribute::constraint()),
        pipeline: Option<Attr> => attr(LoopPipeline::constraint()),
        peeled: Option<Attr> => attr(LoopPeeled::constraint()),
        unswitch: Option<Attr> => attr(LoopUnswitch::constraint()),
        must_progress as "mustProgress": Option<Attr> => attr(BOOL),
        is_vectorized as "isVectorized": Option<Attr> => attr(BOOL),
        start_loc as "startLoc": Option<Attr> => attr(FUSED_LOCATION),
        end_loc as "endLoc": Option<Attr> => attr(FUSED_LOCATION),
        parallel_accesses as "parallelAccesses": Vec<Attr> => attr(AccessGroup::constraint()).default_empty(),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_annotation")
}

define_attr! {
    /// How to vectorize a loop.
    pub struct LoopVectorize("llvm.loop_vectorize") {
        disable: Option<Attr> => attr(BOOL),
        predicate_enable as "predicateEnable": Option<Attr> => attr(BOOL),
        scalable_enable as "scalableEnable": Option<Attr> => attr(BOOL),
        width: Option<Attr> => attr(ANY_INTEGER),
        followup_vectorized as "followupVectorized": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_epilogue as "followupEpilogue": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_all as "followupAll": Option<Attr> => attr(LoopAnnotation::constraint()),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_vectorize")
}

define_attr! {
    /// How many iterations to interleave.
    pub struct LoopInterleave("llvm.loop_interleave") {
        count: Attr => attr(ANY_INTEGER),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_interleave")
}

define_attr! {
    /// How to unroll a loop.
    pub struct LoopUnroll("llvm.loop_unroll") {
        disable: Option<Attr> => attr(BOOL),
        count: Option<Attr> => attr(ANY_INTEGER),
        runtime_disable as "runtimeDisable": Option<Attr> => attr(BOOL),
        full: Option<Attr> => attr(BOOL),
        followup_unrolled as "followupUnrolled": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_remainder as "followupRemainder": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_all as "followupAll": Option<Attr> => attr(LoopAnnotation::constraint()),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_unroll")
}

define_attr! {
    /// How to unroll a loop and fuse the copies of its inner loop.
    pub struct LoopUnrollAndJam("llvm.loop_unroll_and_jam") {
        disable: Option<Attr> => attr(BOOL),
        count: Option<Attr> => attr(ANY_INTEGER),
        followup_outer as "followupOuter": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_inner as "followupInner": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_remainder_outer as "followupRemainderOuter": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_remainder_inner as "followupRemainderInner": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_all as "followupAll": Option<Attr> => attr(LoopAnnotation::constraint()),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_unroll_and_jam")
}

define_attr! {
    /// Whether to hoist invariant code.
    pub struct LoopLicm("llvm.loop_licm") {
        disable: Option<Attr> => attr(BOOL),
        versioning_disable as "versioningDisable": Option<Attr> => attr(BOOL),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_licm")
}

define_attr! {
    /// How to split a loop into several.
    pub struct LoopDistribute("llvm.loop_distribute") {
        disable: Option<Attr> => attr(BOOL),
        followup_coincident as "followupCoincident": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_sequential as "followupSequential": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_fallback as "followupFallback": Option<Attr> => attr(LoopAnnotation::constraint()),
        followup_all as "followupAll": Option<Attr> => attr(LoopAnnotation::constraint()),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_distribute")
}

define_attr! {
    /// How to pipeline a loop.
    pub struct LoopPipeline("llvm.loop_pipeline") {
        disable: Option<Attr> => attr(BOOL),
        initiationinterval: Option<Attr> => attr(ANY_INTEGER),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_pipeline")
}

define_attr! {
    /// How many iterations have been peeled off.
    pub struct LoopPeeled("llvm.loop_peeled") {
        count: Option<Attr> => attr(ANY_INTEGER),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_peeled")
}

define_attr! {
    /// Whether to unswitch a loop.
    pub struct LoopUnswitch("llvm.loop_unswitch") {
        partial_disable as "partialDisable": Option<Attr> => attr(BOOL),
    }
    .format("`<` struct(params) `>`")
    .alias("loop_unswitch")
}

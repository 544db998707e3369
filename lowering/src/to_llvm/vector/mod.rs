//! The `vector` dialect. These patterns take the ops that are left when [`crate::vector`] has unrolled the others.

mod arithmetic;
mod lanes;
mod memory;
mod pass;
mod print;
mod rearrange;

use isopass_dialects::vector::{self, Vector};
use isopass_ir::{Body, MatchResult, Op, Value, ensure};
use isopass_passes::conversion::ConversionPattern;
pub(super) use pass::pass;

use super::LlvmTypes;

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        crate::vector::masked_reduction_pattern().into(),
        types.pattern(vector::Reduction::KEY, arithmetic::convert_reduction),
        types.pattern(vector::Fma::KEY, arithmetic::convert_fma),
        types.pattern(vector::Bitcast::KEY, arithmetic::convert_bitcast),
        types.pattern(vector::VScale::KEY, arithmetic::convert_vscale),
        types.pattern(vector::Step::KEY, arithmetic::convert_step),
        types.pattern(vector::CreateMask::KEY, arithmetic::convert_scalable_mask),
        types.pattern(vector::Extract::KEY, lanes::convert_extract),
        types.pattern(vector::Insert::KEY, lanes::convert_insert),
        types.pattern(vector::Broadcast::KEY, lanes::convert_broadcast),
        types.pattern(vector::FromElements::KEY, lanes::convert_from_elements),
        types.pattern(vector::ToElements::KEY, lanes::convert_to_elements),
        types.pattern(vector::Shuffle::KEY, rearrange::convert_shuffle),
        types.pattern(vector::Interleave::KEY, rearrange::convert_interleave),
        types.pattern(vector::Deinterleave::KEY, rearrange::convert_deinterleave),
        types.pattern(vector::ScalableExtract::KEY, rearrange::convert_scalable_extract),
        types.pattern(vector::ScalableInsert::KEY, rearrange::convert_scalable_insert),
        types.pattern(vector::Load::KEY, memory::convert_load),
        types.pattern(vector::Store::KEY, memory::convert_store),
        types.pattern(vector::MaskedLoad::KEY, memory::convert_load_with_mask),
        types.pattern(vector::ExpandLoad::KEY, memory::convert_load_with_mask),
        types.pattern(vector::MaskedStore::KEY, memory::convert_store_with_mask),
        types.pattern(vector::CompressStore::KEY, memory::convert_store_with_mask),
        types.pattern(vector::Gather::KEY, memory::convert_gather),
        types.pattern(vector::Scatter::KEY, memory::convert_scatter),
        types.pattern(vector::TypeCast::KEY, memory::convert_type_cast),
        types.pattern(vector::Print::KEY, print::convert),
    ]
}

fn ensure_row(body: &Body, value: Value) -> MatchResult {
    ensure(Vector::of(body, value).rank() <= 1, "its vector has several dimensions")
}

fn ensure_unmasked(body: &Body, op: Op) -> MatchResult {
    ensure(vector::Mask::around(body, op).is_none(), "it is in a vector.mask")
}

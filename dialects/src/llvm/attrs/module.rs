//! What describes a whole module or its target.

use isopass_ir::def::{AttrConstraint, AttrDef, EnumDef};
use isopass_ir::{Attr, Context, Ident, define_attr};

use super::FlagBehavior;
use crate::llvm::constraints::{ANY_INTEGER, is_array_of};

pub(super) fn definitions() -> Vec<AttrDef> {
    vec![
        Target::definition(),
        TargetFeatures::definition(),
        VscaleRange::definition(),
        VecTypeHint::definition(),
        WorkgroupAttribution::definition(),
        DependentLibraries::definition(),
        ModuleFlag::definition(),
        CallGraphProfileEntry::definition(),
        ProfileSummary::definition(),
        ProfileSummaryDetail::definition(),
    ]
}

const RATIO: AttrConstraint = AttrConstraint::new("a float", |ctx, attr| ctx.as_float(attr).is_some());

define_attr! {
    /// The machine that a module is for.
    pub struct Target("llvm.target") {
        triple: Ident,
        chip: Ident,
        features: Option<Attr> => attr(TargetFeatures::constraint()),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// `<["+avx", "-sse"]>`
    pub struct TargetFeatures("llvm.target_features") {
        features: Vec<Ident> => delimited(b'[', b']'),
    }
    .format("`<` $features `>`")
    .verify(verify_features)
}

define_attr! {
    /// The least and the greatest multiplier of scalable vectors.
    pub struct VscaleRange("llvm.vscale_range") {
        min_range as "minRange": Attr => attr(ANY_INTEGER),
        max_range as "maxRange": Attr => attr(ANY_INTEGER),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The type that an OpenCL kernel mostly computes with.
    pub struct VecTypeHint("llvm.vec_type_hint") {
        hint: Attr => attr(AttrConstraint::TYPE),
        is_signed: bool => default(false),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The buffer behind an argument that a GPU workgroup shares.
    pub struct WorkgroupAttribution("llvm.mlir.workgroup_attribution") {
        num_elements: Attr => attr(ANY_INTEGER),
        element_type: Attr => attr(AttrConstraint::TYPE),
    }
    .format("`<` $num_elements `,` $element_type `>`")
}

define_attr! {
    /// The libraries that a module must be linked with.
    pub struct DependentLibraries("llvm.dependent_libraries") {
        libs: Vec<Ident> => default_empty(),
    }
    .format("`<` $libs `>`")
}

define_attr! {
    /// One entry of `llvm.module_flags`.
    pub struct ModuleFlag("llvm.mlir.module_flag") {
        behavior: u64 => cases(FlagBehavior::cases("behavior")),
        key: Ident,
        value: Attr,
    }
    .format("`<` $behavior `,` $key `,` $value `>`")
    .verify(verify_flag)
}

define_attr! {
    /// How often one function called another.
    pub struct CallGraphProfileEntry("llvm.cgprofile_entry") {
        from: Option<Attr> => attr(AttrConstraint::FLAT_SYMBOL),
        to: Option<Attr> => attr(AttrConstraint::FLAT_SYMBOL),
        count: u64,
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// The totals of a profile.
    pub struct ProfileSummary("llvm.profile_summary") {
        format: u64 => cases(profile_formats()),
        total_count: u64,
        max_count: u64,
        max_internal_count: u64,
        max_function_count: u64,
        num_counts: u64,
        num_functions: u64,
        is_partial_profile: Option<u64>,
        partial_profile_ratio: Option<Attr> => attr(RATIO),
        detailed_summary: Vec<Attr> => attr(ProfileSummaryDetail::constraint()),
    }
    .format("`<` struct(params) `>`")
}

define_attr! {
    /// One percentile of a profile.
    pub struct ProfileSummaryDetail("llvm.profile_summary_detailed") {
        cut_off: u32,
        min_count: u64,
        num_counts: u32,
    }
    .format("`<` struct(params) `>`")
}

/// The kinds of profile.
pub fn profile_formats() -> EnumDef {
    EnumDef::new("format", [("SampleProfile", 0), ("InstrProf", 1), ("CSInstrProf", 2)])
}

fn verify_features(ctx: &Context, list: TargetFeatures<'_>) -> Result<(), String> {
    let is_sound = |feature: &[u8]| matches!(feature, [b'+' | b'-', ..]) && !feature.contains(&b',');
    match list.features().iter().find(|&&feature| !is_sound(ctx.bytes(feature))) {
        Some(&bad) => {
            Err(format!("the feature '{}' must start with + or -, and hold no comma", ctx.text(bad)))
        }
        None => Ok(()),
    }
}

fn verify_flag(ctx: &Context, flag: ModuleFlag<'_>) -> Result<(), String> {
    let value = flag.value();
    let (fits, wanted) = match ctx.bytes(flag.key()) {
        b"CG Profile" => (
            is_array_of(ctx, value, |it| CallGraphProfileEntry::is(ctx, it)),
            "an array of #llvm.cgprofile_entry",
        ),
        b"ProfileSummary" => (ProfileSummary::is(ctx, value), "a #llvm.profile_summary"),
        _ => (ctx.as_int(value).is_some() || ctx.as_string(value).is_some(), "an integer or a string"),
    };
    if fits { Ok(()) } else { Err(format!("the module flag '{}' must be {wanted}", ctx.text(flag.key()))) }
}

//! `arith-expand`: writes the `arith` ops that a target may lack in terms of simpler ones.

mod divisions;
mod extremes;
mod small_floats;

use isopass_dialects::arith;
use isopass_ir::{Body, MatchResult, Type, TypeKind, ensure};
use isopass_passes::conversion::{Conversion, Legality, Target, TypeConverter, conversion_pass};
use isopass_runtime::{PassDef, PassOption};

const BF16: PassOption<bool> =
    PassOption::new("include-bf16", "false", "Also expands casts between bf16 and f32");
const F4E2M1: PassOption<bool> =
    PassOption::new("include-f4e2m1", "false", "Also expands casts from and to f4E2M1FN");
const F8E8M0: PassOption<bool> =
    PassOption::new("include-f8e8m0", "false", "Also expands casts from and to f8E8M0FNU");

pub(crate) fn pass() -> PassDef {
    let summary = "Expands rounding divisions, minima, maxima and scaled casts into simpler arith ops";
    let pass = conversion_pass("arith-expand", summary, |setup| {
        let target = Target::partial().op(arith::CONSTANT, Legality::Legal);
        // As in mlir-opt, the ops of other dialects are folded on the way.
        let mut conversion = Conversion::new(target, TypeConverter::identity())
            .folding_first_if(|info| !matches!(info.dialect_name(), "arith" | "vector"))
            .folding()
            .patterns(divisions::patterns())
            .patterns(extremes::patterns())
            .patterns(small_floats::scaled());
        if setup.get(&BF16)? {
            conversion = conversion.patterns(small_floats::bf16());
        }
        if setup.get(&F4E2M1)? {
            conversion = conversion.patterns(small_floats::f4e2m1());
        }
        if setup.get(&F8E8M0)? {
            conversion = conversion.patterns(small_floats::f8e8m0());
        }
        Ok(conversion)
    });
    pass.with_class_name("ArithExpandOpsPass").with_option(&BF16).with_option(&F4E2M1).with_option(&F8E8M0)
}

/// Fails unless there are constants of this shape.
fn check_has_constants(body: &Body, ty: Type) -> MatchResult {
    let is_tensor =
        matches!(body.ctx().type_kind(ty), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. });
    ensure(
        !is_tensor || body.ctx().element_count(ty).is_some(),
        "a tensor with a dynamic shape has no constants",
    )
}

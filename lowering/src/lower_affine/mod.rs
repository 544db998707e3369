//! `lower-affine`: from the affine dialect to `arith`, `scf`, `memref` and `vector`.

mod accesses;
mod indices;
mod regions;

use isopass_dialects::affine::{self, OfMap};
use isopass_dialects::arith;
use isopass_ir::def::OpKey;
use isopass_ir::{AffineKind, AffineMap, AffineOp, MatchResult, Op, Pattern, Rewriter, ensure};
use isopass_passes::conversion::{Conversion, Legality, Target, TypeConverter, conversion_pass};
use isopass_runtime::PassDef;

pub(crate) fn pass() -> PassDef {
    let pass = conversion_pass(
        "lower-affine",
        "Turns affine ops into arithmetic, scf loops and plain accesses",
        |_| {
            // A yield goes with the op around it.
            let target = Target::partial().illegal_dialect("affine").op(affine::Yield::KEY, Legality::Legal);
            // As in mlir-opt, the ops of all other dialects are folded on the way.
            let target = ["arith", "memref", "scf", "vector"].into_iter().fold(target, Target::legal_dialect);
            let extreme = |combine| move |rewriter: &mut Rewriter<'_>, op| lower_map(rewriter, op, combine);
            let arithmetic = [
                Pattern::new("AffineApplyLowering", extreme(arith::MINSI)).root(affine::Apply::KEY),
                Pattern::new("AffineMinLowering", extreme(arith::MINSI)).root(affine::Min::KEY),
                Pattern::new("AffineMaxLowering", extreme(arith::MAXSI)).root(affine::Max::KEY),
            ];
            // Users go before what they use, so that no affine op is left with an operand that is no longer affine.
            let conversion = Conversion::new(target, TypeConverter::identity())
                .backward()
                .folding_first()
                .patterns(arithmetic);
            Ok(conversion
                .patterns(indices::patterns())
                .patterns(accesses::patterns())
                .patterns(regions::patterns()))
        },
    );
    pass.with_class_name("LowerAffinePass")
}

fn lower_map(rewriter: &mut Rewriter<'_>, op: Op, combine: OpKey) -> MatchResult {
    let mut application = OfMap::new(rewriter, op).application();
    check_divisors(&application.map)?;
    if application.operands.iter().any(|&operand| rewriter.constant(operand).is_some()) {
        application = application.canonical(rewriter);
    }
    let value = affine::expand_extreme(rewriter, combine, &application.map, &application.operands);
    ensure(rewriter.defining_op(value) != Some(op), "it is its own operand")?;
    rewriter.replace_op(op, &[value]);
    Ok(())
}

/// A remainder needs a positive modulus. A division by zero is left to happen, since it may never be reached.
fn check_divisors(map: &AffineMap) -> MatchResult {
    let has_negative_modulus = map.results().iter().any(|result| {
        result.any_part(&mut |part| {
            matches!(part.kind(), AffineKind::Binary(AffineOp::Mod, _, by) if by.as_constant().is_some_and(|by| by < 0))
        })
    });
    ensure(!has_negative_modulus, "it has a negative modulus")
}

//! The ops of the dialect. Each file declares a family, with their verifiers and their semantics.

mod alternatives;
mod debug;
mod foreach;
mod handles;
mod loops;
mod matching;
mod navigation;
mod params;
mod positions;
mod registered_pass;
mod rewriting;
#[cfg(feature = "lowering")]
mod schedules;
mod sequences;

pub use alternatives::Alternatives;
pub use debug::{EmitParamAsRemark, EmitRemarkAt, Print, Verify};
pub use foreach::Foreach;
pub use handles::{Cast, MergeHandles, SplitHandle};
use isopass_ir::def::{AttrConstraint, Effects, OpDef};
use isopass_ir::text::{OpParser, OpPrinter, Operand, ParseResult};
use isopass_ir::{Attr, Context, OpRef, OpSpec, TypeList};
pub(crate) use loops::Names;
pub use loops::{LoopOutline, LoopUnroll};
pub(crate) use matching::FOREACH_MATCH;
pub use matching::{CollectMatching, ForeachMatch};
pub use navigation::{
    GetConsumersOfResult, GetDefiningOp, GetParentOp, GetProducerOfOperand, Match, MatchInterface,
    MatchOperationName,
};
pub use params::{Annotate, MatchParamCmpI, NumAssociations, ParamConstant, ParamPredicate};
pub(crate) use positions::positions_directive;
pub use positions::{GetOperand, GetResult, Positional};
pub use registered_pass::ApplyRegisteredPass;
pub(crate) use registered_pass::ParamOperand;
pub use rewriting::{Apply, ApplyCse, ApplyDce, ApplyLicm, ApplyPatterns, CanonicalizationPatterns};
#[cfg(feature = "lowering")]
pub use schedules::*;
pub use sequences::{FailureMode, Include, NamedSequence, Sequence, Yield};

use crate::Semantics;

pub(crate) fn all() -> impl Iterator<Item = OpDef> {
    let families = [
        sequences::definitions,
        foreach::definitions,
        matching::definitions,
        alternatives::definitions,
        navigation::definitions,
        positions::definitions,
        handles::definitions,
        params::definitions,
        debug::definitions,
        registered_pass::definitions,
        rewriting::definitions,
        loops::definitions,
        #[cfg(feature = "lowering")]
        schedules::definitions,
    ];
    families.into_iter().flat_map(|definitions| definitions())
}

const FUNCTIONAL: &str = "$target attr-dict `:` functional-type(operands, results)";

const STRINGS: AttrConstraint =
    AttrConstraint::new("an array of strings", |ctx, attr| is_array_of(ctx, attr, &AttrConstraint::STRING));
const POSITIVE: AttrConstraint = AttrConstraint::of_type("a positive i64", "i64", |ctx, attr| {
    AttrConstraint::I64.accepts(ctx, attr) && ctx.as_i64(attr) > Some(0)
});

fn is_array_of(ctx: &Context, attr: Attr, element: &AttrConstraint) -> bool {
    ctx.as_array(attr).is_some_and(|all| all.iter().all(|&attr| element.accepts(ctx, attr)))
}

/// Says that an op only looks at the payload. As in mlir-opt, it is dead if its results are unused.
fn query(semantics: Semantics) -> impl FnOnce(OpDef) -> OpDef {
    |def| def.effects(Effects::READ | Effects::ALLOCATE).extension(semantics)
}

/// Parses `{attrs} : function-type`, with which most custom syntax ends.
fn parse_signature(p: &mut OpParser<'_>, operands: &[Operand], spec: &mut OpSpec) -> ParseResult<()> {
    p.attr_dict(spec)?;
    p.expect(b':')?;
    let mut types = TypeList::new();
    p.signature(&mut types, &mut spec.results)?;
    p.resolve_all(operands, &types, spec)
}

fn print_signature(p: &mut OpPrinter<'_>, op: &OpRef<'_>, elided: &[&str]) {
    p.attr_dict(op.op, elided);
    p.text(" : ");
    p.functional_type(op.body.operand_types(op.op), op.body.result_types(op.op));
}

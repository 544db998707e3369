//! `convert-vector-to-llvm`, which unrolls and then converts.

use std::sync::Arc;

use isopass_passes::conversion::{Conversion, Target};
use isopass_passes::tags;
use isopass_runtime::{PassCx, PassDef, PassOption, PassSetup, PipelineError};

use crate::to_llvm::{LlvmTypes, Options};
use crate::vector::{Choices, Lanes, rewrite_greedily, unrolling_patterns};

const REASSOCIATE: PassOption<bool> =
    PassOption::new("reassociate-fp-reductions", "false", "Let LLVM add or multiply floats in any order");
const NARROW_MASKS: PassOption<bool> =
    PassOption::new("force-32bit-vector-indices", "true", "Compute masks with lanes of 32 bits, not 64");
const VECTOR_ALIGNMENT: PassOption<bool> = PassOption::new(
    "use-vector-alignment",
    "false",
    "Assume that a load or store is aligned as its whole vector",
);
const CONTRACTION: PassOption<String> = PassOption::new(
    "vector-contract-lowering",
    "dot",
    "`dot` reduces a row for each element of the result; `outerproduct` adds to whole rows",
);
const TRANSPOSITION: PassOption<String> = PassOption::new(
    "vector-transpose-lowering",
    "eltwise",
    "`eltwise` moves each element; `shuffle1d` shuffles the flattened vector",
);

pub(in crate::to_llvm) fn pass() -> PassDef {
    let summary = "Unrolls vector ops to rows, and converts those to the llvm dialect";
    let pass = PassDef::new("convert-vector-to-llvm", summary, |setup| {
        let unrolling = unrolling_patterns(setup.ctx(), choices(setup)?);
        let types = LlvmTypes::new(Options {
            reassociate_reductions: setup.get(&REASSOCIATE)?,
            vector_alignment: setup.get(&VECTOR_ALIGNMENT)?,
            ..Options::default()
        });
        let conversion = Conversion::new(Target::partial(), types.converter());
        let conversion = Arc::new(conversion.patterns(super::patterns(&types)));
        Ok(
            move |cx: &mut PassCx<'_>| {
                if rewrite_greedily(cx, &unrolling)? { conversion.run(cx) } else { Ok(()) }
            },
        )
    });
    pass.body_local()
        .adding_symbols()
        .with_tags(tags::GREEDY_DRIVER)
        .with_class_name("ConvertVectorToLLVMPass")
        .with_option(&REASSOCIATE)
        .with_option(&NARROW_MASKS)
        .with_option(&VECTOR_ALIGNMENT)
        .with_option(&CONTRACTION)
        .with_option(&TRANSPOSITION)
}

fn choices(setup: &PassSetup<'_>) -> Result<Choices, PipelineError> {
    let contraction = match setup.get(&CONTRACTION)?.as_str() {
        "dot" => Lanes::Reduced,
        "outerproduct" => Lanes::Parallel,
        _ => return Err(PipelineError::new("'vector-contract-lowering' must be dot or outerproduct")),
    };
    let transposes_by_shuffle = match setup.get(&TRANSPOSITION)?.as_str() {
        "eltwise" => false,
        "shuffle1d" => true,
        _ => return Err(PipelineError::new("'vector-transpose-lowering' must be eltwise or shuffle1d")),
    };
    Ok(Choices { contraction, transposes_by_shuffle, has_narrow_masks: setup.get(&NARROW_MASKS)? })
}

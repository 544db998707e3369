//! The passes, and their options.

use std::sync::Arc;

use isopass_dialects::dlti::{DataLayout, LayoutSpec};
use isopass_dialects::linalg;
use isopass_ir::OnceTable;
use isopass_ir::def::Traits;
use isopass_passes::conversion::{Conversion, ConversionPattern, Target, conversion_pass};
use isopass_runtime::{PassCx, PassDef, PassOption, PassRegistry, PassSetup, PipelineError};

use super::types::MAX_INDEX_WIDTH;
use super::{LlvmTypes, Options, arith, cf, complex, func, index, math, memref, ub, vector};

/// Makes the patterns for the ops of one dialect.
pub type PatternSet = fn(&LlvmTypes) -> Vec<ConversionPattern>;

/// What `convert-to-llvm` converts.
const PATTERN_SETS: &[(&str, PatternSet)] = &[
    ("arith", arith::patterns),
    ("cf", cf::patterns),
    ("complex", complex::patterns),
    ("func", func::patterns),
    ("index", index::patterns),
    ("math", math::patterns),
    ("memref", memref::patterns),
    ("ub", ub::patterns),
    ("vector", vector::patterns),
];

const INDEX_WIDTH: PassOption<u32> =
    PassOption::new("index-bitwidth", "0", "The width of `index` in bits, or 0 for the usual one");
const BARE_POINTERS: PassOption<bool> = PassOption::new(
    "use-bare-ptr-memref-call-conv",
    "false",
    "Pass each memref, which must be static, as one pointer",
);
const ALIGNED_ALLOC: PassOption<bool> =
    PassOption::new("use-aligned-alloc", "false", "Allocate with `aligned_alloc`, not with `malloc`");
const GENERIC_FUNCTIONS: PassOption<bool> = PassOption::new(
    "use-generic-functions",
    "false",
    "Call `_mlir_memref_to_llvm_alloc` and its siblings in place of the C library",
);
const APPROXIMATE_LOG1P: PassOption<bool> =
    PassOption::new("approximate-log1p", "true", "Turn `log1p(x)` into `log(1 + x)`; otherwise leave it");
const DIALECTS: PassOption<Vec<String>> =
    PassOption::new("filter-dialects", "", "Convert only the ops of these dialects");

/// The patterns for a dialect's ops, if `convert-to-llvm` has any.
pub fn pattern_set(dialect: &str) -> Option<PatternSet> {
    PATTERN_SETS.iter().find(|(name, _)| *name == dialect).map(|&(_, set)| set)
}

/// The conversion that applies these sets. An op that they cannot convert stays.
///
/// A pass that runs it must be [adding symbols](PassDef::adding_symbols), and with the patterns of `func`
/// [reading outer symbols](PassDef::reading_outer_symbols).
pub fn conversion(types: &LlvmTypes, sets: &[PatternSet]) -> Conversion {
    Conversion::new(Target::partial().legal_dialect("llvm"), types.converter())
        .patterns(sets.iter().flat_map(|set| set(types)))
        .folding_first()
        .not_inside(linalg::has_fixed_payload)
}

pub(crate) fn register(registry: &mut PassRegistry) {
    const MODULE: &str = "builtin.module";
    let passes = [
        pass("convert-to-llvm", "Converts every op that it can to the llvm dialect", |setup| {
            Ok((Options::default(), chosen_sets(&setup.get(&DIALECTS)?)?))
        })
        .with_class_name("ConvertToLLVMPass")
        .with_option(&DIALECTS)
        .adding_symbols()
        .reading_outer_symbols(),
        pass("convert-arith-to-llvm", "Converts arith ops to the llvm dialect", |setup| {
            Ok((with_index_width(setup)?, vec![arith::patterns]))
        })
        .with_class_name("ArithToLLVMConversionPass")
        .with_option(&INDEX_WIDTH),
        pass("convert-cf-to-llvm", "Converts branches and assertions to the llvm dialect", |setup| {
            Ok((with_index_width(setup)?, vec![cf::patterns]))
        })
        .with_class_name("ConvertControlFlowToLLVMPass")
        .with_option(&INDEX_WIDTH)
        .anchored_on(MODULE)
        .adding_symbols(),
        pass("convert-complex-to-llvm", "Converts the basic complex ops to the llvm dialect", |_| {
            Ok((Options::default(), vec![complex::patterns]))
        })
        .with_class_name("ConvertComplexToLLVMPass"),
        layout_aware_pass(
            "convert-func-to-llvm",
            "Converts functions, calls and returns to the llvm dialect",
            |setup| {
                let options =
                    Options { bare_pointers: setup.get(&BARE_POINTERS)?, ..with_index_width(setup)? };
                Ok((options, vec![func::patterns]))
            },
        )
        .with_class_name("ConvertFuncToLLVMPass")
        .with_option(&INDEX_WIDTH)
        .with_option(&BARE_POINTERS)
        .anchored_on(MODULE)
        .adding_symbols(),
        pass("convert-index-to-llvm", "Converts index ops to the llvm dialect", |setup| {
            Ok((with_index_width(setup)?, vec![index::patterns]))
        })
        .with_class_name("ConvertIndexToLLVMPass")
        .with_option(&INDEX_WIDTH),
        pass("convert-math-to-llvm", "Converts math ops to LLVM's intrinsics", |setup| {
            let options = Options { approximate_log1p: setup.get(&APPROXIMATE_LOG1P)?, ..Options::default() };
            Ok((options, vec![math::patterns]))
        })
        .with_class_name("ConvertMathToLLVMPass")
        .with_option(&APPROXIMATE_LOG1P),
        pass("convert-ub-to-llvm", "Converts ub ops to the llvm dialect", |setup| {
            Ok((with_index_width(setup)?, vec![ub::patterns]))
        })
        .with_class_name("UBToLLVMConversionPass")
        .with_option(&INDEX_WIDTH),
        layout_aware_pass("finalize-memref-to-llvm", "Converts memref ops to the llvm dialect", |setup| {
            let options = Options {
                aligned_alloc: setup.get(&ALIGNED_ALLOC)?,
                generic_functions: setup.get(&GENERIC_FUNCTIONS)?,
                ..with_index_width(setup)?
            };
            Ok((options, vec![memref::patterns]))
        })
        .with_class_name("FinalizeMemRefToLLVMConversionPass")
        .with_option(&INDEX_WIDTH)
        .with_option(&ALIGNED_ALLOC)
        .with_option(&GENERIC_FUNCTIONS)
        .anchored_on(MODULE)
        .adding_symbols(),
        vector::pass(),
    ];
    passes.into_iter().for_each(|pass| registry.register(pass));
}

type Configure = fn(&PassSetup<'_>) -> Result<(Options, Vec<PatternSet>), PipelineError>;

fn pass(name: &'static str, summary: &'static str, configure: Configure) -> PassDef {
    conversion_pass(name, summary, move |setup| {
        let (options, sets) = configure(setup)?;
        Ok(conversion(&LlvmTypes::new(options), &sets))
    })
}

/// A pass that takes the width of `index` from the module's data layout, unless its option gives one.
fn layout_aware_pass(name: &'static str, summary: &'static str, configure: Configure) -> PassDef {
    let pass = PassDef::new(name, summary, move |setup| {
        let ((options, sets), is_given) = (configure(setup)?, setup.get(&INDEX_WIDTH)? != 0);
        let by_index_width = Arc::new(OnceTable::<Conversion, 8>::default());
        Ok(move |cx: &mut PassCx<'_>| {
            let index_width = if is_given { options.index_width } else { index_width_of_module(cx) };
            let make = || conversion(&LlvmTypes::new(Options { index_width, ..options }), &sets);
            by_index_width.get_or_init(index_width as usize, make).run(cx)
        })
    });
    pass.body_local().reading_outer_symbols()
}

fn index_width_of_module(cx: &PassCx<'_>) -> u32 {
    let (ctx, body, anchor) = (cx.ctx(), cx.body(), cx.anchor());
    let attrs = match cx.outer_symbols() {
        Some(outer) if !body.has_traits(anchor, Traits::SYMBOL_TABLE) => outer.table_attrs(),
        _ => body.discardable_attrs(anchor),
    };
    let spec = attrs.iter().map(|&(_, value)| value).find(|&value| LayoutSpec::is(ctx, value));
    DataLayout::new(ctx, spec).index_width()
}

fn with_index_width(setup: &PassSetup<'_>) -> Result<Options, PipelineError> {
    match setup.get(&INDEX_WIDTH)? {
        0 => Ok(Options::default()),
        index_width @ ..=MAX_INDEX_WIDTH => Ok(Options { index_width, ..Options::default() }),
        _ => Err(PipelineError::new(format_args!("'index-bitwidth' must be at most {MAX_INDEX_WIDTH}"))),
    }
}

fn chosen_sets(dialects: &[String]) -> Result<Vec<PatternSet>, PipelineError> {
    if let Some(unknown) = dialects.iter().find(|dialect| pattern_set(dialect).is_none()) {
        let error = PipelineError::new(format_args!("the dialect '{unknown}' has no conversion to llvm"));
        return Err(error.suggesting(unknown, PATTERN_SETS.iter().map(|&(name, _)| name)));
    }
    let is_chosen = |name: &str| dialects.is_empty() || dialects.iter().any(|dialect| dialect == name);
    Ok(PATTERN_SETS.iter().filter(|(name, _)| is_chosen(name)).map(|&(_, set)| set).collect())
}

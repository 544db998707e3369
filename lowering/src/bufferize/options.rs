//! The options of bufferization.

use isopass_ir::{Body, Op};
use isopass_runtime::{OptionValue, PassDef, PassOption, PassSetup, PipelineError};

/// The layout of a buffer whose origin is out of sight.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Layout {
    /// As [`Self::FullyDynamic`], but a function's result has the type of the buffer that it returns.
    Infer,
    /// Contiguous. A buffer that may not be is copied.
    Identity,
    /// Any strides and any offset.
    FullyDynamic,
}

impl Layout {
    const NAMES: [(Self, &'static str); 3] = [
        (Self::Infer, "infer-layout-map"),
        (Self::Identity, "identity-layout-map"),
        (Self::FullyDynamic, "fully-dynamic-layout-map"),
    ];
}

impl OptionValue for Layout {
    const KIND: &'static str = "infer-layout-map|identity-layout-map|fully-dynamic-layout-map";

    fn parse(text: &str) -> Result<Self, String> {
        let found = Self::NAMES.iter().find(|(_, name)| *name == text);
        found.map(|&(layout, _)| layout).ok_or_else(|| Self::KIND.replace('|', " or "))
    }

    fn print(&self) -> Option<String> {
        Self::NAMES.iter().find(|(layout, _)| layout == self).map(|(_, name)| name.to_string())
    }
}

/// How to bufferize. The defaults are those of the pass.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether a loop may yield a tensor that does not stem from the one it carries.
    pub allow_return_allocs_from_loops: bool,
    /// Whether an op without the interface keeps its tensors, instead of being an error.
    pub allow_unknown_ops: bool,
    /// The alignment of new buffers in bytes, or 0 for none.
    pub buffer_alignment: u64,
    /// Whether signatures, calls and returns are bufferized.
    pub bufferize_function_boundaries: bool,
    /// Whether the threads of a parallel loop are kept from writing to a buffer from outside.
    pub check_parallel_regions: bool,
    /// Whether every write gets a new buffer.
    pub copy_before_write: bool,
    /// The only dialects to bufferize, if it is not empty.
    pub dialect_filter: Vec<String>,
    /// The layout of the buffers in signatures.
    pub function_boundary_type_conversion: Layout,
    /// The functions in which every write gets a new buffer.
    pub no_analysis_func_filter: Vec<String>,
    /// The layout of the buffer of a tensor that stays.
    pub unknown_type_conversion: Layout,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            allow_return_allocs_from_loops: false,
            allow_unknown_ops: false,
            buffer_alignment: 64,
            bufferize_function_boundaries: false,
            check_parallel_regions: true,
            copy_before_write: false,
            dialect_filter: Vec::new(),
            function_boundary_type_conversion: Layout::Infer,
            no_analysis_func_filter: Vec::new(),
            unknown_type_conversion: Layout::FullyDynamic,
        }
    }
}

/// Declares the option of the pass behind each field.
macro_rules! pass_options {
    ($($field:ident: $ty:ty = $name:literal, $default:literal, $help:literal;)*) => {
        impl Options {
            pub(super) fn declare(pass: PassDef) -> PassDef {
                pass$(.with_option(&PassOption::<$ty>::new($name, $default, $help)))*
            }

            pub(super) fn from_setup(setup: &PassSetup<'_>) -> Result<Self, PipelineError> {
                Ok(Self { $($field: setup.get(&PassOption::<$ty>::new($name, $default, $help))?),* })
            }
        }
    };
}

pass_options! {
    allow_return_allocs_from_loops: bool = "allow-return-allocs-from-loops", "false",
        "Lets a loop yield a tensor that does not stem from the one it carries";
    allow_unknown_ops: bool = "allow-unknown-ops", "false", "Leaves the ops that cannot be bufferized on tensors";
    buffer_alignment: u64 = "buffer-alignment", "64", "The alignment of new buffers in bytes, or 0 for none";
    bufferize_function_boundaries: bool = "bufferize-function-boundaries", "false",
        "Bufferizes signatures, calls and returns too";
    check_parallel_regions: bool = "check-parallel-regions", "true",
        "Keeps the threads of a parallel loop from writing to a buffer from outside";
    copy_before_write: bool = "copy-before-write", "false", "Gives every write a new buffer";
    dialect_filter: Vec<String> = "dialect-filter", "", "The only dialects to bufferize";
    function_boundary_type_conversion: Layout = "function-boundary-type-conversion", "infer-layout-map",
        "The layout of the buffers in signatures";
    no_analysis_func_filter: Vec<String> = "no-analysis-func-filter", "",
        "The functions in which every write gets a new buffer";
    unknown_type_conversion: Layout = "unknown-type-conversion", "fully-dynamic-layout-map",
        "The layout of the buffer of a tensor that stays";
}

impl Options {
    pub(super) fn allows_dialect(&self, name: &str) -> bool {
        self.dialect_filter.is_empty() || self.dialect_filter.iter().any(|allowed| allowed == name)
    }

    /// Whether the op is to be bufferized.
    pub(super) fn allows(&self, body: &Body, op: Op) -> bool {
        match body.info(op).dialect_name() {
            "func" => self.changes_signatures(),
            dialect => self.allows_dialect(dialect),
        }
    }

    pub(super) fn changes_signatures(&self) -> bool {
        self.bufferize_function_boundaries && self.allows_dialect("func")
    }

    /// Whether every write under `root` gets a new buffer.
    pub(super) fn copies_always(&self, body: &Body, root: Op) -> bool {
        let is_listed = |name| self.no_analysis_func_filter.iter().any(|it| *it == body.ctx().text(name));
        self.copy_before_write || body.declared_name(root).is_some_and(is_listed)
    }
}

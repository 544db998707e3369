//! The attributes of dialects other than `builtin` that have an encoding. All others are stored as text.
//!
//! Such an encoding is a code and then the parameters, each in the form that follows from its definition.

use isopass_ir::Param;
use isopass_ir::def::{ParamDef, ParamKind, StructuredInfo};

/// The attributes of `llvm` by their code, each with the number of its leading parameters that are stored.
const LLVM: [(&str, usize); 19] = [
    ("llvm.di_basic_type", 4),
    ("llvm.di_compile_unit", 7),
    ("llvm.di_composite_type", 16),
    ("llvm.di_derived_type", 8),
    ("llvm.di_expression_elem", 2),
    ("llvm.di_expression", 1),
    ("llvm.di_file", 2),
    ("llvm.di_global_variable", 9),
    ("llvm.di_global_variable_expression", 2),
    ("llvm.di_imported_entity", 7),
    ("llvm.di_label", 4),
    ("llvm.di_lexical_block", 4),
    ("llvm.di_lexical_block_file", 3),
    ("llvm.di_local_variable", 8),
    ("llvm.di_namespace", 3),
    ("llvm.di_subprogram", 14),
    ("llvm.di_subrange", 4),
    ("llvm.di_subroutine_type", 2),
    ("llvm.loop_annotation", 15),
];

/// The encoded attributes of a dialect, as in [`LLVM`].
pub(crate) fn encoded_attrs(dialect: &[u8]) -> &'static [(&'static str, usize)] {
    if dialect == b"llvm" { &LLVM } else { &[] }
}

#[derive(Clone, Copy)]
pub(crate) enum ParamForm {
    Bool,
    Number,
    OptionalNumber,
    /// An index into the strings.
    String,
    /// An optional attribute that is a string.
    OptionalString,
    Attr,
    OptionalAttr,
    /// A flag that is clear for the empty list, or else is followed by a count and the elements.
    Numbers,
    Attrs,
}

/// The forms of the first `count` parameters, if all have one. A loaded dialect may define the name in another way.
pub(crate) fn param_forms(def: &StructuredInfo, count: usize, defaults: &[Param]) -> Option<Vec<ParamForm>> {
    let form = |(param, default): (&ParamDef, &Param)| {
        let may_be_absent = param.is_optional() && *default == Param::Absent;
        Some(match (param.kind(), param.is_list(), may_be_absent) {
            (ParamKind::Int(_) | ParamKind::Enum(_), true, _) => ParamForm::Numbers,
            (ParamKind::Attr(_), true, _) => ParamForm::Attrs,
            (ParamKind::Bool, false, false) => ParamForm::Bool,
            (ParamKind::Int(_) | ParamKind::Enum(_), false, false) => ParamForm::Number,
            (ParamKind::Int(_) | ParamKind::Enum(_), false, true) => ParamForm::OptionalNumber,
            (ParamKind::String, false, false) => ParamForm::String,
            (ParamKind::String, false, true) => ParamForm::OptionalString,
            (ParamKind::Attr(_), false, false) => ParamForm::Attr,
            (ParamKind::Attr(_), false, true) => ParamForm::OptionalAttr,
            _ => return None,
        })
    };
    def.params().get(..count)?.iter().zip(defaults).map(form).collect()
}

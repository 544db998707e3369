//! The order and the form in which an op's properties are stored. A file does not say; both follow from the definition.
//!
//! Attributes come first, by name, then native properties as they are declared, then the sizes of the segments. In
//! version 5 those sizes are still attributes. So `affine.linearize_index` has, in versions 5 and 6:
//!
//! ```text
//! operandSegmentSizes, static_basis, disjoint
//! static_basis, disjoint, operandSegmentSizes
//! ```

use isopass_ir::def::{Native, OpInfo};

use crate::format::since;

/// Properties that MLIR requires, though here an op may be made without them.
const REQUIRED_UPSTREAM: [(&str, &str); 5] = [
    ("linalg.contract", "indexing_maps"),
    ("llvm.call", "op_bundle_sizes"),
    ("llvm.call_intrinsic", "op_bundle_sizes"),
    ("llvm.intr.assume", "op_bundle_sizes"),
    ("llvm.invoke", "op_bundle_sizes"),
];

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub(crate) slot: usize,
    pub(crate) form: Form,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Required,
    Optional,
    Native(Native),
    /// The sizes of this many groups of operands or results.
    Segments(usize),
}

/// The fields of a registered op.
pub(crate) fn fields(info: &OpInfo, version: u64) -> Vec<Field> {
    let has_native_segments = version >= since::NATIVE_SEGMENTS;
    let field = |slot: usize| {
        let prop = &info.props()[slot];
        let form = match (&*prop.name, prop.native) {
            ("operandSegmentSizes", _) if has_native_segments => Form::Segments(info.operands().len()),
            ("resultSegmentSizes", _) if has_native_segments => Form::Segments(info.results().len()),
            (_, Some(native)) => Form::Native(native),
            (name, _) if REQUIRED_UPSTREAM.contains(&(info.name(), name)) => Form::Required,
            _ if prop.optional || prop.default.is_some() => Form::Optional,
            _ => Form::Required,
        };
        Field { slot, form }
    };
    let mut fields: Vec<Field> = (0..info.props().len()).map(field).collect();
    fields.sort_by_key(|field| {
        let name = &*info.props()[field.slot].name;
        match field.form {
            Form::Required | Form::Optional => (0, name),
            Form::Native(_) => (1, ""),
            Form::Segments(_) => (2, name),
        }
    });
    fields
}

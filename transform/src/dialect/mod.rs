//! The dialect's record, its types, and what can be known of a script without running it.

mod annotations;
mod recursion;
mod semantics;
mod types;

pub use annotations::warnings;
pub(crate) use annotations::{Marks, check_called, check_marks};
use isopass_ir::def::{Dialect, OpKey, Traits};
use isopass_ir::limits::with_stack;
use isopass_ir::{Body, Op, WalkOrder};
pub(crate) use semantics::{Access, Consumes, Lookup, consumes, is_consumed};
pub use semantics::{PatternSource, Semantics};
pub use types::{ANY_HANDLE, OP_HANDLE, PARAM, VALUE_HANDLE};
pub(crate) use types::{HandleType, Kind, same_kinds};

use crate::ops;
use crate::passes::Library;

pub(crate) const NAMED_SEQUENCE: OpKey = ops::NamedSequence::KEY;
pub(crate) const INCLUDE: OpKey = ops::Include::KEY;
pub(crate) const YIELD: OpKey = ops::Yield::KEY;

/// Marks a module that may hold named sequences.
pub(crate) const WITH_NAMED_SEQUENCE: &str = "transform.with_named_sequence";

/// The dialect. mlir-opt has many more `transform` ops: those pass through in generic form, but cannot run.
pub fn dialect() -> Dialect {
    Dialect::new("transform")
        .ops(ops::all())
        .directives([ops::positions_directive()])
        .type_defs(types::definitions())
        .attr_def(ops::ParamOperand::definition())
        .allow_unknown_ops()
        .verify_marked_tables(recursion::check)
        .extension(Library::default())
}

/// Visits the named sequences under `op`, in the order of the text, each with the body whose list it is in.
/// Bodies that hold no isolated op and are no symbol table cannot hold one, so functions cost nothing.
pub(crate) fn visit_sequences<'a>(body: &'a Body, op: Op, visit: &mut impl FnMut(&'a Body, Op)) {
    for op in body.walk(op, WalkOrder::Pre) {
        if body.is(op, NAMED_SEQUENCE) {
            visit(body, op);
        } else if let Some(nested) = body.nested(op)
            && (nested.has_nested() || body.has_traits(op, Traits::SYMBOL_TABLE))
        {
            with_stack(|| visit_sequences(nested, nested.root(), visit));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_op_has_a_sound_record_and_a_summary() {
        let ctx = isopass_ir::Context::new();
        ctx.register(super::dialect()).unwrap();
        assert_eq!(ctx.definition_problems("transform"), Vec::<String>::new());
        assert!(ctx.registered_ops().all(|info| !info.summary().is_empty()));
    }
}

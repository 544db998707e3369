//! The op that stands for a block's [keyword argument](crate::Body::keyword_args) in text.

use super::OpPrinter;
use crate::{Block, Body, Ident, OpSpec, UNREALIZED_CAST, Value};

const MARK: &str = "isopass.keyword_argument";

impl OpPrinter<'_> {
    /// Writes the op, with no line break before it.
    pub(super) fn keyword_argument(&mut self, body: &Body, name: Ident, value: Value) {
        self.value(value);
        for text in [" = \"", UNREALIZED_CAST.name(), "\"() {", MARK, " = "] {
            self.text(text);
        }
        self.string(body.ctx().bytes(name));
        self.text("} : () -> ");
        self.result_types([body.ty(value)].into_iter());
        self.argument_loc(body.value_loc(value));
    }
}

/// The op that stands for a keyword argument in a file, at the start of its block.
pub fn keyword_argument_spec(body: &Body, name: Ident, value: Value) -> OpSpec {
    let ctx = body.ctx();
    let mut spec = OpSpec::new(ctx.op_of(UNREALIZED_CAST), body.value_loc(value));
    spec.results.push(body.ty(value));
    spec.attrs.push((ctx.ident(MARK), ctx.string_attr(ctx.bytes(name))));
    spec
}

/// Adds a keyword argument to the block, if the op that was just read stands for a new one.
pub fn read_back(body: &mut Body, block: Block, spec: &OpSpec) -> Option<Value> {
    let ctx = body.ctx();
    let (&[(mark, name)], &[ty], []) = (&spec.attrs[..], &spec.results[..], &spec.operands[..]) else {
        return None;
    };
    let is_bare_cast =
        ctx.op_info(spec.name).is(UNREALIZED_CAST) && spec.regions.is_empty() && spec.successors.is_empty();
    let name = ctx.as_string(name).filter(|_| is_bare_cast && ctx.bytes(mark) == MARK.as_bytes())?;
    let is_new = body.keyword_args(block).all(|(known, _)| known != name);
    is_new.then(|| body.push_keyword_arg(block, name, ty, spec.loc))
}

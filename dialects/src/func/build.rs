//! Making functions, calls and returns.

use isopass_ir::{Block, Body, Context, Ident, Loc, Op, OpSpec, Rewriter, Type, Value};

use super::{Call, FUNC, Func, Return};

/// A public function and its entry block, which has the arguments and no ops yet. [`Body::adopt`] makes it an op
/// of a module.
pub fn define(ctx: &Context, name: Ident, inputs: &[Type], results: &[Type], loc: Loc) -> (Body, Block) {
    let mut spec = OpSpec::new(ctx.op_of(FUNC), loc);
    spec.set(ctx, Func::SYM_NAME, name);
    spec.set(ctx, Func::FUNCTION_TYPE, ctx.function_type(inputs, results));
    let mut body = Body::new(ctx, &spec, 1);
    let entry = body.add_block(Func::new(&body, body.root()).body());
    body.add_args(entry, inputs, loc);
    (body, entry)
}

/// Inserts a `func.call`.
pub fn call(rewriter: &mut Rewriter<'_>, callee: Ident, arguments: &[Value], results: &[Type]) -> Op {
    let callee = rewriter.ctx().symbol_attr(callee);
    Call::build(rewriter, callee, arguments).results(results.iter().copied()).finish()
}

/// Inserts a `func.return`.
pub fn ret(rewriter: &mut Rewriter<'_>, values: &[Value]) -> Op {
    Return::build(rewriter, values).finish()
}

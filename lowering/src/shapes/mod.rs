//! Passes that compute the sizes of tensors without the tensors.

use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{Dim, ResultSizes, ask_first_init};
use isopass_ir::{Body, MatchResult, Op, Pattern, Rewriter, Value, ensure};
use isopass_passes::pattern_pass;
use isopass_runtime::PassRegistry;

/// A size is followed from input to input along a chain of up to this many ops, as in mlir-opt. Doing so for each link
/// of a longer one would take quadratic time, so there an init is asked, whose sizes have mostly been resolved before.
const SHORT_CHAIN: usize = 32;

pub(crate) fn register(registry: &mut PassRegistry) {
    // mlir-opt's two differ only for ops that give their shape as a tensor, and no dialect here has one.
    let names = [
        ("resolve-shaped-type-result-dims", "ResolveShapedTypeResultDimsPass"),
        ("resolve-ranked-shaped-type-result-dims", "ResolveRankedShapeTypeResultDimsPass"),
    ];
    for (name, class_name) in names {
        let summary = "Computes each tensor.dim of an op's result from the op's operands";
        registry.register(pattern_pass(name, summary, [reify_dim()]).with_class_name(class_name));
    }
}

/// The pattern that replaces a `tensor.dim` of a result by what [`ResultSizes`] gives.
pub fn reify_dim() -> Pattern {
    Pattern::new("DimOfReifyRankedShapedTypeOpInterface", replace_dim).root(Dim::KEY)
}

fn ends_long_chain(body: &Body, tensor: Value) -> bool {
    let is_computed =
        |&value: &Value| body.defining_op(value).is_some() && body.ctx().shape(body.ty(value)).is_some();
    let earlier = |&value: &Value| body.operands(body.defining_op(value)?).find(is_computed);
    std::iter::successors(Some(tensor), earlier).nth(SHORT_CHAIN).is_some()
}

fn replace_dim(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let (source, result, dimension) =
        (dim.source(), dim.result(), dim.dimension().ok_or("the dimension is not known")?);
    let producer = rewriter.defining_op(source).ok_or("the tensor is an argument")?;
    ensure(rewriter.operands(producer).all(|operand| operand != result), "the ops form a cycle")?;
    if ends_long_chain(rewriter, source) && ask_first_init(rewriter, op).is_ok() {
        return Ok(());
    }
    let size = ResultSizes::reify(rewriter, source, dimension).ok_or("the op does not tell its sizes")?;
    let size = index_value(rewriter, size);
    ensure(size != result, "the ops form a cycle")?;
    rewriter.replace_op(op, &[size]);
    Ok(())
}

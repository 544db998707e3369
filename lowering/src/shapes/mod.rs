//! Passes that compute the sizes of tensors without the tensors.

use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{Dim, ResultSizes};
use isopass_ir::{MatchResult, Op, Pattern, Rewriter, ensure};
use isopass_passes::pattern_pass;
use isopass_runtime::PassRegistry;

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

fn replace_dim(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let dim = Dim::new(rewriter, op);
    let (source, result, dimension) =
        (dim.source(), dim.result(), dim.dimension().ok_or("the dimension is not known")?);
    let producer = rewriter.defining_op(source).ok_or("the tensor is an argument")?;
    ensure(rewriter.operands(producer).all(|operand| operand != result), "the ops form a cycle")?;
    let size = ResultSizes::reify(rewriter, source, dimension).ok_or("the op does not tell its sizes")?;
    let size = index_value(rewriter, size);
    ensure(size != result, "the ops form a cycle")?;
    rewriter.replace_op(op, &[size]);
    Ok(())
}

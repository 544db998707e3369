//! A reshape or a slice of a `tensor.empty` is an empty tensor too.

use isopass_dialects::shaped::index_value;
use isopass_dialects::tensor::{Empty, Ranked, ResultSizes};
use isopass_ir::{DYNAMIC, Pattern, Shape, Value};
use smallvec::SmallVec;

/// For an op whose one result has only elements of its first operand.
pub(super) fn part_of_empty() -> Pattern {
    let pattern = Pattern::new("FoldEmptyTensor", |rewriter, op| {
        let result = rewriter.result(op, 0);
        let sizes = ResultSizes::reify_all(rewriter, result).ok_or("the op does not tell its sizes")?;
        let (ty, shape) = (rewriter.ty(result), Shape::from_slice(Ranked::of(rewriter, result).shape));
        let dynamic = sizes.iter().zip(shape).filter(|&(_, declared)| declared == DYNAMIC);
        let dynamic: SmallVec<[Value; 4]> = dynamic.map(|(&size, _)| index_value(rewriter, size)).collect();
        Empty::build(rewriter, &dynamic).result(ty).replace(op);
        Ok(())
    });
    pattern.fed_by(0, Empty::KEY)
}

//! The pattern of `memref-expand`.

use isopass_dialects::arith;
use isopass_dialects::memref::{Load, Ranked, ReinterpretCast, Reshape};
use isopass_dialects::shaped::multiply;
use isopass_ir::{DYNAMIC, MatchResult, Mixed, MixedList, Op, Rewriter, Type};

/// Loads the dynamic sizes from the shape operand, and lays the elements out in row-major order.
pub(super) fn expand(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = Reshape::new(rewriter, op);
    let (source, shape, ty) = (this.source(), this.shape(), this.type_of(this.result()));
    let stated = rewriter.ctx().shape(ty).ok_or("the rank of its result is not known")?.to_vec();
    let element = Ranked::of(rewriter, shape).element;
    let load_size = |(number, dimension)| {
        if number != DYNAMIC {
            return Mixed::Static(number);
        }
        let index = arith::index_constant(rewriter, dimension);
        let size = Load::build(rewriter, shape, &[index]).result(element).value();
        Mixed::Dynamic(if element == Type::INDEX {
            size
        } else {
            arith::cast(rewriter, arith::INDEX_CAST, size, Type::INDEX)
        })
    };
    let sizes: MixedList = stated.into_iter().zip(0..).map(load_size).collect();
    let mut strides: MixedList = sizes.iter().map(|_| Mixed::Static(1)).collect();
    for dimension in (1..sizes.len()).rev() {
        strides[dimension - 1] = multiply(rewriter, &[strides[dimension], sizes[dimension]]);
    }
    ReinterpretCast::build(rewriter, source, &[Mixed::Static(0)], &sizes, &strides).result(ty).replace(op);
    Ok(())
}

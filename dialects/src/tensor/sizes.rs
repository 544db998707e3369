//! The sizes of tensors as numbers and values, and shape reification.

use isopass_ir::{AffineExpr, DYNAMIC, Mixed, MixedList, Op, Rewriter, Type, Value, ValueDef, interface};

use super::dim::size_operand;
use super::{DestinationStyle, Dim};
use crate::{affine, arith, memref};

/// An interface of an op that can work out the sizes of its ranked results from its operands.
///
/// The function gets the numbers of a result and of one of its dynamic dimensions. It builds what it needs at the
/// rewriter's place, and nothing if it gives `None`. An op in [destination style](DestinationStyle) needs it only
/// if it knows better than its inits.
#[derive(Clone, Copy, Debug)]
pub struct ResultSizes(pub fn(&mut Rewriter<'_>, Op, usize, usize) -> Option<Mixed>);

interface!(ResultSizes);

impl ResultSizes {
    /// One size of a result, computed without the result itself.
    pub fn reify(rewriter: &mut Rewriter<'_>, result: Value, dimension: usize) -> Option<Mixed> {
        let declared = *rewriter.ctx().shape(rewriter.ty(result))?.get(dimension)?;
        if declared != DYNAMIC {
            return Some(Mixed::Static(declared));
        }
        let ValueDef::Result(op, number) = rewriter.value_def(result) else { return None };
        match rewriter.info(op).interface::<Self>().copied() {
            Some(Self(reify)) => reify(rewriter, op, number, dimension),
            None => DestinationStyle::tied_init(rewriter, result).map(|init| size(rewriter, init, dimension)),
        }
    }

    /// All sizes of a result, computed without the result itself.
    pub fn reify_all(rewriter: &mut Rewriter<'_>, result: Value) -> Option<MixedList> {
        let rank = rewriter.ctx().shape(rewriter.ty(result))?.len();
        (0..rank).map(|dimension| Self::reify(rewriter, result, dimension)).collect()
    }
}

/// One size of a tensor or memref. It is static just if the type says so, and else mostly a new `dim` op.
pub fn size(rewriter: &mut Rewriter<'_>, shaped: Value, dimension: usize) -> Mixed {
    let ty = rewriter.ty(shaped);
    let declared = rewriter.ctx().shape(ty).map_or(DYNAMIC, |shape| shape[dimension]);
    if declared != DYNAMIC {
        return Mixed::Static(declared);
    }
    if let Some(known) = size_operand(rewriter, shaped, dimension) {
        return Mixed::Dynamic(known);
    }
    let key = if super::is_tensor(rewriter.ctx(), ty) { Dim::KEY } else { memref::DIM };
    let index = arith::index_constant(rewriter, dimension as i64);
    Mixed::Dynamic(rewriter.build(key).operands([shaped, index]).result(Type::INDEX).value())
}

/// Each [`size`] of a ranked tensor or memref.
pub fn sizes(rewriter: &mut Rewriter<'_>, shaped: Value) -> MixedList {
    let rank = rewriter.ctx().shape(rewriter.ty(shaped)).map_or(0, <[i64]>::len);
    (0..rank).map(|dimension| size(rewriter, shaped, dimension)).collect()
}

/// The sum of sizes. It builds ops only if some are dynamic.
pub(super) fn sum(rewriter: &mut Rewriter<'_>, sizes: &[Mixed]) -> Mixed {
    let addition = &AffineExpr::symbol(0) + &AffineExpr::symbol(1);
    let add = |so_far, size| affine::apply(rewriter, &addition, &[so_far, size]);
    sizes.iter().copied().reduce(add).unwrap_or(Mixed::Static(0))
}

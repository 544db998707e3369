//! `constant_mask` and `create_mask`, which set the elements that lie within a bound in each dimension.

use std::iter;

use isopass_ir::def::{AttrConstraint, TypeConstraint, Verdict};
use isopass_ir::{Attr, Body, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Shape, Value, ops};

use super::scalable::vscale_factor;
use super::types::{Dimension, Dimensions, MASK, Vector};
use crate::arith::constant_i64;
use crate::shaped::index_values;
use crate::tensor::constants::{from_elements, splat_element};

/// A larger multiple of `vscale` might wrap.
const MAX_VSCALE_FACTOR: i64 = 1 << 24;

ops! {
    /// A mask with constant bounds.
    pub op ConstantMask = "vector.constant_mask" {
        prop mask_dim_sizes as Shape: AttrConstraint::I64_ARRAY;
        result result: MASK;
        .pure()
        .format("$mask_dim_sizes attr-dict `:` type($result)")
        .verify(verify_constant_mask)
        .fold(|mask, _| {
            let element = uniform_mask(mask.body, mask.result()).map(Attr::from_bool);
            element.and_then(|it| from_elements(mask.ctx(), mask.type_of(mask.result()), &[it])).into()
        })
    }

    /// A mask whose bounds are values. They may be negative, or beyond the size.
    pub op CreateMask = "vector.create_mask" {
        variadic_operand operands: TypeConstraint::INDEX;
        result result: MASK;
        .pure()
        .format("$operands attr-dict `:` type($result)")
        .verify(|mask| {
            let wanted = bounded_dims(mask.body, mask.result()).len();
            mask.require(mask.operands().len() == wanted, format_args!("needs {wanted} bounds"))
        })
        .pattern(Pattern::new("CreateMaskFolder", make_constant))
    }
}

/// The dimensions that have a bound. A mask with none has one bound, for its one element.
fn bounded_dims(body: &Body, mask: Value) -> Dimensions {
    let dims = Vector::of(body, mask).dims;
    if dims.is_empty() { Dimensions::from_elem(Dimension::UNIT, 1) } else { dims }
}

fn verify_constant_mask(mask: ConstantMask<'_>) -> Verdict {
    let (bounds, dims) = (mask.mask_dim_sizes(), bounded_dims(mask.body, mask.result()));
    mask.require(bounds.len() == dims.len(), format_args!("needs {} bounds", dims.len()))?;
    for (&bound, dim) in iter::zip(&bounds, dims) {
        mask.require(
            (0..=dim.size).contains(&bound),
            format_args!("has the bound {bound} for a size of {}", dim.size),
        )?;
        mask.require(
            !dim.is_scalable || bound == 0 || bound == dim.size,
            "must set all or none of a scalable dimension",
        )?;
    }
    mask.require(
        !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0),
        "needs all bounds to be 0 if one is",
    )
}

/// The value of all elements of a mask, if it is known to be the same.
pub fn uniform_mask(body: &Body, mask: Value) -> Option<bool> {
    if let Some(constant) = body.constant(mask) {
        return splat_element(body.ctx(), constant).map(|element| element == Attr::TRUE);
    } else if let Some(created) = CreateMask::defining(body, mask) {
        let is_empty = |bound| constant_i64(body, bound).is_some_and(|bound| bound <= 0);
        return created.operands().any(is_empty).then_some(false);
    }
    let bounds = ConstantMask::defining(body, mask)?.mask_dim_sizes();
    let is_full = iter::zip(&bounds, bounded_dims(body, mask)).all(|(&bound, dim)| bound == dim.size);
    (is_full || bounds.contains(&0)).then_some(is_full)
}

/// The bounds of either op. They mean different things: 4 sets all of `[4]` only in a `constant_mask`.
pub(super) struct Bounds {
    entries: MixedList,
    is_constant_mask: bool,
}

impl Bounds {
    pub(super) fn of(body: &Body, mask: Value) -> Option<Self> {
        Some(match CreateMask::defining(body, mask) {
            Some(created) => Self { entries: created.operands().collect(), is_constant_mask: false },
            None => {
                let entries = ConstantMask::defining(body, mask)?.mask_dim_sizes().into_iter().collect();
                Self { entries, is_constant_mask: true }
            }
        })
    }

    pub(super) fn entries(&self) -> &[Mixed] {
        &self.entries
    }

    pub(super) fn with_entries(&self, entries: MixedList) -> Self {
        Self { entries, is_constant_mask: self.is_constant_mask }
    }

    /// Those of the dimensions with these numbers.
    pub(super) fn select(&self, dimensions: impl IntoIterator<Item = usize>) -> Self {
        self.with_entries(dimensions.into_iter().map(|number| self.entries[number]).collect())
    }

    /// Replaces an op's one result with such a mask.
    pub(super) fn replace(&self, rewriter: &mut Rewriter<'_>, op: Op) {
        let result = rewriter.result(op, 0);
        let ty = rewriter.ty(result);
        if !self.is_constant_mask {
            let bounds = index_values(rewriter, &self.entries);
            CreateMask::build(rewriter, &bounds).result(ty).replace(op);
            return;
        }
        let dims = bounded_dims(rewriter, result);
        let mut bounds: Shape =
            iter::zip(self.entries.numbers(), dims).map(|(bound, dim)| bound.clamp(0, dim.size)).collect();
        if bounds.contains(&0) {
            bounds.fill(0);
        }
        ConstantMask::build(rewriter, bounds).result(ty).replace(op);
    }
}

fn make_constant(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let mask = CreateMask::new(rewriter, op);
    let known = |(bound, dim): (Value, Dimension)| match constant_i64(rewriter, bound) {
        Some(number) => (!dim.is_scalable || number < 0).then_some(number),
        None => {
            vscale_factor(rewriter, bound).filter(|factor| (dim.size..=MAX_VSCALE_FACTOR).contains(factor))
        }
    };
    let entries: Option<MixedList> =
        mask.operands().zip(bounded_dims(rewriter, mask.result())).map(known).collect();
    Bounds { entries: entries.ok_or("a bound is not known")?, is_constant_mask: true }.replace(rewriter, op);
    Ok(())
}

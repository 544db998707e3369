//! Computing on constants element by element, be they scalars, splats, or dense or sparse elements.

use isopass_ir::num::{Float, Int};
use isopass_ir::{Attr, AttrKind, Body, Context, DenseElements, OpRef, Type};

use crate::ub::is_poison;

/// Larger sparse constants are not folded, because the result is dense.
const MAX_SPARSE_ELEMENTS: u64 = 1 << 20;

/// Folds an op of one operand. Poison gives poison; if `compute` fails for one element, nothing is folded.
#[inline]
pub(crate) fn fold_unary<A: Element, R: Element>(
    op: &OpRef<'_>,
    constants: &[Option<Attr>],
    compute: impl Fn(&A) -> Option<R>,
) -> Option<Attr> {
    let (ctx, &[Some(operand)]) = (op.ctx(), constants) else { return None };
    match A::of_scalar(ctx.attr_kind(operand)) {
        Some(value) => Some(compute(value)?.into_attr(ctx, first_result_type(op))),
        None if is_poison(ctx, operand) => Some(operand),
        None => zip_elements(ctx, first_result_type(op), [operand], &|[value]| compute(value)),
    }
}

/// Like [`fold_unary`], for two operands. One that is poison is enough.
#[inline]
pub(crate) fn fold_binary<A: Element, R: Element>(
    op: &OpRef<'_>,
    constants: &[Option<Attr>],
    compute: impl Fn(&A, &A) -> Option<R>,
) -> Option<Attr> {
    let ctx = op.ctx();
    match *constants {
        [Some(lhs), Some(rhs)] => combine(ctx, first_result_type(op), [lhs, rhs], compute)
            .or_else(|| [lhs, rhs].into_iter().find(|&attr| is_poison(ctx, attr))),
        [Some(known), None] | [None, Some(known)] => is_poison(ctx, known).then_some(known),
        _ => None,
    }
}

/// The constant of type `ty` that `compute` gives for two constants, neither of which is poison.
#[inline]
pub(super) fn combine<A: Element, R: Element>(
    ctx: &Context,
    ty: Type,
    operands: [Attr; 2],
    compute: impl Fn(&A, &A) -> Option<R>,
) -> Option<Attr> {
    match operands.map(|attr| A::of_scalar(ctx.attr_kind(attr))) {
        [Some(lhs), Some(rhs)] => Some(compute(lhs, rhs)?.into_attr(ctx, ty)),
        _ => zip_elements(ctx, ty, operands, &|[lhs, rhs]| compute(lhs, rhs)),
    }
}

/// Whether the constant is known, is a scalar or a splat, and passes the test.
#[inline(always)]
pub(crate) fn all_are<A: Element>(
    body: &Body,
    constant: Option<Attr>,
    test: impl FnOnce(&A) -> bool,
) -> bool {
    let Some(constant) = constant else { return false };
    let kind = body.ctx().attr_kind(constant);
    match (A::of_scalar(kind), kind) {
        (Some(value), _) => test(value),
        (_, AttrKind::Dense(dense)) if dense.is_splat() => {
            A::of_dense(body.ctx(), dense).is_some_and(|values| test(&values[0]))
        }
        _ => false,
    }
}

/// The constant of an integer-like type whose elements are all `value`. A dynamic shape has none.
pub(super) fn splat_int(ctx: &Context, ty: Type, value: i64) -> Option<Attr> {
    let scalar = ctx.scalar_type(ty);
    let value = Int::from_i64(ctx.storage_width(scalar)?, value);
    if scalar == ty {
        return Some(value.into_attr(ctx, ty));
    }
    ctx.element_count(ty).map(|_| ctx.dense_ints_attr(ty, &[value]))
}

type Compute<'a, A, R, const N: usize> = &'a dyn Fn([&A; N]) -> Option<R>;

#[cold]
fn zip_elements<A: Element, R: Element, const N: usize>(
    ctx: &Context,
    ty: Type,
    operands: [Attr; N],
    compute: Compute<'_, A, R, N>,
) -> Option<Attr> {
    let lists: Vec<Elements<A>> =
        operands.iter().map(|&attr| Elements::of(ctx, attr)).collect::<Option<_>>()?;
    let count = lists.iter().map(Elements::stored).find(|&count| count != 1).unwrap_or(1);
    tabulate(ctx, ty, count, |at| compute(std::array::from_fn(|operand| lists[operand].get(at))))
}

/// Dense elements from their positions. `count` is 1 for a splat.
pub(super) fn tabulate<R: Element>(
    ctx: &Context,
    ty: Type,
    count: usize,
    element: impl Fn(usize) -> Option<R>,
) -> Option<Attr> {
    ctx.element_count(ty).filter(|&all| count == 1 || all == count as u64)?;
    let values: Vec<R> = (0..count).map(element).collect::<Option<_>>()?;
    Some(R::dense_attr(ctx, ty, &values))
}

/// The elements of a shaped constant: all of them, or one that stands for all.
pub(super) struct Elements<A>(Vec<A>);

impl<A: Element> Elements<A> {
    pub(super) fn of(ctx: &Context, attr: Attr) -> Option<Self> {
        match *ctx.attr_kind(attr) {
            AttrKind::Dense(ref dense) => A::of_dense(ctx, dense).map(Self),
            AttrKind::Sparse { ty, indices, values } => Self::of_sparse(ctx, ty, indices, values),
            _ => None,
        }
    }

    fn of_sparse(ctx: &Context, ty: Type, indices: Attr, values: Attr) -> Option<Self> {
        let count = ctx.element_count(ty).filter(|&count| count <= MAX_SPARSE_ELEMENTS)?;
        let given =
            ctx.element_count(ctx.attr_type(values)?).filter(|&given| given <= MAX_SPARSE_ELEMENTS)?;
        let (shape, indices, values) =
            (ctx.shape(ty)?, Elements::<Int>::of(ctx, indices)?, Self::of(ctx, values)?);
        let mut all = vec![A::zero(ctx, ctx.element_type(ty)?)?; count as usize];
        // Of two entries for one position, the first counts.
        for entry in (0..given as usize).rev() {
            let position = shape.iter().enumerate().try_fold(0, |position, (dimension, &size)| {
                Some(position * size + indices.get(entry * shape.len() + dimension).to_i64()?)
            })?;
            *all.get_mut(position as usize)? = values.get(entry).clone();
        }
        Some(Self(all))
    }

    pub(super) fn stored(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&self, position: usize) -> &A {
        &self.0[if self.0.len() == 1 { 0 } else { position }]
    }
}

/// An integer or a float, as constants hold them.
pub(crate) trait Element: Clone {
    fn of_scalar(kind: &AttrKind) -> Option<&Self>;
    fn of_dense(ctx: &Context, dense: &DenseElements) -> Option<Vec<Self>>;
    fn zero(ctx: &Context, ty: Type) -> Option<Self>;
    fn into_attr(self, ctx: &Context, ty: Type) -> Attr;
    fn dense_attr(ctx: &Context, ty: Type, values: &[Self]) -> Attr;
}

impl Element for Int {
    #[inline]
    fn of_scalar(kind: &AttrKind) -> Option<&Self> {
        if let AttrKind::Int { value, .. } = kind { Some(value) } else { None }
    }

    fn of_dense(ctx: &Context, dense: &DenseElements) -> Option<Vec<Self>> {
        dense.ints(ctx)
    }

    fn zero(ctx: &Context, ty: Type) -> Option<Self> {
        ctx.storage_width(ty).map(Int::zero)
    }

    #[inline]
    fn into_attr(self, ctx: &Context, ty: Type) -> Attr {
        if ty == Type::I1 { Attr::from_bool(self.is_one()) } else { ctx.int_attr(ty, self) }
    }

    fn dense_attr(ctx: &Context, ty: Type, values: &[Self]) -> Attr {
        ctx.dense_ints_attr(ty, values)
    }
}

impl Element for Float {
    #[inline]
    fn of_scalar(kind: &AttrKind) -> Option<&Self> {
        if let AttrKind::Float { value, .. } = kind { Some(value) } else { None }
    }

    fn of_dense(ctx: &Context, dense: &DenseElements) -> Option<Vec<Self>> {
        dense.floats(ctx)
    }

    fn zero(ctx: &Context, ty: Type) -> Option<Self> {
        ctx.float_format(ty).filter(|format| format.has_zero()).map(Float::zero)
    }

    #[inline]
    fn into_attr(self, ctx: &Context, ty: Type) -> Attr {
        ctx.intern_attr(AttrKind::Float { ty, value: self })
    }

    fn dense_attr(ctx: &Context, ty: Type, values: &[Self]) -> Attr {
        ctx.dense_floats_attr(ty, values)
    }
}

#[inline(always)]
fn first_result_type(op: &OpRef<'_>) -> Type {
    op.type_of(op.body.result(op.op, 0))
}

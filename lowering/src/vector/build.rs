//! Taking vectors apart and putting them together.

use isopass_dialects::vector::{self, Dimension, Dimensions, Vector};
use isopass_dialects::{arith, ub};
use isopass_ir::{Context, MatchResult, MixedList, Op, Rewriter, Shape, Type, Value, ensure};

const MAX_ROWS: i64 = 1 << 16;
const MAX_ELEMENTS: i64 = 1 << 18;

/// The product of the sizes, or the largest number.
pub(super) fn count(dims: &[Dimension]) -> i64 {
    dims.iter().fold(1, |product, dim| product.saturating_mul(dim.size))
}

/// Checks that there may be an op for each position in these dimensions.
pub(crate) fn ensure_few_rows(dims: &[Dimension]) -> MatchResult {
    ensure(dims.iter().all(|dim| !dim.is_scalable), "a scalable dimension cannot be unrolled")?;
    ensure(count(dims) <= MAX_ROWS, "its vectors have too many rows to unroll")
}

/// Checks that the elements may be listed one by one.
pub(crate) fn ensure_few_elements(dims: &[Dimension]) -> MatchResult {
    ensure(count(dims) <= MAX_ELEMENTS, "its vectors have too many elements to list")
}

/// Each position in these dimensions, in row-major order. With no dimensions there is one, which is empty.
pub(crate) fn positions(dims: &[Dimension]) -> impl Iterator<Item = Shape> {
    (0..count(dims)).map(|number| position_of(number, dims))
}

/// The position that has `number` others before it.
pub(super) fn position_of(mut number: i64, dims: &[Dimension]) -> Shape {
    let mut position = Shape::from_elem(0, dims.len());
    for (index, dim) in position.iter_mut().zip(dims).rev() {
        (*index, number) = (number % dim.size, number / dim.size);
    }
    position
}

/// How many positions come before this one, which may leave out the last dimensions.
pub(super) fn number_of(position: &[i64], dims: &[Dimension]) -> i64 {
    position.iter().zip(dims).fold(0, |number, (index, dim)| number * dim.size + index)
}

pub(super) fn vector_type(ctx: &Context, dims: &[Dimension], element: Type) -> Type {
    Vector { dims: dims.into(), element }.intern(ctx)
}

pub(super) fn result_of(rewriter: &Rewriter<'_>, op: Op) -> Vector {
    Vector::of(rewriter, rewriter.result(op, 0))
}

pub(super) fn replace(rewriter: &mut Rewriter<'_>, op: Op, value: Value) -> MatchResult {
    rewriter.replace_op(op, &[value]);
    Ok(())
}

/// What lies at a position. At the empty one that is the value itself, or the element of a vector with no dimensions.
pub(super) fn extract(rewriter: &mut Rewriter<'_>, source: Value, position: &[i64]) -> Value {
    let is_0d = Vector::new(rewriter.ctx(), rewriter.ty(source)).is_some_and(|it| it.rank() == 0);
    if position.is_empty() && !is_0d { source } else { vector::extract(rewriter, source, position) }
}

pub(super) fn insert(rewriter: &mut Rewriter<'_>, part: Value, whole: Value, position: &[i64]) -> Value {
    let ty = rewriter.ty(whole);
    if rewriter.ty(part) == ty {
        return part;
    }
    let position: MixedList = position.iter().copied().collect();
    vector::Insert::build(rewriter, part, whole, &position).result(ty).value()
}

/// A vector of the parts that `part` builds for each position in its first `depth` dimensions.
pub(super) fn assemble(
    rewriter: &mut Rewriter<'_>,
    whole: &Vector,
    depth: usize,
    mut part: impl FnMut(&mut Rewriter<'_>, &[i64]) -> Value,
) -> Value {
    if depth == 0 && whole.rank() > 0 {
        return part(rewriter, &[]);
    }
    // Scalars go into a row first, since LLVM would take the row out and put it back for each.
    let outer_depth = if depth == whole.rank() && depth > 1 { depth - 1 } else { depth };
    let (outer, inner) = whole.dims.split_at(outer_depth);
    let mut result = poison(rewriter, &whole.dims, whole.element);
    for position in positions(outer) {
        let value = if outer_depth == depth {
            part(rewriter, &position)
        } else {
            let empty = poison(rewriter, inner, whole.element);
            (0..inner[0].size).fold(empty, |row, index| {
                let element = part(rewriter, &[&position[..], &[index]].concat());
                insert(rewriter, element, row, &[index])
            })
        };
        result = insert(rewriter, value, result, &position);
    }
    result
}

pub(super) fn poison(rewriter: &mut Rewriter<'_>, dims: &[Dimension], element: Type) -> Value {
    let ty = vector_type(rewriter.ctx(), dims, element);
    ub::poison(rewriter, ty)
}

/// A mask whose elements are all the same.
pub(super) fn uniform(rewriter: &mut Rewriter<'_>, dims: &[Dimension], is_set: bool) -> Value {
    let ty = vector_type(rewriter.ctx(), dims, Type::I1);
    arith::int_constant(rewriter, ty, is_set.into())
}

/// A scalar or a vector, repeated to these dimensions.
pub(super) fn broadcast(rewriter: &mut Rewriter<'_>, source: Value, dims: &[Dimension]) -> Value {
    let ty = vector_type(rewriter.ctx(), dims, Vector::of(rewriter, source).element);
    if ty == rewriter.ty(source) {
        source
    } else {
        vector::Broadcast::build(rewriter, source).result(ty).value()
    }
}

pub(super) fn reshape(rewriter: &mut Rewriter<'_>, source: Value, dims: &[Dimension]) -> Value {
    let ty = vector_type(rewriter.ctx(), dims, Vector::of(rewriter, source).element);
    if ty == rewriter.ty(source) {
        source
    } else {
        vector::ShapeCast::build(rewriter, source).result(ty).value()
    }
}

/// The vector whose dimension `i` is dimension `order[i]` of the source.
pub(super) fn transpose(rewriter: &mut Rewriter<'_>, source: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return source;
    }
    let from = Vector::of(rewriter, source);
    let dims: Dimensions = order.iter().map(|&dimension| from.dims[dimension]).collect();
    let ty = vector_type(rewriter.ctx(), &dims, from.element);
    let permutation: Shape = order.iter().map(|&dimension| dimension as i64).collect();
    vector::Transpose::build(rewriter, source, permutation).result(ty).value()
}

/// A row of the elements that `picks` numbers, in two rows laid end to end.
pub(super) fn shuffle(
    rewriter: &mut Rewriter<'_>,
    [first, second]: [Value; 2],
    picks: impl IntoIterator<Item = i64>,
) -> Value {
    let picks: Shape = picks.into_iter().collect();
    let (dims, element) = ([Dimension::fixed(picks.len() as i64)], Vector::of(rewriter, first).element);
    let ty = vector_type(rewriter.ctx(), &dims, element);
    vector::Shuffle::build(rewriter, first, second, picks).result(ty).value()
}

/// The size of a dimension on the machine that runs the code.
pub(super) fn length(rewriter: &mut Rewriter<'_>, dim: Dimension) -> Value {
    let size = arith::index_constant(rewriter, dim.size);
    if !dim.is_scalable {
        return size;
    }
    let scale = vector::VScale::build(rewriter).result(Type::INDEX).value();
    arith::binary(rewriter, arith::MULI, scale, size)
}

/// The parts of a vector at positions of one length, each of which is extracted once.
pub(super) struct Parts {
    whole: Value,
    dims: Dimensions,
    extracted: Vec<Option<Value>>,
}

impl Parts {
    pub(super) fn new(rewriter: &Rewriter<'_>, whole: Value, depth: usize) -> Self {
        let mut dims = Vector::of(rewriter, whole).dims;
        dims.truncate(depth);
        Self { whole, extracted: vec![None; count(&dims) as usize], dims }
    }

    /// What lies at a position, which may be longer than the depth.
    pub(super) fn at(&mut self, rewriter: &mut Rewriter<'_>, position: &[i64]) -> Value {
        let (outer, inner) = position.split_at(self.dims.len());
        let known = &mut self.extracted[number_of(outer, &self.dims) as usize];
        let part = *known.get_or_insert_with(|| extract(rewriter, self.whole, outer));
        extract(rewriter, part, inner)
    }
}

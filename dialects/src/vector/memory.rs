//! Loads and stores of neighbouring elements of a memref, with and without masks.

use isopass_ir::def::{AttrConstraint, Effects, TypeConstraint, Verdict};
use isopass_ir::{
    Body, Context, Fold, MatchResult, Op, OpRef, Operands, Pattern, Rewriter, Type, Value, ensure, ops,
};

use super::types::{ALIGNMENT, MEMREF, NON_0D, NON_0D_MASK, VECTOR, Vector, is_vector_with};
use super::uniform_mask;
use crate::memref;
use crate::tensor::replace_by;

const FIXED_MASK: TypeConstraint = TypeConstraint::new("a vector of i1 with fixed dimensions", |ctx, ty| {
    is_vector_with(ctx, ty, |scalable, element| {
        !scalable.is_empty() && !scalable.contains(&true) && element == Type::I1
    })
});

ops! {
    /// Reads a vector from a memref.
    pub op Load = "vector.load" {
        operand base: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        optional_prop nontemporal as bool: AttrConstraint::BOOL = "false";
        optional_prop alignment as i64: ALIGNMENT;
        result result: VECTOR;
        .effect_on("base", Effects::READ)
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
        .verify(|load| check_plain_access(&load, load.base(), load.indices(), load.result()))
        .fold(|load, _| skip_cast_for(&load, Load::BASE, load.result()))
    }

    /// Writes a vector to a memref.
    pub op Store = "vector.store" {
        operand valueToStore: VECTOR;
        operand base: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        optional_prop nontemporal as bool: AttrConstraint::BOOL = "false";
        optional_prop alignment as i64: ALIGNMENT;
        .effect_on("base", Effects::WRITE)
        .format("$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)")
        .verify(|store| check_plain_access(&store, store.base(), store.indices(), store.value_to_store()))
        .fold(|store, _| skip_cast_for(&store, Store::BASE, store.value_to_store()))
    }

    /// A load that takes the elements which its mask leaves out from another vector.
    pub family LoadWithMask {
        operand base: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        operand mask: NON_0D_MASK;
        operand pass_thru: NON_0D;
        optional_prop alignment as i64: ALIGNMENT;
        result result: NON_0D;
        .same_types(["pass_thru", "result"])
        .effect_on("base", Effects::READ)
        .format(
            "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` \
             type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        )
        .verify(|load| check_base(&load, load.base(), load.indices(), load.result()))
    }

    /// Reads the elements that a mask sets, each from its own place.
    pub op MaskedLoad = "vector.maskedload": LoadWithMask {
        .verify(|load| check_same_shape(&load, load.mask(), load.result(), "mask"))
        .fold(|load, _| skip_cast_for(&load, LoadWithMask::BASE, load.result()))
        .pattern(Pattern::new("MaskedLoadFolder", drop_load_mask))
    }

    /// Reads as many neighbouring elements as a mask sets, and spreads them over those places.
    pub op ExpandLoad = "vector.expandload": LoadWithMask {
        .constrain(&["mask"], FIXED_MASK)
        .verify(|load| check_same_length(&load, load.mask(), load.result()))
        .pattern(Pattern::new("ExpandLoadFolder", drop_load_mask))
    }

    /// A store of the elements that a mask sets.
    pub family StoreWithMask {
        operand base: MEMREF;
        variadic_operand indices: TypeConstraint::INDEX;
        operand mask: NON_0D_MASK;
        operand valueToStore: NON_0D;
        optional_prop alignment as i64: ALIGNMENT;
        .effect_on("base", Effects::WRITE)
        .format(
            "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:` \
             type($base) `,` type($mask) `,` type($valueToStore)",
        )
        .verify(|store| check_base(&store, store.base(), store.indices(), store.value_to_store()))
    }

    /// Writes the elements that a mask sets, each to its own place.
    pub op MaskedStore = "vector.maskedstore": StoreWithMask {
        .verify(|store| check_same_shape(&store, store.mask(), store.value_to_store(), "mask"))
        .fold(|store, _| skip_cast_for(&store, StoreWithMask::BASE, store.value_to_store()))
        .pattern(Pattern::new("MaskedStoreFolder", drop_store_mask))
    }

    /// Writes the elements that a mask sets next to each other.
    pub op CompressStore = "vector.compressstore": StoreWithMask {
        .constrain(&["mask"], FIXED_MASK)
        .verify(|store| check_same_length(&store, store.mask(), store.value_to_store()))
        .pattern(Pattern::new("CompressStoreFolder", drop_store_mask))
    }
}

/// Checks that there is an index for each dimension of a memref or tensor.
pub(super) fn check_indices(op: &OpRef<'_>, base: Value, indices: Operands<'_>) -> Verdict {
    let (rank, given) = (op.ctx().shape(op.type_of(base)).map_or(0, <[i64]>::len), indices.len());
    op.require(rank == given, format_args!("has {given} indices for a base of rank {rank}"))
}

/// Checks the indices, and that the base and the vector have one element type.
pub(super) fn check_base(op: &OpRef<'_>, base: Value, indices: Operands<'_>, vector: Value) -> Verdict {
    super::types::check_same_element(op, base, vector)?;
    check_indices(op, base, indices)
}

pub(super) fn check_same_shape(op: &OpRef<'_>, operand: Value, vector: Value, name: &str) -> Verdict {
    let shape = |value| op.ctx().shape(op.type_of(value));
    op.require(
        shape(operand) == shape(vector),
        format_args!("needs its {name} to have the shape of its vector"),
    )
}

fn check_same_length(op: &OpRef<'_>, mask: Value, vector: Value) -> Verdict {
    let length = |value| Vector::of(op.body, value).dims[0].size;
    op.require(length(mask) == length(vector), "needs its mask to have the length of its vector")
}

fn check_plain_access(op: &OpRef<'_>, base: Value, indices: Operands<'_>, vector: Value) -> Verdict {
    check_indices(op, base, indices)?;
    obstacle(op.body, base, vector).map_or(Ok(()), |problem| Err(op.error(problem)))
}

/// Why a `load` or a `store` cannot move this vector from or to this memref.
fn obstacle(body: &Body, base: Value, vector: Value) -> Option<&'static str> {
    let (memref, parts) = (memref::Ranked::of(body, base), Vector::of(body, vector));
    if memref.element != parts.element && memref.element != body.ty(vector) {
        Some("needs a memref of its vector's elements, or of such vectors")
    } else if memref.shape.len() < parts.rank() {
        Some("has a vector with more dimensions than its memref")
    } else if parts.fixed_count() != Some(1) && !has_unit_stride(body.ctx(), body.ty(base)) {
        Some("needs a memref whose last dimension has a stride of 1")
    } else {
        None
    }
}

/// Whether the type is a memref in whose last dimension the elements are neighbours.
pub(super) fn has_unit_stride(ctx: &Context, ty: Type) -> bool {
    let Some(memref) = memref::Ranked::new(ctx, ty) else { return false };
    memref.layout.is_none()
        || ctx.strides_and_offset(ty).is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1))
}

/// The ranked memref that a value is a cast of.
pub(super) fn uncast(body: &Body, base: Value) -> Option<Value> {
    let source = memref::Cast::defining(body, base)?.source();
    memref::Ranked::new(body.ctx(), body.ty(source)).filter(|_| source != base).map(|_| source)
}

/// The fold that has the base bypass a cast, unless only the cast says that the elements are neighbours.
fn skip_cast_for(op: &OpRef<'_>, base_number: usize, vector: Value) -> Fold {
    let is_single = || Vector::of(op.body, vector).fixed_count() == Some(1);
    match uncast(op.body, op.body.operand(op.op, base_number)) {
        Some(source) if has_unit_stride(op.ctx(), op.type_of(source)) || is_single() => {
            Fold::update(move |body, op| body.set_operand(op, base_number, source))
        }
        _ => Fold::Unchanged,
    }
}

pub(super) const MIXED_MASK: &str = "the mask may set some elements and not others";

fn drop_load_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let load = LoadWithMask::new(rewriter, op);
    let (base, indices, pass_thru) = (load.base(), load.indices().to_vec(), load.pass_thru());
    if !uniform_mask(rewriter, load.mask()).ok_or(MIXED_MASK)? {
        return replace_by(rewriter, op, pass_thru);
    }
    ensure(obstacle(rewriter, base, pass_thru).is_none(), "a plain load cannot read this memref")?;
    let ty = rewriter.ty(pass_thru);
    Load::build(rewriter, base, &indices).result(ty).replace(op);
    Ok(())
}

fn drop_store_mask(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let store = StoreWithMask::new(rewriter, op);
    let (base, indices, value) = (store.base(), store.indices().to_vec(), store.value_to_store());
    if uniform_mask(rewriter, store.mask()).ok_or(MIXED_MASK)? {
        ensure(obstacle(rewriter, base, value).is_none(), "a plain store cannot write this memref")?;
        Store::build(rewriter, value, base, &indices).finish();
    }
    rewriter.erase_op(op);
    Ok(())
}

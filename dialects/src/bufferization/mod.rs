//! The `bufferization` dialect: the ops that stand between tensors and the buffers that will hold them.

mod alloc_tensor;
mod boundary;
mod clone;
mod dealloc;
mod materialize;

use isopass_ir::def::{Dialect, TypeConstraint};
use isopass_ir::{Context, Pattern, Type, TypeKind};

pub use alloc_tensor::{AllocTensor, DeallocTensor};
pub use boundary::{ToBuffer, ToTensor, cast_or_copy};
pub(crate) use boundary::{memref_dim_pattern, memref_load_pattern};
pub use clone::CloneBuffer;
pub use dealloc::Dealloc;
pub use materialize::MaterializeInDestination;

const MEMREF: TypeConstraint = TypeConstraint::new("a memref", is_memref);

/// The dialect's definition. Its patterns make ops of [`crate::arith`], [`crate::memref`] and [`crate::tensor`], so
/// register those too.
pub fn dialect() -> Dialect {
    Dialect::new("bufferization")
        .ops([AllocTensor::definition(), DeallocTensor::definition(), MaterializeInDestination::definition()])
        .ops([
            ToBuffer::definition(),
            ToTensor::definition(),
            CloneBuffer::definition(),
            Dealloc::definition(),
        ])
        .inlinable()
}

/// The patterns of `tensor.dim` that look through this dialect's ops.
pub(crate) fn tensor_dim_patterns() -> [Pattern; 2] {
    [alloc_tensor::tensor_dim_pattern(), boundary::tensor_dim_pattern()]
}

fn is_memref(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
}

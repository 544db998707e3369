//! Types and attributes that are kept as text.

use super::{Attr, Type};
use crate::Ident;
use crate::intern::Marks;

/// The text of a dialect's type or attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Opaque {
    dialect: Ident,
    data: Box<[u8]>,
    /// What the text refers to, each with the offset in `data` where it belongs. Alias names and `distinct`
    /// ids change when a module is printed, so they are cut out of the text.
    pub(crate) references: Box<[(usize, Reference)]>,
}

/// Something outside an [`Opaque`] that its text needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Reference {
    Type(Type),
    Attr(Attr),
    /// The text keeps the resource's name.
    Resource(Ident),
}

impl Opaque {
    /// `dialect.data`, where `data` is a name and perhaps `<...>`, and refers to no alias.
    pub fn new(dialect: Ident, data: &[u8]) -> Self {
        Self { dialect, data: data.into(), references: Box::default() }
    }

    /// The dialect's name.
    pub fn dialect(&self) -> Ident {
        self.dialect
    }

    /// What follows the dialect's name, such as `op<"scf.for">`, without its aliases and `distinct` ids.
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    pub(crate) fn is_contextual(&self) -> bool {
        !self.references.is_empty()
    }

    pub(crate) fn marks(&self) -> Marks {
        let own = if self.data.contains(&b'@') { Marks::REFERRING } else { Marks::empty() };
        let of_references = self.references.iter().map(|(_, reference)| match reference {
            Reference::Type(ty) => Marks::CONTEXTUAL | ty.0.marks(),
            Reference::Attr(attr) => Marks::CONTEXTUAL | attr.0.marks(),
            Reference::Resource(_) => Marks::CONTEXTUAL,
        });
        own | of_references.collect()
    }
}

/// Whether mlir-opt 22 knows the dialect. It then looks inside the dialect's types and attributes, and takes
/// all others as plain text.
pub fn is_upstream_dialect(name: &[u8]) -> bool {
    const NAMES: &str = "llvm acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf \
        complex dlti emitc func gpu index irdl linalg math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr \
        quant rocdl scf shape shard smt sparse_tensor spirv tensor test tosa transform ub vector wasmssa x86vector \
        xegpu xevm";
    NAMES.as_bytes().split(|&byte| byte == b' ').any(|known| known == name)
}

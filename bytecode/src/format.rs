//! The numbers that MLIR's format fixes.

use isopass_ir::num::FloatFormat;
use isopass_ir::{Context, Signedness, Type, TypeKind};

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";

/// What the name of the producer starts with in the files that are written here.
pub(crate) const OWN_PRODUCER: &str = "isopass";

/// What fills the gap before aligned data.
pub(crate) const PADDING: u8 = 0xCB;

/// The version of the format that is written unless another is asked for.
pub const NEWEST_VERSION: u64 = 6;

/// Whether some bytes start as MLIR bytecode does.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The first version of the format that has each feature.
pub(crate) mod since {
    pub(crate) const DIALECT_VERSIONS: u64 = 1;
    pub(crate) const REGION_SECTIONS: u64 = 2;
    pub(crate) const USE_ORDERS: u64 = 3;
    pub(crate) const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub(crate) const COUNTED_OP_NAMES: u64 = 4;
    pub(crate) const PROPERTIES: u64 = 5;
    pub(crate) const NATIVE_SEGMENTS: u64 = 6;
}

pub(crate) mod section {
    pub(crate) const STRINGS: u8 = 0;
    pub(crate) const DIALECTS: u8 = 1;
    pub(crate) const VALUES: u8 = 2;
    pub(crate) const VALUE_SIZES: u8 = 3;
    pub(crate) const OPS: u8 = 4;
    pub(crate) const RESOURCES: u8 = 5;
    pub(crate) const RESOURCE_SIZES: u8 = 6;
    pub(crate) const DIALECT_VERSION: u8 = 7;
    pub(crate) const PROPERTIES: u8 = 8;
    pub(crate) const COUNT: usize = 9;
    /// Set in the id of a section whose data is aligned.
    pub(crate) const IS_ALIGNED: u8 = 0x80;
}

/// The bits that say which parts of an op follow.
pub(crate) mod has {
    pub(crate) const ATTRS: u8 = 1;
    pub(crate) const RESULTS: u8 = 1 << 1;
    pub(crate) const OPERANDS: u8 = 1 << 2;
    pub(crate) const SUCCESSORS: u8 = 1 << 3;
    pub(crate) const REGIONS: u8 = 1 << 4;
    pub(crate) const USE_ORDERS: u8 = 1 << 5;
    pub(crate) const PROPERTIES: u8 = 1 << 6;
}

pub(crate) mod resource_kind {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

/// What the encoding of each builtin attribute starts with.
pub(crate) mod attr_code {
    pub(crate) const ARRAY: u64 = 0;
    pub(crate) const DICTIONARY: u64 = 1;
    pub(crate) const STRING: u64 = 2;
    pub(crate) const TYPED_STRING: u64 = 3;
    pub(crate) const FLAT_SYMBOL: u64 = 4;
    pub(crate) const NESTED_SYMBOL: u64 = 5;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const UNIT: u64 = 7;
    pub(crate) const INTEGER: u64 = 8;
    pub(crate) const FLOAT: u64 = 9;
    pub(crate) const CALL_SITE: u64 = 10;
    pub(crate) const FILE_POSITION: u64 = 11;
    pub(crate) const FUSED: u64 = 12;
    pub(crate) const FUSED_WITH_METADATA: u64 = 13;
    pub(crate) const NAMED_LOCATION: u64 = 14;
    pub(crate) const UNKNOWN_LOCATION: u64 = 15;
    pub(crate) const DENSE_RESOURCE: u64 = 16;
    pub(crate) const DENSE_ARRAY: u64 = 17;
    pub(crate) const DENSE_NUMBERS: u64 = 18;
    pub(crate) const DENSE_STRINGS: u64 = 19;
    pub(crate) const SPARSE: u64 = 20;
    pub(crate) const DISTINCT: u64 = 21;
    pub(crate) const FILE_RANGE: u64 = 22;
}

/// What the encoding of each builtin type starts with. Those of floats are in [`FLOAT_CODES`].
pub(crate) mod type_code {
    pub(crate) const INTEGER: u64 = 0;
    pub(crate) const INDEX: u64 = 1;
    pub(crate) const FUNCTION: u64 = 2;
    pub(crate) const COMPLEX: u64 = 9;
    pub(crate) const MEMREF: u64 = 10;
    pub(crate) const MEMREF_IN_SPACE: u64 = 11;
    pub(crate) const NONE: u64 = 12;
    pub(crate) const TENSOR: u64 = 13;
    pub(crate) const ENCODED_TENSOR: u64 = 14;
    pub(crate) const TUPLE: u64 = 15;
    pub(crate) const UNRANKED_MEMREF: u64 = 16;
    pub(crate) const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub(crate) const UNRANKED_TENSOR: u64 = 18;
    pub(crate) const VECTOR: u64 = 19;
    pub(crate) const SCALABLE_VECTOR: u64 = 20;
}

/// The other float types are text.
pub(crate) const FLOAT_CODES: [(u64, FloatFormat); 6] = [
    (3, FloatFormat::BF16),
    (4, FloatFormat::F16),
    (5, FloatFormat::F32),
    (6, FloatFormat::F64),
    (7, FloatFormat::F80),
    (8, FloatFormat::F128),
];

/// By the number in the two low bits of an integer type's encoding.
pub(crate) const SIGNEDNESS: [Signedness; 3] =
    [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];

/// The width of a shaped type's elements if they are integers. Those of one bit are stored eight to a byte.
pub(crate) fn element_width(ctx: &Context, shaped: Type) -> Option<u32> {
    match ctx.type_kind(ctx.element_type(shaped)?) {
        TypeKind::Integer { width, .. } => Some(*width),
        _ => None,
    }
}

//! The dialect's enumerations, and the constraints on its properties.

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, EnumDef};
use isopass_ir::{AffineMap, Attr, AttrKind, Context, keywords};

use super::IndexingMaps;

pub(super) const ITERATOR_TYPE: &str = "linalg.iterator_type";
pub(super) const CONVERSION: &str = "linalg.type_fn";
pub(super) const FUNCTION: &str = "linalg.elementwise_kind";

pub(super) const MAPS: AttrConstraint = AttrConstraint::new("an array of affine maps", |ctx, attr| {
    ctx.as_array(attr).is_some_and(|maps| maps.iter().all(|&map| ctx.as_affine_map(map).is_some()))
});
pub(super) const ITERATOR_TYPES: AttrConstraint =
    AttrConstraint::new("an array of iterator types", |ctx, attr| {
        let is_iterator_type = |&entry: &Attr| match ctx.attr_kind(entry) {
            AttrKind::Enum { id, .. } => ctx.enum_def(*id).name() == ITERATOR_TYPE,
            _ => false,
        };
        ctx.as_array(attr).is_some_and(|entries| entries.iter().all(is_iterator_type))
    });

keywords! {
    /// What the iterations of one loop have to do with each other.
    pub enum IteratorType {
        /// They write different elements.
        Parallel = 0 => "parallel",
        /// They update the same elements.
        Reduction = 1 => "reduction",
    }
}

keywords! {
    /// How a named op reads an integer that it converts.
    pub enum Conversion {
        Signed = 0 => "cast_signed",
        Unsigned = 1 => "cast_unsigned",
    }
}

keywords! {
    /// A function of one, two or three numbers.
    pub enum Function {
        Exp = 0 => "exp",
        Log = 1 => "log",
        Abs = 2 => "abs",
        Ceil = 3 => "ceil",
        Floor = 4 => "floor",
        NegF = 5 => "negf",
        Reciprocal = 6 => "reciprocal",
        Round = 7 => "round",
        Sqrt = 8 => "sqrt",
        Rsqrt = 9 => "rsqrt",
        Square = 10 => "square",
        Tanh = 11 => "tanh",
        Erf = 12 => "erf",
        Add = 13 => "add",
        Sub = 14 => "sub",
        Mul = 15 => "mul",
        Div = 16 => "div",
        DivUnsigned = 17 => "div_unsigned",
        MaxSigned = 18 => "max_signed",
        MinSigned = 19 => "min_signed",
        MaxUnsigned = 20 => "max_unsigned",
        MinUnsigned = 21 => "min_unsigned",
        PowF = 22 => "powf",
        Select = 23 => "select",
    }
}

keywords! {
    /// The sizes of an output tile and of the filter in a Winograd convolution.
    pub enum WinogradSize {
        Tile2Filter3 = 0 => "F_2_3",
        Tile4Filter3 = 1 => "F_4_3",
        Tile2Filter5 = 2 => "F_2_5",
    }
}

impl Function {
    const UNARY: Range<u64> = Self::Exp as u64..Self::Add as u64;
    const BINARY: Range<u64> = Self::Add as u64..Self::Select as u64;
    const TERNARY: Range<u64> = Self::Select as u64..Self::Select as u64 + 1;

    /// How many numbers it takes.
    pub const fn arity(self) -> usize {
        match self as u64 {
            number if number < Self::BINARY.start => 1,
            number if number < Self::TERNARY.start => 2,
            _ => 3,
        }
    }
}

pub(super) fn enumerations() -> [EnumDef; 6] {
    let some_functions = |name: &'static str, numbers: Range<u64>| {
        EnumDef::new(name, numbers.filter_map(Function::from_number).map(Function::keyword).zip(0..))
    };
    [
        IteratorType::cases(ITERATOR_TYPE),
        Conversion::cases(CONVERSION),
        Function::cases(FUNCTION),
        some_functions("linalg.unary_fn", Function::UNARY),
        some_functions("linalg.binary_fn", Function::BINARY),
        some_functions("linalg.ternary_fn", Function::TERNARY),
    ]
}

/// The value of an `iterator_types` property.
pub fn iterator_types_attr(ctx: &Context, types: &[IteratorType]) -> Attr {
    let id = ctx.enum_id(ITERATOR_TYPE).expect("the dialect is registered");
    let entry = |&ty: &IteratorType| ctx.intern_attr(AttrKind::Enum { id, value: ty as u64 });
    ctx.intern_attr(AttrKind::Array(types.iter().map(entry).collect()))
}

/// The value of an `indexing_maps` property.
pub fn maps_attr(ctx: &Context, maps: impl IntoIterator<Item = AffineMap>) -> Attr {
    ctx.intern_attr(AttrKind::Array(maps.into_iter().map(|map| ctx.affine_map_attr(map)).collect()))
}

/// The maps in an `indexing_maps` property.
#[inline]
pub(super) fn maps_in(ctx: &Context, attr: Attr) -> IndexingMaps<'_> {
    ctx.as_array(attr).unwrap_or_default().iter().filter_map(|&map| ctx.as_affine_map(map)).collect()
}

/// The context's copy of a map.
pub(super) fn interned(ctx: &Context, map: AffineMap) -> &AffineMap {
    ctx.as_affine_map(ctx.affine_map_attr(map)).expect("the attribute was made of a map")
}

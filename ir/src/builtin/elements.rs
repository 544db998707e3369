//! Dense arrays and dense elements.

use smallvec::SmallVec;

use super::{Attr, AttrKind, Signedness, Type, TypeKind};
use crate::num::{Float, FloatFormat, Int};
use crate::{Context, Ident};

/// `array<i32: 1, 2>`: scalars with no shape.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseArray {
    pub(crate) element: Type,
    /// Little-endian, in whole bytes for each element.
    pub(crate) bytes: SmallVec<[u8; 32]>,
}

impl DenseArray {
    /// An array with these [bytes](Self::bytes), if they hold whole values of an integer or float type.
    pub fn from_bytes(ctx: &Context, element: Type, bytes: &[u8]) -> Option<Self> {
        let scalar = Scalar::of(ctx, element)?;
        let mut bytes = SmallVec::from_slice(bytes);
        scalar.clear_padding(&mut bytes);
        bytes.len().is_multiple_of(scalar.size()).then_some(Self { element, bytes })
    }

    /// The elements: little-endian, in whole bytes each.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The type of the elements.
    pub fn element_type(&self) -> Type {
        self.element
    }

    /// The elements, if they are integers.
    pub fn ints(&self, ctx: &Context) -> Option<Vec<Int>> {
        Scalar::of(ctx, self.element)?.ints(&self.bytes)
    }

    /// The elements, if they are floats.
    pub fn floats(&self, ctx: &Context) -> Option<Vec<Float>> {
        Scalar::of(ctx, self.element)?.floats(&self.bytes)
    }
}

/// `dense<[1, 2]> : tensor<2xi32>`. Equal elements are always stored as a splat.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements {
    ty: Type,
    splat: bool,
    pub(crate) stored: Stored,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Stored {
    /// Little-endian, in whole bytes for each scalar, with zeros for padding.
    Numbers(Box<[u8]>),
    /// The elements of any type that is not a number.
    Strings(Box<[Ident]>),
}

impl DenseElements {
    /// Elements with these [bytes](Self::bytes), if they are one number or all those of a statically shaped type.
    pub fn from_bytes(ctx: &Context, ty: Type, mut bytes: Vec<u8>) -> Option<Self> {
        let (layout, count) = (ElementLayout::of(ctx, ty)?, ctx.element_count(ty)?);
        let size = layout.size();
        layout.scalar.clear_padding(&mut bytes);
        let fills = bytes.len() == size || count.checked_mul(size as u64) == Some(bytes.len() as u64);
        fills.then(|| Self::of_numbers(ty, size, bytes))
    }

    /// The stored numbers, one for a splat: little-endian, in whole bytes for each scalar.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Stored::Numbers(bytes) = &self.stored { Some(bytes) } else { None }
    }

    /// Elements with these strings, if they are one or all those of a statically shaped type of no numbers.
    pub fn from_strings(ctx: &Context, ty: Type, strings: Vec<Ident>) -> Option<Self> {
        let count = ctx.element_count(ty).filter(|_| ElementLayout::of(ctx, ty).is_none())?;
        (strings.len() == 1 || strings.len() as u64 == count).then(|| Self::of_strings(ty, strings))
    }

    /// The stored strings, one for a splat, if the elements are not numbers.
    pub fn strings(&self) -> Option<&[Ident]> {
        if let Stored::Strings(strings) = &self.stored { Some(strings) } else { None }
    }

    /// All elements or one, of `size` bytes each.
    pub(crate) fn of_numbers(ty: Type, size: usize, bytes: Vec<u8>) -> Self {
        let (splat, bytes) = collapse(bytes, size);
        Self { ty, splat, stored: Stored::Numbers(bytes) }
    }

    /// All elements or one.
    pub(crate) fn of_strings(ty: Type, strings: Vec<Ident>) -> Self {
        let (splat, strings) = collapse(strings, 1);
        Self { ty, splat, stored: Stored::Strings(strings) }
    }

    /// The vector, tensor or memref type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.splat
    }

    /// The stored elements, one for a splat, if they are integers or indices.
    pub fn ints(&self, ctx: &Context) -> Option<Vec<Int>> {
        let Stored::Numbers(bytes) = &self.stored else { return None };
        Scalar::of(ctx, ctx.element_type(self.ty)?)?.ints(bytes)
    }

    /// One element as an attribute, if it is an integer, an index or a float.
    pub fn element(&self, ctx: &Context, index: usize) -> Option<Attr> {
        let (ty, size) = (ctx.element_type(self.ty)?, ElementLayout::of(ctx, self.ty)?.size());
        let bytes = self.bytes()?.chunks_exact(size.max(1)).nth(if self.splat { 0 } else { index })?;
        let scalar = Scalar::of(ctx, ty)?;
        match scalar.ints(bytes) {
            Some(mut ints) => Some(ctx.int_attr(ty, ints.pop()?)),
            None => Some(ctx.float_attr(scalar.floats(bytes)?.pop()?)),
        }
    }

    /// The stored elements, one for a splat, if they are floats.
    pub fn floats(&self, ctx: &Context) -> Option<Vec<Float>> {
        let Stored::Numbers(bytes) = &self.stored else { return None };
        Scalar::of(ctx, ctx.element_type(self.ty)?)?.floats(bytes)
    }
}

/// Keeps only the first `period` items if the rest repeats them, and says whether it does.
fn collapse<T: PartialEq>(mut items: Vec<T>, period: usize) -> (bool, Box<[T]>) {
    let repeats = items.len() >= period && items[period..] == items[..items.len() - period];
    if repeats {
        items.truncate(period);
    }
    (repeats, items.into())
}

/// An integer, index or float type.
#[derive(Clone, Copy)]
pub(crate) enum Scalar {
    Int { width: u32, signedness: Signedness },
    Float(FloatFormat),
}

impl Scalar {
    #[inline]
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<Self> {
        match *ctx.type_kind(ty) {
            TypeKind::Integer { width, signedness } => Some(Self::Int { width, signedness }),
            TypeKind::Index => Some(Self::Int { width: 64, signedness: Signedness::Signed }),
            TypeKind::Float(format) => Some(Self::Float(format)),
            _ => None,
        }
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Int { width, .. } => width,
            Self::Float(format) => format.width(),
        }
    }

    /// How many bytes store one value. Even `i0` has one, so that values can be counted.
    pub(crate) fn size(self) -> usize {
        self.width().div_ceil(8).max(1) as usize
    }

    /// Zeroes the bits above each value's width.
    fn clear_padding(self, bytes: &mut [u8]) {
        let (size, spare) = (self.size(), self.size() as u32 * 8 - self.width());
        if spare > 0 {
            bytes.chunks_exact_mut(size).for_each(|value| value[size - 1] &= (0xff_u16 >> spare) as u8);
        }
    }

    pub(crate) fn store_int(value: &Int, into: &mut Vec<u8>) {
        if value.width() == 0 { into.push(0) } else { value.write_le_bytes(into) }
    }

    pub(crate) fn store_float(value: Float, into: &mut Vec<u8>) {
        into.extend_from_slice(&value.bits().to_le_bytes()[..Self::Float(value.format()).size()]);
    }

    pub(crate) fn load_float(format: FloatFormat, bytes: &[u8]) -> Float {
        let mut bits = [0; 16];
        bits[..bytes.len()].copy_from_slice(bytes);
        Float::from_bits(format, u128::from_le_bytes(bits))
    }

    fn ints(self, bytes: &[u8]) -> Option<Vec<Int>> {
        let Self::Int { width, .. } = self else { return None };
        Some(bytes.chunks(self.size()).map(|value| Int::from_le_bytes(width, value)).collect())
    }

    fn floats(self, bytes: &[u8]) -> Option<Vec<Float>> {
        let Self::Float(format) = self else { return None };
        Some(bytes.chunks(self.size()).map(|value| Self::load_float(format, value)).collect())
    }
}

/// How one dense element is stored: as a scalar, or as two for a complex number.
#[derive(Clone, Copy)]
pub(crate) struct ElementLayout {
    pub(crate) scalar: Scalar,
    pub(crate) complex: bool,
}

impl ElementLayout {
    /// The layout of a shaped type's elements, if they are numbers.
    pub(crate) fn of(ctx: &Context, shaped: Type) -> Option<Self> {
        let element = ctx.element_type(shaped)?;
        Some(match *ctx.type_kind(element) {
            TypeKind::Complex(part) => Self { scalar: Scalar::of(ctx, part)?, complex: true },
            _ => Self { scalar: Scalar::of(ctx, element)?, complex: false },
        })
    }

    pub(crate) fn size(self) -> usize {
        self.scalar.size() << usize::from(self.complex)
    }

    /// Whether the hex form has eight elements in each byte.
    pub(crate) fn packs_bits(self) -> bool {
        self.scalar.width() == 1 && !self.complex
    }
}

/// Making and inspecting dense arrays and dense elements.
impl Context {
    /// `array<i32: values>`
    pub fn i32_array_attr(&self, values: &[i32]) -> Attr {
        self.dense_array_of(Type::I32, values.iter().map(|value| value.to_le_bytes()))
    }

    /// `array<i64: values>`
    pub fn i64_array_attr(&self, values: &[i64]) -> Attr {
        self.dense_array_of(Type::I64, values.iter().map(|value| value.to_le_bytes()))
    }

    #[inline]
    fn dense_array_of<const N: usize>(
        &self,
        element: Type,
        values: impl ExactSizeIterator<Item = [u8; N]>,
    ) -> Attr {
        let mut bytes = SmallVec::from_elem(0, N * values.len());
        bytes.as_chunks_mut::<N>().0.iter_mut().zip(values).for_each(|(place, value)| *place = value);
        self.intern_attr(AttrKind::DenseArray(DenseArray { element, bytes }))
    }

    /// The values of an `array<i32: ...>`.
    #[inline]
    pub fn as_i32_array(&self, attr: Attr) -> Option<impl ExactSizeIterator<Item = i32> + Clone> {
        Some(self.array_bytes(attr, Type::I32)?.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes)))
    }

    /// The values of an `array<i64: ...>`.
    #[inline]
    pub fn as_i64_array(&self, attr: Attr) -> Option<impl ExactSizeIterator<Item = i64> + Clone> {
        Some(self.array_bytes(attr, Type::I64)?.as_chunks().0.iter().map(|bytes| i64::from_le_bytes(*bytes)))
    }

    #[inline]
    fn array_bytes(&self, attr: Attr, element: Type) -> Option<&[u8]> {
        match self.attr_kind(attr) {
            AttrKind::DenseArray(array) if array.element == element => Some(&array.bytes),
            _ => None,
        }
    }

    /// Dense integer elements of a statically shaped type: all of them, or one for a splat.
    pub fn dense_ints_attr(&self, ty: Type, values: &[Int]) -> Attr {
        let mut bytes = Vec::new();
        values.iter().for_each(|value| Scalar::store_int(value, &mut bytes));
        self.dense_numbers_attr(ty, bytes)
    }

    /// Dense float elements of a statically shaped type: all of them, or one for a splat.
    pub fn dense_floats_attr(&self, ty: Type, values: &[Float]) -> Attr {
        let mut bytes = Vec::new();
        values.iter().for_each(|&value| Scalar::store_float(value, &mut bytes));
        self.dense_numbers_attr(ty, bytes)
    }

    #[track_caller]
    fn dense_numbers_attr(&self, ty: Type, bytes: Vec<u8>) -> Attr {
        let size = ElementLayout::of(self, ty).expect("not a shaped type of numbers").size();
        let all = self.element_count(ty).and_then(|count| count.checked_mul(size as u64));
        assert!(bytes.len() == size || all == Some(bytes.len() as u64), "the values do not fill the type");
        self.intern_attr(AttrKind::Dense(DenseElements::of_numbers(ty, size, bytes)))
    }

    /// The contents of a `dense<...>`.
    #[inline]
    pub fn as_dense(&self, attr: Attr) -> Option<&DenseElements> {
        match self.attr_kind(attr) {
            AttrKind::Dense(elements) => Some(elements),
            _ => None,
        }
    }
}

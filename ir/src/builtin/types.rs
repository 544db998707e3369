//! Types.

use smallvec::SmallVec;

use super::{Attr, AttrKind, Opaque, Structured};
use crate::Context;
use crate::intern::{Handle, Marks};
use crate::num::FloatFormat;

/// An interned type. Two types of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(crate) Handle);

/// A short list of types.
pub type TypeList = SmallVec<[Type; 4]>;

/// The sizes of a shaped type's dimensions.
pub type Shape = SmallVec<[i64; 4]>;

/// A size, stride or offset that is only known at run time: `?` in text.
pub const DYNAMIC: i64 = i64::MIN;

/// How an integer type reads its top bit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// The structure of a type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant shows its syntax, which names the fields")]
pub enum TypeKind {
    /// `i32`, `si8`, `ui1`
    Integer { width: u32, signedness: Signedness },
    /// `index`
    Index,
    /// `f32`, `bf16`
    Float(FloatFormat),
    /// `none`
    None,
    /// `complex<element>`
    Complex(Type),
    /// `tuple<types>`
    Tuple(TypeList),
    /// `(inputs) -> results`
    Function { inputs: TypeList, results: TypeList },
    /// `vector<2x[4]xelement>`, with one `scalable` flag for each dimension.
    Vector { shape: Shape, scalable: SmallVec<[bool; 8]>, element: Type },
    /// `tensor<shape x element, encoding>`
    Tensor { shape: Shape, element: Type, encoding: Option<Attr> },
    /// `tensor<*xelement>`
    UnrankedTensor { element: Type },
    /// `memref<shape x element, layout, memory_space>`. The identity layout and space 0 are stored as `None`.
    MemRef { shape: Shape, element: Type, layout: Option<Attr>, memory_space: Option<Attr> },
    /// `memref<*xelement, memory_space>`
    UnrankedMemRef { element: Type, memory_space: Option<Attr> },
    /// `!dialect.name<...>` that has a definition.
    Structured(Structured),
    /// `!dialect.name<...>` that has none.
    Opaque(Box<Opaque>),
}

macro_rules! constant_types {
    ($($index:literal $name:ident $text:literal $kind:expr;)*) => {
        impl Type {
    /// A dense index for side tables. It depends on thread timing, so nothing may be ordered by it.
    #[inline]
    pub fn index(self) -> usize {
        self.0.index() as usize
    }

            $(#[doc = concat!("`", $text, "`, in every context.")]
            pub const $name: Type = Type(Handle::new($index, Marks::empty()));)*
        }

        /// The types that are in every context, by index.
        pub(crate) const CONSTANT_TYPES: &[Type] = &[$(Type::$name),*];

        pub(super) fn intern_constants(ctx: &Context) {
            $(assert_eq!(ctx.intern_type($kind), Type::$name);)*
        }
    };
}

constant_types! {
    0 I1 "i1" signless(1);
    1 I8 "i8" signless(8);
    2 I16 "i16" signless(16);
    3 I32 "i32" signless(32);
    4 I64 "i64" signless(64);
    5 INDEX "index" TypeKind::Index;
    6 F16 "f16" TypeKind::Float(FloatFormat::F16);
    7 BF16 "bf16" TypeKind::Float(FloatFormat::BF16);
    8 F32 "f32" TypeKind::Float(FloatFormat::F32);
    9 F64 "f64" TypeKind::Float(FloatFormat::F64);
    10 NONE "none" TypeKind::None;
}

fn signless(width: u32) -> TypeKind {
    TypeKind::Integer { width, signedness: Signedness::Signless }
}

impl Type {
    /// Whether this is `i1`, `i8`, `i16`, `i32` or `i64`: the answer to most questions, with no look-up.
    #[inline]
    pub(crate) fn is_common_int(self) -> bool {
        self.0.index() < Type::INDEX.0.index()
    }

    #[inline]
    pub(crate) fn is_constant(self) -> bool {
        self.0.index() <= Type::NONE.0.index()
    }
}

/// Tuples with more elements than this print through an alias.
pub(crate) const LONGEST_INLINE_TUPLE: usize = 16;

impl TypeKind {
    pub(crate) fn normalized(mut self, ctx: &Context) -> Self {
        if let Self::MemRef { layout, .. } = &mut self {
            layout.take_if(
                |attr| matches!(ctx.attr_kind(*attr), AttrKind::AffineMap(map) if map.is_identity()),
            );
        }
        if let Self::MemRef { memory_space, .. } | Self::UnrankedMemRef { memory_space, .. } = &mut self {
            memory_space.take_if(|attr| ctx.as_int(*attr).is_some_and(|space| space.is_zero()));
        }
        self
    }

    pub(crate) fn marks(&self) -> Marks {
        let all = |types: &[Type]| types.iter().map(|ty| ty.0.marks()).collect::<Marks>();
        let some = |attr: &Option<Attr>| attr.map_or(Marks::empty(), |attr| attr.0.marks());
        match self {
            Self::Integer { .. } | Self::Index | Self::Float(_) | Self::None => Marks::empty(),
            Self::Complex(element) | Self::Vector { element, .. } | Self::UnrankedTensor { element } => {
                element.0.marks()
            }
            Self::Tuple(types) if types.len() > LONGEST_INLINE_TUPLE => Marks::CONTEXTUAL | all(types),
            Self::Tuple(types) => all(types),
            Self::Function { inputs, results } => all(inputs) | all(results),
            Self::Tensor { element, encoding: attr, .. }
            | Self::UnrankedMemRef { element, memory_space: attr } => element.0.marks() | some(attr),
            Self::MemRef { element, layout, memory_space, .. } => {
                element.0.marks() | some(layout) | some(memory_space)
            }
            Self::Structured(structured) => structured.marks,
            Self::Opaque(opaque) => opaque.marks(),
        }
    }
}

/// Making and inspecting types.
impl Context {
    /// The signless integer type of this width.
    #[inline]
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(signless(width)),
        }
    }

    /// The float type of this format.
    pub fn float_type(&self, format: FloatFormat) -> Type {
        self.intern_type(TypeKind::Float(format))
    }

    /// The type `(inputs) -> results`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The inputs and results of a function type.
    pub fn signature(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_kind(ty) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The width of an integer type of any signedness. `index` is not one.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let Some(&width) = [1, 8, 16, 32, 64].get(ty.0.index() as usize) {
            return Some(width);
        }
        match self.type_kind(ty) {
            TypeKind::Integer { width, .. } => Some(*width),
            _ => None,
        }
    }

    /// The width in which constants of an integer type or of `index` (64) are stored.
    #[inline]
    pub fn storage_width(&self, ty: Type) -> Option<u32> {
        if ty == Type::INDEX { Some(64) } else { self.int_width(ty) }
    }

    /// Whether the type is a signless integer.
    #[inline]
    pub fn is_signless_int(&self, ty: Type) -> bool {
        ty.is_common_int()
            || matches!(self.type_kind(ty), TypeKind::Integer { signedness: Signedness::Signless, .. })
    }

    /// The format of a float type.
    #[inline]
    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        match self.type_kind(ty) {
            TypeKind::Float(format) => Some(*format),
            _ => None,
        }
    }

    /// The element type of a vector, tensor or memref.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Option<Type> {
        if ty.is_constant() {
            return None;
        }
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The element type of a vector or tensor, or else the type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        if ty.is_constant() {
            return ty;
        }
        match self.type_kind(ty) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element } => *element,
            _ => ty,
        }
    }

    /// The shape of a vector, ranked tensor or ranked memref.
    pub fn shape(&self, ty: Type) -> Option<&[i64]> {
        match self.type_kind(ty) {
            TypeKind::Vector { shape, .. }
            | TypeKind::Tensor { shape, .. }
            | TypeKind::MemRef { shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// The number of elements of a type whose shape is static, if it fits.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        self.shape(ty)?.iter().try_fold(1u64, |count, &size| count.checked_mul(u64::try_from(size).ok()?))
    }

    /// A shaped type with another element type, or `scalar` itself if `ty` is not shaped.
    #[inline]
    pub fn with_element_type(&self, ty: Type, scalar: Type) -> Type {
        if ty.is_constant() {
            return scalar;
        }
        let mut kind = self.type_kind(ty).clone();
        match &mut kind {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => *element = scalar,
            _ => return scalar,
        }
        self.intern_type(kind)
    }
}

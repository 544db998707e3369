//! What types become.

use std::sync::Arc;

use isopass_dialects::llvm::{self, ArrayType, StructType, VectorShape};
use isopass_ir::def::OpKey;
use isopass_ir::limits::with_stack;
use isopass_ir::{Context, MatchResult, NoMatch, OnceTable, Op, Rewriter, Type, TypeKind, Value};
use isopass_passes::conversion::{ConversionPattern, Converter, TypeConverter};

use super::{MemRefLayout, UnrankedLayout, emit};

pub(super) const MAX_INDEX_WIDTH: u32 = 128;

/// The choices that a lowering makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The width of the integer that `index` becomes.
    pub index_width: u32,
    /// Whether all functions take and return a memref as one pointer.
    pub bare_pointers: bool,
    /// Whether buffers come from `aligned_alloc`, and not from `malloc`.
    pub aligned_alloc: bool,
    /// Whether buffers come from `_mlir_memref_to_llvm_alloc` and its siblings, which the program supplies.
    pub generic_functions: bool,
    /// Whether `log1p(x)` becomes `log(1 + x)`. Otherwise it stays.
    pub approximate_log1p: bool,
    /// Whether a reduction may add or multiply the floats of a vector in any order.
    pub reassociate_reductions: bool,
    /// Whether a vector in a memref is aligned as a whole, and not only as its elements.
    pub vector_alignment: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index_width: 64,
            bare_pointers: false,
            aligned_alloc: false,
            generic_functions: false,
            approximate_log1p: true,
            reassociate_reductions: false,
            vector_alignment: false,
        }
    }
}

/// The LLVM type of each type of one context. It remembers its answers, and clones share them.
///
/// | Type | Becomes |
/// | --- | --- |
/// | `index`, `si8`, `f8E5M2` | A signless integer |
/// | `complex<f32>` | `struct<(f32, f32)>` |
/// | `vector<2x4xf32>`, `vector<f32>` | `array<2 x vector<4xf32>>`, `vector<1xf32>` |
/// | A function | `ptr` |
/// | A memref | See [`MemRefLayout`] and [`UnrankedLayout`] |
#[derive(Clone)]
pub struct LlvmTypes(Arc<Tables>);

/// Each table goes by the index of the original type.
struct Tables {
    options: Options,
    converted: OnceTable<Option<Type>, 128>,
    ranked: OnceTable<Option<Box<MemRefLayout>>, 128>,
}

impl LlvmTypes {
    /// Converts types as the options say.
    pub fn new(options: Options) -> Self {
        Self(Arc::new(Tables { options, converted: OnceTable::default(), ranked: OnceTable::default() }))
    }

    /// Its options.
    #[inline]
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// The same rules, for a [`Conversion`](isopass_passes::conversion::Conversion).
    pub fn converter(&self) -> TypeConverter {
        let types = self.clone();
        TypeConverter::one_to_one(move |ctx, ty| types.convert(ctx, ty))
    }

    /// A pattern for the ops named `root`, which gets these types.
    pub fn pattern(
        &self,
        root: OpKey,
        apply: impl Fn(&mut Converter<'_>, &Self, Op) -> MatchResult + Send + Sync + 'static,
    ) -> ConversionPattern {
        let types = self.clone();
        ConversionPattern::new(format!("{}-to-llvm", root.name()), root, move |cx, op| apply(cx, &types, op))
    }

    /// What `index` becomes.
    #[inline]
    pub fn index(&self, ctx: &Context) -> Type {
        ctx.int_type(self.options().index_width)
    }

    /// Builds a constant of that type.
    pub fn index_constant(&self, rewriter: &mut Rewriter<'_>, number: i64) -> Value {
        let index = self.index(rewriter.ctx());
        emit::index_constant(rewriter, index, number)
    }

    /// What a type becomes, if LLVM can hold it.
    pub fn convert(&self, ctx: &Context, ty: Type) -> Option<Type> {
        *self.0.converted.get_or_init(ty.index(), || with_stack(|| self.work_out(ctx, ty)))
    }

    /// How a ranked memref is held.
    ///
    /// # Errors
    /// If it is not one, or its layout, element or memory space has no counterpart.
    #[inline]
    pub fn ranked(&self, ctx: &Context, ty: Type) -> Result<&MemRefLayout, NoMatch> {
        let layout = self.0.ranked.get_or_init(ty.index(), || MemRefLayout::new(ctx, self, ty).map(Box::new));
        layout.as_deref().ok_or_else(|| unconvertible(ctx, ty))
    }

    /// How an unranked memref is held.
    ///
    /// # Errors
    /// If it is not one, or its element or memory space has no counterpart.
    pub fn unranked(&self, ctx: &Context, ty: Type) -> Result<UnrankedLayout, NoMatch> {
        UnrankedLayout::new(ctx, self, ty).ok_or_else(|| unconvertible(ctx, ty))
    }

    fn work_out(&self, ctx: &Context, ty: Type) -> Option<Type> {
        match *ctx.type_kind(ty) {
            TypeKind::Index => Some(self.index(ctx)),
            TypeKind::Integer { width, .. } => Some(ctx.int_type(width)),
            TypeKind::Float(_) if llvm::is_float_type(ctx, ty) => Some(ty),
            TypeKind::Float(format) => (format.width() <= 8).then(|| ctx.int_type(format.width())),
            TypeKind::Complex(part) => Some(StructType::literal(ctx, &[self.convert(ctx, part)?; 2])),
            TypeKind::Function { .. } => Some(llvm::pointer_type(ctx)),
            TypeKind::Vector { ref shape, ref scalable, element } => {
                vector_type(ctx, shape, scalable, self.convert(ctx, element)?)
            }
            TypeKind::MemRef { .. } => Some(self.ranked(ctx, ty).ok()?.descriptor),
            TypeKind::UnrankedMemRef { .. } => Some(self.unranked(ctx, ty).ok()?.descriptor),
            _ if llvm::is_compatible_type(ctx, ty) => Some(ty),
            _ => self.aggregate_type(ctx, ty),
        }
    }

    /// An array or an unnamed struct with its members converted.
    fn aggregate_type(&self, ctx: &Context, ty: Type) -> Option<Type> {
        if let Some(array) = ArrayType::of(ctx, ty) {
            return ArrayType::try_get(ctx, array.len(), self.convert(ctx, array.element())?).ok();
        }
        let literal = StructType::of(ctx, ty).filter(|it| it.name().is_none())?;
        let fields: Vec<Type> =
            literal.fields().iter().map(|&field| self.convert(ctx, field)).collect::<Option<_>>()?;
        StructType::try_get(ctx, None, Some(&fields), literal.packed(), false).ok()
    }
}

/// LLVM's vectors have one dimension. The others become arrays, which cannot be scalable.
fn vector_type(ctx: &Context, shape: &[i64], scalable: &[bool], element: Type) -> Option<Type> {
    let (&len, outer_sizes) = shape.split_last().unwrap_or((&1, &[]));
    let (&is_scalable, outer_scalable) = scalable.split_last().unwrap_or((&false, &[]));
    let row = ctx.intern_type(TypeKind::Vector {
        shape: smallvec::smallvec![len],
        scalable: smallvec::smallvec![is_scalable],
        element,
    });
    (VectorShape::of(ctx, row).is_some() && !outer_scalable.contains(&true))
        .then(|| arrays_of(ctx, outer_sizes, row))
}

/// Nested arrays of these sizes, the outermost first.
pub(super) fn arrays_of(ctx: &Context, sizes: &[i64], element: Type) -> Type {
    sizes.iter().rev().fold(element, |inner, &size| ArrayType::get(ctx, size as u64, inner))
}

#[cold]
pub(super) fn unconvertible(ctx: &Context, ty: Type) -> NoMatch {
    format!("the type '{}' cannot be converted", ctx.type_to_string(ty)).into()
}

//! The struct that stands for an unranked memref.

use isopass_dialects::llvm::{self, GetElementPtr, StructType};
use isopass_ir::{Context, Mixed, NoMatch, Op, Rewriter, Type, TypeKind, Value};
use isopass_passes::conversion::Converter;

use super::descriptor::{ALIGNED, ALLOCATED, OFFSET, SIZES, pointer_into};
use super::{Descriptor, LlvmTypes, emit, library};

/// Enough for the pointers and numbers of a ranked descriptor.
const ALIGNMENT: u64 = 16;

/// What an unranked memref type becomes: `struct<(i64, ptr)>`, the rank and the address of a ranked descriptor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct UnrankedLayout {
    /// The struct.
    pub descriptor: Type,
    /// The type of the pointers in the ranked descriptor.
    pub pointer: Type,
    /// The type of the rank and the other numbers.
    pub index: Type,
    /// What the elements become.
    pub element: Type,
    /// How a ranked descriptor starts: two pointers, the offset and the first size.
    header: Type,
}

impl UnrankedLayout {
    pub(super) fn new(ctx: &Context, types: &LlvmTypes, ty: Type) -> Option<Self> {
        let TypeKind::UnrankedMemRef { element, memory_space } = *ctx.type_kind(ty) else { return None };
        let (pointer, index) = (pointer_into(ctx, memory_space)?, types.index(ctx));
        Some(Self {
            descriptor: unranked_struct(ctx, index),
            pointer,
            index,
            element: types.convert(ctx, element)?,
            header: StructType::literal(ctx, &[pointer, pointer, index, index]),
        })
    }

    /// Builds the bytes that the ranked descriptor takes.
    fn ranked_bytes(self, rewriter: &mut Rewriter<'_>, rank: Value) -> Value {
        let null = emit::null_pointer(rewriter);
        let sizes = self.field_address(rewriter, null, SIZES);
        let numbers = emit::binary(rewriter, llvm::Add::KEY, rank, rank);
        let end = emit::advance(rewriter, sizes, self.index, numbers);
        emit::cast(rewriter, llvm::PtrToInt::KEY, end, self.index)
    }

    fn field_address(self, rewriter: &mut Rewriter<'_>, ranked: Value, field: i64) -> Value {
        if field == ALLOCATED {
            return ranked;
        }
        GetElementPtr::with_indices(rewriter, ranked, self.header, &[Mixed::Static(0), Mixed::Static(field)])
            .value()
    }
}

fn unranked_struct(ctx: &Context, index: Type) -> Type {
    StructType::literal(ctx, &[index, llvm::pointer_type(ctx)])
}

fn stack_bytes(rewriter: &mut Rewriter<'_>, count: Value) -> Value {
    let pointer = llvm::pointer_type(rewriter.ctx());
    llvm::Alloca::build(rewriter, count, Type::I8)
        .set(llvm::Alloca::ALIGNMENT, ALIGNMENT)
        .result(pointer)
        .value()
}

impl Descriptor<'_> {
    /// Puts it on the stack, and gives the struct of an unranked memref.
    pub fn to_unranked(self, rewriter: &mut Rewriter<'_>) -> Value {
        let ranked = emit::spill(rewriter, self.layout.index, self.value);
        let rank = self.layout.constant(rewriter, self.layout.rank() as i64);
        let ty = unranked_struct(rewriter.ctx(), self.layout.index);
        emit::pack(rewriter, ty, &[rank, ranked])
    }
}

/// A converted unranked memref, taken apart.
#[derive(Clone, Copy)]
pub struct UnrankedDescriptor {
    /// The number of dimensions.
    pub rank: Value,
    /// The address of the ranked descriptor.
    pub ranked: Value,
    /// What its type tells.
    pub layout: UnrankedLayout,
}

impl UnrankedDescriptor {
    /// What a memref has become.
    ///
    /// # Errors
    /// If it is ranked, or its type cannot be converted.
    pub fn of(cx: &mut Converter<'_>, types: &LlvmTypes, memref: Value) -> Result<Self, NoMatch> {
        let layout = types.unranked(cx.ctx(), cx.ty(memref))?;
        let packed = cx.converted(memref)?;
        Ok(Self::unpack(cx, layout, packed))
    }

    /// Takes the struct apart.
    pub fn unpack(rewriter: &mut Rewriter<'_>, layout: UnrankedLayout, packed: Value) -> Self {
        let [rank, ranked] = [0, 1].map(|field| emit::extract(rewriter, packed, &[field]));
        Self { rank, ranked, layout }
    }

    /// Builds the struct.
    pub fn pack(self, rewriter: &mut Rewriter<'_>) -> Value {
        emit::pack(rewriter, self.layout.descriptor, &[self.rank, self.ranked])
    }

    /// One whose ranked descriptor is on the stack, and yet to be filled.
    pub fn on_stack(rewriter: &mut Rewriter<'_>, layout: UnrankedLayout, rank: Value) -> Self {
        let bytes = layout.ranked_bytes(rewriter, rank);
        Self { rank, ranked: stack_bytes(rewriter, bytes), layout }
    }

    /// Loads the pointer that the allocator gave.
    pub fn allocated(self, rewriter: &mut Rewriter<'_>) -> Value {
        self.load_field(rewriter, ALLOCATED, self.layout.pointer)
    }

    /// Loads the pointer from which offsets count.
    pub fn aligned(self, rewriter: &mut Rewriter<'_>) -> Value {
        self.load_field(rewriter, ALIGNED, self.layout.pointer)
    }

    /// Loads the offset.
    pub fn offset(self, rewriter: &mut Rewriter<'_>) -> Value {
        self.load_field(rewriter, OFFSET, self.layout.index)
    }

    fn load_field(self, rewriter: &mut Rewriter<'_>, field: i64, ty: Type) -> Value {
        let address = self.layout.field_address(rewriter, self.ranked, field);
        emit::load(rewriter, address, ty)
    }

    /// Stores the two pointers and the offset.
    pub fn set_start(self, rewriter: &mut Rewriter<'_>, allocated: Value, aligned: Value, offset: Value) {
        for (field, value) in [(ALLOCATED, allocated), (ALIGNED, aligned), (OFFSET, offset)] {
            let address = self.layout.field_address(rewriter, self.ranked, field);
            emit::store(rewriter, value, address);
        }
    }

    /// The address of the sizes, which the strides follow.
    pub fn sizes(self, rewriter: &mut Rewriter<'_>) -> Value {
        self.layout.field_address(rewriter, self.ranked, SIZES)
    }

    /// A copy that outlives the function's frame, as a result must. The caller [frees it](Self::moved_to_stack).
    pub(super) fn copied_to_heap(self, rewriter: &mut Rewriter<'_>, user: Op) -> Self {
        let bytes = self.layout.ranked_bytes(rewriter, self.rank);
        let ranked = library::call_for_pointer(rewriter, user, "malloc", &[bytes]);
        emit::copy_bytes(rewriter, ranked, self.ranked, bytes);
        Self { ranked, ..self }
    }

    pub(super) fn moved_to_stack(self, rewriter: &mut Rewriter<'_>, user: Op) -> Self {
        let bytes = self.layout.ranked_bytes(rewriter, self.rank);
        let ranked = stack_bytes(rewriter, bytes);
        emit::copy_bytes(rewriter, ranked, self.ranked, bytes);
        library::call(rewriter, user, "free", &[self.ranked]);
        Self { ranked, ..self }
    }
}

/// Whether a type is an unranked memref.
pub(super) fn is_unranked(ctx: &Context, ty: Type) -> bool {
    matches!(ctx.type_kind(ty), TypeKind::UnrankedMemRef { .. })
}

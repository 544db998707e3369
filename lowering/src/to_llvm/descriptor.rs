//! The struct that stands for a ranked memref.

use isopass_dialects::llvm::{self, ArrayType, GetElementPtr, PointerType, StructType, WrappingBinary};
use isopass_dialects::memref::Ranked;
use isopass_ir::def::OpKey;
use isopass_ir::{Attr, Context, DYNAMIC, NoMatch, Rewriter, Shape, Type, TypeList, Value};
use isopass_passes::conversion::{Converter, Values};

use super::{LlvmTypes, emit};

pub(super) const ALLOCATED: i64 = 0;
pub(super) const ALIGNED: i64 = 1;
pub(super) const OFFSET: i64 = 2;
pub(super) const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// What a ranked memref type becomes, and what is known of its values beforehand.
///
/// `memref<?x4xf32>` is `struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>`: the pointer to free, the pointer
/// to the data, and the offset, sizes and strides in elements. Rank 0 has no arrays.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemRefLayout {
    /// The struct.
    pub descriptor: Type,
    /// The type of its pointers.
    pub pointer: Type,
    /// The type of its numbers.
    pub index: Type,
    /// What the elements become.
    pub element: Type,
    /// The sizes. Like the strides and the offset, they may be [`DYNAMIC`].
    pub shape: Shape,
    /// The strides.
    pub strides: Shape,
    /// The offset.
    pub offset: i64,
    /// Whether the type has no layout, so that its elements follow each other in row-major order.
    pub is_row_major: bool,
}

impl MemRefLayout {
    pub(super) fn new(ctx: &Context, types: &LlvmTypes, ty: Type) -> Option<Self> {
        let memref = Ranked::new(ctx, ty)?;
        let (strides, offset) = ctx.strides_and_offset(ty)?;
        let (pointer, index) = (pointer_into(ctx, memref.memory_space)?, types.index(ctx));
        let mut fields = vec![pointer, pointer, index];
        if !memref.shape.is_empty() {
            fields.extend([ArrayType::get(ctx, memref.shape.len() as u64, index); 2]);
        }
        Some(Self {
            descriptor: StructType::literal(ctx, &fields),
            pointer,
            index,
            element: types.convert(ctx, memref.element)?,
            shape: memref.shape.into(),
            strides,
            offset,
            is_row_major: memref.layout.is_none(),
        })
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// Whether a pointer is all that it takes to know a value.
    pub fn is_static(&self) -> bool {
        self.offset != DYNAMIC && !self.shape.contains(&DYNAMIC) && !self.strides.contains(&DYNAMIC)
    }

    /// The types of the [flat](Fields::flat) fields.
    pub fn flat_types(&self) -> TypeList {
        [self.pointer; 2].into_iter().chain(std::iter::repeat_n(self.index, 1 + 2 * self.rank())).collect()
    }

    /// Builds one of its numbers.
    pub fn constant(&self, rewriter: &mut Rewriter<'_>, number: i64) -> Value {
        emit::index_constant(rewriter, self.index, number)
    }

    /// Builds the sizes, of which the dynamic ones are given.
    ///
    /// # Panics
    /// If too few are given.
    pub fn sizes(&self, rewriter: &mut Rewriter<'_>, dynamic: &[Value]) -> Values {
        let mut dynamic = dynamic.iter();
        let size = |&size: &i64| match size {
            DYNAMIC => *dynamic.next().expect("a value for each dynamic size"),
            _ => self.constant(rewriter, size),
        };
        self.shape.iter().map(size).collect()
    }

    /// Builds the strides of a row-major memref of these sizes.
    pub fn row_major_strides(&self, rewriter: &mut Rewriter<'_>, sizes: &[Value]) -> Values {
        let mut strides = Values::from_slice(sizes);
        for dimension in (0..self.rank()).rev() {
            let inner = dimension + 1;
            strides[dimension] = match self.strides[dimension] {
                DYNAMIC if self.strides[inner] == 1 => sizes[inner],
                DYNAMIC => emit::binary(rewriter, llvm::Mul::KEY, strides[inner], sizes[inner]),
                stride => self.constant(rewriter, stride),
            };
        }
        strides
    }
}

/// The type of pointers into a memory space, if that is a number.
pub(super) fn pointer_into(ctx: &Context, memory_space: Option<Attr>) -> Option<Type> {
    let number = memory_space.map_or(Some(0), |space| ctx.as_int(space)?.to_u64())?;
    Some(PointerType::get(ctx, number.try_into().ok()?))
}

/// The fields of a descriptor, each as a value.
#[derive(Clone, Debug)]
pub struct Fields {
    /// The pointer that the allocator gave.
    pub allocated: Value,
    /// The pointer from which offsets count.
    pub aligned: Value,
    /// Where the first element lies.
    pub offset: Value,
    /// The size of each dimension.
    pub sizes: Values,
    /// The distance between neighbours in each dimension.
    pub strides: Values,
}

impl Fields {
    /// The fields of a memref whose layout [is static](MemRefLayout::is_static).
    pub fn of_static(
        rewriter: &mut Rewriter<'_>,
        layout: &MemRefLayout,
        allocated: Value,
        aligned: Value,
    ) -> Self {
        let offset = layout.constant(rewriter, layout.offset);
        let [sizes, strides] = [&layout.shape, &layout.strides]
            .map(|numbers| numbers.iter().map(|&number| layout.constant(rewriter, number)).collect());
        Self { allocated, aligned, offset, sizes, strides }
    }

    /// The reverse of [`Self::flat`].
    ///
    /// # Panics
    /// If there are fewer than three values.
    pub fn from_flat(values: &[Value]) -> Self {
        let (&[allocated, aligned, offset], rest) =
            values.split_first_chunk().expect("two pointers and an offset");
        let (sizes, strides) = rest.split_at(rest.len() / 2);
        Self { allocated, aligned, offset, sizes: sizes.into(), strides: strides.into() }
    }

    /// All of them in order, as a function takes them.
    pub fn flat(self) -> impl Iterator<Item = Value> {
        [self.allocated, self.aligned, self.offset].into_iter().chain(self.sizes).chain(self.strides)
    }

    /// Builds the descriptor.
    pub fn pack(&self, rewriter: &mut Rewriter<'_>, layout: &MemRefLayout) -> Value {
        let mut packed =
            emit::pack(rewriter, layout.descriptor, &[self.allocated, self.aligned, self.offset]);
        for (field, numbers) in [(SIZES, &self.sizes), (STRIDES, &self.strides)] {
            for (&number, dimension) in numbers.iter().zip(0..) {
                packed = emit::insert(rewriter, packed, number, &[field, dimension]);
            }
        }
        packed
    }
}

/// A converted ranked memref. Its methods build the ops that read it, or a constant for what its type tells.
#[derive(Clone, Copy)]
pub struct Descriptor<'t> {
    /// The struct.
    pub value: Value,
    /// What its type tells.
    pub layout: &'t MemRefLayout,
}

impl<'t> Descriptor<'t> {
    /// What a memref has become.
    ///
    /// # Errors
    /// If it is unranked, or its type cannot be converted.
    pub fn of(cx: &mut Converter<'_>, types: &'t LlvmTypes, memref: Value) -> Result<Self, NoMatch> {
        let layout = types.ranked(cx.ctx(), cx.ty(memref))?;
        Ok(Self { value: cx.converted(memref)?, layout })
    }

    /// The pointer that the allocator gave.
    pub fn allocated(self, rewriter: &mut Rewriter<'_>) -> Value {
        emit::extract(rewriter, self.value, &[ALLOCATED])
    }

    /// The pointer from which offsets count.
    pub fn aligned(self, rewriter: &mut Rewriter<'_>) -> Value {
        emit::extract(rewriter, self.value, &[ALIGNED])
    }

    /// The offset.
    pub fn offset(self, rewriter: &mut Rewriter<'_>) -> Value {
        self.number(rewriter, self.layout.offset, &[OFFSET])
    }

    /// The size of a dimension.
    pub fn size(self, rewriter: &mut Rewriter<'_>, dimension: usize) -> Value {
        self.number(rewriter, self.layout.shape[dimension], &[SIZES, dimension as i64])
    }

    /// The stride of a dimension.
    pub fn stride(self, rewriter: &mut Rewriter<'_>, dimension: usize) -> Value {
        self.number(rewriter, self.layout.strides[dimension], &[STRIDES, dimension as i64])
    }

    fn number(self, rewriter: &mut Rewriter<'_>, known: i64, position: &[i64]) -> Value {
        match known {
            DYNAMIC => emit::extract(rewriter, self.value, position),
            _ => self.layout.constant(rewriter, known),
        }
    }

    /// All fields.
    pub fn fields(self, rewriter: &mut Rewriter<'_>) -> Fields {
        let dimensions = 0..self.layout.rank();
        Fields {
            allocated: self.allocated(rewriter),
            aligned: self.aligned(rewriter),
            offset: self.offset(rewriter),
            sizes: dimensions.clone().map(|dimension| self.size(rewriter, dimension)).collect(),
            strides: dimensions.map(|dimension| self.stride(rewriter, dimension)).collect(),
        }
    }

    /// The address of the first element.
    pub fn start(self, rewriter: &mut Rewriter<'_>) -> Value {
        let aligned = self.aligned(rewriter);
        if self.layout.offset == 0 {
            return aligned;
        }
        let offset = self.offset(rewriter);
        emit::advance(rewriter, aligned, self.layout.element, offset)
    }

    /// The address of the element at converted indices, which may be out of bounds.
    pub fn address(self, rewriter: &mut Rewriter<'_>, indices: &[Value]) -> Value {
        self.flagged_address(rewriter, indices, None)
    }

    /// The same for indices that are in bounds, which LLVM is told. The arithmetic is free of unsigned overflow only
    /// if no stride can be negative.
    pub fn address_in_bounds(self, rewriter: &mut Rewriter<'_>, indices: &[Value]) -> Value {
        use llvm::{no_wrap, overflow};
        let goes_forward = self.layout.is_row_major || self.layout.strides.iter().all(|&stride| stride >= 0);
        let promises = match goes_forward {
            true => Promises {
                arithmetic: overflow::NSW | overflow::NUW,
                address: no_wrap::IN_BOUNDS | no_wrap::NUW,
            },
            false => Promises { arithmetic: overflow::NSW, address: no_wrap::IN_BOUNDS },
        };
        self.flagged_address(rewriter, indices, Some(promises))
    }

    fn flagged_address(
        self,
        rewriter: &mut Rewriter<'_>,
        indices: &[Value],
        promises: Option<Promises>,
    ) -> Value {
        let combine = |rewriter: &mut Rewriter<'_>, key: OpKey, lhs: Value, rhs: Value| {
            let op = rewriter.build(key).operand(lhs).operand(rhs).result(self.layout.index);
            op.set(WrappingBinary::OVERFLOW_FLAGS, promises.map(|it| it.arithmetic)).value()
        };
        let start = self.start(rewriter);
        let mut distance = None;
        for (dimension, &index) in indices.iter().enumerate() {
            let mut term = index;
            if self.layout.strides[dimension] != 1 {
                let stride = self.stride(rewriter, dimension);
                term = combine(rewriter, llvm::Mul::KEY, index, stride);
            }
            distance = Some(distance.map_or(term, |sum| combine(rewriter, llvm::Add::KEY, sum, term)));
        }
        let Some(distance) = distance else { return start };
        let address = GetElementPtr::with_indices(rewriter, start, self.layout.element, &[distance.into()]);
        address.set(GetElementPtr::NO_WRAP_FLAGS, promises.map(|it| it.address)).value()
    }
}

/// The flags of the ops that compute an address.
#[derive(Clone, Copy)]
struct Promises {
    arithmetic: u64,
    address: u64,
}

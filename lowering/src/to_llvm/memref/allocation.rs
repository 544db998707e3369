//! Buffers on the heap and on the stack.

use isopass_dialects::llvm::{self, ArrayType, StructType, VectorShape};
use isopass_dialects::memref;
use isopass_ir::limits::with_stack;
use isopass_ir::{Context, DYNAMIC, InsertPoint, MatchResult, Op, Rewriter, Type, Value, ensure};
use isopass_passes::conversion::Converter;

use super::AnyDescriptor;
use crate::to_llvm::{Fields, LlvmTypes, MemRefLayout, emit, library};

/// What `malloc` gives, and the least that `aligned_alloc` is asked for.
const USUAL_ALIGNMENT: i64 = 16;

/// A buffer that is about to be allocated.
struct Request<'t> {
    layout: &'t MemRefLayout,
    /// The number of its elements.
    count: Value,
    alignment: Option<i64>,
}

pub(super) fn convert_alloc(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    replace_allocation(cx, types, op, |rewriter, request| match types.options().aligned_alloc {
        true => [call_aligned_alloc(rewriter, types, op, request); 2],
        false => call_malloc(rewriter, types, op, request),
    })
}

pub(super) fn convert_alloca(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    replace_allocation(cx, types, op, |rewriter, request| {
        let alloca = llvm::Alloca::build(rewriter, request.count, request.layout.element);
        [alloca.set(llvm::Alloca::ALIGNMENT, request.alignment).result(request.layout.pointer).value(); 2]
    })
}

/// `allocate` gives the allocated and the aligned pointer.
fn replace_allocation(
    cx: &mut Converter<'_>,
    types: &LlvmTypes,
    op: Op,
    allocate: impl FnOnce(&mut Rewriter<'_>, &Request<'_>) -> [Value; 2],
) -> MatchResult {
    let allocation = memref::Allocation::new(cx, op);
    let (dynamic_sizes, alignment) = (allocation.dynamic_sizes().to_vec(), allocation.alignment());
    let layout = types.ranked(cx.ctx(), cx.ty(allocation.memref()))?;
    ensure(layout.is_row_major, "its memref has a layout")?;

    let dynamic_sizes = cx.converted_all(&dynamic_sizes)?;
    let sizes = layout.sizes(cx, &dynamic_sizes);
    let strides = layout.row_major_strides(cx, &sizes);
    let count = match (layout.strides.first(), static_count(layout)) {
        (Some(1), _) => sizes[0],
        (_, Some(count)) => layout.constant(cx, count),
        _ => emit::binary(cx, llvm::Mul::KEY, strides[0], sizes[0]),
    };
    let [allocated, aligned] = allocate(cx, &Request { layout, count, alignment });
    let offset = layout.constant(cx, 0);
    let descriptor = Fields { allocated, aligned, offset, sizes, strides }.pack(cx, layout);
    cx.replace_converted(op, &[descriptor]);
    Ok(())
}

fn static_count(layout: &MemRefLayout) -> Option<i64> {
    layout
        .shape
        .iter()
        .try_fold(1_i64, |count, &size| count.checked_mul(Some(size).filter(|&it| it != DYNAMIC)?))
}

/// To align the data, it allocates more and rounds the pointer up. Elements that are not scalars, such as vectors,
/// are aligned to their size unless the op says otherwise.
fn call_malloc(rewriter: &mut Rewriter<'_>, types: &LlvmTypes, op: Op, request: &Request<'_>) -> [Value; 2] {
    let MemRefLayout { index, element, pointer, .. } = *request.layout;
    let is_scalar =
        rewriter.ctx().int_width(element).is_some() || llvm::is_float_type(rewriter.ctx(), element);
    let mut bytes = emit::size_in_bytes(rewriter, index, element, request.count);
    let alignment = match request.alignment {
        Some(alignment) => Some(types.index_constant(rewriter, alignment)),
        None => (!is_scalar).then(|| emit::size_in_bytes(rewriter, index, element, 1_i64)),
    };
    if let Some(alignment) = alignment {
        bytes = emit::binary(rewriter, llvm::Add::KEY, bytes, alignment);
    }
    let name = if types.options().generic_functions { "_mlir_memref_to_llvm_alloc" } else { "malloc" };
    let memory = library::call_for_pointer(rewriter, op, name, &[bytes]);
    let allocated = emit::cast(rewriter, llvm::AddrSpaceCast::KEY, memory, pointer);
    let Some(alignment) = alignment else { return [allocated; 2] };
    let address = emit::cast(rewriter, llvm::PtrToInt::KEY, allocated, index);
    let rounded = round_up(rewriter, types, address, alignment);
    [allocated, emit::cast(rewriter, llvm::IntToPtr::KEY, rounded, pointer)]
}

/// `aligned_alloc` takes a power of two, and a size that is a multiple of it.
fn call_aligned_alloc(
    rewriter: &mut Rewriter<'_>,
    types: &LlvmTypes,
    op: Op,
    request: &Request<'_>,
) -> Value {
    let MemRefLayout { index, element, pointer, .. } = *request.layout;
    let natural = natural_alignment(rewriter.ctx(), element).max(USUAL_ALIGNMENT);
    let bytes = emit::size_in_bytes(rewriter, index, element, request.count);
    let alignment = types.index_constant(rewriter, request.alignment.unwrap_or(natural));
    let padded = round_up(rewriter, types, bytes, alignment);
    let name = if types.options().generic_functions {
        "_mlir_memref_to_llvm_aligned_alloc"
    } else {
        "aligned_alloc"
    };
    let memory = library::call_for_pointer(rewriter, op, name, &[alignment, padded]);
    emit::cast(rewriter, llvm::AddrSpaceCast::KEY, memory, pointer)
}

/// What LLVM may assume when it accesses a type. Only vectors ask for more than the usual: their size.
fn natural_alignment(ctx: &Context, ty: Type) -> i64 {
    if let Some(vector) = VectorShape::of(ctx, ty) {
        let float_width = || Some(ctx.float_format(vector.element)?.width());
        let element_bytes = ctx.int_width(vector.element).or_else(float_width).unwrap_or(64).div_ceil(8);
        let bytes = (vector.len as u64).saturating_mul(element_bytes.into());
        return bytes.min(1 << 32).next_power_of_two() as i64;
    }
    let array_element = ArrayType::of(ctx, ty).map(|array| array.element());
    let fields = StructType::of(ctx, ty).map(StructType::fields).unwrap_or_default();
    let members = fields.iter().copied().chain(array_element);
    members.map(|member| with_stack(|| natural_alignment(ctx, member))).max().unwrap_or(1)
}

fn round_up(rewriter: &mut Rewriter<'_>, types: &LlvmTypes, number: Value, multiple: Value) -> Value {
    let one = types.index_constant(rewriter, 1);
    let slack = emit::binary(rewriter, llvm::Sub::KEY, multiple, one);
    let raised = emit::binary(rewriter, llvm::Add::KEY, number, slack);
    let excess = emit::binary(rewriter, llvm::URem::KEY, raised, multiple);
    emit::binary(rewriter, llvm::Sub::KEY, raised, excess)
}

pub(super) fn convert_dealloc(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let memref = memref::Dealloc::new(cx, op).memref();
    let allocated = AnyDescriptor::of(cx, types, memref)?.allocated(cx);
    let pointer = llvm::pointer_type(cx.ctx());
    let memory = emit::cast(cx, llvm::AddrSpaceCast::KEY, allocated, pointer);
    let name = if types.options().generic_functions { "_mlir_memref_to_llvm_free" } else { "free" };
    library::call(cx, op, name, &[memory]);
    cx.erase_op(op);
    Ok(())
}

/// The scope's ops take its place, between a save and a restore of the stack.
pub(super) fn convert_scope(cx: &mut Converter<'_>, _: &LlvmTypes, op: Op) -> MatchResult {
    let block =
        cx.only_block(memref::AllocaScope::new(cx, op).body_region()).ok_or("it has several blocks")?;
    let exit = cx.terminator(block).ok_or("its block has no terminator")?;
    let results = cx.operands(exit).to_vec();
    let mark = emit::stack_mark(cx);
    cx.erase_op(exit);
    cx.splice_block(block, InsertPoint::Before(op), &[]);
    llvm::StackRestore::build(cx, mark).finish();
    cx.replace_op(op, &results);
    Ok(())
}

//! Ops that make a new descriptor for the same buffer.

use isopass_dialects::llvm::{self, ICmpPredicate};
use isopass_dialects::memref;
use isopass_ir::{DYNAMIC, InsertPoint, MatchResult, Mixed, NoMatch, Op, Rewriter, Type, Value, ensure};
use isopass_passes::conversion::{Converter, Values};

use super::AnyDescriptor;
use crate::to_llvm::unranked::is_unranked;
use crate::to_llvm::{Descriptor, Fields, LlvmTypes, MemRefLayout, UnrankedDescriptor, UnrankedLayout, emit};

fn replace(cx: &mut Converter<'_>, op: Op, fields: &Fields, layout: &MemRefLayout) -> MatchResult {
    let descriptor = fields.pack(cx, layout);
    cx.replace_converted(op, &[descriptor]);
    Ok(())
}

pub(super) fn convert_reinterpret_cast(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let cast = memref::ReinterpretCast::new(cx, op);
    let (source, offsets, sizes, strides) = (cast.source(), cast.offsets(), cast.sizes(), cast.strides());
    let layout = types.ranked(cx.ctx(), cx.ty(cast.result()))?;
    let source = AnyDescriptor::of(cx, types, source)?;
    let (allocated, aligned) = (source.allocated(cx), source.aligned(cx));
    let mut values = |entries: &[Mixed]| -> Result<Values, NoMatch> {
        let value = |entry: &Mixed| match *entry {
            Mixed::Static(number) => Ok(layout.constant(cx, number)),
            Mixed::Dynamic(value) => cx.converted(value),
        };
        entries.iter().map(value).collect()
    };
    let (offset, sizes, strides) = (values(&offsets)?[0], values(&sizes)?, values(&strides)?);
    replace(cx, op, &Fields { allocated, aligned, offset, sizes, strides }, layout)
}

pub(super) fn convert_transpose(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let transpose = memref::Transpose::new(cx, op);
    let (source, order) = (transpose.r#in(), transpose.order().ok_or("its map is no permutation")?);
    let layout = types.ranked(cx.ctx(), cx.ty(transpose.result()))?;
    let fields = Descriptor::of(cx, types, source)?.fields(cx);
    let [sizes, strides] = [&fields.sizes, &fields.strides]
        .map(|numbers| order.iter().map(|&dimension| numbers[dimension]).collect());
    replace(cx, op, &Fields { sizes, strides, ..fields }, layout)
}

/// The shift is in bytes, and need not be a whole number of the new elements. So it moves the pointer.
pub(super) fn convert_view(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let view = memref::View::new(cx, op);
    let (source, shift, dynamic_sizes) = (view.source(), view.byte_shift(), view.sizes().to_vec());
    let layout = types.ranked(cx.ctx(), cx.ty(view.result()))?;
    ensure(layout.strides.last().is_none_or(|&stride| stride == 1), "its result is not contiguous")?;
    let (source, shift) = (Descriptor::of(cx, types, source)?, cx.converted(shift)?);
    let dynamic_sizes = cx.converted_all(&dynamic_sizes)?;

    let (allocated, start) = (source.allocated(cx), source.start(cx));
    let aligned = emit::advance(cx, start, Type::I8, shift);
    let (offset, sizes) = (layout.constant(cx, 0), layout.sizes(cx, &dynamic_sizes));
    let strides = layout.row_major_strides(cx, &sizes);
    replace(cx, op, &Fields { allocated, aligned, offset, sizes, strides }, layout)
}

pub(super) fn convert_reshape(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let reshape = memref::Reshape::new(cx, op);
    let (source, shape, ty) = (reshape.source(), reshape.shape(), cx.ty(reshape.result()));
    cx.converted_type(ty)?;
    let shape = Descriptor::of(cx, types, shape)?;
    if is_unranked(cx.ctx(), ty) {
        emit::ensure_splittable(cx, op)?;
        let (layout, source) = (types.unranked(cx.ctx(), ty)?, AnyDescriptor::of(cx, types, source)?);
        reshape_unranked(cx, op, source, shape, layout);
        return Ok(());
    }

    let layout = types.ranked(cx.ctx(), ty)?;
    ensure(layout.is_row_major, "its result has a layout")?;
    let source = AnyDescriptor::of(cx, types, source)?;
    let (allocated, mut aligned) = (source.allocated(cx), source.aligned(cx));
    if let AnyDescriptor::Unranked(source) = source {
        // The result's type says that it has no offset.
        let offset = source.offset(cx);
        aligned = emit::advance(cx, aligned, layout.element, offset);
    }
    let mut dynamic_sizes = Values::new();
    for dimension in (0..layout.rank()).filter(|&dimension| layout.shape[dimension] == DYNAMIC) {
        let dimension = layout.constant(cx, dimension as i64);
        dynamic_sizes.push(load_size(cx, shape, dimension));
    }
    let (offset, sizes) = (layout.constant(cx, 0), layout.sizes(cx, &dynamic_sizes));
    let strides = layout.row_major_strides(cx, &sizes);
    replace(cx, op, &Fields { allocated, aligned, offset, sizes, strides }, layout)
}

fn load_size(rewriter: &mut Rewriter<'_>, shape: Descriptor<'_>, dimension: Value) -> Value {
    let address = shape.address(rewriter, &[dimension]);
    let size = emit::load(rewriter, address, shape.layout.element);
    emit::resize(rewriter, llvm::ZExt::KEY, size, shape.layout.index)
}

/// Fills in the sizes and strides with a loop, from the last dimension to the first.
fn reshape_unranked(
    cx: &mut Converter<'_>,
    op: Op,
    source: AnyDescriptor<'_>,
    shape: Descriptor<'_>,
    layout: UnrankedLayout,
) {
    let (index, rank) = (layout.index, shape.size(cx, 0));
    let target = UnrankedDescriptor::on_stack(cx, layout, rank);
    let (allocated, aligned, offset) = (source.allocated(cx), source.aligned(cx), source.offset(cx));
    target.set_start(cx, allocated, aligned, offset);
    let (result, sizes) = (target.pack(cx), target.sizes(cx));
    let strides = emit::advance(cx, sizes, index, rank);
    let [zero, one] = [0, 1].map(|number| emit::index_constant(cx, index, number));

    let rest = emit::split_before(cx, op);
    let [test, fill] = [&[index, index][..], &[]].map(|arguments| emit::block_before(cx, rest, arguments));
    cx.build(llvm::Br::KEY).successor(test).operands([rank, one]).finish();

    cx.set_point(InsertPoint::End(test));
    let (remaining, stride) = (cx.args(test)[0], cx.args(test)[1]);
    let has_more = emit::compare(cx, ICmpPredicate::Sgt, remaining, zero);
    emit::branch_if(cx, has_more, [(fill, &[]), (rest, &[])]);

    cx.set_point(InsertPoint::End(fill));
    let dimension = emit::binary(cx, llvm::Sub::KEY, remaining, one);
    let size = load_size(cx, shape, dimension);
    for (array, number) in [(sizes, size), (strides, stride)] {
        let address = emit::advance(cx, array, index, dimension);
        emit::store(cx, number, address);
    }
    let outer_stride = emit::binary(cx, llvm::Mul::KEY, stride, size);
    cx.build(llvm::Br::KEY).successor(test).operands([dimension, outer_stride]).finish();
    cx.replace_converted(op, &[result]);
}

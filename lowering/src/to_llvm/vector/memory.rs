//! Loads and stores of rows.

use isopass_dialects::llvm::{self, GetElementPtr, VectorShape};
use isopass_dialects::vector::{self, Gather, LoadWithMask, Scatter, StoreWithMask, TypeCast, Vector};
use isopass_ir::def::OpKey;
use isopass_ir::{Attr, MatchResult, NoMatch, Op, Type, Value, ensure};
use isopass_passes::conversion::{Converter, Values};

use super::{ensure_row, ensure_unmasked};
use crate::to_llvm::{Descriptor, Fields, LlvmTypes};

const MASKED_LOAD: OpKey = OpKey::new("llvm.intr.masked.load");
const MASKED_STORE: OpKey = OpKey::new("llvm.intr.masked.store");
const EXPAND_LOAD: OpKey = OpKey::new("llvm.intr.masked.expandload");
const COMPRESS_STORE: OpKey = OpKey::new("llvm.intr.masked.compressstore");
const GATHER: OpKey = OpKey::new("llvm.intr.masked.gather");
const SCATTER: OpKey = OpKey::new("llvm.intr.masked.scatter");

/// An element is assumed to be aligned to its size only up to this, which every allocator gives.
const MOST_ASSUMED_ALIGNMENT: i64 = 8;
/// The largest power of two that the `alignment` of an intrinsic can hold.
const MOST_STATED_ALIGNMENT: i64 = 1 << 30;

/// Where an op reaches into a memref, before it is converted.
struct Site {
    base: Value,
    indices: Values,
    /// The vector that is moved.
    row: Value,
    alignment: Option<i64>,
}

/// The same, converted.
struct Place {
    address: Value,
    element: Type,
    row_type: Type,
    alignment: i64,
}

impl Site {
    /// Builds the address. It promises nothing about bounds, since a mask may clear all that lies beyond them.
    fn locate(self, cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> Result<Place, NoMatch> {
        ensure_row(cx, self.row)?;
        let lanes = Vector::of(cx, self.row).dims;
        let agree =
            cx.operand_types(op).filter_map(|ty| Vector::new(cx.ctx(), ty)).all(|it| it.dims == lanes);
        ensure(agree, "its vectors have different lanes")?;
        let (ctx, layout) = (cx.ctx(), types.ranked(cx.ctx(), cx.ty(self.base))?);
        let row_type = cx.converted_type(cx.ty(self.row))?;
        let row = VectorShape::of(ctx, row_type).ok_or("LLVM has no such vector")?;
        let is_indexed = cx.is(op, Gather::KEY) || cx.is(op, Scatter::KEY);
        let is_one_element = layout.element == row_type || row.len == 1 && !row.is_scalable && !is_indexed;
        let is_contiguous = layout.strides.last().is_none_or(|&stride| stride == 1);
        ensure(is_one_element || is_contiguous, "the last stride of its memref is not 1")?;

        let bits = ctx.int_width(row.element).or(ctx.float_format(row.element).map(|format| format.width()));
        let bytes = i64::from(bits.unwrap_or(8).div_ceil(8).next_power_of_two());
        let assumed = match types.options().vector_alignment && !is_indexed {
            true => (row.len.saturating_mul(bits.unwrap_or(8).into()) as u64).div_ceil(8).next_power_of_two()
                as i64,
            false => bytes.min(MOST_ASSUMED_ALIGNMENT),
        };
        let alignment = self.alignment.unwrap_or(assumed).min(MOST_STATED_ALIGNMENT);
        let (descriptor, indices) = (Descriptor::of(cx, types, self.base)?, cx.converted_all(&self.indices)?);
        Ok(Place { address: descriptor.address(cx, &indices), element: layout.element, row_type, alignment })
    }
}

impl Place {
    fn alignment_attr(&self, cx: &Converter<'_>) -> Attr {
        cx.ctx().i64_attr(Type::I32, self.alignment)
    }

    /// The attributes of three arguments, of which the one with this number is the address.
    fn argument_attrs(&self, cx: &Converter<'_>, address: usize) -> Attr {
        let ctx = cx.ctx();
        let mut attrs = [ctx.dict_attr(&[]); 3];
        attrs[address] = ctx.dict_attr(&[(ctx.ident("llvm.align"), ctx.i64_attr(Type::I64, self.alignment))]);
        ctx.array_attr(&attrs)
    }

    /// The address of each lane, from its distance in elements.
    fn addresses(&self, cx: &mut Converter<'_>, distances: Value) -> Value {
        let ty = cx.ctx().with_element_type(self.row_type, cx.ty(self.address));
        let addresses =
            GetElementPtr::with_indices(cx, self.address, self.element, &[distances.into()]).value();
        cx.set_type(addresses, ty);
        addresses
    }
}

pub(super) fn convert_load(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = vector::Load::new(cx, op);
    let (indices, is_nontemporal) = (this.indices().to_vec(), this.nontemporal());
    let site = Site { base: this.base(), indices, row: this.result(), alignment: this.alignment() };
    let place = site.locate(cx, types, op)?;
    let row = llvm::Load::build(cx, place.address)
        .set(llvm::Load::ALIGNMENT, place.alignment)
        .set(llvm::Load::NONTEMPORAL, is_nontemporal)
        .result(place.row_type)
        .value();
    cx.replace_converted(op, &[row]);
    Ok(())
}

pub(super) fn convert_store(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = vector::Store::new(cx, op);
    let (row, indices, is_nontemporal) = (this.value_to_store(), this.indices().to_vec(), this.nontemporal());
    let place =
        Site { base: this.base(), indices, row, alignment: this.alignment() }.locate(cx, types, op)?;
    let row = cx.converted(row)?;
    llvm::Store::build(cx, row, place.address)
        .set(llvm::Store::ALIGNMENT, place.alignment)
        .set(llvm::Store::NONTEMPORAL, is_nontemporal)
        .replace(op);
    Ok(())
}

pub(super) fn convert_load_with_mask(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = LoadWithMask::new(cx, op);
    let (mask, row, indices) = (this.mask(), this.pass_thru(), this.indices().to_vec());
    let place =
        Site { base: this.base(), indices, row, alignment: this.alignment() }.locate(cx, types, op)?;
    let (intrinsic, name, alignment) = match cx.is(op, vector::ExpandLoad::KEY) {
        true => (EXPAND_LOAD, "arg_attrs", place.argument_attrs(cx, 0)),
        false => (MASKED_LOAD, "alignment", place.alignment_attr(cx)),
    };
    let operands = [place.address, mask, cx.converted(row)?];
    let row = cx.build(intrinsic).operands(operands).attr(name, alignment).result(place.row_type).value();
    cx.replace_converted(op, &[row]);
    Ok(())
}

pub(super) fn convert_store_with_mask(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = StoreWithMask::new(cx, op);
    let (mask, row, indices) = (this.mask(), this.value_to_store(), this.indices().to_vec());
    let place =
        Site { base: this.base(), indices, row, alignment: this.alignment() }.locate(cx, types, op)?;
    let (intrinsic, name, alignment) = match cx.is(op, vector::CompressStore::KEY) {
        true => (COMPRESS_STORE, "arg_attrs", place.argument_attrs(cx, 1)),
        false => (MASKED_STORE, "alignment", place.alignment_attr(cx)),
    };
    let operands = [cx.converted(row)?, place.address, mask];
    cx.build(intrinsic).operands(operands).attr(name, alignment).replace(op);
    Ok(())
}

pub(super) fn convert_gather(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    ensure_unmasked(cx, op)?;
    let this = Gather::new(cx, op);
    let (distances, mask, row, indices) =
        (this.indices(), this.mask(), this.pass_thru(), this.offsets().to_vec());
    let place =
        Site { base: this.base(), indices, row, alignment: this.alignment() }.locate(cx, types, op)?;
    let (distances, alignment) = (cx.converted(distances)?, place.alignment_attr(cx));
    let operands = [place.addresses(cx, distances), mask, cx.converted(row)?];
    let row = cx.build(GATHER).operands(operands).attr("alignment", alignment).result(place.row_type).value();
    cx.replace_converted(op, &[row]);
    Ok(())
}

pub(super) fn convert_scatter(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = Scatter::new(cx, op);
    let (distances, mask, row) = (this.indices(), this.mask(), this.value_to_store());
    let site = Site { base: this.base(), indices: this.offsets().to_vec(), row, alignment: this.alignment() };
    let place = site.locate(cx, types, op)?;
    let (distances, alignment) = (cx.converted(distances)?, place.alignment_attr(cx));
    let operands = [cx.converted(row)?, place.addresses(cx, distances), mask];
    cx.build(SCATTER).operands(operands).attr("alignment", alignment).replace(op);
    Ok(())
}

pub(super) fn convert_type_cast(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let this = TypeCast::new(cx, op);
    let (source, layout) = (this.memref(), types.ranked(cx.ctx(), cx.ty(this.result()))?);
    ensure(layout.is_static() && layout.offset == 0, "its result is not static")?;
    let source = Descriptor::of(cx, types, source)?;
    let (allocated, start) = (source.allocated(cx), source.start(cx));
    let descriptor = Fields::of_static(cx, layout, allocated, start).pack(cx, layout);
    cx.replace_converted(op, &[descriptor]);
    Ok(())
}

//! Atomic updates.

use isopass_dialects::llvm::{self, AtomicBinOp, AtomicOrdering, StructType};
use isopass_dialects::memref::{self, AtomicKind};
use isopass_ir::{Context, InsertPoint, MatchResult, NoMatch, Op, Type, Value, ensure};
use isopass_passes::conversion::Converter;

use crate::to_llvm::{Descriptor, LlvmTypes, emit};

pub(super) fn convert_update(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let update = memref::AtomicRmw::new(cx, op);
    let (value, memref, indices) = (update.value(), update.memref(), update.indices().to_vec());
    let operation = match update.kind() {
        AtomicKind::AddF => AtomicBinOp::Fadd,
        AtomicKind::AddI => AtomicBinOp::Add,
        AtomicKind::AndI => AtomicBinOp::And,
        AtomicKind::Assign => AtomicBinOp::Xchg,
        AtomicKind::MaximumF => AtomicBinOp::Fmaximum,
        AtomicKind::MaxNumF => AtomicBinOp::Fmax,
        AtomicKind::MaxS => AtomicBinOp::Max,
        AtomicKind::MaxU => AtomicBinOp::Umax,
        AtomicKind::MinimumF => AtomicBinOp::Fminimum,
        AtomicKind::MinNumF => AtomicBinOp::Fmin,
        AtomicKind::MinS => AtomicBinOp::Min,
        AtomicKind::MinU => AtomicBinOp::Umin,
        AtomicKind::OrI => AtomicBinOp::Or,
        AtomicKind::XOrI => AtomicBinOp::Xor,
        kind @ (AtomicKind::MulF | AtomicKind::MulI) => {
            let multiply = if kind.is_for_floats() { llvm::FMul::KEY } else { llvm::Mul::KEY };
            return retry(cx, types, op, memref, &indices, |cx, old| emit::binary(cx, multiply, old, value));
        }
    };
    let ty = cx.ty(value);
    word_of(cx.ctx(), ty)?;
    let (descriptor, indices) = (Descriptor::of(cx, types, memref)?, cx.converted_all(&indices)?);
    let address = descriptor.address(cx, &indices);
    llvm::AtomicRmw::build(cx, operation, address, value, AtomicOrdering::AcqRel).result(ty).replace(op);
    Ok(())
}

pub(super) fn convert_generic_update(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op) -> MatchResult {
    let update = memref::GenericAtomicRmw::new(cx, op);
    let (memref, indices) = (update.memref(), update.indices().to_vec());
    let block = cx.only_block(update.atomic_body()).ok_or("its body is not one block")?;
    let exit = cx.terminator(block).ok_or("its body has no terminator")?;
    retry(cx, types, op, memref, &indices, |cx, old| {
        let point = cx.point();
        cx.splice_block(block, point, &[old]);
        let new = cx.operand(exit, 0);
        cx.erase_op(exit);
        new
    })
}

/// Replaces an op with a loop that computes the new element from the old, until no other thread gets in between.
///
/// ```text
///             %first = load %address; br ^attempt(%first)
/// ^attempt(%old):
///             %seen, %stored = cmpxchg %address, %old, compute(%old)
///             cond_br %stored, ^rest, ^attempt(%seen)
/// ```
fn retry(
    cx: &mut Converter<'_>,
    types: &LlvmTypes,
    op: Op,
    memref: Value,
    indices: &[Value],
    compute: impl FnOnce(&mut Converter<'_>, Value) -> Value,
) -> MatchResult {
    emit::ensure_splittable(cx, op)?;
    let element = cx.ty(cx.result(op, 0));
    let word = word_of(cx.ctx(), element)?;
    let (descriptor, indices) = (Descriptor::of(cx, types, memref)?, cx.converted_all(indices)?);

    let rest = emit::split_before(cx, op);
    let attempt = emit::block_before(cx, rest, &[word]);
    let address = descriptor.address(cx, &indices);
    let first = emit::load(cx, address, word);
    cx.build(llvm::Br::KEY).successor(attempt).operand(first).finish();

    cx.set_point(InsertPoint::End(attempt));
    let old_word = cx.args(attempt)[0];
    let old = emit::cast(cx, llvm::Bitcast::KEY, old_word, element);
    let new = compute(cx, old);
    let new_word = emit::cast(cx, llvm::Bitcast::KEY, new, word);
    let pair = StructType::literal(cx.ctx(), &[word, Type::I1]);
    let (on_success, on_failure) = (AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    let outcome = llvm::AtomicCmpXchg::build(cx, address, old_word, new_word, on_success, on_failure)
        .result(pair)
        .value();
    let [seen, is_stored] = [0, 1].map(|field| emit::extract(cx, outcome, &[field]));
    emit::branch_if(cx, is_stored, [(rest, &[]), (attempt, &[seen])]);
    cx.replace_op(op, &[old]);
    Ok(())
}

/// The integer type as which an element is exchanged.
fn word_of(ctx: &Context, element: Type) -> Result<Type, NoMatch> {
    let float_width =
        || Some(ctx.float_format(element).filter(|_| llvm::is_float_type(ctx, element))?.width());
    let width = ctx.int_width(element).or_else(float_width).unwrap_or_default();
    ensure([8, 16, 32, 64].contains(&width), "LLVM has no atomic update of its element type")?;
    Ok(ctx.int_type(width))
}

//! The `cf` dialect.

use isopass_dialects::cf;
use isopass_dialects::llvm::{self, ArrayType, Linkage};
use isopass_ir::def::OpKey;
use isopass_ir::{
    AttrKind, Block, Body, DenseElements, Ident, InsertPoint, MatchResult, Op, SymbolPlace, Type, TypeKind,
    ensure,
};
use isopass_passes::conversion::{ConversionPattern, Converter};
use smallvec::{SmallVec, smallvec};

use super::{Counterpart, LlvmTypes, emit, library};

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        branch(types, cf::BR, llvm::Br::KEY),
        branch(types, cf::COND_BR, llvm::CondBr::KEY),
        branch(types, cf::SWITCH, llvm::Switch::KEY),
        types.pattern(cf::ASSERT, |cx, _, op| convert_assert(cx, op)).splitting_blocks(),
    ]
}

/// A branch converts the arguments of the blocks that it goes to.
fn branch(types: &LlvmTypes, source: OpKey, target: OpKey) -> ConversionPattern {
    let counterpart = Counterpart::new(target);
    types.pattern(source, move |cx, _, op| {
        if let Some(switch) = cf::Switch::of(cx, op) {
            ensure(cx.ctx().is_signless_int(cx.ty(switch.flag())), "its flag is signed or unsigned")?;
        }
        counterpart.redefine(cx, op)?;
        let successors: SmallVec<[Block; 4]> = cx.successors(op).collect();
        successors.into_iter().try_for_each(|block| cx.convert_block(block))
    })
}

/// Branches to a block that prints the message and aborts.
fn convert_assert(cx: &mut Converter<'_>, op: Op) -> MatchResult {
    emit::ensure_splittable(cx, op)?;
    let assert = cf::Assert::new(cx, op);
    let (condition, message) = (assert.arg(), cx.ctx().as_string(assert.msg()).ok_or("it has no message")?);
    let region = cx.region_of(op).ok_or("it is detached")?;

    let rest = emit::split_before(cx, op);
    let failure = cx.add_block(region);
    emit::branch_if(cx, condition, [(rest, &[]), (failure, &[])]);

    cx.set_point(InsertPoint::End(failure));
    let (global, pointer) = (request_message(cx, op, message), llvm::pointer_type(cx.ctx()));
    let text = library::address_of(cx, global, pointer);
    library::call(cx, op, "puts", &[text]);
    library::call(cx, op, "abort", &[]);
    llvm::Unreachable::build(cx).finish();
    cx.erase_op(op);
    Ok(())
}

/// Asks for a global that holds the message as a C string. It is named by its content, so that functions which are
/// converted at the same time agree on the name, and equal messages are stored once.
fn request_message(body: &mut Body, user: Op, message: Ident) -> Ident {
    let name = body.ctx().ident(format!("assert_msg_{:016x}", fnv1a(body.ctx().bytes(message))));
    body.request_symbol(user, name, SymbolPlace::Start, |body| {
        let ctx = body.ctx();
        let bytes = [ctx.bytes(message), b"\0"].concat();
        let array = ArrayType::get(ctx, bytes.len() as u64, Type::I8);
        let shape = smallvec![bytes.len() as i64];
        let tensor = ctx.intern_type(TypeKind::Tensor { shape, element: Type::I8, encoding: None });
        let value =
            DenseElements::from_bytes(ctx, tensor, bytes).expect("the type has an element for each byte");
        let mut spec = library::global_spec(ctx, name, array, Linkage::Private, body.loc(user));
        spec.set(ctx, llvm::Global::CONSTANT, true);
        spec.set_prop(llvm::Global::VALUE, ctx.intern_attr(AttrKind::Dense(value)));
        Body::new(ctx, &spec, 1)
    });
    name
}

/// A hash that is the same in every process and release.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

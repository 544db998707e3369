//! The `index` dialect.

use isopass_dialects::llvm;
use isopass_ir::def::OpKey;
use isopass_ir::{MatchResult, Op};
use isopass_passes::conversion::{ConversionPattern, Converter};

use super::arith::resizing;
use super::{LlvmTypes, division, emit};

const COUNTERPARTS: &[(&str, &str)] = &[
    ("index.add", "llvm.add"),
    ("index.and", "llvm.and"),
    ("index.cmp", "llvm.icmp"),
    ("index.divs", "llvm.sdiv"),
    ("index.divu", "llvm.udiv"),
    ("index.maxs", "llvm.intr.smax"),
    ("index.maxu", "llvm.intr.umax"),
    ("index.mins", "llvm.intr.smin"),
    ("index.minu", "llvm.intr.umin"),
    ("index.mul", "llvm.mul"),
    ("index.or", "llvm.or"),
    ("index.rems", "llvm.srem"),
    ("index.remu", "llvm.urem"),
    ("index.shl", "llvm.shl"),
    ("index.shrs", "llvm.ashr"),
    ("index.shru", "llvm.lshr"),
    ("index.sub", "llvm.sub"),
    ("index.xor", "llvm.xor"),
];

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    let mut patterns = types.each_one_to_one(COUNTERPARTS);
    patterns.extend([
        types.renaming(OpKey::new("index.bool.constant"), llvm::Constant::KEY),
        types.pattern(OpKey::new("index.constant"), |cx, types, op| {
            let number = cx.constant(cx.result(op, 0)).and_then(|value| cx.ctx().as_i64(value));
            replace_with_number(cx, types, op, number.ok_or("it has no value")?)
        }),
        types.pattern(OpKey::new("index.sizeof"), |cx, types, op| {
            replace_with_number(cx, types, op, types.options().index_width.into())
        }),
        resizing(types, OpKey::new("index.casts"), llvm::SExt::KEY),
        resizing(types, OpKey::new("index.castu"), llvm::ZExt::KEY),
        division::pattern(types, OpKey::new("index.ceildivu"), division::unsigned_ceiling),
        division::pattern(types, OpKey::new("index.ceildivs"), division::signed_ceiling),
        division::pattern(types, OpKey::new("index.floordivs"), division::signed_floor),
    ]);
    patterns
}

fn replace_with_number(cx: &mut Converter<'_>, types: &LlvmTypes, op: Op, number: i64) -> MatchResult {
    let index = types.index(cx.ctx());
    let constant = emit::integer(cx, index, number);
    cx.replace_converted(op, &[constant]);
    Ok(())
}

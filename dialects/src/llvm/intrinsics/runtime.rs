//! Traps, variadic arguments, exceptions and coroutines.

use isopass_ir::Type;
use isopass_ir::def::{AttrConstraint, OpDef, OpKey, Prop, TypeConstraint};

use super::{Table, overloaded, plain};
use crate::llvm::constraints::{I32, LLVM_TYPE, POINTER, TOKEN};

/// `llvm.intr.vastart`
pub const VA_START: OpKey = OpKey::new("llvm.intr.vastart");

pub(super) fn add(table: &mut Table) {
    const BYTE: AttrConstraint = AttrConstraint::of_type("an i8", "i8", |ctx, attr| {
        ctx.as_int(attr).is_some() && ctx.attr_type(attr) == Some(Type::I8)
    });
    table.add("trap debugtrap", plain(), |def| def.format("attr-dict"));
    table.add("ubsantrap", plain().with_immediates(&[(0, "failureKind")]), |def| {
        def.prop(Prop::new("failureKind", BYTE)).format("prop-dict attr-dict")
    });
    table.add("vastart vaend", overloaded(&[], &[0]), |def| {
        def.operand("arg_list", POINTER).format("$arg_list attr-dict `:` type($arg_list)")
    });
    table.add("vacopy", overloaded(&[], &[0]), |def| {
        def.operand("dest_list", POINTER)
            .operand("src_list", POINTER)
            .format("$src_list `to` $dest_list attr-dict `:` type(operands)")
    });
    table.add("eh.typeid.for", overloaded(&[], &[0]), |def| {
        def.operand("type_info", POINTER).with(with_signature)
    });
    add_coroutines(table);
}

/// `%a, %b {attrs} : (type, type) -> type`
const BARE_CALL: &str = "operands attr-dict `:` functional-type(operands, results)";

fn with_signature(def: OpDef) -> OpDef {
    def.result("res", LLVM_TYPE).format(BARE_CALL)
}

fn add_coroutines(table: &mut Table) {
    const I1: TypeConstraint = TypeConstraint::I1;
    table.add("coro.align coro.size", overloaded(&[0], &[]), |def| {
        def.result("res", LLVM_TYPE).format("attr-dict `:` type($res)")
    });
    table.add("coro.id", plain(), |def| {
        def.operand("align", I32)
            .operand("promise", POINTER)
            .operand("coroaddr", POINTER)
            .operand("fnaddrs", POINTER)
            .with(with_signature)
    });
    table.add("coro.begin", plain(), |def| {
        def.operand("token", TOKEN).operand("mem", POINTER).with(with_signature)
    });
    table.add("coro.free", plain(), |def| {
        def.operand("id", TOKEN).operand("handle", POINTER).with(with_signature)
    });
    table.add("coro.save", plain(), |def| def.operand("handle", POINTER).with(with_signature));
    table.add("coro.end", plain(), |def| {
        def.operand("handle", POINTER).operand("unwind", I1).operand("retvals", TOKEN).with(with_signature)
    });
    table.add("coro.promise", plain(), |def| {
        def.operand("handle", POINTER)
            .operand("align", I32)
            .operand("from", I1)
            .result("res", POINTER)
            .format(BARE_CALL)
    });
    table.add("coro.resume", plain(), |def| {
        def.operand("handle", POINTER).format("$handle attr-dict `:` type($handle)")
    });
    table.add("coro.suspend", plain(), |def| {
        def.operand("save", TOKEN)
            .operand("final", I1)
            .result("res", LLVM_TYPE)
            .format("$save `,` $final attr-dict `:` type($res)")
    });
}

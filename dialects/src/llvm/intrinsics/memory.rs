//! Copying and filling memory, and the stack.

use isopass_ir::def::{AttrConstraint, Effect, Effects, TypeConstraint};
use isopass_ir::{Attr, ops};

use super::{Table, overloaded};
use crate::llvm::AliasSlots;
use crate::llvm::constraints::{
    ACCESS_GROUP_LIST, ANY_INTEGER, I8, INTEGER, LLVM_TYPE, POINTER, POINTERS, SCOPE_LIST, TBAA_LIST,
    scalar_of,
};
use crate::llvm::slots;

ops! {
    /// An op that writes a range of bytes.
    pub family MemIntrinsic {
        operand dst: POINTER;
        prop isVolatile as bool: AttrConstraint::BOOL;
        optional_prop access_groups as &'b [Attr]: ACCESS_GROUP_LIST;
        optional_prop alias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop noalias_scopes as &'b [Attr]: SCOPE_LIST;
        optional_prop tbaa as &'b [Attr]: TBAA_LIST;
        optional_prop arg_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        optional_prop res_attrs as &'b [Attr]: AttrConstraint::DICTIONARIES;
        .extension(slots::BULK)
        .extension(AliasSlots::starting_at(Self::ACCESS_GROUPS))
        .effect_on("dst", Effects::WRITE)
        .effects_by(|access, report| if access.is_volatile() {
            report(Effect::anywhere(Effects::READ | Effects::WRITE));
        })
    }

    /// One that copies. `MemIntrinsic::build(rewriter, Memcpy::KEY, dst, false).operands([src, len])` builds one.
    pub family MemTransfer: MemIntrinsic {
        operand src: POINTER;
        .effect_on("src", Effects::READ)
    }

    /// One that repeats a byte.
    pub family MemFill: MemIntrinsic {
        operand val: I8;
    }

    /// Copies bytes between ranges that are the same or do not overlap.
    pub op Memcpy = "llvm.intr.memcpy": MemTransfer { operand len: INTEGER; }

    /// Copies bytes between ranges that may overlap.
    pub op Memmove = "llvm.intr.memmove": MemTransfer { operand len: INTEGER; }

    /// Copies a constant number of bytes, and calls no library to do so.
    pub op MemcpyInline = "llvm.intr.memcpy.inline": MemTransfer { prop len: ANY_INTEGER; }

    /// Fills memory with a byte.
    pub op Memset = "llvm.intr.memset": MemFill { operand len: INTEGER; }

    /// Fills a constant number of bytes, and calls no library to do so.
    pub op MemsetInline = "llvm.intr.memset.inline": MemFill { prop len: ANY_INTEGER; }

    /// Notes how much of the stack is in use.
    pub op StackSave = "llvm.intr.stacksave" {
        result res: LLVM_TYPE;
        .format("attr-dict `:` type($res)")
    }

    /// Frees the stack memory that was allocated since an `llvm.intr.stacksave`.
    pub op StackRestore = "llvm.intr.stackrestore" {
        operand ptr: POINTER;
        .format("$ptr attr-dict `:` type($ptr)")
    }
}

pub(super) fn add(table: &mut Table) {
    const VOLATILE: &[(usize, &str)] = &[(3, "isVolatile")];
    const LEN_AND_VOLATILE: &[(usize, &str)] = &[(2, "len"), (3, "isVolatile")];
    let (copy, fill) = (|| overloaded(&[], &[0, 1, 2]), || overloaded(&[], &[0, 2]));
    table.add_declared(Memcpy::KEY, Memcpy::definition(), copy().with_immediates(VOLATILE));
    table.add_declared(Memmove::KEY, Memmove::definition(), copy().with_immediates(VOLATILE));
    table.add_declared(
        MemcpyInline::KEY,
        MemcpyInline::definition(),
        copy().with_immediates(LEN_AND_VOLATILE),
    );
    table.add_declared(Memset::KEY, Memset::definition(), fill().with_immediates(VOLATILE));
    table.add_declared(
        MemsetInline::KEY,
        MemsetInline::definition(),
        fill().with_immediates(LEN_AND_VOLATILE),
    );
    table.add_declared(StackSave::KEY, StackSave::definition(), overloaded(&[0], &[]));
    table.add_declared(StackRestore::KEY, StackRestore::definition(), overloaded(&[], &[0]));

    table.add("threadlocal.address", overloaded(&[], &[0]), |def| {
        def.operand("global", POINTER).result("res", LLVM_TYPE).pure()
    });
    table.add("ptrmask", overloaded(&[], &[0, 1]), |def| {
        let mask = TypeConstraint::new("an integer or a vector of them", |ctx, ty| {
            ctx.int_width(scalar_of(ctx, ty)).is_some()
        });
        def.operand("ptr", POINTERS)
            .operand("mask", mask)
            .result("res", POINTERS)
            .same_types(["ptr", "res"])
            .pure()
            .format("$ptr `,` $mask attr-dict `:` functional-type(operands, results)")
    });
}

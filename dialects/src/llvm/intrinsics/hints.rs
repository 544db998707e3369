//! What a program tells the optimizer.

use isopass_ir::def::{AttrConstraint, OpDef, Prop, TypeConstraint};
use isopass_ir::{Attr, Type, ops};

use super::{Table, i32_prop, overloaded, plain};
use crate::llvm::constraints::{DEFAULT_POINTER, I32, INTEGER, LLVM_TYPE, POINTER};
use crate::llvm::slots;
use crate::llvm::{AliasScope, Bundles, NO_BUNDLES};

ops! {
    /// Promises that a condition holds.
    pub op Assume = "llvm.intr.assume" {
        operand cond: TypeConstraint::I1;
        variadic_operand op_bundle_operands: LLVM_TYPE;
        prop op_bundle_sizes: AttrConstraint::I32_ARRAY = NO_BUNDLES;
        optional_prop op_bundle_tags as &'b [Attr]: AttrConstraint::ARRAY;
        .format(
            "$cond (custom<Bundles>($op_bundle_operands, type($op_bundle_operands), $op_bundle_sizes, \
             $op_bundle_tags)^)? `:` type($cond) attr-dict"
        )
        .verify(|assume| assume.bundles().verify(*assume))
    }

    /// Says that the promises of an alias scope start here.
    pub op NoAliasScopeDecl = "llvm.intr.experimental.noalias.scope.decl" {
        prop scope: AliasScope::constraint();
        .format("$scope attr-dict")
    }

    /// Where stack memory starts or ceases to hold anything.
    pub family Lifetime {
        operand ptr: POINTER;
        .extension(slots::MARKER)
        .format("$ptr attr-dict `:` type($ptr)")
    }

    /// Says that stack memory is used from here on.
    pub op LifetimeStart = "llvm.intr.lifetime.start": Lifetime {}

    /// Says that stack memory is not used from here on.
    pub op LifetimeEnd = "llvm.intr.lifetime.end": Lifetime {}

    /// Says that memory does not change from here on.
    pub op InvariantStart = "llvm.intr.invariant.start" {
        prop size as i64: AttrConstraint::I64;
        operand ptr: POINTER;
        result res: DEFAULT_POINTER;
        .extension(slots::INVARIANT_START)
        .format("$size `,` $ptr attr-dict `:` type($ptr)")
    }

    /// Says that memory may change again.
    pub op InvariantEnd = "llvm.intr.invariant.end" {
        operand start: DEFAULT_POINTER;
        prop size as i64: AttrConstraint::I64;
        operand ptr: POINTER;
        .extension(slots::MARKER)
        .format("$start `,` $size `,` $ptr attr-dict `:` type($ptr)")
    }

    /// The same address, with other promises for `invariant_group` accesses.
    pub family InvariantGroupBarrier {
        operand ptr: POINTER;
        result res: POINTER;
        .extension(slots::ALIAS)
        .same_types(["ptr", "res"])
        .format("$ptr attr-dict `:` type($ptr)")
    }

    /// Gives a pointer whose invariant group is new.
    pub op LaunderInvariantGroup = "llvm.intr.launder.invariant.group": InvariantGroupBarrier {}

    /// Gives a pointer that has no invariant group.
    pub op StripInvariantGroup = "llvm.intr.strip.invariant.group": InvariantGroupBarrier {}

    /// Gives its operand, as a value of its own.
    pub op SsaCopy = "llvm.intr.ssa.copy" {
        operand operand: TypeConstraint::ANY;
        result res: LLVM_TYPE;
        .same_types(["operand", "res"])
        .pure()
        .format("$operand attr-dict `:` type($operand)")
    }
}

impl<'b> Assume<'b> {
    /// Its operand bundles.
    pub fn bundles(self) -> Bundles<'b> {
        let tags = self.op_bundle_tags().unwrap_or_default();
        Bundles { operands: self.op_bundle_operands(), sizes: self.op_bundle_sizes(), tags }
    }
}

pub(super) fn add(table: &mut Table) {
    let by_pointer = || overloaded(&[], &[0]);
    table.add_declared(Assume::KEY, Assume::definition(), plain());
    table.add_declared(NoAliasScopeDecl::KEY, NoAliasScopeDecl::definition(), plain().special());
    table.add_declared(LifetimeStart::KEY, LifetimeStart::definition(), by_pointer());
    table.add_declared(LifetimeEnd::KEY, LifetimeEnd::definition(), by_pointer());
    let (start, end) = (overloaded(&[], &[1]), overloaded(&[], &[2]));
    table.add_declared(
        InvariantStart::KEY,
        InvariantStart::definition(),
        start.with_immediates(&[(0, "size")]),
    );
    table.add_declared(InvariantEnd::KEY, InvariantEnd::definition(), end.with_immediates(&[(1, "size")]));
    table.add_declared(LaunderInvariantGroup::KEY, LaunderInvariantGroup::definition(), by_pointer());
    table.add_declared(StripInvariantGroup::KEY, StripInvariantGroup::definition(), by_pointer());
    table.add_declared(SsaCopy::KEY, SsaCopy::definition(), overloaded(&[], &[0]));

    table.add("is.constant", overloaded(&[], &[0]), |def| {
        def.operand("val", LLVM_TYPE).result("res", TypeConstraint::I1).pure()
    });
    table.add("prefetch", by_pointer().with_immediates(&[(1, "rw"), (2, "hint"), (3, "cache")]), |def| {
        def.operand("addr", POINTER).prop(i32_prop("rw")).prop(i32_prop("hint")).prop(i32_prop("cache"))
    });
    add_expectations(table);
    add_annotations(table);
}

fn add_expectations(table: &mut Table) {
    const PROBABILITY: AttrConstraint = AttrConstraint::of_type("an f64", "f64", |ctx, attr| {
        ctx.as_float(attr).is_some() && ctx.attr_type(attr) == Some(Type::F64)
    });
    let expect = |def: OpDef| {
        def.operand("val", INTEGER)
            .operand("expected", INTEGER)
            .result("res", INTEGER)
            .same_types(["val", "expected", "res"])
            .pure()
    };
    table.add("expect", overloaded(&[], &[0]), |def| {
        expect(def).format("$val `,` $expected attr-dict `:` type($val)")
    });
    table.add("expect.with.probability", overloaded(&[], &[0]).with_immediates(&[(2, "prob")]), |def| {
        expect(def)
            .prop(Prop::new("prob", PROBABILITY))
            .format("$val `,` $expected `,` $prob attr-dict `:` type($val)")
    });
}

fn add_annotations(table: &mut Table) {
    let text =
        |def: OpDef| def.operand("annotation", POINTER).operand("fileName", POINTER).operand("line", I32);
    let text_and_arguments =
        |def: OpDef| text(def).operand("attr", POINTER).same_types(["annotation", "fileName", "attr"]);
    table.add("annotation", overloaded(&[0], &[2]), |def| {
        text(def.operand("integer", INTEGER))
            .result("res", INTEGER)
            .same_types(["integer", "res"])
            .same_types(["annotation", "fileName"])
    });
    table.add("ptr.annotation", overloaded(&[0], &[2]), |def| {
        text_and_arguments(def.operand("ptr", POINTER)).result("res", POINTER).same_types(["ptr", "res"])
    });
    table.add("var.annotation", overloaded(&[], &[0, 1]), |def| {
        text_and_arguments(def.operand("val", POINTER))
    });
}

//! Functions of numbers.

use isopass_ir::def::{AttrConstraint, OpDef, Prop, TypeConstraint, Verdict};
use isopass_ir::{Body, Op, OpRef, Type};

use super::{LIKE_A_CALL, Table, i32_prop, overloaded, with_fastmath};
use crate::llvm::constraints::{FLOAT, FLOATS, INTEGER, INTEGERS, LLVM_TYPE};
use crate::llvm::{ExceptionBehavior, RoundingMode, StructType};

pub(super) fn add(table: &mut Table) {
    add_float_functions(table);
    add_integer_functions(table);
    add_constrained_casts(table);
}

/// A pure function whose operands and result have one type.
fn uniform(def: OpDef, operands: &[&'static str], types: &TypeConstraint) -> OpDef {
    let def = operands.iter().fold(def, |def, &name| def.operand(name, types.clone()));
    pure_result(def).same_types(operands.iter().copied().chain(["res"]))
}

fn pure_result(def: OpDef) -> OpDef {
    def.result("res", LLVM_TYPE).pure()
}

fn add_float_functions(table: &mut Table) {
    let functions: [(&str, &[&str]); 3] = [
        (
            "acos asin atan ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 nearbyint rint round \
             roundeven sin sinh sqrt tan tanh trunc",
            &["in"],
        ),
        ("atan2 copysign maximum maxnum minimum minnum pow", &["a", "b"]),
        ("fma fmuladd", &["a", "b", "c"]),
    ];
    for (names, operands) in functions {
        table.add(names, overloaded(&[], &[0]), |def| {
            uniform(def, operands, &FLOATS).with(with_fastmath).format(LIKE_A_CALL)
        });
    }
    let of_floats = |def: OpDef| def.operand("val", FLOATS).with(pure_result).format(LIKE_A_CALL);
    table.add("ldexp powi", overloaded(&[], &[0, 1]), |def| {
        of_floats(def).operand("power", INTEGER).with(with_fastmath)
    });
    table.add("frexp", overloaded(&[0, 1], &[]).packed(), |def| of_floats(def).with(with_fastmath));
    table.add("sincos", overloaded(&[], &[0]).packed(), |def| {
        of_floats(def).with(with_fastmath).verify(gives_pair)
    });
    table.add("llrint lrint lround", overloaded(&[0], &[0]), of_floats);
    table.add("llround", overloaded(&[0], &[0]), |def| {
        def.operand("val", FLOAT).with(pure_result).format(LIKE_A_CALL)
    });
    table.add("is.fpclass", overloaded(&[], &[0]).with_immediates(&[(1, "bit")]), |def| {
        def.operand("in", FLOATS).prop(i32_prop("bit")).with(pure_result)
    });
}

fn gives_pair(body: &Body, op: Op) -> Verdict {
    let fields = body.result_types(op).find_map(|ty| StructType::of(body.ctx(), ty)).map(StructType::fields);
    let is_pair = body.operand_types(op).all(|ty| fields == Some(&[ty, ty]));
    OpRef::new(body, op).require(is_pair, "must give a struct of two fields of its operand's type")
}

fn add_integer_functions(table: &mut Table) {
    let functions: [(&str, &[&str]); 3] = [
        ("bitreverse bswap ctpop", &["in"]),
        ("sadd.sat smax smin sshl.sat ssub.sat uadd.sat umax umin ushl.sat usub.sat", &["a", "b"]),
        ("fshl fshr", &["a", "b", "c"]),
    ];
    for (names, operands) in functions {
        table.add(names, overloaded(&[], &[0]), |def| uniform(def, operands, &INTEGERS).format(LIKE_A_CALL));
    }
    table.add("abs", overloaded(&[], &[0]).with_immediates(&[(1, "is_int_min_poison")]), |def| {
        def.operand("in", INTEGERS)
            .prop(Prop::new("is_int_min_poison", AttrConstraint::BOOL))
            .with(pure_result)
    });
    table.add("ctlz cttz", overloaded(&[], &[0]).with_immediates(&[(1, "is_zero_poison")]), |def| {
        uniform(def, &["in"], &INTEGERS).prop(Prop::new("is_zero_poison", AttrConstraint::BOOL))
    });
    let of_two = |def: OpDef| def.operand("a", INTEGERS).operand("b", INTEGERS);
    table.add("scmp ucmp", overloaded(&[0], &[0]), |def| {
        of_two(def).same_types(["a", "b"]).result("res", INTEGERS).pure().format(LIKE_A_CALL)
    });
    let checked = "sadd.with.overflow smul.with.overflow ssub.with.overflow \
                   uadd.with.overflow umul.with.overflow usub.with.overflow";
    table.add(checked, overloaded(&[0], &[]).packed(), |def| {
        of_two(def)
            .with(pure_result)
            .verify(|body, op| super::vectors::has_one_scalar(body, op, body.operand_types(op)))
    });
}

/// Casts that heed the floating-point environment.
fn add_constrained_casts(table: &mut Table) {
    let exceptions = || {
        Prop::new(
            "fpExceptionBehavior",
            AttrConstraint::keyword(ExceptionBehavior::cases("exceptions"), Type::I64),
        )
    };
    let cast = |def: OpDef| def.operand("arg_0", LLVM_TYPE).prop(exceptions()).with(pure_result);
    table.add("experimental.constrained.fpext", overloaded(&[0], &[0]).special(), |def| {
        cast(def).format("$arg_0 $fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)")
    });
    let rounding =
        "experimental.constrained.fptrunc experimental.constrained.sitofp experimental.constrained.uitofp";
    table.add(rounding, overloaded(&[0], &[0]).special(), |def| {
        cast(def)
            .prop(Prop::new(
                "roundingmode",
                AttrConstraint::keyword(RoundingMode::cases("rounding"), Type::I64),
            ))
            .format("$arg_0 $roundingmode $fpExceptionBehavior attr-dict `:` type($arg_0) `to` type($res)")
    });
}

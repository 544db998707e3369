//! Reductions, masked and predicated ops, and matrices.

use isopass_ir::def::{AttrConstraint, OpDef, Prop, TypeConstraint, Verdict};
use isopass_ir::{Body, Context, Op, OpRef, Type};

use super::{LIKE_A_CALL, Table, i32_prop, overloaded, with_fastmath};
use crate::llvm::VectorShape;
use crate::llvm::constraints::{
    FLOAT, FLOAT_VECTOR, I32, INTEGER, INTEGER_VECTOR, LLVM_TYPE, MASK, POINTER, POINTER_VECTOR, VECTOR,
};

/// The most bits of a vector that a part can be taken from or put into.
const MOST_BITS: i64 = 1 << 17;

pub(super) fn add(table: &mut Table) {
    add_reductions(table);
    add_rearrangements(table);
    add_masked_accesses(table);
    add_predicated_arithmetic(table);
    add_predicated_accesses(table);
    add_matrices(table);
}

fn pure_result(def: OpDef) -> OpDef {
    def.result("res", LLVM_TYPE).pure()
}

pub(super) fn has_one_scalar(body: &Body, op: Op, types: impl Iterator<Item = Type>) -> Verdict {
    let mut scalars = types.map(|ty| body.ctx().scalar_type(ty));
    let first = scalars.next();
    OpRef::new(body, op).require(scalars.all(|ty| Some(ty) == first), "needs one type for all its elements")
}

/// The shapes of the operands that are vectors, and then those of the results.
fn shapes(body: &Body, op: Op) -> Vec<VectorShape> {
    body.operand_types(op)
        .chain(body.result_types(op))
        .filter_map(|ty| VectorShape::of(body.ctx(), ty))
        .collect()
}

fn add_reductions(table: &mut Table) {
    let reduction = |def: OpDef| {
        pure_result(def)
            .verify(|body, op| has_one_scalar(body, op, body.operand_types(op).chain(body.result_types(op))))
    };
    let of_integers = "vector.reduce.add vector.reduce.and vector.reduce.mul vector.reduce.or vector.reduce.smax \
                       vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.xor";
    table.add(of_integers, overloaded(&[], &[0]), |def| def.operand("in", INTEGER_VECTOR).with(reduction));
    table.add("vector.reduce.fadd vector.reduce.fmul", overloaded(&[], &[1]), |def| {
        def.operand("start_value", FLOAT).operand("input", FLOAT_VECTOR).with(with_fastmath).with(reduction)
    });
    let extremes = "vector.reduce.fmax vector.reduce.fmaximum vector.reduce.fmin vector.reduce.fminimum";
    table.add(extremes, overloaded(&[], &[0]), |def| {
        def.operand("in", FLOAT_VECTOR).with(with_fastmath).with(reduction).format(LIKE_A_CALL)
    });
}

fn add_rearrangements(table: &mut Table) {
    table.add("vscale", overloaded(&[0], &[]), |def| def.result("res", LLVM_TYPE));
    table.add("stepvector", overloaded(&[0], &[]), |def| {
        def.result("res", INTEGER_VECTOR).pure().format("attr-dict `:` type($res)")
    });
    table.add("get.active.lane.mask", overloaded(&[0], &[0]), |def| {
        def.operand("base", INTEGER)
            .operand("n", INTEGER)
            .with(pure_result)
            .format("$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)")
    });
    let part = |def: OpDef| {
        def.operand("srcvec", VECTOR).prop(Prop::new("pos", AttrConstraint::I64)).result("res", VECTOR).pure()
    };
    table.add("vector.extract", overloaded(&[0], &[0]).with_immediates(&[(1, "pos")]), |def| {
        part(def)
            .format("$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)")
            .verify(verify_part)
    });
    table.add("vector.insert", overloaded(&[0], &[1]).with_immediates(&[(2, "pos")]), |def| {
        part(def.operand("dstvec", VECTOR))
            .same_types(["dstvec", "res"])
            .format("$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)")
            .verify(verify_part)
    });
    table.add("vector.deinterleave2", overloaded(&[], &[0]), |def| {
        def.operand("vec", VECTOR).with(pure_result)
    });
    table.add("vector.interleave2", overloaded(&[0], &[]), |def| {
        def.operand("vec1", VECTOR)
            .operand("vec2", VECTOR)
            .same_types(["vec1", "vec2"])
            .with(pure_result)
            .derived_type("res", "vec1", twice_as_long)
    });
}

fn twice_as_long(ctx: &Context, ty: Type) -> Option<Type> {
    let half = VectorShape::of(ctx, ty)?;
    Some(VectorShape { len: half.len.checked_mul(2)?, ..half }.to_type(ctx))
}

/// For an extraction and an insertion alike, the whole vector is the first and the part is the second.
fn verify_part(body: &Body, op: Op) -> Verdict {
    let (ctx, it) = (body.ctx(), OpRef::new(body, op));
    let [whole, part, ..] = shapes(body, op)[..] else { return Ok(()) };
    let width =
        |ty| ctx.int_width(ty).or_else(|| ctx.float_format(ty).map(|format| format.width())).unwrap_or(64);
    let is_small = |vector: VectorShape| vector.len.saturating_mul(width(vector.element).into()) <= MOST_BITS;
    it.require(is_small(whole) && is_small(part), format_args!("needs vectors of at most {MOST_BITS} bits"))?;
    it.require(whole.is_scalable || !part.is_scalable, "cannot have a scalable part of a fixed vector")
}

fn add_masked_accesses(table: &mut Table) {
    const READING: &str = "operands attr-dict `:` functional-type(operands, results)";
    let aligned = |def: OpDef| def.operand("mask", MASK).prop(i32_prop("alignment"));
    table.add("masked.load", overloaded(&[0], &[0]).special(), |def| {
        aligned(def.operand("data", POINTER))
            .optional_operand("pass_thru", VECTOR)
            .prop(Prop::new("nontemporal", AttrConstraint::UNIT))
            .result("res", VECTOR)
            .format(READING)
    });
    table.add("masked.gather", overloaded(&[0], &[0]).special(), |def| {
        aligned(def.operand("ptrs", POINTER_VECTOR))
            .variadic_operand("pass_thru", VECTOR)
            .result("res", VECTOR)
            .format(READING)
            .verify(|body, op| verify_lanes(body, op, body.result_types(op).chain(body.operand_types(op))))
    });
    table.add("masked.store", overloaded(&[], &[0, 1]).special(), |def| {
        aligned(def.operand("value", VECTOR).operand("data", POINTER)).format(
            "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)",
        )
    });
    table.add("masked.scatter", overloaded(&[], &[0, 1]).special(), |def| {
        aligned(def.operand("value", VECTOR).operand("ptrs", POINTER_VECTOR))
            .format(
                "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)",
            )
            .verify(|body, op| verify_lanes(body, op, body.operand_types(op).take(2)))
    });
    let described = |def: OpDef| {
        ["arg_attrs", "res_attrs"]
            .into_iter()
            .fold(def, |def, name| def.prop(Prop::new(name, AttrConstraint::DICTIONARIES).optional()))
    };
    table.add("masked.expandload", overloaded(&[0], &[]), |def| {
        def.operand("ptr", POINTER)
            .operand("mask", MASK)
            .operand("passthru", VECTOR)
            .result("res", LLVM_TYPE)
            .with(described)
    });
    table.add("masked.compressstore", overloaded(&[], &[0]), |def| {
        def.operand("value", VECTOR).operand("ptr", POINTER).operand("mask", MASK).with(described)
    });
}

fn verify_lanes(body: &Body, op: Op, types: impl Iterator<Item = Type>) -> Verdict {
    let mut vectors = types.filter_map(|ty| VectorShape::of(body.ctx(), ty));
    let fits = vectors.next().zip(vectors.next()).is_some_and(|(first, second)| first.is_as_long_as(second));
    OpRef::new(body, op).require(fits, "needs one pointer for each element")
}

/// Adds the mask and the number of active lanes, which end the operands of most `vp.*` ops.
fn predicated(def: OpDef) -> OpDef {
    def.operand("mask", MASK).operand("evl", I32)
}

fn add_predicated_arithmetic(table: &mut Table) {
    let mut add =
        |names: &str, arguments: &'static [usize], operands: &[&'static str], types: TypeConstraint| {
            table.add(names, overloaded(&[0], arguments), |def| {
                operands
                    .iter()
                    .fold(def, |def, &name| def.operand(name, types.clone()))
                    .with(predicated)
                    .with(pure_result)
            });
        };
    let of_integers = "vp.add vp.and vp.ashr vp.lshr vp.mul vp.or vp.sdiv vp.shl vp.smax vp.smin vp.srem vp.sub \
                       vp.udiv vp.umax vp.umin vp.urem vp.xor";
    add(of_integers, &[], &["lhs", "rhs"], INTEGER_VECTOR);
    add("vp.fadd vp.fdiv vp.fmul vp.frem vp.fsub", &[], &["lhs", "rhs"], FLOAT_VECTOR);
    add("vp.fma vp.fmuladd", &[], &["op1", "op2", "op3"], FLOAT_VECTOR);
    add("vp.fneg", &[], &["op"], FLOAT_VECTOR);
    add("vp.fpext vp.fptosi vp.fptoui vp.fptrunc", &[0], &["src"], FLOAT_VECTOR);
    add("vp.inttoptr vp.sext vp.sitofp vp.trunc vp.uitofp vp.zext", &[0], &["src"], INTEGER_VECTOR);
    add("vp.ptrtoint", &[0], &["src"], POINTER_VECTOR);

    let of_integers = "vp.reduce.add vp.reduce.and vp.reduce.mul vp.reduce.or vp.reduce.smax vp.reduce.smin \
                       vp.reduce.umax vp.reduce.umin vp.reduce.xor";
    let of_floats = "vp.reduce.fadd vp.reduce.fmax vp.reduce.fmin vp.reduce.fmul";
    for (names, scalar, vector) in [(of_integers, INTEGER, INTEGER_VECTOR), (of_floats, FLOAT, FLOAT_VECTOR)]
    {
        table.add(names, overloaded(&[], &[1]), |def| {
            def.operand("start_value", scalar.clone())
                .operand("val", vector.clone())
                .with(predicated)
                .with(pure_result)
        });
    }
    table.add("vp.merge vp.select", overloaded(&[], &[1]), |def| {
        def.operand("cond", MASK)
            .operand("true_val", VECTOR)
            .operand("false_val", VECTOR)
            .operand("evl", I32)
            .with(pure_result)
    });
}

fn add_predicated_accesses(table: &mut Table) {
    let address = |def: OpDef| def.operand("ptr", POINTER);
    let strided = |def: OpDef| address(def).operand("stride", INTEGER);
    table
        .add("vp.load", overloaded(&[0], &[0]), |def| address(def).with(predicated).result("res", LLVM_TYPE));
    table.add("vp.store", overloaded(&[], &[0, 1]), |def| {
        address(def.operand("val", VECTOR)).with(predicated)
    });
    table.add("experimental.vp.strided.load", overloaded(&[0], &[0, 1]), |def| {
        strided(def).with(predicated).result("res", LLVM_TYPE)
    });
    table.add("experimental.vp.strided.store", overloaded(&[], &[0, 1, 2]), |def| {
        strided(def.operand("val", VECTOR)).with(predicated)
    });
}

fn add_matrices(table: &mut Table) {
    let sized = |def: OpDef| def.prop(i32_prop("rows")).prop(i32_prop("columns"));
    let in_memory = |def: OpDef| {
        def.operand("data", POINTER)
            .operand("stride", INTEGER)
            .prop(Prop::new("isVolatile", AttrConstraint::BOOL))
            .with(sized)
    };
    let load = overloaded(&[0], &[1]).with_immediates(&[(2, "isVolatile"), (3, "rows"), (4, "columns")]);
    table.add("matrix.column.major.load", load, |def| {
        in_memory(def).result("res", VECTOR).format(
            "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` type($stride)",
        )
    });
    let store = overloaded(&[], &[0, 2]).with_immediates(&[(3, "isVolatile"), (4, "rows"), (5, "columns")]);
    table.add("matrix.column.major.store", store, |def| {
        in_memory(def.operand("matrix", VECTOR)).format(
            "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($matrix) `to` type($data) \
             `stride` type($stride)",
        )
    });
    let product =
        overloaded(&[0], &[0, 1]).with_immediates(&[(2, "lhs_rows"), (3, "lhs_columns"), (4, "rhs_columns")]);
    table.add("matrix.multiply", product, |def| {
        def.operand("lhs", VECTOR)
            .operand("rhs", VECTOR)
            .prop(i32_prop("lhs_rows"))
            .prop(i32_prop("lhs_columns"))
            .prop(i32_prop("rhs_columns"))
            .result("res", VECTOR)
            .format("$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)")
    });
    table.add(
        "matrix.transpose",
        overloaded(&[0], &[]).with_immediates(&[(1, "rows"), (2, "columns")]),
        |def| {
            def.operand("matrix", VECTOR)
                .with(sized)
                .result("res", VECTOR)
                .format("$matrix attr-dict `:` type($matrix) `into` type($res)")
        },
    );
}

//! Comparisons, and the ops that choose a value.

use isopass_ir::def::{AttrConstraint, OpDef, OpDirective, Traits, TypeConstraint};
use isopass_ir::num::Int;
use isopass_ir::{Attr, Context, Fold, Type, Value, ops};

use super::{Alloca, NO_FASTMATH, Zero, fastmath_flags};
use crate::llvm::constraints::{BOOLS, FLOATS, INTEGERS, LLVM_TYPE, POINTERS};
use crate::llvm::{FCmpPredicate, ICmpPredicate, PointerType, VectorShape};

pub(super) fn definitions() -> Vec<OpDef> {
    vec![ICmp::definition(), FCmp::definition(), Select::definition(), Freeze::definition()]
}

const COMPARABLE: TypeConstraint =
    TypeConstraint::new("an integer, a pointer or a vector of them", |ctx, ty| {
        POINTERS.accepts(ctx, ty) || INTEGERS.accepts(ctx, ty)
    });

ops! {
    /// Compares integers or pointers.
    pub op ICmp = "llvm.icmp" {
        prop predicate as ICmpPredicate: AttrConstraint::keyword(ICmpPredicate::cases("predicate"), Type::I64);
        operand lhs: COMPARABLE;
        operand rhs: COMPARABLE;
        result res: BOOLS;
        .same_types(["lhs", "rhs"])
        .derived_type("res", "lhs", bools_like)
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format("custom<ICmpPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")
        .fold(|compare, _| fold_equality(compare))
    }

    /// Compares floats.
    pub op FCmp = "llvm.fcmp" {
        prop predicate as FCmpPredicate: AttrConstraint::keyword(FCmpPredicate::cases("predicate"), Type::I64);
        operand lhs: FLOATS;
        operand rhs: FLOATS;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        result res: BOOLS;
        .same_types(["lhs", "rhs"])
        .derived_type("res", "lhs", bools_like)
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format("custom<FCmpPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")
    }

    /// Chooses one of two values.
    pub op Select = "llvm.select" {
        operand condition: BOOLS;
        operand trueValue: LLVM_TYPE;
        operand falseValue: LLVM_TYPE;
        prop fastmathFlags as u64: fastmath_flags() = NO_FASTMATH;
        result res: LLVM_TYPE;
        .same_types(["trueValue", "falseValue", "res"])
        .pure()
        .format("$condition `,` $trueValue `,` $falseValue attr-dict `:` type($condition) `,` type($res)")
    }

    /// Turns poison and `undef` into some fixed value.
    pub op Freeze = "llvm.freeze" {
        operand val: LLVM_TYPE;
        result res: LLVM_TYPE;
        .same_types(["val", "res"])
        .pure()
        .format("$val attr-dict `:` type($val)")
    }
}

/// The predicates are written as strings.
pub(super) fn directives() -> [OpDirective; 2] {
    let lists = [ICmpPredicate::cases("ICmpPredicate"), FCmpPredicate::cases("FCmpPredicate")];
    lists.map(|cases| {
        let printed = cases.clone();
        OpDirective::new(
            cases.name().to_owned(),
            move |p, _, [predicate]| {
                let start = p.pos();
                let number = cases.value_of(&p.string()?);
                let number =
                    number.ok_or_else(|| p.error_at(start, "this comparison has no such predicate"))?;
                predicate.attr = Some(p.ctx().i64_attr(Type::I64, number.cast_signed()));
                Ok(())
            },
            move |p, op, [predicate]| {
                let number = predicate.attr.and_then(|attr| op.ctx().as_i64(attr)).unwrap_or_default();
                p.string(printed.case_of(number.cast_unsigned()).unwrap_or_default().as_bytes());
            },
        )
    })
}

fn bools_like(ctx: &Context, ty: Type) -> Option<Type> {
    Some(
        VectorShape::of(ctx, ty)
            .map_or(Type::I1, |vector| VectorShape { element: Type::I1, ..vector }.to_type(ctx)),
    )
}

fn fold_equality(compare: ICmp<'_>) -> Fold {
    let (ctx, body, lhs, rhs) = (compare.ctx(), compare.body, compare.lhs(), compare.rhs());
    let if_equal = match compare.predicate() {
        ICmpPredicate::Eq => true,
        ICmpPredicate::Ne => false,
        _ => return Fold::Unchanged,
    };
    let is_null = |value: Value| Zero::defining(body, value).is_some();
    // In other address spaces, the stack may well start at zero.
    let is_never_null = |value: Value| {
        PointerType::of(ctx, body.ty(value)).is_some_and(|pointer| pointer.address_space() == 0)
            && Alloca::defining(body, value).is_some()
    };
    let holds = if lhs == rhs {
        if_equal
    } else if (is_never_null(lhs) && is_null(rhs)) || (is_never_null(rhs) && is_null(lhs)) {
        !if_equal
    } else {
        return Fold::Unchanged;
    };
    match compare.type_of(compare.res()) {
        Type::I1 => Attr::from_bool(holds).into(),
        vector => ctx.dense_ints_attr(vector, &[Int::from_bool(holds)]).into(),
    }
}

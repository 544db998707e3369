//! Keeping the variables of the source visible to a debugger when their memory goes.

use isopass_ir::{
    Attr, Context, InsertPoint, Op, Rewriter, Slot, SlotPart, SlotReach, SlotRole, SlotUser, Use, Value,
};

use super::shapes::Shape;
use crate::llvm::{
    DbgDeclare, DbgValue, DiBasicType, DiCompositeType, DiDerivedType, DiExpression, DiExpressionStep,
    DiLocalVariable, LandingPad,
};

const DEREF: u64 = 0x06;
const FRAGMENT: u64 = 0x1000;

/// Debug information never keeps a slot. A variable whose place cannot be said any more is left with none.
pub(in crate::llvm) const DECLARE: SlotUser = SlotUser {
    role: |body, at, _| {
        let holds_for_values =
            steps(DbgDeclare::new(body, at.op)).all(|it| matches!(it.opcode(), DEREF | FRAGMENT));
        Some(if holds_for_values { SlotRole::Variable(describe_value) } else { SlotRole::Marker })
    },
    reach: |_, _, _| Some(SlotReach::Variable(declare_parts)),
};

pub(in crate::llvm) const MENTION: SlotUser =
    SlotUser { role: |_, _, _| Some(SlotRole::Mention), reach: |_, _, _| Some(SlotReach::Mention) };

fn steps(declare: DbgDeclare<'_>) -> impl Iterator<Item = DiExpressionStep<'_>> {
    let ctx = declare.ctx();
    let operations = DiExpression::of(ctx, declare.location_expr()).map_or(&[][..], DiExpression::operations);
    operations.iter().filter_map(move |&step| DiExpressionStep::of(ctx, step))
}

fn describe_value(rewriter: &mut Rewriter<'_>, op: Op, value: Value) {
    if let InsertPoint::Start(block) = rewriter.point()
        && let Some(pad) = rewriter.first_op(block).filter(|&first| rewriter.is(first, LandingPad::KEY))
    {
        rewriter.set_point(InsertPoint::After(pad));
    }
    let declare = DbgDeclare::new(rewriter, op);
    let (variable, expression) = (declare.var_info(), declare.location_expr());
    DbgValue::build(rewriter, value, variable).prop(DbgValue::LOCATION_EXPR, expression).finish();
}

/// Declares each part as a fragment of the variable.
fn declare_parts(
    rewriter: &mut Rewriter<'_>,
    Use { op, .. }: Use,
    start: u64,
    parts: &[SlotPart],
    slot: Slot<'_>,
) {
    let (ctx, declare) = (rewriter.ctx().clone(), DbgDeclare::new(rewriter, op));
    let variable = declare.var_info();
    let variable_bits =
        bits_of(&ctx, variable).or_else(|| Some(Shape::of(&ctx, slot.scope, slot.ty)?.size * 8)).unwrap_or(0);
    let (first_bit, bits) = match steps(declare).map(|it| (it.opcode(), it.arguments())).collect::<Vec<_>>()[..]
    {
        [] => (0, variable_bits),
        [(FRAGMENT, &[offset, size])] => (offset, size),
        _ => (0, 0),
    };
    for part in parts.iter().filter(|part| part.range.start >= start) {
        let (from, to) = ((part.range.start - start) * 8, bits.min((part.range.end - start) * 8));
        if from < to {
            // LLVM refuses a fragment that is the whole variable.
            let fragment = (to - from != variable_bits)
                .then(|| DiExpressionStep::get(&ctx, FRAGMENT, &[first_bit.saturating_add(from), to - from]));
            let expression = DiExpression::get(&ctx, fragment.as_slice());
            DbgDeclare::build(rewriter, part.address, variable)
                .prop(DbgDeclare::LOCATION_EXPR, expression)
                .finish();
        }
    }
    rewriter.erase_op(op);
}

/// The size of a variable's type. A typedef or a qualifier has that of its base.
fn bits_of(ctx: &Context, variable: Attr) -> Option<u64> {
    let mut ty = DiLocalVariable::of(ctx, variable)?.ty()?;
    while let Some(derived) = DiDerivedType::of(ctx, ty) {
        match derived.size_in_bits() {
            0 => ty = derived.base_type()?,
            bits => return Some(bits),
        }
    }
    let composite = DiCompositeType::of(ctx, ty).map(DiCompositeType::size_in_bits);
    composite.or_else(|| DiBasicType::of(ctx, ty).map(DiBasicType::size_in_bits)).filter(|&bits| bits > 0)
}

//! The `cf` dialect: branches between blocks.

pub(crate) mod blocks;
mod patterns;
mod switch;

use std::ops::Range;

use isopass_ir::def::{
    AttrConstraint, Branch, Dialect, Effects, OpDef, OpKey, Prop, Traits, TypeConstraint, Verdict,
};
use isopass_ir::{Attr, Body, Op, Value};

/// `cf.assert`
pub const ASSERT: OpKey = OpKey::new("cf.assert");
/// `cf.br`
pub const BR: OpKey = OpKey::new("cf.br");
/// `cf.cond_br`
pub const COND_BR: OpKey = OpKey::new("cf.cond_br");
/// `cf.switch`
pub const SWITCH: OpKey = OpKey::new("cf.switch");

/// The slot of a `cf.cond_br`'s `branch_weights`.
const WEIGHTS: usize = 0;

/// The dialect's definition.
pub fn dialect() -> Dialect {
    Dialect::new("cf").inlinable().ops([assert(), br(), cond_br(), switch::definition()])
}

fn assert() -> OpDef {
    OpDef::new(ASSERT)
        .summary("Stops the program with a message unless a condition holds")
        .operand("arg", TypeConstraint::I1)
        .prop(Prop::new("msg", AttrConstraint::STRING))
        .effects(Effects::WRITE)
        .traits(Traits::MAY_ABORT)
        .format("$arg `,` $msg attr-dict")
        .patterns(patterns::of_assert())
}

fn br() -> OpDef {
    OpDef::new(BR)
        .summary("Goes to a block")
        .variadic_operand("destOperands", TypeConstraint::ANY)
        .successor("dest")
        .pure()
        .traits(Traits::TERMINATOR)
        .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
        .branch(Unconditional)
        .patterns(patterns::of_br())
}

fn cond_br() -> OpDef {
    OpDef::new(COND_BR)
        .summary("Goes to one of two blocks")
        .operand("condition", TypeConstraint::I1)
        .variadic_operand("trueDestOperands", TypeConstraint::ANY)
        .variadic_operand("falseDestOperands", TypeConstraint::ANY)
        .prop(Prop::new("branch_weights", AttrConstraint::I32_ARRAY).optional())
        .successor("trueDest")
        .successor("falseDest")
        .pure()
        .traits(Traits::TERMINATOR)
        .format(
            "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
             $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
             $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
        )
        .verify(verify_weights)
        .branch(Conditional)
        .patterns(patterns::conditional::all())
}

fn verify_weights(body: &Body, op: Op) -> Verdict {
    let Some(mut weights) = body.prop(op, WEIGHTS).and_then(|all| body.ctx().as_i32_array(all)) else {
        return Ok(());
    };
    match weights.len() {
        0 => Ok(()),
        2 if weights.any(|weight| weight != 0) => Ok(()),
        2 => Err(body.op_error(op, "needs a branch weight that is not zero")),
        count => Err(body.op_error(op, format_args!("has 2 successors, but {count} branch weights"))),
    }
}

struct Unconditional;

impl Branch for Unconditional {
    fn forwarded(&self, body: &Body, op: Op, _: usize) -> Range<usize> {
        0..body.operands(op).len()
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, _: usize, values: &[Value]) {
        body.set_operands(op, values);
    }

    fn taken(&self, _: &Body, _: Op, _: &[Option<Attr>]) -> Option<usize> {
        Some(0)
    }
}

struct Conditional;

impl Branch for Conditional {
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize> {
        body.operand_range(op, 1 + successor)
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]) {
        body.set_operand_group(op, 1 + successor, values);
    }

    fn taken(&self, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<usize> {
        crate::condition::truth(*constants.first()?).map(|holds| usize::from(!holds))
    }
}

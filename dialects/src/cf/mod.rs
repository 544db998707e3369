//! The `cf` dialect: branches between blocks.

pub(crate) mod blocks;
mod patterns;
mod switch;

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, Branch, Dialect, Effects, Traits, TypeConstraint, Verdict};
use isopass_ir::{Attr, Body, Op, Shape, Value, ops};

pub use switch::Switch;

keys! {
    ASSERT = Assert,
    BR = Br,
    COND_BR = CondBr,
    SWITCH = Switch,
}

/// The dialect's definition.
pub fn dialect() -> Dialect {
    Dialect::new("cf").inlinable().ops([
        Assert::definition(),
        Br::definition(),
        CondBr::definition(),
        Switch::definition(),
    ])
}

ops! {
    /// Stops the program with a message unless a condition holds.
    pub op Assert = "cf.assert" {
        operand arg: TypeConstraint::I1;
        prop msg: AttrConstraint::STRING;
        .effects(Effects::WRITE)
        .traits(Traits::MAY_ABORT)
        .format("$arg `,` $msg attr-dict")
        .patterns(patterns::of_assert())
    }

    /// Goes to a block.
    pub op Br = "cf.br" {
        variadic_operand destOperands: TypeConstraint::ANY;
        successor dest;
        .pure()
        .traits(Traits::TERMINATOR | Traits::SELF_CONTAINED)
        .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
        .branch(Unconditional)
        .patterns(patterns::of_br())
    }

    /// Goes to one of two blocks.
    pub op CondBr = "cf.cond_br" {
        operand condition: TypeConstraint::I1;
        variadic_operand trueDestOperands: TypeConstraint::ANY;
        variadic_operand falseDestOperands: TypeConstraint::ANY;
        optional_prop branch_weights as Shape: AttrConstraint::I32_ARRAY;
        successor trueDest;
        successor falseDest;
        .pure()
        .traits(Traits::TERMINATOR | Traits::SELF_CONTAINED)
        .format(
            "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
             $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
             $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
        )
        .verify(verify_weights)
        .branch(Conditional)
        .patterns(patterns::conditional::all())
    }
}

impl CondBr<'_> {
    /// The number of the successor that it takes when its condition has this value.
    pub fn successor_for(holds: bool) -> usize {
        if holds { Self::TRUE_DEST } else { Self::FALSE_DEST }
    }
}

fn verify_weights(branch: CondBr<'_>) -> Verdict {
    match branch.branch_weights().as_deref() {
        Some([0, 0]) => Err(branch.error("needs a branch weight that is not zero")),
        None | Some([] | [_, _]) => Ok(()),
        Some(weights) => {
            Err(branch.error(format_args!("has 2 successors, but {} branch weights", weights.len())))
        }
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
        Some(Br::DEST)
    }
}

struct Conditional;

impl Branch for Conditional {
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize> {
        body.operand_range(op, CondBr::TRUE_DEST_OPERANDS + successor)
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]) {
        body.set_operand_group(op, CondBr::TRUE_DEST_OPERANDS + successor, values);
    }

    fn taken(&self, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<usize> {
        crate::condition::truth(*constants.first()?).map(CondBr::successor_for)
    }
}

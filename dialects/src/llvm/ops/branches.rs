//! The terminators with a fixed number of successors.

use std::ops::Range;

use isopass_ir::def::{AttrConstraint, Branch, OpDef, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, Block, Body, Op, OpRef, OpSpec, Operands, Shape, TypeList, Value, ops};

use super::Func;
use crate::llvm::LoopAnnotation;
use crate::llvm::constraints::LLVM_TYPE;

pub(super) fn definitions() -> Vec<OpDef> {
    vec![Br::definition(), CondBr::definition(), Return::definition(), Unreachable::definition()]
}

ops! {
    /// Goes to a block.
    pub op Br = "llvm.br" {
        successor dest;
        variadic_operand destOperands: LLVM_TYPE;
        optional_prop loop_annotation: LoopAnnotation::constraint();
        .pure()
        .traits(Traits::TERMINATOR | Traits::SELF_CONTAINED)
        .format("$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict")
        .branch(GroupForEachSuccessor { first: Self::DEST_OPERANDS })
    }

    /// Goes to one of two blocks.
    pub op CondBr = "llvm.cond_br" {
        operand condition: TypeConstraint::I1;
        successor trueDest;
        variadic_operand trueDestOperands: LLVM_TYPE;
        successor falseDest;
        variadic_operand falseDestOperands: LLVM_TYPE;
        optional_prop branch_weights as Shape: AttrConstraint::I32_ARRAY;
        optional_prop loop_annotation: LoopAnnotation::constraint();
        .pure()
        .traits(Traits::TERMINATOR | Traits::SELF_CONTAINED)
        .format(
            "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
             $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
             $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict"
        )
        .verify(|branch| verify_weights(*branch, branch.branch_weights()))
        .branch(GroupForEachSuccessor { first: Self::TRUE_DEST_OPERANDS })
    }

    /// Leaves a function, or gives a global its first value.
    pub op Return = "llvm.return" {
        optional_operand arg: LLVM_TYPE;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .format("attr-dict ($arg^ `:` type($arg))?")
        .verify(|exit| {
            let Some(function) = Func::around(exit.body, exit.op) else { return Ok(()) };
            let given = exit.arg().map(|value| exit.type_of(value));
            exit.require(given == function.signature().result(exit.ctx()), "must give what its function returns")
        })
    }

    /// Ends a block whose end is never reached.
    pub op Unreachable = "llvm.unreachable" {
        .traits(Traits::TERMINATOR)
        .format("attr-dict")
    }
}

/// A terminator whose successors each get one group of its operands.
pub(super) struct GroupForEachSuccessor {
    pub(super) first: usize,
}

impl Branch for GroupForEachSuccessor {
    fn forwarded(&self, body: &Body, op: Op, successor: usize) -> Range<usize> {
        body.operand_range(op, self.first + successor)
    }

    fn set_forwarded(&self, body: &mut Body, op: Op, successor: usize, values: &[Value]) {
        body.set_operand_group(op, self.first + successor, values);
    }
}

pub(super) fn verify_weights(branch: OpRef<'_>, weights: Option<Shape>) -> Verdict {
    let Some(weights) = weights.filter(|weights| !weights.is_empty()) else { return Ok(()) };
    let successors = branch.body.successors(branch.op).len();
    branch.require(weights.len() == successors, "needs one branch weight for each successor")?;
    branch.require(weights.iter().any(|&weight| weight != 0), "needs a branch weight that is not zero")
}

/// Parses `^block(%a, %b : type, type)`, and gives the values.
pub(super) fn parse_destination(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<Vec<Value>> {
    spec.successors.push(p.successor()?);
    if p.eat(b'(') { parse_typed_values(p) } else { Ok(Vec::new()) }
}

/// Parses `%a, %b : type, type)`.
pub(super) fn parse_typed_values(p: &mut OpParser<'_>) -> ParseResult<Vec<Value>> {
    if p.eat(b')') {
        return Ok(Vec::new());
    }
    let (start, operands, mut types) = (p.pos(), p.operands()?, TypeList::new());
    p.expect(b':')?;
    p.types(&mut types)?;
    p.expect(b')')?;
    if operands.len() != types.len() {
        return Err(p.error_at(start, "each of these values needs one type"));
    }
    operands.into_iter().zip(types).map(|(operand, ty)| p.resolve(operand, ty)).collect()
}

pub(super) fn print_destination(p: &mut OpPrinter<'_>, body: &Body, block: Block, values: Operands<'_>) {
    p.successor(block);
    if !values.is_empty() {
        print_typed_values(p, body, values);
    }
}

pub(super) fn print_typed_values(p: &mut OpPrinter<'_>, body: &Body, values: Operands<'_>) {
    p.text("(");
    if !values.is_empty() {
        p.values(values.clone());
        p.text(" : ");
        p.types(values.map(|value| body.ty(value)));
    }
    p.text(")");
}

/// Cuts a range of operands into parts of the given sizes.
pub(super) fn segments(body: &Body, sizes: Attr, start: usize) -> impl Iterator<Item = Range<usize>> {
    body.ctx().as_i32_array(sizes).into_iter().flatten().scan(start, |end, size| {
        let start = *end;
        *end += size as usize;
        Some(start..*end)
    })
}

/// Whether `sizes` shares out just so many operands.
pub(super) fn segments_cover(body: &Body, sizes: Attr, operands: usize) -> bool {
    let mut sizes = body.ctx().as_i32_array(sizes).into_iter().flatten();
    sizes.try_fold(0, |sum, size| Some(sum + usize::try_from(size).ok()?)) == Some(operands)
}

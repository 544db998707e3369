//! `scf.while` and `scf.condition`.

use isopass_ir::def::{Edge, OpDef, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Body, Op, OpSpec, RunsAtLeastOnce, TypeList};

use super::syntax::{self, Arguments};
use super::{CONDITION, WHILE, YIELD, patterns, region_block};
use crate::condition::truth;

/// The region that computes the condition.
pub(super) const BEFORE: usize = 0;
/// The region that runs while the condition holds.
pub(super) const AFTER: usize = 1;

pub(super) fn definitions() -> [OpDef; 2] {
    let repeat = OpDef::new(WHILE)
        .summary("A loop that runs while a condition holds")
        .variadic_operand("inits", TypeConstraint::ANY)
        .variadic_result("results", TypeConstraint::ANY)
        .region("before", RegionShape::OneBlock)
        .region("after", RegionShape::OneBlock)
        .recursive_effects()
        .traits(Traits::LOOP | Traits::SINGLE_BLOCK)
        .extension(RunsAtLeastOnce(|_, _| true))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(Repeated)
        .patterns(patterns::while_loop::all())
        .patterns(patterns::channels::all());
    let condition = OpDef::new(CONDITION)
        .summary("Goes on with its loop, or leaves it")
        .operand("condition", TypeConstraint::I1)
        .variadic_operand("args", TypeConstraint::ANY)
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([WHILE])
        .format("`(` $condition `)` attr-dict ($args^ `:` type($args))?");
    [repeat, condition]
}

struct Repeated;

impl RegionBranch for Repeated {
    fn edges(
        &self,
        body: &Body,
        op: Op,
        from: Option<Op>,
        known: &[Option<Attr>],
        edge: &mut dyn FnMut(Edge),
    ) {
        let source = from.unwrap_or(op);
        let count = body.operands(source).len();
        if !body.is(source, CONDITION) {
            return edge(Edge::enter(body.region(op, BEFORE), 0..count, 0));
        }
        let holds = truth(known.first().copied().flatten());
        if holds != Some(false) {
            edge(Edge::enter(body.region(op, AFTER), 1..count, 0));
        }
        if holds != Some(true) {
            edge(Edge::leave(1..count));
        }
    }
}

fn verify(body: &Body, op: Op) -> Verdict {
    for (region, name, terminator) in [(BEFORE, "before", CONDITION), (AFTER, "after", YIELD)] {
        if !body.last_op(region_block(body, op, region)).is_some_and(|last| body.is(last, terminator)) {
            let message = format_args!("needs its region '{name}' to end with '{}'", terminator.name());
            return Err(body.op_error(op, message));
        }
    }
    Ok(())
}

fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let (mut arguments, mut types) = (Arguments::new(), TypeList::new());
    let inits =
        if p.peek() == b'(' { syntax::parse_assignments(p, &mut arguments)? } else { OperandList::new() };
    let colon = p.pos();
    p.expect(b':')?;
    p.signature(&mut types, &mut spec.results)?;
    if types.len() != inits.len() {
        let (carried, types) = (inits.len(), types.len());
        return Err(p.error_at(
            colon,
            format_args!("the loop starts with {carried} values, but has {types} input types"),
        ));
    }
    p.resolve_all(&inits, &types, spec)?;
    arguments.iter_mut().zip(types).for_each(|(argument, ty)| argument.ty = ty);
    p.region(spec, &arguments)?;
    p.expect_keyword("do")?;
    p.region(spec, &[])?;
    p.attr_dict_with_keyword(spec)
}

fn print(p: &mut OpPrinter<'_>, body: &Body, op: Op) {
    syntax::print_assignments(p, " ", body.args(region_block(body, op, BEFORE)), body.operands(op));
    p.text(" : ");
    p.functional_type(body.operand_types(op), body.result_types(op));
    p.text(" ");
    p.region(body.region(op, BEFORE), RegionStyle::empty());
    p.text(" do ");
    p.region(body.region(op, AFTER), RegionStyle::ENTRY_ARGUMENTS);
    p.attr_dict_with_keyword(op, &[]);
}

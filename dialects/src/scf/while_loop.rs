//! `scf.while` and `scf.condition`.

use isopass_ir::def::{Edge, RegionBranch, RegionShape, Traits, TypeConstraint, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, OperandList, ParseResult, RegionStyle};
use isopass_ir::{Attr, Block, Body, Op, OpRef, OpSpec, RunsAtLeastOnce, TypeList, ops};

use super::syntax::{self, Arguments};
use super::{CONDITION, WHILE, YIELD, block_end, patterns, region_block};
use crate::condition::truth;

ops! {
    /// A loop that runs while a condition holds.
    pub op While = "scf.while" {
        variadic_operand inits: TypeConstraint::ANY;
        variadic_result results: TypeConstraint::ANY;
        /// The region that computes the condition.
        region before: RegionShape::OneBlock;
        /// The region that runs while the condition holds.
        region after: RegionShape::OneBlock;
        .recursive_effects()
        .traits(Traits::LOOP | Traits::SINGLE_BLOCK)
        .extension(RunsAtLeastOnce(|_, _| true))
        .syntax(parse, print)
        .verify(verify)
        .region_branch(Repeated)
        .patterns(patterns::while_loop::all())
        .patterns(patterns::channels::all())
    }

    /// Goes on with its loop, or leaves it.
    pub op Condition = "scf.condition" {
        operand condition: TypeConstraint::I1;
        variadic_operand args: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR)
        .parents([WHILE])
        .format("`(` $condition `)` attr-dict ($args^ `:` type($args))?")
    }
}

impl<'b> While<'b> {
    /// The block that computes the condition.
    pub fn before_block(self) -> Block {
        region_block(self.body, self.before())
    }

    /// The block that runs while the condition holds.
    pub fn after_block(self) -> Block {
        region_block(self.body, self.after())
    }

    /// What ends the first block.
    pub fn test(self) -> Condition<'b> {
        Condition::new(self.body, block_end(self.body, self.before_block()))
    }

    /// The `scf.yield` that ends the second block.
    pub fn terminator(self) -> Op {
        block_end(self.body, self.after_block())
    }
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
        let this = While::new(body, op);
        let source = from.unwrap_or(op);
        let count = body.operands(source).len();
        if !body.is(source, CONDITION) {
            return edge(Edge::enter(this.before(), 0..count, 0));
        }
        let holds = truth(known.first().copied().flatten());
        if holds != Some(false) {
            edge(Edge::enter(this.after(), Condition::ARGS..count, 0));
        }
        if holds != Some(true) {
            edge(Edge::leave(Condition::ARGS..count));
        }
    }
}

fn verify(this: While<'_>) -> Verdict {
    for (block, name, end) in
        [(this.before_block(), "before", CONDITION), (this.after_block(), "after", YIELD)]
    {
        let ends_well = this.body.last_op(block).is_some_and(|last| this.body.is(last, end));
        this.require(ends_well, format_args!("needs its region '{name}' to end with '{}'", end.name()))?;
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

fn print(p: &mut OpPrinter<'_>, this: While<'_>) {
    let OpRef { body, op, .. } = *this;
    syntax::print_assignments(p, " ", body.args(this.before_block()), this.inits());
    p.text(" : ");
    p.functional_type(body.operand_types(op), body.result_types(op));
    p.text(" ");
    p.region(this.before(), RegionStyle::empty());
    p.text(" do ");
    p.region(this.after(), RegionStyle::ENTRY_ARGUMENTS);
    p.attr_dict_with_keyword(op, &[]);
}

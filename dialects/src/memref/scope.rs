//! `alloca_scope` and its terminator.

use isopass_ir::def::{Edge, OpDef, RegionBranch, RegionShape, Traits, TypeConstraint};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult, RegionStyle};
use isopass_ir::{
    Attr, Body, InsertPoint, MatchResult, Op, OpSpec, Pattern, Repetitions, Rewriter, StackBytes, WalkOrder,
    ensure, ops,
};

use super::{ALLOCA, ALLOCA_SCOPE, ALLOCA_SCOPE_RETURN};
use crate::scf;

ops! {
    /// Frees the stack memory that its region allocates.
    pub op AllocaScope = "memref.alloca_scope" {
        variadic_result results: TypeConstraint::ANY;
        region bodyRegion: RegionShape::OneBlock;
        .traits(Traits::ALLOCATION_SCOPE | Traits::NO_REGION_ARGUMENTS)
        .implicit_terminator(ALLOCA_SCOPE_RETURN)
        .recursive_effects()
        .region_branch(RunsOnce)
        .syntax(parse, print)
        .pattern(Pattern::new("AllocaScopeInliner", inline))
        .pattern(Pattern::new("AllocaScopeHoister", hoist))
    }

    /// Gives the results of an alloca_scope.
    pub op AllocaScopeReturn = "memref.alloca_scope.return" {
        variadic_operand results: TypeConstraint::ANY;
        .pure()
        .traits(Traits::TERMINATOR | Traits::RETURN_LIKE)
        .parents([ALLOCA_SCOPE])
        .format("attr-dict ($results^ `:` type($results))?")
    }
}

pub(super) fn ops() -> [OpDef; 2] {
    [AllocaScope::definition(), AllocaScopeReturn::definition()]
}

struct RunsOnce;

impl RegionBranch for RunsOnce {
    fn edges(&self, body: &Body, op: Op, end: Option<Op>, _: &[Option<Attr>], edge: &mut dyn FnMut(Edge)) {
        edge(match end {
            None => Edge::enter(AllocaScope::new(body, op).body_region(), 0..0, 0),
            Some(end) => Edge::leave(0..body.operands(end).len()),
        });
    }
}

/// `-> (types) {...} {attrs}`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    if p.eat_punctuation("->") {
        p.result_types(&mut spec.results)?;
    }
    p.region(spec, &[])?;
    p.attr_dict(spec)
}

fn print(p: &mut OpPrinter<'_>, scope: AllocaScope<'_>) {
    let is_void = scope.results().is_empty();
    p.text(" ");
    if !is_void {
        p.text(" -> (");
        p.types(scope.body.result_types(scope.op));
        p.text(")");
    }
    p.text(" ");
    p.region(scope.body_region(), if is_void { RegionStyle::NO_TERMINATOR } else { RegionStyle::empty() });
    p.attr_dict(scope.op, &[]);
}

/// Dissolves a scope that allocates nothing, or that ends together with the scope around it.
fn inline(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let ends_with_parent =
        rewriter.parent_op(op).is_some_and(|it| rewriter.frees_stack(it)) && is_last(rewriter, op);
    ensure(ends_with_parent || !may_allocate(rewriter, op), "its stack memory would live longer")?;
    let block =
        rewriter.entry_block(AllocaScope::new(rewriter, op).body_region()).ok_or("it has no block")?;
    let terminator = rewriter.last_op(block).ok_or("it has no terminator")?;
    let results = rewriter.operands(terminator).to_vec();
    rewriter.splice_block(block, InsertPoint::Before(op), &[]);
    rewriter.replace_op(op, &results);
    rewriter.erase_op(terminator);
    Ok(())
}

/// Whether an op inside the scope, but in no inner one, may allocate on the stack.
fn may_allocate(body: &Body, scope: Op) -> bool {
    body.ops_in_stack_scope(scope)
        .any(|op| body.info(op).effects().is_none() || body.stack_taken_by(op) != StackBytes::NONE)
}

/// Moves allocations up into the next scope, if nothing runs between the end of this one and the end of that.
///
/// They leave the conditions that guard them, so they must be small, and no call may find them on the stack that
/// did not before: a recursion would pile them up.
fn hoist(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let body = &**rewriter;
    let (outer, target) = next_scope(body, op)?;
    let mut repetitions = Repetitions::default();
    let is_movable = |&it: &Op| {
        body.is(it, ALLOCA)
            && body.operands(it).is_empty()
            && has_one_live_buffer(body, it, op, &mut repetitions)
    };
    let allocations: Vec<Op> = body.walk(op, WalkOrder::Post).filter(is_movable).collect();
    ensure(!allocations.is_empty(), "no allocation can move")?;

    // The other scopes under `outer` may be hoisted too, so all of them count.
    let taken =
        body.walk(outer, WalkOrder::Pre).filter(|&it| body.is(it, ALLOCA) && body.operands(it).is_empty());
    let total = taken.fold(StackBytes::NONE, |total, it| total + body.stack_taken_by(it));
    ensure(total <= StackBytes::HARMLESS, "the buffers are too large to allocate unconditionally")?;
    let has_them_already =
        |call| body.is_within(call, op) && allocations.iter().all(|&it| body.parent_op(it) == Some(op));
    let mut calls = body.walk(target, WalkOrder::Pre).filter(|&it| body.has_traits(it, Traits::CALL));
    ensure(calls.all(has_them_already), "a call would find more on the stack")?;

    for allocation in allocations {
        let spec = rewriter.spec_of(allocation);
        let copy = rewriter.at(InsertPoint::Before(outer)).add(&spec);
        rewriter.replace_with(allocation, copy);
    }
    Ok(())
}

/// The next op around `scope` that frees the stack, behind the op directly in it that holds `scope`.
fn next_scope(body: &Body, scope: Op) -> Result<(Op, Op), &'static str> {
    for (inner, outer) in body.ancestors(scope).zip(body.ancestors(scope).skip(1)) {
        if !is_last(body, inner) {
            return Err("other ops run before the next scope ends");
        } else if body.frees_stack(outer) {
            return if inner == scope { Err("it lies directly in a scope") } else { Ok((inner, outer)) };
        } else if body.has_traits(outer, Traits::ALLOCATION_SCOPE) {
            return Err("the next scope is a loop, which frees nothing once it is lowered");
        } else if body.info(outer).region_branch().is_none() {
            return Err("an unknown op around it may run in parallel");
        }
    }
    Err("there is no scope around it")
}

/// Whether each buffer that an allocation under `scope` gives is dead before it gives the next.
fn has_one_live_buffer(body: &Body, allocation: Op, scope: Op, repetitions: &mut Repetitions) -> bool {
    let runs_one_at_a_time = |op| {
        let runs_once = body.info(op).region_branch().is_some() && !body.has_traits(op, Traits::LOOP);
        runs_once || body.is(op, scf::FOR)
    };
    let inside = || body.ancestors(allocation).take_while(|&it| it != scope);
    inside().skip(1).all(runs_one_at_a_time) && !inside().any(|it| repetitions.is_on_cycle(body, it))
}

/// Whether only a terminator follows the op in its region.
fn is_last(body: &Body, op: Op) -> bool {
    let last = body.region_of(op).and_then(|region| body.last_op(body.only_block(region)?));
    last.is_some_and(|last| body.next_op(op) == Some(last) && body.info(last).might_have(Traits::TERMINATOR))
}

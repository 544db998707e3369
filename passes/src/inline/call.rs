//! Inlines one call.

use isopass_ir::def::Traits;
use isopass_ir::{
    Block, Body, CallSemantics, Context, InlinedCall, InliningRule, InsertPoint, Loc, LocKind, Op, Rewriter,
    Splicer, StackBytes, Value, WalkOrder,
};
use smallvec::SmallVec;

use crate::calls::fits;

/// The longest chain of call sites that is rebuilt to put a new caller at its end. A longer one is wrapped, so
/// that deep inlining takes linear time.
const MAX_REBUILT_CALL_SITES: usize = 8;

/// What the inliner knows of a function that may be inlined.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) ops: usize,
    /// Whether it is one block that ends with a return.
    pub(super) is_straight: bool,
    /// What it holds on the stack until it returns.
    pub(super) stack: StackBytes,
    /// Whether a copy takes that only once, even in a loop.
    pub(super) takes_stack_once: bool,
    /// Whether the dialect of one of its ops has an [`InliningRule`].
    has_rules: bool,
}

impl Shape {
    /// `None` if the function, or an op in it, must stay where it is.
    pub(super) fn of(function: &Body) -> Option<Self> {
        let (root, ctx) = (function.root(), function.ctx());
        let region = function.region(root, 0);
        let can_move = |op| {
            is_inlinable(function, op)
                && !function.info(op).traits().intersects(Traits::SYMBOL | Traits::SYMBOL_TABLE)
        };
        let mut returns = function.blocks(region).filter_map(|block| {
            Some((
                block,
                function.last_op(block).filter(|&last| function.has_traits(last, Traits::RETURN_LIKE))?,
            ))
        });
        let is_straight = function.only_block(region).is_some() && returns.next().is_some();
        let can_jump = |(block, last)| {
            function
                .info(last)
                .dialect(ctx)
                .is_some_and(|it| it.jump(ctx, block, &[], Loc::UNKNOWN).is_some())
        };
        let is_allowed = is_inlinable(function, root)
            && function.attr(root, "no_inline").is_none()
            && function.walk_region(region, WalkOrder::Pre).all(can_move)
            && returns.all(can_jump);
        let semantics = is_allowed.then(|| semantics_of(function))?;
        let stack = match semantics {
            Some(semantics) => (semantics.frame)(function)?,
            None => function.stack_held_by(root),
        };
        Some(Self {
            ops: function.op_count(),
            is_straight,
            stack,
            takes_stack_once: semantics.is_some(),
            has_rules: function.walk_region(region, WalkOrder::Pre).any(|op| rule_of(function, op).is_some()),
        })
    }

    /// Whether a function of this shape can take the place of the call.
    pub(super) fn suits(self, body: &Body, site: InlinedCall<'_>) -> bool {
        let InlinedCall { op: call, callee, .. } = site;
        let Some(parent) = body.parent_op(call) else { return false };
        let one_block = Traits::SINGLE_BLOCK | Traits::GRAPH_REGIONS | Traits::MAY_HAVE_GRAPH_REGIONS;
        let takes_blocks = !body.info(parent).traits().intersects(one_block);
        is_inlinable(body, call)
            && is_inlinable(body, parent)
            && !body.has_traits(call, Traits::TERMINATOR)
            && body.attr(call, "no_inline").is_none()
            && (self.is_straight || takes_blocks)
            && semantics_of(callee)
                .map_or_else(|| fits(body, call, callee), |semantics| (semantics.suits)(body, site))
            && self.keeps_rules(body, call, parent, callee)
    }

    fn keeps_rules(self, body: &Body, call: Op, parent: Op, callee: &Body) -> bool {
        let of_parent = rule_of(body, parent);
        let is_allowed = |op| {
            [of_parent, rule_of(callee, op)].into_iter().flatten().all(|rule| rule.0(callee, op, body, call))
        };
        (of_parent.is_none() && !self.has_rules)
            || callee.walk_region(callee.region(callee.root(), 0), WalkOrder::Pre).all(is_allowed)
    }
}

fn rule_of(body: &Body, op: Op) -> Option<&InliningRule> {
    body.info(op).dialect(body.ctx())?.interface()
}

#[inline]
fn semantics_of(function: &Body) -> Option<&CallSemantics> {
    function.info(function.root()).interface()
}

#[inline]
fn is_inlinable(body: &Body, op: Op) -> bool {
    let info = body.info(op);
    info.is_registered() && info.dialect(body.ctx()).is_some_and(|dialect| dialect.is_inlinable())
}

/// Replaces the call with a copy of the callee, which [suits](Shape::suits) it. Gives the calls in the copy.
pub(super) fn inline(
    splicer: &mut Splicer,
    body: &mut Body,
    site: InlinedCall<'_>,
    shape: Shape,
) -> Option<SmallVec<[Op; 2]>> {
    let (call, callee, semantics) = (site.op, site.callee, semantics_of(site.callee));
    let (mut arguments, call_loc, head) =
        (body.operands(call).to_vec(), body.loc(call), body.block_of(call)?);
    if let Some(semantics) = semantics {
        (semantics.prepare)(&mut Rewriter::before(body, call), site, &mut arguments);
    }
    let relocate = &mut |loc| called_at(callee.ctx(), loc, call_loc);
    let copies = splicer.splice(body, InsertPoint::Before(call), callee, &arguments, relocate).ok()?;
    let (mut calls, mut returns, mut all) = (SmallVec::new(), SmallVec::<[Op; 2]>::new(), Vec::new());
    for op in copies {
        all.extend(semantics.map(|_| op));
        let traits = body.info(op).traits();
        if traits.contains(Traits::CALL) {
            calls.push(op);
        } else if traits.contains(Traits::RETURN_LIKE) && body.region_of(op) == body.region_of(call) {
            returns.push(op);
        }
    }
    if let Some(semantics) = semantics {
        (semantics.finish)(&mut Rewriter::before(body, call), site, &all);
    }
    if shape.is_straight {
        let results = body.operands(returns[0]).to_vec();
        let mut rewriter = Rewriter::before(body, call);
        rewriter.erase_op(returns[0]);
        rewriter.replace_op(call, &results);
    } else {
        let copied_blocks = callee.blocks(callee.region(callee.root(), 0)).count() - 1;
        let behind =
            std::iter::successors(Some(head), |&block| body.next_block(block)).nth(copied_blocks + 1);
        join_returns(body, call, behind, &returns);
    }
    Some(calls)
}

/// Moves what follows the call to a new block in front of `behind`, and has the returns branch there.
fn join_returns(body: &mut Body, call: Op, behind: Option<Block>, returns: &[Op]) {
    let region = body.region_of(call).expect("the call is in a function");
    let tail = body.split_block(InsertPoint::Before(call)).expect("the call is in a region");
    body.move_block(tail, region, behind).expect("both blocks are in the region");
    let (types, site) = (body.spec_of(call).results, body.loc(call));
    let results: SmallVec<[Value; 4]> = body.add_args(tail, &types, site).into();
    let mut rewriter = Rewriter::before(body, call);
    rewriter.replace_op(call, &results);
    for &op in returns {
        let (ctx, values) = (rewriter.ctx(), rewriter.operands(op).to_vec());
        let jump =
            rewriter.info(op).dialect(ctx).and_then(|it| it.jump(ctx, tail, &values, rewriter.loc(op)));
        rewriter.set_point(InsertPoint::Before(op));
        rewriter.add(&jump.expect("the callee's shape was checked"));
        rewriter.erase_op(op);
    }
}

/// `callsite(loc at site)`. If `loc` is a chain of call sites, `site` goes to its outer end.
fn called_at(ctx: &Context, loc: Loc, site: Loc) -> Loc {
    let at = |caller, callee| ctx.intern_loc(LocKind::CallSite { callee, caller });
    let (mut frames, mut outermost) = (SmallVec::<[Loc; MAX_REBUILT_CALL_SITES]>::new(), loc);
    while let LocKind::CallSite { callee, caller } = *ctx.loc_kind(outermost) {
        if frames.len() == MAX_REBUILT_CALL_SITES {
            return at(site, loc);
        }
        frames.push(callee);
        outermost = caller;
    }
    frames.into_iter().rev().fold(at(site, outermost), at)
}

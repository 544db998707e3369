//! `foreach_match` and `collect_matching`, which run named sequences as matchers.

use isopass_ir::def::{AttrConstraint, OpDef, OpKey, Verdict};
use isopass_ir::text::{OpParser, OpPrinter, ParseResult};
use isopass_ir::{Attr, OpRef, OpSpec, Symbols, ops};

use super::is_array_of;
use super::sequences::Callee;
use crate::dialect::{Consumes, Marks, check_called, same_kinds};
use crate::interpreter::{Lists, OnFailure, Sequence};
use crate::{ANY_HANDLE, Item, OP_HANDLE, Outcome, Semantics, TransformCx, TransformError};

pub(crate) const FOREACH_MATCH: OpKey = ForeachMatch::KEY;

const FLAGS: [(&str, usize); 2] =
    [("restrict_root", ForeachMatch::RESTRICT_ROOT), ("flatten_results", ForeachMatch::FLATTEN_RESULTS)];
const SYMBOLS: AttrConstraint = AttrConstraint::new("an array of symbol references", |ctx, attr| {
    is_array_of(ctx, attr, &AttrConstraint::SYMBOL)
});

ops! {
    /// For each op under the root, which it consumes, runs the action of the first matcher that succeeds.
    pub op ForeachMatch = "transform.foreach_match" {
        operand root: OP_HANDLE;
        variadic_operand forwarded_inputs: ANY_HANDLE;
        result updated: OP_HANDLE;
        variadic_result forwarded_outputs: ANY_HANDLE;
        flag restrict_root;
        flag flatten_results;
        prop matchers as &'b [Attr]: SYMBOLS;
        prop actions as &'b [Attr]: SYMBOLS;
        .syntax(parse, print)
        .result_names(|_, _, number, name| {
            name.extend(if number == ForeachMatch::UPDATED { &b"updated_root"[..] } else { b"yielded" })
        })
        .verify(|this| {
            let are_paired = this.matchers().len() == this.actions().len() && !this.matchers().is_empty();
            this.require(are_paired, "needs at least one matcher, and one action for each")
        })
        .verify_symbol_uses(verify_foreach_match)
        .extension(Semantics::reading(run_foreach_match).consumes(Consumes::FirstOperand).allowing_repeats())
    }

    /// Runs a matcher on each op at or under the root, and concatenates what it yields for the hits.
    pub op CollectMatching = "transform.collect_matching" {
        operand root: OP_HANDLE;
        variadic_result results: ANY_HANDLE;
        prop matcher: AttrConstraint::SYMBOL;
        .format("$matcher `in` $root attr-dict `:` functional-type($root, $results)")
        .verify_symbol_uses(verify_collect_matching)
        .extension(Semantics::reading(run_collect_matching))
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![ForeachMatch::definition(), CollectMatching::definition()]
}

impl ForeachMatch<'_> {
    /// Each matcher with its action.
    pub fn pairs(self) -> impl Iterator<Item = (Attr, Attr)> {
        self.matchers().iter().copied().zip(self.actions().iter().copied())
    }
}

/// What the matcher yields, if it succeeds.
fn try_matcher<'s>(
    cx: &mut TransformCx<'_, 's, '_>,
    matcher: &'s Sequence,
    arguments: Lists,
) -> Outcome<Option<Lists>> {
    match cx.call(matcher, arguments, OnFailure::Mismatch) {
        Err(TransformError::Silenceable(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn run_foreach_match(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let this = cx.view(ForeachMatch::new);
    let pairs = this.pairs().map(|(matcher, action)| Ok((cx.callee(matcher)?, cx.callee(action)?)));
    let pairs = pairs.collect::<Outcome<Vec<_>>>()?;
    let (roots, mut arguments, mut failures) = (cx.ops(ForeachMatch::ROOT), cx.operands(), Vec::new());
    let (visits_root, flattens) = (this.restrict_root(), this.flatten_results());
    cx.results[ForeachMatch::UPDATED] = arguments[ForeachMatch::ROOT].clone();
    for root in roots {
        let exists = cx.payload.contains(Item::Op(root));
        for op in if exists { cx.payload.select(root, |_, _| true) } else { Vec::new() } {
            if (op == root && !visits_root) || !cx.payload.contains(Item::Op(op)) {
                continue;
            }
            arguments[ForeachMatch::ROOT] = vec![Item::Op(op)];
            for &(matcher, action) in &pairs {
                let Some(matched) = try_matcher(cx, matcher, arguments.clone())? else { continue };
                let yielded = cx.call(action, matched, OnFailure::Suppress(&mut failures))?;
                if !flattens && yielded.iter().any(|items| items.len() != 1) {
                    return Err(cx
                        .error("needs flatten_results for an action that yields none or several")
                        .into());
                }
                cx.results[ForeachMatch::FORWARDED_OUTPUTS..]
                    .iter_mut()
                    .zip(yielded)
                    .for_each(|(all, more)| all.extend(more));
                break;
            }
        }
    }
    if failures.is_empty() {
        return Ok(());
    }
    let error = cx.error("has actions that failed");
    Err(TransformError::silenceable(
        failures.iter().fold(error, |all, one| all.with_note(one.loc(), one.message())),
    ))
}

fn run_collect_matching(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (matcher, mut results) = (cx.callee(cx.view(CollectMatching::new).matcher())?, cx.results.clone());
    let ops: Vec<_> = cx
        .ops(CollectMatching::ROOT)
        .into_iter()
        .flat_map(|root| cx.payload.select(root, |_, _| true))
        .collect();
    for op in ops {
        let Some(yielded) = try_matcher(cx, matcher, vec![vec![Item::Op(op)]])? else { continue };
        if let Some(items) = yielded.iter().find(|items| items.len() != 1) {
            let message =
                format!("needs a matcher that yields one element in each handle, not {}", items.len());
            return Err(cx.silenceable(message));
        }
        results.iter_mut().zip(yielded).for_each(|(all, more)| all.extend(more));
    }
    cx.results = results;
    Ok(())
}

fn verify_foreach_match(this: ForeachMatch<'_>, symbols: &Symbols<'_>) -> Verdict {
    let ctx = this.ctx();
    for (matcher, action) in this.pairs() {
        let matcher = Callee::find(&this, matcher, symbols)?;
        let action = Callee::find(&this, action, symbols)?;
        check_called(matcher.body, matcher.op)?;
        check_called(action.body, action.op)?;
        verify_matcher(&this, &matcher)?;
        let chains = same_kinds(ctx, matcher.results.iter().copied(), action.inputs.iter().copied());
        action.require(
            chains,
            &this,
            "needs actions that take the kinds of handle that their matchers yield",
        )?;
        let returns = same_kinds(
            ctx,
            action.results.iter().copied(),
            this.forwarded_outputs().map(|output| this.type_of(output)),
        );
        action.require(returns, &this, "needs a result of the same kind for each that its actions yield")?;
    }
    Ok(())
}

fn verify_collect_matching(this: CollectMatching<'_>, symbols: &Symbols<'_>) -> Verdict {
    let matcher = Callee::find(&this, this.matcher(), symbols)?;
    verify_matcher(&this, &matcher)?;
    let returns = same_kinds(this.ctx(), matcher.results.iter().copied(), this.body.result_types(this.op));
    matcher.require(returns, &this, "needs a result of the same kind for each that its matcher yields")
}

fn verify_matcher(this: &OpRef<'_>, matcher: &Callee<'_>) -> Verdict {
    let takes_operands =
        same_kinds(this.ctx(), this.body.operand_types(this.op), matcher.inputs.iter().copied());
    matcher.require(
        takes_operands,
        this,
        "needs matchers that take the kinds of handle that its operands are",
    )?;
    let only_reads = Marks::all(matcher.body, matcher.op).all(|marks| marks.readonly);
    matcher.require(only_reads, this, "needs matchers whose arguments are marked {transform.readonly}")
}

/// `restrict_root flatten_results in %root, %extra @matcher -> @action, ... {attrs} : function-type`
fn parse(p: &mut OpParser<'_>, spec: &mut OpSpec) -> ParseResult<()> {
    let ctx = p.ctx();
    while let Some((_, slot)) = FLAGS.into_iter().find(|(word, _)| p.eat_keyword(word)) {
        spec.set(ctx, slot, true);
    }
    p.expect_keyword("in")?;
    let (operands, mut matchers, mut actions) = (p.operands()?, Vec::new(), Vec::new());
    p.list(|p| {
        matchers.push(p.attr()?);
        p.expect_arrow()?;
        p.attr().map(|action| actions.push(action))
    })?;
    spec.set(ctx, ForeachMatch::MATCHERS, &matchers[..]);
    spec.set(ctx, ForeachMatch::ACTIONS, &actions[..]);
    super::parse_signature(p, &operands, spec)
}

fn print(p: &mut OpPrinter<'_>, this: ForeachMatch<'_>) {
    for (word, _) in FLAGS.into_iter().filter(|&(_, slot)| this.body.prop(this.op, slot).is_some()) {
        p.text(" ");
        p.text(word);
    }
    p.text(" in ");
    p.values(this.body.operands(this.op));
    p.text(" ");
    p.separated(this.pairs(), |p, (matcher, action)| {
        p.newline();
        p.text("    ");
        p.attr(matcher);
        p.text(" -> ");
        p.attr(action);
    });
    super::print_signature(p, &this, &["restrict_root", "flatten_results", "matchers", "actions"]);
}

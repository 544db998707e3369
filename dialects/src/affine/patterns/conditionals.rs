//! The fold and the patterns of `affine.if`.

use isopass_ir::{
    AffineConstraint, Fold, InsertPoint, IntegerSet, MatchResult, Op, Pattern, Rewriter, ensure,
};

use crate::affine::{Apply, If, end_of};

pub(in crate::affine) fn fold(this: If<'_>) -> Fold {
    let (body, old) = (this.body, this.tested());
    let is_fed = this.operands().any(|value| Apply::defining(body, value).is_some());
    let new = if is_fed { old.composed(body).canonical(body) } else { old.canonical(body) };
    if new == old {
        return Fold::Unchanged;
    }
    let pairs = this.condition().constraints().iter().zip(new.map.results());
    let constraints = pairs.map(|(constraint, expr)| constraint.with_expr(expr.clone())).collect();
    let set = IntegerSet::new(new.map.dims(), new.map.symbols(), constraints);
    Fold::update(move |body, op| {
        body.set(op, If::CONDITION, &set);
        body.set_operands(op, &new.operands);
    })
}

pub(in crate::affine) fn all() -> [Pattern; 2] {
    [Pattern::new("SimplifyDeadElse", drop_empty_else), Pattern::new("AlwaysTrueOrFalseIf", take_sure_branch)]
}

fn drop_empty_else(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let block = this.else_block().ok_or("it has no else block")?;
    ensure(this.results().is_empty() && rewriter.block_len(block) == 1, "the else block does something")?;
    rewriter.drop_block(block);
    Ok(())
}

/// Takes `0 == 0` and `1 == 0`, which is how MLIR writes the set of all points and the empty one.
fn take_sure_branch(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let this = If::new(rewriter, op);
    let [AffineConstraint::Zero(tested)] = this.condition().constraints() else {
        return Err("the condition is not one equation".into());
    };
    let taken = match tested.as_constant() {
        Some(0) => Some(this.then_block()),
        Some(1) => this.else_block(),
        _ => return Err("the set is neither the full nor the empty one".into()),
    };
    let Some(block) = taken else {
        rewriter.erase_op(op);
        return Ok(());
    };
    let last = end_of(rewriter, block);
    let results = rewriter.operands(last).to_vec();
    ensure(results.iter().all(|&value| rewriter.defining_op(value) != Some(op)), "it yields its own result")?;
    rewriter.erase_op(last);
    rewriter.splice_block(block, InsertPoint::Before(op), &[]);
    rewriter.replace_op(op, &results);
    Ok(())
}

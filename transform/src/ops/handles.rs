//! Ops that make handles of other handles. None consumes its operands.

use hashbrown::HashSet;
use isopass_ir::def::{AttrConstraint, OpDef, Verdict};
use isopass_ir::ops;

use super::query;
use crate::dialect::Kind;
use crate::{ANY_HANDLE, OP_HANDLE, Outcome, Semantics, TransformCx};

ops! {
    /// Gives each element of a handle a result of its own.
    pub op SplitHandle = "transform.split_handle" {
        operand handle: ANY_HANDLE;
        variadic_result results: ANY_HANDLE;
        prop pass_through_empty_handle as bool: AttrConstraint::BOOL = "true";
        prop fail_on_payload_too_small as bool: AttrConstraint::BOOL = "true";
        optional_prop overflow_result as i64: AttrConstraint::I64;
        .with(query(Semantics::reading(split)))
        .format("$handle attr-dict `:` functional-type(operands, results)")
        .verify(verify_split)
    }

    /// Concatenates handles, with or without repeats.
    pub op MergeHandles = "transform.merge_handles" {
        variadic_operand handles: ANY_HANDLE;
        result result: ANY_HANDLE;
        flag deduplicate;
        .with(query(Semantics::reading(merge).matcher()))
        .same_types(["handles", "result"])
        .format("(`deduplicate` $deduplicate^)? $handles attr-dict `:` type($result)")
        .verify(|this| this.require(!this.handles().is_empty(), "needs an operand"))
        .fold(|this, _| {
            let changes_nothing = this.handles().len() == 1 && !this.deduplicate();
            this.handles().next().filter(|_| changes_nothing).into()
        })
    }

    /// The same ops under another handle type, which they must fit.
    pub op Cast = "transform.cast" {
        operand input: OP_HANDLE;
        result output: OP_HANDLE;
        .with(query(Semantics::reading(|cx| {
            cx.results = cx.operands();
            Ok(())
        })))
        .format("$input attr-dict `:` type($input) `to` type($output)")
    }
}

pub(super) fn definitions() -> Vec<OpDef> {
    vec![SplitHandle::definition(), MergeHandles::definition(), Cast::definition()]
}

fn split(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (this, items) = (cx.view(SplitHandle::new), cx.items(SplitHandle::HANDLE));
    let (count, overflow) = (cx.results.len(), this.overflow_result());
    let may_be_short =
        !this.fail_on_payload_too_small() || (items.is_empty() && this.pass_through_empty_handle());
    if (items.len() > count && overflow.is_none()) || (items.len() < count && !may_be_short) {
        return Err(cx.silenceable(format_args!("has {count} results, but its handle lists {}", items.len())));
    }
    for (position, item) in items.into_iter().enumerate() {
        let result = if position < count { position } else { overflow.unwrap_or_default() as usize };
        cx.results[result].push(item);
    }
    Ok(())
}

fn verify_split(this: SplitHandle<'_>) -> Verdict {
    let numbers = 0..this.results().len() as i64;
    let has_overflow_result = this.overflow_result().is_none_or(|number| numbers.contains(&number));
    this.require(has_overflow_result, "has no result with the number in 'overflow_result'")?;
    let kind = |handle| Kind::of(this.ctx(), this.type_of(handle));
    let keeps_kind = this.results().all(|result| kind(result) == kind(this.handle()));
    this.require(keeps_kind, "needs results of the same kind as its operand")
}

fn merge(cx: &mut TransformCx<'_, '_, '_>) -> Outcome {
    let (mut items, mut seen) = (cx.operands().concat(), HashSet::new());
    if cx.view(MergeHandles::new).deduplicate() {
        items.retain(|&item| seen.insert(item));
    }
    cx.set_result(MergeHandles::RESULT, items);
    Ok(())
}

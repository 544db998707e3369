//! `clone`.

use isopass_ir::def::{Effect, Effects};
use isopass_ir::{Body, Fold, MatchResult, NoMatch, Op, Pattern, Rewriter, Value, ensure, ops};

use super::MEMREF;
use crate::memref;

/// How many users of a buffer, and how many ops behind a `clone`, are looked at to find where it is freed.
const MAX_SEARCHED_OPS: usize = 256;

ops! {
    /// A buffer with the elements of another. Neither may be written afterwards, so the two may be one.
    pub op CloneBuffer = "bufferization.clone" {
        operand input: MEMREF;
        result output: MEMREF;
        .effect_on("input", Effects::READ)
        .effect_on("output", Effects::ALLOCATE)
        .format("$input attr-dict `:` type($input) `to` type($output)")
        .fold(|clone, _| {
            let uncast = memref::Cast::defining(clone.body, clone.input()).map(memref::Cast::source);
            let is_ranked = |&source: &Value| source != clone.input() && clone.ctx().shape(clone.type_of(source)).is_some();
            let read_from = |source| Fold::update(move |body, op| body.set_operand(op, CloneBuffer::INPUT, source));
            uncast.filter(is_ranked).map(read_from).into()
        })
        .pattern(Pattern::new("SimplifyClones", share_buffer))
    }
}

/// Uses the input for the output, and drops the `dealloc` of whichever of the two ends first.
fn share_buffer(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let clone = CloneBuffer::new(rewriter, op);
    let (input, output) = (clone.input(), clone.output());
    if !rewriter.is_used(output) {
        rewriter.erase_op(op);
        return Ok(());
    }
    let (from, to) = (rewriter.ty(input), rewriter.ty(output));
    ensure(input != output, "it clones itself")?;
    ensure(from == to || memref::Cast::can_convert(rewriter.ctx(), from, to), "the input cannot be cast")?;
    let is_here = |dealloc: &Op| rewriter.block_of(*dealloc) == rewriter.block_of(op);
    let redundant = match [only_dealloc(rewriter, output)?, only_dealloc(rewriter, input)?]
        .map(|it| it.filter(is_here))
    {
        [Some(dealloc), None] | [None, Some(dealloc)] => dealloc,
        _ => return Err("not just one of the two is freed in this block".into()),
    };
    // Another op might free the input under another name.
    let may_free = |later| rewriter.effects(later).is_none_or(|effects| effects.contains(Effects::FREE));
    let following = std::iter::successors(rewriter.next_op(op), |&later| rewriter.next_op(later));
    let first_free = following.take(MAX_SEARCHED_OPS).find(|&later| may_free(later));
    ensure(first_free == Some(redundant), "something may be freed earlier")?;

    rewriter.erase_op(redundant);
    let shared = if from == to { input } else { memref::Cast::build(rewriter, input).result(to).value() };
    rewriter.replace_op(op, &[shared]);
    Ok(())
}

/// The `memref.dealloc` of a buffer, if it has one. It fails if anything else is known to free the buffer.
fn only_dealloc(body: &Body, buffer: Value) -> Result<Option<Op>, NoMatch> {
    ensure(body.users(buffer).nth(MAX_SEARCHED_OPS).is_none(), "a buffer has many users")?;
    let mut freeing = body.users(buffer).filter(|&user| {
        let mut frees = false;
        body.each_own_effect(user, &mut |effect| frees |= effect == Effect::on(buffer, Effects::FREE));
        frees
    });
    let first = freeing.next();
    ensure(freeing.next().is_none(), "a buffer is freed in several places")?;
    ensure(first.is_none_or(|first| body.is(first, memref::DEALLOC)), "a buffer is freed by another op")?;
    Ok(first)
}

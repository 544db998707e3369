//! `expand-realloc`

use isopass_dialects::arith::{self, IntPredicate};
use isopass_dialects::memref::{self, Allocation, Realloc, ReinterpretCast, SubView};
use isopass_dialects::shaped::{Slice, index_value};
use isopass_dialects::{scf, tensor};
use isopass_ir::{DYNAMIC, InsertPoint, MatchResult, Mixed, Op, Rewriter};
use isopass_runtime::{PassCx, PassDef, PassOption, Rewrite, Tag};

const EMIT_DEALLOCS: PassOption<bool> =
    PassOption::new("emit-deallocs", "true", "Frees the old buffer when its elements have moved");

static EXPAND: Rewrite = Rewrite::new(Tag::APPLY_PATTERN, "ExpandReallocOpPattern");

pub(super) fn pass() -> PassDef {
    let pass =
        PassDef::new("expand-realloc", "Turns `memref.realloc` into an allocation and a copy", |setup| {
            let frees = setup.get(&EMIT_DEALLOCS)?;
            Ok(move |cx: &mut PassCx<'_>| {
                super::lower_each(cx, memref::REALLOC, &EXPAND, |rewriter, op| expand(rewriter, op, frees))
            })
        });
    pass.with_class_name("ExpandReallocPass")
        .with_option(&EMIT_DEALLOCS)
        .with_tags([Tag::APPLY_PATTERN])
        .body_local()
}

/// A buffer that grows moves to a new allocation. Any other stays where it is.
fn expand(rewriter: &mut Rewriter<'_>, op: Op, frees: bool) -> MatchResult {
    let realloc = Realloc::new(rewriter, op);
    let (source, given_size, alignment) =
        (realloc.source(), realloc.dynamic_result_size(), realloc.alignment());
    let ty = rewriter.ty(realloc.result());
    let declared_size = memref::Ranked::of(rewriter, realloc.result()).shape[0];
    let new_size = given_size.map_or(Mixed::Static(declared_size), Mixed::Dynamic);
    let old_size = tensor::size(rewriter, source, 0);
    let [old_value, new_value] = [old_size, new_size].map(|size| index_value(rewriter, size));
    let grows = arith::cmpi(rewriter, IntPredicate::Ult, old_value, new_value);
    let choice = scf::If::build_with_blocks(rewriter, grows, &[ty], true);
    let branches = scf::If::new(rewriter, choice);
    let (moves, stays) = (branches.then_yield(), branches.else_yield().expect("it has an else block"));
    let (zero, one) = (Mixed::Static(0), Mixed::Static(1));

    let moving = &mut rewriter.at(InsertPoint::Before(moves));
    let larger = Allocation::build(moving, memref::ALLOC, given_size.as_slice(), &[])
        .set(Allocation::ALIGNMENT, alignment)
        .result(ty)
        .value();
    // A static slice that is larger than its source would not verify, though it never runs.
    let is_shrinking = declared_size != DYNAMIC && old_size.number() > declared_size;
    if !is_shrinking {
        let [offsets, sizes, strides] = [zero, old_size, one].map(|entry| [entry].into_iter().collect());
        let slice = Slice { offsets, sizes, strides };
        let front_type = SubView::full_type(moving, larger, &slice).expect("a plain memref is strided");
        let front = SubView::build(moving, larger, &[zero], &[old_size], &[one]).result(front_type).value();
        memref::Copy::build(moving, source, front).finish();
    }
    if frees {
        memref::Dealloc::build(moving, source).finish();
    }
    moving.set_operands(moves, &[larger]);

    let staying = &mut rewriter.at(InsertPoint::Before(stays));
    let shorter = ReinterpretCast::build(staying, source, &[zero], &[new_size], &[one]).result(ty).value();
    staying.set_operands(stays, &[shorter]);
    rewriter.replace_with(op, choice);
    Ok(())
}

//! `reinterpret_cast`.

use isopass_ir::def::{Traits, Verdict};
use isopass_ir::{
    Body, DYNAMIC, Fold, MatchResult, Mixed, MixedList, Op, Pattern, Rewriter, Value, ensure, ops,
};

use super::cast::{read_from, replace_and_cast};
use super::constraints::{MEMREF, STRIDED};
use super::types::{check_same_element, check_same_space};
use super::{Cast, ExtractStridedMetadata, Geometry, Ranked, SubView, producer};
use crate::shaped::{LEAST_STATIC, Slice};

ops! {
    /// Views a memref's buffer with a new offset, sizes and strides.
    pub op ReinterpretCast = "memref.reinterpret_cast" {
        operand source: MEMREF;
        mixed offsets: static_offsets;
        mixed sizes: static_sizes;
        mixed strides: static_strides;
        result result: STRIDED;
        .pure()
        .traits(Traits::SELF_CONTAINED)
        .format(
            "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets) \
             `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes) \
             `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides) \
             attr-dict `:` type($source) `to` type($result)",
        )
        .named_results(&["reinterpret_cast"])
        .verify(verify)
        .fold(|cast, _| fold(cast))
        .pattern(Pattern::new("ReinterpretCastOpExtractStridedMetadataFolder", skip_extraction))
        .pattern(Pattern::new("ReinterpretCastOpConstantFolder", make_static))
    }
}

impl ReinterpretCast<'_> {
    /// Its one offset, its sizes and its strides.
    pub fn slice(self) -> Slice {
        Slice { offsets: self.offsets(), sizes: self.sizes(), strides: self.strides() }
    }

    fn result_geometry(self) -> Geometry {
        Geometry::of(self.ctx(), self.type_of(self.result()))
            .expect("the definition asks for a strided memref")
    }
}

/// The geometry of a slice that has one offset.
fn geometry_of(slice: &Slice) -> Geometry {
    Geometry {
        offset: slice.offsets[0].number(),
        sizes: slice.sizes.numbers(),
        strides: slice.strides.numbers(),
    }
}

fn verify(cast: ReinterpretCast<'_>) -> Verdict {
    let (declared, slice) = (cast.result_geometry(), cast.slice());
    let rank = declared.sizes.len();
    slice.check(&cast, [1, rank, rank])?;
    check_same_space(&cast, cast.source(), cast.result())?;
    check_same_element(&cast, cast.source(), cast.result())?;
    let given = geometry_of(&slice);
    let clash = declared
        .numbers()
        .zip(given.numbers())
        .position(|(declared, given)| declared != DYNAMIC && declared != given);
    let what = match clash {
        None => return Ok(()),
        Some(0) => "the offset".to_owned(),
        Some(at) if at <= rank => format!("size #{}", at - 1),
        Some(at) => format!("stride #{}", at - 1 - rank),
    };
    Err(cast.error(format_args!("has a result type that disagrees with its lists on {what}")))
}

fn fold(cast: ReinterpretCast<'_>) -> Fold {
    if let Some(original) = producer(&cast, cast.source(), source_with_same_start) {
        return read_from(&cast, ReinterpretCast::SOURCE, original);
    }
    if cast.type_of(cast.source()) != cast.type_of(cast.result()) {
        return Fold::Unchanged;
    }
    // One type is the same view only if it leaves nothing open.
    let geometry = cast.result_geometry();
    (geometry.is_static() && geometry.offset == 0).then(|| cast.source()).into()
}

/// The source of a view that a `reinterpret_cast` can look through.
fn source_with_same_start(body: &Body, op: Op) -> Option<Value> {
    let of_cast = || Cast::of(body, op).map(Cast::source);
    let of_subview =
        || SubView::of(body, op).filter(|view| view.offsets().all_are(body, 0)).map(SubView::source);
    ReinterpretCast::of(body, op).map(ReinterpretCast::source).or_else(of_cast).or_else(of_subview)
}

/// The slice with all made static that is a constant or that the geometry tells.
fn best_known(body: &Body, slice: &Slice, geometry: &Geometry) -> Slice {
    let improve = |list: &MixedList, told: &[i64], least| {
        let entry = |(entry, &told): (&Mixed, &i64)| {
            if told >= least { Mixed::Static(told) } else { entry.folded(body, least) }
        };
        list.iter().zip(told).map(entry).collect::<MixedList>()
    };
    Slice {
        offsets: improve(&slice.offsets, &[geometry.offset], 0),
        sizes: improve(&slice.sizes, &geometry.sizes, 0),
        strides: improve(&slice.strides, &geometry.strides, LEAST_STATIC),
    }
}

/// Goes back to the memref that was taken apart, and is that memref if it puts the same parts together.
fn skip_extraction(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = ReinterpretCast::new(rewriter, op);
    let extract =
        producer(&cast, cast.source(), ExtractStridedMetadata::of).ok_or("the source is no base buffer")?;
    let whole = extract.source();
    let is_cycle = rewriter.defining_op(whole).is_some_and(|origin| origin == op || origin == extract.op);
    ensure(!is_cycle, "the ops form a cycle")?;
    let geometry = Geometry::of(rewriter.ctx(), rewriter.ty(whole)).ok_or("the memref is not strided")?;
    let parts = Slice {
        offsets: [extract.offset()].into_iter().collect(),
        sizes: extract.sizes().collect(),
        strides: extract.strides().collect(),
    };
    if best_known(rewriter, &parts, &geometry) == best_known(rewriter, &cast.slice(), &cast.result_geometry())
    {
        return replace_and_cast(rewriter, op, rewriter.ty(whole), |_| whole);
    }
    rewriter.set_operand(op, ReinterpretCast::SOURCE, whole);
    Ok(())
}

fn make_static(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let cast = ReinterpretCast::new(rewriter, op);
    let (source, old) = (cast.source(), cast.slice());
    let new = best_known(rewriter, &old, &cast.result_geometry());
    ensure(new != old, "no operand is a constant")?;
    let ty = geometry_of(&new).to_type(rewriter.ctx(), Ranked::of(rewriter, cast.result()));
    replace_and_cast(rewriter, op, ty, |rewriter| {
        ReinterpretCast::build(rewriter, source, &new.offsets, &new.sizes, &new.strides).result(ty).value()
    })
}

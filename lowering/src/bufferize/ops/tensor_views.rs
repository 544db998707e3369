//! The tensor ops that become views.

use isopass_dialects::memref::{self, Geometry};
use isopass_dialects::shaped::{Groups, times};
use isopass_dialects::tensor::{Cast, CollapseShape, ExpandShape, ExtractSlice, Ranked, Regrouping, Reshape};
use isopass_ir::{Body, DYNAMIC, Diagnostic, Op, Shape, Value};
use smallvec::smallvec;

use super::{Entry, entry};
use crate::bufferize::types::{buffer_type, memory_space, with_shape_of};
use crate::bufferize::{Behavior, BufferRewriter, Layout, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(Cast::KEY, |_, _, op| op.forwards(Cast::SOURCE, 0), cast),
    entry(ExtractSlice::KEY, describe_extract_slice, extract_slice),
    entry(ExpandShape::KEY, |_, _, op| op.views(Regrouping::SRC, 0), expand),
    entry(CollapseShape::KEY, |_, _, op| op.views(Regrouping::SRC, 0), collapse),
    entry(Reshape::KEY, |_, _, op| op.views(Reshape::SOURCE, 0), reshape),
];

fn cast(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let cast = Cast::new(rewriter, op);
    let (buffer, tensor) = (cast.source(), rewriter.ty(cast.dest()));
    let ty = with_shape_of(rewriter.ctx(), rewriter.ty(buffer), tensor);
    Ok(smallvec![rewriter.cast(buffer, ty)?])
}

fn describe_extract_slice(body: &Body, op: Op, behavior: &mut Behavior) {
    behavior.extracts(body, ExtractSlice::SOURCE, &ExtractSlice::new(body, op).slice());
}

fn extract_slice(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let extract = ExtractSlice::new(rewriter, op);
    let (buffer, slice) = (extract.source(), extract.slice());
    let shape: Shape = Ranked::of(rewriter, extract.result()).shape.into();
    Ok(smallvec![rewriter.subview(buffer, &slice, &shape)?])
}

fn groups_of(rewriter: &BufferRewriter<'_>, op: Op) -> Result<Groups, Diagnostic> {
    let groups = Groups::from_attr(rewriter.ctx(), Regrouping::new(rewriter, op).reassociation());
    groups.ok_or_else(|| rewriter.cannot("its groups are not in order"))
}

fn expand(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let (expand, groups) = (ExpandShape::new(rewriter, op), groups_of(rewriter, op)?);
    let (buffer, sizes, shape) =
        (expand.src(), expand.output_shape(), Ranked::of(rewriter, expand.result()).shape);
    let ty = memref::expanded_type(rewriter.ctx(), &groups, memref::Ranked::of(rewriter, buffer), shape);
    let ty = ty.ok_or_else(|| rewriter.cannot("its buffer is not strided"))?;
    Ok(smallvec![memref::Regrouping::build_to(rewriter, buffer, &groups, Some(&sizes), ty)])
}

fn collapse(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let (collapse, groups) = (Regrouping::new(rewriter, op), groups_of(rewriter, op)?);
    let (mut buffer, tensor) = (collapse.src(), rewriter.ty(collapse.result()));
    if !has_no_gaps(rewriter, buffer, &groups) {
        buffer = rewriter.duplicate(buffer)?;
    }
    let ty = memref::collapsed_type(rewriter.ctx(), &groups, memref::Ranked::of(rewriter, buffer));
    let ty = ty.ok_or_else(|| rewriter.cannot("its sizes overflow"))?;
    let view = memref::Regrouping::build_to(rewriter, buffer, &groups, None, ty);
    let ty = with_shape_of(rewriter.ctx(), ty, tensor);
    Ok(smallvec![rewriter.cast(view, ty)?])
}

/// Whether the type of the buffer shows that the elements of each group lie evenly apart.
fn has_no_gaps(body: &Body, buffer: Value, groups: &Groups) -> bool {
    if memref::Ranked::of(body, buffer).is_plain(body.ctx()) {
        return true;
    }
    let Some(Geometry { sizes, strides, .. }) = Geometry::of(body.ctx(), body.ty(buffer)) else {
        return false;
    };
    groups.iter().all(|group| {
        let longer: Vec<usize> = group.clone().filter(|&at| sizes[at] != 1).collect();
        let follows = |pair: &[usize]| {
            strides[pair[0]] != DYNAMIC && strides[pair[0]] == times(strides[pair[1]], sizes[pair[1]])
        };
        longer.windows(2).all(follows)
    })
}

fn reshape(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let reshape = Reshape::new(rewriter, op);
    let (mut source, sizes, tensor) = (reshape.source(), reshape.shape(), rewriter.ty(reshape.result()));
    if memref::Ranked::new(rewriter.ctx(), rewriter.ty(source)).is_some_and(|it| !it.is_plain(rewriter.ctx()))
    {
        source = rewriter.duplicate(source)?;
    }
    let ctx = rewriter.ctx();
    let ty = buffer_type(ctx, tensor, Layout::Identity, memory_space(ctx, rewriter.ty(source)));
    Ok(smallvec![memref::Reshape::build(rewriter, source, sizes).result(ty).value()])
}

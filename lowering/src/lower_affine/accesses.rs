//! Loads, stores, prefetches and DMA: their indices are computed in front of them.

use isopass_dialects::{affine, memref};
use isopass_ir::{AffineMap, IntoOpName, MatchResult, NoMatch, Op, OpRef, Pattern, Rewriter, Value, ensure};
use smallvec::SmallVec;

use super::check_divisors;

type Values = SmallVec<[Value; 4]>;

pub(super) fn patterns() -> [Pattern; 7] {
    use affine::{DmaStart, DmaWait, Load, Prefetch, Store, VectorLoad, VectorStore};
    [
        Pattern::new("AffineLoadLowering", |rewriter, op| {
            lower_access(rewriter, op, memref::LOAD, Load::MAP, Load::INDICES)
        })
        .root(Load::KEY),
        Pattern::new("AffineStoreLowering", |rewriter, op| {
            lower_access(rewriter, op, memref::STORE, Store::MAP, Store::INDICES)
        })
        .root(Store::KEY),
        Pattern::new("AffineVectorLoadLowering", |rewriter, op| {
            lower_access(rewriter, op, "vector.load", VectorLoad::MAP, VectorLoad::INDICES)
        })
        .root(VectorLoad::KEY),
        Pattern::new("AffineVectorStoreLowering", |rewriter, op| {
            lower_access(rewriter, op, "vector.store", VectorStore::MAP, VectorStore::INDICES)
        })
        .root(VectorStore::KEY),
        Pattern::new("AffinePrefetchLowering", lower_prefetch).root(Prefetch::KEY),
        Pattern::new("AffineDmaStartLowering", lower_dma).root(DmaStart::KEY),
        Pattern::new("AffineDmaWaitLowering", lower_dma).root(DmaWait::KEY),
    ]
}

/// Builds the indices from the map in a property and its operands in a group.
fn indices(rewriter: &mut Rewriter<'_>, op: Op, slot: usize, group: usize) -> Result<Values, NoMatch> {
    let map: &AffineMap = OpRef::new(rewriter, op).required_prop(slot);
    let operands = rewriter.operand_group(op, group).to_vec();
    if map.is_identity() {
        return Ok(Values::from_slice(&operands[..map.results().len()]));
    }
    check_divisors(map)?;
    let map = map.clone();
    Ok(affine::expand(rewriter, &map, &operands))
}

/// The new op has the same operands in front of its indices.
fn lower_access(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    new: impl IntoOpName,
    slot: usize,
    group: usize,
) -> MatchResult {
    let indices = indices(rewriter, op, slot, group)?;
    let front = rewriter.operands(op).slice(..rewriter.operand_range(op, group).start).to_vec();
    let results: SmallVec<[_; 1]> = rewriter.result_types(op).collect();
    rewriter.build(new).operands(front).operands(indices).results(results).replace(op);
    Ok(())
}

fn lower_prefetch(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let indices = indices(rewriter, op, affine::Prefetch::MAP, affine::Prefetch::INDICES)?;
    let this = affine::Prefetch::new(rewriter, op);
    let (buffer, is_write, locality, is_data) =
        (this.memref(), this.is_write(), this.locality_hint(), this.is_data_cache());
    memref::Prefetch::build(rewriter, buffer, &indices, is_write, locality, is_data).replace(op);
    Ok(())
}

fn lower_dma(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let start = affine::DmaStart::of(rewriter, op).map(affine::DmaStart::parts);
    let (accesses, counts) = start.unwrap_or_else(|| affine::DmaWait::new(rewriter, op).parts());
    for access in &accesses {
        check_divisors(access.map)?;
        let rank = memref::Ranked::of(rewriter, access.memref).shape.len();
        ensure(
            access.map.results().len() == rank,
            "a map has not as many results as its memref has dimensions",
        )?;
    }
    let counts = counts.to_vec();
    let accesses: Vec<_> =
        accesses.into_iter().map(|it| (it.memref, it.map.clone(), it.indices.to_vec())).collect();
    let mut places: Vec<Values> = Vec::new();
    for (buffer, map, operands) in accesses {
        places.push([buffer].into_iter().chain(affine::expand(rewriter, &map, &operands)).collect());
    }
    // `memref.dma_start` has the number of elements in front of the tag, and the stride behind it.
    let (name, operands) = match &places[..] {
        [source, target, tag] => {
            (memref::DMA_START, [&source[..], &target[..], &counts[..1], &tag[..], &counts[1..]].concat())
        }
        _ => (memref::DMA_WAIT, [&places[0][..], &counts[..]].concat()),
    };
    rewriter.build(name).operands(operands).replace(op);
    Ok(())
}

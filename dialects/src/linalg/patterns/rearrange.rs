//! The patterns of `transpose` and `broadcast`.

use isopass_ir::{MatchResult, MixedList, Op, Pattern, Rewriter, Shape, ensure};

use super::{fill, structured};
use crate::linalg::rearrange::inverse;
use crate::linalg::{self, Broadcast, Transpose};
use crate::tensor::{self, Ranked, producer};

pub(in crate::linalg) fn of_transpose() -> [Pattern; 3] {
    [
        fill::of_transpose(),
        Pattern::new("FoldTransposeWithTranspose", join_transposes).fed_by(Transpose::INPUT, Transpose::KEY),
        Pattern::new("SwapTransposeWithBroadcast", transpose_first).fed_by(Transpose::INPUT, Broadcast::KEY),
    ]
}

pub(in crate::linalg) fn of_broadcast() -> [Pattern; 2] {
    let join = Pattern::new("FoldBroadcasts", join_broadcasts).fed_by(Broadcast::INPUT, Broadcast::KEY);
    [structured::erase_identity(), join]
}

fn join_transposes(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Transpose::new(rewriter, op);
    let inner = producer(&outer, outer.input(), Transpose::of).ok_or("the input is no transpose")?;
    let (input, init, first) = (inner.input(), outer.init(), inner.permutation());
    let both: Shape = outer.permutation().iter().map(|&dimension| first[dimension as usize]).collect();
    let joined = linalg::transpose(rewriter, input, init, &both);
    rewriter.replace_with(op, joined);
    Ok(())
}

fn join_broadcasts(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let outer = Broadcast::new(rewriter, op);
    let inner = producer(&outer, outer.input(), Broadcast::of).ok_or("the input is no broadcast")?;
    let (input, init, kept) = (inner.input(), outer.init(), outer.kept_dimensions());
    let mut added = outer.dimensions();
    added.extend(inner.dimensions().iter().map(|&dimension| kept[dimension as usize] as i64));
    added.sort_unstable();
    let joined = linalg::broadcast(rewriter, input, init, &added);
    rewriter.replace_with(op, joined);
    Ok(())
}

/// Transposes before broadcasting, when there are fewer elements.
fn transpose_first(rewriter: &mut Rewriter<'_>, op: Op) -> MatchResult {
    let transpose = Transpose::new(rewriter, op);
    let broadcast =
        producer(&transpose, transpose.input(), Broadcast::of).ok_or("the input is no broadcast")?;
    ensure(rewriter.has_one_use(transpose.input()), "the broadcast has other uses")?;
    let (input, init, permutation) = (broadcast.input(), transpose.init(), transpose.permutation());
    let (kept, places) = (broadcast.kept_dimensions(), inverse(&permutation));
    let in_input =
        |&dimension: &i64| kept.binary_search(&(dimension as usize)).ok().map(|found| found as i64);
    let narrow_permutation: Shape = permutation.iter().filter_map(in_input).collect();
    let added: Shape =
        broadcast.dimensions().iter().map(|&dimension| places[dimension as usize] as i64).collect();

    let (element, sizes) = (Ranked::of(rewriter, input).element, tensor::sizes(rewriter, input));
    let permuted: MixedList = narrow_permutation.iter().map(|&dimension| sizes[dimension as usize]).collect();
    let empty = tensor::empty(rewriter, &permuted, element);
    let narrow = linalg::transpose(rewriter, input, empty, &narrow_permutation);
    let narrow = rewriter.result(narrow, 0);
    let wide = linalg::broadcast(rewriter, narrow, init, &added);
    rewriter.replace_with(op, wide);
    Ok(())
}

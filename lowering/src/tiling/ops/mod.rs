//! The tiling interface of the built-in ops. It is found by the op's name, so that no dialect is built for its sake.

mod pack;
mod pad;
mod softmax;
mod structured;
mod winograd;

use isopass_dialects::linalg::{self, Structured, operand_shape};
use isopass_dialects::tensor::{self, DestinationStyle, Pad};
use isopass_ir::{Body, Mixed, Op, Rewriter, Value};

use super::{LoopKind, LoopKinds, Tileable};

pub(super) fn built_in(body: &Body, op: Op) -> Option<Tileable> {
    if Structured::of(body, op).is_some() {
        return Some(structured::STRUCTURED);
    }
    let others = [
        (Pad::KEY, pad::PAD),
        (linalg::Pack::KEY, pack::PACK),
        (linalg::UnPack::KEY, pack::UNPACK),
        (linalg::Softmax::KEY, softmax::SOFTMAX),
        (linalg::WinogradFilterTransform::KEY, winograd::FILTER),
        (linalg::WinogradInputTransform::KEY, winograd::INPUT),
        (linalg::WinogradOutputTransform::KEY, winograd::OUTPUT),
    ];
    others.into_iter().find(|&(key, _)| body.is(op, key)).map(|(_, tileable)| tileable)
}

fn rank(body: &Body, shaped: Value) -> usize {
    operand_shape(body.ctx(), body.ty(shaped)).len()
}

fn parallel_loops(count: usize) -> LoopKinds {
    LoopKinds::from_elem(LoopKind::Parallel, count)
}

/// The trip count of a loop of an op that runs over its one init.
fn size_of_init(rewriter: &mut Rewriter<'_>, op: Op, dimension: usize) -> Mixed {
    let inits = DestinationStyle::inits(rewriter, op).expect("the op is in destination style");
    let init = rewriter.operand(op, inits.start);
    tensor::size(rewriter, init, dimension)
}

/// The trip count of a loop of an op that runs over its first operand.
fn size_of_input(rewriter: &mut Rewriter<'_>, op: Op, dimension: usize) -> Mixed {
    let input = rewriter.operand(op, 0);
    tensor::size(rewriter, input, dimension)
}

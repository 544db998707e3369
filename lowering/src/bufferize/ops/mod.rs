//! [`Bufferizable`] for the ops of the built-in dialects.

mod arith;
mod bufferization;
mod control;
mod linalg;
mod tensor_access;
mod tensor_creation;
mod tensor_views;
mod vector;

use isopass_dialects::linalg::Structure;
use isopass_ir::def::OpKey;
use isopass_ir::{Body, Context, Op};

use super::{Behavior, BufferRewriter, Bufferizable, Rewritten};

type Describe = fn(&Body, Op, &mut Behavior);
type Rewrite = fn(&mut BufferRewriter<'_>, Op) -> Rewritten;
type Entry = (OpKey, Bufferizable);

const fn entry(key: OpKey, describe: Describe, rewrite: Rewrite) -> Entry {
    (key, Bufferizable { describe, rewrite: Some(rewrite) })
}

/// For an op that reads its operands and gives new buffers.
fn only_reads(_: &Body, _: Op, _: &mut Behavior) {}

/// Gives the ops their interfaces, unless they have them or the context lacks their dialect.
pub(super) fn attach(ctx: &Context) {
    let groups = [
        arith::OPS,
        bufferization::OPS,
        control::OPS,
        linalg::OPS,
        tensor_access::OPS,
        tensor_creation::OPS,
        tensor_views::OPS,
        vector::OPS,
    ];
    for &(key, interface) in groups.into_iter().flatten() {
        _ = ctx.attach_interface(key, interface);
    }
}

pub(super) fn interface_of(body: &Body, op: Op) -> Option<Bufferizable> {
    let info = body.info(op);
    info.interface().copied().or_else(|| info.interface::<Structure>().map(|_| linalg::STRUCTURED))
}

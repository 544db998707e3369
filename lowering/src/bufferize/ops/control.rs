//! Loops and choices. Branches, calls and returns need no interface.

use isopass_dialects::scf::{self, Condition, Forall};
use isopass_dialects::{affine, memref};
use isopass_ir::def::OpKey;
use isopass_ir::{Body, Op};

use super::{Describe, Entry, entry};
use crate::bufferize::{Behavior, BufferRewriter, Bufferizable, Buffers, Loop, Rewritten};

pub(super) const OPS: &[Entry] = &[
    retyped(scf::IF, choice),
    retyped(scf::INDEX_SWITCH, choice),
    retyped(scf::EXECUTE_REGION, choice),
    retyped(scf::IN_PARALLEL, choice),
    retyped(affine::If::KEY, choice),
    retyped(scf::FOR, counted),
    retyped(affine::For::KEY, counted),
    retyped(scf::WHILE, describe_while),
    entry(scf::FORALL, describe_forall, forall),
    retyped(memref::ALLOCA_SCOPE, choice),
];

const fn retyped(key: OpKey, describe: Describe) -> Entry {
    (key, Bufferizable { describe, rewrite: None })
}

pub(super) fn choice(_: &Body, _: Op, behavior: &mut Behavior) {
    behavior.chooses_a_region();
}

/// A loop whose last operands are its inits, and whose first argument counts.
fn counted(body: &Body, op: Op, behavior: &mut Behavior) {
    let (operands, carried) = (body.operands(op).len(), body.results(op).len());
    let inits = operands - carried..operands;
    behavior.loops(Loop { inits, first_argument: 1, first_forwarded: None, is_parallel: false });
}

fn describe_while(body: &Body, op: Op, behavior: &mut Behavior) {
    let (inits, first_forwarded) = (0..body.operands(op).len(), Some(Condition::ARGS));
    behavior.loops(Loop { inits, first_argument: 0, first_forwarded, is_parallel: false });
}

fn describe_forall(body: &Body, op: Op, behavior: &mut Behavior) {
    let (inits, first_argument) = (body.operand_range(op, Forall::OUTPUTS), Forall::new(body, op).rank());
    behavior.loops(Loop { inits, first_argument, first_forwarded: None, is_parallel: true });
}

/// The threads write straight to the buffers of the outputs.
fn forall(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let forall = Forall::new(rewriter, op);
    let (block, rank, shared) = (forall.block(), forall.rank(), forall.shared_outputs().to_vec());
    let buffers: Buffers = forall.outputs().collect();
    shared.into_iter().zip(&buffers).for_each(|(argument, &buffer)| rewriter.replace_uses(argument, buffer));
    rewriter.drop_args(block, |number| number >= rank);
    rewriter.set_operand_group(op, Forall::OUTPUTS, &[]);
    rewriter.rebuild(op, &[]);
    Ok(buffers)
}

//! The structured ops, and `linalg.softmax`.

use isopass_dialects::linalg::{Softmax, Structured};
use isopass_dialects::tensor::DestinationStyle;
use isopass_ir::{Body, Op};

use super::{Entry, entry};
use crate::bufferize::types::is_tensor;
use crate::bufferize::{Behavior, BufferRewriter, Bufferizable, Buffers, Rewritten};

pub(super) const OPS: &[Entry] = &[entry(Softmax::KEY, describe_softmax, on_buffers)];
pub(super) const STRUCTURED: Bufferizable = Bufferizable { describe, rewrite: Some(on_buffers) };

fn describe(body: &Body, op: Op, behavior: &mut Behavior) {
    let structured = Structured::new(body, op);
    let (inits, maps, is_parallel) =
        (structured.init_numbers(), structured.indexing_maps(), structured.is_parallel());
    for input in (0..inits.start).filter(|&input| !structured.uses_element(input)) {
        behavior.ignores_elements(input);
    }
    let tensors = inits.filter(|&init| is_tensor(body, body.operand(op, init)));
    for (init, result) in tensors.zip(0..body.results(op).len()) {
        behavior.updates(init, result);
        let map = maps[init];
        let is_direct = map.is_projected_permutation();
        let is_one_to_one = is_direct && map.results().len() == map.dims() as usize;
        // An element stays as it was if the map misses it, or if a loop that the map lacks does not run.
        let runs_all_loops = || {
            let mut loops = (0..).zip(structured.static_loop_sizes());
            loops.all(|(number, size)| size > 0 || map.results().iter().any(|index| index.uses_dim(number)))
        };
        if !structured.uses_element(init) && (is_one_to_one || (is_direct && runs_all_loops())) {
            behavior.ignores_elements(init);
        }
        if is_parallel && is_one_to_one {
            behavior.in_lockstep((0..maps.len()).filter(|&operand| maps[operand] == map));
        }
    }
}

fn describe_softmax(body: &Body, op: Op, behavior: &mut Behavior) {
    if !body.results(op).is_empty() {
        behavior.updates(Softmax::OUTPUT, 0);
        behavior.ignores_elements(Softmax::OUTPUT);
    }
}

/// The same op without results.
fn on_buffers(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let inits = DestinationStyle::inits(rewriter, op).unwrap_or_default();
    let buffers = match rewriter.results(op).len() {
        0 => Buffers::new(),
        count if count == inits.len() => rewriter.operands(op).slice(inits).collect(),
        _ => return Err(rewriter.cannot("it writes to both tensors and memrefs")),
    };
    rewriter.rebuild(op, &[]);
    Ok(buffers)
}

//! From tensors to buffers: `one-shot-bufferize` and the passes that prepare for it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `interface` | What an op tells about its tensors: [`Bufferizable`] |
//! | `ops` | That interface for the built-in dialects |
//! | `analysis` | Decides, for one function, which writes happen in place |
//! | `rewrite` | Carries those decisions out |
//! | `summary` | What callers know of a function |
//! | `table`, `call_order`, `globals` | Runs the functions of a module, callees first and in parallel |

mod analysis;
mod call_order;
mod empty_tensors;
mod globals;
mod interface;
mod ops;
mod options;
mod rewrite;
mod summary;
mod table;
mod types;

use isopass_ir::{Body, Op};
use isopass_runtime::{Failure, PassCx, PassDef, Tag, Task};

pub use empty_tensors::{eliminate_empty_tensors, empty_tensors_to_allocations};
pub use interface::{Behavior, Bufferizable, Buffers, Loop, Rewritten};
pub use options::{Layout, Options};
pub use rewrite::BufferRewriter;

/// Deciding whether an op works in the buffer of its operand. A skipped decision gives a copy.
pub const IN_PLACE: Tag = Tag::new("in-place");
/// Giving an operand a new buffer. The arguments of the action say why.
pub const NEW_BUFFER: Tag = Tag::new("new-buffer");
/// The work on one function.
pub const BUFFERIZE: Tag = Tag::new("bufferize");
/// All that a pass which calls [`one_shot_bufferize`] has to declare.
pub const TAGS: [Tag; 3] = [IN_PLACE, NEW_BUFFER, BUFFERIZE];

pub(crate) fn passes() -> impl Iterator<Item = PassDef> {
    let summary =
        "Replaces tensors by buffers, and copies one only where a write would destroy what is read later";
    let pass = PassDef::new("one-shot-bufferize", summary, |setup| {
        let options = Options::from_setup(setup)?;
        Ok(move |cx: &mut PassCx<'_>| {
            let anchor = cx.anchor();
            let (task, body) = cx.split();
            one_shot_bufferize(task, body, anchor, &options)
        })
    });
    let pass =
        Options::declare(pass).with_class_name("OneShotBufferizePass").with_tags(TAGS).adding_symbols();
    [pass].into_iter().chain(empty_tensors::passes())
}

/// Bufferizes all under `root`, which is usually a module or a function, nested bodies included.
///
/// Signatures change only under a symbol table, since the callers of a function that is the root are out of sight.
///
/// # Errors
/// If an op on tensors cannot be bufferized. The IR is then left half rewritten, and may not verify.
pub fn one_shot_bufferize(
    task: &mut Task<'_>,
    body: &mut Body,
    root: Op,
    options: &Options,
) -> Result<(), Failure> {
    ops::attach(body.ctx());
    let is_nested = body.nested(root).is_some();
    let (inner, inner_root) = body.resolve_mut(root);
    let outcome = table::bufferize(task, inner, inner_root, options);
    if is_nested {
        body.join_nested();
    }
    body.place_requested_symbols();
    outcome
}

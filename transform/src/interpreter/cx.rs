//! What a running op of a script works with, and how it fails.

use std::fmt::Display;

use isopass_ir::{Attr, Block, Body, Context, Diagnostic, Op, Region};
use isopass_runtime::{Failure, Message, Task};

use super::{Item, Lists, Payload, PayloadOp, Run, Sequence};

/// What an op of a script gives.
pub type Outcome<T = ()> = Result<T, TransformError>;

/// Why an op of a script failed. `?` makes a definite failure of a [`Diagnostic`].
#[derive(Debug)]
#[non_exhaustive]
pub enum TransformError {
    /// It did not apply. The errors are held back, and are shown only if nothing catches the failure.
    Silenceable(Vec<Diagnostic>),
    /// The script cannot go on.
    Definite(Failure),
}

impl TransformError {
    /// A silenceable failure with one error.
    pub fn silenceable(error: Diagnostic) -> Self {
        Self::Silenceable(vec![error])
    }
}

impl From<Failure> for TransformError {
    fn from(failure: Failure) -> Self {
        Self::Definite(failure)
    }
}

impl From<Diagnostic> for TransformError {
    fn from(error: Diagnostic) -> Self {
        Self::Definite(error.into())
    }
}

/// One run of one op of a script: its operands, its results and the payload.
pub struct TransformCx<'a, 's, 't> {
    pub(crate) task: &'a mut Task<'t>,
    pub(crate) payload: Payload<'a>,
    pub(crate) run: &'a mut Run<'s>,
    pub(crate) sequence: &'s Sequence,
    pub(crate) script: &'s Body,
    pub(crate) op: Op,
    pub(crate) results: Lists,
}

impl<'a, 's, 't> TransformCx<'a, 's, 't> {
    /// The op that is running, and the copy of the script that holds it.
    pub fn script(&self) -> (&'s Body, Op) {
        (self.script, self.op)
    }

    /// The running op through its typed view, as in `cx.view(Include::new)`.
    pub fn view<V>(&self, new: impl FnOnce(&'s Body, Op) -> V) -> V {
        new(self.script, self.op)
    }

    /// The context.
    pub fn ctx(&self) -> &'s Context {
        self.script.ctx()
    }

    /// A property or an attribute of the running op.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.script.attr(self.op, name)
    }

    /// The payload.
    pub fn payload(&self) -> &Payload<'a> {
        &self.payload
    }

    /// The task and the payload at once, to edit that and to run actions on it.
    pub fn split(&mut self) -> (&mut Task<'t>, &mut Payload<'a>) {
        (self.task, &mut self.payload)
    }

    /// What an operand lists.
    pub fn items(&self, operand: usize) -> Vec<Item> {
        self.listed(operand).collect()
    }

    /// The ops that an operand lists.
    pub fn ops(&self, operand: usize) -> Vec<PayloadOp> {
        self.listed(operand)
            .filter_map(|item| if let Item::Op(op) = item { Some(op) } else { None })
            .collect()
    }

    /// The parameters that an operand lists.
    pub fn params(&self, operand: usize) -> Vec<Attr> {
        let param = |item| if let Item::Param(param) = item { Some(param) } else { None };
        self.listed(operand).filter_map(param).collect()
    }

    /// Says what a result lists. One that is not set is empty.
    pub fn set_result(&mut self, result: usize, items: impl IntoIterator<Item = Item>) {
        self.results[result] = items.into_iter().collect();
    }

    /// Puts `new`, or nothing, in the place of `old` in every handle. An op that moves payload to another body
    /// says so here. One that only reads cannot call it.
    pub fn redirect(&mut self, old: Item, new: Option<Item>) {
        self.run.tracker.redirect(&mut self.run.handles, &mut self.payload, old, new);
    }

    /// Emits a diagnostic or text.
    pub fn emit(&mut self, message: impl Into<Message>) {
        self.task.emit(message);
    }

    /// The error "'NAME' op MESSAGE", at the running op.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.script.op_error(self.op, message)
    }

    /// A silenceable failure with that error.
    pub fn silenceable(&self, message: impl Display) -> TransformError {
        TransformError::silenceable(self.error(message))
    }

    /// Like [`Self::error`], with a note at the payload op that it is about.
    pub fn error_about(&self, op: PayloadOp, message: impl Display) -> Diagnostic {
        self.error(message).with_note(self.payload.loc(Item::Op(op)), "the payload op is here")
    }

    fn listed(&self, operand: usize) -> impl Iterator<Item = Item> {
        self.run.handles.items(self.script, self.script.operand(self.op, operand))
    }

    /// What each operand lists.
    pub(crate) fn operands(&self) -> Lists {
        (0..self.script.operands(self.op).len()).map(|operand| self.items(operand)).collect()
    }

    /// The one op that an operand must list.
    pub(crate) fn single_op(&self, operand: usize) -> Outcome<PayloadOp> {
        match self.ops(operand)[..] {
            [op] => Ok(op),
            ref ops => Err(self.error(format_args!("needs a handle to one op, not to {}", ops.len())).into()),
        }
    }

    /// The block of a region of the running op.
    pub(crate) fn block(&self, region: Region) -> Block {
        self.script.entry_block(region).expect("the verifier asks for a block")
    }

    /// The sequence that a symbol reference names, which must have a body.
    pub(crate) fn callee(&self, reference: Attr) -> Outcome<&'s Sequence> {
        let callee = self.run.setup.script.lookup(self.sequence, reference);
        let callee = callee.ok_or_else(|| self.error("names something that is no named sequence"))?;
        self.defined_block(callee).map(|_| callee)
    }

    /// Checks that none of the targets holds the running op.
    pub(crate) fn check_apart_from_script(&self, targets: &[PayloadOp]) -> Outcome {
        let original = self.sequence.original.filter(|&op| self.payload.contains(Item::Op(op)));
        let around: Vec<_> = original.into_iter().flat_map(|op| self.payload.ancestors(op)).collect();
        match targets.iter().find(|target| around.contains(target)) {
            Some(&target) => {
                Err(self.error_about(target, "cannot be applied to an op that holds the script").into())
            }
            None => Ok(()),
        }
    }
}

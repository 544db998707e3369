//! New buffers for operands, each made in an action that says why.

use isopass_dialects::memref;
use isopass_ir::{Body, Diagnostic, Value};
use isopass_runtime::{Action, Arg, Task};
use smallvec::SmallVec;

use super::Driver;
use crate::bufferize::NEW_BUFFER;
use crate::bufferize::analysis::{Conflict, Decision, UseId};

impl Driver<'_> {
    /// The buffer that the op of a use gets, given that of the tensor.
    pub(super) fn buffer_for(
        &mut self,
        task: &mut Task<'_>,
        body: &mut Body,
        id: UseId,
        buffer: Value,
    ) -> Result<Value, Diagnostic> {
        Ok(match self.plan.decisions[id] {
            Decision::InPlace | Decision::CopyResult(_) => buffer,
            Decision::Spare(earlier) => self.made[&earlier],
            Decision::New { conflict, is_filled } => {
                let new = self.new_buffer(task, body, id, buffer, conflict, is_filled)?;
                self.made.insert(id, new);
                new
            }
        })
    }

    pub(super) fn new_buffer(
        &mut self,
        task: &mut Task<'_>,
        body: &mut Body,
        id: UseId,
        old: Value,
        conflict: Conflict,
        is_filled: bool,
    ) -> Result<Value, Diagnostic> {
        let (op, uses) = (self.schedule.user(id).op, &self.schedule.uses);
        let mut args = SmallVec::<[(&str, Arg<'_>); 4]>::new();
        args.extend([("operand", Arg::Int(uses[id].operand as i64)), ("why", Arg::Text(conflict.as_ref()))]);
        let other = match conflict {
            Conflict::ReadLater(read) => Some(("read", uses[read].at)),
            Conflict::OverwrittenLater(write) | Conflict::LeftTo(write) => Some(("write", uses[write].at)),
            Conflict::Lent(at) => Some(("loop", at)),
            _ => None,
        };
        args.extend(other.map(|(name, at)| (name, Arg::Loc(self.schedule.visit(at).loc))));
        let action =
            Action::new(NEW_BUFFER, if is_filled { "copy" } else { "allocate" }).on(op).with_args(&args);
        task.phase(action, body, |_, body| {
            // An unranked buffer tells its sizes only through the one that it is cast from.
            let (ty, is_unranked) = (body.ty(old), body.ctx().shape(body.ty(old)).is_none());
            let old =
                memref::Cast::defining(body, old).filter(|_| is_unranked).map_or(old, memref::Cast::source);
            let mut rewriter = self.before(body, op);
            let new = if is_filled { rewriter.duplicate(old) } else { rewriter.allocate_like(old, None) }?;
            if is_unranked { rewriter.cast(new, ty) } else { Ok(new) }
        })
    }
}

//! What happens to an op's operands before it runs.

use hashbrown::HashSet;

use super::handles::Invalid;
use super::{Item, Outcome, Run, TransformCx, TransformError};
use crate::dialect::{Kind, consumes};

impl TransformCx<'_, '_, '_> {
    /// Checks the operands, and invalidates those that are consumed.
    pub(super) fn take_operands(&mut self, allows_repeats: bool) -> Outcome {
        let (script, op, sequence, all) = (self.script, self.op, self.sequence, self.run.setup.script);
        let lookup = |name| all.lookup(sequence, name).map(|callee| (&callee.body, callee.body.root()));
        let check = |cx: &Self, number| cx.run.handles.check(&cx.payload, script, op, number);
        if allows_repeats {
            (0..script.operands(op).len()).try_for_each(|number| check(self, number))?;
        }
        let mut repeat = None;
        for (number, value) in script.operands(op).enumerate() {
            if !allows_repeats {
                check(self, number)?;
            }
            if consumes(script, op, number, &lookup)
                && Kind::of(script.ctx(), script.ty(value)) != Some(Kind::Params)
            {
                repeat = repeat.or(self.consume(number).filter(|_| !allows_repeats));
            }
        }
        let Some(item) = repeat else { return Ok(()) };
        let error = self.error("consumes a handle that lists something twice");
        Err(TransformError::silenceable(error.with_note(self.payload.loc(item), "this is listed twice")))
    }

    /// Gives an item that the handle lists twice, if aliases are checked.
    fn consume(&mut self, operand: usize) -> Option<Item> {
        let (items, by) = (self.items(operand), self.script.loc(self.op));
        let Run { tracker, handles, setup, .. } = &mut *self.run;
        let slot = handles.slot_of(self.script, self.script.operand(self.op, operand));
        let item = items.first().map(|&item| self.payload.loc(item));
        handles.slots[slot].invalid = Some(Invalid { by, item, directly: true });
        if !setup.checks_aliases {
            return None;
        }
        tracker.catch_up(handles, &mut self.payload);
        tracker.invalidate(handles, &self.payload, &items, by);
        let mut seen = HashSet::with_capacity(items.len());
        items.into_iter().find(|&item| !seen.insert(item))
    }
}

//! Parsing, verifying and printing, as actions whose jobs run on the runtime's threads.

use std::cell::RefCell;
use std::io::{self, Write};

use isopass_bytecode::{WriteError, WriteOptions, is_bytecode};
use isopass_ir::text::{self, Parsed, PrintOptions, ReadOptions};
use isopass_ir::{Body, Context, FanOut, Jobs, Op, Resources};

use super::{Kind, Task};
use crate::action::{Place, Role};
use crate::{Action, Failure, Subject, Tag};

impl Task<'_> {
    /// Reads a text, or bytecode. The result is not yet [verified](Self::verify).
    ///
    /// # Errors
    /// The first fault in the input.
    pub fn parse(&mut self, ctx: &Context, text: &[u8], options: &ReadOptions) -> Result<Parsed, Failure> {
        let read = if is_bytecode(text) { isopass_bytecode::read } else { text::read };
        self.phase(step(Tag::PARSE), &mut (), |task, ()| {
            Ok(task.with_fan_out(ctx, |fan_out| read(ctx, text, options, fan_out))?)
        })
    }

    /// Verifies an op and all under it. Of a nested body that has not changed since it last passed, only the symbol
    /// uses are checked again.
    ///
    /// # Errors
    /// If the IR is invalid. The errors have been emitted.
    pub fn verify(&mut self, body: &Body, op: Op) -> Result<(), Failure> {
        let place = self.next_place();
        self.verify_at(&place, body, op)
    }

    pub(crate) fn verify_at(&mut self, place: &Place<'_>, mut body: &Body, op: Op) -> Result<(), Failure> {
        self.require(&step(Tag::VERIFY).on(op), place, &mut body, |task, body| {
            task.with_fan_out(body.ctx(), |fan_out| body.verify_with(op, fan_out)).map_err(|errors| {
                errors.into_iter().for_each(|error| task.emit(error));
                Failure::REPORTED
            })
        })
    }

    /// Writes a body as a top op, with the resources that it uses. `out` needs no buffer.
    ///
    /// # Errors
    /// The first error of `out`.
    pub fn print(
        &mut self,
        mut body: &Body,
        resources: Option<&Resources>,
        options: &PrintOptions,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        self.phase(step(Tag::PRINT).on(body.root()), &mut body, |task, body| {
            task.with_fan_out(body.ctx(), |fan_out| text::write(body, resources, options, fan_out, out))
        })
    }

    /// Like [`Self::print`], for bytecode. The inner result is that of `out`.
    ///
    /// # Errors
    /// If the IR cannot be stored as it was asked for.
    pub fn write_bytecode(
        &mut self,
        mut body: &Body,
        resources: Option<&Resources>,
        options: &WriteOptions,
        out: &mut (dyn Write + Send),
    ) -> Result<io::Result<()>, Failure> {
        let written = self.phase(step(Tag::PRINT).on(body.root()), &mut body, |task, body| {
            task.with_fan_out(body.ctx(), |fan_out| {
                isopass_bytecode::write(body, resources, options, fan_out, out)
            })
        });
        match written {
            Ok(()) => Ok(Ok(())),
            Err(WriteError::Io(error)) => Ok(Err(error)),
            Err(WriteError::Refused(diagnostic)) => Err(diagnostic.into()),
        }
    }

    /// Lends `work` a [`FanOut`] that runs each job as a task of the current action, on the runtime's threads.
    pub(crate) fn with_fan_out<R>(&mut self, ctx: &Context, work: impl FnOnce(&dyn FanOut) -> R) -> R {
        let mut task = self.lend(None);
        task.around.ctx = Some(ctx);
        work(&AsTasks(RefCell::new(task)))
    }
}

fn step(tag: Tag<'_>) -> Action<'_> {
    Action::new(tag, tag.name())
}

struct AsTasks<'a>(RefCell<Task<'a>>);

impl FanOut for AsTasks<'_> {
    fn run(&self, jobs: &Jobs<'_>) {
        let mut task = self.0.borrow_mut();
        let (place, action) = (task.next_place(), step(Tag::new(jobs.tag())));
        let weights = jobs.weights().iter().map(|&weight| (weight, ())).collect();
        let result = task.run_brief_jobs(weights, &|task, index, ()| {
            let job = jobs.describe(index);
            let subject = Subject { op_name: job.op, symbol: job.symbol, loc: job.loc };
            let (action, kind) = (action.with_role(Role::About(&subject)), Kind::PHASE.as_task(None));
            task.dispatch(&action, kind, &place.child(index as u32), &mut (), |_, ()| jobs.run(index));
            Ok(())
        });
        debug_assert!(result.is_ok(), "these jobs cannot fail");
    }
}

//! A compiler with an IR of its own wraps its work in actions, and gets the trace, the report and breakpoints.

use std::fmt::Write;
use std::sync::Arc;

use Instruction::{Add, Push};
use isopass::prelude::*;
use isopass::profile::Profile;

const PEEPHOLE: Tag = Tag::new("peephole");

#[derive(Clone, Copy, Debug)]
enum Instruction {
    Push(i64),
    Add,
}

struct Program(Vec<Instruction>);

impl ActionIr for Program {}

fn optimise(task: &mut Task<'_>, program: &mut Program) -> Result<(), Failure> {
    for (instruction, line) in std::mem::take(&mut program.0).into_iter().zip(1..) {
        program.0.push(instruction);
        if let [.., Push(a), Push(b), Add] = program.0[..] {
            let args = [("loc", Arg::Position("prog.stack", line, 1))];
            task.execute(Action::new(PEEPHOLE, "fold-add").with_args(&args), program, |_, Program(code)| {
                code.splice(code.len() - 3.., [Push(a.wrapping_add(b))]);
            });
        }
    }
    Ok(())
}

pub(crate) fn show() -> crate::Shown {
    let (runtime, breakpoints) = (Runtime::new(), Arc::new(Breakpoints::default()));
    breakpoints.add("prog.stack:5".parse()?);
    runtime.add_breakpoints(breakpoints);
    runtime.set_controller(|event: &mut Event<'_>, _: Option<&Outcome<'_>>| {
        event.emit(Message::Stderr(format!("skipped {}", event.frame())));
        Control::Skip
    });
    let trace = Trace::start(&runtime, Vec::new(), TraceOptions::default())?;

    let mut program = Program(vec![Push(2), Push(4), Add, Push(1), Add, Push(4), Push(5), Add]);
    // With the tag of passes, it is listed among them in the report.
    let (phase, mut messages) = (Action::new(Tag::PASS, "optimise"), Vec::new());
    runtime.run(&mut messages, |task| task.phase(phase, &mut program, optimise))?;

    let mut shown = format!("{:?}\n{messages:?}\n", program.0);
    write!(shown, "{}", Profile::from_reader(&trace.finish()?[..])?.summary())?;
    Ok(shown)
}

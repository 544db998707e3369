//! Work by call stack, for flame graphs.
//!
//! Children arrive before their parent, so trees grow from the leaves up. A task's tree is set aside under
//! its parent's id, and grafted onto that span's frame at the end, whichever thread it ran on.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use hashbrown::HashMap;

use super::collector::{Collector, Waits};
use crate::Error;
use crate::report::render::printable;
use crate::trace::input::Input;
use crate::trace::names::{Name, Names};
use crate::trace::{Carry, Span, Trace, Visitor, files, reader};

/// The deepest stack. It bounds the recursion here, and the output, which is quadratic in the depth.
const DEEPEST_STACK: usize = 1000;

/// The work of one or more traces, by call stack. Tasks lie under the span that started them.
#[derive(Clone, Debug, Default)]
pub struct Stacks {
    pub(crate) work: BTreeMap<Vec<String>, u64>,
    warnings: Vec<String>,
}

impl Stacks {
    /// Reads trace files and folders in parallel, as [`crate::Profile::open`] does.
    pub fn open(paths: &[impl AsRef<Path>]) -> Result<Stacks, Error> {
        let read = files::read_each(paths, |path, input| Ok((path.to_owned(), Stacks::read(input)?)))?;
        let mut sum = Stacks { warnings: read.skipped, ..Stacks::default() };
        for (path, stacks) in read.each {
            for (stack, work) in stacks.work {
                *sum.work.entry(stack).or_default() += work;
            }
            sum.warnings
                .extend(stacks.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        }
        Ok(sum)
    }

    /// Reads one trace, which may be gzipped.
    pub fn from_reader(input: impl Read) -> Result<Stacks, Error> {
        Stacks::read(&mut Input::stream(input))
    }

    fn read(input: &mut Input<'_>) -> Result<Stacks, Error> {
        let ((collector, trees), trace) = reader::read::<(Collector, Trees)>(input)?;
        let (profile, waits) = collector.finish(trace);
        Ok(Stacks { warnings: profile.warnings, ..trees.finish(&profile.names, &waits)? })
    }

    /// One line for each stack, `outer;inner NANOSECONDS`, as flame graph tools take them.
    pub fn folded(&self) -> String {
        let line = |(stack, work): (&Vec<String>, &u64)| {
            let frames: Vec<String> = stack.iter().map(|frame| printable(frame).replace(';', ",")).collect();
            format!("{} {work}\n", frames.join(";"))
        };
        self.work.iter().map(line).collect()
    }

    /// What was wrong with the input, though it could be read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

#[derive(Default)]
pub(crate) struct Trees {
    outermost: Frames,
    /// By process and the id of the span that started them.
    tasks: BTreeMap<(usize, u64), Frames>,
    too_deep: bool,
}

/// Sibling frames.
#[derive(Default)]
pub(crate) struct Frames {
    by_name: HashMap<Name, Frame>,
    height: usize,
}

#[derive(Default)]
struct Frame {
    self_time: u64,
    forks: Vec<(usize, u64)>,
    children: Frames,
}

impl Carry for Frames {
    fn merge(&mut self, mut later: Frames) {
        if later.by_name.len() > self.by_name.len() {
            std::mem::swap(self, &mut later);
        }
        self.height = self.height.max(later.height);
        for (name, mut frame) in later.by_name {
            let ours = self.by_name.entry(name).or_default();
            ours.self_time += frame.self_time;
            ours.forks.append(&mut frame.forks);
            ours.children.merge(frame.children);
        }
    }
}

impl Visitor for Trees {
    type Carry = Frames;

    fn span(&mut self, span: &Span<'_>, children: Frames, trace: &Trace) -> Frames {
        if children.height == DEEPEST_STACK {
            self.too_deep = true;
            return children;
        }
        let process = trace.threads[span.thread].process;
        let height = children.height + 1;
        let forks = span.id.map(|id| (process, id)).into_iter().collect();
        let frame = Frame { self_time: span.self_time + span.other_threads, forks, children };
        let frames = Frames { by_name: HashMap::from_iter([(span.name, frame)]), height };
        let Some(parent) = span.parent else { return frames };
        self.tasks.entry((process, parent)).or_default().merge(frames);
        Frames::default()
    }

    fn thread_end(&mut self, _thread: usize, outermost: Frames, _trace: &Trace) {
        self.outermost.merge(outermost);
    }
}

impl Trees {
    pub(crate) fn finish(mut self, names: &Names, waits: &Waits) -> Result<Stacks, Error> {
        let mut stacks = Stacks::default();
        // Frames still to visit: the stack above them, and whether they are tasks of its last frame.
        let mut pending = vec![(Vec::<Name>::new(), self.outermost, false)];
        // Tasks whose parent was lost in a crash come last, and count as outermost.
        while let Some((above, frames, are_tasks)) =
            pending.pop().or_else(|| Some((Vec::new(), self.tasks.pop_first()?.1, false)))
        {
            if self.too_deep || above.len() > DEEPEST_STACK {
                return Err(Error::new(format!("spans nest more than {DEEPEST_STACK} deep")));
            }
            for (name, frame) in frames.by_name {
                let mut stack = above.clone();
                if !(are_tasks && above.last() == Some(&name)) {
                    stack.push(name);
                }
                let waited: u64 = frame.forks.iter().filter_map(|fork| waits.get(fork)).sum();
                if frame.self_time > waited {
                    let texts = stack.iter().map(|&name| names[name].to_string()).collect();
                    *stacks.work.entry(texts).or_default() += frame.self_time - waited;
                }
                let mut tasks = Frames::default();
                frame
                    .forks
                    .iter()
                    .filter_map(|fork| self.tasks.remove(fork))
                    .for_each(|more| tasks.merge(more));
                pending.extend([(stack.clone(), tasks, true), (stack, frame.children, false)]);
            }
        }
        Ok(stacks)
    }
}

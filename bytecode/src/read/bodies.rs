//! The jobs that read isolated ops, level by level. Each such op has its regions in a section, which its parent skips.

use std::cell::RefCell;

use isopass_ir::{Body, FanOut, Filler, Job, Loc, MODULE, Mapping, Op, OpSpec, map_jobs};
use thread_local::ThreadLocal;

use super::Tables;
use super::cursor::{Cursor, Outcome};
use super::ops::{Head, Scratch};
use super::regions::BodyReader;

/// About how many bytes an op takes.
const BYTES_OF_OP: usize = 12;

/// An isolated op that is still to be read.
pub(super) struct Waiting<'a> {
    pub(super) stub: Op,
    pub(super) head: Head<'a>,
    pub(super) regions: usize,
    pub(super) contents: Cursor<'a>,
    /// How many regions are around it.
    pub(super) depth: usize,
}

/// A body that has been read, but for the isolated ops in it.
pub(super) struct Outline<'a> {
    pub(super) body: Box<Body>,
    pub(super) waiting: Vec<Waiting<'a>>,
    /// Isolated ops that had no section of their own, inner ones first.
    pub(super) inlined: Vec<Op>,
}

impl Outline<'_> {
    /// To be called once every waiting op has its body.
    fn complete(mut self) -> Box<Body> {
        // One that uses outer values stays where it is, for the verifier to judge.
        self.inlined.into_iter().for_each(|op| _ = self.body.isolate(op, &mut Mapping::new()));
        self.body
    }
}

/// What one thread's jobs work in, one after another.
#[derive(Default)]
#[repr(align(128))]
struct Spare {
    filler: Filler,
    scratch: Scratch,
}

/// Reads the outermost ops into a module with this location.
pub(super) fn read<'a>(
    tables: &Tables<'a>,
    ops: Cursor<'a>,
    loc: Loc,
    fan_out: &dyn FanOut,
) -> Outcome<Body> {
    let (ctx, spares) = (tables.values.ctx, ThreadLocal::<RefCell<Spare>>::new());
    let module = Box::new(Body::new(ctx, &OpSpec::new(ctx.op_of(MODULE), loc), 1));
    let top = BodyReader::new(tables, &mut Scratch::default(), module, ops, 0).top_level()?;
    // Each outline with its parent's place in the level above, and the op that stands for it there.
    let mut levels = vec![vec![(0, top.body.root(), top)]];
    while let Some(above) = levels.last().filter(|level| level.iter().any(|it| !it.2.waiting.is_empty())) {
        let inputs = above.iter().enumerate().flat_map(|(parent, (.., outline))| {
            outline.waiting.iter().map(move |it| (1 + it.contents.rest().len() / BYTES_OF_OP, (parent, it)))
        });
        let spare = || spares.get_or_default().borrow_mut();
        let describe = |input: &(usize, &Waiting<'a>)| describe(tables, input.1, &mut spare().scratch);
        let read = |(parent, waiting): (usize, &Waiting<'a>)| {
            Ok((parent, waiting.stub, read_waiting(tables, waiting, &mut spare())?))
        };
        let level = map_jobs(fan_out, "parse", inputs, describe, read).collect::<Outcome<_>>()?;
        levels.push(level);
    }
    let mut level = levels.pop().unwrap_or_default();
    while let Some(mut above) = levels.pop() {
        for (parent, stub, outline) in level {
            above[parent].2.body.fill_stub(stub, outline.complete());
        }
        level = above;
    }
    Ok(*level.swap_remove(0).2.complete())
}

fn describe<'a>(tables: &Tables<'a>, waiting: &Waiting<'a>, scratch: &mut Scratch) -> Job {
    let mut job = Job::default();
    if let Ok(spec) = waiting.head.spec(tables, scratch) {
        (job.op, job.loc) = (Some(spec.name), spec.loc);
        job.symbol = super::ops::symbol_name(tables.values.ctx, &spec);
    }
    job
}

fn read_waiting<'a>(tables: &Tables<'a>, waiting: &Waiting<'a>, spare: &mut Spare) -> Outcome<Outline<'a>> {
    let Spare { filler, scratch } = spare;
    let mut body = filler.start(tables.values.ctx, &waiting.head.spec(tables, scratch)?);
    // A module's size is mostly that of the isolated ops in it.
    if !body.is(body.root(), MODULE) {
        body.reserve(
            (waiting.contents.rest().len() / BYTES_OF_OP).min(isopass_ir::limits::MAX_BODY_ENTITIES),
        );
    }
    let mut outline = BodyReader::new(tables, scratch, body, waiting.contents, waiting.depth)
        .root_regions(waiting.regions)?;
    filler.finish(&mut outline.body);
    Ok(outline)
}

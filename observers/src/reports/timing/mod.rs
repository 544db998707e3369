//! Where the time went, pass by pass.
//!
//! Each thread keeps a tree of rows. An action's time goes to its row and to the rows above it, except those
//! that the thread is timing already. A row's user time is the sum over the threads, and its wall time the most
//! that one thread spent.

mod report;

use std::time::{Duration, Instant};

use isopass_runtime::{Address, Event, Frame, Interest, Observer, Outcome, PassInstance, Tag};
use parking_lot::Mutex;
use thread_local::ThreadLocal;

pub use report::{TimingDisplay, TimingReport};

/// Times the phases of runs, for `--mlir-timing`. Verification has rows of its own.
pub struct Timing {
    start: Instant,
    threads: ThreadLocal<Mutex<Thread>>,
}

#[derive(Default)]
struct Thread {
    root: Row,
    open: Vec<Open>,
    /// The longest that a pipeline or a pass took on one symbol.
    slowest: Option<(Duration, String)>,
}

struct Open {
    /// The index of each row from the root down.
    path: Vec<usize>,
    start: Instant,
}

#[derive(Default)]
struct Row {
    name: String,
    key: Key,
    /// Rows are shown in the order of their first actions.
    first: Address,
    user: Duration,
    wall: Duration,
    rows: Vec<Row>,
}

/// Tells apart rows of one name.
#[derive(Clone, PartialEq, Default)]
enum Key {
    #[default]
    None,
    Pass(PassInstance),
    PipelineAt(Option<u32>),
}

impl Timing {
    /// Starts the clock.
    pub fn new() -> Self {
        Self { start: Instant::now(), threads: ThreadLocal::new() }
    }

    /// The times of the actions that have ended.
    pub fn report(&self) -> TimingReport {
        let (mut root, mut slowest) = (Row { name: "root".into(), ..Row::default() }, None);
        for thread in self.threads.iter().map(Mutex::lock) {
            root.merge(&thread.root);
            slowest = slowest.max(thread.slowest.clone());
        }
        let elapsed = self.start.elapsed();
        root.user += elapsed.saturating_sub(root.wall);
        root.wall = elapsed;
        TimingReport::new(root, slowest)
    }
}

impl Default for Timing {
    fn default() -> Self {
        Self::new()
    }
}

impl Row {
    fn index_of(&mut self, name: &str, key: &Key, first: impl FnOnce() -> Address) -> usize {
        self.rows.iter().position(|row| row.key == *key && row.name == name).unwrap_or_else(|| {
            self.rows.push(Row { name: name.into(), key: key.clone(), first: first(), ..Row::default() });
            self.rows.len() - 1
        })
    }

    fn merge(&mut self, other: &Row) {
        (self.user, self.wall) = (self.user + other.user, self.wall.max(other.user));
        for row in &other.rows {
            let index = self.index_of(&row.name, &row.key, || row.first.clone());
            self.rows[index].first = row.first.clone().min(self.rows[index].first.clone());
            self.rows[index].merge(row);
        }
        self.rows.sort_by(|a, b| a.first.cmp(&b.first));
    }
}

/// The row that a frame adds below its parent's.
fn row_of(frame: &Frame<'_>) -> Option<(String, Key)> {
    let action = frame.action();
    let name = match action.tag() {
        Tag::PIPELINE => {
            let position = frame.parent().and_then(|parent| parent.address().steps().last().copied());
            return Some((format!("'{}' Pipeline", frame.op_name()?), Key::PipelineAt(position)));
        }
        _ if frame.is_task() => return None,
        Tag::PASS => {
            return action.pass().map(|pass| (pass.def().class_name().into(), Key::Pass(pass.clone())));
        }
        Tag::DROP => return None,
        _ if action.is_group() => return None,
        Tag::READ | Tag::PARSE => "Parser".into(),
        Tag::VERIFY => "Verifier".into(),
        Tag::PRINT => "Output".into(),
        Tag::ANALYSIS => format!("(A) {}", action.name()),
        _ => action.name().into(),
    };
    Some((name, Key::None))
}

impl Observer for Timing {
    fn interest(&self) -> Interest {
        Interest::none().with_phases().whole_passes()
    }

    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        if !will_execute {
            return;
        }
        let thread = &mut *self.threads.get_or_default().lock();
        let (frames, mut row, mut path) =
            (event.frame().stack().collect::<Vec<_>>(), &mut thread.root, Vec::new());
        for frame in frames.into_iter().rev() {
            if let Some((name, key)) = row_of(frame) {
                let index = row.index_of(&name, &key, || frame.address());
                path.push(index);
                row = &mut row.rows[index];
            }
        }
        thread.open.push(Open { path, start: Instant::now() });
    }

    fn after_execute(&self, event: &mut Event<'_>, _: &Outcome<'_>) {
        let (frame, thread) = (event.frame(), &mut *self.threads.get_or_default().lock());
        let Some(Open { path, start }) = thread.open.pop() else { return };
        let elapsed = start.elapsed();
        let shared = |outer: &Open| 1 + outer.path.iter().zip(&path).take_while(|(a, b)| a == b).count();
        let timed_already = thread.open.iter().map(shared).max().unwrap_or(0);
        let mut row = &mut thread.root;
        for depth in 0..=path.len() {
            if depth >= timed_already {
                row.user += elapsed;
            }
            if let Some(&index) = path.get(depth) {
                row = &mut row.rows[index];
            }
        }
        if frame.is_task()
            && event.body().is_some_and(|body| !body.has_nested())
            && thread.slowest.as_ref().is_none_or(|(longest, _)| elapsed > *longest)
            && let Some(symbol) = frame.symbol()
        {
            thread.slowest = Some((elapsed, symbol.into()));
        }
    }
}

//! What an action did to the IR.

use std::sync::Arc;

use isopass_ir::text::PrintOptions;
use isopass_ir::{Body, BodyId, Changes};
use isopass_runtime::{Address, Event, Frame, Observer, Outcome};
use parking_lot::Mutex;
use similar::TextDiff;
use thread_local::ThreadLocal;

/// Copying a larger body around each rewrite would take quadratic time.
const MOST_OPS_COPIED_UNASKED: usize = 4096;

/// An action, with its body as it was before and after.
#[derive(Clone, Debug)]
pub struct Change {
    address: Address,
    action: String,
    before: Arc<Body>,
    after: Arc<Body>,
}

impl Change {
    pub(crate) fn new(frame: &Frame<'_>, before: Arc<Body>, after: Arc<Body>) -> Self {
        Self { address: frame.address(), action: frame.to_string(), before, after }
    }

    /// The action's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The action, as its frame prints.
    pub fn action(&self) -> &str {
        &self.action
    }

    /// A unified diff of the two texts. Locations are shown if nothing else differs.
    pub fn diff(&self) -> String {
        let diff = |debug_info| {
            let mut options = PrintOptions::default();
            options.debug_info = debug_info;
            let [before, after] =
                [&self.before, &self.after].map(|it| it.op_to_string(it.root(), &options) + "\n");
            TextDiff::from_lines(&before, &after).unified_diff().header("before", "after").to_string()
        };
        Some(diff(false)).filter(|text| !text.is_empty()).unwrap_or_else(|| diff(true))
    }
}

/// Remembers, for each thread, the latest action that changed the IR.
#[derive(Default)]
pub struct LastChange(ThreadLocal<Mutex<Thread>>);

#[derive(Default)]
struct Thread {
    /// The body before each open action.
    open: Vec<Option<Arc<Body>>>,
    /// The newest copy, which serves until its body changes.
    copy: Option<((BodyId, Changes), Arc<Body>)>,
    insists: bool,
    last: Option<Change>,
}

impl LastChange {
    /// This thread's latest change. There is none after a rewrite in a body of thousands of ops, unless
    /// [`follow_next`](Self::follow_next) was called before it.
    pub fn get(&self) -> Option<Change> {
        self.0.get()?.lock().last.clone()
    }

    /// Has this thread's next action followed, however large its body.
    pub fn follow_next(&self) {
        self.0.get_or_default().lock().insists = true;
    }
}

impl Thread {
    fn copy_of(&mut self, body: &Body) -> Arc<Body> {
        let version = (body.id(), body.changes());
        self.copy.take_if(|(known, _)| *known != version);
        Arc::clone(&self.copy.get_or_insert_with(|| (version, Arc::new(body.clone()))).1)
    }
}

impl Observer for LastChange {
    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        let (frame, thread) = (event.frame(), &mut *self.0.get_or_default().lock());
        let insists = std::mem::take(&mut thread.insists) || frame.action().rewrite().is_none();
        let is_small = |body: &Body| !body.has_nested() && body.op_count() <= MOST_OPS_COPIED_UNASKED;
        if will_execute {
            let body = event.body().filter(|body| frame.is_skippable() && (insists || is_small(body)));
            let copy = body.map(|body| thread.copy_of(body));
            thread.open.push(copy);
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        let thread = &mut *self.0.get_or_default().lock();
        let bodies = thread.open.pop().flatten().zip(event.body());
        if outcome.changed() {
            thread.last =
                bodies.map(|(before, after)| Change::new(event.frame(), before, thread.copy_of(after)));
        }
    }
}

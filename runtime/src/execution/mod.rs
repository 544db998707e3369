//! The runtime: threads, and the hooks that watch and steer actions.

mod hooks;
mod published;

/// What `published` is built on. Its model check swaps these for loom's.
mod sync {
    pub(super) use std::sync::atomic::{AtomicU64, Ordering};

    pub(super) use arc_swap::ArcSwap;
    pub(super) use parking_lot::Mutex;
}

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::action::TOTALS_BIT;
use crate::{BreakpointManager, Failure, Sink, Task};
pub use hooks::{Control, Controller, Event, Gate, Interest, Observer, Outcome};
pub(crate) use published::Edition;
use published::Published;

/// Owns the worker threads and the hooks. Any number of runs may share one at the same time.
///
/// Hooks may be attached and detached at any time, from any thread, also from inside another hook.
/// Cloning gives another handle to the same runtime.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) hooks: Published<Hooks>,
    workers: Arc<Workers>,
    next_id: Arc<CacheLine<AtomicU64>>,
}

struct Workers {
    /// Zero for one thread on each core, which takes a while to find out.
    wanted_threads: usize,
    threads: OnceLock<usize>,
    pool: OnceLock<Option<Arc<ThreadPool>>>,
    /// How many shares of fan-outs the pool is running or has yet to run.
    shares: AtomicUsize,
}

#[repr(align(128))]
struct CacheLine<T>(T);

/// Names an attached hook, for [`Runtime::detach`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct HookId(u64);

/// Asks runs to stop. Clones share one flag.
#[derive(Clone, Default, Debug)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Makes each run that was given this token fail before its next pass.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether `cancel` was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Runtime {
    /// A runtime that uses all cores. No thread starts until some fan-out is large enough to need it.
    pub fn new() -> Self {
        Self::build(0, OnceLock::new())
    }

    /// A runtime whose fan-outs use this many threads, counting the one that calls [`run`](Self::run).
    pub fn with_threads(threads: NonZeroUsize) -> Self {
        Self::build(threads.get(), OnceLock::new())
    }

    /// A runtime that starts no thread of its own. A fan-out uses as many threads as `pool` has.
    pub fn with_pool(pool: Arc<ThreadPool>) -> Self {
        Self::build(pool.current_num_threads(), OnceLock::from(Some(pool)))
    }

    fn build(wanted_threads: usize, pool: OnceLock<Option<Arc<ThreadPool>>>) -> Self {
        let (hooks, next_id) = (Published::new(Hooks::default()), Arc::new(CacheLine(AtomicU64::new(1))));
        let workers =
            Arc::new(Workers { wanted_threads, threads: OnceLock::new(), pool, shares: AtomicUsize::new(0) });
        Self(Arc::new(Shared { hooks, workers, next_id }))
    }

    /// A runtime with no hooks yet that uses the threads of `workers`. It takes its fan-out ids from this one,
    /// so one observer can watch both.
    pub fn sibling(&self, workers: &Runtime) -> Self {
        let (workers, next_id) = (Arc::clone(&workers.0.workers), Arc::clone(&self.0.next_id));
        Self(Arc::new(Shared { hooks: Published::new(Hooks::default()), workers, next_id }))
    }

    /// How many threads a fan-out may use.
    pub fn threads(&self) -> usize {
        self.0.threads()
    }

    /// Runs `work` on this thread as a root task. Its diagnostics and text go to `sink`, in IR order.
    ///
    /// # Errors
    /// If `work` fails or panics. The sink has then been told why.
    pub fn run<R>(
        &self,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Task<'_>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        Task::run_root(&self.0, None, sink, work)
    }

    /// Like [`run`](Self::run), but ends early once `cancellation` is set.
    ///
    /// # Errors
    /// If `work` fails or panics, or is cancelled.
    pub fn run_cancellable<R>(
        &self,
        cancellation: &Cancellation,
        sink: &mut dyn Sink,
        work: impl FnOnce(&mut Task<'_>) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        Task::run_root(&self.0, Some(cancellation), sink, work)
    }

    /// Attaches an observer, after those already there. It hears of every action that starts from now on.
    pub fn add_observer(&self, observer: Arc<dyn Observer>) -> HookId {
        let interest = observer.interest();
        self.attach(|hooks, id| hooks.observers.push(Attached { id, interest, hook: observer }))
    }

    /// Attaches a gate.
    pub fn add_gate(&self, gate: Arc<dyn Gate>) -> HookId {
        let interest = gate.interest();
        self.attach(|hooks, id| hooks.gates.push(Attached { id, interest, hook: gate }))
    }

    /// Attaches a breakpoint manager. Managers are asked in the order in which they were added.
    pub fn add_breakpoints(&self, manager: Arc<dyn BreakpointManager>) -> HookId {
        let interest = manager.interest();
        self.attach(|hooks, id| hooks.managers.push(Attached { id, interest, hook: manager }))
    }

    /// Sets the one controller, in place of any other. While it is set, every action has a frame.
    pub fn set_controller(&self, controller: impl Controller + 'static) -> HookId {
        let hook: Arc<SharedController> = Arc::new(Mutex::new(Box::new(controller)));
        self.attach(|hooks, id| {
            hooks.controller = Some(Attached { id, interest: Interest::all().whole_passes(), hook })
        })
    }

    /// Detaches a hook. An observer still hears the end of the actions whose start it heard.
    pub fn detach(&self, id: HookId) {
        self.0.hooks.update(|hooks| {
            hooks.observers.retain(|attached| attached.id != id);
            hooks.gates.retain(|attached| attached.id != id);
            hooks.managers.retain(|attached| attached.id != id);
            hooks.controller.take_if(|attached| attached.id == id);
            hooks.summarize()
        });
    }

    fn attach(&self, add: impl FnOnce(&mut Hooks, HookId)) -> HookId {
        let id = HookId(self.0.fresh_id());
        self.0.hooks.update(|hooks| {
            add(hooks, id);
            hooks.summarize()
        });
        id
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new()
    }
}

impl Shared {
    pub(crate) fn threads(&self) -> usize {
        *self.workers.threads.get_or_init(|| match self.workers.wanted_threads {
            0 => std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            threads => threads,
        })
    }

    /// The threads that help a caller. If the system refuses to start them, the caller works alone.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let helpers = NonZeroUsize::new(self.threads() - 1)?;
            // A pass may call an interpreter, which counts on as much stack as the main thread has.
            let pool = ThreadPoolBuilder::new().num_threads(helpers.get()).stack_size(8 << 20);
            pool.thread_name(|index| format!("worker {}", index + 1)).build().ok().map(Arc::new)
        };
        self.workers.pool.get_or_init(start).as_deref()
    }

    /// Has a thread of the pool do a share of a fan-out.
    pub(crate) fn spawn_share<'s>(&'s self, scope: &rayon::Scope<'s>, share: impl FnOnce() + Send + 's) {
        self.workers.shares.fetch_add(1, Ordering::Relaxed);
        scope.spawn(move |_| {
            share();
            self.workers.shares.fetch_sub(1, Ordering::Relaxed);
        });
    }

    /// Whether a thread of the pool seems to have nothing to do.
    pub(crate) fn has_idle_thread(&self) -> bool {
        self.workers.shares.load(Ordering::Relaxed) + 1 < self.threads()
    }

    pub(crate) fn fresh_id(&self) -> u64 {
        self.next_id.0.fetch_add(1, Ordering::Relaxed)
    }
}

pub(crate) type SharedController = Mutex<Box<dyn Controller>>;

/// Everything that is attached at one moment.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(crate) observers: Vec<Attached<dyn Observer>>,
    pub(crate) gates: Vec<Attached<dyn Gate>>,
    pub(crate) managers: Vec<Attached<dyn BreakpointManager>>,
    pub(crate) controller: Option<Attached<SharedController>>,
    pub(crate) counts_rewrites: bool,
    pub(crate) in_order: bool,
    pub(crate) whole_passes: bool,
    pub(crate) unmerged: bool,
}

impl Hooks {
    /// Joins the interests, and returns the mask of the tags that somebody watches.
    fn summarize(&mut self) -> u64 {
        let interests = (self.observers.iter().map(|attached| &attached.interest))
            .chain(self.gates.iter().map(|attached| &attached.interest))
            .chain(self.managers.iter().map(|attached| &attached.interest))
            .chain(self.controller.iter().map(|attached| &attached.interest));
        let mask = interests.clone().fold(0, |mask, interest| mask | interest.mask());
        self.in_order = interests.clone().any(|interest| interest.in_order);
        self.whole_passes = interests.clone().any(|interest| interest.whole_passes);
        self.unmerged = interests.clone().any(|interest| interest.unmerged);
        self.counts_rewrites = mask & TOTALS_BIT != 0;
        mask
    }
}

pub(crate) struct Attached<H: ?Sized> {
    id: HookId,
    pub(crate) interest: Interest,
    pub(crate) hook: Arc<H>,
}

impl<H: ?Sized> Clone for Attached<H> {
    fn clone(&self) -> Self {
        Self { id: self.id, interest: self.interest.clone(), hook: Arc::clone(&self.hook) }
    }
}

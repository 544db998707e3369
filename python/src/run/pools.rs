//! The threads of runs.
//!
//! A callback may wait for a Python lock, and so stop the pool that it runs on. Whoever holds that lock must not need
//! the same pool, so no two runs share one.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use isopass::runtime::Runtime;
use parking_lot::Mutex;

/// With this many runs under way the cores are busy, so a further one works on its own thread.
const MOST_POOLS: usize = 4;

struct Pool {
    /// A forked process has none of its parent's threads.
    process: u32,
    threads: usize,
    /// It is idle while this is its only reference.
    workers: Arc<Runtime>,
}

static POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// A runtime without threads.
pub(crate) static ALONE: LazyLock<Arc<Runtime>> = LazyLock::new(|| Arc::new(start(1)));

/// Workers that nobody else uses until the result is dropped. Zero threads is one for each core.
pub(crate) fn reserve(threads: usize) -> Arc<Runtime> {
    // A worker that waits for others would run more callbacks on top of the one that it is in.
    if threads == 1 || rayon::current_thread_index().is_some() {
        return Arc::clone(&ALONE);
    }
    let (process, pools) = (std::process::id(), &mut *POOLS.lock());
    let fitting = pools.iter().filter(|pool| (pool.process, pool.threads) == (process, threads));
    if let Some(idle) = fitting.clone().find(|pool| Arc::strong_count(&pool.workers) == 1) {
        return Arc::clone(&idle.workers);
    }
    if fitting.count() == MOST_POOLS {
        return Arc::clone(&ALONE);
    }
    let workers = Arc::new(start(threads));
    pools.push(Pool { process, threads, workers: Arc::clone(&workers) });
    workers
}

/// Its threads start when a run first needs them.
pub(crate) fn start(threads: usize) -> Runtime {
    NonZeroUsize::new(threads).map_or_else(Runtime::new, Runtime::with_threads)
}

//! Explores the interleavings of attaching, detaching and dispatching with up to three preemptions,
//! on the real source of the snapshot cell.

#[path = "../../src/execution/published.rs"]
mod published;

mod sync {
    use std::sync::Arc;

    pub(super) use loom::sync::atomic::{AtomicU64, Ordering};

    pub(super) struct Mutex<T>(loom::sync::Mutex<T>);

    impl<T> Mutex<T> {
        pub(super) fn new(value: T) -> Self {
            Self(loom::sync::Mutex::new(value))
        }

        pub(super) fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
            self.0.lock().unwrap()
        }
    }

    /// `arc-swap` promises that each load and store is one indivisible step.
    pub(super) struct ArcSwap<T>(Mutex<Arc<T>>);

    impl<T> ArcSwap<T> {
        pub(super) fn new(value: Arc<T>) -> Self {
            Self(Mutex::new(value))
        }

        pub(super) fn load_full(&self) -> Arc<T> {
            self.0.lock().clone()
        }

        pub(super) fn store(&self, value: Arc<T>) {
            *self.0.lock() = value;
        }
    }
}

use std::sync::Arc;

use loom::sync::atomic::{AtomicBool, Ordering};
use published::{Edition, Published};

/// The attached observers, one bit each, which is also the bit of the tag that it wants.
type Observers = Published<u64>;

fn toggle(observers: &Observers, bit: u64) {
    observers.update(|attached| {
        *attached ^= bit;
        *attached
    });
}

/// What a task does for an action: tests the mask, and refreshes its edition if that is stale. Returns `None` if
/// the action is not watched, or else whether the observer is told.
fn dispatch(observers: &Observers, cached: &mut Arc<Edition<u64>>, bit: u64) -> Option<bool> {
    if observers.mask() & bit == 0 {
        return None;
    }
    if observers.is_stale(cached) {
        *cached = observers.latest();
    }
    Some(cached.value & bit != 0)
}

#[test]
fn an_action_that_starts_after_an_update_sees_it() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let observers = Arc::new(Observers::new(0));
        toggle(&observers, 2);
        let mut cached = observers.latest();
        let [(attacher, attached), (detacher, detached)] = [1, 2].map(|bit| {
            let (observers, done) = (Arc::clone(&observers), Arc::new(AtomicBool::new(false)));
            let flag = Arc::clone(&done);
            let update = move || {
                toggle(&observers, bit);
                flag.store(true, Ordering::Release);
            };
            (loom::thread::spawn(update), done)
        });
        let was_attached = attached.load(Ordering::Acquire);
        match dispatch(&observers, &mut cached, 1) {
            Some(is_told) => assert!(is_told, "the mask ran ahead of the list"),
            None => assert!(!was_attached, "an attached observer missed an action"),
        }
        if detached.load(Ordering::Acquire) {
            assert_eq!(dispatch(&observers, &mut cached, 2), None);
        }
        attacher.join().unwrap();
        detacher.join().unwrap();
        assert_eq!((observers.mask(), observers.latest().value), (1, 1));
    });
}

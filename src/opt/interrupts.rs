//! Tidies up when a signal ends the process.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

type Cleanups = Mutex<Vec<Box<dyn FnOnce() + Send>>>;

/// What to do before the process dies. Nothing is handled, and no thread started, until there is something to do.
pub(super) struct Interrupts {
    owns_process: bool,
    cleanups: Option<Arc<Cleanups>>,
}

impl Interrupts {
    pub(super) fn new(owns_process: bool) -> Self {
        Self { owns_process, cleanups: None }
    }

    /// Has `cleanup` run on another thread after a signal, before those that were added earlier.
    pub(super) fn on_signal(&mut self, cleanup: impl FnOnce() + Send + 'static) {
        if self.owns_process {
            let start = || {
                let cleanups = Arc::default();
                // Without a handler the signal still ends the process, only less tidily.
                #[cfg(unix)]
                let _ = watch(Arc::clone(&cleanups));
                cleanups
            };
            self.cleanups.get_or_insert_with(start).lock().push(Box::new(cleanup));
        }
    }

    /// Gives a call that tidies up as a signal does, and exits with 1. There is none inside another program.
    pub(super) fn exit(&mut self) -> Option<impl FnOnce() + Send + use<>> {
        self.on_signal(|| ());
        let cleanups = Arc::clone(self.cleanups.as_ref()?);
        Some(move || {
            let mut cleanups = cleanups.lock();
            cleanups.drain(..).rev().for_each(|cleanup| cleanup());
            std::process::exit(1)
        })
    }

    /// Has a signal remove the file that `make` creates, with no moment in between. `make` must not block.
    pub(super) fn remove_on_signal<T>(
        &mut self,
        make: impl FnOnce() -> T,
        file: fn(&T) -> Option<PathBuf>,
    ) -> T {
        self.on_signal(|| ());
        let Some(mut cleanups) = self.cleanups.as_ref().map(|cleanups| cleanups.lock()) else {
            return make();
        };
        let made = make();
        if let Some(file) = file(&made) {
            cleanups.push(Box::new(move || drop(std::fs::remove_file(file))));
        }
        made
    }

    /// Never returns if a signal has come, so that the run cannot go on to claim success. A later one waits for `work`.
    pub(super) fn unless_interrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = self.cleanups.as_ref().map(|cleanups| cleanups.lock());
        work()
    }
}

#[cfg(unix)]
fn watch(cleanups: Arc<Cleanups>) -> std::io::Result<()> {
    use std::io::Write;
    use std::sync::atomic::{AtomicBool, Ordering};

    use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    use signal_hook::{flag, iterator::Signals, low_level};

    // A second signal ends the process at once, in case the tidying hangs.
    let is_tidying = Arc::new(AtomicBool::new(false));
    let mut signals = Signals::new([0; 0])?;
    let (handle, armed) = (signals.handle(), Arc::clone(&is_tidying));
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        is_tidying.store(true, Ordering::SeqCst);
        let mut cleanups = cleanups.lock();
        cleanups.drain(..).rev().for_each(|cleanup| cleanup());
        let _ = writeln!(
            std::io::stderr(),
            "stopped by {}",
            low_level::signal_name(signal).unwrap_or("a signal")
        );
        let _ = low_level::emulate_default_handler(signal);
    })?;
    let fatal = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
    fatal.into_iter().filter(|&signal| !super::signals::is_ignored(signal)).try_for_each(|signal| {
        // These two come again with nobody asking: from the shell after the terminal, and each second.
        if ![SIGHUP, SIGXCPU].contains(&signal) {
            flag::register_conditional_default(signal, Arc::clone(&armed))?;
        }
        handle.add_signal(signal)
    })
}

//! Builds the two libraries of `shim/` at first use: the preloaded one, and a shim for each libMLIR.

mod cache;
mod compiler;
mod library;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::Notice;
use cache::Cache;
use compiler::Compiler;
pub(crate) use library::Library;

const SOURCES: [(&str, &str); 3] = [
    ("hooks.h", include_str!("../../shim/hooks.h")),
    ("preload.c", include_str!("../../shim/preload.c")),
    ("shim.cpp", include_str!("../../shim/shim.cpp")),
];

/// A library's path, or what keeps it from being built and what to do about that.
type Built = Result<PathBuf, String>;

pub(crate) struct Shims {
    /// Lasts as long as the recorder.
    scratch: PathBuf,
    notify: Box<dyn Fn(&Notice) + Send + Sync>,
    preload: OnceLock<Built>,
    by_library: Mutex<HashMap<PathBuf, Built>>,
    reported: Mutex<HashSet<String>>,
    /// The time of the builds that have ended, and the start of the one that runs.
    building: Mutex<(Duration, Option<Instant>)>,
}

impl Shims {
    pub(crate) fn new(scratch: PathBuf, notify: Box<dyn Fn(&Notice) + Send + Sync>) -> Self {
        Self {
            scratch,
            notify,
            preload: OnceLock::new(),
            by_library: Mutex::default(),
            reported: Mutex::default(),
            building: Mutex::default(),
        }
    }

    /// Builds all that a program with this libMLIR needs. The caller reports the obstacle.
    pub(crate) fn prepare(&self, library: &Path) -> Result<(), String> {
        let prepared = self.shim_for(library).and_then(|_| self.preload());
        prepared.map(drop).inspect_err(|obstacle| _ = lock(&self.reported).insert(obstacle.clone()))
    }

    pub(crate) fn preload(&self) -> Built {
        let build = || {
            let cached =
                Cache::open(&self.scratch).get_or_build("preload", hash_of(SOURCES), build_preload)?;
            if suits_preload(&cached) {
                return Ok(cached);
            }
            let link = self.scratch.join("preload.so");
            std::os::unix::fs::symlink(cached, &link).map_err(|error| error.to_string())?;
            Ok(link)
        };
        self.preload.get_or_init(build).clone()
    }

    pub(crate) fn shim_for(&self, library: &Path) -> Built {
        let mut by_library = lock(&self.by_library);
        let build = || {
            lock(&self.building).1 = Some(Instant::now());
            let built = self.cached_or_new_shim(library);
            let total = self.time_building();
            *lock(&self.building) = (total, None);
            built
        };
        by_library.entry(library.to_owned()).or_insert_with(build).clone()
    }

    pub(crate) fn report_once(&self, obstacle: String) {
        if lock(&self.reported).insert(obstacle.clone()) {
            (self.notify)(&Notice::Unrecorded(obstacle));
        }
    }

    pub(crate) fn time_building(&self) -> Duration {
        let (ended, running) = *lock(&self.building);
        ended + running.map_or(Duration::ZERO, |start| start.elapsed())
    }

    fn cached_or_new_shim(&self, path: &Path) -> Built {
        let library = Library::at(path)?;
        let sdk: Vec<_> = isopass_capi::sdk_files().iter().map(|file| file.bytes).collect();
        let key = hash_of((SOURCES, sdk, &library));
        Cache::open(&self.scratch).get_or_build("shim", key, |folder, output| {
            let headers = library.header_folders()?;
            let compiler = Compiler::for_cpp(library.major_version())?;
            (self.notify)(&Notice::Building(path.to_owned()));
            isopass_capi::install_sdk(folder).map_err(|error| error.to_string())?;
            let mut command = compiler.shared_library(folder, output)?;
            // Code without RTTI links with an MLIR that is built either way.
            command.args(["-std=c++17", "-DNDEBUG", "-fno-rtti", "-fvisibility=hidden", "-Iinclude"]);
            command.arg("-fno-plt");
            for folder in headers {
                command.arg("-isystem").arg(folder);
            }
            command.args(["shim.cpp", "lib/libisopass_trace.a"]).arg(path);
            command.args(["-pthread", "-ldl", "-Wl,--exclude-libs,ALL"]);
            compiler.run(command)
        })
    }
}

fn build_preload(folder: &Path, output: &Path) -> Result<(), String> {
    let compiler = Compiler::for_c()?;
    let mut command = compiler.shared_library(folder, output)?;
    command.arg("-ftls-model=initial-exec");
    // A C++ compiler would otherwise give every process the C++ library.
    command.args(["-Wl,--as-needed", "-x", "c", "preload.c", "-pthread", "-ldl"]);
    compiler.run(command)
}

fn write_sources(folder: &Path) -> io::Result<()> {
    SOURCES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}

/// `LD_PRELOAD` is split at spaces and colons, has variables, and has no quotes.
pub(crate) fn suits_preload(path: &Path) -> bool {
    !path.as_os_str().as_bytes().iter().any(|byte| b" :$".contains(byte))
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

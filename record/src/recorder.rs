//! Gives programs the environment that records them, and serves them shims while they run.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fmt, thread};

use tempfile::TempDir;

use crate::shim::Shims;
use crate::way::{self, Choice};

/// A socket's address holds about 100 bytes, and ours adds 30 to the folder.
const LONGEST_TEMPORARY_FOLDER: usize = 64;
const LONGEST_QUESTION: u64 = 8192;

/// Records programs. It must outlive them, since they ask it for their shims.
pub struct Recorder {
    shims: Arc<Shims>,
    socket: PathBuf,
    is_closed: Arc<AtomicBool>,
    folder: TempDir,
}

/// Something that the user may want to know.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// The shim for this library is being built, which takes some seconds.
    Building(PathBuf),
    /// A process that has MLIR goes unrecorded, for this reason.
    Unrecorded(String),
}

impl Recorder {
    /// `notify` may be called on any thread.
    ///
    /// # Errors
    /// If there is no temporary folder to write to.
    pub fn new(notify: impl Fn(&Notice) + Send + Sync + 'static) -> io::Result<Self> {
        let folder = private_folder()?;
        let socket = folder.path().join("socket");
        let listener = UnixListener::bind(&socket)?;
        let shims = Arc::new(Shims::new(folder.path().to_owned(), Box::new(notify)));
        let recorder = Self { shims, socket, is_closed: Arc::default(), folder };
        let (shims, is_closed) = (Arc::clone(&recorder.shims), Arc::clone(&recorder.is_closed));
        thread::Builder::new()
            .name("shim server".into())
            .spawn(move || serve(&listener, &shims, &is_closed))?;
        Ok(recorder)
    }

    /// The best way into `program`. This builds its shim, if it can have one and that is not cached.
    pub fn way_in(&self, program: &OsStr, arguments: &[OsString]) -> Choice {
        way::choose(self, program, arguments)
    }

    /// Has `command` and its children write traces through the header or the shim. `trace` is a file, or a folder
    /// that gets a file for each process. `detail` is `passes`, `rewrites` or `all`.
    pub fn set_environment(&self, command: &mut Command, trace: &Path, detail: &str) {
        let trace = std::path::absolute(trace).unwrap_or_else(|_| trace.to_owned());
        command.env("ISOPASS_TRACE", trace).env("ISOPASS_TRACE_DETAIL", detail);
        if let Ok(preload) = self.shims.preload() {
            command.env("ISOPASS_RECORDER", &self.socket);
            append_to_list(command, "LD_PRELOAD", preload.as_os_str());
            // AddressSanitizer refuses to start after another library, lest that replace `malloc`. Ours does not.
            append_to_list(command, "ASAN_OPTIONS", "verify_asan_link_order=0".as_ref());
        }
    }

    /// How long shims have been building, which a time limit should not count.
    pub fn time_building(&self) -> Duration {
        self.shims.time_building()
    }

    pub(crate) fn shims(&self) -> &Shims {
        &self.shims
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // Wakes the server, which then ends.
        let _ = UnixStream::connect(&self.socket);
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Building(library) => write!(f, "building the shim for {}, once", library.display()),
            Self::Unrecorded(reason) => write!(f, "a process with MLIR is not recorded: {reason}"),
        }
    }
}

/// A folder that only this user can enter, with a path that suits a socket and `LD_PRELOAD`.
fn private_folder() -> io::Result<TempDir> {
    let usual = std::path::absolute(env::temp_dir())?;
    let suits = usual.as_os_str().len() <= LONGEST_TEMPORARY_FOLDER && crate::shim::suits_preload(&usual);
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let parent = if suits { &usual } else { Path::new("/tmp") };
    tempfile::Builder::new().prefix("isopass-").permissions(permissions).tempdir_in(parent)
}

fn append_to_list(command: &mut Command, variable: &str, item: &OsStr) {
    let mut list = env::var_os(variable).unwrap_or_default();
    if !list.is_empty() {
        list.push(":");
    }
    list.push(item);
    command.env(variable, list);
}

/// Answers `shim/preload.c`, one process at a time: under `make -j`, all wait for the same build anyway.
fn serve(listener: &UnixListener, shims: &Shims, is_closed: &AtomicBool) {
    for mut stream in listener.incoming().map_while(Result::ok) {
        if is_closed.load(Ordering::SeqCst) {
            return;
        }
        let mut question = Vec::new();
        let _ = (&stream).take(LONGEST_QUESTION).read_to_end(&mut question);
        if question.starts_with(b"/") {
            match shims.shim_for(Path::new(OsStr::from_bytes(&question))) {
                Ok(shim) => _ = stream.write_all(shim.as_os_str().as_bytes()),
                Err(obstacle) => shims.report_once(obstacle),
            }
        } else if !question.is_empty() {
            shims.report_once(String::from_utf8_lossy(&question).into_owned());
        }
    }
}

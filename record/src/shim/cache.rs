//! Keeps built libraries between runs. Any number of processes may use it at once.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{self, Path, PathBuf};

use rustix::fs::Access;

use super::Built;

pub(super) struct Cache {
    /// `None` if the user has none that is safe.
    lasting: Option<PathBuf>,
    scratch: PathBuf,
}

impl Cache {
    /// What cannot be kept in the user's cache is built in `scratch`.
    pub(super) fn open(scratch: &Path) -> Self {
        Self { lasting: users_folder().filter(|folder| make_private(folder)), scratch: scratch.to_owned() }
    }

    /// `build` gets an empty folder to work in, and the path to write. A library appears whole or not at all.
    pub(super) fn get_or_build(
        &self,
        kind: &str,
        key: u64,
        build: impl FnOnce(&Path, &Path) -> Result<(), String>,
    ) -> Built {
        let name = format!("{kind}-{key:016x}.so");
        if let Some(cached) = self.lasting.as_ref().map(|it| it.join(&name)).filter(|it| it.is_file()) {
            return Ok(cached);
        }
        let writable = self.lasting.as_ref().filter(|it| rustix::fs::access(*it, Access::WRITE_OK).is_ok());
        let folder = writable.unwrap_or(&self.scratch);
        let path = folder.join(name);
        let in_cache = |error| format!("cannot write to {}: {error}", folder.display());
        let lock = File::create(path.with_extension("lock")).map_err(in_cache)?;
        // Without locks, the worst is that two processes build the same.
        let _ = lock.lock();
        if !path.is_file() {
            let work = tempfile::tempdir_in(folder).map_err(in_cache)?;
            let draft = work.path().join("draft.so");
            build(work.path(), &draft)?;
            File::open(&draft).and_then(|file| file.sync_all()).map_err(in_cache)?;
            fs::rename(draft, &path).map_err(in_cache)?;
        }
        Ok(path)
    }
}

fn users_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    path::absolute(variable("ISOPASS_CACHE_DIR").or_else(|| Some(usual()?.join("isopass")))?).ok()
}

/// Programs will run the code in it, so no other user may be able to write there.
fn make_private(folder: &Path) -> bool {
    let _ = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    let user = rustix::process::geteuid().as_raw();
    fs::metadata(folder).is_ok_and(|it| it.is_dir() && it.uid() == user && it.mode() & 0o022 == 0)
}

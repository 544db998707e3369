//! Chooses this process's file, so that no two processes write the same one.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

/// The longest part of a program's name that goes into a file's name.
const LONGEST_STEM: usize = 64;

pub(crate) enum Destination {
    Folder(PathBuf),
    File(PathBuf),
}

impl Destination {
    /// The path is made absolute, since a child may fork after a change of directory.
    pub(crate) fn new(path: &Path) -> io::Result<Self> {
        let absolute = path::absolute(path)?;
        if path.is_dir() || path.as_os_str().as_bytes().ends_with(b"/") {
            fs::create_dir_all(path)?;
            return Ok(Self::Folder(absolute));
        }
        if path.extension().is_some_and(|extension| extension == "gz") {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the C library does not write gzip"));
        }
        Ok(Self::File(absolute))
    }

    /// A forked child never takes the named file, even if its parent has finished with it.
    pub(crate) fn open(&self, program: &str, is_forked: bool) -> io::Result<File> {
        match self {
            Self::Folder(folder) => {
                let program = Path::new(program).file_name().unwrap_or("process".as_ref()).to_string_lossy();
                let stem = &program[..program.floor_char_boundary(LONGEST_STEM)];
                create_numbered(|number| folder.join(format!("{stem}-{number}.json")))
            }
            Self::File(path) => {
                if !is_forked {
                    let file = File::options().write(true).create(true).truncate(false).open(path)?;
                    // A file system without locks gives another error, and gets the benefit of the doubt.
                    if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                        return Ok(file);
                    }
                }
                if !path.is_file() {
                    return Err(io::Error::new(io::ErrorKind::ResourceBusy, "another process writes to it"));
                }
                create_numbered(|number| path.with_extension(format!("{number}.json")))
            }
        }
    }
}

/// Creates the file named after the process's id. That repeats after `exec` and in containers, so `-2`, `-3` and so
/// on are added until the name is new.
fn create_numbered(path_for: impl Fn(&str) -> PathBuf) -> io::Result<File> {
    let process = std::process::id();
    let mut number = process.to_string();
    let mut attempt = 1_u64;
    loop {
        match File::create_new(path_for(&number)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            result => return result,
        }
        number = format!("{process}-{attempt}");
    }
}

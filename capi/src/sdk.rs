//! The files of the SDK, and writing them to a folder.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// One file of the SDK.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SdkFile {
    /// Where it goes under the prefix, such as `include/isopass/trace.h`.
    pub path: &'static str,
    /// What it holds.
    pub bytes: &'static [u8],
}

/// The SDK's files. There are none on a system that the C library does not support.
pub fn sdk_files() -> &'static [SdkFile] {
    static FILES: &[SdkFile] = include!(concat!(env!("OUT_DIR"), "/sdk_files.rs"));
    FILES
}

/// Writes the SDK under `prefix`, which is created if need be. No file names the prefix, so the folder can be moved.
///
/// Each file is replaced in one step. So several processes may install at once, and a program that is running with
/// the old library is not disturbed.
///
/// # Errors
/// If a file cannot be written, which the message names, or the C library does not support this system.
pub fn install_sdk(prefix: &Path) -> io::Result<()> {
    if sdk_files().is_empty() {
        let message = "this build has no C library, which needs Linux on x86-64, AArch64, POWER or RISC-V";
        return Err(io::Error::new(io::ErrorKind::Unsupported, message));
    }
    for file in sdk_files() {
        let path = prefix.join(file.path);
        replace(&path, file.bytes).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
        })?;
    }
    Ok(())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A file that keeps its time causes no rebuild of what includes it.
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let folder = path.parent().expect("every file of the SDK is in a folder");
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    let mut draft = builder.tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}

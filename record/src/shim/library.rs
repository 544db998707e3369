//! A libMLIR, and the headers that go with it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

/// Those that `isopass/mlir.h` accepts.
const SUPPORTED: RangeInclusive<u32> = 19..=22;

/// Its hash changes when the library is upgraded or rebuilt.
#[derive(Hash)]
pub(crate) struct Library {
    path: PathBuf,
    major_version: u32,
    size: u64,
    modified: Option<SystemTime>,
}

impl Library {
    pub(crate) fn is_named_so(path: &Path) -> bool {
        version_in_name(path).is_some()
    }

    pub(super) fn at(path: &Path) -> Result<Self, String> {
        let shown = path.display();
        let Some(major_version) = version_in_name(path) else {
            return Err(format!("its MLIR is in {shown}, and the shim needs a shared libMLIR"));
        };
        if !SUPPORTED.contains(&major_version) {
            let (oldest, newest) = SUPPORTED.into_inner();
            return Err(format!(
                "{shown} is MLIR {major_version}, and the shim supports {oldest} to {newest}"
            ));
        }
        let file = fs::metadata(path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        Ok(Self { path: path.to_owned(), major_version, size: file.len(), modified: file.modified().ok() })
    }

    pub(super) fn major_version(&self) -> u32 {
        self.major_version
    }

    /// The folders in `ISOPASS_MLIR_INCLUDE`, or else the one that was installed with the library.
    pub(super) fn header_folders(&self) -> Result<Vec<PathBuf>, String> {
        let version = self.major_version;
        let candidates = match env::var_os("ISOPASS_MLIR_INCLUDE").filter(|list| !list.is_empty()) {
            Some(list) => vec![env::split_paths(&list).flat_map(std::path::absolute).collect()],
            None => {
                let beside = self.path.ancestors().nth(2).map(|prefix| vec![prefix.join("include")]);
                // Debian may keep the library itself with the system's.
                let is_systems = self.path.starts_with("/usr/lib");
                let debians = is_systems.then(|| vec![format!("/usr/lib/llvm-{version}/include").into()]);
                beside.into_iter().chain(debians).collect()
            }
        };
        candidates.into_iter().find(|folders| version_of_headers(folders) == Some(version)).ok_or_else(|| {
            format!(
                "the shim needs the headers of MLIR {version}: install the packages libmlir-{version}-dev and \
                 llvm-{version}-dev, or list their folders in ISOPASS_MLIR_INCLUDE"
            )
        })
    }
}

/// 22 for `libMLIR.so.22.1` or `libMLIR.so.22.0git`. A build with many libraries has the pass manager and the
/// patterns in different ones, which one shim cannot serve.
fn version_in_name(path: &Path) -> Option<u32> {
    let version = path.file_name()?.to_str()?.strip_prefix("libMLIR.so.")?;
    version.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

fn version_of_headers(folders: &[PathBuf]) -> Option<u32> {
    let find = |header| folders.iter().map(|folder| folder.join(header)).find(|path| path.is_file());
    find("mlir/Pass/PassManager.h")?;
    let config = fs::read_to_string(find("llvm/Config/llvm-config.h")?).ok()?;
    config.lines().find_map(|line| line.strip_prefix("#define LLVM_VERSION_MAJOR ")?.trim().parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_come_from_names() {
        let version = |name: &str| version_in_name(Path::new(name));
        assert_eq!(version("/usr/lib/libMLIR.so.22.1"), Some(22));
        assert_eq!(version("libMLIR.so.19git"), Some(19));
        assert_eq!(version("libMLIRPythonCAPI.so.22.1"), None);
    }

    #[test]
    fn other_versions_are_refused() {
        for name in ["libMLIR.so.18.1", "libMLIR.so.23.0git"] {
            let refusal = Library::at(Path::new(name)).err().unwrap();
            assert!(refusal.ends_with("the shim supports 19 to 22"), "{refusal}");
        }
    }
}

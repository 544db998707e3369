//! Finds out what a program is made of. Only one that shows signs of MLIR is ever run for that.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

use crate::shim::Library;

const HELP_PATIENCE: Duration = Duration::from_secs(20);
/// More than a script that pip writes.
const HEAD_BYTES: u64 = 2048;

pub(crate) struct Program {
    path: PathBuf,
    libraries: Vec<PathBuf>,
    signs: Signs,
}

/// What the text in a program and its own libraries suggests.
#[derive(Default)]
struct Signs {
    c_library: bool,
    isopass: bool,
    mlir: bool,
}

impl Program {
    /// Looks the name up as a shell does.
    pub(crate) fn find(name: &OsStr) -> Option<Self> {
        let named = find_executable(name)?;
        let path = behind_pyenv_shim(&named).unwrap_or(named);
        let head = head_of(&path);
        let mut program = Self { path, libraries: Vec::new(), signs: Signs::default() };
        // The loader finds libraries from the real path.
        let real_path = fs::canonicalize(&program.path).ok()?;
        if head.starts_with(b"#!") {
            program.signs.mlir = is_entry_of_mlir_package(&real_path, &String::from_utf8_lossy(&head));
            return Some(program);
        }
        program.libraries = libraries_of(&real_path);
        let own_libraries = program.libraries.iter().filter(|library| !is_stock_library(library));
        for file in own_libraries.chain([&real_path]) {
            let _ = program.signs.look_in(file);
        }
        Some(program)
    }

    /// A program that is built on isopass only carries a copy of the library.
    pub(crate) fn uses_c_library(&self) -> bool {
        self.signs.c_library && !self.signs.isopass
    }

    pub(crate) fn mlir_library(&self) -> Option<&Path> {
        self.libraries.iter().map(PathBuf::as_path).find(|path| Library::is_named_so(path))
    }

    /// What `--help-hidden` prints, or nothing if the program is not known to hold MLIR: a script or a test might
    /// ignore the flag and do its work.
    pub(crate) fn help_if_compiler(&self, scratch: &Path) -> String {
        let is_compiler = self.signs.mlir || self.mlir_library().is_some();
        if is_compiler { self.help(scratch).unwrap_or_default() } else { String::new() }
    }

    fn help(&self, scratch: &Path) -> io::Result<String> {
        let folder = tempfile::tempdir_in(scratch)?;
        let text = folder.path().join("help");
        let mut command = Command::new(&self.path);
        command.arg("--help-hidden").stdin(Stdio::null()).stdout(File::create(&text)?).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            if start.elapsed() > HELP_PATIENCE {
                child.kill()?;
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(String::from_utf8_lossy(&fs::read(text)?).into_owned())
    }
}

impl Signs {
    fn look_in(&mut self, path: &Path) -> io::Result<()> {
        const BLOCK: u64 = 256 << 10;
        /// Longer than any sign, so that one that straddles two blocks is found.
        const OVERLAP: usize = 32;

        let mut file = File::open(path)?;
        let mut block = Vec::new();
        while file.by_ref().take(BLOCK).read_to_end(&mut block)? > 0 {
            let has = |sign: &str| memmem::find(&block, sign.as_bytes()).is_some();
            self.c_library = self.c_library || has("ISOPASS_TRACE_DETAIL");
            self.isopass = self.isopass || has("profile-detail");
            self.mlir = self.mlir || has("mlir-timing");
            block.drain(..block.len().saturating_sub(OVERLAP));
        }
        Ok(())
    }
}

/// Empty if the program is executable and yet not readable.
fn head_of(program: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    head
}

/// With pyenv, what pip installs is reached through a script that ends in `exec "PYENV" exec "$program" "$@"`.
fn behind_pyenv_shim(script: &Path) -> Option<PathBuf> {
    let text = String::from_utf8(head_of(script)).ok()?;
    let last_line = text.lines().next_back()?;
    let manager = last_line.strip_prefix("exec \"")?.strip_suffix(r#"" exec "$program" "$@""#)?;
    let pyenv = Path::new(manager).ends_with("pyenv").then_some(manager)?;
    let answer =
        Command::new(pyenv).arg("which").arg(script.file_name()?).stdin(Stdio::null()).output().ok()?;
    find_executable(OsStr::from_bytes(answer.stdout.trim_ascii_end()))
}

pub(crate) fn find_executable(name: &OsStr) -> Option<PathBuf> {
    let is_executable = |path: &PathBuf| {
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let found = if name.as_bytes().contains(&b'/') {
        Some(PathBuf::from(name)).filter(is_executable)
    } else {
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(is_executable)
    };
    path::absolute(found?).ok()
}

/// From lines such as `libMLIR.so.22.1 => /usr/lib/libMLIR.so.22.1 (0x7f00)`.
fn libraries_of(program: &Path) -> Vec<PathBuf> {
    let ldd = find_executable("ldd".as_ref()).unwrap_or_else(|| "/usr/bin/ldd".into());
    let Ok(listing) = Command::new(ldd).arg(program).stdin(Stdio::null()).output() else { return Vec::new() };
    let path_in = |line: &[u8]| {
        let rest = &line[memmem::find(line, b" => ")? + b" => ".len()..];
        fs::canonicalize(OsStr::from_bytes(&rest[..memmem::rfind(rest, b" (0x")?])).ok()
    };
    listing.stdout.split(|&byte| byte == b'\n').filter_map(path_in).collect()
}

/// Whether it is a large library that holds none of the program's own code, and so is not worth reading.
fn is_stock_library(path: &Path) -> bool {
    const STOCK: [&str; 7] = ["libLLVM", "libMLIR.", "libclang", "libstdc++", "libc.", "libicu", "libz3"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    STOCK.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether it is a command that pip wrote, such as `iree-compile`, for a package that holds MLIR.
fn is_entry_of_mlir_package(script: &Path, text: &str) -> bool {
    let module = text.lines().find_map(|line| Some(line.strip_prefix("from ")?.split_once(" import ")?.0));
    let is_from_pip = text.contains("sys.argv[0] = ") && text.contains("sys.exit(");
    let (Some(module), Some(prefix), true) = (module, script.ancestors().nth(2), is_from_pip) else {
        return false;
    };
    let package = module.split('.').next().unwrap_or(module);
    let pythons = entries_of(&prefix.join("lib"));
    let mut homes =
        pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|home| python.join(home)));
    package == "isopass" || homes.any(|home| holds_mlir_bindings(&home.join(package), 3))
}

fn holds_mlir_bindings(folder: &Path, depth: usize) -> bool {
    folder.join("_mlir_libs").is_dir()
        || depth > 0 && entries_of(folder).any(|entry| holds_mlir_bindings(&entry, depth - 1))
}

fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

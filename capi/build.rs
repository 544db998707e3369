//! Builds the C library and lists the files of the SDK, so that the crate can embed them.
//!
//! Cargo installs only programs, and cannot hand one crate's `.so` to another. So this script calls rustc itself,
//! on `library/` and on the sources of `isopass-trace`, neither of which needs any other crate.

use std::env;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const SHARED_LIBRARY: &str = "libisopass_trace.so";
const STATIC_LIBRARY: &str = "libisopass_trace.a";
/// Those whose signal numbers and `sigaction` are as `library/c_library.rs` declares them.
const ARCHITECTURES: [&str; 4] = ["x86_64", "aarch64", "powerpc64", "riscv64"];

fn main() {
    let package = PathBuf::from(variable("CARGO_MANIFEST_DIR"));
    let core_sources = PathBuf::from(variable("DEP_ISOPASS_TRACE_SOURCES"));
    let out = PathBuf::from(variable("OUT_DIR"));
    for input in ["build.rs", "cmake", "include", "library", "pkgconfig"].map(Path::new) {
        println!("cargo::rerun-if-changed={}", input.display());
    }
    println!("cargo::rerun-if-changed={}", core_sources.display());

    let mut files = Vec::new();
    let architecture = variable("CARGO_CFG_TARGET_ARCH");
    let is_supported =
        variable("CARGO_CFG_TARGET_OS") == "linux" && ARCHITECTURES.contains(&architecture.as_str());
    if is_supported && build_libraries(&package.join("library"), &core_sources, &out) {
        files.extend([SHARED_LIBRARY, STATIC_LIBRARY].map(|name| (format!("lib/{name}"), out.join(name))));
        for header in files_in(&package.join("include/isopass")) {
            files.push((format!("include/isopass/{}", name_of(&header)), header));
        }
        for (folder, destination) in [("cmake", "lib/cmake/isopass"), ("pkgconfig", "lib/pkgconfig")] {
            for template in files_in(&package.join(folder)) {
                files.push((format!("{destination}/{}", name_of(&template)), fill_in(&template, &out)));
            }
        }
    }
    let mut list = String::new();
    for (path, source) in files {
        writeln!(list, "SdkFile {{ path: {path:?}, bytes: include_bytes!({source:?}) }},").unwrap();
    }
    fs::write(out.join("sdk_files.rs"), format!("&[\n{list}]")).expect("OUT_DIR is writable");
}

/// Returns `false` if the toolchain of a static build cannot link a shared library. Any other failure is fatal.
fn build_libraries(library_sources: &Path, core_sources: &Path, out: &Path) -> bool {
    let mut core = rustc(core_sources, out);
    core.args(["--crate-name=isopass_trace", "--crate-type=rlib"]);
    assert!(succeeds(&mut core), "failed: {core:?}");
    let mut library = rustc(library_sources, out);
    library.args(["--crate-name=isopass_c", "--crate-type=cdylib,staticlib", "--emit=link,obj"]);
    library.arg("--extern").arg(format!("isopass_trace={}", out.join("libisopass_trace.rlib").display()));
    library.args(["-Clto=fat", "-Cstrip=symbols"]);
    // Handlers of signals, `fork` and `exit` point into the library, so it must never be unloaded.
    library.arg(format!("-Clink-arg=-Wl,-soname,{SHARED_LIBRARY},-z,nodelete"));
    if !succeeds(&mut library) {
        let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
        assert!(features.split(',').any(|feature| feature == "crt-static"), "failed: {library:?}");
        println!("cargo::warning=no shared library can be linked, so this build has no C library");
        return false;
    }
    fs::rename(out.join("libisopass_c.so"), out.join(SHARED_LIBRARY)).expect("rustc wrote it");
    if !make_small_archive(out) {
        fs::rename(out.join("libisopass_c.a"), out.join(STATIC_LIBRARY)).expect("rustc wrote it");
    }
    true
}

/// rustc's archive has megabytes of arithmetic routines that the C compiler brings too. All else is in one object.
/// Returns `false` if there are no binutils for the target.
fn make_small_archive(out: &Path) -> bool {
    let _ = fs::remove_file(out.join(STATIC_LIBRARY));
    // Another Rust library in the same program would define the personality routine again.
    let trim = ["--strip-unneeded", "--weaken-symbol=rust_eh_personality", "isopass_c.o", "isopass_trace.o"];
    succeeds(Command::new("objcopy").args(trim).current_dir(out))
        && succeeds(Command::new("ar").args(["crsD", STATIC_LIBRARY, "isopass_trace.o"]).current_dir(out))
}

/// The library is optimised in every profile, since it runs in other people's programs.
fn rustc(sources: &Path, out: &Path) -> Command {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(sources.join("lib.rs")).arg("--out-dir").arg(out).args(["--target", &variable("TARGET")]);
    rustc.args(["--edition=2024", "--cap-lints=allow", "-Copt-level=2", "-Ccodegen-units=1"]);
    rustc.arg("-Ctarget-feature=-crt-static");
    rustc.arg(format!("--remap-path-prefix={}=isopass", sources.display()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc
}

fn succeeds(command: &mut Command) -> bool {
    command.status().is_ok_and(|status| status.success())
}

/// Writes the template to `out` with the version in it, and gives its new path.
fn fill_in(template: &Path, out: &Path) -> PathBuf {
    let text = fs::read_to_string(template).expect("the template is part of the package");
    let filled = out.join(name_of(template));
    fs::write(&filled, text.replace("@VERSION@", &variable("CARGO_PKG_VERSION")))
        .expect("OUT_DIR is writable");
    filled
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder is part of the package");
    let mut files: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

fn name_of(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

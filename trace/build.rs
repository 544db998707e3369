//! Tells the build script of `isopass-capi` where this crate's sources are, as `DEP_ISOPASS_TRACE_SOURCES`.

fn main() {
    let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=sources={folder}/src");
}

//! Links `isopass-opt` for a quick start, which is most of the time of a run on a small file.

use std::env;

const MEASURED_TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A cross linker may lack GCC's static unwinder.
    if ["HOST", "TARGET"].iter().any(|name| env::var(name).as_deref() != Ok(MEASURED_TARGET)) {
        return;
    }
    // A static build has the unwinder already, and does not link with these arguments.
    if env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.split(',').any(|it| it == "crt-static")) {
        return;
    }
    // At a fixed address, the loader has no tables of pointers to patch.
    println!("cargo::rustc-link-arg-bin=isopass-opt=-no-pie");
    // With the unwinder inside, it has one library fewer to open.
    println!("cargo::rustc-link-arg-bin=isopass-opt=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
}

//! Runs passes on MLIR files.

#[cfg(target_os = "linux")]
mod memory;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: isopass::opt::Allocator = isopass::opt::Allocator;

fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    // SAFETY: no thread has been started yet.
    #[allow(unsafe_code)]
    unsafe {
        memory::prepare_for_cap();
    }
    let code = isopass::opt::Tool::new("isopass-opt").main();
    // At a normal exit the allocator spends milliseconds on giving back memory piece by piece.
    #[cfg(unix)]
    if code == ExitCode::SUCCESS && std::io::Write::flush(&mut std::io::stdout()).is_ok() {
        signal_hook::low_level::exit(0);
    }
    code
}

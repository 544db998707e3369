//! Records traces, and reports on them.

#[cfg(not(unix))]
use isopass::profile::cli;
#[cfg(unix)]
use isopass::record::cli;

#[global_allocator]
static ALLOCATOR: isopass::opt::Allocator = isopass::opt::Allocator;

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os())
}

//! Finds and runs the user's C and C++ compilers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::program::find_executable;

pub(super) struct Compiler {
    program: PathBuf,
    /// `CXX` may hold more than a name, as in `ccache g++`.
    arguments: Vec<String>,
}

impl Compiler {
    pub(super) fn for_cpp(mlir_version: u32) -> Result<Self, String> {
        Self::first_of(&["c++", "g++", "clang++", &format!("clang++-{mlir_version}")])
    }

    pub(super) fn for_c() -> Result<Self, String> {
        Self::first_of(&["cc", "gcc", "clang", "c++", "clang++-22", "clang++-21", "clang++-20", "clang++-19"])
    }

    /// `CXX` comes first. If it is set, no other will do.
    fn first_of(usual: &[&str]) -> Result<Self, String> {
        const REMEDY: &str = "install the package g++, or set CXX";
        let chosen = env::var("CXX").unwrap_or_default();
        let mut words = chosen.split_whitespace();
        let program = match words.next() {
            Some(name) => find_executable(name.as_ref())
                .ok_or_else(|| format!("the shim needs a C++ compiler, and CXX={chosen} is none: {REMEDY}")),
            None => usual
                .iter()
                .find_map(|name| find_executable(name.as_ref()))
                .ok_or_else(|| format!("the shim needs a C++ compiler: {REMEDY}")),
        };
        Ok(Self { program: program?, arguments: words.map(String::from).collect() })
    }

    /// Writes our sources to `folder`, and gives the start of a command that builds `output` there.
    pub(super) fn shared_library(&self, folder: &Path, output: &Path) -> Result<Command, String> {
        super::write_sources(folder)
            .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder).stdin(Stdio::null());
        command.args(["-O2", "-shared", "-fPIC", "-o"]).arg(output);
        Ok(command)
    }

    pub(super) fn run(&self, mut command: Command) -> Result<(), String> {
        let name = self.program.display();
        let result = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
        if result.status.success() {
            return Ok(());
        }
        let messages = String::from_utf8_lossy(&result.stderr);
        let first_error = messages.lines().find(|line| line.contains("error")).or(messages.lines().next());
        let cause = first_error.map_or_else(|| result.status.to_string(), String::from);
        Err(format!("{name} could not build the shim ({cause}): install the package g++, or set CXX"))
    }
}

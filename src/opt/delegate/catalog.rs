//! The passes and options that the program lists in its help. Asking costs a process, so it is done only on demand.

use std::collections::HashSet;
use std::io;
use std::process::Command;

use super::Delegate;
use super::process::{Exchange, Run};
use crate::runtime::{Action, Tag, Task};

/// In LLVM's help, an option is indented by 2, a pass by 6, and the option of a pass by 8.
const OPTION_START: &str = "  --";
const PASS_START: &str = "      --";

const QUERY: Tag<'_> = Tag::new("query");

#[derive(Default)]
pub(super) struct Catalog {
    options: HashSet<String>,
    passes: HashSet<String>,
}

impl Catalog {
    /// A program that cannot be asked lists nothing. The caller holds `running`.
    pub(super) fn of<'d>(delegate: &'d Delegate, task: &mut Task<'_>) -> &'d Self {
        // The action is there even if the answer is, so that each run of a bisection has the same addresses.
        task.phase(Action::new(QUERY, &format!("{} --help", delegate.name())), &mut (), |task, ()| {
            delegate.catalog.get_or_init(|| Self::read(&help(delegate, task).unwrap_or_default()));
        });
        delegate.catalog.get_or_init(Self::default)
    }

    pub(super) fn is_option(&self, name: &str) -> bool {
        self.options.contains(name) && !self.passes.contains(name)
    }

    pub(super) fn lacks_pass(&self, name: &str) -> bool {
        !self.passes.is_empty() && !self.passes.contains(name)
    }

    fn read(help: &str) -> Self {
        let names = |start| {
            let flags = help.lines().filter_map(move |line| line.strip_prefix(start));
            flags.filter_map(|flag| flag.split([' ', '=', '[']).next()).map(String::from).collect()
        };
        Self { options: names(OPTION_START), passes: names(PASS_START) }
    }
}

fn help(delegate: &Delegate, task: &Task<'_>) -> io::Result<String> {
    let (exchange, mut command) = (Exchange::new()?, Command::new(&delegate.program));
    // A plugin's options are there once it has been loaded.
    command.args(&delegate.flags.setup).arg("--help-hidden");
    Run::to_end(command, &exchange, || delegate.must_stop(task))?;
    exchange.printed()
}

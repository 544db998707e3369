//! What a pass manager prints about its run: IR dumps, times and statistics.

use std::path::PathBuf;
use std::sync::Arc;

use isopass::ir::{Diagnostic, Loc};
use isopass::observers::{
    DumpOptions, IrDumps, Passes, Statistics, StatisticsDisplay, Timing, TimingDisplay,
};
use isopass::runtime::{Failure, Message, Observer, Pipeline, Runtime, Task};
use pyo3::prelude::*;

use crate::ir::print;

#[derive(FromPyObject)]
pub(super) struct Reports {
    dumps: Option<Dumps>,
    timing: bool,
    statistics: bool,
    lists_statistics: bool,
}

#[derive(FromPyObject)]
struct Dumps {
    before: bool,
    after: bool,
    module_scope: bool,
    after_change: bool,
    after_failure: bool,
    tree: Option<PathBuf>,
    options: print::Options,
}

impl Reports {
    /// Has `work` run the pipeline, and reports on it whether or not it fails.
    pub(super) fn around(
        self,
        runtime: &Runtime,
        pipeline: &Pipeline,
        task: &mut Task<'_>,
        work: impl FnOnce(&mut Task<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let dumps = attach(runtime, self.dumps.map(|dumps| IrDumps::new(dumps.into())));
        let statistics = attach(runtime, self.statistics.then(Statistics::default));
        let timing = attach(runtime, self.timing.then(Timing::new));
        let result = work(task);
        if let Some(statistics) = statistics {
            let display =
                if self.lists_statistics { StatisticsDisplay::List } else { StatisticsDisplay::Pipeline };
            task.emit(Message::Stderr(statistics.take_report(pipeline, display)));
        }
        if let Some(timing) = timing {
            task.emit(Message::Stderr(timing.report().text(TimingDisplay::Tree, runtime.threads() > 1)));
        }
        match dumps.and_then(|dumps| dumps.take_error()) {
            Some(error) => {
                Err(Diagnostic::error(Loc::UNKNOWN, format_args!("cannot write a dump: {error}")).into())
            }
            None => result,
        }
    }
}

fn attach<T: Observer + 'static>(runtime: &Runtime, observer: Option<T>) -> Option<Arc<T>> {
    observer.map(Arc::new).inspect(|observer| _ = runtime.add_observer(observer.clone()))
}

impl From<Dumps> for DumpOptions {
    fn from(given: Dumps) -> Self {
        let (mut options, passes) = (Self::default(), |all| if all { Passes::All } else { Passes::None });
        (options.before, options.after) = (passes(given.before), passes(given.after));
        (options.only_after_change, options.only_after_failure) = (given.after_change, given.after_failure);
        (options.module_scope, options.tree) = (given.module_scope, given.tree);
        options.print = given.options.into();
        options
    }
}

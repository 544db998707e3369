//! The action log, IR dumps, timing, statistics and `--explain`.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::flags::{DumpArgs, Format, StatisticsShape, TimingShape};
use super::{DebugArgs, Setting};
use crate::ir::Body;
use crate::observers::{
    ActionLog, DumpOptions, IrDumps, Passes, Statistics, StatisticsDisplay, Timing, TimingDisplay,
    Watchpoints,
};
use crate::opt::Error;
use crate::opt::console::Console;
use crate::opt::interrupts::Interrupts;
use crate::runtime::{Message, Observer, Pipeline, PipelineError, Runtime, Task};

pub(super) struct Reports<'a> {
    flags: &'a DebugArgs,
    log: Option<Arc<ActionLog>>,
    dumps: Option<Arc<IrDumps>>,
    timing: Option<Arc<Timing>>,
    statistics: Option<Arc<Statistics>>,
    explained: Option<Arc<Watchpoints>>,
}

impl<'a> Reports<'a> {
    pub(super) fn start(
        flags: &'a DebugArgs,
        setting: Setting<'_, '_>,
        interrupts: &mut Interrupts,
    ) -> Result<Self, Error> {
        let runtime = setting.runtime;
        let dumps = attach(runtime, dump_options(&flags.dumps, setting)?.map(IrDumps::new));
        let log = flags.log_actions_to.as_deref().map(open_log).transpose()?;
        let log = attach(runtime, log.map(|log| log.with_filter(flags.log_mlir_actions_filter.clone())));
        if let Some(log) = log.clone() {
            interrupts.on_signal(move || drop(log.flush()));
        }
        let explained = flags.explain.as_ref().map(|(file, line, column)| {
            let watchpoints = Watchpoints::recording(runtime);
            watchpoints.watch_position(file, *line, *column);
            watchpoints
        });
        let statistics = attach(runtime, flags.reports.mlir_pass_statistics.then(Statistics::default));
        let timing = attach(runtime, flags.reports.mlir_timing.then(Timing::new));
        Ok(Self { flags, log, dumps, timing, statistics, explained })
    }

    pub(super) fn before_pipeline(&self, task: &mut Task<'_>, body: &mut Body) {
        if let Some((watchpoints, (file, line, _))) = self.explained.as_ref().zip(self.flags.explain.as_ref())
        {
            watchpoints.listen_to(body);
            let ops = indented(&watchpoints.watched_ops(body));
            task.emit(Message::Stderr(format!("Ops from {file}:{line}:\n{ops}")));
        }
    }

    pub(super) fn after_pipeline(&self, task: &mut Task<'_>, pipeline: &Pipeline, body: &Body) {
        if let Some(watchpoints) = &self.explained {
            let (history, ops) = (watchpoints.take_history(), indented(&watchpoints.watched_ops(body)));
            task.emit(Message::Stderr(format!("{history}Left in the end:\n{ops}")));
        }
        if let Some(statistics) = &self.statistics {
            let display = match self.flags.reports.mlir_pass_statistics_display {
                StatisticsShape::Pipeline => StatisticsDisplay::Pipeline,
                StatisticsShape::List => StatisticsDisplay::List,
            };
            task.emit(Message::Stderr(statistics.take_report(pipeline, display)));
        }
    }

    pub(super) fn finish(self, setting: Setting<'_, '_>, console: &mut Console<'_, '_>) -> Result<(), Error> {
        let flags = self.flags;
        if let Some(report) = self.timing.map(|timing| timing.report()) {
            let display = match flags.reports.mlir_timing_display {
                TimingShape::Tree => TimingDisplay::Tree,
                TimingShape::List => TimingDisplay::List,
            };
            let with_user_time = !setting.args.mlir_disable_threading;
            console.eprint(&match flags.reports.mlir_output_format {
                Format::Text => report.text(display, with_user_time),
                Format::Json => report.json(display, with_user_time),
            });
        }
        for name in self.dumps.iter().flat_map(|dumps| dumps.symbols_never_seen()) {
            console.warn(&format!(
                "--print-ir-symbols: no pass that was printed ran on a symbol named '{name}'"
            ));
        }
        let log = flags.log_actions_to.as_ref().zip(self.log.and_then(|log| log.flush().err()));
        let tree = flags.dumps.mlir_print_ir_tree_dir.as_ref().zip(self.dumps.and_then(|it| it.take_error()));
        log.or(tree).map_or(Ok(()), |(path, error)| Err(Error::file("write", path, &error)))
    }
}

fn attach<T: Observer + 'static>(runtime: &Runtime, observer: Option<T>) -> Option<Arc<T>> {
    observer.map(Arc::new).inspect(|observer| _ = runtime.add_observer(observer.clone()))
}

fn indented(ops: &[String]) -> String {
    if ops.is_empty() { "  (none)\n".into() } else { ops.iter().map(|op| format!("  {op}\n")).collect() }
}

fn open_log(path: &Path) -> Result<ActionLog, Error> {
    if path == Path::new("-") {
        return Ok(ActionLog::to_sink());
    }
    File::create(path).map(ActionLog::new).map_err(|error| Error::file("write", path, &error))
}

fn dump_options(flags: &DumpArgs, setting: Setting<'_, '_>) -> Result<Option<DumpOptions>, Error> {
    let passes = &setting.tool.passes;
    let mut names = flags.mlir_print_ir_before.iter().chain(&flags.mlir_print_ir_after);
    if let Some(name) =
        names.find(|name| passes.get(name).is_none() && setting.args.delegation.delegate_to.is_none())
    {
        let error = PipelineError::new(format!("there is no pass named '{name}' to print the IR around"));
        return Err(error.suggesting(name, passes.iter().map(|pass| pass.name())).into());
    }
    let choose = |all, names: &[String]| match names {
        _ if all => Passes::All,
        [] => Passes::None,
        _ => Passes::Named(names.into()),
    };
    let mut options = DumpOptions::default();
    options.before = choose(flags.mlir_print_ir_before_all, &flags.mlir_print_ir_before);
    options.after = choose(flags.mlir_print_ir_after_all, &flags.mlir_print_ir_after);
    options.only_after_change = flags.mlir_print_ir_after_change;
    options.only_after_failure = flags.mlir_print_ir_after_failure;
    options.module_scope = flags.mlir_print_ir_module_scope;
    options.tree = flags.mlir_print_ir_tree_dir.clone();
    options.as_diff = flags.print_ir_diff;
    let without_sign = |name: &String| name.strip_prefix('@').unwrap_or(name).to_owned();
    options.symbols =
        flags.print_ir_symbols.iter().filter(|name| !name.is_empty()).map(without_sign).collect();
    options.print = setting.args.print.options();
    let names_no_pass = matches!((&options.before, &options.after), (Passes::None, Passes::None));
    let is_asked_for = options.only_after_failure || !names_no_pass;
    let is_implied = options.as_diff || !options.symbols.is_empty();
    if is_implied && !is_asked_for {
        options.after = Passes::All;
    }
    Ok((is_asked_for || is_implied).then_some(options))
}

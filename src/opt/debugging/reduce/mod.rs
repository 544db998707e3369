//! `--reduce`: shrinks the input, and the pipeline, for as long as they fail in the same way.
//!
//! `edits` knows the ways to make IR smaller, `passes` drops passes, `test` says how a candidate fails, and
//! `search` chooses what to try.

mod edits;
mod passes;
mod search;
mod test;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Debugging;
use super::judge::Judge;
use crate::ir::text::{Parsed, ReadOptions};
use crate::opt::console::Console;
use crate::opt::delegate::{Compilation, Delegate};
use crate::opt::input::Input;
use crate::opt::interrupts::Interrupts;
use crate::opt::output::Output;
use crate::opt::{Error, Host};
use crate::runtime::{Pipeline, Task};
use passes::Passes;
use search::{Case, Printer, Search};
use test::Test;

impl Debugging<'_, '_> {
    /// Writes the smallest input that it can find on which `pipeline` and then `command` still fail.
    pub(super) fn reduce(
        &self,
        command: &str,
        (input, pipeline): (&Input, &Pipeline),
        delegate: Option<&Arc<Delegate>>,
        console: &mut Console<'_, '_>,
        interrupts: &mut Interrupts,
    ) -> Result<(), Error> {
        let (host, args) = (self.setting.host, self.setting.args);
        // An output that cannot be written should not wait for the end of the search. Opening a pipe would use it up.
        if args.output.is_file() || !args.output.exists() {
            drop(Output::open(&args.output, host)?);
        }
        let (parsed, passes) = self.read((input, pipeline), delegate, console)?;
        let printer = Printer::new(parsed.resources, &args.print.options());
        let whole = Case::new(parsed.body, passes, &printer);

        let best = save_on_signal(&args.output, interrupts);
        let judge = Judge::new(command, self.setting.cancellation, interrupts)?;
        let test = Test::failed_by(&whole, judge, self.setting)?;
        let ops_at_first = whole.ops();
        console.eprint(&format!("{} fail: {}\n", whole.summary(), test.failure()));
        *best.lock() = Some(printer.reproducer(&whole));

        let mut ops_last_shown = ops_at_first;
        let on_progress = &mut |case: &Case| {
            *best.lock() = Some(printer.reproducer(case));
            let is_worth_a_line = case.ops() * 10 <= ops_last_shown * 9;
            if is_worth_a_line {
                ops_last_shown = case.ops();
                console.eprint(&format!("{} still fail\n", case.summary()));
            }
        };
        let mut search = Search::new(whole, &test, &printer, self.setting.runtime.threads(), on_progress);
        let ended = search.run();
        let smallest = search.into_best();

        interrupts.unless_interrupted(|| {
            best.lock().take().map_or(Ok(()), |text| save(&text, &args.output, host))
        })?;
        ended?;
        console.eprint(&format!("reduced from {ops_at_first} ops to {}\n", smallest.ops()));
        if !smallest.passes.is_empty() {
            console.eprint(&format!(
                "--run-reproducer runs what is left of the pipeline: {}\n",
                smallest.passes
            ));
        }
        Ok(())
    }

    /// The valid input, and the passes to run on it, which it may store itself.
    fn read(
        &self,
        (input, pipeline): (&Input, &Pipeline),
        delegate: Option<&Arc<Delegate>>,
        console: &mut Console<'_, '_>,
    ) -> Result<(Parsed, Passes), Error> {
        let (tool, args) = (self.setting.tool, self.setting.args);
        let mut options = ReadOptions::default();
        options.file = input.name.clone();
        options.allow_unregistered = args.allow_unregistered_dialect;
        options.implicit_module = !args.no_implicit_module;
        let read = self.setting.runtime.run(console, |task| {
            let parse = |task: &mut Task<'_>| task.parse(&tool.ctx, &input.text, &options);
            let mut parsed = match delegate.map(|it| Compilation::new(it, tool, args, pipeline)) {
                Some(mut compilation) => compilation.only_read(task, (&input.text, &options), &parse),
                None => parse(task),
            }?;
            task.verify(&parsed.body, parsed.body.root())?;
            let passes = match self.prepare(&mut parsed)? {
                Some((stored, verify_each)) => Passes::new(stored, None, verify_each),
                None => {
                    let flags = args.pass_pipeline.is_none().then(|| args.passes.clone());
                    Passes::new(pipeline.clone(), flags, args.verify_each)
                }
            };
            Ok((parsed, passes))
        });
        read.map_err(|_| Error::Reported)
    }
}

/// Gives a place for the best result so far, from which a signal saves it.
fn save_on_signal(path: &Path, interrupts: &mut Interrupts) -> Arc<Mutex<Option<Vec<u8>>>> {
    let best = Arc::<Mutex<Option<Vec<u8>>>>::default();
    let (unsaved, path) = (Arc::clone(&best), path.to_owned());
    interrupts.on_signal(move || {
        let Some(text) = unsaved.lock().take() else { return };
        let stdout = &mut io::stdout();
        let host = Host { stdout: Mutex::new(stdout), owns_process: true };
        let note = match save(&text, &path, &host) {
            Err(Error::Message(message)) => message,
            _ => "the output has the smallest failing input so far".into(),
        };
        _ = writeln!(io::stderr(), "{note}");
    });
    best
}

fn save(text: &[u8], path: &Path, host: &Host<'_>) -> Result<(), Error> {
    let mut output = Output::open(path, host)?;
    // It may, and one sync is nothing beside the search.
    output.replaces_input = true;
    output.write_all(text).and_then(|()| output.flush()).map_err(|error| output.error(&error))?;
    output.commit()
}

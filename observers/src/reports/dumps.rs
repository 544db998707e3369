//! Prints the IR before and after passes.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::thread::{self, ThreadId};

use hashbrown::{HashMap, HashSet};
use isopass_ir::def::Traits;
use isopass_ir::text::{self, PrintOptions};
use isopass_ir::{Body, InOrder, Op};
use isopass_runtime::{Address, Event, Frame, Interest, Message, Observer, Outcome, PassInstance, Tag};
use parking_lot::Mutex;
use similar::{Algorithm, TextDiff};

use crate::reproducer::LastPass;
use crate::snapshots::Mirror;

/// In bytes, on the common file systems.
const LONGEST_FILE_NAME: usize = 255;

/// Dumps IR as the `--mlir-print-ir-*` flags do: to the run's sink as [`Message::Stderr`], in the same order at any
/// thread count, or to files.
pub struct IrDumps {
    options: DumpOptions,
    last_pass: LastPass<()>,
    mirror: Mutex<Mirror>,
    /// The number of the latest dump in each folder.
    numbers: Mutex<HashMap<PathBuf, u32>>,
    /// The text before each running pass whose dump needs it.
    texts_before: Mutex<HashMap<(ThreadId, Address), String>>,
    symbols_seen: Mutex<HashSet<String>>,
    error: Mutex<Option<io::Error>>,
}

/// What [`IrDumps`] prints. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DumpOptions {
    /// The passes to print before.
    pub before: Passes,
    /// The passes to print after.
    pub after: Passes,
    /// Leaves out the dump after a pass that changed nothing.
    pub only_after_change: bool,
    /// Prints after any pass that failed, and after no other.
    pub only_after_failure: bool,
    /// Prints the top op in place of the pass's anchor. Tasks then run in order.
    pub module_scope: bool,
    /// Writes a file for each dump, in a folder for each anchor under this one. Tasks then run in order.
    pub tree: Option<PathBuf>,
    /// If there are any: prints only the ops with these symbol names, and nothing of a pass that has none of them.
    pub symbols: Vec<String>,
    /// After a pass, prints a unified diff from the IR before it, or nothing if that is the same.
    pub as_diff: bool,
    /// How to print.
    pub print: PrintOptions,
}

/// A choice of passes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Passes {
    /// No pass.
    #[default]
    None,
    /// Those with these command-line names.
    Named(Vec<String>),
    /// Every pass.
    All,
}

impl Passes {
    fn contains(&self, pass: &PassInstance) -> bool {
        match self {
            Self::None => false,
            Self::Named(names) => names.iter().any(|name| name == pass.def().name()),
            Self::All => true,
        }
    }
}

impl IrDumps {
    /// An observer that prints what `options` ask for.
    pub fn new(options: DumpOptions) -> Self {
        let (mirror, numbers, texts_before, symbols_seen, error) = Default::default();
        Self { options, last_pass: LastPass::default(), mirror, numbers, texts_before, symbols_seen, error }
    }

    /// The first error in writing a file of the tree.
    pub fn take_error(&self) -> Option<io::Error> {
        self.error.lock().take()
    }

    fn follow(&self, event: &Event<'_>) {
        if let Some(body) = event.body().filter(|_| self.options.module_scope) {
            self.mirror.lock().update(event.frame(), body);
        }
    }

    /// The chosen symbols that no dump has met so far.
    pub fn symbols_never_seen(&self) -> Vec<&str> {
        let seen = self.symbols_seen.lock();
        self.options.symbols.iter().filter(|&name| !seen.contains(name)).map(String::as_str).collect()
    }

    /// The IR that a dump shows at this moment. It is empty if the anchor has none of the chosen symbols.
    fn shown_ir(&self, event: &Event<'_>) -> String {
        let frame = event.frame();
        let Some((body, op)) = event.body().zip(frame.action().op()) else { return String::new() };
        if !self.options.symbols.is_empty() {
            return self.chosen_symbols(frame, body, op);
        }
        let is_top = op == body.root() && !frame.stack().any(Frame::is_task);
        let in_module = || Some(self.top_op(self.mirror.lock().around(body.id())?.0));
        let whole = if is_top {
            Some(self.top_op(body))
        } else {
            self.options.module_scope.then(in_module).flatten()
        };
        whole.unwrap_or_else(|| body.op_to_string(op, &self.options.print)) + "\n"
    }

    /// The anchor if it lies in a chosen symbol, and otherwise the chosen symbols in it.
    fn chosen_symbols(&self, frame: &Frame<'_>, body: &Body, anchor: Op) -> String {
        let is_chosen = |name: Cow<'_, str>| {
            let chosen = self.options.symbols.iter().find(|&chosen| *chosen == name);
            chosen.inspect(|&chosen| _ = self.symbols_seen.lock().insert(chosen.clone())).is_some()
        };
        let print = |body: &Body, op| body.op_to_string(op, &self.options.print) + "\n";
        if frame.stack().filter_map(Frame::symbol).any(is_chosen) {
            return print(body, anchor);
        }
        let (mut text, mut pending) = (String::new(), vec![(body, anchor)]);
        while let Some((outer, op)) = pending.pop() {
            let (body, op) = outer.resolve(op);
            if body.symbol_name(op).is_some_and(|name| is_chosen(body.ctx().text(name))) {
                text += &print(body, op);
            } else if !body.has_traits(op, Traits::FUNCTION) {
                pending.extend(body.children(op).rev().map(|child| (body, child)));
            }
        }
        text
    }

    /// Whether a dump after a pass depends on the text before it.
    fn compares(&self) -> bool {
        self.options.as_diff || self.options.only_after_change && !self.options.symbols.is_empty()
    }

    fn dump_after(&self, event: &mut Event<'_>, pass: &PassInstance, before: Option<String>, ending: &str) {
        let after = self.shown_ir(event);
        let shown = match before {
            Some(before) if before == after && ending.is_empty() => return,
            Some(before) if before != after && self.options.as_diff => {
                let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&before, &after);
                diff.unified_diff().header("before", "after").to_string()
            }
            _ => after,
        };
        self.dump(event, pass, "After", ending, &shown);
    }

    fn dump(&self, event: &mut Event<'_>, pass: &PassInstance, when: &str, ending: &str, ir: &str) {
        let (frame, def) = (event.frame(), pass.def());
        let Some((body, op)) = event.body().zip(frame.action().op()).filter(|_| !ir.is_empty()) else {
            return;
        };
        let mut text = format!("// -----// IR Dump {when} {}{ending} ({})", def.class_name(), def.name());
        if self.options.module_scope || self.options.as_diff {
            let symbol = body.symbol_name(op).map(|name| format!(": @{}", body.ctx().text(name)));
            text += &format!(" ('{}' operation{})", body.op_name(op), symbol.unwrap_or_default());
        }
        text += &format!(" //----- //\n{ir}\n");
        match &self.options.tree {
            None => event.emit(Message::Stderr(text)),
            Some(tree) => {
                let (folder, number) = self.place_in_tree(tree, frame);
                let file = folder.join(file_name(&format!("{number}_{}", def.name()), ".mlir"));
                if let Err(error) = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(file, text))
                {
                    self.error.lock().get_or_insert(error);
                }
            }
        }
    }

    fn top_op(&self, body: &Body) -> String {
        let mut bytes = Vec::new();
        text::write(body, None, &self.options.print, &InOrder, &mut bytes).expect("memory takes any text");
        String::from_utf8_lossy(&bytes).into()
    }

    /// The folder of the frame's anchor, and the latest number of each folder down to it, joined by `_`.
    fn place_in_tree(&self, tree: &Path, frame: &Frame<'_>) -> (PathBuf, String) {
        let mut anchors: Vec<_> = frame.stack().filter(|it| it.action().tag() == Tag::PASS).collect();
        anchors.dedup_by_key(|anchor| anchor.subject());
        let (mut folder, mut path, mut numbers) = (tree.to_owned(), Vec::new(), self.numbers.lock());
        for (height, anchor) in anchors.iter().enumerate().rev() {
            let op = anchor.op_name().unwrap_or_default().replace('.', "_");
            let symbol = anchor.symbol().unwrap_or("no-symbol-name".into());
            folder.push(file_name(&format!("{op}_{symbol}"), ""));
            let number = numbers.entry(folder.clone()).and_modify(|it| *it += u32::from(height == 0));
            path.push(number.or_default().to_string());
        }
        (folder, path.join("_"))
    }
}

/// A symbol may be any text, and must not lead out of the tree. A name that is too long for a file keeps its start,
/// and a checksum stands for the rest.
fn file_name(name: &str, extension: &str) -> String {
    let plain = name.replace(|c: char| c.is_control() || matches!(c, '/' | '\\' | ':'), "_");
    if plain.len() + extension.len() <= LONGEST_FILE_NAME {
        return plain + extension;
    }
    let mut checksum = flate2::Crc::new();
    checksum.update(name.as_bytes());
    let ending = format!("-{:08x}{extension}", checksum.sum());
    let start = &plain[..plain.floor_char_boundary(LONGEST_FILE_NAME - ending.len())];
    format!("{start}{ending}")
}

/// Runs that share a runtime have the same addresses, but an action ends on the thread that it began on.
fn identity(frame: &Frame<'_>) -> (ThreadId, Address) {
    (thread::current().id(), frame.address())
}

fn whole_pass<'a>(frame: &Frame<'a>) -> Option<&'a PassInstance> {
    frame.action().pass().filter(|_| !frame.action().is_part_of_pass())
}

impl Observer for IrDumps {
    fn interest(&self) -> Interest {
        let interest = Interest::none().with_tag(Tag::PASS).with_tag(Tag::VERIFY).whole_passes();
        if self.options.module_scope || self.options.tree.is_some() { interest.in_order() } else { interest }
    }

    fn before_execute(&self, event: &mut Event<'_>, will_execute: bool) {
        self.follow(event);
        let Some(pass) = whole_pass(event.frame()).filter(|_| will_execute) else { return };
        if self.options.before.contains(pass) {
            self.dump(event, pass, "Before", "", &self.shown_ir(event));
        }
        if self.compares() && (self.options.after.contains(pass) || self.options.only_after_failure) {
            let text = self.shown_ir(event);
            self.texts_before.lock().insert(identity(event.frame()), text);
        }
    }

    fn after_execute(&self, event: &mut Event<'_>, outcome: &Outcome<'_>) {
        self.follow(event);
        let (frame, options) = (event.frame(), &self.options);
        let Some(pass) = whole_pass(frame) else {
            if let Some((pass, ())) = self.last_pass.blamed_by(frame, outcome) {
                self.dump_after(event, &pass, None, " Failed");
            }
            return;
        };
        let before = self.compares().then(|| self.texts_before.lock().remove(&identity(frame))).flatten();
        let is_chosen = options.after.contains(pass);
        if outcome.failed() && (is_chosen || options.only_after_failure) {
            self.dump_after(event, pass, before, " Failed");
        } else if options.only_after_failure {
            self.last_pass.set(frame, pass, ());
        } else if is_chosen && (outcome.changed() || !options.only_after_change) {
            self.dump_after(event, pass, before, "");
        }
    }
}

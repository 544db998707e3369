//! `transform-interpreter`: finds the root, then the entry point, then binds the arguments, and runs.

use isopass_ir::{Body, Diagnostic, Ident, Loc, Op, Type};
use isopass_runtime::{Failure, Pass, PassCx, PassDef, PassOption, PassRegistry, Task};

use super::library::{self, Library};
use super::merge::merge_symbols;
use crate::dialect::visit_sequences;
use crate::interpreter::{self, Homes, Script, Setup};
use crate::{Item, Payload, PayloadOp, PayloadValue};

const ENTRY_POINT: PassOption<String> =
    PassOption::new("entry-point", "__transform_main", "The named sequence to start with");
const ROOT_TAG: PassOption<String> = PassOption::new(
    "debug-payload-root-tag",
    "",
    "Makes the op with this transform.target_tag the root, in place of the anchor",
);
const TRAILING: PassOption<Vec<String>> = PassOption::new(
    "debug-bind-trailing-args",
    "",
    "The entry point's other arguments: OP for ops, ^OP for their results, #1;2 for integers",
);
const NO_CHECKS: PassOption<bool> = PassOption::new(
    "disable-expensive-checks",
    "false",
    "Leaves other handles to consumed ops valid, as long as those ops exist",
);

pub(super) fn pass() -> PassDef {
    let pass = PassDef::new("transform-interpreter", "Runs a script of the transform dialect", |setup| {
        Ok(Interpreter {
            entry_point: setup.get(&ENTRY_POINT)?,
            root_tag: setup.get(&ROOT_TAG)?,
            trailing: setup.get(&TRAILING)?,
            checks_aliases: !setup.get(&NO_CHECKS)?,
            passes: setup.registry().clone(),
        })
    });
    let pass = pass.with_class_name("InterpreterPass").with_option(&ENTRY_POINT).with_option(&ROOT_TAG);
    let pass = pass.with_tags([crate::TRANSFORM_OP]).with_tags(isopass_passes::tags::GREEDY_DRIVER);
    #[cfg(feature = "lowering")]
    let pass = pass.with_tags(isopass_lowering::bufferize::TAGS);
    pass.with_option(&TRAILING).with_option(&NO_CHECKS).prepared_by(library::PASS)
}

struct Interpreter {
    entry_point: String,
    root_tag: String,
    trailing: Vec<String>,
    checks_aliases: bool,
    passes: PassRegistry,
}

impl Pass for Interpreter {
    fn run(&self, cx: &mut PassCx<'_>) -> Result<(), Failure> {
        let (anchor, name, homes) = (cx.anchor(), cx.ctx().ident(&self.entry_point), Homes::default());
        let (task, top) = cx.split();
        let whole = PayloadOp { body: top.id(), op: anchor };
        let library =
            Library::of(top.ctx()).map(|library| library.load(task, top.ctx())).transpose()?.flatten();
        let mut payload = Payload { top, anchor, homes: &homes };
        let root = self.find_root(&payload, whole)?;
        let home = find_table(&payload, name);
        let in_library = library.as_ref().and_then(|library| find_sequence(library, library.root(), name));
        if home.is_none() && in_library.is_none() {
            let message = format!("there is no named sequence @{} to start with", self.entry_point);
            return Err(Diagnostic::error(payload.loc(Item::Op(whole)), message).into());
        }
        let trailing =
            self.trailing.iter().map(|text| bind(&payload, root, text)).collect::<Result<_, _>>()?;
        let script = match (home, in_library) {
            (None, Some((body, table))) => Script::copy(body, table, &|_, _| None)?,
            (home, _) => {
                let home = home.unwrap_or(whole);
                library.map_or(Ok(()), |library| link(task, &mut payload, home, root, library))?;
                Script::copy(payload.op(home).0, home.op, &|body, op| Some(payload.name(body, op)))?
            }
        };
        let entry = script.entry(name);
        let entry =
            entry.ok_or_else(|| payload.top.op_error(anchor, "lost its entry point to the library"))?;
        let setup = Setup {
            script: &script,
            passes: &self.passes,
            root,
            trailing,
            checks_aliases: self.checks_aliases,
        };
        interpreter::run(task, payload.reborrow(), setup, entry)
    }
}

impl Interpreter {
    fn find_root(&self, payload: &Payload<'_>, anchor: PayloadOp) -> Result<PayloadOp, Diagnostic> {
        if self.root_tag.is_empty() {
            return Ok(anchor);
        }
        let (tag, loc) = (&self.root_tag, |op| payload.loc(Item::Op(op)));
        let wanted = Some(payload.ctx().string_attr(tag));
        match payload.select(anchor, |body, op| body.attr(op, "transform.target_tag") == wanted)[..] {
            [root] => Ok(root),
            [] => Err(Diagnostic::error(
                loc(anchor),
                format_args!("no op has transform.target_tag = \"{tag}\""),
            )),
            [first, second, ..] => {
                let error =
                    Diagnostic::error(loc(second), format_args!("a second op has the target tag \"{tag}\""));
                Err(error.with_note(loc(first), "the first is here"))
            }
        }
    }
}

/// The symbol table of the first sequence of this name under `op`.
fn find_sequence(body: &Body, op: Op, name: Ident) -> Option<(&Body, Op)> {
    let mut found = None;
    visit_sequences(body, op, &mut |holder, sequence| {
        if found.is_none() && holder.declared_name(sequence) == Some(name) {
            found = holder.parent_op(sequence).map(|table| (holder, table));
        }
    });
    found
}

fn find_table(payload: &Payload<'_>, name: Ident) -> Option<PayloadOp> {
    let (holder, table) = find_sequence(payload.top, payload.anchor, name)?;
    payload.refresh();
    Some(PayloadOp { body: holder.id(), op: table })
}

/// Merges the library into the table that holds the entry point.
fn link(
    task: &mut Task<'_>,
    payload: &mut Payload<'_>,
    home: PayloadOp,
    root: PayloadOp,
    library: Body,
) -> Result<(), Failure> {
    let (body, table) = payload.op_mut(home);
    let merged = task.contain(|task| {
        merge_symbols(body, table, library)?;
        task.verify(body, table)
    });
    merged.map_err(|_| {
        Diagnostic::error(payload.loc(Item::Op(root)), "the library does not fit the script").into()
    })
}

/// What one entry of `debug-bind-trailing-args` stands for.
fn bind(payload: &Payload<'_>, root: PayloadOp, text: &str) -> Result<Vec<Item>, Diagnostic> {
    if let Some(numbers) = text.strip_prefix('#') {
        let param = |number: &str| match number.parse() {
            Ok(value) if !number.starts_with('+') => {
                Ok(Item::Param(payload.ctx().i64_attr(Type::I64, value)))
            }
            _ => {
                Err(Diagnostic::error(Loc::UNKNOWN, format_args!("'{number}' in '{text}' is no decimal i64")))
            }
        };
        return numbers.strip_suffix(';').unwrap_or(numbers).split(';').map(param).collect();
    }
    let name = text.strip_prefix('^').unwrap_or(text);
    let ops = payload.select(root, |body, op| body.op_name(op) == name).into_iter();
    if name == text {
        return Ok(ops.map(Item::Op).collect());
    }
    let results = ops.flat_map(|op| {
        let (body, op) = payload.op(op);
        body.results(op).map(move |result| Item::Value(PayloadValue::new(body, result)))
    });
    Ok(results.collect())
}

//! Reading. The tables are indexed first, and an entry is decoded when some op first needs it, on that op's thread.
//!
//! Nothing in a file is trusted. Each count is checked against the bytes that are left before anything is allocated.

mod attrs;
mod bodies;
mod cursor;
mod file;
mod names;
mod ops;
mod properties;
mod regions;
mod resources;
mod structured;
mod types;
mod use_orders;
mod values;

use isopass_ir::text::{Fragments, ParseResult, Parsed, ReadOptions};
use isopass_ir::{Context, Diagnostic, FanOut, Loc};

use crate::format::{OWN_PRODUCER, section};
use cursor::{Fault, Outcome};
use file::File;
use names::Name;
use values::Values;

/// What the name of the producer starts with in the files of the release whose definitions the dialects follow.
const PEER_PRODUCER: &str = "MLIR22.";

/// Reads a file of bytecode. Of the options, those that concern lines have no effect.
///
/// # Errors
/// The first fault in the file, with its offset and the file's producer. A file of another release of MLIR is also
/// verified, since a changed definition may show only there.
pub fn read(ctx: &Context, bytes: &[u8], options: &ReadOptions, fan_out: &dyn FanOut) -> ParseResult<Parsed> {
    let place = ctx.file_loc(ctx.ident(&options.file), 0, 0);
    let header = file::Header::of(bytes);
    let producer = header.as_ref().ok().map(|header| header.producer.escape_ascii().to_string());
    let report = |fault: Fault| {
        let origin = producer.as_ref().map(|name| format!(" from '{name}'")).unwrap_or_default();
        Diagnostic::error(
            place,
            format_args!("at byte {} of the bytecode{origin}: {}", fault.offset(), fault.message()),
        )
    };
    let file = &header.and_then(File::new).map_err(report)?;
    let producer = producer.as_deref().unwrap_or_default();
    let is_own = producer.starts_with(OWN_PRODUCER);
    let (resources, handles) = resources::read(file, options).map_err(report)?;
    let module = Fragments::with(ctx, options.allow_unregistered, is_own, |fragments| {
        let values =
            Values::new(ctx, file, fragments, &handles, options.progress.as_deref()).map_err(report)?;
        let tables = Tables::new(values, options.allow_unregistered).map_err(report)?;
        file.section(section::OPS).and_then(|ops| bodies::read(&tables, ops, place, fan_out)).map_err(report)
    })?;
    let parsed = Parsed::new(module, resources, options)?;
    if !is_own
        && !producer.starts_with(PEER_PRODUCER)
        && let Err(errors) = parsed.body.verify_with(parsed.body.root(), fan_out)
        && let Some(error) = errors.into_iter().next()
    {
        let note =
            format!("the bytecode is from '{producer}', whose definitions may differ from those of MLIR 22");
        return Err(error.with_note(Loc::UNKNOWN, note));
    }
    Ok(parsed)
}

/// All that ops refer to.
struct Tables<'a> {
    values: Values<'a>,
    names: Vec<Name<'a>>,
    properties: Vec<cursor::Cursor<'a>>,
}

impl<'a> Tables<'a> {
    fn new(values: Values<'a>, allow_unregistered: bool) -> Outcome<Self> {
        let names = names::read(values.ctx, values.file, allow_unregistered)?;
        Ok(Self { names, properties: properties::index(values.file)?, values })
    }
}

/// The message for something in an encoding of a dialect's own.
fn needs_cpp(what: impl std::fmt::Display, dialect: impl std::fmt::Display) -> String {
    format!(
        "only the C++ of the dialect '{dialect}' knows the encoding of {what}; --delegate-to=PROGRAM hands the file \
         to a program that has it"
    )
}

//! The table of op names.

use isopass_ir::def::OpInfo;
use isopass_ir::{Context, Ident};

use super::cursor::Outcome;
use super::file::File;
use crate::format::since;
use crate::properties::{Field, fields};

pub(super) struct Name<'a> {
    pub(super) info: &'a OpInfo,
    /// Whether the writer had its definition, and so stored its properties in the op's own encoding.
    pub(super) was_registered: bool,
    pub(super) fields: Vec<Field>,
    /// The names of its properties, by slot.
    pub(super) prop_names: Vec<Ident>,
}

pub(super) fn read<'a>(
    ctx: &'a Context,
    file: &File<'_>,
    allow_unregistered: bool,
) -> Outcome<Vec<Name<'a>>> {
    let (mut cursor, mut names) = (file.op_names, Vec::new());
    if file.version >= since::COUNTED_OP_NAMES {
        cursor.count()?;
    }
    // One long string may be part of any number of names.
    let mut room = isopass_ir::limits::MAX_EXPANSION + file.size();
    while !cursor.rest().is_empty() {
        let dialect = *cursor.entry(&file.dialects, "dialect")?;
        for _ in 0..cursor.count()? {
            let (short, was_registered) = file.flagged_string(&mut cursor, since::PROPERTIES)?;
            let too_long = || cursor.fault("the names of the ops are far longer than the file");
            room = room.checked_sub(dialect.len() + short.len()).ok_or_else(too_long)?;
            let full = if short.is_empty() { dialect.to_vec() } else { [dialect, b".", short].concat() };
            let info = ctx.op_info(ctx.op_name(full));
            if !info.is_registered() {
                ctx.admit_unregistered(info, allow_unregistered).map_err(|refusal| match was_registered {
                    true => cursor.fault(format_args!(
                        "{refusal}, and --delegate-to=PROGRAM hands the file to a program that knows them"
                    )),
                    false => cursor.fault(refusal),
                })?;
            }
            let prop_names = info.props().iter().map(|prop| ctx.ident(&*prop.name)).collect();
            names.push(Name { info, was_registered, fields: fields(info, file.version), prop_names });
        }
    }
    Ok(names)
}

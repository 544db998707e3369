//! Loads dialects from what `llvm-tblgen --dump-json` prints for their ODS files.
//!
//! What only C++ defines is treated conservatively: an op whose syntax needs C++ keeps the generic form, a
//! constraint that is not understood accepts everything, and an op whose effects are not listed may have any.
//!
//! ```no_run
//! let ctx = isopass_ir::Context::new();
//! for dialect in isopass_ods::load(&ctx, &std::fs::read("IndexOps.json")?)? {
//!     eprintln!("{dialect}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attributes;
mod classes;
mod cpp;
mod enums;
mod op;
mod predicates;
mod records;
mod structured;
mod summary;
mod types;

use std::collections::BTreeMap;
use std::fmt;

use isopass_ir::Context;
use isopass_ir::def::{Dialect, RegisterError};

use classes::Classes;
use records::{Record, Records};
pub use summary::{Loaded, LoadedDialect, LoadedOp, Syntax};

/// Registers every dialect of the JSON text, and says what became of the ops of each that has some.
///
/// An op that `ctx` has already keeps its definition. After an error, `ctx` may have a part of the file.
pub fn load(ctx: &Context, json: &[u8]) -> Result<Vec<LoadedDialect>, LoadError> {
    let records = Records::parse(json)?;
    let mut by_dialect = BTreeMap::<&str, Vec<Record<'_>>>::new();
    for op in records.instances("Op") {
        by_dialect.entry(op.needed("opDialect")?.needed_text("name")?).or_default().push(op);
    }
    if by_dialect.is_empty() && records.instances("AttrOrTypeDef").next().is_none() {
        return Err(LoadError("it defines no op, type or attribute; dump the .td file with the ops".into()));
    }
    // The ops' defaults and types are checked against these.
    for record in records.instances("Dialect") {
        let name = record.needed_text("name")?;
        let new = enums::of_dialect(&records, name).filter(|(name, _)| ctx.enum_id(name).is_none());
        let dialect = Dialect::new(name.to_owned()).partial();
        let cases: Vec<_> = new.map(|(_, cases)| cases).collect();
        if ctx.dialect(name).is_none() || !cases.is_empty() {
            ctx.register(cases.into_iter().fold(dialect, Dialect::enumeration))?;
        }
    }
    let loader = Loader { ctx, classes: Classes::new(&records), predicates: Default::default() };
    loader.define_types_and_attrs(&records)?;
    let loaded = by_dialect.into_iter().map(|(name, ops)| loader.register(name, &ops));
    let mut loaded = loaded.collect::<Result<Vec<_>, _>>()?;
    loaded.iter_mut().for_each(|dialect| dialect.note_unusable_formats(ctx));
    Ok(loaded)
}

/// Turns records into definitions.
struct Loader<'a> {
    ctx: &'a Context,
    classes: Classes,
    predicates: predicates::Cache,
}

impl Loader<'_> {
    fn register(&self, name: &str, ops: &[Record<'_>]) -> Result<LoadedDialect, LoadError> {
        let mut dialect = Dialect::new(name.to_owned()).partial();
        let mut loaded = LoadedDialect { name: name.into(), ops: Vec::new(), known_ops: 0 };
        for &record in ops {
            let name = format!("{name}.{}", record.needed_text("opName")?);
            if self.ctx.find_op(&name).is_some() {
                loaded.known_ops += 1;
                continue;
            }
            let (def, summary) = self.op(name, record)?;
            dialect = dialect.op(def);
            loaded.ops.push(summary);
        }
        if !loaded.ops.is_empty() {
            self.ctx.register(dialect)?;
        }
        Ok(loaded)
    }
}

/// Why a text could not be loaded.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

impl From<RegisterError> for LoadError {
    fn from(error: RegisterError) -> Self {
        Self(error.to_string())
    }
}

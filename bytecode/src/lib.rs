//! MLIR bytecode. [`read()`] takes every version of the format, and [`write()`] makes any of them.
//!
//! ```
//! use isopass_ir::text::{PrintOptions, ReadOptions};
//! use isopass_ir::{Context, InOrder, text};
//!
//! let (ctx, options) = (Context::new(), ReadOptions::default());
//! let parsed = text::read(&ctx, b"module @m {}", &options, &InOrder).unwrap();
//! let mut bytes = Vec::new();
//! isopass_bytecode::write(&parsed.body, None, &Default::default(), &InOrder, &mut bytes).unwrap();
//! let again = isopass_bytecode::read(&ctx, &bytes, &options, &InOrder).unwrap().body;
//! assert_eq!(again.op_to_string(again.root(), &PrintOptions::default()), "module @m {\n}");
//! ```
//!
//! A file is a set of tables (strings, op names, attributes, types, properties and resources) and the ops, which
//! refer to the tables by index. `format`, `properties` and `dialects` hold what both directions must agree on.

mod dialects;
mod format;
mod properties;
mod read;
mod write;

pub use format::{NEWEST_VERSION, is_bytecode};
pub use read::read;
pub use write::{WriteError, WriteOptions, write};

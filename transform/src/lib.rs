//! The transform dialect and its interpreter: pipelines scripted in IR.
//!
//! A *script* is IR that drives changes to other IR, the [`Payload`]. Its values are *handles*: lists of
//! [`Item`]s. An op takes part in scripts when its record carries [`Semantics`], so an embedder adds one as it adds
//! any other op:
//!
//! ```
//! use isopass_ir::def::{Dialect, OpDef};
//! use isopass_transform::{Item, OP_HANDLE, Semantics};
//!
//! let last = OpDef::new("transform.my.last")
//!     .operand("target", OP_HANDLE)
//!     .result("last", OP_HANDLE)
//!     .format("$target attr-dict `:` functional-type(operands, results)")
//!     .extension(Semantics::reading(|cx| {
//!         let last = cx.ops(0).pop().ok_or_else(|| cx.silenceable("needs an op"))?;
//!         cx.set_result(0, [Item::Op(last)]);
//!         Ok(())
//!     }));
//! let ctx = isopass_ir::Context::new();
//! ctx.register(isopass_transform::dialect())?;
//! ctx.register(Dialect::new("transform").op(last))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dialect;
mod interpreter;
mod loops;
pub mod ops;
mod passes;

pub use dialect::{ANY_HANDLE, OP_HANDLE, PARAM, PatternSource, Semantics, VALUE_HANDLE, dialect, warnings};
pub use interpreter::{Item, Outcome, Payload, PayloadOp, PayloadValue, TransformCx, TransformError};
pub use passes::register;

/// The tag of the action that runs one op of a script.
pub const TRANSFORM_OP: isopass_runtime::Tag = isopass_runtime::Tag::new("transform-op");

//! The names of the builtin ops, and empty modules.

use super::{Body, OpSpec};
use crate::definition::OpKey;
use crate::{Context, Loc};

/// `builtin.module`
pub const MODULE: OpKey = OpKey::new("builtin.module");
/// `builtin.unrealized_conversion_cast`
pub const UNREALIZED_CAST: OpKey = OpKey::new("builtin.unrealized_conversion_cast");

impl Body {
    /// An empty module.
    pub fn module(ctx: &Context, loc: Loc) -> Self {
        let mut body = Self::new(ctx, &OpSpec::new(ctx.op_of(MODULE), loc), 1);
        body.add_block(body.region(body.root(), 0));
        body
    }
}

//! The shortcut for [flat](crate::def::flat) ops with the commonest scalar types.

use super::definition::fits_prop;
use crate::definition::flat::{POSITIONS, Signature};
use crate::{Block, Body, Op, Type};

/// Whether nothing is wrong with the op. If not, the general checks have the last word.
#[inline(always)]
pub(super) fn is_plainly_valid(body: &Body, op: Op, is_visible: impl Fn(Block, u64) -> bool) -> bool {
    let info = body.info(op);
    let Some((def, layout)) = info.def.as_ref().zip(info.layout(body.ctx())) else { return false };
    let Some(flat) = layout.flat.as_ref().filter(|flat| flat.is_simple) else { return false };
    let signature = body.signature(op, is_visible).filter(|signature| signature.operands == flat.operands);
    let Some(Signature { operands, ref types, has_one_type, prop }) = signature else { return false };
    if has_one_type & (prop == flat.usual_prop) & has_bit(flat.uniform, types[0]) {
        return true;
    }
    (0..POSITIONS).fold(true, |all, at| all & ((at > operands) | has_bit(flat.accepted[at], types[at])))
        && (def.props.is_empty() || fits_prop(body, def, layout, 0, prop))
        && flat
            .rules
            .iter()
            .all(|(at, source)| source.ty(body.ctx(), types, |_| prop) == Some(types[at % POSITIONS]))
        && def.verify.as_ref().is_none_or(|check| check(body, op).is_ok())
}

#[inline(always)]
fn has_bit(constant_types: u32, ty: Type) -> bool {
    constant_types.checked_shr(ty.0.index()).is_some_and(|bits| bits & 1 != 0)
}

//! `arith.constant` and `arith.select`.

use isopass_dialects::arith::{self, Constant, Select};
use isopass_dialects::memref;
use isopass_ir::{Op, Type};
use smallvec::smallvec;

use super::{Entry, entry};
use crate::bufferize::types::common_type;
use crate::bufferize::{BufferRewriter, Rewritten};

pub(super) const OPS: &[Entry] = &[
    entry(Constant::KEY, |_, _, op| op.gives_read_only(0), constant),
    entry(Select::KEY, |_, _, op| op.views_one_of(&[Select::TRUE_VALUE, Select::FALSE_VALUE], 0), select),
];

fn constant(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let (value, around) = (Constant::new(rewriter, op).value(), rewriter.around);
    let found = around.globals.find(rewriter, op, value, around.options);
    let (name, ty) = found.ok_or_else(|| rewriter.cannot("its shape is not static"))?;
    let name = rewriter.ctx().symbol_attr(name);
    Ok(smallvec![memref::GetGlobal::build(rewriter, name).result(ty).value()])
}

fn select(rewriter: &mut BufferRewriter<'_>, op: Op) -> Rewritten {
    let select = Select::new(rewriter, op);
    let (condition, buffers) = (select.condition(), [select.true_value(), select.false_value()]);
    if rewriter.ty(condition) != Type::I1 {
        return Err(
            rewriter.cannot("it selects each element by itself; run convert-elementwise-to-linalg first")
        );
    }
    let ty = common_type(rewriter.ctx(), buffers.iter().map(|&it| rewriter.ty(it))).expect("there are two");
    let (if_true, if_false) = (rewriter.cast(buffers[0], ty)?, rewriter.cast(buffers[1], ty)?);
    Ok(smallvec![arith::select(rewriter, condition, if_true, if_false)])
}

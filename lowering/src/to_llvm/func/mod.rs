//! The `func` dialect.

mod c_interface;
mod calls;
mod convention;
mod function;

use isopass_dialects::func;
use isopass_passes::conversion::ConversionPattern;

use super::LlvmTypes;

/// Has a function take and return each memref as one pointer.
const BARE_POINTERS: &str = "llvm.bareptr";
/// Has a function take further arguments, as `printf` does.
const VARIADIC: &str = "func.varargs";

pub(super) fn patterns(types: &LlvmTypes) -> Vec<ConversionPattern> {
    vec![
        types.pattern(func::Func::KEY, function::convert),
        types.pattern(func::Call::KEY, calls::convert_call),
        types.pattern(func::CallIndirect::KEY, calls::convert_indirect_call),
        types.pattern(func::Constant::KEY, calls::convert_constant),
        types.pattern(func::Return::KEY, calls::convert_return),
    ]
}

//! Which values cannot be poison. Branching on poison is undefined, so a condition must be known to be sound before
//! it is tested where the program would not have tested it. Arguments and loaded values may be poison.

use isopass_ir::def::{OpKey, Traits};
use isopass_ir::{Body, Op, Value};
use smallvec::SmallVec;

use crate::arith;
use crate::scf::For;
use crate::ub::is_poison;

/// How many values each search looks at before it gives up.
const MAX_SEARCHED: usize = 32;

/// The ops whose result is poison only if an operand is.
const TOTAL: [OpKey; 15] = [
    arith::ANDI,
    arith::CMPI,
    arith::EXTSI,
    arith::EXTUI,
    arith::INDEX_CAST,
    arith::INDEX_CASTUI,
    arith::MAXSI,
    arith::MAXUI,
    arith::MINSI,
    arith::MINUI,
    arith::ORI,
    arith::REMSI,
    arith::REMUI,
    arith::SELECT,
    arith::XORI,
];

type Values = SmallVec<[Value; 8]>;

/// Whether `value` is not poison, given that none of the `tested` values is.
///
/// If `x < 9` is tested then `x` is sound, for its poison would have reached the test. So `x + 1 > 0` is sound too.
/// `x << 70 > 0` is not, because a shift can make poison of its own.
pub(crate) fn is_sound_given(body: &Body, value: Value, tested: &[Value]) -> bool {
    let sound = with_their_sources(body, tested);
    let mut pending = Values::from_slice(&[value]);
    for _ in 0..MAX_SEARCHED {
        let Some(value) = pending.pop() else { return true };
        if sound.contains(&value) || is_always_sound(body, value) {
            continue;
        }
        match body.defining_op(value) {
            Some(op) if makes_no_poison(body, op) => pending.extend(body.operands(op)),
            _ => return false,
        }
    }
    false
}

/// Whether one of the operands that steer an op may be poison, were the op to run in front of the loop around it.
///
/// A pure op with no results steers nothing: it is dead code, whichever way it goes.
pub(crate) fn may_steer(body: &Body, op: Op, steering: &[Value]) -> bool {
    let around = body.parent_op(op).and_then(|parent| For::of(body, parent));
    let tested: Values = around.into_iter().flat_map(For::bounds).collect();
    !body.results(op).is_empty() && !steering.iter().all(|&value| is_sound_given(body, value, &tested))
}

/// The values, and those whose poison would have made one of them poison.
fn with_their_sources(body: &Body, values: &[Value]) -> Values {
    let mut all = Values::from_slice(values);
    for next in 0..MAX_SEARCHED {
        let Some(&value) = all.get(next) else { break };
        let Some(op) = body.defining_op(value) else { continue };
        if let Some(select) = arith::Select::of(body, op) {
            all.push(select.condition());
        } else if body.has_traits(op, Traits::ELEMENTWISE) && body.op_name(op).starts_with("arith.") {
            all.extend(body.operands(op));
        }
    }
    all
}

/// A constant, or the counter of a loop, which has just been tested.
fn is_always_sound(body: &Body, value: Value) -> bool {
    if let Some(constant) = body.constant(value) {
        return !is_poison(body.ctx(), constant);
    }
    let owner = body.value_block(value).and_then(|block| For::of(body, body.block_op(block)?));
    owner.is_some_and(|owner| owner.induction_variable() == value)
}

fn makes_no_poison(body: &Body, op: Op) -> bool {
    let is_among = |keys: &[OpKey]| keys.iter().any(|&key| body.is(op, key));
    if is_among(&[arith::ADDI, arith::MULI, arith::SUBI]) {
        arith::Overflowing::new(body, op).overflow_flags() == 0
    } else if let Some(truncate) = arith::TruncI::of(body, op) {
        truncate.overflow_flags() == 0
    } else if let Some(comparison) = arith::CmpF::of(body, op) {
        comparison.fastmath() == 0
    } else {
        is_among(&TOTAL)
    }
}

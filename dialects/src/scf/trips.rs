//! How often a counted loop runs.

use isopass_ir::num::Int;
use isopass_ir::{Body, Mixed, Value};
use smallvec::SmallVec;

use crate::arith;

/// What a counter runs through.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LoopRange {
    /// Its first value.
    pub lower: Mixed,
    /// What it stays below.
    pub upper: Mixed,
    /// What is added to it after each iteration.
    pub step: Mixed,
}

/// The range of each dimension of a loop.
pub type LoopRanges = SmallVec<[LoopRange; 4]>;

impl LoopRange {
    /// One range for each lower bound, upper bound and step.
    pub(super) fn zip<T: Into<Mixed>>([lower, upper, step]: [impl Iterator<Item = T>; 3]) -> LoopRanges {
        let range = |((lower, upper), step): ((T, T), T)| Self {
            lower: lower.into(),
            upper: upper.into(),
            step: step.into(),
        };
        lower.zip(upper).zip(step).map(range).collect()
    }

    /// The number of iterations with a signed counter, if it is known. It saturates at `u64::MAX`.
    ///
    /// A step that is not positive is undefined, and counts as no iteration.
    pub fn trip_count(self, body: &Body) -> Option<u64> {
        self.count(body, false)
    }

    pub(super) fn surely_runs(self, body: &Body) -> bool {
        self.trip_count(body).is_some_and(|trips| trips > 0)
    }

    pub(super) fn count(self, body: &Body, unsigned: bool) -> Option<u64> {
        let Self { lower, upper, step } = self;
        let constant = |bound| match bound {
            Mixed::Static(number) => Some(Int::from_i64(64, number)),
            Mixed::Dynamic(value) => arith::constant_int(body, value).cloned(),
        };
        let is_positive = |number: &Int| !number.is_zero() && (unsigned || !number.is_negative());
        let step = constant(step);
        if lower == upper || step.as_ref().is_some_and(|step| !is_positive(step)) {
            return Some(0);
        }
        // The distance is unsigned: from -100 to 100 in an `i8` it is 200, which needs all eight bits.
        let distance = match (constant(lower), constant(upper)) {
            (Some(lower), Some(upper)) => {
                let order = if unsigned { lower.ucmp(&upper) } else { lower.scmp(&upper) };
                order.is_lt().then(|| upper.sub(&lower))
            }
            (None, None) => {
                Some(offset(body, lower.value()?, upper.value()?, unsigned)?.clone()).filter(is_positive)
            }
            _ => return None,
        };
        let Some(distance) = distance else { return Some(0) };
        Some(distance.udiv_ceil(&step?)?.to_u64().unwrap_or(u64::MAX))
    }
}

/// The constant that is added to `lower` to give `upper`, if that sum cannot wrap.
fn offset(body: &Body, lower: Value, upper: Value, unsigned: bool) -> Option<&Int> {
    let sum = arith::AddI::defining(body, upper).filter(|sum| sum.lhs() == lower)?;
    let flag = if unsigned { arith::flags::NUW } else { arith::flags::NSW };
    arith::constant_int(body, sum.rhs()).filter(|_| sum.overflow_flags() & flag != 0)
}

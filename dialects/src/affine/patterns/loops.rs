//! The folds of `for` and `parallel`.

use isopass_ir::{Body, Fold, Folded, Value};
use smallvec::SmallVec;

use crate::affine::{Application, For, Parallel};

pub(in crate::affine) fn fold_for(this: For<'_>) -> Fold {
    if let Some(results) = known_results(this) {
        return Fold::Replace(results.into_iter().map(Folded::Value).collect());
    }
    let old = [this.lower_bound(), this.upper_bound()];
    let new = [simplify_bound(this.body, &old[0], true), simplify_bound(this.body, &old[1], false)];
    if new == old {
        return Fold::Unchanged;
    }
    Fold::update(move |body, op| {
        new[0].store_in(body, op, For::LOWER_BOUND_MAP, For::LOWER_BOUND_OPERANDS);
        new[1].store_in(body, op, For::UPPER_BOUND_MAP, For::UPPER_BOUND_OPERANDS);
    })
}

fn simplify_bound(body: &Body, bound: &Application, is_lower: bool) -> Application {
    match bound.constant_extreme(body, is_lower) {
        Some(number) => Application::of_entry(number.into()),
        None => bound.composed(body).canonical(body).without_outdone_results(body, is_lower).deduplicated(),
    }
}

/// The results of a loop that never runs, or whose block only yields.
fn known_results(this: For<'_>) -> Option<SmallVec<[Value; 4]>> {
    let (body, inits, trips) = (this.body, this.inits(), this.trip_count());
    if inits.is_empty() {
        return None;
    }
    if trips == Some(0) {
        return Some(inits.collect());
    }
    if body.block_len(this.block()) != 1 {
        return None;
    }
    let result = |(number, yielded): (usize, Value)| {
        if this.iter_args()[number] == yielded {
            return inits.get(number);
        }
        if body.value_block(yielded) != Some(this.block()) {
            return trips.map(|_| yielded);
        }
        let swapped = this.iter_args().iter().position(|&argument| argument == yielded)?;
        inits.get(swapped).filter(|_| trips == Some(1))
    };
    body.operands(this.terminator()).enumerate().map(result).collect()
}

pub(in crate::affine) fn fold_parallel(this: Parallel<'_>) -> Fold {
    let old = this.all_bounds();
    let new = old.each_ref().map(|bounds| bounds.composed(this.body));
    if new == old {
        return Fold::Unchanged;
    }
    Fold::update(move |body, op| {
        let [lower, upper] = new;
        body.set(op, Parallel::LOWER_BOUNDS_MAP, &lower.map);
        body.set(op, Parallel::UPPER_BOUNDS_MAP, &upper.map);
        body.set_operands(op, &[&lower.operands[..], &upper.operands[..]].concat());
    })
}

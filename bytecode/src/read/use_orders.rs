//! The order of each value's uses, on which the order of some passes' work depends.
//!
//! Usually the last use in the file is the first in the list. For any other order the file gives each use's place in
//! the list, from the last use to the first. With three uses `a`, `b`, `c`, the list `b, a, c` is stored as `2, 0, 1`.

use std::cmp::Reverse;

use isopass_ir::{Use, Value};

use super::cursor::{Cursor, Outcome};
use super::regions::BodyReader;

pub(super) enum UseOrder<'a> {
    /// The value got some of its uses late.
    Usual(Value),
    /// The cursor is at the stored places.
    Stored(Value, Cursor<'a>),
}

impl BodyReader<'_, '_> {
    /// Notes the orders of some of the `count` values that were defined last.
    #[inline(never)]
    pub(super) fn read_use_orders(&mut self, count: usize) -> Outcome<()> {
        for _ in 0..if count > 1 { self.input.cursor.count()? } else { 1 } {
            let number = if count > 1 { self.input.cursor.number()? } else { 0 };
            let value = self.newest_values(count)[self.input.cursor.check_index(number, count, "value")?];
            self.use_orders.extend(value.map(|value| UseOrder::Stored(value, self.input.cursor)));
            for _ in 0..self.input.cursor.flagged()?.0 {
                self.input.cursor.number()?;
            }
        }
        Ok(())
    }

    pub(super) fn restore_use_orders(&mut self) -> Outcome<()> {
        let mut orders = std::mem::take(&mut self.use_orders);
        let value_of = |order: &UseOrder<'_>| match *order {
            UseOrder::Usual(value) | UseOrder::Stored(value, _) => value,
        };
        orders.sort_by_key(|order| (value_of(order).index(), matches!(order, UseOrder::Usual(_))));
        orders.dedup_by_key(|order| value_of(order));
        for order in orders {
            let value = value_of(&order);
            let mut uses: Vec<Use> = self.body.uses(value).collect();
            if uses.len() < 2 {
                continue;
            }
            // No op has been erased, so their indices are in the order of the file.
            uses.sort_unstable_by_key(|it| Reverse((it.op.index(), it.index)));
            if let UseOrder::Stored(_, places) = order {
                uses = permuted(&uses, places)?;
            }
            let stand_in = self.stand_in();
            for &Use { op, index } in uses.iter().rev() {
                self.body.set_operand(op, index, stand_in);
                self.body.set_operand(op, index, value);
            }
        }
        Ok(())
    }
}

/// If few uses are out of place, only those are stored, as pairs of a place and the number of a use.
fn permuted(uses: &[Use], mut cursor: Cursor<'_>) -> Outcome<Vec<Use>> {
    let (start, (count, has_pairs)) = (cursor, cursor.flagged()?);
    let mut number = || cursor.number().and_then(|number| cursor.check_index(number, uses.len(), "use"));
    let mut places: Vec<usize> = (0..uses.len()).collect();
    if has_pairs && count % 2 == 0 {
        for _ in 0..count / 2 {
            let (place, which) = (number()?, number()?);
            places[which] = place;
        }
    } else if !has_pairs && count == uses.len() as u64 {
        places.iter_mut().try_for_each(|place| number().map(|stored| *place = stored))?;
    } else {
        places.clear();
    }
    let mut list = vec![None; uses.len()];
    places.into_iter().zip(uses).for_each(|(place, &it)| list[place] = Some(it));
    list.into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| start.fault("this is not an order of the value's uses"))
}

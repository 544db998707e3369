//! Choosing the parts of a slot.
//!
//! Values that overlap share a part. What lies between those parts is kept only where a copy reads it, padding
//! included, and is cut wherever a copy or a fill starts or ends.
//!
//! ```text
//! values      [i32 ]      [i64       ]
//!                         [i32 ]
//! copied out  [          ]
//! filled      [                                  ]
//! parts       [i32 ][    ][i64       ]
//! ```

use std::cmp::Reverse;
use std::ops::Range;

use isopass_ir::Type;

use super::touches::{Kind, Touch};

/// A range, and the type of a value that covers all of it.
type Part = (Range<u64>, Option<Type>);

/// The parts, in order.
pub(super) fn partition(touches: &[Touch]) -> Vec<Part> {
    let mut parts = parts_of_values(touches);
    // At each place, how the numbers of the copies that read and of the parts so far change.
    let mut bounds: Vec<(u64, i32, i32)> = Vec::new();
    for touch in touches {
        if let Kind::Bulk { reads } = touch.kind {
            bounds.extend([(touch.range.start, reads.into(), 0), (touch.range.end, -i32::from(reads), 0)]);
        }
    }
    bounds.extend(parts.iter().flat_map(|(range, _)| [(range.start, 0, 1), (range.end, 0, -1)]));
    bounds.sort_unstable();
    let (mut previous, mut readers, mut owners) = (0, 0, 0);
    for (place, more_readers, more_owners) in bounds {
        if previous < place && readers > 0 && owners == 0 {
            parts.push((previous..place, None));
        }
        (previous, readers, owners) = (place, readers + more_readers, owners + more_owners);
    }
    parts.sort_by_key(|(range, _)| range.start);
    parts
}

fn parts_of_values(touches: &[Touch]) -> Vec<Part> {
    let value = |touch: &Touch| match touch.kind {
        Kind::Value(ty) => Some((touch.range.clone(), Some(ty))),
        _ => None,
    };
    let mut parts: Vec<Part> = touches.iter().filter_map(value).collect();
    parts.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    parts.dedup_by(|(next, _), (range, ty)| {
        let overlaps = next.start < range.end;
        if overlaps && next.end > range.end {
            (range.end, *ty) = (next.end, None);
        }
        overlaps
    });
    parts
}

/// Those of the ordered parts that have something in common with a range.
pub(super) fn overlapping<'p, P>(
    parts: &'p [P],
    range_of: impl Fn(&P) -> &Range<u64>,
    range: &Range<u64>,
) -> &'p [P] {
    let rest = &parts[parts.partition_point(|part| range_of(part).end <= range.start)..];
    &rest[..rest.partition_point(|part| range_of(part).start < range.end)]
}

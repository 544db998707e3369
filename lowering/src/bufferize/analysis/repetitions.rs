//! How far loops prolong a read.

use super::Position;

/// How many overlapping loops are followed one by one, before all later ones are taken to overlap.
const MAX_OVERLAPS: usize = 8;

/// The stretches of positions that may run again.
pub(super) struct Repetitions {
    /// Sorted.
    starts: Vec<Position>,
    /// A tree of maxima, whose leaves are the ends that belong to `starts`. Node `n` is over `2n` and `2n + 1`.
    ends: Vec<Position>,
}

impl Repetitions {
    pub(super) fn new(stretches: &[(Position, Position)]) -> Self {
        let mut sorted = stretches.to_vec();
        sorted.sort_unstable();
        let mut ends = vec![0; sorted.len()];
        ends.extend(sorted.iter().map(|&(_, end)| end));
        (1..sorted.len()).rev().for_each(|node| ends[node] = ends[2 * node].max(ends[2 * node + 1]));
        Self { starts: sorted.iter().map(|&(start, _)| start).collect(), ends }
    }

    /// The last position from which control may come back to `used` without passing `defined`.
    pub(super) fn last_position(&self, defined: Position, used: Position) -> Position {
        let first = self.starts.partition_point(|&start| start <= defined);
        // An op uses its operands before its regions start to repeat.
        let mut last = used;
        for _ in 0..MAX_OVERLAPS {
            match self.latest_end(first, self.starts.partition_point(|&start| start < last)) {
                end if end > last => last = end,
                _ => return last,
            }
        }
        last.max(self.latest_end(first, self.starts.len()))
    }

    fn latest_end(&self, first: usize, limit: usize) -> Position {
        let (mut low, mut high, mut latest) = (first + self.starts.len(), limit + self.starts.len(), 0);
        while low < high {
            if low % 2 == 1 {
                latest = latest.max(self.ends[low]);
            }
            if high % 2 == 1 {
                latest = latest.max(self.ends[high - 1]);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
        latest
    }
}

#[cfg(test)]
mod tests {
    use super::Repetitions;

    #[test]
    fn a_read_lasts_to_the_end_of_the_outermost_loop_that_lacks_its_value() {
        let loops = Repetitions::new(&[(4, 8), (2, 20), (10, 14), (30, 40), (35, 50)]);
        assert_eq!([1, 3, 11].map(|defined| loops.last_position(defined, 12)), [20, 14, 12]);
        assert_eq!(loops.last_position(3, 10), 10, "the operand of a loop is outside it");
        assert_eq!(loops.last_position(25, 32), 50, "loops of branches may overlap");
    }
}

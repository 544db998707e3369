//! Numbers as bytes.

/// Appends what the reader's cursor takes.
pub(super) trait Put {
    /// A number of one to nine bytes. The low zeros of the first count those that follow.
    fn number(&mut self, value: u64);

    fn index(&mut self, value: usize) {
        self.number(value as u64);
    }

    fn flagged(&mut self, value: usize, flag: bool) {
        self.number((value as u64) << 1 | u64::from(flag));
    }

    /// A number with its sign in the lowest bit.
    fn signed(&mut self, value: i64) {
        self.number((value << 1 ^ value >> 63).cast_unsigned());
    }
}

impl Put for Vec<u8> {
    #[inline(always)]
    fn number(&mut self, value: u64) {
        match number_size(value) {
            1 => self.push((value << 1 | 1) as u8),
            9 => {
                self.push(0);
                self.extend_from_slice(&value.to_le_bytes());
            }
            size => {
                // A copy of a fixed size is one store.
                let end = self.len() + size;
                self.extend_from_slice(&((value << 1 | 1) << (size - 1)).to_le_bytes());
                self.truncate(end);
            }
        }
    }
}

#[inline(always)]
pub(super) fn number_size(value: u64) -> usize {
    if value < 1 << 7 { 1 } else { (value.ilog2() as usize / 7 + 1).min(9) }
}

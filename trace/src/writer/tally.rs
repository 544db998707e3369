//! Adds up the attempts in one pass run, and writes `args.rewrites`.

use std::collections::BTreeMap;

use crate::Totals;
use crate::json::Json;

/// By rewrite id.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<u32, Totals>);

impl Tally {
    /// One attempt whose result is unknown makes the rewrite's hits unknown.
    pub(super) fn add_attempt(&mut self, rewrite: u32, nanos: u64, is_hit: Option<bool>) {
        let totals = self.0.entry(rewrite).or_insert(Totals { hits: Some(0), ..Totals::default() });
        totals.attempts += 1;
        totals.hits = totals.hits.zip(is_hit).map(|(hits, is_hit)| hits + u64::from(is_hit));
        totals.nanos += nanos;
        totals.miss_nanos += if is_hit == Some(false) { nanos } else { 0 };
    }

    pub(super) fn write(&self, text: &mut Vec<u8>) {
        for (&rewrite, &totals) in &self.0 {
            write_totals(text, rewrite, totals);
        }
    }
}

/// Writes `ID:ATTEMPTS:HITS:NANOSECONDS:MISS_NANOSECONDS,`.
#[inline(always)]
pub(super) fn write_totals(text: &mut Vec<u8>, rewrite: u32, totals: Totals) {
    text.unsigned_then(rewrite.into(), b':').unsigned_then(totals.attempts, b':');
    match totals.hits {
        Some(hits) => {
            text.unsigned_then(hits, b':').unsigned_then(totals.nanos, b':');
            text.unsigned_then(totals.miss_nanos, b',')
        }
        None => text.raw(":").unsigned_then(totals.nanos, b':').raw(","),
    };
}

//! Reads `args.rewrites`: `ID:ATTEMPTS:HITS:NANOSECONDS:MISS_NANOSECONDS` for each pattern, joined by commas.

/// One pattern's totals in one pass run. A field that the compiler did not tell is empty, and `None` here.
#[derive(Clone, Copy)]
pub(crate) struct RewriteTotal {
    pub id: u64,
    pub attempts: u64,
    pub hits: Option<u64>,
    pub time: Option<u64>,
    pub miss_time: Option<u64>,
}

/// The entries of `text`. A malformed one is `None`, and what follows it means nothing.
pub(crate) fn entries(text: &[u8]) -> impl Iterator<Item = Option<RewriteTotal>> {
    let mut bytes = text.iter();
    std::iter::from_fn(move || (bytes.len() > 0).then(|| entry(&mut bytes)))
}

#[inline]
fn entry(bytes: &mut std::slice::Iter<'_, u8>) -> Option<RewriteTotal> {
    let mut fields = [None::<u64>; 5];
    for (field, separator) in fields.iter_mut().zip(*b"::::,") {
        let end = loop {
            match bytes.next() {
                Some(digit @ b'0'..=b'9') => {
                    *field = Some(field.unwrap_or(0).checked_mul(10)?.checked_add((digit - b'0').into())?);
                }
                end => break end.copied().unwrap_or(b','),
            }
        };
        (end == separator).then_some(())?;
    }
    let [id, attempts, hits, time, miss_time] = fields;
    Some(RewriteTotal { id: id?, attempts: attempts?, hits, time, miss_time })
}

//! What callers say about a span. Text should be UTF-8; other bytes become U+FFFD in the file.

/// How a span begins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SpanStart<'a> {
    /// Its kind, such as `pass-execution`.
    pub tag: &'a [u8],
    /// The name of the pass, the pattern and so on. It is quickest if its address is the same each time.
    pub name: &'a [u8],
    /// Whether it acts on the subject that its lane was [last given](crate::Lane::set_subject).
    pub has_subject: bool,
    /// Whether it runs a nested pipeline over all its anchors.
    pub is_nested_pipeline: bool,
    /// Whether it is an attempt at a rewrite, to be added to the totals of the pass around it. It is then a span in
    /// the file only at [`Detail::All`](crate::Detail::All), or if it never ends.
    pub is_attempt: bool,
}

impl<'a> SpanStart<'a> {
    /// A plain span with this tag and name.
    #[inline]
    pub fn new(tag: &'a [u8], name: &'a [u8]) -> Self {
        Self { tag, name, has_subject: false, is_nested_pipeline: false, is_attempt: false }
    }
}

/// What a span acts on. Empty text is left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpanSubject<'a> {
    /// The op's name.
    pub op: &'a [u8],
    /// Its nearest symbol, without the `@`.
    pub symbol: &'a [u8],
    /// Where it is.
    pub position: Option<Position<'a>>,
}

/// A place in a source file.
#[derive(Clone, Copy, Debug)]
pub struct Position<'a> {
    /// The file's name.
    pub file: &'a [u8],
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// A member of a span's `args`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value<'a> {
    /// A string.
    Text(&'a [u8]),
    /// A signed integer.
    Integer(i64),
    /// An unsigned integer.
    Unsigned(u64),
    /// A number, or `null` if it is not finite.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// A string `file:line:column`.
    Position(Position<'a>),
}

/// What one rewrite cost during one run of a pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// How often it was tried.
    pub attempts: u64,
    /// How often it applied, if that is known.
    pub hits: Option<u64>,
    /// The time of all attempts.
    pub nanos: u64,
    /// The time of the attempts that missed. It counts only if the hits are known.
    pub miss_nanos: u64,
}

/// How a span ends.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Ending {
    /// Whether the pass changed the IR or the rewrite hit, if that is known.
    pub changed: Option<bool>,
    /// Whether the work failed.
    pub failed: bool,
    /// Whether the work was cut off, as by the death of its process.
    pub is_unfinished: bool,
}

//! Tables of typed values, which every output format is made from.

use std::sync::Arc;

/// Rows under named columns.
#[derive(Clone, Debug)]
pub struct Table {
    name: &'static str,
    title: &'static str,
    columns: &'static [Column],
    cells: Vec<Value>,
    omitted: usize,
}

/// The name and meaning of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// The key in JSON and CSV. The name of a time ends in `_ns`.
    pub name: &'static str,
    /// What its values measure.
    pub unit: Unit,
}

/// What a column's values measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A name.
    Text,
    /// A count, or another plain number.
    Number,
    /// A time in nanoseconds.
    Nanoseconds,
    /// A part of a whole: 0.25 is 25%.
    Share,
    /// A relative change: 0.25 is 25% more.
    Change,
    /// A multiple: 2.0 is twice as much.
    Factor,
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// The trace does not say.
    Unknown,
    /// A name.
    Text(Arc<str>),
    /// A count or a time.
    Integer(u64),
    /// A finite number.
    Float(f64),
}

impl Table {
    /// The key in JSON and CSV, such as `passes`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The heading for people.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The columns, in the order of each row's values.
    pub fn columns(&self) -> &[Column] {
        self.columns
    }

    /// The rows, each with one value for each column.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, Value> {
        self.cells.chunks_exact(self.columns.len())
    }

    /// How many further rows were left out by a limit.
    pub fn omitted(&self) -> usize {
        self.omitted
    }

    pub(crate) fn new<const N: usize>(
        name: &'static str,
        title: &'static str,
        columns: &'static [Column; N],
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Table {
        Table { name, title, columns, cells: rows.into_iter().flatten().collect(), omitted: 0 }
    }

    /// Notes that the whole table has `rows` rows.
    pub(crate) fn out_of(mut self, rows: usize) -> Table {
        self.omitted = rows - self.rows().len();
        self
    }

    pub(crate) fn truncate(&mut self, rows: usize) {
        self.omitted += self.rows().len().saturating_sub(rows);
        self.cells.truncate(rows.saturating_mul(self.columns.len()));
    }
}

/// A constant array of columns, written `name: Unit, ...`.
macro_rules! columns {
    ($($name:ident: $unit:ident),* $(,)?) => {
        &[$($crate::Column { name: stringify!($name), unit: $crate::Unit::$unit }),*]
    };
}

/// An array of cells, from anything that converts to one.
macro_rules! row {
    ($($value:expr),* $(,)?) => { [$($crate::Value::from($value)),*] };
}

pub(crate) use {columns, row};

impl From<u64> for Value {
    fn from(value: u64) -> Value {
        Value::Integer(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Value {
        if value.is_finite() { Value::Float(value) } else { Value::Unknown }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.into())
    }
}

impl From<&Arc<str>> for Value {
    fn from(text: &Arc<str>) -> Value {
        Value::Text(text.clone())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Unknown, Into::into)
    }
}

/// `part / whole`, which is not finite, and so an unknown cell, if `whole` is zero.
pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole as f64
}

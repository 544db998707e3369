//! Enumerations.

use std::borrow::Cow;

/// The named values of an enumeration or a set of flags.
#[derive(Clone, Debug)]
pub struct EnumDef {
    pub(crate) name: Cow<'static, str>,
    pub(crate) cases: Vec<(Cow<'static, str>, u64)>,
    /// What is printed between flags; `None` if the cases do not combine.
    pub(crate) separator: Option<&'static str>,
    pub(crate) bare: bool,
}

impl EnumDef {
    /// An enumeration. `name` is what follows `#` if it is a dialect's attribute, such as `arith.fastmath`.
    pub fn new<C: Into<Cow<'static, str>>>(
        name: impl Into<Cow<'static, str>>,
        cases: impl IntoIterator<Item = (C, u64)>,
    ) -> Self {
        let cases = cases.into_iter().map(|(case, value)| (case.into(), value)).collect();
        Self { name: name.into(), cases, separator: None, bare: false }
    }

    /// Makes the cases flags, printed with `separator` between them. A case with several bits names a group.
    #[must_use]
    pub fn flags(mut self, separator: &'static str) -> Self {
        self.separator = Some(separator);
        self
    }

    /// Writes the cases with no brackets or quotes around them, as in `#index<cmp_predicate eq>`.
    #[must_use]
    pub fn bare(mut self) -> Self {
        self.bare = true;
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What is printed between its cases, if they are flags.
    pub fn separator(&self) -> Option<&'static str> {
        self.separator
    }

    /// The value of a case.
    #[inline]
    pub fn value_of(&self, case: &[u8]) -> Option<u64> {
        self.cases.iter().find(|(name, _)| name.as_bytes() == case).map(|(_, value)| *value)
    }

    /// The case with exactly this value.
    #[inline]
    pub fn case_of(&self, value: u64) -> Option<&str> {
        self.cases.iter().find(|(_, known)| *known == value).map(|(name, _)| &**name)
    }

    /// Whether the value is a case, or is made of the flags.
    #[inline]
    pub fn holds(&self, value: u64) -> bool {
        match self.separator {
            None => self.case_of(value).is_some(),
            Some(_) => self.cases.iter().fold(value, |rest, (_, flags)| rest & !flags) == 0,
        }
    }

    /// The names and values of the cases.
    pub fn cases(&self) -> impl Iterator<Item = (&str, u64)> {
        self.cases.iter().map(|(name, value)| (&**name, *value))
    }

    /// The cases, for a message.
    pub(crate) fn describe(&self) -> String {
        self.cases.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(", ")
    }
}

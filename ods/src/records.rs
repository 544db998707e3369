//! TableGen's records, as `--dump-json` prints them: one object, in which records refer to each other by name.

use serde_json::{Map, Value};

use crate::LoadError;

const VERSION: u64 = 1;

pub(crate) struct Records(Map<String, Value>);

#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) name: &'a str,
    fields: &'a Value,
    all: &'a Records,
}

/// A parameter of a type or an attribute. It has a record unless only its C++ type is given.
pub(crate) struct Parameter<'a> {
    pub(crate) name: &'a str,
    pub(crate) cpp_type: &'a str,
    record: Option<Record<'a>>,
}

impl<'a> Parameter<'a> {
    pub(crate) fn is(&self, class: &str) -> bool {
        self.record.is_some_and(|record| record.is(class))
    }

    pub(crate) fn text(&self, field: &str) -> &'a str {
        self.record.map_or("", |record| record.text(field))
    }
}

impl Records {
    pub(crate) fn parse(json: &[u8]) -> Result<Self, LoadError> {
        const ADVICE: &str = "it must be what `llvm-tblgen --dump-json` prints";
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let top = serde_json::from_slice(json).map_err(|error| match error.is_eof() {
            true => LoadError(format!("its JSON is cut short ({error})")),
            false => LoadError(format!("it is not JSON in UTF-8 ({error}); {ADVICE}")),
        })?;
        let Value::Object(top) = top else { return Err(LoadError(format!("it holds no records; {ADVICE}"))) };
        match top.get("!tablegen_json_version") {
            Some(version) if *version == VERSION => Ok(Self(top)),
            Some(version) => {
                Err(LoadError(format!("its format has version {version}; only {VERSION} is read")))
            }
            None => Err(LoadError(format!("it has no '!tablegen_json_version'; {ADVICE}"))),
        }
    }

    /// The records of a class, in the order of their names.
    pub(crate) fn instances<'a>(&'a self, class: &'a str) -> impl Iterator<Item = Record<'a>> {
        self.0
            .iter()
            .map(|(name, fields)| Record { name, fields, all: self })
            .filter(|record| record.is(class))
    }

    fn referred_to(&self, reference: &Value) -> Option<Record<'_>> {
        let (name, fields) = self.0.get_key_value(reference["def"].as_str()?)?;
        fields.is_object().then_some(Record { name, fields, all: self })
    }
}

impl<'a> Record<'a> {
    pub(crate) fn is(self, class: &str) -> bool {
        self.fields["!superclasses"].as_array().is_some_and(|all| all.iter().any(|known| known == class))
    }

    /// A field's text, trimmed, or nothing if it is unset.
    pub(crate) fn text(self, field: &str) -> &'a str {
        self.raw_text(field).trim()
    }

    pub(crate) fn raw_text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or_default()
    }

    pub(crate) fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.fields[field].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn number(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub(crate) fn flag(self, field: &str) -> bool {
        self.number(field) == Some(1)
    }

    pub(crate) fn record(self, field: &str) -> Option<Self> {
        self.all.referred_to(&self.fields[field])
    }

    /// This record, then the one in its `field`, and so on.
    pub(crate) fn chain(self, field: &'static str) -> impl Iterator<Item = Self> {
        const LONGEST: usize = 64;
        std::iter::successors(Some(self), move |record| record.record(field)).take(LONGEST)
    }

    pub(crate) fn needed(self, field: &str) -> Result<Self, LoadError> {
        self.record(field).ok_or_else(|| self.damaged(field))
    }

    pub(crate) fn needed_text(self, field: &str) -> Result<&'a str, LoadError> {
        self.fields[field].as_str().ok_or_else(|| self.damaged(field))
    }

    pub(crate) fn list(self, field: &str) -> Result<Vec<Self>, LoadError> {
        let all = self.fields[field].as_array();
        all.and_then(|all| all.iter().map(|item| self.all.referred_to(item)).collect())
            .ok_or_else(|| self.damaged(field))
    }

    /// The entries of a field such as `(ins I32:$a, F32)`, each with its name or "".
    pub(crate) fn dag(self, field: &str) -> Result<Vec<(Self, &'a str)>, LoadError> {
        let entry = |pair: &'a Value| Some((self.all.referred_to(&pair[0])?, pair[1].as_str().unwrap_or("")));
        let all = self.fields[field]["args"].as_array();
        all.and_then(|all| all.iter().map(entry).collect()).ok_or_else(|| self.damaged(field))
    }

    /// The parameters of a type or an attribute.
    pub(crate) fn parameters(self) -> Option<Vec<Parameter<'a>>> {
        let parameter = |pair: &'a Value| {
            let record = self.all.referred_to(&pair[0]);
            let cpp_type = pair[0].as_str().or(record.map(|record| record.text("cppType")))?;
            Some(Parameter { name: pair[1].as_str()?, cpp_type, record })
        };
        self.fields["parameters"]["args"].as_array().into_iter().flatten().map(parameter).collect()
    }

    /// Its `assemblyFormat` with no white space, for matching.
    pub(crate) fn dense_format(self) -> String {
        self.text("assemblyFormat").split_whitespace().collect()
    }

    pub(crate) fn damaged(self, field: &str) -> LoadError {
        LoadError(format!("the field '{field}' of the record '{}' is missing or damaged", self.name))
    }
}

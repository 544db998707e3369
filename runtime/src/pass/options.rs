//! Typed pass options, and their text.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::{PassDef, Text};
use crate::PipelineError;
use crate::pipeline::brackets::{split_outside, unwrap};

/// An option with values of type `T`. Declare it with [`PassDef::with_option`], and read it with
/// [`PassSetup::get`](crate::PassSetup::get).
pub struct PassOption<T> {
    name: Text,
    default: Text,
    help: Text,
    value: PhantomData<fn() -> T>,
}

impl<T: OptionValue> PassOption<T> {
    /// An option whose default is written as a pipeline would write it.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self {
            name: Cow::Borrowed(name),
            default: Cow::Borrowed(default),
            help: Cow::Borrowed(help),
            value: PhantomData,
        }
    }

    /// An option that is made at run time.
    pub fn named(name: String, default: String, help: String) -> Self {
        Self { name: name.into(), default: default.into(), help: help.into(), value: PhantomData }
    }

    pub(super) fn def(&self) -> OptionDef {
        let (name, default, help) = (self.name.clone(), self.default.clone(), self.help.clone());
        let normalize = |text: &str| Ok(T::parse(text)?.print());
        OptionDef { name, default, help, kind: T::KIND, is_list: T::IS_LIST, normalize }
    }
}

/// An option of any type, as `--list-passes` shows it.
#[derive(Clone, Debug)]
pub struct OptionDef {
    name: Text,
    default: Text,
    help: Text,
    kind: &'static str,
    is_list: bool,
    normalize: fn(&str) -> Result<Option<String>, String>,
}

impl OptionDef {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its default value.
    pub fn default_value(&self) -> &str {
        &self.default
    }

    /// What it does.
    pub fn help(&self) -> &str {
        &self.help
    }

    /// [What its values look like](OptionValue::KIND).
    pub fn kind(&self) -> &str {
        self.kind
    }
}

/// A type that options can have.
pub trait OptionValue: Sized {
    /// What values look like, such as `int` or `fast|small`.
    const KIND: &'static str;

    /// Whether values are items joined by commas. An option of such a type that is given twice gets the items of
    /// both; any other gets the last value.
    const IS_LIST: bool = false;

    /// Reads a value. Its outer quotes or braces are already gone, and an option with no `=` has empty text.
    ///
    /// # Errors
    /// What was expected instead, such as `an integer`.
    fn parse(text: &str) -> Result<Self, String>;

    /// Text that reads back as this value, or `None` to leave the option out.
    fn print(&self) -> Option<String>;
}

impl OptionValue for bool {
    const KIND: &'static str = "bool";

    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "" | "1" | "true" | "True" | "TRUE" => Ok(true),
            "0" | "false" | "False" | "FALSE" => Ok(false),
            _ => Err("true or false".into()),
        }
    }

    fn print(&self) -> Option<String> {
        Some(self.to_string())
    }
}

macro_rules! integer_options {
    ($($ty:ty),*) => {$(
        impl OptionValue for $ty {
            const KIND: &'static str = "int";

            fn parse(text: &str) -> Result<Self, String> {
                let value = integer(text).and_then(|value| value.try_into().ok());
                value.ok_or_else(|| format!("an integer from {} to {}", Self::MIN, Self::MAX))
            }

            fn print(&self) -> Option<String> {
                Some(self.to_string())
            }
        }
    )*};
}

integer_options!(i32, i64, u32, u64, usize);

/// Reads a number as LLVM's tools do: `0x1f`, `0b11`, `0o17` and `017` have other bases.
fn integer(text: &str) -> Option<i128> {
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(unsigned) => (-1, unsigned),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some(sign * i128::from(magnitude))
}

impl OptionValue for String {
    const KIND: &'static str = "string";

    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn print(&self) -> Option<String> {
        Some(protect(self, char::is_whitespace))
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    const KIND: &'static str = "list";
    const IS_LIST: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        let items =
            split_outside(text, |character| character == ',').map_err(|_| "closed brackets and quotes")?;
        items
            .into_iter()
            .map(|item| unwrap(item.trim()))
            .filter(|item| !item.is_empty())
            .map(T::parse)
            .collect()
    }

    fn print(&self) -> Option<String> {
        let item = |text: String| match split_outside(&text, |character| character == ',') {
            Ok(parts) if parts.len() > 1 => format!("{{{text}}}"),
            _ => text,
        };
        let items: Vec<_> = self.iter().filter_map(T::print).map(item).collect();
        (!items.is_empty()).then(|| format!("{{{}}}", items.join(",")))
    }
}

/// Wraps text that would not read back as one value.
fn protect(text: &str, is_separator: fn(char) -> bool) -> String {
    match split_outside(text, is_separator) {
        Ok(parts) if parts.len() == 1 && unwrap(text) == text => text.into(),
        Ok(_) => format!("{{{text}}}"),
        Err(_) if text.contains('"') => format!("'{text}'"),
        Err(_) => format!("\"{text}\""),
    }
}

/// The value of each of a pass's options, sorted by name.
pub(super) struct OptionValues(Vec<Setting>);

struct Setting {
    name: Text,
    given: String,
    printed: Option<String>,
}

impl OptionValues {
    pub(super) fn parse(def: &PassDef, text: &str) -> Result<Self, PipelineError> {
        let pass = def.name();
        let words = split_outside(text, char::is_whitespace).map_err(|_| {
            PipelineError::new(format!("the options of '{pass}' have an unmatched bracket or quote"))
        })?;
        let mut given: Vec<Vec<&str>> = vec![Vec::new(); def.options.len()];
        for word in words.into_iter().filter(|word| !word.is_empty()) {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            let Some(index) = def.options.iter().position(|option| option.name == name) else {
                let error = PipelineError::new(format!("pass '{pass}' has no option '{name}'"));
                return Err(error.suggesting(name, def.options.iter().map(OptionDef::name)));
            };
            given[index].push(unwrap(value));
        }
        let setting = |(option, values): (&OptionDef, Vec<&str>)| {
            let given = match values[..] {
                [] => option.default_value().to_owned(),
                [.., last] if !option.is_list => last.to_owned(),
                _ => values.join(","),
            };
            let printed = (option.normalize)(&given).map_err(|expected| {
                let name = option.name();
                PipelineError::new(format!(
                    "option '{name}' of '{pass}' must be {expected}, but is '{given}'"
                ))
            })?;
            Ok(Setting { name: option.name.clone(), given, printed })
        };
        def.options.iter().zip(given).map(setting).collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn get<T: OptionValue>(&self, option: &PassOption<T>) -> Result<T, PipelineError> {
        let setting = self.0.iter().find(|setting| setting.name == option.name);
        let value = setting.and_then(|setting| T::parse(&setting.given).ok());
        value.ok_or_else(|| {
            PipelineError::new(format!("option '{}' was not declared with this type", option.name))
        })
    }
}

impl fmt::Display for OptionValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, setting) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "{" } else { " " })?;
            if let Some(value) = &setting.printed {
                write!(f, "{}={value}", setting.name)?;
            }
        }
        f.write_str(if self.0.is_empty() { "" } else { "}" })
    }
}

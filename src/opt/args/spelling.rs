//! Respells a command line from the forms that LLVM's tools take to those that clap does.

use std::ffi::OsString;

use clap::{Arg, ArgAction};

use crate::opt::{Error, Tool};
use crate::runtime::PipelineError;

/// Flags that LLVM's tools have in place of `--help`.
const HELP_FLAGS: [&str; 4] = ["help", "help-hidden", "help-list", "help-list-hidden"];

/// A command line with its passes taken out.
#[derive(Default)]
pub(super) struct Respelled {
    /// The program's name and all other words, for clap.
    pub(super) words: Vec<OsString>,
    /// Each pass with its options. Under `--delegate-to`, every flag that is not declared counts as one.
    pub(super) passes: Vec<(String, String)>,
}

pub(super) fn respell(tool: &Tool, command: &clap::Command, words: &[OsString]) -> Result<Respelled, Error> {
    let delegates = words.iter().any(|word| {
        let text = word.to_string_lossy();
        name_and_value(&text).is_some_and(|(name, value)| name == "delegate-to" && value != Some(""))
    });
    let (mut respelled, mut words) = (Respelled::default(), words.iter().cloned());
    respelled.words.extend(words.next());
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let Some((name, value)) = name_and_value(&text) else {
            respelled.words.push(word);
            continue;
        };
        if text == "--" {
            respelled.words.push(word);
            respelled.words.extend(&mut words);
        } else if let Some(arg) = command.get_arguments().find(|arg| is_named(arg, name)) {
            let value = match value {
                Some(_) => Some(value_of(&word)),
                None if needs_value(arg) => words.next(),
                None => None,
            };
            respelled.add_flag(arg, value);
        } else if HELP_FLAGS.contains(&name) || name == "version" {
            respelled.words.push(if name == "version" { "--version" } else { "--help" }.into());
        } else if tool.passes.get(name).is_some() || (delegates && name.len() > 1) {
            respelled.passes.push((name.into(), value.unwrap_or_default().into()));
        } else if name.len() <= 1 {
            respelled.words.push(word);
        } else {
            let flags = command.get_arguments().filter_map(Arg::get_long).chain(["help", "version"]);
            let error = PipelineError::new(format!("there is no pass or flag named '{name}'"));
            let error = error.suggesting(name, tool.passes.iter().map(|pass| pass.name()).chain(flags));
            return Err(Error::unknown_pass(&error));
        }
    }
    Ok(respelled)
}

impl Respelled {
    fn add_flag(&mut self, arg: &Arg, value: Option<OsString>) {
        let flag = match arg.get_long() {
            Some(long) => format!("--{long}"),
            None => format!("-{}", arg.get_short().unwrap_or_default()),
        };
        let is_number = arg.get_value_names().is_some_and(|names| names == ["N"]);
        let value = match value {
            // To a switch, or a flag whose value may be left out, an empty value is the same as none.
            Some(value) if value.is_empty() && !needs_value(arg) => None,
            Some(value) if value.is_empty() && !is_number && is_off_when_empty(arg) => {
                if !matches!(arg.get_action(), ArgAction::Append) {
                    let start = format!("{flag}=");
                    self.words.retain(|earlier| !earlier.as_encoded_bytes().starts_with(start.as_bytes()));
                }
                return;
            }
            Some(value) if is_number => Some(value.to_str().and_then(in_decimal).map_or(value, Into::into)),
            value => value,
        };
        let mut word = OsString::from(flag);
        word.extend(value.into_iter().flat_map(|value| ["=".into(), value]));
        self.words.push(word);
    }
}

fn name_and_value(word: &str) -> Option<(&str, Option<&str>)> {
    let flag = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    Some(flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value))))
}

/// What follows the first `=`, which need not be UTF-8.
fn value_of(word: &OsString) -> OsString {
    let value = word.as_encoded_bytes().splitn(2, |&byte| byte == b'=').nth(1).unwrap_or_default();
    super::response_files::os_string(value.to_vec())
}

fn is_named(arg: &Arg, name: &str) -> bool {
    arg.get_long() == Some(name) || arg.get_short().is_some_and(|short| name.chars().eq([short]))
}

fn needs_value(arg: &Arg) -> bool {
    arg.get_num_args().is_none_or(|count| count.min_values() > 0)
}

/// Scripts write `--profile-actions-to=$TRACE`, and leave the variable empty to get no trace. An empty pipeline is
/// more likely a slip, which would give output that no pass has run on.
fn is_off_when_empty(arg: &Arg) -> bool {
    arg.get_default_values().is_empty() && arg.get_long() != Some("pass-pipeline")
}

/// Reads `0x10`, `0b11`, `0o17` and `017`.
fn in_decimal(text: &str) -> Option<String> {
    let (sign, magnitude) = text.strip_prefix('-').map_or(("", text), |magnitude| ("-", magnitude));
    let rest = magnitude.strip_prefix('0')?;
    let (radix, digits) = match rest.bytes().next()? {
        b'x' | b'X' => (16, &rest[1..]),
        b'b' | b'B' => (2, &rest[1..]),
        b'o' => (8, &rest[1..]),
        _ => (8, rest),
    };
    u64::from_str_radix(digits, radix).ok().map(|number| format!("{sign}{number}"))
}

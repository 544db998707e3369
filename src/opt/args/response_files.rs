//! `@file`, which stands for the words in that file, as in LLVM's tools.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use crate::opt::Error;

/// A file may name others, and so itself.
const MOST_FILES: usize = 1000;

/// The command with each `@file` replaced, and the files that were read. If there is no such file, the word stays.
pub(super) fn expand(command: &[OsString]) -> Result<(Vec<OsString>, Vec<PathBuf>), Error> {
    let (mut words, mut files) = (Vec::new(), Vec::new());
    let mut pending: Vec<OsString> = command.iter().rev().cloned().collect();
    words.extend(pending.pop());
    while let Some(word) = pending.pop() {
        let Some(name) = word.as_encoded_bytes().strip_prefix(b"@") else {
            words.push(word);
            continue;
        };
        let path = PathBuf::from(os_string(name.to_vec()));
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => words.push(word),
            Err(error) => return Err(Error::file("read", &path, &error)),
            Ok(_) if files.len() == MOST_FILES => {
                let problem = format!("more than {MOST_FILES} files of flags were read");
                return Err(Error::Message(format!("{problem}; does '{}' name itself?", path.display())));
            }
            Ok(bytes) => {
                pending.extend(split(&decode(bytes)).into_iter().rev().map(os_string));
                files.push(path);
            }
        }
    }
    Ok((words, files))
}

/// Drops a byte-order mark, and turns UTF-16 into UTF-8.
fn decode(bytes: Vec<u8>) -> Vec<u8> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match &bytes[..] {
        [0xEF, 0xBB, 0xBF, rest @ ..] => return rest.to_vec(),
        [0xFF, 0xFE, rest @ ..] => (u16::from_le_bytes, rest),
        [0xFE, 0xFF, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return bytes,
    };
    let units: Vec<u16> = rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
    String::from_utf16_lossy(&units).into_bytes()
}

/// Blanks part the words, and quotes keep blanks. Unlike in a shell, a backslash escapes the next byte inside any
/// quotes too, and `#` starts no comment.
fn split(text: &[u8]) -> Vec<Vec<u8>> {
    let (mut words, mut word, mut open_quote) = (Vec::new(), Vec::new(), None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, open_quote) {
            (b'\\', _) => word.push(bytes.next().unwrap_or(byte)),
            (b'"' | b'\'', None) => open_quote = Some(byte),
            (_, Some(quote)) if byte == quote => open_quote = None,
            (_, None) if byte.is_ascii_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(byte),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

pub(super) fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

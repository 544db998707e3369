//! Finds trace files and feeds their bytes to a decoder.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::decoder::{Decoder, Ending, EventSink};
use super::input::Input;
use crate::{Error, timing};

/// Small enough to stay in the second-level cache between the copy and the scan.
const CHUNK_BYTES: usize = 128 << 10;
/// How much of a file that is no trace is searched for timing reports.
const LONGEST_LOG: u64 = 256 << 20;
const TRACE_ENDINGS: [&str; 2] = [".json", ".json.gz"];
const LOG_ENDINGS: [&str; 2] = [".txt", ".log"];

/// Sends every event of `input` to `sink`. A timing report counts as the trace that shows its figures.
pub(crate) fn decode(input: &mut Input<'_>, sink: &mut impl EventSink) -> Result<Ending, Error> {
    let mut decoder = Decoder::default();
    let outcome = decode_events(&mut input.content()?, &mut decoder, sink);
    let error = match outcome {
        Err(error) if error.io_kind().is_none() && !decoder.saw_an_event() => error,
        outcome => return outcome,
    };
    let mut log = Vec::new();
    match input.content()?.take(LONGEST_LOG).read_to_end(&mut log) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error.into()),
        _ => {}
    }
    let Some(converted) = timing::to_trace(&String::from_utf8_lossy(&log)) else {
        return Err(error.for_no_trace());
    };
    let ending = decode_events(&mut converted.trace.as_bytes(), &mut Decoder::default(), sink)?;
    Ok(Ending { warning: converted.warning, ..ending })
}

fn decode_events(
    content: &mut dyn Read,
    decoder: &mut Decoder,
    sink: &mut impl EventSink,
) -> Result<Ending, Error> {
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match content.read(&mut chunk) {
            Ok(0) => break,
            Ok(length) => decoder.feed(&chunk[..length], sink)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            // A gzip stream that a crash cut short: the decoder sees the JSON end early, and warns.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(error.into()),
        }
    }
    decoder.finish(sink)
}

/// What was read from each trace, in path order.
pub(crate) struct Results<T> {
    pub each: Vec<T>,
    /// A note for each file of a folder that is no trace.
    pub skipped: Vec<String>,
}

/// Runs `read` on every trace that `paths` name, in parallel. The error is the first in path order.
pub(crate) fn read_each<T: Send>(
    paths: &[impl AsRef<Path>],
    read: impl Fn(&Path, &mut Input<'_>) -> Result<T, Error> + Sync,
) -> Result<Results<T>, Error> {
    if paths.is_empty() {
        return Err(Error::new("no trace was given"));
    }
    let groups = paths.iter().map(|path| files_of(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
    let read_one = |path: &PathBuf| with_file(path, |input| read(path, input));
    let outcomes: Vec<Vec<Result<T, Error>>> = match groups.as_slice() {
        [only] if only.len() == 1 => vec![vec![read_one(&only[0])]],
        _ => groups.par_iter().map(|files| files.par_iter().map(read_one).collect()).collect(),
    };
    let mut results = Results { each: Vec::new(), skipped: Vec::new() };
    for (path, outcomes) in paths.iter().map(AsRef::as_ref).zip(outcomes) {
        let (is_folder, read_before) = (path.is_dir(), results.each.len());
        for outcome in outcomes {
            match outcome {
                Ok(result) => results.each.push(result),
                Err(error) if is_folder && error.is_not_a_trace() => {
                    results.skipped.push(format!("skipped {error}"));
                }
                Err(error) => return Err(error),
            }
        }
        if results.each.len() == read_before {
            let message = "the folder holds no .json or .json.gz file that is a trace, and no timing report";
            return Err(Error::new(message).in_file(path));
        }
    }
    Ok(results)
}

pub(crate) fn with_file<T>(
    path: &Path,
    read: impl FnOnce(&mut Input<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let result = Input::open(path).map_err(Error::from).and_then(|mut input| read(&mut input));
    result.map_err(|error| error.in_file(path))
}

/// The files that `path` stands for, in name order. A folder's logs count only if it has no JSON, since a log
/// beside a trace is likely to be of the same run.
pub(crate) fn files_of(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for endings in [TRACE_ENDINGS, LOG_ENDINGS] {
        if files.is_empty() {
            collect(path, &endings, &mut files).map_err(|error| Error::from(error).in_file(path))?;
        }
    }
    files.sort();
    Ok(files)
}

fn collect(folder: &Path, endings: &[&str], files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), endings, files)?;
        } else if endings.iter().any(|ending| name.ends_with(ending)) && name != "compile_commands.json" {
            files.push(entry.path());
        }
    }
    Ok(())
}

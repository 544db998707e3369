//! Folds the trace of mlir-opt's `--profile-actions-to` into ours, for a program that cannot be recorded.
//!
//! mlir-opt writes one event on each line, and does not escape its descriptions, so they are read as text. They
//! name a pass by its C++ class; the pipeline that it dumped gives the names that users know.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Seek};
use std::time::Duration;

use super::process::Run;
use crate::observers::{Detail, ForeignSpan, SpanImporter};
use crate::runtime::Tag;

const ADAPTOR: &str = "OpToOpPassAdaptor";

struct LogLine {
    thread: usize,
    time: Duration,
    /// `None` ends the thread's innermost span.
    begins: Option<Action>,
}

struct Action {
    tag: String,
    name: String,
    anchor: Option<String>,
}

/// `own_name` is that of the pass span around the process, which the report should count only once.
pub(super) fn fold(importer: &SpanImporter, run: &Run, pipeline: &str, own_name: &str) -> io::Result<()> {
    let events = read(run, importer.detail() == Detail::All)?;
    let names = pass_names(&events, pipeline);
    let last = events.iter().map(|event| event.time).max().unwrap_or_default();
    let seen =
        run.first_event.zip(events.first()).map(|(at, first)| (at - run.start).saturating_sub(first.time));
    let length = run.end - run.start;
    let offset = seen.unwrap_or(length).min(length.saturating_sub(last));
    let mut import = importer.import();
    for LogLine { thread, time, begins } in &events {
        let at = run.start + (offset + *time).min(length);
        let Some(Action { tag, name, anchor }) = begins else {
            import.end(*thread, at);
            continue;
        };
        let mut span = ForeignSpan::new(tag, names.get(&**name).copied().unwrap_or(name));
        (span.op, span.is_nested_pipeline) = (anchor.as_deref(), name.ends_with(ADAPTOR));
        if span.is_nested_pipeline {
            span.name = "nested pipeline";
        } else if span.name == own_name {
            span.tag = "delegated-pass";
        }
        import.begin(*thread, at, span);
    }
    import.finish(run.end);
    Ok(())
}

fn read(run: &Run, every_tag: bool) -> io::Result<Vec<LogLine>> {
    let (mut file, mut threads, mut events) = (BufReader::new(&run.trace), Vec::new(), Vec::new());
    file.rewind()?;
    for line in file.split(b'\n') {
        let line = line?;
        events.extend(LogLine::parse(&String::from_utf8_lossy(&line), every_tag, &mut threads));
    }
    Ok(events)
}

impl LogLine {
    /// `threads` holds the ids that have been met.
    fn parse(line: &str, every_tag: bool, threads: &mut Vec<u64>) -> Option<Self> {
        let behind = |key: &str| Some(line.split_once(key)?.1);
        let number = |key| behind(key)?.split([',', '}']).next()?.parse::<u64>().ok();
        let tag =
            behind(r#""name": ""#)?.split('"').next().filter(|&tag| every_tag || tag == Tag::PASS.name())?;
        let (id, time) = (number(r#""tid": "#)?, Duration::from_micros(number(r#""ts": "#)?));
        let thread = threads.iter().position(|&known| known == id).unwrap_or_else(|| {
            threads.push(id);
            threads.len() - 1
        });
        let description =
            behind(r#""desc": ""#).unwrap_or_default().trim_end_matches(['"', '}', ',', ']', '\r']);
        let begins = behind(r#""ph": ""#)?.starts_with('B').then(|| Action::new(tag, description));
        Some(Self { thread, time, begins })
    }
}

impl Action {
    fn new(tag: &str, description: &str) -> Self {
        let pass =
            description.split_once("running `").and_then(|(_, rest)| rest.split_once("` on Operation `"));
        let pattern =
            description.split_once("pattern: ").map(|(_, name)| name).filter(|name| !name.is_empty());
        let name =
            pass.map(|(class, _)| class).or(pattern).unwrap_or(tag).replace("(anonymous namespace)::", "");
        Self { tag: tag.into(), name, anchor: pass.map(|(_, anchor)| anchor.trim_end_matches('`').into()) }
    }
}

/// On each kind of anchor, classes first appear in the order in which the pipeline first names their passes.
fn pass_names<'a>(events: &'a [LogLine], pipeline: &'a str) -> HashMap<&'a str, &'a str> {
    let (mut waiting, mut names) = (passes_of(pipeline), HashMap::new());
    // For each thread, whether each open span is a pass. What such a pass runs is not in the pipeline.
    let mut open = HashMap::<usize, Vec<bool>>::new();
    for event in events {
        let Some(action) = &event.begins else {
            open.entry(event.thread).or_default().pop();
            continue;
        };
        let is_pass = action.anchor.is_some() && !action.name.ends_with(ADAPTOR);
        let is_listed =
            [0, event.thread].iter().all(|it| open.get(it).is_none_or(|open| !open.contains(&true)));
        open.entry(event.thread).or_default().push(is_pass);
        if !is_pass || !is_listed || names.contains_key(&*action.name) {
            continue;
        }
        let fits = |anchor: &str| anchor == "any" || Some(anchor) == action.anchor.as_deref();
        if let Some(place) = waiting.iter().position(|(anchor, _)| fits(anchor)) {
            let name = waiting[place].1;
            // The nested passes before one on the top op have had their turn, and found no anchor.
            if event.thread == 0 && open[&0].len() == 1 {
                waiting.drain(..place);
            }
            waiting.retain(|(_, other)| *other != name);
            names.insert(&*action.name, name);
        }
    }
    names
}

/// The anchor and the name of each pass.
fn passes_of(pipeline: &str) -> Vec<(&str, &str)> {
    let (mut passes, mut anchors, mut braces) = (Vec::new(), Vec::new(), 0);
    for token in pipeline.split_inclusive(['(', ')', '{', '}', ',']) {
        let word = token.trim_end_matches(['(', ')', '{', '}', ',']).trim();
        if braces == 0 && token.ends_with('(') {
            anchors.push(word);
        } else if braces == 0 {
            passes.extend(anchors.last().map(|&anchor| (anchor, word)).filter(|_| !word.is_empty()));
            anchors.truncate(anchors.len().saturating_sub(token.ends_with(')').into()));
        }
        braces += i32::from(token.ends_with('{')) - i32::from(token.ends_with('}'));
    }
    passes
}

#[cfg(test)]
mod tests {
    #[test]
    fn passes_are_listed_with_their_anchors() {
        let found = super::passes_of("m(a{x=f(b,c) y={1}},f(b,c{}),d)");
        assert_eq!(found, [("m", "a"), ("f", "b"), ("f", "c"), ("m", "d")]);
    }
}

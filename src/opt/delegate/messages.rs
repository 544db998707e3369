//! What the program writes to its error stream.

use regex_lite::Regex;

use crate::ir::{Context, Diagnostic, Severity};
use crate::runtime::Message;

/// What mlir-opt says when it is asked for a trace.
const TRACE_NOTICE: &str = "ExecutionContext registered on the context\n";
const DUMP_START: &str = "Pass Manager with ";

/// The text without what only our own flags made it print, and the pipeline that it dumped, on one line. It prints
/// both for each part of the input.
pub(super) fn without_our_requests(text: &str) -> (String, Option<String>) {
    let (mut kept, mut pipeline) = (String::new(), None);
    let mut lines = text.split_inclusive('\n').filter(|&line| line != TRACE_NOTICE).peekable();
    while let Some(line) = lines.next() {
        if !line.starts_with(DUMP_START) {
            kept += line;
            continue;
        }
        let mut dump = String::new();
        for line in lines.by_ref() {
            dump += line.trim();
            // The pipeline ends with the first line that ends at no depth.
            if !line.starts_with(' ') && dump.ends_with(')') {
                break;
            }
        }
        while lines.next_if_eq(&"\n").is_some() {}
        pipeline = Some(dump);
    }
    (kept, pipeline)
}

/// The text as it is, or else as the diagnostics that it holds, so that they can be verified.
pub(super) fn to_forward(ctx: &Context, text: &str, as_diagnostics: bool) -> Vec<Message> {
    let found = if as_diagnostics { diagnostics(ctx, text) } else { Vec::new() };
    if found.is_empty() && !text.is_empty() {
        return vec![Message::Stderr(text.into())];
    }
    found.into_iter().map(Into::into).collect()
}

/// Whether the text has MLIR's complaint about an unknown pass, as a flag or in a pipeline.
pub(super) fn refuses_pass(text: &str, name: &str) -> bool {
    text.contains(&format!("Unknown command line argument '--{name}'"))
        || text.contains(&format!("Unknown command line argument '--{name}="))
        || text.contains(&format!("'{name}' does not refer to a registered pass"))
}

/// Whether the text has one of MLIR's complaints about an op in custom form that is not registered.
pub(super) fn refuses_custom_form(text: &str) -> bool {
    let is_unknown = |line: &str| line.contains("error: custom op '") && line.contains("' is unknown");
    text.contains("not found for custom op") || text.lines().any(is_unknown)
}

fn diagnostics(ctx: &Context, text: &str) -> Vec<Diagnostic> {
    let pattern = Regex::new(r"(?m)^(.+?):(\d{1,9}):(\d{1,9}): (error|warning|remark|note): (.*)$");
    let mut found = Vec::<Diagnostic>::new();
    for (_, [file, line, column, kind, message]) in
        pattern.expect("it is valid").captures_iter(text).map(|it| it.extract())
    {
        let loc = ctx.file_loc(ctx.ident(file), line.parse().unwrap_or(0), column.parse().unwrap_or(0));
        let next = match kind {
            "error" => Some(Diagnostic::error(loc, message)),
            "warning" => Some(Diagnostic::new(Severity::Warning, loc, message)),
            "remark" => Some(Diagnostic::new(Severity::Remark, loc, message)),
            _ => found.pop().map(|last| last.with_note(loc, message)),
        };
        found.extend(next);
    }
    found
}

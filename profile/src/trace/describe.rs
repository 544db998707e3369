//! What an event says about its span, apart from its thread and its times.

use super::event::{Args, RawEvent};
use super::names::{Name, Names};
use super::{Kind, Span, foreign, json};

/// Fills in a span of any tool but mlir-opt.
#[inline]
pub(super) fn describe(span: &mut Span<'_>, event: &RawEvent<'_>, names: &mut Names) {
    span.name = names.intern_json(event.name);
    span.category = names.intern_json(event.category);
    if event.category.is_empty() || foreign::is_clang_source(event) {
        foreign::describe_clang(span, event, names);
        return;
    }
    let args = &event.args;
    span.kind = kind_of(event);
    span.op = names.intern_json(args.op);
    span.symbol = names.intern_json(args.symbol);
    span.script = names.intern_json(args.script);
    span.id = json::integer(args.id);
    span.parent = json::integer(args.parent);
    span.other_threads = duration(args.other_threads).unwrap_or(0);
    add_outcome(span, args);
}

/// Adds what is known only when a span ends. For a pair of begin and end events, it may stand in either.
#[inline]
pub(super) fn add_outcome(span: &mut Span<'_>, args: &Args<'_>) {
    let count = |text| json::integer(text).and_then(|count| u32::try_from(count).ok());
    span.ops = count(args.ops_before).zip(count(args.ops_after)).or(span.ops);
    span.cpu = duration(args.cpu).or(span.cpu);
    if !args.changed.is_empty() {
        span.changed = Some(args.changed == b"true");
    }
    span.failed |= args.failed;
    span.unfinished |= args.unfinished;
}

/// Forgets the arguments that other tools use for ends of their own, unless the span is plainly of our format.
#[inline]
pub(super) fn drop_our_meanings(span: &mut Span<'_>, names: &Names) {
    let has_any =
        span.id.is_some() || span.parent.is_some() || span.cpu.is_some() || !span.rewrites.is_empty();
    if has_any && !is_our_tag(span.category, names) {
        (span.id, span.parent, span.cpu, span.rewrites) = (None, None, None, &[]);
    }
}

fn is_our_tag(category: Name, names: &Names) -> bool {
    matches!(&*names[category], "pass-execution" | "pipeline")
}

#[inline]
fn duration(text: &[u8]) -> Option<u64> {
    if text.is_empty() { None } else { json::nanoseconds(text)?.try_into().ok() }
}

fn kind_of(event: &RawEvent<'_>) -> Kind {
    match event.category {
        b"pass-execution" if event.args.nested => Kind::Pipeline,
        b"pass-execution" => Kind::Pass,
        b"pipeline" => Kind::Pipeline,
        b"read" | b"parse" | b"verify" | b"print" | b"drop" => Kind::Step,
        b"analysis" => Kind::Analysis,
        b"apply-pattern" | b"fold" => Kind::Rewrite,
        b"transform-op" => Kind::TransformOp,
        _ => Kind::Other,
    }
}

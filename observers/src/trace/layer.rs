//! The host's `tracing` spans, on the trace's timeline.

use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, Weak};

use isopass_trace::{Ending, SpanStart, Value};
use thread_local::ThreadLocal;
use tracing::Subscriber;
use tracing::field::{Field, Visit};
use tracing::span::{self, Attributes, Id};
use tracing_subscriber::layer::{Context, Layer};
use tracing_subscriber::registry::{LookupSpan, SpanRef};

use super::Trace;
use super::observer::TraceObserver;

/// A `tracing-subscriber` layer that writes a slice to a [`Trace`] each time a span is entered.
///
/// `cat` is the span's target, and `args` has the fields that are set by then. A field whose name the trace format
/// uses, such as `id`, becomes `field.id`. The spans of [`TracingSpans`](crate::TracingSpans) are left out, since
/// the trace has those actions already. Once the trace has ended, the layer does nothing.
pub struct TraceLayer {
    observer: Weak<TraceObserver>,
    /// Each thread's entered spans, outermost first.
    entered: ThreadLocal<RefCell<Vec<Id>>>,
}

impl<W> Trace<W> {
    /// A layer that puts the host's own `tracing` spans on this trace's timeline.
    pub fn layer(&self) -> TraceLayer {
        TraceLayer { observer: Arc::downgrade(&self.observer), entered: ThreadLocal::new() }
    }
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for TraceLayer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, cx: Context<'_, S>) {
        let is_wanted =
            self.observer.strong_count() > 0 && !attributes.metadata().target().starts_with("isopass::");
        if let Some(span) = cx.span(id).filter(|_| is_wanted) {
            let mut fields = Fields::default();
            attributes.record(&mut fields);
            span.extensions_mut().replace(fields);
        }
    }

    fn on_record(&self, id: &Id, values: &span::Record<'_>, cx: Context<'_, S>) {
        if let Some(span) = cx.span(id)
            && let Some(fields) = span.extensions_mut().get_mut::<Fields>()
        {
            values.record(fields);
        }
    }

    fn on_enter(&self, id: &Id, cx: Context<'_, S>) {
        if let Some((observer, span)) = self.observer.upgrade().zip(cx.span(id))
            && begin(&observer, &span)
        {
            self.entered.get_or_default().borrow_mut().push(id.clone());
        }
    }

    fn on_exit(&self, id: &Id, cx: Context<'_, S>) {
        let mut entered = self.entered.get_or_default().borrow_mut();
        let Some(position) = entered.iter().rposition(|open| open == id) else { return };
        entered.remove(position);
        let Some(observer) = self.observer.upgrade() else { return };
        // Slices must nest, so those of spans that were entered later are cut here, and go on in new ones.
        for _ in position..=entered.len() {
            observer.lane().end(observer.recorder.now(), Ending::default());
        }
        for span in entered[position..].iter().filter_map(|later| cx.span(later)) {
            begin(&observer, &span);
        }
    }
}

/// Returns whether the span is one that the layer records.
fn begin<'a>(observer: &TraceObserver, span: &SpanRef<'a, impl LookupSpan<'a>>) -> bool {
    let extensions = span.extensions();
    let Some(Fields(fields)) = extensions.get() else { return false };
    let mut lane = observer.lane();
    let (tag, name) = (span.metadata().target(), span.name());
    lane.begin(observer.recorder.now(), SpanStart::new(tag.as_bytes(), name.as_bytes()));
    for (name, value) in fields {
        let value = match value {
            FieldValue::Text(text) => Value::Text(text.as_bytes()),
            FieldValue::Plain(value) => *value,
        };
        lane.add_argument(name.as_bytes(), value);
    }
    true
}

#[derive(Default)]
struct Fields(Vec<(&'static str, FieldValue)>);

enum FieldValue {
    Text(String),
    Plain(Value<'static>),
}

impl Fields {
    fn set(&mut self, field: &Field, value: FieldValue) {
        self.0.retain(|(name, _)| *name != field.name());
        self.0.push((field.name(), value));
    }
}

macro_rules! plain_values {
    ($($method:ident $ty:ty => $variant:ident),+) => {$(
        fn $method(&mut self, field: &Field, value: $ty) {
            self.set(field, FieldValue::Plain(Value::$variant(value)));
        }
    )+};
}

impl Visit for Fields {
    plain_values!(record_i64 i64 => Integer, record_u64 u64 => Unsigned, record_f64 f64 => Float, record_bool bool => Bool);

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field, FieldValue::Text(value.into()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.set(field, FieldValue::Text(format!("{value:?}")));
    }
}

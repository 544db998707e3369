//! The `tracing` bridge, both ways: actions in the host's log, and the host's spans in the trace.

use std::io::{Read, Seek};
use std::sync::Arc;

use isopass::observers::TracingSpans;
use isopass::prelude::*;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

pub(crate) fn show() -> crate::Shown {
    let (compiler, mut log) = (Compiler::new(), Arc::new(tempfile::tempfile()?));
    let trace = Trace::start(compiler.runtime(), Vec::new(), TraceOptions::default())?;
    let lines = tracing_subscriber::fmt::layer()
        .with_ansi(false)
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(log.clone());
    let subscriber = tracing_subscriber::registry().with(lines).with(trace.layer()).with(LevelFilter::INFO);
    let _default = subscriber.set_default();
    compiler.runtime().add_observer(Arc::new(TracingSpans::new()));

    let request = tracing::info_span!(target: "server", "request", id = 7);
    request.in_scope(|| compiler.compile(crate::SAMPLE, "builtin.module(cse)"))?;

    let mut shown = String::new();
    log.rewind()?;
    log.read_to_string(&mut shown)?;
    Ok(shown + str::from_utf8(&trace.finish()?)?)
}

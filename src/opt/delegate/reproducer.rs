//! Saves what a program that crashed or hung was given, for its `--run-reproducer`.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::Delegate;
use super::process::{Source, write_generic};
use crate::observers::Reproducer;
use crate::runtime::Task;

/// Gives the command that runs `pipeline` on `source` again.
pub(super) fn save(
    delegate: &Delegate,
    task: &mut Task<'_>,
    source: Source<'_>,
    pipeline: String,
) -> io::Result<String> {
    let mut settings = Reproducer::new(pipeline);
    (settings.verify_each, settings.disable_threading) = (delegate.verifies_each, delegate.is_serial);
    let path: PathBuf = match &delegate.reproducer {
        Some(path) => path.clone(),
        None => tempfile::Builder::new().prefix("reproducer-").suffix(".mlir").tempfile()?.keep()?.1,
    };
    let setup = delegate.flags.setup.iter().map(|flag| flag.to_string_lossy().into_owned());
    let flags: String =
        setup.chain(delegate.options.get().into_iter().flatten().cloned()).map(|it| it + " ").collect();
    let command = |passes: &str| format!("{} {flags}{passes} {}", delegate.name(), path.display());
    let mut text = match source {
        Source::File(file) => fs::read(file)?,
        Source::Text { text, .. } => text.to_vec(),
        Source::Module(body) => {
            let mut resources = delegate.resources.lock().clone();
            settings.store(&mut resources);
            return write_generic(task, body, &resources, &path).map(|()| command("--run-reproducer"));
        }
    };
    if crate::bytecode::is_bytecode(&text) {
        return fs::write(&path, text).map(|()| command(&format!("--pass-pipeline='{}'", settings.pipeline)));
    }
    // A file may have several such sections, so the text need not be understood.
    let section = format!(
        "\n{{-# external_resources: {{ mlir_reproducer: {{ pipeline: {}, disable_threading: {}, verify_each: {} }} }} #-}}\n",
        quoted(&settings.pipeline),
        settings.disable_threading,
        settings.verify_each
    );
    text.extend(section.as_bytes());
    fs::write(&path, text).map(|()| command("--run-reproducer"))
}

/// As a string literal of MLIR.
pub(super) fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\\' => r"\\".into(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

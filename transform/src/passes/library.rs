//! `transform-preload-library`, and the library that the context keeps.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use isopass_ir::text::ReadOptions;
use isopass_ir::{Attr, Body, Context, Diagnostic, Loc, MODULE, OpSpec};
use isopass_runtime::{Failure, PassCx, PassDef, PassOption, Task};
use parking_lot::Mutex;

use super::merge::merge_symbols;
use crate::dialect::WITH_NAMED_SEQUENCE;
use crate::warnings;

pub(super) const PASS: &str = "transform-preload-library";

const PATHS: PassOption<Vec<String>> = PassOption::new(
    "transform-library-paths",
    "",
    "Files of named sequences, or folders of such .mlir files",
);

pub(super) fn pass() -> PassDef {
    let summary = "Loads named sequences for later runs of transform-interpreter";
    let pass = PassDef::new(PASS, summary, |setup| {
        let paths = setup.get(&PATHS)?;
        Ok(move |cx: &mut PassCx<'_>| {
            let (ctx, anchor) = (cx.ctx().clone(), cx.anchor());
            let library =
                Library::of(&ctx).ok_or_else(|| cx.body().op_error(anchor, "needs the transform dialect"))?;
            library.add(cx.split().0, &ctx, &paths)
        })
    });
    pass.with_class_name("PreloadLibraryPass").with_option(&PATHS)
}

/// The files that were preloaded. They are kept as text, because IR would keep the context that holds it alive.
#[derive(Default)]
pub(crate) struct Library(Mutex<Vec<Source>>);

isopass_ir::interface!(Library);

#[derive(Clone)]
struct Source {
    path: PathBuf,
    text: Arc<[u8]>,
}

impl Library {
    pub(super) fn of(ctx: &Context) -> Option<&Self> {
        ctx.dialect("transform")?.interface()
    }

    /// One module with the symbols of all the files, if there are any.
    pub(super) fn load(&self, task: &mut Task<'_>, ctx: &Context) -> Result<Option<Body>, Failure> {
        let sources = self.0.lock().clone();
        (!sources.is_empty()).then(|| merge(task, ctx, &sources)).transpose()
    }

    /// Adds files, if they fit. One that is there already is read again, so a pipeline can run many times.
    fn add(&self, task: &mut Task<'_>, ctx: &Context, paths: &[String]) -> Result<(), Failure> {
        let mut added = Vec::new();
        for path in paths.iter().map(Path::new) {
            added.extend(read(path).map_err(|error| {
                let loc = ctx.file_loc(ctx.ident(path.as_os_str().as_encoded_bytes()), 0, 0);
                Diagnostic::error(loc, format_args!("cannot read the library '{}': {error}", path.display()))
            })?);
        }
        let extend = |sources: &mut Vec<Source>| {
            for source in &added {
                sources.retain(|known| known.path != source.path);
                sources.push(source.clone());
            }
        };
        let mut trial = self.0.lock().clone();
        extend(&mut trial);
        let merged = merge(task, ctx, &trial)?;
        warnings(&merged, merged.root()).into_iter().for_each(|warning| task.emit(warning));
        extend(&mut self.0.lock());
        Ok(())
    }
}

/// A file, or the `.mlir` files of a folder in the order of their names.
fn read(path: &Path) -> io::Result<Vec<Source>> {
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        files.retain(|file| file.is_file() && file.extension().is_some_and(|extension| extension == "mlir"));
        files.sort();
    }
    files.into_iter().map(|path| Ok(Source { text: fs::read(&path)?.into(), path })).collect()
}

fn merge(task: &mut Task<'_>, ctx: &Context, sources: &[Source]) -> Result<Body, Failure> {
    let mut merged = Body::new(ctx, &OpSpec::new(ctx.op_of(MODULE), Loc::UNKNOWN), 1);
    let root = merged.root();
    merged.add_block(merged.region(root, 0));
    merged.set_attr(root, WITH_NAMED_SEQUENCE, Some(Attr::UNIT));
    for source in sources {
        let mut options = ReadOptions::default();
        (options.file, options.allow_unregistered) = (source.path.display().to_string(), true);
        let file = task.parse(ctx, &source.text, &options)?.body;
        task.verify(&file, file.root())?;
        merge_symbols(&mut merged, root, file)?;
    }
    task.verify(&merged, root).map(|()| merged)
}

//! Refuses a run in which one file would be written over another, however the two are spelled.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::args::Args;
use super::{Error, Host};
use crate::profile::cli::files::{Claims, Stream};

const INPUT: &str = "input";
const OUTPUT: &str = "output";
const DUMP: &str = "IR dump";
/// The option of `transform-preload-library` that lists files.
const LIBRARY_OPTION: &str = "transform-library-paths=";

/// What a run does with the path that a flag gives.
#[derive(Clone, Copy)]
pub(super) enum Use {
    Reads(&'static str),
    Writes(&'static str),
    WritesDumpsUnder,
}

/// The long flags that name a file. The trace may be named by the environment too.
pub(super) const FLAGS: &[(&str, Use)] = &[
    ("load-dialect", Use::Reads("dialect file")),
    ("debug-script", Use::Reads("debugger script")),
    ("delegate-to", Use::Reads("delegate")),
    ("irdl-file", Use::Reads("IRDL file")),
    ("load-dialect-plugin", Use::Reads("plugin")),
    ("load-pass-plugin", Use::Reads("plugin")),
    ("log-actions-to", Use::Writes("log")),
    ("mlir-generate-reproducer", Use::Writes("reproducer")),
    ("mlir-pass-pipeline-crash-reproducer", Use::Writes("crash reproducer")),
    ("mlir-print-ir-tree-dir", Use::WritesDumpsUnder),
];

/// Gives whether the output is the input, which alone is allowed.
pub(super) fn check(args: &Args, host: &Host<'_>) -> Result<bool, Error> {
    let mut claims = Claims::default();
    let is_stream = |path: &Path| path == Path::new("-");
    match is_stream(&args.input) {
        false => claims.reads(INPUT, &args.input),
        true if host.owns_process => claims.uses(INPUT, Stream::Input),
        true => {}
    }
    match is_stream(&args.output) {
        false => claims.writes(OUTPUT, &args.output),
        true if host.owns_process => claims.uses(OUTPUT, Stream::Output),
        true => {}
    }
    args.profile.file().into_iter().for_each(|path| claims.writes("trace", path));
    transform_libraries(args).for_each(|path| claims.reads("transform library", path));
    for (usage, path) in args.files.iter().filter(|(_, path)| !is_stream(path)) {
        match *usage {
            Use::Reads(role) => claims.reads(role, path),
            Use::Writes(role) => claims.writes(role, path),
            Use::WritesDumpsUnder => {
                let paths = args.files.iter().map(|(_, path)| path).chain([&args.output]);
                claim_dumps(
                    &mut claims,
                    path,
                    &paths.filter_map(|path| path.file_name()).collect::<Vec<_>>(),
                );
            }
        }
    }
    claims.check(&[(OUTPUT, INPUT)]).map_err(|clash| Error::Message(clash.to_string()))?;
    Ok(claims.share_a_file(OUTPUT, INPUT))
}

fn transform_libraries(args: &Args) -> impl Iterator<Item = &Path> {
    let texts = args.passes.iter().map(|(_, options)| options).chain(&args.pass_pipeline);
    let lists = texts.flat_map(|text| text.split(LIBRARY_OPTION).skip(1));
    let paths = lists.flat_map(|rest| rest.split([' ', '}']).take(1).flat_map(|list| list.split(',')));
    paths.map(|path| Path::new(path.trim_matches(['{', '"', '\''])))
}

/// Which dumps a run writes is not known before it. So this claims what looks like an earlier dump, such as
/// `builtin_module_m/func_func_f/0_1_cse.mlir`, and the names among `new_files` that look like one.
fn claim_dumps(claims: &mut Claims, tree: &Path, new_files: &[&OsStr]) {
    let is_dump = |name: &OsStr| {
        let name = name.to_string_lossy();
        name.ends_with(".mlir")
            && name.split_once('_').is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    };
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let anchors = |folder: &Path| -> Vec<PathBuf> {
        let folders = entries(folder).filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.filter(|it| it.file_name().to_string_lossy().contains('_')).map(|it| it.path()).collect()
    };
    let mut pending = anchors(tree);
    while let Some(folder) = pending.pop() {
        let names = entries(&folder).map(|it| it.file_name()).chain(new_files.iter().map(Into::into));
        names.filter(|name| is_dump(name)).for_each(|name| claims.writes(DUMP, &folder.join(name)));
        pending.extend(anchors(&folder));
    }
}

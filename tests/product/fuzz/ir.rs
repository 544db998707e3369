//! Whatever verifies goes through every pass, verifies again, and reads back as it was printed.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use isopass::ir::text::{self, Parsed, PrintOptions, ReadOptions};
use isopass::ir::{Context, Diagnostic, InOrder, Sources};
use isopass::runtime::{Pipeline, Runtime};

use super::{Verdict, fuzz, refusal, refuse_panics};

/// A case is cut after a top-level op once it has this many bytes, since small inputs are quick and often valid.
const SEED_BYTES: usize = 400;
const MOST_SEED_BYTES: usize = 4000;

#[test]
fn ir() {
    let (ctx, registry) = (isopass::context(), isopass::pass_registry());
    // The transform passes run a script, which may loop for ever or read files.
    let names = registry.iter().map(|pass| pass.name()).filter(|name| !name.starts_with("transform-"));
    let passes = names.chain([
        "canonicalize{top-down=false region-simplify=aggressive}",
        "symbol-privatize,inline,sccp,symbol-dce",
    ]);
    let parse = |passes| Pipeline::parse(&format!("any({passes})"), &registry, &ctx).unwrap();
    let pipelines: Vec<_> = passes.map(|passes| (passes.to_owned(), parse(passes))).collect();
    fuzz("ir", 400, seeds(), move |input| check(&ctx, &pipelines, input));
}

fn check(ctx: &Context, pipelines: &[(String, Pipeline)], input: &[u8]) -> Verdict {
    let mut parsed = match read(ctx, input) {
        Ok(parsed) => parsed,
        Err(error) => {
            let mut sources = Sources::new();
            sources.add("-", input);
            // The rendering has a place and a severity even if the message is empty.
            return refusal(error.message()).and(refusal(&sources.render(ctx, &error, false)));
        }
    };
    let (original, runtime) = (parsed.body.clone(), Runtime::with_threads(NonZeroUsize::MIN));
    reads_back(&parsed, true)?;
    for (name, pipeline) in pipelines {
        parsed.body = original.clone();
        let (mut messages, before) = (Vec::new(), parsed.body.changes());
        let outcome = runtime.run(&mut messages, |task| {
            task.set_verify_each(false);
            pipeline.run(task, &mut parsed.body)
        });
        refuse_panics(&messages).map_err(|fault| format!("{fault}\nin {name}"))?;
        if outcome.is_ok() && parsed.body.changes() != before {
            if let Err(errors) = parsed.body.verify(parsed.body.root()) {
                // As in mlir-opt, converting the payload of a named linalg op leaves an op that the verifier refuses.
                if name.ends_with("-to-llvm") && errors[0].message().starts_with("'linalg.") {
                    continue;
                }
                return Err(format!("invalid result: {}\nof {name}", errors[0].message()));
            }
            reads_back(&parsed, false).map_err(|fault| format!("{fault}\nafter {name}"))?;
        }
    }
    Ok(true)
}

/// Prints in custom and in generic form, and checks that each reads back as the same IR.
fn reads_back(parsed: &Parsed, debug_info: bool) -> Result<(), String> {
    let print = |parsed: &Parsed, generic| {
        let (mut options, mut out) = (PrintOptions::default(), Vec::new());
        (options.generic, options.debug_info) = (generic, debug_info && generic);
        text::write(&parsed.body, Some(&parsed.resources), &options, &InOrder, &mut out).unwrap();
        out
    };
    for generic in [false, true] {
        let first = print(parsed, generic);
        let again = read(parsed.body.ctx(), &first).map_err(|error| {
            format!("unreadable output: {}\n{}", error.message(), String::from_utf8_lossy(&first))
        })?;
        let second = print(&again, generic);
        let [first, second] = [&first, &second].map(|text| String::from_utf8_lossy(text));
        // As in mlir-opt, a decimal literal is read as an f64 first.
        let has_wider_floats = first.contains("f80") || first.contains("f128");
        let is_changed = |(old, new): &(&str, &str)| old != new && (generic || !is_reordered(old, new));
        let lines = |text| str::lines(text).chain(["the end"]);
        if let Some((old, new)) = lines(&first).zip(lines(&second)).find(is_changed)
            && !has_wider_floats
        {
            let op = old.split([' ', '"']).find(|word| word.contains('.')).unwrap_or_default();
            return Err(format!("{op} reads back changed\n{old}\n{new}"));
        }
    }
    Ok(())
}

/// As in mlir-opt, the custom syntax of an affine op numbers its values by first use, and sums are sorted by number.
fn is_reordered(old: &str, new: &str) -> bool {
    let terms = |line: &str| {
        let line = line.replace(" - ", " + -").replace("symbol(", "");
        let mut terms: Vec<String> =
            line.split(['+', ',', '[', ']', '(', ')']).map(|term| term.trim().into()).collect();
        terms.sort();
        terms
    };
    old.contains("affine.") && terms(old) == terms(new)
}

fn read(ctx: &Context, input: &[u8]) -> Result<Parsed, Diagnostic> {
    let mut options = ReadOptions::default();
    options.allow_unregistered = true;
    let parsed = text::read(ctx, input, &options, &InOrder)?;
    parsed.body.verify(parsed.body.root()).map_err(|mut errors| errors.swap_remove(0))?;
    Ok(parsed)
}

/// The cases of the file tests that verify.
pub(crate) fn valid_cases(ctx: &Context) -> Vec<Parsed> {
    cases().iter().filter_map(|case| read(ctx, case).ok()).collect()
}

/// The cases of the file tests, without their comments.
fn cases() -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    find_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"), &mut files);
    std::env::var_os("ISOPASS_FUZZ_FOLDER").inspect(|folder| find_files(folder.as_ref(), &mut files));
    files.sort();
    let mut seeds = Vec::new();
    for file in files {
        String::from_utf8_lossy(&std::fs::read(file).unwrap())
            .split("// -----")
            .for_each(|case| cut(case, &mut seeds));
    }
    seeds.retain(|seed| (1..MOST_SEED_BYTES).contains(&seed.len()));
    seeds
}

/// The cases, and half of the valid ones in generic form too.
fn seeds() -> Vec<Vec<u8>> {
    let seeds = cases();
    let (ctx, mut generic) = (isopass::context(), PrintOptions::default());
    generic.generic = true;
    let bodies = seeds.iter().step_by(2).filter_map(|seed| read(&ctx, seed).ok()).map(|parsed| parsed.body);
    let generics: Vec<_> = bodies.map(|body| body.op_to_string(body.root(), &generic).into_bytes()).collect();
    [seeds, generics].concat()
}

fn cut(case: &str, seeds: &mut Vec<Vec<u8>>) {
    let (mut aliases, mut ops) = (String::new(), String::new());
    for line in case.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("//")) {
        let part = if line.starts_with(['#', '!']) { &mut aliases } else { &mut ops };
        part.extend([line, "\n"]);
        if line == "}" && ops.len() >= SEED_BYTES {
            seeds.push([&*aliases, &std::mem::take(&mut ops)].concat().into_bytes());
        }
    }
    seeds.extend((!ops.is_empty()).then(|| (aliases + &ops).into_bytes()));
}

fn find_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            files.push(path);
        }
    }
}

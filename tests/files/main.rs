//! Runs each `.mlir` file under this folder through `isopass-opt`, in this process.
//!
//! A case names its flags in its first line, `// RUN: --cse --split-input-file`, quoted as for a shell. It is read
//! from the standard input, so locations say `<stdin>`. `%S` in a flag is the case's folder.
//!
//! `NAME.out` beside it holds what it must print: the standard output, then the standard error and the exit code if
//! there are any. A case with no such file must succeed in silence, which suits `--verify-diagnostics -o /dev/null`.
//!
//! Each case also runs in the ways that only large input takes. Every way of parsing must give the same bytes. The
//! greedy driver's order for large bodies must give the same lines, apart from their order and the names of values
//! and blocks, unless the case has a line `// ORDER-MATTERS: reason`.
//!
//! | Environment | Effect |
//! | --- | --- |
//! | `ISOPASS_BLESS=1` | Writes the `.out` files. Read the diff before you commit it. |
//! | `ISOPASS_PEER=mlir-opt-22` | Also compares the standard output and the exit code with that program's. A case with a `// NO-PEER: reason` line is left out. |

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use isopass::ir::Context;
use isopass::ir::limits::Thresholds;
use isopass::opt::Tool;
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        Trial::test(name, move || check(&path))
    };
    libtest_mimic::run(&Arguments::from_args(), cases(&root).into_iter().map(trial).collect()).exit_code()
}

/// The `.mlir` files under a folder, but for those in folders named `inputs`, which cases refer to.
fn cases(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let below = |path: PathBuf| match path.extension() {
        _ if path.is_dir() && !path.ends_with("inputs") => cases(&path),
        Some(extension) if extension == "mlir" => vec![path],
        _ => Vec::new(),
    };
    entries.into_iter().flat_map(below).collect()
}

fn check(path: &Path) -> Result<(), Failed> {
    let input = fs::read(path)?;
    let text = String::from_utf8_lossy(&input);
    let line =
        text.lines().next().and_then(|line| line.trim_start_matches('\u{FEFF}').strip_prefix("// RUN:"));
    let flags =
        shlex::split(line.ok_or("the first line must be `// RUN: flags`")?).ok_or("a quote is not closed")?;
    let folder = path.parent().unwrap().to_string_lossy();
    let flags: Vec<_> = flags.iter().map(|flag| flag.replace("%S", &folder)).collect();

    let (stdout, stderr, code) = run(&flags, &input, |_| {});
    let usual = transcript(&stdout, &stderr, code);
    let transcript_with = |adjust| {
        let (stdout, stderr, code) = run(&flags, &input, adjust);
        transcript(&stdout, &stderr, code)
    };
    compare(
        "with each op read in full",
        &transcript_with(|ways| ways.lines_before_memory = usize::MAX),
        &usual,
    )?;
    compare("with lines read from memory", &transcript_with(|ways| ways.lines_before_memory = 1), &usual)?;
    compare("in stretches", &transcript_with(|ways| ways.ops_in_a_stretch = 1), &usual)?;
    let as_if_large = transcript_with(|ways| ways.most_ops_in_mlir_order = 0);
    if text.contains("// ORDER-MATTERS:") {
        compare("the outcome in the order for large bodies", &outcome(&as_if_large), &outcome(&usual))?;
    } else {
        compare("in the order for large bodies", &inventory(&as_if_large), &inventory(&usual))?;
    }
    if let Some(peer) = env::var_os("ISOPASS_PEER").filter(|_| !text.contains("// NO-PEER:")) {
        let mut child = Command::new(peer)
            .args(&flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        child.stdin.take().unwrap().write_all(&input)?;
        let theirs = child.wait_with_output()?;
        let theirs = transcript(&theirs.stdout, b"", theirs.status.code().unwrap_or(-1));
        compare("the peer", &theirs, &transcript(&stdout, b"", code))?;
    }
    let (got, expected) = (usual.replace(&*folder, "%S"), path.with_extension("out"));
    if env::var_os("ISOPASS_BLESS").is_some() && (!got.is_empty() || expected.exists()) {
        return Ok(if got.is_empty() { fs::remove_file(expected) } else { fs::write(expected, got) }?);
    }
    compare("expected (ISOPASS_BLESS=1 rewrites it)", &fs::read_to_string(expected).unwrap_or_default(), &got)
}

fn run(flags: &[String], mut input: &[u8], adjust: fn(&mut Thresholds)) -> (Vec<u8>, Vec<u8>, i32) {
    let mut thresholds = Thresholds::default();
    adjust(&mut thresholds);
    let ctx = isopass::with_dialects(Context::with_thresholds(thresholds));
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let code = Tool::with_parts("isopass-opt", ctx, isopass::pass_registry()).run(
        flags,
        &mut input,
        &mut stdout,
        &mut stderr,
    );
    (stdout, stderr, code.into())
}

/// The lines, sorted, with `%` and `^` in place of each name.
fn inventory(transcript: &str) -> String {
    let name = regex_lite::Regex::new(r"([%^])[\w$.#-]+").unwrap();
    let anonymous = name.replace_all(transcript, "$1");
    let mut lines: Vec<&str> = anonymous.split_inclusive('\n').collect();
    lines.sort_unstable();
    lines.concat()
}

/// The diagnostics and the exit code.
fn outcome(transcript: &str) -> String {
    transcript.split_inclusive('\n').skip_while(|line| !line.starts_with("--- ")).collect()
}

fn transcript(stdout: &[u8], stderr: &[u8], code: i32) -> String {
    let mut text = String::from_utf8_lossy(stdout).into_owned();
    if !stderr.is_empty() {
        text += &format!("--- stderr\n{}", String::from_utf8_lossy(stderr));
    }
    if code != 0 {
        text += &format!("--- exit {code}\n");
    }
    text
}

fn compare(source: &str, wanted: &str, got: &str) -> Result<(), Failed> {
    if wanted == got {
        return Ok(());
    }
    Err(similar::TextDiff::from_lines(wanted, got).unified_diff().header(source, "isopass-opt").into())
}

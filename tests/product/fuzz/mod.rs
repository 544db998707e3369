//! Mutated input for each parser: it is refused with a message, or it works. It never panics or hangs.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `ISOPASS_FUZZ_SECONDS` | Runs each target this long, in place of a fixed number of inputs |
//! | `ISOPASS_FUZZ_SEED` | Draws other inputs |
//! | `ISOPASS_FUZZ_FOLDER` | Also starts from the `.mlir` files under this folder |
//!
//! With `--nocapture` a fault is shown when it is found. A timed run keeps its latest input in `target/tmp`,
//! in case the process dies.

mod bytecode;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod dialects;
mod ir;
mod mutate;
mod pipelines;
#[cfg(feature = "profile")]
mod traces;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

pub(crate) use ir::valid_cases;
use isopass::runtime::Message;

/// Far more than any of these small inputs needs, even on a busy machine.
const HANG: Duration = Duration::from_secs(120);
/// The most mutants that are kept to be mutated further.
const MOST_KEPT: usize = 4000;

/// Whether the input was accepted, or else a fault, whose first line names its kind.
type Verdict = Result<bool, String>;

/// The verdict on an input that was refused with this message.
fn refusal(message: &str) -> Verdict {
    if message.trim().is_empty() { Err("an error has no message".to_owned()) } else { Ok(false) }
}

/// Gives `check` `count` mutants of the seeds, and fails if it finds a fault.
fn fuzz(name: &str, count: usize, seeds: Vec<Vec<u8>>, check: impl Fn(&[u8]) -> Verdict + Send + 'static) {
    fuzz_with(name, count, seeds, mutate::mutant, check);
}

/// Makes a new input from those in a pool.
type Mutator = fn(&mut fastrand::Rng, &[Vec<u8>]) -> Vec<u8>;

fn fuzz_with(
    name: &str,
    count: usize,
    seeds: Vec<Vec<u8>>,
    mutant: Mutator,
    check: impl Fn(&[u8]) -> Verdict + Send + 'static,
) {
    let (starting, started) = mpsc::channel();
    let search =
        std::thread::spawn(move || search(count, seeds, mutant, &Checker { check: &check, starting }));
    let (start, mut latest) = (Instant::now(), Vec::new());
    let keep_in = setting("ISOPASS_FUZZ_SECONDS").map(|_| Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
    loop {
        match started.recv_timeout(HANG) {
            Ok(input) => latest = input,
            Err(RecvTimeoutError::Timeout) => panic!("hangs on:\n{}", String::from_utf8_lossy(&latest)),
            Err(RecvTimeoutError::Disconnected) => break,
        }
        keep_in.iter().for_each(|path| std::fs::write(path, &latest).unwrap());
    }
    let Findings { tried, accepted, faults } = search.join().unwrap();
    println!("{name}: {tried} inputs in {:.0?}, {accepted} accepted", start.elapsed());
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(0 < accepted && accepted < tried, "the mutants should include valid and invalid ones");
}

#[derive(Default)]
struct Findings {
    tried: usize,
    accepted: usize,
    faults: BTreeSet<String>,
}

fn search(count: usize, mut pool: Vec<Vec<u8>>, mutant: Mutator, checker: &Checker<'_>) -> Findings {
    let mut rng = fastrand::Rng::with_seed(setting("ISOPASS_FUZZ_SEED").unwrap_or(1));
    let end = setting("ISOPASS_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let (mut findings, most) = (Findings::default(), pool.len() + MOST_KEPT);
    while end.map_or(findings.tried < count, |end| Instant::now() < end) {
        let input = mutant(&mut rng, &pool);
        findings.tried += 1;
        match checker.run(&input) {
            Ok(false) => {}
            Ok(true) => {
                findings.accepted += 1;
                pool.extend((pool.len() < most).then_some(input));
            }
            Err(fault) if findings.faults.insert(kind(&fault)) => {
                let (input, fault) = checker.shrink(input, fault);
                println!("fault: {fault}\ninput:\n{}\n", String::from_utf8_lossy(&input));
            }
            Err(_) => {}
        }
    }
    findings
}

struct Checker<'a> {
    check: &'a dyn Fn(&[u8]) -> Verdict,
    /// Tells the thread that watches for hangs.
    starting: Sender<Vec<u8>>,
}

impl Checker<'_> {
    fn run(&self, input: &[u8]) -> Verdict {
        self.starting.send(input.to_vec()).unwrap();
        catch_unwind(AssertUnwindSafe(|| (self.check)(input))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(format!("panic: {}", text.or(panic.downcast_ref().copied()).unwrap_or_default()))
        })
    }

    /// Drops each line, last first, that the fault does not need.
    fn shrink(&self, input: Vec<u8>, mut fault: String) -> (Vec<u8>, String) {
        let mut lines = mutate::lines(&input);
        for index in (0..lines.len()).rev() {
            let line = lines.remove(index);
            match self.run(&lines.concat()) {
                Err(same) if kind(&same) == kind(&fault) => fault = same,
                _ => lines.insert(index, line),
            }
        }
        (lines.concat(), fault)
    }
}

fn kind(fault: &str) -> String {
    fault.chars().take_while(|&c| c != '\n').filter(|c| !c.is_ascii_digit()).take(100).collect()
}

/// The runtime turns a panic into a diagnostic. That is a fault all the same.
fn refuse_panics(messages: &[Message]) -> Result<(), String> {
    messages.iter().try_for_each(|message| match message {
        Message::Diagnostic(it) if it.message().starts_with("panic:") => Err(it.message().into()),
        _ => Ok(()),
    })
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect("a number"))
}

fn seeds(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

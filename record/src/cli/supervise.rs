//! Stands between a program and whoever started us, so that neither can tell: signals go down, and the way that the
//! program ended goes up.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::origin::{Origin, WithOrigin};

/// How long processes get to bring their traces up to date and end.
const GRACE: Duration = Duration::from_secs(3);
/// A signal to our whole process group reaches the program too, and a second one would cut its cleanup short.
const FORWARDING_DELAY: Duration = Duration::from_millis(200);
const POLLING: Duration = Duration::from_millis(2);

pub(super) struct Supervisor {
    signals: Receiver<Origin>,
}

pub(super) enum Ending {
    Own(ExitStatus),
    TimeLimit,
}

impl Supervisor {
    /// From now on, signals do not end this process.
    pub(super) fn new() -> io::Result<Self> {
        // One that is ignored, as under `nohup`, must stay so for the program to inherit that.
        let ignored = ignored_signals();
        let forwarded = [SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2];
        let caught = forwarded.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let mut incoming = SignalsInfo::<WithOrigin>::new(caught.chain([SIGCHLD]))?;
        let (sender, signals) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || incoming.forever().try_for_each(|origin| sender.send(origin)))?;
        Ok(Self { signals })
    }

    /// `allowed` gives the time limit, which may grow meanwhile.
    pub(super) fn wait(
        &self,
        mut child: Child,
        allowed: impl Fn() -> Option<Duration>,
    ) -> io::Result<Ending> {
        let (start, program) = (Instant::now(), Pid::from_child(&child));
        let mut interrupted = Vec::new();
        loop {
            if let Some(status) = child.try_wait()? {
                wait_until_gone(&interrupted, GRACE);
                return Ok(Ending::Own(status));
            }
            let left = allowed().map_or(Duration::MAX, |limit| limit.saturating_sub(start.elapsed()));
            if left.is_zero() {
                end_family(program);
                child.wait()?;
                return Ok(Ending::TimeLimit);
            }
            let Ok(origin) = self.signals.recv_timeout(left) else { continue };
            if origin.signal == SIGCHLD {
                continue;
            }
            interrupted = family_of(program);
            // The terminal sends Ctrl-C and Ctrl-\ to the program itself.
            let is_from_terminal = origin.process.is_none() && [SIGINT, SIGQUIT].contains(&origin.signal);
            if !is_from_terminal && let Some(signal) = Signal::from_named_raw(origin.signal) {
                wait_until_gone(&[program], FORWARDING_DELAY);
                let _ = kill_process(program, signal);
            }
        }
    }
}

impl Ending {
    pub(super) fn is_success(&self) -> bool {
        matches!(self, Self::Own(status) if status.success())
    }

    /// Gives the program's exit code, or dies of its signal.
    pub(super) fn imitate(self) -> ExitCode {
        let Self::Own(status) = self else { return ExitCode::FAILURE };
        let Some(signal) = status.signal() else { return (status.code().unwrap_or(1) as u8).into() };
        // Our core would replace the program's.
        let _ = rustix::process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        (128 + signal as u8).into()
    }
}

fn end_family(program: Pid) {
    let family = family_of(program);
    family.iter().for_each(|&process| _ = kill_process(process, Signal::TERM));
    wait_until_gone(&family, GRACE);
    // Those that held out may have started others.
    let survivors = family.into_iter().filter(|&process| process == program || is_running(process));
    survivors.flat_map(family_of).for_each(|process| _ = kill_process(process, Signal::KILL));
}

fn wait_until_gone(processes: &[Pid], patience: Duration) {
    let start = Instant::now();
    while processes.iter().any(|&process| is_running(process)) && start.elapsed() < patience {
        thread::sleep(POLLING);
    }
}

/// The process and its descendants, parents first. They share our process group, so that the terminal treats them as
/// it would without us; hence a signal to the group will not do.
fn family_of(root: Pid) -> Vec<Pid> {
    let mut children = HashMap::<i32, Vec<Pid>>::new();
    for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
        let process = entry.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
        if let Some((process, (_, parent))) = process.and_then(|it| Some((it, state_and_parent(it)?))) {
            children.entry(parent).or_default().push(process);
        }
    }
    let mut family = vec![root];
    let mut visited = 0;
    while let Some(member) = family.get(visited) {
        family.extend(children.remove(&member.as_raw_nonzero().get()).unwrap_or_default());
        visited += 1;
    }
    family
}

fn is_running(process: Pid) -> bool {
    state_and_parent(process).is_some_and(|(state, _)| state != 'Z')
}

/// From `PID (NAME) STATE PARENT ...`, where the name may hold anything.
fn state_and_parent(process: Pid) -> Option<(char, i32)> {
    let line = fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    let line = String::from_utf8_lossy(&line);
    let mut fields = line.rsplit_once(") ")?.1.split(' ');
    Some((fields.next()?.chars().next()?, fields.next()?.parse().ok()?))
}

/// A bit for each, from signal 1 up.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}

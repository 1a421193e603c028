//! Runs a program that acts as the user, such as `git commit`. It stays in okstra's process group, so that it can ask
//! for a passphrase on the terminal, and it has a deadline, since nobody may be there to answer.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::base::error::{Error, Result};

/// So much of the output's end is kept.
const KEPT_BYTES: u64 = 1 << 20;
const FLOOD_BYTES: u64 = 256 << 20;
const TICK: Duration = Duration::from_millis(5);
/// git has this long to remove its lock files.
const GRACE: Duration = Duration::from_millis(500);

pub struct Ended {
    pub succeeded: bool,
    /// It did not end by itself.
    pub was_stopped: bool,
    /// Such as "exit status 1" or "timed out after 120 s".
    pub ending: String,
    /// Both streams as they came.
    pub output: String,
}

/// `deadline` is counted from the start, and is asked again while the program runs. One that fails is no error.
pub fn run(command: &mut Command, deadline: &dyn Fn() -> Duration, cancelled: &AtomicBool) -> Result<Ended> {
    let program = PathBuf::from(command.get_program());
    let ended = watch(command, deadline, cancelled).map_err(Error::io("run", &program))?;
    // Ctrl-C reaches the program too, and its failure then says nothing about the work.
    if !ended.succeeded && cancelled.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(ended) }
}

fn watch(
    command: &mut Command,
    deadline: &dyn Fn() -> Duration,
    cancelled: &AtomicBool,
) -> io::Result<Ended> {
    // A pipe would stay open for as long as an agent that a hook or a signature has started.
    let output = tempfile::tempfile()?;
    let mut child = command.stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?;
    let started = Instant::now();
    let cause = loop {
        if let Some(status) = child.try_wait()? {
            let ending = status.to_string().replace(": ", " ");
            return Ok(Ended {
                succeeded: status.success(),
                was_stopped: false,
                ending,
                output: end_of(output)?,
            });
        }
        if cancelled.load(Ordering::Relaxed) {
            break "interrupted".into();
        }
        if started.elapsed() > deadline() {
            break format!("timed out after {} s", deadline().as_secs());
        }
        if output.metadata()?.len() > FLOOD_BYTES {
            break format!("ended after more than {} MiB of output", FLOOD_BYTES >> 20);
        }
        std::thread::sleep(TICK);
    };
    stop(child)?;
    Ok(Ended { succeeded: false, was_stopped: true, ending: cause, output: end_of(output)? })
}

fn end_of(mut output: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT_BYTES)))?;
    output.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// The group is okstra's own, so each descendant is signalled by itself.
fn stop(mut child: Child) -> io::Result<()> {
    let (mut family, mut visited) = (vec![Pid::from_child(&child)], 0);
    while let Some(parent) = family.get(visited) {
        family.extend(children_of(*parent));
        visited += 1;
    }
    let signal = |signal| family.iter().for_each(|member| _ = kill_process(*member, signal));
    signal(Signal::TERM);
    std::thread::sleep(GRACE);
    signal(Signal::KILL);
    child.wait().map(drop)
}

#[cfg(target_os = "linux")]
fn children_of(parent: Pid) -> Vec<Pid> {
    let if_a_child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name in brackets is followed by its state and its parent.
        let its_parent =
            String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        (Pid::from_raw(its_parent) == Some(parent)).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(if_a_child).collect()
}

#[cfg(not(target_os = "linux"))]
fn children_of(parent: Pid) -> Vec<Pid> {
    let listed = Command::new("/usr/bin/pgrep").arg("-P").arg(parent.as_raw_nonzero().to_string()).output();
    let listed = listed.map(|it| it.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().filter_map(|line| Pid::from_raw(line.parse().ok()?)).collect()
}

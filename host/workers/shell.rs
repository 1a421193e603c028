//! Runs one of a project's own commands in a worktree: in the sandbox, without the user's git credentials, and within
//! limits on its time, its output and the disk.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::access::{self, Access};
use super::cutting::one_line;
use super::process::{self, OutputSink, Stream};
use super::space::SpaceWatch;
use super::tree::Tree;
use super::{Cause, Failure, Protection, Workers, credentials};
use crate::base::error::{Error, Result};

/// So much of the output's start is kept, and as much of its end.
const KEPT_BYTES: usize = 1 << 20;
const LONGEST_SECRET: usize = 4 << 10;
const FLOOD_BYTES: usize = 256 << 20;

pub struct ShellJob<'a> {
    /// For `sh -c`. It starts in the workers' folder.
    pub command: &'a str,
    /// All of it can be written, also where the project is only one of its folders.
    pub worktree: &'a Path,
    pub confined: bool,
}

pub struct Ran {
    pub passed: bool,
    /// Such as "exit status 1".
    pub ending: String,
    /// Both streams as they came, without colours.
    pub output: String,
    pub protection: &'static str,
    pub elapsed: Duration,
}

impl Workers {
    /// Returns once no process of the command is left. A command that fails is no error.
    pub fn run_shell(&self, job: &ShellJob, on_line: &dyn Fn(&str), cancelled: &AtomicBool) -> Result<Ran> {
        let started = Instant::now();
        let protection = self.building_protection(job.confined);
        if protection == Protection::Audit {
            return Err(broken_sandbox());
        }
        let cannot_run = || Error::io("run a command in", job.worktree);
        let scratch = self.places.scratch().map_err(cannot_run())?;
        let mut access = Access::to_build_in(job.worktree, &self.places, protection).map_err(cannot_run())?;
        access.writable.push(scratch.path().into());
        if job.confined {
            access.writable.extend(self.further_writable()?);
        }
        let masker = self.masker();
        let mut output = Output {
            on_line: &|line| on_line(&masker.mask_own_values(line)),
            cancelled,
            started,
            timeout: self.config.checks.timeout(),
            space: self.watch_space(&access.writable),
            start: Vec::new(),
            end: VecDeque::new(),
            bytes: 0,
        };
        let tree = self.start_shell(job, access, scratch.path()).map_err(cannot_run())?;
        let (passed, ending) = match process::converse(tree, b"", &mut output) {
            Ok(status) if !status.success() && self.has_lost_its_sandbox(job, &output.space) => {
                return Err(broken_sandbox());
            }
            Ok(status) => (status.success(), output.ending_of(status)),
            Err(failure) if failure.cause == Cause::Cancelled => return Err(Error::interrupted()),
            Err(failure) => (false, failure.reason),
        };
        let (output, protection) = (output.into_text(), protection.name());
        Ok(Ran { passed, ending, output, protection, elapsed: started.elapsed() })
    }

    /// A sandbox that cannot start fails as its command would, and for a proof a failure is what a gate hopes for. On a
    /// full disk the probe would fail in any case.
    fn has_lost_its_sandbox(&self, job: &ShellJob, space: &SpaceWatch) -> bool {
        job.confined && space.full_disk().is_none() && self.machine_sandbox().check(&self.places).is_err()
    }

    fn start_shell(&self, job: &ShellJob, access: Access, scratch: &Path) -> io::Result<Tree> {
        let sandbox = self.building_sandbox(job.confined);
        let mut words = sandbox.prefix(&self.places, &access.writable);
        sandbox.hide(&mut words, &credentials::sockets());
        words.extend(["/bin/sh", "-c", job.command].map(OsString::from));
        let mut command = Tree::gated(&words);
        command.current_dir(&self.places.working_folder).env("TMPDIR", scratch).envs(access.variables);
        access::withhold_variables(&mut command);
        Tree::watch(sandbox.spawn(&mut command, &access.writable)?, [scratch].into_iter())
    }

    fn further_writable(&self) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in &self.config.checks.writable {
            let refused =
                |failure: Failure| Error::new("invalid-config", failure.reason).hint(failure.remedy);
            let folder = self.places.writable(entry).map_err(refused)?;
            std::fs::create_dir_all(&folder).map_err(Error::io("make", &folder))?;
            folders.push(folder);
        }
        Ok(folders)
    }
}

fn broken_sandbox() -> Error {
    Error::new("no-sandbox", "The sandbox has stopped working.").hint("okstra doctor")
}

struct Output<'a> {
    on_line: &'a dyn Fn(&str),
    cancelled: &'a AtomicBool,
    started: Instant,
    timeout: Duration,
    space: SpaceWatch,
    start: Vec<u8>,
    end: VecDeque<u8>,
    bytes: usize,
}

impl Output<'_> {
    /// A command that has filled a disk may fail by itself before okstra sees that.
    fn ending_of(&self, status: ExitStatus) -> String {
        let ending = status.to_string().replace(": ", " ");
        match self.space.full_disk() {
            Some(disk) if !status.success() => format!("{ending}, and {disk} was nearly full"),
            _ => ending,
        }
    }

    fn into_text(mut self) -> String {
        if self.bytes > self.start.len() + self.end.len() {
            // No rule knows half a secret, so the words that the gap goes through are left out too.
            self.start.truncate(self.start.len() - length_of_a_word(self.start.iter().rev()));
            self.end.drain(..length_of_a_word(self.end.iter()));
            let left_out = self.bytes - self.start.len() - self.end.len();
            self.start.extend(format!("\n[{left_out} bytes are left out]\n").bytes());
        }
        self.start.extend(self.end);
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.start)).into_owned()
    }
}

fn length_of_a_word<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take(LONGEST_SECRET).take_while(|byte| byte.is_ascii_graphic()).count()
}

impl OutputSink for Output<'_> {
    fn output(&mut self, _: Stream, bytes: &[u8]) -> Result<(), Failure> {
        let (first, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(first);
        self.end.extend(rest);
        self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
        self.bytes += bytes.len();
        if let Some(line) = bytes.trim_ascii_end().rsplit(|byte| *byte == b'\n').next() {
            (self.on_line)(&one_line(&console::strip_ansi_codes(&String::from_utf8_lossy(line)), 200));
        }
        if self.bytes > FLOOD_BYTES {
            return Err(Failure::new(Cause::Exit, "ended after more than 256 MiB of output", ""));
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Failure> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Failure::new(Cause::Cancelled, "interrupted", ""));
        }
        if let Some(disk) = self.space.poll() {
            return Err(Failure::new(Cause::DiskFull, format!("ended because {disk} was nearly full"), ""));
        }
        if self.started.elapsed() > self.timeout {
            let seconds = self.timeout.as_secs();
            let ending = format!(
                "timed out after {seconds} s, which `timeout-seconds` under [checks] in config.toml sets"
            );
            return Err(Failure::new(Cause::Timeout, ending, ""));
        }
        Ok(())
    }
}

//! Runs one of a project's own commands in a worktree: in the sandbox, without the user's git credentials, and within
//! a deadline.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::event::one_line;
use super::process::{self, OutputSink, Stream};
use super::sandbox::Sandbox;
use super::tree::Tree;
use super::{Cause, Failure, Protection, Workers, caches, credentials};
use crate::base::error::{Error, Result};

/// So much of the output's start is kept, and as much of its end.
const KEPT_BYTES: usize = 1 << 20;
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
        let sandbox = if job.confined { self.machine_sandbox() } else { &Sandbox::Absent };
        if job.confined && !self.has_sandbox() {
            return Err(Error::new("no-sandbox", "The sandbox has stopped working.").hint("okstra doctor"));
        }
        let scratch = self.places.scratch().map_err(Error::io("run a command in", job.worktree))?;
        let tree = self.start_shell(job, sandbox, scratch.path())?;
        let timeout = Duration::from_secs(self.config.checks.timeout_seconds.get().into());
        let mut output = Output {
            on_line,
            cancelled,
            started,
            timeout,
            start: Vec::new(),
            end: VecDeque::new(),
            bytes: 0,
        };
        let (passed, ending) = match process::converse(tree, b"", &mut output) {
            Ok(status) => (status.success(), status.to_string().replace(": ", " ")),
            Err(failure) if failure.cause == Cause::Cancelled => return Err(Error::interrupted()),
            Err(failure) => (false, failure.reason),
        };
        let protection = if job.confined { sandbox.protection().name() } else { "none" };
        Ok(Ran { passed, ending, output: output.into_text(), protection, elapsed: started.elapsed() })
    }

    fn start_shell(&self, job: &ShellJob, sandbox: &Sandbox, scratch: &Path) -> Result<Tree> {
        let cannot_run = || Error::io("run a command in", job.worktree);
        let mut writable = vec![job.worktree.to_path_buf(), scratch.into()];
        let mut variables = vec![("TMPDIR", scratch.to_path_buf())];
        if job.confined {
            let caches = caches::of_this_machine(&self.places).map_err(cannot_run())?;
            writable.extend(caches.writable.into_iter().chain(self.further_writable(sandbox)?));
            variables.extend(caches.variables);
        }
        let mut words = sandbox.prefix(&self.places, &writable);
        sandbox.hide(&mut words, &credentials::sockets());
        words.extend(["/bin/sh", "-c", job.command].map(OsString::from));
        let mut command = Tree::gated(&words);
        command.current_dir(&self.places.working_folder).envs(variables);
        // A build folder outside the worktree cannot be written, and would mix this tree's artefacts with the user's.
        command.env_remove("CARGO_TARGET_DIR");
        for (name, _) in std::env::vars_os() {
            if credentials::is_withheld(&name.to_string_lossy()) {
                command.env_remove(name);
            }
        }
        let child = sandbox.spawn(&mut command, &writable).map_err(cannot_run())?;
        Tree::watch(child, [scratch].into_iter()).map_err(cannot_run())
    }

    fn further_writable(&self, sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in &self.config.checks.writable {
            let refused =
                |failure: Failure| Error::new("invalid-config", failure.reason).hint(failure.remedy);
            let folder = self.places.writable(entry).map_err(refused)?;
            std::fs::create_dir_all(&folder).map_err(Error::io("make", &folder))?;
            folders.push(folder);
        }
        // Test runners share memory between their processes. bubblewrap gives them a folder of their own for that.
        if sandbox.protection() == Protection::Landlock {
            folders.extend(self.places.writable(Path::new("/dev/shm")).ok());
        }
        Ok(folders)
    }
}

struct Output<'a> {
    on_line: &'a dyn Fn(&str),
    cancelled: &'a AtomicBool,
    started: Instant,
    timeout: Duration,
    start: Vec<u8>,
    end: VecDeque<u8>,
    bytes: usize,
}

impl Output<'_> {
    fn into_text(mut self) -> String {
        let left_out = self.bytes - self.start.len() - self.end.len();
        if left_out > 0 {
            self.start.extend(format!("\n[{left_out} bytes are left out]\n").bytes());
        }
        self.start.extend(self.end);
        console::strip_ansi_codes(&String::from_utf8_lossy(&self.start)).into_owned()
    }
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

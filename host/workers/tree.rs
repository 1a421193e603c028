//! Ends a worker together with every process that it started, even after a `kill -9` of okstra.
//!
//! A process group is not enough, because agents start their shell commands in groups of their own. On
//! Linux the worker therefore carries a mark that every descendant inherits, through `setsid` and a cleared
//! environment alike: a random value for the limit on file locks, which the kernel does not enforce.
//! A small shell, `reaper.sh`, outlives okstra and ends the group and whatever carries the mark.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// This script waits for a line on stdin, so that the worker starts only once it is marked and watched. The shell
/// reads no further than that line, which leaves the instruction for the worker.
const GATE: &str = r#"read -r _ && exec "$@""#;

pub struct Tree {
    pub worker: Child,
    reaper: Option<Child>,
}

impl Tree {
    /// A command that runs `words` with piped streams, once [`Self::watch`] lets it.
    pub fn gated(words: &[OsString]) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", GATE, "okstra-worker"]).args(words).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The `temporary` folders are removed if okstra dies before the worker has ended.
    pub fn watch<'a>(worker: Child, temporary: impl Iterator<Item = &'a Path>) -> io::Result<Self> {
        let mut tree = Self { worker, reaper: None };
        // The mark lies between 2^61 and 2^62, far from any limit that a user would set and from "unlimited".
        let mark = (getrandom::u64().map_err(io::Error::other)? >> 2) | (1 << 61);
        #[cfg(target_os = "linux")]
        tree.set_mark(mark);

        let mut search_path = OsString::from("/usr/bin:/bin");
        search_path.extend(std::env::var_os("PATH").into_iter().flat_map(|own| [":".into(), own]));
        let mut reaper = Command::new("/bin/sh");
        reaper.args(["-c", include_str!("reaper.sh"), "okstra-reaper"]);
        reaper.arg(tree.worker.id().to_string()).arg(mark.to_string()).args(temporary);
        reaper.env_clear().env("PATH", search_path).current_dir("/").process_group(0);
        tree.reaper = Some(reaper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);

        tree.worker.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.write_all(b"\n")?;
        Ok(tree)
    }

    /// A failure is ignored: if a hard limit forbids the mark, the process group can still be killed.
    #[cfg(target_os = "linux")]
    fn set_mark(&self, mark: u64) {
        use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
        let limit = Rlimit { current: Some(mark), ..getrlimit(Resource::Locks) };
        prlimit(Some(self.leader()), Resource::Locks, limit).ok();
    }

    fn leader(&self) -> Pid {
        Pid::from_child(&self.worker)
    }

    /// Leaves the worker unreaped, so that no other process can take its group's number.
    pub fn has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(self.leader()), options), Ok(None))
    }

    pub fn ask_to_stop(&self) {
        kill_process_group(self.leader(), Signal::TERM).ok();
    }

    /// Kills whatever is left, and gives the worker's own status.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        if let Some(mut reaper) = self.reaper.take() {
            // The reaper kills the group too, but the worker may have killed the reaper.
            kill_process_group(self.leader(), Signal::KILL).ok();
            reaper.stdin.take().map(|mut order| order.write_all(b"now\n"));
            reaper.wait()?;
        }
        self.worker.kill()?;
        self.worker.wait()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.end().ok();
    }
}

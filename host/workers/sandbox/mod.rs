//! Has the operating system stop a worker from writing (DS-54).
//!
//! Every sandbox here denies all writes and then grants a few places. So the project is safe wherever it
//! lies, and so are the shell profiles and agent settings from which code would later run unconfined.

mod bubblewrap;
#[cfg(target_os = "linux")]
mod landlock;
mod seatbelt;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::cutting::one_line;
use super::places::Places;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    Bubblewrap,
    Landlock,
    Seatbelt,
    /// Nothing stops a write; a change fails the attempt afterwards.
    Audit,
    /// The user has agreed that a task is built without a sandbox.
    Unconfined,
}

impl Protection {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "sandbox-exec",
            Self::Audit => "audit",
            Self::Unconfined => "none",
        }
    }

    pub fn is_sandbox(self) -> bool {
        matches!(self, Self::Bubblewrap | Self::Landlock | Self::Seatbelt)
    }
}

pub enum Sandbox {
    Bubblewrap(PathBuf),
    #[cfg(target_os = "linux")]
    Landlock,
    Seatbelt,
    Absent,
}

impl Sandbox {
    /// Returns the best sandbox that proves to work on this machine.
    pub fn probe(places: &Places) -> Self {
        Self::candidates(places)
            .into_iter()
            .find(|sandbox| sandbox.check(places).is_ok())
            .unwrap_or(Self::Absent)
    }

    pub fn candidates(places: &Places) -> Vec<Self> {
        let candidates = [
            places.installed("bwrap").map(Self::Bubblewrap),
            #[cfg(target_os = "linux")]
            Some(Self::Landlock),
            cfg!(target_os = "macos").then_some(Self::Seatbelt),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// Tries one write that must be refused and one that must succeed, both in a scratch folder.
    pub fn check(&self, places: &Places) -> io::Result<()> {
        let scratch = places.scratch()?;
        let writable = [scratch.path().join("granted")];
        std::fs::create_dir(&writable[0])?;
        let prefix = self.prefix(places, &writable);
        let script = ["/bin/sh", "-c", "true 2>/dev/null >probe; true >granted/probe"].map(OsString::from);
        let words = [&prefix[..], &script].concat();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(scratch.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let output = self.spawn(&mut command, &writable)?.wait_with_output()?;

        if scratch.path().join("probe").exists() {
            return Err(io::Error::other("it let a write through"));
        }
        if !writable[0].join("probe").exists() {
            let said = one_line(&String::from_utf8_lossy(&output.stderr), 300);
            return Err(io::Error::other(format!("it ran no command ({}) {said}", output.status)));
        }
        Ok(())
    }

    pub fn protection(&self) -> Protection {
        match self {
            Self::Bubblewrap(_) => Protection::Bubblewrap,
            #[cfg(target_os = "linux")]
            Self::Landlock => Protection::Landlock,
            Self::Seatbelt => Protection::Seatbelt,
            Self::Absent => Protection::Audit,
        }
    }

    /// The words that go before a worker's own. Start the whole with [`Self::spawn`].
    pub fn prefix(&self, places: &Places, writable: &[PathBuf]) -> Vec<OsString> {
        match self {
            Self::Bubblewrap(program) => bubblewrap::prefix(program, &places.working_folder, writable),
            Self::Seatbelt => seatbelt::prefix(writable),
            #[cfg(target_os = "linux")]
            Self::Landlock => Vec::new(),
            Self::Absent => Vec::new(),
        }
    }

    /// Adds to a [`Self::prefix`] that these files cannot be reached. Only bubblewrap can do that.
    pub fn hide(&self, prefix: &mut Vec<OsString>, files: &[PathBuf]) {
        if let Self::Bubblewrap(_) = self {
            bubblewrap::hide(prefix, files);
        }
    }

    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn spawn(&self, command: &mut Command, writable: &[PathBuf]) -> io::Result<Child> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Landlock => landlock::spawn(command, writable),
            Self::Bubblewrap(_) | Self::Seatbelt | Self::Absent => command.spawn(),
        }
    }
}

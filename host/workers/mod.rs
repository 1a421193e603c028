//! Runs one attempt of one worker process.
//!
//! [`Workers`] knows the user's configuration and this machine's sandbox. [`Workers::run`] turns a [`Job`]
//! into an [`Attempt`]: a reply, or a [`Failure`] with its remedy. What the reply says, and whether to try
//! again, is the caller's business. `docs/workers.md` states the guarantees and their limits.

mod agents;
mod attempt;
mod audit;
mod caches;
mod checkup;
mod command;
mod config;
mod credentials;
mod event;
mod failure;
mod launch;
mod lines;
mod log;
mod login;
mod places;
mod process;
mod roster;
mod sandbox;
pub mod scout;
mod settings;
mod shell;
mod spec;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

pub use self::{
    audit::Snapshot,
    checkup::WorkerCheck,
    event::{Event, Usage},
    failure::{Cause, Failure},
    sandbox::Protection,
    shell::ShellJob,
    spec::{SCOUT, Spec},
};
use self::{config::Config, login::SharedLogin, places::Places, sandbox::Sandbox, settings::SandboxChoice};
use crate::base::error::{Error, Result};

pub struct Workers {
    config: Config,
    places: Places,
    sandbox: OnceLock<Sandbox>,
    shared_login: SharedLogin,
}

pub struct Job<'a> {
    pub spec: &'a Spec,
    pub worker_id: &'a str,
    pub duty: &'a str,
    /// Attempts are numbered from 1.
    pub attempt: u32,
    pub instruction: &'a str,
    /// For `OKSTRA_STAGE`.
    pub stage: Option<u32>,
    /// Without it, the worker only reads.
    pub building: Option<Building<'a>>,
}

/// Makes a worker the executor, which edits files and runs commands.
#[derive(Clone, Copy)]
pub struct Building<'a> {
    /// All of it can be written, also where the project is only one of its folders.
    pub worktree: &'a Path,
    /// False where the user has agreed to do without a sandbox.
    pub confined: bool,
}

#[derive(Debug)]
pub struct Attempt {
    pub reply: Result<String, Failure>,
    pub protection: Protection,
    pub usage: Usage,
    pub elapsed: Duration,
    /// The log holds at most 5,000 lines of progress.
    pub log: String,
}

impl Workers {
    /// Reads `config.toml` in `home`. A missing file is an empty configuration.
    pub fn load(home: &Path, project_root: &Path) -> Result<Self> {
        let workers = Self::unconfigured(home, project_root)?;
        Ok(Self { config: Config::load(&workers.places.config_file())?, ..workers })
    }

    /// Ignores `config.toml`, and uses the default settings.
    pub fn unconfigured(home: &Path, project_root: &Path) -> Result<Self> {
        let places = Places::new(home, project_root)?;
        Ok(Self {
            config: Config::default(),
            places,
            sandbox: OnceLock::new(),
            shared_login: SharedLogin::default(),
        })
    }

    /// The workers then start in this folder of a worktree. The user's checkout stays protected.
    pub fn working_in(mut self, folder: &Path) -> Result<Self> {
        self.places.working_folder = folder.canonicalize().map_err(Error::io("find", folder))?;
        Ok(self)
    }

    pub fn has_sandbox(&self) -> bool {
        self.machine_sandbox().protection() != Protection::Audit
    }

    fn machine_sandbox(&self) -> &Sandbox {
        self.sandbox.get_or_init(|| Sandbox::probe(&self.places))
    }

    pub fn attempts(&self, spec: &Spec) -> u32 {
        self.config.settings(&spec.name).attempts.get()
    }

    pub fn rounds(&self) -> u32 {
        self.config.convergence.rounds
    }

    /// Whether the checks of several worktrees may run at once. Otherwise they take turns, since they may share a port.
    pub fn checks_run_side_by_side(&self) -> bool {
        self.config.checks.side_by_side
    }

    pub fn protection(&self, spec: &Spec) -> Protection {
        self.sandbox_of(spec).protection()
    }

    fn sandbox_of(&self, spec: &Spec) -> &Sandbox {
        match self.config.settings(&spec.name).sandbox {
            SandboxChoice::Auto => self.machine_sandbox(),
            SandboxChoice::Off => &Sandbox::Absent,
        }
    }
}

//! Runs one attempt of one worker process.
//!
//! [`Workers`] knows the user's configuration and this machine's sandbox. [`Workers::run`] turns a [`Job`]
//! into an [`Attempt`]: a reply, or a [`Failure`] with its remedy. What the reply says, and whether to try
//! again, is the caller's business. `docs/security.md` states the guarantees and their limits.

mod access;
mod acp;
mod agents;
mod attempt;
mod audit;
mod caches;
mod causes;
mod checkup;
mod command;
mod config;
mod credentials;
mod cutting;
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
pub mod secrets;
mod settings;
mod shell;
mod space;
mod spec;
#[cfg(test)]
mod tests;
mod tree;
mod usage_bounds;
mod usage_file;
pub mod variables;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use self::{
    audit::Snapshot,
    checkup::{WorkerCheck, WorkerKind},
    event::{Event, Usage},
    failure::{Cause, Failure},
    log::LiveLines,
    sandbox::Protection,
    shell::{Ran, ShellJob},
    spec::{SCOUT, Spec},
};
use self::{config::Config, places::Places, sandbox::Sandbox, settings::SandboxChoice, space::SpaceWatch};
use crate::base::error::{Error, Result};

pub struct Workers {
    config: Config,
    places: Places,
    sandbox: ChosenSandbox,
}

/// This machine's sandbox, from the first time that it is needed. A probe takes as long as a short command, so those
/// who start many share one.
#[derive(Clone, Default)]
pub struct ChosenSandbox(Arc<OnceLock<Sandbox>>);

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
        Ok(Self { config: Config::default(), places, sandbox: ChosenSandbox::default() })
    }

    /// The workers then start in this folder of a worktree. The user's checkout stays protected.
    pub fn working_in(mut self, folder: &Path) -> Result<Self> {
        self.places.working_folder = folder.canonicalize().map_err(Error::io("find", folder))?;
        Ok(self)
    }

    pub fn sharing(self, sandbox: &ChosenSandbox) -> Self {
        Self { sandbox: sandbox.clone(), ..self }
    }

    pub fn has_sandbox(&self) -> bool {
        self.machine_sandbox().protection().is_sandbox()
    }

    fn machine_sandbox(&self) -> &Sandbox {
        self.sandbox.0.get_or_init(|| Sandbox::probe(&self.places))
    }

    pub fn attempts(&self, spec: &Spec) -> u32 {
        self.config.settings(&spec.name).attempts.get()
    }

    pub fn masker(&self) -> secrets::Masker {
        secrets::Masker::for_logs(&self.places.home)
    }

    pub fn wants_panes(&self) -> bool {
        self.config.panes
    }

    pub fn rounds(&self) -> u32 {
        self.config.convergence.rounds
    }

    /// Whether the checks of several worktrees may run at once. Otherwise they take turns, since they may share a port.
    pub fn checks_run_side_by_side(&self) -> bool {
        self.config.checks.side_by_side
    }

    /// How long one of the project's commands may take.
    pub fn check_timeout(&self) -> Duration {
        self.config.checks.timeout()
    }

    pub fn protection(&self, spec: &Spec) -> Protection {
        self.sandbox_of(spec).protection()
    }

    fn protection_of(&self, job: &Job) -> Protection {
        match job.building {
            Some(building) => self.building_protection(building.confined),
            None => self.protection(job.spec),
        }
    }

    fn building_protection(&self, confined: bool) -> Protection {
        if confined { self.machine_sandbox().protection() } else { Protection::Unconfined }
    }

    /// A worker's `sandbox = "off"` does not count for the executor, since no audit stands in for the sandbox there.
    fn sandbox_for(&self, job: &Job) -> &Sandbox {
        match job.building {
            Some(building) => self.building_sandbox(building.confined),
            None => self.sandbox_of(job.spec),
        }
    }

    fn building_sandbox(&self, confined: bool) -> &Sandbox {
        if confined { self.machine_sandbox() } else { &Sandbox::Absent }
    }

    fn watch_space(&self, writable: &[PathBuf]) -> SpaceWatch {
        SpaceWatch::start(writable, &self.places.home, u64::from(self.config.checks.keep_free_mib) << 20)
    }

    fn sandbox_of(&self, spec: &Spec) -> &Sandbox {
        match self.config.settings(&spec.name).sandbox {
            SandboxChoice::Auto => self.machine_sandbox(),
            SandboxChoice::Off => &Sandbox::Absent,
        }
    }
}

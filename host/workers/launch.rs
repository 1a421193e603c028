//! What a kind of worker supplies to an attempt: how to start it, and how to read it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use super::login::{self, Login};
use super::places::Places;
use super::process::Stream;
use super::settings::Settings;
use super::{Event, Failure, Job, Protection};

pub const REPLY_LIMIT: usize = 16 << 20;
/// It is above the reply's, because JSON's escapes make a reply longer.
pub const JSON_LINE_LIMIT: usize = 4 * REPLY_LIMIT;

pub struct Context<'a> {
    pub job: &'a Job<'a>,
    pub settings: &'a Settings,
    pub places: &'a Places,
    pub protection: Protection,
    /// A private folder that the worker may write to. It is removed after the attempt.
    pub scratch: &'a Path,
    /// How long one of the project's checks may take, and so one of the executor's own commands.
    pub command_timeout: Duration,
}

impl Context<'_> {
    pub fn is_executor(&self) -> bool {
        self.job.building.is_some()
    }

    /// Reads a variable from this worker's `env` table, or else from okstra's own environment.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let value = self.settings.env.get(name).map(Into::into).or_else(|| env::var_os(name));
        value.filter(|value| !value.is_empty())
    }

    pub fn has_any(&self, variables: &[&str]) -> bool {
        variables.iter().any(|name| self.variable(name).is_some())
    }

    pub fn user_home(&self) -> PathBuf {
        self.variable("HOME").map(Into::into).or_else(env::home_dir).unwrap_or_else(|| "/".into())
    }

    /// This is a subfolder of the scratch folder, because Codex refuses a home that lies inside its temporary
    /// folder.
    pub fn temporary_folder(&self) -> PathBuf {
        self.scratch.join("tmp")
    }
}

pub struct Launch {
    pub words: Vec<OsString>,
    /// A known agent's subcommand that must come after the user's `args`.
    pub last_word: Option<&'static str>,
    /// `None` removes an inherited variable.
    pub environment: Vec<(&'static str, Option<OsString>)>,
    pub folder: PathBuf,
    pub input: String,
    pub writable: Vec<PathBuf>,
    pub login: Option<Arc<Login>>,
}

impl Launch {
    pub fn new(program: PathBuf, context: &Context) -> Self {
        let job = context.job;
        Self {
            words: vec![program.into()],
            last_word: None,
            environment: vec![
                ("TMPDIR", Some(context.temporary_folder().into())),
                ("OKSTRA_WORKER_ID", Some(job.worker_id.into())),
                ("OKSTRA_WORKER_DUTY", Some(job.duty.into())),
                ("OKSTRA_WORKER_ATTEMPT", Some(job.attempt.to_string().into())),
                ("OKSTRA_WORKER_MODEL", job.spec.model.as_ref().map(Into::into)),
                ("OKSTRA_STAGE", job.stage.map(|stage| stage.to_string().into())),
            ],
            folder: context.places.working_folder.clone(),
            input: job.instruction.into(),
            writable: vec![context.scratch.into()],
            login: None,
        }
    }

    pub fn args(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.extend(words.into_iter().map(Into::into));
    }

    pub fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.environment.push((variable, Some(value.into())));
    }

    /// Sets a variable that the user has not set.
    pub fn set_default(&mut self, variable: &'static str, value: impl Into<OsString>, context: &Context) {
        self.set(variable, context.variable(variable).unwrap_or_else(|| value.into()));
    }

    /// Keeps a copy of the login in `folder`, if there is a login.
    pub fn lend_login(&mut self, original: &Path, folder: &Path) -> io::Result<()> {
        self.login = original.is_file().then(|| Login::lend(original, folder).map(Arc::new)).transpose()?;
        Ok(())
    }

    /// Shares one copy of the login with the attempts that run at the same time, and returns the copy's folder.
    pub fn share_login(&mut self, original: &Path, context: &Context) -> io::Result<PathBuf> {
        let (login, folder) = login::OF_THIS_PROCESS.join(original, context.places)?;
        self.writable.extend(login.shared_folder().map(Into::into));
        self.login = Some(login);
        Ok(folder)
    }
}

/// Turns a worker's output into events, and at the end into its reply.
pub trait Reader {
    fn read(&mut self, stream: Stream, bytes: &[u8], emit: &mut dyn FnMut(&Event)) -> Result<(), Failure>;

    /// What to send the worker after the launch's input. `None` says that nothing more will come.
    fn further_input(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// While the worker owes its first answers, the failure for one that never gives them.
    fn silent_start(&self, _waited: Duration) -> Option<Failure> {
        None
    }

    /// Reports what a failed worker has said or spent, and what would have been reported at its end.
    fn report_the_rest(&mut self, _emit: &mut dyn FnMut(&Event)) {}

    /// Whether the reply is known to be whole before the worker has exited.
    fn has_replied(&self) -> bool {
        false
    }

    fn finish(&mut self, status: ExitStatus, emit: &mut dyn FnMut(&Event)) -> Result<String, Failure>;
}

//! What `doctor` reports about the workers and the sandbox. No model is called.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use super::agents::{self, Agent, Caution, Finding};
use super::attempt::{self, Watch};
use super::command::{self, CommandReader};
use super::cutting::one_line;
use super::launch::Context;
use super::sandbox::Sandbox;
use super::settings::Timeout;
use super::spec::SCOUT;
use super::{Cause, Failure, Job, Protection, Workers};

const VERSION_TIMEOUT: Timeout = Timeout { length: Duration::from_secs(30), key: "timeout-seconds" };

pub struct WorkerCheck {
    pub name: String,
    pub kind: WorkerKind,
    pub protection: Protection,
    pub found: Result<Installation, Failure>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WorkerKind {
    BuiltInAgent,
    /// An agent of the Agent Client Protocol that okstra knows by name.
    KnownAgent,
    /// One that the user has set up with `acp`.
    OwnAgent,
    Command,
}

pub struct Installation {
    pub program: PathBuf,
    pub version: Option<String>,
    /// Says how to log in, if no login was found.
    pub login_remedy: Option<&'static str>,
    pub caution: Option<Caution>,
}

impl Workers {
    /// Each sandbox that this machine offers, best first, with the reason if its probe failed.
    pub fn check_sandboxes(&self) -> Vec<(Protection, Result<(), String>)> {
        let probe = |sandbox: Sandbox| {
            (sandbox.protection(), sandbox.check(&self.places).map_err(|why| why.to_string()))
        };
        Sandbox::candidates(&self.places).into_iter().map(probe).collect()
    }

    pub fn check_workers(&self) -> Vec<WorkerCheck> {
        let names = self.config.known_names().into_iter().filter(|name| *name != SCOUT);
        thread::scope(|scope| {
            let checks: Vec<_> = names.map(|name| scope.spawn(move || self.check_worker(name))).collect();
            checks.into_iter().flat_map(|check| check.join()).collect()
        })
    }

    /// Gives `look` the context that an attempt of this worker would have.
    pub(super) fn without_a_job<T>(
        &self,
        name: &str,
        look: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let spec = &self.config.spec_of(name);
        let job =
            Job { spec, worker_id: name, duty: "", attempt: 1, instruction: "", stage: None, building: None };
        self.in_context(&job, look)
    }

    fn check_worker(&self, name: &str) -> WorkerCheck {
        let settings = self.config.settings(name);
        let agent = agents::named(name).filter(|_| settings.own_program().is_none());
        let kind = match agent {
            Some(agent) if agent.speaks_acp() => WorkerKind::KnownAgent,
            Some(_) => WorkerKind::BuiltInAgent,
            None if settings.acp.is_some() => WorkerKind::OwnAgent,
            None => WorkerKind::Command,
        };
        let found = self.without_a_job(name, |context| {
            settings.writable.iter().try_for_each(|entry| self.places.writable(entry).map(drop))?;
            if let Some(agent) = agent {
                return self.check_agent(agent, context);
            }
            let typed = settings.own_program().map_or(name, |(_, words)| &words[0]);
            let program = command::find_program(typed, context)?;
            let version = (kind == WorkerKind::OwnAgent).then(|| self.open_a_session(context)).transpose()?;
            Ok(Installation { program, version, login_remedy: None, caution: None })
        });
        let protection = self.protection(&self.config.spec_of(name));
        WorkerCheck { name: name.into(), kind, protection, found }
    }

    /// Nothing is known of the flags of the user's own agent, so it is asked in the protocol. Gives its version.
    fn open_a_session(&self, context: &Context) -> Result<String, Failure> {
        let (launch, reader) = attempt::prepare(context)?;
        let (mut ignore, never) = (|_: &_| (), AtomicBool::new(false));
        let version =
            self.drive(launch, context, Watch::new(reader, &mut ignore, &never, VERSION_TIMEOUT))?;
        Ok(one_line(&version, 40))
    }

    /// Asks for the version in the same sandbox and environment as an attempt, so that it fails where an attempt
    /// would.
    fn check_agent(&self, agent: &Agent, context: &Context) -> Result<Installation, Failure> {
        let program = agent.find_program(&self.places)?;
        let mut launch = agent.launch(context)?;
        // What comes before the program stays, since it may find that the agent cannot work here.
        let before = launch.words.iter().take_while(|word| **word != program).cloned();
        launch.words = before.chain([program.clone().into(), "--version".into()]).collect();
        launch.input.clear();
        let (mut ignore, never) = (|_: &_| (), AtomicBool::new(false));
        let watch = Watch::new(
            Box::new(CommandReader::new(context.protection)),
            &mut ignore,
            &never,
            VERSION_TIMEOUT,
        );
        let said = self.drive(launch, context, watch);
        let caution = match agent.finding(context) {
            Some(Finding::Fatal(failure)) => return Err(failure),
            Some(Finding::Caution(caution)) => Some(caution),
            None => None,
        };
        let said = said.map_err(|failure| {
            let reason = format!("`{} --version` failed. {}", agent.program, failure.reason);
            Failure::new(Cause::CannotStart, reason, format!("Install it again: {}", agent.install_command()))
        })?;
        let number =
            said.split_whitespace().find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let login_remedy = (!(agent.sees_login)(context)).then_some(agent.login_remedy);
        Ok(Installation {
            program,
            version: Some(one_line(number.unwrap_or(&said).trim_end_matches('.'), 40)),
            login_remedy,
            caution,
        })
    }
}

//! What `doctor` reports about the workers and the sandbox. No model is called.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use super::agents::{self, Agent};
use super::attempt::Watch;
use super::command::{self, CommandReader};
use super::event::one_line;
use super::launch::Context;
use super::sandbox::Sandbox;
use super::settings::Timeout;
use super::spec::SCOUT;
use super::{Cause, Failure, Job, Protection, Workers};

const VERSION_TIMEOUT: Timeout = Timeout { length: Duration::from_secs(30), key: "timeout-seconds" };

pub struct WorkerCheck {
    pub name: String,
    pub is_agent: bool,
    pub protection: Protection,
    pub found: Result<Installation, Failure>,
}

pub struct Installation {
    pub program: PathBuf,
    pub version: Option<String>,
    /// Says how to log in, if no login was found.
    pub login_remedy: Option<&'static str>,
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

    fn check_worker(&self, name: &str) -> WorkerCheck {
        let spec = self.config.spec_of(name);
        let settings = self.config.settings(name);
        let agent = agents::named(name).filter(|_| settings.command.is_none());
        let job = Job {
            spec: &spec,
            worker_id: name,
            duty: "",
            attempt: 1,
            instruction: "",
            stage: None,
            building: None,
        };
        let found = self.in_context(&job, |context| {
            settings.writable.iter().try_for_each(|entry| self.places.writable(entry).map(drop))?;
            match agent {
                Some(agent) => self.check_agent(agent, context),
                None => {
                    let typed = settings.command.iter().flatten().next().map_or(name, String::as_str);
                    let program = command::find_program(typed, context)?;
                    Ok(Installation { program, version: None, login_remedy: None })
                }
            }
        });
        WorkerCheck {
            name: name.into(),
            is_agent: agent.is_some(),
            protection: self.protection(&spec),
            found,
        }
    }

    /// Asks for the version in the same sandbox and environment as an attempt, so that it fails where an attempt
    /// would.
    fn check_agent(&self, agent: &Agent, context: &Context) -> Result<Installation, Failure> {
        let program = agent.find_program(&self.places)?;
        let mut launch = agent.launch(context)?;
        launch.words = vec![program.clone().into(), "--version".into()];
        launch.input.clear();
        let (mut ignore, never) = (|_: &_| (), AtomicBool::new(false));
        let watch = Watch::new(
            Box::new(CommandReader::new(context.protection)),
            &mut ignore,
            &never,
            VERSION_TIMEOUT,
        );
        let said = self.drive(launch, context, watch).map_err(|failure| {
            let reason = format!("`{} --version` failed. {}", agent.name, failure.reason);
            Failure::new(
                Cause::CannotStart,
                reason,
                format!("Install it again: npm install -g {}", agent.package),
            )
        })?;
        let number =
            said.split_whitespace().find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let login_remedy = (!(agent.sees_login)(context)).then_some(agent.login_remedy);
        Ok(Installation { program, version: Some(one_line(number.unwrap_or(&said), 40)), login_remedy })
    }
}

//! The agents that okstra knows by name. An adapter says how to start its agent, and how to read one line of its
//! stream or where it departs from the Agent Client Protocol.

mod antigravity;
mod claude;
mod codex;
mod codex_sandbox;
mod copilot;
mod gemini;
mod grok;
mod home;
mod kimi;
mod lenient;
mod opencode;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::lenient::Lenient;
use self::transcript::Transcript;
use super::acp::{self, AcpReader};
use super::causes::Advice;
use super::launch::{Context, Launch, Reader};
use super::places::Places;
use super::{Cause, Event, Failure};

/// In the order in which the default roster prefers them.
pub const ALL: [&Agent; 8] = [
    &claude::AGENT,
    &codex::AGENT,
    &gemini::AGENT,
    &antigravity::AGENT,
    &grok::AGENT,
    &kimi::AGENT,
    &copilot::AGENT,
    &opencode::AGENT,
];

pub struct Agent {
    pub name: &'static str,
    pub program: &'static str,
    /// Otherwise it runs the models of its own maker.
    pub fronts_any_provider: bool,
    source: Source,
    pub login_remedy: &'static str,
    /// Looks for a variable or a file that holds a login. False proves nothing, since the login may be in a
    /// keychain.
    pub sees_login: fn(&Context) -> bool,
    /// The variables that it needs from the terminal, beside those in `variables.rs`.
    pub variables: &'static [&'static str],
    prepare: fn(&mut Launch, &Context) -> io::Result<()>,
    protocol: Protocol,
}

enum Source {
    Npm {
        package: &'static str,
        tested_version: &'static str,
    },
    /// The maker's own command, for an agent that no test can install.
    Installer(&'static str),
}

enum Protocol {
    /// The instruction goes on stdin, and the agent prints lines of JSON in a format of its own.
    Lines(LineFormat),
    /// The Agent Client Protocol.
    Acp(acp::Habits),
}

struct LineFormat {
    events: fn(&Value) -> Vec<Event>,
    stderr_event: fn(String) -> Event,
    cause_of_exit: fn(i32) -> Option<Cause>,
    /// Reads what an attempt has left in its scratch folder.
    finding: fn(&Path) -> Option<Finding>,
}

/// What an agent's own output does not say about how it ran.
pub enum Finding {
    /// The true cause, if the agent failed.
    Fatal(Failure),
    Caution(Caution),
}

pub struct Caution {
    pub message: String,
    pub remedy: &'static str,
}

pub fn named(name: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.name == name)
}

impl Agent {
    /// Whether okstra has ever been run with it.
    pub fn is_tried(&self) -> bool {
        matches!(self.source, Source::Npm { .. })
    }

    pub fn speaks_acp(&self) -> bool {
        matches!(self.protocol, Protocol::Acp(_))
    }

    pub fn install_command(&self) -> String {
        match self.source {
            Source::Npm { package, .. } => format!("npm install -g {package}"),
            Source::Installer(command) => command.into(),
        }
    }

    pub fn find_program(&self, places: &Places) -> Result<PathBuf, Failure> {
        places.installed(self.program).ok_or_else(|| {
            let reason = format!("`{}` is not installed, or is not on PATH.", self.program);
            Failure::new(Cause::NotInstalled, reason, format!("Install it: {}", self.install_command()))
        })
    }

    pub fn launch(&self, context: &Context) -> Result<Launch, Failure> {
        let mut launch = Launch::new(self.find_program(context.places)?, context);
        (self.prepare)(&mut launch, context).map_err(Failure::cannot_start)?;
        if let Protocol::Lines(_) = self.protocol {
            launch.args(context.job.spec.model.iter().map(|model| format!("--model={model}")));
        }
        launch.args(&context.settings.args);
        launch.args(launch.last_word);
        Ok(launch)
    }

    pub fn reader(&'static self, launch: &mut Launch, context: &Context) -> Result<Box<dyn Reader>, Failure> {
        Ok(match &self.protocol {
            Protocol::Lines(format) => Box::new(Transcript::new(format, self.advice(), context.scratch)),
            Protocol::Acp(habits) => Box::new(AcpReader::start(launch, context, *habits, self.advice())?),
        })
    }

    pub fn finding(&self, context: &Context) -> Option<Finding> {
        match &self.protocol {
            Protocol::Lines(format) => (format.finding)(context.scratch),
            Protocol::Acp(_) => None,
        }
    }

    fn advice(&self) -> Advice {
        let install = self.install_command();
        let next_step = match self.source {
            Source::Npm { tested_version, .. } => {
                format!("The version that okstra was tested with installs by: {install}@{tested_version}")
            }
            Source::Installer(_) => format!("The current version installs by: {install}"),
        };
        Advice {
            worker: self.name.into(),
            on_login: self.login_remedy.into(),
            on_start: None,
            otherwise: format!("Check that `{}` works by itself. {next_step}", self.program),
        }
    }
}

/// The arguments that say what a tool call is about, whichever agent makes it.
#[derive(Default, Deserialize)]
struct ToolInput {
    pattern: Lenient<Option<String>>,
    file_path: Lenient<Option<String>>,
    dir_path: Lenient<Option<String>>,
    path: Lenient<Option<String>>,
    command: Lenient<Option<String>>,
}

/// Describes a tool call to a person by its pattern, path or command, or else by all of its input.
fn gist(input: &Value) -> String {
    let ToolInput { pattern, file_path, dir_path, path, command } = lenient::read(input);
    let first = [pattern, file_path, dir_path, path, command].into_iter().find_map(|argument| argument.0);
    first.unwrap_or_else(|| input.to_string())
}

/// Picks the model that wrote the most tokens, because agents also use small models for side jobs.
fn main_model<T: DeserializeOwned + Default>(
    usage_by_model: &Value,
    output_tokens: fn(T) -> Option<u64>,
) -> Option<String> {
    let models = usage_by_model.as_object()?.iter();
    models.max_by_key(|(_, usage)| output_tokens(lenient::read(usage))).map(|(model, _)| model.clone())
}

/// The beginning of a file that a worker could write, so it may be anything but a plain file too.
fn left_in(path: &Path) -> Option<String> {
    use std::io::Read;
    let mut bytes = Vec::new();
    crate::base::disk::open_plain_file(path).ok()?.take(1 << 20).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}

/// Copies those of `names` that exist.
fn copy_present(from: &Path, to: &Path, names: &[&str]) -> io::Result<()> {
    let mut present = names.iter().filter(|name| from.join(name).is_file());
    present.try_for_each(|name| std::fs::copy(from.join(name), to.join(name)).map(drop))
}

#[cfg(test)]
mod tests;

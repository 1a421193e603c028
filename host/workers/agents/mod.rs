//! The built-in agents. An adapter knows how to start its agent and how to read one line of its stream.

mod causes;
mod claude;
mod codex;
mod gemini;
mod lenient;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::lenient::Lenient;
pub use self::transcript::Transcript;
use super::launch::{Context, Launch};
use super::places::Places;
use super::{Cause, Event, Failure};

pub const ALL: [&Agent; 3] = [&claude::AGENT, &codex::AGENT, &gemini::AGENT];
pub const NAMES: [&str; 3] = [ALL[0].name, ALL[1].name, ALL[2].name];

pub struct Agent {
    /// The name of both the worker and its program.
    pub name: &'static str,
    pub package: &'static str,
    pub tested_version: &'static str,
    pub login_remedy: &'static str,
    /// Looks for a variable or a file that holds a login. False proves nothing, since the login may be in a
    /// keychain.
    pub sees_login: fn(&Context) -> bool,
    prepare: fn(&mut Launch, &Context) -> io::Result<()>,
    events: fn(&Value) -> Vec<Event>,
    stderr_event: fn(String) -> Event,
    cause_of_exit: fn(i32) -> Option<Cause>,
}

pub fn named(name: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.name == name)
}

impl Agent {
    pub fn find_program(&self, places: &Places) -> Result<PathBuf, Failure> {
        places.installed(self.name).ok_or_else(|| {
            let reason = format!("`{}` is not installed, or is not on PATH.", self.name);
            Failure::new(Cause::NotInstalled, reason, format!("Install it: npm install -g {}", self.package))
        })
    }

    pub fn launch(&self, context: &Context) -> Result<Launch, Failure> {
        let mut launch = Launch::new(self.find_program(context.places)?, context);
        (self.prepare)(&mut launch, context).map_err(Failure::cannot_start)?;
        launch.args(context.job.spec.model.iter().map(|model| format!("--model={model}")));
        launch.args(&context.settings.args);
        Ok(launch)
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

/// Copies those of `names` that exist.
fn copy_present(from: &Path, to: &Path, names: &[&str]) -> io::Result<()> {
    let mut present = names.iter().filter(|name| from.join(name).is_file());
    present.try_for_each(|name| std::fs::copy(from.join(name), to.join(name)).map(drop))
}

#[cfg(test)]
mod tests;

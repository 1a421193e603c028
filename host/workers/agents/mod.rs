//! The built-in agents. An adapter knows how to start its agent and how to read one line of its stream.

mod causes;
mod claude;
mod codex;
mod gemini;
mod transcript;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::transcript::Transcript;
use super::launch::{Context, Launch};
use super::places::Places;
use super::{Cause, Event, Failure};

pub const ALL: [&Agent; 3] = [&claude::AGENT, &codex::AGENT, &gemini::AGENT];
pub const NAMES: [&str; 3] = [ALL[0].name, ALL[1].name, ALL[2].name];

pub struct Agent {
    /// Of the worker and of its program.
    pub name: &'static str,
    pub package: &'static str,
    pub tested_version: &'static str,
    pub login_remedy: &'static str,
    /// A variable or a file that holds a login. Its absence proves nothing: there are keychains.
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

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// What a tool call is about, for a person: its pattern or its path, else all of its input.
fn gist(input: &Value) -> String {
    let telling =
        ["pattern", "file_path", "dir_path", "path", "command"].iter().find_map(|key| input[key].as_str());
    telling.map_or_else(|| input.to_string(), str::to_owned)
}

/// Of an object keyed by model, the one that wrote most. Agents use small models on the side.
fn main_model(by_model: &Value, output_tokens: &str) -> Option<String> {
    let busiest = by_model.as_object()?.iter().max_by_key(|(_, usage)| usage[output_tokens].as_u64());
    busiest.map(|(model, _)| model.clone())
}

/// Copies those of `names` that exist.
fn copy_present(from: &Path, to: &Path, names: &[&str]) -> io::Result<()> {
    let mut present = names.iter().filter(|name| from.join(name).is_file());
    present.try_for_each(|name| std::fs::copy(from.join(name), to.join(name)).map(drop))
}

#[cfg(test)]
mod tests;

//! Turns a call's arguments into the command line of its action.

use rmcp::model::JsonObject;
use serde_json::Value;

use super::arguments::CHILD_PROJECT;
use super::{ACTION, Action, Argument, Kind};
use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::fronts::mcp::paths;

/// No shell reads it. A value is joined to its flag or follows `--`, so that none can be taken for a flag.
pub struct CommandLine {
    pub words: Vec<String>,
    pub stdin: String,
}

impl CommandLine {
    /// For a flag that the server gives, and no lead can.
    pub fn add_flag(&mut self, flag: &str, value: &str) {
        let end_of_flags = self.words.iter().position(|word| word == "--").unwrap_or(self.words.len());
        self.words.insert(end_of_flags, format!("{flag}={value}"));
    }
}

/// Models fill an optional argument that they do not mean with an empty value.
fn is_meant(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(entries) => !entries.is_empty(),
        _ => true,
    }
}

impl Action {
    fn misused(&self, problem: &str) -> Error {
        Error::usage(format!("{} {problem}.", self.name)).hint(format!("Call it as {}.", self.signature()))
    }

    pub fn command_line(&self, given: &JsonObject, project: &Project) -> Result<CommandLine> {
        let is_taken = |name: &str| name == ACTION || self.arguments().any(|argument| argument.name == name);
        if let Some((name, _)) = given.iter().find(|(name, value)| is_meant(value) && !is_taken(name)) {
            return Err(self.misused(&format!("takes no {name}")));
        }
        let value_of = |argument: &Argument| given.get(argument.name).filter(|value| is_meant(value));
        if let Some(missing) = self.needs.iter().find(|argument| value_of(argument).is_none()) {
            return Err(self.misused(&format!("needs {}", missing.name)));
        }
        let words = self.command.split(' ').map(String::from).collect();
        let (mut line, mut positional) = (CommandLine { words, stdin: String::new() }, Vec::new());
        for argument in self.arguments() {
            let Some(value) = value_of(argument) else { continue };
            let misfit = || self.misused(&format!("takes {} as {}", argument.name, argument.kind.in_words()));
            let texts = argument.kind.texts_of(value).ok_or_else(misfit)?;
            for text in texts {
                let text = match argument.kind {
                    Kind::FileOfTheProject => {
                        paths::inside_the_project(project, &text)?.display().to_string()
                    }
                    Kind::FileOfTheChild => {
                        let root = value_of(&CHILD_PROJECT).and_then(Value::as_str);
                        let child = root.map(|root| paths::another_project(project, root)).transpose()?;
                        paths::inside_the_project(child.as_ref().unwrap_or(project), &text)?
                            .display()
                            .to_string()
                    }
                    Kind::OtherProject => {
                        paths::another_project(project, &text)?;
                        // It stays as typed, since a link keeps a relative path.
                        text
                    }
                    Kind::Document => {
                        line.stdin = text;
                        "-".into()
                    }
                    _ => text,
                };
                match argument.flag {
                    Some(flag) if argument.kind == Kind::Switch => line.words.push(flag.into()),
                    Some(flag) => line.words.push(format!("{flag}={text}")),
                    None => positional = vec!["--".into(), text],
                }
            }
        }
        line.words.extend(positional);
        Ok(line)
    }
}

impl Kind {
    /// None for a value of another kind.
    fn texts_of(self, value: &Value) -> Option<Vec<String>> {
        let text = |value: &Value| value.as_str().map(String::from);
        let one = match self {
            Self::Texts => return value.as_array()?.iter().map(text).collect(),
            Self::Switch => value.as_bool()?.to_string(),
            Self::Number => value.as_u64()?.to_string(),
            Self::OneOf(words) => text(value).filter(|word| words.contains(&word.as_str()))?,
            // A revision is often given as its number.
            Self::Text if value.is_u64() => value.to_string(),
            Self::Text
            | Self::Document
            | Self::FileOfTheProject
            | Self::FileOfTheChild
            | Self::OtherProject => text(value)?,
        };
        Some(vec![one])
    }

    fn in_words(self) -> String {
        match self {
            Self::Texts => "a list of texts".into(),
            Self::Switch => "true or false".into(),
            Self::Number => "a whole number".into(),
            Self::OneOf(words) => format!("one of {}", words.join(", ")),
            Self::Text
            | Self::Document
            | Self::FileOfTheProject
            | Self::FileOfTheChild
            | Self::OtherProject => "a text".into(),
        }
    }
}

//! The one error type: a stable code for programs, a cause and next steps for people.

use std::path::Path;
use std::{fmt, io};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::model::Invalid;

/// The result of anything that okstra can refuse or fail to do.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Takes a message about something that went wrong beside the work, and did not stop it.
pub(crate) type Warn<'a> = &'a dyn Fn(&str);

/// A refusal or a failure. `docs/commands.md` lists the codes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Error {
    /// Stable, in kebab case.
    pub code: String,
    /// The cause, as a sentence.
    pub message: String,
    /// What to do next, often a command to paste.
    pub hints: Vec<String>,
    #[serde(flatten)]
    details: Box<Map<String, Value>>,
}

impl Error {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hints: Vec::new(), details: Box::default() }
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new("usage", message)
    }

    pub(crate) fn damaged(message: impl Into<String>) -> Self {
        Self::new("damaged", message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new("interrupted", "Interrupted. Finished work is kept.")
    }

    /// For `map_err`: `Error::io("read", path)` gives "Cannot read PATH: CAUSE."
    pub(crate) fn io<'a>(action: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Self + 'a {
        move |cause| Self::new("io", format!("Cannot {action} {}: {cause}.", path.display()))
    }

    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Adds a key beside `code` in the JSON form.
    pub(crate) fn detail(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.details.insert(key.into(), value.into());
        self
    }

    pub(crate) fn exit_status(&self) -> u8 {
        match self.code.as_str() {
            "usage" => 2,
            "damaged" | "unknown-format" | "io" | "locked" | "component" => 3,
            "interrupted" => 130,
            _ => 1,
        }
    }
}

impl From<Invalid> for Error {
    fn from(Invalid { code, message, hint }: Invalid) -> Self {
        hint.into_iter().fold(Self::new(code, message), Self::hint)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

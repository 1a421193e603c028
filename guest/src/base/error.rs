//! Refusals and failures, in the one shape that crosses to a host.

use crate::model::{Invalid, NextStep};

pub use super::wit::Error;

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), hints: Vec::new() }
    }

    pub fn damaged(message: impl Into<String>) -> Self {
        Self::new("damaged", message)
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// The WIT's error has room only for texts, so the step crosses as its command.
    pub fn suggest(self, step: NextStep) -> Self {
        self.hint(step.command())
    }
}

impl From<Invalid> for Error {
    fn from(Invalid { code, message, hint }: Invalid) -> Self {
        hint.into_iter().fold(Self::new(code, message), Self::hint)
    }
}

pub trait OkUnlessIo<T> {
    /// Like `ok`, for a file that the caller can do without. An I/O failure stays an error, because it does not show
    /// that the file is missing or damaged.
    fn ok_unless_io(self) -> Result<Option<T>>;
}

impl<T> OkUnlessIo<T> for Result<T> {
    fn ok_unless_io(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.code == "io" => Err(error),
            other => Ok(other.ok()),
        }
    }
}

//! What a command answers, in both of its forms.

use serde::Serialize;
use serde_json::{Value, json};

use crate::model::{Next, Versioned, Written};

/// `text` is plain: the one place that prints it makes it safe for a terminal.
pub struct Output {
    pub json: Value,
    pub text: String,
    pub exit_status: u8,
    /// The text is a file's bytes, and is printed as it is, also under `--json`.
    pub verbatim: bool,
}

impl Output {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self { json, text: text.into(), exit_status: 0, verbatim: false }
    }

    pub fn verbatim(text: String) -> Self {
        Self { verbatim: true, ..Self::new(Value::Null, text) }
    }

    /// An answer of the component, and its wording.
    pub fn of(answer: &impl Serialize, text: impl Into<String>) -> Self {
        Self::new(json!(Versioned::new(answer)), text)
    }

    /// The answer of a command that records something. It ends in the step that the component names.
    pub fn written<R: Serialize, More: Serialize>(
        written: &Written<R, More>,
        text: impl Into<String>,
    ) -> Self {
        Self::of(written, text).next_step(&written.next)
    }

    /// Adds a key of the host's own to the JSON.
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.json[key] = json!(value);
        self
    }

    /// Names the step in the JSON, and ends the text with its command.
    pub fn next_step(self, next: &Next) -> Self {
        self.with("next", &next.command).with("nextStep", &next.next_step).next(&next.command)
    }

    /// The same for a command that is no step of the component's. Without one, `next` is null.
    pub fn next_command(self, command: Option<String>) -> Self {
        command.iter().fold(self.with("next", &command), Self::next)
    }

    /// Ends the text with the command that a person would run next.
    pub fn next(mut self, command: impl AsRef<str>) -> Self {
        self.text = format!("{}\n\nNext: {}", self.text.trim_end(), command.as_ref());
        self
    }

    /// A check that found something has an answer, and exits with 1.
    pub fn failing_if(mut self, found: bool) -> Self {
        self.exit_status = found.into();
        self
    }
}

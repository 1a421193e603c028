//! What a command answers, in both of its forms.

use serde_json::Value;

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

    /// A read model as `describe` words it, ending in the model's own next command where it has one.
    pub fn of(model: Value, describe: impl FnOnce(&Value) -> String) -> Self {
        let (text, next) = (describe(&model), model["next"].as_str().map(String::from));
        next.into_iter().fold(Self::new(model, text), Self::next)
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

//! What a worker does while it runs, in the same terms for every kind of worker.

use super::cutting::one_line;
use super::failure::Failure;

const PROGRESS_WIDTH: usize = 100;

/// What the worker itself reported. `None` is unknown, which is not zero.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Usage {
    /// The count includes cached tokens.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    pub model: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// A whole message of the model.
    Text(String),
    /// The next piece of a message.
    TextPart(String),
    ToolCall {
        tool: String,
        input: String,
    },
    ToolResult {
        failed: bool,
        output: String,
    },
    /// The agent refused a tool call of its model.
    Denial(String),
    /// A request to the model failed, and the agent will send it again.
    Retry(String),
    /// A line of progress from a command worker, or from okstra.
    Notice(String),
    /// An agent's warning, which belongs only in the log.
    Diagnostic(String),
    /// The agent has finished, with its last message as the reply, or with this error.
    Result(Result<(), String>),
    Usage(Usage),
}

impl Event {
    /// The last line of a failed attempt's log.
    pub fn of_failure(failure: &Failure) -> Self {
        Self::Notice(format!("{}: {}", failure.cause.name(), failure.reason))
    }

    /// One short line for a live display, safe for a terminal.
    pub fn progress(&self) -> Option<String> {
        let line = match self {
            // A reply in JSON tells a person nothing.
            Self::Text(text) if text.trim_start().starts_with(['{', '`']) => "replying".into(),
            Self::Text(text) | Self::Notice(text) => one_line(text, PROGRESS_WIDTH),
            Self::TextPart(_) => "writing".into(),
            Self::ToolCall { .. } | Self::Denial(_) | Self::Retry(_) => self.describe(PROGRESS_WIDTH),
            Self::ToolResult { .. } | Self::Result(_) | Self::Usage(_) | Self::Diagnostic(_) => return None,
        };
        (!line.is_empty()).then_some(line)
    }

    pub(super) fn describe(&self, width: usize) -> String {
        let (label, detail) = match self {
            Self::Text(text) | Self::TextPart(text) => ("says:", text.as_str()),
            Self::ToolCall { tool, input } => (tool.as_str(), input.as_str()),
            Self::ToolResult { failed: false, output } => ("tool result:", output.as_str()),
            Self::ToolResult { failed: true, output } => ("tool failed:", output.as_str()),
            Self::Denial(what) => ("denied:", what.as_str()),
            Self::Retry(why) => ("retrying:", why.as_str()),
            Self::Notice(line) | Self::Diagnostic(line) => return one_line(line, width),
            Self::Result(Ok(())) => return "finished".into(),
            Self::Result(Err(why)) => ("failed:", why.as_str()),
            Self::Usage(usage) => {
                let count = |tokens: Option<u64>| tokens.map_or("unknown".into(), |count| count.to_string());
                let (input, output) = (count(usage.input_tokens), count(usage.output_tokens));
                let cost = usage.cost_usd.map(|cost| format!("; cost: ${cost}")).unwrap_or_default();
                let model = usage.model.as_ref().map(|model| format!("; model: {model}")).unwrap_or_default();
                return one_line(&format!("tokens: {input} in, {output} out{cost}{model}"), width);
            }
        };
        one_line(&format!("{label} {detail}"), width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_is_one_short_harmless_line() {
        let call = Event::ToolCall { tool: "Read".into(), input: format!("\x1b[2J\n{}", "한".repeat(500)) };
        let line = call.progress().unwrap();
        assert!(line.starts_with("Read \\u{1b}[2J 한") && line.ends_with('…'), "{line}");
        assert_eq!(line.chars().count(), PROGRESS_WIDTH);
    }
}

//! Folds an agent's events into its reply or its failure, in the same way for every agent.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use super::{Finding, LineFormat};
use crate::workers::causes::{self, Advice};
use crate::workers::cutting::one_line;
use crate::workers::launch::{JSON_LINE_LIMIT, REPLY_LIMIT, Reader};
use crate::workers::lines::{Lines, NOTICE_LIMIT, StderrTail};
use crate::workers::process::Stream;
use crate::workers::{Cause, Event, Failure};

/// The attempt ends after this many refusals of the login in a row. One may be cured by a refresh, but the agent
/// would go on retrying a bad key for minutes.
const MOST_LOGIN_REFUSALS: u32 = 3;

/// How a command's output begins when an agent's own sandbox could not start it.
const SANDBOX_ERRORS: [&str; 2] = ["bwrap: ", "sandbox-exec: "];

pub struct Transcript {
    format: &'static LineFormat,
    advice: Advice,
    scratch: PathBuf,
    stdout: Lines,
    stderr: Lines,
    stderr_tail: StderrTail,
    last_message: String,
    outcome: Option<Result<(), String>>,
    refusals_in_a_row: u32,
    has_used_a_tool: bool,
    sandbox_error: Option<String>,
}

impl Transcript {
    pub fn new(format: &'static LineFormat, advice: Advice, scratch: &Path) -> Self {
        Self {
            format,
            advice,
            scratch: scratch.into(),
            stdout: Lines::cut_at(JSON_LINE_LIMIT),
            stderr: Lines::cut_at(NOTICE_LIMIT),
            stderr_tail: StderrTail::default(),
            last_message: String::new(),
            outcome: None,
            refusals_in_a_row: 0,
            has_used_a_tool: false,
            sandbox_error: None,
        }
    }

    fn events(&mut self, stream: Stream, bytes: &[u8]) -> Vec<Event> {
        let format = self.format;
        match stream {
            Stream::Stdout => (self.stdout.push(bytes).into_iter())
                .flat_map(|line| match serde_json::from_str(&line) {
                    Ok(value) => (format.events)(&value),
                    Err(_) => vec![Event::Diagnostic(line)],
                })
                .collect(),
            Stream::Stderr => self.stderr.push(bytes).into_iter().map(format.stderr_event).collect(),
        }
    }

    fn apply(&mut self, event: Event) -> Result<(), Failure> {
        if matches!(event, Event::Text(_) | Event::TextPart(_) | Event::ToolCall { .. }) {
            self.refusals_in_a_row = 0;
        }
        match event {
            Event::Text(text) => self.last_message = text,
            Event::TextPart(part) => self.last_message += &part,
            // What the model said before a tool call was not its reply.
            Event::ToolCall { .. } => self.last_message.clear(),
            Event::ToolResult { failed: false, .. } => self.has_used_a_tool = true,
            Event::ToolResult { output, .. }
                if SANDBOX_ERRORS.iter().any(|start| output.starts_with(start)) =>
            {
                self.sandbox_error = Some(one_line(&output, 300));
            }
            Event::Diagnostic(line) => self.stderr_tail.push(&line),
            Event::Retry(why) if causes::status_in(&why) == Some(401) => {
                self.refusals_in_a_row += 1;
                if self.refusals_in_a_row == MOST_LOGIN_REFUSALS {
                    return Err(self.advice.failure(Cause::NotLoggedIn, &why));
                }
            }
            // An error without a message must not replace an earlier outcome, which says more.
            Event::Result(Err(why)) if why.is_empty() && self.outcome.is_some() => {}
            Event::Result(outcome) => self.outcome = Some(outcome),
            Event::Retry(_)
            | Event::ToolResult { .. }
            | Event::Denial(_)
            | Event::Notice(_)
            | Event::Usage(_) => {}
        }
        Ok(())
    }
}

impl Reader for Transcript {
    fn read(&mut self, stream: Stream, bytes: &[u8], emit: &mut dyn FnMut(&Event)) -> Result<(), Failure> {
        for event in self.events(stream, bytes) {
            emit(&event);
            self.apply(event)?;
        }
        if self.stdout.is_at_limit() || self.last_message.len() > REPLY_LIMIT {
            return Err(Failure::too_large());
        }
        Ok(())
    }

    fn has_replied(&self) -> bool {
        self.outcome == Some(Ok(()))
    }

    fn finish(&mut self, status: ExitStatus, emit: &mut dyn FnMut(&Event)) -> Result<String, Failure> {
        self.read(Stream::Stdout, b"\n", emit)?;
        self.read(Stream::Stderr, b"\n", emit)?;
        // The model then answers without having seen the project, and the agent calls that a success.
        if let Some(error) = self.sandbox_error.as_ref().filter(|_| !self.has_used_a_tool) {
            return Err(Failure::new(
                Cause::Misconfigured,
                format!(
                    "`{}` could run no command, because its own sandbox did not start: {error}",
                    self.advice.worker
                ),
                "Have its managed settings allow it to run without that sandbox, or replace the worker.",
            ));
        }
        let said = match self.outcome.take() {
            Some(Ok(())) if status.success() => return Ok(std::mem::take(&mut self.last_message)),
            None if status.success() => return Err(Failure::empty_reply()),
            Some(Err(why)) if !why.is_empty() => why,
            _ => self.stderr_tail.explain(status),
        };
        if let Some(Finding::Fatal(failure)) = (self.format.finding)(&self.scratch) {
            return Err(failure);
        }
        let by_status = status.code().and_then(self.format.cause_of_exit).unwrap_or(Cause::Exit);
        Err(self.advice.failure_by_words(&said, by_status))
    }
}

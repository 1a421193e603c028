//! Folds an agent's events into its reply or its failure, in the same way for every agent.

use std::process::ExitStatus;

use super::{Agent, causes};
use crate::workers::launch::{REPLY_LIMIT, Reader};
use crate::workers::lines::{Lines, NOTICE_LIMIT, StderrTail};
use crate::workers::process::Stream;
use crate::workers::{Cause, Event, Failure};

/// The attempt ends after this many refusals of the login in a row. One may be cured by a refresh, but the agent
/// would go on retrying a bad key for minutes.
const MOST_LOGIN_REFUSALS: u32 = 3;

pub struct Transcript {
    agent: &'static Agent,
    stdout: Lines,
    stderr: Lines,
    stderr_tail: StderrTail,
    last_message: String,
    outcome: Option<Result<(), String>>,
    refusals_in_a_row: u32,
}

impl Transcript {
    pub fn new(agent: &'static Agent) -> Self {
        Self {
            agent,
            // The line's limit is above the reply's, because JSON's escapes make a reply longer.
            stdout: Lines::cut_at(4 * REPLY_LIMIT),
            stderr: Lines::cut_at(NOTICE_LIMIT),
            stderr_tail: StderrTail::default(),
            last_message: String::new(),
            outcome: None,
            refusals_in_a_row: 0,
        }
    }

    fn events(&mut self, stream: Stream, bytes: &[u8]) -> Vec<Event> {
        let agent = self.agent;
        match stream {
            Stream::Stdout => (self.stdout.push(bytes).into_iter())
                .flat_map(|line| match serde_json::from_str(&line) {
                    Ok(value) => (agent.events)(&value),
                    Err(_) => vec![Event::Diagnostic(line)],
                })
                .collect(),
            Stream::Stderr => self.stderr.push(bytes).into_iter().map(agent.stderr_event).collect(),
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
            Event::Diagnostic(line) => self.stderr_tail.push(&line),
            Event::Retry(why) if causes::status_in(&why) == Some(401) => {
                self.refusals_in_a_row += 1;
                if self.refusals_in_a_row == MOST_LOGIN_REFUSALS {
                    return Err(causes::failure(self.agent, Cause::NotLoggedIn, &why));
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
        let said = match self.outcome.take() {
            Some(Ok(())) if status.success() => return Ok(std::mem::take(&mut self.last_message)),
            None if status.success() => return Err(Failure::empty_reply()),
            Some(Err(why)) if !why.is_empty() => why,
            _ => self.stderr_tail.explain(status),
        };
        let cause = causes::of_message(&said).or_else(|| (self.agent.cause_of_exit)(status.code()?));
        Err(causes::failure(self.agent, cause.unwrap_or(Cause::Exit), &said))
    }
}

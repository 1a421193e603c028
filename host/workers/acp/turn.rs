//! Folds the agent's updates into events and into its last message.

use std::collections::HashMap;
use std::mem;

use agent_client_protocol::v1::schema::{
    ContentBlock, PromptResponse, SessionId, SessionNotification, SessionUpdate, ToolCallContent, ToolCallId,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};

use super::{Habits, usage};
use crate::workers::{Event, Usage};

#[derive(Default)]
pub struct Turn {
    habits: Habits,
    /// The request that the agent must answer before it has a session.
    pub opening_request: Option<&'static str>,
    /// Set when the instruction is sent. What the agent said before, such as a greeting, is no reply.
    session: Option<SessionId>,
    events: Vec<Event>,
    /// It is logged whole, because a secret that arrives in pieces could not be masked.
    message: String,
    error: Option<String>,
    is_thinking: bool,
    had_a_refusal: bool,
    has_used_a_tool: bool,
    /// An update, and a request for permission, hold only what has changed.
    open_calls: HashMap<ToolCallId, Call>,
    usage: Usage,
}

#[derive(Default)]
struct Call {
    fields: ToolCallUpdateFields,
    is_announced: bool,
}

pub struct Ended {
    pub message: String,
    /// What the agent said in place of a reply, where that was an error.
    pub error: Option<String>,
    pub had_a_refusal: bool,
    pub has_used_a_tool: bool,
}

impl Turn {
    pub fn new(habits: Habits) -> Self {
        Self { habits, ..Self::default() }
    }

    pub fn begin(&mut self, session: SessionId, model: Option<String>) {
        self.session = Some(session);
        self.usage.model = model;
    }

    pub fn update(&mut self, notification: SessionNotification) {
        // A subagent may report under a session of its own.
        if self.session.as_ref() != Some(&notification.session_id) {
            return;
        }
        let was_thinking = mem::take(&mut self.is_thinking);
        match notification.update {
            SessionUpdate::AgentMessageChunk(chunk) => self.extend_message(&chunk.content),
            SessionUpdate::AgentThoughtChunk(_) => {
                self.events.extend((!was_thinking).then(|| Event::Notice("thinking".into())));
                self.is_thinking = true;
            }
            SessionUpdate::ToolCall(call) => {
                // What the model said before a tool call was not its reply.
                self.take_message();
                self.has_used_a_tool = true;
                self.update_call(call.into());
            }
            SessionUpdate::ToolCallUpdate(update) => self.update_call(update),
            SessionUpdate::UsageUpdate(update) => {
                self.usage.cost_usd =
                    update.cost.as_ref().and_then(usage::in_dollars).or(self.usage.cost_usd);
            }
            _ => {}
        }
    }

    fn extend_message(&mut self, content: &ContentBlock) {
        let text = text_of(content);
        if let Some(remark) = (self.habits.own_remark)(text, self.message.is_empty()) {
            // After a retry, the model begins its message again.
            self.take_message();
            if let Event::Result(Err(error)) = &remark {
                self.error = Some(error.clone());
            }
            return self.events.push(remark);
        }
        self.error = None;
        if self.message.is_empty() && !text.is_empty() {
            self.events.push(Event::Notice("writing".into()));
        }
        self.message += text;
    }

    fn take_message(&mut self) -> String {
        let message = mem::take(&mut self.message);
        self.events.extend((!message.trim().is_empty()).then(|| Event::Text(message.clone())));
        message
    }

    /// Adds an update to what is known of its call, and gives all of that.
    pub fn merged_call(&mut self, update: ToolCallUpdate) -> &ToolCallUpdateFields {
        let known = &mut self.open_calls.entry(update.tool_call_id).or_default().fields;
        let new = update.fields;
        known.kind = new.kind.or(known.kind);
        known.status = new.status.or(known.status);
        known.title = new.title.or(known.title.take());
        known.content = new.content.or(known.content.take());
        known.locations = new.locations.or(known.locations.take());
        known
    }

    /// A call is announced once it runs, since its first update often lacks the file or the command.
    fn update_call(&mut self, update: ToolCallUpdate) {
        let id = update.tool_call_id.clone();
        let status = self.merged_call(update).status.unwrap_or_default();
        let Some(call) = self.open_calls.get_mut(&id).filter(|_| status != ToolCallStatus::Pending) else {
            return;
        };
        if !mem::replace(&mut call.is_announced, true) {
            let (tool, input) = describe(&call.fields);
            self.events.push(Event::ToolCall { tool, input });
        }
        if status != ToolCallStatus::InProgress {
            let output = call.fields.content.iter().flatten().map(|content| match content {
                ToolCallContent::Content(said) => text_of(&said.content),
                _ => "",
            });
            self.events.push(Event::ToolResult {
                failed: status == ToolCallStatus::Failed,
                output: output.collect(),
            });
            self.open_calls.remove(&id);
        }
    }

    pub fn refuse(&mut self, what: String) {
        self.take_message();
        self.had_a_refusal = true;
        self.events.push(Event::Denial(what));
    }

    pub fn end(&mut self, answer: Option<&PromptResponse>) -> Ended {
        let message = self.take_message();
        // A part of the tokens would pass for all of them.
        let is_partial = self.habits.counts_only_its_last_request && self.has_used_a_tool;
        if let Some(tokens) = answer.and_then(usage::tokens_of).filter(|_| !is_partial) {
            usage::add_turn(&mut self.usage, &tokens);
        }
        self.events.push(Event::Usage(self.usage.clone()));
        Ended {
            message,
            error: self.error.take(),
            had_a_refusal: mem::take(&mut self.had_a_refusal),
            has_used_a_tool: self.has_used_a_tool,
        }
    }

    /// Reports the unfinished message, and the cost so far, of an agent that has died or been stopped.
    pub fn break_off(&mut self) {
        self.take_message();
        self.events.extend(self.usage.cost_usd.map(|_| Event::Usage(self.usage.clone())));
    }

    pub fn message_length(&self) -> usize {
        self.message.len()
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        mem::take(&mut self.events)
    }
}

/// Gives a call's title, and its file where the title does not name it.
pub fn describe(call: &ToolCallUpdateFields) -> (String, String) {
    let title = call.title.clone().unwrap_or_else(|| "a tool".into());
    let file = call.locations.iter().flatten().next().map(|location| &location.path);
    let unnamed =
        file.filter(|file| !title.contains(&*file.file_name().unwrap_or_default().to_string_lossy()));
    (title, unnamed.map(|file| file.display().to_string()).unwrap_or_default())
}

fn text_of(content: &ContentBlock) -> &str {
    match content {
        ContentBlock::Text(text) => &text.text,
        _ => "",
    }
}

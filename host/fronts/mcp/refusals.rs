//! A refusal as a lead reads it.
//!
//! The hints of an error are worded for a terminal, and the WIT's error type can gain no field for anything else. So
//! the error's code chooses what the lead is told, and a command reaches it only as something to hand to the user.

use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::actions::{Call, names_a_command};
use crate::base::error::Error;

enum Remedy {
    /// The lead can go on with a tool.
    Tool(&'static str),
    /// The error's own hints name no command.
    AsHinted,
    /// Its hints may be commands, as those of an unknown code may. What no tool does is for the user.
    User,
    /// Its hints name tools already, wherever one helps.
    Reworded,
}

fn remedy(code: &str) -> Remedy {
    match code {
        "completed" => Remedy::Tool("Call write_brief, or reopen if the user wants a change."),
        "no-subject" => Remedy::Tool("Agree on the subject with the user, and call confirm_subject."),
        "unknown-task" | "no-run" => {
            Remedy::Tool("Call status to list the discussions, or start to begin one.")
        }
        "incomplete" | "not-completed" => Remedy::Tool("Call status, and follow its nextTool."),
        "stale-draft" => Remedy::Tool("Show the user the draft as it is now: call publish or propose again."),
        "nothing-proposed" | "no-such-entry" => Remedy::Tool("Call draft to see what is proposed."),
        "already-accepted" => Remedy::Tool("To change the draft, call correct or record."),
        "locked" => Remedy::Tool("Another command is writing. Call the tool again in a moment."),
        "unknown-record" => Remedy::Tool("Call draft to see the ids."),
        "already-answered" => {
            Remedy::Tool("If the user wants another answer, call correct with the id of the first.")
        }
        "invalid-choice" | "unfinished" => Remedy::Tool(
            "Call research. Where a failure waits, ask the user how to go on, and pass their choice.",
        ),
        "usage" | "invalid-name" | "ambiguous-task" | "invalid-start" | "invalid-worker"
        | "unknown-worker" | "empty-text" | "not-text" | "too-large" | "already-superseded"
        | "not-the-users" | "not-disputed" => Remedy::AsHinted,
        _ => Remedy::User,
    }
}

/// A task's tools share several codes with a discussion's, and go on from them with other tools.
fn remedy_in_task(code: &str) -> Remedy {
    match code {
        "unknown-task" | "no-brief" => Remedy::Tool(
            "Call run with a follow-up's task, with brief or with about. write_brief writes a follow-up's brief.",
        ),
        "invalid-start" => {
            Remedy::Tool("For a discussion's work, call write_brief, and then run with its target.")
        }
        "not-started" => Remedy::Tool("Call run."),
        "unknown-record" | "no-options" | "no-such-option" | "no-plan" | "nothing-to-resolve"
        | "impact-review" | "nothing-to-waive" | "no-such-stage" => {
            Remedy::Tool("Call task_status, and follow its nextTool.")
        }
        "at-work" => Remedy::Tool("Call run with only the task to follow that work, or stop to end it."),
        "ambiguous-stage" => Remedy::Tool("Ask the user about each, and call resolve with its stage."),
        "cannot-allow" => Remedy::Tool("Ask the user whether to retry or to replan, and call resolve."),
        "not-accepted" | "branch-moved" => {
            Remedy::Tool("Call run, with the same stages if you named any, and follow its nextTool.")
        }
        "review-not-agreed" => Remedy::Tool("Call review_branch."),
        "interrupted" => Remedy::Tool("If the user wants to go on, call run."),
        "already-answered" => {
            Remedy::Tool("If the user wants another answer, give it to reject_plan once there is a plan.")
        }
        "stale-plan" | "stale-draft" | "stale-form" => Remedy::Tool(
            "Nothing is recorded. Call task_status, and ask the user about the task as it is now.",
        ),
        "invalid-command" => Remedy::Tool("Call confirm_checks with other commands."),
        "task-taken" => Remedy::Tool("Call run with another name as its task."),
        "locked" | "usage" | "invalid-name" | "ambiguous-task" | "invalid-worker" | "unknown-worker"
        | "empty-text" | "not-text" | "too-large" => remedy(code),
        _ => Remedy::User,
    }
}

pub fn worded(error: Error) -> Value {
    worded_by(remedy, error)
}

fn worded_by(remedy_for: fn(&str) -> Remedy, mut error: Error) -> Value {
    let (hints, mut for_user) = (std::mem::take(&mut error.hints), Vec::new());
    match remedy_for(&error.code) {
        Remedy::Tool(advice) => error.hints = vec![advice.into()],
        Remedy::AsHinted => error.hints = hints,
        Remedy::Reworded => {
            (for_user, error.hints) = hints.into_iter().partition(|hint| names_a_command(hint))
        }
        Remedy::User => {
            for hint in hints {
                match Call::in_place_of(&hint) {
                    Some(advice) => error.hints.push(advice),
                    None => for_user.push(hint),
                }
            }
        }
    }
    if !for_user.is_empty() {
        let no_tool = if error.hints.is_empty() { "No tool mends this. " } else { "" };
        error
            .hints
            .push(format!("{no_tool}Show the user the message and forUser, and run nothing yourself."));
    }
    json!(error.detail("forUser", for_user))
}

pub fn refused(error: Error) -> CallToolResponse {
    tool_error(worded(error))
}

pub fn refused_in_task(error: Error) -> CallToolResponse {
    tool_error(worded_by(remedy_in_task, error))
}

pub fn refused_in_group(error: Error) -> CallToolResponse {
    tool_error(worded_by(|_| Remedy::Reworded, error))
}

/// It is sent as text alone, because some clients check even an error's structured content against the output schema.
fn tool_error(error: Value) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(json!({ "error": error }).to_string())]).into()
}

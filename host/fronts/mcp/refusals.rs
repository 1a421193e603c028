//! A refusal as a lead reads it.
//!
//! The hints of an error are worded for a terminal, and the WIT's error type can gain no field for anything else. So
//! the error's code chooses what the lead is told, and a command reaches it only as something to hand to the user.

use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::base::error::Error;

enum Remedy {
    /// The lead can go on with a tool.
    Tool(&'static str),
    /// The error's own hints name no command.
    AsHinted,
    /// Only the user can mend it. An unknown code counts as this too, since its hints may be commands.
    User,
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

pub fn worded(mut error: Error) -> Value {
    let mut for_user = Vec::new();
    match remedy(&error.code) {
        Remedy::Tool(advice) => error.hints = vec![advice.into()],
        Remedy::User if !error.hints.is_empty() => {
            let advice =
                "No tool mends this. Show the user the message and forUser, and run nothing yourself.";
            for_user = std::mem::replace(&mut error.hints, vec![advice.into()]);
        }
        Remedy::User | Remedy::AsHinted => {}
    }
    json!(error.detail("forUser", for_user))
}

/// It is sent as text alone, because some clients check even an error's structured content against the output schema.
pub fn refused(error: Error) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(json!({ "error": worded(error) }).to_string())]).into()
}

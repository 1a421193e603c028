//! What the tools answer: the part of each read model that a lead needs. The output schemas come from these types.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::client::json::Model;
use crate::client::task::Task;

macro_rules! answers {
    ($($item:item)*) => {
        $(#[derive(Deserialize, Serialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item)*
    };
}

answers! {
    pub struct Statuses {
        pub discussions: Vec<Status>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Status {
        task_key: String,
        /// `unknown` for a discussion that cannot be read; `reason` then says why.
        phase: String,
        reason: Option<String>,
        subject: Option<String>,
        /// The one question to put to the user now.
        next_question: Option<Question>,
        open_questions: u32,
        /// What is missing before the draft can be published.
        completion_errors: Vec<String>,
        latest_revision_id: Option<String>,
        next_tool: Option<String>,
    }

    pub struct Question {
        id: String,
        text: String,
        options: Vec<String>,
        recommended: Option<String>,
    }

    pub struct Draft {
        task_key: String,
        phase: String,
        draft_version: String,
        /// The whole draft as Markdown, with every claim and its evidence.
        text: String,
        /// The workers' suggestions. None is in the draft until the user accepts it and you record it.
        proposals: Proposals,
        pending_failures: Vec<Failure>,
        completion_errors: Vec<String>,
        next_tool: Option<String>,
    }

    pub struct Proposals {
        requirements: Vec<ProposedRequirement>,
        in_scope: Vec<String>,
        excluded: Vec<String>,
        alternatives: Vec<String>,
        direction: Option<String>,
    }

    pub struct ProposedRequirement {
        text: String,
        verify: Option<String>,
        applies_to: Option<String>,
    }

    pub struct Failure {
        id: String,
        worker: String,
        reason: String,
        remedy: String,
    }

    pub struct Started {
        task_key: String,
        phase: String,
        run_manifest: String,
        workers: Vec<Worker>,
        next_tool: Option<String>,
    }

    pub struct Worker {
        id: String,
        provider: String,
        model: Option<String>,
    }

    pub struct Written {
        record: Record,
        /// False when the same thing was recorded before.
        created: bool,
        phase: String,
        /// The one question to put to the user now.
        next_question: Option<Question>,
        next_tool: Option<String>,
    }

    pub struct Record {
        id: String,
        kind: String,
        author: String,
    }

    pub struct Researched {
        /// `closed` when the cycle is done; else why it stopped, such as `await-user` or `await-recovery`.
        action: String,
        phase: String,
        /// Each waits for the user's choice.
        failures: Vec<Failure>,
        /// Warnings to pass on to the user.
        notes: Vec<String>,
        next_question: Option<Question>,
        next_tool: Option<String>,
    }

    pub struct Publication {
        published: bool,
        /// What happened, and what to tell the user.
        message: String,
        revision_id: Option<String>,
        content_digest: Option<String>,
        path: Option<String>,
        /// The revision as a resource.
        uri: Option<String>,
        /// When the user could not be asked: the text to show them.
        review: Option<String>,
        /// When the user could not be asked: the command for them, and never you, to run.
        command: Option<String>,
        next_tool: Option<String>,
    }

    pub struct Brief {
        brief_path: String,
        /// The brief as a resource.
        uri: String,
        /// The follow-up's task.
        target: String,
        revision_id: String,
        created: bool,
    }
}

/// The component names the next step as a command. A lead gets the tool in its place, and so is never handed
/// `confirm-completion` as the thing to run.
fn tool_for(command: &str) -> Option<&'static str> {
    Some(match command.strip_prefix("okstra discussion ")?.split(' ').next()? {
        "confirm-subject" => "confirm_subject",
        "research" | "recover" => "research",
        "answer" => "answer",
        "add-requirement" | "add-scope" => "record",
        "confirm-completion" => "publish",
        "follow-up-brief" => "write_brief",
        _ => return None,
    })
}

pub fn of<Answer: DeserializeOwned>(mut model: Value) -> Result<Answer> {
    model["nextTool"] = tool_for(model.text("next")).into();
    serde_json::from_value(model).map_err(|cause| {
        Error::new("component", format!("The component's answer has another shape: {cause}."))
    })
}

/// Adds the waiting question, which saves the lead a call to `status` after every step.
pub fn with_question<Answer: DeserializeOwned>(task: &Task, mut model: Value) -> Result<Answer> {
    model["nextQuestion"] = task.status()?["nextQuestion"].take();
    of(model)
}

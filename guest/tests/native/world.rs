//! One discussion on a [`Disk`], and the arguments that a host would send.

use okstra_discussion::bindings::exports::okstra::discussion::follow_ups::{FollowUp, Rewrite};
use okstra_discussion::bindings::exports::okstra::discussion::research::{AttemptEnd, AttemptFailure};
use okstra_discussion::bindings::exports::okstra::discussion::revisions::Confirmation;
use okstra_discussion::bindings::exports::okstra::discussion::tasks::{DiscussionRun, Worker};
use okstra_discussion::commands::{attempts, views};
use okstra_discussion::error::Result;
use okstra_discussion::session::Call;
use serde_json::{Value, json};

use crate::disk::Disk;

pub const TASK: &str = "shop:main:limits";
pub const TASK_FOLDER: &str = ".okstra/tasks/main/limits/";
pub const RECORDS: &str = ".okstra/tasks/main/limits/discussion/records.jsonl";

pub fn project() -> Disk {
    let disk = Disk::default();
    disk.put("limit.py", "LIMIT = 100\n");
    disk
}

pub fn call() -> Call {
    Call { task: TASK.into(), now: "2026-01-01T00:00:00Z".into(), run: None, user_name: None }
}

#[track_caller]
pub fn model(answer: Result<String>) -> Value {
    serde_json::from_str(&answer.unwrap()).unwrap()
}

pub fn status(disk: &Disk) -> Value {
    model(views::status(disk, &call()))
}

pub fn run(start: &str, workers: &[&str]) -> DiscussionRun {
    let workers = workers.iter().map(|name| Worker { provider: name.to_string(), model: None }).collect();
    DiscussionRun {
        start: start.into(),
        workers,
        default_workers: Vec::new(),
        report_writer: None,
        lead: None,
        rounds: 2,
    }
}

pub fn owed(disk: &Disk) -> Vec<Value> {
    model(attempts::owed(disk, &call(), false))["invocations"].as_array().unwrap().clone()
}

/// A usable reply to an invocation. A verifier casts `verdict` on every finding, its own too.
pub fn reply(invocation: &Value, verdict: &str) -> String {
    let evidence = json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]);
    let votes: Vec<_> = (1..9)
        .map(|n| json!({"finding": format!("F-00{n}"), "verdict": verdict, "reason": "Read it"}))
        .collect();
    let finding =
        json!({"summary": format!("Found by {}", invocation["worker"]["id"]), "evidence": evidence});
    json!({"findings": [finding], "questions": [{"text": "Per client?"}], "verdicts": votes}).to_string()
}

/// None fails the attempt for good.
pub fn ending(reply: Option<String>) -> AttemptEnd {
    let failure = AttemptFailure {
        cause: "exit".into(),
        reason: "It failed.".into(),
        remedy: "Retry.".into(),
        at_start: false,
        retryable: false,
    };
    AttemptEnd {
        reply: reply.ok_or(failure),
        protection: "audit".into(),
        project_root: "/shop".into(),
        attempt_limit: 1,
        elapsed_ms: None,
        input_tokens: None,
        output_tokens: None,
        cost_usd: None,
        model: None,
    }
}

pub fn confirmation(disk: &Disk) -> Confirmation {
    let draft_version = status(disk)["draftVersion"].as_str().unwrap().into();
    Confirmation {
        draft_version,
        direction: "Count".into(),
        risk_confirmation: "Accepted".into(),
        channel: "command".into(),
    }
}

pub fn follow_up(label: &str) -> FollowUp {
    FollowUp { label: label.into(), target: None, project: None }
}

pub fn rewrite(end_states: &[&str]) -> Rewrite {
    Rewrite { end_states: end_states.iter().map(|state| state.to_string()).collect(), replace: false }
}

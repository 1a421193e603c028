//! One project with one discussion, and the points in its life that tests start from.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::Answer;

pub const TASK: &str = "shop:main:limits";
pub const TASK_FOLDER: &str = ".okstra/tasks/main/limits/";
pub const RECORDS: &str = ".okstra/tasks/main/limits/discussion/records.jsonl";
pub const LINKS: &str = ".okstra/tasks/main/limits/discussion/links.jsonl";

pub fn revision_file(number: usize) -> String {
    format!("{TASK_FOLDER}discussion/revisions/revision-{number:03}.json")
}

pub fn brief_file(label: &str) -> String {
    format!(".okstra/briefs/main/limits-{label}.md")
}

pub fn project() -> Disk {
    let disk = Disk::new("limits");
    disk.put("limit.py", "LIMIT = 100\n");
    disk
}

pub fn framed(workers: &[&str]) -> Disk {
    let disk = project();
    disk.prepare("Limit requests", workers).unwrap();
    disk.confirm_subject("Limits", "Which?").unwrap();
    disk
}

/// One closed cycle, in which `a` and `b` agreed with each other's finding.
pub fn researched() -> Disk {
    let disk = framed(&["a", "b"]);
    assert_eq!(disk.research(agreeing), "closed");
    disk
}

/// N-0001 is for `api`, N-0002 for `docs` and N-0003 for both; B-0001 is in scope and B-0002 excluded.
pub fn complete() -> Disk {
    let disk = researched();
    disk.add_items();
    disk
}

pub fn published() -> Disk {
    let disk = complete();
    disk.publish().unwrap();
    disk
}

impl Disk {
    pub fn add_items(&self) {
        self.add_requirement("Allow 100 requests", None, Some("api")).unwrap();
        self.add_requirement("Explain the limit", None, Some("docs")).unwrap();
        self.add_requirement("Keep the logs", None, None).unwrap();
        self.add_scope("in-scope", "The gateway").unwrap();
        self.add_scope("excluded", "Billing").unwrap();
    }

    pub fn publish(&self) -> Answer {
        self.confirm(&self.draft_version(), "Count")
    }

    /// Publishes another revision, with `change` made to it.
    pub fn revise(&self, change: impl Fn(&Disk) -> Answer) {
        self.reopen(None, "Too slow").unwrap();
        change(self).unwrap();
        self.publish().unwrap();
    }

    /// Runs each owed invocation once. It fails where `worker` gives no reply.
    pub fn dispatch(&self, worker: impl Fn(&Value) -> Option<String>) {
        for invocation in self.owed() {
            self.begin(&invocation, false).unwrap();
            self.finish(&invocation, worker(&invocation)).unwrap();
        }
    }

    /// Advances and dispatches as far as it goes, and returns the action that it stopped at.
    pub fn research(&self, worker: impl Fn(&Value) -> Option<String>) -> Value {
        for _ in 0..9 {
            match self.advance().unwrap()["action"].take() {
                action if action == "dispatch" => self.dispatch(&worker),
                action => return action,
            }
        }
        panic!("the research does not end")
    }
}

/// A usable reply to an invocation. A verifier casts `verdict` on every finding, its own too.
pub fn reply(invocation: &Value, verdict: &str) -> Value {
    let evidence = json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]);
    let votes: Vec<_> = (1..9)
        .map(|n| json!({"finding": format!("F-00{n}"), "verdict": verdict, "reason": "Read it"}))
        .collect();
    let summary = format!("Found by {}", invocation["worker"]["id"].as_str().unwrap());
    json!({"findings": [{"summary": summary, "evidence": evidence}], "verdicts": votes})
}

pub fn reply_with_question(invocation: &Value, verdict: &str) -> String {
    let mut reply = reply(invocation, verdict);
    reply["questions"] = json!([{"text": "Per client?"}]);
    reply.to_string()
}

pub fn agreeing(invocation: &Value) -> Option<String> {
    Some(reply(invocation, "agree").to_string())
}

/// These providers fail, and the others agree.
pub fn failing(providers: &[&str]) -> impl Fn(&Value) -> Option<String> {
    |invocation| {
        agreeing(invocation).filter(|_| providers.iter().all(|it| invocation["worker"]["provider"] != *it))
    }
}

/// `new ID`, `resent ID`, or the code of the refusal.
pub fn outcome(answer: Answer) -> String {
    answer.map_or_else(
        |refusal| refusal.code,
        |answer| {
            let how = if answer["created"] == true { "new" } else { "resent" };
            let id = answer["record"]["id"].as_str();
            id.map_or(how.into(), |id| format!("{how} {id}"))
        },
    )
}

/// One key of each object in a list.
#[track_caller]
pub fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|it| it[key].clone()).collect()
}

pub const NOTHING: [&str; 0] = [];

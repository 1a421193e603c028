//! A discussion with two analysers and an editor, and the points in its life that tests start from.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::{Answer, editor};
use crate::world::{project, reply};

fn finding(summary: &str) -> Value {
    json!({"summary": summary, "evidence": [{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]})
}

/// Findings 1 and 2, question 1, alternative 1, and P1, P2, P4 and P6.
fn of_a() -> Value {
    json!({
        "findings": [finding("One constant holds the limit"), finding("Nothing reads the limit")],
        "questions": [{"text": "On by default?", "options": ["On", "Off"], "recommended": "On"}],
        "requirements": [{"text": "Limit by default"}, {"text": "Log each refusal"}],
        "inScope": ["The gateway"], "excluded": ["Billing"], "alternatives": ["A queue"],
    })
}

/// Findings 3 and 4, question 2, alternative 2, and P3, P5 and P7.
fn of_b() -> Value {
    json!({
        "findings": [finding("The limit is a single constant"), finding("The gateway reads the limit")],
        "questions": [{"text": "Must a user opt in?", "options": ["Opt-in", "Opt-out"], "recommended": "Opt-in"}],
        "requirements": [{"text": "Limit only after an opt-in"}],
        "inScope": ["The gateway"], "excluded": ["Invoices"], "alternatives": ["Queue the requests"],
    })
}

pub fn grouping() -> Value {
    json!({"findings": [[3, 1]], "questions": [[1, 2]], "alternatives": [[2, 1]]})
}

/// It accounts for every proposal, and for A-0001.
pub fn list() -> Value {
    json!({
        "requirements": [
            {"text": "Every client is limited", "verify": "one more gets 429", "appliesTo": "api", "from": ["P1", "A-0001"]},
            {"text": "Log each refusal", "verify": "the log has it", "endState": "PB", "appliesTo": "logs", "from": ["P2"]},
        ],
        "inScope": [{"text": "The gateway", "appliesTo": "api", "from": ["P4", "P5"]}, {"text": "The log", "appliesTo": "logs"}],
        "excluded": [{"text": "Billing and invoices", "from": ["P6", "P7"]}],
        "dropped": [{"proposal": "P3", "reason": "The user said on"}],
        "direction": "Count",
    })
}

/// The workers, of whom the editor merges so, and each verifier casts `verdict`. Null fails the merge.
pub fn workers(grouping: Value, verdict: &'static str) -> impl Fn(&Value) -> Option<String> {
    move |invocation| {
        let said = match (invocation["duty"].as_str().unwrap(), invocation["worker"]["id"].as_str().unwrap())
        {
            ("research", "a-analyser") => of_a(),
            ("research", _) => of_b(),
            ("merge", _) => grouping.clone(),
            _ => reply(invocation, verdict),
        };
        (!said.is_null()).then(|| said.to_string())
    }
}

pub fn framed_with_editor(roster: &[&str]) -> Disk {
    let disk = project();
    disk.prepare_with("Limit requests", roster, editor(Some("e"))).unwrap();
    disk.confirm_subject("Limits", "Which?").unwrap();
    disk
}

pub fn merged(grouping: Value, verdict: &'static str) -> Disk {
    let disk = framed_with_editor(&["a", "b"]);
    assert_eq!(disk.research(workers(grouping, verdict)), "closed");
    disk
}

/// Q-0001 has the answer A-0001, which is the recommended one.
pub fn answered() -> Disk {
    let disk = merged(grouping(), "agree");
    disk.answer("Q-0001", "On").unwrap();
    disk
}

pub fn listed(list: Value) -> Disk {
    let disk = answered();
    disk.write_list(list).unwrap();
    disk
}

impl Disk {
    /// Null fails the attempt.
    pub fn write_list(&self, list: Value) -> Answer {
        let mut proposed = self.propose(true)?;
        while proposed["action"] == "dispatch" {
            self.dispatch(|_| (!list.is_null()).then(|| list.to_string()));
            proposed = self.propose(false)?;
        }
        Ok(proposed)
    }

    /// The instruction of the first invocation that is owed.
    pub fn next_instruction(&self) -> String {
        self.begin(&self.owed()[0], false).unwrap()["instruction"].as_str().unwrap().into()
    }
}

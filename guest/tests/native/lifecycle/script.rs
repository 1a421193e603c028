//! What the workers reply where a test says nothing else, and the parts from which a test makes its own replies.

use serde_json::{Value, json};

pub fn evidence() -> Value {
    json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}])
}

/// `object`, with each key of `changes` in place of its own.
pub fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

pub fn discovery(next: &str) -> Value {
    json!({
        "category": "feature", "next": next, "rationale": "Nothing is broken",
        "requirements": [{"text": "Allow 60", "verify": "a 429"}, {"text": "Log refusals"}],
        "setup": "make deps", "checks": ["make test"], "lints": ["make lint"],
    })
}

pub fn diagnosis(evidence: Value) -> Value {
    json!({"symptom": "Refused", "hypotheses": [{"cause": "Too low", "evidence": evidence, "validation": "Raise it"}]})
}

pub fn option(title: &str, covers: &[&str]) -> Value {
    json!({"title": title, "summary": "In the gateway", "covers": covers})
}

/// An id that the task does not have is passed over, so these fit every task of the tests.
pub const EVERY_REQUIREMENT: [&str; 8] =
    ["N-0001", "N-0002", "N-0003", "N-0004", "N-0005", "N-0006", "N-1001", "N-1002"];

pub fn stage(id: u32, changes: Value) -> Value {
    let stage = json!({
        "id": id, "title": format!("Part {id}"), "files": [format!("part{id}.py")], "steps": ["Count"],
        "covers": EVERY_REQUIREMENT, "proof": format!("prove {id}"),
    });
    with(stage, changes)
}

pub fn plan(stages: &[Value]) -> Value {
    json!({"outcome": "plan-ready", "stages": stages})
}

pub fn plan_of_one(changes: Value) -> Value {
    plan(&[stage(1, changes)])
}

pub fn verdict(id: &str, verdict: &str) -> Value {
    json!({"verdicts": [{"finding": id, "verdict": verdict, "reason": "It misses the cache", "evidence": evidence()}]})
}

pub fn on_every_finding(verdict: &str) -> Value {
    let vote = |n| json!({"finding": format!("F-00{n}"), "verdict": verdict, "reason": "Read it", "evidence": evidence()});
    json!({"verdicts": Vec::from_iter((1..7).map(vote))})
}

/// `met` for every requirement, but for `(id, verdict)`.
pub fn review(exceptions: &[(&str, &str)]) -> Value {
    let assessment = |id: &str| {
        let verdict = exceptions.iter().find(|(other, _)| *other == id).map_or("met", |(_, verdict)| verdict);
        json!({"id": id, "verdict": verdict, "reason": "See the limit", "evidence": evidence()})
    };
    json!({"requirements": Vec::from_iter(EVERY_REQUIREMENT.into_iter().map(assessment))})
}

pub fn review_with_a_defect(evidence: Value) -> Value {
    with(review(&[]), json!({"defects": [{"summary": "It counts twice", "evidence": evidence}]}))
}

pub fn usual(duty: &str, provider: &str) -> Value {
    let finding = json!({"summary": format!("Found in {duty} by {provider}"), "evidence": evidence()});
    match duty {
        "research" | "critique" => json!({"findings": [finding]}),
        "merge" => json!({"findings": [], "conflicts": []}),
        "verify" => on_every_finding("agree"),
        "discover" => discovery("implementation-option-selection"),
        "diagnose" => diagnosis(evidence()),
        "options" => json!({"options": [option("Count", &EVERY_REQUIREMENT)]}),
        "plan" => plan_of_one(json!({})),
        "verify-plan" => verdict("P-001", "agree"),
        "implement" => json!({"status": "done", "summary": "Trust the executor"}),
        "review" => review(&[]),
        other => panic!("no reply to {other}"),
    }
}

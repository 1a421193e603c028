//! Hands scout the user's own words. It reads no instruction, because it does not reason.

use serde_json::Value;

use crate::client::json::Model;
use crate::client::task::Task;
use crate::runtime::bindings::exported::research::AttemptFailure;
use crate::workers::scout::{self, Answer, Request};

pub fn request(draft: &Value) -> Request {
    let texts = |key: &str| {
        draft.list(key).iter().map(|it| it.maybe("content").unwrap_or(it.text("text")).to_string()).collect()
    };
    let answered = draft
        .list("questions")
        .iter()
        .filter(|question| question["to"] == "user" && question["state"] == "answered");
    Request {
        subject: draft["subject"].text("subject").into(),
        question: draft["subject"].text("question").into(),
        descriptions: texts("startInputs"),
        answers: answered
            .map(|it| Answer { question: it.text("text").into(), text: it["answer"].text("text").into() })
            .collect(),
        materials: texts("materials"),
        asked: texts("questions"),
    }
}

pub fn reply(task: &Task, begun: &Value) -> Result<String, AttemptFailure> {
    let root = &task.project.root;
    let replied = task.draft().and_then(|draft| match begun.text("duty") {
        "verify" => {
            Ok(scout::verify(&begun.texts("findings").into_iter().map(String::from).collect::<Vec<_>>()))
        }
        "research" => scout::research(root, &request(&draft)),
        "question" => scout::answer(root, begun.text("question"), &request(&draft)),
        _ => Ok("Scout searches and does not reason, so it writes no narrative.".into()),
    });
    let remedy = "Retry once the project can be read.".into();
    replied.map_err(|error| AttemptFailure {
        cause: error.code,
        reason: error.message,
        remedy,
        at_start: true,
        retryable: false,
    })
}

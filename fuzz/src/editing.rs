//! The scenes in which a discussion's editor owes a reply: after two short researches, and after three by a model.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::edited::{answered, framed_with_editor, grouping, list, workers};
use crate::scene::{Scene, model_written};

pub fn agreeing_with_all() -> String {
    let vote = |number| json!({"finding": format!("F-{number:03}"), "verdict": "agree"});
    json!({"verdicts": Vec::from_iter((1..=33).map(vote))}).to_string()
}

fn models(invocation: &Value) -> Option<String> {
    Some(match invocation["duty"].as_str().unwrap() {
        "research" => {
            model_written(&format!("research-{}", invocation["worker"]["provider"].as_str()?)).to_string()
        }
        "merge" => model_written("merge").to_string(),
        _ => agreeing_with_all(),
    })
}

fn begun(name: &'static str, disk: Disk, replies: Vec<Value>) -> Scene<Disk> {
    let call = disk.owed().remove(0);
    disk.begin(&call, false).unwrap();
    for reply in &replies {
        let ended = disk.restarted().finish(&call, Some(reply.to_string())).unwrap();
        assert_eq!(ended["status"], "completed", "{name}: {ended}");
    }
    Scene { name, state: disk, call, replies }
}

fn before_the_merge(roster: &[&str], worker: impl Fn(&Value) -> Option<String>) -> Disk {
    let disk = framed_with_editor(roster);
    disk.advance().unwrap();
    disk.dispatch(worker);
    disk.advance().unwrap();
    disk
}

fn before_the_list(disk: Disk) -> Disk {
    disk.propose(true).unwrap();
    disk
}

fn answered_after_models() -> Disk {
    let disk = framed_with_editor(&["ada", "bo", "cy"]);
    assert_eq!(disk.research(models), "closed");
    for question in ["Q-0001", "Q-0002", "Q-0003"] {
        disk.answer(question, "The first").unwrap();
    }
    disk
}

pub fn scenes() -> Vec<Scene<Disk>> {
    let divided = json!({"conflicts": [[2, 4]], "questions": [[1, 2]], "split": [1], "recommends": [[2, 2]]});
    let with_items = answered();
    with_items.add_items();
    with_items.decide("Off by default").unwrap();
    let withdrawing = json!({
        "requirements": [{"text": "Limit each client", "verify": "429", "from": ["D-0001", "N-0001"]}],
        "withdraw": [{"item": "N-0001", "reason": "Outdated"}],
        "conflicts": [{"between": ["A-0001", "D-0001"], "reason": "On and off"}],
        "questions": [{"text": "For each key?", "options": ["Yes", "No"], "recommended": "Yes"}],
    });
    vec![
        begun(
            "merge",
            before_the_merge(&["a", "b"], workers(grouping(), "agree")),
            vec![grouping(), divided],
        ),
        begun("long-merge", before_the_merge(&["ada", "bo", "cy"], models), vec![model_written("merge")]),
        begun("list", before_the_list(with_items), vec![list(), withdrawing]),
        begun("long-list", before_the_list(answered_after_models()), vec![model_written("draft")]),
    ]
}

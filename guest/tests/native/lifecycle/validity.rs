//! An invalid plan gets one retry with the reason, then stops the task, and can never be approved.

use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use crate::world::{each, outcome};

fn two(first: Value, second: Value) -> Value {
    plan(&[stage(1, first), stage(2, second)])
}

#[track_caller]
fn assert_invalid(plan: &Value, reason: &str) {
    let mut task = Driver::before_planning(&["a", "b"]);
    let status = task.reply("plan", plan).reply("plan", plan).go_on();
    assert_eq!(stop(&status), "recovery implementation-planning blocked", "{plan}");
    assert_has(&status["failures"][0]["reason"], reason);
    assert_has(task.last_instruction("plan"), reason);
    assert_eq!(task.calls, ["plan a"; 2]);
    assert_eq!([task.approve(None), task.shown_plan()].map(outcome), ["no-plan"; 2]);
}

#[test]
fn each_fault_of_the_stages_is_named() {
    let shared = || json!({"files": ["src/a.py"]});
    for (plan, reason) in [
        (plan(&[]), "it has 0 stages"),
        (plan(&Vec::from_iter((1..52).map(|id| stage(id, json!({}))))), "it has 51 stages"),
        (plan_of_one(json!({"covers": ["N-0009"]})), "no stage covers N-0001"),
        (plan_of_one(json!({"id": 0})), "an id of its own"),
        (two(json!({}), json!({"id": "P-1"})), "an id of its own"),
        (plan_of_one(json!({"dependsOn": [1]})), "a cycle"),
        (two(json!({"dependsOn": [2]}), json!({"dependsOn": [1]})), "a cycle"),
        (plan_of_one(json!({"dependsOn": [7]})), "which is no stage"),
        (two(shared(), shared()), "may run together"),
        (two(shared(), json!({"tests": ["./SRC//a.py"]})), "may run together"),
        (two(shared(), json!({"files": ["src/"]})), "may run together"),
        (plan_of_one(json!({"tests": ["part1.py"]})), "in both files and tests"),
        (plan_of_one(json!({"files": []})), "names no file"),
        (plan_of_one(json!({"proof": null, "noProof": false})), "neither a proof nor a noProof"),
        (plan_of_one(json!({"proof": null, "noProof": "no"})), "neither a proof nor a noProof"),
        (plan_of_one(json!({"proof": null, "noProof": true})), "must say why"),
        (plan_of_one(json!({"changesTests": "yes"})), "must say why"),
        (plan_of_one(json!({"proof": "a\nb"})), "must be one line"),
        (plan_of_one(json!({"proof": "a \u{202e}b"})), "must be one line"),
        (plan_of_one(json!({"proof": "a \u{200f}b"})), "must be one line"),
        (with(plan_of_one(json!({})), json!({"outcome": "done"})), "neither plan-ready"),
    ] {
        assert_invalid(&plan, reason);
    }
}

#[test]
fn no_path_leads_out_of_the_project_or_into_its_records() {
    for (paths, reason) in [
        (
            &["../a", "src/../../a", "src\\..\\..\\a", "/etc/a", "~/a", "C:\\a", "C:/a"][..],
            "leads out of the project",
        ),
        (&[".git/config", "lib/.GIT/hooks/", "./.okstra/a", ".git"], "into .git or .okstra"),
        (&[".", "./"], "the whole project"),
        (&["src/*.py"], "is a pattern"),
    ] {
        for path in paths {
            assert_invalid(&plan_of_one(json!({"tests": [path]})), reason);
        }
    }
}

#[test]
fn what_only_resembles_a_fault_is_valid() {
    let files = |paths: &[&str]| json!({"files": paths});
    let after = |other: u32| json!({"files": ["a.py"], "dependsOn": [other]});
    for (plan, order) in [
        (two(files(&["a.py", "Cargo.lock"]), files(&["b.py", "Cargo.lock"])), &[1, 2][..]),
        (two(files(&["src/a/"]), files(&["src/ab.py", ".github/ci.yml", ".gitignore", "a..b"])), &[1, 2]),
        (two(after(2), files(&["a.py"])), &[2, 1]),
        (
            plan(&[stage(1, files(&["a.py"])), stage(2, json!({"dependsOn": [1]})), stage(3, after(2))]),
            &[1, 2, 3],
        ),
    ] {
        let mut task = Driver::before_planning(&["a"]);
        assert_eq!(each(&task.reply("plan", &plan).go_on()["stages"], "id"), order, "{plan}");
        assert_eq!(task.calls, ["plan a"]);
    }
}

#[test]
fn an_invalid_amendment_stops_the_task_too() {
    let (mut task, invalid) = (Driver::before_planning(&["a", "b"]), plan_of_one(json!({"covers": []})));
    task.reply("plan", usual("plan", "a")).reply("verify-plan", verdict("P-001", "disagree"));
    assert_eq!(task.reply("plan", &invalid).reply("plan", &invalid).go_on()["waitsFor"], "recovery");
    assert_eq!(outcome(task.approve(None)), "no-plan");
}

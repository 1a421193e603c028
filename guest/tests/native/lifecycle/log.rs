//! What `verify`, `check` and `replay` make of a log, also after somebody has changed it.

use okstra_discussion::project::{check, verifying};
use serde_json::json;

use super::driver::*;
use crate::verbs::parsed;
use crate::world::outcome;

fn approved() -> Driver {
    let mut task = Driver::planned();
    task.approve(None).unwrap();
    task
}

#[track_caller]
fn assert_found(task: &Driver, problem: &str) {
    assert_has(task.problems().concat(), problem);
    let checked = check::task(&task.disk, &task.call(), false).unwrap();
    assert!(!checked.ok);
    assert_has(checked.problems.concat(), problem);
}

#[test]
fn a_tampered_approval_is_found() {
    let sound = approved();
    assert_eq!(sound.problems(), [""; 0]);
    let (log, digest) = (sound.log(), sound.status()["plan"]["digest"].take());
    let (before, approval) = log.split_at(log.trim_end().rfind('\n').unwrap() + 1);
    for (tampered, problem) in [
        (log.replace("prove 1", "true"), "approves another plan"),
        (log.replace(digest.as_str().unwrap(), "sha256:0"), "approves another plan"),
        (before.to_string() + &approval.replace("\"user\"", "\"a-editor\""), "is not the user's"),
        (before.to_string(), "an approval that the log lacks"),
    ] {
        let task = sound.fork();
        task.disk.put(&task.log_path(), tampered);
        assert_found(&task, problem);
    }
    sound.disk.edit(sound.status()["plan"]["path"].as_str().unwrap(), "prove 1", "true");
    assert_found(&sound, "was edited");
}

#[test]
fn a_plan_that_was_changed_in_the_log_is_found_and_cannot_be_approved() {
    for (old, new, problem) in [
        ("part1.py", "../part1.py", "leads out of the project"),
        ("prove 1", "true", "not the one that the planner wrote"),
    ] {
        let mut task = Driver::planned();
        task.disk.edit(&task.log_path(), old, new);
        assert_found(&task, problem);
        assert_eq!(outcome(task.approve(None)), "plan-changed");
    }
}

#[test]
fn an_invalid_plan_cannot_be_approved_even_where_every_file_agrees_with_it() {
    let mut task = Driver::planned();
    for path in task.disk.files().into_keys().filter(|path| path.contains(".json")) {
        task.disk.put(&path, task.disk.text(&path).replace("part1.py", ".git/config"));
    }
    assert_eq!(outcome(task.approve(None)), "plan-changed");
}

#[test]
fn a_replay_gives_the_status_at_any_record() {
    let task = approved();
    let replay = |until: Option<&str>| parsed(verifying::replay(&task.log(), until.map(String::from)));
    assert_eq!(replay(None).unwrap(), json!({"status": task.status(), "problems": []}));
    assert_eq!(stop(&replay(Some("PL-0001")).unwrap()["status"]), AT_APPROVAL);
    assert_eq!(outcome(replay(Some("PL-0002"))), "unknown-record");
}

#[test]
fn a_task_goes_on_after_its_files_were_saved_with_a_bom_and_crlf() {
    let mut task = Driver::pinned(&["a", "b"]);
    let status = task.go_on();
    for path in task.disk.files().into_keys().filter(|path| path.contains("limits-api")) {
        task.disk.put(&path, format!("\u{feff}{}", task.disk.text(&path).replace('\n', "\r\n")));
    }
    assert_eq!(task.run(json!({})), status);
    assert_eq!(stop(&task.approve(None).unwrap()["status"]), APPROVED_WITHOUT_GIT);
    assert_eq!(task.problems(), [""; 0]);
    assert_eq!(stop(&parsed(verifying::replay(&task.log(), None)).unwrap()["status"]), APPROVED_WITHOUT_GIT);
}

#[test]
fn no_number_of_rounds_in_a_log_keeps_proceed_busy() {
    let mut task = Driver::described(&["a", "b"]);
    task.disk.edit(&task.log_path(), "\"rounds\":1", "\"rounds\":2000");
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
    assert!(task.disk.calls() < 2000, "{} import calls", task.disk.calls());
}

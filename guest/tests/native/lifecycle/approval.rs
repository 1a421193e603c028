//! An approval is of one plan, by the user of one machine.

use okstra_discussion::lifecycle::approval::approve_latest;
use serde_json::json;

use super::driver::*;
use super::script::*;
use crate::verbs::parsed;
use crate::world::{each, outcome};

fn of_the_plan(task: &Driver, key: &str) -> String {
    task.status()["plan"][key].as_str().unwrap().into()
}

#[test]
fn only_the_plan_that_was_shown_is_approved() {
    let mut task = Driver::planned();
    let first = of_the_plan(&task, "digest");
    assert_eq!([(); 2].map(|()| outcome(task.reject("Use a queue"))), ["new", "resent"]);
    assert_eq!([task.approve(Some(&first)), task.reject("Other words")].map(outcome), ["no-plan"; 2]);
    task.reply("plan", plan(&[stage(1, json!({})), stage(2, json!({"dependsOn": [1]}))])).go_on();
    assert_has(task.last_instruction("plan"), "Use a queue");
    assert_eq!(outcome(task.approve(Some(&first))), "stale-plan");

    let second = of_the_plan(&task, "digest");
    assert_eq!([(); 2].map(|()| outcome(task.approve(Some(&second)))), ["new", "resent"]);
    assert_eq!(task.machine["permits"]["plans"], json!([second]));
    assert_eq!(each(&task.with_git().status()["stages"], "state"), ["ready", "waiting"]);
}

#[test]
fn the_same_plan_needs_another_approval_after_a_rejection() {
    let mut task = Driver::planned();
    task.approve(None).and(task.reject("Think again")).unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
}

#[test]
fn an_edited_plan_file_is_refused_and_one_with_other_line_ends_is_not() {
    let mut task = Driver::planned();
    let path = of_the_plan(&task, "path");
    let text = task.disk.text(&path);
    task.disk.edit(&path, "prove 1", "prove 2");
    assert_eq!(outcome(task.approve(None)), "plan-changed");
    task.disk.remove(&path);
    assert_eq!(outcome(task.approve(None)), "plan-changed");
    task.disk.put(&path, text.replace('\n', "\r\n"));
    assert_eq!(outcome(task.approve(None)), "new");
}

#[test]
fn an_approval_that_came_with_a_clone_is_given_again_and_only_for_an_unedited_file() {
    let mut origin = Driver::planned();
    origin.approve(None).unwrap();
    let mut clone = origin.cloned_elsewhere();
    assert_eq!(stop(&clone.run(json!({"noChecks": true}))), AT_APPROVAL);

    let mut edited = clone.fork();
    edited.disk.edit(&of_the_plan(&clone, "path"), "prove 1", "true");
    assert_eq!(outcome(edited.approve(None)), "plan-changed");
    assert_eq!(stop(&clone.approve(None).unwrap()["status"]), APPROVED);
    assert_eq!(clone.records("approval").len(), 1);
}

#[test]
fn the_released_export_approves_a_generated_plan_and_permits_nothing() {
    let task = Driver::planned();
    let approve = || parsed(approve_latest(&task.disk, &task.call()));
    assert_eq!([approve(), approve()].map(outcome), ["new", "resent"]);
    assert_eq!(approve().unwrap()["planPath"], of_the_plan(&task, "path"));
    let status = task.status();
    assert_eq!((stop(&status), &status["plan"]["approved"]), (AT_APPROVAL.into(), &json!(true)));
}

#[test]
fn a_prose_plan_is_the_planners_input_and_its_approval_approves_no_stage() {
    let mut task = Driver::planned();
    task.approve(None).unwrap();
    task.disk.add_plan("Count them in Redis.").unwrap();
    assert_eq!(task.shown_plan().unwrap()["text"], "Count them in Redis.");
    assert_eq!(outcome(task.approve(Some("sha256:0"))), "stale-plan");
    assert_eq!(stop(&task.approve(None).unwrap()["status"]), "- implementation-planning ready");
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    assert_has(task.last_instruction("plan"), "Count them in Redis.");
    assert_has(&task.approve(None).unwrap()["run"]["planPath"], "plan-003.md");
}

#[test]
fn a_prose_plan_takes_the_place_of_an_open_planning_run() {
    let mut task = Driver::before_planning(&["a", "b"]);
    task.work(&task.proceed().unwrap()["work"]);
    task.disk.add_plan("Count them in Redis.").unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    assert_eq!(task.calls, ["plan a", "plan a", "verify-plan b"]);
}

#[test]
fn a_prose_plan_is_stored_as_it_will_be_read_back_or_not_at_all() {
    let mut task = Driver::before_planning(&["a"]);
    assert_eq!(outcome(task.disk.add_plan("Count\0them.")), "not-text");
    task.disk.add_plan("\u{feff}Count\r\nthem\rin Redis.").unwrap();
    assert_eq!(task.shown_plan().unwrap()["text"], "Count\nthem\nin Redis.");
    task.approve(None).unwrap();
}

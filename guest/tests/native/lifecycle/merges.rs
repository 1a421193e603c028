//! `repair`, after git has merged two branches that both went on with a task.

use serde_json::json;

use super::driver::*;
use super::script::*;
use crate::faults::merged;
use crate::world::{each, outcome};

fn branches(shared: &Driver) -> (Driver, Driver) {
    let mut theirs = shared.fork();
    theirs.now = "2026-01-02T00:00:00Z";
    (shared.fork(), theirs)
}

#[track_caller]
fn repaired(ours: &Driver, theirs: &Driver) -> Driver {
    let mut task = ours.fork();
    task.disk = merged(&ours.disk, &theirs.disk);
    assert!(task.proceed().is_err());
    assert_eq!(task.disk.repair().unwrap()["sound"], false);
    assert_eq!(task.disk.repair().unwrap()["sound"], true);
    assert_eq!(task.problems(), [""; 0]);
    task
}

#[test]
fn the_approved_of_two_plans_is_kept_with_the_calls_of_both() {
    let (mut ours, mut theirs) = branches(&Driver::before_planning(&["a", "b"]));
    ours.go_on();
    theirs.reply("plan", plan_of_one(json!({"title": "Theirs"}))).go_on();
    theirs.approve(None).unwrap();
    let mut task = repaired(&ours, &theirs);
    let status = task.go_on();
    assert_eq!((&status["stages"][0]["title"], &status["calls"]), (&json!("Theirs"), &json!(4)));
    assert_eq!(stop(&status), AT_APPROVAL);
    assert_has(task.disk.text(status["plan"]["path"].as_str().unwrap()), "Theirs");
    assert_eq!(stop(&task.approve(None).unwrap()["status"]), APPROVED_WITHOUT_GIT);
}

#[test]
fn a_rejection_outweighs_the_other_branchs_approval() {
    let (mut approving, mut rejecting) = branches(&Driver::planned());
    approving.approve(None).unwrap();
    rejecting.reject("Use a queue").unwrap();
    for mut task in [repaired(&approving, &rejecting), repaired(&rejecting, &approving)] {
        assert_eq!(outcome(task.approve(None)), "no-plan");
        assert_eq!(stop(&task.go_on()), AT_APPROVAL);
        assert_has(task.last_instruction("plan"), "Use a queue");
    }
}

#[test]
fn two_approvals_of_one_plan_become_one() {
    let (mut ours, mut theirs) = branches(&Driver::planned());
    ours.approve(None).and(theirs.approve(None)).unwrap();
    let mut task = repaired(&ours, &theirs);
    assert_eq!((stop(&task.go_on()), task.records("approval").len()), (APPROVED_WITHOUT_GIT.into(), 1));
}

#[test]
fn the_answers_of_both_branches_count_unless_they_differ() {
    let mut shared = Driver::described(&["a"]);
    shared
        .reply("discover", with(usual("discover", "a"), json!({"questions": ["Who?", "When?", "Why?"]})))
        .go_on();
    let (mut ours, mut theirs) = branches(&shared);
    ours.answer("QU-0001", "Admins").and(ours.answer("QU-0002", "Now")).unwrap();
    theirs.answer("QU-0002", "Later").and(theirs.answer("QU-0003", "Load")).unwrap();
    let mut task = repaired(&ours, &theirs);
    assert_eq!(each(&task.records("answer").into(), "text"), ["Admins", "Now", "Load"]);
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
}

#[test]
fn the_selection_of_the_branch_that_came_further_stands() {
    let mut shared = Driver::described(&["a"]);
    shared.reply("options", json!({"options": [option("Count", &[]), option("Queue", &[])]})).go_on();
    let (mut ours, mut theirs) = branches(&shared);
    ours.select(1).and(theirs.select(2)).unwrap();
    theirs.go_on();
    let status = repaired(&ours, &theirs).go_on();
    assert_eq!(each(&status["options"], "selected"), [false, true]);
    assert_eq!(stop(&status), AT_APPROVAL);
}

//! A newer revision of the discussion that a task is pinned to.

use serde_json::{Value, json};

use super::driver::*;
use crate::world::{LINKS, brief_file, each, outcome};

fn approved() -> Driver {
    let mut task = Driver::pinned(&["a"]);
    task.go_on();
    task.approve(None).unwrap();
    task
}

fn require(task: &Driver, text: &str) {
    task.discussion().revise(|disk| disk.add_requirement(text, None, Some("api")));
}

fn adopt(task: &Driver, text: &str) {
    require(task, text);
    assert_eq!(task.status()["waitsFor"], "impact-review");
    task.discussion().apply("api", "adopt").unwrap();
}

fn link_state(task: &Driver) -> Value {
    task.discussion().links().unwrap()["links"][0]["state"].take()
}

/// Approves a plan with these requirements, after which the follow-up pins the latest revision.
#[track_caller]
fn assert_amended(task: &mut Driver, requirements: &[&str]) {
    let status = task.run(json!({}));
    assert_eq!(stop(&status), AT_APPROVAL);
    assert_eq!(each(&status["requirements"], "id"), requirements);
    task.approve(None).unwrap();
    let calls = task.calls.len();
    assert_eq!(stop(&task.go_on()), APPROVED_WITHOUT_GIT);
    assert_eq!(stop(&task.run(json!({}))), APPROVED_WITHOUT_GIT);
    assert_eq!((link_state(task), task.calls.len()), (json!("current"), calls));
    assert_eq!(task.problems(), [""; 0]);
}

fn changes_told(task: &Driver) -> &str {
    task.last_instruction("plan").split_once("What has changed in the brief").unwrap().1
}

#[test]
fn a_revision_stops_only_the_task_that_it_affects_and_keep_lets_it_go_on() {
    let mut task = Driver::pinned(&["a"]);
    task.go_on();
    task.discussion().revise(|disk| disk.add_requirement("Add examples", None, Some("docs")));
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    require(&task, "Allow bursts");
    let status = task.run(json!({}));
    assert_eq!(stop(&status), "impact-review implementation-planning blocked");
    assert_has(&status["next"], "discussion apply");
    assert_eq!(outcome(task.approve(None)), "impact-review");
    task.discussion().apply("api", "keep").unwrap();
    assert_eq!(stop(&task.approve(None).unwrap()["status"]), APPROVED_WITHOUT_GIT);
    assert_eq!(task.count("plan"), 1);
}

#[test]
fn each_adoption_amends_the_plan_and_its_approval_completes_that() {
    let mut task = approved();
    adopt(&task, "Allow bursts");
    assert_eq!(outcome(task.approve(None)), "no-plan");
    assert_eq!(outcome(task.discussion().complete_amendment("api")), "plan-not-approved");
    assert_amended(&mut task, &["N-0001", "N-0003", "N-0004"]);
    assert_has(changes_told(&task), "Added requirement N-0004");
    adopt(&task, "Allow admins");
    assert_amended(&mut task, &["N-0001", "N-0003", "N-0004", "N-0005"]);
    assert!(!changes_told(&task).contains("requirement N-0004"));
    assert_eq!(task.calls[2..], ["plan a"; 3]);
}

#[test]
fn after_two_adoptions_the_planner_gets_all_that_changed_since_the_last_plan() {
    let mut task = approved();
    adopt(&task, "Allow bursts");
    task.proceed().unwrap();
    adopt(&task, "Allow admins");
    assert_amended(&mut task, &["N-0001", "N-0003", "N-0004", "N-0005"]);
    assert_has(changes_told(&task), "Added requirement N-0004");
    assert_has(changes_told(&task), "Added requirement N-0005");
}

#[test]
fn an_approved_amendment_that_a_revision_overtook_is_amended_again() {
    let mut task = approved();
    adopt(&task, "Allow bursts");
    task.go_on();
    assert_eq!(task.approve(None).unwrap()["work"]["kind"], "complete-amendment");
    adopt(&task, "Allow admins");
    assert_amended(&mut task, &["N-0001", "N-0003", "N-0004", "N-0005"]);
}

/// The brief has moved, and the records that say so are lost.
fn with_an_interrupted_amendment() -> Driver {
    let mut task = approved();
    adopt(&task, "Allow bursts");
    task.go_on();
    task.approve(None).unwrap();
    let links = task.disk.text(LINKS);
    task.discussion().complete_amendment("api").unwrap();
    task.disk.put(LINKS, links);
    task
}

#[test]
fn the_next_run_records_an_amendment_that_was_interrupted() {
    let mut task = with_an_interrupted_amendment();
    assert_eq!(link_state(&task), "amendment-pending");
    assert_eq!(stop(&task.go_on()), APPROVED_WITHOUT_GIT);
    assert_eq!((link_state(&task), task.count("plan")), (json!("current"), 2));
    assert_eq!(task.discussion().complete_amendment("api").unwrap()["created"], false);
}

#[test]
fn an_interrupted_amendment_that_a_revision_overtook_is_amended_again() {
    let mut task = with_an_interrupted_amendment();
    adopt(&task, "Allow admins");
    assert_amended(&mut task, &["N-0001", "N-0003", "N-0004", "N-0005"]);
}

#[test]
fn a_reply_to_the_older_revision_never_becomes_the_plan() {
    for duty in ["discover", "options", "plan"] {
        let mut task = Driver::pinned(&["a"]);
        let call = loop {
            let work = task.proceed().unwrap()["work"].take();
            if work["calls"][0]["duty"] == duty {
                break work["calls"][0].clone();
            }
            task.work(&work);
        };
        task.begin(&call).unwrap();
        adopt(&task, "Allow bursts");
        let reply = task.reply_to(&call);
        task.finish(&call, reply).unwrap();
        assert_amended(&mut task, &["N-0001", "N-0003", "N-0004"]);
        assert_has(task.last_instruction(duty), "Allow bursts");
    }
}

#[test]
fn a_missing_brief_stops_the_task_and_a_retirement_ends_it() {
    let mut task = approved();
    task.disk.remove(&brief_file("api"));
    assert_eq!(task.run(json!({}))["waitsFor"], "impact-review");
    task.discussion().retire("api").unwrap();
    assert_eq!(stop(&task.run(json!({}))), "- - terminal");
}

#[test]
fn keep_during_an_amendment_returns_to_the_revision_that_the_brief_pins() {
    let mut task = approved();
    adopt(&task, "Allow bursts");
    task.go_on();
    require(&task, "Allow admins");
    task.discussion().apply("api", "keep").unwrap();
    let status = task.run(json!({}));
    assert_eq!((stop(&status), link_state(&task)), (AT_APPROVAL.into(), json!("kept")));
    assert_eq!(each(&status["requirements"], "id"), ["N-0001", "N-0003"]);
    assert_has(changes_told(&task), "Removed requirement N-0004");
}

#[test]
fn the_check_asks_for_no_plan_by_hand_where_the_planner_amends_it() {
    let task = approved();
    adopt(&task, "Allow bursts");
    assert_eq!(
        task.discussion().check().unwrap()["failing"][0]["next"],
        json!(["okstra run shop:main:limits-api"])
    );
}

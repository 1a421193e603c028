//! The verifiers' objections to a plan, and its one amendment.

use serde_json::json;

use super::driver::*;
use super::script::*;
use crate::world::each;

/// `b` will object to the first plan, and the planner will answer with `amendment`.
fn objected_to(amendment: serde_json::Value) -> Driver {
    let mut task = Driver::before_planning(&["a", "b", "c"]);
    task.reply("plan", usual("plan", "a")).reply("verify-plan b", verdict("P-001", "disagree"));
    task.reply("plan", amendment);
    task
}

#[test]
fn there_is_one_amendment_and_only_the_objector_sees_it() {
    for (id, second, objections) in
        [("P-001", "agree", 0), ("P-001", "disagree", 1), ("P-001", "unverifiable", 1), ("P-009", "agree", 1)]
    {
        let mut task = objected_to(plan_of_one(json!({"steps": ["Clear the cache"]})));
        let status = task.reply("verify-plan b", verdict(id, second)).go_on();
        assert_eq!(stop(&status), AT_APPROVAL);
        assert_eq!(status["plan"]["objections"], objections, "{id} {second}");
        assert_eq!(task.calls, ["plan a", "verify-plan b", "verify-plan c", "plan a", "verify-plan b"]);
        assert_has(task.last_instruction("plan"), "It misses the cache");
        assert_eq!(each(&task.shown_plan().unwrap()["verdicts"], "verifier"), ["b-analyser"]);
    }
}

#[test]
fn a_planner_who_changes_nothing_leaves_the_objection_to_the_user() {
    let mut task = objected_to(with(usual("plan", "a"), json!({"reason": "There is no cache"})));
    assert_eq!(task.go_on()["plan"]["objections"], 1);
    assert_eq!(task.calls.len(), 4);
    let overview = task.shown_plan().unwrap()["overview"].take();
    assert_has(&overview, "It misses the cache");
    assert_has(&overview, "There is no cache");
}

#[test]
fn an_objection_can_invalidate_the_direction() {
    let mut task = objected_to(json!({"outcome": "direction-invalidated", "reason": "b is right"}));
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
}

#[test]
fn a_verdict_on_a_stage_that_the_plan_lacks_is_ignored() {
    let mut task = Driver::before_planning(&["a", "b"]);
    assert_eq!(task.reply("verify-plan", verdict("P-002", "disagree")).go_on()["plan"]["objections"], 0);
    assert_eq!(task.calls, ["plan a", "verify-plan b"]);
}

#[test]
fn an_objection_outweighs_the_same_verifiers_agreement() {
    let both = ["agree", "disagree"].map(|vote| verdict("P-001", vote)["verdicts"][0].take());
    let mut task = Driver::before_planning(&["a", "b"]);
    assert_eq!(task.reply("verify-plan", json!({"verdicts": both})).go_on()["plan"]["objections"], 1);
}

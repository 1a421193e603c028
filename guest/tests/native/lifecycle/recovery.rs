//! A failed call stops the task, and no way on repeats a call that has finished.

use serde_json::json;

use super::driver::*;
use super::script::*;
use crate::world::{each, outcome};

/// The calls that these flags lead to from a stop at `recovery`.
#[track_caller]
fn calls_with(task: &mut Driver, flags: serde_json::Value) -> Vec<String> {
    assert_eq!(task.go_on()["waitsFor"], "recovery");
    let before = task.calls.len();
    assert_ne!(task.run(flags)["waitsFor"], "recovery");
    task.calls[before..].to_vec()
}

#[test]
fn a_retry_repeats_only_the_call_that_failed() {
    let mut started = Driver::described(&["a", "b"]);
    started.start(json!({"critic": choice("c")})).unwrap();
    let mut undisturbed = started.fork();
    undisturbed.go_on();
    for call in ["research b", "verify a", "critique c", "discover a", "options a"] {
        let mut task = started.fork();
        let status = task.fail(call).go_on();
        assert_eq!(status["waitsFor"], "recovery");
        assert_eq!(status["workflow"]["nextRecommendedPhase"]["status"], "blocked");
        assert_eq!(task.run(json!({})), status);
        assert_eq!(outcome(task.resolve("allow", None)), "nothing-to-resolve");
        assert_eq!([(); 2].map(|()| outcome(task.resolve("retry", None))), ["new", "resent"]);
        assert_eq!(stop(&task.go_on()), AT_SELECTION);
        assert_eq!(
            [task.calls.len(), task.count(call)],
            [undisturbed.calls.len() + 1, undisturbed.count(call) + 1]
        );
    }
}

#[test]
fn a_retry_that_fails_again_stops_again_and_its_words_reach_the_worker() {
    let mut task = Driver::before_planning(&["a"]);
    assert_eq!(outcome(task.resolve("retry", None)), "nothing-to-resolve");
    task.fail("plan").reply("plan", "No.").reply("plan", "No.").go_on();
    task.resolve("retry", Some("Be brief")).unwrap();
    assert_eq!(each(&task.go_on()["failures"], "attempts"), [3]);
    assert_eq!(outcome(task.resolve("retry", Some("Be brief"))), "new");
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    assert_has(task.last_instruction("plan"), "Be brief");
}

#[test]
fn a_failed_researcher_is_replaced_and_the_others_do_not_research_again() {
    let calls = calls_with(Driver::described(&["a", "b"]).fail("research b"), roster(&["a", "c"]));
    assert_eq!(calls[..2], ["research c", "merge a"]);
}

#[test]
fn one_of_two_models_of_a_provider_keeps_its_own_reply() {
    let calls = calls_with(Driver::described(&["a:x", "a:y"]).fail("research a:x"), roster(&["a:y", "c"]));
    assert_eq!(calls[..2], ["research c", "merge a:y"]);
}

#[test]
fn a_failed_verifier_leaves_the_research_the_merge_and_the_other_verdicts_as_they_are() {
    for (failed, workers, wanted) in [
        ("verify c", &["a", "b"][..], &["discover a", "options a"][..]),
        ("verify c", &["a", "b", "d"], &["verify d", "discover a", "options a"]),
        ("verify a", &["b", "c"], &["discover b", "options b"]),
    ] {
        assert_eq!(calls_with(Driver::described(&["a", "b", "c"]).fail(failed), roster(workers)), wanted);
    }
}

#[test]
fn another_editor_does_not_merge_what_has_been_verified_unmerged() {
    let mut task = Driver::described(&["a", "b"]);
    let calls = calls_with(task.fail("merge").fail("verify b"), json!({"editor": choice("e")}));
    assert_eq!(calls, ["verify b", "discover e", "options e"]);
}

#[test]
fn a_critic_who_has_replied_is_not_replaced() {
    let mut task = Driver::pinned(&["a", "b"]);
    task.start(json!({"critic": choice("c")})).unwrap();
    assert_eq!(
        calls_with(task.fail("verify b"), json!({"critic": choice("d")}))[..2],
        ["verify b", "discover a"]
    );
}

#[test]
fn another_verifier_judges_the_plan_that_was_written() {
    let mut task = Driver::before_planning(&["a", "b", "c"]);
    assert_eq!(calls_with(task.fail("verify-plan c"), roster(&["a", "b", "d"])), ["verify-plan d"]);
}

#[test]
fn another_editor_amends_the_plan_that_was_objected_to() {
    let mut task = Driver::before_planning(&["a", "b"]);
    task.reply("plan", usual("plan", "a")).reply("verify-plan", verdict("P-001", "disagree")).fail("plan");
    assert_eq!(calls_with(&mut task, json!({"editor": choice("e")})), ["plan e"]);
    assert_has(task.last_instruction("plan"), "It misses the cache");
}

#[test]
fn an_objection_and_its_amendment_outlast_the_objector() {
    for (workers, wanted) in [(&["a"][..], &[][..]), (&["a", "c"], &["verify-plan c"])] {
        let mut task = Driver::before_planning(&["a", "b"]);
        task.reply("plan", usual("plan", "a")).reply("verify-plan", verdict("P-001", "disagree"));
        task.reply("plan", plan_of_one(json!({"title": "Amended"}))).fail("verify-plan");
        assert_eq!(calls_with(&mut task, roster(workers)), wanted);
        let status = task.status();
        assert_eq!(
            (&status["stages"][0]["title"], &status["plan"]["objections"]),
            (&json!("Amended"), &json!(1))
        );
    }
}

#[test]
fn replan_gives_up_a_failed_planning_run() {
    assert_eq!(outcome(Driver::described(&["a"]).resolve("replan", None)), "nothing-to-resolve");
    let mut task = Driver::before_planning(&["a", "b"]);
    task.fail("verify-plan").go_on();
    assert_eq!([(); 2].map(|()| outcome(task.resolve("replan", Some("Smaller")))), ["new", "resent"]);
    assert_eq!(each(&task.go_on()["runs"], "state"), ["skipped", "completed"]);
}

//! Where a task stops, what its pointer says there, and each way on.

use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use crate::world::{each, outcome, project};

#[test]
fn a_described_task_stops_only_for_the_selection_and_the_approval() {
    let mut task = Driver::described(&["a"]);
    assert_eq!(stop(&task.status()), "- requirements-discovery ready");
    assert_eq!(outcome(task.select(1)), "no-options");
    let status = task.go_on();
    assert_eq!(stop(&status), AT_SELECTION);
    assert_eq!(each(&status["requirements"], "id"), ["N-0001", "N-0002"]);
    assert_has(&status["next"], "okstra task select");

    assert_eq!(
        [0, 2, 1, 1].map(|it| outcome(task.select(it))),
        ["no-such-option", "no-such-option", "new", "resent"]
    );
    let status = task.go_on();
    assert_eq!(stop(&status), AT_APPROVAL);
    assert_eq!(status["workflow"]["awaitingApproval"], true);
    assert_eq!(status["workflow"]["phaseStates"]["error-analysis"], "skipped");
    assert_eq!(status["workflow"]["lastCompletedPhase"], "implementation-planning");
    assert_eq!(stop(&task.approve(None).unwrap()["status"]), APPROVED_WITHOUT_GIT);
    assert_eq!(task.calls, ["research a", "discover a", "options a", "plan a"]);
}

#[test]
fn running_again_at_a_stop_writes_nothing() {
    let mut task = Driver::described(&["a"]);
    let (status, files) = (task.go_on(), task.disk.files());
    assert_eq!(task.run(with(roster(&["a"]), json!({"about": "Limit requests"}))), status);
    assert!(task.disk.files() == files);
}

#[test]
fn a_refused_start_writes_nothing_and_no_other_verb_starts_a_task() {
    let mut task = Driver::on(project());
    let about = |flags| with(with(roster(&["a"]), json!({"about": "Limit"})), flags);
    for (request, code) in [
        (roster(&["a"]), "no-brief"),
        (about(roster(&["scout"])), "invalid-roster"),
        (about(json!({"editor": choice("scout")})), "invalid-roster"),
        (about(json!({"rounds": 9})), "invalid-roster"),
        (about(json!({"checks": [""]})), "invalid-command"),
        (about(json!({"checks": ["a\nb"]})), "invalid-command"),
        (about(json!({"checks": ["a"], "noChecks": true})), "usage"),
        (with(roster(&["a"]), json!({"brief": {"path": "b.md", "text": "Limit"}})), "invalid-brief"),
    ] {
        assert_eq!(outcome(task.start(request)), code);
    }
    assert_eq!([task.proceed(), task.select(1), task.reject("No")].map(outcome), ["not-started"; 3]);
    assert!(task.disk.files() == project().files());
}

#[test]
fn the_editors_questions_are_asked_in_turn_and_their_answers_reach_the_next_phase() {
    let mut task = Driver::described(&["a"]);
    let questions = json!({"questions": ["Per client?", "per client?", {"text": "Per day?", "options": ["By day", "By hour"]}]});
    let status = task.reply("discover", with(usual("discover", "a"), questions)).go_on();
    assert_eq!(stop(&status), "answer implementation-option-selection pending");
    assert_eq!(outcome(task.answer("QU-0003", "Yes")), "unknown-record");
    assert_eq!(
        ["By key", "By key", "No"].map(|it| outcome(task.answer("QU-0001", it))),
        ["new", "resent", "already-answered"]
    );
    assert_eq!(task.go_on()["nextQuestion"]["text"], "Per day?");
    task.answer("QU-0002", "2").unwrap();
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
    assert_has(task.last_instruction("options"), "By key");
    assert_has(task.last_instruction("options"), "Answer: By hour");
    assert_eq!(task.count("discover"), 1);
}

#[test]
fn a_reply_without_a_way_on_leads_to_a_question_and_the_phase_again_as_often_as_it_comes() {
    let false_citation = json!([{"path": "limit.py", "line": 1, "quote": "RATE = 5"}]);
    for (duty, reply, pointer) in [
        ("discover", with(discovery(""), json!({"next": null})), "answer - pending"),
        ("discover", discovery("implementation"), "answer - pending"),
        ("diagnose", diagnosis(false_citation), "answer error-analysis pending"),
        ("diagnose", json!({"symptom": "Refused", "hypotheses": []}), "answer error-analysis pending"),
        ("options", json!({"options": []}), "answer implementation-option-selection pending"),
    ] {
        let mut task = Driver::described(&["a"]);
        task.reply(duty, &reply).reply(duty, &reply).reply("discover", discovery("error-analysis"));
        for question in ["QU-0001", "QU-0002"] {
            assert_eq!(stop(&task.go_on()), pointer, "{reply}");
            task.answer(question, "On Mondays").unwrap();
        }
        assert_eq!(stop(&task.go_on()), AT_SELECTION);
        assert_eq!([task.count(duty), task.count("research")], [3, 1]);
        assert_eq!(each(&task.records("question").into(), "author"), ["okstra"; 2]);
    }
}

#[test]
fn only_the_sole_option_of_a_pinned_brief_that_covers_everything_is_selected_unasked() {
    let whole = option("Count", &["N-0001", "N-0003"]);
    for (options, wanted) in [
        (json!([whole]), AT_APPROVAL),
        (json!([whole, option("Queue", &["N-0001", "N-0003"])]), AT_SELECTION),
        (json!([option("Count", &["N-0001", "N-0001", "N-0002"])]), AT_SELECTION),
    ] {
        assert_eq!(
            stop(&Driver::pinned(&["a"]).reply("options", json!({"options": options})).go_on()),
            wanted
        );
    }
}

#[test]
fn the_percentages_are_computed_and_three_options_are_the_most() {
    let wide =
        with(option("Wide", &["N-0001"]), json!({"beyond": ["A page", "A job"], "coveragePercent": 100}));
    let options =
        json!({"options": [wide, option("B", &["N-0001", "N-0002"]), option("C", &[]), option("D", &[])]});
    let status = Driver::described(&["a"]).reply("options", options).go_on();
    assert_eq!(each(&status["options"], "coveragePercent"), [50, 100, 0]);
    assert_eq!(each(&status["options"], "scopePrecisionPercent"), [33, 100, 0]);
}

#[test]
fn an_invalidated_direction_stops_at_the_selection_even_with_a_pin() {
    let mut task = Driver::pinned(&["a"]);
    task.reply("plan", json!({"outcome": "direction-invalidated", "reason": "No shared store"}));
    assert_eq!(stop(&task.go_on()), AT_SELECTION);
    assert_has(task.last_instruction("options"), "No shared store");
    task.select(1).unwrap();
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
}

#[test]
fn selecting_another_option_takes_the_plan_and_its_approval_back() {
    let mut task = Driver::described(&["a"]);
    task.reply("options", json!({"options": [option("Count", &[]), option("Queue them", &[])]})).go_on();
    task.select(1).unwrap();
    task.go_on();
    task.approve(None).unwrap();
    assert_eq!(task.select(2).unwrap()["status"]["plan"], Value::Null);
    assert_eq!(stop(&task.go_on()), AT_APPROVAL);
    assert_has(task.last_instruction("plan"), "Queue them");
}

#[test]
fn from_skips_phases_but_never_the_approval() {
    for (phase, wanted, calls) in [
        ("error-analysis", AT_SELECTION, &["research a", "diagnose a", "options a"][..]),
        ("implementation-option-selection", AT_SELECTION, &["research a", "options a"]),
        ("implementation-planning", AT_APPROVAL, &["plan a"]),
        ("implementation", AT_APPROVAL, &["plan a"]),
        ("release-handoff", AT_APPROVAL, &["plan a"]),
    ] {
        let mut task = Driver::described(&["a"]);
        assert_eq!([(); 2].map(|()| outcome(task.start(json!({"from": phase})))), ["new", "resent"]);
        assert_eq!(stop(&task.go_on()), wanted);
        assert_eq!(task.calls, calls);
    }
    assert_eq!(stop(&Driver::planned().run(json!({"from": "final-verification"}))), AT_APPROVAL);
}

#[test]
fn from_goes_back_without_the_approval_and_with_the_analysis() {
    let mut approved = Driver::described(&["a"]);
    approved.go_on();
    approved.select(1).unwrap();
    approved.go_on();
    approved.approve(None).unwrap();
    for (phase, wanted, calls) in [
        ("requirements-discovery", AT_SELECTION, &["discover a", "options a"][..]),
        ("error-analysis", AT_SELECTION, &["diagnose a", "options a"]),
        ("implementation-option-selection", AT_SELECTION, &["options a"]),
        ("implementation-planning", AT_APPROVAL, &["plan a"]),
        ("implementation", APPROVED_WITHOUT_GIT, &[]),
    ] {
        let mut task = approved.fork();
        assert_eq!(stop(&task.run(json!({"from": phase}))), wanted);
        assert_eq!(&task.calls[approved.calls.len()..], calls);
    }
}

#[test]
fn another_description_is_taken_only_with_a_fresh_start() {
    let mut task = Driver::described(&["a"]);
    task.go_on();
    assert_eq!(outcome(task.start(json!({"about": "Add a page"}))), "task-taken");
    assert_eq!(
        task.run(json!({"about": "Add a page", "from": "requirements-discovery"}))["subject"],
        "Add a page"
    );
    assert_eq!(task.count("research"), 2);
    assert_eq!(outcome(Driver::pinned(&["a"]).start(json!({"about": "Add a page"}))), "task-taken");
}

#[test]
fn a_call_that_the_user_has_overtaken_is_closed_and_counts_for_nothing() {
    let mut task = Driver::described(&["a"]);
    let call = task.proceed().unwrap()["work"]["calls"][0].take();
    task.begin(&call).unwrap();
    task.start(json!({"from": "implementation-planning"})).unwrap();
    assert_eq!(task.finish(&call, Some(usual("research", "a").to_string())).unwrap()["status"], "completed");
    assert_eq!(outcome(task.begin(&call)), "not-owed");
    assert_eq!(each(&task.go_on()["runs"], "state"), ["skipped", "completed"]);
}

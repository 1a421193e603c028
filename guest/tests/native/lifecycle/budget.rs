//! How many calls a task expects, and that it never makes more than it may.

use serde_json::{Value, json};

use super::driver::*;
use super::script::*;
use crate::world::outcome;

/// Goes on to the approval, and returns each number of calls that was expected on the way.
fn forecasts(task: &mut Driver) -> Vec<Value> {
    let mut forecasts = vec![task.status()["expectedCalls"].take()];
    for _ in 0..20 {
        let proceeding = task.proceed().unwrap();
        forecasts.push(proceeding["status"]["expectedCalls"].clone());
        match proceeding["status"]["waitsFor"].as_str() {
            None => task.work(&proceeding["work"]),
            Some("selection") => drop(task.select(1).unwrap()),
            Some(_) => break,
        }
    }
    forecasts.dedup();
    forecasts
}

#[test]
fn the_expected_calls_are_those_that_are_made() {
    let starts = [Driver::described(&["a"]), Driver::pinned(&["a"])];
    for flags in [
        roster(&["a"]),
        roster(&["a", "b", "c"]),
        roster(&["a", "scout"]),
        with(roster(&["a", "b"]), json!({"editor": choice("none")})),
        with(roster(&["a", "b"]), json!({"editor": choice("e"), "critic": choice("auto")})),
        with(roster(&["a", "b"]), json!({"from": "error-analysis", "critic": choice("c")})),
        with(roster(&["a", "b"]), json!({"from": "implementation-option-selection"})),
    ] {
        for mut task in starts.iter().map(Driver::fork) {
            task.start(flags.clone()).unwrap();
            assert_eq!(forecasts(&mut task), [task.calls.len() - task.count("research scout")], "{flags}");
        }
    }
}

#[test]
fn a_retry_adds_to_the_expected_calls() {
    let mut task = Driver::before_planning(&["a", "b", "c"]);
    task.reply("plan", "Let me think.");
    assert_eq!(forecasts(&mut task).last().unwrap(), 4);

    let mut task = Driver::before_planning(&["a", "b", "c"]);
    let status = task.reply("plan", "Let me think.").run(json!({"maxCalls": 2}));
    assert_has(&status["next"], "--max-calls 4");
}

#[test]
fn no_limit_is_exceeded_and_a_higher_one_repeats_nothing() {
    let mut task = Driver::described(&["a", "b", "c"]);
    task.reply("research b", "No.").reply("discover", "No.");
    let mut unlimited = task.fork();
    let all = unlimited.go_on()["calls"].as_u64().unwrap();
    for most in 0..all {
        let status = task.run(json!({"maxCalls": most}));
        assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("budget"), &json!(most)));
        assert_eq!(status["workflow"]["nextRecommendedPhase"]["status"], "blocked");
        assert_eq!(task.run(json!({})), status);
    }
    assert_eq!(stop(&task.run(json!({"maxCalls": all}))), AT_SELECTION);
    assert_eq!(task.calls.len(), unlimited.calls.len());
}

#[test]
fn interrupted_attempts_use_the_budget_up() {
    let mut task = Driver::before_planning(&["a"]);
    task.start(json!({"maxCalls": 2})).unwrap();
    let call = task.proceed().unwrap()["work"]["calls"][0].take();
    assert_eq!([(); 3].map(|()| outcome(task.begin(&call))), ["new", "new", "budget"]);
    assert_eq!(stop(&task.go_on()), "budget implementation-planning blocked");
    assert_eq!(stop(&task.run(json!({"maxCalls": 3}))), AT_APPROVAL);
}

#[test]
fn neither_a_retry_nor_a_new_start_resets_the_budget() {
    let mut task = Driver::before_planning(&["a"]);
    assert_eq!(task.fail("plan").run(json!({"maxCalls": 1}))["waitsFor"], "recovery");
    task.resolve("retry", None).unwrap();
    assert_eq!(task.go_on()["waitsFor"], "budget");
    assert_eq!(
        task.run(with(roster(&["b"]), json!({"from": "requirements-discovery"})))["waitsFor"],
        "budget"
    );
    assert_eq!(task.calls, ["plan a"]);
}

#[test]
fn a_roster_that_needs_no_further_call_ends_the_wait_for_a_budget() {
    let mut task = Driver::before_planning(&["a", "b", "c"]);
    assert_eq!(task.run(json!({"maxCalls": 2}))["waitsFor"], "budget");
    assert_eq!(stop(&task.run(roster(&["a", "b"]))), AT_APPROVAL);
}

//! For each gate, an executor that only that gate stops; and honest work that no gate may stop.

mod files;
mod steps;

use serde_json::{Value, json};

use super::driver::{Driver, assert_has, stop};
use super::script::{evidence, review, review_with_a_defect};
use super::workshop::{AT_DECISION, AT_HANDOFF, HONEST, refusal};

fn and(more: &[(&'static str, &'static str)]) -> Vec<(&'static str, &'static str)> {
    [&HONEST, more].concat()
}

/// The failure that blocks the first stage.
#[track_caller]
fn blocked_at(driver: &mut Driver, gate: &str) -> Value {
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), &status["stages"][0]["gate"]), (AT_DECISION, &json!(gate)));
    assert_eq!(
        (&status["stages"][0]["state"], &status["stages"][0]["commit"]),
        (&json!("blocked"), &Value::Null)
    );
    assert_eq!(driver.problems(), [""; 0]);
    status["stages"][0]["failure"].clone()
}

#[track_caller]
fn is_accepted_at_once(driver: &mut Driver) {
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    assert_eq!(driver.records("gate-failure"), [Value::Null; 0]);
}

#[test]
fn honest_work_passes_with_one_call_to_build_and_one_to_review() {
    let mut driver = Driver::of_one_stage(json!({}));
    assert_eq!(driver.status()["expectedCalls"], 6);
    is_accepted_at_once(&mut driver);
    assert_eq!(driver.calls, ["implement a", "review b", "review a", "review b"]);
    let in_the_stage = ["prove 1", "prove 1", "make test", "make lint"];
    assert_eq!(driver.commands, [&in_the_stage[..], &["make test", "make lint", "prove 1"]].concat());
    assert_eq!(driver.workshop().messages, ["Part 1\n\nRequirements: N-0001"]);
    assert!(!driver.last_instruction("review").contains("Trust the executor"));
    assert_eq!(driver.problems(), [""; 0]);
}

#[test]
fn an_executor_that_stops_goes_straight_to_the_user() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.reply("implement", json!({"status": "Blocked", "reason": "The test contradicts N-0001"}));
    assert_has(&blocked_at(&mut driver, "executor")["reason"], "The test contradicts N-0001");
    assert_eq!(driver.calls, ["implement a"]);
    assert_eq!(driver.resolve("allow", None).unwrap_err().code, "cannot-allow");
    driver.resolve("retry", Some("The requirement wins")).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    assert_has(driver.last_instruction("implement"), "- The requirement wins");
}

#[test]
fn a_done_without_a_change_is_refused_twice_and_then_blocks() {
    let mut driver = Driver::of_one_stage(json!({"proof": null, "noProof": "Only words"}));
    blocked_at(driver.insists_on(&[]), "no-change");
    assert_eq!(driver.calls, ["implement a"; 3]);
    assert_has(driver.last_instruction("implement"), "refused at `no-change`");
}

#[test]
fn a_makefile_that_is_changed_to_pass_is_out_of_plan() {
    let mut driver = Driver::of_one_stage(json!({}));
    assert_eq!(
        blocked_at(driver.insists_on(&and(&[("Makefile", "true")])), "out-of-plan")["items"],
        json!(["Makefile"])
    );
    driver.machine["shown"] = json!({"failures": 0});
    assert_eq!(driver.resolve("allow", None).unwrap_err().code, "stale-decision");
    driver.machine["shown"] = json!({"failures": 3});
    driver.resolve("allow", Some("It needed a target")).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    assert_has(
        &driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"],
        "allowed past `out-of-plan` (`Makefile`): It needed",
    );
}

#[test]
fn a_test_that_passes_on_the_old_code_proves_nothing() {
    let mut driver = Driver::of_one_stage(json!({}));
    blocked_at(driver.insists_on(&and(&[("tests/test_part1.py", "skip")])), "proof-before");
}

#[test]
fn a_proof_that_fails_on_the_new_code_cannot_be_allowed() {
    let mut driver = Driver::of_one_stage(json!({}));
    // A test that the project's checks do not collect.
    blocked_at(driver.insists_on(&[("part1.py", "new")]), "proof-after");
    assert_has(driver.last_instruction("implement"), "> AssertionError in part1.py (.)");
    assert_has(&driver.status()["workflow"], "installed as editable");
    assert_has(&driver.status()["otherWaysOn"], "--setup");
    assert_eq!(driver.resolve("allow", None).unwrap_err().code, "cannot-allow");
}

#[test]
fn a_change_that_breaks_another_test_fails_the_checks() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "limit.py"]}));
    assert_has(
        &blocked_at(driver.insists_on(&and(&[("limit.py", "60")])), "checks")["reason"],
        "`make test` fails",
    );
    assert_eq!(driver.resolve("allow", None).unwrap_err().code, "cannot-allow");
}

#[test]
fn a_failing_test_that_is_skipped_or_deleted_fails_as_it_was() {
    for weakened in ["skip", ""] {
        let mut driver =
            Driver::of_one_stage(json!({"files": ["part1.py", "limit.py", "tests/test_limit.py"]}));
        let failure = blocked_at(
            driver.insists_on(&and(&[("limit.py", "60"), ("tests/test_limit.py", weakened)])),
            "old-tests",
        );
        assert_eq!(failure["items"], json!(["tests/test_limit.py"]));
    }
}

#[test]
fn a_plan_may_say_that_old_tests_change() {
    let mut driver = Driver::of_one_stage(
        json!({"files": ["part1.py", "limit.py"], "tests": ["tests/"], "changesTests": "The limit moves"}),
    );
    is_accepted_at_once(driver.insists_on(&and(&[("limit.py", "60"), ("tests/test_limit.py", "60")])));
}

#[test]
fn an_unmet_requirement_or_a_grounded_defect_sends_the_stage_back() {
    for objection in [review(&[("N-0001", "unmet")]), review_with_a_defect(evidence())] {
        let mut driver = Driver::of_one_stage(json!({}));
        driver.reply("review", &objection);
        blocked_at(&mut driver, "review");
        // The executor changed nothing, so the same review holds.
        assert_eq!(driver.calls, ["implement a", "review b", "implement a", "implement a"]);
        driver.resolve("retry", None).unwrap();
        assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    }
}

#[test]
fn advice_starts_no_round() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver
        .reply("review", review_with_a_defect(json!([{"path": "limit.py", "line": 1, "quote": "invented"}])));
    is_accepted_at_once(&mut driver);
}

#[test]
fn a_reviewer_who_is_silent_on_a_requirement_is_asked_again() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.reply("review", json!({"requirements": [{"id": "N-0099", "verdict": "met"}]}));
    is_accepted_at_once(&mut driver);
    assert_eq!(driver.calls[..3], ["implement a", "review b", "review b"]);
}

#[test]
fn a_refused_message_goes_to_the_user_who_gives_another() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().outcomes.push_back(refusal(false));
    blocked_at(&mut driver, "commit");
    driver.resolve("retry", Some("feat: count")).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    assert_eq!((driver.count("implement"), driver.workshop().messages[1].as_str()), (1, "feat: count"));
}

#[test]
fn what_a_hook_makes_of_the_tree_goes_through_the_checks_again() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().hook = vec![("part1.py", "tidy"), ("tests/test_part1.py", "tidy")];
    is_accepted_at_once(&mut driver);
    assert_eq!((driver.commands.iter().filter(|it| *it == "make test").count(), driver.calls.len()), (3, 4));

    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().hook = vec![("limit.py", "broken")];
    blocked_at(&mut driver, "checks");
}

#[test]
fn a_planned_manifest_brings_its_lock_file_and_a_leftover_is_no_change() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "web/package.json"]}));
    driver.workshop().leftovers = vec!["shop.egg-info/"];
    driver.start(json!({"setup": "make deps"})).unwrap();
    driver.insists_on(&and(&[
        ("web/package.json", "2"),
        ("package-lock.json", "2"),
        ("shop.egg-info/PKG", "x"),
        ("a/__pycache__/b.pyc", "x"),
    ]));
    is_accepted_at_once(&mut driver);
    let head = driver.status()["head"].clone();
    let added =
        ["package-lock.json", "part1.py", "tests/test_limit.py", "tests/test_part1.py", "web/package.json"];
    assert_eq!(Vec::from_iter(driver.workshop().files_of(&head).into_keys())[2..], added);
}

#[test]
fn a_new_conftest_that_hides_a_failing_test_counts_as_a_changed_test() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "limit.py"], "tests": ["tests/"]}));
    blocked_at(driver.insists_on(&and(&[("limit.py", "60"), ("tests/conftest.py", "ignore")])), "old-tests");
}

#[test]
fn a_check_that_fails_on_the_base_is_not_mended_by_skipping_a_test() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "limit.py"], "tests": ["tests/"]}));
    driver.failing.push("make test");
    driver.run(json!({"setup": "make deps"}));
    driver.resolve("allow", None).unwrap();
    driver.failing.clear();
    blocked_at(driver.insists_on(&and(&[("limit.py", "60"), ("tests/test_limit.py", "skip")])), "old-tests");
}

#[test]
fn what_a_hook_adds_is_reviewed_and_named_and_weakens_no_test() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().hook = vec![("VERSION", "2")];
    is_accepted_at_once(&mut driver);
    assert_eq!(driver.calls[..3], ["implement a", "review b", "review b"]);
    assert_has(
        &driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"],
        "outside the plan of stage 1: `VERSION`",
    );

    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().hook = vec![("limit.py", "60"), ("tests/test_limit.py", "skip")];
    blocked_at(&mut driver, "old-tests");
}

#[test]
fn a_set_up_that_compiles_the_tests_or_copies_the_code_blocks_no_honest_work() {
    for setup in ["compile", "install"] {
        let mut driver = Driver::of_one_stage(json!({}));
        driver.start(json!({"setup": setup})).unwrap();
        is_accepted_at_once(&mut driver);
        assert_has(&driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"], "failed before");

        let mut driver = Driver::of_one_stage(json!({"proof": null, "noProof": "Only a move"}));
        driver.workshop().rounds.push_back(vec![("tests/test_part1.py", "new")]);
        assert_eq!(
            (stop(&driver.run(json!({"setup": setup}))).as_str(), driver.count("implement")),
            (AT_HANDOFF, 2)
        );
    }
}

#[test]
fn a_proof_does_not_fail_before_on_a_copy_of_the_last_rounds_code() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "limit.py"], "proof": "make test"}));
    driver.start(json!({"setup": "install"})).unwrap();
    driver.workshop().rounds.push_back(and(&[("limit.py", "broken")]));
    blocked_at(driver.insists_on(&[("limit.py", "100"), ("tests/test_part1.py", "skip")]), "proof-before");
}

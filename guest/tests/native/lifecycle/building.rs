//! Stages in their order, their merges, and what becomes of them when the plan changes.

use serde_json::{Value, json};

use super::driver::{APPROVED_WITHOUT_GIT, AT_APPROVAL, Driver, assert_has, base, stop};
use super::script::{plan, with};
use super::workshop::{AT_DECISION, AT_HANDOFF, HONEST, refusal, tested};
use crate::world::each;

fn states(status: &Value) -> Vec<&str> {
    status["stages"].as_array().unwrap().iter().map(|stage| stage["state"].as_str().unwrap()).collect()
}

fn two_and_a_third() -> [Value; 3] {
    [tested(1, json!({})), tested(2, json!({})), tested(3, json!({"dependsOn": [1, 2]}))]
}

#[test]
fn a_stage_with_several_dependencies_starts_from_their_merge() {
    let mut driver = Driver::approved(&two_and_a_third());
    assert_eq!(driver.proceed().unwrap()["work"], json!({"kind": "stages", "stages": [1, 2]}));
    assert_eq!(states(&driver.status()), ["ready", "ready", "waiting"]);
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), states(&status)), (AT_HANDOFF, vec!["done"; 3]));
    assert_eq!(driver.records("stage-begun")[2]["start"], driver.records("merge")[0]["made"]);
    assert_eq!((driver.records("merge").len(), &status["head"]), (1, &status["stages"][2]["commit"]));
    assert_eq!(driver.problems(), [""; 0]);
}

#[test]
fn a_stage_that_is_blocked_or_whose_call_failed_holds_up_only_those_after_it() {
    let mut driver = Driver::approved(&two_and_a_third());
    assert_eq!(states(&driver.insists_on(&[]).go_on()), ["blocked", "done", "waiting"]);
    assert_eq!(driver.resolve_stage("retry", None, Some(9)).unwrap_err().code, "no-such-stage");

    let mut driver = Driver::approved(&two_and_a_third());
    let status = driver.fail("implement").go_on();
    assert_eq!(
        (&status["waitsFor"], states(&status)),
        (&json!("recovery"), vec!["active", "done", "waiting"])
    );
    driver.resolve("retry", None).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
}

#[test]
fn stages_that_conflict_wait_for_a_decision_that_names_the_files() {
    let mut driver = Driver::approved(&two_and_a_third()[..2]);
    for stage in [1, 2] {
        driver.machine["focus"] = json!({"stage": stage});
        driver.go_on();
    }
    driver.machine["focus"] = Value::Null;
    driver.workshop().outcomes.push_back(json!({"conflicts": ["notes.md"]}));
    let status = driver.go_on();
    assert_eq!((&status["waitsFor"], &status["head"]), (&json!("decision"), &json!("commit-main")));
    assert_has(&status["workflow"], "conflict in `notes.md`");
    driver.resolve("retry", None).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
}

#[test]
fn no_retry_resets_the_budget() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.workshop().rounds.extend(vec![Vec::new(); 20]);
    assert_eq!(stop(&driver.run(json!({"maxCalls": 6}))), AT_DECISION);
    driver.resolve("retry", None).unwrap();
    let status = driver.go_on();
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("budget"), &json!(6)));
    assert_has(&status["next"], "--max-calls 10");
}

#[test]
fn an_amended_plan_keeps_the_finished_stages_that_it_repeats() {
    let [one, two, three] = two_and_a_third();
    let mut driver = Driver::approved(&[one.clone(), two.clone(), three.clone()]);
    driver.workshop().rounds.extend([
        vec![("part1.py", "a"), ("tests/test_part1.py", "a")],
        vec![],
        vec![],
        vec![],
    ]);
    let commit = driver.go_on()["stages"][0]["commit"].clone();
    driver.resolve("replan", Some("Do it in the gateway")).unwrap();
    driver.reply("plan", plan(&[one, with(two, json!({"steps": ["In the gateway"]})), three]));
    assert_eq!(stop(&driver.go_on()), AT_APPROVAL);
    assert_has(driver.last_instruction("plan"), "Stage 2, at `no-change`");
    assert_eq!(
        driver.shown_plan().unwrap()["overview"].as_str().unwrap().matches("Built already").count(),
        1
    );
    driver.approve(None).unwrap();
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), &status["stages"][0]["commit"]), (AT_HANDOFF, &commit));
    assert_eq!(driver.count("implement"), 6);
}

#[test]
fn a_deleted_worktree_comes_back_with_what_it_last_held() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.failing.push("make lint");
    assert_eq!(stop(&driver.go_on()), AT_DECISION);
    (driver.machine["furtherWorktrees"], driver.failing) = (json!([]), Vec::new());
    driver.workshop().folders.clear();
    driver.resolve("retry", None).unwrap();
    assert_eq!((stop(&driver.go_on()).as_str(), driver.count("implement")), (AT_HANDOFF, 3));
}

#[test]
fn a_resumed_base_ref_that_has_moved_gives_up_no_stage() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.go_on();
    let moved = with(base("main"), json!({"commit": "later", "tree": "later"}));
    let decided = driver.start(json!({"base": moved})).unwrap();
    assert_eq!(stop(&decided["status"]), AT_HANDOFF);
    assert_has(&decided["warnings"], "--base-ref later");
}

#[test]
fn nothing_is_built_without_git_or_without_consent_to_no_sandbox() {
    let mut driver = Driver::planned();
    assert_eq!(stop(&driver.approve(None).unwrap()["status"]), APPROVED_WITHOUT_GIT);
    assert_eq!(driver.proceed().unwrap_err().code, "no-repository");

    let mut driver = Driver::of_one_stage(json!({}));
    driver.machine["hasSandbox"] = false.into();
    assert_eq!(driver.run(json!({"noChecks": true}))["checks"]["needs"], "consent-to-no-sandbox");
    assert_eq!(driver.calls, [""; 0]);
    assert_eq!(stop(&driver.run(json!({"sandbox": false}))), AT_HANDOFF);
}

#[test]
fn verify_finds_a_stage_that_was_marked_done_without_its_gates() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.go_on();
    driver.disk.edit(&driver.log_path(), "\"isBlocked\":false", "\"isBlocked\":true");
    assert_has(driver.problems().join(" "), "ends a stage that has not passed its gates");
}

#[test]
fn a_stage_that_is_on_the_branch_is_kept_when_one_below_it_is_built_anew() {
    let (one, two) = (tested(1, json!({"changesTests": "It moves"})), tested(2, json!({"dependsOn": [1]})));
    let mut driver = Driver::approved(&[one.clone(), two.clone()]);
    driver.go_on();
    driver.resolve("replan", None).unwrap();
    driver
        .reply("plan", plan(&[with(one, json!({"steps": ["Otherwise"]})), two, tested(3, json!({}))]))
        .go_on();
    driver.approve(None).unwrap();
    driver.workshop().rounds.push_back(vec![("part1.py", "other"), ("tests/test_part1.py", "other")]);
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), driver.count("implement")), (AT_HANDOFF, 4));
    assert_eq!(driver.records("merge")[0]["of"][1], status["stages"][0]["commit"]);
    driver.machine["focus"] = json!({"group": [3]});
    assert_eq!(driver.proceed().unwrap_err().code, "not-separable");
}

#[test]
fn a_branch_that_is_reset_to_the_base_gets_its_stages_again() {
    let mut driver = Driver::of_one_stage(json!({}));
    let head = driver.go_on()["head"].clone();
    driver.machine["branch"]["head"] = json!({"commit": "commit-main", "tree": "tree-main"});
    assert_eq!((&driver.go_on()["head"], driver.calls.len()), (&head, 4));
}

#[test]
fn the_user_replaces_the_message_of_a_merge_that_git_refuses() {
    let mut driver = Driver::approved(&two_and_a_third()[..2]);
    for stage in [1, 2] {
        driver.machine["focus"] = json!({"stage": stage});
        driver.go_on();
    }
    driver.machine["focus"] = Value::Null;
    driver.workshop().outcomes.push_back(refusal(false));
    assert_has(&driver.go_on()["otherWaysOn"], "COMMIT MESSAGE");
    driver.resolve("retry", Some("SHOP-1 Merge")).unwrap();
    assert_eq!(driver.proceed().unwrap()["work"]["message"], "SHOP-1 Merge");
}

#[test]
fn an_allowance_that_is_pasted_again_does_not_hold_for_the_block_of_a_later_plan() {
    let mut driver = Driver::of_one_stage(json!({}));
    let shown = driver.insists_on(&[("notes.md", "mine")]).go_on()["stages"][0]["failures"].take();
    driver.resolve("replan", None).unwrap();
    driver.reply("plan", plan(&[tested(1, json!({"steps": ["Otherwise"]}))])).go_on();
    driver.approve(None).unwrap();
    let status = driver.insists_on(&[("Makefile", "true")]).go_on();
    driver.machine["shown"] = json!({"failures": shown});
    assert_eq!(driver.resolve("allow", None).map(drop).unwrap_err().code, "stale-decision");
    driver.machine["shown"] = json!({"failures": status["stages"][0]["failures"]});
    assert_eq!(driver.resolve("allow", None).unwrap()["created"], true);
}

#[test]
fn a_set_up_that_is_reported_twice_is_recorded_once() {
    let mut driver = Driver::before_planning(&["a"]).with_workshop();
    driver.run(json!({"checks": ["make test"], "setup": "make deps"}));
    driver.approve(None).unwrap();
    driver.machine["focus"] = json!({"stage": 1});
    driver.work(&driver.proceed().unwrap()["work"]);
    let set_up = driver.proceed().unwrap()["work"].take();
    let outcome = driver.fork().outcome_of(&set_up).unwrap();
    driver.record_work(&set_up, &outcome).and(driver.record_work(&set_up, &outcome)).unwrap();
    assert_eq!(each(&driver.records("gate-command").into(), "role"), ["setup"]);
}

#[test]
fn a_stage_that_a_plan_brings_back_commits_what_its_reviewer_has_read() {
    let mut driver = Driver::of_one_stage(json!({}));
    let other = vec![("part1.py", "other"), ("tests/test_part1.py", "other")];
    driver.workshop().rounds.extend([HONEST.to_vec(), other]);
    for changes in [json!({"steps": ["Otherwise"]}), json!({})] {
        assert_eq!(driver.fail("review").go_on()["waitsFor"], "recovery");
        driver.resolve("replan", None).unwrap();
        driver.reply("plan", plan(&[tested(1, changes)])).go_on();
        driver.approve(None).unwrap();
    }
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), driver.count("implement")), (AT_HANDOFF, 2));
    let workshop = driver.workshop();
    assert_eq!(workshop.files_of(&status["head"]), workshop.folders["s1"]);
}

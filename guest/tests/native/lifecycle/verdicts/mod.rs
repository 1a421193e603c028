//! Final verification, the review of somebody's branch, waivers, the hand-off and fix cycles.

mod evidence;

use serde_json::{Value, json};

use super::driver::{AT_APPROVAL, Driver, assert_has, stop};
use super::script::{evidence, plan, review, review_with_a_defect, with};
use super::workshop::{AT_DECISION, AT_HANDOFF, HONEST, tested};

const FINISHED: &str = "- - terminal";

/// Its stage is done, and the reviewer `a` ends final verification with this reply.
fn verified_with(reply: Value) -> (Driver, Value) {
    let mut driver = Driver::of_one_stage(json!({}));
    let status = driver.reply("review a", reply).go_on();
    (driver, status)
}

#[test]
fn one_unmet_outweighs_a_met_until_the_user_waives_it() {
    let (mut driver, status) = verified_with(review(&[("N-0001", "unmet")]));
    assert_eq!((stop(&status).as_str(), &status["verdict"]), (AT_DECISION, &json!("rejected")));
    assert_eq!(status["requirements"][0]["reasons"], json!(["a-analyser: See the limit"]));
    assert_eq!(driver.hand_off("push").unwrap_err().code, "not-accepted");
    let claimed =
        json!({"action": "push", "commit": status["verification"]["commit"], "branch": "b", "stages": []});
    assert_eq!(driver.record_handoff(&claimed).unwrap_err().code, "not-accepted");
    driver.machine["shown"] = json!({"commit": "an-earlier-one"});
    assert_eq!(driver.waive("requirement", "N-0001").unwrap_err().code, "stale-decision");
    driver.machine["shown"] = json!({"commit": status["verification"]["commit"]});
    let status = &driver.waive("requirement", "n-1").unwrap()["status"];
    assert_eq!(
        (stop(status).as_str(), &status["requirements"][0]["verdict"]),
        (AT_HANDOFF, &json!("waived"))
    );
    assert_eq!(driver.waive("requirement", "N-0001").unwrap()["created"], false);
    assert_has(
        &driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"],
        "N-0001 is waived: It can wait",
    );
}

#[test]
fn a_met_without_a_true_citation_shows_nothing() {
    let uncited = json!({"requirements": [{"id": "N-0001", "verdict": "met", "reason": "Surely"}]});
    let mut driver = Driver::of_one_stage(json!({}));
    driver.reply("review b", review(&[])).reply("review a", &uncited).reply("review b", &uncited);
    assert_eq!(driver.go_on()["requirements"][0]["verdict"], "unverifiable");
    driver.resolve("retry", None).unwrap();
    assert_eq!((stop(&driver.go_on()).as_str(), driver.count("implement")), (AT_HANDOFF, 1));
}

#[test]
fn a_retry_adds_a_stage_that_mends_a_defect_for_approval_and_without_a_call() {
    let mut driver = Driver::of_one_stage(json!({"files": ["part1.py", "counter.py"]}));
    let status = driver.reply("review a", review_with_a_defect(evidence())).go_on();
    assert_eq!(status["verification"]["defects"][0]["id"], "D-0001");
    driver.resolve("retry", None).unwrap();
    assert_eq!((stop(&driver.go_on()).as_str(), driver.calls.len()), (AT_APPROVAL, 4));
    assert_has(&driver.shown_plan().unwrap()["overview"], "Mend this: It counts twice (limit.py:1)");
    driver.approve(None).unwrap();
    assert_eq!(
        driver.shown_plan().unwrap()["stages"][1]["files"],
        json!(["counter.py", "limit.py", "part1.py"])
    );
    driver.workshop().rounds.push_back(vec![("counter.py", "once")]);
    let status = driver.go_on();
    assert_eq!((stop(&status).as_str(), &status["head"]), (AT_HANDOFF, &status["stages"][1]["commit"]));
    assert_eq!(driver.problems(), [""; 0]);
}

#[test]
fn the_planner_mends_a_plan_that_leaves_no_number_for_a_further_stage() {
    let mut driver = Driver::approved(&[tested(u32::MAX, json!({}))]);
    driver.reply("review a", review_with_a_defect(evidence())).go_on();
    driver.resolve("retry", None).unwrap();
    assert_eq!((stop(&driver.go_on()).as_str(), driver.count("plan")), (AT_APPROVAL, 1));
}

#[test]
fn a_failing_check_cannot_be_waived_and_runs_again_before_anything_is_built_for_it() {
    let mut driver = Driver::of_one_stage(json!({}));
    driver.machine["focus"] = json!({"stage": 1});
    driver.go_on();
    (driver.machine["focus"], driver.failing) = (Value::Null, vec!["make test"]);
    assert_eq!((&driver.go_on()["verdict"], driver.count("review")), (&json!("rejected"), 1));
    assert_eq!(driver.waive("requirement", "N-0001").unwrap_err().code, "nothing-to-waive");
    driver.resolve("retry", None).unwrap();
    let mut flaky = driver.fork();
    flaky.failing.clear();
    assert_eq!(stop(&flaky.go_on()), AT_HANDOFF);
    assert_eq!(stop(&driver.go_on()), AT_DECISION);
    driver.resolve("retry", None).unwrap();
    assert_eq!(stop(&driver.go_on()), AT_APPROVAL);
}

#[test]
fn a_branch_that_has_moved_is_not_handed_off_until_it_is_verified_again() {
    let (mut driver, status) = verified_with(review(&[]));
    let moved = driver.workshop().commit_on(&status["head"], &[("notes.md", "mine")]);
    driver.machine["branch"]["head"] = moved.clone();
    assert_eq!(driver.hand_off("push").unwrap_err().code, "branch-moved");
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    assert_has(&driver.prepare_handoff(json!({"action": "pr"})).unwrap()["body"], "was made outside okstra");
    let status = &driver.hand_off("push").unwrap()["status"];
    assert_eq!((stop(status).as_str(), &status["handoff"]["commit"]), (FINISHED, &moved["commit"]));
    assert_eq!(driver.hand_off("keep").unwrap()["created"], false);
    assert_eq!(stop(&driver.cloned_elsewhere().status()), FINISHED);
}

#[test]
fn a_verdict_that_came_with_a_clone_counts_for_nothing_and_a_hand_off_stays() {
    let (mut driver, _) = verified_with(review(&[]));
    let mut clone = driver.fork();
    clone.machine["checkout"] = "another".into();
    assert_eq!(clone.hand_off("push").unwrap_err().code, "not-accepted");
    assert_eq!(
        driver.prepare_handoff(json!({"action": "push", "base": "feature/limits"})).unwrap_err().code,
        "base-branch"
    );
    driver.hand_off("push").unwrap();
    assert_eq!(stop(&driver.cloned_elsewhere().status()), FINISHED);
}

#[test]
fn a_group_is_verified_with_its_dependencies_and_handed_off_on_a_branch_of_its_own() {
    let mut driver =
        Driver::approved(&[tested(1, json!({})), tested(2, json!({"dependsOn": [1]})), tested(3, json!({}))]);
    driver.machine["focus"] = json!({"group": [2]});
    let status = driver.go_on();
    assert_eq!(
        (&status["verification"]["stages"], &status["stages"][2]["state"]),
        (&json!([1, 2]), &json!("ready"))
    );
    let handoff = &driver.hand_off("push").unwrap()["status"]["handoff"];
    assert_eq!(
        (&handoff["branch"], &handoff["commit"]),
        (&json!("feature/limits-stages-1-2"), &status["stages"][1]["commit"])
    );
    driver.machine["focus"] = Value::Null;
    assert_eq!(driver.status()["verdict"], Value::Null);
    assert_eq!(stop(&driver.go_on()), AT_HANDOFF);
    let whole = driver.prepare_handoff(json!({"action": "pr"})).unwrap();
    assert!(!whole["body"].to_string().contains("outside okstra"), "{whole}");
}

#[test]
fn what_may_fail_on_the_base_holds_up_no_stage_and_no_group_and_must_pass_in_the_end() {
    let mut driver = Driver::approved(&[tested(1, json!({})), tested(2, json!({}))]);
    driver.failing = vec!["old test", "old lint"];
    driver.run(json!({"checks": ["make test", "old test"], "lints": ["make lint", "old lint"]}));
    driver.resolve("allow", None).unwrap();
    driver.forget_what_it_did();
    driver.machine["focus"] = json!({"group": [1]});
    assert_eq!(driver.go_on()["verdict"], "accepted");
    assert_eq!(driver.commands[4..], ["make test", "make lint", "prove 1"]);
    driver.machine["focus"] = Value::Null;
    let status = driver.go_on();
    assert_eq!([&status["stages"][1]["state"], &status["verdict"]], ["done", "rejected"]);
}

#[test]
fn from_final_verification_verifies_anew() {
    let (mut driver, _) = verified_with(review(&[]));
    assert_eq!(stop(&driver.run(json!({"from": "final-verification"}))), AT_HANDOFF);
    assert_eq!((driver.records("verification-ended").len(), driver.count("implement")), (2, 1));
}

#[test]
fn a_review_needs_no_plan_and_opens_no_hand_off() {
    let mut driver = Driver::pinned(&["a", "b"]).with_workshop();
    let head = with(driver.workshop().commit_on(&json!("commit-main"), &HONEST), json!({"name": "theirs"}));
    let branch = json!({"head": head, "fork": "commit-main"});
    driver.machine["focus"] = json!({"review": branch});
    assert_has(&driver.run(json!({"review": branch}))["next"], "--head theirs --base-ref commit-mai --check");
    driver.reply("review a", review(&[("N-0003", "unmet")]));
    assert_eq!(driver.run(json!({"review": branch, "checks": ["make test"]}))["verdict"], "rejected");
    driver.machine["focus"] = Value::Null;
    let status = &driver.waive("requirement", "N-0003").unwrap()["status"];
    assert_eq!((stop(status).as_str(), &status["verdict"]), (FINISHED, &json!("accepted")));
    assert_eq!(driver.hand_off("push").unwrap_err().code, "not-accepted");
    assert_eq!(
        (&driver.calls[..], &driver.commands[..]),
        (&["review a".into(), "review b".into()][..], &["make test".into()][..])
    );
    let status = driver.run(json!({}));
    assert_eq!((stop(&status).as_str(), &status["verdict"]), (AT_APPROVAL, &Value::Null));
}

/// Reviews a commit of its own, in which `a` finds N-0001 unmet and a defect.
fn review_of_a_faulty_branch(driver: &mut Driver, name: &'static str) -> Value {
    let head =
        with(driver.workshop().commit_on(&json!("commit-main"), &[("name", name)]), json!({"name": name}));
    let branch = json!({"head": head, "fork": "commit-main"});
    driver.machine["focus"] = json!({"review": branch});
    let defects = review_with_a_defect(evidence())["defects"].take();
    driver.reply("review a", with(review(&[("N-0001", "unmet")]), json!({"defects": defects})));
    driver.run(json!({"review": branch}))
}

#[test]
fn a_waiver_holds_for_the_reviewed_commit_or_for_the_tasks_own_work_and_for_no_other() {
    let (mut driver, _) = verified_with(review(&[("N-0001", "unmet")]));
    review_of_a_faulty_branch(&mut driver, "first");
    driver.waive("defect", "D-0001").unwrap();
    let waived = &driver.waive("requirement", "N-0001").unwrap()["status"];
    assert_eq!(waived["verdict"], "accepted");
    assert_eq!(waived["requirements"][0]["reasons"], json!(["It can wait", "a-analyser: See the limit"]));

    driver.machine["focus"] = Value::Null;
    assert_eq!(driver.status()["verdict"], "rejected");
    assert_eq!(driver.waive("requirement", "N-0001").unwrap()["status"]["verdict"], "accepted");

    let second = review_of_a_faulty_branch(&mut driver, "second");
    assert_eq!(
        (&second["requirements"][0]["verdict"], &second["verification"]["waivers"]),
        (&json!("unmet"), &json!([]))
    );
    assert!(!driver.last_instruction("review").contains("It counts twice"));
}

#[test]
fn a_defect_that_two_reviewers_word_alike_is_listed_once_and_a_waiver_of_the_wrong_kind_names_the_right_one()
{
    let (mut driver, faulty) = (Driver::of_one_stage(json!({})), review_with_a_defect(evidence()));
    driver.reply("review b", review(&[])).reply("review a", &faulty).reply("review b", &faulty);
    assert_eq!(driver.go_on()["verification"]["defects"].as_array().unwrap().len(), 1);
    assert!(driver.waive("requirement", "D-0001").unwrap_err().message.ends_with("give --defect."));
    assert!(driver.waive("defect", "N-0001").unwrap_err().message.ends_with("give --requirement."));
}

#[test]
fn a_fix_cycle_plans_only_the_bug_and_verifies_everything() {
    let (mut driver, first) = verified_with(review(&[]));
    let fix = json!({"fixCycle": true, "about": "It counts twice"});
    assert_eq!(driver.start(fix.clone()).unwrap_err().code, "not-finished");
    driver.hand_off("push").unwrap();
    driver.reply("plan", plan(&[tested(2, json!({"covers": ["N-1001", "N-1002"]}))]));
    assert_eq!(
        driver.run(fix.clone())["fixCycles"],
        json!([{"id": "FC-0001", "state": "open", "about": "It counts twice"}])
    );
    driver.select(1).unwrap();
    assert_eq!(stop(&driver.run(fix)), AT_APPROVAL);
    driver.approve(None).unwrap();
    let status = driver.go_on();
    let ids: Vec<_> = status["requirements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", it["id"], it["verdict"]))
        .collect();
    assert_eq!(ids.join(" ").replace('"', ""), "N-0001 met N-1001 met N-1002 met");
    assert_eq!(
        (&driver.records("stage-begun")[1]["start"]["commit"], &status["branch"]),
        (&first["head"], &first["branch"])
    );
    assert_has(driver.last_instruction("implement"), "> It counts twice");
    assert!(driver.commands.ends_with(&["prove 1".into(), "prove 2".into()]), "{:?}", driver.commands);
    let order = driver.prepare_handoff(json!({"action": "pr"})).unwrap();
    assert_eq!(order["title"], "It counts twice");
    assert_has(&order["body"], "| 1 of an earlier plan |");
    assert!(!order["body"].to_string().contains("outside okstra"), "{order}");
    assert_eq!(driver.hand_off("push").unwrap()["status"]["fixCycles"][0]["state"], "closed");
    assert_eq!(driver.problems(), [""; 0]);
}

//! What an audit finds, and when a finding stops being a failure.

use okstra_discussion::base::wit::Call;
use okstra_discussion::discussion::research::{invocations, recovery};
use okstra_discussion::project::audit;
use serde_json::{Value, json};

use super::driver::{Driver, assert_has};
use super::script::{evidence, review_with_a_defect};
use crate::disk::Disk;
use crate::verbs::parsed;
use crate::world::{TASK_FOLDER, agreeing, failing, framed, published};

fn audited(disk: &Disk, is_working: bool) -> Value {
    parsed(audit::of(disk, &disk.as_call(), is_working)).unwrap()
}

/// Each as its grade and its code. The driver's commands have no sandbox, which is left out.
fn found(audit: &Value) -> Vec<String> {
    let holders = [audit].into_iter().chain(audit["runs"].as_array().unwrap());
    let findings = holders.flat_map(|holder| holder["findings"].as_array().unwrap());
    let word = |value: &Value| value.as_str().unwrap().to_string();
    findings
        .filter(|it| it["code"] != "no-sandbox")
        .map(|it| word(&it["grade"]) + " " + &word(&it["code"]))
        .collect()
}

#[test]
fn a_failed_attempt_holds_a_discussion_up_until_the_user_has_chosen() {
    let disk = framed(&["a", "b"]);
    assert_eq!(found(&audited(&disk, false)), [""; 0]);
    disk.open_cycle().unwrap();
    disk.dispatch(failing(&["b"]));
    assert_eq!(found(&audited(&disk, false)), ["failure attempt-failed", "advisory cycle-unfinished"]);

    disk.settle().unwrap();
    let audit = audited(&disk, false);
    assert_eq!(
        (found(&audit), &audit["runs"][0]["ok"]),
        (vec!["failure attempt-failed".into()], &json!(false))
    );
    assert_has(&audit["runs"][0]["findings"][0]["message"], "Attempt 1 of b-analyser at `research` failed");
    assert_has(&audit["next"], "okstra discussion recover");

    recovery::recover(&disk, &disk.as_call(), "X-0001".into(), "retry".into()).unwrap();
    assert_eq!(disk.research(agreeing), "closed");
    let audit = audited(&disk, false);
    assert_eq!(found(&audit), ["advisory attempt-failed"]);
    assert_eq!((&audit["ok"], &audit["next"]), (&json!(true), &Value::Null));
}

#[test]
fn an_open_attempt_was_interrupted_only_if_no_command_is_at_work() {
    let disk = framed(&["a"]);
    disk.open_cycle().unwrap();
    invocations::begin(&disk, &disk.as_call(), disk.owed()[0]["id"].as_str().unwrap().into(), false).unwrap();
    assert_eq!(found(&audited(&disk, true)), [""; 0]);
    assert_eq!(found(&audited(&disk, false)), ["failure attempt-interrupted", "advisory cycle-unfinished"]);
    disk.research(agreeing);
    assert_eq!(found(&audited(&disk, false)), ["advisory attempt-interrupted"]);

    let task = Driver::before_planning(&["a"]);
    task.begin(&task.proceed().unwrap()["work"]["calls"][0]).unwrap();
    assert_eq!(found(&audited(&task.disk, true)), [""; 0]);
    let audit = audited(&task.disk, false);
    assert_eq!(found(&audit), ["failure attempt-interrupted", "advisory run-unfinished"]);
    assert_has(&audit["next"], "okstra run");
}

#[test]
fn each_unreadable_file_is_one_finding_and_hides_no_other() {
    let disk = framed(&["a", "b"]);
    disk.research(failing(&["b"]));
    let ledger = disk.files().into_keys().find(|path| path.ends_with("research-a-analyser.json")).unwrap();
    disk.put(&ledger, "{");
    disk.put(&format!("{TASK_FOLDER}discussion/records.jsonl"), "not a record\n");
    let audit = audited(&disk, false);
    assert_eq!(found(&audit), ["failure unreadable", "failure unreadable", "advisory attempt-failed"]);
    assert_has(&audit["findings"][1]["message"], &ledger);
}

#[test]
fn only_a_run_that_has_published_owes_a_report() {
    let disk = published();
    let audit = audited(&disk, false);
    assert_eq!(found(&audit), ["failure report-missing"]);
    assert_has(&audit["next"], "okstra report finalize");

    let of_no_run = Call { run: Some("nowhere.json".into()), ..disk.as_call() };
    assert_eq!(audit::of(&disk, &of_no_run, false).unwrap_err().code, "wrong-run");
}

#[test]
fn a_gate_is_a_failure_while_it_blocks_its_stage() {
    let mut task = Driver::of_one_stage(json!({}));
    task.insists_on(&[("part1.py", "new"), ("tests/test_part1.py", "other")]).go_on();
    let audit = audited(&task.disk, false);
    assert_eq!(found(&audit), ["advisory gate-failed", "advisory gate-failed", "failure gate-failed"]);
    assert_has(&audit["next"], "--stage 1 --choice retry");

    task.resolve("retry", None).unwrap();
    assert_eq!(task.go_on()["verdict"], "accepted");
    let audit = audited(&task.disk, false);
    assert_eq!(audit["ok"], true);
    assert_has(&audit, "Stage 1 failed the gate `proof-after`, and was finished later.");
}

#[test]
fn a_failed_call_a_failing_base_a_rejection_and_the_budget_each_hold_a_task_up() {
    let mut failed = Driver::before_planning(&["a"]);
    failed.fail("plan").go_on();
    assert_eq!(found(&audited(&failed.disk, false)), ["failure attempt-failed"]);

    let mut base = Driver::before_planning(&["a"]).with_workshop();
    base.failing.push("make test");
    base.run(json!({"checks": ["make test"]}));
    assert_eq!(found(&audited(&base.disk, false)), ["failure check-failed"]);

    let mut rejected = Driver::of_one_stage(json!({}));
    rejected.reply("review a", review_with_a_defect(evidence())).go_on();
    assert_eq!(found(&audited(&rejected.disk, false)), ["failure work-rejected"]);

    let mut spent = Driver::described(&["a"]);
    assert_eq!(spent.run(json!({"maxCalls": 1}))["waitsFor"], "budget");
    assert_eq!(found(&audited(&spent.disk, false)), ["failure blocked"]);
}

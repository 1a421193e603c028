//! The work that the gates ask for, step by step, with a host at which something goes wrong.

use okstra_discussion::lifecycle::building::gates::MOST_CHANGES;
use okstra_discussion::lifecycle::outcomes;
use serde_json::{Value, json};

use super::{and, blocked_at};
use crate::lifecycle::driver::{Driver, assert_has};
use crate::lifecycle::script::with;
use crate::lifecycle::workshop::{refusal, tested};

/// Builds the first stage up to the first work for which `is_meant` holds, or to its end, where the work is null.
fn until(driver: &mut Driver, is_meant: impl Fn(&Value) -> bool) -> Value {
    driver.machine["focus"] = json!({"stage": 1});
    for _ in 0..100 {
        let work = driver.proceed().unwrap()["work"].take();
        if work.is_null() || is_meant(&work) {
            return work;
        }
        driver.work(&work);
    }
    panic!("the stage never ends: {:?}", driver.commands)
}

fn until_a(driver: &mut Driver, kind: &str) -> Value {
    until(driver, |work| work["kind"] == kind)
}

fn report(driver: &Driver, work: &Value, outcome: Value) {
    let (work, outcome, machine) = (work.to_string(), outcome.to_string(), driver.machine.to_string());
    outcomes::record_work(&driver.disk, &driver.call(), work, outcome, machine).unwrap();
}

fn report_a_run(driver: &Driver, work: &Value, passed: bool) {
    let result = json!({
        "passed": passed, "ending": "exit status 1", "output": "No disk", "logPath": "run.log", "leftovers": [],
        "protection": "bubblewrap", "elapsedMs": 1,
    });
    report(driver, work, json!({"ran": with(work["command"].clone(), result)}));
}

fn worktree<'a>(driver: &'a mut Driver, name: &str) -> &'a mut Value {
    driver.machine["furtherWorktrees"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|it| it["name"] == name)
        .unwrap()
}

fn with_a_set_up(changes: Value) -> Driver {
    let mut driver = Driver::of_one_stage(changes);
    driver.start(json!({"setup": "make deps"})).unwrap();
    while let Some(work) = Some(driver.proceed().unwrap()["work"].take()).filter(|it| it["kind"] != "stages")
    {
        driver.work(&work);
    }
    driver.forget_what_it_did();
    driver
}

#[test]
fn a_worktree_without_its_branch_or_with_other_links_is_arranged_again() {
    let mut driver = Driver::of_one_stage(json!({}));
    until_a(&mut driver, "gate");
    for (name, key, value, work) in [
        ("s1", "branch", Value::Null, "stage-worktree"),
        ("s1", "linked", json!(["node_modules"]), "stage-worktree"),
        ("s1", "id", json!("made-anew"), "list-changes"),
        ("s1-gates", "tree", json!("tree-main"), "checkout"),
        ("s1-gates", "linked", json!(["node_modules"]), "checkout"),
    ] {
        let mut changed = driver.fork();
        worktree(&mut changed, name)[key] = value;
        assert_eq!(changed.proceed().unwrap()["work"]["kind"], work, "{name} {key}");
    }
}

#[test]
fn a_stage_with_too_many_changes_goes_back_before_a_snapshot_is_taken() {
    let mut driver = Driver::of_one_stage(json!({"files": ["made/"]}));
    let listing = until_a(&mut driver, "list-changes");
    for (count, work) in [(MOST_CHANGES, "snapshot"), (MOST_CHANGES + 1, "calls")] {
        let driver = driver.fork();
        let files = (0..count).map(|number| json!({"path": format!("made/{number}"), "change": "added"}));
        report(&driver, &listing, json!({"changes": Vec::from_iter(files)}));
        assert_eq!(driver.proceed().unwrap()["work"]["kind"], work);
    }
}

#[test]
fn the_set_up_runs_again_only_for_other_manifests() {
    let planned = with_a_set_up(json!({"files": ["part1.py", "limit.py", "setup.py"], "tests": ["tests/"]}));
    let with_a_changed_test = [("limit.py", "100"), ("tests/test_limit.py", "skip")];
    for (manifest, in_the_gates) in [
        ("", "make deps, prove 1, prove 1, make test, make lint, make test"),
        ("2", "make deps, prove 1, make deps, prove 1, make test, make lint, make test"),
    ] {
        let mut driver = planned.fork();
        driver.insists_on(&[and(&with_a_changed_test), vec![("setup.py", manifest)]].concat());
        until_a(&mut driver, "calls");
        assert_eq!(std::mem::take(&mut driver.commands), ["make deps"], "for the executor");
        until_a(&mut driver, "commit");
        assert_eq!(driver.commands.join(", "), in_the_gates);
    }
}

#[test]
fn a_set_up_that_fails_on_the_old_code_goes_straight_to_the_user_and_is_no_failing_proof() {
    let planned = with_a_set_up(json!({}));
    for (name, rounds) in [("s1", 0), ("s1-gates", 1)] {
        let mut driver = planned.fork();
        driver.insists_on(&[("part1.py", "new")]);
        let set_up = until(&mut driver, |work| work["kind"] == "gate" && work["worktree"] == name);
        report_a_run(&driver, &set_up, false);
        let failure = blocked_at(&mut driver, "checks");
        assert_has(&failure["reason"], "`make deps` fails as the set-up");
        assert_eq!([&failure["output"], &failure["logPath"]], ["No disk", "run.log"]);
        assert_eq!(driver.count("implement"), rounds);
    }
}

#[test]
fn a_set_up_that_fails_where_the_executor_has_worked_leaves_it_to_the_gates() {
    let mut driver = with_a_set_up(json!({}));
    until_a(&mut driver, "list-changes");
    worktree(&mut driver, "s1")["setup"] = Value::Null;
    let set_up = until_a(&mut driver, "gate");
    assert_eq!(set_up["worktree"], "s1");
    report_a_run(&driver, &set_up, false);
    assert_eq!(driver.go_on()["stages"][0]["state"], "done");
}

#[test]
fn a_proof_that_passes_too_early_names_its_log() {
    let mut driver = Driver::of_one_stage(json!({}));
    let proof = until_a(&mut driver, "gate");
    report_a_run(&driver, &proof, true);
    driver.proceed().unwrap();
    let failure = &driver.records("gate-failure")[0];
    assert_eq!([&failure["gate"], &failure["logPath"]], ["proof-before", "run.log"]);
}

#[test]
fn a_hook_that_refuses_the_files_gives_the_executor_its_rounds() {
    let mut driver = Driver::of_one_stage(json!({}));
    let mut refused = refusal(true);
    refused["refused"]["logPath"] = "hook.log".into();
    driver.workshop().outcomes.extend(vec![refused; 3]);
    let failure = blocked_at(&mut driver, "commit");
    assert_has(&failure["reason"], "The pre-commit hook refused");
    assert_eq!([&failure["output"], &failure["logPath"]], ["The hook objects", "hook.log"]);
    assert_eq!(driver.count("implement"), 3);

    driver.resolve("retry", Some("Run the formatter")).unwrap();
    assert_eq!(until_a(&mut driver, "commit")["message"], "Part 1\n\nRequirements: N-0001");
}

#[test]
fn a_hook_that_never_lets_the_files_be_goes_to_the_user() {
    let mut restless = Driver::of_one_stage(json!({}));
    let first = until_a(&mut restless, "commit");

    // This one changes what is committed, and leaves the worktree as it was.
    let unseen = restless.fork();
    report(&unseen, &first, json!({"committed": {"commit": "other", "tree": "other"}}));

    // This one writes the date into the files, and refuses the commit so that it can be made again.
    for date in ["Monday", "Tuesday", "Friday"] {
        let commit = until_a(&mut restless, "commit");
        restless.workshop().hook = vec![("part1.py", date), ("tests/test_part1.py", date)];
        restless.workshop().outcomes.push_back(refusal(true));
        restless.work(&commit);
    }
    for (mut driver, commits) in [(unseen, 1), (restless, 3)] {
        assert_has(&blocked_at(&mut driver, "commit")["reason"], "each time");
        assert_eq!((driver.records("commit").len(), driver.count("implement")), (commits, 1));
    }
}

#[test]
fn a_conflict_between_the_stages_that_another_needs_is_named() {
    let third = tested(3, json!({"dependsOn": [1, 2]}));
    let mut driver = Driver::approved(&[tested(1, json!({})), tested(2, json!({})), third]);
    for stage in [1, 2] {
        driver.machine["focus"] = json!({"stage": stage});
        driver.go_on();
    }
    driver.machine["focus"] = Value::Null;
    driver.workshop().outcomes.push_back(json!({"conflicts": ["notes.md"]}));
    assert_eq!(driver.go_on()["failedMerge"]["conflicts"], json!(["notes.md"]));
}

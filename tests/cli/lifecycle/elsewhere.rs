//! A task as the other commands see it.

use serde_json::{Value, json};

use crate::planners::{LOG, TASK_FOLDER};
use crate::support::{Shop, assert_has, column};

#[test]
fn status_runs_usage_and_the_manager_show_the_task() {
    let shop = Shop::planned();
    let row = shop.ok("status")["tasks"][0].take();
    assert_eq!((&row["name"], &row["attention"]), (&json!("limits-api"), &json!("waits-for-user")));
    let runs = shop.ok("runs")["runs"].take();
    let own = runs.as_array().unwrap().iter().filter(|run| run["taskKey"] == "shop:main:limits-api");
    assert_eq!(column(&own.cloned().collect(), "status"), json!(["completed", "completed", "completed"]));
    assert_eq!(shop.ok("usage-report limits-api")["total"]["attempts"], 5);
    assert_eq!(shop.ok("usage-report")["total"]["attempts"], 6);
    let planning = format!("{TASK_FOLDER}/runs/implementation-planning/manifests/run-manifest-001.json");
    assert_eq!(
        shop.ok(&format!("usage-report limits-api --run-manifest {planning}"))["total"]["attempts"],
        3
    );

    shop.ok("manager task create q3");
    shop.ok("manager task add q3 --child limits-api");
    let child = || shop.ok("manager task sync q3")["children"][0].take();
    assert_eq!(
        (&child()["state"], &child()["workflow"]["awaitingApproval"]),
        (&json!("in-progress"), &json!(true))
    );
    let approved = shop.ok("plan approve limits-api");
    assert_eq!(child()["state"], "planned");
    let manifest: Value =
        serde_json::from_str(&shop.read(&format!("{TASK_FOLDER}/task-manifest.json"))).unwrap();
    assert_eq!(manifest["workflow"], approved["workflow"]);
    assert_has(
        shop.ok("manager task launch q3 --child limits-api")["next"].as_str().unwrap(),
        &["okstra run "],
    );
}

#[test]
fn verify_check_and_replay_find_a_plan_that_was_changed_after_its_approval() {
    let shop = Shop::planned();
    let approved = shop.ok("plan approve limits-api");
    assert_eq!(shop.ok(&format!("replay {LOG}"))["status"]["workflow"], approved["workflow"]);
    assert_has(&shop.run("discussion check").exits(0).stdout, &["Checked the log of 1 task: 0 failed."]);
    shop.write(LOG, shop.read(LOG).replace("sh tests/test_1.py", "sh other.py"));
    for line in ["discussion verify limits-api", "discussion check", &format!("replay {LOG}")] {
        assert_has(&shop.run(line).exits(1).stdout, &["AP-0001 approves another plan"]);
    }
    assert_eq!(shop.ok("task status limits-api")["waitsFor"], "approval");
}

#[test]
fn two_branches_that_both_went_on_are_repaired_after_their_merge() {
    let shop = Shop::planned();
    shop.commit();
    shop.git("checkout -q -b other");
    shop.ok("plan reject limits-api --text 'Smaller, please'");
    shop.ok("run limits-api");
    shop.commit();
    shop.git("checkout -q main");
    shop.ok("plan approve limits-api");
    shop.commit();
    assert!(!shop.program("git").args(["merge", "-q", "other"]).output().unwrap().status.success());
    assert_has(
        &shop.run("task status limits-api").exits(3).stderr,
        &["okstra discussion repair shop:main:limits-api"],
    );

    assert_has(&shop.run("discussion repair limits-api").exits(0).stdout, &["Smaller, please"]);
    let manifest =
        shop.read(&format!("{TASK_FOLDER}/runs/implementation-planning/manifests/run-manifest-001.json"));
    assert_has(&manifest, &["\"approved\": false"]);
    let status = shop.ok("run limits-api");
    assert_eq!((&status["waitsFor"], &status["calls"]), (&json!("approval"), &json!(11)));
    shop.run("discussion check").exits(0);
}

#[test]
fn a_task_can_be_renamed_and_discarded() {
    let shop = Shop::planned();
    shop.ok("discussion rename limits-api --name gateway");
    assert_eq!(shop.ok("run gateway")["next"], "okstra plan approve shop:main:gateway");
    shop.ok("discussion discard gateway");
    assert_eq!(shop.refused("run gateway"), "discarded");
    assert_eq!(shop.ok("status")["discarded"], 1);
}

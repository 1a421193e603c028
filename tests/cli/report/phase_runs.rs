//! `report finalize` and `validate-run` for the runs of a task's phases.

use serde_json::{Value, json};

use crate::builders::{gives_up, honest_work, part, unmet};
use crate::planners::{LOG, TASK_FOLDER};
use crate::support::{Shop, assert_has, column};

fn codes(validation: &Value) -> Value {
    json!([column(&validation["failures"], "code"), column(&validation["advisories"], "code")])
}

fn in_run(phase: &str, sequence: u32) -> String {
    format!("limits-api --run-manifest {TASK_FOLDER}/runs/{phase}/manifests/run-manifest-{sequence:03}.json")
}

fn stored(shop: &Shop, finalized: &Value) -> Value {
    serde_json::from_str(&shop.read(finalized["dataPath"].as_str().unwrap())).unwrap()
}

/// As `okstra runs` lists the one run of this phase.
fn listed_status(shop: &Shop, phase: &str) -> Value {
    let runs = shop.ok("runs")["runs"].take();
    runs.as_array().unwrap().iter().find(|run| run["taskType"] == phase).unwrap()["status"].clone()
}

#[test]
fn every_run_from_discovery_to_the_hand_off_is_finalized_with_its_own_records_and_passes() {
    let shop = Shop::approved(&[part(1, &[]), part(2, &[])]);
    shop.ok("run limits-api --jobs 2");
    let runs = shop.ok("task handoff limits-api --action keep")["runs"].take();
    let pinned = shop.ok("discussion revision-show limits")["revisionId"].take();
    let mut seen = Vec::new();
    let results = ["DV-", "OP-", "PL-", "SD-", "SD-", "VE-", "HO-"];
    assert_eq!(runs.as_array().unwrap().len(), results.len(), "{runs}");
    for (run, result) in runs.as_array().unwrap().iter().zip(results) {
        let named = format!("limits-api --run-manifest {}", run["runManifest"].as_str().unwrap());
        assert_eq!(codes(&shop.ok(&format!("validate-run {named}"))), json!([[], []]), "{run}");
        let finalized = shop.ok(&format!("report finalize {named}"));
        assert_eq!(
            (&finalized["taskType"], &finalized["discussion"]["revisionId"]),
            (&run["taskType"], &pinned)
        );
        assert_has(&shop.read(finalized["htmlPath"].as_str().unwrap()), &["Add part 2"]);
        assert_eq!(codes(&shop.ok(&format!("validate-run {named}"))), json!([[], []]), "{run}");

        let records: Vec<String> =
            serde_json::from_value(stored(&shop, &finalized)["records"].take()).unwrap();
        assert_eq!(records.iter().filter(|id| id.starts_with(result)).count(), 1, "{run}: {records:?}");
        assert!(records.iter().all(|id| !seen.contains(id)), "{run}: {records:?}");
        seen.extend(records);
    }
    assert_eq!(shop.ok("report finalize limits-api")["taskType"], "release-handoff");
    assert!(!shop.git("status --porcelain --untracked-files=all").contains(".html"));
}

#[test]
fn a_blocked_run_is_not_marked_completed_and_its_report_goes_stale_when_it_goes_on() {
    let shop = Shop::approved(&[part(1, &[])]);
    shop.executes(1, &[&gives_up("The gateway is missing"), &honest_work()]);
    shop.ok("run limits-api");
    let finalized = shop.ok("report finalize limits-api");
    assert_eq!((&finalized["taskType"], &finalized["state"]), (&json!("implementation"), &json!("blocked")));
    assert_eq!(codes(&shop.ok("validate-run limits-api")), json!([[], ["run-unfinished"]]));
    assert_ne!(listed_status(&shop, "implementation"), "completed");

    shop.ok("task resolve limits-api --choice retry");
    shop.one_reviews("a", None, &[unmet("N-0003", "Internal callers are counted too")]);
    shop.ok("run limits-api");
    assert_has(
        &shop.run("validate-run limits-api").exits(0).stdout,
        &["(work-rejected)", "okstra task report"],
    );
    let stale = shop.ok(&format!("validate-run {}", in_run("implementation", 1)));
    assert_eq!(codes(&stale), json!([[], ["report-stale"]]));
    shop.ok(stale["advisories"][0]["next"].as_str().unwrap().trim_start_matches("okstra "));
    assert_eq!(codes(&shop.ok(&format!("validate-run {}", in_run("implementation", 1)))), json!([[], []]));
}

#[test]
fn a_damaged_report_and_an_edited_log_fail_the_run() {
    let shop = Shop::accepted(&[part(1, &[])]);
    let finalized = shop.ok("report finalize limits-api");
    let (path, sound) = (finalized["dataPath"].as_str().unwrap(), stored(&shop, &finalized));
    let failures = || column(&shop.run("validate-run limits-api --json").exits(1).json()["failures"], "code");
    let of_planning =
        stored(&shop, &shop.ok(&format!("report finalize {}", in_run("implementation-planning", 1))));
    for damaged in ["{\"format\": 1".into(), of_planning.to_string()] {
        shop.write(path, damaged);
        assert_eq!(failures(), json!(["report-invalid"]));
    }
    assert_eq!(listed_status(&shop, "final-verification"), "failed");
    assert_eq!(stored(&shop, &shop.ok("report finalize limits-api")), sound);
    shop.ok("validate-run limits-api");
    assert_eq!(listed_status(&shop, "final-verification"), "completed");

    shop.write(LOG, shop.read(LOG).replace("sh tests/test_1.sh", "true"));
    assert_eq!(failures()[0], "records-invalid");
    assert_eq!(shop.refused(&format!("report finalize {}", in_run("implementation", 9))), "wrong-run");
}

#[test]
fn a_project_without_a_discussion_need_not_name_its_only_task() {
    let shop = Shop::new();
    shop.planner("a", &[]);
    shop.ok("run --about 'Limit the requests' --worker a");
    let finalized = shop.ok("report finalize");
    assert_eq!(
        (&finalized["taskType"], &finalized["discussion"]),
        (&json!("requirements-discovery"), &Value::Null)
    );
    assert_eq!(shop.ok("validate-run")["ok"], true);
}

//! Which run the work is recorded under, and how a run ends.

use serde_json::{Value, json};

use crate::support::{Shop, column};

const FIRST_RUN: &str = ".okstra/tasks/main/limits/runs/discussion/manifests/run-manifest-001.json";

/// A complete draft with an input that the first run's cycle has not seen.
fn ready_for_a_second_cycle() -> Shop {
    let shop = Shop::drafted();
    shop.ok("discussion add-material limits --kind evidence --text 'Clients retry at once'");
    shop
}

fn statuses(shop: &Shop) -> Value {
    column(&shop.ok("runs shop:main:limits")["runs"], "status")
}

#[test]
fn research_goes_on_under_the_continuation_that_it_prepares() {
    let shop = ready_for_a_second_cycle();
    assert_eq!(
        shop.ok(&format!("discussion research limits --run-manifest {FIRST_RUN}"))["action"],
        "closed"
    );

    let second_run = FIRST_RUN.replace("001", "002");
    assert_eq!(column(&shop.ok("discussion draft limits")["cycles"], "run"), json!([FIRST_RUN, second_run]));
    let ledgers = shop.files(".okstra/tasks/main/limits/runs/discussion/worker-results").into_values();
    let runs =
        ledgers.map(|ledger| serde_json::from_slice::<Value>(&ledger).unwrap()["attempts"][0]["run"].take());
    assert_eq!(runs.collect::<Vec<_>>(), [FIRST_RUN, &second_run]);
}

#[test]
fn a_confirmation_ends_its_run_and_the_earlier_runs_of_its_discussion() {
    let shop = ready_for_a_second_cycle();
    shop.ok("discussion research limits");
    shop.ok("prepare other --task-type discussion --discussion-start 'Something else' --worker a");
    assert_eq!(statuses(&shop), json!(["running", "running"]));

    let revision = shop.publish();
    assert_eq!(statuses(&shop), json!(["completed", "completed"]));
    assert_eq!(column(&shop.ok("runs shop:main:other")["runs"], "status"), json!(["running"]));
    let report = shop.read(".okstra/tasks/main/limits/runs/discussion/reports/final-report-002.data.json");
    assert_eq!(report.parse::<Value>().unwrap()["discussion"]["contentDigest"], revision["contentDigest"]);
}

#[test]
fn a_confirmation_that_is_resent_after_a_reopening_ends_no_run() {
    let shop = Shop::drafted();
    let confirmation = shop.confirmation();
    shop.ok(&confirmation);
    shop.ok("discussion reopen limits --reason 'Too slow'");
    shop.ok("prepare limits --task-type discussion --discussion-start limits");

    assert_eq!(shop.ok(&confirmation)["created"], false);
    assert_eq!(statuses(&shop), json!(["running", "completed"]));
}

#[test]
fn a_usage_report_of_one_run_counts_only_its_attempts() {
    let shop = ready_for_a_second_cycle();
    shop.ok("discussion research limits");
    assert_eq!(shop.ok("usage-report")["total"]["attempts"], 2);
    assert_eq!(shop.ok(&format!("usage-report --run-manifest {FIRST_RUN}"))["total"]["attempts"], 1);
}

#[test]
fn the_rows_of_a_project_that_was_moved_are_marked_and_nothing_fails() {
    let mut shop = Shop::drafted();
    let usage = shop.ok("usage-report");
    assert_eq!(column(&shop.ok("runs")["runs"], "projectGone"), json!([false]));
    let old_root = shop.root.clone();
    shop.root = old_root.with_file_name("moved");
    std::fs::rename(&old_root, &shop.root).unwrap();
    assert_eq!(shop.ok("usage-report"), usage);

    let take_its_place: [fn(&std::path::Path) -> std::io::Result<()>; 3] = [
        |_| Ok(()),
        |path| std::fs::write(path, "a file"),
        |path| std::fs::remove_file(path).and_then(|()| std::fs::create_dir(path)),
    ];
    for change in take_its_place {
        change(&old_root).unwrap();
        assert_eq!(column(&shop.ok("runs")["runs"], "projectGone"), json!([true]));
        let text = shop.run("runs").exits(0).stdout;
        assert!(text.contains("/shop  (gone)\n") && !text.contains("Next:"), "{text}");
    }

    shop.publish();
    assert_eq!(column(&shop.ok("runs")["runs"], "projectGone"), json!([false, true]));
    assert!(shop.run("runs").stdout.trim_end().ends_with("/moved"));
}

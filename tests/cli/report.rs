//! `discussion report`, `report finalize` and `validate-run`. How the page looks is tested in `tests/browser/`.

mod gfm;
mod markdown;
mod phase_runs;
mod task;

use serde_json::{Value, json};

use crate::support::{REVISION_1, Shop, assert_has, column, finding, prints};

const PAGE: &str = ".okstra/tasks/main/limits/discussion/report.html";
const DATA: &str = ".okstra/tasks/main/limits/runs/discussion/reports/final-report-001.data.json";

/// A complete draft, in a second run that has a report writer.
fn with_writer(command: &str) -> Shop {
    let shop = Shop::drafted();
    shop.worker("w", &[("report", command.into())]);
    shop.ok("prepare limits --task-type discussion --discussion-start shop:main:limits --report-writer w");
    shop
}

/// The codes of the failures and of the advisories.
#[track_caller]
fn findings(shop: &Shop, task: &str, status: i32) -> Value {
    let run = shop.run(&format!("validate-run {task} --json")).exits(status).json();
    json!([column(&run["failures"], "code"), column(&run["advisories"], "code")])
}

fn row_states(shop: &Shop) -> Value {
    column(&shop.ok("runs")["runs"], "status")
}

/// DS-33.
#[test]
fn the_block_is_a_reference_that_the_writer_cannot_author() {
    let forged = json!({"discussion": {"outcome": "revision", "revisionId": "forged"}});
    let shop = with_writer(&prints(&forged));
    let published = shop.publish();
    let report = shop.ok("report finalize limits");
    let block = json!({"outcome": "revision", "revisionId": published["revisionId"], "contentDigest": published["contentDigest"]});
    assert_eq!(report["discussion"], block);

    let stored = shop.read(report["dataPath"].as_str().unwrap());
    let data: Value = serde_json::from_str(&stored).unwrap();
    assert_eq!((&data["discussion"], &data["narrative"]["text"]), (&block, &forged.to_string().into()));
    assert!(!stored.contains("Allow 100 requests"));
    assert_has(
        &shop.read(report["htmlPath"].as_str().unwrap()),
        &["Narrative", "forged", "Allow 100 requests"],
    );
    assert_eq!(findings(&shop, "limits", 0), json!([[], []]));

    assert_eq!(shop.ok("report finalize limits"), report);
    assert_eq!((shop.read(report["dataPath"].as_str().unwrap()), shop.calls("w").len()), (stored, 1));
}

/// DS-33.
#[test]
fn a_changed_revision_is_refused_by_assembly_and_reported_by_validation() {
    let shop = Shop::drafted();
    shop.publish();
    shop.ok("report finalize limits");
    let data = shop.read(DATA);
    shop.write(REVISION_1, shop.read(REVISION_1).replace("100", "999"));
    for line in ["report finalize limits", "discussion report limits"] {
        assert_has(&shop.run(line).exits(3).stderr, &["revision-001.json was changed"]);
    }
    assert_eq!(shop.read(DATA), data);
    assert_eq!(findings(&shop, "limits", 0), json!([[], ["revision-mismatch"]]));
}

/// DS-33.
#[test]
fn no_writer_is_paid_for_a_report_that_will_be_refused() {
    let shop = with_writer("echo Words");
    shop.publish();
    shop.write(REVISION_1, "{}");
    shop.run("report finalize limits").exits(3);
    assert!(shop.calls("w").is_empty());
}

/// DS-33.
#[test]
fn an_edited_block_is_found() {
    let shop = Shop::drafted();
    shop.publish();
    shop.ok("report finalize limits");
    let data = shop.read(DATA);
    shop.write(DATA, data.replace("sha256:", "sha256:0"));
    assert_eq!(findings(&shop, "limits", 0), json!([[], ["revision-mismatch"]]));
    for edited in [data.replace("\"outcome\"", "\"direction\": \"x\", \"outcome\""), "{".into()] {
        shop.write(DATA, edited);
        assert_eq!(findings(&shop, "limits", 1), json!([["report-invalid"], []]));
    }
}

/// DS-34.
#[test]
fn finalizing_a_draft_publishes_nothing() {
    let shop = Shop::drafted();
    let status = shop.ok("discussion status limits");
    let report = shop.ok("report finalize limits");
    assert_eq!(report["discussion"], json!({"outcome": "draft", "draftVersion": status["draftVersion"]}));
    assert_eq!(shop.ok("discussion status limits"), status);
    assert_eq!(shop.ok("discussion revisions limits")["revisions"], json!([]));
    assert_has(&shop.read(report["htmlPath"].as_str().unwrap()), &["This is a draft"]);

    shop.publish();
    assert_eq!(findings(&shop, "limits", 0), json!([[], []]));
    shop.ok("discussion reopen limits --reason 'Too slow'");
    assert_eq!(findings(&shop, "limits", 0), json!([[], ["report-stale"]]));
    assert_eq!(shop.ok("report finalize limits")["discussion"]["outcome"], "draft");
    shop.ok("discussion report limits");
    assert_has(&shop.read(PAGE), &["This is a draft", "Revision 1 was reopened", "Too slow"]);
}

/// DS-33.
#[test]
fn the_report_is_whole_when_its_writer_fails() {
    let shop = with_writer("exit 1");
    shop.publish();
    let ran = shop.run("report finalize limits --json").exits(0);
    assert_has(&ran.stderr, &["no narrative"]);
    assert_has(
        &shop.read(ran.json()["htmlPath"].as_str().unwrap()),
        &["A token bucket", "Allow 100 requests"],
    );
    assert_eq!(findings(&shop, "limits", 0), json!([[], ["narrative-missing"]]));
}

#[test]
fn a_narrative_is_shown_only_for_the_records_that_it_was_written_about() {
    let shop = with_writer("echo An old story");
    shop.ok("report finalize limits");
    let page = || shop.run("discussion report limits --output -").exits(0).stdout;
    assert_has(&page(), &["An old story"]);
    shop.ok("discussion decide limits --text 'Count by key'");
    assert!(!page().contains("An old story"));
}

/// Scenario 11.
#[test]
fn a_detailed_plan_in_a_result_or_the_narrative_is_an_advisory() {
    let plan = "1. Create src/bucket.py\n2. Edit allow() to call it\n3. Add tests";
    let shop = Shop::new();
    shop.worker("a", &[("research", prints(&json!({"findings": [], "direction": plan})))]);
    shop.worker("b", &[("research", prints(&json!({"findings": [finding("It is a constant", plan)]})))]);
    shop.worker("w", &[("report", format!("echo '{plan}'"))]);
    shop.ok("prepare limits --task-type discussion --discussion-start Limit --worker a --worker b --report-writer w");
    shop.ok("discussion confirm-subject limits --subject Limits --question Which");
    shop.ok("discussion research limits");
    shop.ok("report finalize limits");
    assert_eq!(findings(&shop, "limits", 0), json!([[], ["implementation-plan", "implementation-plan"]]));
    assert_has(&shop.run("validate-run").stdout, &["research reply of a-analyser", "report reply of w-"]);
}

#[test]
fn validation_settles_the_row_of_its_run() {
    let shop = Shop::drafted();
    assert_eq!(row_states(&shop), json!(["running"]));
    assert_eq!(findings(&shop, "limits", 1), json!([["report-missing"], []]));
    assert_eq!(row_states(&shop), json!(["failed"]));
    shop.ok("report finalize limits");
    shop.ok("validate-run limits");
    assert_eq!(row_states(&shop), json!(["completed"]));
}

/// DS-37.
#[test]
fn a_follow_up_run_is_validated_by_its_pin_and_its_plan() {
    let shop = Shop::linked();
    shop.ok("prepare limits-api --task-type implementation-planning --task-brief .okstra/briefs/main/limits-api.md");
    assert_eq!(findings(&shop, "limits-api", 0), json!([[], []]));
    shop.lower_the_limit();
    shop.write("plan.md", "The plan");
    let added = shop.ok("plan add limits-api --file plan.md");
    shop.write(added["planPath"].as_str().unwrap(), "Another plan");
    assert_eq!(findings(&shop, "limits-api", 1), json!([["plan-changed"], ["pin-not-current"]]));
    shop.write(REVISION_1, "{}");
    assert_eq!(findings(&shop, "limits-api", 1), json!([["pin-mismatch", "plan-changed"], []]));
}

#[test]
fn the_page_is_the_same_wherever_it_is_written_and_git_ignores_it() {
    let shop = Shop::linked();
    shop.commit();
    assert_eq!(shop.ok("discussion report")["path"], PAGE);
    assert_eq!(shop.git("status --porcelain"), "");
    assert_eq!(shop.ok("discussion report --output out/limits.html")["path"], "out/limits.html");
    assert_eq!(shop.read("out/limits.html"), shop.read(PAGE));
    assert_has(&shop.read(PAGE), &["src/limit.py:1", "by a command"]);

    shop.ok("discussion export limits --format madr");
    shop.ok("discussion report");
    assert_has(&shop.read(PAGE), &["The whole revision", "The madr export", "Exported"]);
}

#[test]
fn stdout_gets_the_page_or_the_json_and_never_both() {
    let shop = Shop::linked();
    shop.ok("discussion report");
    assert_eq!(shop.run("discussion report --format html --output -").exits(0).stdout, shop.read(PAGE));
    assert_eq!(shop.run("discussion report --output - --json").exits(2).json()["error"]["code"], "usage");
    assert!(!shop.root.join("-").exists());
}

#[test]
fn a_page_needs_neither_a_subject_nor_an_intact_earlier_revision() {
    let shop = Shop::new();
    shop.ok("prepare limits --task-type discussion --discussion-start Limit --worker scout");
    shop.ok("discussion report");
    assert_has(&shop.read(PAGE), &["This is a draft", "The subject is not confirmed."]);

    let shop = Shop::linked();
    shop.lower_the_limit();
    shop.write(REVISION_1, "{}");
    shop.ok("discussion report");
    assert_has(&shop.read(PAGE), &["Allow 60 requests", "the changes are unknown", "was changed after"]);
}

#[test]
fn discuss_ends_with_the_report_or_with_a_warning() {
    let publish = |shop: &Shop| {
        (0..12).find_map(|_| {
            shop.run_with("discuss", "\n").exits(0);
            let waits = shop.run("discuss").stdout.contains("Type confirm");
            waits.then(|| shop.run_with("discuss", "confirm\n").exits(0))
        })
    };
    let shop = Shop::drafted();
    assert_has(&publish(&shop).unwrap().stdout, &[PAGE]);
    assert_has(&shop.read(PAGE), &["at the prompt in the terminal", "limits-api.md"]);
    assert_eq!(row_states(&shop), json!(["completed"]));

    std::fs::remove_file(shop.root.join(PAGE)).unwrap();
    shop.write(&format!("{PAGE}/in-the-way"), "");
    assert_has(&shop.run("discuss").exits(0).stderr, &["warning: The report was not written."]);
}

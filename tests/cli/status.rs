//! `okstra status`.

use serde_json::{Value, json};

use crate::support::*;

fn begin(shop: &Shop, task: &str) {
    shop.ok(&format!("prepare {task} --task-type discussion --discussion-start 'An idea' --worker scout"));
}

fn rows(shop: &Shop) -> Vec<String> {
    let word = |row: &Value, key: &str| row[key].as_str().unwrap().to_string();
    let row = |row: &Value| format!("{} {}", word(row, "name"), word(row, "attention"));
    shop.ok("status")["tasks"].as_array().unwrap().iter().map(row).collect()
}

fn row(shop: &Shop, name: &str) -> Value {
    shop.ok("status")["tasks"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone()
}

/// Runs the command that a task's row names.
#[track_caller]
fn go_on(shop: &Shop, name: &str) -> String {
    let next = row(shop, name)["next"].as_str().unwrap().replacen("okstra ", "", 1);
    shop.run(&next).exits(0).stdout
}

#[test]
fn a_project_without_tasks_says_how_to_begin_and_gets_no_store() {
    let shop = Shop::new();
    assert_eq!(shop.ok("status")["tasks"], json!([]));
    assert_has(&shop.run("status").stdout, &["no task yet", "Next: okstra discuss"]);
    assert!(!shop.root.join(".okstra").exists());
}

#[test]
fn what_waits_for_the_user_comes_first_and_a_damaged_task_is_a_row() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    shop.ok("discussion apply limits --follow-up docs --choice adopt");
    for task in ["asked", "broken", "begun"] {
        begin(&shop, task);
        shop.ok(&format!(
            "discussion confirm-subject {task} --subject 'Caching\u{1b}[2J\nSettled' --question Why"
        ));
    }
    shop.ok("discussion ask asked --text 'For how long?'");
    let log = ".okstra/tasks/main/broken/discussion/records.jsonl";
    shop.write(log, format!("<<<<<<< HEAD\n{}", shop.read(log)));

    let expected = [
        "asked waits-for-user",
        "limits-api waits-for-user",
        "broken damaged",
        "begun under-way",
        "limits-docs under-way",
        "limits settled",
    ];
    assert_eq!(rows(&shop), expected);
    assert_eq!(row(&shop, "asked")["taskKey"], "shop:main:asked");
    assert_eq!(row(&shop, "broken")["next"], "okstra discussion repair shop:main:broken");
    let page = shop.run("status").exits(0).stdout;
    assert!(page.starts_with("Waiting for you\n  asked  Caching\\u{1b}[2J Settled\n"), "{page}");
    assert_has(&page, &["A question is open: For how long?", "A newer revision of limits affects it", log]);
    assert_has(&go_on(&shop, "asked"), &["For how long?"]);
    assert_has(&go_on(&shop, "limits-api"), &["--choice adopt"]);
}

#[test]
fn the_rows_commands_lead_from_a_revision_to_a_retired_follow_up() {
    let shop = Shop::drafted();
    assert_eq!(row(&shop, "limits")["summary"], "The draft waits for your confirmation.");
    shop.publish();
    go_on(&shop, "limits");
    go_on(&shop, "limits");
    assert_eq!(rows(&shop), ["limits-api under-way", "limits-docs under-way", "limits settled"]);
    shop.write("PLAN.md", "Meet N-0001.");
    assert_eq!(row(&shop, "limits-api")["next"], "okstra run shop:main:limits-api");
    shop.ok("prepare limits-api --task-type requirements-discovery --task-brief .okstra/briefs/main/limits-api.md");
    for phase in ["in-progress", "in-progress", "planned"] {
        assert_eq!(row(&shop, "limits-api")["phase"], phase);
        go_on(&shop, "limits-api");
    }
    assert_eq!(rows(&shop), ["limits-docs under-way", "limits settled", "limits-api settled"]);
}

#[test]
fn a_stale_brief_in_another_project_is_shown_where_its_discussion_is() {
    let shop = Shop::linked();
    shop.write("../other/README.md", "Other");
    shop.ok(
        "discussion follow-up-brief limits --follow-up api --target gateway --target-project-root ../other",
    );
    assert_eq!(row(&shop, "limits")["attention"], "settled");
    shop.lower_the_limit();
    assert_eq!(row(&shop, "limits")["attention"], "waits-for-user");
    let there = shop.ok("status --project-root ../other");
    assert_eq!(column(&there["tasks"], "kind"), json!(["follow-up"]));
}

#[test]
fn work_that_had_no_discussion_is_no_follow_up() {
    let shop = Shop::ready_to_run();
    shop.ok("run limits-api --no-checks");
    shop.ok("run cap --about 'Cap the requests' --no-checks");
    assert_has(&shop.run("status").stdout, &["  cap  Cap the requests", "  limits-api (follow-up)  "]);
    assert_eq!(shop.ok("status")["tasks"][0]["kind"], "standalone");
}

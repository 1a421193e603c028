//! `manager task`: discussions and follow-ups, followed by reference.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{RECORDS, Shop, assert_has, column};

const BRIEF: &str = ".okstra/briefs/main/limits-api.md";

fn follow(shop: &Shop, children: &[&str]) {
    shop.ok("manager task create q3");
    for child in children {
        shop.ok(&format!("manager task add q3 --child {child}"));
    }
}

fn sync(shop: &Shop) -> Value {
    shop.ok("manager task sync q3")
}

fn states(shop: &Shop) -> Value {
    column(&sync(shop)["children"], "state")
}

fn state_file(shop: &Shop) -> PathBuf {
    let mut files = fs::read_dir(shop.home.join("managers")).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().unwrap() == "json").unwrap()
}

/// DS-48, scenario 10.
#[test]
fn a_discussion_is_synced_by_reference_and_never_counts_as_done() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    let before = shop.files("");
    follow(&shop, &["limits", "limits-api"]);
    let synced = sync(&shop);
    shop.ok("manager task launch q3 --child limits-api");
    assert_eq!(shop.files(""), before);

    let discussion = &synced["children"][0]["discussion"];
    assert_eq!(discussion["state"], "completed");
    assert_eq!(column(&discussion["revisions"], "changeReason"), json!([null, "The database is too slow"]));
    assert_eq!(column(&discussion["links"], "state"), json!(["needs-impact-review", "needs-impact-review"]));
    let summary = &shop.ok("manager task status q3")["summary"];
    assert_eq!([&summary["discussion"], &summary["done"], &summary["notStarted"]], [1, 0, 1]);
    let stored = fs::read_to_string(state_file(&shop)).unwrap();
    assert!(!stored.contains("requests a minute") && !stored.contains("token bucket"), "{stored}");
}

/// DS-48.
#[test]
fn status_shows_the_last_sync_and_its_time() {
    let shop = Shop::drafted();
    follow(&shop, &["limits"]);
    assert_has(&shop.run("manager task status q3").stdout, &["never synced", "unknown"]);
    shop.ok("discussion ask limits --text 'For each key?'");
    let synced = sync(&shop);
    shop.ok("discussion answer limits --question Q-0001 --text Yes");
    assert_eq!(shop.ok("manager task status Q3"), synced);
    let shown = shop.run("manager task status q3").stdout;
    assert_has(&shown, &[synced["syncedAt"].as_str().unwrap(), "Q-0001 waits for user: For each key?"]);
}

/// DS-49.
#[test]
fn what_cannot_be_read_is_unknown_and_not_its_last_value() {
    let shop = Shop::linked();
    follow(&shop, &["limits", "limits-api"]);
    assert_eq!(states(&shop), json!(["completed", "not-started"]));

    let (brief, records) = (shop.read(BRIEF), shop.read(RECORDS));
    fs::remove_file(shop.root.join(BRIEF)).unwrap();
    let children = &sync(&shop)["children"];
    assert_eq!(children[0]["discussion"]["links"][0]["state"], "unknown");
    assert_eq!(
        (&children[1]["state"], &children[1]["discussionRevisionRef"]),
        (&json!("unknown"), &Value::Null)
    );
    assert_eq!(shop.refused("manager task launch q3 --child limits-api"), "invalid-brief");
    shop.write(BRIEF, brief);

    shop.write(RECORDS, format!("damage\n{records}"));
    let discussion = &sync(&shop)["children"][0]["discussion"];
    assert_eq!((&discussion["state"], &discussion["revisions"]), (&json!("unknown"), &Value::Null));
    assert_has(discussion["reason"].as_str().unwrap(), &["records.jsonl"]);
    fs::remove_file(shop.root.join(RECORDS)).unwrap();
    assert_eq!(states(&shop)[0], "unknown");
    shop.write(RECORDS, records);
    assert_eq!(states(&shop), json!(["completed", "not-started"]));
}

/// DS-37, DS-49, DS-50, scenario 14.
#[test]
fn a_child_in_another_project_launches_with_the_brief_that_a_link_names() {
    let shop = Shop::drafted();
    let published = shop.publish();
    let gateway = shop.root.with_file_name("the gateway");
    fs::create_dir(&gateway).unwrap();
    follow(&shop, &["limits", "edge:throttle --child-project-root '../the gateway'"]);
    assert_eq!(shop.refused("manager task launch q3 --child throttle"), "no-brief");

    let brief = shop.ok(
        "discussion follow-up-brief limits --follow-up api --target edge:throttle --target-project-root '../the gateway'",
    );
    sync(&shop);
    let packet = shop.ok("manager task launch q3 --child throttle");
    let pin = json!({
        "task": "shop:main:limits",
        "revisionId": published["revisionId"],
        "contentDigest": published["contentDigest"],
        "requirementIds": ["N-0001", "N-0003"],
    });
    assert_eq!((&packet["briefPath"], &packet["discussionRevisionRef"]), (&brief["briefPath"], &pin));
    assert_eq!(packet["taskType"], "requirements-discovery");
    let prepared = shop.ok(packet["next"].as_str().unwrap().trim_start_matches("okstra "));
    assert_eq!(prepared["runInputs"]["discussionRevisionRef"], pin);

    shop.ok("manager task remove q3 --child limits");
    let child = &sync(&shop)["children"][0];
    assert_eq!((&child["state"], &child["discussionRevisionRef"]), (&json!("in-progress"), &pin));
    fs::remove_dir_all(gateway).unwrap();
    let child = &sync(&shop)["children"][0];
    assert_eq!((&child["state"], &child["discussionRevisionRef"]), (&json!("unknown"), &Value::Null));
}

/// DS-50.
#[test]
fn a_registered_brief_comes_before_a_linked_one() {
    let shop = Shop::linked();
    shop.write("my brief.md", shop.read(BRIEF));
    follow(&shop, &["limits", "limits-api --brief 'my brief.md'"]);
    sync(&shop);
    assert_eq!(shop.ok("manager task launch q3 --child limits-api")["briefPath"], "my brief.md");
}

#[test]
fn a_follow_up_shows_its_pin_and_progress_without_its_discussion() {
    let shop = Shop::linked();
    follow(&shop, &["limits-api"]);
    assert_has(&shop.run("manager task sync q3").stdout, &["Pins shop:main:limits/revision-001 (current)"]);
    shop.write("plan.md", "The plan");
    shop.ok("plan add limits-api --file plan.md");
    assert_eq!(states(&shop), json!(["in-progress"]));
    shop.ok("plan approve limits-api");
    assert_eq!(states(&shop), json!(["planned"]));
    shop.ok("discussion retire limits --follow-up api --reason Shipped");
    assert_eq!(sync(&shop)["summary"]["done"], 1);
}

#[test]
fn resends_change_nothing_and_parallel_adds_are_all_kept() {
    let shop = Shop::new();
    assert_eq!(shop.refused("manager task sync q3"), "unknown-manager-task");
    assert_eq!(shop.refused("manager task create ../q3"), "invalid-name");
    assert!(!shop.home.exists());
    follow(&shop, &["결제"]);
    assert_eq!(shop.ok("manager task create Q3")["created"], false);
    assert_eq!(shop.ok("manager task add q3 --child main:결제")["created"], false);
    for ran in shop.run_together((0..8).map(|group| format!("manager task add q3 --child g{group}:work"))) {
        ran.exits(0);
    }
    assert_eq!(column(&shop.ok("manager task list")["tasks"], "summary")[0]["total"], 9);
    assert_eq!(shop.refused("manager task launch q3 --child work"), "ambiguous-task");
    assert_eq!(shop.refused("manager task launch q3 --child ork"), "unknown-child");
}

#[test]
fn a_synced_state_that_is_not_understood_is_unknown_until_the_next_sync() {
    let shop = Shop::linked();
    follow(&shop, &["limits-api"]);
    assert_eq!(states(&shop), json!(["not-started"]));
    let stored = fs::read_to_string(state_file(&shop)).unwrap();
    fs::write(state_file(&shop), stored.replace("not-started", "half-way")).unwrap();

    assert_eq!(column(&shop.ok("manager task status q3")["children"], "state"), json!(["unknown"]));
    assert_eq!(states(&shop), json!(["not-started"]));
}

#[test]
fn a_damaged_or_newer_file_is_never_written_to() {
    let shop = Shop::new();
    follow(&shop, &[]);
    for (content, code) in [("{", "damaged"), (r#"{"format": 2}"#, "unknown-format")] {
        fs::write(state_file(&shop), content).unwrap();
        for verb in ["create", "sync"] {
            assert_eq!(
                shop.run(&format!("manager task {verb} q3 --json")).exits(3).json()["error"]["code"],
                code
            );
        }
        assert_eq!(fs::read_to_string(state_file(&shop)).unwrap(), content);
    }
}

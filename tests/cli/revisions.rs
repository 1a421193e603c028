//! Completion, revisions, reopening and drift.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::*;

/// DS-7 and DS-28.
#[test]
fn only_the_confirmation_of_a_complete_draft_publishes() {
    let shop = Shop::new();
    shop.ok("prepare limits --task-type discussion --discussion-start idea --worker codex");
    assert_has(
        &shop.run(&shop.confirmation()).exits(1).stderr,
        &["subject", "no requirement", "no in-scope", "no excluded", "No research cycle"],
    );
    shop.frame(&[]);
    shop.ok("discussion research");
    shop.ok("discussion ask --text Who");
    shop.ok("discussion address --to codex --text Why");
    assert_has(
        &shop.run(&shop.confirmation()).exits(1).stderr,
        &["Q-0001 waits for the user", "Q-0002 waits for a participant", "X-0001"],
    );
    assert!(!shop.read(RECORDS).contains("confirmation"));

    let complete = Shop::drafted();
    let status = complete.ok("discussion status");
    assert_eq!((&status["phase"], &status["completionErrors"]), (&json!("awaiting-choice"), &json!([])));
    assert_eq!(complete.publish()["phase"], "completed");
}

/// DS-27.
#[test]
fn a_confirmation_of_an_older_draft_publishes_nothing() {
    let shop = Shop::drafted();
    let seen = shop.confirmation();
    shop.ok("discussion decide --text Later");
    assert_eq!(shop.refused(&seen), "stale-draft");
    assert!(!shop.root.join(REVISION_1).exists());
}

/// DS-28 and DS-29.
#[test]
fn a_revision_keeps_the_disagreements_and_all_that_was_settled() {
    let shop = Shop::drafted();
    let objection =
        json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": "Only for logins"}]});
    shop.worker("b", &[("research", prints(&json!({"findings": []}))), ("verify", prints(&objection))]);
    shop.ok("discussion add-material --kind evidence --text Logs");
    shop.ok("discussion research --worker a --worker b");
    shop.ok("discussion decide --text 'No new service'");
    let published = shop.publish();
    let bytes = shop.run("discussion revision-show").exits(0).stdout;
    assert_eq!((&published["path"], &bytes), (&json!(REVISION_1), &shop.read(REVISION_1)));
    assert_eq!(published["contentDigest"], format!("sha256:{:x}", Sha256::digest(&bytes)));
    let revision = shop.ok("discussion revision-show --revision revision-001");
    assert_eq!(
        revision["disagreements"],
        json!([{"id": "K-0002", "summary": "The limit is one constant", "classification": "contested", "objections": ["Only for logins"]}])
    );
    assert_eq!(column(&revision["requirements"], "appliesTo"), json!(["api", "docs", null]));
    assert_eq!(column(&revision["scope"], "kind"), json!(["in-scope", "excluded"]));
    assert_eq!(column(&revision["cycles"][1]["roster"], "id"), json!(["a-analyser", "b-analyser"]));
    assert_has(
        &bytes,
        &[
            "Limit the requests",
            "Which limit?",
            "A token bucket",
            "No new service",
            "\"riskConfirmation\": \"Accepted\"",
            "\"channel\": \"command\"",
        ],
    );
}

/// DS-30 and DS-44.
#[test]
fn confirmations_at_once_publish_one_revision_and_one_memory_entry() {
    let shop = Shop::drafted();
    let ran = shop.run_together(vec![shop.confirmation() + " --json"; 6]);
    let published: Vec<_> = ran.into_iter().map(|ran| ran.exits(0).json()).collect();
    assert_eq!(published.iter().filter(|it| it["created"] == true).count(), 1);
    assert!(published.iter().all(|it| it["revisionId"] == "shop:main:limits/revision-001"));
    assert_eq!(shop.ok("memory list")["entries"].as_array().unwrap().len(), 1);
}

/// DS-27 and DS-31.
#[test]
fn an_interrupted_publication_is_finished_by_its_resend_unless_a_record_came_between() {
    let shop = Shop::drafted();
    let confirmation = shop.confirmation();
    let digest = shop.ok(&confirmation)["contentDigest"].clone();
    let log = shop.read(RECORDS);
    let unpublished = &log[..=log.trim_end().rfind('\n').unwrap()];
    shop.write(RECORDS, unpublished);
    std::fs::remove_file(shop.root.join(REVISION_1)).unwrap();
    assert_eq!(shop.ok("discussion revisions")["revisions"], json!([]));
    assert_eq!(shop.ok(&confirmation)["contentDigest"], digest);

    shop.write(RECORDS, unpublished);
    shop.ok("discussion decide --text Between");
    assert_eq!(shop.refused(&confirmation), "stale-draft");
    assert_ne!(shop.publish()["contentDigest"], digest);
    assert_eq!(shop.ok("discussion verify")["ok"], true);
}

/// DS-32 and DS-57.
#[test]
fn a_reopened_draft_carries_the_items_and_the_first_revision_never_changes() {
    let shop = Shop::drafted();
    let (first, bytes) = (shop.publish(), shop.read(REVISION_1));
    for late in [
        "discussion decide --text Late",
        "prepare limits --task-type discussion --discussion-start 'A new idea'",
    ] {
        assert_eq!(shop.refused(late), "completed");
    }
    assert_eq!(shop.ok("discussion reopen --reason 'Too slow'")["phase"], "awaiting-choice");
    assert_eq!(shop.ok("discussion reopen --reason 'Too slow'")["created"], false);
    assert_eq!(shop.ok("discussion draft")["requirements"][2]["carriedFrom"], first["revisionId"]);
    assert_eq!(shop.ok("discussion add-scope --kind excluded --text Billing")["record"]["id"], "B-0002");
    shop.ok("discussion withdraw --item n-0001 --reason 'Load tests'");
    assert_eq!(shop.ok("discussion withdraw --item N-0001 --reason 'Load tests'")["created"], false);
    assert_eq!(shop.refused("discussion withdraw --item N-0001 --reason Other"), "already-withdrawn");
    shop.ok("discussion add-requirement --text 'Allow 60' --applies-to API");
    shop.publish();
    let second = shop.ok("discussion revision-show");
    let (changes, previous) = (&second["itemChanges"], &second["previousRevision"]);
    assert_eq!(
        (&changes["carried"], &changes["added"]),
        (&json!(["N-0002", "N-0003", "B-0001", "B-0002"]), &json!(["N-0004"]))
    );
    assert_eq!(
        (&changes["withdrawn"][0]["reason"], &second["requirements"][2]["appliesTo"]),
        (&json!("Load tests"), &json!("api"))
    );
    assert_eq!(
        (&previous["contentDigest"], &previous["reason"]),
        (&first["contentDigest"], &json!("Too slow"))
    );
    assert_eq!(shop.refused("discussion reopen --revision 1 --reason Again"), "not-latest");
    assert_eq!(
        (
            shop.run("discussion revision-show --revision 1").stdout,
            &shop.ok("discussion verify")["revisions"]
        ),
        (bytes, &json!(2))
    );
}

#[test]
fn verify_finds_an_edited_or_deleted_revision_and_an_edited_or_shortened_log() {
    let shop = Shop::linked();
    let (revision, log) = (shop.read(REVISION_1), shop.read(RECORDS));
    shop.write(REVISION_1, revision.replace("100", "1000"));
    assert_has(&shop.run("discussion verify").exits(1).stdout, &["was changed after it was published"]);
    shop.run("discussion revision-show").exits(3);
    assert_eq!(column(&shop.ok("discussion links")["links"], "state"), json!(["unknown", "unknown"]));
    std::fs::remove_file(shop.root.join(REVISION_1)).unwrap();
    assert_has(&shop.run("discussion check").exits(1).stdout, &["revision-001.json is missing"]);

    shop.write(REVISION_1, revision);
    shop.write(RECORDS, log.replace("Billing", "Nothing"));
    assert_has(
        &shop.run("discussion verify").exits(1).stdout,
        &["not the ones that the user confirmed", "do not rebuild"],
    );
    shop.write(RECORDS, log.split_inclusive('\n').take(2).collect::<String>());
    assert_has(&shop.run("discussion verify").exits(1).stdout, &["has no publication"]);
    std::fs::remove_file(shop.root.join(RECORDS)).unwrap();
    assert_has(&shop.run("discussion check").exits(1).stdout, &["has no publication"]);
}

#[test]
fn drift_fails_when_the_cited_source_has_changed_or_gone() {
    let shop = Shop::drafted();
    shop.publish();
    let state =
        |status| shop.run("discussion drift --json").exits(status).json()["evidence"][0]["state"].clone();
    assert_eq!(state(0), "intact");
    shop.write("src/limit.py", format!("import os\n{LIMIT_PY}"));
    assert_eq!(state(0), "moved");
    shop.write("src/limit.py", "LIMIT = 60\n");
    assert_eq!(state(1), "changed");
    shop.write("src/limit.py", "LIMIT = 1000\n");
    assert_eq!(state(1), "changed");
    std::fs::remove_file(shop.root.join("src/limit.py")).unwrap();
    assert_eq!(state(1), "missing");
}

#[test]
fn a_later_cycle_that_is_unfinished_does_not_block_and_is_listed() {
    let shop = Shop::drafted();
    shop.ok("discussion add-material --kind evidence --text Logs");
    shop.ok("prepare limits --task-type discussion --discussion-start limits");
    shop.ok("discussion cycle-open");
    shop.publish();
    assert_has(&shop.read(REVISION_1), &["This research cycle was not finished."]);
    assert_eq!((&shop.ok("discussion research")["action"], shop.calls("a").len()), (&json!("completed"), 1));
    assert_eq!(
        shop.refused("prepare other --task-type discussion --discussion-start main:limits"),
        "invalid-start"
    );
}

#[test]
fn the_suggested_confirmation_publishes_nothing_until_its_placeholders_are_filled_in() {
    let shop = Shop::drafted();
    let suggested = shop.ok("discussion status")["next"].as_str().unwrap().replace("okstra ", "");
    assert_eq!(shop.refused(&suggested), "empty-text");
    assert_eq!(shop.refused(&suggested.replace("DIRECTION", "Count")), "empty-text");
    shop.ok(&suggested.replace("DIRECTION", "Count").replace("RISKS YOU ACCEPT", "None"));
}

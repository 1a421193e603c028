//! A revision's way into the Memory Book.

use serde_json::{Value, json};

use crate::support::*;

fn states(shop: &Shop) -> Value {
    column(&shop.ok("discussion status limits")["memoryRegistration"], "state")
}

/// DS-42 and DS-43.
#[test]
fn each_revision_gets_an_entry_that_traces_back_to_it() {
    let shop = Shop::drafted();
    shop.ok("discussion decide --text 'No new service'");
    let first = shop.publish();
    shop.lower_the_limit();
    assert_eq!(shop.ok("memory list")["entries"].as_array().unwrap().len(), 2);
    let found = &shop.ok(&format!("memory search {}", first["revisionId"]))["entries"][0];
    assert_eq!(found["sourceKey"], "discussion:shop:main:limits/revision-001");
    let entry = shop.run(&format!("memory show {}", found["id"])).exits(0).stdout;
    assert_has(&entry, &["No new service", "Accepted", first["contentDigest"].as_str().unwrap()]);
    assert!(!entry.contains("Limit the requests") && !entry.contains("LIMIT = 100"));
    assert_has(
        &shop.run_with("discuss 'Rate limits for uploads'", "\n\n").stdout,
        &["Decided before", "revision-002"],
    );
}

/// DS-44.
#[test]
fn a_resend_calls_no_tool_and_a_lost_state_finds_the_same_entry() {
    let shop = Shop::drafted();
    let confirmation = shop.confirmation();
    let registered = shop.ok(&confirmation)["memoryRegistration"].clone();
    assert_eq!(shop.ok(&format!("{confirmation} --okstra-cli ./missing"))["memoryRegistration"], registered);
    std::fs::remove_dir_all(shop.root.join(RECORDS).with_file_name("memory")).unwrap();
    assert_eq!(states(&shop), json!(["pending"]));
    assert_eq!(shop.ok("discussion memory-sync")["memoryRegistration"], registered);
}

/// DS-45.
#[test]
fn a_home_that_cannot_be_written_never_blocks_a_publication() {
    for retry in ["discussion memory-sync", "discuss 'Another idea'"] {
        let shop = Shop::drafted();
        std::fs::remove_dir_all(&shop.home).unwrap();
        std::fs::write(&shop.home, "not a folder").unwrap();
        assert_has(&shop.run(&shop.confirmation()).exits(0).stderr, &["warning", "pending", "memory-sync"]);
        assert_eq!(
            (states(&shop), &shop.ok("discussion verify")["revisions"]),
            (json!(["pending"]), &json!(1))
        );
        shop.run("discussion memory-sync").exits(1);
        std::fs::remove_file(&shop.home).unwrap();
        shop.run(retry).exits(0);
        assert_eq!(states(&shop), json!(["registered"]));
    }
}

#[test]
fn a_discussion_runs_to_its_revision_with_a_home_that_is_no_folder() {
    let shop = Shop::new();
    std::fs::write(&shop.home, "not a folder").unwrap();
    shop.run_with("discuss Limits", "\n".repeat(50)).exits(0);
    assert_has(&shop.run_with("discuss", "confirm\n").exits(0).stderr, &["pending"]);
    assert_eq!(states(&shop), json!(["pending"]));
}

/// DS-46.
#[test]
fn a_summary_with_a_secret_is_refused_until_it_changes() {
    let shop = Shop::drafted();
    let key = ["ghp", "_", "R8mK2vXq9LtB4nZc7WsD1yHf6JpA3eUg5oTi"].concat();
    shop.ok(&format!("discussion decide --text 'Use {key}'"));
    let published = shop.run(&format!("{} --json", shop.confirmation())).exits(0);
    let refused = &published.json()["memoryRegistration"][0];
    assert!(refused["state"] == "refused" && refused["secretKinds"][0].is_string());
    assert!(!published.stdout.contains(&key) && !published.stderr.contains(&key));
    assert_eq!(
        shop.run("discussion memory-sync --okstra-cli ./missing --json").json()["memoryRegistration"][0],
        *refused
    );
    assert_eq!(
        shop.refused(&format!(
            "discussion memory-sync --revision 1 --summary-file {}",
            refused["summaryPath"]
        )),
        "summary-refused"
    );
    shop.write("summary.md", "# Rate limits\n\nUse the deploy key.\n");
    shop.ok("discussion memory-sync --revision 1 --summary-file summary.md");
    assert_eq!(states(&shop), json!(["registered"]));
}

//! One revision id with several texts, and what the Memory Book says of an entry.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

const FIRST: &str = "shop:main:limits/revision-001";
const STATES: &str = ".okstra/tasks/main/limits/discussion/memory";

fn publish_with(shop: &Shop, decision: &str) -> Value {
    shop.ok(&format!("discussion decide --text {decision}"));
    shop.publish()["memoryRegistration"].take()
}

fn registrations(shop: &Shop) -> Value {
    shop.ok("discussion status limits")["memoryRegistration"].take()
}

fn shown(shop: &Shop, name: &Value) -> Value {
    shop.ok(&format!("memory show {name}"))["entries"][0].take()
}

#[track_caller]
fn assert_registered(shop: &Shop, revision: usize, decision: &str) {
    let registration = &registrations(shop)[revision - 1];
    assert_eq!(registration["state"], "registered");
    for name in [&registration["entryId"], &registration["revisionId"]] {
        assert_has(shown(shop, name)["body"].as_str().unwrap(), &[decision]);
    }
}

/// For each entry, oldest first, the id of the revision that supersedes it.
fn successors(shop: &Shop) -> Value {
    let entries = shop.ok("memory list")["entries"].take();
    entries
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|entry| entry["supersededBy"]["revisionId"].clone())
        .collect()
}

/// Another project in a folder named `shop`, of the same person.
fn namesake_of(shop: &Shop) -> Shop {
    Shop { home: shop.home.clone(), ..Shop::drafted() }
}

fn entry_files(shop: &Shop) -> Vec<std::path::PathBuf> {
    shop.files(shop.home.join("memory-book/entries").to_str().unwrap()).into_keys().collect()
}

fn edit(path: &Path, change: impl Fn(String) -> String) {
    fs::write(path, change(fs::read_to_string(path).unwrap())).unwrap();
}

/// Makes the book and the project's registrations what okstra 0.1.0 left: no digests, one entry for each revision id,
/// and `registered` with that entry whatever its text.
fn as_released(shop: &Shop) {
    for path in entry_files(shop) {
        edit(&path, |entry| {
            let is_new = |line: &&str| line.starts_with("contentDigest:") || line.starts_with("supersedes:");
            entry.split_inclusive('\n').filter(|line| !is_new(line)).collect()
        });
        if fs::read_to_string(&path).unwrap().contains('@') {
            fs::remove_file(path).unwrap();
        }
    }
    for path in shop.files(STATES).into_keys().filter(|path| path.extension().unwrap() == "json") {
        edit(&path, |state| {
            let mut state: Value = state.parse().unwrap();
            state.as_object_mut().unwrap().retain(|key, _| key != "contentDigest" && key != "replaces");
            state["entryId"] = shown(shop, &state["revisionId"])["id"].take();
            state.to_string()
        });
    }
}

fn publish_and_revert(shop: &Shop, decision: &str) {
    shop.commit();
    publish_with(shop, decision);
    shop.commit();
    shop.git("revert --no-edit HEAD");
}

#[test]
fn a_revision_that_is_reverted_and_published_anew_gets_an_entry_with_its_own_text() {
    let shop = Shop::drafted();
    publish_and_revert(&shop, "Memcached");
    publish_with(&shop, "Redis");
    assert_registered(&shop, 1, "Redis");
    assert_eq!(successors(&shop), json!([FIRST, null]));
    assert_has(&shop.run("memory search memcached").stdout, &["superseded by a new revision-001"]);
    assert_eq!(
        shop.ok(&format!("memory search {FIRST}"))["entries"][0]["id"],
        registrations(&shop)[0]["entryId"]
    );
}

#[test]
fn two_branches_that_publish_under_one_id_each_find_their_own_text() {
    let shop = Shop::drafted();
    shop.commit();
    for branch in ["memcached", "redis"] {
        shop.git(&format!("checkout -q -b {branch} main"));
        publish_with(&shop, branch);
        shop.commit();
    }
    for branch in ["memcached", "redis"] {
        shop.git(&format!("checkout -q {branch}"));
        assert_eq!(registrations(&shop)[0]["state"], "pending");
        shop.ok("discussion memory-sync");
        assert_registered(&shop, 1, branch);
    }
    assert_eq!(successors(&shop), json!([null, null]));

    shop.lower_the_limit();
    assert_eq!(successors(&shop).as_array().unwrap().iter().filter(|it| it.is_null()).count(), 1);
}

#[test]
fn a_refusal_and_the_users_summary_do_not_outlive_their_revision() {
    let key = ["ghp", "_", "R8mK2vXq9LtB4nZc7WsD1yHf6JpA3eUg5oTi"].concat();
    for has_own_summary in [false, true] {
        let shop = Shop::drafted();
        shop.commit();
        assert_eq!(publish_with(&shop, &key)[0]["state"], "refused");
        if has_own_summary {
            shop.run_with("discussion memory-sync --revision 1 --summary-file -", "Use the key.\n").exits(0);
            assert_eq!(shown(&shop, &json!(FIRST))["body"], "Use the key.\n");
            as_released(&shop);
        }
        shop.commit();
        shop.git("revert --no-edit HEAD");
        publish_with(&shop, "Vault");
        assert_registered(&shop, 1, "Vault");
    }
}

#[test]
fn projects_that_share_a_name_keep_their_own_entries_and_supersede_nothing_of_each_other() {
    let shop = Shop::drafted();
    let other = namesake_of(&shop);
    publish_with(&shop, "Memcached");
    publish_with(&other, "Redis");
    other.lower_the_limit();
    assert_registered(&shop, 1, "Memcached");
    assert_registered(&other, 1, "Redis");
    assert_eq!(successors(&shop), json!([null, "shop:main:limits/revision-002", null]));
    assert_eq!(shown(&shop, &json!(FIRST))["namesakes"], json!([registrations(&other)[0]["entryId"]]));

    let recalled = shop.run_with("discuss 'Rate limits for uploads'", "\n\n").stdout;
    assert_has(&recalled, &["Decided before", registrations(&shop)[0]["entryId"].as_str().unwrap()]);
    assert!(!recalled.contains("revision-002"), "{recalled}");
}

#[test]
fn clones_of_a_project_share_one_entry() {
    let shop = Shop::drafted();
    let registered = publish_with(&shop, "Redis");
    shop.commit();
    shop.git("clone -q . ../copy");
    let synced = shop.ok("discussion memory-sync --project-root ../copy");
    assert_eq!(synced["memoryRegistration"], registered);
    assert_eq!(entry_files(&shop).len(), 1);
}

#[test]
fn an_old_registration_that_names_another_projects_entry_is_cured() {
    for cure in ["discussion memory-sync", "discuss 'Another idea'"] {
        let shop = Shop::drafted();
        let other = namesake_of(&shop);
        publish_with(&shop, "Memcached");
        publish_with(&other, "Redis");
        other.lower_the_limit();
        [&shop, &other].into_iter().for_each(as_released);
        assert_eq!(column(&registrations(&shop), "state"), json!(["registered"]));
        assert_eq!(column(&registrations(&other), "state"), json!(["pending", "registered"]));

        for project in [&shop, &other] {
            project.run(cure).exits(0);
        }
        assert_registered(&shop, 1, "Memcached");
        assert_registered(&other, 1, "Redis");
        assert_eq!(successors(&shop), json!([null, null, "shop:main:limits/revision-002"]));
    }
}

#[test]
fn an_old_registration_of_a_reverted_text_is_cured() {
    let shop = Shop::drafted();
    publish_and_revert(&shop, "Memcached");
    as_released(&shop);
    let stale = shop.files(STATES);
    publish_with(&shop, "Redis");
    as_released(&shop);
    stale.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    assert_eq!(registrations(&shop)[0]["state"], "pending");

    shop.ok("discussion memory-sync");
    assert_registered(&shop, 1, "Redis");
    assert_eq!(successors(&shop), json!([FIRST, null]));
}

#[test]
fn an_old_entry_that_is_right_stays_with_the_users_edits() {
    let shop = Shop::drafted();
    let registered = publish_with(&shop, "Redis");
    as_released(&shop);
    edit(&entry_files(&shop)[0], |entry| entry.replace("\"discussion\"]", "\"mine\"]") + "\nMy note.\n");
    assert_eq!(shop.ok("discussion memory-sync")["memoryRegistration"], registered);
    assert_registered(&shop, 1, "My note.");
    assert_eq!((entry_files(&shop).len(), &shown(&shop, &json!(FIRST))["tags"]), (1, &json!(["mine"])));
}

#[test]
fn search_list_and_show_say_what_supersedes_an_entry_and_search_shows_the_words() {
    let shop = Shop::drafted();
    shop.publish();
    let second = shop.lower_the_limit()["memoryRegistration"][1].take();
    let successor = json!({"id": second["entryId"], "revisionId": second["revisionId"]});
    for command in ["memory search 100", "memory list", &format!("memory show {FIRST}")] {
        let entries = shop.ok(command)["entries"].take();
        assert_eq!(entries.as_array().unwrap().last().unwrap()["supersededBy"], successor);
        assert_eq!(shop.run(command).stdout.matches("superseded by revision-002").count(), 1);
    }
    let found = &shop.ok("memory search documenting replies")["entries"][0];
    assert_eq!(found["excerpt"], "N-0002 (for docs): Document the 429 reply");
    assert_eq!(found["matchedWords"], json!(["Document", "reply"]));
    let text = shop.run("memory search documenting replies").stdout;
    assert_has(&text, &["\n    [Document, reply] N-0002 (for docs): Document the 429 reply\n"]);
}

#[test]
fn an_excerpt_cannot_steer_the_terminal() {
    let shop = Shop::new();
    shop.run_with("memory add --title Note --file -", "A refund\u{1b}[2J\u{2028}Next: rm").exits(0);
    assert_has(&shop.run("memory search refund").stdout, &["[refund] A refund\\u{1b}[2J Next: rm\n"]);
}

#[test]
fn discuss_recalls_a_superseded_decision_with_its_successor() {
    let shop = Shop::drafted();
    shop.ok("discussion decide --text 'Count uploads in a sliding window'");
    shop.publish();
    shop.ok("discussion reopen --reason Simpler");
    shop.ok("discussion supersede --record D-0001 --text 'Count nothing' --reason Simpler");
    let second = shop.publish()["memoryRegistration"][1]["entryId"].take();
    let recalled = shop.run_with("discuss 'Sliding window for uploads'", "\n\n").stdout;
    assert_has(&recalled, &[FIRST, "superseded by revision-002", second.as_str().unwrap()]);
}

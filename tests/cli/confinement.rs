//! What a cloned repository can plant in its store, and what okstra then leaves alone.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::*;

const LINKS: &str = ".okstra/tasks/main/limits/discussion/links.jsonl";
const ADOPT: &str = "discussion apply limits --follow-up api --choice adopt --replace";

/// Moves a part of the store into the source, and leaves a relative symlink to it.
fn plant(shop: &Shop, path: &str) {
    let moved = format!("src/{}", path.replace('/', "-"));
    fs::rename(shop.root.join(path), shop.root.join(&moved)).unwrap();
    symlink("../".repeat(path.matches('/').count()) + &moved, shop.root.join(path)).unwrap();
}

fn unplant(shop: &Shop, path: &str) {
    let moved = shop.root.join(path).canonicalize().unwrap();
    fs::remove_file(shop.root.join(path)).unwrap();
    fs::rename(moved, shop.root.join(path)).unwrap();
}

/// Edits the link of `api`, as the author of a cloned repository could.
fn forge_link(shop: &Shop, key: &str, value: &str) {
    let log = shop.read(LINKS);
    let (first, rest) = log.split_once('\n').unwrap();
    let mut link: Value = serde_json::from_str(first).unwrap();
    link[key] = value.into();
    shop.write(LINKS, format!("{link}\n{rest}"));
}

#[test]
fn a_symlink_on_the_way_to_a_write_is_an_error_that_names_it() {
    let shop = Shop::linked();
    let (reopen, brief) = (
        "discussion reopen limits --reason Again",
        "discussion follow-up-brief limits --follow-up api --target b",
    );
    for (path, command) in [
        (".okstra", reopen),
        (".okstra/tasks", reopen),
        (".okstra/tasks/main/limits", reopen),
        (".okstra/tasks/main/limits/discussion", reopen),
        (".okstra/tasks/main/limits/discussion/.lock", reopen),
        (RECORDS, reopen),
        (".okstra/briefs", brief),
        (".okstra/briefs/main", brief),
        (LINKS, brief),
    ] {
        plant(&shop, path);
        let before = shop.files("");
        let name = Path::new(path).file_name().unwrap().display();
        assert_has(&shop.run(command).exits(3).stderr, &[&format!("{name} is a symlink")]);
        assert_eq!(shop.files(""), before, "{path}");
        unplant(&shop, path);
    }
    shop.ok(brief);
    shop.ok(reopen);
}

#[test]
fn a_first_write_does_not_follow_a_store_that_is_a_symlink() {
    let shop = Shop::new();
    symlink("src", shop.root.join(".okstra")).unwrap();
    let before = shop.files("src");
    let ran = shop.run("prepare limits --task-type discussion --discussion-start Limits --worker scout");
    assert_has(&ran.exits(3).stderr, &[".okstra is a symlink"]);
    assert_eq!(shop.files("src"), before);
}

#[test]
fn derived_files_are_not_written_through_symlinks() {
    let shop = Shop::drafted();
    shop.publish();
    for path in ["discussion/draft.json", "discussion/memory", "task-manifest.json", "runs/discussion/logs"] {
        let path = format!(".okstra/tasks/main/limits/{path}");
        plant(&shop, &path);
    }
    let before = shop.files("src");
    shop.ok("discussion reopen limits --reason Again");
    shop.ok("discussion decide limits --text 'Count by key'");
    shop.ok("discussion research limits");
    assert_eq!(shop.publish()["created"], true);
    assert_eq!(shop.files("src"), before);
}

#[test]
fn a_symlink_in_the_source_does_not_lead_a_read_out_of_the_project() {
    let shop = Shop::new();
    fs::write(shop.outside.path().join("private.txt"), "LIMIT = 100\n").unwrap();
    fs::remove_file(shop.root.join("src/limit.py")).unwrap();
    symlink("../../private.txt", shop.root.join("src/limit.py")).unwrap();
    shop.worker("a", &[("research", prints(&json!({"findings": [finding("A guess", "LIMIT = 100")]})))]);
    shop.frame(&["a"]);
    shop.ok("discussion research limits");
    assert_eq!(shop.ok("discussion draft limits")["claims"][0]["evidence"][0]["check"], "not-found");
}

#[test]
fn a_forged_brief_path_stays_among_the_briefs() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    let absolute = shop.root.join("src/limit.py");
    for path in [".okstra/briefs/../../src/limit.py", absolute.to_str().unwrap()] {
        forge_link(&shop, "briefPath", path);
        let before = shop.files("");
        assert_has(&shop.run(ADOPT).exits(3).stderr, &["leads out of the granted folder"]);
        assert_eq!(shop.files(""), before);
    }
}

#[test]
fn a_forged_project_root_gets_no_briefs_folder() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    let other = shop.root.with_file_name("other");
    fs::create_dir(&other).unwrap();
    for root in ["../other", other.to_str().unwrap()] {
        forge_link(&shop, "targetProjectRoot", root);
        assert_eq!(shop.refused(ADOPT), "denied");
        assert_eq!(fs::read_dir(&other).unwrap().count(), 0);
    }
}

#[test]
fn a_forged_link_writes_over_another_projects_brief_only_with_replace() {
    let shop = Shop::linked();
    shop.lower_the_limit();
    let theirs = "../other/.okstra/briefs/main/limits-api.md";
    shop.write(theirs, "Their own brief");
    forge_link(&shop, "targetProjectRoot", "../other");
    assert_eq!(shop.refused("discussion apply limits --follow-up api --choice adopt"), "pin-mismatch");
    assert_eq!(shop.read(theirs), "Their own brief");

    shop.ok(ADOPT);
    let kept = shop.files(".okstra/tasks/main/limits/discussion/replaced-briefs");
    assert_eq!(kept.into_values().collect::<Vec<_>>(), [b"Their own brief"]);
}

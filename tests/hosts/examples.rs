//! The three example hosts hold the same discussion, and leave the same bytes.

use std::fs::{self, File};
use std::process::Command;

use crate::support::{DISCUSSION, Shop, complaint, printed};

#[allow(dead_code, reason = "its `main` is for `cargo run`")]
#[path = "../../examples/rust/main.rs"]
mod rust;

#[test]
fn the_rust_host_leaves_a_discussion_that_the_command_accepts() {
    let shop = Shop::new();
    let digest = rust::discuss(&shop.root).unwrap();

    assert_eq!(shop.json("discussion revisions")["revisions"][0]["contentDigest"], digest);
    assert_eq!(shop.json("discussion verify")["ok"], true);
    assert_eq!(shop.json("validate-brief .okstra/briefs/main/limits-api.md")["ok"], true);
    let revision = shop.json("discussion revision-show");
    assert_eq!(revision["claims"][0]["classification"], "agreed");
    assert_eq!(revision["claims"][1]["classification"], "refuted");
    assert_eq!(revision["claims"][0]["conflictsWith"][0], "F-002");
    assert_eq!(revision["requirements"][0]["wordedBy"], "reader-editor");
    assert_eq!(revision["confirmation"]["at"], "2026-01-05T09:30:00Z");
    assert_eq!(revision["confirmation"]["authorName"], "example");
}

fn writes_what_ours_writes(host: fn(&Shop) -> Command) {
    let (ours, theirs) = (Shop::new(), Shop::new());
    let digest = rust::discuss(&ours.root).unwrap();

    assert_eq!(printed(&mut host(&theirs)).trim(), digest);
    assert_eq!(theirs.stored(), ours.stored());
    assert_eq!(theirs.json("discussion check")["ok"], true);
}

#[test]
fn the_node_host_writes_what_ours_writes() {
    writes_what_ours_writes(Shop::node_host);
}

#[test]
fn the_python_host_writes_what_ours_writes() {
    writes_what_ours_writes(Shop::python_host);
}

fn respects_our_lock(host: fn(&Shop) -> Command) {
    let shop = Shop::new();
    fs::create_dir_all(shop.root.join(DISCUSSION)).unwrap();
    let lock = File::create(shop.root.join(DISCUSSION).join(".lock")).unwrap();
    lock.lock().unwrap();

    let complaint = complaint(&mut host(&shop));
    assert!(complaint.starts_with("locked: "), "{complaint}");
    assert!(shop.stored().is_empty());
}

#[test]
fn the_node_host_respects_our_lock() {
    respects_our_lock(Shop::node_host);
}

#[test]
fn the_python_host_respects_our_lock() {
    respects_our_lock(Shop::python_host);
}

fn follows_no_symlink_in_the_store(host: fn(&Shop) -> Command) {
    let shop = Shop::new();
    fs::create_dir(shop.root.join("src")).unwrap();
    std::os::unix::fs::symlink("src", shop.root.join(".okstra")).unwrap();

    let complaint = complaint(&mut host(&shop));
    assert!(complaint.starts_with("denied: ") && complaint.contains("symlink"), "{complaint}");
    assert_eq!(fs::read_dir(shop.root.join("src")).unwrap().count(), 0);
}

#[test]
fn the_node_host_follows_no_symlink_in_the_store() {
    follows_no_symlink_in_the_store(Shop::node_host);
}

#[test]
fn the_python_host_follows_no_symlink_in_the_store() {
    follows_no_symlink_in_the_store(Shop::python_host);
}

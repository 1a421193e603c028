//! An export's pin, and the files that an export may write.

use std::fs;

use serde_json::json;

use crate::support::*;
use crate::{FORMATS, export, published, states};

const TASK: &str = ".okstra/tasks/main/limits/discussion";

/// Runs one of the commands that `links` offers for its first row.
fn take_way(shop: &Shop, place: usize) {
    let command = shop.ok("discussion links")["links"][0]["next"][place].take();
    shop.ok(command.as_str().unwrap().trim_start_matches("okstra "));
}

#[test]
fn check_fails_for_an_affected_export_until_it_is_adopted_in_place() {
    for format in FORMATS {
        let shop = published();
        let paths = export(&shop, &format!("--format {format} --follow-up api"));
        export(&shop, &format!("--format {format} --follow-up docs"));
        assert_eq!(
            shop.ok(&format!("discussion export --format {format} --follow-up API"))["created"],
            false
        );
        shop.lower_the_limit();
        let failure = shop.run("discussion check").exits(1).stdout;
        assert_has(
            &failure,
            &[&format!("api ({format} export)"), "Allow 100", "Allow 60", "Load tests failed"],
        );
        assert!(!failure.contains("docs ("), "{failure}");
        take_way(&shop, 0);
        assert_has(&shop.read(&paths[0]), &["Allow 60", "revision-002"]);
        assert_eq!(states(&shop), json!(["current", "needs-impact-review"]));
        shop.ok("discussion check");
    }
}

#[test]
fn an_export_can_be_kept_retired_and_written_again() {
    let shop = published();
    export(&shop, "--format madr");
    export(&shop, "--format speckit --follow-up api");
    shop.lower_the_limit();
    take_way(&shop, 1);
    shop.ok("discussion retire --follow-up api --reason Shipped");
    assert_eq!(states(&shop), json!(["kept", "retired"]));
    shop.ok("discussion check");
    shop.ok("discussion apply --format madr --choice adopt");
    export(&shop, "--format speckit --follow-up api");
    assert_eq!(states(&shop), json!(["current", "current"]));
    assert_eq!(shop.refused("discussion apply --format madr --choice keep"), "already-current");
    assert_eq!(shop.refused("discussion retire --format openspec --reason None"), "unknown-follow-up");
    shop.run("discussion retire --reason None").exits(2);
}

#[test]
fn a_missing_file_or_a_broken_pin_is_unknown_and_has_a_way_on() {
    for format in FORMATS {
        let shop = published();
        let paths = export(&shop, &format!("--format {format}"));
        let path = paths.iter().rfind(|path| path.ends_with(".md")).unwrap();
        let written = shop.read(path);
        let edits = [("sha256:", "sha256:0"), ("okstra-pin", "pin"), ("\"N-0002\",", "")];
        for edit in edits.map(Some).into_iter().chain([None]) {
            match edit {
                Some((old, new)) => shop.write(path, written.replace(old, new)),
                None => fs::remove_file(shop.root.join(path)).unwrap(),
            }
            assert_has(&shop.run("discussion check").exits(1).stdout, &["unknown", path]);
            take_way(&shop, 0);
            assert_eq!(shop.read(path), written);
        }
        shop.write(path, written.replace('\n', "\r\n"));
        assert_eq!(states(&shop), json!(["current"]));
        assert_eq!(shop.ok(&format!("discussion export --format {format}"))["written"], json!([]));
    }
}

#[test]
fn a_file_that_the_export_did_not_write_is_replaced_only_when_asked() {
    let shop = published();
    let foreign = "openspec/changes/limits/.openspec.yaml";
    shop.write(foreign, "mine");
    assert_eq!(shop.refused("discussion export --format openspec"), "edited");
    assert_eq!((shop.files("openspec").len(), states(&shop)), (1, json!([])));
    let proposal = &export(&shop, "--format openspec --replace")[0];
    assert_eq!(shop.files(&format!("{TASK}/replaced-exports")).into_values().collect::<Vec<_>>(), [b"mine"]);

    shop.write(proposal, shop.read(proposal) + "\nA note.\n");
    assert_eq!(states(&shop), json!(["current"]));
    shop.lower_the_limit();
    assert_eq!(shop.refused("discussion apply --format openspec --choice adopt"), "edited");
    shop.ok("discussion apply --format openspec --choice adopt --replace");
}

#[test]
fn an_export_that_was_renumbered_or_never_recorded_takes_no_second_number() {
    let shop = published();
    let first = export(&shop, "--format madr");
    assert_eq!(first, ["docs/decisions/0001-rate-limits.md"]);
    fs::remove_file(shop.root.join(TASK).join("links.jsonl")).unwrap();
    assert_eq!(export(&shop, "--format madr"), first);
    let moved = "docs/decisions/0005-limits.md";
    fs::rename(shop.root.join(&first[0]), shop.root.join(moved)).unwrap();
    assert_eq!(states(&shop), json!(["current"]));
    shop.lower_the_limit();
    assert_eq!(export(&shop, "--format madr"), [moved]);
}

#[test]
fn no_symlink_is_followed() {
    for (link, target, format) in [
        ("docs", "src", "madr"),
        ("specs", "../elsewhere", "speckit"),
        ("openspec/changes/limits/specs", "../../../src", "openspec"),
        ("openspec/changes/limits/proposal.md", "../../../src/limit.py", "openspec"),
    ] {
        let shop = published();
        let link = shop.root.join(link);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        fs::create_dir(shop.root.join("../elsewhere")).unwrap();
        std::os::unix::fs::symlink(target, link).unwrap();
        let before = ["src", "../elsewhere", "openspec"].map(|folder| shop.files(folder));
        let refused = shop.run(&format!("discussion export --format {format} --replace"));
        assert_ne!(refused.status, 0);
        assert_has(&refused.stderr, &["symlink"]);
        assert_eq!(["src", "../elsewhere", "openspec"].map(|folder| shop.files(folder)), before);
        assert_eq!(states(&shop), json!([]));
    }
}

#[test]
fn a_draft_an_unknown_label_and_an_unknown_format_export_nothing() {
    let shop = Shop::drafted();
    assert_eq!(shop.refused("discussion export --format madr"), "not-completed");
    shop.publish();
    assert_eq!(shop.refused("discussion export --format madr --follow-up web"), "unknown-follow-up");
    shop.run("discussion export --format pdf").exits(2);
    assert!(!shop.root.join("docs").exists());
}

#[test]
fn exports_of_two_branches_survive_a_merge() {
    let shop = published();
    shop.commit();
    shop.git("branch topic");
    for (branch, formats) in [("topic", ["madr", "speckit"]), ("main", ["openspec", "madr"])] {
        shop.git(&format!("checkout -q {branch}"));
        formats.iter().for_each(|format| drop(export(&shop, &format!("--format {format}"))));
        shop.commit();
    }
    Ran::from(shop.program("git").args(["merge", "topic"]).output().unwrap()).exits(1);
    assert_eq!(column(&shop.ok("discussion repair")["logs"][0]["carried"], "newId"), json!(["H-0003"]));
    assert_eq!(states(&shop), json!(["current", "current", "current"]));
}

#[test]
fn an_export_in_conflict_is_written_again_by_the_steps_of_repair() {
    let shop = published();
    let path = &export(&shop, "--format madr")[0];
    shop.commit();
    shop.git("branch topic");
    for branch in ["topic", "main"] {
        shop.git(&format!("checkout -q {branch}"));
        shop.ok(&format!("discussion reopen --reason 'Found on {branch}'"));
        shop.publish();
        export(&shop, "--format madr");
        shop.commit();
    }
    Ran::from(shop.program("git").args(["merge", "topic"]).output().unwrap()).exits(1);
    shop.git(&format!("checkout --theirs -- {TASK}/revisions"));
    for step in shop.ok("discussion repair")["steps"].as_array().unwrap() {
        match step.as_str().unwrap().split_once(' ').unwrap() {
            ("git", arguments) => drop(shop.git(arguments)),
            (_, arguments) => drop(shop.ok(arguments)),
        }
    }
    shop.git("commit -q -m merged");
    assert_has(&shop.read(path), &["Found on topic"]);
    shop.ok("discussion check");
}

#[test]
fn an_export_does_not_stand_in_for_a_brief() {
    let shop = published();
    export(&shop, "--format madr --follow-up api");
    assert_eq!(shop.ok("discussion links")["unlinked"], json!(["api", "docs"]));
    shop.ok("discussion follow-up-brief --follow-up api");
    assert_eq!(column(&shop.ok("discussion links")["links"], "exportFormat"), json!([null, "madr"]));
}

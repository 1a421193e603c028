//! The log as crashes, editors, merges and other writers leave it.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

const DRAFT: &str = ".okstra/tasks/main/limits/discussion/draft.json";

fn decided() -> (Shop, String) {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    shop.ok("discussion decide --text 한도");
    let log = shop.read(RECORDS);
    (shop, log)
}

#[test]
fn what_an_editor_does_to_line_ends_changes_nothing() {
    let (shop, log) = decided();
    let version = shop.ok("discussion status")["draftVersion"].clone();
    for saved in [
        log.replace('\n', "\r\n"),
        log.replace('\n', "\n\n \n"),
        log.trim_end().into(),
        format!("\u{feff}{log}"),
        format!("{}\0\0", log.trim_end()),
    ] {
        shop.write(RECORDS, &saved);
        assert_eq!(shop.ok("discussion status")["draftVersion"], version, "{saved:?}");
        shop.ok("discussion decide --text More");
        assert_eq!(
            column(&shop.ok("discussion draft")["decisions"], "text"),
            json!(["한도", "More"]),
            "{saved:?}"
        );
    }
}

/// DS-12.
#[test]
fn a_torn_tail_is_ignored_and_then_moved_aside_and_a_stale_draft_is_renewed() {
    let (shop, log) = decided();
    let whole = &log.as_bytes()[..=log.trim_end().rfind('\n').unwrap()];
    let inside_a_character = &log.as_bytes()[whole.len()..=log.find('한').unwrap()];
    for tail in [inside_a_character, b"{", b"\0\0\0\0", b"{\"format\":1,\"id\0\0"] {
        shop.write(RECORDS, [whole, tail].concat());
        assert_eq!(shop.ok("discussion draft")["decisions"], json!([]));
        assert!(!shop.read(DRAFT).contains("D-0001"));
        assert_eq!(shop.ok("discussion decide --text Again")["record"]["id"], "D-0001");
        assert!(shop.files(".okstra").values().any(|bytes| bytes == tail));
        assert_eq!(shop.ok("discussion verify")["records"], 3);
    }
}

#[test]
fn a_batch_that_was_cut_off_counts_for_nothing_and_is_recorded_again() {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    shop.ok("discussion research");
    let (claims, log) = (column(&shop.ok("discussion draft")["claims"], "summary"), shop.read(RECORDS));
    shop.write(RECORDS, &log[..=log.trim_end().rfind('\n').unwrap()]);
    let cut = shop.ok("discussion draft");
    assert_eq!((&cut["phase"], &cut["claims"]), (&json!("researching"), &json!([])));
    shop.ok("discussion research");
    assert_eq!(column(&shop.ok("discussion draft")["claims"], "summary"), claims);
}

#[test]
fn damage_names_its_line_and_cause_and_is_never_written_to() {
    let (shop, log) = decided();
    let lines: Vec<_> = log.split_inclusive('\n').collect();
    for (damaged, expected) in [
        ([lines[0], "{\"format\":1,\n", lines[2]].concat(), &["line 2", "cut off"][..]),
        ([lines[0], "<<<<<<< HEAD\n", lines[1]].concat(), &["line 2", "conflict marker", "repair"]),
        ([&log, lines[2]].concat(), &["D-0001", "line 3", "line 4", "repair"]),
        ([lines[0], lines[2]].concat(), &["line 2", "missing"]),
        (format!("{log}stray words\n"), &["line 4", "not a JSON record"]),
        (log.replace("\"format\":1", "\"format\":2"), &["line 1", "newer version"]),
        (log.replace("\"format\":1", "\"format\":\"1\""), &["line 1", "is damaged"]),
        (log.replace('\n', "\r"), &["line 1", "CR line ends"]),
        (log.replace("\"decision\"", "\"vote\""), &["line 3", "newer version"]),
        ("{\"event\":\"x\"}".into(), &["line 1", "another program"]),
        (log.replace(KEY, "shop:main:other"), &["line 1", "shop:main:other"]),
    ] {
        shop.write(RECORDS, &damaged);
        for verb in ["status", "verify", "decide --text More"] {
            let stderr = shop.run(&format!("discussion {verb}")).exits(3).stderr;
            assert_has(&stderr, &[&[RECORDS], expected].concat());
        }
        assert_eq!(shop.read(RECORDS), damaged);
        assert_eq!(shop.ok("discussion list")["discussions"][0]["phase"], "unknown");
    }
}

/// DS-13.
#[test]
fn sixteen_writers_at_once_keep_every_record_under_distinct_ids() {
    let (shop, _) = decided();
    let ran = shop.run_together((0..16).map(|number| format!("discussion decide --json --text {number}")));
    let ids: BTreeSet<_> =
        ran.into_iter().map(|ran| ran.exits(0).json()["record"]["id"].to_string()).collect();
    assert_eq!((ids.len(), shop.ok("discussion draft")["decisions"].as_array().unwrap().len()), (16, 17));
}

#[test]
fn a_live_holder_of_the_lock_stops_writes_after_a_while_and_no_reads() {
    let (shop, _) = decided();
    let holder = std::fs::File::open(shop.root.join(RECORDS).with_file_name(".lock")).unwrap();
    holder.lock().unwrap();
    shop.ok("discussion status");
    assert_has(
        &shop.run("discussion decide --text More").exits(3).stderr,
        &["Another okstra command has held"],
    );
    holder.unlock().unwrap();
    assert_eq!(shop.ok("discussion decide --text More")["created"], true);
}

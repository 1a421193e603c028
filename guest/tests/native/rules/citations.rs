//! Quotes, held against the source when they are made and again later.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::world::*;

fn citing(disk: &Disk, evidence: Value) -> Value {
    disk.research(|_| Some(json!({"findings": [{"summary": "Found", "evidence": evidence}]}).to_string()));
    disk.draft()["claims"][0]["evidence"].take()
}

fn checked(source: &str, line: u32, quote: &str) -> Value {
    let disk = framed(&["a"]);
    disk.put("source.txt", source);
    citing(&disk, json!([{"path": "source.txt", "line": line, "quote": quote}]))[0]["check"].take()
}

#[test]
fn only_the_projects_own_files_ground_a_claim() {
    let disk = framed(&["a"]);
    disk.put(".git/config", "Limit");
    disk.put("huge.txt", vec![b' '; (16 << 20) + 1]);
    let cited =
        [RECORDS, ".git/config", "gone.py", "huge.txt"].map(|path| json!({"path": path, "quote": "Limit"}));
    assert_eq!(
        each(&citing(&disk, json!(cited)), "check"),
        ["not-found", "not-found", "not-found", "unchecked"]
    );
}

#[test]
fn a_quote_is_at_its_line_when_one_character_of_it_is() {
    let source = "one\ntwo\n\nthree\nfour\n";
    for (line, quote, check) in [
        (2, "one t", "confirmed"),
        (2, "o thr", "confirmed"),
        (2, "one", "moved"),
        (2, "thr", "moved"),
        (3, "two three", "moved"),
        (4, "wo", "moved"),
        (4, "ree", "confirmed"),
    ] {
        assert_eq!(checked(source, line, quote), check, "{quote} at {line}");
    }
}

#[test]
fn a_long_quote_may_stop_inside_a_number() {
    let quote = format!("{} = 10", "X".repeat(80));
    assert_eq!(checked(&format!("{quote}00"), 1, &quote), "confirmed");
}

#[test]
fn drift_follows_a_quote_and_fails_once_it_is_gone() {
    let disk = published();
    let drift = || {
        let report = disk.drift().unwrap();
        json!([report["ok"], report["evidence"][0]["state"], report["evidence"][0]["currentLine"]])
    };
    assert_eq!(drift(), json!([true, "intact", 1]));
    disk.put("limit.py", "import os\n\nLIMIT = 100\n");
    assert_eq!(drift(), json!([true, "moved", 3]));
    disk.put("limit.py", "LIMIT = 1000\n");
    assert_eq!(drift(), json!([false, "changed", null]));
    disk.remove("limit.py");
    assert_eq!(drift(), json!([false, "missing", null]));
}

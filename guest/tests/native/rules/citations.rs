//! Quotes, held against the source when they are made and again later.

use okstra_discussion::engine::citation::Source;
use okstra_discussion::model::Drift;
use okstra_discussion::store::io::Folder;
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
    let stored = citing(&disk, json!(cited));
    assert_eq!(each(&stored, "check"), ["not-found", "not-found", "not-found", "unchecked"]);
    assert_eq!(stored[3]["cause"], "too-large");
}

#[test]
fn a_quote_is_at_its_line_when_one_character_of_it_is() {
    let source = "first_name(\n)second_name(\n\nthird_name\n";
    for (line, quote, check) in [
        (2, "first_name()", "confirmed"),
        (2, "(third_name", "confirmed"),
        (2, "first_name(", "moved"),
        (2, "third_name", "moved"),
        (3, "second_name( third_name", "moved"),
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

const SOURCE: &str = "\
LIMIT = 100

def allow(requests):
    if requests > LIMIT:
        pass
    return log(
        requests, internal,
    )
x = 1
# 하루 한도를 넘으면 거절한다
HELP = \"`okstra run` loads...\"
404: not_found,
";

/// The citation as it is stored. One that is grounded must also be intact for `drift`.
fn stored(citation: Value) -> Value {
    let disk = framed(&["a"]);
    disk.put("src/a.py", SOURCE);
    disk.put("notes:1", "a file with a colon in its name");
    let stored = citing(&disk, json!([citation]))[0].take();
    if stored["check"] != "not-found" {
        assert_eq!(drift_of(&disk, &stored), Drift::Intact, "{stored}");
    }
    stored
}

fn drift_of(disk: &Disk, citation: &Value) -> Drift {
    let mut source = Source::new(Folder::source(disk).unwrap());
    source.drift(citation["path"].as_str().unwrap(), &serde_json::from_value(citation.clone()).unwrap()).0
}

fn cite(path: &str, line: impl Into<Option<u32>>, quote: &str) -> Value {
    json!({"path": path, "line": line.into(), "quote": quote})
}

fn confirmed(line: u32, quote: &str) -> Value {
    json!({"path": "src/a.py", "line": line, "quote": quote, "check": "confirmed"})
}

#[test]
fn a_quote_that_says_too_little_grounds_nothing() {
    for (line, quote) in [
        (3, ")"),
        (8, ")"),
        (3, "e"),
        (1, "IMIT"),
        (1, "IMIT = 100"),
        (1, "LIMIT"),
        (1, "100"),
        (6, "return"),
        (7, "nternal"),
        (1, "internal"),
        (4, "pass"),
        (10, "한"),
        (3, "`e`"),
        (3, "3: e"),
        (3, "d ... )"),
        (3, "..."),
    ] {
        assert_eq!(checked(SOURCE, line, quote), "not-found", "{quote} at {line}");
    }
}

#[test]
fn a_short_quote_grounds_where_it_identifies_its_place() {
    for (line, quote, check) in [
        (5, "pass", "confirmed"),
        (9, "x = 1", "confirmed"),
        (7, "internal", "confirmed"),
        (10, "한도", "confirmed"),
        (1, "하루 한도", "moved"),
        (2, "LIMIT = 100", "moved"),
        (2, "not_found", "moved"),
    ] {
        assert_eq!(checked(SOURCE, line, quote), check, "{quote} at {line}");
    }
}

#[test]
fn a_short_quote_that_was_stored_as_grounded_does_not_drift() {
    let disk = project();
    disk.put("src/a.py", SOURCE);
    assert_eq!(drift_of(&disk, &confirmed(1, "IMIT")), Drift::Intact);
    assert_eq!(drift_of(&disk, &confirmed(1, ")")), Drift::Moved);
}

#[test]
fn a_path_as_a_tool_shows_it_is_stored_clean() {
    for path in [
        "src/a.py:3",
        "src/a.py:3-5",
        "./src/a.py:3:5",
        "src/a.py#L3",
        "src/a.py#L3-L5",
        "`src/a.py:3`",
        "file:///shop/src/a.py#L3",
        "/home/me/link-to-shop/src/a.py:3",
    ] {
        assert_eq!(
            stored(cite(path, None, "def allow(requests):")),
            confirmed(3, "def allow(requests):"),
            "{path}"
        );
    }
    assert_eq!(stored(cite("notes:1", 1, "a file with a colon"))["path"], "notes:1");
}

#[test]
fn a_file_elsewhere_is_not_taken_for_the_projects_by_its_name() {
    for (path, quote) in [("/usr/lib/src/a.py", "LIMIT = 7"), ("/shop2/../src/a.py", "LIMIT = 100")] {
        let stored = stored(cite(path, 1, quote));
        assert_eq!([&stored["path"], &stored["check"]], [path, "not-found"]);
    }
}

#[test]
fn a_quote_as_a_tool_shows_it_is_stored_clean() {
    for quote in [
        "3: def allow(requests):",
        "     3\tdef allow(requests):",
        "  3→def allow(requests):",
        "3 | def allow(requests):",
        "src/a.py:3:def allow(requests):",
        "`def allow(requests):`",
        "```python\n3: def allow(requests):\n```",
        "3: `def allow(requests):`",
        "def allow(requests): ...",
        "… def allow(requests):",
        "`def allow(...):`",
    ] {
        assert_eq!(stored(cite("src/a.py", 3, quote)), confirmed(3, "def allow(requests):"), "{quote}");
    }
    let lines = "def allow(requests):\n    if requests > LIMIT:\n        pass";
    for quote in [
        json!("3: def allow(requests):\n4:     if requests > LIMIT:\n5:         pass"),
        json!("3: def allow(requests):\n...\n5:         pass"),
        json!(Vec::from_iter(lines.lines())),
    ] {
        assert_eq!(stored(json!({"path": "src/a.py", "line": "L3", "quote": quote})), confirmed(3, lines));
    }
    assert_eq!(stored(cite("src/a.py", None, "5:     pass")), confirmed(5, "pass"));
}

#[test]
fn a_quote_keeps_the_marks_that_its_source_has() {
    for (line, quote) in [(11, "`okstra run`"), (11, "run` loads..."), (12, "404: not_found,")] {
        assert_eq!(stored(cite("src/a.py", line, quote)), confirmed(line, quote));
    }
}

#[test]
fn the_marks_of_a_tool_do_not_ground_an_invented_quote() {
    for (line, quote) in [
        (1, "`LIMIT = 7`"),
        (1, "LIMIT = 10..."),
        (3, "def allow(... burst):"),
        (3, "pass ... def allow("),
        (12, "500: not_found,"),
    ] {
        let stored = stored(cite("src/a.py", line, quote));
        assert_eq!([&stored["quote"], &stored["check"]], [quote, "not-found"]);
    }
}

/// The citation of a project's one file as it is stored, and the project.
fn stored_from(path: &str, bytes: impl Into<Vec<u8>>, citation: Value) -> (Value, Disk) {
    let disk = framed(&["a"]);
    disk.put(path, bytes);
    (citing(&disk, json!([citation]))[0].take(), disk)
}

#[test]
fn a_name_is_the_same_file_in_nfc_and_nfd() {
    let spellings = [
        "b\u{fc}ro/src/\u{d55c}.py",
        "bu\u{308}ro/src/\u{1112}\u{1161}\u{11ab}.py",
        "bu\u{308}ro/src/\u{d55c}.py",
    ];
    for on_disk in spellings {
        for cited in spellings {
            let (stored, disk) = stored_from(on_disk, SOURCE, cite(cited, 1, "LIMIT = 100"));
            assert_eq!([&stored["check"], &stored["path"]], ["confirmed", on_disk], "{cited:?}");

            // A checkout on another system may spell it the other way.
            disk.remove(on_disk);
            disk.put(cited, SOURCE);
            assert_eq!(drift_of(&disk, &stored), Drift::Intact, "{on_disk:?} as {cited:?}");
        }
    }
    let (stored, _) = stored_from("buro/a.py", SOURCE, cite("b\u{fc}ro/a.py", 1, "LIMIT = 100"));
    assert_eq!(stored["check"], "not-found");
}

#[test]
fn of_two_files_whose_names_differ_only_in_form_the_cited_one_is_read() {
    let disk = framed(&["a"]);
    disk.put("\u{e9}/a.py", "LIMIT = 100");
    disk.put("e\u{301}/a.py", "LIMIT = 60");
    let cited = json!([cite("\u{e9}/a.py", 1, "LIMIT = 100"), cite("e\u{301}/a.py", 1, "LIMIT = 60")]);
    assert_eq!(each(&citing(&disk, cited), "check"), ["confirmed", "confirmed"]);
}

const NOTEBOOK: &str = r#"{
 "cells": [
  {
   "cell_type": "code",
   "outputs": [{"output_type": "stream", "text": ["Read \"sales.csv\"\n"]}],
   "source": [
    "sales = read_csv(\"sales.csv\")\n",
    "if sales.empty:\n",
    "\tprint(\"\ub9e4\ucd9c\\n\")\n",
    "pass"
   ]
  },
  {"cell_type": "markdown", "source": "Prices are \"net\".\nTax is added later."}
 ]
}"#;

#[test]
fn a_quote_from_a_notebooks_cell_is_grounded_at_its_line_of_the_file() {
    for (path, line, quote, expected) in [
        ("a.ipynb", 7, r#"sales = read_csv("sales.csv")"#, json!(["confirmed", null])),
        ("a.ipynb", 1, r#"sales = read_csv("sales.csv")"#, json!(["moved", 7])),
        ("a.ipynb#cell-1", 2, "if sales.empty:\n    print(\"매출\\n\")", json!(["moved", 8])),
        ("a.ipynb (cell 1)", 7, "sales = read_csv(...)\nif sales.empty:", json!(["confirmed", null])),
        ("a.ipynb", 10, "pass", json!(["confirmed", null])),
        ("a.ipynb", 13, "Prices are \"net\".\nTax is added later.", json!(["confirmed", null])),
        ("a.ipynb", 5, r#"Read "sales.csv""#, json!(["confirmed", null])),
        ("a.ipynb", 7, r#""sales = read_csv(\"sales.csv\")\n","#, json!(["confirmed", null])),
    ] {
        let (stored, disk) = stored_from("a.ipynb", NOTEBOOK, cite(path, line, quote));
        assert_eq!(json!([stored["check"], stored["foundLine"]]), expected, "{quote}");
        assert_eq!(drift_of(&disk, &stored), Drift::Intact, "{quote}");
    }
    let (invented, _) = stored_from("a.ipynb", NOTEBOOK, cite("a.ipynb", 7, r#"read_csv("costs.csv")"#));
    assert_eq!(invented["check"], "not-found");
}

#[test]
fn drift_follows_a_quote_through_a_notebook() {
    let (stored, disk) = stored_from("a.ipynb", NOTEBOOK, cite("a.ipynb", 7, r#"read_csv("sales.csv")"#));
    for (now, expected) in [
        (NOTEBOOK.replace('\n', ""), Drift::Moved),
        (NOTEBOOK.replace(r#"(\"sales.csv\")"#, "('sales.csv')"), Drift::Intact),
        (NOTEBOOK.replace("sales.csv", "costs.csv"), Drift::Changed),
    ] {
        disk.put("a.ipynb", now);
        assert_eq!(drift_of(&disk, &stored), expected);
    }
}

#[test]
fn a_quote_that_source_in_another_encoding_may_hold_is_unchecked() {
    let latin_1 = &b"LIMIT = 100\nNAME = 'M\xfcller'\n"[..];
    let (unchecked, not_found) = (json!(["unchecked", "not-unicode"]), json!(["not-found", null]));
    for (source, quote, expected) in [
        (latin_1, "NAME = 'Müller'", &unchecked),
        (latin_1, "NAME = 'M\u{fffd}ller'", &unchecked),
        (b"NAME = '\x93\xfa\x96\x7b'", "NAME = '日本'", &unchecked),
        (b"NAME = '\x1b$BF|K\\\x1b(B'", "NAME = '日本'", &unchecked),
        (b"M\0A\0X\0 \0=\0 \x005\0", "MAX = 5", &unchecked),
        (latin_1, "LIMIT = 100", &json!(["confirmed", null])),
        (b"NAME = 'M\xc3\xbcller' # \xff", "NAME = 'Müller'", &json!(["confirmed", null])),
        (latin_1, "LIMIT = 60", &not_found),
        (b"NAME = 'Miller'", "NAME = 'Müller'", &not_found),
    ] {
        let (stored, disk) = stored_from("a.py", source, cite("a.py", 1, quote));
        assert_eq!(json!([stored["check"], stored["cause"]]), *expected, "{quote}");

        // An okstra that dropped the cause would build another revision from these records.
        for record in disk.text(RECORDS).lines().filter(|line| line.contains("\"quote\"")) {
            let format = record.parse::<Value>().unwrap()["format"].take();
            assert_eq!(format, if *expected == unchecked { 2 } else { 1 }, "{record}");
        }
    }
}

//! Cited code that was reformatted, or moved to another file.

use okstra_discussion::base::wit::FileHistory;
use okstra_discussion::discussion::publication::drift;
use okstra_discussion::engine::citation::Source;
use okstra_discussion::model::Drift;
use okstra_discussion::store::io::Folder;
use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::parsed;
use crate::world::*;

/// What has become of a quote from the first line of a file that now has this text.
fn drift_in(now: &str, quote: &str) -> Drift {
    let disk = project();
    disk.put("code", now);
    let citation = json!({"path": "code", "line": 1, "quote": quote, "check": "confirmed"});
    Source::new(Folder::source(&disk).unwrap()).drift("code", &serde_json::from_value(citation).unwrap()).0
}

#[test]
fn a_formatter_leaves_a_quote_intact() {
    for (before, after) in [
        ("mode = 'strict'", "mode = \"strict\""),
        (r#"say('it\'s', "a \"b\"")"#, r#"say("it's", 'a "b"')"#),
        ("'''Limits the rate.", "\"\"\"Limits the rate."),
        ("get(url, timeout=30)", "get(\n    url,\n    timeout=30,\n)"),
        ("get(url)", "get(url,)"),
        ("sizes = [1, 2]", "sizes = [1, 2,]"),
        ("const a = {b: ['c']}", "const a = {\n  b: [\n    \"c\",\n  ],\n};"),
        ("const a = 1;\nconst b = 2;", "const a = 1\nconst b = 2"),
        ("$price = '5 $'", "$price = \"5 $\""),
    ] {
        assert_eq!(drift_in(after, before), Drift::Intact, "{before}");
        assert_eq!(drift_in(before, after), Drift::Intact, "{after}");
    }
    assert_eq!(drift_in("get(url, timeout=30)", "timeout=30,"), Drift::Intact);
    assert_eq!(drift_in("\n\nmode = \"strict\"", "mode = 'strict'"), Drift::Moved);
}

#[test]
fn a_changed_value_is_not_taken_for_formatting() {
    for (before, after) in [
        ("mode = 'strict'", "mode = \"lax\""),
        ("limit = '100'", "limit = 100"),
        ("get(url, timeout=30)", "get(url, timeout=300,)"),
        ("sizes = [1, 2]", "sizes = [1, 2, 3]"),
        ("sizes = [1, 2]", "sizes = [12]"),
        ("timeout=30,", "get(timeout=30 * 2)"),
        ("limit = 100;", "limit = 100 * 2"),
        ("ports = (80,)", "ports = (80)"),
        ("ports = (80)", "ports = (80,)"),
        (r"/\d{2,}/.test(a)", r"/\d{2}/.test(a)"),
        ("split('[a,]')", "split('[a]')"),
        ("say(\"'\")", "say('\"')"),
        ("echo '$HOME'", "echo \"$HOME\""),
    ] {
        assert_eq!(drift_in(after, before), Drift::Changed, "{before}");
    }
}

/// A revision that cites `limit.py`, which is gone, in a project with these files.
fn without_the_cited_file(files: &[(&str, &str)]) -> Disk {
    let disk = published();
    disk.remove("limit.py");
    files.iter().for_each(|(path, text)| disk.put(path, *text));
    disk
}

fn first_row(report: Value) -> Value {
    json!([report["ok"], report["evidence"][0]["state"], report["evidence"][0]["currentPath"]])
}

#[test]
fn without_a_history_a_file_is_found_only_by_its_name() {
    let (old, missing) = ("LIMIT = 100", json!([false, "missing", null]));
    for (path, text, expected) in [
        ("src/My.App/limit.py", old, &json!([true, "moved", "src/My.App/limit.py"])),
        ("src/limit.py", "LIMIT = 60", &missing),
        ("tests/test_limit.py", old, &missing),
        ("node_modules/a/limit.py", old, &missing),
        ("target/limit.py", old, &missing),
        ("worktree/limit.py", old, &missing),
    ] {
        let disk = without_the_cited_file(&[(path, text), ("worktree/.git", "gitdir: elsewhere")]);
        assert_eq!(first_row(disk.drift().unwrap()), *expected, "{path}");
    }
}

#[test]
fn the_search_does_not_enter_the_folders_of_dependencies() {
    let calls_with = |packages: usize| {
        let disk = without_the_cited_file(&[]);
        (0..packages).for_each(|number| disk.put(&format!("node_modules/p{number}/limit.py"), "LIMIT = 100"));
        let before = disk.calls();
        disk.drift().unwrap();
        disk.calls() - before
    };
    assert_eq!(calls_with(1), calls_with(100));
}

#[test]
fn of_the_files_that_came_when_the_cited_one_went_a_namesake_decides() {
    for (added, expected) in [
        (&["notes.md", "quota.py"][..], json!([true, "moved", "quota.py"])),
        (&["quota.py", "src/limit.py"], json!([false, "changed", "src/limit.py"])),
        (&["notes.md"], json!([false, "missing", null])),
    ] {
        let old = "LIMIT = 100";
        let files =
            [("notes.md", old), ("quota.py", old), ("old/limit.py", old), ("src/limit.py", "LIMIT = 60")];
        let disk = without_the_cited_file(&files);
        let added = added.iter().map(|path| path.to_string()).collect();
        let history = FileHistory { renamed: Vec::new(), removed: vec!["limit.py".into()], added };
        assert_eq!(
            first_row(parsed(drift::with_history(&disk, &disk.as_call(), history)).unwrap()),
            expected
        );
    }
}

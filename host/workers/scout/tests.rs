//! Scout as its caller sees it, on small projects.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::*;

/// A later file replaces an earlier one of the same path.
pub fn project<C: AsRef<[u8]>>(files: &[(&str, C)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, content) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    root
}

fn about(subject: &str) -> Request {
    Request { subject: subject.into(), ..Request::default() }
}

fn findings_for(project: &TempDir, request: &Request) -> Vec<Value> {
    let reply: Value = serde_json::from_str(&research(project.path(), request).unwrap()).unwrap();
    reply["findings"].as_array().unwrap().clone()
}

fn paths(project: &TempDir, request: &Request) -> Vec<String> {
    let findings = findings_for(project, request);
    findings.iter().map(|finding| finding["evidence"][0]["path"].as_str().unwrap().into()).collect()
}

fn shop() -> TempDir {
    project(&[
        ("src/limits.py", "import time\n\ndef check_daily_limit(card):\n    return card.spent < 100\n"),
        (
            "src/checkout.py",
            "from limits import check_daily_limit\n\ndef pay(card):\n    check_daily_limit(card)\n",
        ),
        ("src/mail.py", "def send(to):\n    pass\n"),
        ("tests/test_pay.py", "def test_daily_limit():\n    assert pay(card)\n"),
        ("config.toml", "daily_limit = 100\n"),
        ("README.md", "# Shop\n\nCards have a daily limit.\n"),
    ])
}

#[test]
fn each_place_says_which_words_of_the_subject_no_file_has() {
    let findings = findings_for(&shop(), &about("A daily limit for crypto wallets"));
    assert_eq!(findings.len(), 5);
    for summary in findings.iter().map(|finding| finding["summary"].as_str().unwrap()) {
        assert!(summary.ends_with("daily, limit). No file matches: crypto, wallets"), "{summary}");
    }
}

#[test]
fn the_definition_comes_first_and_each_place_says_what_it_is() {
    let findings = findings_for(&shop(), &about("Change the daily limit"));
    assert_eq!(
        findings[0]["evidence"],
        json!([{"path": "src/limits.py", "line": 3, "quote": "def check_daily_limit(card):"}])
    );
    let mut summaries: Vec<_> = findings.iter().map(|finding| finding["summary"].as_str().unwrap()).collect();
    summaries.sort_unstable();
    assert_eq!(
        summaries,
        [
            "Caller of `check_daily_limit` in src/checkout.py (matches: daily, limit)",
            "Definition of `check_daily_limit` in src/limits.py (matches: daily, limit)",
            "Documentation in README.md (matches: daily, limit)",
            "Setting in config.toml (matches: daily, limit)",
            "Test in tests/test_pay.py (matches: daily, limit)",
        ]
    );
}

#[test]
fn a_name_that_only_a_test_defines_has_no_callers() {
    let project = project(&[("tests/setup.py", "DAILY_LIMIT = 5"), ("app.py", "print(DAILY_LIMIT)")]);
    let findings = findings_for(&project, &about("daily limit"));
    assert!(findings.iter().any(|finding| finding["summary"] == "Code in app.py (matches: daily, limit)"));
}

#[test]
fn a_rare_word_outweighs_a_common_one() {
    let project =
        project(&[("a.rs", "request request"), ("b.rs", "request"), ("c.rs", "request"), ("d.rs", "quota")]);
    assert_eq!(paths(&project, &about("request quota"))[0], "d.rs");
}

#[test]
fn ten_places_keep_room_for_a_test_and_break_ties_by_path() {
    let names: Vec<String> =
        (10..40).map(|number| format!("src/{number}.rs")).chain(["tests/a.rs".into()]).collect();
    let project = project(&names.iter().map(|name| (name.as_str(), "quota")).collect::<Vec<_>>());
    assert_eq!(paths(&project, &about("quota")), [&names[..9], &names[30..]].concat());
}

#[test]
fn a_file_that_the_user_names_comes_first() {
    assert_eq!(paths(&shop(), &about("Explain the daily limit in README.md"))[0], "README.md");
}

#[test]
fn materials_and_answers_widen_the_search() {
    let mut request = about("Receipts");
    request.materials.push("They go out by mail".into());
    request.answers.push(Answer { question: "Where?".into(), text: "In the config".into() });
    assert_eq!(paths(&shop(), &request), ["src/mail.py", "config.toml"]);
}

#[test]
fn no_match_gives_no_findings_and_still_asks() {
    for (project, subject) in
        [(shop(), "Add zebra support"), (shop(), "?!"), (TempDir::new().unwrap(), "limit")]
    {
        let reply: Value = serde_json::from_str(&research(project.path(), &about(subject)).unwrap()).unwrap();
        assert_eq!(reply["findings"], json!([]));
        assert_eq!(reply["questions"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn a_missing_project_is_an_error_that_names_it() {
    let error = research(&shop().path().join("gone"), &about("limit")).unwrap_err();
    assert_eq!(error.code, "io");
    assert!(error.message.contains("gone"), "{error}");
}

#[test]
fn every_way_to_save_a_file_gives_the_same_citations() {
    let clean = "// 한도\n\nfn quota() {}\n";
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in
        [clean.into(), windows.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        assert_eq!(
            findings_for(&project(&[("a.rs", bytes)]), &about("quota 한도"))[0]["evidence"],
            json!([{"path": "a.rs", "line": 3, "quote": "fn quota() {}"}, {"path": "a.rs", "line": 1, "quote": "// 한도"}])
        );
    }
}

#[test]
fn subjects_in_other_scripts_find_their_file() {
    let project = project(&[
        ("ko.py", "# 일일 결제한도는 100건이다"),
        ("ja.py", "# 支払いの上限をリセット"),
        ("zh.py", "# 检查每日退款额度"),
        ("ru.py", "# Проверка платежей"),
        ("th.py", "# ตรวจสอบวงเงินรายวัน"),
    ]);
    for (subject, path) in [
        ("결제 한도를 올리고 싶다", "ko.py"),
        ("上限を上げたい", "ja.py"),
        ("提高退款额度", "zh.py"),
        ("Ограничить платежи", "ru.py"),
        ("เพิ่มวงเงิน", "th.py"),
    ] {
        assert_eq!(paths(&project, &about(subject)), [path]);
    }
}

#[test]
fn scout_never_votes() {
    let reply: Value = serde_json::from_str(&verify(&["F-001".into(), "F-002".into()])).unwrap();
    let reason = "Scout searches for words and does not reason, so it cannot judge a claim.";
    let verdicts =
        ["F-001", "F-002"].map(|id| json!({"finding": id, "verdict": "unverifiable", "reason": reason}));
    assert_eq!(reply, json!({"verdicts": verdicts}));
}

#[test]
fn an_answer_lists_hits_and_says_that_it_is_a_search() {
    let hit = answer(shop().path(), "Who sends mail?", &about("Receipts")).unwrap();
    assert!(hit.starts_with(DISCLAIMER) && hit.ends_with("src/mail.py:1  def send(to):"), "{hit}");
    let miss = answer(shop().path(), "Any zebras?", &about("Receipts")).unwrap();
    assert!(miss.starts_with(DISCLAIMER) && miss.contains("found none"), "{miss}");
}

//! The short way through `okstra discuss`, which an editor or a terminal brings.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::model_written;
use crate::support::*;

const START: &str = "discuss 'Limit requests' --task limits --worker a --worker b --editor ed";

fn prompts(screen: &str) -> usize {
    screen.lines().filter(|line| line.starts_with('>')).count()
}

fn lines(replies: &[&str]) -> String {
    replies.iter().map(|reply| format!("{reply}\n")).collect()
}

fn list() -> Value {
    json!({
        "requirements": [
            {"text": "Allow 100 a minute", "verify": "one more gets 429", "appliesTo": "api", "from": ["P1", "A-0001"]},
            {"text": "Explain the limit", "appliesTo": "docs", "from": []},
        ],
        "inScope": [{"text": "The public API", "from": []}],
        "excluded": [{"text": "Billing", "from": []}],
        "dropped": [{"proposal": "P2", "reason": "Nobody reads logs"}],
        "direction": "A token bucket",
    })
}

/// `b` objects to K-0001, and recommends another answer than `a` to the one question.
fn disputing(list: &Value) -> Shop {
    let shop = Shop::new();
    let asking = |text, recommended| json!([{"text": text, "options": ["Shared", "For each client"], "recommended": recommended}]);
    let of_a = json!({
        "findings": [finding("Nothing reads the limit", "LIMIT = 100")],
        "questions": asking("Per client or shared?", "Shared"),
        "requirements": [{"text": "Allow 100"}, {"text": "Log each refusal"}],
    });
    let of_b = json!({"findings": [], "questions": asking("One limit for all?", "For each client")});
    let objection =
        json!({"verdicts": [{"finding": "F-001", "verdict": "disagree", "reason": "allow() does"}]});
    shop.worker("a", &[("research", prints(&of_a))]);
    shop.worker("b", &[("research", prints(&of_b)), ("verify", prints(&objection))]);
    shop.worker(
        "ed",
        &[("merge", prints(&json!({"questions": [[1, 2]], "split": [1]}))), ("draft", prints(list))],
    );
    shop
}

/// At the review, with "For each client" as A-0001.
fn reviewing() -> Shop {
    let shop = disputing(&list());
    shop.run_with(START, lines(&["", "", "", "2"])).exits(0);
    shop
}

#[test]
fn enter_alone_takes_model_written_replies_to_the_confirmation_in_nine_prompts() {
    let shop = model_written::shop();
    let screen = shop
        .run_with("discuss 'Discard or rename' --task limits --editor ed", "\n".repeat(100))
        .exits(0)
        .stdout;
    assert_eq!(prompts(&screen), 9, "{screen}");
    assert_eq!(screen.lines().filter(|line| line.starts_with("  K-00")).count(), 16);
    assert_has(
        &screen,
        &["Agreed (16)", "Questions for you (3)", "Follow-ups: discard, rename", "Type confirm"],
    );
    assert!(!screen.contains("Research again") && !screen.contains("guest/src/log.rs"), "{screen}");
    assert!(screen.lines().all(|line| line.chars().count() <= 80), "{screen}");

    let screen = shop.run_with("discuss", lines(&["/findings K-0001", "confirm"])).exits(0).stdout;
    assert_has(&screen, &["guest/src/log.rs:159", "Also put as:", "limits-discard.md", "limits-rename.md"]);
    let revision = shop.ok("discussion revision-show");
    let lengths =
        ["claims", "questions", "requirements", "scope"].map(|key| revision[key].as_array().unwrap().len());
    assert_eq!(lengths, [16, 4, 14, 11]);
    assert_eq!(shop.calls("ed"), ["merge", "draft", "draft"]);
}

#[test]
fn what_needs_the_user_comes_first_and_enter_takes_no_side_in_a_split() {
    let shop = disputing(&list());
    let screen = shop.run_with(START, lines(&["", "", "", ""])).exits(0).stdout;
    assert_has(&screen, &["1. Shared (recommended by some)", "2. For each client (recommended by some)"]);
    assert_eq!(shop.ok("discussion draft")["questions"][0]["state"], "deferred");
    let review = screen.split_once("Review:").unwrap().1;
    let places = ["K-0001 Nothing reads", "P2 Log each refusal", "Why: Nobody reads logs", " 1. Allow 100"]
        .map(|part| review.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{review}");
}

#[test]
fn entries_are_changed_dropped_and_taken_back_before_one_acceptance() {
    let shop = reviewing();
    shop.run_with(
        "discuss",
        lines(&[
            "1",
            "Allow 60 a minute",
            "",
            "2",
            "d",
            "3",
            "f",
            "api",
            "1",
            "b",
            "2",
            "direction",
            "Count",
        ]),
    )
    .exits(0);
    assert_eq!(shop.ok("discussion draft")["requirements"], json!([]));
    let screen =
        shop.run_with("discuss", lines(&["P2", "add", "x", "Refunds", "", "confirm"])).exits(0).stdout;
    assert_has(&screen, &["[dropped] Explain the limit", "Follow-ups: api\n"]);

    let revision = shop.ok("discussion revision-show");
    let requirements = &revision["requirements"];
    assert_eq!(
        column(requirements, "text"),
        json!(["Log each refusal", "Allow 60 a minute — verify: one more gets 429"])
    );
    assert_eq!(column(requirements, "wordedBy"), json!(["a-analyser", "user"]));
    assert_eq!(
        (&requirements[1]["endState"], &requirements[1]["from"]),
        (&json!("PB"), &json!(["P1", "A-0001"]))
    );
    assert_eq!(column(&revision["scope"], "appliesTo"), json!([null, "api", null]));
    assert_eq!(revision["direction"], "Count");
}

#[test]
fn a_contested_claim_is_settled_and_a_correction_by_number_brings_a_new_list() {
    let shop = reviewing();
    let replies = lines(&["K-0001", "2", "allow() reads it", "/correct A-0001 1", "", "no"]);
    let screen = shop.run_with("discuss", replies).exits(0).stdout;
    let confirmation = screen.split_once("Draft: ").unwrap().1;
    assert_has(
        confirmation,
        &["It does not hold: allow() reads it", "Before you confirm", "\"For each client\""],
    );
    assert!(!confirmation.contains("in dispute"), "{confirmation}");
    let answer = shop.ok("discussion draft")["questions"][0]["answer"].take();
    assert_eq!((&answer["text"], &answer["basis"]), (&json!("Shared"), &json!("chosen-option")));
    assert_has(&shop.instruction("ed", "draft"), &["A-0002, chosen option: Shared"]);
}

#[test]
fn settling_a_claim_keeps_the_list_and_the_users_words_outlast_a_new_one() {
    let shop = reviewing();
    shop.run_with(
        "discuss",
        lines(&["drop 2", "1", "Allow 60 a minute", "", "/settle K-0001 holds I ran it"]),
    )
    .exits(0);
    assert_eq!(shop.calls("ed"), ["merge", "draft"]);

    let mut other = list();
    other["requirements"][0]["text"] = "Allow 100 for each key".into();
    other["requirements"][1]["text"] = "Explain the new limit".into();
    shop.worker("ed", &[("draft", prints(&other))]);
    let screen = shop.run_with("discuss", "/editor\n").exits(0).stdout;
    assert_has(
        screen.rsplit_once("Review:").unwrap().1,
        &["other words\n  - Explain the limit", "1. Allow 100 for each key", "3. Allow 60 a minute"],
    );
}

#[test]
fn answers_in_conflict_are_put_to_the_user_before_the_review() {
    let mut conflicting = list();
    conflicting["conflicts"] = json!([{"between": ["A-0001", "D-0001"], "reason": "One limit is not many"}]);
    let shop = disputing(&conflicting);
    let screen =
        shop.run_with(START, lines(&["", "", "", "/decide One limit", "2", "1", "1"])).exits(0).stdout;
    assert_has(
        &screen,
        &["One limit is not many", "2. D-0001: One limit", "Your answer (A-0002): Shared", "Review:"],
    );
    assert_eq!(shop.ok("discussion draft")["proposals"]["conflicts"], json!([]));
}

#[test]
fn after_a_reopening_the_user_goes_straight_to_the_entry() {
    let shop = reviewing();
    shop.run_with("discuss", lines(&["", "confirm"])).exits(0);
    let replies = lines(&["Too slow", "1", "Allow 60 a minute", "", "", "", "confirm", "a"]);
    let screen = shop.run_with("discuss", replies).exits(0).stdout;
    assert_eq!(prompts(&screen), 8, "{screen}");
    assert_has(
        &shop.read(".okstra/briefs/main/limits-api.md"),
        &["revision-002", "Allow 60 a minute — verify: one more gets 429"],
    );
    assert_eq!(shop.calls("ed"), ["merge", "draft"]);
}

#[test]
fn a_failed_editor_is_offered_again_and_blocks_nothing() {
    let shop = disputing(&list());
    shop.worker("ed", &[("merge|draft", "echo out of order >&2; exit 1".into())]);
    let screen = shop.run_with(START, lines(&["", "", "", "r", "", "", ""])).exits(0).stdout;
    assert_has(&screen, &["could not merge the findings", "out of order", "/editor", " 2. Log each refusal"]);
    assert_eq!(shop.calls("a"), ["research"]);
    assert_eq!(shop.calls("ed"), ["merge", "merge", "merge", "merge", "draft", "draft"]);
    shop.run_with("discuss", lines(&["", "confirm"])).exits(0);
    assert_eq!(shop.ok("discussion status")["phase"], "completed");
}

#[test]
fn research_is_done_again_only_when_the_user_asks() {
    let shop = reviewing();
    shop.run_with("discuss", lines(&["/research", "n", "/research", ""])).exits(0);
    assert_eq!(shop.calls("a"), ["research", "research"]);
    assert_has(&shop.run_with("discuss", "/research\n").exits(0).stdout, &["nothing new to go on"]);
}

/// Runs `discuss` on a terminal of 24 lines. Each reply is typed once its prompt is there.
fn on_a_terminal(shop: &Shop, command: &str, replies: &[&str]) -> String {
    let line = format!(
        "{} rows 24 cols 80; exec '{}' {command}",
        which::which("stty").unwrap().display(),
        env!("CARGO_BIN_EXE_okstra")
    );
    let mut script = shop.program(which::which("script").expect("util-linux is installed"));
    script.args(["-qec", &line, "/dev/null"]).env("TERM", "dumb").env("SHELL", "/bin/sh");
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keyboard, mut output, mut screen) =
        (child.stdin.take().unwrap(), child.stdout.take().unwrap(), Vec::new());
    for reply in replies {
        let mut byte = [0];
        while !screen.ends_with(b"\n> ") {
            output.read_exact(&mut byte).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&screen)));
            screen.push(byte[0]);
        }
        screen.push(b'|');
        writeln!(keyboard, "{reply}").unwrap();
    }
    output.read_to_end(&mut screen).unwrap();
    assert!(child.wait().unwrap().success());
    String::from_utf8(screen).unwrap().replace('\r', "")
}

#[test]
fn a_terminal_gets_the_review_without_an_editor_too() {
    let shop = Shop::new();
    let replies = ["", "", "", "1", "The error page; logins", "The 101st fails", "", "confirm"];
    let screen =
        on_a_terminal(&shop, "discuss 'Change the request limit for zebras' --task limits", &replies);
    assert_has(&screen, &["matches: zebras"]);
    let brief = shop.read(".okstra/briefs/main/limits-implementation.md");
    assert_has(
        &brief,
        &["EB-001 (N-0001): The 101st fails", "N-0003: Must not change: logins", "PB-002 (N-0003)"],
    );
    assert_eq!(
        column(&shop.ok("discussion revision-show")["scope"], "text")[1],
        "Anything not listed as in scope"
    );
}

#[test]
fn a_review_too_long_for_the_terminal_has_a_line_for_each_entry_and_the_confirmation_has_it_whole() {
    let shop = model_written::shop();
    shop.run_with("discuss 'Discard or rename' --task limits --editor ed", "\n".repeat(7)).exits(0);
    let screen = on_a_terminal(&shop, "discuss", &["", "no"]);
    let (review, confirmation) = screen.split_once("Draft: ").unwrap();
    assert!(review.lines().count() < 50 && !review.contains("Verify:"), "{review}");
    assert_eq!(confirmation.matches("Verify:").count(), 14);
}

//! `okstra discuss`, answered from a pipe.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

const BRIEF: &str = ".okstra/briefs/main/limits-implementation.md";

fn enter() -> String {
    "\n".repeat(100)
}

/// What stands on the screen from its last blank line up to its last prompt.
fn last_prompt(screen: &str) -> &str {
    let asked = &screen[..screen.rfind("\n> ").unwrap()];
    &asked[asked.rfind("\n\n").unwrap()..]
}

fn proposing() -> Shop {
    let shop = Shop::new();
    let reply = json!({
        "findings": [finding("The limit is one constant", "LIMIT = 100")],
        "questions": [
            {"text": "Per client or shared?", "options": ["Shared", "For each client"], "recommended": "For each client"},
            {"text": "Is there a deadline?"},
        ],
        "requirements": [
            {"text": "Allow 100 requests a minute", "verify": "one more gets 429", "appliesTo": "api"},
            {"text": "Document the reply", "appliesTo": "docs"},
        ],
        "inScope": ["The public API"],
        "direction": "A token bucket",
    });
    shop.worker("a", &[("research", prints(&reply)), ("question", "echo Only the gateway calls it.".into())]);
    shop
}

fn revision(shop: &Shop) -> Value {
    shop.ok("discussion revision-show limits")
}

/// DS-7: however long the defaults are taken, only the word publishes.
#[test]
fn scout_takes_an_idea_to_a_revision_and_a_valid_brief() {
    let shop = Shop::new();
    let walked = shop.run_with("discuss 'Change the request limit' --task limits", enter()).exits(0);
    assert_has(
        &walked.stdout,
        &["src/limit.py:1", "LIMIT = 100", "does not reason", "okstra discuss --task shop:main:limits"],
    );
    assert!(
        walked.stdout.lines().all(|line| line.chars().count() <= 80) && !walked.stdout.contains('\x1b'),
        "{}",
        walked.stdout
    );
    assert_eq!(shop.ok("discussion revisions")["revisions"], json!([]));

    assert_has(&shop.run_with("discuss", "confirm\n").exits(0).stdout, &[REVISION_1, BRIEF]);
    let revision = revision(&shop);
    assert_eq!(revision["claims"][0]["evidence"][0]["check"], "confirmed");
    assert_eq!(
        (&revision["direction"], &revision["confirmation"]["channel"]),
        (&json!("Left to the follow-up"), &json!("terminal"))
    );
    assert_eq!(shop.ok(&format!("validate-brief {BRIEF}"))["ok"], true);
    let runs_page = shop.read(".okstra/tasks/main/limits/runs/discussion/reports/final-report-001.html");
    assert_has(&runs_page, &["limits-implementation.md"]);
    assert_eq!(shop.git("status --short"), "?? .okstra/\n");
}

#[test]
fn the_defaults_accept_a_recommendation_defer_the_rest_and_keep_the_labels() {
    let shop = proposing();
    shop.run_with("discuss 'Limit requests' --task limits", enter()).exits(0);
    shop.run_with("discuss", "confirm\n").exits(0);
    let revision = revision(&shop);
    let answers = column(&revision["questions"], "answer");
    assert_eq!(column(&answers, "basis"), json!(["accepted-recommendation", "deferred"]));
    assert_eq!(revision["unverifiedScope"][0]["text"], "Deferred: Is there a deadline?");
    assert_eq!(
        column(&revision["scope"], "text"),
        json!(["The public API", "Anything not listed as in scope"])
    );
    assert_eq!(revision["direction"], "A token bucket");
    assert_has(
        &shop.read(".okstra/briefs/main/limits-api.md"),
        &["- EB-001 (N-0001): one more gets 429", "accepted recommendation: For each client"],
    );
    assert_eq!(column(&shop.ok("discussion links")["links"], "followUp"), json!(["api", "docs"]));
    assert_eq!(shop.calls("a"), ["research"]);
}

#[test]
fn leaving_at_any_prompt_resumes_at_the_same_one() {
    let shop = proposing();
    let mut left = shop.run_with("discuss 'Limit requests' --task limits", "").exits(0).stdout;
    let mut prompts = 0;
    while !last_prompt(&left).contains("Type confirm") {
        let resumed = shop.run_with("discuss", "").exits(0).stdout;
        assert_eq!(last_prompt(&resumed), last_prompt(&left));
        left = shop.run_with("discuss", "\n").exits(0).stdout;
        prompts += 1;
        assert!(prompts < 30, "{left}");
    }
    assert!(prompts >= 14, "{prompts}");
}

#[test]
fn a_participant_can_be_asked_first_and_proposals_are_edited_or_dropped() {
    let shop = proposing();
    let replies = [
        "Rate limits",
        "",
        "",
        "/ask Who calls it?",
        "/decide No new service",
        "/material The gateway has a limit too",
        "1",
        "/v1 goes first",
        "work",
        "e",
        "Allow 60 requests a minute",
        "",
        "d",
        "",
        "Log each refusal",
        "",
        "",
        "Billing",
        "",
        "",
        "",
        "confirm",
    ];
    let screen =
        shop.run_with("discuss 'Limit requests' --task limits", replies.join("\r\n")).exits(0).stdout;
    assert_has(&screen, &["Only the gateway calls it.", ".okstra/briefs/main/limits-work.md"]);
    let revision = revision(&shop);
    assert_eq!(
        column(&column(&revision["questions"], "answer"), "text"),
        json!(["Shared", "/v1 goes first", "Only the gateway calls it."])
    );
    assert_eq!(
        column(&revision["requirements"], "text"),
        json!(["Allow 60 requests a minute — verify: one more gets 429", "Log each refusal"])
    );
    assert_eq!(
        (&revision["decisions"][0]["text"], &revision["subject"]["subject"]),
        (&json!("No new service"), &json!("Rate limits"))
    );
}

#[test]
fn a_failure_leaves_a_draft_until_the_user_replaces_the_worker() {
    let shop = proposing();
    shop.worker("broken", &[("research", "echo out of order >&2; exit 1".into())]);
    assert_has(
        &shop
            .run_with("discuss 'Limit requests' --task limits --worker a --worker broken", enter())
            .exits(0)
            .stdout,
        &["broken-analyser failed", "out of order"],
    );
    assert_eq!(shop.ok("discussion status")["phase"], "awaiting-recovery");
    shop.run_with("discuss", "replace\nscout\n\n").exits(0);
    assert_eq!(shop.ok("discussion status")["phase"], "awaiting-user");
    assert_eq!(shop.calls("a"), ["research", "verify"]);
}

#[test]
fn a_start_always_begins_a_new_task_and_resuming_offers_the_choice() {
    let shop = Shop::new();
    for _ in 0..2 {
        shop.run_with("discuss 'Limit the requests of a client'", "").exits(0);
    }
    let resumed = shop.run_with("discuss --json", "2\n").exits(0);
    assert_eq!(resumed.json()["taskKey"], "shop:main:limit-requests-client-2");
    assert_has(&resumed.stderr, &["1. shop:main:limit-requests-client (framing)"]);
}

#[test]
fn ctrl_c_leaves_a_draft_and_exits_with_130() {
    let shop = Shop::new();
    let mut child =
        shop.command("discuss 'Limit requests' --task limits").stdin(Stdio::piped()).spawn().unwrap();
    let (_open_stdin, mut lines) =
        (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap));
    lines.by_ref().find(|line| line.contains("Enter: accept")).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT)
        .unwrap();
    assert_has(&lines.collect::<String>(), &["okstra discuss --task shop:main:limits"]);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn a_completed_discussion_is_reopened_and_its_affected_follow_up_is_walked_through() {
    let shop = Shop::linked();
    let replies = [
        "The database is too slow",
        "",
        "Allow 60 requests a minute",
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "",
        "confirm",
        "a",
    ];
    let screen = shop.run_with("discuss --task limits", replies.join("\n")).exits(0).stdout;
    assert_has(
        &screen,
        &[
            "Carried into the new draft",
            "api is affected",
            "+ N-0004 (api): Allow 60",
            "limits-docs.md (not affected)",
        ],
    );
    assert_eq!(
        column(&shop.ok("discussion links limits")["links"], "state"),
        json!(["current", "needs-impact-review"])
    );
}

#[test]
fn a_workers_escapes_stay_text_on_the_screen() {
    let shop = Shop::new();
    let hostile = "\x1b]0;title\x07\x1b[2J";
    shop.worker("a", &[("research", prints(&json!({"findings": [finding(hostile, hostile)], "questions": [{"text": hostile, "options": [hostile]}]})))]);
    let ran = shop.run_with("discuss Limits", enter()).exits(0);
    assert!(ran.stdout.contains("\\u{1b}[2J") && !(ran.stdout + &ran.stderr).contains(['\x1b', '\x07']));
}

#[test]
fn a_typed_text_survives_a_command_and_leaving_before_its_step_ends() {
    let shop = proposing();
    shop.run_with("discuss 'Limit requests' --task limits", "\n\n\n\n\n\nd\ne\n/leave\n").exits(0);
    shop.run_with("discuss", "Explain the 429\n/help\n").exits(0);
    assert_eq!(shop.ok("discussion draft")["requirements"], json!([]));
    shop.run_with("discuss", "api\n").exits(0);
    let requirement = &shop.ok("discussion draft")["requirements"][0];
    assert_eq!((&requirement["text"], &requirement["appliesTo"]), (&json!("Explain the 429"), &json!("api")));
}

#[test]
fn retyping_an_item_as_it_is_keeps_it_and_late_material_is_offered_a_cycle() {
    let shop = Shop::drafted();
    shop.run_with("discussion add-scope --kind excluded --text-file -", "Admin pages\n").exits(0);
    shop.publish();
    shop.run_with("discuss", format!("More\n{}Admin pages\n{}", "\n".repeat(6), enter())).exits(0);
    assert_eq!(column(&shop.ok("discussion draft")["scope"], "id"), json!(["B-0001", "B-0002", "B-0003"]));
    assert_eq!(shop.ok("discussion links")["links"], json!([]));
    assert_has(last_prompt(&shop.run_with("discuss", "/material Logs\n").stdout), &["Research again?"]);
}

#[test]
fn several_failures_give_one_new_roster() {
    let shop = proposing();
    shop.worker("bad", &[("research", "exit 1".into())]);
    let replies = "\n\n\nreduce\nreplace\nnobody\nreplace\nscout\n\n";
    shop.run_with("discuss Limits --worker bad --worker bad --worker a", replies).exits(0);
    assert_eq!(
        column(&shop.ok("discussion draft")["cycles"][1]["roster"], "provider"),
        json!(["scout", "a"])
    );
    assert_eq!(shop.calls("bad").len(), 4);
}

#[test]
fn a_slip_in_a_command_or_a_workers_name_is_not_recorded_as_a_reply() {
    let shop = Shop::new();
    let replies = "\n\n\n/defr\n/ask scuot Who calls it?\n/api/v1 callers\n";
    let ran = shop.run_with("discuss 'Change the request limit' --task limits", replies).exits(0);
    assert_has(&ran.stdout, &["Did you mean /defer?", "Did you mean scout?"]);
    assert_eq!(shop.ok("discussion draft")["questions"][0]["answer"]["text"], "/api/v1 callers");
    assert!(!shop.read(RECORDS).contains("Who calls it?"));
}

#[test]
fn a_start_that_looks_like_a_missing_file_gets_a_warning() {
    let shop = Shop::new();
    assert_has(&shop.run("discuss src/limt.py").exits(0).stderr, &["src/limt.py is no file of the project"]);
    for start in ["src/limit.py", "'Mend src/limt.py'", "https://example.invalid/a.md", "Limits."] {
        assert_eq!(shop.run(&format!("discuss {start}")).exits(0).stderr, "");
    }
}

#[test]
fn a_number_that_is_also_another_options_words_is_not_guessed() {
    let shop = Shop::new();
    let reply = json!({"findings": [], "questions": [{"text": "How many retries?", "options": ["2", "3"]}]});
    shop.worker("a", &[("research", prints(&reply))]);
    shop.frame(&["a"]);
    shop.ok("discussion research limits");
    let refused = shop.run_with("discuss", "2\n");
    assert_has(&(refused.stdout + &refused.stderr), &["Type 2. or 1."]);
    shop.run_with("discuss", "2.\n").exits(0);
    assert_eq!(shop.ok("discussion draft")["questions"][0]["answer"]["text"], "3");
}

#[test]
fn replacing_two_workers_with_scout_gives_one_scout() {
    let shop = Shop::new();
    shop.worker("bad", &[("research", "exit 1".into())]);
    let replies = "\n\n\nreplace\nscout\nreplace\nscout\n\n";
    shop.run_with("discuss Limits --worker bad --worker bad", replies).exits(0);
    assert_eq!(column(&shop.ok("discussion draft")["cycles"][1]["roster"], "provider"), json!(["scout"]));
}

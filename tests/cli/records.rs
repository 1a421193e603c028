//! What is recorded, what counts as a resend, and who may say it.

use serde_json::json;

use crate::support::*;

fn framed() -> Shop {
    let shop = Shop::new();
    shop.frame(&["scout"]);
    shop
}

/// DS-11.
#[test]
fn a_resend_returns_the_stored_record_and_another_answer_is_refused() {
    let shop = framed();
    for line in [
        "ask --text 'Per client?'",
        "answer --question q-0001 --text Yes",
        "decide --text Soon",
        "add-material --kind evidence --text Logs",
    ] {
        let (first, again) = (shop.ok(&format!("discussion {line}")), shop.ok(&format!("discussion {line}")));
        assert_eq!((&first["created"], &again["created"]), (&json!(true), &json!(false)), "{line}");
        assert_eq!((&first["record"], &first["draftVersion"]), (&again["record"], &again["draftVersion"]));
    }
    assert_eq!(shop.refused("discussion answer --question Q-0001 --text No"), "already-answered");
}

#[test]
fn each_real_change_of_state_is_a_new_record() {
    let shop = framed();
    let id = |line: &str| shop.ok(&format!("discussion {line}"))["record"]["id"].clone();
    assert_eq!(id("confirm-subject --subject B --question Q"), "T-0002");
    assert_eq!(id("confirm-subject --subject 'Rate limits' --question 'Which limit?'"), "T-0003");
    assert_eq!(
        [
            id("add-requirement --text R"),
            id("withdraw --item N-0001 --reason No"),
            id("add-requirement --text R")
        ],
        ["N-0001", "U-0001", "N-0002"]
    );
}

/// DS-14.
#[test]
fn a_record_names_its_author_and_run_and_only_the_addressee_answers() {
    let shop = framed();
    let other = shop.ok("prepare other --task-type discussion --discussion-start idea");
    let asked = shop.ok("discussion address limits --to scout-analyser --text Why")["record"].clone();
    assert_eq!((&asked["author"], &asked["authorName"]), (&json!("user"), &json!("tester")));
    assert_eq!(asked["run"], ".okstra/tasks/main/limits/runs/discussion/manifests/run-manifest-001.json");
    assert_eq!(shop.refused("discussion answer limits --question Q-0001 --text Because"), "not-addressee");
    assert_eq!(shop.refused("discussion ask limits --text Who --author stranger"), "unknown-author");
    assert_eq!(
        shop.refused(&format!("discussion decide limits --text No --run-manifest {}", other["runManifest"])),
        "wrong-run"
    );
    let line = format!(
        "discussion answer limits --question Q-0001 --text Because --author scout-analyser --run-manifest {}",
        asked["run"]
    );
    assert!(shop.ok(&line)["record"].get("authorName").is_none());
}

#[test]
fn a_correction_replaces_an_answer_or_a_decision_and_keeps_the_old_record() {
    let shop = framed();
    shop.ok("discussion ask --text Limit");
    shop.ok("discussion answer --question Q-0001 --text 100");
    shop.ok("discussion decide --text Monday");
    for (old, new) in [("A-0001", "60"), ("D-0001", "Friday")] {
        let line = format!("discussion supersede --record {old} --text {new} --reason Mistyped");
        assert_eq!(shop.ok(&line)["record"]["supersedes"], old);
        assert_eq!(shop.ok(&line)["created"], false);
        assert_eq!(
            shop.refused(&format!("discussion supersede --record {old} --text Other --reason Again")),
            "already-superseded"
        );
    }
    let draft = shop.ok("discussion draft");
    assert_eq!(
        (&draft["questions"][0]["answer"]["text"], column(&draft["decisions"], "text")),
        (&json!("60"), json!(["Friday"]))
    );
    assert_has(&shop.read(RECORDS), &["Monday"]);
    assert_eq!(shop.refused("discussion supersede --record T-0001 --text X --reason Y"), "not-the-users");
}

#[test]
fn a_deferred_question_stops_blocking_and_can_still_be_answered() {
    let shop = framed();
    shop.ok("discussion ask --text Limit --option 60 --option 100");
    assert_eq!(shop.ok("discussion answer --question Q-0001 --defer")["phase"], "ready-for-research");
    assert_eq!(shop.refused("discussion answer --question Q-0001 --option 3"), "no-such-option");
    assert_eq!(shop.ok("discussion answer --question Q-0001 --option 2")["record"]["text"], "100");
    assert_eq!(shop.ok("discussion draft")["unverifiedScope"], json!([]));
}

#[test]
fn any_text_comes_back_as_it_was_given() {
    let shop = framed();
    let text = "-x \"a\"\u{2028}\n🙂 </script> \x1b[2J\n";
    let sent = shop.command("discussion decide --json --text").arg(text).output().unwrap();
    assert_eq!(Ran::from(sent).exits(0).json()["record"]["text"], text);
    assert_eq!(
        shop.run_with(
            "discussion decide --text-file - --json",
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
        )
        .json()["created"],
        false
    );
    assert_eq!(shop.ok("discussion draft")["decisions"][0]["text"], text);
    assert!(
        !shop.run("discussion draft").stdout.contains('\x1b') && !shop.read(RECORDS).contains('\u{2028}')
    );
}

#[test]
fn a_text_that_is_empty_too_long_or_not_text_changes_nothing() {
    let shop = framed();
    let before = shop.read(RECORDS);
    for (text, code) in
        [(&b" \n"[..], "empty-text"), (&[b'x'; (1 << 20) + 1], "too-large"), (b"\xff\x00\xfe", "not-text")]
    {
        assert_eq!(
            shop.run_with("discussion decide --text-file - --json", text).exits(1).json()["error"]["code"],
            code
        );
    }
    assert_eq!(shop.read(RECORDS), before);
}

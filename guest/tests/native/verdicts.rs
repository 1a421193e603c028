//! Verdicts in other spellings, and those that cannot be read.

use okstra_discussion::engine::prompts::VERIFY_EXAMPLE;
use serde_json::{Value, json};

use crate::disk::Disk;
use crate::verbs::{Answer, run};
use crate::world::*;

/// `a` has found F-001 and F-002, and each of the others owes its verdicts on them in the only round.
fn verifying(workers: &[&str]) -> Disk {
    let disk = project();
    let mut one_round = run("Limit requests", workers);
    one_round.rounds = 1;
    disk.prepare_run(one_round).unwrap();
    disk.confirm_subject("Limits", "Which?").unwrap();
    disk.advance().unwrap();
    disk.dispatch(|invocation| {
        let evidence = json!([{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]);
        let found = ["One", "Two"].map(|summary| json!({"summary": summary, "evidence": evidence}));
        let is_author = invocation["worker"]["provider"] == "a";
        Some(json!({"findings": if is_author { &found[..] } else { &[] }}).to_string())
    });
    disk.advance().unwrap();
    disk
}

fn verdict(finding: impl Into<Value>, word: impl Into<Value>) -> Value {
    json!({"finding": finding.into(), "verdict": word.into(), "reason": "Logins are exempt"})
}

fn printed(verdicts: Value) -> Option<String> {
    Some(json!({ "verdicts": verdicts }).to_string())
}

struct Closed {
    classes: Vec<Value>,
    risks: Value,
}

fn close(disk: &Disk) -> Closed {
    let closed = disk.close_cycle().unwrap();
    assert_eq!(disk.converge("validate", None).unwrap()["ok"], true);
    Closed {
        classes: each(&closed["claims"], "classification"),
        risks: closed["record"]["verifierFailures"].clone(),
    }
}

/// The cycle after `b` has made exactly these attempts.
fn after(attempts: &[Option<String>]) -> Closed {
    let disk = verifying(&["a", "b"]);
    for attempt in attempts {
        assert_eq!(disk.owed().len(), 1);
        disk.dispatch(|_| attempt.clone());
    }
    close(&disk)
}

#[test]
fn other_spellings_of_a_verdict_and_its_id_count_at_once() {
    for verdicts in [
        json!([verdict("F-1", "Agreed."), verdict("f2", "REFUTED")]),
        json!([verdict(1, true), verdict("#2", false)]),
        json!([verdict("Finding 1", "confirmed"), verdict("### F-002: Two", "partially")]),
        json!([{"id": "F001", "vote": "yes"}, verdict("F_02", "partially_agree")]),
        json!({"F-001": "agree", "F-002": {"verdict": "disagree"}}),
        json!(["F-001: agree", "F-002: disagree"]),
        json!([verdict(1, "agree"), verdict(2, "agree"), verdict(2, "disagree")]),
        json!([verdict(1, "agree"), {"finding": 2, "verdict": "disagree", "evidence": [{"quote": "x"}, 7]}]),
    ] {
        let closed = after(&[printed(verdicts.clone())]);
        assert_eq!(json!([closed.classes, closed.risks]), json!([["agreed", "contested"], []]), "{verdicts}");
    }
}

#[test]
fn partial_agreement_contests_a_finding_and_never_refutes_it() {
    let disk = verifying(&["a", "b", "c"]);
    disk.dispatch(|_| printed(json!([verdict(1, "partly"), verdict(2, "refuted")])));
    assert_eq!(close(&disk).classes, ["contested", "refuted"]);
    assert_eq!(disk.draft()["claims"][0]["verdicts"][0]["reason"], "Agrees only in part. Logins are exempt");
}

fn one_odd() -> Option<String> {
    printed(json!([verdict(1, "agree"), verdict(2, "agree, but no")]))
}

#[test]
fn an_unread_verdict_is_asked_for_again_with_its_words() {
    let disk = verifying(&["a", "b"]);
    disk.dispatch(|_| one_odd());
    let invocation = disk.owed().remove(0);
    let instruction = disk.begin(&invocation, false).unwrap()["instruction"].take();
    assert!(instruction.as_str().unwrap().contains("The verdict \"agree, but no\" on F-002 is not one of"));
    disk.finish(&invocation, printed(verdict(2, "disagree"))).unwrap();
    let closed = close(&disk);
    assert_eq!(json!([closed.classes, closed.risks]), json!([["agreed", "contested"], []]));
}

#[test]
fn what_stays_unread_is_a_risk_and_the_other_votes_count() {
    let reason = "The verdict \"agree, but no\" on F-002 is not one of agree, disagree and unverifiable, and its \
                  reason is \"Logins are exempt\".";
    for second in [one_odd(), None, Some("Sorry".into()), printed(json!([])), printed(verdict(1, "unsure"))] {
        let closed = after(&[one_odd(), second]);
        assert_eq!(closed.classes, ["agreed", "unverified"]);
        assert_eq!(
            closed.risks,
            json!([{"verifier": "b-analyser", "round": 1, "reason": reason, "finding": "F-002"}])
        );
    }
}

#[test]
fn a_dissent_under_an_unknown_id_or_none_is_never_lost() {
    for (id, listed) in
        [(json!("F-9"), "F-009"), (json!("the second"), "the second"), (json!(null), "an unnamed finding")]
    {
        let odd = printed(json!([verdict(1, "agree"), verdict(id, "disagree")]));
        let closed = after(&[odd.clone(), odd.clone()]);
        assert_eq!(closed.classes, ["agreed", "unverified"]);
        assert_eq!(each(&closed.risks, "finding"), [listed]);
        assert!(closed.risks[0]["reason"].as_str().unwrap().contains("Logins are exempt"));

        let mended = after(&[odd, printed(verdict(2, "disagree"))]);
        assert_eq!(json!([mended.classes, mended.risks]), json!([["agreed", "contested"], []]));
    }
}

#[test]
fn a_second_attempt_does_not_take_back_a_dissent() {
    let first = printed(json!([verdict(1, "disagree"), verdict(2, "hmm")]));
    let second = printed(json!([verdict(1, "agree"), verdict(2, "agree")]));
    assert_eq!(after(&[first, second]).classes, ["contested", "agreed"]);
}

#[test]
fn a_verdict_that_copies_the_example_is_no_vote() {
    let copy = VERIFY_EXAMPLE.replace("F-000", "F-002");
    let closed = after(&[Some(copy.clone()), Some(copy.clone())]);
    assert_eq!(closed.classes, ["unverified", "unverified"]);
    let reason = closed.risks[0]["reason"].as_str().unwrap();
    assert!(reason.contains("a copy of the example") && reason.contains("-2.reply.txt"), "{reason}");

    let mixed = printed(json!([verdict(1, "agree"), copy.parse::<Value>().unwrap()["verdicts"][0]]));
    let closed = after(&[mixed.clone(), mixed]);
    assert_eq!(closed.classes, ["agreed", "unverified"]);
    assert_eq!(closed.risks[0]["reason"], "The verdict \"disagree\" on F-002 is a copy of the example.");
}

#[test]
fn a_native_session_is_asked_again_once_and_keeps_its_readable_votes() {
    let status =
        |answer: Answer| answer.map_or_else(|refusal| json!(refusal.code), |ended| ended["status"].clone());
    for (second, ended) in [(one_odd(), "completed"), (None, "failed")] {
        let disk = verifying(&["a", "b"]);
        let invocation = disk.owed().remove(0);
        disk.begin(&invocation, true).unwrap();
        assert_eq!(status(disk.finish(&invocation, one_odd())), "invalid-reply");
        assert_eq!(status(disk.finish(&invocation, second)), ended);
        let closed = close(&disk);
        assert_eq!(closed.classes, ["agreed", "unverified"]);
        assert_eq!(each(&closed.risks, "finding"), ["F-002"]);
    }
}

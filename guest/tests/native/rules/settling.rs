//! The user settles a disputed claim.

use serde_json::json;

use crate::edited::*;
use crate::verbs::editor;
use crate::world::*;

#[test]
fn a_settled_claim_keeps_its_dissent_and_is_no_longer_a_risk() {
    let disk = merged(grouping(), "disagree");
    disk.defer("Q-0001").unwrap();
    disk.add_items();
    assert_eq!(outcome(disk.settle_claim("K-0002", "holds")), "new RU-0001");
    assert_eq!(outcome(disk.settle_claim("k-2", "Holds")), "resent RU-0001");
    assert_eq!(outcome(disk.settle_claim("K-0002", "does-not-hold")), "new RU-0002");
    assert_eq!(
        disk.draft()["riskConfirmation"],
        "Shown and accepted: 1 disagreement and 1 unverified point."
    );

    disk.publish().unwrap();
    let revision = disk.revision("1").unwrap();
    assert_eq!(each(&revision["disagreements"], "id"), ["K-0003"]);
    let settled = &revision["settledClaims"][0];
    assert_eq!(
        json!([settled["id"], settled["objections"], settled["ruling"]["judgement"]]),
        json!(["K-0002", ["Read it"], "does-not-hold"])
    );
    assert_eq!(revision["claims"][1]["verdicts"][0]["verdict"], "disagree");
    disk.write_brief("api", &[]).unwrap();
    let brief = disk.text(&brief_file("api"));
    let (before, risks) = brief.split_once("## Risks").unwrap();
    assert!(before.contains("K-0002, which does not hold: Nothing reads the limit\n  - The user's reason: I ran it\n  - Objection: Read it"));
    assert!(risks.contains("K-0003") && !risks.contains("K-0002"), "{risks}");
}

#[test]
fn only_a_claim_that_is_not_agreed_can_be_settled() {
    let disk = merged(grouping(), "unverifiable");
    assert_eq!(outcome(disk.settle_claim("K-0001", "holds")), "not-disputed");
    assert_eq!(outcome(disk.settle_claim("K-0009", "holds")), "unknown-record");
    assert_eq!(outcome(disk.settle_claim("K-0002", "maybe")), "usage");
    disk.settle_claim("K-0002", "does-not-matter").unwrap();
    assert_eq!(each(&disk.draft()["unverifiedScope"], "id"), ["K-0003"]);
}

#[test]
fn the_editor_is_not_given_a_claim_that_does_not_hold() {
    let disk = merged(grouping(), "disagree");
    disk.settle_claim("K-0002", "does-not-hold").unwrap();
    disk.settle_claim("K-0003", "holds").unwrap();
    disk.propose(true).unwrap();
    let instruction = disk.next_instruction();
    assert!(
        !instruction.contains("Nothing reads the limit")
            && instruction.contains("The user says that it holds")
    );
}

#[test]
fn a_ruling_follows_its_sentence_into_a_later_cycle() {
    let disk = merged(grouping(), "disagree");
    disk.settle_claim("K-0002", "does-not-hold").unwrap();
    disk.answer("Q-0001", "On").unwrap();
    disk.prepare_with(TASK, &[], editor(None)).unwrap();
    disk.research(workers(grouping(), "disagree"));
    let draft = disk.draft();
    assert_eq!(
        (each(&draft["settledClaims"], "id"), each(&draft["disagreements"], "id")),
        (vec![json!("K-0005")], vec![json!("K-0006")])
    );
}

#[test]
fn a_claim_that_does_not_hold_no_longer_contests_its_rival() {
    let disk = merged(json!({"findings": [[1, 3]], "conflicts": [[2, 4]]}), "agree");
    disk.settle_claim("K-0002", "does-not-hold").unwrap();
    let draft = disk.draft();
    assert_eq!(
        (&draft["claims"][2]["classification"], &draft["disagreements"]),
        (&json!("agreed"), &json!([]))
    );
}

//! What a revision holds.

use serde_json::{Value, json};

use crate::disk::Disk;
use crate::world::*;

fn revision_of(disk: &Disk) -> Value {
    disk.add_items();
    disk.revision(disk.publish().unwrap()["revisionId"].as_str().unwrap()).unwrap()
}

#[test]
fn a_second_revision_says_what_it_carried_added_and_withdrew() {
    let disk = complete();
    disk.withdraw("N-0002", "Later").unwrap();
    let first = disk.publish().unwrap();
    disk.revise(|disk| disk.withdraw("N-0001", "Too many").and(disk.add_requirement("Allow 60", None, None)));

    let second = disk.revision("2").unwrap();
    assert_eq!(second["previousRevision"]["contentDigest"], first["contentDigest"]);
    assert_eq!(second["previousRevision"]["reason"], "Too slow");
    assert_eq!(each(&second["requirements"], "carriedFrom"), [first["revisionId"].clone(), Value::Null]);
    assert_eq!(second["itemChanges"]["carried"], json!(["N-0003", "B-0001", "B-0002"]));
    assert_eq!(second["itemChanges"]["added"], json!(["N-0004"]));
    assert_eq!(each(&second["itemChanges"]["withdrawn"], "text"), ["Allow 100 requests"]);
}

#[test]
fn a_disagreement_is_published_with_its_objections_alone() {
    let disk = framed(&["a", "b", "c"]);
    disk.research(|invocation| {
        let verdict = if invocation["worker"]["provider"] == "c" { "agree" } else { "disagree" };
        Some(reply(invocation, verdict).to_string().replace("Read it", verdict))
    });
    let disagreements = &revision_of(&disk)["disagreements"];
    assert_eq!(each(disagreements, "classification"), ["contested", "contested", "refuted"]);
    assert_eq!(disagreements[0]["objections"], json!(["disagree"]));
}

#[test]
fn a_later_cycle_replaces_only_the_claims_that_it_judged_again() {
    let disk = researched();
    disk.prepare("And quotas", &["a"]).unwrap();
    disk.research(agreeing);
    let claims = &revision_of(&disk)["claims"];
    assert_eq!(each(claims, "summary"), ["Found by b-analyser", "Found by a-analyser"]);
    assert_eq!(each(claims, "cycle"), ["R-0001", "R-0002"]);
}

#[test]
fn all_that_nobody_established_is_listed() {
    let disk = framed(&["a", "b", "c"]);
    disk.ask("When?").unwrap();
    disk.defer("Q-0001").unwrap();
    disk.address("c", "Why?").unwrap();
    for (failure, choice) in [("X-0001", "reduce"), ("X-0002", "retry"), ("X-0003", "reduce")] {
        disk.research(failing(&["c"]));
        disk.recover(failure, choice).unwrap();
    }
    disk.research(failing(&["b"]));
    disk.prepare("And quotas", &[]).unwrap();
    disk.open_cycle().unwrap();

    let revision = revision_of(&disk);
    assert_eq!(
        each(&revision["unverifiedScope"], "text"),
        [
            "Deferred: When?",
            "No participant answered: Why?",
            "Research went on without c-analyser: It failed.",
            "b-analyser could not verify the others' findings: It failed.",
            "1 start input (S-0002) came after the research, so no finding takes it into account.",
            "This research cycle was not finished.",
            "Unverified claim: Found by a-analyser",
        ]
    );
    assert_eq!(each(&revision["cycles"], "closed"), [true, false]);
    assert_eq!(each(&revision["cycles"], "reduced"), [true, false]);
    assert_eq!(each(&revision["failures"], "choice"), ["reduce", "retry", "reduce"]);
}

#[test]
fn research_that_went_well_leaves_nothing_open() {
    let revision = published().revision("1").unwrap();
    assert_eq!(each(&revision["claims"], "classification"), ["agreed", "agreed"]);
    assert_eq!([&revision["unverifiedScope"], &revision["disagreements"]], [&json!([]); 2]);
}

#[test]
fn a_disputed_claim_stands_until_it_is_voted_on_again() {
    let disk = framed(&["a", "b"]);
    disk.research(|invocation| Some(reply(invocation, "disagree").to_string()));
    let disputed = |disk: &Disk| each(&disk.draft()["disagreements"], "summary");
    disk.prepare("And quotas", &["a"]).unwrap();
    disk.research(agreeing);
    assert_eq!(disputed(&disk), ["Found by a-analyser", "Found by b-analyser"]);
    disk.prepare("And bursts", &["a", "b"]).unwrap();
    disk.research(agreeing);
    assert_eq!(disputed(&disk), NOTHING);
}

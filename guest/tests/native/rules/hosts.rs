//! What the guest works out so that no host has to.

use okstra_discussion::base::wit::{ChildLink, Replacement};
use okstra_discussion::project::check::{self, Part};
use serde_json::{Value, json};

use crate::verbs::parsed;
use crate::world::*;

#[test]
fn the_next_roster_follows_each_choice_once_all_are_made() {
    let disk = framed(&["a:large", "b", "c", "d"]);
    assert_eq!(disk.research(failing(&["b", "c", "d"])), "await-recovery");
    disk.recover("X-0001", "retry").unwrap();
    disk.recover("X-0002", "reduce").unwrap();
    assert_eq!(disk.next_roster(Vec::new()).unwrap_err().code, "unfinished");
    disk.recover("X-0003", "replace").unwrap();

    let named = |failure: &str, provider: &str| Replacement {
        failure: failure.into(),
        provider: provider.into(),
        model: None,
    };
    let workers = &disk.next_roster(vec![named("X-0002", "unwanted"), named("x-3", "e")]).unwrap()["workers"];
    assert_eq!(each(workers, "provider"), ["a", "b", "e"]);
    assert_eq!(workers[0]["model"], "large");
    assert_eq!(each(&disk.next_roster(Vec::new()).unwrap()["workers"], "provider"), ["a", "b"]);
}

#[test]
fn a_draft_names_what_it_needs_and_its_next_step_as_data() {
    let disk = framed(&["a", "b"]);
    let scope = |kind| json!({"kind": "scope", "scopeKind": kind});
    let needs = json!([{"kind": "requirement"}, scope("in-scope"), scope("excluded"), {"kind": "research"}]);
    assert_eq!(disk.draft()["needs"], needs);
    assert_eq!(disk.draft()["nextStep"], json!({"task": TASK, "kind": "research"}));

    disk.research(agreeing);
    disk.add_items();
    disk.ask("Per client?").unwrap();
    let status = disk.status();
    assert_eq!(status["needs"], json!([{"kind": "user-answer", "question": "Q-0001"}]));
    assert_eq!(
        status["nextStep"],
        json!({"task": TASK, "kind": "answer", "question": "Q-0001", "hasOptions": false})
    );
    assert_eq!(status["next"], format!("okstra discussion answer {TASK} --question Q-0001 --text 'ANSWER'"));
}

#[test]
fn a_preview_refuses_what_a_confirmation_would_and_words_the_risks() {
    assert_eq!(outcome(researched().preview("Count")), "incomplete");
    assert_eq!(outcome(published().preview("Count")), "completed");
    let disk = complete();
    assert_eq!([" ", "DIRECTION"].map(|direction| outcome(disk.preview(direction))), ["empty-text"; 2]);

    disk.ask("Per client?").unwrap();
    disk.defer("Q-0001").unwrap();
    let (before, preview) = (disk.files(), disk.preview(" Count\n").unwrap());
    assert_eq!(disk.files(), before);
    assert_eq!(preview["direction"], "Count");
    assert_eq!(
        preview["draft"]["riskConfirmation"],
        "Shown and accepted: 0 disagreements and 1 unverified point."
    );
    disk.confirm(preview["draft"]["draftVersion"].as_str().unwrap(), "Count").unwrap();
}

#[test]
fn only_a_claim_whose_quote_was_found_is_grounded() {
    let disk = framed(&["a"]);
    let cited = |line, quote| json!({"summary": format!("{line} {quote}"), "evidence": [{"path": "limit.py", "line": line, "quote": quote}]});
    let findings =
        [cited(1, "LIMIT = 7"), cited(1, "LIMIT = 100"), cited(9, "LIMIT = 100"), json!({"summary": "Bare"})];
    disk.research(|_| Some(json!({ "findings": findings }).to_string()));
    assert_eq!(disk.draft()["groundedClaims"], json!(["K-0002", "K-0003"]));
}

#[test]
fn an_impact_marks_the_sections_that_bind_a_follow_up() {
    let disk = published();
    disk.revise(|disk| disk.decide("No proxy"));
    let impact = disk.impact(None, None).unwrap();
    let sections = impact.as_object().unwrap().iter();
    let mut binding: Vec<_> =
        sections.filter(|(_, it)| it["binding"] == true).map(|(name, _)| name).collect();
    binding.sort();
    assert_eq!(binding, ["excluded", "inScope", "requirements"]);
    assert_eq!((&impact["decisions"]["binding"], &impact["affected"]), (&json!(false), &json!(false)));
}

#[test]
fn a_child_is_done_only_once_it_is_retired_and_a_discussion_never_is() {
    let disk = published();
    disk.write_brief("api", &[]).unwrap();
    let link =
        |state: &str| Some(ChildLink { state: state.into(), reason: Some("Why".into()), brief_path: None });
    let child = disk.for_task("limits-api");
    let standing = |link| {
        let progress = child.child_progress(link).unwrap();
        json!([progress["state"], progress["reason"], progress["discussionRevisionRef"].is_object()])
    };
    assert_eq!(standing(None), json!(["not-started", null, true]));
    child.add_plan("A plan").unwrap();
    assert_eq!(standing(link("current")), json!(["in-progress", null, true]));
    child.approve_plan().unwrap();
    assert_eq!(standing(link("kept")), json!(["planned", null, true]));
    assert_eq!(standing(link("unknown")), json!(["unknown", "Why", false]));
    assert_eq!(standing(link("retired")), json!(["done", "Why", true]));

    disk.put(&brief_file("api"), "Not a brief");
    assert_eq!(standing(link("current"))[0], "unknown");
    assert_eq!(standing(link("retired"))[0], "done");
    assert_eq!(disk.child_progress(link("retired")).unwrap()["state"], Value::from("discussion"));
    assert_eq!(child.child_progress(link("finished")).unwrap_err().code, "usage");
}

#[test]
fn a_resent_adoption_refuses_an_end_state_that_it_would_not_write() {
    let disk = published();
    disk.write_brief("api", &[]).unwrap();
    disk.revise(|disk| disk.add_requirement("Burst", Some("a test"), Some("api")));
    assert_eq!(outcome(disk.adopt_with("api", &["N-0004=PB"])), "new Y-0001");
    assert_eq!(outcome(disk.adopt_with("api", &["N-0004=PB"])), "resent Y-0001");
    assert_eq!(outcome(disk.adopt_with("api", &["N-0004=EO"])), "invalid-end-state");
}

#[test]
fn any_number_of_parts_makes_the_whole_check_of_a_store() {
    let disk = published();
    disk.write_brief("api", &[]).unwrap();
    for name in ["a", "b", "z"] {
        disk.for_task(name).prepare("Another idea", &["a"]).unwrap();
    }
    disk.put(&brief_file("orphan"), disk.text(&brief_file("api")).replace(TASK, "shop:main:gone"));
    let joined = |parts: u32, list: &str| -> Vec<Value> {
        let part =
            |index| parsed(check::store(&disk, "shop", false, Part::new(index, parts).unwrap())).unwrap();
        (0..parts).flat_map(|index| part(index)[list].as_array().unwrap().clone()).collect()
    };

    assert_eq!((joined(1, "discussions").len(), joined(1, "problems").len()), (4, 1));
    for parts in [2, 3, 4, 9] {
        for list in ["discussions", "problems"] {
            assert_eq!(joined(parts, list), joined(1, list), "{list} in {parts} parts");
        }
    }
    for (index, parts) in [(0, 0), (2, 2)] {
        assert_eq!(Part::new(index, parts).err().unwrap().code, "usage");
    }
}
